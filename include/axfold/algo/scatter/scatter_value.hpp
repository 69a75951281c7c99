// A scalar as the source of a scatter: its conversion, and the entry for ranks that are known only at run time.
#pragma once

#include <axfold/algo/scatter/scatter_driver.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// A fraction is truncated. Fails for a value that To cannot hold.
template <class From, class To>
status convert_scalar(From value, To& to) {
  if constexpr (complex_number<From> && !complex_number<To>) {
    return status::failure(errc::invalid_argument,
                           "scatter: the scalar (%g, %g) is complex, but the destination is real", double{value.real()},
                           double{value.imag()});
  } else if constexpr (complex_number<To>) {
    const std::complex<double> wide = to_array(convert<std::complex<double>>(splat<1>(value)))[0];
    real_t<To> re{}, im{};
    if constexpr (!complex_number<From>) {
      if (status checked = convert_scalar(value, re); !checked.ok()) return checked;
    } else {
      if (status checked = convert_scalar(wide.real(), re); !checked.ok()) return checked;
      if (status checked = convert_scalar(wide.imag(), im); !checked.ok()) return checked;
    }
    to = {re, im};
    return {};
  } else {
    const doubles<1> wide = convert<double>(splat<1>(value));
    bool fits = true;
    if constexpr (std::integral<To>) {
      using limits = std::numeric_limits<To>;
      using whole = integer_of_size<8, limits::is_signed>;
      if constexpr (std::integral<From>) {
        fits = std::cmp_greater_equal(+value, +limits::min()) && std::cmp_less_equal(+value, +limits::max());
      } else {
        const double cut = std::trunc(wide.v);
        fits = isfinite(wide).v && cut >= static_cast<double>(limits::min()) && cut < std::ldexp(1.0, limits::digits);
      }
      to = static_cast<To>(convert<whole>(splat<1>(value)).v);
    } else {
      to = to_array(convert<To>(splat<1>(value)))[0];
      fits = !isfinite(wide).v || isfinite(convert<double>(splat<1>(to))).v;
    }
    if (fits) return {};
    return status::failure(errc::invalid_argument,
                           "scatter: the scalar %.20Lg does not fit the destination's type, %s of %zu bits",
                           static_cast<long double>(static_cast<computed_t<From>>(value)),
                           std::same_as<To, bool>   ? "a bool"
                           : std::is_unsigned_v<To> ? "an unsigned integer"
                           : integer<To>            ? "a signed integer"
                                                    : "a float",
                           8 * sizeof(To));
  }
}

// The shapes have passed check_scatter_shapes. Nothing overlaps, except that `out` may be `self`.
struct scatter_value_job {
  index_span extents, index_extents;
  int axis;
  strided self;
  strided index;  // signed, of 4 or 8 bytes
  strided out;
};

// Calls use(the driver, the executor that it is for). The scratch that it needs does not depend on addresses or on the
// executor, except that it may be less.
template <class Op, class T, class Use>
auto with_scatter_value(const scatter_value_job& given, T value, const executor_ref& executor, const Use& use) {
  using step = typename definition<Op>::step;
  using work = std::conditional_t<step::overwrites, T, computed_t<T>>;
  constexpr bool direct = std::same_as<work, T>;
  using reducer = plain_loop<step, work, !direct>;
  using cell_type = std::conditional_t<direct, direct_cell<reducer, false>, state_cell<reducer, work, false>>;
  using results_type = result_writer<reducer, true, value_writer<T>>;
  const cell_type cell{};
  const results_type results{};

  const int rank = static_cast<int>(given.extents.size());
  const auto wide_index = leaf_feed<input<index_t>>(given.index, rank);
  const auto narrow_index = leaf_feed<call<index_t, promoting<index_t>, input<std::int32_t>>>(given.index, rank);
  const auto values = feed_of<work>(to_expression(value), rank);
  const auto self = leaf_feed<input<T>>(given.self, rank);
  const auto old = leaf_feed<decltype(converted<work, converting>(input<T>{}))>(given.self, rank);
  const scatter_job job{.rule = {"scatter", given.axis, given.extents[static_cast<std::size_t>(given.axis)], false},
                        .extents = given.index_extents,
                        .index_extents = given.index_extents,
                        .out_extents = given.extents,
                        .outputs = {&given.out, 1},
                        .kernels = &slot_kernels_of<cell_type, 0, std::conditional_t<direct, void, results_type>>,
                        .cell = &cell,
                        .results = &results,
                        .index = given.index.size == 8 ? static_cast<const feed*>(&wide_index) : &narrow_index,
                        .values = &values,
                        .starts = {self.is(given.out, given.extents.size()) ? nullptr : &self},
                        .keeps = true,
                        .old = direct ? nullptr : &old};
  // Each thread would need states of its own.
  const executor_ref used = direct ? executor : executor_ref{};
  return use(scatter_driver<std::enable_if_t<element<T>, scatter_job>>(job, used.concurrency()), used);
}

// Enough for these shapes and strides at any addresses, in place or not, on any executor.
template <class Op, class T>
index_t scatter_value_scratch(scatter_value_job job) {
  std::byte other{};
  job.self.data = nullptr;
  index_t most = 0;
  for (std::byte* const out : {&other, job.self.data}) {
    job.out.data = out;
    most = std::max(most, with_scatter_value<Op>(job, T{}, {}, [](const auto& driver, const executor_ref& /*used*/) {
                      return driver.scratch_bytes();
                    }));
  }
  return most > 0 ? most + cache_line : 0;
}

// Checks the indices, copies `self` to `out` unless they are the same, and updates it. `scratch` has any alignment.
template <class Op, class T>
status scatter_value(const scatter_value_job& job, T value, std::byte* scratch, const executor_ref& executor) {
  scratch += -std::bit_cast<std::uintptr_t>(scratch) % cache_line;
  return with_scatter_value<Op>(job, value, executor, [&](const auto& driver, const executor_ref& used) {
    return driver.template run<T>(scratch, used);
  });
}

}  // namespace axfold::detail::inline AXFOLD_ISA
