"""Moments of play, for the segmenter: the tracker's background, the last frame and this one, with the truth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from engine.kinds import Colour, Kind
from vision.detection.labels import Layer
from vision.die import Array, Image
from vision.geometry.crops import FINDER_CELL, turned
from vision.render import Lens, draw_die, plain_die, rotation_about
from vision.render.materials import from_hsv, random_colour, random_light, random_material
from vision.render.noise import noise, ramp
from vision.training import occluders
from vision.training.records import MOMENT, SCENE_SIDE
from vision.training.staging import heading
from vision.training.tables import random_table

_SHAPE = (SCENE_SIDE, SCENE_SIDE)
_CELLS = SCENE_SIDE // FINDER_CELL
_PIXELS = np.dstack(np.meshgrid(*[np.arange(SCENE_SIDE, dtype=np.float32)] * 2))
_CENTRES = cv2.resize(_PIXELS, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
_NOTHING = np.zeros((*_SHAPE, 4), np.float32)
_SPRITE = 48
_EITHER = -1


@dataclass(frozen=True, eq=False)
class Placed:
    """A die or a hand in one picture."""

    sprite: Array
    at: Array
    size: float
    turn: float
    smear: float = 0
    """Pixels of motion blur."""
    height: float = 1
    """How far its shadow is from it, as a multiple of a resting die's."""
    share: float = 1
    """How much of it the background has taken in."""

    def layer(self, border: int = cv2.BORDER_CONSTANT) -> Array:
        side, pad = max(round(min(self.size, len(self.sprite))), 3), round(self.smear / 2) * (not border)
        sprite = cv2.resize(self.sprite, (side, side), interpolation=cv2.INTER_AREA)
        sprite = cv2.copyMakeBorder(sprite, 1, 1 - bool(border), pad + 1, pad + 1, cv2.BORDER_CONSTANT)
        sprite = cv2.blur(sprite, (int(self.smear * side / self.size) | 1, 1))
        linear = turned(self.turn) * (self.size / side)
        move = np.column_stack([linear, self.at - linear @ ((sprite.shape[1] - 1) / 2, (side + 1) / 2)])
        return cv2.warpAffine(sprite, move, _SHAPE, borderMode=border) * np.float32(self.share)


Story = tuple[Placed | None, Placed | None, Placed | None]
"""In the background, the last frame and this one."""


def random_views(rng: np.random.Generator) -> list[Array]:
    """One die, lying in four ways."""
    kind = list(Kind)[rng.integers(len(Kind))] if rng.random() < 0.8 else Kind.D6
    colour = Colour.BLACK if rng.random() < 0.1 else list(Colour)[rng.integers(len(Colour))]
    design = plain_die(kind, colour, pips=kind is Kind.D6 and rng.random() < 0.7, seed=int(rng.integers(2**31)))
    design, light = replace(design, material=random_material(rng)) if rng.random() < 0.6 else design, random_light(rng)
    turns = (rotation_about(rng.normal(0, 1, 3), rng.uniform(0, 360)) for _ in range(4))
    sprites = (draw_die(design, turn, Lens(_SPRITE / 2 - 2), light) for turn in turns)
    return [np.dstack([each.colour * each.alpha[..., None], each.alpha]).astype(np.float32) for each in sprites]


def _tray(size: float, felt: Array | None, rng: np.random.Generator) -> tuple[Array, Array]:
    """A floor within a rim, on another table, and its corners."""
    picture: Array = random_table(SCENE_SIDE, size, rng).astype(np.float32)
    if rng.random() < 0.4:  # wood is the hardest ground to see a hand on
        grain = noise(rng, _SHAPE, rng.uniform(1, 3), stretch=rng.uniform(5, 25)) * rng.uniform(0.02, 0.12)
        picture = (1 + grain[..., None]) * from_hsv(
            rng.uniform(0.03, 0.11), rng.uniform(0.2, 0.6), rng.uniform(90, 220)
        )
    floor: Array = random_table(SCENE_SIDE, size, rng).astype(np.float32)
    if felt is not None:
        floor = felt * (1 + noise(rng, _SHAPE, rng.uniform(2, 99)) * rng.uniform(0, 0.06))[..., None]
    corners = cv2.boxPoints((rng.normal(64, 15, 2).tolist(), rng.uniform(55, 170, 2).tolist(), rng.normal(0, 12)))
    corners = np.add(corners, rng.normal(0, 5, (4, 2)), dtype=np.float32)
    rim = picture * rng.uniform(0.5, 1.3, 3) if rng.random() < 0.5 else picture * 0 + random_colour(rng) * 255
    wall, foot = rim * rng.uniform(0.45, 0.85), floor * rng.uniform(0.3, 1)
    for grown, part in ((1.2, rim), (rng.uniform(1, 1.15), wall), (1, foot), (rng.uniform(0.95, 1), floor)):
        ring = ((corners - corners.mean(axis=0)) * grown + corners.mean(axis=0) + rng.normal(0, 1, 2)).astype(np.int32)
        picture = np.where(cv2.fillConvexPoly(np.zeros(_SHAPE, np.uint8), ring, (1,))[..., None], part, picture)
    return cv2.GaussianBlur(picture.astype(np.float32), (0, 0), rng.uniform(0.3, 0.8)), corners


