// A part of a formula that is made only of deferred results and numbers, such as 1 / sqrt(variance), becomes a job of
// its own. It is then computed once for each of its own elements, not for each that it is broadcast to.
#pragma once

#include <axfold/algo/common/map.hpp>
#include <axfold/algo/deferred/job.hpp>
#include <axfold/expr/expression.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

template <class Formula>
concept only_defers = defers<Formula> && pending_count<typename Formula::leaves> == Formula::leaves::size;

// Runs a job whose one output gets the values of a formula.
template <class Formula>
struct map_runner {
  mapping<Formula> kernel;

  void operator()(std::span<strided> operands, index_span box, const executor_ref& executor) const {
    operands[Formula::leaves::size] = operands.back();
    if (product(box) > 0) run_map(operands.first(Formula::leaves::size + 1), box, map_step::of(kernel), executor);
  }
};

// The job points into this, which therefore stays where it is made.
template <class Formula>
class deferred_map {
 public:
  deferred_map(const Formula& formula, const strided* leaves, index_span extents) : runner_{{formula}} {
    std::copy_n(leaves, leaves_.size(), leaves_.begin());
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const auto walks = [&](const strided& leaf) { return leaf.stride[axis] != 0; };
      extents_[axis] = std::any_of(leaves_.begin(), leaves_.end(), walks) ? extents[axis] : 1;
    }
    job_.inputs = leaves_;
    job_.extents = {extents_, extents.size()};
    job_.runs(runner_);
    job_.results = {&result_, 1};
    job_.depth = depth_above(leaves_);
  }

  deferred_map(const deferred_map&) = delete;
  deferred_map& operator=(const deferred_map&) = delete;

  [[nodiscard]] strided leaf() const { return pending_leaf(result_, true); }

 private:
  map_runner<Formula> runner_;
  std::array<strided, Formula::leaves::size> leaves_;
  per_axis extents_{};
  job job_;
  job_result result_{&job_, sizeof(value_t<Formula>)};
};

// Rewrites a formula from left to right, and its leaves in place. `lift(part, its leaves)` gives the leaf for a part.
template <class Leaf, class Lift>
struct hoisting {
  const Leaf* from;
  Leaf* to;
  Lift lift;

  template <class Formula>
  Formula within(const Formula& formula) {
    for (std::size_t i = 0; i < Formula::leaves::size; ++i) *to++ = *from++;
    return formula;
  }

  template <class T, class F, class... Arguments>
    requires(!only_defers<call<T, F, Arguments...>>)
  auto within(const call<T, F, Arguments...>& formula) {
    return std::apply(
        [&](const auto&... each) {
          return call<T, F, decltype(hoisted(each))...>{formula.function, {hoisted(each)...}};
        },
        formula.arguments);
  }

 private:
  template <class Formula>
  auto hoisted(const Formula& formula) {
    if constexpr (only_defers<Formula> && !std::same_as<Formula, pending_input<value_t<Formula>>>) {
      *to++ = lift(formula, from);
      from += Formula::leaves::size;
      return pending_input<value_t<Formula>>{};
    } else {
      return within(formula);
    }
  }
};

// Makes a job of each part.
struct as_jobs {
  index_span extents;
  keeper jobs;

  template <class Formula>
  strided operator()(const Formula& part, const strided* leaves) {
    return jobs.make<const deferred_map<Formula>>(part, leaves, extents).leaf();
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
