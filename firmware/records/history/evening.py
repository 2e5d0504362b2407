"""An evening's play in figures: luck against the odds, Opportunities and the best qualities."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import lru_cache
from statistics import NormalDist, fmean, pvariance
from typing import Any

from engine.check import Check
from engine.compound import Labelled, Several
from engine.d11 import D11
from engine.free import Free
from engine.kinds import Kind
from engine.odds import Odds
from engine.outcome import Tone
from engine.rulebook import Rulebook
from engine.text import CheckError
from firmware.records.history.misreads import Record, reader_record
from firmware.records.log.reader import Filter, LogReader
from firmware.records.log.records import RollRecord, Use, name_key
from firmware.text.plurals import counted

HIGHLIGHTS = 3
NOBODY = "The table"
_FACES = {kind.value: (fmean(kind.faces), pvariance(kind.faces)) for kind in Kind}
_D11 = (fmean(range(1, 12)), pvariance(range(1, 12)))
_HITS = "json_extract(outcome, '$.hits') IS NOT NULL"
_SEVERAL_CHECKS = "system = 'several' AND chance IS NULL AND outcome LIKE '%\"success\"%'"


@dataclass
class Luck:
    """What came up against what the odds promised."""

    trials: int = 0
    got: int = 0
    expected: float = 0
    variance: float = 0

    def add(self, trials: int, got: int, mean: float, variance: float) -> None:
        self.trials += trials
        self.got += got
        self.expected += trials * mean
        self.variance += trials * variance

    @property
    def rank(self) -> float:
        """About what share of evenings with the same rolls would have gone worse."""
        return NormalDist().cdf((self.got - self.expected) / self.variance**0.5) if self.variance else 0.5

    @property
    def word(self) -> str:
        steps = ((0.025, "very unlucky"), (0.16, "unlucky"), (0.84, "about par"), (0.975, "lucky"))
        return next((word for limit, word in steps if self.rank < limit), "very lucky")

    def to_json(self) -> dict[str, Any]:
        return {"trials": self.trials, "got": self.got, "expected": round(self.expected, 2), "luck": self.word}


@dataclass
class Player:
    name: str
    rolls: int = 0
    checks: Luck = field(default_factory=Luck)
    """Successes, on rolls that can succeed or fail."""
    faces: Luck = field(default_factory=Luck)
    """The totals of all other rolls. Its trials are their dice."""
    numbers: Luck = field(default_factory=Luck)
    """Of d11 rolls with no difficulty, which neither succeed nor fail."""
    hits: Luck = field(default_factory=Luck)
    """In pools, where one hit is a success and says little."""
    tones: Counter[str] = field(default_factory=Counter)
    opportunities: Counter[str] = field(default_factory=Counter)
    lead: list[float] = field(default_factory=list)
    """Successes ahead of the odds after each check."""

    def check(self, success: bool, chance: float) -> None:
        self.checks.add(1, success, chance, chance * (1 - chance))
        self.lead.append(self.checks.got - self.checks.expected)

    def lines(self) -> list[str]:
        checks, faces, hits = self.checks, self.faces, self.hits
        criticals, fumbles = self.tones[Tone.CRITICAL], self.tones[Tone.FUMBLE]
        lines = [
            checks.trials
            and f"{counted(checks.got, 'success', 'successes')} in {counted(checks.trials, 'check')}, "
            f"where the odds give {checks.expected:,.1f}: {checks.word}",
            self.numbers.trials
            and f"{self.numbers.got:,} in {counted(self.numbers.trials, 'd11 roll')} with no difficulty, "
            f"where the odds give {self.numbers.expected:,.1f}: {self.numbers.word}",
            faces.trials
            and f"{faces.got:,} on {counted(faces.trials, 'everyday die', 'everyday dice')}, "
            f"where the odds give {faces.expected:,.1f}: {faces.word}",
            hits.trials
            and f"{counted(hits.got, 'hit')} in {counted(hits.trials, 'pool')}, "
            f"where the odds give {hits.expected:,.1f}: {hits.word}",
            criticals + fumbles and f"{counted(criticals, 'critical')} and {counted(fumbles, 'fumble')}",
            self.opportunities
            and f"Opportunities: {self.opportunities['better']:,} Better, {self.opportunities['worse']:,} Worse",
        ]
        return [line for line in lines if isinstance(line, str)]

    def to_json(self) -> dict[str, Any]:
        return {
            "player": self.name,
            "rolls": self.rolls,
            "checks": self.checks.to_json(),
            "faces": self.faces.to_json(),
            "no_difficulty": self.numbers.to_json(),
            "hits": self.hits.to_json(),
            "criticals": self.tones[Tone.CRITICAL],
            "fumbles": self.tones[Tone.FUMBLE],
            "better": self.opportunities["better"],
            "worse": self.opportunities["worse"],
        }


@dataclass
class Evening:
    players: list[Player] = field(default_factory=list)
    start: datetime | None = None
    end: datetime | None = None
    simulated: bool = False
    best_qualities: list[RollRecord] = field(default_factory=list)
    longest_chains: list[RollRecord] = field(default_factory=list)
    reader: Record = field(default_factory=Record)

    @property
    def rolls(self) -> int:
        return sum(player.rolls for player in self.players)

    @property
    def title(self) -> str:
        if not (self.start and self.end):
            return "No rolls to sum up"
        return _title(self.start, self.end, counted(self.rolls, "simulated roll" if self.simulated else "roll"))

    @property
    def highlights(self) -> dict[str, list[tuple[str, RollRecord]]]:
        """Under each heading, the rolls and their captions."""
        groups = {
            "Best qualities": [(f"Quality {roll.quality}", roll) for roll in self.best_qualities],
            "Longest chains": [(counted(r.chain, "Opportunity", "Opportunities"), r) for r in self.longest_chains],
        }
        return {
            heading: [(f"{feat}: {roll.player or NOBODY}, {roll.check}, {roll.when:%H:%M}", roll) for feat, roll in top]
            for heading, top in groups.items()
            if top
        }

    def lines(self) -> list[str]:
        lines = [self.title]
        for player in self.players:
            lines += ["", f"{player.name}: {counted(player.rolls, 'roll')}", *(f"  {line}" for line in player.lines())]
        for heading, top in self.highlights.items():
            lines += ["", heading, *(f"  {caption}" for caption, _ in top)]
        return [*lines, "", self.reader.text] if self.reader.dice else lines

    def to_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "start": self.start and self.start.isoformat(timespec="seconds"),
            "end": self.end and self.end.isoformat(timespec="seconds"),
            "rolls": self.rolls,
            "simulated": self.simulated,
            "players": [player.to_json() for player in self.players],
            "best_qualities": [roll.to_json() for roll in self.best_qualities],
            "longest_chains": [roll.to_json() for roll in self.longest_chains],
            "reader": self.reader.to_json(),
        }


def evening(log: LogReader, which: Filter | None = None, whole_log: bool = False) -> Evening:
    """The standing rolls of the filter's evening or day, or else of the latest. Demo rolls count only when alone."""
    for simulated in (False, True):
        chosen = replace(which or Filter(), standing=True, simulated=simulated)
        if not (whole_log or chosen.day or chosen.evening is not None):
            chosen = replace(chosen, evening=latest_evening(log, chosen))
        if (summary := _sum_up(log, chosen)).rolls:
            return summary
    return Evening()


