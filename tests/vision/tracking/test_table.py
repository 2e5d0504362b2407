"""What happens at a real table, on pixels, through the simulated camera and the real reader."""

from itertools import islice

import pytest

from engine.kinds import Colour, Kind
from firmware.cameras.simulated.rig import TOWER, Rig
from firmware.cameras.simulated.stage import GREEN_FELT
from tests.cameras import toss
from tests.vision.tracking.watching import pipeline, reader, seen, throws_in, words
from vision.die import Box, Die
from vision.geometry.level import PRINTED_TOWER
from vision.tracking import Tracker

BLACK, PALE_WOOD, BROWN_WOOD = (20, 18, 18), (150, 175, 190), (70, 100, 140)
LEFT_HALF = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)]


def test_each_throw_has_its_id_and_comes_within_three_frames(simulated):
    camera = simulated("throw a d12 showing 12, then 12, then 7")
    throws = throws_in(camera.frames())
    assert words(throws) == ["d12=12", "d12=12", "d12=7"]
    assert [throw.id for throw in throws] == [1, 2, 3]
    assert all(0 < throw.frame - landing.frame <= 3 for throw, landing in zip(throws, camera.landings, strict=True))


def test_the_same_face_in_the_very_same_spot_is_a_second_throw(simulated):
    assert seen(simulated().throw("d12=12").throw_again(value=12, same_spot=True)) == ["d12=12", "d12=12"]


def test_a_die_that_lies_for_an_hour_is_one_throw(simulated):
    frames = list(simulated().throw("d12=5").frames())
    hour = [type(frames[0])(frames[-1 - number % 9].image, 30.0 * number) for number in range(1, 121)]
    assert words(throws_in(frames + hour)) == ["d12=5"]


@pytest.mark.parametrize("wanted", [2, None])
@pytest.mark.parametrize("way", [{"apart": 0.8}, {"spin": 2}, {"spin": 7}])
def test_late_and_spinning_dice_join_the_throw(simulated, wanted, way):
    assert seen(simulated().throw("d8=3", "d10=7", **way), wanted) == ["d10=7 d8=3"]


def test_dice_are_listed_as_they_landed(simulated):
    (throw,) = throws_in(simulated().throw("d10=7", "d6=2", "d8=3", apart=0.5).frames(), None)
    assert [die.value for die in throw.dice] == [7, 2, 3]


def test_dice_more_than_a_second_apart_are_two_throws(simulated):
    assert seen(simulated().throw("d8=3", "d10=7", apart=2), None) == ["d8=3", "d10=7"]


def test_too_many_dice_are_reported_together(simulated):
    assert seen(simulated().throw("d8=3", "d10=7", apart=0.25), wanted=1) == ["d10=7 d8=3"]


def test_one_of_a_pair_is_reported_after_a_second(simulated):
    camera = simulated().throw("d8=3")
    (throw,) = throws_in(camera.frames(), wanted=2)
    assert words([throw]) == ["d8=3"]
    assert throw.frame - camera.landings[0].frame in (29, 30, 31)


def test_dice_snatched_up_within_the_second_still_count_with_their_picture(simulated):
    (throw,) = throws_in(simulated().throw("d8=3", "d10=7", then=0.1).clear().frames(), None)
    assert words([throw]) == ["d10=7 d8=3"]
    assert sorted(die.value for die in reader().read_at(throw.image, [die.box for die in throw.dice])) == [3, 7]


def test_the_last_throw_of_a_video_is_not_lost(simulated):
    assert seen(simulated().throw("d8=3", then=0.2), None) == ["d8=3"]


NOTHING = {
    "dice at start-up": lambda table: table.wait(1),
    "a hand crosses": lambda table: table.hover(),
    "a shadow crosses": lambda table: table.hover(0.5, shadow_only=True),
    "a hand rests for long": lambda table: table.hover(6),
    "a hand takes the dice": lambda table: table.clear(),
    "the dice vanish": lambda table: table.vanish(),
    "a nudge": lambda table: table.nudge(),
    "a push": lambda table: table.nudge(0, far=True),
    "flicker": lambda table: table.flicker(),
    "the light changes": lambda table: table.light(0.5).light(1.2),
    "the light goes out": lambda table: table.light(0, then=1).light(1),
    "a bump": lambda table: table.bump(),
    "the camera twists": lambda table: table.twist(4),
    "the focus hunts": lambda table: table.hunt(),
}


