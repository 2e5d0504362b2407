"""The assembled tower, as a maker and a player meet it."""

from tests.hardware.tower import D, hit_by  # isort: skip

import numpy as np
import pytest
from manifold3d import Manifold

from hardware import dice
from hardware.cad import arm, bought, fascia, keep
from hardware.cad.assembly import Step, fit_test_pieces, on_the_bench, part, parts, screws
from hardware.cad.cables import cables
from hardware.cad.shapes import along_y, around, box, grown, union
from hardware.components import CAMERAS

SCREWS = [
    pytest.param(step, screw, id=f"{step.name} {screw.seat}") for step, used in screws(D).items() for screw in used
]


def named(*names):
    return [each for each in parts(D) if each.name in names]


def others(*names):
    return [each for each in parts(D) if each.name not in names]


def test_no_two_parts_collide():
    everything = parts(D)
    clashes = {each.name: hit_by(each.solid, everything[:index]) for index, each in enumerate(everything)}
    assert {name: hits for name, hits in clashes.items() if hits} == {}


def test_a_part_out_of_place_is_noticed():
    assert "base" in hit_by(part(D, "pi").translate((0, 3, 0)), others("pi"))


@pytest.mark.parametrize("camera", CAMERAS, ids=lambda camera: camera.name)
def test_either_camera_fits(camera):
    assert hit_by(bought.camera(D, camera), others("camera")) == []


def test_the_oled_plate_fits_in_place_of_the_screen():
    plate = fascia.oled_plate(D)
    assert hit_by(plate, others("screen")) == []
    assert hit_by(plate.translate((0, 0.2, 0)), others("screen")) == ["clamp", "clamp"]


@pytest.mark.parametrize(("step", "screw"), SCREWS)
def test_each_screw_has_room_bites_and_can_be_reached(step, screw):
    assert hit_by(screw.body()) == []
    assert hit_by(screw.bearing()), "its head presses on nothing"
    full_bite = (screw.thread() - screw.pilot()).volume()
    bite = sum((each.solid ^ screw.thread()).volume() for each in parts(D))
    assert bite / full_bite * screw.length >= 1.8, "millimetres of thread in plastic"
    in_place = [each for each in on_the_bench(D, step) if each.name != "gem"]  # it pushes on after the lid
    assert hit_by(screw.driver(), in_place) == []


@pytest.mark.parametrize("cable", cables(D), ids=lambda cable: cable.name)
def test_each_cable_has_a_way_through(cable):
    assert hit_by(cable.solid()) == []


@pytest.mark.parametrize(("along", "width", "height"), [(11.2, 12.4, 6.6), (26, 12, 7.5)], ids=["power", "hdmi"])
def test_plugs_reach_the_pi(along, width, height):
    x, y, z = keep.pi_corner(D)
    assert hit_by(box(around(x - along, width), (y + 1.01, y + 60), around(z + 3.2, height))) == []


def test_the_bay_is_open_to_the_air_on_three_sides():
    near, far = D.chute_y
    side = (near, far), (D.wall, 35)
    walls = [box((50, 51), *side), box((-51, -50), *side), box(D.chute_x, (far, far + 1), (D.wall, 70))]
    square_millimetres = [(wall - part(D, "base")).volume() for wall in walls]
    assert min(square_millimetres) > 500


def test_ten_dice_lie_in_the_tray_apart():
    radius = max(dice.RADIUS.values())
    pitch = 2 * radius + 6
    rows = ((-1, (-1, 0, 1)), (0, (-1.5, -0.5, 0.5, 1.5)), (1, (-1, 0, 1)))
    places = [(x * pitch, y * pitch, D.floor + radius) for y, row in rows for x in row]
    assert len(places) == 10
    assert hit_by(union(Manifold.sphere(radius, 16).translate(place) for place in places)) == []


@pytest.mark.parametrize("fingertips", [-48, 0, 52], ids=["front", "middle", "back"])
def test_a_large_hand_reaches_the_floor(fingertips):
    fingers = box(around(0, 70), around(fingertips, 18), (D.floor, D.floor + 1))
    knuckles = box(around(0, 95), around(fingertips, 26), (D.floor + 60, D.floor + 85))
    elbow = box(around(0, 95), around(fingertips - 300, 26), (D.floor + 150, D.floor + 240))
    assert hit_by((fingers + knuckles).hull() + (knuckles + elbow).hull()) == []


@pytest.mark.parametrize(("round_the_table", "above"), [(0, 10), (0, 30), (-30, 25), (30, 25)])
def test_seated_players_see_the_screen(round_the_table, above):
    turn, rise = np.radians([round_the_table, above])
    towards_eye = 600 * np.array([np.sin(turn) * np.cos(rise), -np.cos(turn) * np.cos(rise), np.sin(rise)])
    picture = along_y(grown(fascia.window_plan(D, D.screen.window), -2), (D.front - 0.1, D.front))
    assert hit_by((picture + picture.translate(towards_eye)).hull()) == []


@pytest.mark.parametrize(
    ("lifted", "staying"),
    [
        (("base", "fascia", "ramp"), ("tray", "lining")),
        (("crown",), ("shaft", "peg", "arm", "lid", "gem")),
        (("gem",), ("lid", "lamp")),
        (("roof",), ("lantern",)),
        (("diffuser",), ("lantern", "strip")),
        (("shaft",), ("base", "ramp")),
        (("ramp",), ("base",)),
    ],
)
def test_parts_lift_straight_off(lifted, staying):
    moving = union(each.solid for each in named(*lifted))
    for height in (1, 4, 8, 15, 30, 45):
        assert hit_by(moving.translate((0, 0, height)), named(*staying)) == []


def test_a_lantern_lifts_clear_of_its_dovetail_and_then_slides_away():
    for out, up in ((0, 5), (0, 11), (5, 11), (15, 11)):
        assert hit_by(part(D, "lantern").translate((out, 0, up)), named("tray", "base")) == []


def test_the_dovetails_hold_the_camera_over_the_tray():
    for shift in ((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)):
        assert hit_by(part(D, "base").translate(shift), named("tray")) == ["tray"]


def test_every_part_is_fitted_by_the_last_step():
    assert len(on_the_bench(D, max(Step))) == len(parts(D))


def test_the_fit_test_meets_each_bought_part_and_screw_as_the_tower_does():
    pieces = fit_test_pieces(D)
    for name, nudge, holder in (
        ("camera", (0, 0, -0.5), "arm"),
        ("screen", (0.5, 0, 0), "fascia"),
        ("screen", (0, 0.5, 0), "clamp"),
        ("buttons", (0.5, 0, 0), "fascia"),
        ("pi", (0, 0, -0.5), "base"),
        ("lamp", (0, 0, -0.5), "lid"),
    ):
        fitted = [each for each in pieces if each.name != "oled-plate"]
        assert (hit_by(part(D, name), fitted), hit_by(part(D, name).translate(nudge), fitted)) == ([], [holder])
    for screw in (*arm.camera_screws(D), *keep.pi_screws(D), *fascia.clamp_screws(D)):
        assert hit_by(screw.thread(), pieces)
