#!/bin/bash
# Makes a Raspberry Pi a dice tower. Safe to run again; nothing here deletes rolls, settings or taught dice.
set -euo pipefail
umask 022

HERE=$(dirname "$(readlink -f "$0")")
SOURCE=$(readlink -f "$HERE/../..")
PREFIX=/opt/dicetower
DATA=/var/lib/dicetower
COMMAND=/usr/local/bin/dicetower
UNITS=(dicetower.service dicetower-poweroff.path dicetower-poweroff.service)
# shellcheck source=hardware/pi/hotspot.sh
source "$HERE/hotspot.sh"
# shellcheck source=hardware/pi/screen.sh
source "$HERE/screen.sh"

usage() {
    cat <<EOF
Usage: sudo $0 [ACTION]

  install            install this copy of dicetower and start it at every boot (the default)
  upgrade            the same, after you have fetched a later copy; the old one stays if this fails
  uninstall          remove it all but the data in $DATA
  hotspot COUNTRY    make a Wi-Fi network wherever no known one is in range; COUNTRY is such as GB or US
  no-hotspot         stop doing so
  screen KIND        waveshare for the parts list's 4.3 inch screen, waveshare-dsi0 for it on a Pi 5's port 0, or other
EOF
}

step() { echo "==> $*"; }
fail() { echo "install.sh: $*" >&2 && exit 1; }
is_pi() { grep -qs "Raspberry Pi" /proc/device-tree/model; }
# Not so in a chroot, as when a card's image is being made.
is_booted() { [[ -d /run/systemd/system ]]; }

apt_install() {
    DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 -qq install --no-install-recommends "$@"
}

check_system() {
    command -v apt-get >/dev/null || fail "this needs Raspberry Pi OS or Debian"
    # A 32-bit system may run a 64-bit kernel, so uname would mislead.
    [[ $(getconf LONG_BIT) == 64 ]] || fail "this is a 32-bit system; write the 64-bit Raspberry Pi OS Lite to the card"
    [[ $(dpkg-query -Wf '${Version}' base-files) =~ ^(1[2-9]|[2-9][0-9]) ]] || fail "this needs Bookworm or later"
    [[ -f $SOURCE/pyproject.toml ]] || fail "run this from a whole copy of the dicetower repository"
    (($(df --output=avail -BM /opt | tr -dc 0-9) >= 1500)) || fail "this needs 1.5 GB free on the card"
}

install_packages() {
    step "Installing system packages"
    apt-get -qq update
    # Without EGL and Mesa the display cannot open.
    local packages=(python3-venv python3-numpy libegl1 libgles2 libgl1 libgl1-mesa-dri libgbm1 espeak-ng avahi-daemon kbd)
    if [[ -s $HOTSPOT_SECRETS ]]; then packages+=(iw); fi
    for package in python3-picamera2 python3-lgpio; do
        if is_pi || [[ $(LC_ALL=C apt-cache policy "$package") =~ Candidate:\ [0-9] ]]; then
            packages+=("$package")
        else
            echo "This is not a Raspberry Pi and apt has no $package, so it is left out."
        fi
    done
    apt_install "${packages[@]}"
    # The OLED's bus. Here 0 means on.
    if command -v raspi-config >/dev/null; then raspi-config nonint do_i2c 0 || echo "I2C is off, so no OLED will work."; fi
}

add_user() {
    id dicetower &>/dev/null || useradd --system --user-group --home-dir "$DATA" --shell /usr/sbin/nologin dicetower
    for group in video render input audio gpio i2c spi; do
        if getent group "$group" >/dev/null; then usermod --append --groups "$group" dicetower; fi
    done
    install -d -m 750 "$DATA"
    chown -R dicetower: "$DATA"
}

# apt's picamera2 is built against apt's NumPy and breaks under another, so pip may not replace that.
constraints() {
    local numpy tested=constraints.txt
    numpy=$(/usr/bin/python3 -I -c 'import numpy; print(numpy.__version__)')
    [[ $numpy != 1.* ]] || tested="constraints-bookworm.txt"
    echo "numpy==$numpy"
    echo "gpiozero>=2.0.1.post3" # apt's 2.0.1 cannot be told which chip to open
    grep -vi '^numpy[=<>]' "$SOURCE/$tested"
}

