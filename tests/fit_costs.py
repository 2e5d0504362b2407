"""Fits the tracker's costs to the soak, whose simulator knows what each die really did, and writes costs.json.

python -m tests.fit_costs                       simulate, then fit
python -m tests.fit_costs --cases FILE          keep the cases in FILE, or fit to those that it already holds
python -m tests.fit_costs --cases FILE --ablate say what each feature is worth on held-out sittings, and write nothing

Run it after changing the reader, a feature or the simulator. Then judge it by the soak, on other seeds.
"""

import json
import pickle
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from tests.soak import Sitting, parser, soak
from vision.tracking import association, video
from vision.tracking.candidate import Origin
from vision.tracking.costs import PAIRINGS, WEIGHTS_FILE, Hypothesis, is_possible
from vision.tracking.features import (
    ArrivalFeatures,
    PairFeatures,
    SetDownFeatures,
    Situation,
    arrival_features,
    pair_features,
    set_down_features,
)
from vision.tracking.track import Track

THROWS, FIRST_SEED, FOLDS = 7500, 900_100, 3
PRIORS_FILE = Path(__file__).with_name("cost_priors.json")
SPREAD = 1.5
"""The standard deviation of each weight's Gaussian prior. The priors stand for what is too rare here to learn."""
AGAINST = {"other_kind", "other_colour", "other_face", "looks_turned", "distance", "far", "flown_freely"}
AGAINST |= {"flying_before", "came_from_elsewhere", "came_back", "in_transit", "handled", "delay", "hand_travel"}
AGAINST |= {"scene_changed", "others_taken", "others_vanished", "nothing_moved_turned", "nothing_moved_other_face"}
AGAINST |= {"unread_novelty", "unread_prominence", "unread_flown", "unread_changed"}
AGAINST |= {"from_a_cup", "rolled", "others_rolled", "others_show_new_faces", "unread_stands_apart"}
AGAINST |= {"hand_lingered", "hand_hovered", "seen_to_stir", "teetered", "unread_fills_a_gap"}
FOR = {"same_face", "looks_slid", "looks_unturned", "in_place", "unchanged", "unread_unchanged", "unread_shadow"}
FOR |= {"gone_as_dice_rolled", "came_from_its_place", "unread_overlaps_a_die"}
FOR |= {"was_covered", "hand_stood_still", "shows_old_face", "all_slid", "paused_in_a_hand"}
"""These weights keep the sign that makes sense, so that no habit of the simulator's can reverse them."""
LARGEST = 30
"""Pairs in a case. Every way of assigning them is written out."""
FEATURES = dict.fromkeys(PAIRINGS, PairFeatures)
FEATURES |= {Hypothesis.NOT_NEW: ArrivalFeatures, Hypothesis.SET_DOWN: SetDownFeatures}
HYPOTHESES, NAMES = list(FEATURES), [*PairFeatures._fields, *ArrivalFeatures._fields, *SetDownFeatures._fields]


class Case(NamedTuple):
    seed: int
    situation: Situation
    truth: dict
    """The true hypothesis for (an arrival's number, a missing die's number or None). Any other arrival was thrown."""


