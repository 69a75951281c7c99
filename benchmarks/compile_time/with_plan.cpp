#include <axfold/runtime.hpp>

using namespace axfold::runtime;

status reduce(const reduce_desc& desc, const tensor_desc& input, const tensor_desc& output, const reduce_args& args) {
  return plan_reduce(desc, input, output).run(args);
}