def _next_place(last: Array, corners: Array, size: float, rng: np.random.Generator) -> Array:
    """Dice gather against each other and the walls. A corner that one has left looks much like a die."""
    if (chance := rng.random()) < 0.3:
        return last + heading(rng) * size * rng.uniform(0.45, 1.2)
    if chance > 0.68:
        return rng.uniform(0, SCENE_SIDE, 2)
    corner, other = corners[[first := rng.integers(4), first - rng.choice([1, 3])]]
    return corner + (other - corner) * max(rng.uniform(-0.25, 0.5), 0) + rng.normal(0, size * 0.3, 2)


def _die_story(views: list[Array], at: Array, size: float, rng: np.random.Generator) -> Story:
    chances, way, step = rng.random(6), heading(rng), size * 0.2 * 25 ** rng.random()
    here = Placed(views[0], at, size, math.degrees(math.atan2(way[1], way[0])))
    other = replace(here, sprite=views[1]) if chances[1] < 0.7 else replace(here, turn=here.turn + rng.normal(0, 15))
    old = replace(other, at=at + heading(rng) * size * rng.uniform(0 if chances[1] < 0.7 else 0.25, 1.2))
    if chances[0] < 0.16:
        return here, here, here
    if chances[0] < 0.39:  # it has gone, or is a trace of one that passed
        return replace(here, share=min(rng.uniform(0.1, 2), 1)), here if chances[2] < 0.3 else None, None
    if chances[0] < 0.68:
        return (
            old if chances[2] < 0.2 else replace(here, share=rng.uniform(0, 0.9)) if chances[2] < 0.35 else None,
            here,
            here,
        )
    smear, height = min(step * rng.uniform(0, 0.9), size * 2.5) * (chances[3] < 0.8), 1 + rng.exponential(0.7)
    step *= chances[4] > 0.15 or other.sprite is here.sprite  # some spin on the spot
    tumbling = (views[0] + views[2]) / 2 if smear > size * 0.2 and chances[1] < 0.7 else views[0]
    before = replace(other, at=at - way * step, smear=smear * (chances[2] > 0.2), height=height)
    now = replace(here, sprite=tumbling, smear=smear, height=height) if chances[5] < 0.75 else here
    return before if chances[2] <= 0.2 else None, before if chances[2] < 0.92 else None, now


def _hand_story(table: Array, size: float, rng: np.random.Generator) -> Story:
    chances, side = rng.random(5), np.clip(size * rng.uniform(7, 19), 60, 420)
    sprite, turn = occluders.random_occluder(table, rng), rng.uniform(0, 360)
    back = turned(turn)[:, 1]
    at = rng.uniform(10, SCENE_SIDE - 10, 2) + back * side * rng.uniform(-0.1, 0.45)
    if chances[0] < 0.3:  # only its fingertips
        at = SCENE_SIDE / 2 + rng.normal(0, 12, 2) + back * (SCENE_SIDE * 0.5 + side * rng.uniform(0.1, 0.4))
    step = 0.3 * 200 ** rng.random() * (chances[1] > 0.2)
    now = Placed(sprite, at, side, turn, min(step * rng.uniform(0, 0.7), 16))
    last = replace(now, at=at + heading(rng) * step, turn=turn + rng.normal(0, 0.1) * step)
    ghost = replace(last, at=last.at + heading(rng) * rng.exponential(15), smear=0, share=min(rng.uniform(0.3, 2), 1))
    if chances[2] < 0.12:  # it has gone, or nearly
        last, now = (replace(each, at=each.at + back * side * (0.2 + chances[3])) for each in (last, now))
    return ghost if chances[2] < 0.25 else None, last if chances[3] < 0.93 else None, now if chances[4] < 0.92 else None


def _held(hand: Story, views: list[Array], size: float, rng: np.random.Generator) -> Story:
    offset = rng.normal(0, 0.08, 2)
    first, second, third = (
        each and replace(each, sprite=views[0], size=size * 1.15, at=each.at + turned(each.turn) @ offset * each.size)
        for each in hand
    )
    return first, second, third


