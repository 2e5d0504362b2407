"""Real tables and a real board, through a real Mosquitto."""

import csv
import json
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import ExitStack, closing
from datetime import datetime
from functools import partial
from pathlib import Path

import httpx
import pytest

from firmware.board.clock import Clock
from firmware.board.paths import Paths
from firmware.doctor import services
from firmware.hall import log as hall_log
from firmware.hall.keeper import Keeper
from firmware.hall.simulated import LocalBroker, SimulatedTower
from firmware.remote import courier, output
from firmware.remote.mqtt import connection, identity, messages, service
from firmware.remote.mqtt.connection import BrokerConnection, Listener
from firmware.remote.output import Remote
from firmware.settings import load_settings
from firmware.settings.addresses import Broker, broker_of
from firmware.table.commands import BeginSecret, Correct, EndSecret, OnRoll, Reveal, SetPlayer, TypeFaces, Void
from tests.broker import Relay, free_port, self_signed
from tests.discord import until
from tests.logs import unpack_release
from tests.phones import CHROMIUM
from tests.tables import NOON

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
    def __init__(self, file, url, certificate=""):
        self._file, self._connect, self._stack = (
            file,
            partial(BrokerConnection, broker_of(url, certificate)),
            ExitStack(),
        )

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


def test_under_auto_a_roll_counts_as_a_success_only_once_it_has_a_difficulty(broker, board, joined):
    broker.start(), board.start()
    table = joined("auto").send(SetPlayer("Ada")).throw("d12=7")
    until(lambda: board.card.get("roll") and board.keeper.shown.day["rolls"])
    assert (board.card["roll"]["headline"], board.keeper.shown.day["leaders"]) == ("Passes average", [])
    table.press("average")
    (leader,) = until(lambda: board.keeper.shown.day["leaders"])
    assert (leader["name"], leader["successes"], board.keeper.shown.day["rolls"]) == ("Ada", 1, 1)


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
    sent, shown = heard[f"{tower}/rolls"], json.loads(manual.partition("```json")[2].partition("```")[0])
    for message in (sent, shown):
        assert (len(message.pop("run")), len(message["roll"].pop("uid"))) == (12, 16)
    assert sent == shown


@pytest.mark.parametrize("board_is", ["on", "off"])
def test_a_copy_of_the_data_folder_that_is_put_back_has_its_new_rolls_shown(
    broker, board, joined, home, tmp_path, board_is
):
    broker.start(), board.start()
    joined().throw("d20=1").close()
    shutil.copytree(home, tmp_path / "copy")
    joined().send(SetPlayer("Ada")).throw("d20=2").throw("d20=2").close()
    until(lambda: len(board.rolls()) == 3)
    if board_is == "off":
        board.stop()
    shutil.rmtree(home)
    shutil.copytree(tmp_path / "copy", home)
    joined().send(SetPlayer("Ada")).throw("d20=2").throw("d20=4").send(OnRoll(3, Void())).throw("d20=5").close()
    joined()
    if board_is == "off":  # It starts after the tower, so it first hears a status that the broker has retained.
        heard = []
        listener = Listener("+/status", lambda _, payload, __: heard.append(json.loads(payload)["online"]), list)
        with closing(BrokerConnection(broker_of(broker.url), listener)):
            until(lambda: True in heard)
        board.start()
    expected = [(1, "standing"), *[(2, "standing")] * 3, (4, "undone"), (5, "standing")]
    until(lambda: sorted(board.rolls("number", "status")) == expected and board.card["roll"]["number"] == 5)
    until(lambda: board.keeper.shown.day["rolls"] == 5)


def test_rolls_made_under_a_mistyped_address_are_sent_once_it_is_right(broker, board, joined, monkeypatch):
    broker.start(), board.start()
    with monkeypatch.context() as patch:
        patch.setattr(output, "LAST_SECONDS", 0)
        joined(url=f"mqtt://127.0.0.1:{free_port()}").throw("d20=2").close()
    joined().throw("d20=3")
    until(lambda: board.rolls("number") == [(2,), (3,)])


@pytest.mark.parametrize("step", [-7200, 86400])
def test_a_waiting_roll_is_dated_rightly_after_the_clock_is_set_and_a_failure_has_its_number(
    broker, board, joined, step
):
    now = [NOON]
    table = joined("d8 vs d10", clock={"wall": lambda: now[0], "boot": lambda: "a"}).throw("d8=7", "d10=3").wait(600)
    now[0] += 600 + step
    broker.start(), board.start()
    until(board.rolls)
    (row,) = csv.DictReader("".join(hall_log.csv_lines(board._file)).splitlines())
    assert abs(time.time() - 600 - datetime.fromisoformat(row["time"]).timestamp()) < 60
    assert (row["result"], row["number"], row["uid"].lstrip("'")) == ("failure", "3", table.logged()[0].uid)


