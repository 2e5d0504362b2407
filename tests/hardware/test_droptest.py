"""That the drop test can tell good from bad. The test itself is `make droptest`."""

from tests.hardware.tower import D  # isort: skip

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

pytest.importorskip("mujoco")

from engine.kinds import Kind
from hardware import dice
from hardware.cad.assembly import part
from hardware.cad.shapes import FAR, box, union
from hardware.droptest.__main__ import main
from hardware.droptest.convex import convex_pieces
from hardware.droptest.throws import DroppedDie, Fate, landing, throw
from hardware.droptest.verdict import findings
from hardware.droptest.world import METRE, Materials, Surface, World


def test_convex_pieces_add_up_to_the_part():
    solid = part(D, "shaft") ^ box((-50.5, 50.5), (D.chute_y[0] - 0.5, D.chute_y[1] + 0.5), FAR)
    pieces = convex_pieces(solid)
    assert all(piece.hull().volume() == pytest.approx(piece.volume()) for piece in pieces)
    assert (union(pieces) - solid).volume() + (solid - union(pieces)).volume() < 1


def test_a_short_run_reports_each_finding(capsys):
    status = main(["--dice", "21"])
    report = capsys.readouterr().out
    assert status == ("FAIL" in report)
    assert report.startswith("21 dice")
    assert "0 jammed, 0 escaped, 0 out of view" in report
    assert len(report.splitlines()) == 5


def test_dice_jam_in_a_sticky_tower():
    world = World(D, Materials(plastic=Surface(friction=1.5, restitution=0.05)))
    landings = throw(D, world, [Kind.D4] * 4, np.random.default_rng(0))
    assert Fate.JAMMED in {each.fate for each in landings}


@pytest.mark.parametrize(
    ("design", "place", "tilt", "fate"),
    [
        (D, (60, 0, D.floor), 0, Fate.FLAT),
        (D, (0, 0, D.floor), 7, Fate.COCKED),
        (D, (0, 0, D.floor + 16), 0, Fate.COCKED),
        (D, (0, 120, 70), 0, Fate.JAMMED),
        (D, (0, -100, 0), 0, Fate.ESCAPED),
        (D, (70, 0, D.rim), 0, Fate.ESCAPED),
        (replace(D, camera_height=150), (0, -60, D.floor), 0, Fate.OUT_OF_VIEW),
    ],
)
def test_where_a_die_ends_decides_its_fate(design, place, tilt, fate):
    turn = Rotation.from_euler("x", tilt, degrees=True) * dice.on_first_face(Kind.D6)
    lowest = turn.apply(dice.rounded_corners(Kind.D6))[:, 2].min()
    pose = np.array([*np.subtract(place, (0, 0, lowest)) / METRE, *np.roll(turn.as_quat(), 1)])
    found = landing(design, Kind.D6, pose, 1)
    assert (found.fate, found.face) == (fate, 0)


def run_of(faces, **spoilt):
    fates = [Fate[name] for name, count in spoilt.items() for _ in range(count)]
    fates += [Fate.FLAT] * (len(faces) - len(fates))
    landings = [DroppedDie(Kind.D6, fate, face, (0, 0, 0), 1) for fate, face in zip(fates, faces, strict=True)]
    return [finding.holds for finding in findings(landings)]


FAIR = [0, 1, 2, 3, 4, 5] * 500


def test_the_limits():
    assert run_of(FAIR, JAMMED=1, ESCAPED=1, COCKED=29) == [True] * 4
    assert run_of(FAIR, JAMMED=1, ESCAPED=1, OUT_OF_VIEW=1) == [False, True, True, True]
    assert run_of(FAIR, COCKED=30) == [True, False, True, True]
    assert not any(run_of([0, 0], COCKED=1, JAMMED=1))


def test_a_tower_that_keeps_or_flips_a_face_fails():
    assert run_of(FAIR + [0] * 150)[2:] == [False, False]
    assert not run_of(FAIR + [3] * 150)[3]
