#include <axfold/parallel.hpp>
#include <string>
#include <vector>

int main() {
#ifdef PACKAGE_VERSION
  using std::to_string;
  const auto version =
      to_string(AXFOLD_VERSION_MAJOR) + '.' + to_string(AXFOLD_VERSION_MINOR) + '.' + to_string(AXFOLD_VERSION_PATCH);
  if (version != PACKAGE_VERSION) return 2;
#endif
  const std::vector<float> x(1 << 20, 1);  // Enough for the threads to share.
  const axfold::thread_pool pool(2);
  return axfold::sum(x, axfold::on(pool)) == 1 << 20 ? 0 : 1;
}
