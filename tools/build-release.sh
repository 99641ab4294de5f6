#!/usr/bin/env bash
# Builds the release: a Maven repository in blasbuild/release, whose jars run on x86-64 and aarch64 with glibc 2.28.
# It needs Debian 12 on x86-64, and micromamba. The jar for GPUs needs the CUDA Toolkit; --no-cuda leaves it out.
# Usage: tools/build-release.sh [--no-cuda]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

fail() {
  printf 'build-release.sh: %s\n' "$1" >&2
  exit 2
}

[[ $* == "" || $* == --no-cuda ]] || fail "the only option is --no-cuda"
command -v micromamba >/dev/null || fail "micromamba is not installed"
(($# > 0)) || command -v nvcc >/dev/null || fail "nvcc is not installed; --no-cuda leaves the jar for GPUs out"

readonly glibc=2.28 work=$PWD/blasbuild/release-work natives=org/sdops/internal
libraries=(libhwy-dev libeigen3-dev libflatbuffers-dev libprotozero-dev libxxhash-dev)
tools/install-packages.sh "${libraries[@]}" cmake ninja-build flatbuffers-compiler default-jdk-headless maven patchelf

# Usage: toolchain PROCESSOR DEBIAN'S-NAME CONDA'S-NAME GCC
toolchain() {
  local folder=$work/toolchains/$1
  [[ -d $folder/conda ]] ||
    micromamba create -y -q -p "$folder/conda" -c conda-forge "gxx_impl_linux-$3=$4" "sysroot_linux-$3=$glibc"
  tools/unpack-debian.sh "$folder/debian" "$2" "${libraries[@]}"
}

# Builds the jar's resources in $work/NAME/jvm. Usage: build NAME PROCESSOR [CMAKE'S OPTION]...
build() {
  cmake -S . -B "$work/$1" -G Ninja --log-level=WARNING --toolchain cmake/Release.cmake \
    -DSD_TOOLCHAIN="$work/toolchains/$2" -DSD_JVM=ON -DSD_BUILD_COMMAND=OFF -DSD_WERROR=OFF "${@:3}"
  cmake --build "$work/$1" --parallel "$(nproc)" --target sd_jvm_resources
  # The compilers would have each library search their own folders.
  for library in "$work/$1/jvm/resources/$natives"/*/*.so*; do patchelf --set-rpath "\$ORIGIN" "$library"; done
  local needed
  needed=$(cat "$work/$1/jvm/resources/$natives"/*/glibc.txt)
  dpkg --compare-versions "$needed" le "$glibc" || fail "the build for $1 needs glibc $needed"
}

toolchain x86_64 amd64 64 12.4
toolchain aarch64 arm64 aarch64 14.3
build x86_64 x86_64
build aarch64 aarch64
cmake --build "$work/x86_64" --parallel "$(nproc)" --target sd_jvm_sources

# Maven works on a copy, so that nothing passes between a release and other builds.
stage=$work/stage
rm -rf "$stage" blasbuild/release
mkdir -p "$stage/cuda/$natives"
tar -c --exclude=target --exclude=dist jvm | tar -x -C "$stage"
cp -r "$work"/x86_64/jvm/{resources,generated} "$work/aarch64/jvm/resources" "$stage"
options=(-Dnative.directory="$stage/resources" -DaltDeploymentRepository="release::file://$PWD/blasbuild/release")

if (($# == 0)); then
  build cuda x86_64 -DSD_CUDA=ON
  cp -r "$work/cuda/jvm/resources/META-INF" "$stage/cuda"
  cp -r "$work/cuda/jvm/resources/$natives/linux-x86_64" "$stage/cuda/$natives/linux-x86_64-cuda"
  options+=(-Dcuda.directory="$stage/cuda")
fi

mvn --quiet -f "$stage/jvm" deploy --projects '!.,!sdops-benchmarks' "${options[@]}" \
  -Dmaven.test.skip=true -Dmaven.install.skip=true -Dspotless.check.skip=true -Dcheckstyle.skip=true
printf 'Built blasbuild/release in %d s\n' "$SECONDS"
