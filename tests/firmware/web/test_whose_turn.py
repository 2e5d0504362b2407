"""An action belongs to the turn that it began in, by every route."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse

import cv2
import pytest

from engine.effects import Effect
from firmware.table.commands import BeginSecret, EndSecret, PickEffect, SetCheck, SetPlayer
from firmware.table.view import Phase
from firmware.web import limits
from firmware.web.routes import photo
from tests.tables import TRAY, die

PHOTO = cv2.imencode(".jpg", TRAY)[1].tobytes()
PARTY = '[house]\neffect_modifier = 1\n[characters.Ada]\nclimb = "+2"\n[characters.Bo]\nclimb = "-1"'
ORIGIN = "http://foundry.example:30000"


@contextmanager
def begun(web, client, path, body, method="POST"):
    """Sends a request's head, and gives a function that sends its body and returns the status."""
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {name: client.headers[name] for name in ("Authorization", "Origin") if name in client.headers}
    headers |= {"Host": "127.0.0.1", "Content-Length": len(body), "Expect": "100-continue"}
    headers |= {"Content-Type": "image/jpeg" if body is PHOTO else "application/json"}
    lines = [f"{method} {path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    with socket.create_connection(("127.0.0.1", web.output.port), 30) as line:
        line.sendall("\r\n".join(lines).encode())
        assert b" 100 " in line.recv(1000)

        def finish():
            line.sendall(body)
            with HTTPResponse(line) as answer:
                answer.begin()
                return answer.status

        yield finish


def foundry(web, player=None):
    paired = web.client(Origin=ORIGIN).post("/api/foundry/pair", json={"code": web.ask_for_code(player)})
    return web.wait(1).client(Origin=ORIGIN, Authorization=f"Bearer {paired.json()['token']}")


@pytest.mark.parametrize(
    ("path", "body"), [("/api/photo", PHOTO), ("/api/faces", {"values": [7]})], ids=["photo", "tap"]
)
def test_a_slow_write_counts_only_in_the_turn_that_it_began_in(served, path, body):
    web = served("d11", PARTY).send(SetPlayer("Ada"))
    phone, web.reader.dice = web.pair(), [die("d12=7")]
    away_and_back = [SetPlayer("Bo"), SetPlayer("Ada")]
    for meanwhile in (away_and_back, [SetCheck("d11 tough")], [SetPlayer("Bo")]):
        with begun(web, phone, path, body) as finish:
            for command in meanwhile:
                web.send(command)
            assert (finish(), web.logged()) == (412, [])
    with begun(web, phone, path, body) as finish:
        web.wait(30).press("Menu")
        assert finish() < 300 and [(each.player, each.number) for each in web.logged()] == [("Bo", 7)]


@pytest.mark.parametrize("another_begins", [False, True])
def test_a_photo_begun_in_secret_is_not_public_when_the_secret_ends_first(served, another_begins):
    web = served("d11")
    master, other, web.reader.dice = web.pair(), web.pair(), [die("d12=9")]
    master.post("/api/secret/begin")
    with begun(web, master, "/api/photo", PHOTO) as finish:
        other.post("/api/secret/end").raise_for_status()
        if another_begins:
            master.post("/api/secret/begin")
        assert finish() == 412
    assert (web.said("throw"), master.get("/api/history").json()) == ([], [])


def test_the_turn_header_dates_an_action_from_before_its_request(served):
    web = served("d11", PARTY).send(SetPlayer("Ada"))
    phone, web.reader.dice = web.pair(), [die("d12=7")]
    opened = {"Turn": phone.get("/api/view").json()["turn"]}
    assert phone.post("/api/photo", content=PHOTO, headers=opened).status_code == 200
    web.send(SetPlayer("Bo"))
    assert phone.post("/api/photo", content=PHOTO, headers=opened).status_code == 412
    assert phone.post("/api/void", json={"roll": 1}, headers=opened).status_code == 204


def test_a_slow_request_from_foundry_does_not_take_the_next_turn(served):
    web = served("d11", PARTY)
    with begun(web, foundry(web, "Ada"), "/api/foundry/request", {"dice": {"d20": 1}}, "PUT") as finish:
        web.send(SetPlayer("Bo"))
        assert (finish(), web.view.player, web.view.check.text) == (412, "Bo", "d11 average")


def test_a_blind_roll_stays_secret_when_foundry_paired_with_a_players_code(served):
    web = served("d11", PARTY)
    module = foundry(web, "Ada")
    with web.listening() as spectator:
        module.put("/api/foundry/request", json={"dice": {"d20": 1}, "secret": True}).raise_for_status()
        spectator.until("view", phase="secret")
    web.output.control.end_orphaned_secret()
    assert web.wait(1).view.phase is Phase.SECRET
    assert (web.throw("d20=17").said("throw"), web.logged()) == ([], [])
    assert module.get("/api/foundry/secret?after=0").json()["roll"]["dice"][0]["result"] == 17


def test_the_public_turn_tells_nothing_of_a_secret(tables):
    table = tables("d11", PARTY).send(BeginSecret(), "gm")
    turn = table.view.turn
    assert table.send(SetPlayer("Bo"), "gm").send(SetCheck("d20"), "gm").view.turn == turn != table.secret_view.turn
    assert table.send(EndSecret()).send(BeginSecret(), "gm").view.turn != turn


def test_a_players_tap_takes_neither_a_turn_just_set_nor_the_bonus_taken_in_it(served):
    web = served("d11", PARTY).send(SetPlayer("Ada"))
    ada = web.pair(player="Ada")
    web.throw("d12=12").throw("d12=4").send(PickEffect(0, Effect.ALLY_EASIER)).press("Bo's turn", "Take easier")
    answer = ada.post("/api/turn", json={"text": "d11 climb"})
    assert (answer.status_code, "Bo's turn" in answer.text, web.view.player) == (409, True, "Bo")
    web.wait(11)
    ada.post("/api/turn", json={"text": "d11 climb"}).raise_for_status()
    assert (web.view.check.text, web.view.reminders[0].text.endswith("taken by Bo")) == ("d11 average +2", True)
    web.throw("d12=5").send(SetPlayer("Bo")).send(SetCheck("d11")).throw("d12=5")
    assert ([(each.player, each.number) for each in web.logged()[1:]], web.view.reminders) == (
        [("Ada", 7), ("Bo", 6)],
        (),
    )


def test_twenty_photos_at_once_are_all_counted_but_decoded_one_at_a_time(served, monkeypatch):
    web, held, most = served("d6"), [], []
    phone, web.reader.dice = web.pair(), [die("d6=3")]
    decode, draw = photo._decoded, photo._drawn
    monkeypatch.setattr(photo, "_decoded", lambda data: held.append(1) or most.append(len(held)) or decode(data))
    monkeypatch.setattr(photo, "_drawn", lambda *given: held.pop() and draw(*given))
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda _: phone.post("/api/photo", content=PHOTO).status_code, range(20)))
    assert (answers, len(web.logged()), max(most)) == ([200] * 20, 20, 1)


def test_a_photo_is_not_even_read_while_too_many_others_are_arriving(served, monkeypatch):
    web = served("d6")
    phone, web.reader.dice = web.pair(), [die("d6=3")]
    with ExitStack() as stack:
        slow = [stack.enter_context(begun(web, phone, "/api/photo", PHOTO)) for _ in range(limits.PHOTOS_AT_ONCE)]
        monkeypatch.setattr(limits, "PHOTO_SECONDS", 0.05)
        assert phone.post("/api/photo", content=PHOTO).status_code == 429
        assert [finish() for finish in slow] == [200] * len(slow)
