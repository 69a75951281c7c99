#!/usr/bin/env bash
# fast_math.sh COMPILER FLAG...
set -euo pipefail
build=("$@" "$(dirname "$0")/fast_math.cpp")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

check() {
  echo "$*"
  "${build[@]}" "$@" -o "$work/program"
  "$work/program"
}

# -O1 rewrites arithmetic as -O2 does, and compiles in half the time.
check -O1 -ffast-math -DEVERY_OP
check -O1 -ffast-math -fno-finite-math-only
if [[ $("$1" --version) == *clang* ]]; then
  check -O1 -ffast-math -fhonor-infinities
else
  check -O1 -ffinite-math-only
  check -O2 -freciprocal-math
fi
