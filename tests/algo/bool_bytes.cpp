// Masks from images and NumPy hold any byte, and all but 0 are true.
#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <sstream>

#include "support/values.hpp"

namespace bool_bytes {
namespace {

namespace ax = axfold;
using ax::index_t;
using bytes = std::vector<std::uint8_t>;

// 0, 2, 128, 255, 1, again and again.
bytes odd_bytes(index_t count) {
  bytes all;
  while (std::ssize(all) < count) all.insert(all.end(), {0, 2, 128, 255, 1});
  return all;
}

ax::view<bool, 2> as_bools(bytes& raw, index_t columns) {
  return {reinterpret_cast<bool*>(raw.data()), {std::ssize(raw) / columns, columns}};
}

struct count_true {
  static int identity() { return 0; }
  static int lift(bool x) { return static_cast<int>(x); }
  static int combine(int a, int b) { return a + b; }
  static int finish(int state) { return state; }
};

TEST_CASE("any byte but 0 is true in a reduction, a mask and an expression") {
  for (const index_t columns : {5, 45, 2000}) {
    for (const index_t rows : {1, 3, 70}) {
      bytes raw = odd_bytes(rows * columns);
      const auto x = as_bools(raw, columns);
      const index_t trues = x.size() / 5 * 4;
      CAPTURE(rows, columns);
      CHECK(ax::sum(x) == trues);
      CHECK(ax::sum<1>(x)(rows - 1) == trues / rows);
      for (const index_t column : {1, 2, 3, 4}) CHECK(ax::sum<0>(x)(column) == rows);
      CHECK(ax::reduce<count_true>(x) == trues);
      CHECK(ax::argmax(x) == 1);
      CHECK(ax::reduce<ax::op::all>(ax::slice<1>(x, 1, 5)));
      CHECK(ax::reduce<ax::op::count>(x, ax::where(x)) == trues);
      CHECK(ax::sum(ax::cast<int>(x)) == trues);

      bytes copy(raw.size(), 7);
      ax::assign(as_bools(copy, columns), x);
      CHECK(std::ranges::count(copy, 1) == trues);
    }
  }
}

TEST_CASE("any byte but 0 is true in a scatter, which writes only 0 and 1") {
  for (const index_t columns : {5, 45}) {
    bytes raw = odd_bytes(2 * columns);
    const auto x = as_bools(raw, columns);
    const std::vector<int> slots{0, 0};
    CHECK(ax::scatter_reduce<ax::op::sum, 0>(x, slots, ax::num_slots(1))(0, 3) == 2);
    CHECK(ax::segment_reduce<ax::op::sum, 0>(x, std::vector{0, 2})(0, 3) == 2);
    bytes either(raw.size() / 2, 0), both(raw.size() / 2, 255), last(raw.size() / 2, 0);
    ax::scatter_reduce<ax::op::max, 0>(x, slots, ax::onto(as_bools(either, columns)));
    ax::scatter_reduce<ax::op::prod, 0>(x, slots, ax::onto(as_bools(both, columns)));
    ax::scatter_reduce<ax::op::replace, 0>(x, slots, ax::onto(as_bools(last, columns)));
    CHECK(std::ranges::count(either, 1) == columns / 5 * 4);
    CHECK(both == either);
    CHECK(last == either);
  }
}

TEST_CASE("any byte but 0 prints as true") {
  bytes raw = odd_bytes(5);
  std::ostringstream text;
  text << as_bools(raw, 5);
  CHECK(text.str() == "[[false,  true,  true,  true,  true]]");
}

}  // namespace
}  // namespace bool_bytes
