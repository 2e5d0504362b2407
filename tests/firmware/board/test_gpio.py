"""The real gpiozero back end, on a mock of lgpio."""

import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest
from gpiozero.pins.local import LocalPiFactory

from firmware.board.gpio import PinsError, open_pins
from firmware.display.sound import Buzzer
from firmware.lights_out import lights_out
from vision.files import replace_file

PI_5 = 0xC04170


@pytest.fixture
def chips(pi, monkeypatch):
    """Fits chips with these labels. One with no label may not be opened."""
    lgpio = MagicMock(error=type("error", (Exception,), {}))
    monkeypatch.setitem(sys.modules, "lgpio", lgpio)
    monkeypatch.setattr(LocalPiFactory, "_get_revision", lambda self: PI_5)
    monkeypatch.setattr(LocalPiFactory, "pins", {})  # shared by every factory

    def fit(labels):
        def gpiochip_open(number):
            if not labels.get(number):
                raise lgpio.error("can not open gpiochip")
            return number

        for number in labels:
            (pi / f"gpiochip{number}").touch()
        lgpio.gpiochip_open = gpiochip_open
        lgpio.gpio_get_chip_info = lambda handle: [0, 54, f"gpiochip{handle}", labels[handle]]
        return lgpio

    yield fit
    sys.modules.pop("gpiozero.pins.lgpio", None)


@pytest.mark.parametrize(
    ("labels", "chip"),
    [
        ({0: "gpio-brcmstb@107d508500", 4: "pinctrl-rp1"}, 4),
        ({0: "pinctrl-rp1", 4: "gpio-brcmstb@107d508500"}, 0),
        ({11: None, 12: "gpio-brcmstb@107d517c00", 15: "pinctrl-rp1"}, 15),
        ({0: "pinctrl-bcm2711", 1: "raspberrypi-exp-gpio"}, 0),
        ({0: "pinctrl-bcm2835"}, 0),
    ],
)
def test_the_headers_chip_is_found_by_its_label(chips, labels, chip):
    chips(labels)
    with open_pins() as pins:
        assert pins.chip == chip


def test_a_chip_that_may_not_be_opened_names_the_group(chips):
    chips({0: None})
    with pytest.raises(PinsError, match="group gpio"):
        open_pins()


def test_lgpio_makes_its_pipe_elsewhere_and_an_empty_package_is_noticed(pi, tmp_path, monkeypatch):
    (tmp_path / "lgpio.py").write_text("import os\nopen('.lgd-nfy0', 'w').close()\nwhere = os.getcwd()")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(pi)
    with pytest.raises(PinsError, match="lgpio is not installed"):
        open_pins()
    assert Path(sys.modules.pop("lgpio").where) != pi == Path.cwd()
    assert not any(pi.iterdir())


def test_after_a_kill_the_service_drives_the_lamps_low(chips, home):
    lgpio = chips({0: "pinctrl-rp1"})
    replace_file(home / "settings.toml", b"[pins]\nreroll_led = 22")
    lights_out()
    assert [call.args[1:] for call in lgpio.gpio_write.call_args_list] == [(22, False), (12, False), (13, False)]


def test_the_working_folder_need_not_be_reachable_by_its_path(pi, tmp_path, monkeypatch):
    (checkout := tmp_path / "ada" / "checkout").mkdir(parents=True)
    (tmp_path / "lgpio.py").write_text(f"import os\nos.rename({str(checkout.parent)!r}, {str(tmp_path / 'shut')!r})")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(checkout)
    with pytest.raises(PinsError, match="lgpio is not installed"):
        open_pins()
    del sys.modules["lgpio"]
    assert Path.cwd() == tmp_path / "shut" / "checkout"


def test_the_buzzers_pin_is_driven_low_once_a_tune_has_stopped(chips, tables):
    lgpio = chips({0: "pinctrl-rp1"})
    lgpio.gpio_get_mode.return_value = 2  # an output
    table = tables(settings="[sound]\nbuzzer = true")
    table.attach(lambda tower: Buzzer(tower, lambda seconds: None))
    table.throw("d12=7")
    driven = [(name, *args[1:]) for name, args, _ in lgpio.mock_calls if name in ("tx_pwm", "gpio_write")]
    assert driven[-2:] == [("tx_pwm", 13, 0, 0), ("gpio_write", 13, False)]
