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
