"""The mode for throwing one die many times, with the verdict after every throw."""

from dataclasses import dataclass, replace

from engine.check import MAX_DICE
from engine.free import Free
from firmware.records.fairness.report import Report
from firmware.records.fairness.tally import Tally, tallies
from firmware.records.log.numbering import Renumbering
from firmware.records.log.records import TEST_THROW, RolledDie, RollRecord, Status, Use
from firmware.table.activity import Activity
from firmware.table.commands import Act, Begin, Refused
from firmware.table.context import Context
from firmware.table.pictures import picture_of
from firmware.table.reading import taught_id, without_set_name
from firmware.table.view import Bar, Choice, DieView, Panel
from firmware.text.plurals import counted
from vision.die import Die, Doubt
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
        taught = {die.name: die.id for die in context.gallery.dice()}
        with context.log.reader() as log:
            tests = {each.test: each for each in tallies(log, taught=taught) if each.test and not each.forgotten}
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
        die = without_set_name(throw.dice[0], self._context.gallery)
        if not self._tally and die.sure:
            self._tally = Tally(die.kind, die.colour, die.name, taught_id(self._context.gallery, die) or "")
        tally = self._tally
        if tally and die.sure and not _may_be(die, tally):
            self._warning = f"That is not the {tally.die}, so it does not count."
            return
        if tally and die.sure and die.name != tally.name:
            # It is reported with the unreadable throws, since to turn away one face would bias the count.
            die = replace(die, doubt=Doubt.UNREADABLE)
            self._warning = f"That was not recognised as {tally.die}, so it does not count."
        elif not die.sure:
            self._warning = f"Not counted: {die.doubt}. Throw it again."
        if tally and (die.sure or len(self._unsure) < MAX_DICE):
            self._count(tally, die, picture_of(throw.image, die.box))

    def act(self, action: str, value: object) -> None:
        self._panel, self._warning, self._last = None, "", ()
        if action == "done":
            self.done = True
        elif action == "resume" and not self._tally:
            self._resume()
        elif action != "undo":
            super().act(action, value)
        elif self._tally and self._logged:
            record = self._logged.pop()
            self._context.log.update(replace(record, status=Status.UNDONE))
            for die in record.dice:
                self._tally.add(die, -1)
            self.report = Report(self._tally)
        else:
            raise Refused("There is nothing to undo.")

    def renumber(self, renumbering: Renumbering) -> None:
        if self._tally and any(record.uid in renumbering.old for record in self._logged):
            self._tally.test = self._tally.test and renumbering.number(self._tally.test)

    def _resume(self) -> None:
        if not self._earlier:
            raise Refused("There is no such test to go on with.")
        self._tally, self.report = self._earlier, Report(self._earlier)

    def _count(self, tally: Tally, die: Die, picture: bytes) -> None:
        rolled = RolledDie(
            tally.kind,
            die.value if die.kind is tally.kind else tally.kind.faces[0],
            use=Use.COUNTED if die.sure else Use.UNSURE,
            read_as=die.value,
            confidence=die.confidence,
            colour=tally.colour or die.colour,
            name=tally.name,
            doubt=die.doubt,
            taught_id=tally.taught_id or None,
            picture=picture,
        )
        tally.add(rolled)
        self.report = Report(tally)
        self._last = (DieView(rolled.kind, rolled.value, rolled.face, rolled.use, colour=die.colour, picture=picture),)
        if die.sure:
            self._log(tally, rolled)
        else:
            self._unsure.append(rolled)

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
            lines: tuple[str, ...] = ("Throw one die, again and again.",)
            if earlier := self._earlier:
                lines += (f"Or resume {earlier.title}: {counted(earlier.faces.total(), 'throw')}.",)
                buttons = (Choice("Resume", Act("resume")), buttons[1])
            return Panel("fairness", "Is this die fair?", lines, warnings, buttons=buttons)
        tally = report.tally
        unreadable = f", {tally.unreadable:,} unreadable" if tally.unreadable else ""
        return Panel(
            "fairness",
            f"Is it fair? {tally.die}",
            (counted(report.throws, "throw") + unreadable, report.text),
            warnings,
            report.throws / (report.throws + (report.more_throws or 0)),
            tuple(Bar(tally.kind.printed(face.value), face.times) for face in report.faces),
            self._last,
            buttons=buttons,
        )


def _may_be(die: Die, tally: Tally) -> bool:
    """Lenient about colour, since turning away the faces that look a little different would itself bias the count."""
    if die.name:
        return die.name == tally.name
    return die.kind is tally.kind and tally.colour in {die.colour, *die.could_be}
