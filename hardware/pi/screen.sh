# shellcheck shell=bash
# The parts list's 4.3 inch screen. Part of install.sh.
# A Pi takes it for the official 7 inch one, whose timings corrupt its picture on kernels from 6.6.30.

BOOT=/boot/firmware
OVERLAY=vc4-kms-dsi-waveshare-800x480

# Forcing the overlay with no such screen can stop HDMI, so it is never guessed.
ask_about_screen() {
    local answer screen=other
    [[ -f $BOOT/config.txt ]] && ! grep -qE "^(# dicetower screen|dtoverlay=$OVERLAY)" "$BOOT/config.txt" || return 0
    if [[ ! -t 0 ]]; then
        echo "If the 4.3 inch Waveshare screen is fitted, run: sudo $0 screen waveshare"
        return 0
    fi
    read -rp "Is the parts list's 4.3 inch Waveshare screen connected, by its ribbon? [y/N] " answer || return 0
    if [[ $answer == [yY]* ]]; then
        screen=waveshare
        if grep -qs "Raspberry Pi 5" /proc/device-tree/model; then
            read -rp "Is its ribbon in the port marked CAM/DISP 0, and not 1? [y/N] " answer || return 0
            if [[ $answer == [yY]* ]]; then screen=waveshare-dsi0; fi
        fi
    fi
    (set_screen "$screen") || true # it has said why, and the tower works without
}

set_screen() {
    local overlay config
    case $1 in
        waveshare) overlay=$OVERLAY ;;
        waveshare-dsi0) overlay=$OVERLAY,dsi0 ;;
        other) overlay= ;;
        *) fail "the screen is waveshare, waveshare-dsi0 or other" ;;
    esac
    [[ -f $BOOT/config.txt ]] || fail "there is no $BOOT/config.txt"
    if [[ -n $overlay && ! -f $BOOT/overlays/$OVERLAY.dtbo ]]; then
        fail "this kernel lacks the screen's overlay; run sudo apt full-upgrade, then sudo $0 screen $1"
    fi
    config=$(sed -e '/^# dicetower screen: begin/,/^# dicetower screen: end/d' -e 's/^#dicetower# //' "$BOOT/config.txt")
    if [[ -n $overlay ]]; then
        config=$(sed -E "s/^(display_auto_detect=|dtoverlay=$OVERLAY)/#dicetower# &/" <<<"$config")
    fi
    {
        printf '%s\n# dicetower screen: begin\n' "$config"
        if [[ -n $overlay ]]; then printf '[all]\ndisplay_auto_detect=0\ndtoverlay=%s\n' "$overlay"; fi
        echo "# dicetower screen: end"
    } >"$BOOT/config.new" || fail "$BOOT cannot be written"
    sync "$BOOT/config.new"
    mv "$BOOT/config.new" "$BOOT/config.txt"
    echo "The screen is set to $1, from the next boot."
}