def _shadow(cover: Array, offset: Array, softness: float) -> Array:
    moved = cv2.warpAffine(cover, np.column_stack([np.eye(2), offset]), _SHAPE, borderMode=cv2.BORDER_REPLICATE)
    return cv2.blur(cv2.blur(moved, (int(softness) | 1,) * 2), (3, 3))


def _over(picture: Array, layer: Array) -> Array:
    return picture * (1 - layer[..., 3:]) + layer[..., :3]


def _filmed(pictures: Sequence[Array], rng: np.random.Generator) -> list[Image]:
    """With what is left of changes of light, focus and aim, once the tracker has allowed for them."""
    chances, filmed = rng.random(6), []
    exposure, grain = rng.uniform(0.15, 1.3) if chances[0] < 0.3 else 1, min(rng.exponential(1.1), 5)
    for picture, looseness in zip(pictures, (1, 0.6, 0), strict=True):
        slip = looseness * (8 if chances[1] < 0.05 else 0.6 * (chances[1] < 0.35))
        move = cv2.getRotationMatrix2D((64, 64), rng.normal(0, 0.4 * slip), 1) + np.outer(
            rng.normal(0, slip, 2), (0, 0, 1)
        )
        picture = cv2.warpAffine(picture, move, _SHAPE, borderMode=cv2.BORDER_REFLECT)
        if chances[2] < 0.15 and rng.random() < 0.6:
            picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 1.5))
        if chances[3] < 0.25 and rng.random() < 0.6:  # someone leans over the table
            shade = ramp(noise(rng, _SHAPE, rng.uniform(100, 300)), 0, rng.uniform(0.05, 2)) * rng.uniform(0, 0.5)
            picture = picture * (1 - shade[..., None])
        drift = looseness * (0.12 if chances[4] < 0.2 else 0.02)
        picture = picture * np.exp(rng.normal(0, drift) + rng.normal(0, drift / 3, 3)).astype(np.float32) * exposure
        picture += rng.standard_normal(picture.shape, np.float32) * grain
        filmed.append(cv2.convertScaleAbs(np.maximum(picture, 0)))
    return filmed


def _mark(moment: Array, layer: Layer, at: Array, size: float, truth: int) -> None:
    spread, squares = max(size * 0.2, 2.4), ((_CENTRES - at) ** 2).sum(axis=2)
    peak = np.exp((min(squares.min(), 8) - squares) / (2 * spread**2))
    targets, weights = moment["targets"][..., layer], moment["weights"][..., layer]
    if truth:
        is_nearest = peak > np.maximum(targets, 0.03)
        weights[is_nearest] = (truth > 0) * (2.4 / spread) ** 1.4  # big dice, with their many cells, must not rule
        targets[is_nearest] = peak[is_nearest] * (truth > 0)


def _label(moment: Array, story: Story, body: Array, front: Array, hands: Sequence[Array]) -> None:
    """`front` is the cover of the dice before it, and `hands` that of any hand in each picture."""
    before, last, now = story
    assert now
    shown = body * (1 - front) * (1 - hands[2])
    share, by_hand, was_hidden = ((body * each).sum() / (body.sum() + 1e-6) for each in (shown > 0, hands[2], hands[1]))
    if shown.sum() < 2 or share < 0.12:
        return
    at = (_PIXELS * shown[..., None]).sum(axis=(0, 1)) / shown.sum()
    seen = 1 if share > 0.22 and by_hand < 0.55 and body.sum() > now.size**2 * 0.2 else _EITHER
    is_old = before is not None and before.sprite is now.sprite and before.at is now.at
    is_new = 1 if not (before and is_old) or before.share < 0.4 else _EITHER * (before.share < 1)
    is_still = last is now or (was_hidden > 0.6 and now.smear < 2)  # what a hand uncovers has not been seen to move
    _mark(moment, Layer.DIE, at, now.size, seen)
    _mark(moment, Layer.MOVING, at, now.size, seen * (not is_still))
    _mark(moment, Layer.ARRIVED, at, now.size, min(seen, is_new) * (is_still and is_new != 0))


class _Cast(NamedTuple):
    dice: list[Story]
    hand: Story
    held: list[Story]


class _Looks(NamedTuple):
    lamp: Array
    """From a resting die to its shadow, in pixels."""
    softness: float
    tint: Array
    lift: float
    """The hand's height, in resting dice."""
    focus: float
    """Near 0 the hand is blurred, and near 1 its shadow falls on the dice."""
    is_shadow_only: bool
    is_palm_up: bool


