#!/usr/bin/env bash
# An installed tree that was then moved, and the .deb, serve programs outside the checkout.
# Usage: install_test.sh BUILD_FOLDER
set -euxo pipefail
build=$(realpath "$1")
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$root/tests_cpu/package/consumer" "$root/examples/plugin" "$root/examples/fitting" .

build_against_the_tree() {
  cmake -S "$1" -B "$1/build" -G Ninja -DCMAKE_PREFIX_PATH="$work/moved"
  cmake --build "$1/build"
}

# run_with_pkg_config TREE COMPILER SOURCE [FLAG]...
run_with_pkg_config() {
  local folder flags
  folder=$(dirname "$(find "$work/$1" -name sdops.pc)")
  read -r -a flags < <(PKG_CONFIG_LIBDIR=$folder pkg-config --cflags --libs sdops)
  "${@:2}" "${flags[@]}" -o program
  LD_LIBRARY_PATH=$(PKG_CONFIG_LIBDIR=$folder pkg-config --variable=libdir sdops) ./program
}

cmake --install "$build" --prefix installed --strip
mv installed moved
if grep -r -I -F -e "$root" -e "$work" moved; then exit 1; fi
(($(find -L moved -name libnd4jcpu.so -printf %s) <= 16 << 20))

env -u LD_LIBRARY_PATH moved/bin/sdops info "$root/tests_cpu/formats/format-1.fb"
build_against_the_tree consumer
consumer/build/consumer
run_with_pkg_config moved c++ fitting/power_law.cpp -std=c++20
"$root/tools/check_manual.py" --cpp "c++ -I$work/moved/include/sdops -L$work/moved/lib -lnd4jcpu -Wl,-rpath,$work/moved/lib"
build_against_the_tree plugin
[[ $(plugin/build/use_hypotenuse) == *"5 13"*"[0.6, 0.384615]" ]]

cpack --config "$build/CPackConfig.cmake" -B packages
[[ $(dpkg-deb --field packages/sdops_*.deb Depends) == *libgomp*libhwy* ]]
dpkg-deb --extract packages/sdops_*.deb unpacked
run_with_pkg_config unpacked cc fitting/logistic_regression.c -lm
env -u LD_LIBRARY_PATH unpacked/usr/bin/sdops info "$root/tests_cpu/formats/format-1.fb"
