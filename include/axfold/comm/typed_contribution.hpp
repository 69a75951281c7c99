// Turns the arguments of all_reduce and reduce_to into a contribution.
#pragma once

#include <axfold/algo/common/widened_operand.hpp>
#include <axfold/algo/reduce/reduce.hpp>
#include <axfold/comm/fold.hpp>
#include <axfold/comm/tensor_contribution.hpp>
#include <axfold/comm/terms.hpp>

namespace axfold::detail::comm::inline AXFOLD_ISA {

// Extra is one more kind of option that the caller takes.
template <class Op, class X, class Extra, class... Options>
consteval void check_call() {
  accepted<Op, kind::nan, kind::index, kind::index_as, kind::into, kind::if_empty, kind::accumulate_as, kind::result_as,
           kind::compensated, Extra>::template check<Options...>();
  using bound = binding<Op, own_element_t<X>, Options...>;
  if constexpr (!has_option<kind::into, Options...>) {
    constexpr bool is_writable = output<X> && !dying_owner<X>;
    static_assert(is_writable, "axfold: in place needs a writable operand that is no temporary; else give into(out)");
    static_assert(bound::results::size == 1 && !bound::with_positions,
                  "axfold: in place there is room for one value; give into(out, ...) for an index or several results");
  } else {
    bound::check_outputs(typename option_t<kind::into, Options...>::elements{}, typename bound::each_result{});
  }
}

// Stands in the place of a root.
struct to_all {};

// Keeps the low bits of an integer.
template <class Out>
struct wrapping_writer {
  using type = Out;
  static constexpr bool may_read = false;

  [[nodiscard]] static bool reads() { return false; }

  auto operator()(const auto& result, const auto& /*count*/, const auto& /*old*/) const { return resize<Out>(result); }
};

// Integer sums and products, which are exact modulo 2^64, wrap in place. All other results saturate.
template <class Binding>
inline constexpr bool wraps_in_place = false;

template <class Op, integer T, class... Options>
  requires(sizeof(T) < 8 && !has_option<kind::into, Options...> && (definition<Op>::adds || std::same_as<Op, op::prod>))
inline constexpr bool wraps_in_place<binding<Op, T, Options...>> =
    one_of<typename binding<Op, T, Options...>::reducer::results, type_list<std::int64_t>, type_list<std::uint64_t>>;

template <class Binding, class... Out, class... Options>
auto make_fold(const Options&... options) {
  using elements = source<input<typename Binding::element>, unmasked, Binding::omits_nan, typename Binding::work>;
  const auto with = [&]<class... Writers>(const std::tuple<Writers...>& writers) {
    return rank_fold<typename Binding::reducer, elements, Writers...>{{{Binding::make_reducer(options...)}, writers}};
  };
  if constexpr (wraps_in_place<Binding>)
    return with(std::tuple{wrapping_writer<typename Binding::element>{}});
  else
    return with(Binding::template make_writers<Out...>(options...));
}

// An expression, with its deferred reductions computed and a gather's indices checked anew for each run.
template <class X>
struct contributed_input {
  using formula = decltype(expression_t<X>::formula);
  static constexpr bool is_stored = false;

  explicit contributed_input(X&& x) : given(to_expression(std::forward<X>(x))) {}

  [[nodiscard]] map_step reader() const { return map_step::of(kernel); }

  void settle() {
    require(check_formulas(executor_ref{}, given.formula));
    if constexpr (defers<formula>) {
      auto settled = given;
      compute_deferred(settled, {});
      leaves = erase(settled.leaves);
      inner_results = std::move(settled.owned);
    }
  }

  expression_t<X> given;
  dims<rank_of<X>> shape = given.shape;
  std::array<strided, formula::leaves::size> leaves = erase(given.leaves);
  mapping<formula> kernel{given.formula};
  keeper inner_results;
};

// Named storage. Unlike in an expression, a number variable is referred to, since a batch reads it again at each run.
template <stored X>
  requires(!dying_owner<X>)
struct contributed_input<X> {
  static constexpr bool is_stored = true;

