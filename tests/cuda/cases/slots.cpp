// Segments and scatters. Where a scatter's sum is of whole numbers, every order gives the same bits.
#include <cuda/side.hpp>

namespace SIDE {
namespace {

// Affine maps, one after the other. It is associative, and tells any two sequences apart.
struct composing {
  struct map {
    unsigned times, plus;
  };
  AXFOLD_HOST_DEVICE static map identity() { return {1, 0}; }
  AXFOLD_HOST_DEVICE static map lift(unsigned x) { return {x | 1, x >> 3}; }
  AXFOLD_HOST_DEVICE static map combine(map a, map b) { return {a.times * b.times, a.plus * b.times + b.plus}; }
  AXFOLD_HOST_DEVICE static unsigned finish(map all) { return all.plus; }
};

void add_segments(records& all, const std::vector<int>& ends, index_t length, index_t width) {
  const index_t count = std::ssize(ends) - 1;
  const buffer<float> xs(noise<float>(length * width + 1, 8)), ys(sevens<float>(count * width));
  const buffer<index_t> is(sevens<index_t>(count * width));
  const buffer<int> offsets(ends);
  const auto x = xs.shaped(length, width), y = ys.shaped(count, width);
  const auto add = [&](const char* name, const auto& call) {
    all.push_back(recorded(name + (" of segments of " + std::to_string(length)), same_bits, call, ys, is));
  };
  add("var", [&] { ax::segment_reduce<op::var, 0>(x, offsets.line(), into(y), here()); });
  add("masked min", [&] {
    ax::segment_reduce<op::min, 0>(x, offsets.line(), ax::where(x > 1), ax::with_index,
                                   into(y, is.shaped(count, width)), here());
  });
}

void add_scatters(records& all, index_t rows, index_t width, index_t slots) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const index_t size = rows * width + 1, room = slots * width;
  const buffer<float> xs(noise<float>(size, 9, {nan})), wholes(indices<float>(size, -99, 99, 10)),
      ys(sevens<float>(room));
  const buffer<unsigned> us(noise<unsigned>(size, 11)), vs(sevens<unsigned>(room));
  const buffer<index_t> is(indices<index_t>(room, 0, INT64_MAX / 2, 12));
  const buffer<int> good(indices<int>(size, 0, slots, 13)), wild(indices<int>(size, -2, slots + 1, 14));
  const auto x = xs.shaped(rows, width), whole = wholes.shaped(rows, width), y = ys.shaped(slots, width);
  const auto line = good.shaped(rows);
  const auto i = is.shaped(slots, width);
  const auto add = [&](const char* name, const auto& call, double tolerance = same_bits) {
    all.push_back(recorded(name + (" of " + std::to_string(rows) + " rows into " + std::to_string(slots)), tolerance,
                           call, ys, vs, is, wholes));
  };

  const auto sum_onto = [&](const auto& to, const auto& index) {
    ax::scatter_reduce<op::sum, 0>(whole, index, onto(to), here());
  };
  add("sum", [&] { sum_onto(y, line); });
  add("a bad index", [&] { sum_onto(y, wild.shaped(rows)); });
  if (rows >= slots) add("a sum onto its own source", [&] { sum_onto(wholes.shaped(slots, width), line); });
  add("max with an index of full rank", [&] {
    const auto narrower = [&](const auto& whole_width) { return ax::slice<1>(whole_width, 0, width / 2 + 1); };
    ax::scatter_reduce<op::max, 0>(narrower(x), narrower(good.shaped(rows, width)), onto(y), ax::with_index, into(i),
                                   ax::nan::omit, here());
  });
  add("replace under a mask", [&] {
    const auto index = wild.shaped(rows);
    ax::scatter_reduce<op::replace, 0>(x, index, ax::where(ax::new_axis<1>(index >= 0 && index < 2) && x > 3), onto(y),
                                       here());
  });
  add("a user's op",
      [&] { ax::scatter_reduce<composing, 0>(us.shaped(rows, width), line, into(vs.shaped(slots, width)), here()); });
  add("mean from old values", [&] {
    ax::scatter_reduce<op::mean, 0>(whole, wild.shaped(rows), ax::bounds::drop,
                                    initial(ax::slice<0>(y, slots, -slots - 1, -1)), into(y), here());
  });
  add("long integers beside floats", [&] { ax::scatter_reduce<op::sum, 0>(whole, line, onto(i), here()); });
  add("var", [&] { ax::scatter_reduce<op::var, 0>(whole, line, ax::if_empty(-1), into(y), here()); }, 1e-6);
}

}  // namespace

records slot_cases() {
  records all;
  add_segments(all, {2, 2, 5, 21, 38, 38, 170, 171, 600}, 610, 3);
  add_segments(all, {0, 9, 16'393, 16'400, 32'785, 49'180, 49'180}, 49'200, 1);
  add_segments(all, {0, 0, 4, 9}, 9, 40);
  add_segments(all, {0, 0}, 0, 2);
  add_segments(all, {0, 5, 4, 99}, 9, 1);
  add_segments(all, {0, 5, 10, 3}, 9, 1);
  add_scatters(all, 40, 3, 50);
  add_scatters(all, 700, 2, 5);
  add_scatters(all, 4500, 1, 2);
  add_scatters(all, 0, 2, 3);
  return all;
}

}  // namespace SIDE
