#!/usr/bin/env bash
# Copies the licence texts of all that the JNI library bundles, from the Debian packages that it is built with.
# Usage: copy-licences.sh FOLDER [CUDA TOOLKIT]
set -euo pipefail
folder=$1
mkdir -p "$folder"

copy() {
  cp "$2" "$folder/$1.txt" 2>/dev/null ||
    printf 'Warning: %s is missing. Add the licence of %s before you pass the jar on.\n' "$2" "$1" >&2
}

copy Highway /usr/share/doc/libhwy-dev/copyright
copy Eigen /usr/share/doc/libeigen3-dev/copyright
copy FlatBuffers /usr/share/doc/libflatbuffers-dev/copyright
copy protozero /usr/share/doc/libprotozero-dev/copyright
copy xxHash /usr/share/doc/libxxhash-dev/copyright
copy libgomp-and-libstdc++ /usr/share/doc/libgomp1/copyright
# The texts that those refer to. The first is also that of the JNI code that JavaCPP writes.
for text in Apache-2.0 GPL-3 MPL-2.0; do copy "$text" "/usr/share/common-licenses/$text"; done
if (($# > 1)); then
  # NVIDIA's installer and its wheels put the runtime's licence in different places. It covers CUB too.
  copy CUDA "$(find "$2/" -name EULA.txt -o -path '*cuda_runtime*/License.txt' | head -n 1)"
fi
