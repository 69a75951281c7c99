// Reduces slices one at a time, each a line of elements at any stride. It is the road of a single slice, and of a few
// short ones.
#pragma once

#include <axfold/cpu/reduce/dense_line.hpp>
#include <axfold/cpu/reduce/leaf_reader.hpp>
#include <axfold/cpu/store.hpp>
#include <axfold/order/column_block.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// One block of a line. Unless it is `Long`, it is known to be combined in sequence.
template <class Source, int N, bool Long, bool Unrolled = false, class Leaves = typename Source::leaves,
          class Each = std::make_index_sequence<Leaves::size>>
struct line_block;

template <class Source, int N, bool Long, bool Unrolled, class... T, std::size_t... I>
struct line_block<Source, N, Long, Unrolled, type_list<T...>, std::index_sequence<I...>> : block_in_registers<1> {
  using cursor = leaf_cursor<type_list<T...>>;
  static constexpr bool masked = Source::masked, is_long = Long;

  Source source;
  cursor first;
  typename cursor::steps step;
  index_t length;

  [[nodiscard]] AXFOLD_INLINE line_block<Source, N, false> head() const {
    return {{}, source, first, step, std::min(length, order::longest_sequence)};
  }

  template <class Fold, class... Argument>
  AXFOLD_INLINE auto fold(const Fold& f, const Argument&... argument) const {
    if constexpr (Long && folds_bytes<Fold, Source>) {
      if (length >= shortest_byte_row && cursor::is_contiguous(step))
        return byte_rows<Fold, Source>{f, source}.of_line(first, length);
    }
    if constexpr (Long && N > 1 && !std::is_empty_v<state_t<Fold, 1>>) {
      if (length > std::max<index_t>(order::longest_sequence, N - 1))
        return fold_in_packs(source, first, step, length, f, argument...);
    }
    const auto element = [this](index_t i) { return source.template at<1>(first.moved(step, i)); };
    return make_column_block<1, (Long && N == 1 ? order::block_length : order::longest_sequence)>(length, element)
        .fold(f, argument...);
  }

 private:
  // A leaf that is not contiguous is copied, a run at a time.
  template <class Fold, class... Argument>
  AXFOLD_KERNEL static folded_t<Fold, 1> fold_in_packs(Source local, cursor start, typename cursor::steps strides,
                                                       index_t count, Fold f, Argument... argument) {
    constexpr index_t run_length = line_run<Fold>;
    const bool in_place = cursor::is_contiguous(strides);
    [[maybe_unused]] alignas(64)
        std::byte room[sizeof...(T) + 1][N * run_length * std::max({sizeof(T)..., std::size_t{1}})];
    cursor at = start;
    index_t origin = 0;
    [[maybe_unused]] bool has_copies = false;
    const auto prepare = [&](index_t begin, [[maybe_unused]] index_t end) {
      at = start.moved(strides, origin = begin);
      if (!in_place) [[unlikely]] {
        ((at.at[I] = contiguous<T>(room[I], at[I], end - begin, strides.bytes[I], has_copies)), ...);
        has_copies = true;
      }
    };
    const auto add = [&](const state_t<Fold, N>& state, index_t i, const auto& valid) {
      const auto position = [&]<class P>(P) {
        return in_register(lane_numbers<value_t<P>, N>() + origin) + (i - origin);
      };
      return f.combine(state, lift_sample(f, within(valid, local.template at<N>(at.moved(cursor::lanes(i - origin)))),
                                          position, spread_state<N>(argument)...));
    };
    folded_t<Fold, 1> total;
    fold_lanes<N / 2>(total, order::fold_row<N, run_length, Unrolled>(f, count, add, prepare), f);
    return total;
  }

  template <class Leaf>
  AXFOLD_INLINE static const std::byte* contiguous(std::byte* room, const std::byte* from, index_t count,
                                                   index_t stride, bool has_copy) {
    if (has_copy && stride == 0) return room;  // The first run is the longest, so its copy of a constant serves all.
    if (std::same_as<Leaf, lane_address>)
      list_addresses(room, from, {1, 0, 0}, count, stride);
    else if (stride != sizeof(Leaf))
      gather_rows<sizeof(Leaf)>(room, 0, from, 0, 1, stride, count);
    else
      return from;
    return room;
  }
};

// `slices` lines of `length` elements.
template <class Source, class Results>
struct line_task {
  using cursor = leaf_cursor<typename Source::leaves>;

  cursor first;
  typename cursor::steps along, across;
  index_t length, slices;
  typename Results::targets to;

  // The operands start with the leaves.
  template <class Operands, class... Outputs>
  AXFOLD_AT_CALL line_task(const Operands& operands, loop reduced, loop kept, const Outputs&... outputs)
      : length(reduced.extent), slices(kept.extent), to{lane_target{outputs.data, outputs.along(kept.axis)}...} {
    [&]<std::size_t... I>(std::index_sequence<I...>) AXFOLD_FORCED {
      first = {{std::get<I>(operands).data...}};
      along = {{std::get<I>(operands).along(reduced.axis)...}};
      across = {{std::get<I>(operands).along(kept.axis)...}};
    }(std::make_index_sequence<Source::leaves::size>{});
  }
};

