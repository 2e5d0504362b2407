"""Works out what a throw is: whose it is, which roll it joins, and what to ask if the dice leave that open."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from engine.auto import Auto, Interpretation, Meaning, interpretations
from engine.check import MAX_DICE, Check
from engine.dice_key import DiceKey
from engine.sorting import Objection, both_orders, starts_afresh
from firmware.records.log.records import RolledDie, Use, name_key
from firmware.table.context import Context
from firmware.table.roll import Roll, as_landed, as_thrown
from firmware.table.state import State
from firmware.table.turn_taking import TurnTaking

_NAMES = {Meaning.D11: "d11", Meaning.DIFFICULTY: "Difficulty", Meaning.SUM: "Sum"}


class Option(NamedTuple):
    """One answer to a `Question`. `move` returns the state that follows from it."""

    label: str
    detail: str
    move: Callable[[], State]


class Question(NamedTuple):
    """What the tower asks when it has read the dice, but cannot tell what roll they are."""

    text: str
    options: tuple[Option, ...]


class Throwing:
    """Its methods take a state and return a new one. They change nothing themselves."""

    def __init__(self, context: Context, turns: TurnTaking) -> None:
        self._context, self._turns = context, turns

    @property
    def _key(self) -> DiceKey:
        return self._context.dice_key

    def thrown(self, state: State, dice: Sequence[RolledDie]) -> State:
        """Returns the state after these dice have landed."""
        if self.starts_afresh(state, dice):
            state = _restarted(state)
        elif (roll := state.open_roll) and self._is_anothers(state, roll, dice):
            return state.showing(roll.holding(dice))
        return self._joined(self.named_by(state, [die for die in dice if die.use is not Use.UNSURE]), dice)

    def starts_afresh(self, state: State, dice: Sequence[RolledDie]) -> bool:
        """Whether these dice are a whole new roll, which takes the place of one that is half done."""
        if not ((roll := state.open_roll) and (roll.faces or roll.asked.open_ended)):
            return False
        asked = state.check if roll.inferred_from else roll.before_advantage or roll.asked
        return starts_afresh(asked, roll.needed, [as_thrown(die) for die in dice])

    def named_by(self, state: State, dice: Sequence[RolledDie]) -> State:
        """Passes the turn to the owner of these dice, unless the roll already has its player."""
        roll, owner = state.open_roll, self._owner(state, dice)
        if not owner or owner == state.player or state.set_by_hand or (roll and self._players_dice(state, roll)):
            return state
        passed = self._turns.passed_by_dice(state, owner)
        if not roll or passed.asked == state.asked or roll.asked != state.check:
            return passed
        # The new player's skill may be another die, so the dice so far are sorted again.
        return self._replayed(passed.cancelled(), [*([die] for die in roll.counted), *filter(None, [roll.unsure])])

    def settled(self, state: State, roll: Roll) -> State:
        """Returns the state after a person confirmed or set an unsure die of `roll`. That die may name the player."""
        named = self.named_by(state, roll.counted)
        if named.asked != state.asked and roll.asked == state.check:  # The new player's skill may be another die.
            return self._replayed(named.cancelled(), [[die] for die in roll.counted])
        return named.playing(replace(roll, player=named.player)) if state.open_roll else state.showing(roll)

    def decided(self, state: State) -> State:
        """Turns an `auto` roll into a real check, once every die is sure and the dice can mean only one thing."""
        roll = state.open_roll
        if roll and len(found := self._interpretations(roll)) == 1:
            return state.playing(roll.interpreted_as(found[0]))
        return state

    def carried_over(self, before: State, state: State) -> State:
        """Moves dice that the roll in `before` could not use to the new check in `state`, if they fit it."""
        if not (roll := before.open_roll):
            return state
        throws: list[Sequence[RolledDie]]
        if roll.spare:
            throws = [roll.spare]
        elif roll.inferred_from:
            throws = [[die] for die in roll.counted]
        else:
            throws = [roll.counted] if roll.undecided and not roll.needed else []
        after = self._replayed(state, throws) if throws else state
        if not (throws and after.roll and after.roll.serial > state.counter):
            return state
        dice = sum(map(len, throws))
        are_twins = set(after.roll.objections) == {Objection.TWINS} and len(after.roll.needed) == dice
        return after if len(after.roll.faces) == dice or are_twins else state

    def question(self, state: State) -> Question | None:
        if not (roll := state.open_roll):
            return None
        if Objection.OTHER_OWNER in roll.objections:
            return self._whose_roll(state, roll)
        if found := self._interpretations(roll):
            return _which(
                found, roll.counted, lambda interpretation: self._as_told(state, roll.interpreted_as(interpretation))
            )
        dice = [as_thrown(die) for die in roll.spare]
        if Objection.TWINS in roll.objections and (orders := both_orders(dice, roll.needed)):
            options = tuple(
                Option(label, "", partial(self._as_told, state, roll.sorted_as([slot.key for slot in order])))
                for label, order in zip(_labels(roll.spare), orders, strict=True)
            )
            return Question(f"Which is the {roll.needed[0].role or 'first'}?", options)
        auto = Auto(house=self._context.rulebook.house)
        if len(dice) <= MAX_DICE and (found := interpretations(auto, dice, self._key)):
            text, options = _which(found, roll.spare, partial(self._rolled_as, state, auto, roll.spare))
            return Question(text and f"To roll it anyway: {text.lower()}", options)
        return None

    def _joined(self, state: State, dice: Sequence[RolledDie]) -> State:
        """Adds the dice to the next roll."""
        return self.decided(state.playing(state.coming.thrown(dice, self._key)))

    def _replayed(self, state: State, throws: Sequence[Sequence[RolledDie]]) -> State:
        """Plays these throws again, as if they had just landed."""
        for dice in throws:
            state = self._joined(state, [as_landed(die) for die in dice])
        return state

    def _rolled_as(self, state: State, auto: Check, dice: Sequence[RolledDie], interpretation: Interpretation) -> State:
        """Makes one roll of dice that did not fit the table's check. That check stays for later rolls."""
        state = self.named_by(state.cancelled(), dice)
        roll = replace(state.coming, asked=auto, preset="", named="").thrown([as_landed(die) for die in dice])
        return self._as_told(state, replace(roll.interpreted_as(interpretation), called=state.check.text))

    def _as_told(self, state: State, roll: Roll) -> State:
        """A person has said which die of `roll` is the difficulty, so the other may now name the player."""
        if not state.set_by_hand and (owner := self._owner(state, self._players_dice(state, roll))):
            passed = self._turns.passed_by_dice(state, owner)
            if passed.asked == state.asked:
                return passed.playing(replace(roll, player=owner))
        return state.playing(roll)

    def _interpretations(self, roll: Roll) -> tuple[Interpretation, ...]:
        is_whole = roll.undecided and not roll.needed
        return interpretations(roll.asked, [as_thrown(die) for die in roll.counted], self._key) if is_whole else ()

    def _owner(self, state: State, dice: Sequence[RolledDie]) -> str:
        """Returns the name of the player who owns all these dice, or "" if that is not clear."""
        owner = self._key.owner([as_thrown(die) for die in dice])
        return self._turns.seat(state, owner)[1] if owner else ""

    def _players_dice(self, state: State, roll: Roll) -> list[RolledDie]:
        """The dice that have counted and may be a player's own."""

        def may_be_own(die: RolledDie) -> bool:
            is_difficulty = self._key.is_difficulty(as_thrown(die))
            if roll.slots[die.slot].role != "difficulty":
                return not is_difficulty
            # Where every player has dice, a die that is nobody's and plays the difficulty is the game master's.
            is_nobodys = not self._owner(state, [die]) and self._turns.dice_name_everyone(state)
            return is_difficulty is False and not is_nobodys

        return list(filter(may_be_own, roll.counted))

    def _is_anothers(self, state: State, roll: Roll, dice: Sequence[RolledDie]) -> bool:
        """Whether these dice would go into a roll that one player has begun, and are plainly another's."""
        owner, so_far = self._owner(state, dice), self._players_dice(state, roll)
        if not (owner and so_far) or _is_one_off(state) or name_key(owner) == name_key(roll.player):
            return False
        lenders = {self._owner(state, [die]) for die in so_far}
        return owner not in lenders and any(die.slot for die in roll.thrown(dice, self._key).last_throw)

    def _whose_roll(self, state: State, roll: Roll) -> Question:
        dice = [as_landed(die) for die in roll.last_throw]
        whose, owner = f"{roll.player}'s" if roll.player else "This", self._owner(state, dice)
        finish = Option(
            f"{whose} roll", "The dice were lent", partial(self._joined, state.showing(roll.released()), dice)
        )
        afresh = Option("New roll", f"A roll of {owner}'s", lambda: self.thrown(_restarted(state), dice))
        return Question(f"Part of {roll.player}'s roll?" if roll.player else "Part of this roll?", (finish, afresh))


