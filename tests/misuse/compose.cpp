#include <axfold/axfold.hpp>
#include <complex>

using namespace axfold;

void calls(view<const float, 2> x, view<float, 1> out, view<const std::complex<float>, 1> z) {
#ifdef CHUNK_THAT_MAY_WRAP  // error: may not fit the accumulator's element type
  accumulator<op::norm1, all_axes, unsigned, 1>().update(view<unsigned, 1>() - 1U);
#else
  accumulator<op::norm1, all_axes, std::int64_t, 1>().update(view<unsigned, 1>() - 1U);
#endif

#ifdef DEFER_INTO  // error: defer returns an expression
  sum<1>(x, defer, into(out));
#else
  assign(out, sum<1>(x, defer));
#endif

#ifdef SLICE_OF_DEFERRED  // error: a deferred reduction cannot be cut
  (void)slice<0>(sum<1>(x, defer), 0, 1);
#else
  (void)sum<1>(slice<0>(x, 0, 1), defer);
#endif

#ifdef SOFTMAX_OF_COMPLEX  // error: take real elements
  (void)softmax<0>(z);
#else
  (void)softmax<0>(abs(z));
#endif

#ifdef MATRIX_AS_GAMMA  // error: each a vector or a number
  (void)layer_norm<1>(x, x, 0, 1e-5);
#else
  (void)layer_norm<1>(x, out, 0, 1e-5);
#endif

#ifdef INDEX_NOT_IN_TYPE  // error: name this option in the type
  accumulator<op::max, axes<0>, float, 2> best(with_index);
#else
  accumulator<op::max, axes<0>, float, 2, with_index_t> best(with_index);
#endif

#ifdef CHUNK_OF_ANOTHER_RANK  // error: the accumulator's rank and element type
  accumulator<op::sum, axes<0>, float, 2>().update(out);
#else
  accumulator<op::sum, axes<0>, float, 2>().update(new_axis<0>(out));
#endif
}
