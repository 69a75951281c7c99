// Turns the arguments of all_reduce and reduce_to into a job.
#pragma once

#include <axfold/algo/reduce.hpp>
#include <axfold/comm/fold.hpp>
#include <axfold/comm/tensor_job.hpp>
#include <axfold/comm/terms.hpp>

#include <optional>

namespace axfold::detail::comm::inline AXFOLD_ISA {

template <class Op, class... More>
using job_options = accepted<Op, kind::nan, kind::index, kind::index_as, kind::into, kind::if_empty,
                             kind::accumulate_as, kind::result_as, kind::compensated, More...>;

// Keeps the low bits of an integer.
template <class Out>
struct wrapping_writer {
  using type = Out;

  auto operator()(const auto& result, const auto& /*count*/, const auto& /*old*/) const { return resize<Out>(result); }
};

// Results that are exact modulo 2^64, as integer sums and products are, wrap in place. All others convert as usual.
template <class Binding>
inline constexpr bool wraps_in_place = false;

template <class Op, integer T, class... Options>
  requires(sizeof(T) < 8 && !has_option<kind::into, Options...>)
inline constexpr bool wraps_in_place<binding<Op, T, Options...>> =
    one_of<typename binding<Op, T, Options...>::reducer::results, type_list<std::int64_t>, type_list<std::uint64_t>>;

template <class Binding, class... Out, class... Options>
auto make_fold(const Options&... options) {
  using elements = source<input<typename Binding::element>, unmasked, Binding::omits_nan, typename Binding::work>;
  const auto with = [&]<class... Writers>(const Writers&... writers) {
    return rank_fold<typename Binding::reducer, elements, Writers...>{{Binding::make_reducer(options...)},
                                                                      {writers...}};
  };
  if constexpr (wraps_in_place<Binding>) {
    return with(wrapping_writer<typename Binding::element>{});
  } else {
    static_assert(sizeof...(Out) == Binding::results::size,
                  "axfold: into needs one output for each result, indices included");
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return with(Binding::template make_writer<I, Out>(options...)...);
    }(std::index_sequence_for<Out...>{});
  }
}

template <class Binding, class Fold, class Input, class... Views>
class typed_job final : public tensor_job {
 public:
  // Without a root, every rank receives the results.
  template <class... Options>
  typed_job(const session& group, std::optional<index_t> given_root, Input x, const std::tuple<Views...>& views,
            const Options&... options)
      : terms_(options...),
        fold_(make_fold<Binding, typename Views::value_type...>(options...)),
        input_(std::move(x)),
        evaluate_{input_.formula},
        outputs_(std::apply([](const Views&... out) { return std::array{erase(out)...}; }, views)) {
    element_bytes = Fold::element_bytes;
    result_bytes = Fold::result_bytes;
    lanes = Fold::width;
    state_bytes = sizeof(typename Fold::state);
    if constexpr (std::same_as<decltype(input_.formula), input<typename Binding::element>>) {
      set_input(input_.shape, input_.leaves, operands_, copy_step<Fold::element_bytes>(), true);
    } else {
      set_input(input_.shape, input_.leaves, operands_, map_step::of(evaluate_), false);
    }
    if (given_root) object(check_rank("root", *given_root, group.size));
    if (given_root && objection().ok()) root = static_cast<int>(*given_root);
    object(Binding::check(options...));
    const index_t ranks = group.size;
    object(Binding::template check_slices<typename Views::value_type...>({{&ranks, 1}, axis_bit(0)}));
    if (root != every_rank && root != group.rank) return;
    const auto shapes = std::apply([](const Views&... out) { return std::array{index_span(out.extents())...}; }, views);
    set_outputs(outputs_, shapes, copiers_);
  }

  void describe(statement& terms) const override {
    constexpr label to_all("all_reduce"), to_root("reduce_to"),
        overflow(wraps_in_place<Binding> ? "wrapping in place" : "saturating");
    terms.add("call", root == every_rank ? to_all : to_root);
    terms.add("root", root);
    terms_.describe(terms);
    (terms.add("output type", element_name<typename Views::value_type>()), ...);
    terms.add("integer results", overflow);
    terms.add("shape", index_span(input_.shape));
  }

  void fold(const fold_step& step) const override { fold_(step); }

 private:
  op_terms<Binding> terms_;
  Fold fold_;
  Input input_;
  mapping<decltype(Input::formula)> evaluate_;
  std::array<strided, decltype(Input::formula)::leaves::size + 1> operands_;
  std::array<strided, sizeof...(Views)> outputs_;
  std::array<map_step, sizeof...(Views)> copiers_ = {copy_step<sizeof(typename Views::value_type)>()...};
};

// Unlike in an expression, a number variable is referred to, since a batch reads it again at each run.
template <class X>
auto job_input(X&& x) {
  if constexpr (stored<X> && !dying_owner<X>)
    return leaf_expression(traits_of<X>::view_of(x));
  else
    return to_expression(std::forward<X>(x));
}

template <class Binding, class X, class... Options>
auto job_outputs(X& x, const Options&... options) {
  if constexpr (has_option<kind::into, Options...>) {
    return get_option<kind::into>(options...).views;
  } else {
    static_assert(Binding::results::size == 1 && !Binding::with_positions,
                  "axfold: in place there is room for one value; give into(out, ...) for an index or several results");
    return std::tuple{traits_of<X>::view_of(x)};
  }
}

template <class Op, class X, class... Options>
auto make_job(const session& group, std::optional<index_t> root, X&& x, const Options&... options) {
  static_assert(has_option<kind::into, Options...> || (output<X> && !dying_owner<X>),
                "axfold: in place needs a writable operand that is no temporary; else give into(out)");
  using bound = binding<Op, own_element_t<X>, Options...>;
  return [&]<class... Views>(const std::tuple<Views...>& views) {
    using fold = decltype(make_fold<bound, typename Views::value_type...>(options...));
    return typed_job<bound, fold, decltype(job_input(std::forward<X>(x))), Views...>(
        group, root, job_input(std::forward<X>(x)), views, options...);
  }(job_outputs<bound>(x, options...));
}

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
