#include <axfold/axfold.hpp>
#include <complex>

using namespace axfold;

void calls(view<const float, 2> x, view<const int, 1> ints, view<float, 2> out, view<const int, 3> cube) {
#ifdef NO_DESTINATION  // error: needs a destination
  scatter_reduce<op::sum, 0>(x, ints);
#else
  scatter_reduce<op::sum, 0>(x, ints, into(out));
#endif

#ifdef TWO_DESTINATIONS  // error: drop num_slots
  scatter_reduce<op::sum, 0>(x, ints, onto(out), num_slots(3));
#else
  scatter_reduce<op::sum, 0>(x, ints, onto(out));
#endif

#ifdef VARIANCE_ONTO_OLD_VALUES  // error: add exclude_self
  scatter_reduce<op::var, 0>(x, ints, onto(out));
#else
  scatter_reduce<op::var, 0>(x, ints, onto(out), exclude_self);
#endif

#ifdef EMPTY_INTEGER_MAX  // error: need if_empty
  (void)scatter_reduce<op::max, 0>(ints, ints, num_slots(3));
#else
  (void)scatter_reduce<op::max, 0>(ints, ints, num_slots(3), if_empty(0));
#endif

#ifdef FLOATING_INDEX  // error: must be of an integer type
  scatter_reduce<op::sum, 0>(x, x, onto(out));
#else
  scatter_reduce<op::sum, 0>(x, cast<int>(x), onto(out));
#endif

#ifdef INDEX_OF_ANOTHER_RANK  // error: an index has rank 1, or the rank
  (void)gather<0>(x, cube);
#else
  (void)gather<0>(x, chip<0>(cube, 0));
#endif

#ifdef COMPLEX_SCALAR  // error: needs a complex destination
  scatter_reduce<op::sum, 0>(std::complex<float>(1, 2), ints, onto(out));
#else
  scatter_reduce<op::sum, 0>(1.0, ints, onto(out));
#endif

#ifdef GATHER_THAT_DROPS  // error: cannot drop
  (void)gather<0>(x, ints, bounds::drop);
#else
  (void)gather<0>(x, ints, bounds::wrap);
#endif

#ifdef SEGMENTS_THAT_REPLACE  // error: op::replace is for scatter_reduce only
  segment_reduce<op::replace, 0>(x, ints, into(out));
#else
  scatter_reduce<op::replace, 0>(x, ints, into(out));
#endif

#ifdef REDUCE_THAT_REPLACES  // error: op::replace is for scatter_reduce only
  (void)reduce<op::replace>(x);
#endif
}