@pytest.mark.parametrize("happening", NOTHING)
def test_counts_nothing_and_then_the_next_throw(simulated, happening):
    table = NOTHING[happening](simulated().lay("d12=12", "d6=4", "d8=2"))
    assert seen(table.throw("d12=7", then=0.3)) == ["d12=7"]


@pytest.mark.parametrize("felt", [BLACK, PALE_WOOD])
def test_hands_and_darkness_count_nothing_on_other_trays(simulated, felt):
    table = simulated(felt=felt, seed=3).lay("d12=12", "d8=2").hover(1).light(0, then=0.5).light(1).nudge()
    assert seen(table.throw_by_hand("d12=7", then=0.3)) == ["d12=7"]


@pytest.mark.parametrize(("felt", "seed"), [(PALE_WOOD, 0), (PALE_WOOD, 3), (BROWN_WOOD, 0)])
def test_hands_of_the_tray_s_own_colour_leave_no_trace(simulated, felt, seed):
    table = simulated(felt=felt, seed=seed).lay("d12=12", "d8=2").hover(2).hover(0.5, shadow_only=True).hover(0.5)
    *nudge, first, second = seen(table.nudge().throw_by_hand("d12=7", hold=0.5).throw_again(0, 3), wanted=1)
    assert nudge in ([], ["mixed-up"]), "the hand hides the die that it pushes, so the tower may ask"
    assert (first, second) == ("d12=7", "d12=3")


class Blind:
    def find(self, image):
        return []

    def read_at(self, image, boxes):
        return []


def test_what_rolls_in_is_asked_about_though_the_reader_sees_no_die(simulated):
    tracker, frames = Tracker(Blind()), simulated().lay("d6=2").hover().throw("d8=3").frames()
    assert words([throw for frame in frames if (throw := tracker.see(frame, 1))]) == ["unreadable"]


class Forgetful:
    """Stops finding dice on its word, but still reads where it is told to."""

    finds = True

    def find(self, image):
        return reader().find(image) if self.finds else []

    def read_at(self, image, boxes):
        return reader().read_at(image, boxes)


def test_a_die_thrown_into_its_old_pose_counts_though_the_finder_misses_it(simulated):
    forgetful, throws = Forgetful(), []
    tracker = Tracker(forgetful)
    for frame in simulated().throw("d12=12").throw_again(0, 12, same_spot=True).frames():
        throws += filter(None, [tracker.see(frame, 1)])
        forgetful.finds = not throws
    assert words(throws) == ["d12=12", "d12=12"]


@pytest.mark.parametrize("die", ["black d4=3", "black d6=1", "black d12=7"])
def test_a_black_die_on_black_felt_is_read_or_asked_about(simulated, die):
    ((found,),) = (throw.dice for throw in throws_in(simulated(felt=BLACK).throw(die).frames()))
    assert not found.sure or die == f"black {found.kind}={found.value}"


def test_dice_that_the_light_finds_at_start_up_were_not_thrown(simulated):
    assert seen(simulated().light(0).lay("d12=12").light(1, then=1)) == []


@pytest.mark.parametrize(("felt", "seed"), [(GREEN_FELT, 0), (BLACK, 1), (PALE_WOOD, 4)])
def test_a_die_under_a_hand_at_start_up_was_not_thrown(simulated, felt, seed):
    frames = simulated(felt=felt, seed=seed).lay("d8=3").hover(1.5, then=0.6).throw("d12=7", then=0.3).frames()
    assert words(throws_in(islice(frames, 40, None))) == ["d12=7"]


@pytest.mark.parametrize("way", [{"hold": 1}, {"hold": 6}, {"shake": 1}, {"over": True}])
def test_dice_shown_in_the_palm_count_only_once_thrown(simulated, way):
    assert seen(simulated().throw_by_hand("d20=3", "d6=5", **way), wanted=2) == ["d20=3 d6=5"]


