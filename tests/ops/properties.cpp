#include <cstdint>

#include "support/property.hpp"

namespace {

namespace ax = axfold;
namespace op = ax::op;
using support::check_property;
using support::random_mask;

TEST_CASE("float sums and means agree with the reference") {
  check_property<float>(op::sum{});
  check_property<float>(op::sum{}, ax::nan::omit);
  check_property<float>(op::sum{}, random_mask{});
  check_property<float>(op::sum{}, ax::compensated);
  check_property<float>(op::mean{});
  check_property<float>(op::mean{}, ax::nan::omit, random_mask{});
}

TEST_CASE("float norms and products agree with the reference") {
  check_property<float>(op::norm1{});
  check_property<float>(op::norm2{});
  check_property<float>(op::norm2{}, ax::nan::omit);
  check_property<float>(op::sum_squares{});
  for (const double p : {1.0, 2.0, 3.0, 2.5, 7.0, std::numeric_limits<double>::infinity()})
    check_property<float>(op::norm_lp{.p = p}, op::norm_lp{.p = p});
  check_property<float>(op::prod{});
}

TEST_CASE("float extremes and their indices agree with the reference") {
  check_property<float>(op::max{});
  check_property<float>(op::min{}, ax::nan::omit);
  check_property<float>(op::amax{});
  check_property<float>(op::max{}, ax::with_index);
  check_property<float>(op::max{}, ax::with_index, ax::nan::omit);
  check_property<float>(op::min{}, ax::with_index, random_mask{});
  check_property<float>(op::amax{}, ax::with_index, ax::nan::omit);
}

TEST_CASE("float variances and counts agree with the reference") {
  check_property<float>(op::var{}, op::var{});
  check_property<float>(op::var{.ddof = 1}, op::var{.ddof = 1});
  check_property<float>(op::stddev{}, ax::nan::omit);
  check_property<float>(op::count{}, ax::nan::omit);
  check_property<float>(op::any{});
}

TEST_CASE("double agrees with the reference") {
  check_property<double>(op::sum{});
  check_property<double>(op::sum{}, ax::compensated);
  check_property<double>(op::norm2{});
  check_property<double>(op::prod{});
  check_property<double>(op::min{}, ax::with_index);
  check_property<double>(op::var{}, random_mask{});
}

TEST_CASE("16-bit floats agree with the reference") {
  check_property<ax::float16>(op::mean{});
  check_property<ax::float16>(op::max{}, ax::with_index);
  check_property<ax::bfloat16>(op::sum{});
  check_property<ax::bfloat16>(op::amax{});
}

TEST_CASE("integers and bool agree with the reference") {
  check_property<std::int8_t>(op::sum{});
  check_property<std::int8_t>(op::amax{});
  check_property<std::int8_t>(op::max{}, ax::with_index);
  check_property<std::uint8_t>(op::mean{});
  check_property<std::uint8_t>(op::max{});
  check_property<std::int16_t>(op::sum_squares{});
  check_property<std::uint16_t>(op::sum{}, random_mask{});
  check_property<std::int32_t>(op::sum{});
  check_property<std::int32_t>(op::var{});
  check_property<std::uint32_t>(op::min{});
  check_property<std::int64_t>(op::norm1{});
  check_property<std::uint64_t>(op::max{}, ax::with_index);
  check_property<bool>(op::sum{});
  check_property<bool>(op::all{});
}

TEST_CASE("complex numbers agree with the reference") {
  check_property<std::complex<float>>(op::mean{}, ax::nan::omit);
  check_property<std::complex<float>>(op::norm2{});
  check_property<std::complex<float>>(op::amax{});
  check_property<std::complex<double>>(op::prod{});
  check_property<std::complex<double>>(op::var{});
}

}  // namespace
