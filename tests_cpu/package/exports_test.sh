#!/usr/bin/env bash
# The library exports the listed C functions, and beyond them only what the public headers name.
# A function may be added to the list, but never removed. Usage: exports_test.sh LIBRARY
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
exported=$(nm -D --defined-only --demangle "$1" | cut -d ' ' -f 3-)

grep -v :: <<<"$exported" | LC_ALL=C sort | diff "$here/c_functions.txt" -

sed -E -n '/::/ { s/^(typeinfo|typeinfo name|vtable) for //; s/(::operator\W|[[(]).*//; s/::~?|<|, |>/\n/g; p }' <<<"$exported" |
  sort -u | grep . | while read -r name; do
  grep -q -r -w -F -e "${name%_bp}" "$here/../../include" "$here/../../optable" ||
    { echo "no public header names '$name'" && exit 1; }
done
