// The conversion of the device's 16-bit floats.
#pragma once

#include <axfold/core/float16.hpp>

inline axfold::float16 __ushort_as_half(std::uint16_t bits) { return std::bit_cast<axfold::float16>(bits); }
inline float __half2float(axfold::float16 x) { return x; }
