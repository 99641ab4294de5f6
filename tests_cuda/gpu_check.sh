#!/usr/bin/env bash
# The run.sh of the folder that tools/pack-gpu-check.sh packs. It takes at most 8 minutes, and needs no network.
# Its status is 0 if all passed, 77 if nothing failed but something was skipped, and otherwise 1.
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")" || exit 1

summary=() failed=false skipped=false

skip() {
  summary+=("SKIPPED  $1: $2")
  skipped=true
}

# record NAME STATUS
record() {
  case $2 in
    0) summary+=("passed   $1") ;;
    77) skip "$1" "there is no GPU" ;;
    *) summary+=("FAILED   $1: status $2") && failed=true ;;
  esac
}

# step NAME SECONDS COMMAND...
step() {
  printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
  timeout --kill-after 2 "${@:2}"
  record "$1" $?
}

packed=(env LD_LIBRARY_PATH="$PWD/blas${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}")

printf 'sdops %s\n' "$(cat commit)"
nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>/dev/null

step "Host arrays with no GPU in sight" 10 "${packed[@]}" CUDA_VISIBLE_DEVICES=-1 ./sdops_no_gpu_tests \
  --gtest_brief=1 --gtest_filter='NoGpu.*:*Known*'

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
runs=() names=()

# start NAME COMMAND...
start() {
  timeout --kill-after 2 170 "${packed[@]}" "${@:2}" >"$logs/${#runs[@]}" 2>&1 &
  runs+=($!)
  names+=("$1")
}

# A kernel's fault fails all later work of its process, so each suite has its own. Those that have never run on a GPU
# come first. They run side by side, and in halves, since most of their time goes to the oracle.
suites=('Device*:Past2To31.*' 'All/Device*' 'Layouts/*:*Known*' 'All/Shaped*' 'All/EveryOp.*' 'All/EveryGradient.*'
  '*Pow*:*IGamma*:All/Accuracy.*')
earlier=''
for suite in "${suites[@]}" '*'; do
  for half in 0 1; do
    start "Device tests: $suite, half $((half + 1))" GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=$half \
      ./sdops_device_tests --gtest_brief=1 --gtest_filter="$suite-$earlier"
  done
  earlier+=$suite:
done
if command -v compute-sanitizer >/dev/null && nvidia-smi >/dev/null 2>&1; then
  sanitized=(compute-sanitizer --error-exitcode 1 --report-api-errors no --tool)
  start "compute-sanitizer's memcheck" "${sanitized[@]}" memcheck ./sdops_device_tests --gtest_brief=1 \
    --gtest_filter='*EveryLayoutAndInPlace/Pow:*KernelsBits/add:*WholeBlocks*:*BadIndex*:*Fuses*:*RefusedStep*'
  start "compute-sanitizer's racecheck" "${sanitized[@]}" racecheck ./sdops_device_tests --gtest_brief=1 \
    --gtest_filter='*WholeBlocks*'
else
  skip compute-sanitizer "it needs a GPU, and must be on the PATH"
fi
for i in "${!runs[@]}"; do
  wait "${runs[i]}"
  status=$?
  printf '\n== %s (at %d s)\n' "${names[i]}" "$SECONDS"
  cat "$logs/$i"
  record "${names[i]}" "$status"
done

if ((status == 77)); then
  skip "The benchmarks" "there is no GPU"
else
  step "Benchmark of ops" 110 python3 -B benchmarks/gpu.py ops
  step "Benchmark of graphs" $((470 - SECONDS)) python3 -B benchmarks/gpu.py graphs
fi

printf '\n' && printf '%s\n' "${summary[@]}"
! $failed || exit 1
! $skipped || exit 77
