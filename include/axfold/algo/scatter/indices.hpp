// The index of a scatter or a gather: the bounds policies, and the checks on its shape and its values.
#pragma once

#include <axfold/algo/scatter/feed.hpp>

namespace axfold::detail::kind {
struct bounds;
}  // namespace axfold::detail::kind

namespace axfold::bounds {

struct check_t : detail::option_of<detail::kind::bounds> {};
struct wrap_t : detail::option_of<detail::kind::bounds> {};
struct drop_t : detail::option_of<detail::kind::bounds> {};
struct unchecked_t : detail::option_of<detail::kind::bounds> {};

inline constexpr check_t check{};          // an index is from 0 to extent - 1
inline constexpr wrap_t wrap{};            // a negative one counts from the end
inline constexpr drop_t drop{};            // what is outside is skipped
inline constexpr unchecked_t unchecked{};  // the caller vouches for them

}  // namespace axfold::bounds

namespace axfold::detail::inline AXFOLD_ISA {

// Indices are read as index_t, to which the upper half of a 64-bit unsigned type wraps.
struct index_rule {
  const char* call;
  int axis;
  index_t extent;
  bool is_line;  // the index has rank 1, and was laid along the axis
  bool checks = true, wraps = false, is_unsigned = false;

  [[nodiscard]] index_t lowest() const { return wraps ? -extent : 0; }
};

template <class Index, class... Options>
index_rule rule_for(const char* call, int axis, index_t extent) {
  using I = value_t<Index>;
  static_assert(integer<I>, "axfold: an index must be of an integer type");
  return {call,
          axis,
          extent,
          Index::rank <= 1,
          !one_of<bounds::drop_t, Options...> && !one_of<bounds::unchecked_t, Options...>,
          one_of<bounds::wrap_t, Options...> && std::is_signed_v<I>,
          std::is_unsigned_v<I>};
}

// Rank 0 acts as shape [1].
template <int Rank>
auto at_least_a_line(const dims<Rank>& extents) {
  if constexpr (Rank == 0)
    return dims<1>(1);
  else
    return extents;
}

// The index as index_t with `Rank` axes: one of rank 1 lies along the axis, and has extent 1 on the others.
template <int Rank, class Formula, int From>
auto laid_along(int axis, const expression<Formula, From>& index) {
  static_assert(From <= 1 || From == Rank, "axfold: an index has rank 1, or the rank of the tensor that it indexes");
  auto wide = converted<index_t, promoting>(index);
  if constexpr (From == Rank) {
    return wide;
  } else {
    expression<decltype(wide.formula), Rank> laid{wide.formula, dims<Rank>::filled(1), wide.leaves, wide.owned};
    laid.shape.at(axis) = index.size();
    for (strided& leaf : laid.leaves) {
      const index_t stride = From == 1 ? leaf.stride[0] : 0;
      leaf = {leaf.data, leaf.size, {}};
      leaf.stride[axis] = stride;
    }
    return laid;
  }
}

// For an index of full rank.
inline status check_scatter_shapes(index_span target, index_span index, int axis, const char* call = "scatter",
                                   const char* target_name = "destination") {
  if (index.size() != target.size()) {
    return status::failure(errc::shape_mismatch, "%s: the index has rank %zu, but the %s has rank %zu", call,
                           index.size(), target_name, target.size());
  }
  for (std::size_t other = 0; other < index.size(); ++other) {
    if (other != static_cast<std::size_t>(axis) && index[other] > target[other]) {
      return status::failure(errc::shape_mismatch,
                             "%s: the index has shape %s, which is larger on axis %zu than the %s's, %s", call,
                             list_text(index).c_str(), other, target_name, list_text(target).c_str());
    }
  }
  return {};
}

// A value is outside if it is below the lowest or above the highest: either way a difference is negative.
template <int N>
AXFOLD_KERNEL bool all_within(const std::byte* values, index_t count, index_t lowest, index_t highest) {
  const auto signs = [&](const auto& x) { return (x - lowest) | (highest - x); };
  pack<index_t, N> found = 0;
  pack<index_t, 1> rest = 0;
  index_t i = 0;
  for (; i + N <= count; i += N) {
    prefetch_lines(values + i * 8, N * 8, tuning::stream_bytes_ahead);
    found = found | signs(load<index_t, N>(values + i * 8));
  }
  for (; i < count; ++i) rest = rest | signs(load<index_t, 1>(values + i * 8));
  return !any_lane(found < 0) && rest.v >= 0;
}

[[gnu::cold]] inline status bad_index(const index_rule& rule, index_span position, index_t value) {
  if (rule.is_line) position = position.subspan(static_cast<std::size_t>(rule.axis), 1);
  const bool negative = value < 0 && !rule.is_unsigned;
  const auto bits = static_cast<unsigned long long>(value);
  return status::failure(
      errc::index_out_of_range,
      "%s: index%s is %s%llu, but axis %d has extent %lld; an index must be at least %lld and below %lld", rule.call,
      list_text(position).c_str(), negative ? "-" : "", negative ? 0 - bits : bits, rule.axis, printed(rule.extent),
      printed(rule.lowest()), printed(rule.extent));
}

// Names the first bad index that `chosen`, if it is given, does not mask out. Both have these extents.
template <int N = 16>
status check_indices(const index_rule& rule, const feed& index, const feed* chosen, index_span extents) {
  if (!rule.checks || product(extents) == 0) return {};
  // The axes along which anything varies, in the index's own row-major order.
  loop_nest nest;
  const int rank = static_cast<int>(extents.size());
  const auto add = [&](int axis) {
    if (index.varies_along(axis) || (chosen != nullptr && chosen->varies_along(axis)))
      nest.loops[nest.count++] = {extents[static_cast<std::size_t>(axis)], axis};
  };
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (!rule.is_line || axis != rule.axis) add(axis);
  }
  if (rule.is_line) add(rule.axis);

