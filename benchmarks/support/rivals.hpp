#pragma once
// A case for axfold and for what a user would write without it.

#include <cmath>
#include <memory>

#include "harness.hpp"

namespace harness {

// Both calls fill `count` results of type Out, given where those go, and must agree before either is timed. A call that
// reads few bytes is repeated, so that the harness's own cost does not show.
template <class Out>
void add_rivals(const std::string& name, const std::string& rival, index_t bytes, index_t count, auto ours,
                auto theirs) {
  const index_t calls = std::max<index_t>(16'384 / bytes, 1);
  const auto add_one = [&](const std::string& contender, const auto& call) {
    add_prepared(name + "/" + contender, bytes * calls, [=]() -> std::function<void()> {
      const auto out = std::make_shared<axfold::tensor<Out, 1>>(axfold::dims<1>{count});
      axfold::tensor<Out, 1> wanted({count});
      ours(out->data());
      theirs(wanted.data());
      for (index_t i = 0; i < count; ++i) {
        const auto a = static_cast<double>((*out)(i)), b = static_cast<double>(wanted(i));
        if (!(std::abs(a - b) <= 1e-2 * std::abs(b) + 1e-4)) throw std::runtime_error(name + ": the results differ");
      }
      return [=] {
        for (index_t i = 0; i < calls; ++i) {
          call(out->data());
          benchmark::ClobberMemory();
        }
      };
    });
  };
  add_one("axfold", ours);
  add_one(rival, theirs);
}

template <class T, class... I>
auto shaped(T* data, I... extents) {
  return axfold::view<T, sizeof...(I)>(data, {extents...});
}

inline std::vector<int> random_indices(index_t count, int below) {
  std::minstd_rand random(2);
  std::vector<int> indices(static_cast<std::size_t>(count));
  for (int& each : indices) each = static_cast<int>(random() % static_cast<unsigned>(below));
  return indices;
}

// A size that the compiler cannot see.
inline index_t at_run_time(index_t size) {
  benchmark::DoNotOptimize(size);
  return size;
}

}  // namespace harness