def test_dice_scooped_shaken_and_thrown_at_once_count_again(simulated):
    camera = simulated().throw("d6=2", "d6=5", "d6=5").scoop_and_throw()
    throws = throws_in(camera.frames(), wanted=3)
    assert [sorted(die.value for die in throw.dice if die.sure) for throw in throws] == [
        sorted(toss.value for toss in landing.tosses) for landing in camera.landings
    ]


@pytest.mark.parametrize("value", [12, 7])
def test_a_die_dropped_gently_again_is_counted_or_asked_about(simulated, value):
    _, second = seen(simulated().throw("d12=12").throw_again(value=value, gently=True))
    assert second in (f"d12={value}", "mixed-up")


def test_twins_that_each_slide_a_width_unseen_are_no_throw(simulated):
    twins = [toss("d12=7", at=(x, 0.5), turn=0) for x in (0.4, 0.51)]
    assert all(not die.sure for throw in throws_in(simulated().lay(*twins).slide().frames()) for die in throw.dice)


@pytest.mark.parametrize("rig", [TOWER, Rig(fps=5), Rig(fps=60, dropped=0.2), Rig(auto_exposure=True, pumping=0.15)])
def test_other_cameras(simulated, rig):
    assert seen(simulated(rig=rig).throw("d12=12").throw_again(value=7).clear().throw("d6=3")) == [
        "d12=12",
        "d12=7",
        "d6=3",
    ]


def test_a_first_die_that_fills_a_third_of_the_picture_is_no_hand(simulated):
    close = Rig(focal=1800, tower=False)
    assert seen(simulated(rig=close).throw(toss("d12=7", at=(0.5, 0.5)))) == ["d12=7"]


def test_old_dice_are_left_out_even_where_they_match_the_new(simulated):
    assert seen(simulated().throw("d6=4", "d8=2").throw("d6=4").throw("d8=5")) == ["d6=4 d8=2", "d6=4", "d8=5"]


@pytest.mark.parametrize("to", [None, 5])
def test_a_knocked_die_of_another_kind_keeps_what_was_counted(simulated, to):
    assert seen(simulated().throw("d8=2").knock("d12=7", to=to)) == ["d8=2", "d12=7"]


def test_twins_are_told_apart_by_colour_or_by_a_face_that_only_slid(simulated):
    assert seen(simulated().throw("blue d8=2").knock("red d8=7", to=5)) == ["d8=2", "d8=7"]
    assert seen(simulated().throw("d8=2").knock("d8=7")) == ["d8=2", "d8=7"]


def test_a_twin_that_is_knocked_over_is_asked_about(simulated):
    throws = throws_in(simulated().throw("d8=2").knock("d8=7", to=5).frames(), level=PRINTED_TOWER)
    assert words(throws) == ["d8=2", "mixed-up"]
    assert sorted(die.value for (die,) in throws[1].answers) == [5, 7]


def test_a_die_tipped_over_by_hand_is_asked_about(simulated):
    assert seen(simulated().throw("d8=2").nudge(to=5)) == ["d8=2", "mixed-up"]


@pytest.mark.parametrize("way", [{}, {"to": 5}, {"away": None}, {"away": 12}, {"rest": 0}])
def test_a_counted_die_that_a_hand_sets_down_does_not_count_again(simulated, way):
    first, *others = throws_in(simulated(rig=Rig(fps=15)).throw("d8=2").carry_back(**way).frames(), level=PRINTED_TOWER)
    assert words([first]) == ["d8=2"]
    assert not any(die.sure for throw in others for die in throw.dice)


@pytest.mark.parametrize("colour", [(30, 40, 70), (160, 60, 30)])
def test_dice_from_under_a_cup_count_though_they_show_the_same_faces(simulated, colour):
    table = simulated(rig=Rig(fps=15)).throw("d8=2", "d12=7").clear().throw_from_cup("d8=2", "d12=7", colour=colour)
    assert seen(table, wanted=2) == ["d12=7 d8=2"] * 2


def test_the_blur_of_a_large_die_is_no_hand(simulated):
    table = simulated(rig=Rig(focal=2200, tower=False, shutter=0.03))
    for _ in range(3):
        table.throw(toss("d6=3", at=(0.5, 0.5)), then=0.4).vanish(then=0.3)
    assert seen(table) == ["d6=3"] * 3


