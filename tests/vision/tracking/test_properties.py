"""What must hold whatever happens in the tray."""

import json
from collections import Counter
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
from vision.tracking.association import associate
from vision.tracking.candidate import Origin
from vision.tracking.costs import WEIGHTS_FILE, Costs, Hypothesis
from vision.tracking.features import Situation, look_different
from vision.tracking.observation import History
from vision.tracking.track import Absence, Arrival, Track, TrackState
from vision.tracking.tuning import ASSOCIATION

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
costs = st.floats(-12, 12)


def track(value, since):
    die = Die(Kind.D6, value, 0.99, Colour.RED, Box(0, 0, 50, 50))
    arrival = Arrival(Origin.WATCHED, since, since, (), History(0, 0, False, 0), 1, 1, False, 0, ())
    state, absence = (TrackState.SETTLED, Absence()) if since else (TrackState.GONE, Absence(0, 0, 0))
    return Track(0, die.box, None, die, arrival, None, state, absence, is_accounted=not since)


@st.composite
def knocks(draw):
    """Missing dice, arrivals, and the cost of each arrival's being each missing die."""
    missing = [track(1, since=0) for _ in range(draw(st.integers(0, 3)))]
    arrivals = [track(value, since=1) for value in draw(st.lists(st.integers(1, 3), min_size=1, max_size=4))]
    return missing, arrivals, {(new, old): draw(costs) for new in arrivals for old in missing}


def verdict_on(missing, arrivals, table, wanted=None):
    given = Mock(of_pairing=lambda why, cost: cost if why is Hypothesis.KNOCKED else 99, of_not_new=lambda _: 99)
    given.of_set_down = given.of_not_new
    with (
        patch.object(association, "pair_features", lambda old, new, _: table[new, old]),
        patch.object(association, "arrival_features", lambda *_: None),
    ):
        return associate(Situation(missing, arrivals, {}, wanted=wanted), given)


def faces(tracks):
    return Counter(each.reading.value for each in tracks)


@seeded
@given(knocks())
def test_every_arrival_is_counted_known_to_be_old_or_asked_about(knock):
    missing, arrivals, _ = knock
    thrown, continued, _ = verdict_on(*knock)
    assert sum(not doubt for doubt in thrown.values()) <= len(arrivals) - len(continued)
    assert len(thrown) >= len(arrivals) - len(continued) >= len(arrivals) - len(missing)


@seeded
@given(knocks())
def test_a_result_with_no_ask_has_no_close_rival(knock):
    _, arrivals, table = knock
    thrown = verdict_on(*knock).thrown
    totals = {each: sum(table[cell] for cell in each) for each in assignments(table)}
    best = min(totals, key=totals.get)
    if not any(thrown.values()):
        for new in arrivals:
            is_old = new in dict(best)
            rival = min((each for each in totals if (new in dict(each)) != is_old), key=totals.get, default=best)
            is_same = faces(each for each in arrivals if each not in dict(rival)) == faces(thrown)
            is_tied = sum(abs(total - totals[rival]) < 1e-6 for total in totals.values()) > 1
            assert is_same or totals[rival] > totals[best] + ASSOCIATION.close - 0.01 or is_tied


@seeded
@given(knocks())
def test_every_ask_has_answers_and_each_is_a_possible_throw(knock):
    missing, arrivals, _ = knock
    thrown, _, answers = verdict_on(*knock)
    assert bool(answers) == any(thrown.values())
    for answer in answers:
        whole = [*(each for each, doubt in thrown.items() if not doubt), *answer]
        assert len(set(whole)) == len(whole) >= len(arrivals) - len(missing)


@pytest.mark.parametrize(("cost", "wanted", "sure"), [(-5, 1, [True]), (-5, 2, [True, False]), (5, 1, [False, True])])
def test_a_throw_of_more_or_fewer_dice_than_wanted_is_doubted_sooner(cost, wanted, sure):
    old, twin, other = track(1, since=0), track(2, since=1), track(3, since=1)
    thrown = verdict_on([old], [twin, other], {(twin, old): cost, (other, old): 50}, wanted).thrown
    assert [not doubt for doubt in thrown.values()] == sure


def test_a_renamed_feature_stops_the_weights_from_loading():
    weights = json.loads(WEIGHTS_FILE.read_text())
    weights["knocked"]["reach"] = weights["knocked"].pop("distance")
    with pytest.raises(TypeError, match="reach"):
        Costs.of(weights)


@pytest.mark.parametrize(("names", "differ"), [(("a", "b"), True), (("a", "a"), False), (("a", None), False)])
def test_names_tell_dice_of_one_colour_apart(names, differ):
    assert look_different(*(Die(Kind.D6, 1, 1, Colour.BLUE, Box(0, 0, 9, 9), name=each) for each in names)) == differ


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 2000])
def test_random_play_is_counted_exactly(seed):
    tally = Tally()
    Sitting(seed, tally, physics=None).run(throws=4)
    assert tally.counts["throws"] == 4
    assert tally.miscounts == []


def test_dice_in_a_palm_that_the_segmenter_misses_are_not_counted():
    tally = Tally()
    Sitting(930149, tally, physics=None).run(throws=1)
    assert (tally.counts["dice"], tally.miscounts) == (5, [])


def test_frames_of_any_shape_and_content_are_no_throw():
    rng, images = np.random.default_rng(0), []
    for shape in [(1, 1, 3), (2, 900, 3), (700, 5, 3), (90, 120, 3)]:
        images += [np.full(shape, grey, np.uint8) for grey in (0, 0, 255, 255, 255, 0)]
        images += [rng.integers(256, size=shape, dtype=np.uint8) for _ in range(4)]
    assert throws_in(at_rate(images)) == []
