"""Convention mode: an attract screen, a short challenge for each visitor, and the day's figures."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from engine.kinds import Kind
from firmware.records.log.reader import Filter
from firmware.records.log.records import RollRecord, Source, Use
from firmware.records.log.schema import LogError
from firmware.settings.presets import ask_for
from firmware.table import wording
from firmware.table.commands import Cancel, Refused, StartTour
from firmware.table.context import Context
from firmware.table.events import Event, Result, Withdrawn
from firmware.table.game import Game
from firmware.table.menus import doubt_buttons, four
from firmware.table.roll import Roll
from firmware.table.tours import TOURS, Tour
from firmware.table.view import Bar, Choice, ConventionView, Phase, ResultView, View
from firmware.table.view_commands import ShowCode
from vision.die import Die

LESSON_SECONDS = 4
_LESSONS = [(tour, lesson) for tour in TOURS.values() for lesson in tour.lessons]
_TRY = [Choice(tour.button, StartTour(system)) for system, tour in TOURS.items()]


class Convention:
    def __init__(self, context: Context, game: Game) -> None:
        self._context = context
        self._game = game
        self.idle = True
        self._tour: Tour | None = None
        """None while idle, and while someone has set a check of their own."""
        self._chosen = False
        """The visitor picked the tour with a button."""
        self._earlier: set[int] = set()
        """The recent rolls from before this visitor's challenge."""
        self._touched = context.clock.monotonic()
        self._lesson = 0
        self._today = _Day(context)
        if game.state.open_roll or context.check:
            self.leave_tour()

    def start(self, system: str | None) -> None:
        if system is not None and system not in TOURS:
            raise Refused(f"There is a tour of {' and of '.join(TOURS)}, but none of that.")
        self.idle, self._tour, self._lesson = system is None, TOURS.get(system or ""), 0
        self._chosen = True
        self._earlier = {record.id for record in self._game.ledger.recent}
        state = replace(self._game.state.afresh(), player="")
        if asked := self._context.check:
            state = state.with_check(*ask_for(self._context.settings.rulebook, asked))
        self._game.start_afresh(state)
        self.touch()

    def leave_tour(self) -> None:
        self.idle, self._tour = False, None

    def expect(self, dice: Sequence[Die]) -> None:
        """A visitor who just throws needs no button: the dice pick the tour."""
        if self.idle and self._context.check:
            self.leave_tour()
        elif self.idle or (self._tour and (self._undecided or len(self._marks) >= len(self._tour.rounds))):
            self.start(max(TOURS, key=lambda system: self._fit(TOURS[system], dice)))
            self._chosen = False

    @property
    def _undecided(self) -> bool:
        """The tour was only a guess from dice of which none has counted."""
        roll = self._game.state.open_roll
        return not (self._chosen or self._marks or (roll and (roll.faces or any(die.slot for die in roll.unsure))))

    def _fit(self, tour: Tour, dice: Sequence[Die]) -> float:
        """The share of its first round's dice that have been thrown."""
        slots = self._context.settings.rulebook.parse(tour.rounds[0].check).slots({})
        return sum(any(die.kind is slot.kind for die in dice) for slot in slots) / len(slots)

    def touch(self) -> None:
        """Someone has done something. Their challenge moves on to its next round."""
        self._touched = self._context.clock.monotonic()
        if self._tour:
            check = self._context.settings.rulebook.parse(self._tour.rounds[self._round(self._tour)].check)
            self._game.state = replace(self._game.state, check=check, preset="")

    def tick(self) -> bool:
        """Returns whether the view has changed."""
        waited = self._context.clock.monotonic() - self._touched
        if not self.idle and waited >= self._context.settings.convention.idle_seconds:
            self.start(None)
        elif self.idle and (lesson := int(waited / LESSON_SECONDS) % len(_LESSONS)) != self._lesson:
            self._lesson = lesson
        else:
            return False
        return True

    def dress(self, view: View) -> View:
        if self.idle:
            return self._attract(view)
        marks, tour = self._marks, self._tour
        buttons = four(doubt_buttons(view), Choice("Start again", StartTour(None)))
        if not tour:
            cancel = [Choice("Cancel", Cancel())] if view.can_cancel else []
            buttons = four([*doubt_buttons(view), *cancel], buttons[-1])
            return replace(view, convention=self._today.figures("Have a go", ()), buttons=buttons)
        if len(marks) < len(tour.rounds):
            title, lines = tour.rounds[len(marks)].story, (tour.rule,)
        else:
            title, lines = f"You passed {sum(map(bool, marks))} of {len(tour.rounds)}", ("Thank you for playing!",)
            view, buttons = replace(view, prompt="Throw to play again", wanted=()), four(_TRY, buttons[-1])
        figures = replace(self._today.figures(title, lines), marks=(*marks, *[None] * (len(tour.rounds) - len(marks))))
        return replace(view, convention=figures, buttons=buttons)

    @property
    def _marks(self) -> list[bool | None]:
        return [record.success for record in reversed(self._game.ledger.recent) if record.id not in self._earlier]

    def _round(self, tour: Tour) -> int:
        return len(self._marks) % len(tour.rounds)

    def _attract(self, view: View) -> View:
        tour, lesson = _LESSONS[self._lesson]
        roll = Roll(0, self._context.settings.rulebook.parse(lesson.check)).typed(lesson.faces)
        dice = (replace(wording.die_view(roll, i), source=Source.READ, note="", values=()) for i in roll.shown)
        done, watch_code = roll.outcome, view.watch_code
        result = None
        if done:
            result = ResultView(
                0, lesson.check, "", done.headline, done.number, done.working, done.success, done.quality, done.notes
            )
            result = wording.example_view(result, done)
        return replace(
            view,
            phase=Phase.ATTRACT,
            check=wording.check_view(roll.check),
            prompt=f"{view.prompt if self._context.check else 'Throw a d12'} to play",
            wanted=(),
            dice=tuple(dice),
            opportunities=tuple(replace(each, effects=()) for each in wording.opportunity_views(roll)),
            again=wording.again_view(roll),
            result=result,
            convention=replace(self._today.figures(tour.title, lesson.lines), example=True),
            buttons=four(_TRY, Choice("Watch", ShowCode(watch_code)) if watch_code else Choice()),
        )

    def count(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Result) and event.record.replaces in self._earlier:
                self._earlier.add(event.record.id)
            if isinstance(event, Result | Withdrawn):
                self._today.count(event.record, 1 if isinstance(event, Result) else -1)

    def recount(self) -> None:
        self._today = _Day(self._context)


