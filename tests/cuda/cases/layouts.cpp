// Each call on random shapes, with a layout of its own for each operand.
#include <cuda/side.hpp>
#include <support/random_layout.hpp>

namespace SIDE {
namespace {

template <class T>
struct laid_out {
  support::layout shape;
  buffer<T> memory;

  laid_out(const support::layout& given, const auto& make) : shape(given), memory(make(given.storage)) {}

  [[nodiscard]] ax::view<T, 4> view() const { return {memory.data() + shape.origin, shape.extents, shape.strides}; }
};

void add_trial(records& all, unsigned seed) {
  support::generator random(seed);
  const auto extents = support::random_extents(random, seed % 8 == 0 ? 40'000 : 1500);
  const auto input = [&](const support::index4& own) {
    return laid_out<float>(support::random_layout(random, own),
                           [&](index_t count) { return noise<float>(count, seed++); });
  };
  const auto output = [&](const support::index4& own) {
    return laid_out<float>(support::random_layout(random, own, false), sevens<float>);
  };
  const auto with = [&](int axis, index_t extent, support::index4 others) {
    others[static_cast<std::size_t>(axis + 4) % 4] = extent;
    return others;
  };
  const auto add = [&](const char* name, const laid_out<float>& out, const auto& call) {
    all.push_back(
        recorded(name + (" in case " + std::to_string(all.size())), same_bits, [&] { call(out.view()); }, out.memory));
  };
  const auto a = input(extents), b = input(extents);
  const auto x = a.view(), y = b.view();
  const index_t length = extents[2], slots = random.between(1, 9);

  const auto axes = support::random_axes(random);
  auto kept = extents;
  for (const int axis : axes) kept = with(axis, 1, kept);
  const auto table = input(with(2, slots, extents));
  const buffer<int> line(indices<int>(length + 1, 0, slots, seed));
  const auto rows = ax::gather<2>(table.view(), line.shaped(length));
  add("a masked sum", output(kept),
      [&](const auto& out) { ax::sum(x * y, ax::where(y < 2), ax::along(axes), into(out), here()); });
  add("a sum of a gather", output(kept),
      [&](const auto& out) { ax::sum(rows * x, ax::along(axes), into(out), here()); });
  add("assign", output(extents),
      [&](const auto& out) { ax::assign(out, x - ax::mean(y, ax::along(axes), ax::defer), here()); });

  auto ends = indices<int>(slots + 1, 0, length + 1, seed);
  std::ranges::sort(ends);
  const buffer<int> offsets(ends);
  const auto in_slots = with(2, slots, extents);
  add("segments", output(in_slots),
      [&](const auto& out) { ax::segment_reduce<op::sum, 2>(x, offsets.line(), into(out), here()); });
  add("a scatter of slices", output(in_slots), [&](const auto& out) {
    ax::scatter_reduce<op::replace, 2>(x, line.shaped(length), initial(table.view()), into(out), here());
  });
  const laid_out<int> index(support::random_layout(random, extents),
                            [&](index_t count) { return indices<int>(count, -slots, slots + (seed % 8 == 0), seed); });
  add("a scatter of elements", output(with(0, extents[0] + 1, in_slots)), [&](const auto& out) {
    ax::scatter_reduce<op::min, 2>(x, index.view(), ax::bounds::wrap, ax::where(y > -1), onto(out), here());
  });
}

}  // namespace

records layout_cases() {
  records all;
  for (unsigned seed = 0; seed < 40; ++seed) add_trial(all, seed);
  return all;
}

}  // namespace SIDE
