// The options of reduce, its expressions, and outputs that need care.
#include <cuda/side.hpp>

namespace SIDE {
namespace {

struct tripling {
  AXFOLD_HOST_DEVICE float operator()(float x) const { return x * 3; }
};

}  // namespace

records option_cases() {
  constexpr index_t rows = 5, cols = 200;
  const buffer<float> xs(noise<float>(rows * cols, 1)), ys(noise<float>(cols, 2));
  const buffer<std::uint8_t> bytes(noise<std::uint8_t>(rows * cols, 3));
  const buffer<float> as(sevens<float>(rows)), bs(sevens<float>(rows));
  const buffer<index_t> is(sevens<index_t>(rows));
  const auto x = xs.shaped(rows, cols);
  const auto y = ys.line();
  const auto a = as.shaped(rows), b = bs.shaped(rows);
  const auto i = is.shaped(rows);
  const auto pixels = bytes.shaped(rows, cols);
  records all;
  const auto add = [&](const char* name, const auto& call, double tolerance = same_bits) {
    all.push_back(recorded(name, tolerance, call, as, bs, is, xs));
  };

  add("a distance", [&] { ax::norm2<1>(x - y, into(a), here()); });
  add("narrow arithmetic", [&] { ax::sum<1>(ax::abs(pixels - ax::chip<0>(pixels, 1)), into(i), here()); });
  add("a user's function",
      [&] { ax::sum<1>(ax::elementwise(tripling{}, x) + ax::cast<float>(ax::iota(cols)), into(a), here()); });
  add("a mask, if_empty and scaled",
      [&] { ax::mean<1>(x, ax::where(x > 3.9F), ax::if_empty(-1), ax::scaled(0.3, 2), into(a), here()); });
  add("count", [&] { ax::count<1>(ax::sqrt(x), ax::nan::omit, into(i), here()); });
  add("many", [&] { ax::reduce<op::many<op::max, op::sum>, ax::axes<1>>(x, ax::with_index, into(a, i, b), here()); });
  add("weights", [&] { ax::var<1>(x, ax::weights(ax::abs(y)), into(a), here()); });
  add("zip", [&] { ax::sum<1>(ax::zip(x, pixels), into(a, i), here()); });
  add(
      "functions", [&] { ax::assign(a, ax::tanh(ax::log1p(ax::pow(ax::abs(ax::chip<1>(x, 3)), 1.5F))), here()); },
      1e-6);

  const auto row_sums = [&](const auto& from, const auto& to) { ax::sum<1>(from, into(to), here()); };
  add("a wrong output", [&] { row_sums(x, as.shaped(rows - 1)); });
  add("an output that overlaps itself", [&] { row_sums(x, ax::view<float, 1>(as.data(), {rows}, {0})); });
  add("an output inside the input", [&] { row_sums(x, ax::view<float, 1>(xs.data() + 3 * cols, {rows}, {-7})); });
  return all;
}

}  // namespace SIDE
