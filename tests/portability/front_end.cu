// The front end under nvcc. One function reduces a slice with it, and is compiled for the host and for the device. The
// host then runs it.
#include <axfold/expr/adaptors.hpp>
#include <axfold/expr/functions.hpp>
#include <axfold/expr/operators.hpp>
#include <axfold/expr/source.hpp>
#include <axfold/ops/logic.hpp>
#include <axfold/ops/logsumexp.hpp>
#include <axfold/ops/many.hpp>
#include <axfold/ops/norm.hpp>
#include <axfold/ops/product.hpp>
#include <axfold/ops/sum.hpp>
#include <axfold/ops/variance.hpp>
#include <axfold/ops/weighted.hpp>
#include <axfold/ops/writers.hpp>
#include <axfold/order/column_block.hpp>
#include <axfold/plan/scatter_plan.hpp>
#include <axfold/plan/schedule.hpp>
#include <axfold/tensor/reshape.hpp>

#include <cstdio>
#include <vector>

#ifdef XSIMD_VERSION_MAJOR
#error "the front end includes xsimd"
#endif

namespace ax = axfold;
namespace op = axfold::op;
using namespace axfold::detail;

namespace {

template <class Op, class Source>
struct slice {
  Op op;
  Source elements;
  std::array<strided, Source::leaves::size> leaves;
  ax::index_t length;

  __host__ __device__ auto operator()(ax::index_t i) const {
    const std::byte* addresses[Source::leaves::size];
    for (std::size_t k = 0; k < leaves.size(); ++k) addresses[k] = leaves[k].data + i * leaves[k].stride[0];
    return elements.template at<1>(addresses);
  }

  [[nodiscard]] __host__ __device__ double first_result() const {
    const auto state = reduce_block(op, make_column_block<1>(length, *this));
    const auto count = count_of<1>(state, length);
    return value_writer<std::complex<double>>{}(std::get<0>(finish_all(op, state, count)), count, {}).re.v;
  }
};

template <class Slice>
__global__ void on_device(Slice work, double* result) {
  *result = work.first_result();
}

int failures = 0;

template <class Op, class Policy = policy<>, bool OmitsNan = false, class X>
void expect(double wanted, const X& x, const parameters_t<Op>& parameters = {}) {
  const auto e = to_expression(x);
  using T = value_t<decltype(e)>;
  using bound = counted_if<reducer_t<Op, T, Policy>, OmitsNan>;
  const slice<bound, source<decltype(e.formula), unmasked, OmitsNan>> work{
      bound{definition<Op>::template bind<T, Policy>(parameters)}, {e.formula, {}}, erase(e.leaves), e.size()};
  if (e.size() == 0) on_device<<<1, 1>>>(work, nullptr);  // Never, but this compiles it.
  if (std::abs(work.first_result() - wanted) <= 1e-6 * wanted) return;
  std::printf("%s gives %g, not %g\n", __PRETTY_FUNCTION__, work.first_result(), wanted);
  ++failures;
}

struct product_of_successors {
  __host__ __device__ static double identity() { return 1; }
  __host__ __device__ static double lift(double x) { return x + 1; }
  __host__ __device__ static double combine(double a, double b) { return a * b; }
  __host__ __device__ static double finish(double state) { return state; }
};

// 1 to 20: more than a sequence.
template <class T>
ax::tensor<T, 1> counting() {
  ax::tensor<T, 1> x({20});
  for (int i = 0; i < 20; ++i) x(i) = static_cast<T>(static_cast<float>(i + 1));
  return x;
}

template <class T>
void each_op() {
  const auto x = counting<T>();
  expect<op::sum>(210, x);
  expect<op::mean>(10.5, x);
  expect<op::prod>(2432902008176640000.0, x);
  expect<op::norm2>(std::sqrt(2870.0), x);
  expect<op::var>(33.25, x);
  expect<op::amax>(20, x);
  if constexpr (!complex_number<T>) {
    expect<op::min>(1, x);
    expect<op::logsumexp>(20 + std::log((1 - std::exp(-20.0)) / (1 - std::exp(-1.0))), x);
  }
}

}  // namespace

int main() {
  each_op<float>();
  each_op<std::int64_t>();
  each_op<std::complex<double>>();

  const auto x = counting<float>();
  expect<op::sum>(210, counting<std::uint8_t>());
  expect<op::max>(20, counting<ax::float16>());
  expect<op::norm1>(210, counting<ax::bfloat16>());
  expect<op::sum, policy<true>>(210, counting<double>());
  expect<op::max, policy<false, ax::index_only_t>>(19, x);
  expect<op::norm_lp>(std::cbrt(44100.0), x, {.p = 3});
  expect<op::many<op::max, op::stddev>>(20, x);
  expect<op::any>(1, x > 19);
  expect<op::count, policy<>, true>(11, ax::sqrt(x - 10));
  expect<op::sum>(210, ax::exp(ax::log(ax::abs(-x))));
  expect<op::sum>(155, ax::select(x > 10, ax::round(ax::pow(x, 1)), 0));
  expect<op::norm1>(210, ax::square(ax::sqrt(counting<std::complex<float>>())) / std::complex<float>(0, 1));
  expect<op::sum>(210, ax::log1p(ax::exp(x) - 1) * ax::tanh(x * 20));
  const auto wide = counting<double>();
  const auto weighed = make_call<both<double, double>>(pairing{}, to_expression(wide), to_expression(wide));
  expect<weighted<op::mean>>(2870.0 / 210, weighed);
  expect<product_of_successors>(51090942171709440000.0, x);
  return failures;
}
