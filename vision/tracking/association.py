"""Which of the dice that have come to rest were thrown: one assignment of arrivals to missing dice."""

from collections import Counter
from typing import TypeAlias

import lap
import numpy as np

from vision.die import Array, Die, Doubt
from vision.tracking.costs import IMPOSSIBLE, PAIRINGS, Story, cost
from vision.tracking.features import arrival_features, pair_features
from vision.tracking.track import State, Track

CLOSE = 4.0
"""A runner-up that costs less than this much more is too likely to ignore."""
MISCOUNT = 3.0
"""The log odds against a throw of more or fewer dice than the table waits for."""

Links: TypeAlias = dict[Track, tuple[Story, Track | None]]
"""The story of each arrival that was not thrown, and the die that it continues."""


def associate(missing: list[Track], arrivals: list[Track], wanted: int | None) -> tuple[dict[Track, Die], set[Track]]:
    """The dice to report, each with any doubt that this adds, and the missing dice that have turned up.

    An arrival that has gone missing before being reported is in both lists.
    """
    if not arrivals:
        return {}, set()
    problem = Assignment(missing, arrivals)
    least, links = problem.solve()
    thrown = dict(best := _outcome(arrivals, links))
    for row, new in enumerate(arrivals):
        total, other_links = problem.solve(row, thrown=new in links)
        rival = _outcome(arrivals, other_links)
        ours, theirs = (MISCOUNT * (len(each) not in (0, wanted or len(each))) for each in (best, rival))
        if total + theirs < least + ours + CLOSE:
            room = len(rival) - len(best if len(thrown) < (wanted or 0) else thrown)
            thrown |= _disputed(best, rival, room)
    continued = {old for new, (_, old) in links.items() if old and new.was_read}
    buried = [x for x in missing if x.state is State.HIDDEN and x.die.sure and not (x.hand_seconds or x in continued)]
    for new, die in thrown.items():
        if new.is_missing and new.left_in_play and not (new.left_by_hand or new.is_old):
            thrown[new] = die.doubted(Doubt.MIXED_UP)  # it was knocked, and has not been found again
        elif new.trajectory[2:] and new.box.among([x.box for x in buried if x is not new and new.since - x.left < 1]):
            thrown[new] = die.doubted(Doubt.STACKED)
    return thrown, continued


class Assignment:
    """A row for each arrival. The columns are "thrown" for each row, "not new" for each row, and the missing dice."""

    def __init__(self, missing: list[Track], arrivals: list[Track]) -> None:
        self._arrivals, count = arrivals, len(arrivals)
        self._stories: dict[tuple[int, int], tuple[Story, Track | None]] = {}
        self._costs: Array = np.full((count, 2 * count + len(missing)), IMPOSSIBLE)
        for row, new in enumerate(arrivals):
            self._costs[row, row] = IMPOSSIBLE / 2 if new.is_old else 0
            self._costs[row, count + row] = cost(Story.NOT_NEW, arrival_features(new, missing, arrivals))
            self._stories[row, count + row] = Story.NOT_NEW, None
            for column, old in enumerate(missing, 2 * count):
                if old.may_become(new):
                    features = pair_features(old, new, missing, arrivals)
                    costs = np.array([cost(story, features) for story in PAIRINGS])
                    self._costs[row, column] = -np.logaddexp.reduce(-costs)
                    self._stories[row, column] = PAIRINGS[costs.argmin()], old

    def solve(self, row: int | None = None, thrown: bool = False) -> tuple[float, Links]:
        """The cheapest assignment, or the cheapest in which one row is, or is not, `thrown`."""
        costs = self._costs.copy()
        if row is not None:
            costs[row, (np.arange(costs.shape[1]) == row) != thrown] = IMPOSSIBLE
        cells = list(enumerate(lap.lapjv(costs, extend_cost=True)[1].tolist()))
        links = {self._arrivals[cell[0]]: self._stories[cell] for cell in cells if cell in self._stories}
        return sum(costs[cell] for cell in cells), links


def _outcome(arrivals: list[Track], links: Links) -> dict[Track, Die]:
    """Each die as it ends up, if its story goes back to a throw, or to a hand that turned it over."""
    thrown, continued = {}, {old for _, old in links.values()}
    for new in arrivals:
        origin: Track | None = new
        stories = []
        while origin in links:
            story, origin = links[origin]
            stories.append(story)
        if new not in continued and Story.TIPPED in stories and not new.is_old:
            thrown[new] = new.die.doubted(Doubt.MIXED_UP)
        elif new not in continued and origin in arrivals:
            thrown[new] = new.die
    return thrown


def _disputed(best: dict[Track, Die], other: dict[Track, Die], room: int) -> dict[Track, Die]:
    """The dice to ask about so that neither outcome is denied. Twins that show one face need no telling apart."""
    unmatched = Counter(_face(die) for track, die in other.items() if track not in best)
    disputed = []
    for track, die in best.items():
        if track not in other and unmatched[_face(die)]:
            unmatched[_face(die)] -= 1
        elif other.get(track) != die:
            disputed.append(track)
    disputed += [track for track in other if track not in best][: max(room, 0)]
    return {track: track.die.doubted(Doubt.MIXED_UP) for track in disputed}


def _face(die: Die) -> tuple[object, ...]:
    return die.kind, die.value, die.colour, die.sure
