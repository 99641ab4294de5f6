#!/usr/bin/env bash
# Every op of the table that has a name in the registry has a row in the benchmark, and all but one a method.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

table=include/sd/OpTable.inc
grep '^SD_OP(' $table | grep -v 'listed = false' | sed -E 's/^SD_OP\((\w+),.*/\1/' | while read -r op; do
  [[ $op == precise_gelu ]] || grep -q -E "^SD_METHOD\(\w+, \w+, $op," $table ||
    { echo "no method runs $op" && exit 1; }
  grep -q -E "^    $op \||\"$op\"," benchmarks/catalogue_rows.py || { echo "the benchmark has no row for $op" && exit 1; }
done
