"""Fits the tracker's costs to the soak, whose simulator knows each die's true story, and writes costs.json.

python -m tests.fit_costs

Run it after changing the reader, a feature or the simulator. Then judge it by the soak, on other seeds.
"""

import json
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from tests.soak import Sitting, arguments, soak
from vision.tracking import association, ledger
from vision.tracking.costs import PAIRINGS, WEIGHTS, Story, is_possible
from vision.tracking.features import arrival_features, pair_features
from vision.tracking.track import Track

FIRST_SEED = 1_000_000
DECAY = 0.02
"""The penalty on squared weights, which keeps a story that never went wrong from becoming infinitely sure."""
AGAINST = {"other kind", "other colour", "other face", "unread", "looks turned", "distance", "far", "flown freely"}
AGAINST |= {"flying before", "came from elsewhere", "came back", "in transit", "handled", "delay", "hand moved"}
AGAINST |= {"hand moved far", "others taken", "others vanished", "nothing moved, turned", "nothing moved, other face"}
AGAINST |= {f"unread, {name}" for name in ("novelty", "stands out", "flown")}
FOR = {"same face", "looks slid", "looks unturned", "in place", "unchanged"}
FOR |= {"gone as dice rolled", "came from its place"}
"""These weights keep the sign that makes sense, so that no habit of the simulator's can reverse them."""
CERTAIN = {"other kind": (12, None), "read": (9, 10), "uncovered": (None, -15), "no change": (None, -15)}
CERTAIN |= {"other colour": (3, None), "unread": (2.5, None), "nothing moved, other face": (8, None)}
CERTAIN |= {"in transit": (11, None), "came back": (3, None), "unread, elsewhere": (9, None)}
CERTAIN |= {(Story.SHIFTED, "other face"): (14, None), (Story.SHIFTED, "far"): (8, None)}
CERTAIN |= {(Story.PUSHED, "unread, elsewhere"): (2, None), (Story.PUSHED, "same face"): (None, -3)}
# A die that strikes its twin often stops in its place, and their trajectories swap.
CERTAIN |= {(Story.KNOCKED, name): (-1, 0) for name in ("in place", "came from its place")}
CERTAIN |= {(Story.KNOCKED, name): (0, 1) for name in ("came from elsewhere", "flying before")}
CERTAIN |= {(story, "flown freely"): (5, None) for story in (Story.PUSHED, Story.TIPPED, Story.SHIFTED)}
"""Bounds for what is beyond doubt, but too rare in the soak to learn."""
LARGEST = 30
"""Pairs in an example. Every way of assigning them is written out."""


class Example(NamedTuple):
    features: dict
    """For each arrival and missing die that it may continue, by number. The die is None for "not new"."""
    truth: dict
    """The story of each of those that is true."""


class Lesson(Sitting):
    """A sitting that notes each assignment that the tracker makes, with the right answer."""

    mischief, staged_knocks = 2.5, 1
    examples = []  # noqa: RUF012

    def run(self, throws):
        self._last_asked = None
        self._pieces, settle = {}, Track.settle

        def noting(track, frame, scene):
            settle(track, frame, scene)
            piece = self.piece_at(track.box)
            if any(
                was is piece and not each.is_missing and each.die.confidence for each, (was, *_) in self._pieces.items()
            ):
                piece = None  # a mark beside a die
            self._pieces[track] = piece, self.play.time, bool(piece) and piece.stops > self.play.time

        with patch.object(Track, "settle", noting), patch.object(ledger, "associate", self._associate):
            super().run(throws)

    def _throw(self):
        """The reader sees nearly every simulated die, so now and then it is blinded, to show the others' stories."""
        fixed, is_blind = self._pipeline.fixed, self._random.random() < 0.03
        self._story += ["blinded"] * is_blind
        with patch.object(fixed, "read_at", (lambda *_: []) if is_blind else fixed.read_at):
            super()._throw()

    def _associate(self, missing, arrivals, wanted):
        asked = [(each, each.state) for each in missing + arrivals]
        if arrivals and asked != self._last_asked:
            self._note(missing, arrivals, wanted)
        self._last_asked = asked
        return association.associate(missing, arrivals, wanted)

    def _note(self, missing, arrivals, wanted):
        features, truth = {}, {}
        for row, new in enumerate(arrivals):
            features[row, None] = arrival_features(new, missing, arrivals)
            olds = {column: old for column, old in enumerate(missing) if old.may_become(new)}
            features |= {(row, column): pair_features(old, new, missing, arrivals) for column, old in olds.items()}
            piece, time, _ = self._pieces[new]
            earlier = [each for each, (was, then, _) in self._pieces.items() if was is piece and then < time]
            earlier = [each for each in earlier if each.die.confidence or each in missing]
            if piece and earlier and earlier[-1] in olds.values():
                truth[row, missing.index(earlier[-1])] = self._story_between(earlier[-1], new)
            elif not piece or piece in self.never_thrown or earlier:
                truth[row, None] = Story.NOT_NEW if not (piece and earlier) else None
        for cell, story in truth.items():
            if story and not is_possible(story, features[cell]):  # the hand or the other die went unseen
                truth[cell] = None if features[cell]["other face"] > 0.5 else Story.SHIFTED
        columns = [column for _, column in truth if column is not None]
        is_fair = None not in truth.values() and not any(each.is_old for each in arrivals)
        if is_fair and len(set(columns)) == len(columns) and len(features) <= LARGEST:
            self.examples.append(Example(features, truth))

    def _story_between(self, old, new):
        (piece, start, was_rolling), end = self._pieces[old], self._pieces[new][1]
        moves = {how for time, how in piece.moves if time > start and time - 0.3 < end}
        moves |= {Story.KNOCKED} if was_rolling else set()
        return next((story for story in (Story.TIPPED, Story.KNOCKED, Story.PUSHED) if story in moves), Story.SHIFTED)


