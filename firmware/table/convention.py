"""Convention mode: an attract screen, a short challenge for each visitor, and the day's figures."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from engine.kinds import Kind
from firmware.records.log.numbering import Renumbering
from firmware.records.log.reader import Filter
from firmware.records.log.records import RollRecord, Source, Use
from firmware.records.log.schema import LogError
from firmware.settings.presets import Asked, ask_for
from firmware.table import wording
from firmware.table.commands import Cancel, Refused, StartTour
from firmware.table.context import Context
from firmware.table.events import Event, Result, Withdrawn
from firmware.table.game import Game
from firmware.table.leaderboard import Leaderboard, points
from firmware.table.menus import doubt_buttons, four
from firmware.table.roll import Roll
from firmware.table.tours import POCKET_RULES, Tour, tours_of
from firmware.table.view import Bar, Choice, Code, ConventionView, Phase, ResultView, View
from firmware.table.view_commands import ShowCode
from vision.die import Die

LESSON_SECONDS = 4
LAST_ROLL_SECONDS = 3
"""How long a challenge's last result is on show before the scores."""


class Convention:
    def __init__(self, context: Context, game: Game) -> None:
        self._context = context
        self._game = game
        self.idle = True
        self.starts = 0
        """Rises with each new visitor."""
        self._booth = context.settings.convention
        self._tours = tours_of(self._booth)
        self._lessons = [(system, lesson) for system, tour in self._tours.items() for lesson in tour.lessons]
        self._try = [Choice(tour.button, StartTour(system)) for system, tour in self._tours.items()]
        self._system: str | None = None
        """None while idle, and while someone has set a check of their own."""
        self._chosen = False
        """The visitor picked the tour with a button."""
        self._earlier: set[int] = set()
        """The recent rolls from before this visitor's challenge."""
        self._touched = context.clock.monotonic()
        self._lesson = 0
        self._today = _Day(context)
        self._board = Leaderboard(context)
        self._visitor: int | None = None
        """Their number on the leaderboard, once they have finished."""
        self._shows_scores = False
        context.log.keep_informed(self)
        if game.state.open_roll or context.check:
            self.leave_tour()

    @property
    def _tour(self) -> Tour | None:
        return self._tours.get(self._system or "")

    def start(self, system: str | None) -> None:
        if system is not None and system not in self._tours:
            raise Refused(f"There is a tour of {' and of '.join(self._tours)}, but none of that.")
        self.idle, self._system, self._lesson = system is None, system, 0
        self._visitor, self._shows_scores = None, False
        self._chosen, self.starts = True, self.starts + 1
        self._earlier = {record.id for record in self._game.ledger.recent}
        state = replace(self._game.state.afresh(), player="")
        if asked := self._context.check:
            state = state.with_check(ask_for(self._context.rulebook, asked))
        self._game.start_afresh(state)
        self.touch()

    def leave_tour(self) -> None:
        self.idle, self._system = False, None

    def expect(self, dice: Sequence[Die]) -> None:
        """A visitor who just throws needs no button: the dice pick the tour."""
        if self.idle and self._context.check:
            self.leave_tour()
        elif self.idle or (self._tour and (self._undecided or self._finished)):
            self.start(max(self._tours, key=lambda system: self._fit(self._tours[system], dice)))
            self._chosen = False

    @property
    def _undecided(self) -> bool:
        """The tour was only a guess from dice of which none has counted."""
        return not (self._chosen or self._records or self._game.state.is_under_way)

    def _fit(self, tour: Tour, dice: Sequence[Die]) -> tuple[float, bool]:
        """The share of its first round's dice that have been thrown, and whether there are no others."""
        slots, spare = self._context.rulebook.parse(tour.rounds[0].check).slots({}), list(dice)
        for slot in sorted(slots, key=lambda slot: slot.open):
            if fitting := [die for die in spare if slot.taking(die.kind)]:
                spare.remove(fitting[0])
        return (len(dice) - len(spare)) / len(slots), not spare

    def touch(self) -> None:
        """Someone has done something. Their challenge moves on to its next round."""
        self._touched = self._context.clock.monotonic()
        self._shows_scores &= self._finished
        if tour := self._tour:
            check = self._context.rulebook.parse(tour.rounds[len(self._records) % len(tour.rounds)].check)
            self._game.state = self._game.state.asking(Asked(check))

    def tick(self) -> bool:
        """Returns whether the view has changed."""
        waited = self._context.clock.monotonic() - self._touched
        if not self.idle and waited >= self._booth.idle_seconds:
            self.start(None)
        elif self.idle and (lesson := int(waited / LESSON_SECONDS) % len(self._lessons)) != self._lesson:
            self._lesson = lesson
        elif waited >= LAST_ROLL_SECONDS and not self._shows_scores and self._finished:
            self._shows_scores = True
        else:
            return False
        return True

    def dress(self, view: View) -> View:
        if self.idle:
            return self._attract(view)
        buttons = four(doubt_buttons(view), Choice("Start again", StartTour(None)))
        if not (tour := self._tour):
            cancel = [Choice("Cancel", Cancel())] if view.can_cancel else []
            buttons = four([*doubt_buttons(view), *cancel], buttons[-1])
            return replace(view, convention=self._today.figures(self._booth.title or "Have a go", ()), buttons=buttons)
        records = self._records
        marks = (*(record.success for record in records), *[None] * (len(tour.rounds) - len(records)))
        score, (leaders, played) = sum(map(points, records)), self._board.leaders(str(self._system), self._visitor)
        if not self._finished:
            figures = self._today.figures(tour.rounds[len(records)].story, (tour.rule,))
        else:
            places = [f"Number {each.place} of {played} today." for each in leaders if each.current]
            figures = self._today.figures(
                f"You scored {score}", (f"Passed {sum(map(bool, marks))} of {len(marks)}.", *places)
            )
            code = self._rules_code(view)
            figures = replace(figures, take_home=code if self._shows_scores else None)
            view = replace(view, prompt="Throw to play again", wanted=(), prospects=())
            buttons = four([*self._try, Choice("Rules", ShowCode(code))], buttons[-1])
        return replace(view, convention=replace(figures, marks=marks, score=score, leaders=leaders), buttons=buttons)

    def _rules_code(self, view: View) -> Code:
        """With sharing off no visitor can reach the tower's page, so the code holds the rules themselves."""
        url = self._booth.rules_url or (f"{view.watch_code.url}rules" if view.watch_code else "")
        return Code("Take the rules home", url or POCKET_RULES, url or "Scan it with your camera")

    @property
    def _records(self) -> list[RollRecord]:
        """Of this visitor's challenge, in order."""
        records = [record for record in reversed(self._game.ledger.recent) if record.id not in self._earlier]
        return records[: len(self._tour.rounds)] if self._tour else []

    @property
    def _finished(self) -> bool:
        return bool(self._tour and len(self._records) == len(self._tour.rounds))

    def _attract(self, view: View) -> View:
        system, lesson = self._lessons[self._lesson]
        name, title = self._tours[system].title, self._booth.title
        figures = (
            self._today.figures(title, (f"{name}:", *lesson.lines))
            if title
            else self._today.figures(name, lesson.lines)
        )
        roll = Roll(0, self._context.rulebook.parse(lesson.check)).typed(lesson.faces)
        dice = (replace(wording.die_view(roll, i), source=Source.READ, note="", values=()) for i in roll.shown)
        first = "Throw a d12" if "d11" in self._tours else "Throw two dice"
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
            prompt=f"{view.prompt if self._context.check else first} to play",
            wanted=(),
            dice=tuple(dice),
            opportunities=tuple(replace(each, effects=()) for each in wording.opportunity_views(roll)),
            again=wording.again_view(roll),
            result=result,
            convention=replace(figures, example=True, leaders=self._board.leaders(system)[0]),
            buttons=four(self._try, Choice("Watch", ShowCode(watch_code)) if watch_code else Choice()),
        )

    def count(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Result) and event.record.replaces in self._earlier:
                self._earlier.add(event.record.id)
            if isinstance(event, Result | Withdrawn):
                self._today.count(event.record, 1 if isinstance(event, Result) else -1)
                self._board.follow(event.record, stands=isinstance(event, Result))
        if self._system and self._finished:
            self._visitor = self._board.enter(self._visitor, self._system, self._game.state.player, self._records)

    def renumber(self, renumbering: Renumbering) -> None:
        self._earlier = set(map(renumbering.number, self._earlier))

    def recount(self) -> None:
        self._today, self._board = _Day(self._context), Leaderboard(self._context)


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
