"""The mode for throwing one die many times, with the verdict after every throw."""

from dataclasses import dataclass, replace

from engine.check import MAX_DICE
from engine.free import Free
from firmware.records.fairness.report import Report
from firmware.records.fairness.tally import Tally, tallies
from firmware.records.log.numbering import Renumbering
from firmware.records.log.records import OTHER_DIE, TEST_THROW, RolledDie, RollRecord, Status, Use
from firmware.table.activity import Activity
from firmware.table.commands import Act, Begin, Refused
from firmware.table.context import Context
from firmware.table.reading import as_read
from firmware.table.view import Bar, Choice, DieView, Panel
from firmware.text.plurals import counted
from vision.taught.die import given_name
from vision.tracking import Throw

_UNDOS = 50


@dataclass(frozen=True)
class StartFairnessTest(Begin):
    resume: int | None = None
    """The test to go on with."""


class ThrowOneDie(Activity):
    """The first die that is read is the one under test. A test starts from zero, unless a person resumes one."""

    def __init__(self, context: Context, resume: int | None = None) -> None:
        self._context = context
        self._tally: Tally | None = None
        self._logged: list[RollRecord] = []
        self._unsure: list[RolledDie] = []
        self._last: tuple[DieView, ...] = ()
        self._warning = ""
        self._panel: Panel | None = None
        self.report: Report | None = None
        self._others: list[RolledDie] = []
        """The latest throws in a row that seemed to be of another die."""
        self._names: set[str] = set()
        """What the dice box has called the die under test."""
        self._is_resumed = False
        labels = [each.label for each in context.gallery.entries()]
        with context.log.reader() as log:
            tests = {each.test: each for each in tallies(log, labels=labels) if each.test and not each.forgotten}
        self._earlier = tests.get(resume or max(tests, default=0))
        if resume:
            self._resume()

    def panel(self) -> Panel:
        self._panel = self._panel or self._draw()
        return self._panel

    def on_throw(self, throw: Throw) -> None:
        self._panel, self._warning, self._last = None, "", ()
        if len(throw.dice) != 1:
            self._warning = "Throw one die at a time."
            return
        die = as_read(throw.dice[0], throw.image, self._context.gallery)
        if die.doubt:
            self._warning = f"Not counted: {die.doubt}. Throw it again."
        elif not self._tally:
            self._start(die)
        elif self._is_under_test(die, self._tally):
            self._others = []
        else:
            self._others.append(die)
            if self._was_misread(self._tally):
                return
            self._warning = f"That is not the {self._tally.die}, so it does not count."
            die = replace(die, use=Use.UNSURE, doubt=OTHER_DIE)
        if self._tally:
            self._count(self._tally, die)

    def act(self, action: str, value: object) -> None:
        self._panel, self._warning, self._last = None, "", ()
        if action == "done":
            self.done = True
        elif action == "resume" and not self._tally:
            self._resume()
        elif action != "undo":
            super().act(action, value)
        elif self._tally and self._logged:
            self._undo(self._tally)
        else:
            raise Refused("There is nothing to undo.")

    def renumber(self, renumbering: Renumbering) -> None:
        if self._tally and any(record.uid in renumbering.old for record in self._logged):
            self._tally.test = self._tally.test and renumbering.number(self._tally.test)

    def _resume(self) -> None:
        if not self._earlier:
            raise Refused("There is no such test to go on with.")
        self._tally, self.report, self._is_resumed = self._earlier, Report(self._earlier), True

    def _start(self, die: RolledDie) -> Tally:
        name = given_name(die.name)
        self._tally = Tally(die.kind, die.colour, name, (die.taught_id or "") if name else "")
        return self._tally

    def _is_under_test(self, die: RolledDie, tally: Tally) -> bool:
        """Lenient, since turning away the faces that look a little different would itself bias the count."""
        if die.kind is not tally.kind or (tally.name and given_name(die.name) not in (None, tally.name)):
            return False
        return die.name in {tally.name, *self._names} - {None} or tally.colour in {die.colour, *die.could_be}

    def _was_misread(self, tally: Tally) -> bool:
        """If two throws in a row agree with each other and not with the only one before, the test is theirs."""
        if self._is_resumed or tally.faces.total() != 1 or len(self._others) != 2:
            return False
        first, second = self._others
        if not self._is_under_test(second, Tally(first.kind, first.colour, given_name(first.name))):
            return False
        self._undo(tally)
        tally = self._start(first)
        self._count(tally, first)
        self._count(tally, second)
        self._warning = f"The first throw seemed to be of another die, so this is now a test of the {tally.die}."
        return True

    def _undo(self, tally: Tally) -> None:
        record = self._logged.pop()
        self._context.log.update(replace(record, status=Status.UNDONE))
        for die in record.dice:
            tally.add(die, -1)
        self.report = Report(tally)
        if not tally.faces.total():  # The next throw says afresh which die it is.
            self._tally, self.report, self._unsure, self._others, self._names = None, None, [], [], set()

    def _count(self, tally: Tally, seen: RolledDie) -> None:
        die = replace(seen, kind=tally.kind, value=seen.value if seen.kind is tally.kind else tally.kind.faces[0])
        die = replace(die, use=Use.UNSURE if die.doubt else Use.COUNTED, colour=tally.colour or die.colour)
        if tally.name or given_name(die.name):
            die = replace(die, name=tally.name, taught_id=tally.taught_id or None)
        tally.add(die)
        self.report = Report(tally)
        self._last = (DieView(seen.kind, seen.value, seen.face, die.use, colour=seen.colour, picture=seen.picture),)
        if not die.doubt:
            self._names |= {seen.name} if seen.name else set()
            self._log(tally, die)
        elif len(self._unsure) < MAX_DICE:
            self._unsure.append(die)

    def _log(self, tally: Tally, die: RolledDie) -> None:
        """As in play, the throws that could not be read are logged with the one that settles the roll."""
        context, outcome = self._context, Free().resolve([die.value])
        roll = context.log.next_id()
        time, evening = context.calendar.stamp(roll)
        tally.test = tally.test or roll
        record = RollRecord(
            id=roll,
            time=time,
            evening=evening,
            test=tally.test,
            check=Free().text,
            system=TEST_THROW,
            player="",
            outcome=dict(outcome.data),
            headline="Test throw",
            number=outcome.number,
            working=outcome.working,
            simulated=context.simulated,
            dice=(*self._unsure, die),
        )
        context.log.add(record)
        context.log.keep_informed(self)
        self._unsure, self._logged = [], [*self._logged[-_UNDOS:], record]

    def _draw(self) -> Panel:
        warnings = (self._warning,) if self._warning else ()
        buttons = (Choice("Undo", Act("undo")) if self._logged else Choice(), Choice("Done", Act("done")))
        if not (report := self.report):
            how = "Throw one die" if self._context.has_camera else "Throw one die and take its photo"
            lines: tuple[str, ...] = (f"{how}, again and again.",)
            if earlier := self._earlier:
                lines += (f"Or resume {earlier.title}: {counted(earlier.faces.total(), 'throw')}.",)
                buttons = (Choice("Resume", Act("resume")), buttons[1])
            return Panel("fairness", "Is this die fair?", lines, warnings, buttons=buttons, photo=True)
        tally = report.tally
        unreadable = f", {tally.unreadable:,} unreadable" if tally.unreadable else ""
        return Panel(
            "fairness",
            f"Is it fair? {tally.die}",
            (counted(report.throws, "throw") + unreadable, report.text),
            warnings,
            None if report.is_withheld else report.throws / (report.throws + (report.more_throws or 0)),
            tuple(Bar(tally.kind.printed(face.value), face.times) for face in report.faces),
            self._last,
            buttons=buttons,
            photo=True,
        )
