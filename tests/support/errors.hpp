#pragma once

#include <catch2/catch_test_macros.hpp>
#include <initializer_list>
#include <string_view>

#include <axfold/core/error.hpp>

namespace support {

// Whether `f` throws an axfold::error with this code, whose message holds each of the words.
template <class F>
bool fails_with(axfold::errc code, F&& f, std::initializer_list<std::string_view> words = {}) {
  try {
    f();
  } catch (const axfold::error& e) {
    const std::string_view message = e.what();
    bool as_expected = e.code() == code;
    for (const std::string_view word : words) as_expected &= message.find(word) != std::string_view::npos;
    if (!as_expected) UNSCOPED_INFO("code " << static_cast<int>(e.code()) << ": " << message);
    return as_expected;
  }
  UNSCOPED_INFO("nothing was thrown");
  return false;
}

}  // namespace support
