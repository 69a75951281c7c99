// What a rank says about its call, term by term, so that the ranks can check that they all make the same one.
#pragma once

#include <axfold/core/config.hpp>

#include <bit>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace axfold::detail::comm {

// A text with its hash, which for a constant costs nothing at run time. Unlike std::hash, FNV-1a is the same in every
// standard library.
struct label {
  AXFOLD_PER_ISA constexpr explicit label(std::string_view words) : text(words) {
    for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3U;
  }

  std::string_view text;
  std::uint64_t hash = 0xcbf29ce484222325U;
};

// Ranks compare digests. Only when those differ do they spell their terms out, to name the difference.
class statement {
 public:
  AXFOLD_PER_ISA explicit statement(bool spelled = false) : spelled_(spelled) {}

  AXFOLD_PER_ISA void add(const char* name, const label& value) {
    mix(value.hash);
    if (spelled_) spell(name, value.text);
  }

  template <class Number>
    requires std::integral<Number> || std::floating_point<Number>
  AXFOLD_PER_ISA void add(const char* name, Number value) {
    mix(bits(value));
    if (spelled_) spell(name, text(value));
  }

  template <std::integral Number>
  AXFOLD_PER_ISA void add(const char* name, std::span<const Number> values) {
    mix(values.size());
    for (const Number value : values) mix(bits(value));
    if (!spelled_) return;
    std::string list;
    for (const Number value : values) list += (list.empty() ? "" : ", ") + text(value);
    spell(name, "[" + list + "]");
  }

  // The terms that follow are about this call of a batch.
  AXFOLD_PER_ISA void enter_call(std::size_t position) {
    if (spelled_) place_ = " in call " + text(position) + " of the batch";
  }

  [[nodiscard]] AXFOLD_PER_ISA std::uint64_t digest() const { return digest_; }
  [[nodiscard]] AXFOLD_PER_ISA std::span<const std::string> terms() const { return terms_; }

 private:
  template <class Number>
  AXFOLD_PER_ISA static std::uint64_t bits(Number value) {
    if constexpr (std::floating_point<Number>) {
      return std::bit_cast<std::uint64_t>(static_cast<double>(value));
    } else {
      return static_cast<std::uint64_t>(value);
    }
  }

  template <class Number>
  AXFOLD_PER_ISA static std::string text(Number value) {
    char digits[48];
    return {digits, std::to_chars(digits, std::end(digits), +value).ptr};
  }

  // Each step is one to one, so a difference in a single word always shows.
  AXFOLD_PER_ISA void mix(std::uint64_t word) {
    digest_ = (digest_ ^ word) * 0x9e3779b97f4a7c15U;
    digest_ ^= digest_ >> 32;
  }

  [[gnu::cold, gnu::noinline]] AXFOLD_PER_ISA void spell(const char* name, std::string_view value) {
    terms_.push_back(std::string(name).append(" ").append(value).append(place_));
  }

  bool spelled_;
  std::uint64_t digest_ = 1;
  std::string place_;
  std::vector<std::string> terms_;
};

}  // namespace axfold::detail::comm
