#!/usr/bin/env bash
# A project outside the checkout gets the last commit with FetchContent. It is a debug build of one op, to end sooner.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$root/tests_cpu/package/consumer" "$work"

cmake -S "$work/consumer" -B "$work/build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug \
  -DREPOSITORY="file://$root" -DCOMMIT="$(git -C "$root" rev-parse HEAD)" -DSD_OPS_LIST=Pow
cmake --build "$work/build" --parallel "$(nproc)"
"$work/build/consumer"
