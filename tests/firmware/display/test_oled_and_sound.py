import errno
from dataclasses import replace
from unittest.mock import Mock

import cv2
import numpy as np
import pytest
from gpiozero.tones import Tone

from firmware.display import oled, sound
from firmware.display.oled import Oled
from firmware.display.oled_picture import Card, card_for, draw_oled
from firmware.outputs.output import Unavailable
from firmware.table import commands
from tests.firmware.display.states import every_state


@pytest.mark.parametrize("output", [Oled, sound.Buzzer, sound.Voice])
def test_each_is_off_until_asked_for(tables, output, monkeypatch):
    monkeypatch.setattr(oled, "on_pi", lambda: False)
    with pytest.raises(Unavailable, match=r"^$"):
        tables().attach(output)


@pytest.mark.parametrize(
    ("state", "card"),
    [
        ("ready", Card("Ada d11 average", "Throw a d12", "55% chance of 6 or more")),
        ("chain", Card("12 12", "OPPORTUNITY", "Throw the d12 again", inverted=True)),
        ("effects", Card("Ada d11 average", "Success", "Better, Worse", "7")),
        ("ask", Card("The d12 is cocked", "Throw the d12 again", number="6?")),
        ("waiting", Card("d8 vs d10", "Throw a d10 (skill)", "So far: 6")),
        ("fault", Card("! Not saving rolls: the disk is full.", "Success", "Better", "8")),
        (
            "tour-result",
            Card("Next: Cross the moat", "Success", "7 against 4", "7"),
        ),
        ("quality", Card("Ada d12 vs d10 +1", "Quality", "Success", "8")),
        ("two-dice-failure", Card("d8 vs d10", "Failure", "2 against 7")),
        ("critical", Card("Ada Longsword", "CRITICAL", "1d8+3: 9, Natural 20", "25", inverted=True)),
        ("handful", Card("Ada 40d6>=3", "Throw 20 × d6", "15 hits so far")),
        ("secret", Card("", "Secret roll")),
    ],
)
def test_the_oled_keeps_what_matters(state, card):
    assert card_for(every_state()[state]) == card


def test_the_oled_labels_every_example():
    examples = [view for name, view in every_state().items() if name.startswith("attract")]
    assert {card_for(view).heading.split()[0] for view in examples} == {"EXAMPLE"}


def test_the_oled_draws_every_state_whatever_the_name():
    for view in every_state().values():
        assert draw_oled(replace(view, player="漢\0" + "W" * 40)).getbbox()


def test_the_oleds_decimal_point_is_one_dot():
    def lit(quality):
        view = every_state()["difficulties"]
        return np.sum(draw_oled(replace(view, prospects=(replace(view.prospects[0], quality=quality),))))

    assert lit("2.4") - lit("2 4") == 1


def test_the_oleds_qr_code_scans():
    view = every_state()["code"]
    seen = cv2.resize(np.array(draw_oled(view).convert("L"))[:, :64], None, fx=6, fy=6, interpolation=cv2.INTER_NEAREST)
    assert cv2.QRCodeDetectorAruco().detectAndDecode(np.pad(seen, 30, constant_values=255))[0] == view.code.url


@pytest.fixture
def bus(monkeypatch):
    """The real luma drivers talk to it."""
    smbus2 = pytest.importorskip("smbus2", reason="needs the oled extra")
    monkeypatch.setattr(smbus2, "SMBus", Mock())
    return smbus2.SMBus


def test_a_pi_finds_its_oled_unasked_and_does_not_miss_one_it_never_had(tables, bus, monkeypatch):
    monkeypatch.setattr(oled, "on_pi", lambda: True)
    table, send = tables(), bus.return_value.write_i2c_block_data
    send.side_effect = silence = OSError(errno.EREMOTEIO, "no answer")
    table.attach(Oled)
    assert not table.throw("d12=1").throw("d12=2").wait().view.notices
    send.side_effect = None
    assert not table.throw("d12=3").wait().view.notices
    assert bus.return_value.i2c_rdwr.called
    send.side_effect = silence
    assert table.throw("d12=4").wait().view.notices
    assert bus.call_count == 1


@pytest.mark.parametrize("chip", ["ssd1306", "ssd1309", "sh1106"])
def test_an_unplugged_oled_is_a_fault_until_it_is_back(tables, bus, chip):
    bus.side_effect = FileNotFoundError(errno.ENOENT, "absent")
    table = tables(settings=f'[display]\noled = "{chip}"')
    table.attach(Oled)
    assert "The OLED does not answer" in table.view.notices[0].text
    bus.side_effect = None
    assert not table.throw("d12=7").wait().view.notices
    assert {call.args[0].addr for call in bus.return_value.i2c_rdwr.call_args_list} == {0x3C}


def test_the_buzzer_plays_each_cue_once_and_keeps_secrets(tables):
    table, heard = tables("d11", "[sound]\nbuzzer = true"), []
    pin = table.tower.pins.pin(table.tower.settings.pins.buzzer)
    table.attach(lambda tower: sound.Buzzer(tower, lambda seconds: heard.append((Tone(pin.frequency).note, seconds))))
    table.throw("d12=12").throw("cocked d12=1").throw("d12=9").press("Menu", "Back").throw("d12=2").throw("d12=2")
    table.send(commands.BeginSecret(), "phone").throw("d12=12").throw("d12=9").send(commands.EndSecret())
    assert tuple(heard) == sound.REROLL + sound.ASK + sound.RESULTS["success"] + sound.RESULTS["failure"] * 2
    assert pin.frequency is None


@pytest.mark.unix
def test_results_are_spoken_and_a_failure_is_shown(tables, tmp_path, monkeypatch):
    table = tables(settings="[sound]\nspeech = true")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Unavailable, match="apt install espeak-ng"):
        table.attach(sound.Voice)
    program, spoken = tmp_path / "espeak-ng", tmp_path / "spoken"
    program.write_text(f"#!/bin/sh\nread -r words; echo \"$words\" >> '{spoken}'\n")
    program.chmod(0o700)
    table.attach(sound.Voice)
    table.throw("d12=12").throw("d12=7")
    assert spoken.read_text().splitlines() == ["Opportunity! Throw the d12 again", table.view.result.summary]
    program.write_text("#!/bin/sh\necho 'error: No such file or directory' >&2\n")
    assert "Speech failed" in table.throw("d12=3").wait().view.notices[0].text
