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
    Correct,
    EndSecret,
    InvitePlayer,
    OnRoll,
    SetCheck,
    SetPlayer,
)
from firmware.table.view import Phase
from tests.discord import until
from tests.logs import full_disk
from tests.tables import TRAY, die

ORIGIN = "http://foundry.example:30000"
TESTS = Path(__file__).parents[2]


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Foundry:
    def __init__(self, page, web):
        self.page, self.web, self.place = page, web, 0

    def set(self, key, value):
        self.page.evaluate("([key, value]) => game.settings.set('dicetower', key, value)", [key, value])

    def until(self, script):
        return self.page.wait_for_function(script, polling=20).json_value()

    def told(self, words):
        self.until(f"notes.some(note => note.includes({words!r}))")

    def roll(self, *given, way="macro"):
        """`way` is one of the stand-in's `ways`."""
        self.page.evaluate("([way, given]) => void ways[way](...given)", [way, given])
        return self

    def asked(self, prompt):
        """Waits until the tower's screen says this, and gives it to throw at."""
        until(lambda: self.web.view.phase is Phase.SECRET and self.web.view.prompt == prompt)
        return self.web

    def throw(self, *dice):
        """In a place of their own, once the tower asks for dice."""
        until(lambda: self.web.view.phase is Phase.SECRET)
        self.place += len(dice)
        self.web.throw(*dice, at=self.place - len(dice))
        return self

    def public(self, count):
        """The total and the faces of each public roll, once there are so many."""
        until(lambda: len(self.web.logged()) >= count)
        return [(each.number, [die.value for die in each.dice]) for each in self.web.logged()]

    def total(self):
        return self.until("totals.length && totals.splice(0)")

    def chat(self, count):
        self.until(f"game.messages.contents.length >= {count}")
        messages = self.page.evaluate("game.messages.contents")
        return [{key: str(value).replace("\u200b", "") for key, value in each.items()} for each in messages]

    def reload(self):
        with self.page.expect_response(lambda response: response.url.endswith("/api/foundry/request")):
            self.page.reload()


@pytest.fixture
def foundry(served, browser, tmp_path, request):
    """Installed as Foundry would, from the manifest, and paired. A test may ask for another source."""
    web, site = served("d11 average"), tmp_path / "foundry"
    match getattr(request, "param", "the tower"):
        case "the tower":
            download = web.spectator.get("/foundry/module.json").json()["download"]
            zipfile.ZipFile(io.BytesIO(web.spectator.get(download).content)).extractall(site / "modules")
        case "the project":
            shutil.copytree(TESTS.parent / "firmware/web/foundry/dicetower", site / "modules/dicetower")
        case "the last release":
            zipfile.ZipFile(TESTS / "foundry/released-0.1.0.zip").extractall(site / "modules")
    shutil.copy(TESTS / "foundry/stand_in.js", site)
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
    web = foundry.roll("2d20kh + 5", way="chat").asked("Throw 2 × d20").throw("d20=4", "cocked d20=20")
    assert (web.view.ask.text, web.view.prompt, web.view.dice) == ("The d20 is cocked", "Throw the d20 again", ())
    assert foundry.throw("d20=11").total() == [16]
    assert (foundry.public(1), web.view.result.number, web.view.check.text) == ([(16, [4, 11])], 16, "d11 average")

    foundry.roll("1d6x + 1d8r1", way="chat").asked("Throw a d8 and a d6").throw("d6=6", "d8=1")
    foundry.asked("Throw a d6").throw("d6=6", flew=False)  # It looks like the first, but is of the same roll.
    foundry.asked("Throw a d6").throw("d6=2")
    foundry.asked("Throw a d8").throw("d8=7")
    assert (foundry.total(), foundry.public(2)[1:]) == ([21], [(21, [6, 1, 6, 2, 7])])

    for throws, total in [
        ([("d100=0", "d10=10")], 100),
        ([("d100=40", "d10=10")], 40),
        ([("d10=7",), ("d100=0",)], 7),
        ([("d10=3",), ("d10=9",)], 39),
    ]:
        foundry.roll("1d100")
        for dice in throws:
            foundry.throw(*dice)
        assert foundry.total() == [total]

    assert foundry.roll("1d20").roll("1d20 + 100").throw("d20=2").total() == [2]
    assert (foundry.throw("d20=3").total(), len(foundry.public(2))) == ([103], 2)


@pytest.mark.parametrize("foundry", ["the project", "the last release"], indirect=True)
def test_dice_with_different_parts_to_play_keep_them(foundry):
    def terms():
        foundry.total(), foundry.chat(1)
        return foundry.page.evaluate("game.messages.contents.pop().rolls[0].dice.map(die => die.results[0].result)")

    web = foundry.roll("1d12[hope] + 1d12[fear] + 1d6 + 2", way="chat").throw("d12=3", "d12=9", "d6=5").web
    assert (web.view.ask.text, web.view.prompt) == ("Which d12 is which?", "Throw a d12 (roll 1) first")
    foundry.throw("d12=10").throw("d12=2")
    assert terms() == [10, 2, 5]
    foundry.roll("1d20 + 1d20 + 1d20", way="chat").throw("cocked d20=1").throw("d20=5").throw("cocked d20=9")
    foundry.throw("d20=6").throw("d20=7")
    assert terms() == [5, 6, 7]


