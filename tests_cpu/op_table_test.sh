#!/usr/bin/env bash
# Every op of the table that has a name in the registry has a method, except one that ND4J defines wrongly and
# ND4J's own names for pooling.
# With --benchmark, every such op must also have a row in the benchmark.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# One line for each row of the table, whose further lines are indented.
rows=$(cat optable/*.inc | sed -z -E 's/\n +/ /g')
ops=$(grep '^SD_OP(' <<<"$rows" | grep -v 'listed = false' | sed -E 's/^SD_OP\((\w+),.*/\1/')

for op in $ops; do
  [[ $op != *pool[23]d* ]] || continue
  # `where`, the method of select, is written by hand.
  [[ $op == precise_gelu || $op == select ]] || grep -q -E "^SD_\w*METHOD\(\w+, $op," <<<"$rows" ||
    { echo "no method runs $op" && exit 1; }
  [[ ${1-} != --benchmark ]] || grep -q -E "^    $op \||\"$op\"," benchmarks/catalogue_rows.py ||
    { echo "the benchmark has no row for $op" && exit 1; }
done
