#include <axfold/axfold.hpp>
#include <complex>
#include <vector>

using namespace axfold;

struct without_finish {
  float identity() const { return 0; }
  float lift(float x) const { return x; }
  float combine(float a, float b) const { return a + b; }
};

struct with_finish : without_finish {
  float finish(float state) const { return state; }
};

void calls(view<const float, 2> x, view<float, 1> out, view<int, 1> ints, view<std::complex<float>, 1> z) {
#ifdef AXIS_OUT_OF_RANGE  // error: axis out of range
  sum<2>(x, into(out));
#else
  sum<1>(x, into(out));
#endif

#ifdef REPEATED_AXIS  // error: an axis is repeated
  (void)sum<1, -1>(x);
#else
  (void)sum<0, -1>(x);
#endif

#ifdef AXES_GIVEN_TWICE  // error: either as a template argument or with along
  (void)sum<0>(x, along({1}));
#else
  (void)sum(x, along({1}));
#endif

#ifdef INDEX_OF_A_SUM  // error: only min, max and amax have an index
  (void)sum(x, with_index);
#else
  (void)max(x, with_index);
#endif

#ifdef CONST_OUTPUT  // error: an output needs writable storage
  sum<1>(x, into(view<const float, 1>(out)));
#else
  sum<1>(x, into(view<float, 1>(out)));
#endif

#ifdef OUTPUT_MISSING  // error: into needs one output for each result
  max<1>(x, with_index, into(out));
#else
  max<1>(x, with_index, into(out, ints));
#endif

#ifdef OUTPUT_OF_ANOTHER_RANK  // error: an output needs the operand's axes
  sum<1>(x, into(out(0)));
#else
  sum(x, into(out(0)));
#endif

#ifdef FLOAT_INDEX  // error: the output of an index must be of an integer type
  argmax<1>(x, into(out));
#else
  argmax<1>(x, into(ints));
#endif

#ifdef CONTRADICTING_OPTIONS  // error: an option is repeated, or contradicts another
  (void)sum(x, nan::omit, nan::propagate);
#else
  (void)sum(x, nan::omit);
#endif

#ifdef PARAMETERS_OF_ANOTHER_OP  // error: the parameters of another op
  (void)sum(x, op::var{.ddof = 1});
#else
  (void)var(x, op::var{.ddof = 1});
#endif

#ifdef SCALED_WITHOUT_INTO  // error: scaled needs into
  (void)sum<1>(x, scaled(2, 1));
#else
  sum<1>(x, scaled(2, 1), into(out));
#endif

#ifdef COMPENSATED_MAX  // error: compensated is for ops that add
  (void)max(x, compensated);
#else
  (void)mean(x, compensated);
#endif

#ifdef PLAIN_BOOL_MASK  // error: where takes a mask, not a plain bool
  (void)sum(x, where(x(0, 0) > 0));
#else
  (void)sum(x, where(x > 0));
#endif

#ifdef FLOAT_MASK  // error: where takes a mask of bool
  (void)sum(x, where(x));
#else
  (void)sum(x, where(x != 0));
#endif

#ifdef MASKED_INTEGER_MAX  // error: need if_empty
  (void)max(ints, where(ints > 0));
#else
  (void)max(ints, where(ints > 0), if_empty(0));
#endif

#ifdef COMPLEX_MAX  // error: complex numbers have no order
  (void)max(z);
#else
  (void)amax(z);
#endif

#ifdef MANY_WITH_IF_EMPTY  // error: op::many takes no
  (void)reduce<op::many<op::min, op::max>>(x, if_empty(0));
#else
  (void)reduce<op::many<op::min, op::max>>(x);
#endif

#ifdef INCOMPLETE_OP  // error: an op needs const members
  (void)reduce<without_finish>(x);
#else
  (void)reduce<with_finish>(x);
#endif
}
