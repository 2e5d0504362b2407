"""Applies throws and commands to the state of play, keeps the undo history, and collects events for the outputs."""

from collections import deque
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from engine.auto import LAPSE_SECONDS
from engine.dice_key import DiceKey
from engine.rulebook import Rulebook
from engine.text import CheckError
from firmware.records.log.records import TEST_THROW, RolledDie, RollRecord, Status
from firmware.records.log.schema import BREAK_SECONDS
from firmware.settings import Settings
from firmware.settings.presets import ask_for
from firmware.table import commands, wording
from firmware.table.claims import claimed
from firmware.table.commands import Command, Refused
from firmware.table.context import Context
from firmware.table.disputes import Dispute
from firmware.table.events import Ask, Corrected, Event, Need, Thrown
from firmware.table.ledger import Ledger
from firmware.table.reading import as_read
from firmware.table.revising import fixed, revise
from firmware.table.roll import Reminder, Roll
from firmware.table.state import State, Turn
from firmware.table.throwing import Question, Throwing
from firmware.table.turn_taking import TurnTaking
from firmware.table.view import AskView
from vision.die import Die
from vision.tracking import Throw

UNDO_STEPS = 100
RECENT_ROLLS = 10


class _Step(NamedTuple):
    """One entry of the undo history: the state before a move, and anything else that Undo must take back."""

    before: State
    answer: RolledDie | None = None
    earlier: Roll | None = None
    """A roll that was not on show, as it was before this step changed it."""
    dice: Settings | None = None
    """Whose dice were whose, if this step changed that."""


