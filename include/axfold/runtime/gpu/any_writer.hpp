// Writes the results of a plan on a GPU, to outputs whose types are known only at run time.
#pragma once

#include <axfold/ops/result_writer.hpp>
#include <axfold/runtime/gpu/any_source.hpp>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// Every kernel gets a copy of this code, so all results take one form, and all outputs go by the widest of their kind.
struct any_output {
  using part = unrounded<double, 1>;
  struct number {
    part re, im;
  };

  dtype type;
  bool has_values, has_if_empty;
  int index_bytes;
  scaling by;
  number if_empty;

  template <class Lanes>
  AXFOLD_INLINE number number_of(const Lanes& x) const {
    using T = value_t<Lanes>;
    if constexpr (integer<T>) {
      // By way of a double it would be rounded twice.
      if (type == dtype::f32 && !is_scaled()) return number_of(convert<float>(x));
      return {as_unrounded(in_two(x)), {}};
    } else if constexpr (!is_unrounded<Lanes>) {
      return number_of(as_unrounded(convert<complex_like_t<double, T>>(x)));
    } else if constexpr (complex_number<T>) {
      return {{x.value.re, 0, x.mantissa.re, x.exponent}, {x.value.im, 0, x.mantissa.im, x.exponent}};
    } else {
      return {x, {}};
    }
  }

  [[gnu::noinline]] __device__ void write(const number& x, std::byte* to) const {
    if (is_integer(type))
      return is_signed_integer(type) ? write<std::int64_t>(x.re, type, to) : write<std::uint64_t>(x.re, type, to);
    const dtype real = type == dtype::c64 ? dtype::f32 : type == dtype::c128 ? dtype::f64 : type;
#pragma unroll 1
    for (int i = 0; i < (is_complex(type) ? 2 : 1); ++i)
      write<double>(i == 0 ? x.re : x.im, real, to + i * (real == dtype::f32 ? 4 : 8));
  }

 private:
  [[nodiscard]] AXFOLD_INLINE bool is_scaled() const { return by.alpha != 1 || by.beta != 0; }

  template <class Wide>
  __device__ void write(const part& x, dtype real, std::byte* to) const {
    pack<Wide, 1> old{};
    if (by.beta != 0) old = load_any<Wide>(real, to);
    narrow(dtype_elements{}, is_scaled() ? scale_into<Wide>(by, x, old) : round_into<Wide>(x), real, to);
  }

  template <class... Out, class Wide>
  __device__ static void narrow(type_list<Out...> /*types*/, const pack<Wide, 1>& x, dtype real, std::byte* to) {
    (narrow<Out>(x, real, to), ...);
  }

  template <class Out, class Wide>
  __device__ static void narrow([[maybe_unused]] const pack<Wide, 1>& x, [[maybe_unused]] dtype real,
                                [[maybe_unused]] std::byte* to) {
    if constexpr (std::same_as<Wide, std::conditional_t<integer<Out>, summed_t<Out>, complex_like_t<double, Out>>>) {
      if (real == runtime::dtype_of<Out>) store(to, convert_result<Out>(x));
    }
  }
};

// In the place of a `result_writer`. The targets are the values and the indices.
template <class Op>
struct any_writer {
  using targets = std::array<lane_target, 2>;

  Op op;
  any_output out;

  __device__ void write(const state_t<Op, 1>& state, const doubles<1>& count, const targets& to,
                        index_t /*first*/) const {
    const auto results = finish_all(op, state, count);
    if (out.has_values)
      out.write(out.has_if_empty && count.v == 0 ? out.if_empty : out.number_of(std::get<0>(results)), to[0].data);
    if constexpr (Op::results::size > 1) {
      for (int i = 0; i < out.index_bytes; ++i)
        to[1].data[i] = static_cast<std::byte>(std::get<1>(results).v >> (8 * i));
    }
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
