#!/usr/bin/env bash
# Prints the oldest glibc that runs all the shared libraries in a folder, such as 2.28. Usage: needed-glibc.sh FOLDER
set -euo pipefail
readelf --version-info "$1"/*.so* | grep -o -P 'GLIBC_\K[0-9.]+' | sort --version-sort | tail -n 1
