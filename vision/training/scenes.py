"""Wide pictures of several dice, for the finder."""

import math

import cv2
import numpy as np

from vision.die import Array, Image
from vision.render.compose import paste
from vision.training.camera import photographed
from vision.training.clutter import random_hand
from vision.training.records import MOST_DICE, SCENE, SCENE_SIDE
from vision.training.staging import Stage, Thing, any_of, beside, heading, random_prop, resting, tray
from vision.training.stock import Stock

TOO_BIG = 100
"""Pixels. The pips and numerals of a wider die are not dice, and the die is left to a coarser pass."""


def stage_scene(stock: Stock, rng: np.random.Generator) -> Stage:
    chances = rng.random(7)
    size = 7 * (80 / 7) ** rng.random() if chances[0] < 0.8 else rng.uniform(35, 80)
    size = rng.uniform(115, 320) if chances[0] > 0.89 else size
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
        die = any_of(stock.d4s, rng) if is_huddled and rng.random() < 0.2 else piece  # the easiest to overlook
        thing = resting(die, rng, rng.uniform(0.85, 1.15)) if index < count else random_prop(stock, rng)
        if is_huddled:
            thing = beside(things[rng.integers(len(things))], thing, heading(rng), rng.exponential(0.12) - 0.03)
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
    scene, shown = np.zeros((), SCENE), np.bincount(owners[owners >= 0], minlength=len(stage.things))
    scene["picture"] = photographed(picture, rng.uniform(0.35, 1) if rng.random() < 0.15 else 1, rng, blur=0.5)
    for index, thing in enumerate(stage.things):
        if thing.piece.specimen and shown[index]:
            hull = cv2.convexHull(stage.project(thing.points).astype(np.float32))
            centre, radius = cv2.minEnclosingCircle(hull)
            plain = shown[index] > 0.3 * cv2.contourArea(hull) and min(centre) > 0 and max(centre) < SCENE_SIDE - 1
            if 2 * radius < TOO_BIG:
                scene["dice"][index] = (*centre, 2 * radius if plain else -2 * radius)
    return scene
