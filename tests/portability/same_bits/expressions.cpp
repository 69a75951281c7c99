#include "portability/same_bits.hpp"

namespace expression_bits {

namespace ax = axfold;

template <class T, class Formula>
void record(const std::string& name, Formula formula) {
  same_bits::record(name, [&](const ax::thread_pool& pool, ax::index_t offset) {
    constexpr ax::index_t n = 1001;
    const std::vector<T> values = same_bits::random_values<T>(2 * n, 2, offset);
    const ax::view<const T, 1> x(values.data() + offset, {n}), y(values.data() + offset + n, {n});
    return ax::eval(formula(x, y), ax::on(pool));
  });
}

// Every function but exp, log and pow has one right answer.
const same_bits::suite cases([] {
  const auto exact = [](auto x, auto y) {
    return ax::sqrt(ax::abs(x / y)) + ax::floor(x * 9) * ax::round(y * 9) + ax::minimum(x, y) * ax::clamp(y, -0.5, 0.5);
  };
  record<float>("float functions", exact);
  record<double>("double functions", exact);
  record<float>("casts", [](auto x, auto y) {
    return ax::cast<float>(ax::cast<std::uint32_t>(x * 6e9F)) * ax::cast<ax::float16>(y) +
           ax::cast<std::int64_t>(y * 1e19F);
  });
  record<std::int16_t>("integers",
                       [](auto x, auto y) { return ax::square(x * y) - ax::cast<std::int8_t>(ax::abs(y) / 99); });
});

}  // namespace expression_bits