# Each version gets its own environment, and takes over only once it is seen to work.
install_program() {
    step "Installing dicetower (a few minutes on a Pi)"
    mkdir -p "$PREFIX"
    fresh=$(mktemp -d "$PREFIX/release-XXXXXX")
    trap 'rm -rf "$fresh"' EXIT
    chmod 755 "$fresh"
    /usr/bin/python3 -m venv --system-site-packages "$fresh"
    constraints >"$fresh/constraints.txt"
    # Trixie's /tmp is in memory, of which a Zero has too little to unpack wheels in.
    TMPDIR=/var/tmp "$fresh/bin/pip" install --quiet --no-cache-dir --only-binary :all: \
        --constraint "$fresh/constraints.txt" "${SOURCE}[oled]"
    "$fresh/bin/python" -I -c 'import cv2, vision.reader; vision.reader.Reader()' || fail "the reader does not load"
    if /usr/bin/python3 -I -c 'import picamera2' 2>/dev/null; then
        "$fresh/bin/python" -I -c 'import picamera2' || fail "picamera2 does not load beside dicetower's packages"
    fi
    sync
    if is_booted; then systemctl stop dicetower 2>/dev/null || true; fi
    ln -sfn "$fresh" "$PREFIX/venv"
    trap - EXIT
    install -D -m 755 "$HERE/dicetower" "$COMMAND"
    install -m 755 "$HERE/console" "$PREFIX/"
}

write_first_settings() {
    [[ ! -e $DATA/settings.toml ]] || return 0
    local mains=50
    case $(readlink -f /etc/localtime) in
        */Argentina/* | */Santiago | */Montevideo | */Asuncion | */La_Paz | */Jamaica) ;;
        */America/* | */US/* | */Canada/* | */Honolulu | */Seoul | */Taipei | */Manila | */Riyadh) mains=60 ;;
    esac
    "$COMMAND" settings camera.mains_hz "$mains" >/dev/null
    echo "Going by the time zone, the mains is $mains Hz (camera.mains_hz in $DATA/settings.toml)."
}

restart_tower() {
    is_booted || return 0
    systemctl daemon-reload
    # At the Pi's own keyboard, the tower would take the screen from under this shell.
    if [[ ${TERM:-} == linux ]]; then
        echo "The tower starts at the next boot, or with: sudo systemctl start dicetower-poweroff.path dicetower"
        return 0
    fi
    systemctl restart dicetower-poweroff.path dicetower || fail "the tower did not start; see: journalctl -u dicetower"
}

install_tower() {
    check_system
    ask_about_screen
    install_packages
    add_user
    install_program
    write_first_settings
    step "Starting the tower"
    for unit in "${UNITS[@]}"; do install -m 644 "$HERE/$unit" /etc/systemd/system/; done
    systemctl --quiet enable dicetower
    if [[ -s $HOTSPOT_SECRETS ]]; then write_hotspot; fi
    restart_tower
    find "$PREFIX" -maxdepth 1 -name 'release-*' ! -path "$fresh" -exec rm -rf {} +
    if [[ -e /etc/systemd/system/display-manager.service && $(systemctl get-default) == graphical.target ]]; then
        echo "A desktop holds the screen. Free it with: sudo systemctl set-default multi-user.target; sudo reboot"
    fi
    echo "Installed. Next: sudo dicetower doctor, then sudo dicetower calibrate."
}

uninstall_tower() {
    if [[ -e /etc/systemd/system/dicetower.service ]]; then
        if is_booted; then systemctl stop dicetower-poweroff.path dicetower; fi
        systemctl --quiet disable dicetower
    fi
    remove_hotspot
    rm -rf "$PREFIX" "$COMMAND" "${UNITS[@]/#//etc/systemd/system/}"
    if is_booted; then systemctl daemon-reload; fi
    echo "Removed. The rolls, settings and taught dice are still in $DATA, and belong to the user dicetower."
}

action=${1:-install}
case $action/$# in
    install/[01] | upgrade/1) task=install_tower ;;
    uninstall/1) task=uninstall_tower ;;
    hotspot/2) task=add_hotspot ;;
    screen/2) task=set_screen ;;
    no-hotspot/1) task=stop_hotspot ;;
    -h/1 | --help/1) usage && exit 0 ;;
    *) usage >&2 && exit 2 ;;
esac
[[ $EUID -eq 0 ]] || fail "run this with sudo"
unset DICETOWER_HOME
exec 9</opt
flock --nonblock 9 || fail "another install.sh is running"
"$task" "${@:2}" 9>&-