  alignas(64) std::array<std::byte, tuning::block_bytes> values;
  alignas(64) std::array<std::byte, tuning::block_bytes / 8> flags;
  const index_t width = std::min<index_t>(nest[0].extent, flags.size());
  const index_t rows = index_t{flags.size()} / width;
  const auto check_block = [&](row_box& box) -> status {
    const std::byte* const first = index.read(box, values.data(), true).data;
    const index_t count = box.rows.extent * box.lanes.extent;
    if (all_within<N>(first, count, rule.lowest(), rule.extent - 1)) return {};
    const std::byte* const taken = chosen != nullptr ? chosen->read(box, flags.data(), true).data : nullptr;
    for (index_t i = 0; i < count; ++i) {
      const index_t value = load<index_t, 1>(first + i * 8).v;
      if ((value >= rule.lowest() && value < rule.extent) || (taken != nullptr && taken[i] == std::byte{})) continue;
      box.start[box.rows.axis] += i / box.lanes.extent;
      box.start[box.lanes.axis] += i % box.lanes.extent;
      return bad_index(rule, {box.start, extents.size()}, value);
    }
    return {};
  };
  for (index_t outer = 0; outer < nest.steps_from(2); ++outer) {
    for (index_t top = 0; top < nest[1].extent; top += rows) {
      for (index_t left = 0; left < nest[0].extent; left += width) {
        row_box box{{},
                    rank,
                    {std::min(rows, nest[1].extent - top), nest[1].axis},
                    {std::min(width, nest[0].extent - left), nest[0].axis}};
        nest.locate(2, outer, box.start);
        box.start[box.rows.axis] = top;
        box.start[box.lanes.axis] = left;
        if (status checked = check_block(box); !checked.ok()) return checked;
      }
    }
  }
  return {};
}

}  // namespace axfold::detail::inline AXFOLD_ISA
