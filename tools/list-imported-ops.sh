#!/usr/bin/env bash
# Writes docs/imported-ops.md from the importers' rules. With --check, it fails if the page is out of date instead.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

table() {
  printf '\n## %s\n\n| Op | Mainly runs | Attributes |\n| --- | --- | --- |\n' "$1"
  local reduces
  reduces=$(sed -n 's/.* kReduces = \(".*"\);/\1/p' "$2")
  sed "s/kReduces,/$reduces,/; s/BuiltIn:://" "$2" |
    sed -E -n 's/^    \{"(\w+)", (\w+)(, "([^"]*)")?.*/\1 \2 \4/p' |
    while read -r name op attributes; do
      attributes=${attributes// /, }
      printf '| %s | \x60%s\x60 | %s |\n' "$name" "$op" "${attributes//|/ or }"
    done
}

page() {
  cat <<'EOF'
# Imported ops

These are the ops that an [imported model](importing.md) may have, with the attributes that each takes. Where values are
listed, it takes no others. Each keeps its own format's meaning, which is not always that of the op that it mainly runs.
TensorFlow's `Const` and `Placeholder` load too, and so do its attributes that only repeat a type or a count.

`tools/list-imported-ops.sh` writes this page from the rules.
EOF
  table ONNX importers/onnx/Rules.cpp
  table TensorFlow importers/tensorflow/Rules.cpp
}

if [[ ${1-} == --check ]]; then
  page | diff docs/imported-ops.md -
else
  page >docs/imported-ops.md
fi
