"""The module that the tower serves, in Chromium, on a stand-in for Foundry at another origin."""

import io
import shutil
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import cv2
import pytest

from firmware.remote.output import Remote
from firmware.table.commands import (
    BeginSecret,
    Cancel,
    Confirm,
    Correct,
    EndSecret,
    InvitePlayer,
    OnRoll,
    SetCheck,
    SetPlayer,
    Undo,
)
from firmware.table.view import Phase
from tests.discord import until
from tests.phones import CHROMIUM
from tests.tables import TRAY, die

ORIGIN = "http://foundry.example:30000"


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Foundry:
    def __init__(self, page, web):
        self.page, self.web = page, web

    def set(self, key, value):
        self.page.evaluate("([key, value]) => game.settings.set('dicetower', key, value)", [key, value])

    def until(self, script):
        return self.page.wait_for_function(script, polling=20).json_value()

    def told(self, words):
        self.until(f"notes.some(note => note.includes({words!r}))")

    def roll(self, formula, **options):
        self.page.evaluate("([formula, options]) => void new Roll(formula, {}, options).evaluate()", [formula, options])

    def set_mode(self, mode, setting="rollMode"):
        script = "([key, mode]) => { game.settings.register('core', key, {}); game.settings.set('core', key, mode) }"
        self.page.evaluate(script, [setting, mode])

    def asked_in_secret(self, words):
        self.until(f"notes.splice(0).some(note => note.includes('In secret') && note.includes({words!r}))")
        assert self.web.view.phase is Phase.SECRET
        return self.web

    def asked(self, dice):
        """Waits until the tower asks for these, and gives it to throw at."""
        until(lambda: self.web.view.can_cancel and self.web.view.check.text.startswith(f"{dice} # Foundry"))
        return self.web

    def total(self):
        return self.until("totals.length && totals.splice(0)")

    def chat(self, count):
        self.until(f"game.messages.contents.length >= {count}")
        messages = self.page.evaluate("game.messages.contents")
        return [{key: str(value).replace("\u200b", "") for key, value in each.items()} for each in messages]

    def reload(self):
        with self.page.expect_response(lambda response: response.url.endswith("/api/foundry/request")):
            self.page.reload()


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not Path(CHROMIUM).exists():
        pytest.skip(f"no {CHROMIUM}: apt install chromium")
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


@pytest.fixture
def foundry(served, browser, tmp_path):
    """Installed as Foundry would, from the manifest, and paired."""
    web, site = served("d11 average"), tmp_path / "foundry"
    download = web.spectator.get("/foundry/module.json").json()["download"]
    zipfile.ZipFile(io.BytesIO(web.spectator.get(download).content)).extractall(site / "modules")
    shutil.copy(Path(__file__).parents[2] / "foundry/stand_in.js", site)
    (site / "index.html").write_text('<script type="module" src="stand_in.js"></script>')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=site)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with browser.new_context() as device:
            page, faults = device.new_page(), []
            page.on("pageerror", faults.append)
            page.on("console", lambda line: "Error:" in line.text and faults.append(line.text))
            page.goto(f"http://localhost:{server.server_port}/")
            (foundry := Foundry(page, web)).until("window.ready")
            foundry.set("address", web.url.removeprefix("http://"))
            with page.expect_response(lambda response: response.url.endswith("/api/foundry/request")):
                foundry.set("code", web.ask_for_code().lower())
            # The tower's rate limits go by this clock.
            page.on("request", lambda _: setattr(foundry.web.sitting, "now", foundry.web.sitting.now + 0.1))
            yield foundry
        server.shutdown()
    assert faults == []


