// reduce over a tensor whose shards lie on the ranks. Each rank reduces its shard to states, which are then merged in
// rank order. Only then is anything written.
#pragma once

#include <axfold/algo/reduce/partial.hpp>
#include <axfold/comm/communicator.hpp>
#include <axfold/comm/routes.hpp>
#include <axfold/comm/terms.hpp>

namespace axfold::detail::comm::inline AXFOLD_ISA {

// Merges the ranks' partials in place.
template <class Reducer>
class merge_contribution final : public contribution {
 public:
  merge_contribution(const Reducer& reducer, std::span<partial<Reducer>> partials) : op_{reducer} {
    size = std::ssize(partials);
    element_bytes = result_bytes = state_bytes = sizeof(partial<Reducer>);
    dense_input = dense_output = bytes_of(partials.data());
  }

  AXFOLD_KERNEL void fold(const fold_step& step) const override {
    const bool resumes = step.first_rank > 0;
    std::byte* const to = step.results != nullptr ? step.results : step.states;
    for (index_t at = 0; at < step.count * state_bytes; at += state_bytes) {
      const auto partial_in = [at](const std::byte* all) {
        return from_bytes<partial<Reducer>>({all + at, sizeof(partial<Reducer>)});
      };
      auto merged = partial_in(resumes ? step.states : step.ranks[0]);
      for (const std::byte* rank : step.ranks.subspan(resumes ? 0 : 1)) merged = op_.combine(merged, partial_in(rank));
      std::memcpy(to + at, &merged, sizeof merged);
    }
  }

 private:
  counted<Reducer> op_;
};

// Shards may differ along the reduced axes, but with an index only along the lowest. Such an extent shows as -1.
inline void describe_shard(statement& terms, const reduction_shape& shape, bool with_positions) {
  per_axis axes{};
  per_axis extents{};
  std::size_t reduced = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool is_reduced = contains(shape.reduced, axis);
    extents[axis] = is_reduced && (reduced == 0 || !with_positions) ? -1 : shape.extent(axis);
    if (is_reduced) axes[reduced++] = axis;
  }
  terms.add("axes", index_span(axes, reduced));
  terms.add("shape", index_span(extents, shape.extents.size()));
}

struct joined_slice {
  index_t before = 0;  // elements on lower ranks
  index_t size = 0;
};

inline joined_slice join_shards(turn& call, index_t slice_size, const describer& describe) {
  joined_slice joined;
  bool overflows = false;
  int rank = 0;
  for (const bytes size :
       agree(call, {call.group().everyone, {}, digest_of(describe), raw_bytes(slice_size)}, describe)) {
    if (rank++ == call.group().rank) joined.before = joined.size;
    overflows = __builtin_add_overflow(joined.size, from_bytes<index_t>(size), &joined.size) || overflows;
  }
  call.release();
  if (overflows)
    call.reject(status::failure(errc::invalid_argument, "across: a joined slice must have fewer than 2^63 elements"));
  return joined;
}

// The checks that writing the results would make, in time for the other ranks to hear of them.
template <class... Views>
void check_outputs(const reduction_shape& shape, const std::tuple<Views...>& views) {
  std::array<strided, sizeof...(Views)> outputs;
  strided* out = outputs.data();
  std::apply([&](const Views&... view) { (require(align_output(*out++, erase(view), view.extents(), shape)), ...); },
             views);
  per_axis extents;
  if (shape.slices() > 0) require(check_outputs_apart(outputs, shape.result_extents(extents, true)));
}

template <class Binding, class... Options>
auto output_types() {
  if constexpr (has_option<kind::into, Options...>) {
    return typename option_t<kind::into, Options...>::elements{};
  } else {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return type_list<typename Binding::template result_t<I>...>{};
    }(typename Binding::each_result{});
  }
}

// Turns the partials of this rank's shard into those of the joined tensor, and returns the size of its slices.
template <class Binding, class... Out>
index_t merge_shards(turn& call, const typename Binding::reducer& reducer,
                     std::span<partial<typename Binding::reducer>> partials, const reduction_shape& shape,
                     const op_terms<Binding>& computed, type_list<Out...> /*outputs*/) {
  const describer describe = [&](statement& terms) {
    terms.add("call", label("reduce across"));
    computed.describe(terms);
    (terms.add("output type", element_name<Out>()), ...);
    describe_shard(terms, shape, Binding::with_positions);
  };
  const joined_slice joined = join_shards(call, shape.slice_size(), describe);
  const status checked =
      Binding::template check_slices<Out...>(joined.size > 0 ? reduction_shape{{&joined.size, 1}, axis_bit(0)} : shape);
  for (auto& each : partials) each = renumbered(each, joined.before);
  const merge_contribution merge(reducer, partials);
  const placed_contribution only(merge, 0);
  collective(call, {&only, 1}).run(checked, digest_of(describe), describe);
  call.finish();
  return joined.size;
}

struct sharding : option_of<kind::across> {
  communicator comm;

  // Takes the place of reduce's own steps.
  template <class Binding, axis_bits Reduced, class X, class... Options>
  auto reduce(X& x, const Options&... options) const {
    constexpr int rank = rank_of<X&>;
    turn call(access::session_of(comm));
    const auto shard = on_own(call, [&] {
      return make_reduction<Binding>(to_expression(x), reduced_axes(Reduced, rank, options...), options...);
    });
    const auto reducer = Binding::make_reducer(options...);
    std::vector<partial<typename Binding::reducer>> partials(static_cast<std::size_t>(shard.shape().slices()));
    on_own(call, [&] {
      if constexpr (has_option<kind::into, Options...>)
        check_outputs(shard.shape(), get_option<kind::into>(options...).views);
      reduce_to_partials<typename Binding::reducer>(shard, partials.data(), executor_among(options...));
    });
    const index_t slice_size = merge_shards<Binding>(
        call, reducer, partials, shard.shape(), op_terms<Binding>(options...), output_types<Binding, Options...>());

    // From here on, the reduced extents matter only in that none is 0 unless the joined slices are empty.
    auto extents = shard.extents;
    if (slice_size > 0) shard.shape().result_extents(extents.data(), true);
    return finish_partials<Binding, X, result_rank<Reduced, rank, Options...>, Reduced>(
        reducer, partials.data(), {extents, shard.reduced}, options...);
  }
};

}  // namespace axfold::detail::comm::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// The operand is this rank's shard of a tensor that is joined, in rank order, along the lowest reduced axis.
inline detail::comm::sharding across(communicator comm) { return {{}, std::move(comm)}; }

}  // namespace axfold::inline AXFOLD_ISA
