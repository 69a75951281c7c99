#include <axfold/axfold.hpp>
#include <complex>

using namespace axfold;

void calls(view<const float, 2> x, view<const int, 1> ints, view<const std::complex<float>, 1> z) {
#ifdef WEIGHTED_MAX  // error: only sum, mean, var and stddev take weights
  (void)max(x, weights(ints));
#else
  (void)sum(x, weights(ints));
#endif

#ifdef ZIP_WITH_IF_EMPTY  // error: reduce each by itself
  (void)sum(zip(x, x), if_empty(1));
#endif

#ifdef COMPLEX_MEDIAN  // error: complex numbers have no order
  (void)median(z);
#else
  (void)median(abs(z));
#endif

#ifdef EXCLUSIVE_INTEGER_MAX  // error: if_empty
  (void)scan<op::max, 0>(ints, exclusive);
#else
  (void)scan<op::max, 0>(ints, exclusive, if_empty(0));
#endif

#ifdef SOFTMAX_WITHOUT_SLOTS  // error: needs num_slots
  (void)scatter_softmax<0>(x, ints);
#endif
}
