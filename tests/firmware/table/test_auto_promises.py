"""Seeded evenings of any coloured dice and any button, under `auto` and the checks that a table sets between times."""

import os
from contextlib import suppress
from random import Random

import pytest

from firmware.table.commands import Choose, OnRoll, Press, Refused, SetCheck, SetPlayer, Undo
from firmware.table.events import Result, Withdrawn
from firmware.table.roll import Roll

EVENINGS = int(os.environ.get("DICETOWER_EXAMPLES", 6))
PARTY = """
[house]
effect_modifier = 1
[characters.Ada]
sneak = "adept +1"
climb = "+2"
[characters.Bo]
sneak = "average"
"""
OWNERS = '[owners]\nAda = ["yellow"]\nBo = ["blue"]\n'
SETTINGS = (PARTY, PARTY + OWNERS, '[table]\ndifficulty_dice = ["red"]\n' + PARTY + OWNERS)
CHECKS = ("auto", "auto", "auto", "auto # Lock", "d11 tough", "any vs adept", "d10 vs d10", "sneak", "2d6")
COLOURS = ("red", "yellow", "blue", "red", "yellow", "blue", "white", "orange/red")


def any_die(random):
    sides = random.choice((4, 6, 8, 10, 10, 12, 12, 12, 20))
    face = random.choice((sides, random.randint(1, sides)))
    return f"{'cocked ' * (random.random() < 0.12)}{random.choice(COLOURS)} d{sides}={face}"


def standing(table):
    return [(each.check, each.player, each.working) for each in table.logged() if each.status == "standing"]


def take_an_offer(table, random):
    """An answer or a detail is never refused, and one Undo takes it back."""
    view, before = table.view, standing(table)
    if offers := (*view.answers, *view.details):
        table.send(random.choice(offers).command)
        if random.random() < 0.3 and table.view.dice + tuple(standing(table)) != view.dice + tuple(before):
            assert (sorted(standing(table.send(Undo()))), table.view.dice) == (sorted(before), view.dice)


def meddle(table, random):
    view = table.view
    commands = [Press(random.randrange(4))] * 6 + [SetCheck(random.choice(CHECKS), amend=random.random() < 0.2)]
    commands += [SetPlayer(random.choice(("Ada", "Bo", "")), amend=random.random() < 0.3)]
    commands += [OnRoll(each.roll, SetPlayer("Bo")) for each in view.recent[1:2]]
    with suppress(Refused):
        table.send(Choose(random.randrange(len(view.menu.rows))) if view.menu else random.choice(commands))


@pytest.mark.parametrize("seed", range(EVENINGS))
def test_the_log_holds_what_was_announced_and_each_result_follows_from_its_dice(tables, seed):
    random, table, announced, heard = Random(seed), tables(settings=SETTINGS[seed % len(SETTINGS)]), {}, 0
    for _ in range(150):
        match random.choices(("throw", "offer", "meddle", "wait", "restart"), (16, 8, 16, 2, 1))[0]:
            case "throw":
                table.throw(*(any_die(random) for _ in range(random.choice((1, 1, 1, 2, 2, 3)))))
            case "offer":
                take_an_offer(table, random)
            case "meddle":
                meddle(table.wait(1.5), random)
            case "wait":
                table.wait(125)
            case "restart":
                before, table, heard = table.view, tables(), 0
                # A roll is kept once a die has counted, unless it has lapsed.
                if any(die.use == "counted" for die in before.dice) and not (before.result or table.view.notices):
                    assert [each.label for each in table.view.answers] == [each.label for each in before.answers]
        for event in table.events[heard:]:
            if isinstance(event, Result):
                assert event.record.id not in announced
                announced[event.record.id] = event.record
            elif isinstance(event, Withdrawn):
                del announced[event.record.id]
        heard = len(table.events)
        assert not any(notice.fault for notice in table.view.notices)
    assert standing(table) == [(each.check, each.player, each.working) for _, each in sorted(announced.items())] != []
    for record in announced.values():
        check = table.tower.settings.rulebook.parse_plain(record.check)
        assert Roll.of(record, 0, check).outcome.working == record.working