class _Day:
    """Today's standing rolls: read from the log once a day, then kept up to date."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._chains: Counter[int] = Counter()
        self._faces: Counter[int] = Counter()
        self._date = date.fromtimestamp(context.calendar.now())
        self._load()

    def count(self, record: RollRecord, step: int) -> None:
        if record.when.date() == self._date:
            self._chains[record.chain] += step
            for die in record.dice:
                self._faces[die.value] += step * (die.kind is Kind.D12 and die.use is Use.COUNTED)

    def figures(self, title: str, lines: tuple[str, ...]) -> ConventionView:
        if (today := date.fromtimestamp(self._context.calendar.now())) != self._date:
            self._date = today
            self._load()
        return ConventionView(
            title,
            lines,
            rolls_today=self._chains.total(),
            longest_chain=max(+self._chains, default=0),
            histogram=tuple(Bar(str(face), self._faces[face]) for face in Kind.D12.faces),
        )

    def _load(self) -> None:
        where, values = Filter(day=self._date, standing=True, simulated=self._context.simulated).sql()
        chains = f"SELECT chain, count(*) FROM rolls WHERE {where} GROUP BY chain"
        faces = f"""SELECT value, count(*) FROM rolls CROSS JOIN dice ON dice.roll = rolls.id
                    WHERE {where} AND kind = 'd12' AND use = 'counted' GROUP BY value"""
        with suppress(LogError), self._context.log.reader() as log:
            self._chains = Counter(dict(log.database.execute(chains, values).fetchall()))
            self._faces = Counter(dict(log.database.execute(faces, values).fetchall()))
