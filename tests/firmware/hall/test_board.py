"""What the board makes of messages, with no broker and a clock that the test moves."""

import csv
import json
from datetime import datetime
from itertools import permutations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from firmware.board.clock import Clock
from firmware.board.paths import Paths
from firmware.hall import board as boards
from firmware.hall.board import Board
from firmware.hall.log import HallLog

NOON = datetime(2027, 1, 15, 12).timestamp()


class Hall:
    def __init__(self, file):
        self.now, self.asked, self.log = 0.0, [], HallLog(file)
        self.restart()

    def restart(self):
        clock = Clock(lambda: self.now, lambda: NOON + self.now)
        self.board = Board(self.log, clock, lambda topic, payload: self.asked.append((topic, json.loads(payload))))

    def hear(self, topic, message, retained=False):
        self.now += 0.1
        self.board.hear(topic, message if isinstance(message, bytes) else json.dumps(message).encode(), retained)
        return self.board.settle()

    def roll(self, sequence, *faces, tower="aaaa", **fields):
        return self.hear(f"{tower}/rolls", rolled(sequence, *faces, **fields))

    @property
    def day(self):
        return self.board.figures()


def rolled(sequence, *faces, typed=False, **fields):
    dice = [{"kind": "d12", "value": face, "face": str(face), "typed": typed} for face in faces]
    roll = {"id": sequence, "time": 5000, "check": "d11 average", "headline": "Success", "number": faces[-1]}
    roll |= {"success": faces[-1] >= 6, "chain": len(faces) - 1, "dice": dice} | fields
    return {"version": 1, "sequence": sequence, "previous": sequence - 1, "name": "Door", "sent": 5000, "roll": roll}


@pytest.fixture
def hall():
    yield (hall := Hall(Paths.find().hall))
    hall.log.close()


def test_the_days_figures_follow_rolls_and_undos_and_a_restart(hall):
    hall.roll(1, 12, 7, player="Ada")
    hall.roll(2, 12, 12, 2, player="Bo")
    hall.roll(1, 12, 9, player="ADA", tower="bbbb")
    hall.roll(2, 12, 12, 12, 11, player="Cy", tower="bbbb", typed=True)
    assert hall.day["chain"] == {"length": 2, "name": "Bo", "tower": "aaaa"}
    cards = hall.roll(3, 12, 12, 2, player="Bo", id=2, status="undone")
    assert (cards["aaaa"]["roll"]["number"], cards["bbbb"]["roll"]["typed"]) == (7, True)
    for _ in range(2):
        assert hall.day == {
            "rolls": 3,
            "leaders": [{"name": "Ada", "tower": "bbbb", "successes": 2, "checks": 2}],
            "chain": {"length": 1, "name": "Ada", "tower": "aaaa"},
            "faces": {"d12": [0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 2]},
            "simulated": False,
        }
        hall.restart()


def test_a_day_goes_by_the_boards_clock_and_real_rolls_oust_simulated_ones(hall):
    hall.roll(1, 7, simulated=True, tower="demo")
    assert (hall.day["rolls"], hall.day["simulated"]) == (1, True)
    hall.roll(1, 3)
    hall.hear("aaaa/rolls", rolled(2, 8) | {"sent": 5000 + 86400})
    assert (hall.day["faces"]["d12"][2:8], hall.day["simulated"]) == ([1, 0, 0, 0, 0, 0], False)
    hall.now += 86400
    assert (hall.board.settle()["aaaa"]["roll"]["number"], hall.day["rolls"]) == (8, 0)


@settings(max_examples=30, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.permutations([0, 0, 1, 1, 2, 2, 3, 4]))
def test_any_order_and_any_repeats_give_the_same_board(tmp_path_factory, order):
    sent = [rolled(1, 3), rolled(2, 12, 9), rolled(3, 12, 9, id=2, status="corrected"), rolled(4, 6, replaces=2)]
    sent.append(rolled(5, 3, id=1, status="undone"))
    hall = Hall(tmp_path_factory.mktemp("hall") / "hall.sqlite3")
    cards = [hall.hear("aaaa/rolls", sent[place]) for place in order][-1]
    hall.log.close()
    assert (cards["aaaa"]["roll"]["number"], hall.day["rolls"], hall.day["chain"]) == (6, 1, None)


def test_it_asks_for_what_it_missed_until_it_has_it(hall):
    hall.roll(1, 3)
    hall.roll(3, 5)
    hall.now += boards.ASK_SECONDS
    hall.board.settle()
    assert hall.asked == [("aaaa/resend", {"version": 1, "after": 1})] * 2
    hall.hear("aaaa/replay", {"after": 1, "through": 3, "sent": 5000, "entries": [rolled(2, 4), rolled(3, 5)]})
    hall.now += boards.ASK_SECONDS
    hall.hear("aaaa/status", {"name": "Door", "online": True, "sequence": 3})
    assert (hall.day["rolls"], len(hall.asked)) == (3, 2)
    hall.hear("aaaa/status", {"name": "Door", "online": True, "sequence": 4})
    assert hall.asked[-1][1]["after"] == 3


