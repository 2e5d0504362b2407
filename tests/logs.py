"""Fills a roll log without playing."""

import contextlib

from engine.kinds import Colour, Kind
from engine.rulebook import parse
from firmware.board.paths import Paths
from firmware.records.log.records import RolledDie, RollRecord
from firmware.records.log.store import RollLog


def record(log, check, dice, player="", chance=None):
    outcome = check.resolve([die.value for die in dice])
    roll = log.next_id()
    figures = (outcome.headline, outcome.number, outcome.working, outcome.success, outcome.quality, chance)
    chain = len(outcome.opportunities)
    log.add(
        RollRecord(roll, 1.8e9 + roll / 4, check.text, check.system, player, outcome.data, *figures, chain, dice=dice)
    )


def fill_with_faces(kind, faces, colour="red", name=None):
    with contextlib.closing(RollLog.open(Paths.find())) as log:
        for face in faces:
            record(log, parse("free"), (RolledDie(Kind(kind), face, colour=Colour(colour), name=name),))
