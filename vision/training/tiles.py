"""Close pictures of one die, or of something that is none, with the truth about each."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vision.detection.labels import FUDGE, GLYPHS, OTHER_GLYPH, Shape
from vision.die import Array, Image
from vision.geometry.crops import BEYOND, turned
from vision.geometry.directions import FACING, tilt_of
from vision.render.compose import paste, resized
from vision.training.camera import in_a_cup, photographed, with_glints
from vision.training.clutter import random_clutter, random_hand, random_tray
from vision.training.raytracer import FLOOR
from vision.training.records import MOST_FACES, TILE, TILE_DIE, TILE_SIDE, UNKNOWN
from vision.training.staging import Stage, Thing, any_of, beside, block, heading, random_prop, resting, tray, wall
from vision.training.stock import Piece, Stock
from vision.training.textures import random_photograph

MIDDLE = np.full(2, (TILE_SIDE - 1) / 2)
_REACH = TILE_SIDE / TILE_DIE
_COMPASS = np.array([turned(degrees)[:, 0] for degrees in range(0, 360, 15)])
_MARKS = np.concatenate([_COMPASS[::2] * 0.36, _COMPASS[1::3] * 0.2, [[0, 0]]])  # in spans
_PAINTED = 100  # the owner of pixels that are drawn over a render


@dataclass(frozen=True)
class Shot:
    stage: Stage
    subject: str
    """For a die, its trouble: see `stage_die`. Otherwise, what is shown in place of one."""


def close_up(stock: Stock, die: Thing, rng: np.random.Generator) -> Stage:
    stage = Stage(stock, TILE_SIDE, die.centre, _REACH, rng)
    stage.things = [die]
    stage.focal *= TILE_DIE / 2 / cv2.minEnclosingCircle(_hull(stage, die))[1]
    return stage


def stage_die(stock: Stock, piece: Piece, top: int, rng: np.random.Generator) -> Shot:
    """The die is the stage's first thing."""
    trouble = str(rng.choice(["none", "leaning", "stacked", "finger", "cover", "cut"], p=[0.85, *[0.03] * 5]))
    way, chances = heading(rng), rng.random(6)
    die = resting(piece, rng, lean=way * rng.uniform(13, 36) if trouble == "leaning" else None, top=top)
    others: list[Thing] = []
    if trouble == "stacked":
        others.append(resting(any_of(stock.dice, rng), rng).moved(*way * rng.uniform(0.1, 0.55)))
        die = resting(piece, rng, lean=heading(rng) * rng.uniform(0.1, 14), top=top)
        die = die.moved(0, 0, others[0].points[:, 2].min())
    elif trouble == "finger":
        finger = block(any_of(stock.fingers, rng), way, (4, rng.uniform(0.5, 1), 0.6))
        others.append(finger.moved(*way * rng.uniform(3.2, 4.6)).moved(0, 0, die.points[:, 2].min()))
    walls = (chances[0] < (0.6 if trouble == "leaning" else 0.17)) * (1 + (chances[1] < 0.3))
    wood, height = any_of(stock.walls, rng), rng.uniform(0.8, 5)
    for outward in (way, turned(90) @ way)[:walls]:
        gap = 0 if trouble == "leaning" or rng.random() < 0.6 else rng.exponential(0.5)
        others.append(wall(wood, outward, (die.points[:, :2] @ outward).max() + gap, height, rng.uniform(0.3, 3)))
    pipped = piece.specimen and piece.specimen.shape is Shape.PIPPED
    crowded = chances[2] < (0.5 if pipped else 0.3) or (trouble == "leaning" and not walls)
    for step in range(2 * bool(walls), rng.integers(1, 5) if crowded else 0):
        other = resting(piece if rng.random() < 0.35 else any_of(stock.dice, rng), rng, rng.uniform(0.85, 1.15))
        gap = 0 if trouble == "leaning" and not step else rng.exponential(0.2)
        others.append(beside(die, other, turned(step * 90 + rng.normal(0, 8)) @ way, gap))
    if not others and chances[3] < 0.1:
        others.append(beside(die, random_prop(stock, rng), way, rng.exponential(0.2)))
    stage = close_up(stock, die, rng)
    stage.things += others
    if chances[4] < 0.1:
        stage.camouflage(stock, piece)
    return Shot(stage, trouble)


