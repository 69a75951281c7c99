// Vector tails must touch nothing outside a view, so the data here starts or ends at a page that faults.
#include <cstdint>
#include <cstring>

#include "support/guarded_buffer.hpp"
#include "support/property.hpp"

namespace {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;

constexpr index_t longest = 2200;  // Past two leaves of a row, and past two strips of columns.

template <class R>
bool is_zeros_then(support::wide last, const ax::tensor<R, 4>& result) {
  static const std::array<R, longest> zeros{};
  const auto others = static_cast<std::size_t>(result.size() - 1);
  return std::memcmp(result.data(), zeros.data(), others * sizeof(R)) == 0 &&
         support::widen(result.data()[others]) == last;
}

// Reduces a matrix of zeros whose last element is 1, against each guard page. The last output is then `last`.
template <class Op, class T, class... Options>
bool ends_in(support::wide last, const support::guarded_buffer& buffer, index_t rows, index_t columns, int axis,
             Options... options) {
  const index_t n = rows * columns;
  const std::vector<int> axes{2 + axis};
  bool right = true;
  for (T* data : {buffer.first<T>(), buffer.last<T>(n)}) {
    if (n > 0) data[n - 1] = static_cast<T>(1.0F);
    const ax::view<const T, 4> x(data, {1, 1, rows, columns});
    const auto result = ax::reduce<Op>(x, ax::along(axes), options...);
    if (n > 0) data[n - 1] = static_cast<T>(0.0F);
    if constexpr (requires { result.index; }) {
      right &= is_zeros_then(last, result.value);
      right &= result.index.data()[result.index.size() - 1] == (axis == 0 ? rows : columns) - 1;
    } else {
      right &= is_zeros_then(last, result);
    }
  }
  return right;
}

template <class Op, class T, class... Options>
void check_every_length(Options... options) {
  const support::guarded_buffer buffer(20 * longest * sizeof(T));
  INFO(__PRETTY_FUNCTION__);
  if constexpr (!std::is_same_v<Op, op::max> && !std::is_same_v<Op, op::min>)
    REQUIRE(ends_in<Op, T>(0, buffer, 1, 0, 1, options...));
  for (index_t n = 1; n <= longest; ++n) {
    CAPTURE(n);
    REQUIRE(ends_in<Op, T>(1, buffer, 1, n, 1, options...));
    if (n <= support::trials(longest)) REQUIRE(ends_in<Op, T>(1, buffer, 2, n, 0, options...));
    for (index_t rows = n <= 70 ? 1 : 35; rows <= (n <= 130 ? 35 : 0); ++rows) {
      CAPTURE(rows);
      REQUIRE(ends_in<Op, T>(1, buffer, rows, n, 1, options...));
      REQUIRE(ends_in<Op, T>(1, buffer, rows, n, 0, options...));
    }
  }
}

TEST_CASE("no length reads past its ends") {
  check_every_length<op::sum, float>();
  check_every_length<op::norm2, float>();
  check_every_length<op::max, float>();
  check_every_length<op::max, float>(ax::with_index);
  check_every_length<op::sum, double>();
  check_every_length<op::sum, ax::bfloat16>();
  check_every_length<op::max, ax::float16>(ax::with_index);
  check_every_length<op::sum, std::int8_t>();
  check_every_length<op::max, std::uint8_t>();
  check_every_length<op::sum_squares, std::int16_t>();
  check_every_length<op::norm2, std::complex<float>>();
}

TEST_CASE("no length reads past its mask, or past its last step") {
  const support::guarded_buffer values(4096 * sizeof(float)), flags(4096);
  std::fill_n(values.first<float>(), 4096, 1.0F);
  std::fill_n(flags.first<bool>(), 4096, true);
  const std::vector<int> axes{3};
  for (index_t n = 1; n <= 1100; ++n) {
    CAPTURE(n);
    const ax::view<const float, 4> dense(values.last<float>(n), {1, 1, 1, n});
    const ax::view<const bool, 4> mask(flags.last<bool>(n), {1, 1, 1, n});
    REQUIRE(*ax::reduce<op::sum>(dense, ax::along(axes), ax::where(mask)).data() == static_cast<float>(n));
    for (const index_t step : {2, 3, -1, -2}) {
      const index_t reach = (n - 1) * std::abs(step);
      const float* start = step > 0 ? values.last<float>(reach + 1) : values.first<float>() + reach;
      const ax::view<const float, 4> stepped(start, {1, 1, 1, n}, {0, 0, 0, step});
      REQUIRE(*ax::reduce<op::sum>(stepped, ax::along(axes)).data() == static_cast<float>(n));
    }
  }
}

// Element (layer, row, slice) is 1 in one row of each slice, which differs between neighbours, and else 0.
template <class T>
void check_small_middle_axes() {
  const support::guarded_buffer buffer(70 * 70 * 35 * sizeof(T));
  const std::vector<int> axes{2};
  for (const index_t layers : {2, 17, 70}) {
    for (const index_t rows : {2, 3, 7, 11, 32, 33, 70}) {
      for (index_t slices = 1; slices <= 35; ++slices) {
        CAPTURE(layers, rows, slices, sizeof(T));
        const index_t n = layers * rows * slices;
        const ax::view<T, 4> x(buffer.last<T>(n), {1, layers, rows, slices});
        std::fill_n(x.data(), n, T{0});
        std::vector<index_t> wanted;
        for (index_t i = 0; i < layers * slices; ++i) x(0, i / slices, wanted.emplace_back(i % rows), i % slices) = 1;
        const ax::view<const T, 4> input = x;
        const auto sums = ax::reduce<op::sum>(input, ax::along(axes));
        const auto best = ax::reduce<op::max>(input, ax::along(axes), ax::with_index);
        REQUIRE(std::count(sums.data(), sums.data() + sums.size(), 1) == layers * slices);
        REQUIRE(std::equal(wanted.begin(), wanted.end(), best.index.data()));
      }
    }
  }
}

TEST_CASE("a small middle axis reads nothing past its end, and keeps neighbouring slices apart") {
  check_small_middle_axes<float>();
  check_small_middle_axes<std::int8_t>();
}

// Enough rows for the widest register, with values that tell each from its neighbours.
template <class Op, class T>
void check_many_short_rows() {
  const support::guarded_buffer buffer(300 * 18 * sizeof(T));
  for (const index_t rows : {64, 127, 128, 129, 300}) {
    for (index_t n = 2; n <= 18; ++n) {
      CAPTURE(rows, n, sizeof(T));
      const ax::view<T, 4> x(buffer.last<T>(rows * n), {1, 1, rows, n});
      std::vector<int> wanted(static_cast<std::size_t>(rows));
      for (index_t i = 0; i < rows * n; ++i) {
        const auto value = static_cast<int>(i * i % 101);
        x.data()[i] = static_cast<T>(value);
        wanted[static_cast<std::size_t>(i / n)] += std::is_same_v<Op, op::sum> ? value : value * value;
      }
      const auto sums = ax::reduce<Op>(ax::view<const T, 4>(x), ax::along({3}));
      REQUIRE(std::equal(wanted.begin(), wanted.end(), sums.data(),
                         [](int a, auto b) { return a == static_cast<double>(b); }));
    }
  }
}

TEST_CASE("many short rows keep their elements apart") {
  check_many_short_rows<op::sum, std::int8_t>();
  check_many_short_rows<op::sum_squares, std::int16_t>();
  check_many_short_rows<op::sum, float>();
  check_many_short_rows<op::sum, double>();
}

TEST_CASE("sums of the largest integers overflow no lane") {
  const auto check = [&]<class T>(T value) {
    const std::vector<T> data(3 * 70'000, value);
    for (const index_t columns : {1, 3, 35, 2079}) {
      const index_t rows = std::ssize(data) / columns;
      const ax::view<const T, 4> x(data.data(), {1, 1, rows, columns});
      CAPTURE(columns, value);
      REQUIRE(std::cmp_equal(*ax::reduce<op::sum>(x, ax::along({2})).data(), rows * value));
      REQUIRE(std::cmp_equal(*ax::reduce<op::sum>(x, ax::along({3})).data(), columns * value));
    }
  };
  check(std::uint8_t{255});
  check(std::int8_t{-128});
  check(std::int8_t{127});
  for (const std::int32_t value : {INT32_MIN, -1, INT32_MAX}) check(value);
}

TEST_CASE("a row's bits depend neither on the other rows nor on their number") {
  support::generator random(1);
  const std::vector<int> axes{3};
  const auto check = [&]<class Op>(Op, auto... options) {
    for (const index_t n : {2, 3, 5, 6, 7, 8, 13, 16, 18, 19, 31, 40, 64, 65, 200, 1024, 1025, 5000}) {
      // Row 20 overflows, which sends its neighbours in a block down the slow path too.
      const support::strided<float> x(support::row_major({1, 1, 37, n}), 0, [&](const support::index4& i) {
        return i[2] == 20 ? 3e38F : static_cast<float>(random.signed_unit());
      });
      const auto together = ax::reduce<Op>(x.input(), ax::along(axes), options...);
      for (index_t row = 0; row < 37; ++row) {
        const ax::view<const float, 4> alone(&x[{0, 0, row, 0}], {1, 1, 1, n});
        CAPTURE(n, row, __PRETTY_FUNCTION__);
        REQUIRE(*ax::reduce<Op>(alone, ax::along(axes), options...).data() == together(0, 0, row, 0));
      }
    }
  };
  check(op::sum{});
  check(op::mean{});
  check(op::norm2{});
  check(op::prod{});
  check(op::var{}, op::var{});
}

}  // namespace
