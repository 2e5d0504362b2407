"""The camera's tilt through the commands: learned in play, kept across restarts, and shown."""

import json

import cv2
import numpy as np
import pytest

from firmware.board.paths import Paths
from firmware.cli import main
from tests.pictures import slanted


def folder_of(path, values, tilt, scenery=0, turn=None):
    path.mkdir()
    rng = np.random.default_rng(len(values))
    for number, value in enumerate(values):
        cv2.imwrite(str(path / f"{number}.png"), slanted("d20", value, tilt, rng, scenery, turn))
    lines = [
        {"file": f"{number}.png", "dice": [{"kind": "d20", "value": value}]} for number, value in enumerate(values)
    ]
    (path / "labels.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return str(path)


def output(capsys, *args):
    main([*args, "--json"])
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def run(capsys, folder):
    return output(capsys, "run", "--camera", folder, "--check", "1d20", "--fast", "--port", "0")


def thrown(events):
    return [(die["value"], die["sure"]) for event in events if event["event"] == "throw" for die in event["dice"]]


def test_the_level_is_kept_until_the_camera_moves(tmp_path, capsys):
    later = folder_of(tmp_path / "later", [13], 42, turn=0)
    (ask,) = [event for event in run(capsys, later) if event["event"] == "ask"]
    assert ask["reason"] == "tilt"
    assert "tilt" in ask["text"]
    run(capsys, folder_of(tmp_path / "evening", range(1, 13), 42))
    assert thrown(run(capsys, later)) == [(13, True)]
    assert not thrown(run(capsys, folder_of(tmp_path / "moved", [13], 42, scenery=1, turn=0)))[0][1]


@pytest.mark.parametrize("content", [b"", b"[]", b'{"version": 1}', b'{"version": 2}', b"\xff" * 99])
def test_a_damaged_level_is_learned_again(tmp_path, capsys, content):
    (data := Paths.find().data).mkdir(parents=True, exist_ok=True)
    (data / "level-of-recording.json").write_bytes(content)
    assert len(thrown(run(capsys, folder_of(tmp_path / "throws", [5], 0)))) == 1
    assert json.loads((data / "level-of-recording.json").read_bytes())["weights"]


@pytest.mark.parametrize(("tilt", "status"), [(30, "ok"), (60, "warn")])
def test_calibrate_and_doctor_show_the_tilt(tmp_path, capsys, tilt, status):
    folder = folder_of(tmp_path / "throws", range(1, 13), tilt)
    (survey,) = output(capsys, "calibrate", "--camera", folder)
    assert survey["tilt"] == pytest.approx(tilt, abs=7)
    assert any("too low" in warning for warning in survey["warnings"]) == (status == "warn")
    (finding,) = [each for each in output(capsys, "doctor", "--camera", folder) if each.get("check") == "tilt"]
    assert finding["status"] == status


def test_score_learns_only_in_order(tmp_path, capsys):
    folder = folder_of(tmp_path / "throws", range(1, 21), 42)
    lone, ordered = (output(capsys, "score", folder, *option)[-1] for option in ([], ["--in-order"]))
    assert ordered["counts"]["silent"] == 0
    assert ordered["counts"]["accepted"] > max(lone["counts"]["accepted"], 11)
    assert sum(band["readings"] for band in ordered["reliability"]) >= 20