def test_foundry_gets_raw_faces_for_keeps_rerolls_explosions_and_d100s(foundry):
    foundry.roll("2d20kh + 5")
    web = foundry.asked("2d20")
    assert web.view.prompt == "Throw 2 × d20"
    web.throw("d20=4", "cocked d20=20").throw("d20=11")
    assert foundry.total() == [16]
    assert (web.view.result.number, web.view.check.text) == (15, "d11 average")

    foundry.roll("1d6x + 1d8r1")
    foundry.asked("1d8+1d6").throw("d6=6", "d8=1")
    foundry.asked("1d6").throw("d6=6")
    foundry.asked("1d6").throw("cocked d6=2").send(Confirm())
    foundry.asked("1d8").throw("d8=7")
    assert foundry.total() == [21]

    for throws, total in [
        ([("d100=0", "d10=10")], 100),
        ([("d100=40", "d10=10")], 40),
        ([("d10=7",), ("d100=0",)], 7),
        ([("d10=3",), ("d10=9",)], 39),
    ]:
        foundry.roll("1d100")
        foundry.asked("1d100")
        for dice in throws:
            web.throw(*dice)
        assert foundry.total() == [total]

    foundry.roll("1d20"), foundry.roll("1d20 + 100")
    foundry.asked("1d20").throw("d20=2")
    assert foundry.total() == [2]
    foundry.asked("1d20").throw("d20=3")
    assert foundry.total() == [103]
    assert foundry.page.evaluate("[notes.length, game.messages.contents.length]") == [1, 0]


def test_either_side_may_give_up_and_a_correction_fills_no_other_roll(foundry):
    foundry.roll("1d4")
    web = foundry.asked("1d4")
    foundry.page.evaluate("[...Roll.RESOLVERS.values()][0].submit()")
    assert foundry.total() == [1]
    until(lambda: web.view.check.text == "d11 average")

    with foundry.page.expect_request(lambda request: "asking=1d20" in request.url):
        foundry.roll("1d20")
    foundry.asked("1d20").send(Cancel())
    foundry.told("stopped asking")
    web.send(Undo()).throw("d20=7")
    assert foundry.total() == [7]

    foundry.roll("1d20")
    foundry.asked("1d20").send(OnRoll(1, Correct(0, 1)))
    (whisper,) = foundry.chat(1)
    assert ("now reads 1" in whisper["content"], whisper["whisper"]) == (True, "['gm', 'ada']")
    web.throw("d20=9")
    assert foundry.total() == [9]


def test_loose_throws_go_to_chat_once_and_a_reload_replays_nothing(foundry):
    web = foundry.web
    foundry.set("chat", True)
    web.send(BeginSecret(), "gm").throw("d12=11").send(EndSecret()).wait(20)
    web.send(SetPlayer("<b>[[/r 1d4]] @UUID")).throw("d12=12", at=3).throw("d12=7", at=3)
    (message,) = foundry.chat(1)
    assert message["content"] == "<p>Success: 7 against 6. Things Get Worse.</p>"
    flavor = foundry.page.evaluate("game.messages.contents[0].flavor")
    assert not any(part in flavor for part in ("<", "[[", "@U"))
    web.send(SetCheck("2d6")).throw("d6=2", "d6=3", at=3)
    assert foundry.chat(2)[1]["content"] == "5"
    web.send(Correct(0, 6))
    _, struck, corrected = foundry.chat(3)
    assert (struck["content"].endswith("</s> (corrected)</p>"), corrected["content"]) == (True, "9")

    foundry.roll("2d6")
    foundry.asked("2d6").throw("d6=1", at=3)
    foundry.reload()
    until(lambda: web.view.check.text == "2d6")
    web.throw("d6=4", "d6=4", at=3)
    assert [each["content"] for each in foundry.chat(1)] == ["8"]


def test_a_request_outlives_a_restart_of_the_tower(foundry, served):
    foundry.roll("2d6")
    port = foundry.asked("2d6").output.port
    foundry.web = served(port=port)
    foundry.asked("2d6").throw("d6=2")
    foundry.web = served(port=port).throw("d6=3")
    assert foundry.total() == [5]


