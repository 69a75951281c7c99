// Takes a tile from its elements to the outputs, if its slices are one block, or else from its states.
#pragma once

#include <axfold/cpu/reduce/reduction_steps.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

struct tile_runner {
  const reduction_steps& steps;
  std::span<const strided> outputs;
  index_t length;  // of a slice

  AXFOLD_SETUP void reduce_and_store(const block_box& tile) const {
    if (steps.store->fold == nullptr || length > order::block_length) return reduce_to_states(tile, nullptr);
    for_each_part(tile, steps.store->folded_slices, [&](const block_box& part, index_t /*first*/) {
      steps.store->fold(steps.fold_over, part, steps.formats, [&](const state_array& folded) {
        if (!store(part, folded, true)) reduce_to_states(part, &folded);
      });
    });
  }

  // `folded` is null, or else has the result of the op's first fold.
  AXFOLD_SETUP void reduce_to_states(const block_box& tile, const state_array* folded) const {
    for_each_part(tile, steps.kernels->tile_slices, [&](const block_box& part, index_t first) {
      const state_array known = folded != nullptr ? folded->from(first) : state_array{};
      steps.kernels->reduce(steps.fold_over, part, steps.formats, folded != nullptr ? &known : nullptr,
                            [&](const state_array& states) { store(part, states); });
    });
  }

  // Calls visit(part, its first slice) for parts of at most that many, whose slices follow each other.
  static void for_each_part(const block_box& tile, index_t most, const auto& visit) {
    per_axis start;
    std::copy_n(tile.start, max_rank + 1, start);
    block_box part = tile;
    part.start = start;
    const index_t layers =
        tile.slices() <= most ? tile.layers.extent : std::max<index_t>(most / tile.columns.extent, 1);
    for (index_t layer = 0; layer < tile.layers.extent; layer += layers) {
      for (index_t column = 0; column < tile.columns.extent; column += most) {
        start[tile.columns.axis] = tile.start[tile.columns.axis] + column;
        start[tile.layers.axis] = tile.start[tile.layers.axis] + layer;
        part.columns.extent = std::min(most, tile.columns.extent - column);
        part.layers.extent = std::min(layers, tile.layers.extent - layer);
        visit(part, layer * tile.columns.extent + column);
      }
    }
  }

  // All layers at once where each output's follow each other. False if they are only `folded`, and that does not
  // suffice.
  AXFOLD_SETUP bool store(const block_box& tile, const state_array& states, bool folded = false) const {
    auto* const targets = AXFOLD_STACK_ARRAY(lane_target, outputs.size());
    const int axis = tile.columns.extent > 1 ? tile.columns.axis : tile.layers.axis;
    bool joined = true;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      targets[i] = {address_at(outputs[i], tile.start, tile.rank), outputs[i].stride[axis]};
      joined &= outputs[i].stride[tile.layers.axis] == targets[i].stride * tile.columns.extent;
    }
    const index_t slices = joined ? tile.slices() : tile.columns.extent;
    for (index_t first = 0; first < tile.slices(); first += slices) {
      if (!folded)
        steps.store->write(steps.store.writer, states.from(first), slices, length, targets);
      else if (!steps.store->write_folded(steps.store.writer, states.from(first), slices, length, targets))
        return false;
      for (std::size_t i = 0; i < outputs.size() && !joined; ++i)
        targets[i].data += outputs[i].stride[tile.layers.axis];
    }
    return true;
  }

  // For a tile that `goes_directly`. Returns how many of its first layers are done; the others need states after all.
  [[nodiscard]] AXFOLD_SETUP index_t reduce_directly(const block_box& tile) const {
    const index_t width = steps.kernels->traits.width;
    const index_t columns = tile.columns.extent;
    block_reader reader(tile, steps.formats, AXFOLD_STACK_BYTES(block_reader::bytes(steps.formats.size())));
    auto* const targets = AXFOLD_STACK_ARRAY(lane_target, outputs.size());
    const bool is_rows = columns == 1 && length > order::longest_sequence;
    index_t span = order::longest_sequence;
    const auto run = [&](const leaf_rows* leaves, const block_piece& part, index_t repeats, index_t lanes) {
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        const index_t stride = outputs[i].stride[tile.layers.axis];
        targets[i] = {address_at(outputs[i], tile.start, tile.rank) + part.first_column * outputs[i].size +
                          part.first_layer * stride,
                      stride};
      }
      if (is_rows)
        return steps.store->reduce_rows(
            steps.fold_over, steps.store.writer,
            {leaves, repeats, length, 0, targets, tile.is_cached() ? 0 : tuning::rows_ahead_bytes});
      // The same place in a later layer, or else further along the rows.
      const index_t layer = repeats > 1 && !steps.formats.empty() ? absolute(leaves[0].repeat) : 0;
      const index_t ahead = layer > 0 && layer <= tuning::direct_layer_bytes
                                ? layer * divide_up(tuning::rows_ahead_bytes, layer)
                                : tuning::columns_ahead_bytes / 2;
      return (length > order::longest_sequence ? steps.store->reduce_low : steps.store->reduce_short)(
          steps.fold_over, steps.store.writer, {leaves, repeats, length, lanes, targets, ahead, span});
    };

    if (is_rows) {
      const block_piece part{0, tile.layers.extent, 0, 1, 0, 0, length - width};
      return reader.is_dense() ? run(reader.in_place({width, width, width, 0, false}, part), part, part.layers, 0) : 0;
    }

    // Narrow layers are read in whole packs all the same. The spare lanes hold later elements of the tile, and their
    // results are written over.
    const index_t overread = tile.layers.extent - (columns < width ? divide_up(width, columns) : 0);
    if (columns < width && overread > 0 &&
        tuning::overreading_pays(columns, length, steps.kernels->traits, register_bytes < 64) &&
        reader.layers_touch()) {
      const block_piece part{0, overread, 0, columns, 0, length, -1};
      return run(reader.in_place({width, 1, 1, order::block_length, false}, part), part, overread, width);
    }

    const row_shape shape{width, 1, 1, order::block_length, columns < width};  // all rows are one run
    const block_piece whole{0, tile.layers.extent, 0, columns, 0, length, -1};
    const bool is_contiguous = reader.is_contiguous(shape, whole);
    if (length > order::longest_sequence && !is_contiguous) return 0;
    // The windows of a pooling.
    if (steps.store->takes_windows && tile.elements->count == 2 && columns >= width && is_contiguous) {
      leaf_rows* const leaves = reader.in_place(shape, whole);
      for (std::size_t i = 0; i < steps.formats.size(); ++i)
        leaves[i].span = tile.leaves[i].stride[(*tile.elements)[1].axis];
      span = (*tile.elements)[0].extent;
      return run(leaves, whole, whole.layers, columns);
    }
    reader.cut(shape, 0);
    block_piece part = reader.largest();
    if (part.row_lanes(shape) < width) return 0;
    std::byte* const room = AXFOLD_STACK_BYTES(reader.room_bytes());
    const bool is_one_strip = reader.is_one_strip();
    do {
      const index_t repeats = shape.joins_layers ? 1 : part.layers;
      if (run(reader.read(part, room), part, repeats, part.row_lanes(shape)) < repeats) return 0;
      while (is_one_strip && length <= order::longest_sequence && part.first_column + 2 * part.columns <= columns) {
        part.first_column += part.columns;
        run(reader.read_next(part), part, 1, part.columns);
      }
    } while (reader.advance(part));
    return tile.layers.extent;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
