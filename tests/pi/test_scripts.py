"""What can be checked of the install script without root. tests/pi/system.sh runs it for real."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.linux
INSTALL = ROOT / "hardware/pi/install.sh"


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="needs shellcheck")
def test_the_scripts_pass_shellcheck():
    scripts = [INSTALL.with_name(name) for name in ("dicetower", "console", "hotspot-watch")]
    scripts += [*ROOT.glob("hardware/pi/*.sh"), *ROOT.glob("tests/pi/*.sh")]
    checked = subprocess.run(["shellcheck", "-x", *scripts], cwd=ROOT, capture_output=True, text=True)
    assert (checked.returncode, checked.stdout) == (0, "")


@pytest.mark.parametrize(("arguments", "status"), [(["--help"], 0), (["instal"], 2), (["hotspot"], 2)])
def test_help_or_a_mistake_shows_the_usage(arguments, status):
    ran = subprocess.run([INSTALL, *arguments], capture_output=True, text=True)
    assert ran.returncode == status and "Usage:" in ran.stdout + ran.stderr


def bash(script):
    ran = subprocess.run(["bash", "-c", script], cwd=INSTALL.parent, capture_output=True, text=True, timeout=60)
    return ran.stdout + ran.stderr


def test_the_screens_lines_go_in_once_and_come_out_again(tmp_path):
    stock = "display_auto_detect=1\ndtoverlay=vc4-kms-v3d\n[cm5]\ndtoverlay=dwc2\n"
    (config := tmp_path / "config.txt").write_text(stock)

    def choose(screen):
        said = bash(f'fail() {{ echo "$*"; exit 1; }}; source screen.sh; BOOT="{tmp_path}"; set_screen {screen}')
        return said, [line for line in config.read_text().splitlines() if not line.startswith("#")]

    assert "full-upgrade" in choose("waveshare")[0] and config.read_text() == stock
    (tmp_path / "overlays").mkdir()
    (tmp_path / "overlays/vc4-kms-dsi-waveshare-800x480.dtbo").touch()
    choose("waveshare")
    ours = ["[all]", "display_auto_detect=0", "dtoverlay=vc4-kms-dsi-waveshare-800x480,dsi0"]
    assert choose("waveshare-dsi0")[1] == stock.splitlines()[1:] + ours
    assert choose("other")[1] == stock.splitlines()


NETWORKS = """
now=0 on=
sleep() {
    now=$((now + $1))
    if [[ $on != dicetower ]]; then if ((ROUTER)); then on=Home; else on=; fi; fi
    ((now <= 600))
}
iw() { if ((PHONES)); then echo Station; fi; }
nmcli() {
    case $* in
        *--active) if [[ -n $on ]]; then echo "802-11-wireless:wlan0:activated:$on"; fi ;;
        *show) echo 802-11-wireless; echo 802-11-wireless ;;
        *up*) on=dicetower; echo "up $now" ;;
        *down*) on=; echo "down $now" ;;
    esac
}
source hotspot-watch
"""


@pytest.mark.parametrize(
    ("router", "phones", "changes"),
    [
        ("now < 100 || now > 280", 0, []),
        ("now > 90", 0, ["up 30", "down 330"]),
        ("0", 1, ["up 30"]),
        ("0", 0, ["up 30", "down 330", "up 360"]),
        ("now < 100", 1, ["up 390"]),
    ],
    ids=["router restarts", "router boots late", "hall", "empty hall", "router dies"],
)
def test_the_hotspot_waits_out_a_restart_and_gives_way_when_unused(router, phones, changes):
    assert bash(f"ROUTER='{router}' PHONES={phones}; {NETWORKS}").splitlines() == changes
