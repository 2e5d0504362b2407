"""What a run of the drop test shows, held against the design's limits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from hardware.droptest.throws import DroppedDie, Fate
from vision.render import solid_of

LOST = (Fate.JAMMED, Fate.ESCAPED, Fate.OUT_OF_VIEW)
LOST_LIMIT = 0.001
COCKED_LIMIT = 0.01
SUSPICIOUS = 0.005
"""There are two tests of mixing, so a fair tower fails one run in a hundred."""


@dataclass(frozen=True)
class Criterion:
    text: str
    holds: bool


def findings(landings: Sequence[DroppedDie]) -> list[Criterion]:
    return [_rate(landings, LOST, LOST_LIMIT), _rate(landings, (Fate.COCKED,), COCKED_LIMIT), *_mixing(landings)]


def _rate(landings: Sequence[DroppedDie], fates: Sequence[Fate], limit: float) -> Criterion:
    found = Counter(landing.fate for landing in landings)
    count, total = sum(found[fate] for fate in fates), len(landings)
    bound = stats.binomtest(count, total, alternative="less").proportion_ci().high
    tally = ", ".join(f"{found[fate]} {fate}" for fate in fates)
    text = f"{tally}: {count / total:.2%}, at most {bound:.2%} with 95% confidence (limit {limit:.1%})"
    return Criterion(text, count / total < limit)


def _mixing(landings: Sequence[DroppedDie]) -> list[Criterion]:
    """Every die goes in the same way up, so if that predicted anything, some faces would come out too often."""
    flat = [landing for landing in landings if landing.fate is Fate.FLAT]
    if not flat:
        return [Criterion("no die landed flat", False)]
    tallies = [
        np.bincount([landing.face for landing in flat if landing.kind is kind], minlength=len(solid_of(kind).normals))
        for kind in {landing.kind for landing in flat}
    ]
    chi_square = sum(stats.chisquare(tally).statistic for tally in tallies)
    freedom = sum(len(tally) - 1 for tally in tallies)
    p_even = stats.chi2.sf(chi_square, freedom)

    same = sum(tally[0] for tally in tallies)
    expected = sum(tally.mean() for tally in tallies)
    variance = sum(tally.mean() * (1 - 1 / len(tally)) for tally in tallies)
    p_same = 2 * stats.norm.sf(abs(same - expected) / variance**0.5)
    return [
        Criterion(f"{same} came out as they went in, {expected:.0f} by chance: p = {p_same:.2g}", p_same > SUSPICIOUS),
        Criterion(f"all faces alike: chi-square {chi_square:.1f}, {freedom} df, p = {p_even:.2g}", p_even > SUSPICIOUS),
    ]
