// One op on each of several operands, whose elements come together as a pair of the first and the rest.
#pragma once

#include <axfold/ops/counted.hpp>
#include <axfold/ops/definition.hpp>

template <class A, class B>
struct axfold::detail::element_traits<axfold::detail::both<A, B>> {
  using canonical = both<A, B>;
};

namespace axfold::detail::inline AXFOLD_ISA {

template <class A, class B, int N>
struct pack<both<A, B>, N> {
  using value_type = both<A, B>;
  static constexpr int width = N;

  lanes_t<A, N> first;
  lanes_t<B, N> second;
};

struct pairing {
  template <class A, class B>
  AXFOLD_INLINE pack<both<value_t<A>, value_t<B>>, A::width> operator()(const A& a, const B& b) const {
    return {a, b};
  }
};

// A `Part` takes from a sample what one op is to see.
template <std::size_t I>
struct part_of_pair {
  static constexpr bool masks = false;

  template <class Valid>
  AXFOLD_INLINE static auto of(const auto& value, const Valid& valid) {
    return sample<std::remove_cvref_t<decltype(nth<I>(value.first, value.second))>, Valid>{
        nth<I>(value.first, value.second), valid};
  }
};

struct numbers_only {
  static constexpr bool masks = true;

  template <class Value>
  AXFOLD_INLINE static auto of(const Value& value, const auto& valid) {
    return sample<Value, decltype(intersect(is_number(value), valid))>{value, intersect(is_number(value), valid)};
  }
};

template <class Part, class Fold>
struct fold_on : Fold {};

template <class Part, class Fold, class Value, class Valid, class... Argument>
AXFOLD_INLINE auto lift_sample(const fold_on<Part, Fold>& f, const sample<Value, Valid>& x, const auto& position,
                               const Argument&... argument) {
  return lift_sample(static_cast<const Fold&>(f), Part::of(x.value, x.valid), position, argument...);
}

template <class Part, class Block>
struct block_of : Block {
  static constexpr bool masked = Block::masked || Part::masks;

  [[nodiscard]] AXFOLD_INLINE auto head() const { return block_of<Part, decltype(Block::head())>{Block::head()}; }

  template <class Fold>
  AXFOLD_INLINE auto fold(const Fold& f, const auto&... argument) const {
    return Block::fold(fold_on<Part, Fold>{f}, argument...);
  }
};

template <class Part, class Op>
struct op_on {
  using results = typename Op::results;
  static constexpr op_traits traits = Op::traits;

  Op op;

  template <class V>
  AXFOLD_INLINE auto identity() const {
    return op.template identity<V>();
  }
  AXFOLD_INLINE auto lift(const auto& x, const auto&... position) const {
    const auto place = (pack<index_t, std::remove_cvref_t<decltype(x)>::width>{} + ... + position);
    return lift_sample(op, Part::of(x, all_lanes{}), [&](auto /*type*/) { return place; });
  }
  AXFOLD_INLINE auto combine(const auto& a, const auto& b) const { return op.combine(a, b); }
  AXFOLD_INLINE auto finish(const auto& state) const { return op.finish(state); }

  // An op that omits NaN has a count of its own.
  template <int N>
  AXFOLD_INLINE auto finish(const auto& state, const doubles<N>& count) const {
    return finish_op(op, state, count_of<N>(state, count));
  }

  AXFOLD_INLINE auto fast_fold() const { return fold_on<Part, first_fold_t<Op>>{first_fold(op)}; }

  template <class Block>
  AXFOLD_INLINE auto reduce_block(const Block& block, const auto& folded) const {
    return detail::reduce_block(op, block_of<Part, Block>{block}, folded);
  }
};

template <class Op, std::size_t Count, bool OmitsNan>
struct on_each {};

template <class Op, std::size_t Count, bool OmitsNan>
struct definition<on_each<Op, Count, OmitsNan>> : definition<Op> {
  static constexpr bool is_single = false;

  template <class T, class Policy>
  static auto bind(const parameters_t<Op>& op) {
    if constexpr (requires { typename std::void_t<decltype(T::first)>; }) {
      const auto first = bind<decltype(T::first), Policy>(op);
      const auto rest = bind<decltype(T::second), Policy>(op);
      return op_pair<op_on<part_of_pair<0>, std::decay_t<decltype(first)>>,
                     op_on<part_of_pair<1>, std::decay_t<decltype(rest)>>>{{{first}, {rest}}};
    } else if constexpr (OmitsNan && !std::integral<T>) {
      using own = reducer_t<Op, T, Policy>;
      return op_on<numbers_only, counted_if<own, own::traits.count != count_use::none>>{
          {definition<Op>::template bind<T, Policy>(op)}};
    } else {
      return definition<Op>::template bind<T, Policy>(op);
    }
  }

  template <class Policy>
  static constexpr std::size_t result_count = Count * definition<Op>::template result_count<Policy>;

  template <class Policy>
  static auto assemble(auto& results) {
    constexpr std::size_t each = definition<Op>::template result_count<Policy>;
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return std::make_tuple(definition<Op>::template assemble<Policy, I * each>(results)...);
    }(std::make_index_sequence<Count>{});
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
