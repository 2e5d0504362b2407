"""Moves the state of play, with a way back from each move, and says what happened."""

import unicodedata
from collections import deque
from dataclasses import replace
from typing import NamedTuple

from engine.rulebook import Rulebook
from firmware.records.log.records import TEST_THROW, RolledDie, RollRecord, Status, name_key
from firmware.settings.model import MAX_NAME
from firmware.settings.presets import Asked, ask_for
from firmware.table import commands, skills, wording
from firmware.table.commands import Command, Refused
from firmware.table.context import Context
from firmware.table.events import Ask, Corrected, Event, Need, Remembered, Thrown
from firmware.table.ledger import Ledger
from firmware.table.reading import as_read
from firmware.table.revising import asked_of, fixed, given_to, revise
from firmware.table.roll import Reminder, Roll
from firmware.table.state import MAX_PLAYERS, State, Turn
from firmware.table.view import Choice
from firmware.text.console import plain
from vision.tracking import Throw

UNDO_STEPS = 100
RECENT_ROLLS = 10


class _Step(NamedTuple):
    before: State
    answer: RolledDie | None = None
    earlier: Roll | None = None
    """A roll that was not on show, as it was before this step changed it."""
    remembered: RolledDie | None = None


class Game:
    """Open play is one game. A game master's secret rolls are another, whose events nobody hears."""

    def __init__(self, context: Context, state: State, secret_of: str | None = None) -> None:
        self._context = context
        self.state = state
        self.secret_of = secret_of
        self.events: list[Event] = []
        """Waiting until the roll log has been committed."""
        self.remarks: list[str] = []
        """What people should be told of a move that changed nothing on show."""
        self.ledger = Ledger(context, secret_of, self.events)
        self._steps: deque[_Step] = deque(maxlen=UNDO_STEPS)

    @property
    def rulebook(self) -> Rulebook:
        return self._context.rulebook

    @property
    def wanted(self) -> int | None:
        return len(self.state.coming.needed) or None

    @property
    def turn(self) -> tuple[str, str, str]:
        """Who is to roll, and what: the table's check, and the one-off that may be open in its place."""
        state = self.state
        return state.player, state.asked.text, state.coming.asked.text

    @property
    def can_undo(self) -> bool:
        return bool(self._steps)

    @property
    def undoes_edit(self) -> bool:
        """The last step changed a roll that is not on show."""
        return bool(self._steps and self._steps[-1].earlier)

    @property
    def new_face(self) -> RolledDie | None:
        """The die that `RememberFace` is for. Secret rolls and the demo teach nothing."""
        roll = self.state.roll
        return roll.just_set if roll and self.secret_of is None and not self._context.simulated else None

    @property
    def record(self) -> RollRecord | None:
        """Of the result on show."""
        roll = self.state.roll
        return self.ledger.records.get(roll.serial) if roll and roll.outcome else None

    @property
    def players(self) -> tuple[str, ...]:
        """One spelling of each name: the first."""
        names: dict[str, str] = {}
        settings, characters = self._context.settings, self._context.names.settings.characters
        for name in filter(None, (*settings.table.players, *characters, *self.state.players)):
            names.setdefault(name_key(name), name)
        return tuple(names.values())

    @property
    def next_player(self) -> str:
        players, now = self.players, self.state.player
        return players[(players.index(now) + 1) % len(players)] if now in players else next(iter(players), "")

    @property
    def second_way_to_pass(self) -> Choice | None:
        if self.state.player in ("", self.next_player) or self.state.open_roll:
            return None
        return skills.second_way_to_pass(
            self.rulebook, self.state, self.next_player, self._context.settings.table.check
        )

    def take(self, throw: Throw) -> None:
        self.events.append(Thrown(throw.id, throw.frame, throw.dice))
        dice = [as_read(die, throw.image, self._context.gallery, self.state.coming.wants_fudge) for die in throw.dice]
        state = self.state.thrown(dice, [die.could_be | {die.colour} for die in throw.dice])
        self.events += [Ask(throw.id, ask.reason, ask.text) for ask in wording.asks(state.open_roll)]
        self._step(state)

    def obey(self, command: Command) -> None:
        state, rulebook = self.state, self.rulebook
        match command:
            case commands.OnRoll(roll, change, uid):
                self._revise(self._take_up(self._standing(roll, uid)), change)
            case (
                commands.SetCheck(amend=True) | commands.SetPlayer(amend=True) | commands.Void() | commands.PickEffect()
            ):
                self._revise(state.settled_roll, command)
            case commands.Correct() if state.roll and state.roll.outcome:
                self._revise(state.roll, command)
            case commands.SetCheck(text):
                self._step(state.with_check(ask_for(rulebook, text, state.player)))
            case commands.ShowSkills():
                self._step(state.with_check(state.asked, Turn.NAMED))
            case commands.PickSkill(text, name):
                state = state if name is None else self._passed(*self._seat(name))
                self._step(state.with_check(ask_for(rulebook, text, state.player), Turn.SKILLED))
            case commands.SetPlayer(name):
                self._step(self._passed(*self._seat(name)))
            case commands.TakeTurn(name, text):
                if state.is_under_way:
                    raise Refused("A roll is half done. Wait until it is finished.")
                state = self._passed(*self._seat(name))
                self._step(state.with_check(ask_for(rulebook, text, state.player), Turn.CHOSEN) if text else state)
            case commands.AskFor(text, name):
                if state.is_under_way:
                    raise Refused("A roll is half done. Finish or cancel it at the tower.")
                state = self._passed(*self._seat(name)) if name else state
                self._step(state.one_off(rulebook.parse_plain(text)))
            case commands.ForgetPlayer(name):
                name = self._seat(name)[1]
                self._step((self._lent(state, "") if name == state.player else state).unseated(name))
            case commands.TypeFaces(values):
                self._step(state.typed(values))
            case commands.Confirm(die) | commands.Correct(die):
                value = command.value if isinstance(command, commands.Correct) else None
                roll_now, answer = fixed(state.roll or state.coming, die, value)
                self._step(state.showing(roll_now), answer)
            case commands.LeaveOut(die):
                self._step(state.without(die))
            case commands.AddAdvantage(advantage):
                if not (state.roll and state.roll.takes_advantage):
                    raise Refused("Advantage is added to a roll of one d20, once it has been thrown.")
                self._step(state.showing(state.roll.advantaged(advantage)))
            case commands.RememberFace():
                self._remember_face()
            case commands.Reread(kind, readings):
                # It is no step of its own: Undo takes it back with the face that was remembered.
                if shown := state.roll:
                    for picture, reading, confidence in readings:
                        shown = shown.reread(picture, kind, reading, confidence)
                    self._enter(state.showing(shown), Status.CORRECTED)
            case commands.Cancel():
                self._step(state.cancelled())
            case commands.Undo():
                self._undo()
            case commands.ApplyReminder(reminder):
                self._step(state.applied(reminder))
            case commands.DismissReminder(reminder):
                self._step(state.dismissed(reminder))
            case _:
                raise Refused("The table cannot do that now.")

    def start_afresh(self, state: State) -> None:
        """With no way back. What is in the roll log stands."""
        self._steps.clear()
        self.state = replace(state, counter=max(state.counter, self.state.counter))

    def reread_names(self) -> None:
        """They have been edited. A name that has gone leaves its dice, and a half-done roll keeps its own."""
        self.state = self._reread(self.state)
        for place, step in enumerate(list(self._steps)):
            self._steps[place] = step._replace(before=self._reread(step.before))

    def _reread(self, state: State) -> State:
        if not state.named:
            return state
        asked = skills.reread(self.rulebook, state.named, state.player)
        return state.asking(asked if asked and asked.preset else Asked(state.check))

    def reveal(self, record: RollRecord) -> None:
        """Announce a roll that was secret and, unless that would drop a half-done roll, put it on show.

        Nobody can unsee it, so Undo stops here.
        """
        roll = Roll.logged(record, self.state.counter + 1, self.rulebook)
        self._context.log.update(record)
        self.ledger.announce(roll, record)
        self.ledger.latest = roll
        state = self.state.revised(roll) if self.state.open_roll else self.state.showing(roll)
        for place in roll.picks:
            state = state.reminded(roll, place, already_picked=True)
        self.start_afresh(state)

    def say_need(self) -> None:
        if (roll := self.state.open_roll) and roll.needed:
            kinds = tuple(slot.kind for slot in roll.needed)
            why, headline = (roll.reroll, roll.progress.headline) if roll.reroll else ("missing", "")
            self.events.append(Need(kinds, why, roll.check.text, wording.prompt(roll), headline))

    def _remember_face(self) -> None:
        if not ((die := self.new_face) and (roll := self.state.roll)):
            raise Refused("Set the value of the die that shows that face first.")
        self.events.append(Remembered(die, others=tuple(roll.dice[place] for place in roll.only_read)))
        self._steps.append(_Step(self.state, remembered=die))
        self.state = self.state.showing(replace(roll, just_set=None))

    def _seat(self, name: str) -> tuple[State, str]:
        """The state with this player in it, and the name as the table spells it."""
        name = tidy_name(name)
        known = next((each for each in self.players if name_key(each) == name_key(name)), None)
        if known or not name:
            return self.state, known or ""
        if len(self.state.players) >= MAX_PLAYERS:
            raise Refused(f"{MAX_PLAYERS} players have been added already. Remove one, or name {name} in the settings.")
        return self.state.seated(name), name

    def _passed(self, state: State, name: str) -> State:
        """The turn passes, and the player's last check comes back, unless one has just been called or begun."""
        rulebook = self.rulebook
        if name == state.player:
            return state.with_player(name)
        if state.open_roll and state.open_roll.before_advantage:
            raise Refused("This roll is waiting for its second d20. Throw it, or cancel.")
        if state.open_roll and state.is_under_way:
            state = self._lent(state, name).showing(given_to(rulebook, state.open_roll, name))
            return state.with_player(name).noted()
        is_own = rulebook.is_own(state.preset, state.player)
        if state.turn is Turn.CALLED and not is_own:
            return replace(state.with_player(name), turn=Turn.CHOSEN if name else Turn.CALLED)
        if state.turn not in (Turn.ROLLED, Turn.NAMED):
            state = state.noted()
        asked = skills.returning(rulebook, state, name, self._context.settings.table.check)
        return state.with_check(asked, Turn.NAMED if name else Turn.ROLLED).with_player(name)

    def _lent(self, state: State, name: str) -> State:
        """With the check as it would have been, had it been asked of this player."""
        rulebook = self.rulebook
        if name == state.player or not any(rulebook.is_own(state.preset, each) for each in (state.player, name)):
            return state
        asked = asked_of(rulebook, state.named, state.player, name)
        return state.asking(asked or skills.returning(rulebook, state, name, self._context.settings.table.check))

    def _standing(self, roll: int, uid: str) -> RollRecord:
        record = self._context.log.find(roll, self.secret_of)
        if not record or record.system == TEST_THROW:
            raise Refused("There is no such roll.")
        if uid not in ("", record.uid):
            raise commands.MovedOn("The history has changed, and that number is now another roll's. Look again.")
        if record.status is not Status.STANDING:
            raise Refused("That roll has been undone or replaced. Look again.")
        if record.secret_of != self.secret_of:
            raise Refused("End the secret roll first.")
        if record.simulated != self._context.simulated:
            raise Refused("Only the demo can change a demo's roll, and it cannot change a real one.")
        return record

    def _take_up(self, record: RollRecord) -> Roll:
        """The roll on show if this is its record, and otherwise the logged roll."""
        if self.record and self.record.id == record.id:
            return self.state.settled_roll
        serial = self.ledger.serial_of(record.id)
        if serial is None:
            serial = self.state.counter + 1
            self.state, self.ledger.records[serial] = replace(self.state, counter=serial), record
        return Roll.logged(self.ledger.records[serial], serial, self.rulebook)

    def _revise(self, before: Roll, change: commands.Change) -> None:
        state, is_on_show = self.state, before is self.state.roll
        if isinstance(change, commands.SetPlayer):
            state, name = self._seat(change.name)
            change = replace(change, name=name)
        state, roll = revise(self.rulebook, state, before, change)
        lapsed = [each for each in before.reminders if not self._still_gives(each)]
        state = replace(state, reminders=tuple(each for each in state.reminders if each not in lapsed))
        if is_on_show and state.turn is Turn.ROLLED and state.player == before.player:
            state = self._turn_after(state, change)
        if roll == before and not is_on_show:
            return
        answer = fixed(before, change.die, change.value)[1] if isinstance(change, commands.Correct) else None
        self._step(state, answer, None if is_on_show else before)
        if not (is_on_show and roll.dice):
            self.ledger.follow(roll, Status.CORRECTED if roll.dice else Status.UNDONE, earlier=True)

    def _still_gives(self, reminder: Reminder) -> bool:
        """Since it was used, the roll that it came from may have been voided, or had its pick changed."""
        source = self.ledger.records.get(reminder.roll)
        picks = dict(enumerate(source.effects)) if source and source.status is Status.STANDING else {}
        return not source or picks.get(reminder.opportunity) is reminder.effect

    def _turn_after(self, state: State, change: commands.Change) -> State:
        """While it is still that roll's turn, the rolls to come are put right with it."""
        match change:
            # Advantage that was remembered late is for that roll alone.
            case commands.SetCheck(text) if not state.open_roll:
                return state.asking(ask_for(self.rulebook, text, state.player)).noted()
            case commands.SetPlayer(name):
                return replace(self._lent(state, name), player=name).noted()
        return state

    def _step(self, state: State, answer: RolledDie | None = None, earlier: Roll | None = None) -> None:
        if answer:
            self.events.append(Corrected(answer))
        was, roll = self.state.roll, state.roll
        if roll and roll.faces and not (was and was.faces and was.serial == roll.serial):
            state = state.rolled()
        if earlier or replace(state, turn=self.state.turn) != self.state:
            self._steps.append(_Step(self.state, answer, earlier))
        self._enter(state, Status.CORRECTED)
        if len(self.ledger.records) > 4 * UNDO_STEPS:
            self._forget_old_records()

    def _undo(self) -> None:
        if not self._steps:
            raise Refused("There is nothing to undo.")
        before, answer, earlier, remembered = self._steps.pop()
        if remembered:
            self.events.append(Remembered(remembered, undone=True))
        if answer:
            self.events.append(Corrected(answer, undone=True))
        roll = self.state.roll
        if roll and roll.serial > before.counter:
            self.ledger.withdraw(roll.serial, Status.UNDONE)
        if earlier:
            self.ledger.follow(earlier, Status.UNDONE, earlier=True)
            restored = self.ledger.records[earlier.serial]
            whose = f"{earlier.player}'s" if earlier.player else "an"
            self.remarks.append(f"Undid the edit to {whose} earlier roll. {restored.summary}")
        self._enter(replace(before, counter=self.state.counter), Status.UNDONE)

    def _enter(self, state: State, why: Status) -> None:
        was, self.state = self.state.roll, state
        if roll := state.roll:
            self.ledger.follow(roll, why)
            if not was or was.dice is not roll.dice or not roll.dice:
                self.say_need()

    def _forget_old_records(self) -> None:
        states = [self.state, *(step.before for step in self._steps)]
        rolls = [self.ledger.latest, *(state.roll for state in states), *(step.earlier for step in self._steps)]
        reminding = {each.roll for state in states for each in state.all_reminders}
        self.ledger.keep_only({roll.serial for roll in rolls if roll} | reminding)


def tidy_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if len(name) > MAX_NAME:
        raise Refused(f"A name has at most {MAX_NAME} characters.")
    if plain(name) != name:
        raise Refused("A name cannot hold control characters.")
    return name