def test_a_private_roll_reaches_foundry_and_nothing_else(foundry, served, channel):
    web = foundry.web = served(port=foundry.web.output.port, settings=f'[discord]\nwebhook = "{channel.url}"')
    web.attach(Remote)
    phone = web.pair()
    foundry.set("chat", True)
    with web.listening() as spectator:
        foundry.set_mode("gmroll")
        foundry.roll("1d6x + 70")
        foundry.asked_in_secret("Throw a d6")
        foundry.set_mode("publicroll")
        web.throw("cocked d6=2")
        foundry.asked_in_secret("cocked").throw("d6=6")
        foundry.asked_in_secret("Throw a d6").throw("d6=3")
        assert (foundry.total(), web.view.phase) == ([79], Phase.READY)

        for mode, face in [({"rollMode": "blindroll"}, 4), ({"messageMode": "self"}, 5)]:
            foundry.roll("1d6", **mode)
            foundry.asked_in_secret("Throw a d6").throw(f"d6={face}")
            assert foundry.total() == [face]
        foundry.set_mode("gm", "messageMode")
        foundry.roll("1d6")
        foundry.asked_in_secret("Throw a d6").throw("d6=1")
        assert foundry.total() == [1]

        foundry.set_mode("public", "messageMode")
        foundry.roll("1d20")
        foundry.asked("1d20").wait(20).throw("d20=17", at=3)
        assert foundry.total() == [17]
        spectator.until("result")
    assert "1d6" not in str([data for name, data in spectator.heard if name != "view"])
    assert not any("Foundry: 1d6" in str(view) or "d6" in str(view["dice"]) for view in spectator.all("view"))
    (line,) = until(lambda: channel.lines)
    assert "17" in line and foundry.chat(0) == []
    assert [each["check"] for each in phone.get("/api/history").json()] == ["1d20 # Foundry: 1d20"]


def test_a_private_roll_never_leaves_the_tower_in_secret(foundry, served):
    def in_the_open():
        return until(lambda: foundry.web.view.phase is Phase.READY)

    foundry.set_mode("selfroll")
    foundry.roll("1d4")
    foundry.asked_in_secret("Throw a d4")
    foundry.page.evaluate("[...Roll.RESOLVERS.values()][0].submit()")
    assert foundry.total() == [1] and in_the_open()

    foundry.roll("1d4")
    foundry.asked_in_secret("Throw a d4")
    foundry.reload()
    assert in_the_open()

    foundry.roll("2d6")
    port = foundry.asked_in_secret("Throw 2").output.port
    foundry.web = served(port=port)
    assert foundry.web.throw("d6=2").view.phase is Phase.SECRET
    foundry.web = served(port=port).throw("d6=3", at=3)
    assert foundry.total() == [5] and in_the_open()

    foundry.roll("1d8")
    foundry.asked_in_secret("Throw a d8").wait(1).press("End secret")
    foundry.told("a throw would be public")
    assert foundry.web.spectator.get("/api/history").json() == []


def test_a_private_roll_is_its_askers_alone_but_a_phone_may_be_its_camera(served):
    web = served("1d6")
    module, other, phone = paired(web), paired(web, "https://other.example"), web.pair()
    asking = {"dice": {"d6": 1}, "secret": True}
    module.put("/api/foundry/request", json=asking).raise_for_status()
    assert other.put("/api/foundry/request", json=asking).status_code == 409
    assert other.delete("/api/foundry/request").is_success and web.view.phase is Phase.SECRET
    assert other.get("/api/foundry/secret?after=0").json()["prompt"] == ""
    web.reader.dice = [die("d6=4", 0)]
    phone.post("/api/photo", content=cv2.imencode(".jpg", TRAY)[1].tobytes()).raise_for_status()
    assert (web.view.phase, phone.get("/api/history").json()) == (Phase.READY, [])
    mine, theirs = (each.get("/api/foundry/secret?after=0").json()["roll"] for each in (module, other))
    assert (mine["dice"][0]["result"], theirs) == (4, None)