def test_a_die_knocked_before_it_was_reported_counts_as_it_ends(simulated):
    assert seen(simulated().throw("d8=2", then=0.2).knock("d12=7", to=5), None) == ["d12=7 d8=5"]


@pytest.mark.parametrize("value", [12, 7])
def test_only_the_die_thrown_again_counts(simulated, value):
    table = simulated().throw("d12=12", "d8=2", "d6=3").throw_again(0, value)
    assert seen(table) == ["d12=12 d6=3 d8=2", f"d12={value}"]


def test_a_cocked_die_is_asked_about_and_the_other_kept(simulated):
    table = simulated().throw(toss("cocked d6=3", at=(0.5, 0.5)), "d12=7").throw_again(0, 5)
    assert seen(table, wanted=2) == ["cocked d12=7", "d6=5"]


def test_a_die_half_out_of_view_is_asked_about(simulated):
    assert seen(simulated().throw(toss("d8=3", at=(0.985, 0.5)), "d12=7"), wanted=2) == ["cut-off d12=7"]


def test_a_die_that_lands_on_another_is_asked_about(simulated):
    first, second = throws_in(simulated().throw("d12=7").throw("stacked d6=3").frames())
    assert words([first]) == ["d12=7"]
    assert [die.sure for die in second.dice] == [False]


@pytest.mark.parametrize(("company", "wanted", "expected"), [((), 1, "unreadable"), (("d8=5",), 2, "d8=5 unreadable")])
def test_a_die_that_stops_out_of_sight_behind_another_is_asked_about(simulated, company, wanted, expected):
    table = simulated(rig=Rig(tilt=40)).lay(toss("d12=7", at=(0.5, 0.5)))
    table.throw(*(toss(each, at=(0.3, 0.55)) for each in company), toss("d4=3", at=(0.5, 0.495)), apart=0.5, then=1.5)
    assert words(throws_in(table.frames(), wanted)) == [expected]


@pytest.mark.parametrize(
    ("colour", "at"),
    [("orange", (0.5, 0.425)), ("orange", (0.545, 0.47)), ("orange", (0.46, 0.45)), ("blue", (0.47, 0.44))],
)
def test_a_die_that_peeps_from_behind_another_is_not_lost(simulated, colour, at):
    """No flight is seen, so only the picture can show it."""
    table = simulated(rig=Rig(tilt=40)).wait(0.5)
    table.lay(toss("blue d12=7", at=(0.5, 0.5)), toss(f"{colour} d4=3", at=at)).wait(2)
    (throw,) = throws_in(table.frames(), wanted=2)
    assert len(throw.dice) == 2
    assert all((die.kind, die.value) in [("d12", 7), ("d4", 3)] for die in throw.dice if die.sure)


@pytest.mark.parametrize("at", [(0.5, 0.42), (0.45, 0.46), (0.54, 0.44)])
def test_a_black_die_on_black_felt_is_not_lost_beside_a_white_one(simulated, at):
    table = simulated(felt=(20, 18, 18)).wait(0.5)
    table.lay(toss("white d12=7", at=(0.5, 0.5)), toss("black d4=3", at=at)).wait(2)
    assert words(throws_in(table.frames(), wanted=2)) in (["d12=7 unreadable"], ["d12=7 d4=3"])


@pytest.mark.parametrize(("wanted", "expected"), [(1, "cocked"), (2, "cocked unreadable"), (None, "cocked")])
def test_a_cocked_die_may_be_two_that_touch_if_the_throw_lacks_one(simulated, wanted, expected):
    assert seen(simulated().throw("cocked d6=3", then=2), wanted=wanted) == [expected]


class TakesTheTrayForADie:
    TRAY = Box(120, 40, 400, 400)

    def find(self, image):
        return reader().find(image) + [self.TRAY] * self.is_fooled

    def read_at(self, image, boxes):
        tray = [Die(Kind.D6, 2, 0.99, Colour.GREEN, self.TRAY)] if self.TRAY in boxes else []
        return reader().read_at(image, [box for box in boxes if box != self.TRAY]) + tray


