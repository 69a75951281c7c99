// Copies of outputs, to go back to when a call fails after it has begun to write.
#pragma once

#include <axfold/algo/scatter/erased_operand.hpp>
#include <axfold/expr/functions.hpp>
#include <axfold/ops/writers.hpp>

#include <exception>
#include <optional>

namespace axfold::detail::inline AXFOLD_ISA {

// The output has elements, of type Out.
template <class Out>
class output_backup {
 public:
  output_backup(const strided& out, index_span extents, std::byte* storage)
      : out_(out), copy_(row_major(storage, sizeof(Out), extents)), extents_(extents) {
    copy(copy_, out_);
  }

  void restore() const { copy(out_, copy_); }

 private:
  // A bool keeps its byte.
  void copy(const strided& to, const strided& from) const {
    using bits = std::conditional_t<std::same_as<Out, bool>, std::uint8_t, Out>;
    erased_leaf<input<bits>>(from, static_cast<int>(extents_.size())).write(to, extents_, {});
  }

  strided out_, copy_;
  index_span extents_;
};

// Puts back the outputs, whose elements are of these types, if an exception passes it. There may be none.
template <class... Out>
class output_guard {
 public:
  output_guard(std::span<const strided> outputs, index_span extents) {
    const index_t count = outputs.empty() ? 0 : product(extents);
    if (count == 0) return;
    storage_ = allocate_aligned(count * index_t{(sizeof(Out) + ...)});
    std::byte* to = storage_.get();
    const strided* out = outputs.data();
    const auto next = [&]<class T>() {
      return output_backup<T>(*out++, extents, std::exchange(to, to + count * index_t{sizeof(T)}));
    };
    backups_ = std::tuple<output_backup<Out>...> { next.template operator()<Out>()... };
  }

  output_guard(const output_guard&) = delete;
  output_guard& operator=(const output_guard&) = delete;

  ~output_guard() {
    if (std::uncaught_exceptions() > exceptions_) restore();
  }

  void restore() const {
    if (backups_) std::apply([](const auto&... each) { (each.restore(), ...); }, *backups_);
  }

 private:
  int exceptions_ = std::uncaught_exceptions();
  aligned_bytes storage_;
  std::optional<std::tuple<output_backup<Out>...>> backups_;
};

// Whether F, given lanes of these types, is a user's function that may throw.
template <class F, class... T>
inline constexpr bool function_may_throw = false;
template <takes_packs F, class... T>
inline constexpr bool function_may_throw<F, T...> = !std::is_nothrow_invocable_v<const F&, lanes_t<T, 1>...>;
template <class F, class Result, class... T>
inline constexpr bool function_may_throw<by_lane<F, Result>, T...> = !std::is_nothrow_invocable_v<const F&, T...>;

// Whether a formula holds one. It does not see into a deferred reduction.
template <class Formula>
inline constexpr bool may_throw = false;
template <class... Formulas>
inline constexpr bool may_throw<std::tuple<Formulas...>> = (may_throw<Formulas> || ...);
template <class Formula>
  requires composite<Formula>
inline constexpr bool may_throw<Formula> = may_throw<decltype(Formula::arguments)>;
template <class T, class F, class... Arguments>
inline constexpr bool may_throw<call<T, F, Arguments...>> =
    function_may_throw<F, value_t<Arguments>...> || (may_throw<Arguments> || ...);
template <class Formula, int Rank>
inline constexpr bool may_throw<expression<Formula, Rank>> = may_throw<Formula>;

// Guards the outputs of `into` if the op, the values or the mask may throw.
template <class Op, class Values, class Mask, class... Options, class... Views>
auto guard_of([[maybe_unused]] std::span<const strided> outputs, [[maybe_unused]] index_span extents,
              const Views&... /*views*/) {
  constexpr bool throws = has_user_op<Op> || may_throw<std::remove_const_t<Values>> ||
                          may_throw<std::remove_const_t<Mask>> || defers<decltype(Values::formula)> ||
                          defers<decltype(Mask::formula)>;
  if constexpr (throws && has_option<kind::into, Options...>)
    return output_guard<canonical_t<typename Views::value_type>...>(outputs, extents);
  else
    return absent{};
}

}  // namespace axfold::detail::inline AXFOLD_ISA
