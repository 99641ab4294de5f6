#!/usr/bin/env bash
# Builds sdops. The flags are libnd4j's where they mean something here.
set -euo pipefail

usage() {
  cat <<'EOF'
Usage: ./buildnativeoperations.sh [options] [clean]

  -c, --chip cpu|cuda              the library to build; cuda needs the CUDA Toolkit (default: cpu)
  -b, --build-type TYPE            release, debug, or dev for the shortest wait after an edit (default: release)
  -cc, --compute LIST              CUDA compute capabilities (default: 80,90); a cpu build ignores them
  -g, --generator OPS              build only these ops: "Pow,add" or "-DOP_Pow=true -DOP_add=true"
  -t, --tests                      build the tests and run them
  --build-tests                    only build them
  --target NAME                    build only this CMake target and what it needs; may be repeated
  -j N                             parallel jobs (default: one for each core)
  -V, --verbose                    print each command
  --jvm                            build the Maven modules; the binding goes to jvm/dist
  --example                        build the example and run it
  --benchmark                      build the benchmark's native part
  --sanitize                       build with AddressSanitizer and UndefinedBehaviorSanitizer
  --setup                          first install what this build lacks, with apt
  --help                           print this text
  clean                            remove blasbuild and what Maven built; with other options, then build

The full release build goes to blasbuild/<chip>. Others add -debug, -dev, -sanitize or -subset to that name.
EOF
}

fail() {
  printf 'buildnativeoperations.sh: %s\n' "$1" >&2
  exit 2
}

chip=cpu build_type=release compute="" ops="" jobs=$(nproc)
tests=OFF run_tests=false jvm=OFF example=OFF benchmark=OFF sanitize=OFF setup=false clean=false verbose=()
targets=()
argument_count=$#

while (($# > 0)); do
  case $1 in
    -c | --chip | -b | --build-type | -cc | --compute | -g | --generator | --target | -j)
      (($# > 1)) || fail "$1 needs a value"
      case $1 in
        -c | --chip) chip=$2 ;;
        -b | --build-type) build_type=${2,,} ;;
        -cc | --compute) compute=$2 ;;
        -g | --generator) ops=$2 ;;
        --target) targets+=(--target "$2") ;;
        -j) jobs=$2 ;;
      esac
      shift
      ;;
    -t | --tests) tests=ON run_tests=true ;;
    --build-tests) tests=ON ;;
    -V | --verbose) verbose=(--verbose) ;;
    --jvm) jvm=ON ;;
    --example) example=ON ;;
    --benchmark) benchmark=ON ;;
    --sanitize) sanitize=ON ;;
    --setup) setup=true ;;
    --help) usage && exit 0 ;;
    clean) clean=true ;;
    *) fail "unknown option '$1'; --help lists them" ;;
  esac
  shift
done

[[ $chip == cpu || $chip == cuda ]] || fail "unknown chip '$chip'; it must be cpu or cuda"
[[ $build_type =~ ^(release|debug|dev)$ ]] || fail "unknown build type '$build_type'; it must be release, debug or dev"
[[ $jobs =~ ^[1-9][0-9]*$ ]] || fail "-j needs a positive number, not '$jobs'"
[[ $ops != -DSD_ALL_OPS=true ]] || ops=""
[[ -z $ops || $tests == OFF ]] || fail "the tests need every op, so -g cannot go with --tests"
((${#targets[@]} == 0)) || [[ $run_tests == false && $example == OFF ]] ||
  fail "--target builds only a part, so it cannot go with --tests or --example"
[[ $jvm == OFF || $sanitize == OFF ]] || fail "a JVM cannot load a sanitized library, so --jvm cannot go with --sanitize"

cd "$(dirname "${BASH_SOURCE[0]}")"

if $clean; then
  rm -rf blasbuild jvm/dist jvm/target jvm/*/target
  ((argument_count > 1)) || exit 0
fi

if $setup; then
  packages=(g++ cmake ninja-build libhwy-dev libflatbuffers-dev flatbuffers-compiler libprotozero-dev libcli11-dev
    libeigen3-dev libxxhash-dev)
  [[ $tests == OFF ]] || packages+=(libgtest-dev libgmock-dev libmpfr-dev libboost-context-dev pkgconf dpkg-dev file
    python3)
  [[ $jvm == OFF ]] || packages+=(default-jdk-headless maven)
  tools/install-packages.sh "${packages[@]}"
fi

folder=blasbuild/$chip
[[ $build_type == release ]] || folder+=-$build_type
[[ $sanitize == OFF ]] || folder+=-sanitize
[[ -z $ops ]] || folder+=-subset

cuda=OFF
[[ $chip == cpu ]] || cuda=ON

cmake -S . -B "$folder" -G Ninja --log-level=WARNING \
  -DCMAKE_BUILD_TYPE="${build_type^}" \
  -DSD_CUDA=$cuda \
  -DSD_COMPUTE="$compute" \
  -DSD_JVM=$jvm \
  -DSD_OPS_LIST="$ops" \
  -DSD_SANITIZE=$sanitize \
  -DSD_BUILD_TESTS=$tests \
  -DSD_BUILD_EXAMPLES=$example \
  -DSD_BUILD_BENCHMARKS=$benchmark
cmake --build "$folder" --parallel "$jobs" "${targets[@]}" "${verbose[@]}"
((${#targets[@]} > 0)) || printf 'Built %s\n' "$folder/blas/libnd4j$chip.so"

[[ $example == OFF ]] || "$folder/examples/kepler"
! $run_tests || ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error
