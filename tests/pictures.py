"""Still pictures of dice on a table, for testing and timing the reader."""

import cv2
import numpy as np

from engine.kinds import Colour, Kind
from vision.geometry.level import Pose
from vision.render import Lens, cast_shadow, draw_die, paste, plain_die, rotation_about


def table(width=960, height=720, colour=(70, 105, 60)):
    grain = np.random.default_rng(0).integers(-4, 5, (height, width, 1), np.int16)
    return (np.array(colour, np.int16) + grain).astype(np.uint8)


def lay(picture, kind, value, at, colour="red", radius=48, pips=False, turn=20, tilt=6, towards=0, seed=0):
    die = plain_die(Kind(kind), Colour(colour), pips=pips, seed=seed)
    sprite = draw_die(die, die.resting(value, turn, tilt, towards), Lens(radius))
    cast_shadow(picture, sprite, at, (radius / 6, radius / 6), radius / 8)
    paste(picture, sprite, at)
    return picture


def spread(dice, width=960, height=720, across=3, **options):
    """Dice, each a kind and a value, in rows."""
    picture, down = table(width, height), -(-len(dice) // across)
    for index, (kind, value) in enumerate(dice):
        row, column = divmod(index, across)
        at = (width * (column + 0.5 + row * 0.02) / across, height * (row + 0.5) / down)
        lay(picture, kind, value, at, turn=index * 47, seed=index, **options)
    return picture


def slanted(kind, value, tilt, rng, scenery=0, turn=None):
    """One die, near the middle, as a camera `tilt` degrees off vertical sees it. `scenery` seeds the background."""
    picture, things = table(640, 480), np.random.default_rng(scenery)
    for x in range(-40, 640, 45):  # a striped cloth, with nothing in it that could be a die
        for y, end in ((0, 70), (480, 410)):
            start, shade = x + int(things.integers(30)), things.integers(0, 256, 3).tolist()
            cv2.line(picture, (start, y), (start + 50 - 100 * (scenery % 2), end), shade, 5)
    at, turn = rng.uniform((280, 200), (360, 280)), rng.uniform(0, 360) if turn is None else turn
    die = plain_die(Kind(kind), Colour.RED)
    sprite = draw_die(die, die.resting(value, turn, tilt), Lens(40))
    cast_shadow(picture, sprite, (at[0], at[1] + np.sin(np.radians(tilt)) * 26), (6, 4), 5)
    paste(picture, sprite, at)
    return picture


def exact_pose(kind, value, turn, tilt, lean=0):
    """With the index of its top."""
    die = plain_die(kind, Colour.RED)
    normals = die.solid.normals @ (rotation_about((-1, 0, 0), tilt) @ die.resting(value, turn, lean, turn * 7)).T
    seen = np.flatnonzero(normals[:, 2] < -0.3)
    pose = Pose(normals[seen], np.ones(len(seen)), 1, len(normals), (0, 0), tuple(die.faces[i].value for i in seen))
    return pose, pose.shows.index(value)
