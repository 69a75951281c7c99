// What windows.h defines.
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define small char
#define near
#define far

#include HEADER

static_assert(min(1, 2) == 1 && sizeof(small) == 1);
static_assert(axfold::reduction_op<axfold::op::sum> && AXFOLD_VERSION > 0);
