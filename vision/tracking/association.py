"""Step 6: decides which arrivals were thrown, by one linear assignment of arrivals to missing dice."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

import lap
import numpy as np

from vision.die import Array, Doubt
from vision.tracking.candidate import Origin
from vision.tracking.costs import FITTED, IMPOSSIBLE, PAIRINGS, Costs, Hypothesis
from vision.tracking.features import Situation, arrival_features, pair_features, set_down_features
from vision.tracking.track import Track, TrackState
from vision.tracking.tuning import ASSOCIATION

Links: TypeAlias = dict[Track, tuple[Hypothesis, Track | None]]
"""The hypothesis about each arrival that was not thrown, and the missing die that it continues."""
Outcome: TypeAlias = dict[Track, Doubt | None]
"""The dice to report, each with any doubt that tracking adds to the reader's."""


class Association(NamedTuple):
    thrown: Outcome
    continued: Links
    """The arrivals that are missing dice which have turned up."""
    answers: list[list[Track]]
    """What may have been thrown in place of the mixed-up and unseen dice, likeliest first."""


def associate(situation: Situation, costs: Costs = FITTED) -> Association:
    """Takes the cheapest assignment, and doubts the dice on which any close rival disagrees with it.

    The rivals are the cheapest with one arrival's answer reversed, and the one in which every arrival was thrown.
    """
    if not situation.arrivals:
        return Association({}, {}, [])
    assignment, wanted = Assignment(situation, costs), situation.wanted
    least, links = assignment.solve({})
    best = _outcome(situation, links)
    thrown, rivals = dict(best), []
    reversals = [assignment.solve({row: new in links}) for row, new in enumerate(situation.arrivals)]
    for total, other_links in [*reversals, assignment.solve(dict.fromkeys(range(len(situation.arrivals)), True))]:
        rival = _outcome(situation, other_links)
        is_swap = len(rival) == len(best) and rival.keys() != best.keys()
        margin = ASSOCIATION.close_swap if is_swap else ASSOCIATION.close
        if total + _miscount(rival, wanted) < least + _miscount(best, wanted) + margin:
            room = len(rival) - len(best if len(thrown) < (wanted or 0) else thrown)
            thrown |= _disputed(best, rival, room, thrown)
            rivals.append((total, rival))
    continued = {new: link for new, link in links.items() if link[1] and new.reading}
    outcomes = [best, *(rival for _, rival in sorted(rivals, key=lambda each: each[0]))]
    return Association(thrown, continued, _answers(thrown, outcomes))


class Assignment:
    """A row for each arrival. It has its own columns for thrown, not new and set down, and shares the rest."""

    def __init__(self, situation: Situation, costs: Costs) -> None:
        self._arrivals, count = situation.arrivals, len(situation.arrivals)
        self._links: dict[tuple[int, int], tuple[Hypothesis, Track | None]] = {}
        olds = [(each, 0.0) for each in situation.missing]
        olds += [(each, ASSOCIATION.second_die) for each in situation.missing if each.may_be_two]
        self._costs: Array = np.full((count, 3 * count + len(olds)), IMPOSSIBLE)
        for row, new in enumerate(situation.arrivals):
            self._costs[row, row] = IMPOSSIBLE / 2 if new.arrival.origin is Origin.OLD else 0
            self._costs[row, count + row] = costs.of_not_new(arrival_features(new, situation))
            self._links[row, count + row] = Hypothesis.NOT_NEW, None
            if new.arrival.origin is not Origin.OLD:
                set_down = costs.of_set_down(set_down_features(new, situation))
                self._costs[row, 2 * count + row] = set_down + ASSOCIATION.set_down
                self._links[row, 2 * count + row] = Hypothesis.SET_DOWN, None
            for column, (old, extra) in enumerate(olds, 3 * count):
                if old.may_become(new):
                    features = pair_features(old, new, situation)
                    each = np.array([costs.of_pairing(hypothesis, features) for hypothesis in PAIRINGS])
                    self._costs[row, column] = extra - np.logaddexp.reduce(-each)
                    self._links[row, column] = PAIRINGS[each.argmin()], old

    def solve(self, is_thrown: Mapping[int, bool]) -> tuple[float, Links]:
        """The cheapest assignment in which these rows are, or are not, thrown."""
        costs = self._costs.copy()
        for row, thrown in is_thrown.items():
            costs[row, (np.arange(costs.shape[1]) == row) != thrown] = IMPOSSIBLE
        cells = list(enumerate(lap.lapjv(costs, extend_cost=True)[1].tolist()))
        links = {self._arrivals[cell[0]]: self._links[cell] for cell in cells if cell in self._links}
        return sum(costs[cell] for cell in cells), links


