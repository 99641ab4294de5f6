#!/usr/bin/env bash
# The build script refuses bad flags before it builds anything.
set -euo pipefail
script=$(dirname "${BASH_SOURCE[0]}")/../buildnativeoperations.sh

expect_refusal() {
  local cause=$1 output status=0
  shift
  output=$("$script" "$@" 2>&1) || status=$?
  if ((status != 2)) || [[ $output != *"$cause"* ]]; then
    printf 'Flags "%s" gave status %s and: %s\n' "$*" "$status" "$output"
    exit 1
  fi
}

expect_refusal "unknown option '--fast'" --fast
expect_refusal "unknown option '-h'" -h mkldnn
expect_refusal "-c needs a value" -c
expect_refusal "unknown chip 'tpu'" -c tpu
expect_refusal "unknown build type" -b fast
expect_refusal "-j needs a positive number" -j many
expect_refusal "the tests need every op" -t -g Pow
expect_refusal "--target builds only a part" -t --target sdops_tests
expect_refusal "a JVM cannot load a sanitized library" --jvm --sanitize
[[ $("$script" --help) == *--sanitize* ]]