template <class Source, class Results, class Op = decltype(Results::op)>
concept has_quick_line =
    Results::template has_fast_finish<Source::masked> && Op::traits.width > 1 && first_fold_t<Op>::traits.unrolled &&
    !std::is_empty_v<state_t<first_fold_t<Op>, 1>> && !Source::is_slow && !has_address_leaf<typename Source::leaves>;

// Takes one line from its first block to its results, with all that the op has.
template <class Block, class Results>
AXFOLD_INLINE void finish_line(Block block, index_t length, const Results& results,
                               const typename Results::targets& to) {
  state_t<decltype(results.op), 1> stack[Block::is_long ? order::stack_depth(INT64_MAX / order::block_length) : 1];
  const auto fold = first_fold(results.op);
  using fold_type = std::remove_const_t<decltype(fold)>;
  [[maybe_unused]] folded_t<fold_type, 1> streamed[tuning::memory_streams];
  const auto folded = [&](index_t number) {
    if constexpr (Block::is_long && has_quick_line<decltype(block.source), Results> &&
                  gains_from_streams<fold_type, decltype(block.source)>) {
      const index_t turn = number % tuning::memory_streams;
      if (length * block.step.bytes[0] > tuning::main_memory_bytes && Block::cursor::is_contiguous(block.step) &&
          number - turn + tuning::memory_streams <= length / order::block_length) [[unlikely]] {
        if (turn == 0) fold_dense_blocks<decltype(results.op)::traits.width>(fold, block.source, block.first, streamed);
        return streamed[turn];
      }
    }
    return block.fold(fold);
  };
  for (index_t number = 0, waiting = 0;; ++number) {
    const index_t start = number * order::block_length;
    auto state =
        length > 0 ? renumbered(reduce_block(results.op, block, folded(number)), start) : identity_at<1>(results.op);
    const bool is_last = !Block::is_long || start + block.length == length || is_settled(results.op, state);
    AXFOLD_UNROLL(1)
    for (const index_t left = is_last ? 0 : waiting - order::merges_after(number); Block::is_long && waiting > left;)
      state = results.op.combine(stack[--waiting], state);
    if (is_last) return results.write(state, count_of<1>(state, length), to, 0);
    stack[waiting++] = state;
    block.first = block.first.moved(block.step, order::block_length);
    block.length = std::min(length - start - order::block_length, order::block_length);
  }
}

// The same from its elements, compiled once for all calls of its types. Its arguments fit in registers, and so does its
// result.
template <class Block, class Source, class Results, class Cursor>
AXFOLD_FLATTEN AXFOLD_SETUP auto finished_line(Cursor first, typename Cursor::steps step, index_t length, Source source,
                                               Results results, typename Results::row outputs) {
  finish_line(Block{{}, source, first, step, std::min(length, order::block_length)}, length, results, outputs.places());
  return outputs;
}

// A line of any length. Those that `quick_line` leaves are seldom worth the time to compile an unrolled loop.
template <class Source, class Results>
using long_line = line_block<Source, decltype(Results::op)::traits.width, true, !has_quick_line<Source, Results>>;

template <class Source, class Results, class Cursor>
AXFOLD_SETUP auto finished_dense_line(Cursor first, index_t length, Source source, Results results) {
  return finished_line<long_line<Source, Results>>(first, Cursor::lanes(1), length, source, results, {});
}

// A way round that, for a contiguous block for which the op's first fold suffices. Unless it is `Long` it is one run of
// each lane, and needs no stack frame.
template <bool Long, class Source, class Results, class Cursor>
AXFOLD_FLATTEN AXFOLD_OUT_OF_LINE auto quick_line(Cursor first, index_t length, Source source, Results results) {
  constexpr int width = decltype(results.op)::traits.width;
  if (length <= (Long ? width * order::run_length : 0)) __builtin_unreachable();
  typename Results::row outputs;
  const auto folded = fold_dense_line<width, Long>(first_fold(results.op), source, first, length);
  if (results.doubts(folded)) return finished_dense_line(first, length, source, results);
  results.write_fast(folded, doubles<1>(length), outputs.places(), 0);
  return outputs;
}