def _is_one_off(state: State) -> bool:
    """Returns whether the open roll was asked for in place of the table's check, as Foundry's rolls are."""
    roll = state.coming
    return not (roll.inferred_from or roll.before_advantage or roll.asked.open_ended or roll.asked == state.check)


def _restarted(state: State) -> State:
    """Drops the open roll's dice. If it was a one-off check, that check is still waiting to be rolled."""
    return state.one_off(state.coming.asked) if _is_one_off(state) else state.cancelled()


def _which(
    found: Sequence[Interpretation], dice: Sequence[RolledDie], move: Callable[[Interpretation], State]
) -> Question:
    if len(found) == 1:
        return Question("", (Option(f"Roll as {_briefly(found[0])}", "", partial(move, found[0])),))
    labels = _labels(dice) if len(dice) == 2 else ()
    options = (
        Option(
            labels[each.difficulty] if labels and each.difficulty is not None else _NAMES[each.meaning],
            each.check.text if each.meaning is Meaning.TWO_DICE else "",
            partial(move, each),
        )
        for each in found
    )
    return Question("Which is the difficulty?" if labels else "Is that a difficulty die?", tuple(options))


def _briefly(interpretation: Interpretation) -> str:
    if interpretation.meaning is Meaning.TWO_DICE:
        return interpretation.check.text
    return (
        "d20"
        if interpretation.meaning is Meaning.SUM and not interpretation.check.open_ended
        else interpretation.meaning.value
    )


def _labels(dice: Sequence[RolledDie]) -> list[str]:
    """Returns a button's label for each of two dice, using whatever tells them apart."""
    one, other = dice
    if one.colour and other.colour and not (as_thrown(one).could_be & as_thrown(other).could_be):
        return [f"{str(die.colour).capitalize()} {die.kind}" for die in dice]
    return [f"The {die.kind if one.kind is not other.kind else die.face}" for die in dice]
