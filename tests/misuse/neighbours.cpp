#include <Eigen/Core>
#include <axfold/mdspan.hpp>
#include <experimental/mdspan>

namespace md = std::experimental;

struct every_other : md::default_accessor<float> {
  static float& access(float* data, std::size_t i) { return data[2 * i]; }
};

void calls(Eigen::ArrayXf& a) {
#ifdef EIGEN_WITHOUT_ITS_HEADER  // error: an Eigen object needs <axfold/eigen.hpp>
  (void)axfold::softmax<0>(a);
#else
  using namespace axfold;
  a = abs(a);
#endif

#ifdef OWN_ACCESSOR  // error: the default accessor
  (void)axfold::as_view(md::mdspan<float, md::extents<int, 2>, md::layout_right, every_other>(a.data()));
#else
  (void)axfold::as_view(md::mdspan<float, md::extents<int, 2>>(a.data()));
#endif
}