def paired(web, origin=ORIGIN, code=None):
    answer = web.client(Origin=origin).post("/api/foundry/pair", json={"code": code or web.ask_for_code()})
    web.wait(1)
    return web.client(Origin=origin, Authorization=f"Bearer {answer.json()['token']}")


def test_only_an_origin_that_has_paired_gets_through_and_only_to_foundrys_routes(served):
    def welcomed(path, origin=ORIGIN):
        answer = web.client(Origin=origin).options(path)
        assert (answer.status_code == 204) == ("access-control-allow-origin" in answer.headers)
        return answer.status_code == 204

    web = served()
    assert not welcomed("/api/foundry/pair")
    code = web.ask_for_code()
    assert [welcomed("/api/foundry/pair"), welcomed("/api/foundry/pair", "null")] == [True, False]
    assert not any(map(welcomed, ("/api/foundry/changes", "/api/pair")))
    assert web.client(Origin=ORIGIN).post("/api/foundry/pair", json={"code": "WRONG"}).status_code == 403
    module, phone = paired(web, code=code), web.pair()
    assert module.get("/api/foundry/changes").headers["access-control-allow-origin"] == ORIGIN
    assert not welcomed("/api/foundry/changes", "http://foundry.example:30001")
    token = module.headers["authorization"]
    refused = [
        module.get("/api/view"),
        module.post("/api/undo"),
        web.client(Authorization=token).post("/api/undo"),
        web.client(Authorization=token, Origin="http://other.example").get("/api/foundry/changes"),
        web.client(Origin=ORIGIN).get("/api/foundry/changes"),
        phone.get("/api/foundry/changes"),
    ]
    assert [each.status_code for each in refused] == [403, 403, 403, 403, 401, 401]
    phone.delete(f"/api/phones/{phone.get('/api/phones').json()[0]['id']}")
    assert (module.get("/api/foundry/changes").status_code, welcomed("/api/foundry/changes")) == (403, False)


def test_a_request_waits_its_turn_and_a_players_code_makes_the_rolls_theirs(served):
    web = served("2d6").send(SetPlayer("Bo")).send(SetPlayer("Ada")).send(InvitePlayer("Bo"))
    bo, other = paired(web, code=web.wait().view.code.url.partition("=")[2]), paired(web, "https://other.example")
    asking = {"dice": {"d10": 1, "d100": 1}, "formula": "a; b # c\x00"}
    web.throw("d6=1")
    assert "half done" in bo.put("/api/foundry/request", json=asking).json()["detail"]
    assert bo.delete("/api/foundry/request").is_success and web.view.dice
    web.throw("d6=2")
    receipt = bo.put("/api/foundry/request", json=asking).json()
    assert (receipt["check"], web.view.player) == ("1d100+1d10 # Foundry: a b c?", "Bo")
    assert other.put("/api/foundry/request", json=asking).status_code == 409
    other.delete("/api/foundry/request")
    web.throw("d100=30", "d10=4").throw("d10=9")
    (change,) = bo.get("/api/foundry/changes", params={"after": receipt["after"]}).json()["changes"]
    assert {die["faces"]: die["result"] for die in change["dice"]} == {100: 34, 10: 9}
    for dice in ({}, {"d7": 1}, {"d6": 0}, {"d6": 100, "d8": 100}):
        assert bo.put("/api/foundry/request", json={"dice": dice}).status_code in (409, 422)


def test_the_demos_dice_reach_foundry_only_when_asked(served):
    assert "--send" in paired(served(simulated=True)).get("/api/foundry/changes").json()["detail"]


def test_doctor_says_whether_a_browser_can_reach_the_tower(served, cli):
    def findings():
        return [line["detail"] for line in cli("doctor", "--yes", "--json").lines if line["check"] == "foundry"]

    web = served()
    assert findings() == []
    paired(web)
    assert "sharing is off" in findings()[0]
    cli("settings", "web.share", "true")
    assert findings() == ["Foundry is paired, and sharing is on."]
