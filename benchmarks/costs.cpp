// What each feature, awkward input and size costs beside the plainest case of its kind.
#include <axfold/parallel.hpp>
#include <limits>
#include <memory>
#include <unsupported/Eigen/CXX11/Tensor>

#include "support/harness.hpp"

namespace {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;
using harness::add;
using matrix = ax::view<const float, 2>;

constexpr index_t side = 1024, size = side * side;

const float* floats() { return harness::random_data<float, 2 * size>(); }

// Room for any result here, of `n` rows or columns.
template <class T>
auto into(index_t n) {
  static std::vector<T> storage(size);
  return ax::into(ax::view<T, 1>(storage.data(), {n}));
}

template <class Op, class... Options>
void along_rows(const auto& x, const Options&... options) {
  ax::reduce<Op, ax::axes<1>>(x, into<float>(x.extent(0)), options...);
}

struct users_sum {
  static constexpr bool takes_packs = true;
  template <class V>
  V identity() const {
    return V(0);
  }
  auto lift(const auto& x) const { return x; }
  auto combine(const auto& a, const auto& b) const { return a + b; }
  auto finish(const auto& state) const { return state; }
};

// Bytes are those of the elements that take part.
void add_features() {
  const matrix x(floats(), {side, side}), stepped(floats(), {side, side}, {2 * side, 2});
  const matrix reversed(floats() + side - 1, {side, side}, {side, -1});
  const ax::view<const double, 2> doubles(harness::random_data<double, size / 2>(), {side / 2, side});
  const auto mask = std::make_shared<ax::tensor<bool, 2>>(ax::eval(x < 0.5F));
  constexpr index_t bytes = 4 * size;
  add("sum of rows/float", bytes, [=] { along_rows<op::sum>(x); });
  add("sum of rows/double", bytes, [=] { ax::sum<1>(doubles, into<double>(side / 2)); });
  add("sum of rows/where", bytes, [=] { along_rows<op::sum>(x, ax::where(*mask)); });
  add("sum of rows/nan::omit", bytes, [=] { along_rows<op::sum>(x, ax::nan::omit); });
  add("sum of rows/compensated", bytes, [=] { along_rows<op::sum>(x, ax::compensated); });
  add("sum of rows/a user's op on packs", bytes, [=] { along_rows<users_sum>(x); });
  add("sum of rows/stride 2", bytes, [=] { along_rows<op::sum>(stepped); });
  add("sum of rows/reversed", bytes, [=] { along_rows<op::sum>(reversed); });
}

void add_threads() {
  static const ax::thread_pool one(1), two(2);
  for (const ax::thread_pool* pool : {&one, &two}) {
    const std::string threads = pool == &one ? "/1 thread" : "/2 threads";
    const matrix x(floats(), {side, side}), tiny(floats(), {16, 16});
    add("sum of exp, rows 1024x1024" + threads, 4 * size,
        [=] { ax::sum<1>(ax::exp(x), into<float>(side), ax::on(*pool)); });
    add("sum on a pool, rows 1024x1024" + threads, 4 * size, [=] { along_rows<op::sum>(x, ax::on(*pool)); });
    add("sum on a pool, rows 16x16" + threads, 4 * tiny.size(), [=] { along_rows<op::sum>(tiny, ax::on(*pool)); });
  }
}

// `value(random, slice, position)` gives each element, from the random one that would stand there.
using filler = float (*)(float, index_t, index_t);

template <int Axis>
void add_awkward_data(const std::string& shape, index_t rows, index_t columns) {
  const auto add_data = [&](const std::string& job, const char* data, filler value, auto reduce) {
    harness::add_prepared(job + ", " + shape + "/" + data, 4 * rows * columns, [=] {
      ax::tensor<float, 2> x({rows, columns});
      for (index_t i = 0; i < rows; ++i)
        for (index_t j = 0; j < columns; ++j)
          x(i, j) = Axis == 1 ? value(floats()[i * columns + j], i, j) : value(floats()[i * columns + j], j, i);
      return [reduce, x = std::move(x)] { reduce(matrix(x)); };
    });
  };
  const auto add_job = [&](const std::string& job, auto reduce) {
    add_data(job, "random", [](float x, index_t, index_t) { return x; }, reduce);
    add_data(job, "zeros", [](float, index_t, index_t) { return 0.0F; }, reduce);
    add_data(job, "a NaN in each", [](float x, index_t slice, index_t k) { return k == slice % 7 ? NAN : x; }, reduce);
    add_data(job, "near 1e-20", [](float x, index_t, index_t) { return x * 1e-20F; }, reduce);
    add_data(job, "rising", [](float, index_t, index_t k) { return static_cast<float>(k); }, reduce);
  };
  const index_t slices = Axis == 1 ? rows : columns;
  add_job("sum", [=](matrix x) { ax::sum<Axis>(x, into<float>(slices)); });
  add_job("norm2", [=](matrix x) { ax::norm2<Axis>(x, into<float>(slices)); });
  add_job("var", [=](matrix x) { ax::var<Axis>(x, into<float>(slices)); });
  add_job("max", [=](matrix x) { ax::max<Axis>(x, into<float>(slices)); });
  add_job("argmax", [=](matrix x) { ax::argmax<Axis>(x, into<index_t>(slices)); });
}

// The extents are hidden from the compiler, as they would be in a function that is given a matrix.
template <int... Axes>
void add_tiny(const std::string& name) {
  constexpr int kept = 2 - sizeof...(Axes);
  static std::array<float, 64> out;
  static volatile index_t four = 4;
  const float* data = floats();
  add(name + "/Eigen Tensor", 64, [data] {
    const index_t n = four;
    Eigen::DSizes<Eigen::Index, kept> extents;
    if constexpr (kept == 1) extents[0] = n;
    Eigen::TensorMap<Eigen::Tensor<float, kept, Eigen::RowMajor>> y(out.data(), extents);
    y = Eigen::TensorMap<const Eigen::Tensor<float, 2, Eigen::RowMajor>>(data, n, n)
            .sum(Eigen::IndexList<Eigen::type2index<Axes>...>{});
  });
  add(name + "/axfold", 64, [data] {
    const index_t n = four;
    if constexpr (kept == 1)
      ax::sum<Axes...>(matrix(data, {n, n}), ax::into(ax::view<float, 1>(out.data(), {n})));
    else
      ax::sum(matrix(data, {n, n}), ax::into(out[0]));
  });
}

// The larger needs 2.7 GB.
void add_growth() {
  for (const index_t times : {1, 10}) {
    const index_t n = times << 26;
    harness::add_prepared("sum from main memory/" + std::to_string(times) + " x 2^26 floats", 4 * n, [n] {
      static const std::vector<float> ones(index_t{10} << 26, 1);
      return [x = matrix(ones.data(), {1, n})] { along_rows<op::sum>(x); };
    });
  }
}

}  // namespace

int main(int argc, char** argv) {
  add_features();
  add_threads();
  add_awkward_data<1>("rows 1024x1024", side, side);
  add_awkward_data<1>("rows 100000x10", 100'000, 10);
  add_awkward_data<0>("columns 1024x1024", side, side);
  add_tiny<1>("sum, rows 4x4");
  add_tiny<0>("sum, columns 4x4");
  add_tiny<0, 1>("sum, all of 4x4");
  add_growth();

  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
