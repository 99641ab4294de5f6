#!/usr/bin/env bash
# Unpacks Debian packages of any architecture into a folder, with what they depend on. It installs nothing.
# Usage: unpack-debian.sh FOLDER amd64|arm64 PACKAGE...
set -euo pipefail
folder=$(realpath -m "$1")
[[ ! -d $folder ]] || exit 0
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state"/{lists,archives}/partial "$state/unpacked"
touch "$state/status"

apt=(apt-get -qq -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o "Dir::State=$state" -o "Dir::Cache=$state"
  -o "Dir::State::status=$state/status" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" install --download-only --no-install-recommends -y "${@:3}"
for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$state/unpacked"; done
mkdir -p "$(dirname "$folder")"
mv "$state/unpacked" "$folder"
