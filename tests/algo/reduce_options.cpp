#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdint>

#include "support/values.hpp"

namespace {

namespace ax = axfold;
namespace op = ax::op;
using ax::axes;
using ax::index_t;
using namespace support;

TEST_CASE("axes are named, counted from the end, left out or chosen at run time") {
  const auto x = counting(ax::tensor<float, 3>({2, 3, 2}));
  const list per_middle{14, 22, 30};
  CHECK(elements_of(ax::reduce<op::sum, axes<0, 2>>(x)) == per_middle);
  CHECK(elements_of(ax::reduce<op::sum, ax::all_but<-2>>(x)) == per_middle);
  CHECK(elements_of(ax::sum<-1, 0>(x)) == per_middle);
  CHECK(elements_of(ax::sum(x, ax::along({0, -1}))) == per_middle);
  CHECK(extents_of(ax::sum(x, ax::along({0, -1}))) == list{1, 3, 1});
  CHECK(extents_of(ax::sum<1>(x, ax::keepdims)) == list{2, 1, 2});
  const float total = ax::reduce<op::sum, ax::all_axes>(x);
  CHECK(total == 66);
}

TEST_CASE("any operand of rank 0 to 8 reduces") {
  CHECK(ax::sum(2.5F) == 2.5F);
  CHECK(ax::sum(std::vector<float>{1, 2}) == 3);
  const auto x = counting(ax::tensor<float, 8>({2, 2, 2, 2, 2, 2, 2, 2}));
  const auto odd_axes = ax::sum<1, 3, 5, 7>(x);
  CHECK(odd_axes(0, 0, 0, 0) == 8 * (64 + 16 + 4 + 1));
  CHECK(odd_axes(1, 0, 0, 1) == 8 * (64 + 16 + 4 + 1) + 16 * (128 + 2));
}

TEST_CASE("reducing no axis still applies the op") {
  CHECK(elements_of(ax::reduce<op::norm2, axes<>>(vector_of({-3, 2}))) == list{3, 2});
}

TEST_CASE("each short form names its op") {
  const auto x = vector_of({2, -4, 4, -10, 8});
  CHECK(ax::sum(x) == 0);
  CHECK(ax::prod(x) == 2560);
  CHECK(ax::min(x) == -10);
  CHECK(ax::max(x) == 8);
  CHECK(ax::amax(x) == 10);
  CHECK(ax::mean(x + 1) == 1);
  CHECK(ax::var(x) == 40);
  CHECK(ax::var(x, op::var{.ddof = std::size_t{1}}) == 50);
  CHECK(ax::stddev(x) == std::sqrt(40.0F));
  CHECK(ax::norm1(x) == 28);
  CHECK(ax::norm2(x) == std::sqrt(200.0F));
  CHECK(ax::argmin(x) == 3);
  CHECK(ax::argmax(x) == 4);
}

TEST_CASE("an expression is reduced with its operands broadcast") {
  const auto points = matrix_of({{1, 2, 3}, {4, 6, 3}});
  const auto centre = vector_of({1, 2, 3});
  CHECK(elements_of(ax::sum<-1>(ax::square(points - centre))) == list{0, 25});
  CHECK(elements_of(ax::sum<0>(ax::square(points - centre))) == list{9, 16, 0});
}

TEST_CASE("an index is row-major over the reduced axes, whatever the storage order") {
  const float by_columns[] = {1, 3, 9, 4, 2, 9};
  const ax::view<const float, 2> x(by_columns, {2, 3}, {1, 2});
  CHECK(ax::argmax(x) == 1);
  CHECK(ax::argmax<1, 0>(x) == 1);
  const auto [value, index] = ax::max<1>(x, ax::with_index, ax::index_as<std::uint8_t>);
  static_assert(std::is_same_v<decltype(index), const ax::tensor<std::uint8_t, 1>>);
  CHECK(elements_of(value) == list{9, 9});
  CHECK(elements_of(index) == list{1, 2});
  CHECK(ax::max(x, ax::no_index, ax::nan::propagate) == 9);
}

TEST_CASE("into writes one output for each result, with or without the reduced axes") {
  const auto x = matrix_of({{1, 5}, {7, 2}, {3, 4}});
  ax::tensor<float, 2> kept({3, 1});
  ax::sum<1>(x, ax::into(kept));
  CHECK(elements_of(kept) == list{6, 9, 7});
  double total = 0;
  ax::sum(x, ax::into(total));
  CHECK(total == 22);

  std::vector<float> values(2);
  std::vector<std::int16_t> indices(2);
  ax::max<0>(x, ax::into(values, indices), ax::with_index);
  CHECK(values == std::vector<float>{7, 5});
  CHECK(indices == std::vector<std::int16_t>{1, 0});
}

TEST_CASE("an integer output is rounded to even and saturated, once, after scaling") {
  const auto x = matrix_of({{1, 2}, {2, 3}, {300, 300}, {-300, -300}, {quiet_nan, 0}});
  ax::tensor<std::int8_t, 1> out({5});
  ax::mean<1>(x, ax::into(out));
  CHECK(elements_of(out) == list{2, 2, 127, -128, 0});
  CHECK(elements_of(ax::mean<1>(x, ax::result_as<std::uint8_t>)) == list{2, 2, 255, 0, 0});
  ax::mean<1>(x, ax::into(out), ax::scaled(0.5, -1));
  CHECK(elements_of(out) == list{-1, -1, 23, -22, 0});

  const auto exact = vector_of<std::int64_t>({INT64_MAX - 2, 1});
  std::int64_t same = 0;
  std::int32_t narrow = 0;
  ax::sum(exact, ax::into(same), ax::scaled(1, 0));
  ax::sum(exact, ax::into(narrow), ax::compensated, ax::nan::omit);
  CHECK(same == INT64_MAX - 1);
  CHECK(narrow == INT32_MAX);
}

TEST_CASE("scaled reads the output only where beta is not 0") {
  const auto x = vector_of({1, 2});
  float out = quiet_nan;
  ax::sum(x, ax::into(out), ax::scaled(2.0, 0.0));
  CHECK(out == 6);
  ax::sum(x, ax::into(out), ax::scaled(1.0, 0.5));
  CHECK(out == 6);
}

TEST_CASE("accumulate_as widens the work, and result_as the result") {
  const auto x = vector_of({0x1p24F, 1, 1, 1, -0x1p24F, 0x1p-20F});
  const auto total = ax::sum(x, ax::accumulate_as<double>);
  static_assert(std::is_same_v<decltype(total), const float>);
  CHECK(total == 3 + 0x1p-20F);
  CHECK(ax::sum(ax::slice<0>(x, 0, 2), ax::accumulate_as<double>, ax::result_as<double>) == 0x1p24 + 1);
}

TEST_CASE("a mask broadcasts, and what it hides does not count") {
  const auto x = matrix_of({{1, quiet_nan, 3}, {4, infinity, 8}});
  const auto columns = vector_of<bool>({true, false, true});
  CHECK(elements_of(ax::mean<1>(x, ax::where(columns))) == list{2, 6});
  CHECK(ax::reduce<op::count>(x, ax::where(x < 5)) == 3);
  CHECK(ax::reduce<op::count>(x) == 6);
}

TEST_CASE("a slice with no element gives the op's own value, or if_empty's") {
  const ax::tensor<float, 1> none({0});
  CHECK(ax::sum(none) == 0);
  CHECK(ax::prod(none) == 1);
  CHECK(ax::amax(none) == 0);
  CHECK(ax::norm2(none) == 0);
  CHECK(std::isnan(ax::mean(none)));
  CHECK(std::isnan(ax::var(none)));
  CHECK(ax::mean(none, ax::if_empty(7)) == 7);
  CHECK(ax::max(none, ax::if_empty(7)) == 7);
  CHECK(ax::max<1>(ax::tensor<float, 2>({0, 0})).size() == 0);

  const auto x = matrix_of({{quiet_nan, quiet_nan}, {1, -1}});
  CHECK(elements_of(ax::sum<1>(x, ax::nan::omit, ax::if_empty(7))) == list{7, 0});
  const auto ints = matrix_of<int>({{1, 2}, {-3, 9}});
  const auto [value, index] = ax::min<1>(ints, ax::where(ints > 2), ax::if_empty(-7), ax::with_index);
  CHECK(elements_of(value) == list{-7, 9});
  CHECK(elements_of(index) == list{-1, 1});
}

TEST_CASE("many gives each op's result, with its parameters and its index") {
  const auto x = matrix_of({{1, quiet_nan, 5}, {6, 2, 4}});
  const auto [low, variance] =
      ax::reduce<op::many<op::min, op::var>, axes<1>>(x, op::var{.ddof = 1}, ax::with_index, ax::nan::omit);
  CHECK(elements_of(low.value) == list{1, 2});
  CHECK(elements_of(low.index) == list{0, 1});
  CHECK(elements_of(variance) == list{8, 4});

  float least = 0, most = 0;
  ax::reduce<op::many<op::min, op::max>>(ax::chip<0>(x, 1), ax::into(least, most));
  CHECK((least == 2 && most == 6));
}

}  // namespace
