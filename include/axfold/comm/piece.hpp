// The contributions of one collective lie end to end in a stream. A piece is a range of that stream: the part of a
// round that one rank combines, and the content of one message.
#pragma once

#include <axfold/comm/buffer.hpp>
#include <axfold/comm/contribution.hpp>
#include <axfold/comm/transport.hpp>
#include <axfold/comm/tuning.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace axfold::detail::comm {

// A contribution and its range of the stream, where an element counts as the larger of its input and its result.
struct placed_contribution {
  AXFOLD_PER_ISA placed_contribution(const contribution& placed, index_t start)
      : work(&placed),
        weight(std::max(placed.element_bytes, placed.result_bytes)),
        begin(start),
        end(begin + weight * placed.size) {}

  // The number of elements that start before a position.
  [[nodiscard]] AXFOLD_PER_ISA index_t elements_before(index_t position) const {
    if (position <= begin) return 0;
    return position >= end ? work->size : (position - begin + weight - 1) / weight;
  }

  const contribution* work;
  index_t weight;
  index_t begin;
  index_t end;
};

class piece {
 public:
  // Takes the elements that start in [begin, end).
  AXFOLD_PER_ISA void cut(std::span<const placed_contribution> stream, index_t begin, index_t end) {
    parts_.clear();
    input_bytes_ = state_bytes_ = result_bytes_ = 0;
    for (auto next = std::ranges::upper_bound(stream, begin, {}, &placed_contribution::end);
         next != stream.end() && next->begin < end; ++next) {
      const contribution& work = *next->work;
      const index_t first = next->elements_before(begin);
      const index_t count = next->elements_before(end) - first;
      if (count == 0) continue;
      parts_.push_back({&work, first, count, input_bytes_, state_bytes_, result_bytes_});
      input_bytes_ += static_cast<std::size_t>(count * work.element_bytes);
      state_bytes_ +=
          buffer::whole_lines(static_cast<std::size_t>((count + work.lanes - 1) / work.lanes * work.state_bytes));
      result_bytes_ += static_cast<std::size_t>(count * work.result_bytes);
    }
  }

  [[nodiscard]] AXFOLD_PER_ISA std::size_t input_bytes() const { return input_bytes_; }
  [[nodiscard]] AXFOLD_PER_ISA std::size_t result_bytes() const { return result_bytes_; }

  // This rank's elements: where they lie if that is one dense range, else packed.
  AXFOLD_PER_ISA bytes input() {
    if (parts_.size() == 1 && parts_[0].work->dense_input != nullptr) return {parts_[0].dense_input(), input_bytes_};
    std::byte* const packed = input_.reserve(input_bytes_);
    for (const part& each : parts_) {
      if (each.work->dense_input != nullptr) {
        std::copy_n(each.dense_input(), each.count * each.work->element_bytes, packed + each.input_at);
      } else {
        each.work->read(each.first, each.count, packed + each.input_at);
      }
    }
    return {packed, input_bytes_};
  }

  // Where `rank` keeps the results, if that is one dense range.
  [[nodiscard]] AXFOLD_PER_ISA std::byte* destination(int rank) const {
    const bool dense = parts_.size() == 1 && parts_[0].work->dense_output != nullptr && parts_[0].is_for(rank);
    return dense ? parts_[0].dense_output() : nullptr;
  }

  // Combines the inputs of the consecutive ranks from `first_rank` on with those before them, leaving states.
  AXFOLD_PER_ISA void fold(std::span<const bytes> inputs, int first_rank) { fold(inputs, first_rank, nullptr); }

  // The same for the last ranks. Returns the results, and writes those that `rank` receives.
  AXFOLD_PER_ISA bytes finish(std::span<const bytes> inputs, int first_rank, int rank) {
    for (; inputs.size() > tuning::window; inputs = inputs.subspan(tuning::window), first_rank += tuning::window) {
      fold(inputs.first(tuning::window), first_rank);
    }
    std::byte* const direct = destination(rank);
    std::byte* const results = direct != nullptr ? direct : results_.reserve(result_bytes_);
    fold(inputs, first_rank, results);
    if (direct == nullptr) write({results, result_bytes_}, rank);
    return {results, result_bytes_};
  }

  AXFOLD_PER_ISA void write(bytes results, int rank) const {
    for (const part& each : parts_) {
      if (!each.is_for(rank)) continue;
      if (each.work->dense_output != nullptr) {
        std::copy_n(results.data() + each.result_at, each.count * each.work->result_bytes, each.dense_output());
      } else {
        each.work->write(each.first, each.count, results.data() + each.result_at);
      }
    }
  }

 private:
  struct part {
    [[nodiscard]] AXFOLD_PER_ISA bool is_for(int rank) const { return work->root == every_rank || work->root == rank; }
    [[nodiscard]] AXFOLD_PER_ISA const std::byte* dense_input() const {
      return work->dense_input + first * work->element_bytes;
    }
    [[nodiscard]] AXFOLD_PER_ISA std::byte* dense_output() const {
      return work->dense_output + first * work->result_bytes;
    }

    const contribution* work;
    index_t first;
    index_t count;
    std::size_t input_at;
    std::size_t state_at;
    std::size_t result_at;
  };

  AXFOLD_PER_ISA void fold(std::span<const bytes> inputs, int first_rank, std::byte* results) {
    std::byte* const states = first_rank > 0 || results == nullptr ? states_.reserve(state_bytes_) : nullptr;
    std::array<const std::byte*, tuning::window> ranks;
    for (const part& each : parts_) {
      std::ranges::transform(inputs, ranks.begin(), [&](bytes input) { return input.data() + each.input_at; });
      each.work->fold({std::span(ranks).first(inputs.size()), first_rank, each.count,
                       states != nullptr ? states + each.state_at : nullptr,
                       results != nullptr ? results + each.result_at : nullptr});
    }
  }

  std::vector<part> parts_;
  std::size_t input_bytes_ = 0;
  std::size_t state_bytes_ = 0;
  std::size_t result_bytes_ = 0;
  buffer input_;
  buffer states_;
  buffer results_;
};

}  // namespace axfold::detail::comm
