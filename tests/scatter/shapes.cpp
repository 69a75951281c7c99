// Shapes that have loops of their own, which the random problems seldom or never reach.
#include "scatter/problem.hpp"
#include "support/errors.hpp"

namespace scatter_shapes {

using namespace axfold;
using scattering::along;
using support::generator;
using support::index4;
using support::strided;

// Dense, with axis 1 innermost, or else in row-major order.
support::layout dense(const index4& e, bool lines) {
  const index4 strides =
      lines ? index4{e[1] * e[2] * e[3], 1, e[1] * e[3], e[1]} : index4{e[1] * e[2] * e[3], e[2] * e[3], e[3], 1};
  return {e, strides, 0, support::product(e)};
}

support::layout one_line(const index4& extents) { return {extents, {0, 1, 0, 0}, 0, extents[1]}; }

// Slot 0 of the last line takes `crowd` elements, each too small to change it. Of a run that is too long, more than the
// bound is lost.
template <class T, class I>
void check_sums(const index4& extents, index_t slots, bool lines, bool shared, index_t crowd) {
  CAPTURE(extents, slots, lines, shared, crowd);
  generator random(static_cast<std::uint64_t>(extents[1] + crowd));
  const strided<I> index(shared ? one_line(extents) : dense(extents, lines), 0, [&](const index4& i) {
    const bool crowds = (shared || i[0] == extents[0] - 1) && i[1] >= extents[1] - crowd;
    return static_cast<I>(crowds ? 0 : (i[1] * 7 + (shared ? 0 : random.between(0, 3))) % (slots - 1) + 1);
  });
  const T small = std::numeric_limits<T>::epsilon() / 2;
  const strided<T> x(dense(extents, lines), 0,
                     [&](const index4& i) { return index[i] == 0 ? small : static_cast<T>(random.between(-9, 9)); });
  const strided<T> self(dense(along(extents, slots), lines), 0, [](const index4&) { return T{1}; });
  const strided<T> want(self.shape, 0, [](const index4&) { return T{}; });
  support::for_each_position(extents, [&](const index4& i) { want[along(i, index[i])] += x[i]; });

  const auto add = [&] { scatter_reduce<op::sum, 1>(x.input(), index.input(), onto(self.output())); };
  const index4 last{extents[0] - 1, extents[1] - 1, extents[2] - 1, extents[3] - 1};
  const I good = std::exchange(index[last], static_cast<I>(slots));
  CHECK(support::fails_with(errc::index_out_of_range, add));
  index[last] = good;
  add();
  bool right = true;
  support::for_each_position(self.shape.extents,
                             [&](const index4& i) { right &= std::abs(self[i] - 1 - want[i]) <= 256 * small; });
  CHECK(right);
}

TEST_CASE("lines and narrow rows are checked, and added in runs, at any length and with any crowd") {
  for (const index_t length : {3, 40, 255, 256, 700, 1030, 4096, 4097}) {
    for (const index_t crowd : {index_t{0}, std::min<index_t>(length, 600)}) {
      for (const bool shared : {false, true}) {
        check_sums<float, std::uint8_t>({21, length, 1, 1}, 250, true, shared, crowd);
        check_sums<double, index_t>({3, length, 2, 1}, 300, true, shared, crowd);
      }
    }
  }
  // More slots than counters, and slots that are all added as doubles.
  for (const index_t slots : {2000, 9000}) {
    for (const index_t lanes : {1, 3}) {
      check_sums<float, index_t>({1, 6000, 1, lanes}, slots, false, true, 1500);
      check_sums<double, index_t>({1, 6000, 1, lanes}, slots, false, true, 1500);
    }
  }
}

TEST_CASE("one value is counted under a narrow index") {
  generator random(1);
  std::vector<std::uint8_t> pixels(1000);
  std::vector<int> bins(256), want(256);
  for (std::uint8_t& each : pixels) want[each = static_cast<std::uint8_t>(random.bits())] += 2;
  scatter_reduce<op::sum, 0>(2, pixels, onto(bins));
  CHECK(bins == want);
}

template <class T>
void check_means(const auto&... options) {
  constexpr bool omits = sizeof...(options) > 0;
  for (index_t lanes = 1; lanes < 40; lanes += lanes < 8 ? 1 : 6) {
    for (const bool lines : {false, true}) {
      generator random(static_cast<std::uint64_t>(lanes));
      const index4 extents{1, 300, 1, lanes};
      const strided<index_t> index(one_line(extents), 0, [&](const index4&) { return random.between(0, 11); });
      // Two of the largest overflow a plain sum.
      const strided<T> x(dense(extents, lines), 0, [&](const index4&) {
        return random.one_in(40) ? std::numeric_limits<T>::max() : scattering::draw<T>(random, omits);
      });
      const strided<T> out(dense(along(extents, 13), lines), 0, [](const index4&) { return T{1}; });
      scatter_reduce<op::mean, 1>(x.input(), index.input(), into(out.output()), options...);
      scattering::arrivals all;
      support::for_each_position(extents, [&](const index4& i) {
        if (scattering::takes_part(x[i], omits)) all[along(i, index[i])].push_back({x[i], i[1]});
      });
      bool right = true;
      support::for_each_position(out.shape.extents, [&](const index4& i) {
        right &= support::reference(op::mean{}, all[i], support::roundoff<T>()).admits(out[i]);
      });
      CAPTURE(lanes, lines);
      CHECK(right);
    }
  }
}

TEST_CASE("means of every narrow width, and of lines that share an index") {
  check_means<float>();
  check_means<double>();
  check_means<float>(nan::omit);
}

TEST_CASE("rows onto 16-bit floats are rounded once, whether a slot takes one or many") {
  for (const index_t lanes : {16, 41}) {
    generator random(2);
    const index4 extents{1, 1500, 1, lanes};
    const auto draw = [&](const index4&) {
      return bfloat16(std::ldexp(scattering::draw<float>(random, false), static_cast<int>(random.between(-9, 9))));
    };
    const strided<index_t> index(one_line(extents), 0,
                                 [&](const index4&) { return random.between(0, random.one_in(2) ? 200 : 4999); });
    const strided<bfloat16> x(dense(extents, false), {}, draw), self(dense(along(extents, 5000), false), {}, draw);
    const strided<double> want(self.shape, 0, [&](const index4& i) { return static_cast<float>(self[i]); });
    support::for_each_position(extents, [&](const index4& i) { want[along(i, index[i])] += static_cast<float>(x[i]); });
    scatter_reduce<op::sum, 1>(x.input(), index.input(), onto(self.output()));
    bool right = true;
    support::for_each_position(self.shape.extents, [&](const index4& i) {
      int exponent = 0;
      const double digits = std::nearbyint(std::frexp(want[i], &exponent) * 256);
      right &= static_cast<float>(self[i]) == std::ldexp(digits, exponent - 8);
    });
    CHECK(right);
  }
}

template <class T>
void check_small_tables() {
  for (const index_t slots : {1, 7, 16, 17, 32, 33}) {
    generator random(4);
    const index4 extents{3, 70, 1, 1};
    const strided<T> table(dense(along(extents, slots), true), 0,
                           [&](const index4&) { return scattering::draw<T>(random, false); });
    const strided<index_t> index(one_line(extents), 0, [&](const index4&) { return random.between(0, slots - 1); });
    const strided<T> out(dense(extents, true), 0, [](const index4&) { return T{}; });
    assign(out.output(), gather<1>(table.input(), index.input()));
    bool right = true;
    support::for_each_position(extents, [&](const index4& i) { right &= out[i] == table[along(i, index[i])]; });
    CHECK(right);
  }
}

TEST_CASE("a gather along the last axis takes tables of any small size") {
  check_small_tables<float>();
  check_small_tables<double>();
}

TEST_CASE("gathered rows of any width meet other leaves, the output among them") {
  for (const index_t lanes : {2, 4, 7, 16, 21, 32}) {
    generator random(3);
    tensor<float, 2> table({9, lanes}), out({150, lanes}), weights({150, 1});
    std::vector<std::int16_t> index(150);
    for (auto* each : {&table, &out, &weights})
      std::generate_n(each->data(), each->size(), [&] { return static_cast<float>(random.between(-9, 9)); });
    std::ranges::generate(index, [&] { return static_cast<std::int16_t>(random.between(-9, 8)); });
    const tensor<float, 2> old = out;
    tensor<float, 2> apart({150, lanes});
    assign(apart, gather<0>(table, index, bounds::wrap) * weights + out);
    assign(out, gather<0>(table, index, bounds::wrap) * weights + out);
    bool right = true;
    for (index_t r = 0; r < 150; ++r) {
      for (index_t i = 0; i < lanes; ++i) {
        const float want = table((index.data()[r] + 9) % 9, i) * weights(r, 0) + old(r, i);
        right &= out(r, i) == want && apart(r, i) == want;
      }
    }
    CHECK(right);
  }
}

}  // namespace scatter_shapes
