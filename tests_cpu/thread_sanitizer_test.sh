#!/usr/bin/env bash
# Runs many callers, and their helpers, under ThreadSanitizer. It cannot see into the callers' own OpenMP regions.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build=blasbuild/thread-sanitizer
cmake -S . -B "$build" -G Ninja --log-level=WARNING -DSD_BUILD_TESTS=ON -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_CXX_FLAGS='-fsanitize=thread -Wno-tsan' -DCMAKE_CXX_FLAGS_DEBUG='-O1 -g1' \
  -DSD_OPS_LIST=Pow,add,multiply,assign,cast,reduce_sum
cmake --build "$build" --target sdops_thread_tests
"$build/tests_cpu/sdops_thread_tests" --gtest_filter=-Threads.OfAnOpenMpRegion
