// Scans, windows, order statistics, weights and histograms, each beside what it should cost.
#include <numeric>

#include "support/rivals.hpp"

namespace {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;
using harness::add;
using harness::add_rivals;
using harness::at_run_time;
using harness::shaped;

constexpr index_t size = 1 << 20, bytes = 4 * size;

const float* floats() { return harness::random_data<float, 2 * size>(); }

float* output() {
  static ax::tensor<float, 1> storage({size});
  return storage.data();
}

template <class T>
void add_cumsum(const std::string& name, index_t length) {
  const auto x = shaped(harness::random_data<T, 2 * size>(), size / length, at_run_time(length));
  add_rivals<T>(
      "cumsum " + name, "a loop", x.size() * index_t{sizeof(T)}, size,
      [=](T* out) { ax::cumsum<1>(x, ax::into(ax::view<T, 2>(out, x.extents()))); },
      [=](T* out) {
        for (index_t i = 0; i < size; i += x.extent(1))
          std::partial_sum(x.data() + i, x.data() + i + x.extent(1), out + i);
      });
}

void add_scans() {
  add_cumsum<float>("along rows", 1024);
  add_cumsum<float>("of one series", size);
  add_cumsum<double>("along rows of double", 1024);
  add_cumsum<double>("of one series of double", size);
  add("cumsum down columns/axfold", bytes,
      [] { ax::cumsum<0>(shaped(floats(), 1024, 1024), ax::into(shaped(output(), 1024, 1024))); });
  add("cumsum down columns/a copy", bytes, [] { std::copy_n(floats(), size, output()); });

  const auto moving_mean = [](index_t window, float* out) {
    ax::moving<op::mean, 0>(shaped(floats(), size), window, ax::into(shaped(out, size - window + 1)));
  };
  add("moving mean of 1,000/axfold", bytes, [=] { moving_mean(1000, output()); });
  add("moving mean of 1,000/one of 10", bytes, [=] { moving_mean(10, output()); });
  const index_t window = at_run_time(100);
  add_rivals<float>(
      "moving mean of 100", "a running sum", bytes, size - window + 1, [=](float* out) { moving_mean(window, out); },
      [=](float* out) {
        const float* const x = floats();
        double sum = std::accumulate(x, x + window - 1, 0.);
        for (index_t i = 0; i + window <= size; ++i) {
          sum += x[i + window - 1];
          out[i] = static_cast<float>(sum / static_cast<double>(window));
          sum -= x[i];
        }
      });
}

void add_order_statistics() {
  const index_t n = at_run_time(128'000), k = at_run_time(50);
  add_rivals<float>(
      "topk, 50 of 128,000", "a heap", 4 * n, k,
      [=](float* out) { std::ranges::copy(ax::topk<0>(shaped(floats(), n), k).value, out); },
      [=](float* out) { std::partial_sort_copy(floats(), floats() + n, out, out + k, std::greater{}); });

  for (const index_t length : {3, 9, 31, 101, 100'001}) {
    const index_t slices = size / 4 / length;
    add_rivals<float>(
        "median of " + std::to_string(length), "nth_element on a copy", 4 * slices * length, slices,
        [=](float* out) { ax::median<1>(shaped(floats(), slices, length), ax::into(shaped(out, slices))); },
        [=](float* out) {
          std::vector<float> copy;
          for (index_t i = 0; i < slices; ++i) {
            copy.assign(floats() + i * length, floats() + (i + 1) * length);
            std::nth_element(copy.begin(), copy.begin() + length / 2, copy.end());
            out[i] = copy.data()[length / 2];
          }
        });
  }
}

void add_together() {
  const auto x = shaped(floats(), 1024, 1024), y = shaped(floats() + size, 1024, 1024);
  const auto first = shaped(output(), 1024), second = shaped(output() + 1024, 1024);
  const auto beside_read = [](const std::string& name, const std::function<void()>& call) {
    add(name + "/axfold", 2 * bytes, call);
    add(name + "/a bare read", 2 * bytes, [] { harness::bare_read(floats(), 2 * bytes); });
  };
  beside_read("weighted mean of rows", [=] { ax::mean<1>(x, ax::weights(y), ax::into(first)); });
  beside_read("weighted mean of columns", [=] { ax::mean<0>(x, ax::weights(y), ax::into(first)); });
  beside_read("weighted var of rows", [=] { ax::var<1>(x, ax::weights(y), ax::into(first)); });
  beside_read("zip of two sums of rows", [=] { ax::sum<1>(ax::zip(x * y, x), ax::into(first, second)); });
  beside_read("zip of two sums of columns", [=] { ax::sum<0>(ax::zip(x * y, x), ax::into(first, second)); });
}

void add_layers() {
  const std::vector<int> values = harness::random_indices(size, 256);
  add_rivals<index_t>(
      "bincount of 256 values", "a loop", bytes, 256,
      [=](index_t* out) { ax::bincount(values, 256, ax::into(shaped(out, 256))); },
      [=](index_t* out) {
        std::fill_n(out, 256, 0);
        for (const int each : values) ++out[each];
      });
  add_rivals<index_t>(
      "histogram of 50 bins", "a loop", bytes, 50,
      [](index_t* out) { ax::histogram(shaped(floats(), size), 50, 0, 1, ax::into(shaped(out, 50))); },
      [](index_t* out) {
        std::fill_n(out, 50, 0);
        for (const float each : std::span(floats(), size)) ++out[std::min(static_cast<int>(each * 50), 49)];
      });

  const index_t width = at_run_time(1024);
  add_rivals<float>(
      "rms_norm of rows", "a loop", bytes, size,
      [=](float* out) {
        ax::rms_norm<1>(shaped(floats(), 1024, width), shaped(floats() + size, width), 1e-6,
                        ax::into(shaped(out, 1024, width)));
      },
      [=](float* out) {
        const float* const gamma = floats() + size;
        for (const float* row = floats(); row != gamma; row += width, out += width) {
          const float scale =
              1 / std::sqrt(std::inner_product(row, row + width, row, 0.F) / static_cast<float>(width) + 1e-6F);
          for (index_t i = 0; i < width; ++i) out[i] = row[i] * scale * gamma[i];
        }
      });

  constexpr int nodes = 20'000;
  const std::vector<int> to = harness::random_indices(size, nodes);
  add_rivals<float>(
      "scatter_softmax", "a loop", bytes, size,
      [=](float* out) {
        ax::scatter_softmax<0>(shaped(floats(), size), to, ax::num_slots(nodes), ax::into(shaped(out, size)));
      },
      [=](float* out) {
        std::vector<float> peaks(nodes), totals(nodes);
        const float* const x = floats();
        const auto slot = [&](index_t i) { return static_cast<std::size_t>(to.data()[i]); };
        for (index_t i = 0; i < size; ++i) peaks[slot(i)] = std::max(peaks[slot(i)], x[i]);
        for (index_t i = 0; i < size; ++i) totals[slot(i)] += out[i] = std::exp(x[i] - peaks[slot(i)]);
        for (index_t i = 0; i < size; ++i) out[i] /= totals[slot(i)];
      });
}

[[maybe_unused]] const bool registered = (add_scans(), add_order_statistics(), add_together(), add_layers(), true);

}  // namespace
