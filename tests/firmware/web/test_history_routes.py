import shutil
from datetime import datetime

from firmware.inputs.restore import RestoreListener
from firmware.table.commands import Correct, OnRoll, SetCheck, SetPlayer
from tests.logs import unpack_release
from tests.tables import NOON


def listed(web, **query):
    return web.spectator.get("/api/history", params=query).raise_for_status().json()


def test_a_corrected_roll_keeps_its_place_on_every_page(served, cli):
    web = served("1d20").throw("d20=2").throw("d20=3").throw("d20=4")
    web.send(OnRoll(2, Correct(0, 5))).send(OnRoll(1, Correct(0, 6))).send(OnRoll(4, Correct(0, 7)))
    order = [3, 6, 4, 2, 5, 1]
    assert [each["roll"] for each in listed(web)] == order
    for place, roll in enumerate(order):
        assert [each["roll"] for each in listed(web, before=roll, last=2)] == order[place + 1 :][:2]
    assert [int(line.split()[0]) for line in cli("history").out.splitlines()] == order[::-1]


def test_an_evening_has_one_date_and_its_heading_counts_only_the_chosen_rolls(served):
    web = served("1d20").wait(datetime(2027, 1, 15, 23).timestamp() - NOON).send(SetPlayer("Ada")).throw("d20=2")
    web.wait(7200).send(SetPlayer("Bo")).send(SetCheck("1d20 # Stealth")).throw("d20=3").throw("d20=4")
    (newest,) = listed(web, last=1)
    assert (newest["time"][:10], newest["evening_day"]) == ("2027-01-16", "2027-01-15")
    for query, rolls in (({}, 3), ({"player": "ada"}, 1), ({"check": "stealth"}, 2)):
        (evening,) = web.spectator.get("/api/evenings", params={"evening": 1, **query}).json()
        assert evening["rolls"] == rolls == len(listed(web, **query))
    assert web.spectator.get("/api/history", params={"check": "stelth"}).status_code == 422


def test_an_edit_that_names_a_uid_cannot_reach_the_roll_that_a_restore_gave_its_number(served, cli, home, tmp_path):
    unpack_release(2, tmp_path)
    shutil.rmtree(home)
    web = served("1d20").throw("d20=1").throw("d20=2").throw("d20=3").throw("d20=4").throw("d20=5")
    seen = web.spectator.get("/api/history/5").json()["shown"]["result"]
    web.connect(RestoreListener(web.tower.inbox, web.tower.paths))
    assert cli("restore", tmp_path / "backup.zip").status == 0
    phone, before = web.pair(), listed(web)
    edits = {"void": {}, "check": {"text": "1d20+1"}, "player": {"name": "Bo"}, "correct": {"die": 0, "value": 9}}
    for route, body in edits.items():
        assert phone.post(f"/api/{route}", json=body | {"roll": 5, "uid": seen["uid"]}).status_code == 412
    assert listed(web) == before
    assert phone.post("/api/void", json={"roll": 5, "uid": before[0]["uid"]}).status_code == 204
