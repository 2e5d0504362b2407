"""The booth: open play for strangers at a convention, with challenges and a lock on everything else."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from engine.dice_key import ThrownDie
from engine.sorting import Objection
from engine.text import NamedFace
from firmware.records.log.records import RollRecord
from firmware.table import commands
from firmware.table.commands import AT_TOWER, Command, Refused
from firmware.table.convention import Convention
from firmware.table.convention_view import dress
from firmware.table.events import Ask, Need
from firmware.table.game import Game
from firmware.table.modes.mode import Services
from firmware.table.modes.open_play import OpenPlay
from firmware.table.turn_taking import tidy_name
from firmware.table.view import Code, View
from firmware.table.viewing import view_of
from vision.die import Die
from vision.tracking import Throw


class Booth(OpenPlay):
    locks_menus = True

    def __init__(self, services: Services, game: Game, watch_code: Callable[[], Code | None]) -> None:
        super().__init__(services, game)
        self._convention, self._watch_code = Convention(services.context, game), watch_code

    @property
    def turn(self) -> Hashable:
        """Each visitor has a turn of their own, though none has a name yet."""
        return self._convention.starts, self.game.turn

    def admit(self, command: Command, sender: str, player: str) -> None:
        if player or (isinstance(command, commands.Begin) and sender != AT_TOWER):
            raise Refused("Convention mode locks this.")
        if not isinstance(command, commands.Housekeeping):
            self._convention.touch()

    def take(self, throw: Throw) -> None:
        convention, key = self._convention, self._services.context.dice_key
        marks = [key.is_difficulty(_as_thrown(die)) for die in throw.dice]
        difficulty = marks.index(True) if len(marks) == 2 and set(marks) == {True, False} else None
        convention.expect([die.kind for die in throw.dice], difficulty)
        super().take(replace(throw, answers=()))  # The check was picked for these dice, so only they are confirmed.
        if convention.challenge and self._asks_of_twins and len(throw.dice) == 2 and all(d.sure for d in throw.dice):
            self._part_twins(throw)
        convention.touch()

    @property
    def _asks_of_twins(self) -> bool:
        return bool((roll := self.game.state.open_roll) and Objection.TWINS in roll.objections)

    def _part_twins(self, throw: Throw) -> None:
        """A stranger has not picked one of two alike as the difficulty, so the booth has a rule and does not ask."""
        if self.game.throwing.question(self.game.state):
            self.game.events[:] = [each for each in self.game.events if not isinstance(each, Ask | Need)]
            self.game.obey(commands.AnswerAsk(min((0, 1), key=lambda place: throw.dice[place].box.x)))
            self._services.mention("Difficulty: the left die")

    def obey(self, command: Command, sender: str) -> None:
        convention = self._convention
        match command:
            case commands.StartTour(system, scene):
                convention.start(system, scene)
            case commands.NameScore(score, name):
                convention.name_score(score, tidy_name(name))
            case commands.OnRoll(roll, commands.SetPlayer(name), uid) if found := convention.score_of(roll, uid):
                convention.name_score(found, tidy_name(name))
            case commands.SetPlayer(name) if convention.challenge or (convention.idle and not self._has_own_check):
                self._services.mention(convention.name_latest(tidy_name(name)))
            case commands.SetPlayer(name, amend=False):  # A visitor's rolls get their name, but they take no seat.
                convention.leave_tour()
                self.game.state = self.game.state.with_player(tidy_name(name))
            case commands.SetPlayer() | commands.OnRoll(change=commands.SetPlayer()):
                seated = self.game.state.players
                super().obey(command, sender)
                self.game.state = replace(self.game.state, players=seated)
            case commands.OnRoll(change=commands.PickEffect()) if convention.challenge and self.game.state.is_under_way:
                raise Refused("The next roll has begun, so it is too late to pick.")
            case commands.AnswerAsk() if convention.challenge and not self._asks_of_twins:
                raise Refused("A challenge takes only its own dice. Press Start again to try others.")
            case commands.TypeFaces(values):
                convention.expect([each.kind if isinstance(each, NamedFace) else None for each in values], difficulty=0)
                super().obey(command, sender)
            case commands.SetCheck(amend=False) | commands.PickSkill() | commands.TakeTurn() | commands.AskFor():
                super().obey(command, sender)
                convention.leave_tour()
            case commands.Reload():
                super().obey(command, sender)
                convention.recount()
            case _:
                super().obey(command, sender)

    @property
    def _has_own_check(self) -> bool:
        """A visitor who just throws then gets the command line's check, and no score."""
        return bool(self._services.context.check)

    def reveal(self, record: RollRecord) -> None:
        self._convention.leave_tour()
        super().reveal(record)

    def tick(self) -> bool:
        return self._convention.tick() or super().tick()

    def settle(self) -> None:
        super().settle()
        self._convention.settle(self.game.events)

    def view(self) -> View:
        view = replace(view_of(self.game), watch_code=self._watch_code())
        return dress(self._convention, view, self.game.state.is_under_way)


def _as_thrown(die: Die) -> ThrownDie:
    return ThrownDie(die.kind, die.sure, die.could_be | {die.colour}, colour=die.colour, name=die.name)