@pytest.mark.parametrize("lying", [[], [toss("d8=2", at=(0.4, 0.4))]])
def test_a_tray_of_dice_is_no_die_with_pips(simulated, lying):
    fooled, throws = TakesTheTrayForADie(), []
    tracker = Tracker(fooled)
    for frame in simulated().lay(*lying).wait(1).throw(toss("d12=7", at=(0.55, 0.55)), then=1.5).frames():
        fooled.is_fooled = frame.time > 1.5
        throws += filter(None, [tracker.see(frame, None)])
    assert words(throws) == ["d12=7"]


def test_dice_outside_the_tray_are_ignored(simulated):
    table = simulated().throw(toss("d8=3", at=(0.25, 0.5)), toss("d12=7", at=(0.75, 0.5)))
    assert seen(table.throw(toss("d6=1", at=(0.8, 0.2))), tray=LEFT_HALF) == ["d8=3"]


def across_a_gap(before, after, wanted=1):
    tower = pipeline(PRINTED_TOWER)
    throws = [tower.see(frame, wanted) for frame in before]
    tower.restart()
    return [*filter(None, [*throws, *(tower.see(frame, wanted) for frame in after)]), *iter(tower.flush, None)]


@pytest.mark.parametrize("last_seen", [-60, -8, -1])
def test_dice_that_land_during_a_gap_are_offered_and_old_ones_are_not(simulated, last_seen):
    camera = simulated().lay("d12=4").wait(2).throw("d8=3", "d6=5")
    frames, landed = list(camera.frames()), camera.landings[0].frame
    throws = across_a_gap(frames[: landed + last_seen], frames[-35:], wanted=2)
    counted = [die.value for throw in throws for die in throw.dice if die.sure]
    offered = [die.value for throw in throws for answer in throw.answers for die in answer]
    assert offered
    assert sorted(counted + offered) == [3, 5]
    assert sum(len(throw.dice) for throw in throws) == 2


def test_a_gap_does_not_split_a_throw(simulated):
    camera = simulated().throw("d8=3", "d6=5", apart=0.7, then=1.5)
    frames, landed = list(camera.frames()), camera.landings[0].frame
    (throw,) = across_a_gap(frames[: landed - 6], frames[-40:], wanted=None)
    assert words([throw]) == ["d8=3 unseen"]
    assert [[die.value for die in each] for each in throw.answers] == [[5]]


def test_a_die_thrown_again_during_a_gap_is_offered(simulated):
    frames = list(simulated().lay("d12=4").wait(0.5).throw_again(value=9).frames())
    (throw,) = across_a_gap(frames[:15], frames[-35:])
    assert not any(die.sure for die in throw.dice)
    assert [[die.value for die in each] for each in throw.answers] == [[9]]


@pytest.mark.parametrize("happening", ["dice at start-up", "the light changes", "a bump", "the dice vanish"])
def test_a_gap_in_which_no_die_came_offers_nothing(simulated, happening):
    frames = list(NOTHING[happening](simulated().lay("d12=12", "d6=4").wait(0.3)).wait(1).frames())
    assert across_a_gap(frames[:15], frames[-30:]) == []


def restarted(camera, at):
    """The throws reported after a restart, `at` frames before the end."""
    frames, tracker = list(camera.frames()), pipeline()
    for frame in frames[:-at]:
        tracker.see(frame, 1)
    tracker.flush()
    return words(filter(None, [*(tracker.see(frame, 1) for frame in frames[-at:]), tracker.flush()]))


@pytest.mark.parametrize("rest", [1, 5])
def test_a_die_under_a_resting_hand_stays_old_across_a_restart(simulated, rest):
    assert restarted(simulated().throw("d8=3").hover(rest, then=1), at=65) == []


def test_a_die_that_is_spinning_at_a_restart_is_only_offered(simulated):
    assert restarted(simulated().throw("d8=3", spin=3, then=1), at=75) == ["unseen"]


def test_a_throw_soon_after_a_restart_counts(simulated):
    camera = simulated().throw("d8=3").throw("d12=7", then=0.5)
    frames = list(camera.frames())
    assert restarted(camera, at=len(frames) - camera.landings[0].frame - 30) == ["d12=7"]
