#!/usr/bin/env bash
# Tries the release in blasbuild/release as its users would: through Maven, on glibc 2.28, and on aarch64 under qemu.
# First run tools/build-release.sh, and build with --jvm.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
toolchains=$root/blasbuild/release-work/toolchains
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  printf 'release_test: %s\n' "$1" >&2
  exit 1
}

# The manual's programs that need nothing but sdops. Usage: run_manual JAVA [PATTERN OF MORE TO LEAVE OUT]
run_manual() {
  "$root/tools/check_manual.py" --jars "$work/sdops/*" --skip "nd4j|onnxruntime|langchain4j${2+|$2}" \
    --java "$1 -Dorg.bytedeco.javacpp.cachedir=$work/cache"
}

# Each module resolves from the repository alone, with no parent POM and nothing from an earlier install.
version=$(basename "$root"/blasbuild/release/org/sdops/sdops/*/)
for module in sdops sdops-nd4j-backend sdops-langchain4j sdops-spark; do
  cat >pom.xml <<EOF
<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
  <repositories><repository><id>sdops</id><url>file://$root/blasbuild/release</url></repository></repositories>
  <dependencies><dependency>
    <groupId>org.sdops</groupId><artifactId>$module</artifactId><version>$version</version>
  </dependency></dependencies>
</project>
EOF
  mvn --quiet -Dmaven.repo.local=local org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies -DoutputDirectory="$module"
  [[ -f $module/sdops-$version.jar ]] || fail "$module does not bring the binding"
done
for jar in sdops/sdops-*.jar "$root/blasbuild/release/org/sdops/sdops-nd4j/$version/sdops-nd4j-$version.jar"; do
  [[ $(jar tf "$jar") == *META-INF/licenses/Highway.txt* ]] || fail "$jar lacks its licences"
done
mkdir unpacked
(cd unpacked && jar xf ../sdops/sdops-*.jar)

# conda-forge's JVM runs on an old glibc, once it is given that glibc's loader.
old=$toolchains/x86_64/conda/x86_64-conda-linux-gnu/sysroot/lib64
micromamba create -y -q -p "$work/jvm" --always-copy -c conda-forge openjdk=17
patchelf --set-interpreter "$old/ld-linux-x86-64.so.2" jvm/lib/jvm/bin/java
old_java="env LD_LIBRARY_PATH=$old $work/jvm/lib/jvm/bin/java"
[[ $(env LD_DEBUG=libs bash -c "$old_java -version" 2>&1) == *"init: $old/libc.so.6"* ]] || fail "the JVM has another glibc"
run_manual "$old_java"

cuda=$root/blasbuild/release/org/sdops/sdops/$version/sdops-$version-linux-x86_64-cuda.jar
if [[ -f $cuda ]]; then
  [[ $(jar tf "$cuda") == *META-INF/licenses/CUDA.txt* ]] || fail "the jar for GPUs lacks NVIDIA's licence"
  rm -rf cache && cp "$cuda" sdops
  run_manual "$old_java" onnx
  [[ $(find cache -name libjnisdops.so -type f) == */linux-x86_64-cuda/libjnisdops.so ]] || fail "the jar for GPUs is not used"
  rm "sdops/${cuda##*/}"
fi

# Debian's JVM for aarch64 needs a newer glibc, so on 2.28 the loader only resolves every symbol.
"$root/tools/install-packages.sh" qemu-user
old=$toolchains/aarch64/conda/aarch64-conda-linux-gnu/sysroot
unresolved=$(qemu-aarch64 -L "$old" -E LD_TRACE_LOADED_OBJECTS=1 -E LD_BIND_NOW=1 -E LD_WARN=1 \
  -E LD_LIBRARY_PATH="$(dirname "$(find "$toolchains/aarch64/conda" -name libstdc++.so.6 -path '*aarch64-conda*' | head -n 1)")" \
  "$old/lib64/ld-linux-aarch64.so.1" unpacked/org/sdops/internal/linux-arm64/libjnisdops.so 2>&1)
[[ $unresolved == *libgomp* && ! $unresolved =~ not\ found|undefined ]] || fail "on aarch64 with glibc 2.28: $unresolved"
arm=$toolchains/aarch64/jvm
"$root/tools/unpack-debian.sh" "$arm" arm64 openjdk-17-jre-headless
# Its links to its settings would lead to this machine's own.
find "$arm/usr/lib/jvm" -lname '/etc/*' | while read -r link; do ln -sfn "$arm$(readlink "$link")" "$link"; done
run_manual "qemu-aarch64 -L $arm $arm/usr/lib/jvm/java-17-openjdk-arm64/bin/java" Optimizer.Rule.adam.1e-5
printf 'The release passed\n'