class Game:
    """One line of play. Open play is a `Game`, and a secret roll is another, whose events are thrown away."""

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
        self.turns = TurnTaking(context)
        self.throwing = Throwing(context, self.turns)
        self._dispute: Dispute | None = None
        self.last_die_at = context.clock.monotonic()
        """When the dice of the roll on show last changed."""

    @property
    def rulebook(self) -> Rulebook:
        return self._context.rulebook

    @property
    def wanted(self) -> int | None:
        """How many dice the tracker should expect. None, for any number, once a half-done roll has waited long."""
        return None if self.is_overdue else len(self.state.coming.needed) or None

    @property
    def is_overdue(self) -> bool:
        """A roll has been half done for so long that people may have forgotten it."""
        return bool(self.state.open_roll and self.state.open_roll.faces) and self._waited >= LAPSE_SECONDS

    @property
    def _waited(self) -> float:
        return self._context.clock.monotonic() - self.last_die_at

    @property
    def dice_key(self) -> DiceKey:
        return self._context.dice_key

    @property
    def dispute(self) -> Dispute | None:
        return self._dispute if self._dispute and self._dispute.roll == self.state.roll else None

    @property
    def question(self) -> Question | None:
        dispute = self.dispute
        return dispute.question(self.state, self.throwing) if dispute else self.throwing.question(self.state)

    @property
    def asks(self) -> list[AskView]:
        question = self.question
        return wording.asks(self.state.open_roll, question.text if question else "")

    @property
    def turn(self) -> tuple[str, str, str]:
        """Who is to roll, and what: the table's check, and the one-off that may be open in its place."""
        state, coming = self.state, self.state.coming
        return state.player, state.asked.text, coming.called or coming.asked.text

    @property
    def can_undo(self) -> bool:
        return bool(self._steps)

    @property
    def undoes_edit(self) -> bool:
        """The last step changed a roll that is not on show."""
        return bool(self._steps and self._steps[-1].earlier)

    @property
    def record(self) -> RollRecord | None:
        """The roll log's record of the result on show, if there is one."""
        roll = self.state.roll
        return self.ledger.records.get(roll.serial) if roll and roll.outcome else None

    @property
    def players(self) -> tuple[str, ...]:
        return self.turns.players(self.state)

    def take(self, throw: Throw) -> None:
        self.tick()
        before = self.state
        if (offer := self.dispute) and offer.is_only_an_offer:
            before = offer.state_before(before)

        def read(dice: tuple[Die, ...]) -> list[RolledDie]:
            return [as_read(die, throw.image, self._context.gallery, before.coming.wants_fudge) for die in dice]

        dice = read(throw.dice)
        self.events.append(Thrown(throw.id, throw.frame, throw.dice, tuple(dice)))
        place = len(self.events)
        if before.coming.faces and self.throwing.starts_afresh(before, dice) and not before.coming.before_advantage:
            self.remarks.append(f"{wording.half_done(before.coming)} made way for a new one. Undo brings it back.")
        self._step(self.throwing.thrown(before, dice))
        if throw.answers and (roll := self.state.open_roll):
            self._dispute = Dispute(before, roll, dice, list(map(read, throw.answers)))
        self.events[place:place] = [Ask(throw.id, ask.reason, ask.text) for ask in self.asks]

    def tick(self) -> bool:
        """Drops a half-done roll that has waited too long, and returns whether it did.

        Under `auto` that is soon if any next die would complete it. Any other waits until the evening is over.
        """
        if not (self.is_overdue and (roll := self.state.open_roll)):
            return False
        takes_any_die = (roll.inferred_from or roll.undecided) and roll.needed and not roll.reroll
        if not ((takes_any_die and not roll.before_advantage) or self._waited > BREAK_SECONDS):
            return False
        self.remarks.append(f"{wording.half_done(roll)} waited too long, and has lapsed. Undo brings it back.")
        self._step(self.state.cancelled())
        return True

    def obey(self, command: Command) -> None:
        state, rulebook, turns = self.state, self.rulebook, self.turns
        match command:
            case commands.OnRoll(roll, change, uid):
                self._revise(self._take_up(self._standing(roll, uid)), change)
            case commands.SetCheck(amend=True) | commands.SetPlayer(amend=True) | commands.Void():
                self._revise(state.settled_roll, command)
            case commands.PickEffect() | commands.AddDetail() | commands.ApplyEffect():
                self._revise(state.settled_roll, command)
            case commands.Correct() if state.roll and state.roll.outcome:
                self._revise(state.roll, command)
            case commands.SetCheck(text):
                self._step(self._carrying_dice(state.with_check(ask_for(rulebook, text, state.player))))
            case commands.ShowSkills():
                self._step(state.with_check(state.asked, Turn.NAMED))
            case commands.PickSkill(text, name):
                state = state if name is None else turns.passed(state, name)
                self._step(state.with_check(ask_for(rulebook, text, state.player), Turn.SKILLED))
            case commands.SetPlayer(name):
                self._step(turns.passed(state, name))
            case commands.TakeTurn(name, text, same_check):
                if state.is_under_way:
                    raise Refused("A roll is half done. Wait until it is finished.")
                state = turns.passed_with_check(state, name) if same_check and not text else turns.passed(state, name)
                if text:
                    state = self._carrying_dice(state.with_check(ask_for(rulebook, text, state.player), Turn.CHOSEN))
                self._step(state)
            case commands.AskFor(text, name):
                if state.is_under_way:
                    raise Refused("A roll is half done. Finish or cancel it at the tower.")
                self._step((turns.passed(state, name) if name else state).one_off(rulebook.parse_plain(text)))
            case commands.ForgetPlayer(name):
                self._step(turns.forgotten(state, name))
            case commands.TypeFaces(values):
                self._step(state.typed(values))
            case commands.Confirm(die) | commands.Correct(die):
                value = command.value if isinstance(command, commands.Correct) else None
                roll_now, answer = fixed(state.roll or state.coming, die, value)
                self._step(self.throwing.settled(state, roll_now), answer)
            case commands.LeaveOut(die):
                self._step(state.without(die, self.dice_key))
            case commands.AnswerAsk(option):
                self._step(self._answered(option))
            case commands.ClaimDice(name):
                self._claim(name)
            case commands.AddAdvantage(advantage):
                if not (state.roll and state.roll.takes_advantage):
                    raise Refused("Advantage is added to a roll of one d20, once it has been thrown.")
                self._step(state.showing(state.roll.advantaged(advantage)))
            case commands.RememberFace():
                self.remarks.append("The tower learns from every answer, so there is no need to say so.")
            case commands.Reread():
                self._reread(command)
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
        """Sets the state, and clears the undo history. Rolls in the log are not changed."""
        self._steps.clear()
        self._dispute = None
        self.state = replace(state, counter=max(state.counter, self.state.counter))

    def reread_names(self) -> None:
        """Parses the current check again, after presets or characters were edited. A half-done roll keeps its dice."""
        self.state = self.turns.reread(self.state)
        for place, step in enumerate(list(self._steps)):
            self._steps[place] = step._replace(before=self.turns.reread(step.before))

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
        """Adds a `Need` event, if the open roll is still waiting for dice."""
        if (roll := self.state.open_roll) and roll.needed:
            kinds = tuple(slot.kind for slot in roll.needed)
            why, headline = (roll.reroll, roll.progress.headline) if roll.reroll else ("missing", "")
            self.events.append(Need(kinds, why, roll.check.text, wording.prompt(roll), headline))

    def _answered(self, option: int) -> State:
        question = self.question
        if not (question and 0 <= option < len(question.options)):
            raise Refused("The tower is not asking that now.")
        after = question.options[option].move()
        return after.showing(replace(after.roll, answered=True)) if after.roll and not self.dispute else after

    def _reread(self, command: commands.Reread) -> None:
        """It is no step of its own: Undo takes it back with the answer. After any other move it comes too late."""
        if (roll := self.state.open_roll) and self._steps and self._steps[-1].answer == command.answer:
            for die, confidence in command.dice:
                roll = roll.reread(die, command.answer, confidence)
            self._enter(self.throwing.decided(self.throwing.settled(self.state, roll)), Status.CORRECTED)

    def _carrying_dice(self, state: State) -> State:
        """Gives a newly set check the dice that were just thrown, unless they have lain long or are another's."""
        is_theirs = self._waited < LAPSE_SECONDS and state.player == self.state.player
        return self.throwing.carried_over(self.state, state) if is_theirs else state

    def _claim(self, name: str | None) -> None:
        before, names = self.state, self._context.names
        if self.secret_of:
            raise Refused("End the secret roll first.")
        if name is not None and not (name := self.turns.seat(before, name)[1]):
            raise Refused("Say whose dice they are.")
        was = names.settings
        settings, said = claimed(was, self.dice_key, self._context.gallery, before.roll, name)
        names.save_dice(settings)
        self.remarks.append(said)
        # The dice are theirs even if this roll cannot be, as when it used a skill that they lack.
        with suppress(Refused, CheckError):
            self.obey(commands.SetPlayer(name, amend=not before.open_roll)) if name else self._step(before)
        if self._steps and self._steps[-1].before is before:
            self._steps.pop()
        self._steps.append(_Step(before, dice=was))

    def _standing(self, roll: int, uid: str) -> RollRecord:
        """Returns the record with this id, or raises `Refused` if this game may not change it."""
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
        """Returns the `Roll` for a record: the one on show if that is it, or else one rebuilt from the log."""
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
            state, name = self.turns.seat(state, change.name)
            change = replace(change, name=name)
        state, roll = revise(self.rulebook, state, before, change)
        lapsed = [each for each in before.reminders if not self._still_gives(each)]
        state = replace(state, reminders=tuple(each for each in state.reminders if each not in lapsed))
        if is_on_show and state.turn is Turn.ROLLED and state.player == before.player:
            state = self.turns.after_revising(state, change)
        if roll == before and not is_on_show:
            return
        answer = fixed(before, change.die, change.value)[1] if isinstance(change, commands.Correct) else None
        self._step(state, answer, None if is_on_show else before)
        if not (is_on_show and roll.dice):
            self.ledger.follow(roll, Status.CORRECTED if roll.dice else Status.UNDONE, earlier=True)

    def _still_gives(self, reminder: Reminder) -> bool:
        """Returns False if the roll that gave this reminder has since been voided, or had its effect changed."""
        source = self.ledger.records.get(reminder.roll)
        picks = dict(enumerate(source.effects)) if source and source.status is Status.STANDING else {}
        return not source or picks.get(reminder.opportunity) is reminder.effect

    def _step(self, state: State, answer: RolledDie | None = None, earlier: Roll | None = None) -> None:
        """Makes a move that Undo can take back. `earlier` is the old form of a roll that was edited in the history."""
        if answer:
            others = state.open_roll.unsure if state.open_roll and not earlier else []
            self.events.append(Corrected(answer, others=tuple(die for die in others if die.shows_a_face)))
        state = self.throwing.decided(state)
        was, roll = self.state.roll, state.roll
        if roll and roll.outcome and roll.serial not in self.ledger.records:
            state = replace(state, set_by_hand=False)
        if roll and roll.faces and not (was and was.faces and was.serial == roll.serial):
            state = state.rolled()
        if earlier or replace(state, turn=self.state.turn, set_by_hand=self.state.set_by_hand) != self.state:
            self._steps.append(_Step(self.state, answer, earlier))
        self._enter(state, Status.CORRECTED)
        if len(self.ledger.records) > 4 * UNDO_STEPS:
            self._forget_old_records()

    def _undo(self) -> None:
        if not self._steps:
            raise Refused("There is nothing to undo.")
        before, answer, earlier, dice = self._steps[-1]
        if dice:
            self._context.names.save_dice(dice)
            self.remarks.append("The tower has forgotten whose those dice are.")
        self._steps.pop()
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
        """Makes this the current state, and has the ledger store or withdraw its roll to match."""
        was, self.state = self.state.roll, state
        if roll := state.roll:
            self.ledger.follow(roll, why)
            if not was or was.dice is not roll.dice or not roll.dice:
                self.last_die_at = self._context.clock.monotonic()
                self.say_need()

    def _forget_old_records(self) -> None:
        states = [self.state, *(step.before for step in self._steps)]
        rolls = [self.ledger.latest, *(state.roll for state in states), *(step.earlier for step in self._steps)]
        reminding = {each.roll for state in states for each in state.all_reminders}
        self.ledger.keep_only({roll.serial for roll in rolls if roll} | reminding)
