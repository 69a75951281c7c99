// The kernels that only exact ops may take: whole lines of a crop, narrow lanes for bytes, and an early end.
#include <axfold/parallel.hpp>

#include <numeric>

#include "support/guarded_buffer.hpp"
#include "support/property.hpp"

namespace images {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;
using byte = std::uint8_t;

// Channels of pixels in rows that have a pitch. The last pixel touches a guard page.
template <class T>
struct crop {
  crop(support::generator& random, index_t height, index_t width, index_t channels, bool extreme)
      : pitch(width * channels + random.between(1, 9)),
        count((height - 1) * pitch + width * channels),
        memory(static_cast<std::size_t>(count)),
        pixels(memory.last<T>(count), {height, width, channels}, {pitch, channels, 1}) {
    for (T& each : std::span(memory.last<T>(count), static_cast<std::size_t>(count)))
      each = static_cast<T>(extreme ? (std::is_signed_v<T> ? 128 : 255) : random.between(0, 255));
  }

  index_t pitch, count;
  support::guarded_buffer memory;
  ax::view<const T, 3> pixels;
};

template <class T>
void check_crops(std::uint64_t seed) {
  support::generator random(seed);
  ax::thread_pool pool(2);
  for (int trial = 0; trial < support::trials(60); ++trial) {
    const index_t channels = random.one_in(8) ? 40 : random.between(1, 4);
    const index_t width = random.between(1, trial % 10 == 0 ? 20'000 : trial % 2 == 0 ? 3000 : 70);
    const index_t height = random.between(1, 2 + 300'000 / width / channels);
    const crop<T> a(random, height, width, channels, trial % 7 == 0), b(random, height, width, channels, false);
    const auto [means, variances] = ax::reduce<op::many<op::mean, op::var>, ax::axes<0, 1>>(a.pixels, ax::on(pool));
    const auto distances = ax::sum<0, 1>(ax::abs(a.pixels - b.pixels), ax::on(pool));
    const auto least = ax::min<0, 1>(a.pixels * b.pixels - a.pixels);
    const auto of_pixels = ax::sum<2>(ax::abs(a.pixels - b.pixels));
    static_assert(std::same_as<decltype(distances), const ax::tensor<std::int64_t, 1>>);
    static_assert(std::same_as<decltype(least), const ax::tensor<int, 1>>);
    CAPTURE(trial, height, width, channels);
    for (index_t c = 0; c < channels; ++c) {
      index_t sum = 0, squares = 0, distance = 0, lowest = INT64_MAX;
      for (index_t i = 0; i < height * width; ++i) {
        const index_t x{a.pixels(i / width, i % width, c)}, y{b.pixels(i / width, i % width, c)};
        sum += x, squares += x * x, distance += std::abs(x - y), lowest = std::min(lowest, x * y - x);
      }
      const auto n = static_cast<long double>(height * width);
      const long double variance = static_cast<long double>(height * width * squares - sum * sum) / n / n;
      REQUIRE(means(c) == static_cast<double>(sum) / static_cast<double>(n));
      REQUIRE(std::abs(variances(c) - variance) <= 1e-15L * variance);
      REQUIRE(distances(c) == distance);
      REQUIRE(least(c) == lowest);
    }
    index_t last = 0;
    for (index_t c = 0; c < channels; ++c)
      last += std::abs(a.pixels(height - 1, width - 1, c) - b.pixels(height - 1, width - 1, c));
    REQUIRE(of_pixels(height - 1, width - 1) == last);
  }
}

TEST_CASE("statistics and expressions of bytes are exact on any crop") {
  check_crops<byte>(1);
  check_crops<std::int8_t>(2);
}

TEST_CASE("a product of narrow values wraps as that of their own type") {
  const std::vector<byte> high(8, 255), low(8, 0);
  std::uint64_t wrapped = 1;
  for (int i = 0; i < 8; ++i) wrapped *= 255;
  CHECK(ax::prod(ax::abs(ax::as_view(high) - low)) == static_cast<std::int64_t>(wrapped));
}

TEST_CASE("arithmetic on any two bytes is stored by its true value") {
  const auto values = ax::eval(ax::cast<byte>(ax::iota(256)));
  const auto a = ax::new_axis<1>(values);
  ax::tensor<byte, 2> sums({256, 256});
  ax::tensor<std::int8_t, 2> distances({256, 256});
  ax::assign(sums, a + values);
  ax::assign(distances, ax::abs(a - values));
  const auto products = ax::eval(a * values - a);
  static_assert(std::same_as<decltype(products), const ax::tensor<int, 2>>);
  bool same = true;
  for (int i = 0; i < 256; ++i) {
    for (int j = 0; j < 256; ++j) {
      same &= sums(i, j) == std::min(i + j, 255) && distances(i, j) == std::min(std::abs(i - j), 127);
      same &= products(i, j) == i * j - i;
    }
  }
  CHECK(same);
}

TEST_CASE("a mean of narrow integers is rounded once") {
  // Each slice is one step from a tie, or on it.
  for (const index_t n : {2, 6, 100, 256, 258, 510, 16'384}) {
    ax::tensor<byte, 2> bytes({40, n});
    ax::tensor<std::int16_t, 2> words({40, n});
    const auto highs = [n](index_t row) { return n / 2 + row % 3 - 1; };
    for (index_t i = 0; i < bytes.size(); ++i) {
      const int step = i % n < highs(i / n) ? 1 : 0;
      bytes.data()[i] = static_cast<byte>(253 + i / n % 2 + step);
      words.data()[i] = static_cast<std::int16_t>(32'766 + step);
    }
    std::vector<byte> rounded(40);
    std::vector<float> means(40);
    ax::mean<1>(bytes, ax::into(rounded));
    ax::mean<1>(words, ax::into(means));
    for (index_t row = 0; row < 40; ++row) {
      const double share = static_cast<double>(highs(row)) / static_cast<double>(n);
      CAPTURE(n, row);
      REQUIRE(rounded.data()[row] == std::nearbyint(static_cast<double>(253 + row % 2) + share));
      REQUIRE(means.data()[row] == static_cast<float>(32'766 + share));
    }
  }
}

TEST_CASE("short rows with gaps are closed up whole") {
  support::generator random(3);
  for (index_t length = 2; length < 17; ++length) {
    const crop<byte> x(random, random.between(1, 5000), 1, length, false);
    const auto rows = ax::sum<1, 2>(x.pixels);
    bool same = true;
    for (index_t i = 0; i < rows.size(); ++i)
      same &= rows(i) == std::accumulate(&x.pixels(i, 0, 0), &x.pixels(i, 0, 0) + length, 0U);
    CAPTURE(length, x.pitch, rows.size());
    REQUIRE(same);
  }
}

template <class T>
void check_byte_rows(std::uint64_t seed) {
  support::generator random(seed);
  for (index_t length = 15; length < 700; length += length < 70 ? 1 : 29) {
    const crop<T> x(random, random.between(1, 150), 1, length, length % 5 == 0);
    const auto rows = ax::chip<1>(x.pixels, 0);
    const auto sums = ax::sum<1>(rows);
    const auto lows = ax::min<1>(rows);
    bool same = true;
    for (index_t i = 0; i < sums.size(); ++i) {
      const T* const row = &rows(i, 0);
      const index_t sum = std::accumulate(row, row + length, index_t{0});
      const T low = *std::min_element(row, row + length);
      same &= std::cmp_equal(sums(i), sum) && lows(i) == low;
      same &= std::cmp_equal(ax::sum(ax::chip<0>(rows, i)), sum) && ax::min(ax::chip<0>(rows, i)) == low;
    }
    CAPTURE(length, x.pitch, sums.size());
    REQUIRE(same);
  }
}

TEST_CASE("rows of bytes are read in whole registers, and no further") {
  check_byte_rows<byte>(4);
  check_byte_rows<std::int8_t>(5);
}

TEST_CASE("any and all stop once they know") {
  // All but the first mebibyte lies in memory that faults.
  const index_t readable = index_t{1} << 20;
  const support::guarded_buffer memory(16 * readable);
  mprotect(memory.first<byte>() + readable, 15 * readable, PROT_NONE);
  const ax::view<byte, 1> line(memory.first<byte>(), {16 * readable});
  const auto columns = ax::reshape(line, -1, 4);
  CHECK(!ax::reduce<op::all>(line));
  for (index_t c = 0; c < 4; ++c) columns(10'000 * c, c) = 1;
  CHECK(ax::reduce<op::any>(line));
  CHECK(ax::reduce<op::all>(ax::reduce<op::any, ax::axes<0>>(columns)));
}

TEST_CASE("any finds one element wherever it is") {
  for (const index_t n : {40, 3000, 70'000}) {
    ax::tensor<byte, 2> x({3, n});
    for (index_t at = 0; at < n; at += 1 + at / 3 * (at < n - 40 ? 1 : 0)) {
      x(1, at) = x(2, 0) = 1;
      const auto found = ax::reduce<op::any, ax::axes<1>>(x);
      CAPTURE(n, at);
      REQUIRE((!found(0) && found(1) && found(2) && ax::reduce<op::any>(ax::chip<0>(x, 1))));
      x(1, at) = 0;
    }
  }
}

}  // namespace images
