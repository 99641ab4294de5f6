#!/usr/bin/env bash
# Runs many callers, and their helpers, under ThreadSanitizer. It cannot see into the callers' own OpenMP regions.
# With --fetched, it builds the last commit as part of a project outside the checkout, and runs that project too.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build=blasbuild/thread-sanitizer
source=(-S .)
targets=(sdops_thread_tests)
if [[ ${1-} == --fetched ]]; then
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cp -r tests_cpu/package/consumer "$work"
  build=$work/build
  source=(-S "$work/consumer" -DREPOSITORY="file://$PWD" -DCOMMIT="$(git rev-parse HEAD)")
  targets+=(consumer)
fi

cmake "${source[@]}" -B "$build" -G Ninja --log-level=WARNING -DSD_BUILD_TESTS=ON -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_CXX_FLAGS=-fsanitize=thread -DCMAKE_CXX_FLAGS_DEBUG='-Og -g1' \
  -DSD_OPS_LIST=Pow,add,multiply,assign,cast,reduce_sum,reduce_norm2,matmul,softmax,gather,reshape,maxpool2d,im2col,col2im
cmake --build "$build" --parallel "$(nproc)" --target "${targets[@]}"
"$(find "$build" -type f -name sdops_thread_tests)" --gtest_filter=-Threads.OfAnOpenMpRegion
[[ ${1-} != --fetched ]] || "$build/consumer"
