from tests.hardware.tower import D  # isort: skip

from dataclasses import replace

import numpy as np
import pytest

from engine.kinds import Colour, Kind
from hardware.components import CAMERAS, MODULE_2
from hardware.heights import HeightResult, main, result
from hardware.optics import optics
from hardware.scene import Laid, scene
from vision.die import Box, Die, Doubt


@pytest.mark.parametrize("camera", CAMERAS, ids=lambda camera: camera.name)
def test_dice_are_drawn_as_far_out_as_the_optics_allow_and_no_further(camera):
    image, laid = scene(D, camera, np.random.default_rng(0))
    assert image.shape == (*camera.pixels[::-1], 3)
    assert len(laid) == 8
    assert 17 < max(each.tilt_degrees for each in laid) <= optics(D, camera).tilt_degrees


def test_every_height_gets_the_same_dice():
    low, high = (scene(replace(D, camera_height=mm), MODULE_2, np.random.default_rng(1))[1] for mm in (200, 300))
    assert [(each.kind, each.value) for each in low] == [(each.kind, each.value) for each in high]


def test_how_a_reading_is_scored():
    laid, die = Laid(Kind.D4, 3, (150, 150), 0), Die(Kind.D4, 3, 0.99, Colour.RED, Box(100, 100, 100, 100))
    assert result(laid, [die]) is HeightResult.RIGHT
    assert result(laid, [replace(die, value=2)]) is HeightResult.WRONG
    assert result(laid, [replace(die, kind=Kind.D8)]) is HeightResult.WRONG
    assert result(laid, [replace(die, doubt=Doubt.COCKED)]) is HeightResult.ASKED
    assert result(laid, [replace(die, box=Box(300, 100, 100, 100))]) is HeightResult.MISSED


def test_the_reader_reads_most_dice_at_the_chosen_height(capsys):
    assert main([f"{D.camera_height:g}", "--frames", "2"]) == 0
    rows = capsys.readouterr().out.splitlines()[2:]
    assert len(rows) == len(CAMERAS)
    for row in rows:
        right, *others = np.sum([[int(count) for count in cell.split("/")] for cell in row.split("|")[5:7]], axis=0)
        assert right + sum(others) == 16
        assert right > 8
