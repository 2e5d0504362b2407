"""The checks that catch what the networks miss. Each test takes some of the networks' sight away."""

from dataclasses import replace
from unittest.mock import patch

import cv2
import pytest

from engine.kinds import Colour, Kind
from firmware.cameras.simulated.rig import Rig
from tests.cameras import toss
from tests.vision.tracking.watching import at_rate, reader, words
from vision.detection.labels import Layer
from vision.die import Die
from vision.geometry.level import PRINTED_TOWER
from vision.tracking import Tracker, scene, track
from vision.tracking.template import Template
from vision.tracking.track import TRANSITIONS, TrackEvent, TrackState

BLACK, PALE = (20, 18, 18), (150, 175, 190)


class Reader:
    def __init__(self, finds=True, reads=True):
        self._finds, self._reads = finds, reads

    def find(self, image):
        return reader().find(image) if self._finds else []

    def read_at(self, image, boxes):
        return reader().read_at(image, boxes, PRINTED_TOWER) if self._reads else []


def tracked(frames, eyes, wanted=1):
    tracker = Tracker(eyes)
    return [*filter(None, (tracker.see(frame, wanted) for frame in frames)), *iter(tracker.finish, None)]


@pytest.fixture
def segmenter_sees_no_dice():
    def hands_only(*pictures, segment=scene.segment):
        layers = segment(*pictures)
        layers[..., Layer.MOVING :] = 0
        return layers

    with patch.object(scene, "segment", hands_only):
        yield


@pytest.mark.usefixtures("segmenter_sees_no_dice")
class TestWithNoFinderAndNoSegmenter:
    def test_what_changed_leads_the_reader_to_the_dice(self, simulated):
        frames = simulated(rig=Rig(fps=15)).throw("d12=7", "d8=3", then=3).frames()
        assert " ".join(sorted(words(tracked(frames, Reader(finds=False), 2)))) == "d12=7 d8=3"

    @pytest.mark.parametrize("die", ["black d4=3", "black d6=1", "black d12=7", "black d20=11"])
    @pytest.mark.parametrize("reads", [True, False])
    def test_a_black_die_on_black_felt_is_found_by_what_changed(self, simulated, die, reads):
        frames = simulated(felt=BLACK, rig=Rig(fps=10)).throw(die, then=3).frames()
        ((found,),) = (throw.dice for throw in tracked(frames, Reader(finds=False, reads=reads)))
        assert not found.sure or die == f"black {found.kind}={found.value}"

    @pytest.mark.parametrize("felt", [BLACK, PALE])
    def test_light_hands_and_dice_that_leave_are_no_die(self, simulated, felt):
        table = simulated(felt=felt, rig=Rig(fps=10)).lay("d12=7", "d6=2").hover(1.5, shadow_only=True).hover(1.5)
        table.light(0.6, then=1.2).twist(3, then=1.2).vanish(then=2)
        assert tracked(table.frames(), Reader(finds=False, reads=False)) == []


def test_a_die_that_the_networks_miss_joins_the_throw_of_one_that_they_see(simulated, segmenter_sees_no_dice):
    class SeesTheLeft(Reader):
        def find(self, image):
            return [box for box in super().find(image) if box.centre[0] < 320]

    table = simulated().wait(0.5).lay(toss("d12=7", at=(0.35, 0.5)), toss("d8=3", at=(0.65, 0.5))).wait(1.5)
    assert words(tracked(table.frames(), SeesTheLeft(), wanted=1)) == ["d12=7 d8=3"]


def test_a_die_is_read_again_after_a_hand_has_passed_over_it(simulated):
    """The templates here cannot tell one face from another."""

    class Coarse(Template):
        def __init__(self, image, box):
            super().__init__(cv2.blur(image, (25, 25)), box)

    twelve, seven = (toss(text, at=(0.5, 0.5), turn=20) for text in ("d12=12", "d12=7"))
    before, after = ([x.image for x in simulated().lay(each).hover(0.4, then=1.5).frames()] for each in (twelve, seven))
    with patch.object(track, "Template", Coarse):
        (throw,) = tracked(at_rate(before[:28] + after[28:]), Reader())
    assert [die.value for die in throw.dice] == [7]


def test_a_die_whose_picture_changes_a_little_is_read_again(simulated):
    """A d4 in the very same pose differs only in its small numerals."""
    one, two = (toss(text, at=(0.5, 0.5), turn=20) for text in ("blue d4=1", "blue d4=2"))
    table = simulated().lay(one).wait(0.5).cut_to(two, then=1.5)
    with patch.object(track, "TEMPLATE", replace(track.TEMPLATE, same=0.5)):
        (throw,) = tracked(table.frames(), Reader())
    assert [die.value for die in throw.dice] == [2]


def test_a_die_that_is_misread_out_of_focus_is_not_thrown(simulated):
    class MisreadsBlur(Reader):
        def read_at(self, image, boxes):
            is_blurred = cv2.Laplacian(cv2.pyrDown(image), cv2.CV_32F).max() < 40
            return (
                [Die(Kind.D6, 1, 0.95, Colour.RED, x) for x in boxes] if is_blurred else super().read_at(image, boxes)
            )

    sharp = [frame.image for frame in simulated().lay("d12=7").wait(0.5).frames()]
    images = sharp + [cv2.blur(image, (15, 15)) for image in sharp] * 2 + sharp * 2
    assert not any(die.sure for throw in tracked(at_rate(images), MisreadsBlur()) for die in throw.dice)


def test_names_from_the_dice_box_tell_a_knocked_die_from_its_twin(simulated):
    class Naming(Reader):
        def read_at(self, image, boxes):
            return [replace(die, name="new" if die.value == 7 else "old") for die in super().read_at(image, boxes)]

    frames = list(simulated().throw("d8=2").knock("d8=7", to=5).frames())
    assert words(tracked(frames, Reader())) == ["d8=2", "mixed-up"]
    assert words(tracked(frames, Naming())) == ["d8=2", "d8=7"]


def test_a_missing_die_is_settled_again_only_by_a_reading_and_one_that_has_gone_stays_gone():
    assert {event for (_, event), state in TRANSITIONS.items() if state is TrackState.SETTLED} == {
        TrackEvent.SAME_READING
    }
    assert TrackState.GONE not in {state for state, _ in TRANSITIONS}
