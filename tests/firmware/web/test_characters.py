import json
import re

import pytest

from firmware.board.paths import Paths
from firmware.table.commands import SetCheck, SetPlayer
from firmware.web.pairings import Pairings

PARTY = """# ours
[table]
players = ["Ada", "Bo"]
[characters.Ada]
sneak = "adept +1"
[characters.Bo]
smash = "virtuoso"
"""


def post(phone, route, **body):
    return phone.post(f"/api/{route}", json=body)


def test_a_character_and_a_preset_made_on_a_phone_work_at_once_and_after_a_restart(served, cli):
    web = served(settings=PARTY)
    phone, tag = web.pair(), web.view.names
    assert post(phone, "preset", name="Magic Missile", text="3d4+3").status_code == 204
    assert post(phone, "skill", player="Zoë  B.", name="Climb", text="+2").status_code == 204
    assert post(phone, "turn", player="zoë b.", text="d11 tough climb").status_code == 204
    assert (web.view.players, web.view.check.text) == (("Ada", "Bo", "Zoë B."), "d11 tough +2")
    assert web.view.names != tag and "magic missile" in [each.label for each in web.view.checks]
    post(phone, "skill", player="Zoë B.", name="climb", text="+3")
    assert web.throw("d12=7").view.result.check == "d11 tough +3"
    assert cli("resolve", "d11 climb", "3", "--player", "Zoë B.", "--json").lines[0]["total"] == 6
    assert Paths.find().settings.read_text().startswith("# ours")
    names = served().spectator.get("/api/names").json()
    assert names["presets"] == [{"name": "Magic Missile", "text": "3d4+3"}]
    assert names["characters"][2]["skills"][0]["ways"][3] == {"label": "tough", "check": "d11 tough climb"}


def test_renaming_or_removing_a_name_leaves_the_check_its_dice(served):
    web = served(settings=PARTY).send(SetPlayer("Ada")).send(SetCheck("sneak"))
    phone = web.pair()
    post(phone, "skill", player="Ada", name="creep", text="adept +1", was="sneak")
    assert ([each.name for each in web.view.skills], web.view.check.asked) == (["creep"], "any vs d10 +1")
    post(phone, "skill/remove", player="Ada", name="creep")
    post(phone, "character/remove", player="bo")
    assert web.spectator.get("/api/names").json()["characters"] == [{"player": "Ada", "skills": []}]


@pytest.mark.parametrize(
    "settings",
    [
        "",
        'characters = {Ada = {a1 = "+1"}}',
        '[characters]\nAda.a1 = "+1"',
        "[characters.Ada]\n[web]\n[characters.Cy]\n",
    ],
)
def test_any_layout_of_the_file_can_be_edited(served, settings):
    web = served(settings=settings)
    phone = web.pair()
    for player in ("Ada", "Bo"):
        assert post(phone, "skill", player=player, name="sneak", text="adept").status_code == 204
    assert all(each["sneak"] == "adept" for name, each in web.tower.names.settings.characters.items() if name != "Cy")


def test_a_bad_edit_says_why_and_changes_nothing(served):
    web = served(settings=PARTY + 'big = "smash +1"\n')
    phone, before = web.pair(), Paths.find().settings.read_bytes()
    for route, body, words in [
        ("skill", {"player": "Ada", "name": "attack", "text": "+1"}, "word of the rules"),
        ("preset", {"name": "d20", "text": "2d6"}, "word of the rules"),
        ("preset", {"name": "zap", "text": "d8 vs d7"}, "zap is wrong"),
        ("skill", {"player": "Ada", "name": "sneak", "text": " "}, "1 to 200"),
        ("skill", {"player": "", "name": "hide", "text": "+1"}, "1 to 40"),
        ("skill", {"player": "Ada", "name": "a\x1bb", "text": "+1"}, "control"),
        ("skill", {"player": "Bo", "name": "big", "text": "+1", "was": "smash"}, "taken"),
        ("skill/remove", {"player": "Bo", "name": "smash"}, "big is wrong"),
        ("preset/remove", {"name": "zap"}, "no .zap"),
    ]:
        answer = post(phone, route, **body)
        assert answer.status_code == 409 and re.search(words, answer.json()["detail"]), body
    assert Paths.find().settings.read_bytes() == before


