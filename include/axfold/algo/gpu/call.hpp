// One call on a GPU: makes its operands safe for the kernels, and computes the deferred reductions that they wait for.
#pragma once

#include <axfold/algo/common/checks.hpp>
#include <axfold/algo/deferred/job.hpp>
#include <axfold/cuda/map_kernel.hpp>
#include <axfold/expr/iota.hpp>
#include <axfold/expr/source.hpp>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

// A source, and its leaves with the axes of a call.
template <class Source>
struct reading {
  Source source;
  std::array<strided, Source::leaves::size> leaves;
};

template <class Work, class Values, int ValueRank, class Mask, int MaskRank>
auto reading_of(const expression<Values, ValueRank>& values, const expression<Mask, MaskRank>& mask, int rank) {
  reading<source<Values, Mask, false, Work>> made{{values.formula, mask.formula}, {}};
  put_leaves(put_leaves(made.leaves.data(), values, rank), mask, rank);
  return made;
}

class call : public session {
 public:
  using session::session;

  // For leaves of these types and extents.
  template <class... T>
  void admit(type_list<T...> /*types*/, [[maybe_unused]] std::span<strided> leaves, index_span extents) {
    if (product(extents) == 0) return;
    [[maybe_unused]] std::size_t i = 0;
    (admit<T>(leaves[i++], extents), ...);
  }

  template <class Source>
  void admit(reading<Source>& x, index_span extents) {
    admit(typename Source::leaves{}, x.leaves, extents);
  }

  // An output that is not aligned gets a stand-in until `finish`, and so do all if writing them `clobbers` an input.
  // They have elements.
  void admit_outputs(std::span<strided> outputs, index_span extents, bool clobbers) {
    extents_ = {room_, extents.size()};
    std::copy(extents.begin(), extents.end(), room_);
    for (strided& out : outputs) {
      check_reach("an output", out.data);
      if (!clobbers && is_aligned(out)) continue;
      const strided stand_in = row_major(allocate<std::byte>(product(extents) * out.size), out.size, extents);
      gpu::copy(*this, stand_in, out, extents);
      stand_ins_.emplace_back(std::exchange(out, stand_in), stand_in);
    }
  }

  [[nodiscard]] status finish() {
    for (const auto& [out, stand_in] : stand_ins_) gpu::copy(*this, out, stand_in, extents_);
    return outcome();
  }

 private:
  static bool is_aligned(const strided& x) {
    return std::bit_cast<index_t>(x.data) % std::min<index_t>(x.size, 8) == 0;
  }

  template <class T>
  void admit(strided& leaf, index_span extents) {
    if constexpr (pending_count<T> > 0) {
      if (leaf.is_pending) leaf = settle(leaf, static_cast<int>(extents.size()));
    } else if constexpr (std::same_as<T, lane_address>) {
      if (!counting::walks(leaf.data)) check_reach("an operand", leaf.data);
    } else {
      check_reach("an operand", leaf.data);
      if (!is_aligned(leaf)) move_to_scratch(leaf, extents);
    }
  }

  // With the same strides, which decide the order.
  void move_to_scratch(strided& leaf, index_span extents) {
    const address_range range = addresses(leaf, extents);
    const index_t bytes = range.last - range.first + leaf.size,
                  before = std::bit_cast<index_t>(leaf.data) - range.first;
    auto* const room = allocate<std::byte>(bytes);
    copy(room, leaf.data - before, bytes);
    if (ok()) leaf.data = room + before;
  }

  // A deferred reduction is computed whole, and once.
  strided settle(const strided& leaf, int rank) {
    const job& maker = *awaited(leaf).maker;
    const auto found = std::find_if(done_.begin(), done_.end(), [&](const auto& each) { return each.first == &maker; });
    return settled(leaf, rank, maker.extents.data(), found != done_.end() ? found->second : compute(maker));
  }

  std::byte* compute(const job& work) {
    if (ok()) fail(work.check(work.self, stream()));
    std::vector<strided> operands(work.inputs.size() + 1 + work.results.size());
    std::transform(work.inputs.begin(), work.inputs.end(), operands.begin(),
                   [&](const strided& leaf) { return leaf.is_pending ? settle(leaf, work.rank()) : leaf; });
    auto* const storage = allocate<std::byte>(work.bytes(work.extents.data()));
    work.put_results(operands.data(), work.extents.data(), storage);
    if (storage != nullptr) work.run(work.self, operands, work.extents, stream());
    return done_.emplace_back(&work, storage).second;
  }

  per_axis room_;
  index_span extents_;
  std::vector<std::pair<strided, strided>> stand_ins_;
  std::vector<std::pair<const job*, std::byte*>> done_;
};

// Whether writing the outputs, which have elements, could change an input.
inline bool clobbers(std::span<const strided> inputs, index_span extents, std::span<const strided> outputs,
                     index_span out_extents) {
  return product(extents) > 0 && may_clobber(inputs, extents, outputs, out_extents);
}

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
