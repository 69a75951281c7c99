// Undoes hide_macros.hpp.
#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("small")
#pragma pop_macro("near")
#pragma pop_macro("far")

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif
