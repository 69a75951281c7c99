// Calls that choose their instruction set as the program runs, beside the same calls built for this machine.
#include "../support/harness.hpp"
#include "calls.hpp"

namespace {

using harness::index_t;

constexpr index_t most = index_t{1} << 20;

template <class T>
using call = void (*)(axfold::view<const T, 2>, line);

template <class T>
void add_both(const std::string& name, index_t length, int kept_axis, call<T> native, call<T> dispatched) {
  for (const int power : {14, 20}) {
    const axfold::view<const T, 2> x(harness::random_data<T, most>(), {(index_t{1} << power) / length, length});
    const line out(const_cast<float*>(harness::random_data<float, most / 4>()), {x.extent(kept_axis)});
    const std::string full = name + ", 2^" + std::to_string(power) + " elements";
    harness::add(full + "/native", x.size(), [=] { native(x, out); });
    harness::add(full + "/dispatched", x.size(), [=] { dispatched(x, out); });
  }
}

const bool added = [] {
  add_both<float>("sum, rows of 256", 256, 0, native::row_sums, dispatched::row_sums);
  add_both<float>("sum, rows of 4", 4, 0, native::row_sums, dispatched::row_sums);
  add_both<float>("norm2, 256 columns", 256, 1, native::column_norms, dispatched::column_norms);
  add_both<std::uint8_t>("mean uint8, rows of 256", 256, 0, native::byte_means, dispatched::byte_means);
  harness::add("an empty function/native", 1, native::nothing);
  harness::add("an empty function/dispatched", 1, dispatched::nothing);
  return true;
}();

}  // namespace
