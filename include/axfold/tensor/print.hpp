// Views and tensors as text, laid out as NumPy does it.
#pragma once

#include <algorithm>
#include <axfold/tensor/tensor.hpp>
#include <ostream>
#include <sstream>
#include <string>

namespace axfold::detail::inline AXFOLD_ISA {

template <class T, int Rank>
class printer {
 public:
  // Each element is formatted as `out` would do it.
  printer(std::ostream& out, const view<T, Rank>& x)
      : out_(out), x_(x), width_(static_cast<std::size_t>(out.width(0))) {}

  void print() {
    if (x_.size() == 0) {
      out_ << "[] of shape " << list_text(x_.extents()).c_str();
      return;
    }
    walk(
        x_.data(), 0, [&](const std::string& number) { width_ = std::max(width_, number.size()); },
        [](const auto& /*text*/) {});
    const auto put = [&](const auto& text) { out_ << text; };
    walk(x_.data(), 0, [&](const std::string& number) { put(std::string(width_ - number.size(), ' ') + number); }, put);
  }

 private:
  static constexpr index_t most_in_full = 1000;  // elements
  static constexpr index_t most_in_a_line = 24;
  static constexpr index_t edge = 3;  // entries shown at each end of an axis that is cut short

  void walk(T* first, int axis, const auto& on_number, const auto& on_punctuation) const {
    if (axis == Rank) return on_number(text_of(*first));
    const bool is_line = axis == Rank - 1;
    const std::string separator = is_line ? ", "
                                          : "," + std::string(axis == Rank - 2 ? 1 : 2, '\n') +
                                                std::string(static_cast<std::size_t>(axis) + 1, ' ');
    const index_t extent = x_.extent(axis);
    const bool cut = x_.size() > most_in_full ? extent > 2 * edge : is_line && extent > most_in_a_line;
    on_punctuation("[");
    for (index_t i = 0; i < extent; ++i) {
      if (i > 0) on_punctuation(separator);
      if (cut && i == edge) {
        on_punctuation("..." + separator);
        i = extent - edge;
      }
      walk(first + i * x_.stride(axis), axis + 1, on_number, on_punctuation);
    }
    on_punctuation("]");
  }

  [[nodiscard]] std::string text_of(const T& value) const {
    std::ostringstream text;
    text.flags(out_.flags() | std::ios::boolalpha);
    text.precision(out_.precision());
    if constexpr (half_float<canonical_t<T>>)
      text << static_cast<float>(value);
    else if constexpr (integer<canonical_t<T>>)
      text << +value;  // A byte is a number here.
    else if constexpr (std::same_as<canonical_t<T>, bool>)
      text << (*reinterpret_cast<const unsigned char*>(&value) != 0);
    else
      text << value;
    return text.str();
  }

  std::ostream& out_;
  view<T, Rank> x_;
  std::size_t width_;
};

}  // namespace axfold::detail::inline AXFOLD_ISA

namespace axfold::inline AXFOLD_ISA {

template <element T, int Rank>
std::ostream& operator<<(std::ostream& out, const view<T, Rank>& x) {
  detail::printer<const T, Rank>(out, x).print();
  return out;
}

template <element T, int Rank>
std::ostream& operator<<(std::ostream& out, const tensor<T, Rank>& t) {
  return out << view<const T, Rank>(t);
}

}  // namespace axfold::inline AXFOLD_ISA
