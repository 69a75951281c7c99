// Keeps alive the temporaries that the leaves of an expression point into.
#pragma once

#include <axfold/core/config.hpp>

#include <atomic>
#include <utility>

namespace axfold::detail::inline AXFOLD_ISA {

// Copies share what it holds. Unlike a std::shared_ptr it never gives out its own address, so one that holds nothing
// leaves no instruction behind, and its expression can stay in registers.
class keeper {
 public:
  keeper() = default;
  AXFOLD_AT_CALL keeper(const keeper& other) : last_(other.last_) {
    if (last_ != nullptr) last_->sharers.fetch_add(1, std::memory_order_relaxed);
  }
  AXFOLD_AT_CALL keeper(keeper&& other) noexcept : last_(std::exchange(other.last_, nullptr)) {}
  AXFOLD_AT_CALL keeper& operator=(keeper other) noexcept {
    std::swap(last_, other.last_);
    return *this;
  }
  AXFOLD_AT_CALL ~keeper() {
    if (last_ != nullptr) release(last_);
  }

  // Makes a T, which stays where it is for as long as this keeper or a later copy lives.
  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    auto* const made = new holder<T>(std::forward<Arguments>(arguments)...);
    made->earlier[0] = std::exchange(last_, made);
    return made->value;
  }

  AXFOLD_AT_CALL friend keeper keep_both(keeper a, keeper b) {
    if (a.last_ == nullptr) return b;
    if (b.last_ == nullptr) return a;
    a.last_ = new link(a.last_, b.last_);
    b.last_ = nullptr;
    return a;
  }

 private:
  struct link {
    explicit link(link* first = nullptr, link* second = nullptr) : earlier{first, second} {}
    link(const link&) = delete;
    link& operator=(const link&) = delete;
    virtual ~link() {
      for (link* each : earlier) {
        if (each != nullptr) release(each);
      }
    }

    link* earlier[2];
    std::atomic<index_t> sharers = 1;
  };

  template <class T>
  struct holder : link {
    template <class... Arguments>
    explicit holder(Arguments&&... arguments) : value(std::forward<Arguments>(arguments)...) {}

    T value;
  };

  [[gnu::noinline]] static void release(link* held) noexcept {
    // The last sharer has no one to tell.
    if (held->sharers.load(std::memory_order_acquire) == 1 ||
        held->sharers.fetch_sub(1, std::memory_order_acq_rel) == 1)
      delete held;
  }

  link* last_ = nullptr;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
