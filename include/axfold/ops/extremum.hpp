// min, max and amax, with or without the index of the winner.
#pragma once

#include <axfold/ops/definition.hpp>
#include <axfold/ops/indexed_extremum.hpp>
#include <axfold/ops/steps.hpp>

namespace axfold::op {

struct min {};
struct max {};
struct amax {};

}  // namespace axfold::op

namespace axfold::detail::inline AXFOLD_ISA {

template <class T, seeking Goal>
struct extremum : extreme<T, Goal> {
  using fold = extreme<T, Goal>;
  using results =
      type_list<std::conditional_t<fold::by_size && std::same_as<T, bool>, std::uint8_t, typename fold::value_type>>;
  static constexpr op_traits traits = [] {
    op_traits own = fold::traits;
    own.count = fold::by_size || std::integral<T> ? count_use::none : count_use::emptiness;
    return own;
  }();

  struct seldom : fold {
    static constexpr op_traits traits{.exact = true, .unrolled = false};
  };

  AXFOLD_INLINE static auto finish(const auto& best) { return fold::value(best); }
  template <int N>
  AXFOLD_INLINE static auto finish(const auto& best, const doubles<N>& count) {
    return select(count == 0, convert<T>(pack<computed_t<T>, N>(not_a_number<float>)), fold::value(best));
  }

  AXFOLD_INLINE static rough_extreme<T, fold::least> fast_fold()
    requires(std::floating_point<T> && !fold::by_size && !fast_math)
  {
    return {};
  }

  template <class Lanes>
  AXFOLD_INLINE static auto is_doubtful(const both<Lanes, Lanes>& found) {
    return isnan(found.second) | (found.first == 0);
  }

  template <class Lanes>
  AXFOLD_INLINE static Lanes finish_fast(const both<Lanes, Lanes>& found, const auto& /*count*/) {
    return found.first;
  }

  AXFOLD_INLINE static auto reduce_block(const auto& block, const auto& rough) {
    if (block.any([](const auto& found) { return is_doubtful(found); }, rough)) [[unlikely]]
      return block.fold(seldom{});
    return block.map([](const auto& found) { return fold::key(found.first); }, rough);
  }
};

template <class Op, seeking Goal>
struct extremum_definition : single_op<Op> {
  static constexpr bool has_index = true;
  static constexpr bool needs_element = Goal != seeking::largest;
  static constexpr bool takes_complex = Goal == seeking::largest;
  using step = std::conditional_t<Goal == seeking::largest, void, extreme_step<Goal == seeking::greatest>>;

  template <class T, class Policy>
  static auto bind(const Op& /*op*/) {
    static_assert(Goal == seeking::largest || !complex_number<T>,
                  "axfold: complex numbers have no order; use op::amax for the largest magnitude");
    using index = typename Policy::index;
    if constexpr (std::same_as<index, no_index_t>)
      return extremum<T, Goal>{};
    else
      return indexed_extremum<T, Goal, std::same_as<index, with_index_t>>{};
  }
};

template <>
struct definition<op::min> : extremum_definition<op::min, seeking::least> {};
template <>
struct definition<op::max> : extremum_definition<op::max, seeking::greatest> {};
template <>
struct definition<op::amax> : extremum_definition<op::amax, seeking::largest> {};

}  // namespace axfold::detail::inline AXFOLD_ISA
