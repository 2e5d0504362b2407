"""Open play: everyone sees every roll."""

import math
from collections.abc import Hashable
from dataclasses import replace

from firmware.records.log.records import RollRecord, name_key
from firmware.table import commands, wording
from firmware.table.commands import Command, Refused
from firmware.table.game import Game
from firmware.table.modes.mode import Mode, Services
from firmware.table.offers import play_buttons
from firmware.table.permissions import require_own
from firmware.table.view import Notice, View
from firmware.table.viewing import view_of
from vision.tracking import Throw

HELD_TURN_SECONDS = 10
"""For this long after a turn is set, and until its player throws, another player's phone cannot take it."""


class OpenPlay(Mode):
    locks_menus = False

    def __init__(self, services: Services, game: Game) -> None:
        self._services, self.game = services, game
        self._turn, self._turn_began = game.turn, -math.inf
        self._overdue: Notice | None = None
        game.tick()

    @property
    def wanted(self) -> int | None:
        return self.game.wanted

    @property
    def turn(self) -> Hashable:
        return self.game.turn

    def admit(self, command: Command, sender: str, player: str) -> None:
        """Raises `Refused` if the sender may not give this command. The table calls it first, in every mode.

        `player` is set only for a player's own phone.
        """
        if not player:
            return
        state, context = self.game.state, self._services.context
        require_own(player, command, self.game, context.log)
        is_held = state.turn_is_new and context.clock.monotonic() - self._turn_began < HELD_TURN_SECONDS
        if isinstance(command, commands.TakeTurn) and is_held and name_key(state.player) not in ("", name_key(player)):
            raise Refused(f"{state.player}'s turn has just begun. Wait for that roll, or try again in a few seconds.")

    def take(self, throw: Throw) -> None:
        self.game.take(throw)

    def obey(self, command: Command, sender: str) -> None:
        match command:
            case commands.ThrowPhoto():
                self.take(self._services.delegate(command))
            case commands.Reload():
                self._services.memory.reload(self.game, lambda: self._services.delegate(command))
            case _:
                self.game.obey(command)

    def reveal(self, record: RollRecord) -> None:
        """Make a roll public that was secret."""
        self.game.reveal(record)
        if self.game.state.open_roll:
            self._services.mention(f"Revealed, {record.check}. {record.summary}")

    def tick(self) -> bool:
        """Shows a notice about a roll that has long been half done, so that nobody's die joins it by mistake."""
        has_lapsed, was = self.game.tick(), self._overdue
        if self.game.is_overdue:
            self._overdue = Notice(
                f"{wording.half_done(self.game.state.coming)} is still waiting. Finish or cancel it."
            )
        return has_lapsed or self._overdue != was

    def settle(self) -> None:
        self._overdue = self._overdue if self.game.is_overdue else None
        self._services.notices.set("overdue", self._overdue)
        while self.game.remarks:
            self._services.mention(self.game.remarks.pop(0))
        if self.game.turn != self._turn:
            self._turn, self._turn_began = self.game.turn, self._services.context.clock.monotonic()

    def view(self) -> View:
        view = view_of(self.game)
        return replace(view, buttons=play_buttons(view))
