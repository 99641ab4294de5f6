#!/usr/bin/env bash
# Runs many callers, their helpers, the tests of concurrent plans and tapes, and the barriers of the CUDA kernels under
# ThreadSanitizer. It cannot see into the callers' own OpenMP regions.
# With --fetched, it builds the last commit as part of a project outside the checkout, and runs that project too.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build=blasbuild/thread-sanitizer
source=(-S .)
targets=(sdops_thread_tests sdops_graph_tests sdops_standin_tests)
if [[ ${1-} == --fetched ]]; then
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cp -r tests_cpu/package/consumer "$work"
  build=$work/build
  source=(-S "$work/consumer" -DREPOSITORY="file://$PWD" -DCOMMIT="$(git rev-parse HEAD)")
  targets+=(consumer)
fi

graph_tests=(
  Graph.ServesManyThreadsWithChangingShapes
  PackedWeight.IsStillThereForOtherUses
  Fork.LeavesTheChildFreeWhileAnotherThreadTrains
  Tape.ThreadsMayShareATrackedArray
  Tape.ThreadsMayDifferentiateOneResult
)
# The build has only this machine's best instruction set.
# With AVX-512, g++ 12 warns wrongly of its own intrinsics in Eigen. The other builds check the warnings.
flags='-fsanitize=thread -march=native -DHWY_COMPILE_ONLY_STATIC -w'

# GoogleTest also succeeds if it skips the test, or has none of that name.
expect_pass() {
  local program test=$2 output
  program=$(find "$build" -type f -name "$1")
  if ! output=$("$program" --gtest_filter="$test" 2>&1) || [[ $output != *"[       OK ] $test"* ]]; then
    printf '%s\n%s did not pass\n' "$output" "$test" >&2
    exit 1
  fi
  printf '%s passed\n' "$test"
}

cmake "${source[@]}" -B "$build" -G Ninja --log-level=WARNING -DSD_BUILD_TESTS=ON -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_CXX_FLAGS="$flags" -DCMAKE_CXX_FLAGS_DEBUG='-Og -g1'
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${targets[@]}"
"$(find "$build" -type f -name sdops_thread_tests)" --gtest_filter=-Threads.OfAnOpenMpRegion
for test in "${graph_tests[@]}"; do expect_pass sdops_graph_tests "$test"; done
expect_pass sdops_standin_tests StandIn.BarriersHoldOnRealThreads
[[ ${1-} != --fetched ]] || "$build/consumer"
