// Runs a reduction plan on a GPU, in the working type that it has on the CPU.
#pragma once

#include <axfold/algo/gpu/call.hpp>
#include <axfold/cuda/reduce_kernel.hpp>
#include <axfold/runtime/gpu/any_source.hpp>
#include <axfold/runtime/gpu/any_writer.hpp>
#include <axfold/runtime/reduce_spec.hpp>
#include <axfold/runtime/unwrapped.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// Its operands are admitted. It is a template so that only a file that runs a plan compiles the kernels.
template <class Lazy>
struct gpu_reduction {
  gpu::session& call;
  const reduce_spec& spec;
  std::array<strided, 1> input;
  std::array<strided, 2> outputs;
  any_output out;

  void run() const {
    const dtype type = spec.input.type();
    if (is_integral(type))
      return is_unsigned_integer(type) ? on_integers<std::uint64_t>() : on_integers<std::int64_t>();
    if (is_complex(type)) return on_complex();
    works_in_double(spec.desc, type) ? on_reals<double>() : on_reals<float>();
  }

 private:
  template <class Work, bool Sizes = false, class Reducer>
  void fold(const Reducer& reducer) const {
    using source = any_source<Work, Sizes>;
    using op = counted_if<Reducer, source::masked>;
    gpu::reduce<true>(call, source{spec.input.type(), spec.desc.nan == nan_mode::omit},
                      any_writer<op>{op{reducer}, out}, input, outputs, spec.input.extents(), spec.reduced);
  }

  // An extreme always finds its index, which saves a kernel.
  template <class Work, bool Sizes = false, class Op>
  void apply(const Op& op) const {
    fold<Work, Sizes>(definition<Op>::template bind<Work, policy<false, with_index_t>>(op));
  }

  // The ops that look only at magnitudes.
  template <class Real, bool Sizes>
  void on_sizes() const {
    if (spec.desc.op == reduce_op::amax) return apply<Real, Sizes>(op::amax{});
    if (spec.desc.op == reduce_op::norm1) return apply<Real, Sizes>(op::norm1{});
    with_lp_op(spec.desc, [&](const auto& op) { apply<Real, Sizes>(op); });
  }

  // Those that take complex elements as they are. False for any other.
  template <class T>
  [[nodiscard]] bool on_numbers() const {
    switch (spec.desc.op) {
      case reduce_op::sum: apply<T>(op::sum{}); return true;
      case reduce_op::mean: apply<T>(op::mean{}); return true;
      case reduce_op::prod: apply<T>(op::prod{}); return true;
      case reduce_op::norm2: apply<T>(op::norm2{}); return true;
      case reduce_op::sum_squares: apply<T>(op::sum_squares{}); return true;
      default: return false;
    }
  }

  template <class T>
  void on_reals() const {
    if (spec.desc.op == reduce_op::min) return apply<T>(op::min{});
    if (spec.desc.op == reduce_op::max) return apply<T>(op::max{});
    if (spec.desc.op == reduce_op::logsumexp) return apply<T>(op::logsumexp{});
    if (!on_numbers<T>()) on_sizes<T, false>();
  }

  void on_complex() const {
    if (on_numbers<std::complex<double>>()) return;
    works_in_double(spec.desc, spec.input.type()) ? on_sizes<double, true>() : on_sizes<float, true>();
  }

  template <class T>
  void on_integers() const {
    const reduce_op op = spec.desc.op;
    if (op == reduce_op::min) return apply<T>(op::min{});
    if (op == reduce_op::max) return apply<T>(op::max{});
    if (op == reduce_op::amax) return apply<std::uint64_t, true>(op::max{});
    const integer_work work = work_on_integers(spec.desc, spec.input.type(), spec.output.type());
    if (work == integer_work::doubles) return on_reals<double>();
    const bool wraps = work == integer_work::wrapping;
    switch (op) {
      case reduce_op::sum: return wraps ? apply<T>(op::sum{}) : fold<T>(exact_total<T, false>{});
      case reduce_op::prod: return wraps ? apply<T>(op::prod{}) : fold<T>(unwrapped<true>{});
      case reduce_op::sum_squares: return wraps ? apply<T>(op::sum_squares{}) : fold<T>(unwrapped<false>{});
      case reduce_op::norm1:
        return wraps ? apply<T>(op::norm1{}) : fold<std::uint64_t, true>(exact_total<std::uint64_t, false>{});
      case reduce_op::mean: return apply<T>(op::mean{});
      default: return apply<T>(op::logsumexp{});
    }
  }
};

template <class Lazy>
status enqueue_reduction(const runtime::reduce_plan& plan, const runtime::reduce_args& args, cuda::stream stream) {
  reduce_spec spec{plan.desc(), plan.input(), plan.output()};
  status checked = spec.check_and_resolve();
  reduce_spec::operands all = spec.operands_for(args);
  if (checked.ok()) checked = spec.check_args(args, all);
  if (!checked.ok() || spec.shape().slices() == 0) return checked;

  const bool has_values = spec.has_values(args), has_indices = spec.desc.indices.has_value();
  any_output out{spec.output.type(),
                 has_values,
                 spec.desc.if_empty.has_value(),
                 has_indices ? static_cast<int>(all[3].size) : 0,
                 scaled(args.alpha, args.beta),
                 {}};
  if (spec.desc.if_empty)
    out.if_empty = with_widest(*spec.desc.if_empty, [&](auto value) { return out.number_of(splat<1>(value)); });

  gpu::call call(stream);
  call.admit(type_list<std::byte>{}, all, spec.input.extents());
  call.admit_outputs(std::span(all).subspan(has_values ? 2 : 3, has_values && has_indices ? 2 : 1),
                     spec.output.extents(), false);
  gpu_reduction<Lazy>{call, spec, {all[0]}, {all[has_values ? 2 : 3], all[has_indices ? 3 : 2]}, out}.run();
  return call.finish();
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans

namespace axfold::detail::inline AXFOLD_ISA {

template <gpu_executor Stream>
status enqueue(const runtime::reduce_plan& plan, const runtime::reduce_args& args, Stream stream) {
  return plans::enqueue_reduction<Stream>(plan, args, stream);
}

}  // namespace axfold::detail::inline AXFOLD_ISA
