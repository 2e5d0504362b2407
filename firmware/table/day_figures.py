"""A booth's figures for the day: how many rolls, the longest chain of 12s, and how the d12s have fallen."""

from collections import Counter
from contextlib import suppress
from datetime import date

from engine.kinds import Kind
from firmware.records.log.reader import Filter
from firmware.records.log.records import RollRecord, Use
from firmware.records.log.schema import LogError
from firmware.table.context import Context
from firmware.table.view import Bar, ConventionView


class DayFigures:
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
