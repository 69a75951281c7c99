// The index of a scatter or a gather: its bounds policy and its shape.
#pragma once

#include <axfold/core/options.hpp>
#include <axfold/expr/expression.hpp>
#include <axfold/plan/loops.hpp>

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

// Stored indices keep a narrow type. Any others are read as index_t, to which the upper half of a 64-bit unsigned type
// wraps.
template <class Formula, int Rank>
auto as_index(expression<Formula, Rank> index) {
  using I = value_t<Formula>;
  if constexpr (std::same_as<Formula, input<I>> && integer<I>)
    return with_formula(input<std::conditional_t<sizeof(I) == 8, index_t, I>>{}, index);
  else
    return converted<index_t, promoting>(std::move(index));
}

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
  const bool always_inside = std::is_unsigned_v<I> && std::same_as<decltype(Index::formula), input<I>> &&
                             std::cmp_less(std::numeric_limits<I>::max(), extent);
  return {call,
          axis,
          extent,
          Index::rank <= 1,
          !always_inside && !one_of<bounds::drop_t, Options...> && !one_of<bounds::unchecked_t, Options...>,
          one_of<bounds::wrap_t, Options...> && std::is_signed_v<I>,
          std::is_unsigned_v<I>};
}

// The axes for which varies(axis) holds, in the index's own row-major order, which tells the first bad one.
loop_nest loops_of_index(const index_rule& rule, index_span extents, const auto& varies) {
  loop_nest nest;
  const auto add = [&](int axis) {
    if (varies(axis)) nest.loops[nest.count++] = {extents[static_cast<std::size_t>(axis)], axis};
  };
  for (int axis = static_cast<int>(extents.size()) - 1; axis >= 0; --axis) {
    if (!rule.is_line || axis != rule.axis) add(axis);
  }
  if (rule.is_line) add(rule.axis);
  return nest;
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

[[gnu::cold]] inline status bad_offset(index_t position, index_t value, bool is_unsigned, index_t least,
                                       index_t length) {
  const bool negative = value < 0 && !is_unsigned;
  const auto bits = static_cast<unsigned long long>(value);
  const bool falls = position > 0 && value < least && (value >= 0 || negative);
  return status::failure(
      falls ? errc::invalid_argument : errc::index_out_of_range,
      "segment_reduce: offsets[%lld] is %s%llu; it must be from %lld (%s) to %lld (the axis's extent)",
      printed(position), negative ? "-" : "", negative ? 0 - bits : bits, printed(least),
      position > 0 ? "the offset before it" : "the start", printed(length));
}

// Rank 0 acts as shape [1].
template <int Rank>
auto at_least_a_line(const dims<Rank>& extents) {
  if constexpr (Rank == 0)
    return dims<1>(1);
  else
    return extents;
}

// The index with `Rank` axes: one of rank 1 lies along the axis, and has extent 1 on the others.
template <int Rank, class Formula, int From>
auto laid_along(int axis, const expression<Formula, From>& index) {
  static_assert(From <= 1 || From == Rank, "axfold: an index has rank 1, or the rank of the tensor that it indexes");
  auto wide = as_index(index);
  if constexpr (From == Rank) {
    return wide;
  } else {
    expression<decltype(wide.formula), Rank> laid{wide.formula, dims<Rank>::filled(1), {}, wide.owned};
    laid.shape.at(axis) = index.size();
    for (std::size_t i = 0; i != laid.leaves.size(); ++i) {
      laid.leaves[i] = {wide.leaves[i].data, wide.leaves[i].size, {}, wide.leaves[i].is_pending};
      laid.leaves[i].stride[static_cast<std::size_t>(axis)] = wide.leaves[i].along(0);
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

}  // namespace axfold::detail::inline AXFOLD_ISA