// The long form of that, for a caller that has other kernels to fall back on. The operands are those of a plan.
template <class Source, class Results, int Rank, std::size_t Count>
AXFOLD_KERNEL bool write_dense_line(const Source& source, const Results& results,
                                    const std::array<leaf<Rank>, Count>& operands, loop reduced) {
  constexpr int width = decltype(results.op)::traits.width;
  const auto task = [&]<std::size_t... I>(std::index_sequence<I...>) {
    return line_task<Source, Results>(operands, reduced, no_loop, std::get<Source::leaves::size + 1 + I>(operands)...);
  }(std::make_index_sequence<Results::outputs::size>{});
  if (task.length < 2 * order::lanes || task.length > order::block_length ||
      !decltype(task.first)::is_contiguous(task.along))
    return false;
  const auto folded = fold_dense_line<width, true>(first_fold(results.op), source, task.first, task.length);
  if (results.doubts(folded)) return false;
  results.write_fast(folded, doubles<1>(task.length), task.to, 0);
  return true;
}

// One line of any length, which is read before its results are written.
template <class Source, class Results, class Cursor>
AXFOLD_AT_CALL auto reduced_line(const Source& source, const Results& results, const Cursor& first,
                                 const typename Cursor::steps& step, index_t length,
                                 const typename Results::targets& to) {
  if constexpr (has_quick_line<Source, Results>) {
    if (Cursor::is_contiguous(step) && length > 0) [[likely]] {
      if (length <= decltype(results.op)::traits.width * order::run_length)
        return quick_line<false>(first, length, source, results);
      if (length <= order::block_length) return quick_line<true>(first, length, source, results);
    }
  }
  return finished_line<long_line<Source, Results>>(first, step, length, source, results, Results::row::from(to));
}

// The same for a sequence. With `IsFixed`, the caller's types know its length.
template <bool IsFixed, class Source, class Results, class Cursor>
AXFOLD_FLATTEN inline auto reduced_sequence(const Source& source, const Results& results, const Cursor& first,
                                            const typename Cursor::steps& step, index_t length,
                                            const typename Results::targets& to) {
  using line = line_block<Source, decltype(results.op)::traits.width, false>;
  const line block{{}, source, first, step, length};
  auto outputs = Results::row::from(to);
  if constexpr (Results::template has_fast_finish<Source::masked>) {
    const auto folded = [&] {
      if constexpr (IsFixed && has_quick_line<Source, Results>) {
        if (Cursor::is_contiguous(step)) return fold_dense_sequence(first_fold(results.op), source, first, length);
      }
      return block.fold(first_fold(results.op));
    }();
    if (length == 0 || results.doubts(folded)) [[unlikely]]
      return finished_line<line>(first, step, length, source, results, typename Results::row{});
    results.write_fast(folded, doubles<1>(length), outputs.places(), 0);
  } else {
    finish_line(block, length, results, outputs.places());
  }
  return outputs;
}

template <bool Long, bool IsOne, class Source, class Results>
AXFOLD_AT_CALL void reduce_lines(const Source& source, const Results& results, const line_task<Source, Results>& task) {
  for (index_t slice = 0; slice < (IsOne ? 1 : task.slices); ++slice) {
    const auto first = task.first.moved(task.across, slice);
    const auto to = Results::moved(task.to, slice);
    if constexpr (Long)
      reduced_line(source, results, first, task.along, task.length, to).copy_to(to);
    else
      reduced_sequence<IsOne>(source, results, first, task.along, task.length, to).copy_to(to);
  }
}

// Whether `reduce_four_lines` can take these types, which is where they all are floats or all doubles.
template <class Source, class Results, class Values = decltype(Source::values), class T = value_t<Values>>
concept takes_four_lines =
    !Source::masked && is_all_floating<T, Values> && !has_address_leaf<typename Source::leaves> &&
    std::same_as<typename Results::outputs, type_list<T>> && Results::template has_fast_finish<false> &&
    finishes_fast<decltype(Results::op)>;

// The same for two to four short slices, each in a lane. False if the op's fast fold does not suffice.
template <class Source, class Results, class T = value_t<decltype(Source::values)>>
AXFOLD_FLATTEN inline bool reduce_four_lines(const Source& source, const Results& results,
                                             const line_task<Source, Results>& task) {
  const auto block = make_column_block<4, order::longest_sequence>(task.length, [&](index_t i) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      const auto lane = [&](std::size_t leaf, index_t slice) {
        return load<T, 1>(task.first.moved(task.along, i).moved(task.across, std::min(slice, task.slices - 1))[leaf]).v;
      };
      const vector_t<T, 4> lanes[] = {{lane(I, 0), lane(I, 1), lane(I, 2), lane(I, 3)}...};
      return source.template at<4>(std::array{bytes_of(&lanes[I])...});
    }(std::make_index_sequence<Source::leaves::size>{});
  });
  T found[4];
  const auto folded = block.fold(first_fold(results.op));
  if (results.doubts(folded)) return false;
  results.write_fast(folded, doubles<4>(task.length), {lane_target{bytes_of(found), sizeof(T)}}, 0);
  for (index_t slice = 0; slice < task.slices; ++slice)
    std::memcpy(task.to[0].data + slice * task.to[0].stride, found + slice, sizeof(T));
  return true;
}

}  // namespace axfold::detail::inline AXFOLD_ISA
