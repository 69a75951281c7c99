// accumulator: a reduction of data that arrives in chunks.
#pragma once

#include <axfold/algo/reduce/partial.hpp>
#include <axfold/algo/reduce/reduce.hpp>

#include <vector>

namespace axfold::detail::inline AXFOLD_ISA {

// A chunk takes its reducer from the first option, and counts its elements whatever the result will ask for.
template <class Binding, bool HasWhere>
struct chunk_binding : Binding {
  static constexpr bool counted = Binding::masked || HasWhere;

  static status check(const auto&... /*options*/) { return {}; }
  static auto make_reducer(const typename Binding::reducer& reducer, const auto&... /*options*/) { return reducer; }
};

// Of the built-in parameters, only a norm's p changes what a state means.
template <class Op>
bool same_powers([[maybe_unused]] const Op& a, [[maybe_unused]] const Op& b) {
  if constexpr (lp_norm<Op>)
    return double{parameter{a.p}} == double{parameter{b.p}};
  else
    return true;
}

template <class... Ops>
bool same_powers(const std::tuple<Ops...>& a, const std::tuple<Ops...>& b) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return (same_powers(std::get<I>(a), std::get<I>(b)) && ...);
  }(std::index_sequence_for<Ops...>{});
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// Chunks of Rank axes and elements T join along the lowest of the reduced axes. It keeps one state for each slice.
// `Tags` are the options that change the type of that state or of the result: with_index_t, index_only_t,
// compensated_t and accumulate_as_t.
template <reduction_op Op, axis_set Axes, element T, int Rank, option... Tags>
class accumulator {
  using element_type = decltype(detail::accumulated_as<Op, T>());
  using binding = detail::binding<Op, element_type, Tags...>;
  using reducer = typename binding::reducer;
  using partial = detail::partial<reducer>;

  static constexpr detail::axis_bits reduced = detail::resolve_axes<Rank>(Axes{});
  static_assert(reduced != 0, "axfold: an accumulator needs a reduced axis for its chunks to join along");
  static constexpr int joined = std::countr_zero(reduced);

 public:
  // Takes `nan::` and the op's parameters.
  template <option... Options>
  explicit accumulator(const Options&... options)
      : parameters_(checked(options...)), omits_nan_(detail::one_of<nan::omit_t, Tags..., Options...>) {}

  // Takes `where` and `on`. The first chunk fixes the extents of the kept axes.
  template <operand X, option... Options>
  void update(X&& chunk, const Options&... options) {
    detail::accepted<void, detail::kind::where, detail::kind::on>::check<Options...>();
    static_assert(detail::rank_of<X&> == Rank,
                  "axfold: a chunk must have the accumulator's rank and element type; use new_axis");
    const auto values =
        detail::widened_chunk<Op, detail::canonical_t<T>, typename binding::element>(detail::to_expression(chunk));
    detail::require(check_joins("the chunk", values.shape));
    const detail::reduction_shape shape{values.shape, reduced};
    incoming_.resize(static_cast<std::size_t>(shape.slices()));
    under_nan_policy([&]<class Nan>(Nan) {
      using reading = detail::chunk_binding<detail::binding<Op, element_type, Tags..., Nan>,
                                            detail::has_option<detail::kind::where, Options...>>;
      detail::reduce_to_partials<reducer>(detail::make_reduction<reading>(values, reduced, bound().op, options...),
                                          incoming_.data(), detail::executor_among(options...));
    });
    take_incoming(values.shape, shape.slice_size());
  }

  // See held_options.hpp.
  template <class... Arguments>
    requires detail::any_held<Arguments...>
  void update(Arguments&&...) = delete;

  // As if the other's chunks came after those seen here.
  void merge(const accumulator& other) {
    if (other.omits_nan_ != omits_nan_ || !detail::same_powers(parameters_, other.parameters_)) {
      detail::raise(detail::status::failure(errc::invalid_argument,
                                            "merge: the accumulators differ in nan::omit or in p; make them alike"));
    }
    if (!other.started_) return;
    detail::require(check_joins("the other accumulator", other.extents_));
    incoming_ = other.states_;
    take_incoming(other.extents_, other.slice_size_);
  }

