#!/usr/bin/env bash
# The build script's flags of release 0.1 still set their CMake variables and choose their folders. A copy of the script
# runs among tools that only print their arguments. Usage: flags_test.sh SCRIPT CMAKE_CACHE
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$1" "$work/script"
cache=$(realpath "$2")
cd "$work"

for tool in bin/{cmake,ctest,mvn,sudo,apt-get} tools/install-packages.sh blasbuild/cpu/examples/kepler; do
  mkdir -p "$(dirname "$tool")"
  printf '#!/bin/sh\necho "ran %s $* "\n' "$(basename "$tool")" >"$tool"
  chmod +x "$tool"
done

# Usage: expect FLAGS PATTERN... A pattern that starts with ! must not be found.
expect() {
  local flags output pattern found
  read -r -a flags <<<"$1"
  shift
  output=$(PATH=$work/bin:$PATH ./script "${flags[@]}")
  for pattern; do
    found=
    grep -q -E -e "${pattern#!}" <<<"$output" || found=!
    if [[ $pattern != "$found${pattern#!}" ]]; then
      printf 'The flags "%s" do not give "%s":\n%s\n' "${flags[*]}" "$pattern" "$output"
      exit 1
    fi
  done
}

expect "" "blasbuild/cpu " "BUILD_TYPE=Release" "ran cmake --build" "!ran ctest" "!ran install-packages"
for flag in -c --chip; do
  expect "$flag cpu" "blasbuild/cpu " "!SD_CUDA=ON"
  expect "$flag cuda" "blasbuild/cuda " "SD_CUDA=ON"
done
for flag in -b --build-type; do
  expect "$flag release" "blasbuild/cpu " "BUILD_TYPE=Release"
  expect "$flag Debug" "blasbuild/cpu-debug " "BUILD_TYPE=Debug"
done
for flag in -cc --compute; do expect "-c cuda $flag 80,90" "SD_COMPUTE[:A-Z]*=80,90 "; done
for flag in -g --generator; do
  expect "$flag Pow,add" "blasbuild/cpu-subset " "SD_OPS_LIST=Pow,add "
  expect "$flag -DOP_Pow=true" "SD_OPS_LIST=-DOP_Pow=true "
  expect "$flag -DSD_ALL_OPS=true" "blasbuild/cpu "
done
for flag in -t --tests; do expect "$flag" "SD_BUILD_TESTS=ON" "ran ctest"; done
for flag in -V --verbose; do expect "$flag" "ran cmake --build .*--verbose"; done
expect --build-tests "SD_BUILD_TESTS=ON" "!ran ctest"
expect "-j 37" "ran cmake --build .* 37 "
expect --jvm "SD_JVM=ON"
expect --example "SD_BUILD_EXAMPLES=ON" "ran kepler"
expect --benchmark "SD_BUILD_BENCHMARKS=ON"
expect --sanitize "blasbuild/cpu-sanitize " "SD_SANITIZE=ON"
expect --setup "ran install-packages" "ran cmake --build"
expect --help "--chip" "!ran cmake"
expect clean "!ran cmake"
[[ ! -e blasbuild ]]
expect "clean -c cpu" "ran cmake --build"

# CMake writes "No help" above a variable that only the command line names.
for variable in SD_{CUDA,JVM,BUILD_TESTS,BUILD_EXAMPLES,BUILD_BENCHMARKS,SANITIZE,WERROR,COMPUTE,OPS_LIST}; do
  entry=$(grep -B 1 "^$variable:" "$cache") || entry="No help"
  [[ $entry != *"No help"* ]] || { echo "The project does not declare $variable" && exit 1; }
done
