"""Real tables and a real board, through a real Mosquitto."""

import json
import subprocess
import sys
import zipfile
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import httpx
import pytest

from firmware.board.clock import Clock
from firmware.doctor import services
from firmware.hall import log as hall_log
from firmware.hall.keeper import Keeper
from firmware.hall.simulated import LocalBroker, SimulatedTower
from firmware.remote.mqtt import connection, identity, messages
from firmware.remote.mqtt.connection import BrokerConnection, Listener
from firmware.remote.output import Remote
from firmware.settings.addresses import Broker, broker_of
from firmware.table.commands import BeginSecret, Correct, EndSecret, Reveal, SetPlayer, TypeFaces
from tests.discord import until
from tests.phones import CHROMIUM

PASSWORD = "p@ss/w#rd:1"


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "PAUSE_SECONDS", (0.05, 0.1))


@pytest.fixture
def joined(tables, broker):
    def start(check="1d20", url=broker.url, **options):
        table = tables(check, settings=f'[tower]\nname = "By the door"\n[mqtt]\nurl = "{url}"', **options)
        table.attach(Remote)
        return table

    return start


class Running:
    def __init__(self, file, url):
        self._file, self._connect, self._stack = file, partial(BrokerConnection, broker_of(url)), ExitStack()

    def start(self):
        log = self._stack.enter_context(closing(hall_log.HallLog(self._file)))
        self.keeper = self._stack.enter_context(closing(Keeper(log, Clock(), self._connect)))
        until(lambda: self.keeper.shown.towers or not self.keeper._connection.trouble)

    def stop(self):
        self._stack.close()

    @property
    def card(self):
        return next(iter(self.keeper.shown.towers.values()), {})

    def rolls(self, *keys):
        lines = map(json.loads, "".join(hall_log.json_lines(self._file)).splitlines())
        return [tuple(line[key] for key in keys) for line in sorted(lines, key=lambda line: line["id"])]


@pytest.fixture
def board(tmp_path, broker):
    yield (running := Running(tmp_path / "hall.sqlite3", broker.url))
    running.stop()


def test_a_tower_joins_rolls_reports_a_fault_and_leaves(broker, board, joined):
    broker.start(), board.start()
    table = joined("d11 average").send(SetPlayer("Ada")).throw("d12=12").throw("d12=3")
    table.tower.fault("camera", "No camera.")
    table.wait().send(Correct(1, 8))
    until(lambda: board.card.get("faults") and board.rolls("number", "status") == [(3, "corrected"), (8, "standing")])
    until(lambda: board.card["roll"] and board.card["roll"]["number"] == 8)
    assert (board.card["name"], board.card["health"], board.card["roll"]["player"]) == ("By the door", "fault", "Ada")
    table.close()
    until(lambda: board.card["health"] == "offline")
    joined()
    until(lambda: board.card["health"] == "ok")
    assert len(board.keeper.shown.towers) == 1


def test_nothing_is_lost_or_doubled_when_the_board_the_broker_and_the_tower_all_stop(
    broker, board, joined, tables, monkeypatch
):
    monkeypatch.setattr(messages, "MAX_REPLAYED", 2)
    tables("1d20").throw("d20=20")
    broker.start(), board.start()
    heard, onlooker = [], broker_of(broker.url)
    table = joined().throw("d20=1")
    until(lambda: board.rolls())
    board.stop()
    table.throw("d20=2").throw("d20=3").throw("d20=4").send(BeginSecret(), "gm").throw("d20=19").send(EndSecret())
    table = joined().wait(20)
    broker.kill()
    table.throw("d20=5", at=3).send(Correct(0, 6))
    broker.start()
    with closing(BrokerConnection(onlooker, Listener("#", lambda *message: heard.append(message), list))) as line:
        until(lambda: not line.trouble)
        board.start()
        table.throw("d20=7", at=3)
        until(lambda: board.rolls("number") == [(n,) for n in range(1, 8)])
    assert until(lambda: board.keeper.shown.day["rolls"] >= 6) and board.keeper.shown.day["rolls"] == 6
    assert not any(b'"number":19' in payload or b'"number":20' in payload for _, payload, _ in heard)
    table.send(Reveal(), "gm")
    until(lambda: board.card["roll"]["number"] == 19)


def test_the_topics_are_as_the_manual_shows(broker, joined, home):
    heard = {}
    listener = Listener("+/+", lambda topic, payload, _: heard.update({topic: json.loads(payload)}), list)
    with closing(BrokerConnection(broker_of(f"{broker.start().url}/room/2"), listener)) as line:
        until(lambda: not line.trouble)
        joined("d11 average", f"{broker.url}/room/2").send(SetPlayer("Ada")).throw("d12=12").throw("d12=7")
        tower = json.loads((home / "identity.json").read_text())["id"]
        until(lambda: f"{tower}/rolls" in heard)
    manual = (Path(__file__).parents[3] / "docs/hall.md").read_text(encoding="utf-8")
    assert heard[f"{tower}/rolls"] == json.loads(manual.partition("```json")[2].partition("```")[0])


