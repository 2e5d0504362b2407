"""The state of play, and every move that changes it. Immutable, so undo is just an earlier one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from engine.check import Check
from engine.effects import Effect
from engine.kinds import Colour
from firmware.records.log.records import RolledDie, name_key
from firmware.table.commands import Refused
from firmware.table.roll import Reminder, Roll

MAX_REMINDERS = 20
MAX_PLAYERS = 40


@dataclass(frozen=True)
class State:
    check: Check
    """It repeats until it is changed."""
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

    @property
    def open_roll(self) -> Roll | None:
        return self.roll if self.roll and not self.roll.outcome else None

    @property
    def coming(self) -> Roll:
        """The roll that the next die will join."""
        return self.open_roll or self._bound(Roll(self.counter + 1, self.check, preset=self.preset))

    @property
    def all_reminders(self) -> tuple[Reminder, ...]:
        """With those that the open roll has taken."""
        return (*(self.open_roll.reminders if self.open_roll else ()), *self.reminders)

    def afresh(self) -> Self:
        """The same check and players, with no roll and no reminders."""
        return replace(self, roll=None, reminders=())

    def with_check(self, check: Check, preset: str = "") -> Self:
        return replace(self.cancelled() if self.open_roll else self._cleared(), check=check, preset=preset)

    def with_player(self, name: str) -> Self:
        """A half-done roll goes to the new player: people remember to say so only once it has begun."""
        return replace(self._cleared(), player=name)._with_reminders(self.all_reminders)

    def seated(self, name: str) -> Self:
        return replace(self, players=tuple(dict.fromkeys((*self.players, name)))[-MAX_PLAYERS:])

    def unseated(self, name: str) -> Self:
        if name not in self.players:
            raise Refused(
                "Only a player who was added at the table can be removed here. The others are in the settings."
            )
        state = replace(self, players=tuple(each for each in self.players if each != name))
        return state.with_player("") if name == self.player else state

    def amended(self, check: Check | None = None, preset: str = "", player: str | None = None) -> Self:
        """As if the check or the player had been changed before the result on show was thrown."""
        roll = self._settled
        roller, player = (roll.player, self.player) if player is None else (player, player)
        # Those picked from this roll or applied since are for later checks. The rest are dealt out again.
        later = [each for each in self.reminders if each.roll == roll.serial or each.applied]
        earlier = (*roll.reminders, *(each for each in self.reminders if each not in later))
        state = replace(self, player=roller, reminders=earlier)
        state = state.showing(state._bound(roll.judged_as(check, preset) if check else roll))
        later = [replace(each, player=roller) if each.roll == roll.serial else each for each in later]
        state = replace(state, player=player, reminders=(*state.reminders, *later))
        # Advantage that was remembered late is for that roll alone.
        return replace(state, check=check, preset=preset) if check and not state.open_roll else state

    def voided(self) -> Self:
        """The result on show gives back the reminders that it took, and those that it gave go."""
        roll = self._settled
        return replace(self, roll=None, reminders=(*roll.reminders, *self.reminders)).revised(replace(roll, picks={}))

    def revised(self, roll: Roll) -> Self:
        """After a change to a roll that is not on show: the reminders that came from it follow."""
        reminders = [
            replace(each, player=roll.player) if each.roll == roll.serial else each
            for each in self.all_reminders
            if each.roll != roll.serial or roll.picks.get(each.opportunity) is each.effect
        ]
        return replace(self, counter=max(self.counter, roll.serial))._with_reminders(tuple(reminders))

    def reminded(self, roll: Roll, place: int) -> Self:
        """Of the effect that has just been picked for this Opportunity."""
        reminder = Reminder(self.counter + 1, roll.picks[place], roll.player, roll.serial, place)
        return replace(self, counter=reminder.id)._with_reminders((*self.all_reminders, reminder)[-MAX_REMINDERS:])

    def thrown(self, dice: Sequence[RolledDie], could_be: Sequence[frozenset[Colour]]) -> Self:
        roll = self.open_roll
        # More dice than `free` asked to have again are a new roll. To add them would give a wrong total.
        state = self.cancelled() if roll and roll.asked.open_ended and len(dice) > len(roll.needed) else self
        return state.showing(state.coming.thrown(dice, could_be))

    def typed(self, values: Sequence[int]) -> Self:
        return self.showing(self.coming.typed(values))

    def without(self, shown: int | None) -> Self:
        roll = self.coming.without(self.coming.place_of(shown))
        return self.showing(roll) if roll.shown else self.cancelled()

    def cancelled(self) -> Self:
        if not self.open_roll:
            raise Refused("There is nothing to cancel.")
        if self.open_roll.before_advantage and (settled := self.open_roll.without_advantage()).outcome:
            return self.showing(settled)
        return replace(self, roll=None, reminders=self.all_reminders)

    def showing(self, roll: Roll) -> Self:
        """With this roll on show. It takes its reminders, and those from picks that it has lost go."""
        reminders = tuple(
            each
            for each in self.reminders
            if each not in roll.reminders
            and (each.roll != roll.serial or roll.picks.get(each.opportunity) is each.effect)
        )
        return replace(self, roll=roll, reminders=reminders, counter=max(self.counter, roll.serial))

    def picked(self, place: int, effect: Effect) -> Self:
        roll = (self.roll or self.coming).picked(place, effect)
        return self if roll == self.roll else self.showing(roll).reminded(roll, place)

    def applied(self, reminder: int) -> Self:
        self._must_have(reminder)
        if not self.coming.asked.judged:
            raise Refused("Pick a check that can succeed or fail first.")
        reminders = (replace(each, applied=True) if each.id == reminder else each for each in self.all_reminders)
        return self._with_reminders(tuple(reminders))

    def dismissed(self, reminder: int) -> Self:
        self._must_have(reminder)
        return self._with_reminders(tuple(each for each in self.all_reminders if each.id != reminder))

    @property
    def _settled(self) -> Roll:
        if not (self.roll and self.roll.outcome):
            raise Refused("There is no result on show.")
        return self.roll

    def _must_have(self, reminder: int) -> None:
        if all(each.id != reminder for each in self.all_reminders):
            raise Refused("That reminder has gone.")

    def _cleared(self) -> Self:
        """A result makes way for the next check, unless it still has effects to pick."""
        roll = self.roll
        done = roll and roll.outcome and len(roll.picks) == len(roll.opportunities)
        return replace(self, roll=None) if done else self

    def _with_reminders(self, reminders: tuple[Reminder, ...]) -> Self:
        state = replace(self, reminders=reminders)
        return state.showing(state._bound(self.open_roll)) if self.open_roll else state

    def _bound(self, roll: Roll) -> Roll:
        """The roll with its player, and the reminders that bear on it. A damage roll is no task, so it takes none."""
        mine = tuple(
            each
            for each in self.reminders
            if (each.applied or (each.effect.personal and name_key(each.player) == name_key(self.player)))
            and roll.asked.judged
        )
        shift = self.effect_modifier * sum(each.effect.direction for each in mine)
        return replace(roll, player=self.player, reminders=mine, shift=shift)
