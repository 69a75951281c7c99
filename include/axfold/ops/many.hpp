// many: several ops in one pass.
#pragma once

#include <axfold/ops/pair.hpp>
#include <axfold/ops/user.hpp>

namespace axfold::op {

template <reduction_op... Ops>
struct many {
  static_assert(sizeof...(Ops) > 0, "axfold: op::many needs at least one op");
};

}  // namespace axfold::op

namespace axfold::detail::inline AXFOLD_ISA {

template <class First, class... Rest>
auto pair_up(const First& first, const Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0)
    return first;
  else
    return op_pair<First, decltype(pair_up(rest...))>{{first, pair_up(rest...)}};
}

template <class... Ops>
inline constexpr bool has_user_op<op::many<Ops...>> = (has_user_op<Ops> || ...);

template <class... Ops>
struct definition<op::many<Ops...>> {
  static constexpr bool is_single = false;
  static constexpr bool has_index = (definition<Ops>::has_index || ...);
  static constexpr bool adds = (definition<Ops>::adds || ...);
  static constexpr bool needs_element = (definition<Ops>::needs_element || ...);

  using step = void;
  static constexpr bool resumes = false;
  static constexpr bool widens = (definition<Ops>::widens || ...) && !has_user_op<op::many<Ops...>>;

  template <class Option>
  static constexpr bool takes = (definition<Ops>::template takes<Option> || ...);

  using parameters = std::tuple<parameters_t<Ops>...>;

  static parameters from(const auto&... options) { return parameters{definition<Ops>::from(options...)...}; }

  static status check(const parameters& ops) {
    status checked;
    std::apply([&](const auto&... op) { (void)((checked = definition<Ops>::check(op)).ok() && ...); }, ops);
    return checked;
  }

  template <class T, class Policy>
  static auto bind(const parameters& ops) {
    return std::apply([](const auto&... op) { return pair_up(definition<Ops>::template bind<T, Policy>(op)...); }, ops);
  }

  template <class Policy>
  static constexpr std::size_t result_count = (definition<Ops>::template result_count<Policy> + ...);

  template <class Policy, std::size_t First = 0>
  static auto assemble(auto& results) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return std::make_tuple(definition<Ops>::template assemble<Policy, First + results_before<Policy>(I)>(results)...);
    }(std::index_sequence_for<Ops...>{});
  }

 private:
  template <class Policy>
  static constexpr std::size_t results_before(std::size_t op) {
    std::size_t at = 0;
    std::size_t count = 0;
    ((count += at++ < op ? definition<Ops>::template result_count<Policy> : 0), ...);
    return count;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