def test_a_roll_that_was_on_its_way_when_the_line_failed_is_dated_rightly(broker, board, joined, monkeypatch):
    monkeypatch.setattr(courier, "QUIET_FAILURES", 0)
    monkeypatch.setattr(service, "_ANSWER_SECONDS", 0.05)
    broker.start(), board.start()
    table = joined(clock={"boot": lambda: "a"})
    until(lambda: board.card.get("health") == "ok")
    broker.freeze()
    table.throw("d20=2")
    until(lambda: "does not answer" in repr(table.wait().view.notices))
    broker.kill()
    until(lambda: "cannot be reached" in repr(table.wait().view.notices))
    table.wait(3600)
    broker.start()
    ((when,),) = until(lambda: board.rolls("time"))
    assert abs(time.time() - 3600 - datetime.fromisoformat(when).timestamp()) < 60


def test_a_released_hall_and_tower_go_on_with_no_roll_doubled(broker, joined, home, tmp_path):
    unpack_release(2, tmp_path)
    board = Running(home / "hall.sqlite3", broker.start().url)
    before = board.rolls("number", "status", "time")
    with ExitStack() as stack:
        board.start(), stack.callback(board.stop)
        assert (board.rolls("number", "status", "time"), len(before), board.card["roll"]["number"]) == (before, 4, 3)
        joined().send(OnRoll(2, Void()))
        until(lambda: board.rolls("id", "status")[1::3] == [(2, "undone"), (5, "standing")])
        assert (len(board.rolls()), len(board.keeper.shown.towers)) == (5, 1)


def test_an_old_connections_will_does_not_mark_a_live_tower_offline(broker, board, joined, home):
    broker.start(), board.start()
    with closing(Relay(broker.port)) as relay:
        table = joined(url=f"mqtt://127.0.0.1:{relay.port}")
        until(lambda: board.card.get("health") == "ok")
        relay.cut_unnoticed()
        table.throw("d20=2")
        until(lambda: board.card["roll"] and board.card["health"] == "ok")
        relay.let_the_broker_notice()
        # A roll would make the board take the tower for online, so a second tower shows that the will has had its turn.
        with closing(SimulatedTower(2, partial(BrokerConnection, broker_of(broker.url)))):
            until(lambda: len(board.keeper.shown.towers) == 2)
            assert board.card["health"] == "ok"


def test_tls_with_a_self_signed_certificate(broker, tables, cli, tmp_path):
    def doctor(*changes):
        assert all(cli("settings", key, value).status == 0 for key, value in changes)
        return next(services.check_mqtt(load_settings(Paths.find().settings))).detail

    url = f"mqtts://127.0.0.1:{broker.start().port}"
    assert "does not speak TLS" in doctor(("mqtt.url", url))
    broker.kill()
    broker.start(tls=(elsewhere := self_signed(tmp_path / "elsewhere", "DNS:hall.invalid")))
    assert "another name or address" in doctor(("mqtt.certificate", elsewhere))
    broker.kill()
    broker.start(tls=(certificate := self_signed(tmp_path / "hall", "IP:127.0.0.1")))
    assert "not trusted" in doctor()
    assert "set mqtt.certificate" in doctor(("mqtt.certificate", ""))
    assert "cannot be read" in doctor(("mqtt.certificate", tmp_path / "none.crt"))
    assert "not a PEM certificate" in doctor(("mqtt.certificate", certificate.with_suffix(".key")))
    assert "whole path" in cli("settings", "mqtt.certificate", "hall.crt").err
    assert "went through the broker" in doctor(("mqtt.certificate", certificate))
    assert "only for a url that starts with mqtts" in cli("settings", "mqtt.url", broker.url).err
    board = Running(tmp_path / "hall.sqlite3", url, str(certificate))
    with ExitStack() as stack:
        board.start(), stack.callback(board.stop)
        table = tables("1d20")
        table.attach(Remote)
        table.throw("d20=2")
        until(lambda: board.rolls("number") == [(2,)])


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


@pytest.mark.parametrize("mark", ["_SERIAL", "_MACHINE"])
def test_a_copied_card_or_folder_makes_itself_another_id(tmp_path, monkeypatch, mark):
    monkeypatch.setattr(identity, "_SERIAL", tmp_path / "none")
    monkeypatch.setattr(identity, mark, serial := tmp_path / "serial")
    ids = [serial.write_text(number) and identity.lasting_id(tmp_path / "id.json") for number in "1122"]
    assert ids[0] == ids[1] != ids[2] == ids[3]


def test_a_folder_that_is_copied_to_another_laptop_makes_itself_another_id(tmp_path, monkeypatch):
    for mark in ("_SERIAL", "_MACHINE"):
        monkeypatch.setattr(identity, mark, tmp_path / "none")
    monkeypatch.setattr("platform.node", iter(["ada", "ada", "bo"]).__next__)
    ids = [identity.lasting_id(tmp_path / "id.json") for _ in range(3)]
    assert ids[0] == ids[1] != ids[2]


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
