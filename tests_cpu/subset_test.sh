#!/usr/bin/env bash
# A build with -g has the chosen ops, and neither the names nor the kernels of the others.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

fail() {
  printf 'subset_test: %s\n' "$1" >&2
  exit 1
}

if output=$(./buildnativeoperations.sh -g Pow,powder 2>&1) || [[ $output != *"Unknown op 'powder'"* ]]; then
  fail "an unknown op was not refused by name"
fi

./buildnativeoperations.sh -g "-DOP_Pow=true -DOP_equals=true" --example --benchmark
symbols=$(nm --demangle blasbuild/cpu-subset/blas/libnd4jcpu.so)
[[ $symbols == *PowGradients* && $symbols == *EqualTo* ]] || fail "a chosen op is missing"
[[ $symbols != *IncompleteGamma* ]] || fail "igamma is still in the library"
if output=$(blasbuild/cpu-subset/benchmarks/dense_call add 8 2>&1) || [[ $output != *"unknown op"* ]]; then
  fail "add can still be called"
fi
