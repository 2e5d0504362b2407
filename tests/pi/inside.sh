#!/bin/bash
# The part of system.sh that runs in the container: `image` before it is booted, then `booted`.
set -euo pipefail
[[ $(systemd-detect-virt --container) == systemd-nspawn ]] || exit 2 # it uninstalls the tower and shuts down
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND"' ERR
set -E
python=/opt/dicetower/venv/bin/python
data=/var/lib/dicetower

passed() { echo "passed: $*"; }
# As docs/setup.md has it: with sudo, from a checkout in a home folder that is closed to the tower's user.
as_owner() { runuser -u owner -- env --chdir /home/owner/dicetower "$@"; }
installer() { as_owner sudo --preserve-env=PIP_NO_INDEX,PIP_FIND_LINKS hardware/pi/install.sh "$@"; }
dicetower() { as_owner sudo dicetower "$@"; }
property() { systemctl show --value --property "$1" dicetower; }
soon() { timeout 120 bash -c "until $1; do sleep 1; done"; }
journal_says() { soon "journalctl -q _SYSTEMD_INVOCATION_ID=$(property InvocationID) | grep -i '$1' >/dev/null"; }

add_owner() {
    id owner &>/dev/null || useradd owner
    echo 'owner ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/owner
    rm -rf /home/owner
    install -d -m 700 /home/owner
    cp -r /src /home/owner/dicetower
    install -m 600 /photos/check/burks/d12-07.jpg /home/owner/7.jpg
    chown -R owner: /home/owner
}

image() {
    add_owner
    installer
    [[ $($python -c 'import numpy; print(numpy.__file__)') == /usr/lib/* ]]
    passed "installs on $($python -c 'import cv2, numpy, sys; print(sys.version[:4], numpy.__version__, cv2.__version__)')"

    dicetower read ../7.jpg --json | grep '"value": 7' >/dev/null
    as_owner dicetower read tests/vision/sideways.heic ../7.jpg --json | grep '"value": 7' >/dev/null
    mkdir -p /tmp/throws
    for throw in 1-12 2-12 3-07; do install -m 644 "/photos/check/burks/d12-${throw#*-}.jpg" "/tmp/throws/$throw.jpg"; done
    dicetower run --camera /tmp/throws --check "d11 average" --fast --json >/tmp/events
    grep -q '"result".*"total": 7, "opportunities": \["better", "worse"\]' /tmp/events
    rolls=$(dicetower history --all --json)
    as_owner DICETOWER_HOME="$(mktemp -u)" dicetower run --camera /tmp/throws --fast >/dev/null
    [[ $(dicetower history --all --json) == "$rolls" ]]
    dicetower calibrate --camera /photos/rig
    [[ $(stat -c %U $data/rolls.sqlite3) == dicetower ]]
    dicetower doctor --camera /photos/rig
    passed "reads photos as its own user"

    installer hotspot gb
    password=$(grep -o 'psk=.*' /etc/NetworkManager/system-connections/dicetower.nmconnection)
    installer hotspot GB >/dev/null
    nmcli --offline connection modify </etc/NetworkManager/system-connections/dicetower.nmconnection \
        connection.autoconnect yes | grep -x "$password" >/dev/null
    passed "NetworkManager accepts the hotspot, and its password stays"

    # For the upgrade, which runs with no network.
    $python -m pip download --quiet --dest /wheels -c /opt/dicetower/venv/constraints.txt --only-binary :all: '/src[oled]' hatchling
    if [[ $(apt-cache policy python3-libcamera) == *Candidate* ]]; then virtual_camera; fi
    cat >/etc/systemd/system/trial.service <<EOF
[Unit]
FailureAction=poweroff
[Service]
ExecStart=$0 booted
StandardOutput=truncate:/booted.log
[Install]
WantedBy=multi-user.target
EOF
    systemctl --quiet enable trial
}

virtual_camera() {
    apt-get -qq install --no-install-recommends python3-libcamera python3-prctl python3-piexif >/dev/null
    $python -m pip install --quiet --upgrade --target /picamera2 --no-deps picamera2 videodev2 simplejpeg av
    install -D /src/tests/pi/virtual/virtual.yaml /usr/share/libcamera/pipeline/virtual/virtual.yaml
    MALLOC_MMAP_THRESHOLD_=3000000 PYTHONPATH=/picamera2:/src $python /src/tests/pi/virtual_camera.py
    passed "the real picamera2 on libcamera's virtual camera"
}

booted() {
    trap 'journalctl -q -n 20 -u dicetower' EXIT
    soon "systemctl --quiet is-active dicetower"
    journal_says "No camera"
    [[ $(stat -c %U "/proc/$(property MainPID)") == dicetower ]]
    complaints=$(systemd-analyze verify /etc/systemd/system/dicetower* 2>&1)
    [[ -z $complaints ]]
    passed "starts at boot with no camera, and systemd-analyze verify is clean"

    echo '{"fps": 30}' >/run/camera.json
    mkdir -p /run/systemd/system/dicetower.service.d
    printf '[Service]\nEnvironment=PYTHONPATH=/src/tests/pi/mock MOCK_CAMERA=/run/camera.json\n' \
        >/run/systemd/system/dicetower.service.d/mock.conf
    dicetower settings camera.source pi >/dev/null
    rolls=$(dicetower history --all --json)
    [[ -n $rolls ]]
    PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels installer upgrade 2>&1 | grep -v '^W:'
    [[ $(dicetower history --all --json) == "$rolls" && $(find /opt/dicetower -maxdepth 1 -name 'release-*' | wc -l) == 1 ]]
    passed "upgrades while it runs, and keeps the data"

    tower=$(property MainPID)
    if PIP_NO_INDEX=1 installer upgrade &>/dev/null; then false; fi
    [[ $(property MainPID) == "$tower" ]] && dicetower --version
    sleep 35
    [[ $(property MainPID) == "$tower" && $(cat "/proc/$tower"/task/*/children | wc -w) == 1 ]]
    passed "a failed upgrade leaves it running, past the watchdog's time, with its camera's process"

    kill -STOP "$tower"
    soon "[[ \$(systemctl show --value -p NRestarts dicetower) == 1 ]] && systemctl --quiet is-active dicetower"
    passed "the watchdog restarts a hung tower"

    dicetower doctor --camera /photos/rig --json | grep '"camera", "status": "ok"' >/dev/null
    soon "systemctl --quiet is-active dicetower"
    passed "doctor pauses the tower and starts it again"

    systemctl stop dicetower
    [[ $(property Result) == success ]]
    mount -o bind,ro $data $data
    systemctl start dicetower
    journal_says "not saving"
    systemctl stop dicetower
    umount $data
    passed "stops cleanly, and starts on a read-only disk"

    installer uninstall
    installer uninstall >/dev/null
    [[ -s $data/rolls.sqlite3 && -z $(find /etc /opt /usr/local -name '*dicetower*') ]]
    PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels installer &>/dev/null
    [[ $(dicetower history --all --json) == "$rolls" ]]
    passed "uninstalls all but the data, which a new install finds"

    trap 'touch /passed; passed "shuts down when the tower asks"; trap - EXIT; exit' TERM
    setpriv --reuid dicetower --regid dicetower --clear-groups touch /run/dicetower/poweroff
    sleep 30 &
    wait
    false
}

"$1"