class Lesson(Sitting):
    """A sitting that notes each assignment that the tracker makes, with the right answer."""

    cases = []  # noqa: RUF012

    def run(self, throws):
        self._is_eventful = self._seed % 4 == 3  # The others are just as in the soak.
        if self._is_eventful:
            self.mischief, self.staged_knocks, self.cups, self.carried_back, self.stalls = 2.5, 1, 1.5, 8, 0.04
        self._last_asked, self._pieces, settle = None, {}, Track.of

        def noting(candidate, number, seen):
            track = settle(candidate, number, seen)
            piece, lying = self.piece_at(track.box), self._pipeline._tracker._video._tracks
            if any(self._pieces[each.id][0] is piece for each in lying if each.reading and not each.is_missing):
                piece = None  # a mark beside a die
            was_rolling = bool(piece) and piece.stops > self.play.time
            self._pieces[number] = piece, self.play.time, was_rolling, bool(track.reading)
            return track

        with patch.object(Track, "of", noting), patch.object(video, "associate", self._associate):
            super().run(throws)

    def _throw(self):
        """The reader sees nearly every simulated die, so now and then it is blinded, to give cases of unread dice."""
        fixed, is_blind = self._pipeline.fixed, self._is_eventful and self._random.random() < 0.03
        self._story += ["blinded"] * is_blind
        with patch.object(fixed, "read_at", (lambda *_: []) if is_blind else fixed.read_at):
            super()._throw()

    def _associate(self, situation):
        asked = [(each.id, each.state) for each in (*situation.missing, *situation.arrivals)]
        if situation.arrivals and asked != self._last_asked:
            self._note(situation)
        self._last_asked = asked
        return association.associate(situation)

    def _note(self, situation):
        truth, missing = {}, [each.id for each in situation.missing]
        for row, new in enumerate(situation.arrivals):
            piece, time, *_ = self._pieces[new.id]
            earlier = [
                number
                for number, (was, then, _, was_read) in self._pieces.items()
                if was is piece and then < time and (was_read or number in missing)
            ]
            column = missing.index(earlier[-1]) if earlier and earlier[-1] in missing else None
            if piece and column is not None and situation.missing[column].may_become(new):
                truth[row, column] = self._between(earlier[-1], new.id)
            elif piece and earlier:
                return  # The tracker has forgotten the die, so no assignment is right.
            elif not piece or piece in self.never_thrown:
                truth[row, None] = Hypothesis.NOT_NEW
            elif any(how == Hypothesis.SET_DOWN for _, how in piece.moves):
                truth[row, None] = Hypothesis.SET_DOWN
        columns = [column for _, column in truth if column is not None]
        if len(set(columns)) == len(columns) and all(x.arrival.origin is Origin.WATCHED for x in situation.arrivals):
            light = {each: replace(each, image=None) for each in (*situation.missing, *situation.arrivals)}
            missing, arrivals = ([light[each] for each in tracks] for tracks in situation[:2])
            self.cases.append(Case(self._seed, situation._replace(missing=missing, arrivals=arrivals), truth))

    def _between(self, old, new):
        (piece, start, was_rolling, _), end = self._pieces[old], self._pieces[new][1]
        moves = {how for time, how in piece.moves if time > start and time - 0.3 < end}
        moves |= {Hypothesis.KNOCKED} if was_rolling else set()
        in_order = (Hypothesis.TIPPED, Hypothesis.KNOCKED, Hypothesis.PUSHED)
        return next((each for each in in_order if each in moves), Hypothesis.SHIFTED)


def assignments(cells):
    """Every set of cells in which no arrival or missing die is used twice. An arrival in none of them was thrown."""
    found = [()]
    for row, column in cells:
        free = [each for each in found if all(row != r and (column is None or column != c) for r, c in each)]
        found += [(*each, (row, column)) for each in free]
    return found


class Likelihood:
    """The chance of each case's true assignment, where an assignment's chance falls with the exponent of its cost."""

    def __init__(self, cases):
        from scipy import sparse  # comes with MuJoCo's extra

        rows, possible, true, members, owners = [], [], [], [], []
        for number, (cells, truth) in enumerate(each for each in map(_cells, cases) if len(each[0]) <= LARGEST):
            index = {cell: len(rows) + place for place, cell in enumerate(cells)}
            for cell, features in cells.items():
                values = {name: value for each in features.values() for name, value in each._asdict().items()}
                rows.append([values.get(name, 0) for name in NAMES])
                possible.append([each in features for each in HYPOTHESES])
                true.append([truth.get(cell) is each for each in HYPOTHESES])
            for each in assignments(index):
                members += [(len(owners), index[cell]) for cell in each]
                owners.append(number)
        self.x, self.possible, self.true, self.owners = map(np.array, (np.array(rows, float), possible, true, owners))
        self.member = sparse.csr_matrix((np.ones(len(members)), tuple(np.transpose(members))), (len(owners), len(rows)))
        self.starts = np.flatnonzero(np.diff(owners, prepend=-1))

    def loss(self, weights):
        """Minus its logarithm, and the gradient. The weights are a table of NAMES by HYPOTHESES."""
        costs = self.x @ weights
        scores = np.where(self.possible, -costs, -np.inf)
        cells = np.logaddexp.reduce(scores, axis=1)
        wholes = self.member @ cells
        totals = np.logaddexp.reduceat(wholes, self.starts)
        chances = (self.member.T @ np.exp(wholes - totals[self.owners]))[:, None] * np.exp(scores - cells[:, None])
        return costs[self.true].sum() + totals.sum(), self.x.T @ (self.true - chances)


