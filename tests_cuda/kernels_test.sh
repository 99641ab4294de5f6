#!/usr/bin/env bash
# Each kernel that the library at $1 can launch has been compiled for the GPU. nvcc reads a file twice, and where the
# two readings differ it says nothing: the launch then fails with "invalid device function".
set -euo pipefail

# The template arguments of the functions whose names match $1.
kernels() { c++filt | sed -nE "s/^void sd::cuda::($1)<(.*)>\(.*/\2/p" | sort -u; }

launched=$(nm --format=just-symbols "$1" | kernels 'launchElements|launchRows')
# CUDA registers each by its name.
compiled=$(strings --data "$1" | kernels 'elements|rows')
[[ -n $launched ]]
diff <(echo "$launched") <(echo "$compiled")
