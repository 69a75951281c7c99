// The kernels that write a formula's values to an output, and that copy.
#pragma once

#include <axfold/cuda/quad.hpp>
#include <axfold/cuda/session.hpp>

namespace axfold::detail::inline AXFOLD_ISA::gpu {

// Some threads share each line of the innermost loop, and take its quads in turn. The output follows the leaves.
template <class Formula>
struct map_kernel {
  using leaves = typename Formula::leaves;
  using results = quad<sizeof(value_t<Formula>)>;
  static constexpr std::size_t out = leaves::size;

  Formula formula;
  numbered<out + 1> starts;  // of the threads
  steps<out + 1> strides;
  index_t line, threads;

  __device__ void operator()(index_t thread) const {
    if (thread >= threads) return;
    const divisor& sharers = starts.loops.extents[0];
    const index_t step = sharers.value() * quad_length;
    place<out + 1> first = starts.at(thread);
    index_t left = line - sharers.divide(thread).remainder * quad_length;
    if constexpr (!has_address_leaf<leaves>) {
      using inputs = leaf_quads<leaves, true>;
      if (inputs::lie_at(first, strides) && results::lies_at(first[out], strides[out])) {
#pragma unroll 1
        for (; left >= quad_length; left -= step, first = first.moved(strides, step)) {
          inputs x(first, strides);
          results y;
#pragma unroll
          for (int k = 0; k < quad_length; ++k) store(y[k], formula.template at<0, 1>(x[k]));
          y.write(first[out]);
        }
      }
    }
#pragma unroll 1
    for (; left > 0; left -= step, first = first.moved(strides, step)) {
#pragma unroll 1
      for (index_t k = 0; k < quad_length && k < left; ++k) {
        const place<out + 1> own = first.moved(strides, k);
        store(own[out], formula.template at<0, 1>(own));
      }
    }
  }
};

// The output is the last operand, and decides the order.
template <class Formula, std::size_t Count>
void map(session& call, const Formula& formula, const std::array<strided, Count>& operands, index_span extents) {
  loop_nest loops;
  make_loops(loops, operands, std::span(operands).last(1), extents, ~0U);
  const loop line = loops[0];
  const index_t quads = divide_up(line.extent, quad_length), lines = loops.steps_from(1);
  const index_t each = std::clamp<index_t>(quads * lines / filling_threads, 1, quads_of_thread);
  // A warp takes whole cache lines where it can.
  const index_t sharers = std::min(quads, round_up(divide_up(quads, each), warp_threads));
  map_kernel<Formula> kernel{formula, numbered<Count>::of(loops, operands), steps_along(operands, line.axis),
                             line.extent, sharers * lines};
  kernel.starts.loops.extents[0] = divisor(sharers);
  for (index_t& stride : kernel.starts.loops.strides[0]) stride = sharers > 1 ? stride * quad_length : 0;
  call.launch(kernel.threads, kernel);
}

// Elements of any size, at any alignment.
struct copy_kernel {
  numbered<2> elements;
  index_t size, count;

  __device__ void operator()(index_t thread) const {
    if (thread >= count) return;
    const place<2> own = elements.at(thread);
    if ((std::bit_cast<index_t>(own[0]) | std::bit_cast<index_t>(own[1]) | size) % 4 == 0) {
      for (index_t i = 0; i < size; i += 4) store(own[1] + i, load<std::uint32_t, 1>(own[0] + i));
    } else {
      for (index_t i = 0; i < size; ++i) own[1][i] = own[0][i];
    }
  }
};

inline void copy(session& call, const strided& to, const strided& from, index_span extents) {
  const std::array operands{from, to};
  loop_nest loops;
  make_loops(loops, operands, {&to, 1}, extents, ~0U);
  call.launch(product(extents), copy_kernel{numbered<2>::of(loops, operands), to.size, product(extents)});
}

}  // namespace axfold::detail::inline AXFOLD_ISA::gpu
