"""The booth: open play for strangers at a convention, with challenges and a lock on everything else."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from engine.text import NamedFace
from firmware.records.log.records import RollRecord
from firmware.table import commands
from firmware.table.commands import AT_TOWER, Command, Refused
from firmware.table.convention import Convention
from firmware.table.convention_view import dress
from firmware.table.game import Game
from firmware.table.modes.mode import Services
from firmware.table.modes.open_play import OpenPlay
from firmware.table.turn_taking import tidy_name
from firmware.table.view import Code, View
from firmware.table.viewing import view_of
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
        self._convention.expect([die.kind for die in throw.dice])
        if self._convention.has_twins_to_part(throw.dice):
            self._services.mention("Difficulty: the left die")
            for die in sorted(throw.dice, key=lambda die: die.box.x):
                super().take(replace(throw, dice=(die,), flights=None))
        else:
            super().take(throw)
        self._convention.touch()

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
            case commands.TypeFaces(values):
                convention.expect(
                    [each.kind if isinstance(each, NamedFace) else None for each in values], in_order=True
                )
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
        return self._convention.tick()

    def settle(self) -> None:
        super().settle()
        self._convention.settle(self.game.events)

    def view(self) -> View:
        view = replace(view_of(self.game), watch_code=self._watch_code())
        return dress(self._convention, view, self.game.state.is_under_way)