def _outcome(situation: Situation, links: Links) -> Outcome:
    """What an assignment means: each die as it ends up, if its links lead back to a throw or to a move by hand."""
    outcome: Outcome = {}
    continued = {old for _, old in links.values()}
    unfound = [each for each in situation.missing if each not in continued]
    for new in situation.arrivals:
        first: Track | None = new
        chain = set()
        while first in links:
            hypothesis, first = links[first]
            chain.add(hypothesis)
        if new in continued or (chain and new.arrival.origin is Origin.OLD and first not in situation.arrivals):
            continue
        if Hypothesis.TIPPED in chain:
            outcome[new] = Doubt.MIXED_UP
        elif Hypothesis.SET_DOWN in chain:
            features = set_down_features(new, situation)
            outcome[new] = Doubt.MIXED_UP if features and features.rolled else Doubt.UNSEEN
        elif first and first in situation.arrivals:
            outcome[new] = _doubt(new, first, unfound, situation)
    return outcome


def _doubt(new: Track, first: Track, unfound: list[Track], situation: Situation) -> Doubt | None:
    """Why a new die cannot simply count. It landed as `first`, and has been moved since if that is another track."""
    if new in unfound and new.absence.in_play and not new.absence.by_hand:
        return Doubt.MIXED_UP  # It was knocked, and has not been found again.
    if any(_lies_on(new, old) for old in unfound):
        return Doubt.STACKED
    if first.arrival.origin is Origin.GAP:
        return Doubt.UNSEEN
    return None


def _lies_on(new: Track, old: Track) -> bool:
    """Whether it rolled onto the place of a die that no hand touched, and that has been hidden ever since."""
    is_buried = old is not new and old.state is TrackState.HIDDEN and old.is_sure and not old.absence.hand_seconds
    is_in_time = new.arrival.since - old.absence.left < ASSOCIATION.buried_seconds
    return is_buried and is_in_time and len(new.arrival.trajectory) > 2 and new.box.among([old.box])


def _miscount(outcome: Outcome, wanted: int | None) -> float:
    return ASSOCIATION.miscount if wanted and len(outcome) not in (0, wanted) else 0


def _disputed(best: Outcome, rival: Outcome, room: int, thrown: Outcome) -> Outcome:
    """The dice to ask about so that neither outcome is denied. Up to `room` of them are in the rival alone."""
    lacking = _unmatched([each for each in best if each not in rival], [each for each in rival if each not in best])
    extra = [each for each in rival if each not in best][: max(room, 0)]
    doubted: Outcome = {each: thrown[each] or rival[each] for each in best if each in rival}
    return doubted | {
        each: Doubt.UNSEEN if (best | rival)[each] is Doubt.UNSEEN else Doubt.MIXED_UP for each in lacking + extra
    }


def _answers(thrown: Outcome, outcomes: list[Outcome]) -> list[list[Track]]:
    """Each outcome's dice, less those that are reported in any case. A die that is lost has no known face."""
    certain = [each for each, doubt in thrown.items() if doubt not in (Doubt.MIXED_UP, Doubt.UNSEEN)]
    if len(certain) == len(thrown):
        return []
    answers: list[list[Track]] = []
    for outcome in outcomes:
        dice = _unmatched([x for x in outcome if x not in certain], [x for x in certain if x not in outcome])
        is_known = all(each.reading and not each.is_missing and outcome[each] is not Doubt.STACKED for each in dice)
        if dice and is_known and Counter(map(_face, dice)) not in [Counter(map(_face, each)) for each in answers]:
            answers.append(dice)
    return answers[: ASSOCIATION.most_answers]


def _unmatched(tracks: Iterable[Track], others: Iterable[Track]) -> list[Track]:
    """Those that have no twin among the others. Twins that show one face need no telling apart."""
    spare, unmatched = Counter(map(_face, others)), []
    for track in tracks:
        spare[_face(track)] -= 1
        unmatched += [track] * (spare[_face(track)] < 0)
    return unmatched


def _face(track: Track) -> tuple[object, ...]:
    die = track.reading
    return (die.kind, die.value, die.colour, die.sure) if die else ()
