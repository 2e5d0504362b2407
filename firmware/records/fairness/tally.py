"""Counts each die's raw faces in the roll log, and the throws that may have been lost to it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from engine.kinds import Colour, Kind
from engine.slots import FUDGE_KEY
from firmware.records.log.reader import Filter, LogReader
from firmware.records.log.records import OTHER_DIE, RolledDie, Source, Use, name_key
from vision.die import Doubt
from vision.taught.die import Label, is_numbered

_FOULS = (Doubt.COCKED, Doubt.STACKED, Doubt.COVERED, Doubt.CUT_OFF)


@dataclass(eq=False)
class Tally:
    """The throws of a die with a name, of one test, or of the other dice of one kind and colour in play."""

    kind: Kind
    colour: Colour | None = None
    name: str | None = None
    taught_id: str = ""
    test: int | None = None
    forgotten: bool = False
    faces: Counter[int] = field(default_factory=Counter)
    unreadable: int = 0
    fouls: int = 0
    """Of the unreadable throws, those that did not lie fairly."""
    strays: int = 0
    """Throws with no value that were put down to another die, and may be this one's."""
    elsewhere: Counter[int] = field(default_factory=Counter)
    """The same for throws that were read."""

    @property
    def die(self) -> str:
        if self.name:
            return f"{self.name} (forgotten)" if self.forgotten else self.name
        return f"{self.colour} {self.kind.words}" if self.colour else f"{self.kind.words}, any colour"

    @property
    def title(self) -> str:
        return f"{self.die}, test {self.test}" if self.test else self.die

    @property
    def pooled(self) -> bool:
        return not (self.name or self.test)

    @property
    def is_whole(self) -> bool:
        """It has shown every face."""
        return all(self.faces[value] for value in self.kind.faces)

    def add(self, die: RolledDie, times: int = 1) -> None:
        if die.doubt == OTHER_DIE:
            self.strays += times
        elif die.use is Use.UNSURE:
            self.unreadable += times
            self.fouls += times * (die.doubt in _FOULS)
        else:
            self.faces[die.value] += times


def tallies(
    log: LogReader,
    which: Filter | None = None,
    name: str | None = None,
    kind: Kind | None = None,
    colour: Colour | None = None,
    labels: Sequence[Label] = (),
) -> list[Tally]:
    """Most thrown first. A kind with no colour pools every unnamed die of that kind.

    `labels` are those of the dice in the box. A name finds that die alone, with all of its throws.
    """
    where, values = replace(which or Filter(), standing=True, simulated=False, test_throws=True).sql()
    query = f"""
        SELECT evening, test, kind, value, use, iif(use = '{Use.UNSURE}', doubt, NULL), colour, name,
            coalesce(taught_id, ''), count(*)
        FROM dice JOIN rolls ON rolls.id = dice.roll WHERE {where} AND source != ? AND slot NOT LIKE '%{FUDGE_KEY}'
        GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9 ORDER BY max(roll)
    """
    known, found = Known(labels), dict[tuple[object, ...], Tally]()
    evenings: dict[int, list[tuple[Tally, RolledDie, int]]] = defaultdict(list)
    for evening, test, *row, times in log.database.execute(query, [*values, Source.TYPED]):
        die = RolledDie(Kind(row[0]), row[1], use=Use(row[2]), doubt=row[3], colour=row[4] and Colour(row[4]))
        own = known.tally_for(replace(die, name=row[5], taught_id=row[6]), name, any_colour=bool(kind and not colour))
        if test and name is None:
            found.setdefault((test,), replace(own, colour=die.colour, test=test, faces=Counter())).add(die, times)
        if own.name or not test:
            key = own.kind, None if own.name else own.colour, name_key(own.name or ""), own.taught_id
            (tally := found.setdefault(key, own)).add(die, times)
            evenings[evening] += [] if test else [(tally, die, times)]
    _count_strays(evenings.values())
    chosen = [x for x in found.values() if kind in (None, x.kind) and colour in (None, x.colour)]
    if name is not None:
        chosen = [each for each in chosen if name_key(each.name or "") == name_key(name)]
        chosen = [each for each in chosen if not (each.forgotten and name_key(name) in known.by_name)]
    return sorted(chosen, key=lambda each: -each.faces.total())


class Known:
    """Finds the die in the box that a logged die is, though it may have been renamed or merged since."""

    def __init__(self, labels: Sequence[Label]) -> None:
        self.by_name = {name_key(label.name): label for label in labels}
        self._by_id = {each: label for label in labels for each in label.ids if each}
        # The first release gave its dice no ids.
        self._by_id |= {name_key(x): label for label in labels if "" in label.ids for x in (*label.aliases, label.name)}

    def label_of(self, taught_id: str | None, name: str | None) -> Label | None:
        return self._by_id.get(taught_id or name_key(name or ""))

    def tally_for(self, die: RolledDie, wanted: str | None, any_colour: bool) -> Tally:
        """An empty one. The box may take one die for two, so those that no person has named are pooled."""
        label = self.label_of(die.taught_id, die.name)
        label = label if label and label.kind is die.kind else None
        name, colour = (label.name, label.colour) if label else (die.name, die.colour)
        if not name or (is_numbered(name) and name_key(name) != name_key(wanted or "")):
            return Tally(die.kind, None if any_colour else colour)
        is_gone = not label and bool(die.taught_id or name_key(name) in self.by_name)
        return Tally(die.kind, colour, name, label.id if label else die.taught_id or "", forgotten=is_gone)


def _count_strays(evenings: Iterable[list[tuple[Tally, RolledDie, int]]]) -> None:
    """Whether a die is recognised can depend on its face. So its throws of an evening may be under another title."""
    for throws in evenings:
        colours: dict[Tally, set[Colour | None]] = defaultdict(set)
        for tally, die, _ in throws:
            colours[tally] |= {die.colour, tally.colour} - {None}
        for tally, seen in colours.items():
            alike = {other for other in colours if other is not tally and seen & colours[other]}
            rivals = {other for other in alike if other.kind is tally.kind and not _are_two_dice(tally, other)}
            for other, die, times in throws:
                # The kind of an unreadable die is only a guess.
                if die.use is Use.UNSURE and (other in rivals or (other in alike and not other.name)):
                    tally.strays += times
                elif other in rivals:
                    tally.elsewhere[die.value] += times


def _are_two_dice(one: Tally, other: Tally) -> bool:
    is_distinct = bool(one.name and other.name) or one.colour is not other.colour
    return is_distinct and one.is_whole and other.is_whole
