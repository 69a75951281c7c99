#!/usr/bin/env bash
# fast_math.sh COMPILER FLAG...
set -euo pipefail
build=("$@" -O2 -ffast-math "$(dirname "$0")/fast_math.cpp")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"${build[@]}" -o "$work/program"
"$work/program"

if "${build[@]}" -DCOMPENSATED -o "$work/program" 2>"$work/errors"; then
  "$work/program"
elif ! grep -m1 'error.*fast-math' "$work/errors"; then
  cat "$work/errors"
  exit 1
fi
