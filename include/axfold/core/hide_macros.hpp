// windows.h defines these words as macros. Each public header hides them from what it includes, and ends with
// restore_macros.hpp. Neither file has an include guard.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("small")
#pragma push_macro("near")
#pragma push_macro("far")
#undef min
#undef max
#undef small
#undef near
#undef far

#ifdef __NVCC__
#pragma nv_diagnostic push
// nvcc only warns of a user's function that lacks AXFOLD_HOST_DEVICE, and then leaves the call out of the kernel.
#pragma nv_diag_error 20011, 20013, 20014, 20015
// A loop over no axes compares with 0, and it takes the ABI tag of a member template for a second one.
#pragma nv_diag_suppress 186, 2648
#endif