  // What `reduce` gives for all the chunks so far. Takes `keepdims`, `into`, `scaled`, `if_empty`, `result_as` and
  // `index_as`.
  template <option... Options>
  auto result(const Options&... options) const {
    namespace kind = detail::kind;
    static_assert(!detail::has_option<kind::index, Options...>,
                  "axfold: name the index in the type, as in accumulator<op::max, axes<0>, float, 2, with_index_t>");
    detail::accepted<void, kind::keepdims, kind::into, kind::scaled, kind::if_empty, kind::result_as,
                     kind::index_as>::check<Options...>();
    if (!started_ && std::popcount(reduced) < Rank) {
      detail::raise(detail::status::failure(
          errc::invalid_argument, "result: the accumulator has seen no chunk, and so has no shape; give an empty one"));
    }
    if constexpr (binding::op::needs_element && std::integral<T> && !binding::only_index &&
                  !detail::has_option<kind::if_empty, Options...>)
      detail::require(check_none_empty());
    auto extents = extents_;
    for (int axis = joined; axis < Rank; ++axis) {
      if (detail::contains(reduced, axis)) extents.at(axis) = axis == joined ? slice_size_ : 1;
    }
    const partial nothing = detail::identity_at<1>(bound());
    return under_nan_policy([&]<class Nan>(Nan policy) {
      return detail::finish_partials<detail::binding<Op, element_type, Tags..., Nan, Options...>, detail::absent,
                                     detail::result_rank<reduced, Rank, Options...>, reduced>(
          bound().op, started_ ? states_.data() : &nothing, {extents, reduced}, Tags{}..., policy, options...);
    });
  }

  // Forgets every chunk, and their shape.
  void reset() {
    started_ = false;
    slice_size_ = 0;
  }

 private:
  template <class... Options>
  static auto checked(const Options&... options) {
    namespace kind = detail::kind;
    detail::accepted<void, kind::nan, kind::index, kind::compensated, kind::accumulate_as>::check<Tags...>();
    detail::accepted<Op, kind::nan, kind::index, kind::compensated, kind::accumulate_as>::template check<Options...>();
    static_assert(
        ((!detail::one_of<detail::kind_of<Options>, kind::index, kind::compensated, kind::accumulate_as> ||
          detail::one_of<Options, Tags...> || (std::same_as<Options, no_index_t> && !binding::with_positions)) &&
         ...),
        "axfold: name this option in the type, as in accumulator<op::max, axes<0>, float, 2, with_index_t>");
    const auto parameters = binding::op::from(options...);
    detail::require(binding::op::check(parameters));
    return parameters;
  }

  [[nodiscard]] detail::counted<reducer> bound() const {
    return {binding::op::template bind<typename binding::work, typename binding::policy>(parameters_)};
  }

  template <class F>
  auto under_nan_policy(const F& f) const {
    if constexpr (!std::integral<T>) {
      if (omits_nan_) return f(nan::omit);
    }
    return f(nan::propagate);
  }

  [[nodiscard]] detail::status check_joins(const char* what, const dims<Rank>& extents) const {
    for (int axis = 0; started_ && axis < Rank; ++axis) {
      // An index counts through the joined tensor, which needs the other extents to agree.
      const bool free = binding::with_positions ? axis == joined : detail::contains(reduced, axis);
      if (free || extents.at(axis) == extents_.at(axis)) continue;
      return detail::status::failure(errc::shape_mismatch,
                                     "%s has shape %s, but the chunks so far have extent %lld on axis %d", what,
                                     detail::list_text(extents).c_str(), detail::printed(extents_.at(axis)), axis);
    }
    return {};
  }

  [[nodiscard]] detail::status check_none_empty() const {
    const auto is_empty = [](const partial& state) { return state.count.v == 0; };
    if (!started_ || std::none_of(states_.begin(), states_.end(), is_empty)) return {};
    return detail::status::failure(
        errc::invalid_argument, "result: a slice has no element, and min and max of integers need one; give if_empty");
  }

  // The old states stay whole until the new ones are, since a user's op may throw.
  void take_incoming(const dims<Rank>& extents, index_t slice_size) {
    const auto op = bound();
    for (std::size_t i = 0; started_ && i < states_.size(); ++i)
      incoming_[i] = op.combine(states_[i], renumbered(incoming_[i], slice_size_));
    states_.swap(incoming_);
    extents_ = extents;
    slice_size_ += slice_size;
    started_ = true;
  }

  detail::parameters_t<Op> parameters_;
  bool omits_nan_;
  bool started_ = false;
  dims<Rank> extents_ = dims<Rank>::filled(0);  // of the last chunk
  index_t slice_size_ = 0;
  std::vector<partial> states_, incoming_;
};

}  // namespace axfold::inline AXFOLD_ISA
