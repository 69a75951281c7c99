// The op model. `definition<Op>` binds an op to an element type, which gives a reducer:
//
//   width                          lanes that it works in: 1, 16 or 32
//   results                        a type_list, with `position` for an index
//   identity<N>()                  the state of N slices with no element: trivially copyable, and all that runs
//   combine(a, b)                  the state of the elements of both
//   scan()                         the fold that a kernel makes over each block, in the op's fastest form
//   absorb(state, scanned, block)  adds the block to the state, and may fold it again while it is in cache
//   finish(state, count)           the lanes of the result, in any type, or a tuple with those of each result
//   shifted(state, offset)         only with an index: the state of the same elements, `offset` places later
//
// and, for speed, any of
//
//   glance()                       a cheaper fold than scan(), whose result absorb takes too and may have to mend
//   shows_elements(glanced)        the lanes that are surely not empty, for an op that wants no more of the count
//   folds_once                     true if absorb seldom folds the block again
//   merges_dearly                  true if absorb is so much work that blocks of columns should be taller
//   loaded_as                      a type that holds every element, and that the folds would convert it to anyway
//   ignores_count                  true if a count that is too high does no harm, so that masks need not be counted
//   alone(scanned, block)          what finish would come to, for unmasked slices that are all in this block
//   stands_alone(scanned, block)   whether that is so, unless it always is
//   rounds_alone                   true if it is so only once both are rounded to the result type
//
// A block holds a few elements of each of `Block::slices` slices:
//
//   count                          how many of them take part
//   fold(f)                        f.lift(x, valid) of each, through f.combine and then f.seal, if there is one
//   find(predicate)                the position of the first that takes part and matches, or infinity
#pragma once

#include <axfold/core/error.hpp>
#include <axfold/core/options.hpp>
#include <axfold/core/type_list.hpp>
#include <axfold/ops/folds.hpp>
#include <axfold/simd/complex.hpp>
#include <axfold/simd/convert.hpp>
#include <axfold/simd/fields.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Counts and positions are doubles: exact up to 2^53, and cheaper than 64-bit integers before AVX-512.
template <int N>
using doubles = pack<double, N>;

struct position {};

// A cache line of floats. Narrower lanes take twice as many, to fill a register.
template <class Lane>
inline constexpr int width_for = sizeof(Lane) < 4 ? 32 : 16;

template <class Reducer, int N>
using state_t = decltype(std::declval<const Reducer&>().template identity<N>());

// The type that a reducer of T would have its elements loaded as.
template <class Reducer, class T>
struct loaded {
  using type = T;
};

template <class Reducer, class T>
  requires requires { typename Reducer::loaded_as; }
struct loaded<Reducer, T> {
  using type = typename Reducer::loaded_as;
};

template <class Reducer>
concept ignores_count = Reducer::ignores_count;

template <class Reducer>
concept folds_once = Reducer::folds_once;

template <class Reducer>
concept merges_dearly = Reducer::merges_dearly;

template <class Reducer>
AXFOLD_INLINE auto first_fold(const Reducer& reducer) {
  if constexpr (requires { reducer.glance(); })
    return reducer.glance();
  else
    return reducer.scan();
}

// Inside a fold of the block: the entries of `each`, which has one for every slice, that go with the lanes of x.
template <class Block, class Each, class Lanes>
AXFOLD_INLINE auto beside(const Block& block, const Each& each, const Lanes& /*x*/) {
  if constexpr (requires { block.row; }) {
    pack<value_t<Each>, 1> own;
    get_lane(own, each, block.row);
    return spread<Lanes::width>(own);
  } else {
    return spread<Lanes::width>(each);
  }
}

template <class Reducer, class State>
AXFOLD_INLINE State shifted(const Reducer& reducer, const State& state, double offset) {
  if constexpr (requires { reducer.shifted(state, offset); })
    return reducer.shifted(state, offset);
  else
    return state;
}

template <class Reducer>
AXFOLD_INLINE auto as_results(const auto& finished) {
  if constexpr (Reducer::results::size == 1)
    return std::tuple{finished};
  else
    return finished;
}

template <class Reducer, class State, int N>
AXFOLD_INLINE auto finish_all(const Reducer& reducer, const State& state, const doubles<N>& count) {
  return as_results<Reducer>(reducer.finish(state, count));
}

// Whether `alone` serves an output of type Out.
template <class Reducer, class Block, class Out>
concept finishes_alone =
    !Block::masked &&
    (!requires { requires Reducer::rounds_alone; } || std::same_as<type_list<Out>, typename Reducer::results>) &&
    requires(const Reducer& reducer, const Block& block) { reducer.alone(block.fold(first_fold(reducer)), block); };

// The options that change what a reducer computes.
template <bool Compensated = false, class Index = no_index_t>
struct policy {
  static constexpr bool compensated = Compensated;
  using index = Index;
};

// Each op's header specialises this, from `single_op`, and adds `bind<T, Policy>(op)`.
template <class Op>
struct definition {};

template <class Op>
struct single_op {
  using parameters = Op;
  static constexpr bool is_single = true;
  static constexpr bool has_index = false;
  static constexpr bool adds = false;           // `compensated` has a meaning for it
  static constexpr bool needs_element = false;  // it has no value for an empty slice

  // How scatter runs it.
  using step = void;                     // its form in a plain loop, if it has one: see steps.hpp
  static constexpr bool resumes = true;  // a slot's old value can serve as its first element
  static constexpr bool widens = false;  // floats are given to it as doubles

  template <class Option>
  static constexpr bool takes = std::same_as<Option, Op>;

  // The op with the parameters that are among these options.
  template <class... Options>
  static Op from(const Options&... options) {
    if constexpr (has_option<Op, Options...>) {
      return get_option<Op>(options...);
    } else {
      static_assert(std::default_initializable<Op>, "axfold: this op has no defaults; pass one among the options");
      return Op{};
    }
  }

  static status check(const Op& /*op*/) { return {}; }

  template <class Policy>
  static constexpr std::size_t result_count =
      definition<Op>::has_index && std::same_as<typename Policy::index, with_index_t> ? 2 : 1;

  // What a call returns, from a tuple in which this op's results start at First.
  template <class Policy, std::size_t First = 0, class Results>
  static auto assemble(Results& results) {
    if constexpr (result_count<Policy> == 1) {
      return std::move(std::get<First>(results));
    } else {
      return indexed<std::tuple_element_t<First, Results>, std::tuple_element_t<First + 1, Results>>{
          std::move(std::get<First>(results)), std::move(std::get<First + 1>(results))};
    }
  }
};

template <class Op>
using parameters_t = typename definition<Op>::parameters;

template <class Op, class T, class Policy = policy<>>
using reducer_t = decltype(definition<Op>::template bind<T, Policy>(std::declval<parameters_t<Op>>()));

}  // namespace axfold::detail::inline AXFOLD_ISA