def test_a_players_phone_writes_to_nothing_but_its_turn_character_and_effects(served):
    web = served(settings=PARTY)
    master, ada = web.pair(), web.pair(player="Ada")
    web.wait(1).send(SetPlayer("Bo")).throw("d12=12").throw("d12=4")
    before, paths = web.view, web.spectator.get("/openapi.json").json()["paths"]
    body = {"player": "Bo", "name": "smash", "text": "poor", "opportunity": 0, "effect": "task-easier", "reminder": 1}
    body["option"] = 0
    for path, methods in paths.items():
        for method in set(methods) - {"get"}:
            answer = ada.request(method, re.sub("{.*}", master.id, path), json=body)
            assert answer.status_code == 403, path
    assert [ada.get(path).status_code for path in ("/api/phones", "/api/history.csv")] == [403, 403]
    assert web.view == before
    assert post(ada, "skill", player="ada", name="lore", text="poor").status_code == 204
    assert post(ada, "turn", text="lore").status_code == 204
    assert (web.view.player, web.view.check.text) == ("Ada", "any vs d4")
    assert ada.delete(f"/api/phones/{ada.id}").status_code == 204


def test_a_player_picks_their_effect_after_the_next_throw_and_the_ally_takes_it(served):
    web = served(settings=PARTY)
    ada, bo = web.pair(player="Ada"), web.pair(player="Bo")
    post(ada, "turn")
    roll = web.throw("d12=12").throw("d12=4").view.result.roll
    post(bo, "turn")
    pick = {"roll": web.throw("d12=3").view.unpicked[0].result.roll, "opportunity": 0, "effect": "ally-easier"}
    assert [post(phone, "effect", **pick).status_code for phone in (bo, ada)] == [403, 204]
    assert (pick["roll"], web.logged()[0].effects) == (roll, ("ally-easier",))
    take = {"reminder": web.view.reminders[0].id}
    assert [post(phone, "reminder/apply", **take).status_code for phone in (ada, bo)] == [403, 204]


def test_a_players_code_from_a_phone_or_the_command_line(served, cli):
    web = served(settings=PARTY)
    assert post(web.pair(), "invite", player="bo").status_code == 204
    code = web.wait().view.code.url.partition("#pair=")[2]
    assert post(web.spectator, "pair", code=code).json()["player"] == "Bo"
    code = cli("phones", "pair", "--player", "Ada", "--json").lines[0]["code"]
    Pairings(Paths.find().pairings).pair(code, "Phone")
    assert [each["player"] for each in cli("phones", "--json").lines] == [None, "Bo", "Ada"]


def test_version_1_pairings_still_run_the_table(tmp_path):
    phone = {"id": "0a1b2c3d", "name": "Android", "paired": 1.0, "token_hash": "ab"}
    (path := tmp_path / "pairings.json").write_text(json.dumps({"version": 1, "phones": [phone], "invitation": None}))
    Pairings(path).invite("Ada")
    assert [(each.id, each.player) for each in Pairings(path).phones()] == [("0a1b2c3d", "")]


def test_convention_mode_locks_names_and_players_phones(served):
    web = served(settings=PARTY)
    tokens = [each.headers["Authorization"] for each in (web.pair(), web.pair(player="Ada"))]
    web = served(settings=PARTY + "[convention]\nenabled = true")
    master, ada = (web.client(Authorization=token) for token in tokens)
    assert [post(master, "preset", name="zap", text="2d6").status_code, post(ada, "turn").status_code] == [409, 409]


def test_every_skill_that_is_stored_or_accepted_can_be_rolled(served):
    texts = ("3", "easy", "tough +1", "7+", "vs 15", "adv", "+1d4", "*2")
    web = served(settings="[characters.Ada]\n" + "".join(f'{"q" * n} = "{text}"\n' for n, text in enumerate(texts, 1)))
    phone = web.pair()
    assert post(phone, "skill", player="Bo", name="wits", text="tough +1", was="").status_code == 204
    ada, bo = web.spectator.get("/api/names").json()["characters"]
    assert tuple(skill["text"] for skill in ada["skills"]) == texts
    for player, skill in [("Bo", bo["skills"][0]), *(("Ada", skill) for skill in ada["skills"])]:
        assert {post(phone, "turn", player=player, text=way["check"]).status_code for way in skill["ways"]} == {204}


def test_add_does_not_replace_a_name(served):
    web = served(settings=PARTY + '[presets]\nzap = "2d6"\n')
    phone, before = web.pair(), Paths.find().settings.read_bytes()
    for route, body in [("skill", {"player": "ada", "name": "Sneak"}), ("preset", {"name": "zap"})]:
        for was in ("", "gone"):
            answer = post(phone, route, text="d4", was=was, **body)
            assert answer.status_code == 409 and "taken" in answer.json()["detail"]
    assert Paths.find().settings.read_bytes() == before
    assert post(phone, "skill", player="Ada", name="Sneak", text="poor", was="sneak").status_code == 204
