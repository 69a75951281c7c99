// DLPack's name for each dtype.
#pragma once

#include <axfold/runtime/dtype.hpp>

#include <dlpack/dlpack.h>
#ifndef DLPACK_MAJOR_VERSION
#include "axfold needs DLPack 1.0 or later, but the include path has an older one"
#endif

#include <optional>

namespace axfold::detail::inline AXFOLD_ISA::plans {

constexpr DLDataType dlpack_type(dtype type) {
  const DLDataTypeCode code = type == dtype::boolean      ? kDLBool
                              : is_signed_integer(type)   ? kDLInt
                              : is_unsigned_integer(type) ? kDLUInt
                              : type == dtype::bf16       ? kDLBfloat
                              : is_complex(type)          ? kDLComplex
                                                          : kDLFloat;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * bytes_per(type)), 1};
}

constexpr std::optional<dtype> dtype_from(DLDataType given) {
  for (int code = 0; is_known(dtype{code}); ++code) {
    const DLDataType own = dlpack_type(dtype{code});
    if (own.code == given.code && own.bits == given.bits && own.lanes == given.lanes) return dtype{code};
  }
  return std::nullopt;
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