def stage_no_die(stock: Stock, rng: np.random.Generator) -> Shot:
    subjects = {"part": 0.2, "tray": 0.1, "mat": 0.04, "prop": 0.14, "clutter": 0.18, "hand": 0.05, "gap": 0.1}
    subject = str(rng.choice([*subjects, "floor", "photograph"], p=[*subjects.values(), 0.09, 0.1]))
    things, target, reach = [], np.zeros(3), _REACH
    if subject == "part":  # a numeral, a face or a corner of a far larger die
        things = [resting(any_of(stock.dice, rng), rng)]
        reach /= rng.uniform(2.3, 6)
        target = np.array([*heading(rng) * rng.uniform(0, 0.7), things[0].points[:, 2].min() * 0.8])
    elif subject in ("tray", "mat"):  # seen whole, a tray of dice is much like a face with pips
        radius = rng.uniform(4, 13)
        things, reach = tray(stock, radius, rng) * (subject == "tray"), reach * radius * rng.uniform(1.1, 1.7)
        for _ in range(rng.choice([0, 1, 1, 1, 2, 3, 5, 6]) * (subject == "tray")):
            things.append(resting(any_of(stock.dice, rng), rng).moved(*rng.normal(0, radius * 0.3, 2)))
    elif subject == "prop":
        things = [random_prop(stock, rng)]
        target = things[0].centre
    elif subject == "gap":
        way, count, target = heading(rng), rng.integers(1, 4), np.array([0, 0, -0.65])
        for step in range(count):
            place = turned(step * 360 / count) @ way * rng.uniform(1.25, 1.7)
            things.append(resting(any_of(stock.dice, rng), rng).moved(*place))
    elif subject == "floor" and rng.random() < 0.5:
        things, reach = tray(stock, 6, rng), reach * rng.uniform(0.5, 2)
        target = things[0].centre + things[0].outward[:, 1] * rng.uniform(0, 0.6)
    stage = Stage(stock, TILE_SIDE, target, reach, rng)
    stage.things = things
    return Shot(stage, subject)


def no_die_tile(shot: Shot, picture: Image, stock: Stock, rng: np.random.Generator) -> Array:
    if shot.subject == "clutter":
        picture //= 1 if rng.random() < 0.8 else 12
        thing = resized(random_clutter(stock.fonts, rng), rng.uniform(0.6, 1.15))
        paste(picture, thing, tuple(MIDDLE + rng.normal(0, 3, 2)))
    elif shot.subject == "photograph":
        picture = random_photograph(TILE_SIDE, rng)
    elif shot.subject == "hand":
        hand, reach = random_hand(TILE_DIE * rng.uniform(0.15, 0.6), rng)
        paste(picture, hand, tuple(MIDDLE - reach * rng.uniform(0.3, 1.1)))
    elif shot.subject == "mat":
        paste(picture, random_tray(stock.fonts, rng), tuple(MIDDLE))
        for spot in MIDDLE + rng.normal(0, 9, (rng.integers(3), 2)):
            die = cv2.boxPoints((spot.tolist(), [rng.uniform(3, 11)] * 2, rng.uniform(0, 90))).astype(np.int32)
            cv2.fillConvexPoly(picture, die, rng.uniform(0, 255, 3).tolist(), cv2.LINE_AA)
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.1, 1.6))
    tile = empty_tile()
    tile["picture"] = photographed(picture, rng.uniform(0.15, 1) if rng.random() < 0.5 else 1, rng)
    tile["axes"][0] *= rng.uniform(0.7, 1.4)
    return tile


def empty_tile() -> Array:
    """It has one made-up face, so that the face network sees what is no face."""
    tile = np.zeros((), TILE)
    tile["centre"], tile["size"], tile["centres"], tile["axes"] = MIDDLE, TILE_DIE, MIDDLE, np.eye(2) * TILE_DIE / 2
    tile["glyphs"], tile["interest"][0], tile["corners"] = OTHER_GLYPH, 0.3, (1, 0)
    return tile


def die_tile(shot: Shot, picture: Image, owners: Array, rng: np.random.Generator) -> Array | None:
    """None if too little of the die shows."""
    stage, trouble, tile = shot.stage, shot.subject, empty_tile()
    die = stage.things[0]
    assert die.piece.specimen
    shape, hull = die.piece.specimen.shape, _hull(stage, die)
    tile["shape"], tile["centre"] = shape, cv2.minEnclosingCircle(hull)[0]
    tile["hull"] = hull[(hull @ _COMPASS.T).argmax(axis=0)]
    inside = cv2.fillConvexPoly(
        np.zeros(owners.shape, np.uint8), (MIDDLE + (hull - MIDDLE) * 0.95).astype(np.int32), (1,)
    )
    if rng.random() < 0.06:
        picture = in_a_cup(picture, owners == FLOOR, MIDDLE, TILE_DIE, rng)
    if rng.random() < (0.2 if shape is Shape.PIPPED else 0.06):
        picture = with_glints(picture, inside * (owners <= 0), TILE_DIE, rng)
    if trouble == "cover":
        _cover(picture, owners, rng)
    small, smallest = (rng.random() < 0.5, 20) if shape is Shape.PIPPED else (rng.random() < 0.2, 30)
    smallest, blur = (50, 0.5) if die.piece.specimen.ornament else (smallest, 0.8)
    picture = photographed(picture, rng.uniform(smallest, 64) / TILE_DIE if small else 1, rng, blur)
    if trouble == "cut":
        beyond = np.s_[:, int(MIDDLE[0] + TILE_DIE * rng.uniform(-0.05, 0.55)) :]
        picture[beyond], owners[beyond] = BEYOND, _PAINTED
    hidden = np.count_nonzero(owners[inside > 0] > 0) / np.count_nonzero(inside)
    if hidden > 0.65:
        return None
    # Seen at a slant, a wall or a neighbour hides a die's foot, and does no harm.
    least, most = (0.02, 0.1) if trouble in ("finger", "cover", "cut") else (0.3, 0.5)
    covered = 0 if hidden < least else 1 if hidden > most else UNKNOWN
    # Where the die beneath hardly shows, nothing tells a stacked die from one with a deep shadow.
    stacked = 0 if trouble != "stacked" else 1 if np.count_nonzero(owners == 1) > inside.sum() * 0.12 else UNKNOWN
    tile["picture"], tile["flaws"] = picture, (trouble == "leaning", covered, stacked)
    numbered = 0 <= die.piece.specimen.glyphs[die.top] < GLYPHS.index(FUDGE[0])
    tile["value"] = die.piece.design.faces[die.top].value if numbered else UNKNOWN
    tile["table"] = tilt_of(stage.axes @ FACING)
    _describe_faces(tile, stage, owners)
    if trouble in ("leaning", "stacked"):
        tile["up_count"] = 0
    return tile


