"""What must hold whatever happens in the tray."""

from collections import Counter
from dataclasses import replace
from unittest.mock import Mock, patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.kinds import Colour, Kind
from tests.fit_costs import assignments
from tests.soak import Sitting, Tally
from tests.vision.tracking.watching import at_rate, throws_in
from vision.die import Box, Die
from vision.tracking import association
from vision.tracking.association import CLOSE, associate
from vision.tracking.costs import Story

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
costs = st.floats(-12, 12)


def track(value, since):
    die = Die(Kind.D6, value, 0.99, Colour.RED, Box(0, 0, 50, 50))
    state = {"is_old": False, "is_missing": not since, "trajectory": ()}
    return Mock(die=die, box=die.box, seen=since, since=since, **state)


@st.composite
def knocks(draw):
    """Missing dice, arrivals, and the cost of each arrival's being each missing die."""
    missing = [track(1, since=0) for _ in range(draw(st.integers(0, 3)))]
    arrivals = [track(value, since=1) for value in draw(st.lists(st.integers(1, 3), min_size=1, max_size=4))]
    return missing, arrivals, {(new, old): draw(costs) for new in arrivals for old in missing}


def verdict_on(missing, arrivals, table, wanted=None):
    with (
        patch.object(association, "pair_features", lambda old, new, *_: table[new, old]),
        patch.object(association, "arrival_features", lambda *_: None),
        patch.object(association, "cost", lambda story, given: given if story is Story.KNOCKED else 99),
    ):
        return associate(missing, arrivals, wanted)


@seeded
@given(knocks())
def test_every_arrival_is_counted_known_to_be_old_or_asked_about(knock):
    missing, arrivals, _ = knock
    thrown, continued = verdict_on(*knock)
    assert sum(die.sure for die in thrown.values()) <= len(arrivals) - len(continued)
    assert len(thrown) >= len(arrivals) - len(continued) >= len(arrivals) - len(missing)
    assert all(replace(die, doubt=None) == new.die for new, die in thrown.items())


@seeded
@given(knocks())
def test_a_result_with_no_ask_has_no_close_rival(knock):
    _, arrivals, table = knock
    dice = verdict_on(*knock)[0].values()
    totals = {each: sum(table[cell] for cell in each) for each in assignments(table)}
    best = min(totals, key=totals.get)
    if all(die.sure for die in dice):
        for new in arrivals:
            is_old = new in dict(best)
            rival = min((each for each in totals if (new in dict(each)) != is_old), key=totals.get, default=best)
            faces = Counter(each.die.value for each in arrivals if each not in dict(rival))
            is_tied = sum(abs(total - totals[rival]) < 1e-6 for total in totals.values()) > 1
            assert faces == Counter(die.value for die in dice) or totals[rival] > totals[best] + CLOSE - 0.01 or is_tied


@pytest.mark.parametrize(("cost", "wanted", "sure"), [(-5, 1, [True]), (-5, 2, [True, False]), (5, 1, [False, True])])
def test_a_throw_of_more_or_fewer_dice_than_wanted_is_doubted_sooner(cost, wanted, sure):
    old, twin, other = track(1, since=0), track(2, since=1), track(3, since=1)
    thrown, _ = verdict_on([old], [twin, other], {(twin, old): cost, (other, old): 50}, wanted)
    assert [die.sure for die in thrown.values()] == sure


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 2000])
def test_random_play_is_counted_exactly(seed):
    tally = Tally()
    Sitting(seed, tally, physics=None).run(throws=4)
    assert tally.counts["throws"] == 4
    assert tally.miscounts == []


def test_frames_of_any_shape_and_content_are_no_throw():
    rng, images = np.random.default_rng(0), []
    for shape in [(1, 1, 3), (2, 900, 3), (700, 5, 3), (90, 120, 3)]:
        images += [np.full(shape, grey, np.uint8) for grey in (0, 0, 255, 255, 255, 0)]
        images += [rng.integers(256, size=shape, dtype=np.uint8) for _ in range(4)]
    assert throws_in(at_rate(images)) == []
