#!/usr/bin/env bash
# Installs those of the named Debian packages that are missing. Without apt, it says what to install.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
  printf 'There is no apt here. Make sure that the equivalents of these Debian packages are installed: %s\n' "$*" >&2
  exit 0
fi

missing=()
for package in "$@"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
  grep -qx installed <<<"$status" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
printf 'Installing %s\n' "${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
