#!/usr/bin/env bash
# Builds a libFuzzer target with clang, and runs it: `graph`, `onnx` or `tensorflow` for files, or `call` for the C API's
# ops. The importers get far only with some models to start from.
# Usage: run.sh TARGET [SECONDS] [FOLDER OF MORE INPUTS TO START FROM]...
set -euo pipefail
target=${1:?name the target: graph, onnx, tensorflow or call}
seconds=${2:-600}
seeds=()
for folder in "${@:3}"; do seeds+=("$(realpath "$folder")"); done
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

tools/install-packages.sh clang libclang-rt-dev libomp-dev
# The functors of tests_cpu/sanitizers/InstrumentedLoops.cpp are instrumented, and no whole shard.
build=blasbuild/fuzz
corpus=$build/corpus-$target
CC=clang CXX=clang++ cmake -S . -B "$build" -G Ninja --log-level=WARNING -DSD_FUZZ=ON -DSD_BUILD_EXAMPLES=ON \
  -DSD_SANITIZED_SHARDS=
cmake --build "$build" --target "${target}_fuzzer"

mkdir -p "$corpus"
if [[ $target == graph ]]; then
  cp tests_cpu/formats/*.fb "$corpus"
  for example in box_cox focal_loss gamma_curve; do
    cmake --build "$build" --target "$example"
    "$build/examples/$example" "$corpus/$example.fb"
  done
fi
OMP_NUM_THREADS=1 "$build/tests_cpu/fuzz/${target}_fuzzer" -max_total_time="$seconds" -timeout=10 -max_len=8192 \
  -artifact_prefix="$build/" "$corpus" "${seeds[@]}"