def latest_evening(log: LogReader, which: Filter | None = None) -> int:
    """0, which is no evening, if there are no such rolls."""
    where, values = (which or Filter()).sql()
    found = log.database.execute(f"SELECT evening FROM rolls WHERE {where} ORDER BY evening DESC LIMIT 1", values)
    return (found.fetchone() or (0,))[0]


def evenings(log: LogReader, which: Filter | None = None, last: int | None = None) -> list[dict[str, Any]]:
    """Those with standing rolls, newest first."""
    where, values = replace(which or Filter(), standing=True).sql()
    query = (
        f"SELECT evening, min(time), max(time), count(*) FROM rolls WHERE {where} GROUP BY 1 ORDER BY 1 DESC LIMIT ?"
    )
    found = []
    for number, *times, rolls in log.database.execute(query, [*values, -1 if last is None else last]):
        start, end = (datetime.fromtimestamp(time).astimezone() for time in times)
        span = {"start": start.isoformat(timespec="seconds"), "end": end.isoformat(timespec="seconds")}
        found.append({"evening": number, "title": _title(start, end, counted(rolls, "roll")), **span, "rolls": rolls})
    return found


def first_day(log: LogReader, number: int) -> date:
    """The day on which an evening began. It must have a roll."""
    query = "SELECT time FROM rolls WHERE evening = ? ORDER BY id LIMIT 1"
    return date.fromtimestamp(log.database.execute(query, (number,)).fetchone()[0])


def _title(start: datetime, end: datetime, rolls: str) -> str:
    until = f"{end:%H:%M}" if (end - start).days == 0 else f"{end:%d %B %Y}"
    return f"{start:%A} {start.day} {start:%B %Y}, {start:%H:%M} to {until}: {rolls}"


def _add_parts(player: Player, check: str, outcome: dict[str, Any]) -> None:
    for part, (chance, hits) in zip(outcome.get("parts", [outcome]), _odds_of_parts(check), strict=False):
        if hits:
            player.hits.add(1, part["hits"], *hits)
        elif chance is not None:
            player.check(part["success"], chance)


def _add_totals(player: Player, check: str, rolls: int, totals: list[int]) -> None:
    """`totals` has each part's sum over these rolls. A part with no exact odds is left out."""
    for part, total in zip(_parts_of(check), totals, strict=False):
        if isinstance(part, D11):
            player.numbers.add(rolls, total, _D11[0] + part.modifier, _D11[1])
        elif (spread := _spread_of_total(part)) and (dice := part.dice_count):
            player.faces.add(rolls * dice, total, spread[0] / dice, spread[1] / dice)


