#!/usr/bin/env bash
# Writes docs/imported-ops.md from the importers' rules. With --check, it fails if the page is out of date instead.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Puts a rule's list in words: "1@-10 1-3@11-" is "1 (to opset 10), 1 to 3 (from opset 11)".
in_words() {
  sed -E 's/ /, /g; s/\|/ or /g; s/@-([0-9]+)/ (to opset \1)/g; s/@([0-9]+)-([0-9]+)/ (opsets \1 to \2)/g;
          s/@([0-9]+)-/ (from opset \1)/g; s/@([0-9]+)/ (opset \1)/g; s/([0-9])-([0-9])/\1 to \2/g; s/([0-9])-/\1 or more/g' <<<"$1"
}

table() {
  printf '\n## %s\n\n| Op | Mainly runs | Inputs | Attributes |\n| --- | --- | --- | --- |\n' "$1"
  # The rules may name a list of attributes, and may go on over several lines.
  cat "$2"/*.h "$2"/*Rules.cpp | perl -0pe '
    s/\\\n//g; s/"\s+"//g;
    while (/(?:(k\w+) =|#define (SD_\w+))\s+("[^"]*")/g) { $lists{$1 // $2} = $3 }
    s/\b(k[A-Z]\w+|SD_\w+)\b/$lists{$1} \/\/ $1/ge;
    s/"\s+"//g; s/,\n {5}"/, "/g; s/BuiltIn:://g; s/partly\((\w+)\)/$1/g' | LC_ALL=C sort |
    sed -E -n 's/^    \{"([[:alnum:].]+)", (\w+), "([^"]*)"(, "([^"]*)")?.*/\1;\2;\3;\5/p' |
    while IFS=';' read -r name op inputs attributes; do
      printf '| %s | \x60%s\x60 | %s | %s |\n' "$name" "$op" "$(in_words "$inputs")" "$(in_words "$attributes")"
    done
}

page() {
  cat <<'EOF'
# Imported ops

These are the ops that an [imported model](importing.md) may have, with the inputs and attributes that each takes. Where an
attribute's values are listed, any other is unsupported. A node whose op, number of inputs or attribute does not exist in its
opset is refused. Each op keeps its own format's meaning, which is not always that of the op that it mainly runs.
TensorFlow's `Const` and `Placeholder` load too, and so do its attributes that only repeat a type or a count.

`tools/list-imported-ops.sh` writes this page from the rules.
EOF
  table ONNX formats/onnx
  table TensorFlow formats/tensorflow
}

if [[ ${1-} == --check ]]; then
  page | diff docs/imported-ops.md -
else
  page >docs/imported-ops.md
fi
