#!/usr/bin/env bash
# Every op of the table that has a name in the registry has a row in the benchmark.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

grep '^SD_OP(' include/sd/OpTable.inc | grep -v 'listed = false' | sed -E 's/^SD_OP\((\w+),.*/\1/' | while read -r op; do
  grep -q -E "^    $op \||\"$op\"," benchmarks/catalogue_rows.py || { echo "the benchmark has no row for $op" && exit 1; }
done
