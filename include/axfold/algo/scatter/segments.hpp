// segment_reduce
#pragma once

#include <axfold/algo/reduce/reduce.hpp>
#include <axfold/algo/scatter/indices.hpp>
#include <axfold/algo/scatter/segment_loops.hpp>
#include <axfold/algo/scatter/slot_binding.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Offsets `first` to `first + count - 1`.
inline const std::byte* read_offsets(const feed& offsets, index_t first, index_t count, index_t* buffer) {
  return offsets.read({{first}, 1, {count, 0}, no_loop}, bytes_of(buffer), true).data;
}

[[gnu::cold]] inline status bad_offset(index_t position, index_t value, bool is_unsigned, index_t least,
                                       index_t length) {
  const bool negative = value < 0 && !is_unsigned;
  const auto bits = static_cast<unsigned long long>(value);
  const bool falls = position > 0 && value < least && (value >= 0 || negative);
  return status::failure(
      falls ? errc::invalid_argument : errc::index_out_of_range,
      "segment_reduce: offsets[%lld] is %s%llu; it must be from %lld (%s) to %lld (the axis's extent)",
      printed(position), negative ? "-" : "", negative ? 0 - bits : bits, printed(least),
      position > 0 ? "the offset before it" : "the start", printed(length));
}

template <int N = 16>
status check_offsets(const feed& offsets, index_t count, bool is_unsigned, index_t length) {
  std::array<index_t, tuning::block_rows + 1> buffer;
  for (index_t first = 0; first < count; first += tuning::block_rows) {
    // Blocks overlap by one, so that every pair of neighbours is in one of them.
    const index_t size = std::min(tuning::block_rows + 1, count - first);
    const std::byte* const values = read_offsets(offsets, first, size, buffer.data());
    pack<index_t, N> signs = 0;
    index_t i = 0;
    for (; i + N < size; i += N) {
      prefetch_lines(values + i * 8, N * 8, tuning::stream_bytes_ahead);
      const auto x = load<index_t, N>(values + i * 8);
      signs = signs | x | (length - x) | (load<index_t, N>(values + i * 8 + 8) - x);
    }
    // The rest one by one, or all of them to name the first that is bad.
    i = any_lane(signs < 0) ? 0 : i;
    for (index_t least = i > 0 ? load<index_t, 1>(values + i * 8 - 8).v : 0; i < size; ++i) {
      const index_t value = load<index_t, 1>(values + i * 8).v;
      if (value < least || value > length) return bad_offset(first + i, value, is_unsigned, least, length);
      least = value;
    }
  }
  return {};
}

struct segment_job {
  const feed* values;
  const feed* valid;
  const feed* offsets;
  std::span<const strided> outputs;
  index_span extents;  // of the source
  int axis;
  index_t segments;
};

