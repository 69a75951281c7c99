// What all_reduce and reduce_to compute.
#include "ranks.hpp"

#include <cmath>
#include <complex>
#include <limits>
#include <numeric>

namespace ranks {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

// Rank r holds values[r] at each of `small` places. Returns the result, which must be the same at all of them.
template <class Op, class Out, class T, class... Options>
Out combined(const member& self, const std::vector<T>& values, const Options&... options) {
  ax::tensor<T, 1> x({small});
  ax::tensor<Out, 1> out({small});
  std::fill_n(x.data(), small, values[static_cast<std::size_t>(self.rank)]);
  ax::all_reduce<Op>(self.comm, x, ax::into(out), options...);
  expect(std::ranges::equal(std::as_bytes(std::span(out.data(), small - 1)),
                            std::as_bytes(std::span(out.data() + 1, small - 1))),
         "depends on the place");
  return out(0);
}

bool is_near(double value, double right) { return std::abs(value - right) <= 1e-6 * std::abs(right); }

}  // namespace

TEST_CASE("sums have the bits of a plain loop over the ranks, at any length") {
  on({1, 2, 3, 5, 9, 64}, [](member& self) {
    for (const index_t count :
         std::initializer_list<index_t>{0, 1, 3, 64, 65, 1024, 1025, 4096, 4097, self.size < 64 ? large : 20'011}) {
      const auto right = plain_sums(self.size, count);
      auto x = samples(self.rank, count);
      std::vector<float> out(x.size());
      ax::all_reduce<op::sum>(self.comm, x, ax::into(out));
      expect(same_bits(out, right) && same_bits(x, samples(self.rank, count)), std::to_string(count));
      ax::all_reduce<op::sum>(self.comm, x);
      expect(same_bits(x, right), std::to_string(count));
    }
  });
}

TEST_CASE("reduce_to writes the root's output and nothing else") {
  on({1, 2, 3, 5, 9}, [](member& self) {
    for (const index_t count : {small, large}) {
      const auto own = samples(self.rank, count), right = plain_sums(self.size, count);
      const int root = self.size - 1;
      auto x = own;
      std::vector<float> out(x.size(), 7), none;
      ax::reduce_to<op::sum>(self.comm, root, x, ax::into(out));
      expect(same_bits(out, self.rank == root ? right : std::vector<float>(x.size(), 7)));
      ax::reduce_to<op::sum>(self.comm, 0, x, ax::into(self.rank == 0 ? out : none));
      expect(same_bits(x, own) && (self.rank != 0 || same_bits(out, right)));
      ax::reduce_to<op::sum>(self.comm, root, x);
      expect(same_bits(x, self.rank == root ? right : own));
    }
  });
}

TEST_CASE("every op combines the ranks") {
  on({3}, [](member& self) {
    const std::vector<float> x = {1, -4, 3};
    expect(combined<op::prod, float>(self, x) == -12);
    expect(combined<op::min, float>(self, x) == -4);
    expect(combined<op::max, float>(self, x) == 3);
    expect(combined<op::amax, float>(self, x) == 4);
    expect(combined<op::mean, float>(self, std::vector<float>{1, 2, 6}) == 3);
    expect(combined<op::norm1, float>(self, x) == 8);
    expect(combined<op::sum_squares, float>(self, x) == 26);
    expect(is_near(combined<op::norm2, float>(self, x), std::sqrt(26.0)));
    expect(is_near(combined<op::norm_lp, float>(self, x, op::norm_lp{.p = 3}), std::cbrt(92.0)));
    expect(is_near(combined<op::norm_lp_max, float>(self, x, op::norm_lp_max{.eps = 100}), 10));
    expect(is_near(combined<op::norm_lp_sum, float>(self, x, op::norm_lp_sum{.eps = 10}), 6));
    expect(is_near(combined<op::norm_lp_power_p_max, float>(self, x), 26));
    expect(is_near(combined<op::norm_lp_power_p_sum, float>(self, x, op::norm_lp_power_p_sum{.p = 1, .eps = 2}), 10));
    expect(is_near(combined<op::var, float>(self, x, op::var{.ddof = 1}), 13));
    expect(is_near(combined<op::stddev, float>(self, x), std::sqrt(26.0 / 3)));
    expect(is_near(combined<op::logsumexp, float>(self, x), std::log(std::exp(1.0) + std::exp(-4.0) + std::exp(3.0))));
    expect(combined<op::count, index_t>(self, x) == 3);
    expect(combined<op::any, bool>(self, std::vector<bool>{false, true, false}));
    expect(!combined<op::all, bool>(self, std::vector<bool>{true, true, false}));
  });
}

TEST_CASE("many has an output for each op, and an index names the rank") {
  on({1, 3, 9}, [](member& self) {
    for (const index_t count : {small, index_t{20'011}}) {
      const auto x = samples(self.rank, count);
      std::vector<float> least(x.size()), most(x.size());
      std::vector<std::int16_t> who(x.size());
      ax::all_reduce<op::many<op::min, op::max>>(self.comm, x, ax::into(least, most));
      ax::all_reduce<op::max>(self.comm, x, ax::index_only, ax::into(who));
      bool right = true;
      for (std::size_t i = 0; i < x.size(); ++i) {
        std::vector<float> all(static_cast<std::size_t>(self.size));
        for (int rank = 0; float& value : all) value = sample(rank++, static_cast<index_t>(i));
        right = right && least[i] == std::ranges::min(all) && most[i] == std::ranges::max(all) &&
                who[i] == std::ranges::max_element(all) - all.begin();
      }
      expect(right);
    }
  });
}

TEST_CASE("NaN and zeros follow reduce") {
  on({5}, [](member& self) {
    const std::vector<float> holed = {0, 1, not_a_number, 3, 2};
    expect(std::isnan(combined<op::max, float>(self, holed)));
    expect(std::isnan(combined<op::sum, float>(self, holed)));
    expect(combined<op::max, float>(self, holed, ax::nan::omit) == 3);
    expect(combined<op::sum, float>(self, holed, ax::nan::omit) == 6);
    expect(combined<op::mean, float>(self, holed, ax::nan::omit) == 1.5F);
    expect(std::isnan(combined<op::max, float>(self, std::vector(5, not_a_number), ax::nan::omit)));
    expect(!std::signbit(combined<op::max, float>(self, std::vector{-0.0F, 0.0F, -0.0F, -0.0F, -0.0F})));
    expect(std::signbit(combined<op::min, float>(self, std::vector{0.0F, -0.0F, 0.0F, 0.0F, 0.0F})));
  });
}

TEST_CASE("any byte but 0 is true on a rank") {
  on({2}, [](member& self) {
    std::vector<std::uint8_t> raw(small, self.rank == 0 ? 128 : 2);
    const ax::view<bool, 1> x(reinterpret_cast<bool*>(raw.data()), {small});
    ax::all_reduce<op::all>(self.comm, x);
    expect(std::ranges::count(raw, 1) == small);
  });
}

TEST_CASE("the working type has reduce's range") {
  on({2}, [](member& self) {
    expect(is_near(combined<op::norm2, float>(self, std::vector{3e20F, 4e20F}), 5e20));
    expect(is_near(combined<op::norm2, float>(self, std::vector{3e-25F, 4e-25F}), 5e-25));
    expect(combined<op::mean, float>(self, std::vector{2e38F, 2e38F}) == 2e38F);
    expect(combined<op::sum, std::int64_t>(self, std::vector<std::int32_t>{2147483647, 1}) == 2147483648);
    expect(combined<op::mean, double>(self, std::vector{1e308, 1e308}) == 1e308);
    expect(combined<op::stddev, double>(self, std::vector{3e200, -3e200}) == 3e200);
    expect(combined<op::mean, std::int64_t>(self, std::vector{INT64_MAX, INT64_MAX - 2}) == INT64_MAX - 1);
    expect(combined<op::var, double>(self, std::vector{INT64_MAX, INT64_MAX - 2}) == 1);
  });
  on({3}, [](member& self) {
    expect(combined<op::sum, float>(self, std::vector{0x1p30F, 1.0F, -0x1p30F}, ax::accumulate_as<double>) == 1);
    expect(combined<op::sum, double>(self, std::vector{0x1p60, 1.0, -0x1p60}, ax::compensated) == 1);
    expect(combined<op::prod, float>(self, std::vector{1e30F, 1e30F, 0.0F}) == 0);
  });
}

namespace {

// 1 + 2 + 3 + 4 + 5, in place.
template <class T>
void expect_sum_of(const member& self) {
  std::vector<T> x(small, static_cast<T>(static_cast<float>(self.rank + 1)));
  ax::all_reduce<op::sum>(self.comm, x);
  expect(std::ranges::count(x, static_cast<T>(15.0F)) == small);
}

}  // namespace

TEST_CASE("every element type is summed in place") {
  on({5}, [](member& self) {
    [&]<class... T>(std::tuple<T...>*) {
      (expect_sum_of<T>(self), ...);
    }(static_cast<
        std::tuple<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t,
                   std::uint64_t, ax::float16, ax::bfloat16, double, std::complex<float>, std::complex<double>>*>(
        nullptr));
    bool flag = self.rank == 3;
    ax::all_reduce<op::sum>(self.comm, flag);
    expect(flag);
  });
}

TEST_CASE("in place the result is converted once: integers wrap, and an output saturates") {
  on({2}, [](member& self) {
    std::vector<std::int8_t> x(small, 100), out(small);
    ax::all_reduce<op::sum>(self.comm, x, ax::into(out));
    expect(std::ranges::count(out, 127) == small);
    ax::all_reduce<op::sum>(self.comm, x);
    expect(std::ranges::count(x, -56) == small);
    std::int16_t factor = 300;
    ax::all_reduce<op::prod>(self.comm, factor);
    expect(factor == 90'000 - 65'536);
    std::int8_t half = static_cast<std::int8_t>(self.rank + 2);
    ax::all_reduce<op::mean>(self.comm, half);
    expect(half == 2);
    half = -128;
    ax::all_reduce<op::amax>(self.comm, half);
    expect(half == 127);
  });
  on({3}, [](member& self) {
    ax::bfloat16 x(self.rank == 0 ? 256.0F : 1.0F);  // 256 + 1 is 256 in bfloat16.
    ax::all_reduce<op::sum>(self.comm, x);
    expect(x == 258.0F);
  });
}

TEST_CASE("strided operands pair up by position, and nothing between their elements changes") {
  on_any_size([](member& self) {
    for (const index_t rows : {index_t{5}, index_t{40'001}}) {
      auto matrix = samples(self.rank, rows * 3), right = matrix;
      const auto sums = plain_sums(self.size, rows * 3);
      for (std::size_t i = 1; i < right.size(); i += 3) right[i] = sums[i];
      ax::all_reduce<op::sum>(self.comm, ax::chip<1>(ax::view<float, 2>(matrix.data(), {rows, 3}), 1));
      expect(same_bits(matrix, right));

      // Odd ranks store their operand by columns, and all write their output backwards.
      std::vector<float> storage(matrix.size()), out(matrix.size());
      const ax::view<float, 2> x(storage.data(), {rows, 3},
                                 {self.rank % 2 == 1 ? 1 : 3, self.rank % 2 == 1 ? rows : 1});
      for (index_t i = 0; i < rows * 3; ++i) x(i / 3, i % 3) = sample(self.rank, i);
      ax::all_reduce<op::sum>(self.comm, x, ax::into(ax::view<float, 2>(&out.back(), {rows, 3}, {-3, -1})));
      std::ranges::reverse(out);
      expect(same_bits(out, sums));
    }
  });
}

TEST_CASE("an operand may be an expression or a number") {
  on_any_size([](member& self) {
    const index_t rows = 301, columns = 499;
    std::vector<float> row(columns), column(rows);
    std::iota(row.begin(), row.end(), static_cast<float>(self.rank));
    std::iota(column.begin(), column.end(), 1.0F);
    ax::tensor<float, 2> out({rows, columns});
    ax::all_reduce<op::max>(self.comm, ax::new_axis<1>(column) * row, ax::into(out));
    bool right = true;
    for (index_t i = 0; i < out.size(); ++i) {
      const index_t product = (i / columns + 1) * (i % columns + self.size - 1);
      right = right && out.data()[i] == static_cast<float>(product);
    }
    expect(right);
    std::int64_t count = 0;
    ax::all_reduce<op::sum>(self.comm, 1, ax::into(count));
    expect(count == self.size);
  });
}

TEST_CASE("an operand may hold a deferred reduction, which a batch computes at each run") {
  on_any_size([](member& self) {
    ax::tensor<float, 2> x({2, 3});
    std::vector<float> out(3);
    ax::batch calls(self.comm);
    calls.all_reduce<op::sum>(ax::sum<0>(x, ax::defer), ax::into(out));
    for (const float value : {1.0F, 5.0F}) {
      std::fill_n(x.data(), x.size(), value);
      calls.run();
      expect(out == std::vector(3, 2 * value * static_cast<float>(self.size)));
    }
  });
}

namespace {

// Reads the ranks' values as the digits of a number, so any other order shows.
struct digits {
  struct state {
    std::uint64_t value, scale;
  };

  std::uint64_t base = 10;

  [[nodiscard]] static state identity() { return {0, 1}; }
  [[nodiscard]] state lift(std::uint64_t digit) const { return {digit, base}; }
  [[nodiscard]] static state combine(state a, state b) { return {a.value * b.scale + b.value, a.scale * b.scale}; }
  [[nodiscard]] static std::uint64_t finish(state all) { return all.value; }
};

}  // namespace

TEST_CASE("a user's op sees the ranks in order, and its parameters must agree") {
  on({1, 2, 3, 5, 9, 64}, [](member& self) {
    std::uint64_t right = 0;
    for (int rank = 0; rank < self.size; ++rank) right = right * 7 + static_cast<std::uint64_t>(rank);
    for (const index_t count : {index_t{1}, index_t{5000}}) {
      std::vector x(static_cast<std::size_t>(count), static_cast<std::uint64_t>(self.rank));
      ax::all_reduce<digits>(self.comm, x, digits{7});
      expect(std::ranges::count(x, right) == count);
      if (self.size == 1) continue;
      expect_error(errc::collective_mismatch, {"parameter 7", "parameter 8"},
                   [&] { ax::all_reduce<digits>(self.comm, x, digits{self.is_last() ? 8U : 7U}); });
    }
  });
}

TEST_CASE("the arrays and enums of a user's op are compared, but not its padding or addresses") {
  enum class mode : char { near, far };
  struct padded {
    mode kind;
    double weights[9];
  };
  struct listed {
    std::vector<float> weights;
  };
  struct pointing {
    const int* table;
  };
  const auto digest = [](const auto& user_op) {
    ax::detail::comm::statement terms;
    ax::detail::comm::add_parameters(terms, user_op);
    return terms.digest();
  };
  padded same;
  std::memset(&same, 0xff, sizeof same);
  same.kind = mode::near;
  std::ranges::fill(same.weights, 0);
  CHECK(digest(same) == digest(padded{}));
  CHECK(digest(same) != digest(padded{mode::far, {}}));
  same.weights[8] = 1;
  CHECK(digest(same) != digest(padded{}));
  CHECK(digest(listed{{1, 2}}) != digest(listed{{1, 3}}));
  const int tables[2] = {};
  CHECK(digest(pointing{&tables[0]}) == digest(pointing{&tables[1]}));
}

TEST_CASE("a sum does not depend on whether its neighbours overflow") {
  on({3}, [](member& self) {
    for (const bool overflows : {false, true}) {
      auto x = samples(self.rank, small), right = plain_sums(self.size, small);
      x[0] = -0.0F;
      right[0] = 0;
      if (overflows) x[1] = self.is_last() ? -3e38F : 3e38F;
      if (overflows) right[1] = 3e38F;
      ax::all_reduce<op::sum>(self.comm, x);
      expect(same_bits(x, right));
    }
  });
}

TEST_CASE("an output that overlaps the input gets what a separate one would") {
  on_any_size([](member& self) {
    for (const index_t count : {small, large}) {
      auto x = samples(self.rank, count + 1);
      ax::all_reduce<op::sum>(self.comm, ax::view<float, 1>(x.data(), {count}),
                              ax::into(ax::view<float, 1>(&x[1], {count})));
      x.erase(x.begin());
      expect(same_bits(x, plain_sums(self.size, count)));
    }
  });
}

TEST_CASE("a message may pass 2^31 bytes", "[huge]") {
  on({2}, [](member& self) {
    std::vector<std::int64_t> x((std::size_t{1} << 28) + 9);
    std::iota(x.begin(), x.end(), self.rank);
    ax::all_reduce<op::sum>(self.comm, x);
    std::int64_t right = -1;
    expect(std::ranges::all_of(x, [&](std::int64_t value) { return value == (right += 2); }));
  });
}

}  // namespace ranks
