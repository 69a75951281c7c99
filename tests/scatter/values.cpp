#include <catch2/catch_test_macros.hpp>
#include <numeric>

#include "support/allocations.hpp"
#include "support/guarded_buffer.hpp"
#include "support/values.hpp"

namespace scatter_values {

using namespace axfold;
using support::elements_of;
using support::list;
using support::matrix_of;
using support::vector_of;
using indices = std::vector<index_t>;

TEST_CASE("scatter gives the right value where other libraries do not") {
  CHECK(elements_of(scatter_reduce<op::mean, 0>(vector_of<std::int8_t>({100, 100}), indices{0, 0}, num_slots(1))) ==
        list{100});
  CHECK(elements_of(scatter_reduce<op::max, 0>(vector_of({-5, -2}), indices{0, 0}, num_slots(1))) == list{-2});
  CHECK(elements_of(segment_reduce<op::sum, 0>(vector_of({1, 2, 3, 4}), indices{0, 2, 2, 4})) == list{3, 0, 7});
  auto large = vector_of({0x1p24F});
  scatter_reduce<op::sum, 0>(1, indices(8), onto(large));
  CHECK(large(0) == 0x1p24F);
  scatter_reduce<op::sum, 0>(1, indices(8), onto(large), accumulate_as<double>);
  CHECK(large(0) == 16777224);
}

TEST_CASE("the example of aclnnScatterValue") {
  const auto self = support::counting(tensor<float, 2>({3, 4}));
  const auto out = scatter_reduce<op::sum, -1>(1.2, matrix_of<std::int32_t>({{0, 0, 2}, {1, 0, 2}}), initial(self));
  const auto want = matrix_of({{1.2F + 1.2F, 1, 2 + 1.2F, 3}, {4 + 1.2F, 5 + 1.2F, 6 + 1.2F, 7}, {8, 9, 10, 11}});
  CHECK(elements_of(out) == elements_of(want));
  CHECK(self(0, 0) == 0);
}

TEST_CASE("empty slots have the value of an emptied slice") {
  const auto x = vector_of({3, 5});
  const indices to{2, 2};
  CHECK(elements_of(scatter_reduce<op::sum, 0>(x, to, num_slots(3))) == list{0, 0, 8});
  CHECK(elements_of(scatter_reduce<op::prod, 0>(x, to, num_slots(3))) == list{1, 1, 15});
  CHECK(elements_of(scatter_reduce<op::replace, 0>(x, to, num_slots(3))) == list{0, 0, 5});
  CHECK(elements_of(scatter_reduce<op::replace, 0>(x, to, num_slots(3), if_empty(-1))) == list{-1, -1, 5});
  CHECK(elements_of(scatter_reduce<op::max, 0>(x, to, num_slots(3), if_empty(0))) == list{0, 0, 5});
  CHECK(elements_of(scatter_reduce<op::count, 0>(x, to, num_slots(3))) == list{0, 0, 2});
  CHECK(std::isnan(scatter_reduce<op::max, 0>(x, to, num_slots(3))(0)));
  CHECK(elements_of(scatter_reduce<op::prod, 0>(tensor<float, 1>(), indices{}, num_slots(2))) == list{1, 1});
}

TEST_CASE("results have the types of reduce, or of the old values") {
  const auto bytes = vector_of<std::uint8_t>({200, 200});
  const tensor<std::uint64_t, 1> sums =
      scatter_reduce<op::sum, 0>(bytes, vector_of<std::uint8_t>({0, 0}), num_slots(1));
  CHECK(sums(0) == 400);
  auto self = vector_of<std::int8_t>({1, 1});
  scatter_reduce<op::sum, 0>(bytes, indices{0, 0}, onto(self));
  CHECK(self(0) == 401 - 512);
  scatter_reduce<op::replace, 0>(vector_of({2.5F, 1e9F}), indices{0, 1}, onto(self));
  CHECK(elements_of(self) == list{2, 127});
  auto flags = vector_of<bool>({true, true});
  scatter_reduce<op::prod, 0>(vector_of<bool>({true, false, true}), indices{0, 0, 1}, onto(flags));
  CHECK(elements_of(flags) == list{0, 1});
}

TEST_CASE("in place, the winners are returned or written") {
  auto self = vector_of({4, 4, 4});
  CHECK(elements_of(scatter_reduce<op::max, 0>(vector_of({4, 7, 7}), indices{0, 1, 1}, onto(self), with_index)) ==
        list{-1, 1, -1});
  CHECK(elements_of(self) == list{4, 7, 4});
  indices who(3);
  scatter_reduce<op::max, 0>(vector_of({1}), indices{2}, onto(self), with_index, exclude_self, into(who));
  CHECK(who == indices{-1, -1, 0});
  CHECK(elements_of(self) == list{4, 7, 1});
}

TEST_CASE("ranks 0 and 8") {
  float one = 2;
  scatter_reduce<op::sum, 0>(3, 0, onto(one));
  CHECK(one == 5);
  const auto x = support::counting(tensor<float, 8>({1, 2, 1, 1, 1, 1, 3, 1}));
  CHECK(elements_of(scatter_reduce<op::sum, -2>(x, indices{1, 0, 1}, num_slots(2))) == list{1, 2, 4, 8});
  CHECK(elements_of(segment_reduce<op::sum, -2>(x, indices{0, 1, 3})) == list{0, 3, 3, 9});
}

TEST_CASE("wrap counts from the end, and drop skips") {
  const auto x = vector_of({1, 2, 4, 8});
  CHECK(elements_of(scatter_reduce<op::sum, 0>(x, indices{-1, -3, 2, 1}, num_slots(3), bounds::wrap)) == list{2, 8, 5});
  CHECK(elements_of(scatter_reduce<op::sum, 0>(x, indices{-1, 3, INT64_MIN, 1}, num_slots(3), bounds::drop)) ==
        list{0, 8, 0});
  CHECK(scatter_reduce<op::sum, 0>(x, indices{0, 0, 0, 0}, num_slots(0), bounds::drop).size() == 0);
  CHECK(elements_of(scatter_reduce<op::sum, 0>(x, indices{0, 0, 1, 1}, num_slots(2), bounds::unchecked)) ==
        list{3, 12});
  CHECK(elements_of(eval(gather<0>(x, indices{-1, 0, -4}, bounds::wrap))) == list{8, 1, 1});
}

struct last_digits {
  [[nodiscard]] index_t identity() const { return 0; }
  [[nodiscard]] index_t lift(float x) const { return static_cast<index_t>(x); }
  [[nodiscard]] index_t combine(index_t a, index_t b) const { return (a + b) % 10; }
  [[nodiscard]] index_t finish(index_t state) const { return state; }
};

TEST_CASE("logsumexp and a user's op") {
  const auto x = vector_of({1000, 7, 1000, 8});
  const auto sums = scatter_reduce<op::logsumexp, 0>(x, indices{0, 1, 0, 1}, num_slots(3));
  CHECK(std::abs(sums(0) - (1000 + std::log(2.0))) < 1e-4);
  CHECK(std::abs(sums(1) - std::log(std::exp(7.0) + std::exp(8.0))) < 1e-6);
  CHECK(sums(2) == -support::infinity);
  CHECK(elements_of(scatter_reduce<last_digits, 0>(x, indices{0, 1, 0, 1}, num_slots(2))) == list{0, 5});
  CHECK(elements_of(segment_reduce<last_digits, 0>(x, indices{0, 0, 1, 4})) == list{0, 0, 5});
}

TEST_CASE("a source, an index and a mask may be expressions, deferred ones too") {
  const auto x = matrix_of({{1, 2}, {3, 4}, {5, 6}});
  CHECK(elements_of(scatter_reduce<op::sum, 0>(sum<1>(x, defer), indices{1, 0, 1}, num_slots(2))) == list{7, 14});
  CHECK(elements_of(segment_reduce<op::sum, 0>(sum<1>(x, defer), indices{0, 2, 3})) == list{10, 11});
  const auto samples = vector_of({0.1F, 0.7F, 0.6F, 1.5F});
  CHECK(elements_of(scatter_reduce<op::sum, 0>(1.0F, cast<int>(samples * 2), num_slots(2), where(samples < 1))) ==
        list{1, 2});
}

TEST_CASE("gather picks rows or elements, from anything") {
  const auto x = matrix_of({{1, 2, 3}, {4, 5, 6}});
  const indices labels{2, 0};
  CHECK(elements_of(eval(gather<0>(x, indices{1, 1, 0}))) == list{4, 5, 6, 4, 5, 6, 1, 2, 3});
  CHECK(elements_of(eval(gather<1>(x, new_axis<1>(labels)))) == list{3, 4});
  CHECK(elements_of(eval(x - gather<1>(x, new_axis<1>(labels)))) == list{-2, -1, 0, 0, 1, 2});
  const auto line = support::counting(tensor<float, 1>({40}));
  indices back(40), same(40);
  for (std::size_t i = 0; i < 40; ++i) back[i] = 39 - (same[i] = static_cast<index_t>(i));
  CHECK(elements_of(eval(gather<0>(gather<0>(line, back), gather<0>(same, back)))) == elements_of(line));
}

TEST_CASE("an output that overlaps an input gives what a separate one would") {
  auto x = support::counting(tensor<float, 1>({5000}));
  indices next(4999);
  for (std::size_t i = 0; i < next.size(); ++i) next[i] = static_cast<index_t>(i) + 1;
  scatter_reduce<op::sum, 0>(slice<0>(x, 0, -1), next, onto(x));
  CHECK(x(4999) == 4999 + 4998);

  auto y = vector_of({1, 2, 4, 8});
  scatter_reduce<op::sum, 0>(vector_of({16}), indices{0}, initial(slice<0>(y, 0, 3)), into(slice<0>(y, 1, 4)));
  CHECK(elements_of(y) == list{1, 17, 2, 4});
  assign(slice<0>(y, 1, 4), gather<0>(y, indices{3, 1, 2}));
  CHECK(elements_of(y) == list{1, 4, 17, 2});
  segment_reduce<op::sum, 0>(y, indices{0, 2, 2, 4}, into(slice<0>(y, 3, 0, -1)));
  CHECK(elements_of(y) == list{1, 19, 0, 5});

  indices own{1, 2, 0};
  scatter_reduce<op::replace, 0>(indices{7, 8, 9}, own, onto(own));
  CHECK(own == indices{9, 7, 8});
}

TEST_CASE("messages are never held in memory") {
  const index_t edges = 5000;
  const auto h = support::counting(tensor<float, 2>({50, 70}));
  tensor<float, 2> w({edges, 1}), out({50, 70}), want({50, 70});
  tensor<index_t, 1> from({edges}), to({edges});
  for (index_t e = 0; e < edges; ++e) {
    from(e) = e * 7 % 50, to(e) = e * e % 50, w(e, 0) = static_cast<float>(e % 4) / 2;
    for (index_t j = 0; j < 70; ++j) want(to(e), j) += h(from(e), j) * w(e, 0);
  }
  CHECK(support::allocations_of([&] { scatter_reduce<op::sum, 0>(gather<0>(h, from) * w, to, onto(out)); }).count == 0);
  CHECK(elements_of(out) == elements_of(want));
}

// Only the middle page of the destination can be touched, so any pass over all of it would fault.
template <class Op, class T>
float update_one_page(const auto&... options) {
  const support::guarded_buffer page(1);
  const index_t middle = index_t{1} << 32;
  auto* const far = std::bit_cast<T*>(std::bit_cast<std::uintptr_t>(page.first<T>()) - middle * sizeof(T));
  page.first<T>()[1] = T(3.0F);
  const std::vector<T> source{T(2.0F), T(5.0F)};
  const indices to{middle + 1, middle + 1};
  const auto taken = support::allocations_of(
      [&] { scatter_reduce<Op, 0>(source, to, onto(view<T, 1>(far, {2 * middle})), options...); });
  CHECK(taken.bytes < 1000);
  return page.first<T>()[1];
}

TEST_CASE("a few updates touch only their own slots") {
  CHECK(update_one_page<op::sum, float>() == 10);
  CHECK(update_one_page<op::prod, float>() == 30);
  CHECK(update_one_page<op::max, float>() == 5);
  CHECK(update_one_page<op::replace, float>() == 5);
  CHECK(update_one_page<op::sum, float>(exclude_self) == 7);
  CHECK(update_one_page<op::sum, bfloat16>() == 10);
}

TEST_CASE("scratch follows the rows that are hit, at any ratio and for any destination") {
  const index_t width = 64, slots = 20'000;
  tensor<bfloat16, 2> table({slots, width}), out({slots, width});
  for (const index_t length : {200, 700, 2000, 6000}) {
    const auto rows = eval(cast<bfloat16>(tensor<float, 2>({length, width}) + 1));
    indices to;
    for (index_t i = 0; i < length; ++i) to.push_back(i * 3);
    const auto most = static_cast<std::size_t>(8 * rows.size());
    CHECK(support::allocations_of([&] { scatter_reduce<op::sum, 0>(rows, to, onto(table)); }).bytes < most);
    CHECK(support::allocations_of([&] { scatter_reduce<op::sum, 0>(rows, to, initial(table), into(out)); }).bytes <
          most);
  }
  CHECK(list{table(0, 0), table(1, 0), table(600, 63), out(600, 63), out(17'997, 1), out(18'000, 1)} ==
        list{4, 0, 3, 4, 2, 0});
}

TEST_CASE("rows that are wider than a block reach their own slots") {
  const index_t length = 40, width = 4097;
  tensor<bfloat16, 2> table({2 * length, width});
  const auto rows =
      eval(cast<bfloat16>(tensor<float, 2>({length, width}) + support::counting(tensor<float, 2>({length, 1}))));
  indices to;
  list want(static_cast<std::size_t>(table.size()));
  for (index_t i = 0; i < length; ++i) {
    to.push_back(2 * i);
    std::fill_n(want.begin() + 2 * i * width, width, static_cast<double>(i));
  }
  scatter_reduce<op::sum, 0>(rows, to, onto(table));
  const bool right = elements_of(table) == want;
  CHECK(right);
}

TEST_CASE("any byte but 0 is true, in a source, a mask and old values") {
  const std::array<std::uint8_t, 4> bytes{2, 128, 0, 255};
  const view<const bool, 1> flags(reinterpret_cast<const bool*>(bytes.data()), {4});
  const auto bytes_in = [](const tensor<bool, 1>& x) {
    return elements_of(view<const std::uint8_t, 1>(reinterpret_cast<const std::uint8_t*>(x.data()), {x.size()}));
  };
  const indices to{0, 0, 2, 1};
  CHECK(bytes_in(scatter_reduce<op::prod, 0>(flags, to, initial(flags))) == list{1, 1, 0, 1});
  CHECK(bytes_in(scatter_reduce<op::replace, 0>(flags, to, num_slots(3))) == list{1, 1, 0});
  CHECK(elements_of(scatter_reduce<op::sum, 0>(flags, to, num_slots(3), where(flags))) == list{2, 1, 0});
}

TEST_CASE("narrow segments write nothing past their output") {
  for (const index_t width : {2, 3, 7, 15}) {
    const index_t segments = 1030;
    tensor<float, 2> x({2 * segments, width}), out({segments + 8, width});
    std::iota(x.data(), x.data() + x.size(), 0.F);
    std::fill_n(out.data(), out.size(), -1.F);
    std::vector<index_t> offsets;
    for (index_t i = 0; i <= segments; ++i) offsets.push_back(2 * i);
    segment_reduce<op::sum, 0>(x, offsets, into(slice<0>(out, 0, segments)));
    for (index_t i = 0; i < out.size(); ++i) {
      const index_t wanted = i / width < segments ? (4 * (i / width) + 1) * width + 2 * (i % width) : -1;
      REQUIRE(out.data()[i] == static_cast<float>(wanted));
    }
  }
}

TEST_CASE("segments read nothing past the source") {
  const support::guarded_buffer memory(4096);
  for (index_t n = 1; n < 200; ++n) {
    const view<float, 1> x(memory.last<float>(n), {n});
    std::fill_n(x.data(), n, 1.0F);
    const auto last = static_cast<double>(n - 1);
    REQUIRE(elements_of(segment_reduce<op::sum, 0>(x, indices{0, n - 1, n, n})) == list{last, 1, 0});
  }
}

}  // namespace scatter_values