def assignments(cells):
    """Every set of cells in which no arrival or missing die is used twice. An arrival in none of them was thrown."""
    found = [()]
    for row, column in cells:
        free = [each for each in found if all(row != r and (column is None or column != c) for r, c in each)]
        found += [(*each, (row, column)) for each in free]
    return found


def bounds_of(story, name):
    signs = 0 if name in AGAINST else None, 0 if name in FOR else None
    return CERTAIN.get((story, name)) or CERTAIN.get(name, signs)


def fit(examples):
    """Maximum likelihood of the true assignment, where an assignment's chance falls with the exponent of its cost."""
    from scipy import optimize, sparse  # comes with MuJoCo's extra

    stories = list(Story)
    names = list({name: None for example in examples for each in example.features.values() for name in each})
    rows, possible, true, members, owners = [], [], [], [], []
    for number, example in enumerate(examples):
        index = {cell: len(rows) + place for place, cell in enumerate(example.features)}
        for cell, features in example.features.items():
            rows.append([features.get(name, 0) for name in names])
            possible.append(
                [(each in PAIRINGS) == (cell[1] is not None) and is_possible(each, features) for each in stories]
            )
            true.append([example.truth.get(cell) is story for story in stories])
        for each in assignments(index):
            members += [(len(owners), index[cell]) for cell in each]
            owners.append(number)
    x, possible, true, owners = np.array(rows, float), np.array(possible), np.array(true), np.array(owners)
    member = sparse.csr_matrix((np.ones(len(members)), tuple(np.transpose(members))), (len(owners), len(x)))
    starts = np.flatnonzero(np.diff(owners, prepend=-1))

    def loss(flat):
        costs = x @ flat.reshape(len(names), -1)
        scores = np.where(possible, -costs, -np.inf)
        cells = np.logaddexp.reduce(scores, axis=1)
        wholes = member @ cells
        totals = np.logaddexp.reduceat(wholes, starts)
        chances = (member.T @ np.exp(wholes - totals[owners]))[:, None] * np.exp(scores - cells[:, None])
        pull = (flat.reshape(len(names), -1) @ penalty).ravel()
        return costs[true].sum() + totals.sum() + flat @ pull, (x.T @ (true - chances)).ravel() + 2 * pull

    paired = np.array([story in PAIRINGS for story in stories])
    penalty = DECAY * (np.eye(len(stories)) - 0.8 * np.outer(paired, paired) / paired.sum())  # pairings share lessons
    bounds = [bounds_of(story, name) for name in names for story in stories]
    best = optimize.minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds)
    print(
        f"{len(examples)} examples, loss {best.fun:.0f};",
        dict(zip(map(str, stories), true.sum(0).tolist(), strict=True)),
    )
    used = (np.abs(x).T @ possible > 0) | np.outer([name == "uncovered" for name in names], ~paired)
    weights = (best.x.reshape(len(names), -1) * used).T.round(2).tolist()
    return {
        story: {n: w for n, w in zip(names, each, strict=True) if w}
        for story, each in zip(stories, weights, strict=True)
    }


def main():
    soak(arguments(__doc__, 3000, FIRST_SEED), Lesson)
    WEIGHTS.write_text(json.dumps(fit(Lesson.examples), indent=1) + "\n")


if __name__ == "__main__":
    main()
