// A list of collectives that is checked as a whole, and in which calls with one fusion id travel together.
#pragma once

#include <axfold/comm/typed_contribution.hpp>

#include <optional>

namespace axfold::detail::comm {

struct fusion {
  using option_kind = fusion;
  index_t id;
};

}  // namespace axfold::detail::comm

namespace axfold::inline AXFOLD_ISA {

constexpr detail::comm::fusion fusion_id(index_t id) { return {id}; }

// It refers to its operands, which must outlive it and stay where they are.
class batch {
 public:
  explicit batch(communicator comm) : comm_(std::move(comm)) {}

  template <reduction_op Op, operand X, option... Options>
  void all_reduce(X&& x, const Options&... options) {
    add<Op>(detail::comm::to_all{}, std::forward<X>(x), options...);
  }

  template <reduction_op Op, operand X, option... Options>
  void reduce_to(index_t root, X&& x, const Options&... options) {
    add<Op>(root, std::forward<X>(x), options...);
  }

  // Runs the collectives in the order of their first calls. Bad arguments are reported here, where all ranks hear of
  // them, and before any write.
  void run() {
    const auto describe_all = [this](detail::comm::statement& terms) { describe(terms); };
    if (!digest_) digest_ = detail::comm::digest_of(describe_all);
    detail::comm::turn call(detail::comm::access::session_of(comm_));
    if (collectives_.empty()) detail::comm::collective(call, {}).run(local_error_, *digest_, describe_all);
    for (const fused& each : collectives_) {
      for (const std::size_t position : each.calls) calls_[position].work->prepare(call);
      detail::comm::collective(call, each.stream).run(local_error_, *digest_, describe_all);
    }
    call.finish();
  }

 private:
  struct queued {
    std::unique_ptr<detail::comm::tensor_contribution> work;
    std::optional<index_t> id;
  };

  struct fused {
    std::optional<index_t> id;
    std::vector<std::size_t> calls;
    std::vector<detail::comm::placed_contribution> stream;
  };

  template <class Op, class Root, class X, class... Options>
  void add(Root root, X&& x, const Options&... options) {
    detail::comm::check_call<Op, X, detail::comm::fusion, Options...>();
    static_assert(detail::stored<X> || !(detail::marks_of<X> & detail::mark::transient),
                  "axfold: a batch would evaluate this expression only once; store it in a named object");
    std::optional<index_t> id;
    if constexpr (detail::has_option<detail::comm::fusion, Options...>)
      id = detail::get_option<detail::comm::fusion>(options...).id;
    // A contribution cannot move, so make_unique cannot take one.
    std::unique_ptr<detail::comm::tensor_contribution> work(
        new auto(detail::comm::make_job<Op>(detail::comm::access::session_of(comm_), root,
                                            detail::widened_operand<Op, Options...>(std::forward<X>(x)), options...)));
    enqueue({std::move(work), id});
  }

  void enqueue(queued call) {
    const std::size_t position = calls_.size();
    detail::comm::tensor_contribution& work = *calls_.emplace_back(std::move(call)).work;
    const std::optional<index_t> id = calls_.back().id;
    digest_.reset();
    if (const detail::status& own = work.local_error(); local_error_.ok() && !own.ok()) {
      local_error_ = detail::status::failure(own.code(), "call %zu of the batch: %s", position, own.message());
    }
    const auto found = id ? std::ranges::find(collectives_, id, &fused::id) : collectives_.end();
    fused& together = found != collectives_.end() ? *found : collectives_.emplace_back(fused{id, {}, {}});
    for (const std::size_t earlier : together.calls) {
      detail::comm::tensor_contribution& other = *calls_[earlier].work;
      work.guard_input_from(other);
      other.guard_input_from(work);
      if (local_error_.ok() && work.shares_output_with(other)) {
        local_error_ = detail::status::failure(errc::invalid_argument,
                                               "calls %zu and %zu of the batch are fused, but their outputs overlap",
                                               earlier, position);
      }
    }
    together.calls.push_back(position);
    together.stream.emplace_back(work, together.stream.empty() ? 0 : together.stream.back().end);
  }

  void describe(detail::comm::statement& terms) const {
    terms.add("call", detail::comm::label("batch"));
    terms.add("number of calls", calls_.size());
    for (std::size_t position = 0; const auto& [work, id] : calls_) {
      terms.enter_call(position++);
      if (id)
        terms.add("fusion_id", *id);
      else
        terms.add("fusion_id", detail::comm::label("none"));
      work->describe(terms);
    }
  }

  communicator comm_;
  std::vector<queued> calls_;
  std::vector<fused> collectives_;
  detail::status local_error_;
  std::optional<std::uint64_t> digest_;
};

}  // namespace axfold::inline AXFOLD_ISA
