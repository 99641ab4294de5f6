#!/usr/bin/env bash
# Brings the development build up to date, and runs the tests of one op. It fails if the op has none.
# Usage: test-op.sh NAME [FLAG OF buildnativeoperations.sh]...
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

if [[ ! ${1-} =~ ^[A-Za-z][A-Za-z0-9_]*$ ]]; then
  printf 'Usage: tools/test-op.sh NAME [-j N] [--setup], where NAME is an op such as tanh or reduce_sum\n' >&2
  exit 2
fi
op=${1%_bp}
programs=(sdops_tests sdops_graph_tests)

# Prints the op's tests in the program $1 as a filter for GoogleTest. They are the tests that have the op or its
# gradient as their parameter, and the suites whose name starts with the op's, such as MatMul or PowRegion.
filter_for() {
  "$1" --gtest_list_tests | awk -v op="$op" '
    BEGIN { word = tolower(op); gsub(/_/, "", word) }
    /^[^ ]+\.( |$)/ {
      suite = name = $1
      sub(/.*\//, "", name)
      whole = tolower(substr(name, 1, length(word))) == word && substr(name, length(word) + 1, 1) ~ /[A-Z.]/
    }
    /^  / && (whole || $1 ~ "/" op "(_bp)?$") { printf "%s%s:", suite, $1 }'
}

targets=()
for program in "${programs[@]}"; do targets+=(--target "$program"); done
./buildnativeoperations.sh -b dev --build-tests "${targets[@]}" "${@:2}"

found=false status=0
for program in "${programs[@]/#/blasbuild/cpu-dev/tests_cpu/}"; do
  filter=$(filter_for "$program")
  [[ -n $filter ]] || continue
  found=true
  "$program" --gtest_filter="$filter" --gtest_brief=1 || status=1
done
$found || { printf "No test matches the op '%s'\n" "$1" >&2 && exit 1; }
exit "$status"
