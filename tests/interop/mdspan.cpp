#include <array>
#include <axfold/mdspan.hpp>
#include <catch2/catch_test_macros.hpp>
#include <experimental/mdspan>

#include "support/values.hpp"

namespace {

namespace ax = axfold;
namespace md = std::experimental;
using namespace support;

TEST_CASE("an mdspan is an operand in each layout") {
  const std::array<float, 8> data{0, 1, 2, 3, 4, 5, 6, 7};
  using shape = md::dextents<std::size_t, 2>;
  CHECK(elements_of(ax::sum<1>(md::mdspan<const float, md::extents<int, 2, 3>>(data.data()))) == list{3, 12});
  CHECK(elements_of(ax::sum<1>(md::mdspan<const float, shape, md::layout_left>(data.data(), 2, 3))) == list{6, 9});
  const md::layout_stride::mapping<shape> stepped(shape(2, 2), std::array<std::size_t, 2>{5, 2});
  CHECK(elements_of(ax::sum<1>(md::mdspan<const float, shape, md::layout_stride>(data.data(), stepped))) ==
        list{2, 12});
  CHECK(ax::as_view(md::mdspan<const float, md::extents<int>>(&data[4]))() == 4);
}

TEST_CASE("an mdspan is an output in each layout") {
  const auto x = counting(ax::tensor<float, 3>({2, 2, 2}));
  std::array<float, 5> out{};
  using shape = md::extents<int, 2, 2>;
  ax::sum<2>(x, ax::into(md::mdspan<float, shape>(out.data())));
  CHECK(out == std::array<float, 5>{1, 5, 9, 13, 0});
  const md::mdspan<float, shape, md::layout_left> by_columns(out.data());
  ax::sum<2>(x, ax::into(by_columns));
  CHECK(out == std::array<float, 5>{1, 9, 5, 13, 0});
  const md::layout_stride::mapping<shape> padded(shape(), std::array{3, 1});
  ax::assign(md::mdspan<float, shape, md::layout_stride>(out.data(), padded), 7);
  CHECK(out == std::array<float, 5>{7, 7, 5, 7, 7});
}

}  // namespace
