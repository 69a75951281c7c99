#!/usr/bin/env bash
# fast_math.sh COMPILER FLAG...
set -euo pipefail
source=$(dirname "$0")/fast_math.cpp
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for case in NO_POLICY OMIT PROPAGATE COMPENSATED; do
  echo "$case"
  if "$@" -O2 -ffast-math "-D$case" "$source" -o "$work/program" 2>"$work/errors"; then
    "$work/program"
  elif [[ $case == NO_POLICY ]] || ! grep -m1 'error.*fast-math' "$work/errors"; then
    cat "$work/errors"
    exit 1
  fi
done
