#include <axfold/eigen.hpp>

int main() {
  const Eigen::Vector3f x(1, 2, 3);
  return axfold::sum(x) == 6 ? 0 : 1;
}
