#!/usr/bin/env bash
# Checks the importers against ONNX's model tests, a zip of TensorFlow graphs, and models that PyTorch exports.
# It needs the built library, and micromamba. Usage: run.sh [ZIP OF GRAPHS]
set -euo pipefail
here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
peers=${SDOPS_PEERS:-$here/../../blasbuild/model-peers}
[[ -x $peers/bin/python ]] ||
  micromamba create -y -q -p "$peers" -c conda-forge python=3.12 onnx=1.21 onnxruntime onnxscript pytorch-cpu

export PYTHONPATH=$here/../../benchmarks
"$peers/bin/python" "$here/conformance.py" "$@"
"$peers/bin/python" "$here/exported.py"
