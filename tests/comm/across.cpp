// reduce over a tensor whose shards lie on the ranks.
#include "ranks.hpp"

#include <cmath>
#include <limits>

namespace ranks {
namespace {

// Rank r has r * 7 rows, so the first shard is empty; a lone rank has 7.
index_t rows_before(int rank) { return rank == 1 ? 0 : 7 * index_t{rank} * (rank - 1) / 2; }

struct sharded {
  sharded(const member& self, index_t width) : columns(width) {
    const int shift = self.size == 1 ? 1 : 0;
    rows = rows_before(self.size + shift);
    whole = samples(0, rows * columns);
    const index_t first = rows_before(self.rank + shift);
    shard =
        ax::view<const float, 2>(whole.data() + first * columns, {rows_before(self.rank + shift + 1) - first, columns});
  }

  [[nodiscard]] std::vector<double> column(index_t j) const {
    std::vector<double> values(static_cast<std::size_t>(rows));
    for (index_t i = 0; double& value : values) value = whole[static_cast<std::size_t>(i++ * columns + j)];
    return values;
  }

  index_t rows = 0;
  index_t columns;
  std::vector<float> whole;
  ax::view<const float, 2> shard;
};

double variance(const std::vector<double>& values) {
  double mean = 0, squares = 0;
  for (const double value : values) mean += value / static_cast<double>(values.size());
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / static_cast<double>(values.size());
}

}  // namespace

TEST_CASE("variances and indices are those of the joined tensor, with the same bits on all ranks") {
  on({1, 2, 3, 5, 9}, [](member& self) {
    for (const index_t columns : {index_t{3}, index_t{1003}}) {
      const sharded x(self, columns);
      auto variances = ax::reduce<op::var, ax::axes<0>>(x.shard, ax::across(self.comm));
      const auto [value, index] = ax::reduce<op::max, ax::axes<0>>(x.shard, ax::with_index, ax::across(self.comm));
      bool right = true;
      for (index_t j = 0; j < columns; ++j) {
        const auto column = x.column(j);
        const auto best = std::ranges::max_element(column);
        right = right && std::abs(variances(j) - variance(column)) <= 1e-5 * variance(column) && value(j) == *best &&
                index(j) == best - column.begin();
      }
      expect(right);
      expect(ax::argmax(x.shard, ax::across(self.comm)) == std::ranges::max_element(x.whole) - x.whole.begin());

      std::vector<float> highest(static_cast<std::size_t>(columns)), lowest = highest;
      ax::all_reduce<op::many<op::min, op::max>>(self.comm, variances, ax::into(lowest, highest));
      expect(same_bits(lowest, highest));
    }
  });
}

TEST_CASE("the first of equal elements wins, and the first NaN") {
  on({3, 64}, [](member& self) {
    std::vector<float> x = {0, self.rank > 0 ? 5.0F : 1.0F, 5.0F * static_cast<float>(self.rank % 2)};
    expect(ax::argmax(x, ax::across(self.comm)) == 4);
    if (self.rank > 1) x[0] = std::numeric_limits<float>::quiet_NaN();
    expect(ax::argmax(x, ax::across(self.comm)) == 6);
  });
}

TEST_CASE("without an index, shards may differ along any reduced axis") {
  on_several([](member& self) {
    const std::vector<float> values(100, static_cast<float>(self.rank));
    const ax::view<const float, 2> shard(values.data(), {2, self.is_last() ? 3 * (self.size - 1) : 1});
    const auto last = static_cast<float>(self.size - 1);
    expect(ax::mean(shard, ax::across(self.comm)) == (3 * last + (last - 1) / 2) / 4);
    expect_error(errc::collective_mismatch, {"shape"}, [&] { (void)ax::argmax(shard, ax::across(self.comm)); });
    expect_error(errc::collective_mismatch, {"shape"},
                 [&] { (void)ax::reduce<op::var, ax::axes<0>>(shard, ax::across(self.comm)); });
    expect_usable(self.comm);
  });
}

TEST_CASE("checks apply to the joined tensor, and fail on all ranks") {
  on_several([](member& self) {
    const std::vector<float> none, some(100);
    expect_error(errc::invalid_argument, {}, [&] { (void)ax::argmax(none, ax::across(self.comm)); });
    expect(std::isnan(ax::mean(none, ax::across(self.comm))));
    expect_error(errc::invalid_argument, {},
                 [&] { (void)ax::argmax(some, ax::index_as<std::int8_t>, ax::across(self.comm)); });

    const ax::view<const float, 2> square(some.data(), {10, 10});
    std::vector<float> out(self.is_last() ? 9 : 10, 7);
    const auto sum_along = [&](int axis) {
      ax::sum(square, ax::along({axis}),
              ax::into(ax::view<float, 2>(out.data(), {axis == 0 ? 1 : out.size(), axis == 0 ? out.size() : 1})),
              ax::across(self.comm));
    };
    expect_error(errc::shape_mismatch, {}, [&] { sum_along(0); });
    out.resize(10, 7);
    expect_error(errc::invalid_argument, {"axis 5"}, [&] { sum_along(self.is_last() ? 5 : 0); });
    expect_error(errc::collective_mismatch, {"axes [0]", "axes [1]"}, [&] { sum_along(self.is_last() ? 1 : 0); });
    expect(out[0] == 7);
    expect_usable(self.comm);
  });
}

}  // namespace ranks
