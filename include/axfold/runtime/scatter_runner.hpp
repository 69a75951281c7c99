// Makes a scatter plan, and runs it on the CPU.
#pragma once

#include <axfold/runtime/scatter_routines.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

struct scatter_runner : scatter_spec {
  scatter_routine routine = nullptr;

  status run(const runtime::scatter_args& args, const executor_ref& executor) const {
    per_axis laid;
    scatter_job job = job_for(args, laid);
    if (status checked = check_args(args, job); !checked.ok()) return checked;
    job.scratch = {scratch_in(args.workspace, workspace_size), static_cast<std::size_t>(scratch_size(workspace_size))};
    job.executor = executor;
    return routine(job);
  }

  void adopt(scatter_routine chosen) {
    routine = chosen;
    per_axis laid;
    index_t scratch = 0;
    scatter_job job = job_for({}, laid);
    job.needed = &scratch;
    (void)routine(job);
    workspace_size = workspace_for(scratch);
  }
};

template <class Lazy>
runtime::scatter_plan make_scatter_plan(const tensor_desc& self, index_t dim, const tensor_desc& index,
                                        const tensor_desc& updates, scatter_op op, const tensor_desc& output,
                                        bounds_mode bounds) {
  scatter_runner runner{{{self, index, updates, output, op, bounds}}};
  const status checked = runner.check_with_updates(dim);
  if (checked.ok()) runner.adopt(choose_scatter_routine<Lazy>(op, self.type(), index.type()));
  return {checked, runner};
}

template <class Lazy>
runtime::scatter_plan make_scatter_value_plan(const tensor_desc& self, index_t dim, const tensor_desc& index,
                                              const scalar& value, scatter_op op, const tensor_desc& output) {
  scatter_runner runner{{{self, index, {}, output, op}}};
  const status checked = runner.check_with_value<Lazy>(dim, value);
  if (checked.ok()) runner.adopt(basic_scatter_routine<Lazy>(op, self.type()));
  return {checked, runner};
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
