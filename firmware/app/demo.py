"""The demo's player, who throws whatever the table asks for. The tower sees only the pixels."""

from engine.kinds import COLOUR_NAMES, Colour, Kind
from engine.sorting import next_turn
from firmware.app.assemble import App
from firmware.cameras.simulated import Toss
from firmware.table.commands import SetCheck

TOUR = ("d11 average", "d8 vs d10", "d11 tough +1", "red d8 vs blue d8", "d11 easy", "d12 vs d10 +1", "2d6+3")
OPENING = (12, 12, 7)
"""The faces of the tour's first roll. Every later throw is fair."""
HANDFUL = (Kind.D6, Kind.D8, Kind.D12)


class DemoPlayer:
    def __init__(self, touring: bool) -> None:
        self._touring = touring
        self._rolls = 0
        self._has_thrown = False

    def join(self, app: App) -> None:
        self._table, self._inbox = app.table, app.inbox
        self._difficulty_dice = [name.lower() for name in app.context.settings.table.difficulty_dice]
        self._touring &= not app.context.settings.convention.enabled
        if self._touring:
            self._inbox.send(SetCheck(TOUR[0]))

    def __call__(self) -> list[Toss]:
        state = self._table.state
        # Someone who picks a check of their own ends the tour.
        self._touring &= state.check.text == TOUR[self._rolls % len(TOUR)]
        if self._touring and self._has_thrown and state.roll and state.roll.outcome:
            self._rolls, self._has_thrown = self._rolls + 1, False
            self._inbox.send(SetCheck(TOUR[self._rolls % len(TOUR)]))
            return []
        roll, self._has_thrown = state.coming, True
        if self._touring and self._rolls == 0:
            return [Toss(Kind.D12, OPENING[min(len(roll.faces), len(OPENING) - 1)])]
        asked = [Toss(slot.kind, colour=slot.colour) for slot in next_turn(roll.needed, roll.in_turn)]
        if not asked and roll.undecided:
            return self._choice()
        return asked or [Toss(kind) for kind in HANDFUL]

    def _choice(self) -> list[Toss]:
        """Under `auto`: a d12, or a difficulty die that a skill die will follow."""
        self._rolls += 1
        difficulty = next(filter(None, map(COLOUR_NAMES.get, self._difficulty_dice)), None)
        plain = next(each for each in (Colour.BLUE, Colour.YELLOW) if each not in self._difficulty_dice)
        return [Toss(Kind.D12, colour=plain) if self._rolls % 2 else Toss(Kind.D8, colour=difficulty)]
