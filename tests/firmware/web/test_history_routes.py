from datetime import datetime

from firmware.table.commands import Correct, OnRoll, SetCheck, SetPlayer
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
