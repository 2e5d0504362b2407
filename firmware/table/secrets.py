"""Secret rolls: a second game, which only its owner sees."""

from dataclasses import replace

from firmware.records.log.records import RollRecord, Status
from firmware.table.commands import AT_TOWER, Refused
from firmware.table.context import Context
from firmware.table.game import Game
from firmware.table.leftovers import Leftovers
from firmware.table.state import State
from vision.die import Box
from vision.tracking import Throw

SETTLING_SECONDS = 15
"""How long after its end a secret roll waits for a die to stop spinning, or a hand to lift."""


class Secrets:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.game: Game | None = None
        """While a secret roll is going on."""
        self.one_roll = False
        """It ends as soon as it has no open roll."""
        self._ended: Game | None = None
        """It still takes the dice that were moving or hidden as it ended."""
        self._ended_at = 0.0
        self.leftovers = Leftovers()

    @property
    def takes_throws(self) -> bool:
        return bool(self.game or self._ended)

    @property
    def in_sight(self) -> bool:
        """The camera's picture may show secret dice."""
        return self.leftovers.in_tray or self.game is not None

    @property
    def places(self) -> list[Box]:
        """Where secret dice were last seen."""
        return [die.box for die in self.leftovers.dice]

    @property
    def is_ending(self) -> bool:
        """It has ended, but its dice may not all have stopped in plain view. `close` follows once they have."""
        return self._ended is not None

    @property
    def has_waited_enough(self) -> bool:
        return self._context.clock.monotonic() - self._ended_at > SETTLING_SECONDS

    def begin(self, owner: str, state: State, one_roll: bool = False) -> Game:
        if owner == AT_TOWER:
            raise Refused("A secret roll needs a paired phone to show it on.")
        if self.game and self.game.secret_of != owner:
            raise Refused("Someone else is making a secret roll.")
        if one_roll and self._ended and self._ended.secret_of == owner:
            self.close()  # or, with a hand still screening the tray, the last roll would take this one's dice
        self.game, self.one_roll = self.game or Game(self._context, state, owner), one_roll
        return self.game

    @property
    def is_done(self) -> bool:
        return bool(self.one_roll and self.game and not self.game.state.open_roll)

    def end(self) -> None:
        if self.game:
            # A new game, so that its rolls can be put right or revealed from the log meanwhile.
            state = replace(self.game.state, roll=self.game.state.open_roll)
            self._ended, self.game = Game(self._context, state, self.game.secret_of), None
            self.one_roll = False
            self._ended_at = self._context.clock.monotonic()
            self.leftovers.in_tray = True

    def close(self) -> None:
        self._ended = None

    def sift(self, throw: Throw) -> Throw | None:
        """Takes the dice that are secret, and gives what is left for open play."""
        if game := self._ended or self.game:
            game.take(throw)
            game.events.clear()
            self.leftovers.add(throw.dice)
            return None
        dice = tuple(die for die in throw.dice if not self.leftovers.holds(die))
        return replace(throw, dice=dice) if dice or not throw.dice else None

    def find(self, owner: str, roll: int | None) -> RollRecord:
        """One of the owner's secret rolls, made public: by default the last."""
        if roll is None:
            # The log may not have them yet, on a full disk.
            playing = self.game.ledger.recent if self.game and self.game.secret_of == owner else []
            with self._context.log.reader() as log:
                roll = next(iter([each.id for each in playing] or log.secrets(owner, 1)), 0)
        record = self._context.log.find(roll, owner)
        if not record or record.secret_of != owner or record.status is not Status.STANDING:
            raise Refused("There is no such secret roll to reveal.")
        return replace(record, secret_of=None)

    def game_for(self, sender: str, roll: int, state: State) -> Game | None:
        """A game in which to put right this roll, if it is a secret of the sender's."""
        record = self._context.log.find(roll, sender)
        return Game(self._context, state, sender) if record and record.secret_of else None
