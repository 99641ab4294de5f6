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

# step NAME SECONDS COMMAND...
step() {
  local name=$1 limit=$2 status=0
  shift 2
  printf '\n== %s (at %d s)\n' "$name" "$SECONDS"
  timeout --kill-after 2 "$limit" "$@" || status=$?
  case $status in
    0) summary+=("passed   $name") ;;
    77) skip "$name" "there is no GPU" ;;
    *) summary+=("FAILED   $name: status $status") && failed=true ;;
  esac
  return "$status"
}

packed=(env LD_LIBRARY_PATH="$PWD/blas${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}")
subset='*MatchesFiniteDifferences/Pow:*EveryLayoutAndInPlace/Pow:*AndInPlace/percentile:DeviceStream.*'

printf 'sdops %s\n' "$(cat commit)"
nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>/dev/null

step "Host arrays with no GPU in sight" 10 "${packed[@]}" CUDA_VISIBLE_DEVICES=-1 ./sdops_no_gpu_tests \
  --gtest_brief=1 --gtest_filter='NoGpu.*:*Known*'
step "Device tests" 190 "${packed[@]}" ./sdops_device_tests --gtest_brief=1
if (($? == 77)); then
  skip "compute-sanitizer and the benchmark" "there is no GPU"
else
  if command -v compute-sanitizer >/dev/null; then
    for tool in memcheck racecheck; do
      step "compute-sanitizer's $tool" 50 "${packed[@]}" compute-sanitizer --tool "$tool" --error-exitcode 1 \
        ./sdops_device_tests --gtest_brief=1 --gtest_filter="$subset"
    done
  else
    skip compute-sanitizer "it is not on the PATH"
  fi
  step Benchmark 165 python3 -B benchmarks/run.py --suite gpu --build . --library blas/libnd4jcuda.so --rounds 1
fi

printf '\n' && printf '%s\n' "${summary[@]}"
! $failed || exit 1
! $skipped || exit 77
