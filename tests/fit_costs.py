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
from vision.tracking.features import ArrivalFeatures, PairFeatures, Situation, arrival_features, pair_features
from vision.tracking.track import Track


class Case(NamedTuple):
    seed: int
    situation: Situation
    truth: dict
    """The true hypothesis for (an arrival's number, a missing die's number or None). Any other arrival was thrown."""


class Lesson(Sitting):
    """A sitting that notes each assignment that the tracker makes, with the right answer."""

    mischief, staged_knocks = 2.5, 1
    cases = []  # noqa: RUF012

    def run(self, throws):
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
        fixed, is_blind = self._pipeline.fixed, self._random.random() < 0.03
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
