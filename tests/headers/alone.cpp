#include HEADER

static_assert(sizeof(axfold::op::sum) > 0 && AXFOLD_VERSION > 0);
