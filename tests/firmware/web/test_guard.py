"""Who may do what, and the limits."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import pytest

from firmware.table.events import Noticed
from firmware.web import limits
from firmware.web.network import is_own_host
from firmware.web.routes import records


def write_routes(web):
    paths = web.spectator.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods if method != "get"]
    assert len(routes) > 20
    return [(method, re.sub(r"{.*}", "x", path)) for method, path in routes]


def test_every_write_refuses_the_unpaired_before_looking_at_anything_else(served):
    web = served()
    web.ask_for_code()
    before = web.view
    bodies = (b"", b"{", b'{"text": "d20", "code": "AAAA-AAAA"}', b"\xff" * 100_000, b"[" * 5000)
    for method, path in write_routes(web):
        for body, headers in zip(bodies, cycle([{}, {"Authorization": "Bearer wrong"}])):
            answer = web.spectator.request(method, path, content=body, headers=headers)
            assert answer.status_code == (403 if path.endswith("/pair") else 401), (path, body[:9])
    assert web.view == before


def test_every_write_declares_its_token_in_the_openapi_document(served):
    paths = served().spectator.get("/openapi.json").json()["paths"]
    open_writes = [
        path
        for path, methods in paths.items()
        for method, about in methods.items()
        if method != "get" and not about.get("security")
    ]
    assert open_writes == ["/api/pair", "/api/foundry/pair"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://dice.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "dice.example", "Origin": "http://dice.example"},
    ],
)
def test_another_website_can_neither_drive_nor_read_it(served, headers):
    web = served()
    phone, code = web.pair(), web.ask_for_code()
    answers = [
        phone.post("/api/check", json={"text": "d20"}, headers=headers),
        phone.options("/api/check", headers=headers),
        phone.get("/api/view", headers=headers),
        web.spectator.post("/api/pair", json={"code": code}, headers=headers),
    ]
    assert [answer.status_code for answer in answers] == [403] * 4
    assert not any(name.startswith("access-control") for answer in answers for name in answer.headers)
    assert phone.post("/api/check", json={"text": "d20"}, headers={"Origin": web.url}).status_code == 204


def test_only_names_that_no_website_can_own_are_the_towers(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "DiceTower")
    for host in ("10.42.0.1:8011", "[::1]:8011", "localhost", "dicetower", "DiceTower.local.:8011", "dicetower.lan"):
        assert is_own_host(host), host
    for host in ("", "[", "dicetower.example", "localhost.example", "10.42.0.1.example", "other.local"):
        assert not is_own_host(host), host


def test_bad_bodies_get_a_message_and_change_nothing(served):
    web = served("d11 easy")
    phone = web.pair()
    as_json = {"Content-Type": "application/json"}
    for body, status in [
        (b"x" * (limits.BODY_BYTES + 1), 413),
        (iter([b" " * 1000] * 20), 413),
        (b"{", 422),
        (b'{"text": 7}', 422),
        (b'{"text": "\\ud800"}', 422),
        (b"[" * 9000, 400),
        (b'{"text": "d11 hardish"}', 409),
    ]:
        answer = phone.post("/api/check", content=body, headers=as_json)
        assert answer.status_code in ({400, 422} if status == 400 else {status})
        assert isinstance(answer.json()["detail"], str)
    assert "hardish" in answer.json()["detail"]
    assert web.view.check.text == "d11 easy"


def test_commands_are_rated_for_each_phone(served):
    web = served()
    eager, other = web.pair(), web.pair()
    burst = limits.WRITES_PER_SECOND * limits.BURST_SECONDS
    statuses = [eager.post("/api/undo").status_code for _ in range(burst + 1)]
    assert statuses == [409] * burst + [429]
    assert other.post("/api/undo").status_code == 409
    web.wait(1)
    assert eager.post("/api/undo").status_code == 409


def test_reads_are_rated(served, monkeypatch):
    monkeypatch.setattr(limits, "READS_PER_SECOND", 1)
    monkeypatch.setattr(limits, "LOOPBACK_SHARE", 2)
    web = served()
    assert [web.spectator.get("/api/view").status_code for _ in range(11)] == [200] * 10 + [429]


def test_a_full_house_turns_spectators_away_but_not_a_paired_phone(served, monkeypatch):
    monkeypatch.setattr(limits, "SPECTATORS", 2)
    web = served()
    phone = web.pair()
    with web.listening(), web.listening():
        assert web.spectator.get("/api/events").status_code == 503
        with web.listening(phone) as listener:
            assert listener.all("hello")[0]["phone"]["id"] == phone.id

    def status():
        with web.spectator.stream("GET", "/api/events") as response:
            return response.status_code

    assert any(status() == 200 for _ in range(100)), "those who left have given up their places"


@pytest.mark.parametrize("sent", [b"", b"GET / HTTP/1.1\r\nHost: 127"])
def test_a_connection_that_never_asks_is_dropped(served, monkeypatch, sent):
    monkeypatch.setattr(limits, "REQUEST_SECONDS", 0.05)
    with socket.create_connection(("127.0.0.1", served().output.port), 30) as connection:
        connection.sendall(sent)
        assert connection.recv(1) == b""


def test_connections_past_the_limit_are_dropped(served, monkeypatch):
    monkeypatch.setattr(limits, "CONNECTIONS", 1)
    monkeypatch.setattr(limits, "REQUEST_SECONDS", 60)
    web = served()
    with web.listening(), socket.create_connection(("127.0.0.1", web.output.port), 30) as extra:
        assert extra.recv(1) == b""


def test_odd_reads_are_refused_plainly(served):
    get = served().spectator.get
    assert get("/api/view", headers={"X-Padding": "x" * limits.HEAD_BYTES}).status_code in (400, 431)
    for path in ("/static/%2e%2e/pairings.py", "/static/%00", "/api/taught/picture?name=%00", "/api/history/9/9.jpg"):
        assert get(path).status_code == 404, path


def test_a_crowd_shares_one_report(served, monkeypatch):
    asked = []
    monkeypatch.setattr(records, "reports", lambda log, gallery, which: asked.append(which) or [])
    web = served()
    with ThreadPoolExecutor(limits.WAITING_REPORTS * 2) as crowd:
        answers = list(crowd.map(web.spectator.get, ["/api/fairness"] * limits.WAITING_REPORTS * 2))
    assert {answer.status_code for answer in answers} == {200}
    assert len(asked) == 1


def test_a_stalled_spectator_delays_nobody(served):
    web = served()
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(("127.0.0.1", web.output.port))
        stalled.sendall(b"GET /api/events HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        assert stalled.recv(12) == b"HTTP/1.1 200"
        with web.listening() as live:
            for value in (1, 2, 3):
                web.output.handle(Noticed("x" * 500_000, False))
                web.throw(f"d12={value}")
                assert live.until("result")["outcome"]["total"] == value
