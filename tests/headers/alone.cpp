#include HEADER

static_assert(axfold::reduction_op<axfold::op::sum> && AXFOLD_VERSION > 0);
