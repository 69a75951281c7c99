#!/usr/bin/env bash
# misuse.sh SOURCE NVCC FLAG...: the source must compile. With MISUSE it must not, and print each `// error: ` text.
# One run of nvcc takes all cases, since each would take ten seconds.
set -euo pipefail
"${@:2}" -ptx "$1" -o /dev/null
for group in MISUSE UNMARKED; do
  if errors=$("${@:2}" "-D$group" -ptx "$1" -o /dev/null 2>&1); then
    echo "$group compiles"
    exit 1
  fi
  sed -n "/^#ifdef $group/,/^#e/s|.*// error: ||p" "$1" | while read -r expected; do
    grep -q "error.*$expected" <<<"$errors" || { echo "$errors" "No error says: $expected" && exit 1; }
  done
done
