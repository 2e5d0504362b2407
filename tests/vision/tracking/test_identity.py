"""An old die is gone and one like it has come to rest, showing the same face. Was it thrown?"""

from dataclasses import replace

import pytest

from engine.kinds import Colour, Kind
from vision.die import Box, Die, Doubt
from vision.tracking.identity import Arrival, Cause, Gone, sort_out


def die_at(widths):
    return Die(Kind.D12, 12, 1, Colour.RED, Box(round(100 + widths * 60), 100, 60, 60))


@pytest.mark.parametrize(
    ("cause", "vacated", "away", "flown", "same_pose", "doubts"),
    [
        pytest.param(Cause.HAND, True, 0, 2.8, True, [None], id="picked up, and flew back to the same pose"),
        pytest.param(Cause.UNSEEN, False, 0.4, 5, False, [None], id="cleared unseen, and a new one flew in"),
        pytest.param(Cause.HAND, False, 3.2, 3, False, [Doubt.MIXED_UP], id="perhaps only pushed"),
        pytest.param(Cause.UNSEEN, False, 0.1, 5, True, [], id="hidden while another die flew past"),
        pytest.param(Cause.HAND, False, 1, 0, False, [], id="nudged"),
    ],
)
def test_what_counts(cause, vacated, away, flown, same_pose, doubts):
    trail = tuple((2 - step / 10, flown * step / 3) for step in range(1, 4))
    verdict = sort_out([Gone(die_at(0), cause, 1, vacated)], [Arrival(die_at(away), trail)], lambda *_: same_pose)
    assert [die.doubt for die in verdict.thrown.values()] == doubts


def test_what_may_be_no_die_does_not_stand_in_for_one_that_was_nudged():
    fingertip = Arrival(replace(die_at(0.1), confidence=0, doubt=Doubt.UNREADABLE), ())
    verdict = sort_out([Gone(die_at(0), Cause.HAND, 1, False)], [fingertip, Arrival(die_at(1), ())], lambda *_: False)
    assert not any(die.sure for die in verdict.thrown.values())


@pytest.mark.parametrize(("times", "doubt"), [((2, 1.97, 1.94), None), ((2, 1.7, 1.63), Doubt.MIXED_UP)])
def test_scattered_glimpses_are_no_proof_of_a_flight(times, doubt):
    trail = tuple(zip(times, (0.2, 2, 4), strict=True))
    verdict = sort_out([Gone(die_at(0), Cause.HAND, 1, True)], [Arrival(die_at(2), trail)], lambda *_: False)
    assert [die.doubt for die in verdict.thrown.values()] == [doubt]
