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
subset='*MatchesFiniteDifferences/Pow:*EveryLayoutAndInPlace/Pow:*AndInPlace/percentile:DeviceStream.*'

printf 'sdops %s\n' "$(cat commit)"
nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>/dev/null

step "Host arrays with no GPU in sight" 10 "${packed[@]}" CUDA_VISIBLE_DEVICES=-1 ./sdops_no_gpu_tests \
  --gtest_brief=1 --gtest_filter='NoGpu.*:*Known*'

# A kernel's fault fails all later work of its process, so each suite has its own. The most important come first.
# They run side by side, and in halves, since most of their time goes to the oracle.
suites=('*Pow*' 'All/EveryOp.*' 'All/EveryGradient.*' 'Layouts/*' '*Known*' 'Device*' '*IGamma*:All/Accuracy.*')
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
earlier='' runs=() names=()
for suite in "${suites[@]}" '*'; do
  for half in 0 1; do
    timeout --kill-after 2 180 "${packed[@]}" GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=$half \
      ./sdops_device_tests --gtest_brief=1 --gtest_filter="$suite-$earlier" >"$logs/${#runs[@]}" 2>&1 &
    runs+=($!)
    names+=("Device tests: $suite, half $((half + 1))")
  done
  earlier+=$suite:
done
for i in "${!runs[@]}"; do
  wait "${runs[i]}"
  status=$?
  printf '\n== %s (at %d s)\n' "${names[i]}" "$SECONDS"
  cat "$logs/$i"
  record "${names[i]}" "$status"
done

if ((status == 77)); then
  skip "compute-sanitizer and the benchmark" "there is no GPU"
else
  if command -v compute-sanitizer >/dev/null; then
    sanitized=("${packed[@]}" compute-sanitizer --error-exitcode 1 --tool)
    step "compute-sanitizer's memcheck" 40 "${sanitized[@]}" memcheck \
      ./sdops_device_tests --gtest_brief=1 --gtest_filter="$subset:*WholeBlocks*:*SeveralSteps"
    step "compute-sanitizer's racecheck" 30 "${sanitized[@]}" racecheck \
      ./sdops_device_tests --gtest_brief=1 --gtest_filter='*WholeBlocks*'
  else
    skip compute-sanitizer "it is not on the PATH"
  fi
  measured=(--build . --library blas/libnd4jcuda.so.* --rounds 1 --seconds 0.05)
  step "Benchmark of Pow" 130 python3 -B benchmarks/run.py --suite gpu "${measured[@]}"
  step "Benchmark of other ops" 70 python3 -B benchmarks/catalogue.py --gpu "${measured[@]}"
fi

printf '\n' && printf '%s\n' "${summary[@]}"
! $failed || exit 1
! $skipped || exit 77
