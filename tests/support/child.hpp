#pragma once

#include <sys/wait.h>
#include <unistd.h>

namespace support {

// Whether `check` returns true in a forked child. A child that hangs is ended after a minute.
template <class Check>
bool holds_in_child(const Check& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    [&]() noexcept { _exit(check() ? 0 : 1); }();
  }
  int outcome = -1;
  return child > 0 && waitpid(child, &outcome, 0) == child && outcome == 0;
}

}  // namespace support