def _hull(stage: Stage, die: Thing) -> Array:
    return cv2.convexHull(stage.project(die.points).astype(np.float32))[:, 0]


def _describe_faces(tile: Array, stage: Stage, owners: Array) -> None:
    die = stage.things[0]
    specimen, design, solid = die.piece.specimen, die.piece.design, die.piece.design.solid
    assert specimen
    normals = solid.normals @ (stage.axes @ die.outward).T / np.linalg.norm(die.outward[0])
    order = np.argsort(normals[:, 2])
    seen = order[normals[order, 2] < -0.1][:MOST_FACES]
    d4 = specimen.shape is Shape.D4
    centres = solid.centres[seen]
    steps = centres[:, None] + solid.axes[seen] * (solid.spans[seen] * 0.01)[:, None, None]
    points = stage.project(np.concatenate([centres[:, None], steps], axis=1) @ die.outward.T + die.centre)
    axes = (points[:, 1:] - points[:, :1]).transpose(0, 2, 1) * 100
    x, y = (points[:, 0, :, None] + axes @ _MARKS.T + 0.5).astype(int).clip(0, TILE_SIDE - 1).transpose(1, 0, 2)
    openness = np.linalg.det(axes) / np.linalg.svd(axes, compute_uv=False)[:, 0] ** 2  # the cosine of its slant
    seen, points, axes, x, y, openness = (each[openness > 0.08] for each in (seen, points, axes, x, y, openness))
    count = len(seen)
    tile["face_count"], tile["centres"][:count], tile["corners"][:count] = count, points[:, 0], -axes[:, :, 1]
    tile["tilts"][:count], tile["hidden"][:count] = tilt_of(normals[seen]), (owners[y, x] > 0).mean(axis=1)
    tile["faces"][:count], tile["glyphs"][:count] = seen, specimen.glyphs[seen]
    marks = [design.faces[face].marks for face in seen]
    tile["axes"][:count] = axes @ np.array([turned(each[0].turn if each else 0) for each in marks])
    liking = np.where(d4 or seen == die.top, 1, 1.5 / len(normals))
    tile["interest"][:count] = liking * (openness > (0.18 if d4 else 0.3)) * (specimen.shape is not Shape.ODD)
    if d4:
        tips = solid.vertices[np.array(solid.corners)[seen]]
        tile["corner_values"][:count] = np.array([each.value for each in design.faces])[
            (tips @ solid.normals.T).argmin(-1)
        ]
    ups = -normals if d4 else normals
    rivals = [face for face in np.argsort(ups[:, 2]) if face != die.top and ups[face, 2] < -0.1]
    chosen = [die.top, *rivals][: MOST_FACES * (specimen.shape is not Shape.ODD)]
    tile["up_count"], tile["ups"][: len(chosen)] = len(chosen), tilt_of(ups[chosen])


def _cover(picture: Image, owners: Array, rng: np.random.Generator) -> None:
    """Draw a finger, a pencil or a card over part of the die."""
    way, mask = turned(rng.uniform(0, 360)), np.zeros(owners.shape, np.uint8)
    skin = np.multiply((0.6, 0.72, 1), rng.uniform(90, 240))
    colour = [skin, picture[2, 2].copy(), rng.uniform(0, 255, 3), np.full(3, rng.uniform(0, 255))][rng.integers(4)]
    half = TILE_DIE * math.exp(rng.uniform(math.log(0.07), math.log(1.5)))
    tip = MIDDLE + way @ (rng.uniform(-0.15, 0.25) * TILE_DIE, rng.uniform(-0.6, 0.6) * min(half, 30))
    if rng.random() < 0.6:
        corners = tip + np.array([[0, -half], [0, half], [TILE_SIDE, half], [TILE_SIDE, -half]]) @ way.T
        cv2.fillConvexPoly(mask, corners.astype(np.int32), (1,))
    else:
        start, end = (tip + np.outer((half * 0.8, TILE_SIDE * 2), way[:, 0])).astype(int).tolist()
        cv2.line(mask, start, end, (1,), int(half * 2))
    picture[mask > 0], owners[mask > 0] = colour, _PAINTED
