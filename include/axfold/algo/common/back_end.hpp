// What a call runs on in this file: threads of the CPU or, under nvcc, a stream of a GPU.
#pragma once

#include <axfold/core/options.hpp>
#include <axfold/exec/executor.hpp>

#ifdef __CUDACC__
#include <axfold/cuda/stream.hpp>
#endif

namespace axfold::detail::inline AXFOLD_ISA {

#ifdef __CUDACC__
using call_executor = cuda::stream;
#else
using call_executor = executor_ref;
#endif

template <class Executor>
concept gpu_executor = runs_on_gpu && std::same_as<Executor, call_executor>;

template <class Executor>
struct execution_on : option_of<kind::on> {
  Executor executor;
};

using execution = execution_on<call_executor>;

// A GPU has no default, and writes only to outputs that the call names.
template <bool NamesOutputs, class... Options>
consteval bool suits_back_end() {
  if constexpr (runs_on_gpu && !has_option<kind::defer, Options...>) {
    constexpr bool has_stream = one_of<execution, Options...>;
    static_assert(has_stream,
                  "axfold: a file that nvcc compiles runs its calls on the GPU; give on(cuda::stream(s)), or move the "
                  "call to a C++ file");
    static_assert(NamesOutputs || !has_stream, "axfold: a call on the GPU returns no host memory; give into(out)");
    return has_stream && NamesOutputs;
  }
  return true;
}

template <class... Options>
call_executor executor_among(const Options&... options) {
  if constexpr (one_of<execution, Options...>)
    return get_option<kind::on>(options...).executor;
  else
    return {};
}

}  // namespace axfold::detail::inline AXFOLD_ISA