def test_the_largest_rolls_get_through_a_replay(broker, board, joined, monkeypatch):
    for module in (messages, connection):
        monkeypatch.setattr(module, "MAX_BYTES", 60_000)
    broker.start()
    table = joined("1d4! # " + "😀" * 150)
    for _ in range(2):
        table.send(TypeFaces((4,) * 499 + (1,)))
    table.close()
    joined(), board.start()
    until(lambda: board.rolls("number") == [(1997,)] * 2)


def test_passwords_work_and_are_never_shown(broker, joined, cli, tmp_path, monkeypatch):
    def doctor(password):
        url = f"mqtt://ada:{password}@127.0.0.1:{broker.port}"
        runs.extend([cli("settings", "mqtt.url", url), cli("settings"), cli("hall", "--broker", f"{url}x")])
        runs.append(cli("doctor", "--yes", "--json", "--camera", tmp_path / "none"))
        return next(line["detail"] for line in runs[-1].lines if line["check"] == "mqtt")

    runs = []
    assert doctor(PASSWORD) == "The broker cannot be reached."
    broker.start(("ada", PASSWORD))
    assert doctor(f"{PASSWORD}2") == "The broker refuses the user name or password."
    assert doctor(PASSWORD) == "A message went through the broker and back."
    broker.kill()
    broker.start(("ada", PASSWORD), rights="user ada\ntopic read #\n")
    monkeypatch.setattr(services, "BROKER_SECONDS", 1)
    assert "passes on no message" in doctor(PASSWORD)
    cli("backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert "p@ss" not in repr(runs) + archive.read("settings.toml").decode()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("hall.local", Broker("hall.local", 1883)),
        (" <MQTT://10.0.0.2:1884/> ", Broker("10.0.0.2", 1884)),
        ("mqtts://a%40b:p%20w@[::1]/con/hall", Broker("::1", 8883, True, "a@b", "p w", "con/hall")),
        *((bad, None) for bad in ("http://x", "mqtt://", "mqtt://a b", "x:0", "x/#", "x/+", "a..b", "x:y")),
    ],
)
def test_addresses_as_people_type_them(cli, typed, meant):
    assert cli("settings", "mqtt.url", typed).status == (0 if meant else 1)
    assert not meant or broker_of(typed) == meant


def test_a_copied_card_makes_itself_another_id(tmp_path, monkeypatch):
    monkeypatch.setattr(identity, "_SERIAL", serial := tmp_path / "serial")
    ids = [serial.write_text(number) and identity.lasting_id(tmp_path / "id.json") for number in "1122"]
    assert ids[0] == ids[1] != ids[2] == ids[3]


def test_a_simulated_tower_makes_each_roll_once():
    with closing(SimulatedTower(1, LocalBroker().connect, seed=1)) as tower:
        ids = []
        for _ in range(100):
            tower.roll(ids.append)
    assert ids == [*range(1, 101)]


def test_the_board_says_what_it_needs(cli):
    assert "--demo 6" in cli("hall").err
    assert "no merged log" in cli("hall", "--export").err


def test_the_demo_needs_no_broker_and_fits_a_projector(home):
    playwright = pytest.importorskip("playwright.sync_api")
    if not Path(CHROMIUM).exists():
        pytest.skip(f"no {CHROMIUM}")
    command = [sys.executable, "-m", "firmware", "hall", "--demo", "6", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process, ExitStack() as stack:
        stack.callback(process.terminate)
        url = json.loads(process.stdout.readline())["url"]
        driver = stack.enter_context(playwright.sync_playwright())
        page = stack.enter_context(driver.chromium.launch(executable_path=CHROMIUM)).new_page()
        page.on("pageerror", (faults := []).append)
        page.goto(url)
        playwright.expect(page.get_by_text("Simulated dice · 6 of 6 towers online")).to_be_visible(timeout=20_000)
        playwright.expect(page.locator("article .who")).to_have_count(6, timeout=20_000)
        spills = (
            "[...document.querySelectorAll('html, article, section')].filter(e => e.scrollHeight > e.clientHeight + 1)"
        )
        assert (page.evaluate(spills), faults) == ([], [])
        with httpx.Client(base_url=url, trust_env=False) as client:
            assert len(client.get("/rolls.csv").text.splitlines()) > 6
            assert client.post("/api/hall").status_code == 401
        process.terminate()
        process.wait(20)
        playwright.expect(page.get_by_role("status")).to_contain_text("out of reach", timeout=20_000)
    assert (process.returncode, home.exists()) == (0, False)