def _drawn(table: Array, cast: _Cast, index: int, looks: _Looks) -> tuple[Array, Array]:
    """One of the three pictures, and the cover of the hand in it."""
    dice = [(placed.height, placed.layer()) for each in cast.dice if (placed := each[index])]
    arm = placed.layer(cv2.BORDER_REPLICATE) if (placed := cast.hand[index]) else _NOTHING
    arm = cv2.blur(arm, (3, 3)) if looks.focus < 0.4 else arm
    shade = _shadow(arm[..., 3], looks.lamp * looks.lift, looks.softness * looks.lift / 2)
    shades = [_shadow(layer[..., 3], looks.lamp * height, looks.softness * height) for height, layer in dice]
    picture = reduce(
        _over, (layer for _, layer in dice), table * (1 - np.max([shade, *shades], 0)[..., None] * looks.tint)
    )
    picture *= 1 - shade[..., None] * (0.25 if looks.focus > 0.6 else 0)
    held = [placed.layer() for each in cast.held if (placed := each[index])]
    in_hand = [] if looks.is_shadow_only else [arm, *held] if looks.is_palm_up else [*held, arm]
    return reduce(_over, in_hand, picture), np.max([each[..., 3] for each in [_NOTHING, *in_hand]], axis=0)


def _describe(moment: Array, dice: list[Story], covers: Sequence[Array]) -> None:
    front = _NOTHING[..., 3]
    for story, body in [(each, each[2].layer()[..., 3]) for each in dice[::-1] if each[2]]:
        _label(moment, story, body, front, covers)
        front = np.maximum(front, body)
    ghost, _, cover = (cv2.resize(each, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA) for each in covers)
    moment["targets"][..., Layer.DIE] *= cover < 0.9
    moment["weights"][..., Layer.DIE] *= (cover < 0.1) | (cover > 0.9)
    moment["targets"][..., Layer.HAND] = cover
    moment["targets"][..., Layer.GHOST] = np.minimum(ghost * 1.5, 1) * (1 - cover)


def random_moment(scene: Array, bag: list[list[Array]], rng: np.random.Generator) -> Array:
    """`scene` is one of the finder's, which may serve as the table."""
    chances, size, moment = rng.random(8), 5.5 * 10 ** rng.random() ** 1.6, np.zeros((), MOMENT)
    views, moment["weights"] = bag[rng.integers(len(bag))], 0.3
    body = np.median(views[0][views[0][..., 3] > 0.9, :3], axis=0) * rng.uniform(0.7, 1.2)
    felt = body if chances[0] < 0.2 else random_colour(rng) * rng.uniform(80, 255) if chances[0] < 0.7 else None
    table, corners = _tray(size, felt, rng)
    table = scene["picture"].astype(np.float32) if chances[1] < 0.3 else table
    for x, y, width in scene["dice"][scene["dice"][:, 2] != 0] if chances[1] < 0.3 else ():
        _mark(moment, Layer.DIE, np.array([x, y]), abs(width), 1 if width > 0 else _EITHER)
    dice, at = [], rng.uniform(0, SCENE_SIDE, 2)
    for _ in range(rng.integers(min(9, 2 + int(80 / size)))):
        at = _next_place(at, corners, size, rng)
        views = views if rng.random() < 0.5 else bag[rng.integers(len(bag))]
        dice.append(_die_story(views, at, size * rng.uniform(0.85, 1.2), rng))
    tables = [table] * 3
    if chances[2] < 0.03:  # the video has cut to another scene
        tables[:2] = [_tray(size, None, rng)[0]] * 2
        moment["weights"][..., Layer.MOVING : Layer.ARRIVED + 1] = 0
    hand: Story = None, None, None
    if chances[3] < 0.7:
        hand = _hand_story(table[::32, ::32].reshape(-1, 3)[rng.integers(16)], size, rng)
    cast = _Cast(dice, hand, [_held(hand, views, size, rng) for _ in range(rng.integers(1, 5) * (chances[4] < 0.4))])
    lamp, softness = rng.normal(0, rng.uniform(0.15, 0.65), 2) * size, rng.uniform(0.05, 0.5) * size
    tint = rng.uniform(0.1, 0.6) * rng.normal(1, 0.06, 3).astype(np.float32)
    looks = _Looks(lamp, softness, tint, rng.uniform(1, 7), chances[6], *(chances[[5, 7]] < (0.13, 0.7)).tolist())
    pictures, covers = zip(*(_drawn(each, cast, index, looks) for index, each in enumerate(tables)), strict=True)
    _describe(moment, dice, covers)
    moment["picture"] = np.dstack(_filmed(pictures, rng))
    return moment
