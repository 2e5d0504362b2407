"""A write is done as it was meant, or never; and a phone keeps what is its own."""

import time
from pathlib import Path

import pytest

from firmware.table.commands import Conditional, TooLate, TypeFaces

DIE_FILE = Path(__file__).parent.parent / "activities" / "version-1.die.json"


def test_a_write_that_was_held_up_is_never_carried_out(served):
    web = served("d11")
    phone = web.pair()
    with phone.stream("GET", "/api/events") as stream:
        now = float(next(stream.iter_lines()).removeprefix(": "))
    deadlines = (now - 1, now + 1e6, "nan", "soon", now + 50)
    answers = [phone.post("/api/faces", json={"values": [7]}, headers={"Deadline": str(each)}) for each in deadlines]
    assert [each.status_code for each in answers] == [408, 408, 408, 422, 204]
    with pytest.raises(TooLate):
        web.send(Conditional(TypeFaces((3,)), deadline=time.monotonic() - 1))
    assert len(web.logged()) == 1


def test_a_phone_that_pairs_again_keeps_its_secret_rolls(served):
    web = served("d11")
    phone = web.pair()
    phone.post("/api/secret/begin")
    web.throw("d12=9")
    phone.post("/api/secret/end")
    web.wait(1)
    again = phone.post("/api/pair", json={"code": web.ask_for_code()}).json()
    phone = web.client(Authorization=f"Bearer {again['token']}")
    assert (len(phone.get("/api/phones").json()), phone.get("/api/history/1").json()["secret"]) == (1, True)
    assert web.spectator.get("/api/history/1").status_code == 404
    assert phone.post("/api/secret/reveal").status_code == 204


def test_unpairing_its_owner_from_the_command_line_ends_a_secret(served, cli):
    web = served("d11")
    phone = web.pair()
    phone.post("/api/secret/begin")
    with web.listening() as listener:
        cli("phones", "unpair", phone.id)
        listener.until("view", phase="ready")
    assert web.throw("d12=4").view.result.number == 4


def test_a_taught_die_is_replaced_only_on_purpose_and_never_by_the_demo(served, cli):
    cli("taught", "import", DIE_FILE, "Lucky")
    phone = served().pair()
    assert "already called" in phone.post("/api/activity/teach", json={"name": "lucky"}).json()["detail"]
    assert phone.post("/api/activity/teach", json={"name": "lucky", "again": True}).status_code == 204
    phone = served(simulated=True).pair()
    for path, name in (("activity/teach", "Junk"), ("taught/forget", "Lucky")):
        assert "demo" in phone.post(f"/api/{path}", json={"name": name}).json()["detail"]