def _cells(case):
    """For each cell of the assignment, the features of each hypothesis that is possible there; and the true ones."""
    situation, truth, cells = case.situation, {}, {}
    for row, new in enumerate(situation.arrivals):
        cells[row, None] = {Hypothesis.NOT_NEW: arrival_features(new, situation)}
        if features := set_down_features(new, situation):
            cells[row, None][Hypothesis.SET_DOWN] = features
        for column, old in enumerate(situation.missing):
            if old.may_become(new):
                features = pair_features(old, new, situation)
                cells[row, column] = {each: features for each in PAIRINGS if is_possible(each, features)}
    for cell, hypothesis in case.truth.items():
        if hypothesis in cells[cell]:
            truth[cell] = hypothesis
        elif hypothesis in PAIRINGS:  # The hand or the other die went unseen.
            truth[cell] = Hypothesis.SHIFTED
    return cells, truth


def fit(likelihood, without=()):
    """The most probable weights, given the priors and the cases. Those of the names `without` are 0."""
    from scipy import optimize

    priors = json.loads(PRIORS_FILE.read_text())
    means = np.array([[priors[each].get(name, 0) * (name not in without) for each in HYPOTHESES] for name in NAMES])

    def loss(flat):
        weights = flat.reshape(means.shape)
        (value, gradient), pull = likelihood.loss(weights), (weights - means) / SPREAD**2
        return value + ((weights - means) * pull).sum() / 2, (gradient + pull).ravel()

    def bounds(name, hypothesis):
        is_used = name not in without and name in priors[hypothesis]
        return (0 if name in AGAINST or not is_used else None), (0 if name in FOR or not is_used else None)

    limits = [bounds(name, each) for name in NAMES for each in HYPOTHESES]
    best = optimize.minimize(loss, means.ravel(), jac=True, method="L-BFGS-B", bounds=limits, options={"ftol": 1e-6})
    return best.x.reshape(means.shape)


def as_json(weights):
    return {
        each: {name: round(float(weights[NAMES.index(name), column]), 2) + 0 for name in features._fields}
        for column, (each, features) in enumerate(FEATURES.items())
    }


def folds(cases):
    """Pairs of likelihoods: one to fit, and one of the sittings that it leaves out."""
    return [
        [Likelihood([case for case in cases if (case.seed % FOLDS == fold) == is_out]) for is_out in (False, True)]
        for fold in range(FOLDS)
    ]


def ablate(cases):
    parts = folds(cases)
    whole = sum(held_out.loss(fit(known))[0] for known, held_out in parts)
    print(f"held-out loss {whole:.1f}; its rise without each feature:")
    for name in NAMES:
        loss = sum(held_out.loss(fit(known, [name]))[0] for known, held_out in parts)
        print(f"{loss - whole:7.1f} {name}", flush=True)


def main():
    arguments = parser(__doc__, THROWS, FIRST_SEED)
    arguments.add_argument("--cases", type=Path)
    arguments.add_argument("--ablate", action="store_true")
    options = arguments.parse_args()
    if options.cases and options.cases.exists():
        cases = [Case(*each) for each in pickle.loads(options.cases.read_bytes())]
    else:
        soak(options, Lesson)
        cases = Lesson.cases
        if options.cases:
            options.cases.write_bytes(pickle.dumps(list(map(tuple, cases))))
    if options.ablate:
        ablate(cases)
    else:
        likelihood = Likelihood(cases)
        weights = fit(likelihood)
        print(f"{len(likelihood.starts)} cases, loss {likelihood.loss(weights)[0]:.0f}")
        WEIGHTS_FILE.write_text(json.dumps(as_json(weights), indent=1) + "\n")


if __name__ == "__main__":
    main()
