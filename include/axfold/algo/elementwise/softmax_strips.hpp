// softmax on the CPU. Its loops know only plain floats and doubles: any other operand or output passes through a block
// of scratch, a few slices at a time.
#pragma once

#include <axfold/algo/elementwise/assign.hpp>
#include <axfold/cpu/softmax_kernel.hpp>
#include <axfold/plan/simple_call.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// Whether lanes are best taken along a slice, and not across slices.
inline bool normalises_rows(const strided& out, index_span extents, int axis) {
  loop_nest kept;
  make_loops(kept, {&out, 1}, {&out, 1}, extents, ~axis_bit(axis));
  return extents[static_cast<std::size_t>(axis)] >= 2 * order::lanes &&
         (kept[0].extent < order::lanes || absolute(out.stride[axis]) < absolute(out.stride[kept[0].axis]));
}

// How the slices are cut into strips.
struct softmax_strips {
  loop_nest kept;  // a strip takes its slices from the first
  bool direct_in, direct_out;
  index_t strip, ragged, full_strips, strips;  // in that loop
  index_t total;
  index_t room;  // the bytes of scratch that a task needs
};

template <class T, std::size_t Inputs>
struct softmax_runner {
  using kernel = softmax_kernel<T>;
  static constexpr index_t size = sizeof(T);
  static constexpr index_t lanes = kernel::width;

  map_step read, write;            // from the operand to T, and from T to the output
  bool reads_plain, writes_plain;  // whether those only copy
  int axis;
  bool by_rows;

  // Where they are given, these take a strip in the place of `read`, and of the kernel.
  using strip_step = void (*)(const strided& from, const strided& to, index_span extents);
  strip_step read_strip = nullptr, normalise_strip = nullptr;

  // The operands are those of a job.
  void operator()(std::span<strided> operands, index_span extents, const executor_ref& executor) const {
    operands[Inputs] = operands.back();
    const softmax_strips cut = cut_strips(operands, extents);
    const index_t tasks = std::min(cut.total, map_tasks(product(extents), executor));
    run(cut, operands, extents, tasks, allocate_aligned(tasks * cut.room).get(), executor);
  }

  // The output follows the inputs.
  [[nodiscard]] softmax_strips cut_strips(std::span<const strided> operands, index_span extents) const {
    loop_nest kept;
    make_loops(kept, operands, operands, extents, ~axis_bit(axis));
    // A strip takes its slices from the nearest loop that fills a pack.
    for (int i = 1; i < kept.count && kept[0].extent < lanes; ++i) {
      if (kept[i].extent > kept[0].extent) std::swap(kept.loops[0], kept.loops[i]);
    }
    const loop across = kept[0];
    const index_t length = extents[static_cast<std::size_t>(axis)];
    const int along_lanes = by_rows ? axis : across.axis;
    const bool direct_in = reads_plain && operands[0].stride[along_lanes] == size;
    const bool direct_out = writes_plain && operands.back().stride[along_lanes] == size;

    // Columns come in whole packs, so what is left of them gets a strip of its own.
    const index_t fitting = tuning::softmax_block_bytes / size / length;
    index_t strip = kernel::strip;
    if (by_rows)
      strip = std::max<index_t>(fitting, 1);
    else if (!direct_in || !direct_out)
      strip = std::clamp(fitting - fitting % lanes, lanes, kernel::strip);
    const index_t ragged = by_rows ? 0 : across.extent % lanes;
    const index_t full_strips = divide_up(across.extent - ragged, strip);
    const index_t strips = full_strips + (ragged > 0 ? 1 : 0);
    const index_t staged = direct_out ? 0 : std::min(strip, across.extent - ragged);
    const index_t room = round_up(std::max(staged, ragged > 0 ? lanes : 0) * length * size, 64);
    return {kept, direct_in, direct_out, strip, ragged, full_strips, strips, strips * kept.steps_from(1), room};
  }

  void run(const softmax_strips& cut, std::span<const strided> operands, index_span extents, index_t tasks,
           std::byte* scratch, const executor_ref& executor) const {
    const loop across = cut.kept[0];
    const index_t length = extents[static_cast<std::size_t>(axis)], whole = across.extent - cut.ragged;
    executor.parallel_for(tasks, [&](index_t task) {
      for (index_t i = share_start(cut.total, tasks, task); i < share_start(cut.total, tasks, task + 1); ++i) {
        const bool whole_packs = i % cut.strips < cut.full_strips;
        const index_t first = whole_packs ? i % cut.strips * cut.strip : whole;
        per_axis start{};
        cut.kept.locate(1, i / cut.strips, start);
        start[across.axis] = first;
        std::array<strided, Inputs + 1> part;  // with two axes: across the slices, and along them
        for (std::size_t leaf = 0; leaf <= Inputs; ++leaf) {
          const strided& x = operands[leaf];
          part[leaf] = {
              address_at(x, start, static_cast<int>(extents.size())), x.size, {x.stride[across.axis], x.stride[axis]}};
        }
        run_strip(part, {whole_packs ? std::min(cut.strip, whole - first) : cut.ragged, length},
                  cut.direct_in && whole_packs, cut.direct_out && whole_packs, scratch + task * cut.room);
      }
    });
  }

