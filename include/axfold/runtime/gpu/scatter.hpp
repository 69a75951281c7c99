// Runs a scatter plan on a GPU.
#pragma once

#include <axfold/algo/gpu/scatter.hpp>
#include <axfold/runtime/scatter_spec.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

struct any_index {
  using value_type = index_t;
  using leaves = type_list<index_t>;

  bool is_long;

  template <std::size_t First, int N>
  AXFOLD_INLINE pack<index_t, 1> at(const auto& place) const {
    return is_long ? load<index_t, 1>(place[First]) : load_as<index_t, std::int32_t, 1>(place[First]);
  }
};

// The job's operands are admitted, and its indices checked.
template <class Op, class T>
void scatter_on_gpu(gpu::session& call, const scatter_job& job,
                    const gpu::reading<source<any_index, unmasked, false>>& index) {
  using work = computed_t<T>;
  using reducer = gpu::slot_reducer<decltype(step_reducer<Op, work, true>())>;
  using elements = gpu::reading<source<input<T>, unmasked, false, work>>;
  gpu::scatter(call, {job.rule, job.extents, job.index_extents, job.out_extents},
               result_writer<reducer, true, value_writer<T>>{}, elements{{}, {job.updates}}, index,
               elements{{}, {job.self}}, std::array{job.out}, [&] {
                 if (!is_same_place(job.self, job.out, job.extents.size()))
                   gpu::copy(call, job.out, job.self, job.out_extents);
               });
}

template <class Lazy>
status enqueue_scatter(const scatter_spec& spec, const runtime::scatter_args& args, cuda::stream stream) {
  per_axis laid;
  scatter_job job = spec.job_for(args, laid);
  if (status checked = spec.check_args(args, job); !checked.ok()) return checked;

  gpu::call call(stream);
  gpu::reading<source<any_index, unmasked, false>> index{{{job.index.size == 8}, {}}, {job.index}};
  call.admit(index, job.extents);
  if (spec.value) {
    // The check of the indices waits for this copy.
    auto* const value = call.allocate<std::byte>(job.updates.size);
    if (product(job.extents) > 0) call.copy(value, job.updates.data, job.updates.size);
    job.updates.data = value;
  } else {
    call.admit(type_list<std::byte>{}, {&job.updates, 1}, job.extents);
  }
  gpu::check_indices(call, job.rule, index, job.extents);
  if (!call.ok() || product(job.out_extents) == 0) return call.outcome();

  call.admit(type_list<std::byte>{}, {&job.self, 1}, job.out_extents);
  call.admit_outputs({&job.out, 1}, job.out_extents, false);
  with_element(spec.self.type(), [&]<class T>() {
    if (spec.op == scatter_op::replace) scatter_on_gpu<op::replace, moved_bits<T>>(call, job, index);
    if (spec.op == scatter_op::add) scatter_on_gpu<op::sum, without_sign<T>>(call, job, index);
    if (spec.op == scatter_op::mul) scatter_on_gpu<op::prod, without_sign<T>>(call, job, index);
    if constexpr (!complex_number<T>) {
      if (spec.op == scatter_op::min) scatter_on_gpu<op::min, T>(call, job, index);
      if (spec.op == scatter_op::max) scatter_on_gpu<op::max, T>(call, job, index);
    }
    return true;
  });
  return call.finish();
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans

namespace axfold::detail::inline AXFOLD_ISA {

template <gpu_executor Stream>
status enqueue(const scatter_request& request, const runtime::scatter_args& args, Stream stream) {
  return plans::enqueue_scatter<Stream>({request}, args, stream);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
