// The one way from a state to the elements of the outputs.
#pragma once

#include <axfold/ops/counted.hpp>
#include <axfold/ops/writers.hpp>
#include <axfold/tensor/strided.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Where the next lanes of one output are.
struct lane_target {
  std::byte* data;
  index_t stride;
};

template <std::size_t Size>
[[gnu::noinline]] AXFOLD_HOST_DEVICE void copy_lanes(lane_target to, const std::byte* from, index_t from_stride,
                                                     index_t lanes) {
  for (index_t i = 0; i < lanes; ++i) std::memcpy(to.data + i * to.stride, from + i * from_stride, Size);
}

// What a slot's old value adds to its count. A slot that has received nothing else is then told by a count below 1.
inline constexpr double old_value_weight = 0.5;

// With `Keeps`, a value stays as it is in the lanes whose count is below 1.
template <class Op, bool Keeps, class... Writers>
struct result_writer {
  using targets = std::array<lane_target, sizeof...(Writers)>;
  using outputs = type_list<typename Writers::type...>;

  Op op;
  std::tuple<Writers...> writers;

  // The targets from a position on, along an axis.
  static targets locate(const strided* given, const index_t* start, int rank, int axis) {
    targets found;
    for (lane_target& each : found) {
      each = {address_at(*given, start, rank), given->stride[axis]};
      ++given;
    }
    return found;
  }

  // Writes the first `lanes` of the state, from lane `first` of the targets on.
  template <class State, int N>
  AXFOLD_INLINE void write(const State& state, const doubles<N>& count, const targets& to, index_t first,
                           index_t lanes = N) const {
    if constexpr (Keeps)
      write_all(finish_all(op, state, round(count + 0.25)), count, to, first, lanes, each_output{});
    else
      write_all(finish_all(op, state, count), count, to, first, lanes, each_output{});
  }

