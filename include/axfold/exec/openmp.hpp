// OpenMP as an executor.
#pragma once

#include <concepts>

#include <axfold/core/config.hpp>
#include <axfold/exec/first_exception.hpp>
#include <axfold/exec/process_mark.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace axfold {

// Files built with and without -fopenmp may be linked together, so each kind has its own namespace.
#ifdef _OPENMP
inline namespace with_openmp {
#else
inline namespace without_openmp {
#endif

// The program's OpenMP threads, for `on(openmp)`. As with any OpenMP code, it runs on one thread without -fopenmp.
struct openmp_t {
  AXFOLD_PER_ISA index_t concurrency() const {
#ifdef _OPENMP
    if (omp_get_active_level() < omp_get_max_active_levels()) return omp_get_max_threads();
#endif
    return 1;
  }

  template <std::invocable<index_t> F>
  AXFOLD_PER_ISA void parallel_for(index_t count, F&& task) const {
    detail::first_exception failure;
#ifdef _OPENMP
#pragma omp parallel for schedule(static) if (count > 1 && has_its_threads())
#endif
    for (index_t i = 0; i < count; ++i) failure.run(task, i);
    failure.rethrow();
  }

 private:
  // In a forked child, GCC's OpenMP would wait for ever for the threads that it had started in the parent.
  AXFOLD_PER_ISA static bool has_its_threads() {
    static const detail::process_mark first_loop;
    return !first_loop.inherited();
  }
};

inline constexpr openmp_t openmp{};

}  // namespace with_openmp / without_openmp
}  // namespace axfold
