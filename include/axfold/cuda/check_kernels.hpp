// Find the first index or offset that is out of bounds. Both wait for the stream.
#pragma once

#include <axfold/cuda/nest.hpp>
#include <axfold/cuda/session.hpp>
#include <axfold/expr/source.hpp>

#include <optional>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

struct finding {
  unsigned long long position;  // the type that atomicMin takes
  index_t value;
};

// Thread i tests position `first + i`. Only a single thread reports the value too.
template <class Test>
struct search_kernel {
  Test test;
  index_t first, count;
  finding* found;

  __device__ void operator()(index_t thread) const {
    index_t value = 0;
    const index_t position = first + thread;
    if (thread >= count || !test(position, value)) return;
    atomicMin(&found->position, static_cast<unsigned long long>(position));
    if (count == 1) found->value = value;
  }
};

// The first of that many positions for which test(position, value) holds, and the value that it sets.
template <class Test>
std::optional<std::pair<index_t, index_t>> find_first(session& call, index_t count, const Test& test) {
  auto* const found = call.allocate<finding>(1);
  call.step("clearing scratch", [&] { return cudaMemsetAsync(found, 0xff, sizeof(finding), call.stream().get()); });
  call.launch(count, search_kernel<Test>{test, 0, count, found});
  const auto position = static_cast<index_t>(call.fetch(found).position);
  if (!call.ok() || position < 0) return {};
  call.launch(1, search_kernel<Test>{test, position, 1, found});
  return std::pair{position, call.fetch(found).value};
}

template <class Source>
struct is_bad_index {
  Source source;
  numbered<Source::leaves::size> indices;
  index_t lowest, extent;

  __device__ bool operator()(index_t position, index_t& value) const {
    const auto index = source.template at<1>(indices.at(position));
    value = index.value.v;
    return (value < lowest || value >= extent) && every_lane(intersect(mask<1, 1>{true}, index.valid));
  }
};

struct is_bad_offset {
  const index_t* offsets;
  index_t length;

  __device__ bool operator()(index_t position, index_t& value) const {
    value = offsets[position];
    return value < (position > 0 ? offsets[position - 1] : 0) || value > length;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
