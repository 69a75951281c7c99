// What an executor is, and a reference to any of them, so that no driver is a template of its type.
#pragma once

#include <axfold/core/config.hpp>

#include <concepts>
#include <type_traits>

namespace axfold::detail {

// A call f(i) that does not own f.
class task_ref {
 public:
  template <class F>
    requires(!std::same_as<F, task_ref>) && std::invocable<const F&, index_t>
  AXFOLD_PER_ISA task_ref(const F& f)
      : function_(&f), call_([](const void* function, index_t i) { (*static_cast<const F*>(function))(i); }) {}

  AXFOLD_PER_ISA void operator()(index_t i) const { call_(function_, i); }

 private:
  const void* function_;
  void (*call_)(const void*, index_t);
};

}  // namespace axfold::detail

namespace axfold::detail::inline AXFOLD_ISA {

// interop/ specialises this, with an `adapt` that returns an object with the two members of an executor.
template <class E>
struct executor_traits {
  template <class Self>
  static Self& adapt(Self& executor) {
    return executor;
  }
};

template <class E>
decltype(auto) adapt_executor(E& executor) {
  return executor_traits<std::remove_const_t<E>>::adapt(executor);
}

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

// parallel_for(count, f) calls f(i) once for each i in [0, count), in any order, and then returns.
template <class E>
concept executor = requires(std::remove_reference_t<E>& e, index_t count, detail::task_ref task) {
  { detail::adapt_executor(e).concurrency() } -> std::convertible_to<index_t>;
  detail::adapt_executor(e).parallel_for(count, task);
};

}  // namespace axfold::inline AXFOLD_ISA

namespace axfold::detail {

// By default, the calling thread alone. A plan hands it to code for another instruction set.
class executor_ref {
 public:
  AXFOLD_PER_ISA executor_ref() = default;

  template <executor E>
    requires(!std::same_as<std::remove_const_t<E>, executor_ref>)
  AXFOLD_PER_ISA explicit executor_ref(E& target)
      : target_(const_cast<std::remove_const_t<E>*>(&target)),
        concurrency_(static_cast<index_t>(adapt_executor(target).concurrency())),
        run_([](void* erased, index_t count, task_ref task) {
          adapt_executor(*static_cast<E*>(erased)).parallel_for(count, task);
        }) {}

  [[nodiscard]] AXFOLD_PER_ISA index_t concurrency() const { return concurrency_ > 1 ? concurrency_ : 1; }

  AXFOLD_OUT_OF_LINE AXFOLD_PER_ISA void parallel_for(index_t count, task_ref task) const {
    if (concurrency_ > 1 && count > 1) return run_(target_, count, task);
    for (index_t i = 0; i < count; ++i) task(i);
  }

 private:
  void* target_ = nullptr;
  index_t concurrency_ = 1;
  void (*run_)(void*, index_t, task_ref) = nullptr;
};

}  // namespace axfold::detail
