#!/usr/bin/env bash
# mixed_march.sh COMPILER FLAG...: a plain file runs none of the AVX code of a file that it is linked with.
set -euo pipefail
source=$(dirname "$0")/mixed_march.cpp
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Unoptimised, nothing is inlined, so the linker has the most to choose from. It takes the first copy.
for level in -O0 -O2; do
  "$@" "$level" -march=x86-64-v3 -c "$source" -o "$work/avx2.o"
  "$@" "$level" -march=x86-64 -c "$source" -o "$work/plain.o"
  "$@" -pthread "$work/avx2.o" "$work/plain.o" -o "$work/program"
  "$work/program"

  objdump -d --no-show-raw-insn "$work/avx2.o" |
    awk '/>:$/ { name = substr($2, 2, length($2) - 3) } $2 ~ /^v/ && name ~ /^_ZZ?NK?(6axfold|5xsimd)/ { print name }' |
    sort -u >"$work/with_avx"
  [[ -s $work/with_avx ]]
  shared=$(nm --defined-only --extern-only --just-symbols "$work/plain.o" | sort -u | comm -12 - "$work/with_avx")
  if [[ -n $shared ]]; then
    echo "At $level, both files define these, and one copy has AVX instructions:"
    c++filt <<<"$shared"
    exit 1
  fi
done
qemu-x86_64 -cpu qemu64 "$work/program"
