# shellcheck shell=bash
# The Wi-Fi hotspot. Part of install.sh.

HOTSPOT=/etc/NetworkManager/system-connections/dicetower.nmconnection
# The service reads this, to show the network on its display.
HOTSPOT_SECRETS=/etc/dicetower/hotspot
HOTSPOT_UNIT=/etc/systemd/system/dicetower-hotspot.service

# No letters that are mistaken for others, since people will copy it from the display.
random_text() { head -c 4096 /dev/urandom | LC_ALL=C tr -dc a-hj-km-np-z2-9 | cut -c "1-$1"; }

add_hotspot() {
    local country=${1^^}
    [[ -x $COMMAND ]] || fail "install the tower first"
    [[ $country != UK ]] || country=GB
    apt-get -qq update
    apt_install network-manager dnsmasq-base nftables tzdata iw
    if [[ ! $country =~ ^[A-Z]{2}$ ]] || ! grep -q "^${country}[[:space:]]" /usr/share/zoneinfo/iso3166.tab; then
        fail "$1 is not a two-letter country code, such as GB or US"
    fi
    # Raspberry Pi OS keeps the radio off until it knows the country.
    if command -v raspi-config >/dev/null; then raspi-config nonint do_wifi_country "$country"; fi

    if [[ ! -s $HOTSPOT_SECRETS ]]; then
        printf 'DICETOWER_WIFI_NAME=dicetower-%s\nDICETOWER_WIFI_PASSWORD=%s\n' "$(random_text 4)" "$(random_text 14)" |
            install -D -m 600 /dev/stdin "$HOTSPOT_SECRETS"
    fi
    write_hotspot
    "$COMMAND" settings web.share true >/dev/null
    restart_tower
    echo "With no known network in range, the tower makes its own:"
    echo "  network $DICETOWER_WIFI_NAME, password $DICETOWER_WIFI_PASSWORD, the tower at 10.42.0.1"
    echo "Sharing is now on: anyone on the tower's network, this one or another, may watch the table."
}

write_hotspot() {
    # shellcheck source=/dev/null
    source "$HOTSPOT_SECRETS"
    # hotspot-watch decides when it starts. The Pi's radio fails as an access point with protected frames on.
    install -D -m 600 /dev/stdin "$HOTSPOT" <<EOF
[connection]
id=dicetower
type=wifi
autoconnect=false

[wifi]
mode=ap
band=bg
ssid=$DICETOWER_WIFI_NAME

[wifi-security]
key-mgmt=wpa-psk
proto=rsn;
pairwise=ccmp;
group=ccmp;
pmf=1
psk=$DICETOWER_WIFI_PASSWORD

[ipv4]
method=shared
address1=10.42.0.1/24

[ipv6]
method=disabled
EOF
    install -m 755 "$HERE/hotspot-watch" "$PREFIX/"
    install -m 644 "$HERE/dicetower-hotspot.service" "$HOTSPOT_UNIT"
    systemctl --quiet enable dicetower-hotspot
    reload_networks
    if is_booted; then systemctl daemon-reload && systemctl restart dicetower-hotspot; fi
}

remove_hotspot() {
    [[ -e $HOTSPOT || -e $HOTSPOT_SECRETS ]] || return 0
    if [[ -e $HOTSPOT_UNIT ]]; then
        if is_booted; then systemctl stop dicetower-hotspot; fi
        systemctl --quiet disable dicetower-hotspot
    fi
    rm -rf "$HOTSPOT" "$HOTSPOT_UNIT" "$PREFIX/hotspot-watch" "$(dirname "$HOTSPOT_SECRETS")"
    reload_networks
}

stop_hotspot() {
    remove_hotspot
    if [[ -x $COMMAND ]]; then restart_tower; fi
    echo "The hotspot is gone. To stop sharing too: sudo dicetower settings web.share false"
}

reload_networks() {
    if is_booted && systemctl --quiet is-active NetworkManager; then nmcli connection reload; fi
}
