#!/usr/bin/env bash
# The jar is small, shows only JNI symbols, and runs the manual's programs from elsewhere with the libraries it carries.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$root"/jvm/dist/*.jar "$work"
cd "$work"

fail() {
  printf 'jar_test: %s\n' "$1" >&2
  exit 1
}

jar=$(echo sdops-*.jar)
(($(stat -c %s "$jar") < 8 << 20)) || fail "the jar has 8 MiB or more"
[[ $(jar tf "$jar") != */libnd4j* ]] || fail "a file in the jar is named libnd4j"
mkdir unpacked
(cd unpacked && jar xf "../$jar")
foreign=$(nm -D --defined-only unpacked/org/sdops/internal/*/libjnisdops.so | awk '$3 !~ /^Java_org_sdops_/')
[[ -z $foreign ]] || fail "the library exports $foreign"

glibc=$(cat unpacked/org/sdops/internal/*/glibc.txt)
[[ $(getconf GNU_LIBC_VERSION) != *2.3[4-6] || $glibc == 2.34 ]] || fail "the jar needs glibc $glibc, where 2.34 would do"
[[ ! -e /etc/debian_version ]] || grep -q 'RUNTIME LIBRARY EXCEPTION' unpacked/META-INF/licenses/* ||
  fail "the jar lacks its licences"
! grep -E '<parent>|\$\{' "$root/jvm/sdops/target/.flattened-pom.xml" || fail "the POM is not flat"

"$root/tools/check_manual.py" --jars "$work/*" --java java
javac -cp './*' -d example "$root/examples/FashionMnist.java" || fail "the example does not compile"

awk '/^```java/ { inside = 1; next } inside && /^```/ { exit } inside' "$root/docs/jvm.md" >First.java
LD_DEBUG=files LD_DEBUG_OUTPUT=loaded java -Dorg.bytedeco.javacpp.cachedir=cache -cp './*' First.java >printed
libraries=$(grep -h -o -E 'calling init: .*lib(hwy|gomp).*' loaded.* | sort -u)
[[ $libraries == *libhwy* && $libraries == *libgomp* ]] || fail "the loader's log names no library"
! grep -v -F "$work/cache" <<<"$libraries" || fail "a library came from outside the jar"

mkdir -p app/app jars
cp ./*.jar jars
echo 'module app { requires sdops; }' >app/module-info.java
sed '1i package app;' First.java >app/app/First.java
javac -p jars -d modules app/module-info.java app/app/First.java
java -p jars:modules -m app/app.First | diff printed - || fail "the jars do not work on the module path"
thin=$root/jvm/sdops-nd4j/target/sdops-nd4j-${jar:6:-4}-thin.jar
java -p "jars:$thin" --add-modules sdops,sdops.nd4j --validate-modules || fail "the thin jar clashes with the binding"

[[ $(jar tf "$root"/jvm/dist/doc/*-sources.jar) == *org/sdops/Operand.java* ]] || fail "the sources lack the methods"
[[ $(jar tf "$root"/jvm/dist/doc/*-javadoc.jar) == *org/sdops/Operand.html* ]] || fail "the javadoc lacks the methods"

(($(cat "$root"/jvm/dist/nd4j/*.jar | wc -c) < 10000000)) || fail "the back end's jars have 10 MB or more"

java "$root/jvm/Unloading.java" ./*.jar || fail "a class loader that used sdops is not collected"

# A library that does not load is reported in the loader's words.
library=$(find cache -name libjnisdops.so -type f)
cp -p "$library" whole && printf spoilt | dd of="$library" conv=notrunc status=none && touch -r whole "$library"
[[ $(java -Dorg.bytedeco.javacpp.cachedir=cache -cp './*' First.java 2>&1) == *"native code: $work/cache"*"invalid ELF header"*"runs on linux-"* ]] ||
  fail "a library that does not load gets no reason"
