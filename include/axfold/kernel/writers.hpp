// Turn finished lanes into the elements of an output. Only they know its type, `scaled` and `if_empty`.
#pragma once

#include <axfold/ops/model.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// alpha * result + beta * old, converted once. With whole factors, integers stay exact past 2^53.
template <class Out, class Lanes, class Old>
auto scale_into(const scaling& by, const Lanes& result, const Old& old) {
  if constexpr (integer<Out> && integer<value_t<Lanes>> && std::max(sizeof(Out), sizeof(value_t<Lanes>)) == 8) {
    const auto is_whole = [](double factor) { return factor == std::floor(factor) && std::abs(factor) < 0x1p62; };
    if (is_whole(by.alpha) && is_whole(by.beta)) {
      __extension__ using wide = __int128;
      return each_lane<Out>(
          [&](wide value, wide before) {
            const wide exact = static_cast<index_t>(by.alpha) * value + static_cast<index_t>(by.beta) * before;
            return static_cast<Out>(
                std::clamp<wide>(exact, std::numeric_limits<Out>::min(), std::numeric_limits<Out>::max()));
          },
          result, old);
    }
  }
  using wide = complex_like_t<double, Out>;
  const auto value = convert<wide>(result) * by.alpha;
  return convert_result<Out>(by.beta == 0 ? value : value + convert<wide>(old) * by.beta);
}

struct absent {};

// Turns finished lanes into an output's elements. Scaling is `scaling` and Empty an element, unless they are absent.
template <class Out, class Scaling = absent, class Empty = absent>
struct value_writer {
  using type = Out;
  static constexpr bool may_read = !std::same_as<Scaling, absent>;

  Scaling by;
  Empty if_empty;

  [[nodiscard]] bool reads() const {
    if constexpr (may_read)
      return by.beta != 0;
    else
      return false;
  }

  template <int N>
  auto operator()(const auto& result, const doubles<N>& count, const lanes_t<Out, N>& old) const {
    const auto output = [&](const auto& value) {
      if constexpr (may_read)
        return scale_into<Out>(by, value, old);
      else
        return convert_result<Out>(value);
    };
    if constexpr (std::same_as<Empty, absent>)
      return output(result);
    else
      return select(count == 0, output(splat<N>(if_empty)), output(result));
  }
};

// The checks have made sure that every index fits, and -1 wraps.
template <class Out>
struct index_writer {
  using type = Out;
  static constexpr bool may_read = false;

  [[nodiscard]] static bool reads() { return false; }
  auto operator()(const auto& index, const auto& /*count*/, const auto& /*old*/) const { return resize<Out>(index); }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
