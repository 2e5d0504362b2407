"""Simulates the fairness test as players use it, with a look after every throw.

python -m tests.benchmarks.fairness [DICE]
"""

import sys

import numpy as np

from firmware.records.fairness.evidence import is_biased, is_fair
from tests.loaded_dice import first_looks, loaded

THROWS = 5000


def main(dice=500):
    rng = np.random.default_rng(1)
    print(f"{dice} fair and {dice // 4} loaded dice of each kind")
    print("| Die | Fair, ever called biased | Fair: throws to a verdict | Half are caught by | 9 in 10 by |")
    for sides in (4, 6, 8, 10, 12, 20):
        wronged, cleared = first_looks([1 / sides] * sides, dice, THROWS, rng, [is_biased, is_fair])
        (caught,) = first_looks(loaded(sides), dice // 4, 250 * sides, rng, [is_biased])
        half, most = np.quantile(caught, [0.5, 0.9], method="higher")
        print(f"| d{sides} | {np.isfinite(wronged).mean():.1%} | {np.median(cleared):.0f} | {half:.0f} | {most:.0f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
