#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <span>

#include "support/errors.hpp"
#include "support/values.hpp"

namespace {

namespace ax = axfold;
using ax::errc;
using ax::index_t;
using namespace support;

using matrix_view = ax::view<float, 2>;
static_assert(std::is_same_v<index_t, std::int64_t>);
static_assert(std::is_trivially_copyable_v<matrix_view>);
static_assert(std::is_convertible_v<matrix_view, ax::view<const float, 2>>);
static_assert(!std::is_convertible_v<ax::view<const float, 2>, matrix_view>);
static_assert(std::is_assignable_v<matrix_view&, matrix_view> && !std::is_assignable_v<matrix_view, matrix_view>);
static_assert(std::is_nothrow_move_constructible_v<ax::tensor<float, 2>>);
static_assert(!std::is_convertible_v<ax::tensor<float, 2>, ax::view<const float, 2>>, "it would dangle");
static_assert(std::is_base_of_v<std::runtime_error, ax::error>);

TEST_CASE("a view is row-major unless it is given strides") {
  std::array<float, 6> data{0, 1, 2, 3, 4, 5};
  const std::size_t rows = 2;
  const short columns = 3;
  const matrix_view x(data.data(), {rows, columns});
  CHECK(extents_of(x) == list{2, 3});
  CHECK(x.size() == 6);
  CHECK(x.data() == data.data());
  CHECK(&x(1, 2) == &data[5]);
  CHECK(elements_of(matrix_view(data.data(), {rows, columns}, {1, rows})) == list{0, 2, 4, 1, 3, 5});
  CHECK(elements_of(matrix_view(&data[5], {2, 3}, {0, -2})) == list{5, 3, 1, 5, 3, 1});
}

TEST_CASE("ranks run from 0 to 8") {
  float value = 4;
  const auto scalar = ax::as_view(value);
  CHECK(scalar.size() == 1);
  CHECK(&scalar() == &value);
  const auto t = counting(ax::tensor<int, 8>({2, 1, 2, 1, 2, 1, 2, 3}));
  CHECK(t(1, 0, 1, 0, 1, 0, 1, 2) == 47);
}

TEST_CASE("a view refuses a shape that cannot exist") {
  float value = 0;
  const index_t large = index_t{1} << 32;
  CHECK(fails_with(errc::invalid_argument, [&] { matrix_view(&value, {2, -3}); }, {"-3"}));
  CHECK(fails_with(errc::invalid_argument, [&] { matrix_view(&value, {large, large}); }, {"4294967296"}));
  CHECK(fails_with(errc::invalid_argument, [&] { matrix_view(&value, {large, large}, {0, 0}); }));
  CHECK(fails_with(errc::invalid_argument, [&] { matrix_view(&value, {1, SIZE_MAX}); }));
  CHECK(fails_with(errc::invalid_argument, [] { ax::tensor<float, 1>({-1}); }, {"-1"}));
  CHECK(fails_with(errc::null_pointer, [] { matrix_view(nullptr, {2, 3}); }));
  CHECK(matrix_view(nullptr, {0, 3}).size() == 0);
  CHECK(matrix_view(&value, {large, 4}, {0, 0}).size() == 4 * large);
}

TEST_CASE("a tensor starts as zeros, and a copy has its own elements") {
  ax::tensor<float, 2> t({2, 2});
  CHECK(elements_of(t) == list{0, 0, 0, 0});
  t(1, 0) = 5;
  ax::tensor<float, 2> copy = t, assigned({1, 7});
  assigned = t;
  t(1, 0) = 6;
  CHECK(elements_of(copy) == list{0, 0, 5, 0});
  CHECK(elements_of(assigned) == list{0, 0, 5, 0});
  CHECK(extents_of(assigned) == list{2, 2});

  const float* storage = copy.data();
  const ax::tensor<float, 2> moved = std::move(copy);
  CHECK(moved.data() == storage);
  CHECK(ax::tensor<bool, 1>({3}).size() == 3);
}

TEST_CASE("as_view takes any contiguous range") {
  std::vector<int> numbers{1, 2, 3};
  const double plain[2] = {4, 5};
  ax::as_view(numbers)(1) = 7;
  CHECK(elements_of(ax::as_view(std::span(numbers))) == list{1, 7, 3});
  CHECK(elements_of(ax::as_view(plain)) == list{4, 5});
  static_assert(std::is_same_v<decltype(ax::as_view(std::as_const(numbers))), ax::view<const int, 1>>);
}

TEST_CASE("slice follows NumPy") {
  const auto x = counting(ax::tensor<float, 1>({6}));
  const auto part = [&](index_t start, index_t stop, index_t step) {
    return elements_of(ax::slice<0>(x, start, stop, step));
  };
  CHECK(elements_of(ax::slice<-1>(x, 1, 4)) == list{1, 2, 3});
  CHECK(part(1, 6, 2) == list{1, 3, 5});
  CHECK(part(-4, -1, 1) == list{2, 3, 4});
  CHECK(part(-100, 100, 4) == list{0, 4});
  CHECK(part(4, 1, -1) == list{4, 3, 2});
  CHECK(part(100, -100, -2) == list{5, 3, 1});
  CHECK(part(-1, -7, -1) == list{5, 4, 3, 2, 1, 0});
  CHECK(part(0, INT64_MAX, INT64_MAX) == list{0});
  CHECK(part(INT64_MAX, INT64_MIN, INT64_MIN) == list{5});
  CHECK(part(5, -1, -1).empty());
  CHECK(part(4, 2, 1).empty());
  CHECK(part(6, 9, 1).empty());
  CHECK(fails_with(errc::invalid_argument, [&] { part(0, 6, 0); }, {"step"}));
}

TEST_CASE("chip, permute and new_axis move axes and copy nothing") {
  auto x = counting(ax::tensor<float, 3>({2, 3, 2}));
  CHECK(elements_of(ax::chip<1>(x, 1)) == list{2, 3, 8, 9});
  CHECK(elements_of(ax::chip<-1>(x, -1)) == list{1, 3, 5, 7, 9, 11});
  CHECK(fails_with(errc::index_out_of_range, [&] { (void)ax::chip<1>(x, 3); }, {"3"}));
  CHECK(fails_with(errc::index_out_of_range, [&] { (void)ax::chip<1>(x, -4); }, {"-4"}));

  const auto turned = ax::permute<2, 0, 1>(x);
  CHECK(extents_of(turned) == list{2, 2, 3});
  CHECK(&turned(1, 0, 2) == &x(0, 2, 1));
  CHECK(extents_of(ax::new_axis<0>(x)) == list{1, 2, 3, 2});
  CHECK(extents_of(ax::new_axis<-1>(x)) == list{2, 3, 2, 1});
}

TEST_CASE("broadcast_to follows NumPy") {
  const auto column = matrix_of({{1}, {2}});
  CHECK(elements_of(ax::broadcast_to(column, 2, 2, 2)) == list{1, 1, 2, 2, 1, 1, 2, 2});
  CHECK(ax::broadcast_to(column, 2, 0).size() == 0);
  CHECK(fails_with(errc::shape_mismatch, [&] { (void)ax::broadcast_to(column, 3, 4); }, {"2", "3"}));
  CHECK(fails_with(errc::invalid_argument, [&] { (void)ax::broadcast_to(column, 2, -4); }, {"-4"}));
}

TEST_CASE("reshape works wherever strides allow it") {
  const auto x = counting(ax::tensor<float, 2>({4, 6}));
  CHECK(extents_of(ax::reshape(x, 2, -1, 3)) == list{2, 4, 3});
  CHECK(ax::reshape(x, -1).data() == x.data());

  const auto left = ax::slice<1>(x, 0, 4);
  CHECK(elements_of(ax::reshape(left, 2, 2, 1, 2, 2)) == elements_of(left));
  const auto even = ax::slice<1>(x, 0, 6, 2);
  CHECK(elements_of(ax::reshape(even, 12)) == elements_of(even));
  const auto transposed = ax::permute<1, 0>(x);
  CHECK(elements_of(ax::reshape(transposed, 3, 2, 4)) == elements_of(transposed));
  CHECK(extents_of(ax::reshape(ax::slice<0>(x, 0, 0), 5, 0)) == list{5, 0});

  CHECK_THROWS_AS(ax::reshape(left, 16), ax::error);
  CHECK_THROWS_AS(ax::reshape(transposed, 4, 6), ax::error);
  CHECK_THROWS_AS(ax::reshape(x, -1, -1), ax::error);
  CHECK_THROWS_AS(ax::reshape(x, 0, -1), ax::error);
  CHECK_THROWS_AS(ax::reshape(x, -2, -12), ax::error);
  CHECK(fails_with(errc::shape_mismatch, [&] { (void)ax::reshape(x, 5, 5); }, {"5"}));
  CHECK(fails_with(errc::shape_mismatch, [&] { (void)ax::reshape(x, 5, -1); }, {"5"}));
}

}  // namespace
