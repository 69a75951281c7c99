#include <axfold/axfold.hpp>

using namespace axfold;

void calls(tensor<float, 2>& t, view<float, 1> row) {
#ifdef VIEW_OF_A_TEMPORARY  // error: would dangle
  (void)as_view(eval(t + 1));
#else
  (void)as_view(t);
#endif

#ifdef SLICE_OF_A_TEMPORARY  // error: would dangle
  (void)slice<0>(eval(t + 1), 0, 1);
#else
  (void)slice<0>(t + 1, 0, 1);
#endif

#ifdef ASSIGNMENT_TO_A_TEMPORARY_VIEW  // error: view<float, 1>
  chip<0>(t, 0) = row;
#else
  assign(chip<0>(t, 0), row);
#endif

#ifdef TOO_FEW_INDICES  // error: give one index for each axis
  t(0) = 1;
#else
  t(0, 0) = 1;
#endif

#ifdef INCOMPLETE_PERMUTATION  // error: permute must name every axis once
  (void)permute<1>(t);
#else
  (void)permute<1, 0>(t);
#endif

#ifdef RESHAPED_EXPRESSION  // error: eval it first
  (void)reshape(t + 1, -1);
#else
  (void)reshape(t, -1);
#endif

#ifdef OUTPUT_OF_LOWER_RANK  // error: assign needs an output with at least as many axes
  assign(row, t);
#else
  assign(t, row);
#endif
}
