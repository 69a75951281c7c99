#include <axfold/parallel.hpp>

#include "support/counted_pool.hpp"
#include "support/errors.hpp"
#include "support/random_layout.hpp"
#include "support/values.hpp"

namespace scatter_threads {

using namespace axfold;
using support::counted_pool;
using support::elements_of;

// One that threads share by sheet, by slot, and not at all.
const std::vector<std::array<index_t, 3>> shapes{{40, 900, 8}, {1, 3000, 100}, {1, 300'000, 1}};

TEST_CASE("a sum with crowded slots has the same bits on any number of threads, and under defer") {
  for (const auto [outer, length, width] : shapes) {
    support::generator random(2);
    tensor<float, 3> x({outer, length, width});
    std::generate_n(x.data(), x.size(), [&] { return static_cast<float>(random.signed_unit()); });
    const index_t slots = length / 4;
    std::vector<index_t> index(static_cast<std::size_t>(length));
    std::ranges::generate(
        index, [&] { return random.one_in(3) ? random.between(0, slots - 1) : random.between(0, 1) * (slots - 1); });
    const auto sums = [&](const auto& source, const thread_pool& pool) {
      return elements_of(scatter_reduce<op::sum, 1>(source, index, num_slots(slots), on(pool)));
    };
    const auto alone = sums(x, thread_pool(1));
    for (const int threads : {1, 3}) {
      const thread_pool pool(threads);
      const bool same = sums(x, pool) == alone && sums(max<3>(new_axis<3>(x), defer), pool) == alone;
      CHECK(same);
    }
  }
}

TEST_CASE("scatter and segments give the same bits on any number of threads") {
  for (const auto [outer, length, width] : shapes) {
    support::generator random(1);
    tensor<float, 3> x({outer, length, width});
    std::generate_n(x.data(), x.size(), [&] { return static_cast<float>(random.signed_unit()); });
    std::vector<index_t> index(static_cast<std::size_t>(length));
    std::ranges::generate(index, [&] { return random.between(0, 36); });
    std::vector<index_t> offsets{0};
    while (offsets.back() < length) offsets.push_back(std::min(length, offsets.back() + random.between(0, 150)));

    CAPTURE(outer, length, width);
    const bool has_rows = width > 1;
    const auto all = [&](const counted_pool& pool) {
      const auto shared = [&](const auto& result) {
        const bool used = pool.was_used();
        if (pool.concurrency() > 1 && has_rows) CHECK(used);
        return elements_of(result);
      };
      // Threads share an expression by sheet alone.
      const auto squares = elements_of(scatter_reduce<op::sum, 1>(x * x, index, num_slots(37), on(pool)));
      const bool used = pool.was_used();
      if (pool.concurrency() > 1 && x.extent(0) > 1) CHECK(used);
      return std::array{squares, shared(scatter_reduce<op::sum, 1>(x, index, num_slots(37), on(pool))),
                        shared(scatter_reduce<op::max, 1>(x, index, num_slots(37), on(pool))),
                        shared(segment_reduce<op::sum, 1>(x, offsets, on(pool)))};
    };
    const auto alone = all(counted_pool(1));
    for (const int threads : {2, 3, 5}) {
      const counted_pool pool(threads);
      const bool same = all(pool) == alone;
      CHECK(same);

      auto bad = index;
      bad.back() = bad[bad.size() / 2] = 37;
      tensor<float, 3> self({outer, 37, width});
      const std::string words = "index[" + std::to_string(length / 2) + "]";
      CHECK(support::fails_with(errc::index_out_of_range,
                                [&] { scatter_reduce<op::sum, 1>(x, bad, onto(self), on(pool)); }, {words}));
      CHECK(std::count(self.data(), self.data() + self.size(), 0.0F) == self.size());
    }
  }
}

}  // namespace scatter_threads