  explicit contributed_input(X&& x) : shape(traits_of<X>::view_of(x).extents()) {
    leaves[0] = erase(traits_of<X>::view_of(x));
  }

  static map_step reader() { return copy_step<sizeof(element_t<X>)>(); }
  static void settle() {}

  dims<rank_of<X>> shape;
  std::array<strided, 1> leaves;
};

template <class Binding, class Fold, class Root, class X, class... Views>
class typed_contribution final : public tensor_contribution {
 public:
  template <class... Options>
  typed_contribution(const session& group, Root given_root, X&& x, const std::tuple<Views...>& views,
                     const Options&... options)
      : terms_(options...),
        fold_(make_fold<Binding, typename Views::value_type...>(options...)),
        input_(std::forward<X>(x)) {
    element_bytes = Fold::element_bytes;
    result_bytes = Fold::result_bytes;
    lanes = Fold::width;
    state_bytes = sizeof(typename Fold::state);
    set_input(input_.shape, input_.leaves, operands_, input_.reader(), input_.is_stored);
    if constexpr (!std::same_as<Root, to_all>) {
      note_error(check_rank("root", given_root, group.size));
      if (local_error().ok()) root = static_cast<int>(given_root);
    }
    note_error(Binding::check(options...));
    const index_t ranks = group.size;
    note_error(Binding::template check_slices<typename Views::value_type...>({{&ranks, 1}, axis_bit(0)}));
    if (root != every_rank && root != group.rank) return;
    std::array<index_span, sizeof...(Views)> shapes;
    std::apply([&, i = std::size_t{0}](
                   const Views&... out) mutable { ((outputs_[i] = erase(out), shapes[i++] = out.extents()), ...); },
               views);
    set_outputs(outputs_, shapes, copiers_);
  }

  void describe(statement& terms) const override {
    static constexpr label call(std::same_as<Root, to_all> ? "all_reduce" : "reduce_to"),
        overflow(wraps_in_place<Binding> ? "wrapping in place" : "saturating");
    terms.add("call", call);
    terms_.describe(terms);
    (terms.add("output type", element_name<typename Views::value_type>()), ...);
    terms.add("integer results", overflow);
    terms.add("root", root);
    terms.add("shape", index_span(input_.shape));
  }

  // With the terms in view, the compiler hashes those that are constant.
  [[nodiscard, gnu::flatten]] std::uint64_t digest() const override {
    statement terms;
    describe(terms);
    return terms.digest();
  }

  void fold(const fold_step& step) const override { fold_(step); }

 private:
  void settle_input() override { input_.settle(); }

  op_terms<Binding> terms_;
  Fold fold_;
  contributed_input<X> input_;
  std::array<strided, std::tuple_size_v<decltype(contributed_input<X>::leaves)> + 1> operands_;
  std::array<strided, sizeof...(Views)> outputs_;
  std::array<map_step, sizeof...(Views)> copiers_ = {copy_step<sizeof(typename Views::value_type)>()...};
};

template <class X, class... Options>
auto job_outputs(X& x, const Options&... options) {
  if constexpr (has_option<kind::into, Options...>)
    return get_option<kind::into>(options...).views;
  else
    return std::tuple{traits_of<X>::view_of(x)};
}

template <class Op, class Root, class X, class... Options>
auto make_job(const session& group, Root root, X&& x, const Options&... options) {
  using bound = binding<Op, own_element_t<X>, Options...>;
  return [&]<class... Views>(const std::tuple<Views...>& views) {
    using fold = decltype(make_fold<bound, typename Views::value_type...>(options...));
    return typed_contribution<bound, fold, Root, X, Views...>(group, root, std::forward<X>(x), views, options...);
  }(job_outputs(x, options...));
}

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
