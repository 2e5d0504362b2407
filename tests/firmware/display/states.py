"""A view of every state of the screen, from playing at the real table with drawn dice."""

import os
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from engine.effects import Effect
from firmware.table import commands
from firmware.table.convention import LAST_ROLL_SECONDS, LESSON_SECONDS
from firmware.table.view import Bar, Choice, Code, Notice, Panel, Phase, View
from firmware.table.view_commands import Notify, SetWatchCode, ShowCode
from tests import pictures
from tests.tables import Sitting, die
from vision.die import Box
from vision.tracking import Throw

PLAYERS = '[table]\ncheck = "d11"\nplayers = ["Ada", "Bo"]\n[presets]\nfireball = "d10 vs d8 +1"\n'
PARTY = '[characters.Ada]\nsneak = "adept +1"\nlore = "poor"\n[characters.Bo]\nclimb = "+2"\nsmash = "virtuoso"\n'
OWNERS = PARTY + '[owners]\nBo = ["blue"]\n'
BOOTH = "[convention]\nenabled = true\n"
ADDRESS = "http://192.168.100.200:8011/"
WATCH = Code("Watch on your phone", ADDRESS, ADDRESS)
FELT = (58, 50, 44)


@cache
def _drawn(kind, value, colour, cocked):
    tile = pictures.table(128, 128, FELT)
    return pictures.lay(tile, kind, value, (64, 64), colour, 50, turn=value * 7 - 40, tilt=30 if cocked else 6)


class Pictured(Sitting):
    """Its dice have pictures."""

    def throw(self, *texts):
        dice = [replace(die(text), box=Box(14 + 128 * place, 14, 100, 100)) for place, text in enumerate(texts)]
        tiles = [_drawn(each.kind, each.value, each.colour, not each.sure) for each in dice]
        self.loop.take(Throw(self.table.throws + 1, 0, tuple(dice), np.hstack([*tiles, pictures.table(8, 128)])))
        return self

    def d12s(self, *values):
        for value in values:
            self.throw(f"red d12={value}")
        return self

    def check(self, text):
        return self.send(commands.SetCheck(text))


@contextmanager
def sitting(settings=PLAYERS, **options):
    with (
        TemporaryDirectory() as home,
        patch.dict(os.environ, DICETOWER_HOME=home),
        closing(Pictured(settings=settings, fast=True, **options)) as table,
    ):
        yield table


def _d11(table):
    yield "ready", table.send(commands.SetPlayer("Ada"))
    yield "failure", table.d12s(9, 2, 11, 3)
    yield "success", table.d12s(8)
    yield "opportunity", table.d12s(12)
    yield "chain", table.d12s(12)
    yield "effects", table.d12s(7)
    yield "effects-menu", table.press("Pick effect")
    yield "second-effects", table.send(commands.PickEffect(0, Effect.ALLY_EASIER))
    yield "picked", table.send(commands.PickEffect(1, Effect.TASK_HARDER))
    yield "reminders", table.check("d11 tough +1")
    yield "ask", table.throw("cocked red d12=6")
    yield "set-value", table.wait(1).press("Set value")
    yield "corrected", table.press("9")
    yield "wrong-kind", table.throw("green d20=17")
    yield "no-dice", table.throw()
    yield "long-chain", table.d12s(12, 12, 12, 12, 12, 4)
    yield "foundry", table.send(commands.AskInSecret(commands.AskFor("2d20+1d4 # Foundry")), "foundry")
    yield "foundry-unsure", table.throw("d20=4", "cocked d20=9", "d4=2")
    table.send(commands.EndSecret())
    yield "secret", table.send(commands.BeginSecret(), "phone")


def _two_dice(table):
    yield "preset", table.check("fireball")
    yield "twins-ready", table.check("red d8 vs blue d8 +1")
    yield "waiting", table.check("d8 vs d10").throw("blue d8=6")
    yield "doubles", table.throw("white d10=6")
    yield "two-dice-failure", table.throw("blue d8=7", "white d10=2")
    yield "twins", table.check("d8 vs d8").throw("blue d8=7", "blue d8=2")
    yield "impossible", table.check("d11 tough -3")
    yield "menu", table.press("Menu")
    yield "checks", table.press("Check")


def _everyday(table):
    yield "free", table.check("free")
    whole_set = ("green d4=3", "black d6=5", "orange d8=7", "pink d10=10", "purple d12=11", "yellow d20=20")
    yield "whole-set", table.throw(*whole_set, "grey d100=40")
    yield "dropped", table.check("4d6kh3+2").throw("brown d6=6", "white d6=1", "blue d6=4", "red d6=5")
    yield "explosion", table.check("1d6!").throw("green d6=6")
    yield "typed", table.check("d100").send(commands.TypeFaces((40, 2)))
    yield "many-wanted", table.check("8d6+2d8")
    yield "hundred-dice", table.check("100d6").send(commands.TypeFaces(tuple(face % 6 + 1 for face in range(100))))
    table.check("d11").d12s(12, 8)
    table.send(Notify("disk", Notice("Not saving rolls: the disk is full.", fault=True)))
    yield "fault", table
    table.send(Notify("disk", None))
    code = Code("Pair a phone", f"{ADDRESS}#pair=ABCD-2345", f"{ADDRESS}  code ABCD-2345")
    yield "code", table.send(ShowCode(code))


