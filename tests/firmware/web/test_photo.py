"""A paired phone's photo is one throw."""

import io
import re
from dataclasses import replace
from threading import Thread

import cv2
import httpx
import numpy as np
import pytest

from engine.kinds import Kind
from firmware.app.assemble import play
from firmware.settings import read_settings
from firmware.settings.options import Options
from firmware.table import commands
from firmware.web import limits, network
from tests.pictures import exact_pose
from tests.tables import TRAY, die

PHOTO = cv2.imencode(".jpg", TRAY)[1].tobytes()


def shoot(web, phone, *dice, photo=PHOTO):
    web.reader.dice = [die(text, place) for place, text in enumerate(dice)]
    return phone.post("/api/photo", content=photo)


def test_each_photo_is_one_throw_among_the_towers_own_and_comes_back_marked(served):
    web = served("d11 average")
    phone = web.pair()
    assert len(PHOTO) > limits.BODY_BYTES
    assert shoot(web, phone, "d12=12").status_code == 200 and web.view.phase == "reroll"
    answer = shoot(web, phone, "d12=7")
    assert (web.view.result.number, answer.headers["View-Tag"]) == (7, web.view.tag)
    marked = cv2.imdecode(np.frombuffer(answer.content, np.uint8), 1)
    assert marked.shape == TRAY.shape and marked[50, 15:45].mean(axis=0).argmax() == 1
    assert web.pipeline.preview is None


def test_a_photo_that_cannot_be_used_counts_nothing(served, monkeypatch):
    web = served("d6", settings='[table]\nplayers = ["Bo"]')
    phone, players = web.pair(), web.pair(player="Bo")
    assert shoot(web, web.spectator, "d6=1").status_code == 401
    web.send(commands.SetPlayer("Ada"))
    assert shoot(web, players, "d6=1").status_code == 403
    assert "shoot from above" in shoot(web, phone).json()["detail"]
    assert "cut off" in shoot(web, phone, "d6=1", photo=PHOTO[:5000]).json()["detail"]
    assert phone.post("/api/check", content=PHOTO).status_code == 413
    monkeypatch.setattr(limits, "PHOTO_BYTES", len(PHOTO) - 1)
    assert shoot(web, phone, "d6=1").status_code == 413
    assert (web.table.throws, web.view.result) == (0, None)


@pytest.mark.parametrize(
    ("tilt", "last", "phase"),
    [
        (55, "unreadable d12=3", "ready"),
        (0, "tilt d12=3", "ready"),
        (55, "d12=3", "result"),
        (10, "cocked d12=3", "ask"),
    ],
)
def test_a_steep_photo_is_taken_again_unless_every_die_is_sure(served, tilt, last, phase):
    web = served("4d12")
    phone, dice = web.pair(), [die(text, place) for place, text in enumerate(("d12=1", "d12=2", "d12=7", last))]
    web.reader.dice = [replace(each, pose=exact_pose(Kind.D12, each.value, 47 * each.value, tilt)[0]) for each in dice]
    answer = phone.post("/api/photo", content=PHOTO)
    assert (web.view.phase, answer.is_success) == (phase, phase != "ready")
    assert answer.is_success or "shoot from above" in answer.text


def test_a_players_own_phone_photographs_their_own_roll(served):
    web = served("d6", settings='[table]\nplayers = ["Bo"]')
    phone = web.pair(player="Bo")
    web.send(commands.SetPlayer("Bo"))
    assert (shoot(web, phone, "d6=4").status_code, web.logged()[0].player) == (200, "Bo")


def test_a_secret_roll_takes_only_its_owners_photo_and_keeps_it(served):
    web = served("d6")
    master, other = web.pair(), web.pair()
    master.post("/api/secret/begin")
    assert shoot(web, other, "d6=1").status_code == 409
    before = len(web.events)
    assert shoot(web, master, "d6=5").status_code == 200
    assert (web.secret_view.result.number, web.view.result, web.events[before:]) == (5, None, [])


def test_run_with_a_phone_shares_for_this_run_and_prints_a_code_that_pairs(monkeypatch, home):
    listen, shared, answers = network.listen, [], []
    monkeypatch.setattr(network, "listen", lambda port, share: shared.append(share) or listen(port, False))
    monkeypatch.setattr(network, "_own_address", lambda: "127.0.0.1")
    monkeypatch.setattr("sys.stderr", printed := io.StringIO())

    def visit(app):
        try:
            url, code = re.search(r"(http\S+)#pair=(\S+)", printed.getvalue()).groups()
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as phone:
                token = phone.post("/api/pair", json={"code": code, "name": "Phone"}).json()["token"]
                blank = cv2.imencode(".jpg", np.zeros_like(TRAY))[1].tobytes()
                answers.append(phone.post("/api/photo", content=blank, headers={"Authorization": f"Bearer {token}"}))
        finally:
            app.inbox.send(commands.Stop())

    assert play(Options(port=0, camera="phone"), first=lambda app: Thread(target=visit, args=[app]).start()) == 0
    assert "No dice" in answers[0].text and "█" in printed.getvalue()
    assert shared == [True] and not read_settings(home / "settings.toml")[0].web.share


def test_a_command_that_needs_a_live_picture_says_so(cli):
    assert "run --camera phone" in cli("calibrate", "--camera", "phone").err
