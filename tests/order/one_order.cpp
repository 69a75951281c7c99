// A slice's bits depend on its own elements alone, and a sum's are those of the order that the manual states.

#include <axfold/parallel.hpp>
#include <cstring>
#include <numeric>

#include "support/order_model.hpp"
#include "support/property.hpp"

namespace {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;
using support::index4;

// A sum that keeps floats between blocks too.
template <bool OnPacks>
struct float_sum {
  static constexpr bool takes_packs = OnPacks;

  template <class V>
  V identity() const {
    return 0;
  }
  auto lift(auto x) const { return x; }
  auto combine(auto a, auto b) const { return a + b; }
  auto finish(auto sum) const { return sum; }
};

// Of many sizes, so that nearly any other order rounds differently.
float uneven(support::generator& random) {
  return std::ldexp(static_cast<float>(random.signed_unit()), static_cast<int>(random.between(-6, 6)));
}

// The reduced axes from the outermost in memory to the innermost, after the kept ones.
std::array<std::size_t, 4> axes_by_pitch(const support::layout& shape, const index4& reduced) {
  std::array<std::size_t, 4> order{0, 1, 2, 3};
  const auto pitch = [&](std::size_t axis) {
    return std::pair(reduced[axis] == 1 || shape.strides[axis] == 0 ? INT64_MAX : std::abs(shape.strides[axis]), ~axis);
  };
  std::ranges::sort(order, std::greater{}, pitch);
  return order;
}

template <class Op, class Total, bool Masked = false>
void check_against_model(std::uint64_t seed) {
  support::generator random(seed);
  ax::thread_pool pool(3);
  for (int trial = 0; trial < support::trials(240); ++trial) {
    const index4 extents = support::random_extents(random, support::trials(trial % 6 == 0 ? 400'000 : 30'000));
    const std::vector<int> axes = support::random_axes(random);
    const support::strided<float> x(support::random_layout(random, extents), 1e9F, [&](const index4&) {
      return Masked && random.one_in(5) ? std::numeric_limits<float>::quiet_NaN() : uneven(random);
    });
    using policy = std::conditional_t<Masked, ax::nan::omit_t, ax::nan::propagate_t>;
    ax::thread_pool alone(1);
    const auto got = ax::reduce<Op>(x.input(), ax::along(axes), policy{}, ax::on(trial % 2 == 0 ? pool : alone));

    const auto [kept, reduced] = support::split_extents(extents, axes);
    const auto order = axes_by_pitch(x.shape, reduced);
    const index4 walked{reduced[order[0]], reduced[order[1]], reduced[order[2]], reduced[order[3]]};
    const float* result = got.data();
    std::vector<float> terms;
    bool same = true;
    support::for_each_position(kept, [&](const index4& slice) {
      terms.clear();
      support::for_each_position(walked, [&](const index4& step) {
        index4 at = slice;
        for (std::size_t i = 0; i < 4; ++i) at[order[i]] += step[i];
        terms.push_back(std::isnan(x[at]) ? 0 : x[at]);
      });
      same &= *result++ == static_cast<float>(support::add_in_order<Total>(terms));
    });
    CAPTURE(trial, x.shape, axes);
    REQUIRE(same);
  }
}

TEST_CASE("sums follow the stated order in any layout, on any threads") {
  check_against_model<op::sum, double>(1);
  check_against_model<op::sum, double, true>(2);
  check_against_model<float_sum<true>, float>(3);
  check_against_model<float_sum<false>, float>(4);
}

TEST_CASE("columns whose rows collide in the cache are folded in passes, to the same results") {
  support::generator random(7);
  for (const index_t pitch : {64, 512, 1024, 2048}) {
    for (const index_t n : {5, 9, 13, 16, 17, 64, 90, 128, 150, 300, 530}) {
      const index_t layers = random.between(1, 2), columns = pitch == 64 ? 64 : random.between(16, 50);
      const index_t size = layers * n * pitch;
      std::vector<float> values(static_cast<std::size_t>(2 * size));
      std::ranges::generate(values, [&] { return std::round(uneven(random) * 4) / 3; });
      const auto part = [&](index_t first) {
        return ax::view<const float, 4>(values.data() + first, {1, layers, n, columns}, {0, n * pitch, pitch, 1});
      };
      const auto x = part(0), y = part(size);
      const auto dots = ax::sum<2>(x * y);
      const auto places = ax::argmax<2>(x * y);
      bool same = true;
      for (index_t i = 0; i < layers * columns; ++i) {
        const index_t layer = i / columns, column = i % columns;
        std::vector<float> terms(static_cast<std::size_t>(n));
        for (index_t k = 0; k < n; ++k) terms.data()[k] = x(0, layer, k, column) * y(0, layer, k, column);
        same &= dots(0, layer, column) == static_cast<float>(support::add_in_order<double>(terms));
        same &= places(0, layer, column) == std::ranges::max_element(terms) - terms.begin();
      }
      CAPTURE(pitch, n, layers, columns);
      REQUIRE(same);
    }
  }
}

const std::vector<index_t> lengths{1,   2,   3,   15,  16,  17,  18,   31,   32,     33,     49,     127,    128,
                                   129, 143, 144, 256, 257, 300, 1000, 4096, 16'384, 16'385, 16'400, 16'401, 50'000};

// One slice of n elements along axis 2: alone, in rows and columns, padded, stepped, reversed and among layers.
std::vector<support::layout> layouts_of(index_t n) {
  std::vector<support::layout> all{{{1, 1, n, 1}, {0, 0, 2, 0}, 0, 2 * n},
                                   {{1, 1, n, 1}, {0, 0, -1, 0}, n - 1, n},
                                   {{1, 20, n, 1}, {0, n + 1, 1, 0}, 0, 20 * (n + 1)},
                                   {{1, 1, n, 3}, {0, 0, 8, 1}, 0, 8 * n},
                                   {{1, 1, n, 35}, {0, 0, 36, 1}, 0, 36 * n}};
  for (const index4& e :
       {index4{1, 1, n, 1}, {1, 35, n, 1}, {1, 1, n, 3}, {1, 18, n, 2}, {1, 2, n, 16}, {1, 1, n, 150}}) {
    if (support::product(e) <= support::trials(1'000'000)) all.push_back(support::row_major(e));
  }
  return all;
}

template <class T>
bool same_bits(const T& a, const T& b) {
  return std::memcmp(&a, &b, sizeof(T)) == 0;  // NOLINT(bugprone-suspicious-memory-comparison)
}

// The neighbours of the slice hold numbers that send their own blocks down each slow road.
template <class Op, class T, class... Parameters>
void check_same_everywhere(Parameters... parameters) {
  support::generator random(5);
  const std::vector<int> axes{2};
  const T hard[] = {0, std::numeric_limits<T>::max(), std::numeric_limits<T>::min(),
                    std::numeric_limits<T>::quiet_NaN()};
  for (const index_t n : lengths) {
    if (n > support::trials(std::is_same_v<Op, op::sum> ? 66'000 : 50'000)) continue;
    std::vector<T> values(static_cast<std::size_t>(n));
    const T offset = static_cast<T>(random.between(0, 1));
    for (T& value : values)
      value = std::is_same_v<Op, op::prod> ? 1 + uneven(random) / 1000 : offset + uneven(random) / 3;
    const auto first =
        ax::reduce<Op>(ax::reshape(std::as_const(values), 1, 1, n, 1), ax::along(axes), parameters...)(0, 0, 0, 0);
    CAPTURE(__PRETTY_FUNCTION__, n);

    for (const support::layout& shape : layouts_of(n)) {
      const index_t row = shape.extents[1] / 2, column = shape.extents[3] / 2;
      const support::strided<T> x(shape, 1e9F, [&](const index4& i) {
        return i[1] == row && i[3] == column ? values[static_cast<std::size_t>(i[2])] : hard[(i[1] + i[3]) % 4];
      });
      CAPTURE(shape);
      REQUIRE(same_bits(ax::reduce<Op>(x.input(), ax::along(axes), parameters...)(0, row, 0, column), first));
      const support::strided<T> alike(shape, 1e9F,
                                      [&](const index4& i) { return values[static_cast<std::size_t>(i[2])]; });
      REQUIRE(same_bits(ax::reduce<Op>(alike.input(), ax::along(axes), parameters...)(0, row, 0, column), first));
    }

    for (const index_t width : {1, 3, 20}) {
      const support::strided<T> x(support::row_major({1, 1, n + 45, width}), 0, [&](const index4& i) {
        return i[2] >= 5 && i[2] < n + 5 && i[3] == 0 ? values[static_cast<std::size_t>(i[2] - 5)] : hard[i[2] / 5 % 4];
      });
      const std::vector<index_t> offsets{0, 5, n + 5, n + 5, n + 45};
      CAPTURE(width);
      REQUIRE(same_bits(ax::segment_reduce<Op, 2>(x.input(), offsets, parameters...)(0, 0, 1, 0), first));
    }
  }
}

TEST_CASE("the same numbers give the same bits as a row, a column or a segment, among any others") {
  check_same_everywhere<op::sum, float>();
  check_same_everywhere<op::mean, double>();
  check_same_everywhere<op::norm2, float>();
  check_same_everywhere<op::norm_lp, float>(op::norm_lp{.p = 3});
  check_same_everywhere<op::var, float>();
  check_same_everywhere<op::stddev, double>();
  check_same_everywhere<op::logsumexp, float>();
  check_same_everywhere<op::prod, float>();
}

TEST_CASE("softmax gives the same bits as a row or a column") {
  support::generator random(6);
  for (const index_t n : lengths) {
    if (n > support::trials(66'000)) continue;
    ax::tensor<float, 2> rows({17, n}), columns({n, 17});
    for (index_t i = 0; i < rows.size(); ++i) columns(i % n, i / n) = rows(i / n, i % n) = uneven(random) / 16;
    const auto along_rows = ax::softmax<1>(rows);
    const auto down_columns = ax::softmax<0>(columns);
    const auto two_rows = ax::softmax<1>(ax::slice<0>(rows, 0, 2));
    bool same = std::equal(two_rows.data(), two_rows.data() + 2 * n, along_rows.data());
    for (index_t i = 0; i < rows.size(); ++i) same &= along_rows(i / n, i % n) == down_columns(i % n, i / n);
    CAPTURE(n);
    REQUIRE(same);
  }
}

}  // namespace