def test_either_side_may_give_up_and_a_correction_fills_no_other_roll(foundry):
    web = foundry.roll("1d4").asked("Throw a d4")
    foundry.page.evaluate("[...Roll.RESOLVERS.values()][0].submit()")
    assert foundry.total() == [1]
    until(lambda: web.view.phase is Phase.READY)

    foundry.roll("1d4").asked("Throw a d4")
    foundry.reload()
    until(lambda: web.view.phase is Phase.READY)

    assert foundry.roll("1d20 + 2", way="chat").throw("d20=7").public(1) == [(9, [7])]
    web.send(OnRoll(web.logged()[0].id, Correct(0, 1)))
    whisper = foundry.chat(2)[1]
    assert ("1d20 + 2 now reads 1" in whisper["content"], whisper["whisper"]) == (True, "['gm', 'ada']")
    assert foundry.roll("1d20").throw("d20=9").until("totals.length == 2 && totals") == [9, 9]

    foundry.roll("1d8").asked("Throw a d8").wait(1).press("Cancel")
    foundry.told("a throw would be public")


def test_loose_throws_go_to_chat_once_with_the_towers_total_and_a_reload_replays_nothing(foundry):
    def attached():
        return foundry.page.evaluate("game.messages.contents.at(-1).rolls.map(roll => [roll.formula, roll.total])")

    web = foundry.web
    foundry.set("chat", True)
    web.pair().post("/api/secret/begin").raise_for_status()  # The tower soon ends a secret that no phone owns.
    web.throw("d12=11").send(EndSecret()).wait(20)
    web.send(SetPlayer("<b>[[/r 1d4]] @UUID")).throw("d12=12", at=3).throw("d12=7", at=3)
    (message,) = foundry.chat(1)
    assert (message["content"], attached()[0][1]) == ("<p>Success: 7 against 6. Things Get Worse.</p>", 7)
    flavor = foundry.page.evaluate("game.messages.contents[0].flavor")
    assert not any(part in flavor for part in ("<", "[[", "@U"))
    web.send(SetCheck("2d6+3")).throw("d6=4", "d6=5", at=3)
    assert (foundry.chat(2)[1]["content"], attached()) == ("12", [["2d6 + 3", 12]])
    web.send(Correct(0, 6))
    _, struck, corrected = foundry.chat(3)
    assert (struck["content"].endswith("</s> (corrected)</p>"), struck["rolls"], corrected["content"]) == (
        True,
        "[]",
        "14",
    )
    for count, (check, total) in enumerate([("2d6-1", 6), ("2d6*2", 14), ("2d6kh1", 6), ("2dF+2", 2)], 4):
        web.send(SetCheck(check)).throw("d6=1", "d6=6")
        assert foundry.chat(count) and attached()[0][1] == total

    foundry.roll("2d6").throw("d6=1").reload()
    until(lambda: web.view.phase is not Phase.SECRET)
    web.send(SetCheck("2d6")).throw("d6=4", "d6=4", at=3)
    assert [each["content"] for each in foundry.chat(1)] == ["8"]


@pytest.mark.parametrize("foundry", ["the tower", "the last release"], indirect=True)
def test_a_request_outlives_a_restart_of_the_tower(foundry, served):
    port = foundry.roll("2d6").asked("Throw 2 × d6").output.port
    with foundry.page.expect_request(lambda request: "/secret" in request.url or "asking=2d6" in request.url):
        foundry.web = served(port=port)
    foundry.throw("d6=2")
    foundry.web = served(port=port)
    assert (foundry.throw("d6=3").total(), foundry.web.logged()) == ([5], [])


def test_a_roll_is_private_until_its_chat_message_shows_that_it_is_public(foundry, served, channel):
    web = foundry.web = served(port=foundry.web.output.port, settings=f'[discord]\nwebhook = "{channel.url}"')
    web.attach(Remote)
    phone = web.pair()
    foundry.set("chat", True)
    private = [
        ("macro", "1d6 + 70"),
        ("chat", "1d6 + 70", "gmroll"),
        ("chat", "1d6 + 70", "selfroll"),
        ("dnd5e", ["1d6 + 70"], "blindroll"),
        ("pf2e", "1d6 + 70", {"secret": True}),
        ("pf2e", "1d6 + 70", {"showBreakdown": False}),
    ]
    with web.listening() as spectator:
        for face, (way, *given) in enumerate(private, 1):
            assert foundry.roll(*given, way=way).throw(f"d6={face}").total() == [70 + face]
        foundry.chat(5)
        assert foundry.roll(["2d20kh + 5"], "publicroll", way="dnd5e").throw("d20=4", "d20=11").total() == [16]
        spectator.until("result")
    assert "d6" not in str([data for name, data in spectator.heard if name != "view"])
    assert not any("+ 70" in str(view) or "d6" in str(view["dice"]) for view in spectator.all("view"))
    (line,) = until(lambda: channel.lines)
    assert line == "Rolled Foundry: 2d20kh + 5: **Total, 16**" and len(foundry.chat(6)) == 6
    (roll,) = phone.get("/api/history").json()
    assert roll["result"]["summary"] == "Total: faces 4, 11; reported as 16."
    assert phone.get(f"/api/history/{roll['roll']}").json()["shown"]["result"]["number"] == 16
    assert phone.get("/api/summary").is_success and phone.get("/api/history.csv").is_success

    foundry.page.evaluate("game.messages.contents[0].update({whisper: []})")  # The game master reveals it.
    assert foundry.public(2)[1] == (72, [2])


