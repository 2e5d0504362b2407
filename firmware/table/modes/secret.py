"""A secret roll: a second game, which only its owner sees. Its events go nowhere, so no output can leak them."""

from collections import deque
from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from firmware.records.log.records import RollRecord, Status
from firmware.table import actions, commands
from firmware.table.commands import AT_TOWER, Command, Refused
from firmware.table.game import Game
from firmware.table.memory import SavedSecret
from firmware.table.menus import four
from firmware.table.modes.mode import Interlude, Services
from firmware.table.modes.open_play import OpenPlay
from firmware.table.reading import is_reading_of
from firmware.table.reporting import Reports
from firmware.table.state import State
from firmware.table.view import ActionView, Choice, Phase, View
from firmware.table.viewing import view_of
from vision.tracking import Throw

NOT_COUNTED = "A die that may be a secret roll's did not count. If it was yours, type it or throw it again."
_COUNT, _CLEAR = actions.COUNT_WITHHELD.offer(asks=True), actions.TRAY_IS_CLEAR.offer()
_KEPT_THROWS = 6


class _Withheld(NamedTuple):
    throw: Throw
    state: State | None = None
    """What it would be played on, once the rest of its throw has been. The offer lapses when that changes."""


class Secret(Interlude):
    is_private = True

    def __init__(self, services: Services, play: OpenPlay, saved: SavedSecret | None) -> None:
        self._services, self._context, self._play = services, services.context, play
        self.game: Game | None = None
        self._one_roll = False
        """It ends as soon as it has no open roll."""
        self._ended: Game | None = None
        """It still takes the dice that were moving or hidden as it ended."""
        self._begun = 0
        self._reports = Reports(self._context)
        self._answer = commands.Answer()
        """Where the result of the latest `AskInSecret` goes."""
        self._withheld: _Withheld | None = None
        self._landed: list[Throw] = []
        """The throws in the tray since the last secret result."""
        self._throws: deque[tuple[int, Throw]] = deque(maxlen=_KEPT_THROWS)
        """The latest secret throws, each with the id of its roll, to tell the curtain of when that is revealed."""
        self._shown_offers: tuple[ActionView, ...] = ()
        if saved:
            self._begin(*saved)
            if not self._is_done:
                services.mention("A secret roll is still going on. Press End secret to play in the open.")

    @property
    def is_on(self) -> bool:
        return self.game is not None

    @property
    def wanted(self) -> int | None:
        return self.game.wanted if self.game else None

    @property
    def turn(self) -> Hashable:
        """To everyone but its owner, a whole secret is one turn."""
        return self._begun

    @property
    def saved(self) -> SavedSecret | None:
        return SavedSecret(self._owner, self.game.state, self._one_roll) if self.game else None

    def claims(self, command: Command, sender: str) -> bool:
        if isinstance(command, commands.OnRoll):
            record = self._context.log.find(command.roll, sender)
            return bool(record and record.secret_of)
        starts = commands.BeginSecret | commands.AskInSecret | commands.ReportTotal
        follows = commands.EndSecret | commands.Reveal | commands.CountWithheld | commands.TrayIsClear
        return isinstance(command, starts | follows)

    def sift(self, throw: Throw) -> Throw | None:
        """Returns the dice of a throw that may be played now.

        Every throw in the tray passes through here, in any mode.
        """
        now, late, offered = self._services.curtain.sift(throw)
        self._withheld = _Withheld(offered) if offered else None
        if now and self.game:
            self._landed = [*self._landed, now][-_KEPT_THROWS:]
        if late and self._ended:
            self._ended.take(late)
            self._ended.events.clear()
        if sum(len(each.dice) for each in (now, offered) if each) < len(throw.dice):
            self._services.mention(NOT_COUNTED)
        return now

    def with_offers(self, view: View) -> View:
        """Adds Count it and Tray is clear to any mode's view, when the curtain needs those answers."""
        self._shown_offers = offers = self._offers
        if not offers or view.panel:
            return view
        buttons = (Choice(_COUNT.label, _COUNT.command), *view.buttons[1:]) if self._withheld else view.buttons
        return replace(view, extras=(*offers, *view.extras), buttons=buttons)

    @property
    def has_new_offers(self) -> bool:
        return self._offers != self._shown_offers

    def take(self, throw: Throw) -> None:
        if self.game:
            self.game.take(throw)

    def obey(self, command: Command, sender: str) -> None:
        match command:
            case commands.EndSecret(owner):
                if owner in (None, self._owner):
                    self._end()
            case commands.CountWithheld():
                self._count_withheld()
            case commands.TrayIsClear():
                self._services.curtain.accept_floor()
            case commands.ReportTotal():
                self._report(command, sender)
            case commands.Cancel() if sender == AT_TOWER:
                self._end()
            # Foundry has no camera, so any phone may photograph the one roll that it asks for.
            case commands.ThrowPhoto() if self._one_roll or sender == self._owner:
                self.take(self._services.delegate(command))
            case _ if self.game and sender != self._owner:
                waits = self._one_roll and isinstance(command, commands.AskInSecret)
                raise Refused(
                    "The tower is waiting for another player's dice." if waits else "A secret roll is going on."
                )
            case commands.BeginSecret():
                self._begin(sender, self._play.game.state.afresh())
            case commands.AskInSecret():
                self._ask(command, sender)
            case commands.Reveal(roll):
                record = self._find(sender, roll)
                self._end()
                self._play.reveal(record)
                self._disclose(record)
            case _:
                # A roll of a secret that has ended is put right in a game of its own, which nobody hears either.
                (self.game or Game(self._context, self._play.game.state.afresh(), sender)).obey(command)

    def settle(self) -> None:
        if self.game and (record := self.game.record):
            self._throws.extend((record.original or record.id, throw) for throw in self._landed)
            self._landed = []
            if self._one_roll:
                self._answer.record = record
        if self._is_done:
            self._end()
        if self.game:
            self.game.events.clear()
            self.game.remarks.clear()
        if withheld := self._withheld:
            state = (self.game or self._play.game).state
            self._withheld = withheld._replace(state=state) if withheld.state in (None, state) else None

    def view(self) -> View:
        view = view_of(self._play.game)
        buttons = four((), Choice(view.end_secret, commands.EndSecret()))
        public = View(Phase.SECRET, prompt="Secret roll", recent=view.recent, latest=view.latest, buttons=buttons)
        if not (self.game and self._one_roll):
            return public
        # Whoever throws these dice may have no other screen. None of these words holds a value.
        own = view_of(self.game)
        buttons = four((), Choice("Cancel", commands.EndSecret()))
        return replace(
            public,
            prompt=own.prompt,
            wanted=own.wanted,
            ask=own.ask,
            player=own.player,
            end_secret="Cancel",
            buttons=buttons,
        )

    @property
    def _offers(self) -> tuple[ActionView, ...]:
        return (_COUNT,) * bool(self._withheld) + (_CLEAR,) * self._services.curtain.suspects_cover

    def _ask(self, command: commands.AskInSecret, sender: str) -> None:
        play = self._play.game
        if play.state.is_under_way and not self.game:
            raise Refused("A roll is half done. Finish or cancel it at the tower.")
        self._begin(sender, play.state.afresh(), one_roll=True).obey(command.ask)
        self._services.curtain.draw(sender, command.roll)
        self._answer = command.answer
        self._answer.after = max(self._context.log.waiting, default=0)
        # The result on show makes way, or it would come back afterwards and seem to be this roll's.
        if play.record:
            play.obey(commands.SetPlayer(play.state.player))

    def _report(self, report: commands.ReportTotal, sender: str) -> None:
        """Makes the reported rolls public as one roll. A secret roll that has begun since then is left going."""
        sources = self._reports.sources(report, sender)
        if record := self._reports.merge(sources, report.check, self._play.game):
            self._play.reveal(record)
            for source in sources:
                self._disclose(source)
        report.published.extend(filter(None, [self._reports.public_roll(sources[0])]))

    def _count_withheld(self) -> None:
        if not self._withheld:
            raise Refused("No die is waiting to be counted.")
        throw, self._withheld = self._withheld.throw, None
        if self.game:
            self._landed.append(throw)
            self.game.take(throw)
        else:
            self._services.curtain.disclose(throw)
            self._play.take(throw)

    def _disclose(self, record: RollRecord) -> None:
        """Tells the curtain that this roll's dice are now public, so that they may stay in the tray."""
        for roll, throw in self._throws:
            if roll == (record.original or record.id):
                dice = (die for die in throw.dice if any(is_reading_of(each, die) for each in record.dice))
                self._services.curtain.disclose(replace(throw, dice=tuple(dice)))

    @property
    def _owner(self) -> str:
        return (self.game and self.game.secret_of) or ""

    @property
    def _is_done(self) -> bool:
        return bool(self._one_roll and self.game and not self.game.state.open_roll)

    def _begin(self, owner: str, state: State, one_roll: bool = False) -> Game:
        if owner == AT_TOWER:
            raise Refused("A secret roll needs a paired phone to show it on.")
        if not self.game:
            self._services.curtain.draw(owner)
            self._withheld, self._landed = None, []
            self.game, self._ended, self._begun = Game(self._context, state, owner), None, self._begun + 1
        self._one_roll = one_roll
        return self.game

    def _end(self) -> None:
        if self.game:
            # A new game, so that its rolls can be put right or revealed from the log meanwhile.
            state = replace(self.game.state, roll=self.game.state.open_roll)
            self._ended, self.game, self._one_roll = Game(self._context, state, self._owner), None, False
            self._withheld = None
            self._services.curtain.release()

    def _find(self, owner: str, roll: int | None) -> RollRecord:
        """Returns one of the owner's secret rolls, marked as public. With no id, it takes the latest."""
        if roll is None:
            # The log may not have them yet, on a full disk.
            waiting = [each for each in self._context.log.waiting.values() if each.secret_of == owner]
            with self._context.log.reader() as log:
                ids = {*(each.id for each in waiting), *log.secrets(owner, len(waiting) + 1)}
            ids -= {each.id for each in waiting if each.status is not Status.STANDING}
            roll = max(ids, default=0)
        record = self._context.log.find(roll, owner)
        if not record or record.secret_of != owner or record.status is not Status.STANDING:
            raise Refused("There is no such secret roll to reveal.")
        return replace(record, secret_of=None)