@lru_cache(maxsize=1024)
def _parts_of(text: str) -> tuple[Check, ...]:
    with suppress(CheckError):
        check = _unlabelled(Rulebook().parse_plain(text))
        return tuple(map(_unlabelled, check.parts)) if isinstance(check, Several) else (check,)
    return ()


def _unlabelled(check: Check) -> Check:
    return check.check if isinstance(check, Labelled) else check


def _spread(odds: Odds, name: str) -> tuple[float, float] | None:
    """The mean and variance of one table."""
    if odds.mean is None or name not in odds.tables:
        return None
    mean = float(odds.mean)
    return mean, sum(float(share) * (number - mean) ** 2 for number, share in odds.tables[name].items())


@lru_cache(maxsize=1024)
def _spread_of_total(check: Check) -> tuple[float, float] | None:
    with suppress(CheckError):
        return _spread(check.odds(), "total")
    return None


@lru_cache(maxsize=1024)
def _odds_of_parts(text: str) -> list[tuple[float | None, tuple[float, float] | None]]:
    """Each one's chance of success and, for a pool, the mean and variance of its hits. Empty without exact odds."""
    found = []
    with suppress(CheckError):
        for part in _parts_of(text):
            hits = _spread(part.odds(), "hits") if part.expected else None
            found.append((None if part.chance is None else float(part.chance), hits))
    return found


def _sum_up(log: LogReader, which: Filter) -> Evening:
    where, values = which.sql()

    def rows(query: str, *more: object) -> Any:
        return log.database.execute(query.format(where), [*values, *more])

    players: dict[str, Player] = {}
    by_spelling: dict[str, Player] = {}
    times = []
    for name, rolls, first, last in rows(
        "SELECT player, count(*), min(time), max(time) FROM rolls WHERE {} GROUP BY 1"
    ):
        by_spelling[name] = players.setdefault(name_key(name), Player(name or NOBODY))
        by_spelling[name].rolls += rolls
        times += [first, last]
    if not times:
        return Evening()
    judged = f"""SELECT player, success, chance, "check", iif(system = 'several' OR {_HITS}, outcome, NULL) FROM rolls
        WHERE {{}} AND (chance >= 0 OR {_SEVERAL_CHECKS}) ORDER BY id"""
    for name, success, chance, check, outcome in rows(judged):
        if outcome:
            _add_parts(by_spelling[name], check, json.loads(outcome))
        else:
            by_spelling[name].check(success, chance)
    totals = f"""SELECT player, "check", iif(system = 'several', outcome, NULL), count(*), sum(number) FROM rolls
        WHERE {{}} AND chance IS NULL AND NOT ({_SEVERAL_CHECKS}) GROUP BY 1, 2, 3"""
    for name, check, outcome, rolls, total in rows(totals):
        sums = [rolls * part.get("total", 0) for part in json.loads(outcome).get("parts", ())] if outcome else [total]
        _add_totals(by_spelling[name], check, rolls, sums)
    # A free throw's check names no dice, and its total is just the sum of their faces.
    free = """SELECT player, kind, count(*), sum(value) FROM rolls CROSS JOIN dice ON dice.roll = rolls.id
        WHERE {} AND system = ? AND use = ? GROUP BY 1, 2"""
    for name, kind, dice, total in rows(free, Free.system, Use.COUNTED):
        by_spelling[name].faces.add(dice, total, *_FACES[kind])
    tones = "SELECT player, tone, count(*) FROM rolls WHERE {} AND tone IN (?, ?) GROUP BY 1, 2"
    for name, tone, count in rows(tones, Tone.CRITICAL, Tone.FUMBLE):
        by_spelling[name].tones[tone] += count
    opportunities = """SELECT player, atom, count(*) FROM (SELECT player, outcome FROM rolls WHERE {} AND chain > 0)
        CROSS JOIN json_tree(outcome) WHERE path LIKE '%.opportunities' GROUP BY 1, 2"""
    for name, verdict, count in rows(opportunities):
        by_spelling[name].opportunities[verdict] += count

    def best(column: str) -> list[RollRecord]:
        top = rows(f"SELECT id FROM rolls WHERE {{}} AND {column} > 0 ORDER BY {column} DESC, id LIMIT ?", HIGHLIGHTS)
        return [record for (roll,) in top.fetchall() if (record := log.roll(roll, which.viewer))]

    start, end = (datetime.fromtimestamp(time).astimezone() for time in (min(times), max(times)))
    ranked = sorted(players.values(), key=lambda player: -player.rolls)
    return Evening(ranked, start, end, bool(which.simulated), best("quality"), best("chain"), reader_record(log, which))