def test_a_second_d20_is_as_private_as_the_message_that_it_joins(foundry):
    foundry.roll(["1d20 + 5"], "gmroll", way="dnd5e").throw("d20=3").chat(1)
    assert foundry.roll(way="secondD20").throw("d20=18").until("totals.length == 2")
    foundry.until("game.messages.contents[0].rolls[0].total == 23")
    assert foundry.roll(["1d20 + 5"], "publicroll", way="dnd5e").throw("d20=4").public(1) == [(9, [4])]
    assert foundry.roll(way="secondD20").throw("d20=11").public(2) == [(9, [4]), (16, [4, 11])]
    assert [each.status for each in foundry.web.logged()] == ["undone", "standing"]

    foundry.roll(["1d8 + 3", "1d6"], "publicroll", way="dnd5e").asked("Throw a d8").throw("d8=5")
    foundry.asked("Throw a d6").throw("d6=2")
    assert (foundry.public(4)[2:], len(foundry.chat(3))) == ([(8, [5]), (2, [2])], 3)


def test_a_public_copy_of_a_private_roll_with_other_faces_reveals_nothing(foundry):
    foundry.roll("1d20", "gmroll", way="chat").throw("d20=17").chat(1)
    foundry.page.evaluate("""() => {
        const [roll] = game.messages.contents[0].rolls;
        roll.total = roll.dice[0].results[0].result = 2;
        return roll.toMessage({}, {rollMode: "publicroll"});
    }""")
    assert foundry.roll("1d4", way="chat").throw("d4=3").public(1) == [(3, [3])]


@pytest.mark.parametrize("foundry", ["the last release"], indirect=True)
def test_a_module_that_is_already_installed_gets_each_roll_once_and_in_private(foundry):
    foundry.set("chat", True)
    for face in (17, 3, 12):
        assert foundry.roll("1d20 + 1", "gmroll", way="chat").throw(f"d20={face}").total() == [face + 1]
    foundry.roll("1d6x").throw("d6=6").asked("Throw a d6")
    assert (foundry.throw("d6=2").total(), foundry.web.logged(), foundry.web.said("throw")) == ([8], [], [])
    assert (len(foundry.chat(3)), foundry.page.evaluate("notes.length")) == (3, 1)


def test_each_request_gets_its_own_roll_while_the_disk_is_full(served):
    def ask():
        return module.put("/api/foundry/request", json={"dice": {"d20": 1}}).json()["after"]

    def answer(after):
        roll = module.get("/api/foundry/secret", params={"after": after}).json()["roll"]
        return roll and roll["dice"][0]["result"]

    web = served()
    module = paired(web)
    with full_disk():
        first = ask()
        web.throw("d20=7")
        assert answer(first) == 7
        taken = module.get("/api/foundry/secret", params={"after": first}).json()["roll"]["roll"]
        assert module.post("/api/foundry/reveal", json={"rolls": [taken], "total": 12}).json()["roll"]
        second = ask()
    assert not web.wait(11).view.notices and answer(second) is None
    web.throw("d20=8", at=3)
    assert answer(second) == 8


def test_the_manifest_names_the_version_that_it_was_checked_against(served):
    assert served().spectator.get("/foundry/module.json").json()["compatibility"]["verified"] == "13"


def test_only_its_asker_reveals_a_roll_and_only_once(served):
    web = served("1d6")
    web.pair().post("/api/secret/begin").raise_for_status()
    web.throw("d6=2").send(EndSecret())
    module, other = paired(web), paired(web, "https://other.example")
    module.put("/api/foundry/request", json={"dice": {"d6": 1}}).raise_for_status()
    web.throw("d6=3", at=3)
    roll = module.get("/api/foundry/secret?after=0").json()["roll"]["roll"]
    other.put("/api/foundry/request", json={"dice": {"d8": 1}}).raise_for_status()
    assert other.get("/api/foundry/changes?after=0").json()["changes"] == []
    refused = [(other, [roll], 3), (module, [1], 2), (module, [roll, 99], 3), (module, [], 3), (module, [roll], 1e30)]
    for client, rolls, total in refused:
        assert client.post("/api/foundry/reveal", json={"rolls": rolls, "total": total}).status_code in (409, 422)
    shown = {"rolls": [roll], "total": -1.5, "formula": "-1d6 / 2"}
    answers = [module.post("/api/foundry/reveal", json=shown).json() for _ in range(2)]
    (record,) = web.logged()
    assert (answers, record.outcome["total"], web.view.prompt) == ([{"roll": record.id}] * 2, -1.5, "Throw a d8")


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
