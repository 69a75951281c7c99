// This file passes by compiling.
#include <axfold/axfold.hpp>
#include <complex>
#include <cstdint>
#include <tuple>

namespace result_types {

namespace ax = axfold;
namespace op = ax::op;
using std::int64_t, std::uint64_t;

template <class T, class Result, class... Ops>
constexpr bool give = (std::is_same_v<decltype(ax::reduce<Ops>(std::declval<ax::view<const T, 1>>())), Result> && ...);

template <class T, class Sum, class Mean, class Magnitude>
constexpr bool follows_table =
    give<T, Sum, op::sum, op::prod, op::norm1, op::sum_squares> && give<T, Mean, op::mean, op::stddev, op::norm2> &&
    give<T, T, op::max> && give<T, Magnitude, op::amax>;

static_assert(give<bool, int64_t, op::sum> && give<bool, double, op::mean> && give<bool, bool, op::max>);
static_assert(follows_table<std::int8_t, int64_t, double, std::uint8_t>);
static_assert(follows_table<std::uint32_t, uint64_t, double, std::uint32_t>);
static_assert(follows_table<ax::bfloat16, float, float, ax::bfloat16>);
static_assert(follows_table<double, double, double, double>);
static_assert(give<std::complex<float>, std::complex<float>, op::sum, op::prod, op::mean>);
static_assert(give<std::complex<float>, float, op::norm1, op::sum_squares, op::var, op::norm_lp, op::amax>);
static_assert(give<float, ax::index_t, op::count> && give<float, bool, op::any, op::all>);
static_assert(give<float, std::tuple<float, ax::index_t>, op::many<op::min, op::count>>);

static_assert(std::is_same_v<op::avg, op::mean>);
static_assert(std::is_empty_v<ax::nan::omit_t> && std::is_empty_v<ax::nan::propagate_t> &&
              std::is_empty_v<ax::with_index_t> && std::is_empty_v<ax::no_index_t> &&
              std::is_empty_v<ax::index_only_t> && std::is_empty_v<ax::keepdims_t> &&
              std::is_empty_v<ax::compensated_t>);

}  // namespace result_types
