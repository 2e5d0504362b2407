"""Counts each die's raw faces in the roll log."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from engine.kinds import Colour, Kind
from engine.slots import FUDGE_KEY
from firmware.records.log.reader import Filter, LogReader
from firmware.records.log.records import RolledDie, Source, Use, name_key


@dataclass
class Tally:
    """The throws of a taught die, of one test, or of the untaught dice of one kind and colour in play."""

    kind: Kind
    colour: Colour | None = None
    name: str | None = None
    taught_id: str = ""
    test: int | None = None
    forgotten: bool = False
    """Another die has its name now."""
    faces: Counter[int] = field(default_factory=Counter)
    unreadable: int = 0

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

    def add(self, die: RolledDie, times: int = 1) -> None:
        if die.use is Use.UNSURE:
            self.unreadable += times
        else:
            self.faces[die.value] += times


def tallies(
    log: LogReader,
    which: Filter | None = None,
    name: str | None = None,
    kind: Kind | None = None,
    colour: Colour | None = None,
    taught: Mapping[str, str] | None = None,
) -> list[Tally]:
    """Most thrown first. A kind with no colour pools every untaught die of that kind.

    `taught` gives the id of the die that has each name now. A name finds that die alone, with all of its throws.
    """
    where, values = replace(which or Filter(), standing=True, simulated=False, test_throws=True).sql()
    query = f"""
        SELECT kind, colour, name, coalesce(taught_id, ''), test, value, use, count(*)
        FROM dice JOIN rolls ON rolls.id = dice.roll
        WHERE {where} AND source != ? AND slot NOT LIKE '%{FUDGE_KEY}' GROUP BY 1, 2, 3, 4, 5, 6, 7 ORDER BY max(roll)
    """
    found: dict[tuple[object, ...], Tally] = {}
    holders: dict[str, str] = {}
    for *row, taught_id, test, value, use, times in log.database.execute(query, [*values, Source.TYPED]):
        die = RolledDie(Kind(row[0]), value, use=Use(use), colour=row[1] and Colour(row[1]), name=row[2])
        if not _is_wanted(die, name, kind, colour):
            continue
        key = name_key(die.name or "")
        holders[key] = taught_id
        if test and name is None:
            found.setdefault((test,), Tally(die.kind, die.colour, die.name, taught_id, test)).add(die, times)
        if die.name or not test:
            pool = None if die.name or (kind and not colour) else die.colour
            found.setdefault((die.kind, pool, key, taught_id), Tally(die.kind, pool, die.name, taught_id)).add(
                die, times
            )
    holders |= {name_key(each): taught_id for each, taught_id in (taught or {}).items()}
    for tally in found.values():
        tally.forgotten = bool(tally.name) and holders[name_key(tally.name or "")] != tally.taught_id
    return sorted((each for each in found.values() if not (name and each.forgotten)), key=lambda t: -t.faces.total())


def _is_wanted(die: RolledDie, name: str | None, kind: Kind | None, colour: Colour | None) -> bool:
    if name is not None:
        return name_key(die.name or "") == name_key(name) and kind in (None, die.kind)
    return kind in (None, die.kind) and colour in (None, die.colour)
