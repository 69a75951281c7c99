// `defer`: a reduction becomes a job, and each of its results a pending leaf.
#pragma once

#include <axfold/algo/deferred/job.hpp>
#include <axfold/algo/reduce/reduction.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The job points into this, which therefore stays where it is made.
template <class Reduction, class Storing, std::size_t Results>
class deferred_reduction {
 public:
  deferred_reduction(Reduction work, const Storing& store, const std::array<index_t, Results>& sizes, bool column_major)
      : work_(std::move(work)),
        store_(store),
        inputs_(erase(work_.leaves)),
        job_{inputs_, work_.extents, work_.reduced} {
    for (std::size_t i = 0; i < Results; ++i) results_[i] = {&job_, sizes[i]};
    job_.runs(*this);
    job_.results = results_;
    job_.check = [](const void* self, const call_executor& executor) {
      const auto& from = static_cast<const deferred_reduction*>(self)->work_.work.source;
      return check_formulas(executor, from.values, from.where);
    };
    job_.column_major = column_major;
    job_.depth = depth_above(job_.inputs);
  }

  deferred_reduction(const deferred_reduction&) = delete;
  deferred_reduction& operator=(const deferred_reduction&) = delete;

  void operator()(std::span<strided> operands, index_span box, const call_executor& executor) const {
    reduce_box(work_, store_, operands, box, executor);
  }

  [[nodiscard]] const job_result& result(std::size_t i) const { return results_[i]; }

 private:
  Reduction work_;
  Storing store_;
  std::array<strided, Reduction::inputs> inputs_;
  job job_;
  std::array<job_result, Results> results_{};
};

// A consumer's order of operations follows the layout, so a deferred result takes that of the eager one.
template <class X, int Rank>
bool has_column_major_results() {
  if constexpr (Rank > 1 && requires { traits_of<X>::template make_result<float, Rank>(dims<Rank>::filled(2)); }) {
    auto sample = make_result<X, float, Rank>(dims<Rank>::filled(2));  // if const, g++ warns that it is unset
    return as_view(sample).stride(0) == 1;
  } else {
    return false;
  }
}

// What `reduce` returns under `defer`: as without, but with an expression in the place of each result.
template <class Binding, int Rank, class X, class Reduction, class... Options>
auto deferred_results(const Reduction& work, const Options&... options) {
  static_assert(!has_option<kind::into, Options...>, "axfold: defer returns an expression; assign it, or drop defer");
  static_assert(!has_option<kind::on, Options...>, "axfold: give `on` to the call that evaluates a deferred reduction");
  static_assert(!has_option<kind::across, Options...>, "axfold: a reduction across ranks cannot be deferred");
  auto extents = dims<Rank>::filled(1);
  work.shape().result_extents(extents.data(), keeps_reduced<Options...>);
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    using types = type_list<canonical_t<typename Binding::template result_t<I>>...>;
    require(Binding::template check_slices<typename types::template at<I>...>(work.shape()));
    const auto store = make_result_writer(
        work.work.fold, Binding::template make_writers<typename types::template at<I>...>(options...));
    keeper owned;
    const auto& node = owned.make<const deferred_reduction<Reduction, std::decay_t<decltype(store)>, types::size>>(
        work, store, std::array{index_t{sizeof(typename types::template at<I>)}...},
        has_column_major_results<X, Rank>());
    constexpr mark_bits marks =
        (marks_of<X, Options...> & mark::transient) | marks_of<decltype(make_result<X, float, Rank>(extents))>;
    std::tuple results{with_marks<marks>(expression<pending_input<typename types::template at<I>>, Rank>{
        {}, extents, {leaf<Rank>::of(pending_leaf(node.result(I), keeps_reduced<Options...>))}, owned})...};
    return Binding::op::template assemble<typename Binding::policy>(results);
  }(std::make_index_sequence<Binding::results::size>{});
}

}  // namespace axfold::detail::inline AXFOLD_ISA