def test_a_wrong_sequence_cannot_hide_later_gaps(hall):
    hall.hear("aaaa/rolls", rolled(2**52, 3) | {"previous": 0})
    hall.hear("aaaa/status", {"name": "Door", "online": True, "sequence": 7})
    assert hall.asked[-1][1]["after"] == 0


def test_health(hall):
    def health(**status):
        return hall.hear("aaaa/status", {"name": "", "online": True} | status)["aaaa"]["health"]

    assert [health(online=False), health(faults=["No camera"]), health()] == ["offline", "fault", "ok"]
    hall.now += 60
    assert hall.board.settle()["aaaa"] == {"name": "Tower aaaa", "health": "silent", "faults": [], "roll": None}


BAD = [
    b"",
    b"\xff\xfe",
    b"[]",
    b"[" * 100_000,
    b'{"name": "\\ud800", "online": true}',
    rolled(1, 3) | {"version": 2},
    rolled(1, 3) | {"sequence": 10**30},
    rolled(1, 3) | {"sent": float("nan")},
    rolled(1, 3) | {"name": "x" * 41},
    rolled(1, 3) | {"more": "x" * 300_000},
    rolled(1, 3, time=1e18),
    rolled(1, 3, number="3"),
    rolled(1, 3, chain=10**6),
    rolled(1, 3, tone='" onload="x'),
    rolled(1, 300),
    rolled(1, *[3] * 501, chain=0),
]


def test_a_message_that_makes_no_sense_changes_nothing(hall):
    for message in BAD:
        for kind in ("rolls", "status", "replay"):
            assert hall.hear(f"aaaa/{kind}", message) == {}
    for topic in ("../rolls", "aaaa/rolls/x", "aaaa/resend", f"{'a' * 99}/rolls", "__proto__/rolls"):
        assert hall.hear(topic, rolled(1, 3)) == {}
    assert hall.roll(1, 3, player="A\x1b[2J\u202e\nB")["aaaa"]["roll"]["player"] == "A?[2J? B"


def test_a_flood_is_bounded(hall, monkeypatch):
    monkeypatch.setattr(boards, "MAX_TOWERS", 3)
    for sequence in range(1, 300):
        hall.board.hear("aaaa/rolls", json.dumps(rolled(sequence, 3)).encode())
    for number in range(20):
        cards = hall.hear(f"idle{number}/status", {"name": "x", "online": True})
    assert (hall.day["rolls"], len(cards), "aaaa" in cards, len(hall.log.towers())) == (100, 3, True, 3)


def test_the_merged_log_is_exported_as_text(cli, hall):
    hall.roll(1, 12, 7, player="=cmd()", check="@x", headline="+1")
    hall.roll(1, 3, tower="1e99")
    hall.roll(2, 3, tower="1e99", id=1, status="undone")
    first, second = csv.DictReader(cli("hall", "--export").out.splitlines())
    assert [first[key] for key in ("player", "check", "result", "faces")] == ["'=cmd()", "'@x", "'+1", "12 | 7"]
    assert (second["tower_id"], second["status"], second["time"]) == ("'1e99", "undone", "2027-01-15 12:00:00")
    assert [(line["tower"], line["number"]) for line in cli("hall", "--export", "--json").lines] == [
        ("Door", 7),
        ("Door", 3),
    ]


@pytest.mark.parametrize("order", [*permutations(range(4))])
def test_a_correction_does_not_become_the_last_roll(hall, order):
    sent = [rolled(1, 3), rolled(2, 4), rolled(3, 3, id=1, status="corrected"), rolled(4, 5, id=3, replaces=1)]
    assert [hall.hear("aaaa/rolls", sent[place]) for place in order][-1]["aaaa"]["roll"]["number"] == 4


def test_an_earlier_tower_whose_data_is_put_back_has_its_new_rolls_told_apart(hall):
    for sequence, player in enumerate(("Ada", "Bo", "Cy"), 1):
        hall.roll(sequence, 7, player=player)
    assert hall.roll(2, 9, player="Di")["aaaa"]["roll"]["player"] == "Di"
    hall.roll(3, 9, player="Di", id=2, status="undone")
    assert [leader["name"] for leader in hall.day["leaders"]] == ["Ada", "Bo", "Cy"]


def test_a_tower_that_starts_again_is_asked_for_one_roll_and_not_for_all(hall):
    sent = [rolled(sequence, 7, uid=f"u{sequence}") | {"run": "first"} for sequence in (1, 2, 3)]
    for message in sent:
        hall.hear("aaaa/rolls", message)
    hall.hear("aaaa/status", {"name": "Door", "online": True, "sequence": 3, "run": "second"})
    hall.hear("aaaa/replay", {"after": 2, "through": 3, "sent": 5000, "entries": sent[2:]})
    hall.now += boards.ASK_SECONDS
    hall.board.settle()
    assert ([asked["after"] for _, asked in hall.asked], hall.day["rolls"]) == ([2], 3)


def test_a_card_that_moves_to_another_pi_neither_doubles_a_roll_nor_loses_its_undo(hall):
    hall.roll(1, 7, uid="same")
    hall.roll(1, 7, uid="same", tower="bbbb")
    assert hall.day["rolls"] == 1
    assert (hall.roll(2, 7, uid="same", id=1, status="undone", tower="bbbb")["aaaa"]["roll"], hall.day["rolls"]) == (
        None,
        0,
    )
