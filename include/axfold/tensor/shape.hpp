// Extents and strides, and the checks that keep every offset within 64 bits.
#pragma once

#include <axfold/core/error.hpp>

#include <concepts>

namespace axfold {

// One number for each axis, from a braced list of any integers, a std::array or a std::span.
template <int Rank>
class dims : public std::array<index_t, std::size_t{Rank}> {
 public:
  static_assert(Rank >= 0 && Rank <= max_rank, "axfold: a rank is from 0 to 8");
  using base = std::array<index_t, std::size_t{Rank}>;

  AXFOLD_PER_ISA constexpr dims()
    requires(Rank == 0)
      : base{} {}

  template <std::integral... I>
    requires(sizeof...(I) == Rank && Rank > 0)
  AXFOLD_PER_ISA constexpr dims(I... values) : base{static_cast<index_t>(values)...} {}

  template <std::integral I>
  AXFOLD_PER_ISA constexpr dims(std::span<I, std::size_t{Rank}> values) : base{} {
    for (int axis = 0; axis < Rank; ++axis) at(axis) = static_cast<index_t>(values[static_cast<std::size_t>(axis)]);
  }

  template <std::integral I>
  AXFOLD_PER_ISA constexpr dims(const std::array<I, std::size_t{Rank}>& values)
      : dims(std::span<const I, std::size_t{Rank}>(values)) {}

  AXFOLD_PER_ISA static constexpr dims filled(index_t value) {
    base values{};
    values.fill(value);
    return values;
  }

  // A negative axis counts from the end.
  AXFOLD_PER_ISA constexpr index_t& at(int axis) { return base::data()[place(axis)]; }
  [[nodiscard]] AXFOLD_PER_ISA constexpr index_t at(int axis) const { return base::data()[place(axis)]; }

 private:
  AXFOLD_PER_ISA static constexpr int place(int axis) {
    if (axis < -Rank || axis >= Rank) {
      detail::raise(detail::status::failure(errc::invalid_argument, "axis %d is out of range for rank %d", axis, Rank));
    }
    return axis < 0 ? axis + Rank : axis;
  }
};

}  // namespace axfold

namespace axfold::detail::inline AXFOLD_ISA {

using index_span = std::span<const index_t>;

constexpr index_t product(index_span extents) {
  index_t size = 1;
  for (const index_t extent : extents) size *= extent;
  return size;
}

// Zeros are passed over, so that the product of any of the extents fits too.
inline bool extents_fit(index_span extents) {
  index_t size = 1;
  for (const index_t extent : extents) {
    if (extent < 0 || (extent > 0 && __builtin_mul_overflow(size, extent, &size))) return false;
  }
  return true;
}

// Strides are in elements.
inline bool strides_fit(index_span extents, index_span strides, index_t element_size) {
  index_t reach = 0;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    index_t bytes = 0;
    if (extents[axis] > 1 &&
        (__builtin_mul_overflow(strides[axis], strides[axis] < 0 ? -element_size : element_size, &bytes) ||
         __builtin_mul_overflow(bytes, extents[axis], &bytes) || __builtin_add_overflow(reach, bytes, &reach))) {
      return false;
    }
  }
  return true;
}

inline status check_extents(index_span extents) {
  if (extents_fit(extents)) return {};
  bool negative = false;
  for (const index_t extent : extents) negative |= extent < 0;
  return status::failure(errc::invalid_argument, "extents %s: %s", list_text(extents).c_str(),
                         negative ? "each must be at least 0" : "their product must be below 2^63");
}

inline status check_strides(index_span extents, index_span strides, index_t element_size) {
  if (strides_fit(extents, strides, element_size)) return {};
  return status::failure(errc::invalid_argument, "strides %s with extents %s: offsets must be below 2^63 bytes",
                         list_text(strides).c_str(), list_text(extents).c_str());
}

// Out of line and by value, so that making a view is a few instructions in registers.
template <int Rank>
[[noreturn, gnu::cold, gnu::noinline]] void raise_bad_view(dims<Rank> extents, dims<Rank> strides,
                                                           index_t element_size) {
  require(check_extents(extents));
  require(check_strides(extents, strides, element_size));
  raise(status::failure(errc::null_pointer, "data is null, but extents %s need elements", list_text(extents).c_str()));
}

template <int Rank>
[[gnu::cold, gnu::noinline]] void check_null_view(dims<Rank> extents) {
  if (product(extents) > 0) raise_bad_view(extents, dims<Rank>::filled(0), 1);
}

template <int Rank>
inline dims<Rank> row_major_strides(const dims<Rank>& extents) {
  if (!extents_fit(extents)) raise_bad_view(extents, extents, 1);
  auto strides = extents;
  index_t stride = 1;
  for (int axis = Rank - 1; axis >= 0; --axis) {
    strides.at(axis) = stride;
    if (extents.at(axis) > 0) stride *= extents.at(axis);
  }
  return strides;
}

template <int Rank, std::integral... I>
constexpr index_t offset_of(const dims<Rank>& strides, I... position) {
  static_assert(sizeof...(I) == Rank, "axfold: give one index for each axis");
  [[maybe_unused]] const index_t* stride = strides.data();
  index_t offset = 0;
  ((offset += static_cast<index_t>(position) * *stride++), ...);
  return offset;
}

// Whether `from` stretches to `to` by NumPy's rule.
inline bool broadcasts_to(index_span from, index_span to) {
  if (from.size() > to.size()) return false;
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] != 1 && from[axis] != to[axis + to.size() - from.size()]) return false;
  }
  return true;
}

inline status check_broadcast(const char* argument, index_span from, index_span to) {
  if (broadcasts_to(from, to)) return {};
  return status::failure(errc::shape_mismatch, "%s has shape %s, which does not broadcast to %s", argument,
                         list_text(from).c_str(), list_text(to).c_str());
}

}  // namespace axfold::detail::inline AXFOLD_ISA
