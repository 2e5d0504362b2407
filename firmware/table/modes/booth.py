"""The booth: open play for strangers at a convention, with challenges and a lock on everything else."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from firmware.records.log.records import RollRecord
from firmware.table import commands
from firmware.table.commands import AT_TOWER, Command, Refused
from firmware.table.convention import Convention
from firmware.table.game import Game
from firmware.table.modes.mode import Services
from firmware.table.modes.open_play import OpenPlay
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
        self._convention.expect(throw.dice)
        super().take(throw)
        self._convention.touch()

    def obey(self, command: Command, sender: str) -> None:
        convention = self._convention
        match command:
            case commands.StartTour(system):
                convention.start(system)
            case commands.ThrowPhoto():
                super().obey(command, sender)
            case commands.Reload():
                super().obey(command, sender)
                convention.recount()
            case _:
                super().obey(command, sender)
                if convention.idle or isinstance(command, commands.SetCheck | commands.TakeTurn | commands.AskFor):
                    convention.leave_tour()
                convention.touch()

    def reveal(self, record: RollRecord) -> None:
        self._convention.leave_tour()
        super().reveal(record)

    def tick(self) -> bool:
        return self._convention.tick()

    def settle(self) -> None:
        super().settle()
        self._convention.count(self.game.events)

    def view(self) -> View:
        return self._convention.dress(replace(view_of(self.game), watch_code=self._watch_code()))
