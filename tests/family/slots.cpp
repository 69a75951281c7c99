// scatter_softmax, op::many in slots, take, bincount and histogram.
#include "lines.hpp"

namespace family {
namespace {

TEST_CASE("scatter_softmax follows softmax's rules within each slot") {
  for_each_tensor(8, [](const auto& x, auto& random, auto on) {
    const index_t slots = random.between(1, 2 + x.shape.extents[2] / 3);
    std::vector<int> to(static_cast<std::size_t>(x.shape.extents[2]));
    for (int& each : to) each = static_cast<int>(random.between(0, slots - 1));
    const auto shares = ax::scatter_softmax<2>(x.input(), to, ax::num_slots(slots), on);
    require_of_every_line(x, [&](const index4& i, const std::vector<double>& line) {
      std::vector<double> totals(static_cast<std::size_t>(slots));
      for (std::size_t k = 0; k < to.size(); ++k) totals.data()[to[k]] += line[k] == inf ? nan : std::exp(line[k]);
      bool all = true;
      for (std::size_t k = 0; k < to.size(); ++k) {
        const double wanted = line[k] == -inf ? 0 : std::exp(line[k]) / totals.data()[to[k]];
        all &= close(at(shares, i, static_cast<index_t>(k)), wanted, 3e-5);
      }
      return all;
    });
  });
}

TEST_CASE("many ops share one scatter, or the same segments") {
  const std::vector<float> x{1, 5, 3, 7};
  using both = op::many<op::mean, op::stddev, op::count>;
  const auto check = [](const auto& results, float first_mean, float first_spread) {
    const auto& [means, spreads, counts] = results;
    CHECK(std::ranges::equal(means, std::vector{first_mean, nan, 8 - first_mean}, same));
    CHECK(std::ranges::equal(spreads, std::vector{first_spread, nan, first_spread}, same));
    CHECK(std::ranges::equal(counts, std::vector{2, 0, 2}));
  };
  check(ax::scatter_reduce<both, 0>(x, std::vector{0, 2, 0, 2}, ax::num_slots(3)), 2, 1);
  check(ax::segment_reduce<both, 0>(x, std::vector{0, 2, 2, 4}), 3, 2);
  const auto [means, spreads, counts] = ax::scatter_reduce<both, 0>(x, std::vector{0, 2, 0, 2}, ax::num_slots(3000));
  CHECK((means[2] == 6 && std::isnan(spreads[2999]) && counts[2999] == 0));
}

TEST_CASE("take puts the axes of its index in the place of one") {
  const auto table = ax::eval(ax::new_axis<1>(ax::iota(4)) * 100 + ax::iota(20));
  const std::vector<std::array<int, 3>> ids{{3, 0, 0}, {1, -1, 2}};
  const auto rows = ax::eval(ax::take<0>(table, ids, ax::bounds::wrap));
  const auto columns = ax::eval(ax::take<1>(table, ids, ax::bounds::wrap));
  REQUIRE(rows.extents() == ax::dims<3>{2, 3, 20});
  REQUIRE(columns.extents() == ax::dims<3>{4, 2, 3});
  for (index_t i = 0; i < 6; ++i) {
    const int id = ax::as_view(ids)(i / 3, i % 3);
    CHECK(rows(i / 3, i % 3, 19) == (id + 4) % 4 * 100 + 19);
    CHECK(columns(2, i / 3, i % 3) == 200 + (id + 20) % 20);
  }
  CHECK(ax::eval(ax::take<0>(table, 2))[5] == 205);
  CHECK(fails_with(ax::errc::index_out_of_range, [&] { ax::eval(ax::take<0>(table, ids)); },
                   {"take: index[1, 1] is -1"}));
}

TEST_CASE("bincount and histogram count all elements") {
  for_each_tensor(9, [](const auto& x, auto& /*random*/, auto on) {
    const auto counts = ax::histogram(x.input(), 8, -16, 16, on);
    const auto totals = ax::bincount(ax::cast<int>(x.input()), 15, ax::bounds::drop, ax::weights(x.input()),
                                     ax::where(ax::isfinite(x.input())), on);
    std::vector<index_t> wanted_counts(8);
    std::vector<float> wanted_totals(15);
    support::for_each_position(x.shape.extents, [&](const index4& i) {
      if (std::abs(x[i]) <= 16) ++wanted_counts.data()[std::min(static_cast<int>(x[i] + 16) / 4, 7)];
      if (x[i] >= 0 && x[i] < 15) wanted_totals.data()[static_cast<int>(x[i])] += x[i];
    });
    REQUIRE(std::ranges::equal(counts, wanted_counts));
    REQUIRE(std::ranges::equal(totals, wanted_totals));
  });
}

TEST_CASE("each edge of a histogram belongs to the bin above it") {
  std::vector<float> edges, just_below;
  for (int i = 1; i < 50; ++i) {
    edges.push_back(static_cast<float>(i * (0.7 / 50)));
    just_below.push_back(std::nextafter(edges.back(), 0.F));
  }
  const auto at_edges = ax::histogram(edges, 50, 0, 0.7), below = ax::histogram(just_below, 50, 0, 0.7);
  CHECK((at_edges[0] == 0 && std::ranges::count(at_edges, 1) == 49));
  CHECK((below[49] == 0 && std::ranges::count(below, 1) == 49));
}

TEST_CASE("a bad index or range leaves the output as it was") {
  std::vector<index_t> out(3, 7);
  const std::vector<std::uint8_t> bytes{0, 2, 200};
  const std::vector<float> x(3);
  CHECK(fails_with(ax::errc::index_out_of_range, [&] { ax::bincount(bytes, 3, ax::into(out)); },
                   {"bincount: index[2] is 200"}));
  CHECK(fails_with(ax::errc::invalid_argument, [&] { ax::histogram(x, 3, 1, 1, ax::into(out)); }, {"1 to 1"}));
  CHECK(fails_with(ax::errc::invalid_argument, [&] { ax::histogram(x, 3, 0, inf, ax::into(out)); }, {"0 to inf"}));
  CHECK(fails_with(ax::errc::invalid_argument, [&] { ax::histogram(x, 0, 0, 1, ax::into(out)); }, {"bins is 0"}));
  CHECK(out == std::vector<index_t>(3, 7));
}

}  // namespace
}  // namespace family
