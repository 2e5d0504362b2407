"""The state of play, and every move that changes it. A state is immutable, so Undo just returns to an earlier one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from engine.check import Check
from engine.dice_key import DiceKey
from firmware.records.log.records import name_key
from firmware.settings.presets import Asked
from firmware.table.commands import Refused
from firmware.table.roll import Reminder, Roll

MAX_REMINDERS = 20
MAX_PLAYERS = 40
"""Added at the table."""
KEPT_CHECKS = 30
"""For each player."""
RECENT_CHECKS = 6


class Turn(StrEnum):
    """How far the current turn has got. It decides whether the check stays or changes when a player is named."""

    ROLLED = "rolled"  # nothing
    CALLED = "called"  # a check was set, so it is for whoever is named next
    NAMED = "named"  # a player was named, and their last check came back
    SKILLED = "skilled"  # they picked a skill, and may yet pick its difficulty
    CHOSEN = "chosen"  # they picked a check


@dataclass(frozen=True)
class State:
    """A method named for a move, such as `cancelled` or `with_player`, returns the state after that move."""

    check: Check
    """The table's check, which every roll uses until it is changed."""
    effect_modifier: int = 0
    player: str = ""
    roll: Roll | None = None
    """The roll on show, settled or not."""
    reminders: tuple[Reminder, ...] = ()
    counter: int = 0
    """Gives rolls their serials and reminders their ids."""
    preset: str = ""
    """The name that the check was asked for by."""
    players: tuple[str, ...] = ()
    """Those who were added at the table, not in the settings."""
    named: str = ""
    """The text that asked for the check, if that has a name in it."""
    turn: Turn = Turn.ROLLED
    recent_checks: tuple[tuple[str, str], ...] = ()
    """Players, by `name_key`, and the text of a check that each made. Newest first."""
    set_by_hand: bool = False
    """A person has named the player since the last result, so the dice do not."""

    @property
    def asked(self) -> Asked:
        return Asked(self.check, self.preset, self.named)

    @property
    def is_under_way(self) -> bool:
        """A die of the open roll has counted, or is being asked about."""
        return bool((roll := self.open_roll) and (roll.faces or any(die.slot for die in roll.unsure)))

    @property
    def turn_is_new(self) -> bool:
        """The player has been named, and has not thrown yet."""
        return self.turn not in (Turn.ROLLED, Turn.CALLED) and not self.open_roll

    @property
    def offers(self) -> tuple[Reminder, ...]:
        """What others have passed on to the next ally, which this player may take."""
        passed = [each for each in self.reminders if each.effect.for_ally and not each.applied]
        passed = [each for each in passed if name_key(each.player) != name_key(self.player)]
        return tuple(passed) if passed and self.player and self.coming.asked.is_task else ()

    def waiting_for(self, roll: Roll) -> list[Reminder]:
        """The effects that were waiting as this roll was thrown, and that someone could still apply to it."""
        return [
            each
            for each in self.reminders
            if each.roll < roll.order and each.effect.direction and roll.asked.is_task
            if not (each.applied or each.effect.personal)
            if not (each.effect.for_ally and each.player and name_key(each.player) == name_key(roll.player))
        ]

    def recent_checks_of(self, player: str) -> list[str]:
        """Their last few different checks."""
        return list(dict.fromkeys(self.history_of(player)))[:RECENT_CHECKS]

    def history_of(self, player: str) -> list[str]:
        key = name_key(player)
        return [text for who, text in self.recent_checks if who == key]

    @property
    def open_roll(self) -> Roll | None:
        """The roll on show, if it has no outcome yet."""
        return self.roll if self.roll and not self.roll.outcome else None

    @property
    def coming(self) -> Roll:
        """The roll that the next die will join."""
        return self.open_roll or self._bound(Roll(self.counter + 1, self.check, preset=self.preset, named=self.named))

    @property
    def all_reminders(self) -> tuple[Reminder, ...]:
        """The waiting reminders, and those that the open roll has taken."""
        return (*(self.open_roll.reminders if self.open_roll else ()), *self.reminders)

    def afresh(self) -> Self:
        """The same check and players, with no roll and no reminders."""
        return replace(self, roll=None, reminders=())

    def asking(self, asked: Asked) -> Self:
        """Sets the check for later rolls. The roll on show is left as it is."""
        return replace(self, check=asked.check, preset=asked.preset, named=asked.named)

    def with_check(self, asked: Asked, turn: Turn | None = None) -> Self:
        turn = turn or (Turn.CALLED if self.turn in (Turn.ROLLED, Turn.CALLED) or not self.player else Turn.CHOSEN)
        return replace((self.cancelled() if self.open_roll else self._cleared()).asking(asked), turn=turn)

    def one_off(self, check: Check) -> Self:
        """Opens one roll of this check, with no dice yet. The table's own check stays for later rolls."""
        state = self.cancelled() if self.open_roll else self
        return state.showing(state._bound(Roll(state.counter + 1, check)))

    def noted(self) -> Self:
        """Records the current check as the player's most recent one."""
        if not self.player:
            return self
        key = name_key(self.player)
        mine = [self.asked.text, *self.history_of(self.player)][:KEPT_CHECKS]
        recent = (*((key, text) for text in mine), *(each for each in self.recent_checks if each[0] != key))
        return replace(self, recent_checks=recent[: MAX_PLAYERS * KEPT_CHECKS])

    def rolled(self) -> Self:
        return replace(self.noted(), turn=Turn.ROLLED)

    def with_player(self, name: str) -> Self:
        """Sets the player. A half-done roll goes to them too, since people often say who is rolling only late."""
        return replace(self._cleared(), player=name)._with_reminders(self.all_reminders)

    def seated(self, name: str) -> Self:
        return replace(self, players=tuple(dict.fromkeys((*self.players, name))))

    def unseated(self, name: str) -> Self:
        if name not in self.players:
            raise Refused(
                "Only a player who was added at the table can be removed here. The others are in the settings."
            )
        state = replace(self, players=tuple(each for each in self.players if each != name))
        return state.with_player("") if name == self.player else state

    def dealt_again(self, roll: Roll) -> tuple[Self, Roll]:
        """After a roll's check or player has changed, returns its reminders and gives it those that now apply."""
        waiting = [each for each in self.reminders if each.roll < roll.order and not each.applied]
        taken = self._with_effects(roll, (*roll.reminders, *waiting))
        state = replace(self, reminders=tuple(each for each in self.reminders if each not in taken.reminders))
        return state.given_back([each for each in roll.reminders if each not in taken.reminders]), taken

    def applied_late(self, roll: Roll, reminder: int) -> tuple[Self, Roll]:
        """Applies a waiting effect to a roll that has already settled."""
        if not (found := next((each for each in self.waiting_for(roll) if each.id == reminder), None)):
            raise Refused("That effect cannot be applied to this roll.")
        taken = self._with_effects(roll, (*roll.reminders, replace(found, applied=True, taken_by=roll.player)))
        return replace(self, reminders=tuple(each for each in self.reminders if each is not found)), taken

    def given_back(self, reminders: Sequence[Reminder]) -> Self:
        """Puts reminders back on the waiting list. One from a restored log gets a new id if its own is in use."""
        state = self
        for each in reversed(reminders):
            if each.id > self.counter or any(each.id == other.id for other in state.all_reminders):
                each = replace(each, id=state.counter + 1, roll=0)
            state = replace(state, reminders=(each, *state.reminders), counter=max(state.counter, each.id))
        return state

    def revised(self, roll: Roll) -> Self:
        """Updates or drops the reminders that came from this roll, after it has been changed."""
        reminders = [
            replace(each, player=roll.player) if each.roll == roll.serial else each
            for each in self.all_reminders
            if each.roll != roll.serial or roll.picks.get(each.opportunity) is each.effect
        ]
        return replace(self, counter=max(self.counter, roll.serial))._with_reminders(tuple(reminders))

    def reminded(self, roll: Roll, place: int, already_picked: bool = False) -> Self:
        """Adds a reminder of the effect picked for this Opportunity. If the list is full, a new pick is refused."""
        if len(self.all_reminders) >= MAX_REMINDERS and not already_picked:
            raise Refused(f"The tower keeps {MAX_REMINDERS} reminders. Dismiss one, then pick again.")
        reminder = Reminder(self.counter + 1, roll.picks[place], roll.player, roll.serial, place)
        return replace(self, counter=reminder.id)._with_reminders((*self.all_reminders, reminder))

    def playing(self, roll: Roll) -> Self:
        """Puts the next roll on show after it has changed, and works out again which reminders apply to it."""
        reminders = self.all_reminders
        return replace(self, reminders=reminders).showing(self._with_effects(roll, reminders))

    def typed(self, values: Sequence[int]) -> Self:
        return self.playing(self.coming.typed(values))

    def without(self, shown: int | None, key: DiceKey) -> Self:
        roll = self.coming.without(self.coming.place_of(shown), key)
        return self.showing(roll) if roll.shown else self.cancelled()

    def cancelled(self) -> Self:
        if not self.open_roll:
            raise Refused("There is nothing to cancel.")
        if self.open_roll.before_advantage and (settled := self.open_roll.without_advantage()).outcome:
            return self.showing(settled)
        return replace(self, roll=None, reminders=self.all_reminders)

    def showing(self, roll: Roll) -> Self:
        """Puts this roll on show. Reminders that it has used, or whose pick it has lost, leave the waiting list."""
        reminders = tuple(
            each
            for each in self.reminders
            if each not in roll.reminders
            and (each.roll != roll.serial or roll.picks.get(each.opportunity) is each.effect)
        )
        return replace(self, roll=roll, reminders=reminders, counter=max(self.counter, roll.serial))

    def applied(self, reminder: int) -> Self:
        self._must_have(reminder)
        if not self.coming.asked.is_task:
            raise Refused("Pick a check that can succeed or fail first.")
        # Between turns, the table may apply an effect first and name its player afterwards.
        is_theirs = self.turn_is_new or any(each.id == reminder for each in self.offers)
        taken_by = self.player if is_theirs else ""
        reminders = (
            replace(each, applied=True, taken_by=taken_by) if each.id == reminder else each
            for each in self.all_reminders
        )
        return self._with_reminders(tuple(reminders))

    def dismissed(self, reminder: int) -> Self:
        self._must_have(reminder)
        return self._with_reminders(tuple(each for each in self.all_reminders if each.id != reminder))

    @property
    def settled_roll(self) -> Roll:
        if not (self.roll and self.roll.outcome):
            raise Refused("There is no result on show.")
        return self.roll

    def _must_have(self, reminder: int) -> None:
        if all(each.id != reminder for each in self.all_reminders):
            raise Refused("That reminder has gone.")

    def _cleared(self) -> Self:
        """Takes a finished result off show, unless it still has effects to pick."""
        roll = self.roll
        done = roll and roll.outcome and len(roll.picks) == len(roll.opportunities)
        return replace(self, roll=None) if done else self

    def _with_reminders(self, reminders: tuple[Reminder, ...]) -> Self:
        state = replace(self, reminders=reminders)
        return state.showing(state._bound(self.open_roll)) if self.open_roll else state

    def _bound(self, roll: Roll) -> Roll:
        """Gives the roll to the player whose turn it is, with the reminders that apply to them."""
        return self._with_effects(replace(roll, player=self.player), self.reminders)

    def _with_effects(self, roll: Roll, reminders: Sequence[Reminder]) -> Roll:
        """The roll with those of the reminders that bear on it. A damage roll is no task, so it takes none."""
        mine = tuple(each for each in reminders if each.bears_on(roll.player) and roll.asked.is_task)
        return replace(roll, reminders=mine, shift=self.effect_modifier * sum(each.effect.direction for each in mine))
