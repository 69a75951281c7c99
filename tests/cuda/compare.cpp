// A GPU, or the emulation of one, must give the CPU's values and errors.
#include <axfold/core/error.hpp>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <cuda/record.hpp>

namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using values = std::vector<long double>;

void need_device() {
  if (!gpu_side::has_device()) SKIP("there is no CUDA device");
}

bool agree(long double a, long double b, double tolerance) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b);
  if (tolerance == 0 || std::isinf(a)) return a == b && std::signbit(a) == std::signbit(b);
  return std::abs(a - b) <= tolerance * std::max(std::abs(a), 1.0L);
}

void compare(records (*on_cpu)(), records (*on_gpu)()) {
  need_device();
  const records wanted = on_cpu(), found = on_gpu();
  REQUIRE(found.size() == wanted.size());
  std::size_t errors = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    INFO(wanted[i].name);
    CHECK(found[i].error == wanted[i].error);
    errors += wanted[i].error.empty() ? 0 : 1;
    const auto [cpu, gpu] = std::ranges::mismatch(wanted[i].values, found[i].values, [&](long double a, long double b) {
      return agree(a, b, wanted[i].tolerance);
    });
    if (cpu != wanted[i].values.end())
      FAIL_CHECK("value " << cpu - wanted[i].values.begin() << " is " << std::hexfloat << *gpu << ", not " << *cpu);
  }
  CHECK(errors <= wanted.size() / 4);  // so that values were compared
}

auto has_code(axfold::errc code) { return StartsWith(std::to_string(static_cast<int>(code)) + ":"); }

}  // namespace

TEST_CASE("every op has the CPU's bits") { compare(cpu_side::reduce_cases, gpu_side::reduce_cases); }
TEST_CASE("every option has the CPU's bits") { compare(cpu_side::option_cases, gpu_side::option_cases); }
TEST_CASE("assign and the norms have the CPU's bits") { compare(cpu_side::compose_cases, gpu_side::compose_cases); }
TEST_CASE("segments and scatters have the CPU's values") { compare(cpu_side::slot_cases, gpu_side::slot_cases); }
TEST_CASE("random layouts have the CPU's bits") { compare(cpu_side::layout_cases, gpu_side::layout_cases); }
TEST_CASE("plans have the CPU's values") { compare(cpu_side::plan_cases, gpu_side::plan_cases); }

TEST_CASE("memory that the device cannot reach is refused") {
  need_device();
  const record found = gpu_side::unreachable_memory();
  CHECK_THAT(found.error, has_code(axfold::errc::invalid_argument) && ContainsSubstring("cannot reach"));
  CHECK(found.values == values{7, 7, 7});
}

// Hidden, so that the others count as skipped where this one passes.
TEST_CASE("a lack of a device is a device failure", "[.no-device]") {
  REQUIRE(!gpu_side::has_device());
  CHECK_THAT(gpu_side::missing_device().error, has_code(axfold::errc::device_failure) && ContainsSubstring("CUDA"));
}

TEST_CASE("a lack of memory is a device failure", "[failing]") {
  need_device();
  const record found = gpu_side::exhausted_memory();
  CHECK_THAT(found.error, has_code(axfold::errc::device_failure) && ContainsSubstring("out of memory"));
  CHECK(found.values == values{7});
}

TEST_CASE("calls that check no index can be captured in a graph") {
  need_device();
  CHECK(gpu_side::replayed_graph().values == values{40'000, 60'000, 0, 60'000});
}

TEST_CASE("a thread takes more where there are enough of them") {
  need_device();
  CHECK(gpu_side::many_elements((1L << 22) + 1001).values == values{0x1p22 + 1009, 0x1p22 + 999});
}

TEST_CASE("a tensor may have more than 2^32 elements", "[huge]") {
  need_device();
  CHECK(gpu_side::many_elements((1L << 32) + 1000).values == values{0x1p32 + 1008, 0x1p32 + 998});
}

TEST_CASE("scratch is small, and is given back") {
  need_device();
  const values bytes = gpu_side::scratch_bytes().values;
  CHECK((bytes[0] > 0 && bytes[0] < 4 * 16'385 * sizeof(float) / 10.0));
  CHECK(bytes[1] == 0);
}

TEST_CASE("a kernel divides any 64-bit position exactly") {
  need_device();
  const values triples = gpu_side::quotients().values;
  for (std::size_t i = 0; i < triples.size(); i += 3)
    CHECK(static_cast<long>(triples[i]) / static_cast<long>(triples[i + 1]) == static_cast<long>(triples[i + 2]));
}
