#!/usr/bin/env bash
# The sanitized tests that find most for their time: those of the shared loops, the ops' own code, graphs and files.
# It leaves out the fitting layer, the stand-in GPU, and the math of most functors.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

build=blasbuild/sanitize-quick
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
cmake -S . -B "$build" -G Ninja --log-level=WARNING -DSD_BUILD_TESTS=ON -DSD_SANITIZE=ON -DSD_SANITIZED_SHARDS= \
  -DSD_UNSANITIZED_LAYERS=sd_fitting
cmake --build "$build" --parallel "$jobs" --target sdops_{tests,graph_tests,format_tests,sanitizer_tests}
ctest --test-dir "$build" --parallel "$jobs" --output-on-failure --no-tests=error -C quick -L quick
