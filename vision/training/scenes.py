"""Wide pictures of several dice, for the finder."""

import math

import cv2
import numpy as np

from vision.die import Array, Image
from vision.render.compose import paste
from vision.render.solids import unit
from vision.training.camera import in_a_cup, photographed
from vision.training.clutter import random_hand
from vision.training.raytracer import FLOOR
from vision.training.records import MOST_DICE, SCENE, SCENE_SIDE
from vision.training.staging import Stage, Thing, any_of, beside, heading, random_prop, resting, tray
from vision.training.stock import Stock

TOO_BIG = 100
"""Pixels. The pips and numerals of a wider die are not dice, and the die is left to a coarser pass."""


def stage_scene(stock: Stock, rng: np.random.Generator) -> Stage:
    chances = rng.random(7)
    size = 7 * (80 / 7) ** rng.random() if chances[0] < 0.7 else rng.uniform(30, 80)
    size = rng.uniform(115, 320) if chances[0] > 0.92 else size
    reach = SCENE_SIDE / size
    stage, piece = Stage(stock, SCENE_SIDE, np.array([0, 0, -0.7]), reach, rng), any_of(stock.dice, rng)
    if chances[1] < 0.12:
        stage.camouflage(stock, piece)
    walls, middle, radius = [], heading(rng) * reach * chances[2], math.inf
    if chances[3] < 0.3:
        radius = rng.uniform(4, 13)
        walls = [each.moved(*middle) for each in tray(stock, radius, rng)]
    count = int(rng.integers(1, min(MOST_DICE, 2 + int(reach**2 / 3)) + 1)) * (chances[4] < 0.92 or size > TOO_BIG)
    huddle, alike = rng.uniform(0, 0.95), chances[1] < 0.12 or chances[5] < 0.3
    things: list[Thing] = []
    for index in range(count + rng.poisson(0.7)):
        piece = piece if alike and rng.random() < 0.8 else any_of(stock.dice, rng)
        is_huddled = bool(things) and rng.random() < huddle
        is_behind = is_huddled and rng.random() < 0.4
        die = any_of(stock.d4s, rng) if is_behind and rng.random() < 0.65 else piece  # the easiest to overlook
        thing = resting(die, rng, rng.uniform(0.85, 1.15)) if index < count else random_prop(stock, rng)
        if is_huddled:
            way = unit(heading(rng) + stage.axes[2, :2] * 4 * is_behind)
            thing = beside(things[rng.integers(len(things))], thing, way, rng.exponential(0.12) - 0.03)
        else:
            thing = thing.moved(*stage.on_floor(rng.uniform(0, SCENE_SIDE, 2)) * (0.6 if size > TOO_BIG else 1))
        place = thing.centre[:2].tolist()
        if math.dist(place, middle) < radius - 0.7 and all(math.dist(place, each.centre[:2]) > 1 for each in things):
            things.append(thing)
    stage.things = things[:MOST_DICE] + walls
    return stage


def scene_of(stage: Stage, picture: Image, owners: Array, rng: np.random.Generator) -> Array:
    if rng.random() < 0.1:
        hand, reach = random_hand(min(2 * stage.focal / stage.distance, 40), rng)
        bare = picture.copy()
        paste(picture, hand, tuple(rng.uniform(0, SCENE_SIDE, 2) - reach))
        owners[(picture != bare).any(axis=2)] = -1
    if stage.things and rng.random() < 0.06:
        place = stage.project(stage.things[0].centre)
        picture = in_a_cup(picture, owners == FLOOR, place, 2 * stage.focal / stage.distance, rng)
    scene = np.zeros((), SCENE)
    scene["picture"] = photographed(picture, rng.uniform(0.35, 1) if rng.random() < 0.15 else 1, rng, blur=0.5)
    dice = [index for index, thing in enumerate(stage.things) if thing.piece.specimen]
    on_dice = np.isin(owners, dice)
    for index in dice:
        if (shown := owners == index).any():
            scene["dice"][index] = _label(stage.project(stage.things[index].points), shown, on_dice & ~shown)
    return scene


def _label(points: Array, shown: Array, others: Array) -> tuple[float, ...]:
    """A die that peeps from behind others is marked where it shows, or it would share their peak."""
    hull = cv2.convexHull(points.astype(np.float32))
    (centre, radius), area = cv2.minEnclosingCircle(hull), cv2.contourArea(hull)
    if 2 * radius >= TOO_BIG:
        return 0, 0, 0
    inside = cv2.fillConvexPoly(np.zeros(shown.shape, np.uint8), hull.round().astype(np.int32), (1,))
    behind, seen = np.count_nonzero(inside & others) / area, np.count_nonzero(shown)
    place = centre + (np.argwhere(shown).mean(axis=0)[::-1] - centre) * min(max(behind * 2.5 - 0.6, 0), 1)
    is_plain = seen > 0.3 * area or (behind > 0.5 and seen > max(0.1 * area, 14))
    return *place, 2 * radius * (1 if is_plain and min(centre) > 0 and max(centre) < SCENE_SIDE - 1 else -1)
