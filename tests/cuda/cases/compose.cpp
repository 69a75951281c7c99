// assign, with defer and gather, and the calls that are made of it.
#include <cuda/side.hpp>

namespace SIDE {

records compose_cases() {
  constexpr float inf = std::numeric_limits<float>::infinity();
  records all;
  for (const auto& [rows, cols] : {std::pair<index_t, index_t>{7, 36}, {21, 3}, {2, 1001}, {0, 4}}) {
    const index_t size = rows * cols + 1;
    const buffer<float> xs(noise<float>(size, 4)), gains(noise<float>(cols, 5)), ys(sevens<float>(size));
    const buffer<float> scores(noise<float>(size, 6, {-inf, -inf, -inf, 70, inf}, 30));
    const buffer<ax::float16> halves(sevens<ax::float16>(size));
    const buffer<int> picks(indices<int>(cols, -cols, cols, 7));
    const auto x = xs.shaped(rows, cols), y = ys.shaped(rows, cols), z = scores.shaped(rows, cols);
    const auto gain = gains.line();
    const auto add = [&](const char* name, const auto& call, double tolerance = same_bits) {
      all.push_back(recorded(name + (" of " + std::to_string(size - 1)), tolerance, call, ys, halves));
    };

    const auto scale = [&](const auto& to, const auto& from) { ax::assign(to, from * gain + 1, here()); };
    add("assign", [&] { scale(y, x); });
    add("in place", [&] { scale(y, y); });
    add("shifted", [&] { scale(ax::view<float, 2>(ys.data() + 1, {rows, cols}), y); });
    add("transposed", [&] { scale(ax::view<float, 2>(ys.data(), {rows, cols}, {1, rows}), x); });
    add("narrowed under a mask", [&] { ax::assign(halves.shaped(rows, cols), x, ax::where(x > 0), here()); });
    add("defer", [&] {
      const auto mean = ax::mean<1>(x, ax::keepdims, ax::defer);
      ax::assign(y, (x - mean) / ax::sum<0>(ax::abs(x - mean), ax::defer), here());
    });
    add("gather", [&] { ax::assign(y, ax::gather<1>(x + 1, picks.line(), ax::bounds::wrap), here()); });
    add("a gather out of bounds, under defer",
        [&] { ax::assign(y, ax::sum<1>(ax::gather<1>(x, picks.line()), ax::keepdims, ax::defer), here()); });
    add("layer_norm", [&] { ax::layer_norm<1>(x, gain, 0.5F, 1e-5F, into(y), here()); });
    add("rms_norm", [&] { ax::rms_norm<0>(x, 2, 1e-5F, into(y), ax::where(x < 1), here()); });
    add("softmax", [&] { ax::softmax<1>(z, into(y), here()); }, 1e-6);
    add("log_softmax", [&] { ax::log_softmax<0>(z, into(y), here()); }, 1e-6);
  }
  return all;
}

}  // namespace SIDE