 private:
  void run_strip(std::array<strided, Inputs + 1>& part, const std::array<index_t, 2>& extents, bool direct_in,
                 bool direct_out, std::byte* scratch) const {
    const auto [count, length] = extents;
    const index_t padded = round_up(count, lanes);
    const strided out = part.back();
    const strided to =
        direct_out ? out : strided{scratch, size, {by_rows ? length * size : size, by_rows ? size : padded * size}};
    const strided in = direct_in ? part[0] : to;
    if (!direct_in) {
      if (!by_rows && padded > count) std::fill_n(scratch, padded * length * size, std::byte{});
      part.back() = to;
      read_strip != nullptr ? read_strip(part[0], to, extents) : run_map(part, extents, read, {});
    }
    if (normalise_strip != nullptr)
      normalise_strip(in, to, extents);
    else if (by_rows)
      kernel::rows({in.data, in.stride[0]}, {to.data, to.stride[0]}, length, count);
    else
      kernel::columns({in.data, in.stride[1]}, {to.data, to.stride[1]}, length, padded);
    std::array<strided, 2> back{to, out};
    if (!direct_out) run_map(back, extents, write, {});
  }
};

// It is safe to write while reading.
template <class Out, int Rank, class Formula>
void write_softmax(const view<Out, Rank>& out, const expression<Formula, Rank>& x, int axis,
                   const executor_ref& executor) {
  using T = value_t<Formula>;
  const mapping<Formula> read{x.formula};
  const auto convert_back = converted<canonical_t<Out>, converting_result>(input<T>{});
  const mapping<std::remove_const_t<decltype(convert_back)>> write{convert_back};
  const strided target = erase(out);
  const softmax_runner<T, Formula::leaves::size> runner{map_step::of(read),
                                                        map_step::of(write),
                                                        std::derived_from<Formula, input<T>>,
                                                        std::same_as<canonical_t<Out>, T>,
                                                        axis,
                                                        normalises_rows(target, x.shape, axis)};
  if constexpr (defers<Formula>) {
    const auto leaves = erase(x.leaves);
    run_in_tiles(job{leaves, x.shape, axis_bit(axis)}, {&target, 1}, executor, runner);
  } else {
    std::array<strided, Formula::leaves::size + 2> operands;
    std::copy(x.leaves.begin(), x.leaves.end(), operands.begin());
    operands.back() = target;
    runner(operands, x.shape, executor);
  }
}

// A small call on contiguous rows makes no plan, unless they are many and short. False for any other.
template <class T, int Rank>
bool write_small_softmax(const leaf<Rank>& to, const leaf<Rank>& from, const dims<Rank>& shape, int axis) {
  simple_call simple;
  for (int i = 0; i < Rank; ++i) simple.add({shape.at(i), i}, i == axis, false, from, to);
  const index_t length = simple.reduced.extent, rows = simple.kept.extent;
  const lines in{from.data, from.along(simple.kept.axis)}, out{to.data, to.along(simple.kept.axis)};
  const bool in_place = in.data == out.data && in.stride == out.stride;
  if (!simple.exists || simple.elements() >= tuning::parallel_elements || from.along(axis) != sizeof(T) ||
      to.along(axis) != sizeof(T) || (rows > 1 && absolute(out.stride) < length * to.size) ||
      (rows > tuning::few_softmax_rows && length < 2 * order::lanes) || !(in_place || simple.stands_apart(to, from)))
    return false;
  (length < order::lanes ? softmax_kernel<T>::short_rows : softmax_kernel<T>::rows)(in, out, length, rows);
  return true;
}

template <class Out, int Rank, class Formula, int Axis>
void softmax_to(const view<Out, Rank>& out, const expression<Formula, Rank>& x, axes<Axis> /*along*/,
                const executor_ref& executor) {
  if constexpr (std::same_as<Formula, input<Out>>) {
    if (out.size() > 0 && write_small_softmax<Out>(leaf_of(out), x.leaves[0], x.shape, Axis)) return;
  }
  write_safely(out, x, executor, [&](const auto& to) { write_softmax(to, x, Axis, executor); });
}

}  // namespace axfold::detail::inline AXFOLD_ISA
