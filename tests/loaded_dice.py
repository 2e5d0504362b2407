"""Fair and loaded dice, thrown many times."""

import numpy as np


def first_looks(chances, dice, throws, rng, tests):
    """For each test and die, the first throw after which the test holds; infinity if it never does."""
    firsts = np.full((len(tests), dice), np.inf)
    for die in range(dice):
        counts = rng.multinomial(1, chances, throws).cumsum(axis=0)
        for place, test in enumerate(tests):
            if (holds := test(counts)).any():
                firsts[place, die] = holds.argmax() + 1
    return firsts


def loaded(sides, times=1.5):
    """One face comes up `times` as often as it should."""
    return [times / sides] + [(1 - times / sides) / (sides - 1)] * (sides - 1)
