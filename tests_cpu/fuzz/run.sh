#!/usr/bin/env bash
# Builds the graph loader's libFuzzer target with clang, and runs it.
# Usage: run.sh [SECONDS] [FOLDER OF MORE .fb FILES TO START FROM]...
set -euo pipefail
seconds=${1:-600}
seeds=()
for folder in "${@:2}"; do seeds+=("$(realpath "$folder")"); done
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

tools/install-packages.sh clang libclang-rt-dev libomp-dev
build=blasbuild/fuzz
CC=clang CXX=clang++ cmake -S . -B "$build" -G Ninja --log-level=WARNING -DSD_FUZZ=ON -DSD_BUILD_EXAMPLES=ON
examples=(box_cox focal_loss gamma_curve)
cmake --build "$build" --target graph_fuzzer "${examples[@]}"

mkdir -p "$build/corpus"
cp tests_cpu/graph/*.fb "$build/corpus"
for example in "${examples[@]}"; do "$build/examples/$example" "$build/corpus/$example.fb"; done
OMP_NUM_THREADS=1 "$build/tests_cpu/fuzz/graph_fuzzer" -max_total_time="$seconds" -timeout=10 -max_len=8192 \
  -artifact_prefix="$build/" "$build/corpus" "${seeds[@]}"
