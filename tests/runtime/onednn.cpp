// The same descriptors and data through the real oneDNN.
#ifdef AXFOLD_HAVE_ONEDNN

#include <oneapi/dnnl/dnnl.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "runtime/any_tensor.hpp"

namespace plans {
namespace {

template <class Object>
using owned = std::unique_ptr<Object, dnnl_status_t (*)(Object*)>;

// Calls create(&object, arguments...). Null if that fails.
template <class Object, class Create, class... Arguments>
owned<Object> make(dnnl_status_t (*destroy)(Object*), Create create, Arguments... arguments) {
  Object* made = nullptr;
  return {create(&made, arguments...) == dnnl_success ? made : nullptr, destroy};
}

struct kind {
  reduce_op op;
  dnnl_alg_kind_t algorithm;
};

constexpr std::array kinds{kind{reduce_op::max, dnnl_reduction_max},
                           kind{reduce_op::min, dnnl_reduction_min},
                           kind{reduce_op::sum, dnnl_reduction_sum},
                           kind{reduce_op::prod, dnnl_reduction_mul},
                           kind{reduce_op::mean, dnnl_reduction_mean},
                           kind{reduce_op::norm_lp_max, dnnl_reduction_norm_lp_max},
                           kind{reduce_op::norm_lp_sum, dnnl_reduction_norm_lp_sum},
                           kind{reduce_op::norm_lp_power_p_max, dnnl_reduction_norm_lp_power_p_max},
                           kind{reduce_op::norm_lp_power_p_sum, dnnl_reduction_norm_lp_power_p_sum}};

owned<dnnl_memory_desc> memory_desc(const tensor_desc& x) {
  const dnnl_data_type_t type = x.type() == dtype::f32    ? dnnl_f32
                                : x.type() == dtype::bf16 ? dnnl_bf16
                                : x.type() == dtype::i32  ? dnnl_s32
                                : x.type() == dtype::i8   ? dnnl_s8
                                                          : dnnl_u8;
  if (x.has_any_layout()) {
    return make(dnnl_memory_desc_destroy, dnnl_memory_desc_create_with_tag, x.rank(), x.extents().data(), type,
                dnnl_format_tag_any);
  }
  return make(dnnl_memory_desc_destroy, dnnl_memory_desc_create_with_strides, x.rank(), x.extents().data(), type,
              x.strides().data());
}

// Empty if oneDNN has no kernel for these types on this CPU.
std::optional<any_tensor> by_onednn(dnnl_alg_kind_t algorithm, const reduce_desc& d, any_tensor& input,
                                    const tensor_desc& wanted) {
  static const auto engine = make(dnnl_engine_destroy, dnnl_engine_create, dnnl_cpu, std::size_t{0});
  const auto source = memory_desc(input.desc);
  const auto chosen =
      make(dnnl_primitive_desc_destroy, dnnl_reduction_primitive_desc_create, engine.get(), algorithm, source.get(),
           memory_desc(wanted).get(), static_cast<float>(d.p), static_cast<float>(d.eps), nullptr);
  if (!chosen) return std::nullopt;
  const const_dnnl_memory_desc_t destination = dnnl_primitive_desc_query_md(chosen.get(), dnnl_query_dst_md, 0);
  const dnnl_dims_t* strides = nullptr;
  REQUIRE(dnnl_memory_desc_query(destination, dnnl_query_strides, static_cast<void*>(&strides)) == dnnl_success);
  any_tensor output(tensor_desc(wanted.type(), wanted.extents(), std::span(*strides, wanted.extents().size())));

  const auto from = make(dnnl_memory_destroy, dnnl_memory_create, source.get(), engine.get(), input.data());
  const auto to = make(dnnl_memory_destroy, dnnl_memory_create, destination, engine.get(), output.data());
  const auto primitive = make(dnnl_primitive_destroy, dnnl_primitive_create, chosen.get());
  const auto stream = make(dnnl_stream_destroy, dnnl_stream_create, engine.get(), unsigned{dnnl_stream_default_flags});
  const std::array<dnnl_exec_arg_t, 2> arguments{{{DNNL_ARG_SRC, from.get()}, {DNNL_ARG_DST, to.get()}}};
  REQUIRE(dnnl_primitive_execute(primitive.get(), stream.get(), 2, arguments.data()) == dnnl_success);
  REQUIRE(dnnl_stream_wait(stream.get()) == dnnl_success);
  return output;
}

// Dense, with the axes in any order.
position permuted_strides(support::generator& random, const position& extents) {
  position strides(extents.size());
  for (index_t stride = 1; std::ranges::count(strides, 0) > 0;) {
    const std::size_t axis = random.bits() % extents.size();
    if (strides[axis] == 0) strides[axis] = std::exchange(stride, stride * extents[axis]);
  }
  return strides;
}

TEST_CASE("A plan gives oneDNN's values and its choice of layout") {
  constexpr std::array<std::array<dtype, 2>, 7> pairs{{{dtype::f32, dtype::f32},
                                                       {dtype::i8, dtype::i8},
                                                       {dtype::i8, dtype::i32},
                                                       {dtype::u8, dtype::u8},
                                                       {dtype::u8, dtype::f32},
                                                       {dtype::bf16, dtype::f32},
                                                       {dtype::bf16, dtype::bf16}}};
#ifdef _OPENMP
  omp_set_num_threads(1);  // oneDNN's threads spin, which takes seconds on a busy machine.
#endif
  support::generator random(13);
  for (const auto& [op, algorithm] : kinds) {
    int compared = 0;
    for (int trial = 0; trial < 60; ++trial) {
      const auto [from, to] = trial % 2 == 0 ? pairs[0] : one_of(random, pairs);
      position extents(static_cast<std::size_t>(random.between(1, 5)));
      for (index_t& extent : extents) extent = random.between(2, 5);
      position kept = extents;
      for (index_t& extent : kept) extent = random.one_in(3) ? 1 : extent;
      kept[random.bits() % kept.size()] = 1;  // oneDNN refuses equal shapes

      // Sums of these are exact in float, which oneDNN works in, and products stay in its range.
      any_tensor input(tensor_desc(from, extents, permuted_strides(random, extents)));
      input.fill([&] {
        if (op == reduce_op::prod) return number(random.one_in(100) ? 2 : random.one_in(9) ? -1 : 1);
        return number(static_cast<wide>(random.between(-40, 40)) / (integral(from) ? 1 : 8));
      });
      const reduce_desc d{
          .op = op, .p = one_of(random, std::array{1.0, 2.0, 3.0, 1.5}), .eps = random.one_in(2) ? 0.5 : 100};
      const tensor_desc wanted(to, kept, any_layout);
      const std::optional<any_tensor> theirs = by_onednn(algorithm, d, input, wanted);
      if (!theirs) continue;

      const reduce_plan plan = plan_reduce(d, input.desc, wanted);
      any_tensor ours(plan.output());
      run_plan(plan, input, ours);
      INFO(name_of(op) << " of " << input << " into " << ours << ", and oneDNN's " << *theirs);
      for (std::size_t axis = 0; axis < kept.size(); ++axis) {
        if (kept[axis] > 1) REQUIRE(ours.desc.strides()[axis] == theirs->desc.strides()[axis]);
      }
      const wide tolerance = integral(to) ? 0 : to == dtype::bf16 ? 0x1p-7 : 1e-4;
      for_each_position(kept, [&](const position& at) {
        REQUIRE(std::abs(ours.get(at) - theirs->get(at)) <= tolerance * std::abs(ours.get(at)));
      });
      ++compared;
    }
    CHECK(compared >= 30);
  }
}

}  // namespace
}  // namespace plans

#endif
