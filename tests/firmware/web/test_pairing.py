import json
import socket
import time

import httpx
import pytest

from firmware.outputs.fanout import make_outputs
from firmware.settings import load_settings
from firmware.table.view import CODE_SECONDS
from firmware.text.console import CommandError
from firmware.web import limits, network
from firmware.web.pairings import PairingError, Pairings


def try_code(web, code):
    return web.spectator.post("/api/pair", json={"code": code}).status_code


def test_a_code_pairs_one_phone_however_it_is_typed_and_then_leaves_the_screen(served):
    web = served()
    assert try_code(web, "") == 403
    code = web.ask_for_code()
    assert try_code(web, f" {code.lower().replace('-', ' – ')} ") == 200
    assert try_code(web, code) == 403
    assert web.wait().view.code is None


def test_a_code_grows_old(served):
    web = served()
    code = web.ask_for_code()
    web.wait(CODE_SECONDS + 1)
    assert try_code(web, code) == 403


def test_guessing_is_slowed(served):
    web = served()
    code = web.ask_for_code()
    assert {try_code(web, "AAAA-AAAA") for _ in range(limits.BURST_SECONDS)} == {403}
    assert try_code(web, code) == 403
    web.wait(1)
    assert try_code(web, code) == 200


def test_the_control_code_reaches_no_spectator_and_no_file(served):
    web = served()
    with web.listening() as listener:
        code = web.ask_for_code()
        seen = web.spectator.get("/api/view").text + web.tower.paths.pairings.read_text()
        web.throw("d12=7")
        listener.until("view", phase="result")
    assert code[:4] + code[5:] not in (seen + json.dumps(listener.heard)).replace("-", "")
    web.press("Menu", "Watch on a phone")
    assert web.wait().view.code.url == f"{web.url}/"


def test_a_pairing_survives_a_restart_and_its_token_is_not_stored(served):
    token = served().pair().headers["Authorization"]
    web = served()
    assert web.client(Authorization=token).post("/api/player", json={"name": "Ada"}).status_code == 204
    assert token.split()[1] not in web.tower.paths.pairings.read_text()


@pytest.mark.parametrize("by", ["phone", "menu", "command"])
def test_unpairing_takes_effect_at_once_and_ends_the_stream(served, cli, by):
    web = served()
    lost, other = web.pair(), web.pair()
    assert [phone["name"] for phone in other.get("/api/phones").json()] == ["Phone", "Phone 2"]
    with web.listening(lost) as listener:
        if by == "phone":
            other.delete(f"/api/phones/{lost.id}").raise_for_status()
        elif by == "menu":
            web.press("Menu", "Unpair all phones")
        else:
            assert cli("phones", "unpair", lost.id).status == 0
        assert lost.post("/api/undo").status_code == lost.get("/api/phones").status_code == 401
        web.throw("d12=7")
        assert "result" not in dict(listener)
    assert other.get("/api/phones").status_code == (401 if by == "menu" else 200)


def test_the_command_line_pairs_with_a_running_tower(served, cli, monkeypatch):
    web = served(settings="[convention]\nenabled = true")
    web.sitting.now = time.time() + 10 - web.tower.clock.wall()
    [offer] = cli("phones", "pair", "--port", web.output.port, "--json").lines
    assert offer["url"] == f"{web.url}/#pair={offer['code']}"
    web.spectator.post("/api/pair", json={"code": offer["code"], "name": "GM\x1b[2J"}).raise_for_status()
    assert "GM?[2J" in cli("phones").out
    assert "Sharing is off" in cli("phones", "pair").out
    assert cli("phones", "unpair").status == cli("phones", "unpair", "nobody").status == 1


def test_the_command_line_knows_a_runs_own_port_and_sharing(served, cli, monkeypatch, home):
    monkeypatch.setattr(network, "_own_address", lambda: "192.0.2.7")
    web = served(invite=True)
    said = cli("phones", "pair").out
    assert (f"http://192.0.2.7:{web.output.port}/#pair=" in said, "Sharing is off" in said) == (True, False)
    note = (home / "page.json").read_bytes()
    web.sitting.outputs.pop().close()
    (home / "page.json").write_bytes(note)  # as a power cut leaves it
    assert "http://127.0.0.1:8011/#pair=" in cli("phones", "pair").out


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1, "phones": [7]}', '{"version": 3}'])
def test_a_damaged_or_later_file_lets_nobody_in_and_pairing_still_works(tmp_path, content):
    path = tmp_path / "pairings.json"
    path.write_text(content)
    pairings = Pairings(path)
    assert pairings.phones() == []
    phone, token = pairings.pair(pairings.invite(), "GM")
    assert pairings.holder_of(token) == phone
    assert (path.read_text() == content) == (content == '{"version": 3}')


def test_phones_are_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PHONES", 1)
    pairings = Pairings(tmp_path / "pairings.json")
    pairings.pair(pairings.invite(), "GM")
    with pytest.raises(PairingError, match="Unpair one"):
        pairings.invite()


def test_it_listens_on_loopback_until_sharing_is_turned_on(served, monkeypatch):
    asked, listen = [], network.listen
    monkeypatch.setattr(network, "listen", lambda port, share: asked.append(share) or listen(port, False))
    web = served()
    assert web.output.listener.getsockname()[0] == "127.0.0.1"
    with web.listening() as listener:
        web.press("Menu", "Sharing")
        list(listener)
    assert load_settings(web.tower.paths.settings).web.share
    while True:
        try:
            if web.spectator.get("/api/view").json()["watch_code"] and asked == [False, True]:
                break
        except httpx.TransportError:
            pass  # between the old socket and the new
        web.wait(1)


def test_a_taken_port_is_said_once_unless_it_was_asked_for(tables, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert make_outputs(tables(settings=f"[web]\nport = {port}").tower, ["firmware.web.output:Web"]) == []
        assert capsys.readouterr().err.count(f"Port {port} cannot be used") == 1
        with pytest.raises(CommandError, match=str(port)):
            make_outputs(tables(port=port).tower, ["firmware.web.output:Web"])


def test_a_shared_socket_takes_every_address():
    with network.listen(0, share=True) as listener:
        assert listener.getsockname()[0] == "0.0.0.0"