  // For outputs whose lanes are contiguous, that many of the given strides on.
  AXFOLD_INLINE static targets dense(const lane_target* given, index_t steps) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return targets{lane_target{given[I].data + given[I].stride * steps, sizeof(typename Writers::type)}...};
    }(each_output{});
  }

  AXFOLD_INLINE static targets moved(const targets& to, index_t lanes) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return targets{lane_target{to[I].data + to[I].stride * lanes, to[I].stride}...};
    }(each_output{});
  }

  // One element of each output, held by value so that the outputs' own addresses need go nowhere.
  struct row {
    std::byte bytes[(sizeof(typename Writers::type) + ...)];

    // Their old values, if a writer reads those.
    AXFOLD_INLINE static row from([[maybe_unused]] const targets& old) {
      row values{};
      if constexpr (!overwrites) copy(values.places(), old);
      return values;
    }

    AXFOLD_INLINE targets places() {
      std::byte* next = bytes;
      return {lane_target{std::exchange(next, next + sizeof(typename Writers::type)), 0}...};
    }

    AXFOLD_INLINE void copy_to(const targets& to) { copy(to, places()); }

    AXFOLD_INLINE static void copy(const targets& to, const targets& from) {
      std::size_t i = 0;
      ((std::memcpy(to[i].data, from[i].data, sizeof(typename Writers::type)), ++i), ...);
    }
  };

  // Whether a result may be written twice.
  static constexpr bool overwrites = !Keeps && !(Writers::may_read || ...);

  // Whether the op's first fold can give these outputs the bits of its own finish.
  template <bool Masked>
  static constexpr bool has_fast_finish = [] {
    if constexpr (!overwrites || (Masked && Op::traits.exact))
      return false;
    else if constexpr (finishes_fast<Op>)
      return Op::traits.exact || std::same_as<outputs, typename Op::results>;
    else
      return !has_fast_fold<Op> && !Op::traits.rereads;
  }();

  // Whether the result of that fold does not suffice for some slice.
  AXFOLD_INLINE bool doubts([[maybe_unused]] const auto& folded) const {
    if constexpr (finishes_fast<Op> && requires { op.is_doubtful(folded); })
      return __builtin_expect(any_lane(op.is_doubtful(folded)), 0) != 0;
    else
      return false;
  }

  // The same for its first lanes.
  AXFOLD_INLINE bool doubts([[maybe_unused]] const auto& folded, [[maybe_unused]] index_t lanes) const {
    if constexpr (finishes_fast<Op> && requires { op.is_doubtful(folded); })
      return doubts(folded) && std::countr_zero(lane_bits(op.is_doubtful(folded))) < lanes;
    else
      return false;
  }

  // Writes slices that are one block, from a result that it does not doubt.
  template <class State, int N>
  AXFOLD_INLINE void write_fast(const State& folded, const doubles<N>& count, const targets& to, index_t first,
                                index_t lanes = N) const {
    if constexpr (finishes_fast<Op>) {
      if constexpr (requires { op.count_in(folded); })
        write_all(as_results<Op>(op.finish_fast(folded, count)), op.count_in(folded), to, first, lanes, each_output{});
      else if constexpr (requires { op.template finish_for<typename Writers::type...>(folded, count); })
        write_all(std::tuple{op.template finish_for<typename Writers::type...>(folded, count)}, count, to, first, lanes,
                  each_output{});
      else
        write_all(as_results<Op>(op.finish_fast(folded, count)), count, to, first, lanes, each_output{});
    } else {
      write(folded, count, to, first, lanes);
    }
  }

  // The same for a block in registers that holds all of its slices. Each has `length` elements before any mask, and
  // numbers them from `start`.
  template <class Block>
  AXFOLD_INLINE void write_block(const Block& block, const auto& length, const auto& start, const targets& to,
                                 index_t first, index_t lanes = Block::width) const {
    const auto folded = block.fold(first_fold(op));
    if constexpr (has_fast_finish<Block::masked> && Op::traits.position_bytes == 0) {
      if (!doubts(folded)) return write_fast(folded, doubles<Block::width>(length), to, first, lanes);
    }
    const auto state = renumbered(reduce_block(op, block, folded), start);
    write(state, count_of<Block::width>(state, length), to, first, lanes);
  }

 private:
  using each_output = std::index_sequence_for<Writers...>;

  template <std::size_t... I>
  AXFOLD_INLINE void write_all(const auto& results, const auto& count, const targets& to, index_t first, index_t lanes,
                               std::index_sequence<I...> /*outputs*/) const {
    (write_one<(Keeps && I == 0)>(std::get<I>(writers), std::get<I>(results), count,
                                  {to[I].data + first * to[I].stride, to[I].stride}, lanes),
     ...);
  }

  template <bool KeepsOld, class Writer, int N>
  AXFOLD_INLINE static void write_one(const Writer& writer, const auto& result, const doubles<N>& count, lane_target to,
                                      index_t lanes) {
    using Out = typename Writer::type;
    constexpr index_t size = sizeof(Out);
    const bool in_place = N == 1 || (to.stride == size && lanes == N);
    std::byte buffer[N * sizeof(Out)];
    std::byte* const place = in_place ? to.data : buffer;

    lanes_t<Out, N> old{};
    if (KeepsOld || writer.reads()) {
      if (!in_place) {
        std::memset(buffer, 0, sizeof(buffer));
        copy_lanes<sizeof(Out)>({buffer, size}, to.data, to.stride, lanes);
      }
      old = load<Out, N>(place);
    }
    if constexpr (KeepsOld)
      store(place, select(count >= 1, writer(result, count, old), old));
    else
      store(place, writer(result, count, old));
    if (!in_place) [[unlikely]]
      copy_lanes<sizeof(Out)>(to, buffer, size, lanes);
  }
};

template <bool Keeps = false, class Op, class... Writers>
AXFOLD_INLINE result_writer<Op, Keeps, Writers...> make_result_writer(const Op& op,
                                                                      const std::tuple<Writers...>& writers) {
  return {op, writers};
}

}  // namespace axfold::detail::inline AXFOLD_ISA