def _games(table):
    table.send(commands.SetPlayer("Ada")).check("any vs adept +1")
    yield "difficulties", table
    yield "open-waiting", table.throw("white d10=9")
    yield "quality", table.throw("blue d12=8")
    table.send(commands.SetPlayer("Bo"))
    yield "partial", table.check("pbta +1").throw("white d6=3", "white d6=4")
    yield "natural", table.check("d20+5 # Stealth").throw("purple d20=20")
    table.send(commands.SetPlayer("Ada")).check("attack +5 vs 15; 1d8+3 # Longsword")
    yield "fumble", table.throw("purple d20=1", "green d8=2")
    yield "attack", table.throw("purple d20=12", "green d8=6")
    yield "late-advantage", table.wait(1).press("Menu", "Advantage")
    yield "critical", table.throw("purple d20=20")
    yield "reroll", table.check("4d6ro1").throw("red d6=4", "red d6=1", "red d6=6", "red d6=3")
    yield "rerolled", table.throw("red d6=5")
    handful = [f"red d6={face}" for face in Random(2).choices(range(1, 7), k=20)]
    yield "pool-ready", table.check("40d6 3+")
    yield "handful", table.throw(*handful)
    yield "pool", table.throw(*handful)
    table.check("6x 4d6kh3")
    for first in range(5):
        table.throw(*handful[3 * first :][:4])
    yield "five-of-six", table
    yield "six-rolls", table.throw(*handful[-4:])
    yield "fudge", table.check("4dF+2").send(commands.TypeFaces((1, -1, 0, 1)))


def _turns(table):
    table.send(commands.TakeTurn("Bo", "d11 tough")).d12s(12, 8).send(commands.PickEffect(0, Effect.ALLY_EASIER))
    yield "turn-over", table
    table.send(commands.TakeTurn("Ada", "sneak"))
    yield "turn-offer", table
    yield "turn-skills", table.send(commands.SetPlayer("Bo"))
    yield "turn-menu", table.press("Menu")
    yield "turn-difficulty", table.press("climb")
    table.send(commands.TakeTurn("Ada")).wait(2)
    yield "open-die-kinds", table.press("Menu", "Type a face")


def _auto(table):
    yield "auto", table
    yield "auto-set-up", table.press("Menu", "Set up dice").throw("red d8=3").throw("yellow d12=5")
    yield "auto-d11", table.press("Done").wait(9).throw("yellow d12=7")
    yield "auto-details", table.wait(1).press("Details")
    yield "auto-difficulty", table.throw("red d8=5")
    yield "auto-near-miss", table.throw("yellow d10=4")
    yield "auto-which", table.throw("green d8=5", "white d10=7")
    yield "auto-remember", table.wait(1).press("Green d8")
    table.throw("yellow d12=12").throw("yellow d12=3").send(commands.PickEffect(0, Effect.TASK_HARDER))
    yield "auto-harder", table.throw("yellow d12=6")
    table.throw("yellow d12=12").throw("yellow d12=8").send(commands.PickEffect(0, Effect.TASK_EASIER))
    yield "auto-easier-effects", table.throw("yellow d12=12").throw("yellow d12=5")
    yield "auto-other-owner", table.throw("yellow d12=12").throw("blue d12=4")
    yield "auto-misfit", table.send(commands.Cancel()).check("d11").throw("green d8=5", "white d10=7")


def _booth(table):
    table.send(SetWatchCode(WATCH)).d12s(*Random(4).choices(range(1, 13), k=60), 12, 12, 5)
    table.send(commands.StartTour(None))
    for lesson in range(1, 7):
        yield f"attract-{lesson}", table
        table.wait(LESSON_SECONDS)
    yield "tour", table.send(commands.StartTour("d11", "The dragon's crown"))
    yield "tour-result", table.d12s(7)
    yield "tour-opportunity", table.d12s(12)
    yield "tour-effects", table.d12s(3)
    yield "tour-picked", table.press("Attacker")
    yield "tour-ask", table.throw("cocked red d12=6")
    yield "tour-felt", table.d12s(7)
    table.d12s(12, 12, 2).press("Task")
    yield "tour-second-effect", table.d12s(4)
    yield "tour-both-effects", table.press("Ally")
    yield "tour-end", table.d12s(5, 8, 9, 1, 11, 8, 4, 10, 6)
    yield "tour-scores", table.wait(LAST_ROLL_SECONDS)
    yield "tour-two-dice", table.press("Try two dice")


def _panels(dice):
    calibrate = Panel(
        "calibrate",
        "Calibrate",
        ("Dice outside the outline will be ignored.", "Drag its corners to fit the tray."),
        ("There is glare on the die. Move the light aside, or soften it.", "The picture is blurred."),
        preview=True,
        corners=((0.1, 0.1), (0.9, 0.12), (0.88, 0.9), (0.12, 0.88)),
    )
    steps = ("Lay it in the tray showing 9.", "Then take your hand away.")
    teach = Panel("teach", "Teach Old Red", steps, ("The 8 looks like the 3.",), 8 / 12, dice=dice, preview=True)
    verdict = ("300 throws, 2 unreadable", "No sign of bias. About 2,400 more throws are needed to call it fair.")
    bars = tuple(Bar(str(face), 20 + face * 5 % 11) for face in range(1, 13))
    return calibrate, teach, Panel("fairness", "Is the red d12 fair?", verdict, (), 0.1, bars, dice)


@cache
def every_state():
    views = {}
    for script in (_d11, _two_dice, _everyday, _games, _turns, _auto, _booth):
        with sitting(
            {_turns: '[table]\ncheck = "d11"\n' + PARTY, _auto: OWNERS, _booth: BOOTH}.get(script, PLAYERS)
        ) as table:
            views |= {name: played.view for name, played in script(table)}
    buttons = tuple(map(Choice, ("Save", "", "", "Cancel")))
    panels = _panels(views["success"].dice)
    return views | {panel.activity: View(Phase.ACTIVITY, panel=panel, buttons=buttons) for panel in panels}


@cache
def camera_frame():
    return pictures.spread([("d12", 7), ("d8", 3)], 640, 480, across=2)
