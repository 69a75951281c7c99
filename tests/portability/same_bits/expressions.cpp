#include "portability/same_bits.hpp"

namespace expression_bits {

namespace ax = axfold;
using same_bits::data;

template <class T, class Formula>
void record(const std::string& name, Formula formula) {
  for (const data kind : {data::ordinary, data::large, data::not_finite, data::zeros}) {
    const ax::index_t n = kind == data::large ? 140'001 : 1001;
    const std::vector<T> given = same_bits::random_values<T>(kind, 2 * n, 3);
    same_bits::record(name, kind, [&](const same_bits::counted_pool& pool, ax::index_t offset) {
      const std::vector<T> values = same_bits::shifted(given, offset);
      const ax::view<const T, 1> x(values.data() + offset, {n}), y(values.data() + offset + n, {n});
      return ax::eval(formula(x, y), ax::on(pool));
    });
  }
}

// Every function but exp, log and pow has one right answer.
const same_bits::suite cases([] {
  const auto exact = [](auto x, auto y) {
    return ax::sqrt(ax::abs(x / y)) + ax::floor(x * 9) * ax::round(y * 9) + ax::minimum(x, y) * ax::clamp(y, -0.5, 0.5);
  };
  record<float>("float functions", exact);
  record<double>("double functions", exact);
  // Without a division or a sum, which would hide the sign of a zero and most infinities.
  record<float>("signs", [](auto x, auto y) { return ax::minimum(ax::round(-x), ax::maximum(x, ax::floor(y))); });
  record<float>("casts", [](auto x, auto y) {
    return ax::cast<float>(ax::cast<std::uint32_t>(x * 6e9F)) * ax::cast<ax::float16>(y) +
           ax::cast<std::int64_t>(y * 1e19F);
  });
  record<std::int16_t>("integers",
                       [](auto x, auto y) { return ax::square(x * y) - ax::cast<std::int8_t>(ax::abs(y) / 99); });
});

}  // namespace expression_bits
