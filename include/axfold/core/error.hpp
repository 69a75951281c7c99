// Checks return a status, which needs no heap; the typed calls throw it as an error.
#pragma once

#include <axfold/core/config.hpp>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <stdexcept>

namespace axfold {

enum class errc : std::uint8_t {
  null_pointer = 1,
  invalid_argument,
  shape_mismatch,
  index_out_of_range,
  unsupported_type,
  buffer_too_small,
  collective_mismatch,
  timeout,
  peer_failed,
  device_failure,
};

class error : public std::runtime_error {
 public:
  AXFOLD_PER_ISA error(errc code, const char* message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] AXFOLD_PER_ISA errc code() const noexcept { return code_; }

 private:
  errc code_;
};

namespace detail {

class [[nodiscard]] status {
 public:
  AXFOLD_PER_ISA status() noexcept { message_[0] = '\0'; }

  [[gnu::cold, gnu::format(printf, 2, 3)]] AXFOLD_PER_ISA static status failure(errc code, const char* format,
                                                                                ...) noexcept {
    status result;
    result.code_ = code;
    std::va_list values;
    va_start(values, format);
    std::vsnprintf(result.message_.data(), result.message_.size(), format, values);
    va_end(values);
    return result;
  }

  [[nodiscard]] AXFOLD_PER_ISA bool ok() const noexcept { return code_ == errc{}; }
  [[nodiscard]] AXFOLD_PER_ISA errc code() const noexcept { return code_; }
  [[nodiscard]] AXFOLD_PER_ISA const char* message() const noexcept { return message_.data(); }

 private:
  errc code_{};
  std::array<char, 319> message_;  // left unset past its end: a tiny call makes several of these
};

}  // namespace detail
}  // namespace axfold

namespace axfold::detail::inline AXFOLD_ISA {

[[noreturn, gnu::cold]] inline void raise(const status& failure) {
#ifdef __cpp_exceptions
  throw error(failure.code(), failure.message());
#else
  std::fprintf(stderr, "axfold: %s\n", failure.message());
  std::abort();
#endif
}

inline void require(const status& checked) {
  if (!checked.ok()) raise(checked);
}

// An integer as "%lld" takes it.
constexpr long long printed(index_t value) { return value; }

// Extents, strides or a position as text for a message: "[2, 3, 4]".
class list_text {
 public:
  [[gnu::cold]] explicit list_text(std::span<const index_t> values) {
    append("[", 0);
    for (std::size_t i = 0; i < values.size(); ++i) append(i == 0 ? "%lld" : ", %lld", values[i]);
    append("]", 0);
  }

  [[nodiscard]] const char* c_str() const { return text_.data(); }

 private:
  void append(const char* format, index_t value) {
    if (size_ >= text_.size()) return;
    size_ += static_cast<std::size_t>(std::snprintf(&text_[size_], text_.size() - size_, format, printed(value)));
  }

  std::array<char, 180> text_{};
  std::size_t size_ = 0;
};

}  // namespace axfold::detail::inline AXFOLD_ISA
