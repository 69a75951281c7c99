#!/usr/bin/env bash
# sanitize.sh COMPUTE_SANITIZER TOOL PROGRAM. Exits with 4 where there is no device or no compute-sanitizer.
set -euo pipefail
[[ -x $1 ]] || exit 4
"$3" "memory that the device cannot reach is refused"
exec "$1" --tool "$2" --error-exitcode 1 "$3" '~[huge]~[failing]'
