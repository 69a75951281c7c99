// What a reduction checks before it writes. Ranks are run-time values here, and nothing throws.
#pragma once

#include <axfold/core/axes.hpp>
#include <axfold/tensor/overlap.hpp>

#include <limits>

namespace axfold::detail::inline AXFOLD_ISA {

struct reduction_shape {
  index_span extents;
  axis_bits reduced;

  [[nodiscard]] int rank() const { return static_cast<int>(extents.size()); }
  [[nodiscard]] index_t extent(int axis) const { return extents[static_cast<std::size_t>(axis)]; }

  [[nodiscard]] index_t product_over(axis_bits axes) const {
    index_t size = 1;
    for (int axis = 0; axis < rank(); ++axis) size *= contains(axes, axis) ? extent(axis) : 1;
    return size;
  }

  [[nodiscard]] index_t slice_size() const { return product_over(reduced); }
  [[nodiscard]] index_t slices() const { return product_over(~reduced); }

  // Writes the result's extents, with the reduced axes as 1 or left out, and returns them.
  index_span result_extents(index_t* to, bool keep_reduced) const {
    std::size_t count = 0;
    for (int axis = 0; axis < rank(); ++axis) {
      if (!contains(reduced, axis))
        to[count++] = extent(axis);
      else if (keep_reduced)
        to[count++] = 1;
    }
    return {to, count};
  }
};

// Matches the output's axes with the operand's. A reduced axis may be absent.
inline bool match_axes(strided& aligned, const strided& out, index_span out_extents, const reduction_shape& shape) {
  std::size_t next = 0;
  int spare = 0;  // the 1s that reduced axes have just taken, and can give up to kept axes of extent 1
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool reduced = contains(shape.reduced, axis);
    const index_t wanted = reduced ? 1 : shape.extent(axis);
    aligned.stride[axis] = 0;
    if (next < out_extents.size() && out_extents[next] == wanted) {
      if (!reduced) aligned.stride[axis] = out.stride[next];
      spare = wanted != 1 ? 0 : spare + int{reduced};
      ++next;
    } else if (!reduced && (wanted != 1 || spare-- == 0)) {
      return false;
    }
  }
  return next == out_extents.size();
}

[[gnu::cold]] inline status output_mismatch(index_span out_extents, const reduction_shape& shape) {
  per_axis bare{};
  per_axis padded{};
  return status::failure(errc::shape_mismatch,
                         "into: the output has shape %s, but the result has %s, or %s with its reduced axes",
                         list_text(out_extents).c_str(), list_text(shape.result_extents(bare, false)).c_str(),
                         list_text(shape.result_extents(padded, true)).c_str());
}

// Gives an output the operand's axes, with stride 0 on the reduced ones.
AXFOLD_SETUP inline status align_output(strided& aligned, const strided& out, index_span out_extents,
                                        const reduction_shape& shape) {
  aligned.data = out.data;
  aligned.size = out.size;
  aligned.stride[unit_axis] = 0;
  if (match_axes(aligned, out, out_extents, shape)) return {};
  return output_mismatch(out_extents, shape);
}

inline status check_output_shape(index_span given, index_span wanted) {
  if (std::equal(given.begin(), given.end(), wanted.begin(), wanted.end())) return {};
  return status::failure(errc::shape_mismatch, "into: the output has shape %s, but the result has %s",
                         list_text(given).c_str(), list_text(wanted).c_str());
}

// For min and max without `if_empty`.
inline status check_has_elements(const reduction_shape& shape) {
  if (shape.slice_size() > 0 || shape.slices() == 0) return {};
  int axis = 0;
  while (shape.extent(axis) > 0) ++axis;
  return status::failure(errc::invalid_argument,
                         "reduced axis %d of shape %s has extent 0, and min and max need an element; give if_empty",
                         axis, list_text(shape.extents).c_str());
}

// The highest index that I can hold. An unsigned type gives up its last one where -1 may be needed.
template <class I>
constexpr index_t highest_index(bool may_be_empty) {
  if constexpr (sizeof(I) == 8)
    return INT64_MAX;
  else
    return index_t{std::numeric_limits<I>::max()} - (std::is_unsigned_v<I> && may_be_empty ? 1 : 0);
}

inline status check_index_fits(index_t highest, index_t slice_size) {
  if (slice_size - 1 <= highest) return {};
  return status::failure(errc::invalid_argument,
                         "a slice has %lld elements, but the index type holds indices only up to %lld; use a wider one",
                         printed(slice_size), printed(highest));
}

// Whether writing the outputs could change an input that is still to be read. All have elements.
inline bool may_clobber(std::span<const strided> inputs, index_span extents, std::span<const strided> outputs,
                        index_span out_extents) {
  for (const strided& out : outputs) {
    for (const strided& in : inputs) {
      if (overlap_of(in, extents, out, out_extents) != overlap::none) return true;
    }
  }
  return false;
}

// Whether an input overlaps the output other than element for element.
inline bool needs_copy(std::span<const strided> inputs, const strided& out, index_span extents) {
  return std::any_of(inputs.begin(), inputs.end(), [&](const strided& in) {
    return !is_same_place(in, out, extents.size()) && !in.is_pending &&
           overlap_of(in, extents, out, extents) != overlap::none;
  });
}

}  // namespace axfold::detail::inline AXFOLD_ISA