// Only the source's layout decides the order of operations. The outputs have elements.
template <class Loops>
void run_segments(const segment_job& job, const void* results, const executor_ref& executor) {
  const auto sources = job.values->leaves();
  const auto masks = job.valid != nullptr ? job.valid->leaves() : sources.first(0);
  const std::size_t count = sources.size() + masks.size() + job.outputs.size();
  auto* const operands = static_cast<strided*>(__builtin_alloca(count * sizeof(strided)));
  std::copy(job.outputs.begin(), job.outputs.end(),
            std::copy(masks.begin(), masks.end(), std::copy(sources.begin(), sources.end(), operands)));
  const index_t length = job.extents[static_cast<std::size_t>(job.axis)];
  loop_nest nest;
  make_loops(nest, {operands, count}, sources.size(), job.extents, ~axis_bit(job.axis));
  const bool closer = pitch_of(sources, nest[0].axis) < pitch_of(sources, job.axis);
  const bool by_columns = closer && nest[0].extent >= Loops::width;
  const pieces strips{nest[0].extent, by_columns ? Loops::strip : 1, by_columns ? Loops::width : 1};

  // A piece is a run of segments in one strip. Strips that share cache lines take turns after each run.
  const index_t lines = strips.count() * nest.steps_from(1);
  const index_t threads =
      std::clamp<index_t>(product(job.extents) / tuning::parallel_elements, 1, executor.concurrency());
  const index_t tasks = threads > 1 ? threads * tuning::tasks_per_thread : 1;
  const index_t shared = divide_up(job.segments, divide_up(tasks, lines));
  const index_t run = std::min(tuning::block_rows, shared);
  const index_t runs = divide_up(job.segments, run);
  executor.parallel_for(std::min(tasks, lines * runs), [&, all = std::min(tasks, lines * runs)](index_t task) {
    std::array<index_t, tuning::block_rows + 1 + Loops::width> offsets;
    for (index_t i = share_start(lines * runs, all, task); i < share_start(lines * runs, all, task + 1); ++i) {
      const index_t near = closer ? strips.count() : 1;
      const index_t line = i / (near * runs) * near + i % near;
      const index_t first = i / near % runs * run;
      const index_t left = line % strips.count() * strips.size;
      segment_run piece{
          job.values,
          job.valid,
          job.outputs.data(),
          {{}, static_cast<int>(job.extents.size()), {length, job.axis}, {strips.extent_at(left), nest[0].axis}},
          first,
          std::min(run, job.segments - first),
          offsets.data()};
      nest.locate(1, line / strips.count(), piece.whole.start);
      piece.whole.start[nest[0].axis] = left;
      std::memmove(offsets.data(), read_offsets(*job.offsets, first, piece.count + 1, offsets.data()),
                   static_cast<std::size_t>(piece.count + 1) * sizeof(index_t));
      std::fill_n(offsets.data() + piece.count + 1, Loops::width, offsets.data()[piece.count]);
      Loops::run(results, piece);
    }
  });
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// Reduces positions offsets[k] to offsets[k + 1] - 1 of the axis, for each k.
template <reduction_op Op, int Axis, operand Source, operand Offsets, option... Options>
auto segment_reduce(Source&& source, Offsets&& offsets, const Options&... options) {
  using namespace detail;
  static_assert(definition<Op>::is_single, "axfold: segment_reduce takes one op, not op::many");
  accepted<Op, kind::nan, kind::index, kind::index_as, kind::into, kind::where, kind::if_empty, kind::accumulate_as,
           kind::result_as, kind::on>::template check<Options...>();
  static_assert(rank_of<Offsets&> == 1 && integer<element_t<Offsets&>>, "axfold: offsets are integers of rank 1");
  using binding = slot_binding<Op, own_element_t<Source>, Options...>;
  check_empty_slots<binding>();
  require(binding::check(apart_from_where(options)...));
  constexpr int rank = rank_of<Source&>;
  constexpr int axis = resolve_axis<Axis, rank>();
  const executor_ref executor = executor_among(options...);
  const auto x = made_ready(to_expression(source), executor);
  const auto bounds = made_ready(to_expression(offsets), executor);
  const auto chosen = chosen_among(x.shape, options...);
  if (bounds.size() == 0)
    raise(status::failure(errc::shape_mismatch, "segment_reduce: offsets is empty; n segments need n + 1 offsets"));
  auto starts = feed_of<index_t, promoting>(bounds, 1);
  require(check_offsets(starts, bounds.size(), std::is_unsigned_v<element_t<Offsets&>>, x.extent(axis)));
  dims<rank> extents = x.shape;
  extents.at(axis) = bounds.size() - 1;

  const auto fill = [&]<class... Views>(const Views&... views) {
    const auto outputs = checked_outputs<binding>(extents, x.extent(axis), views...);
    const auto results = make_result_writer<binding, false, typename Views::value_type...>(
        binding::make_reducer(apart_from_where(options)...), options...);
    if (product(extents) == 0) return;
    auto values = feed_of<typename binding::work>(x, rank);
    auto valid = feed_of<bool>(taking_part<binding::omits_nan>(x, chosen), rank);
    starts.keep_clear_of(outputs, extents, bounds.shape);
    for (feed* each : {address_of(values), address_of(valid)}) {
      if (each != nullptr) each->keep_clear_of(outputs, extents, x.shape);
    }
    run_segments<segment_loops<typename binding::reducer, typename binding::work,
                               !std::same_as<decltype(valid), no_feed>, std::remove_const_t<decltype(results)>>>(
        {&values, address_of(valid), &starts, outputs, x.shape, axis, extents.at(axis)}, &results, executor);
  };
  return deliver_slots<binding, Source, typename binding::template result_t<0>>(extents, fill, options...);
}

}  // namespace axfold::inline AXFOLD_ISA
