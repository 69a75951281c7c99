#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <iomanip>
#include <sstream>

#include "support/values.hpp"

namespace {

namespace ax = axfold;
using namespace support;

std::string printed(const auto&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

TEST_CASE("a tensor prints in aligned rows") {
  const auto x = matrix_of({{1, -2.5F}, {30, 4}});
  CHECK(printed(x) == "[[   1, -2.5],\n [  30,    4]]");
  CHECK(printed(ax::chip<1>(x, 0)) == "[ 1, 30]");
  CHECK(printed(ax::chip<0>(ax::chip<1>(x, 0), 1)) == "30");
  CHECK(printed(counting(ax::tensor<int, 3>({2, 1, 2}))) == "[[[0, 1]],\n\n [[2, 3]]]");
  CHECK(printed(ax::tensor<float, 2>({0, 3})) == "[] of shape [0, 3]");
}

TEST_CASE("elements print as numbers, in the stream's format") {
  CHECK(printed(vector_of<std::int8_t>({65, -1})) == "[65, -1]");
  CHECK(printed(vector_of<bool>({true, false})) == "[ true, false]");
  CHECK(printed(vector_of<ax::float16>({ax::float16(0.5F)})) == "[0.5]");
  CHECK(printed(std::fixed, std::setprecision(1), std::setw(4), vector_of({1, 2.26F}), 7) == "[ 1.0,  2.3]7");
}

TEST_CASE("a large tensor is cut short") {
  CHECK(printed(counting(ax::tensor<int, 1>({100}))) == "[ 0,  1,  2, ..., 97, 98, 99]");
  const auto row = vector_of<int>({1, 2});
  CHECK(printed(ax::broadcast_to(row, ax::index_t{1} << 40, 2)) ==
        "[[1, 2],\n [1, 2],\n [1, 2],\n ...,\n [1, 2],\n [1, 2],\n [1, 2]]");
}

}  // namespace
