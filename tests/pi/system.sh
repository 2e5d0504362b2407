#!/bin/bash
# Runs the install script for real in a Debian root file system, boots it, and tries the service.
# Needs root, debootstrap and systemd-container, and takes some minutes. DICETOWER_PHOTOS names the real photos.
# Usage: tests/pi/system.sh bookworm|trixie FOLDER
set -euo pipefail
release=$1 root=$(readlink -m "$2")
repository=$(dirname "$(readlink -f "$0")")/../..

[[ -d $root ]] || debootstrap --variant=minbase --include=systemd-sysv,udev,dbus,ca-certificates,sudo "$release" "$root"
rm -rf "$root/src" "$root/passed"
mkdir "$root/src"
git -C "$repository" ls-files -z | tar -C "$repository" --null -T - -c | tar -C "$root/src" -x

container=(systemd-nspawn --quiet --register=no --keep-unit --directory "$root" --bind-ro "$DICETOWER_PHOTOS:/photos")
"${container[@]}" --pipe /src/tests/pi/inside.sh image
timeout 900 "${container[@]}" --private-network --console=passive --boot systemd.show_status=no
cat "$root/booted.log"
[[ -e $root/passed ]] && echo "$release: all passed"
