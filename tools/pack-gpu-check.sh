#!/usr/bin/env bash
# Builds the CUDA library and packs blasbuild/gpu-check, whose run.sh tests and measures it on a machine with a GPU.
# It takes -cc, -j, -V and --setup, as buildnativeoperations.sh does.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

for argument in "$@"; do
  [[ $argument != -* || $argument =~ ^(-cc|-j|-V|--setup)$ ]] ||
    { printf 'The check packs a release build of all ops, so it does not take %s\n' "$argument" >&2 && exit 2; }
done
workloads=(box_cox focal_loss gamma_curve gem_pooling)
targets=()
for target in sdops_{device,no_gpu}_tests "${workloads[@]}"; do targets+=(--target "$target"); done
./buildnativeoperations.sh -c cuda --build-tests "${targets[@]}" "$@"

build=blasbuild/cuda

pack=blasbuild/gpu-check
rm -rf "$pack"
mkdir -p "$pack/blas" "$pack/benchmarks" "$pack/workloads"
for workload in "${workloads[@]}"; do "$build/examples/$workload" "$pack/workloads/$workload.fb"; done
cp "$build"/tests_cuda/sdops_{device,no_gpu}_tests "$pack"
cp benchmarks/*.py "$pack/benchmarks"
cp tests_cuda/gpu_check.sh "$pack/run.sh"
git describe --always --dirty >"$pack/commit"
# Every Linux has its own C and C++ runtimes, which PyTorch and the driver need too.
ldd "$build/tests_cuda/sdops_device_tests" |
  awk '$2 == "=>" && $1 !~ /^lib(c|m|stdc\+\+|gcc_s|dl|rt|pthread)\.so/ { sub(/^[^>]*> /, ""); sub(/ \(0x.*/, ""); print }' |
  xargs -d '\n' cp -L -t "$pack/blas"
strip "$pack"/sdops_* "$pack"/blas/*

size=$(du -sm "$pack" | cut -f 1)
printf 'Packed %s: %s MiB\n' "$pack" "$size"
((size < 48))
