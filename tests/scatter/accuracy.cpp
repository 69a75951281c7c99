#include "scatter/problem.hpp"
#include "support/values.hpp"

namespace scatter_accuracy {

using namespace axfold;
using support::elements_of;
using support::list;
using support::vector_of;
using indices = std::vector<index_t>;

template <class T>
view<const T, 1> repeated(const T& value, index_t count) {
  return {&value, {count}, {0}};
}

constexpr index_t one = 1;

TEST_CASE("a slot's sum does not drift or stall, however many elements it takes", "[huge]") {
  const float tenth = 0.1F;
  for (const index_t slots : {2, 1'000'000}) {
    const auto sums =
        scatter_reduce<op::sum, 0>(repeated(tenth, 1'000'000), repeated(one, 1'000'000), num_slots(slots));
    CHECK(std::abs(sums(1) - 1e5) <= 0x1p-16 * 1e5);
    tensor<float, 1> counts({slots});
    scatter_reduce<op::sum, 0>(1, repeated(one, 20'000'000), onto(counts));
    CHECK(counts(1) == 2e7F);
  }
}

// Half of the rows go to three slots. In a plain loop, their error would be many times the bound.
template <class T, class Call>
void check_skewed(double bound, bool masked, const Call& add) {
  using support::index4;
  for (std::uint64_t seed = 0; seed < support::trials(12); ++seed) {
    support::generator random(seed);
    const index_t length = random.between(10'000, 14'000), width = std::array<index_t, 3>{1, 3, 33}[seed % 3];
    const index4 extents{1, length, random.one_in(4) && width < 33 ? 2 : 1, width};
    const index_t slots = std::array<index_t, 4>{3, 2000, 14'000, 1'000'000 / width / width}[seed / 3 % 4];
    const T value = scattering::draw<T>(random, false) * T(0.01F) + T(0.1F);
    const support::strided<T> source(support::random_layout(random, extents, false), T(1),
                                     [&](const index4&) { return value; });
    const auto mask = scattering::random_tensor<bool>(random, extents, false, false);
    const support::layout line{extents, {0, 1, 0, 0}, 0, length + 1};
    const support::strided<index_t> index(
        random.one_in(2) ? line : support::random_layout(random, extents, false), 0, [&](const index4&) {
          return random.between(0, random.one_in(2) ? 2 : slots - 1) - (masked && random.one_in(2) ? slots : 0);
        });
    tensor<T, 4> self({1, slots, extents[2], width});
    std::fill_n(self.data(), self.size(), value);
    std::vector<int> counts(static_cast<std::size_t>(self.size()), 1);
    support::for_each_position(extents, [&](const index4& i) {
      if (!masked || mask[i]) ++counts.data()[((index[i] + slots) % slots * extents[2] + i[2]) * width + i[3]];
    });
    add(source.input(), index.input(), self, mask.input());
    bool right = true;
    for (index_t i = 0; i < self.size(); ++i) {
      const auto want = support::widen(value) * static_cast<long double>(counts.data()[i]);
      right &= std::norm(support::widen(self.data()[i]) - want) <= bound * bound * std::norm(want);
    }
    CAPTURE(seed);
    REQUIRE(right);
  }
}

TEST_CASE("a sum is within 256 roundings of its magnitudes, for any skew and layout") {
  const auto plain = [](const auto& x, const auto& index, auto& self, const auto& /*mask*/) {
    scatter_reduce<op::sum, 1>(x, index, onto(self));
  };
  check_skewed<float>(0x1p-16, false, plain);
  check_skewed<double>(0x1p-45, false, plain);
  check_skewed<std::complex<float>>(0x1p-16, true, [](const auto& x, const auto& index, auto& self, const auto& mask) {
    scatter_reduce<op::sum, 1>(x, index, onto(self), where(mask), bounds::wrap);
  });
}

TEST_CASE("each row is added once, whether a slot turns out crowded at the very end or never") {
  for (const index_t extra : {0, 245, 246, 2000}) {
    indices to;
    for (index_t i = 0; i < 20'000 + extra; ++i) to.push_back(i < 20'000 ? i % 2000 : 7);
    auto self = eval(tensor<float, 1>({2000}) + 1);
    scatter_reduce<op::sum, 0>(1, to, onto(self));
    list want(2000, 11);
    want[7] += static_cast<double>(extra);
    CHECK(elements_of(self) == want);
  }
}

TEST_CASE("a sum of 16-bit floats counts on past the precision of float") {
  std::vector<bfloat16> x(300'001, bfloat16(1.0F));
  x[0] = bfloat16(0x1p24F);
  std::vector<bfloat16> self(2, bfloat16(0.0F));
  scatter_reduce<op::sum, 0>(x, repeated(one, 300'001), onto(self));
  CHECK(self[1] == 0x1p24F + 0x1p18F);  // the nearest to 2^24 + 300,000
}

TEST_CASE("a product leaves the range only if its result does") {
  auto self = vector_of({0x1p100F, 3});
  scatter_reduce<op::prod, 0>(vector_of({0x1p100F, 0x1p-100F, 0x1p-99F}), indices(3), onto(self));
  CHECK(elements_of(self) == list{2, 3});
}

template <class Op, class Self, class Source>
Self folded(Self old, const std::vector<Source>& x) {
  std::vector<Self> self{old};
  scatter_reduce<Op, 0>(x, indices(x.size()), onto(self));
  return self[0];
}

using i64 = std::int64_t;
using u64 = std::uint64_t;
constexpr i64 large = 1'700'000'000'000'000'001;

TEST_CASE("integers of both signs meet exactly") {
  CHECK(folded<op::sum, i64, u64>(large, {1}) == large + 1);
  CHECK(folded<op::sum, u64, std::int8_t>(UINT64_MAX, {-1, -2}) == UINT64_MAX - 3);
  CHECK(folded<op::prod, i64, u64>(-large, {3}) == -3 * large);
  CHECK(folded<op::max, i64, u64>(large, {large + 1, 5}) == large + 1);
  CHECK(folded<op::max, i64, u64>(-1, {UINT64_MAX}) == INT64_MAX);
  CHECK(folded<op::amax, u64, i64>(large, {-large - 1}) == large + 1);
  CHECK(folded<op::mean, i64, u64>(-large, {UINT64_MAX, 1}) == 5'582'248'024'569'850'538);

  std::vector<u64> self{0, large};
  const auto who = scatter_reduce<op::min, 0>(std::vector<i64>{-3, -5, large, large - 1}, indices{0, 0, 1, 1},
                                              onto(self), with_index);
  CHECK((elements_of(who) == list{1, 3} && self == std::vector<u64>{0, large - 1}));
}

TEST_CASE("an integer loses nothing to the floats that it meets, nor to a mean") {
  CHECK(folded<op::sum, std::int32_t, float>(16'777'217, {1, 1}) == 16'777'219);
  CHECK(folded<op::sum, i64, double>(large, {0.75, 1.5}) == large + 2);
  CHECK(folded<op::sum, i64, double>(large, {-0.5}) == large - 1);  // the even one
  CHECK(folded<op::sum, i64, double>(large, {1e300}) == INT64_MAX);
  CHECK(folded<op::prod, i64, double>(large, {0x1p600, 0x1p600, -3, 0x1p-600, 0x1p-600}) == -3 * large);
  CHECK(folded<op::prod, i64, double>(large + 2, {0.25}) == (large + 3) / 4);
  CHECK(folded<op::max, i64, double>(large, {1.7e18, -support::infinity}) == large);
  CHECK(scatter_reduce<op::mean, 0>(std::vector<i64>{large, large + 4}, indices(2), num_slots(1), result_as<i64>)(0) ==
        large + 2);
}

TEST_CASE("old values do not limit a result of a wider type") {
  std::vector<std::int32_t> out(1);
  scatter_reduce<op::sum, 0>(std::vector{1000}, indices(1), initial(std::vector<std::int8_t>{100}), into(out));
  CHECK(out[0] == 1100);
}

}  // namespace scatter_accuracy
