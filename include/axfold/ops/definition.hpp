// `definition<Op>` says what a call may ask of one of op::, and binds it to an element type.
#pragma once

#include <axfold/core/error.hpp>
#include <axfold/core/options.hpp>
#include <axfold/ops/op.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The type that an op on T would have its elements loaded as: one that holds them all, and that it needs anyway.
template <class Reducer, class T>
struct loaded {
  using type = T;
};

template <class Reducer, class T>
  requires requires { typename Reducer::loaded_as; }
struct loaded<Reducer, T> {
  using type = typename Reducer::loaded_as;
};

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
  static constexpr bool takes_complex = true;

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

// For an op that the library uses itself, and whose results come as one tuple.
template <class Op>
struct tuple_op : single_op<Op> {
  template <class Policy>
  static auto assemble(auto& results) {
    return std::move(results);
  }
};

template <class Op>
using parameters_t = typename definition<Op>::parameters;

template <class Op, class T, class Policy = policy<>>
using reducer_t = decltype(definition<Op>::template bind<T, Policy>(std::declval<parameters_t<Op>>()));

}  // namespace axfold::detail::inline AXFOLD_ISA
