"""The scripted evening under `auto`: four players throw their own dice, and press only what the labels offer.

The evening is a generator of throws, so it can be played through the simulated camera or handed straight to the table.
"""

from collections import Counter
from random import Random

from engine.kinds import Colour, Kind
from engine.text import NamedFace
from engine.two_dice import KINDS
from firmware.cameras.simulated import SimulatedCamera, Toss
from firmware.table.commands import PickEffect
from tests.evening import NAMES, SKILLS, AtTheButtons

COLOURS = (Colour.YELLOW, Colour.BLUE, Colour.GREEN, Colour.PURPLE)
_MOST_TRIES = 6
_MOST_PAUSES = 5
"""Of 0.3 seconds each, after the 1.4 for which the simulated player looks at any throw."""


def settings(colours=COLOURS):
    owners = "".join(f'{player} = ["{colour}"]\n' for player, colour in zip(SKILLS, colours, strict=True))
    return f'[table]\ndifficulty_dice = ["red"]\n[owners]\n{owners}{NAMES}'


def on_camera(sitting, evening, seed):
    """`sitting(camera)` makes the table, and `evening(table)` its throws. The tower gets only pixels."""
    throws = iter(())
    table = sitting(camera := SimulatedCamera(lambda: next(throws, None), seed))
    throws = evening(table)
    for frame in camera.frames():
        table.loop.see(frame)
        table.wait(1 / 30)


def directly(table, throws):
    for tosses in throws:
        table.wait(4).throw(*(f"{each.colour} {each.kind}={each.value}" for each in tosses))


class Evening(AtTheButtons):
    def __init__(self, seed, colours=COLOURS):
        self._random, self._colours = Random(seed), dict(zip(SKILLS, colours, strict=True))
        self.asks, self.faults = Counter(), []
        """Each press or new throw that the tower asked for, by its reason; and each roll that it got wrong."""
        self.presses_a_check = []
        """With those that log every difficulty, modifier and skill."""

    def throws(self, table, turns):
        self.table = table
        for turn in turns:
            self.presses, wanted = 0, table.tower.settings.rulebook.parse(turn.check, turn.player)
            thrown = yield from self._roll(wanted, self._colours[turn.player])
            self._judge(turn, wanted, thrown)
            self.presses_a_check.append(self.presses)

    def set_up(self, table):
        """From a new tower. The players are then named for their colours."""
        self.table, self.presses = table, 0
        self._press("Set up dice")
        for colour in (Colour.RED, *self._colours.values()):
            yield from self._awaited([self._toss(self._random.choice(KINDS), colour)])
        self._press("Done")

    def _roll(self, wanted, colour):
        slots = wanted.slots({})
        if len(slots) == 2:
            difficulty = self._random.choice(KINDS) if slots[0].open else slots[0].kind
            dice = [self._toss(difficulty, Colour.RED), self._toss(slots[1].kind, colour)]
            in_turn = self._random.random() < 0.2
            for tosses in [[each] for each in dice] if in_turn else [dice]:
                yield from self._throw(tosses)
            return dice
        dice = []
        while not dice or dice[-1].value == 12:
            dice.append(self._toss(Kind.D12, colour))
            yield from self._throw(dice[-1:])
        return dice

    def _toss(self, kind, colour):
        return Toss(kind, self._random.choice(kind.faces), colour)

    def _awaited(self, tosses):
        """A player gives the tower about three seconds to react."""
        before = self.table.table.throws
        yield tosses
        for _ in range(_MOST_PAUSES):
            if self.table.table.throws == before:
                yield []

    def _throw(self, tosses):
        """A die that is thrown again shows the same face, so that the script stays as it was."""
        yield from self._awaited(tosses)
        for _ in range(_MOST_TRIES):
            if not (view := self.table.view).ask:
                return
            self.asks[view.ask.reason] += 1
            unsure = view.doubt and view.dice[view.doubt.die]
            sure = [(die.kind, die.value) for die in view.dice if die.use != "unsure"]
            missing = [each for each in tosses if (each.kind, each.value) not in sure]
            if view.answers:
                self._press(self._answer(view, tosses))
            elif unsure and any((each.kind, each.value) == (unsure.kind, unsure.value) for each in missing):
                self._press(view.doubt.confirm)
            elif missing:
                self.presses += 1
                yield from self._awaited(missing)
            else:
                self._press("Leave out the unsure die")

    def _answer(self, view, tosses):
        labels, first = [each.label for each in view.answers], tosses[0]
        if len(tosses) == 2:
            return labels[[(die.kind, die.value) for die in view.dice].index((first.kind, first.value))]
        wanted = ("Difficulty",) if first.colour is Colour.RED else ("d11", f"{view.player}'s roll")
        return next(label for label in labels if label in wanted)

    def _judge(self, turn, wanted, thrown):
        view = self.table.view
        faces = sorted((die.kind, die.value) for die in view.dice if die.use == "counted")
        if not view.result or faces != sorted((each.kind, each.value) for each in thrown):
            self.faults.append(f"{turn} threw {thrown}, and the screen has {faces}")
            return
        if view.result.player != turn.player:
            self.faults.append(f"{turn} was logged under {view.result.player or 'nobody'}")
            return
        for place, each in enumerate(view.opportunities):
            self.table.send(PickEffect(place, each.effects[0].effect))
        for label in turn.check.removeprefix("d11 ").split():
            self._press(label)
        record = self.table.logged(last=1)[0]
        truth = wanted.resolve([_named(each) for each in thrown])
        name = turn.check.split()[-1] if turn.check.count(" ") != 1 else ""
        assert (record.preset, record.outcome) == (name, truth.data), turn

    def _press(self, label):
        """By its button if it has one, and otherwise through Details or the menu."""
        for _ in range(_MOST_TRIES):
            if self.press(lambda button: button.label == label):
                return
            if not any(self.press(lambda button, way=way: button.label == way) for way in ("More", "Details", "Menu")):
                assert self.choose(lambda row: row.label == label), label
                return
        raise AssertionError(f"{label} is nowhere")


def _named(toss):
    return NamedFace.of(toss.kind, toss.value)
