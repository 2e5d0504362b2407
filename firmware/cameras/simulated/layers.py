"""Draws the tray, a die or a hand in perspective, each with its shadow on the felt."""

from typing import NamedTuple

import cv2
import numpy as np

from firmware.cameras.simulated.paths import RADIUS, UP, Placement, shape_of
from firmware.cameras.simulated.rig import PinholeCamera, Rig
from vision.die import Image
from vision.geometry.directions import swing
from vision.render import Design, Lens, Light, Sprite, draw_die, draw_hand, rotation_about
from vision.render.noise import noise
from vision.render.solids import Array, unit

HAND_SIDE = 240
HAND_HEIGHT = 45
ARM = 900
"""Millimetres."""
SHADE = 0.42
WOOD, TABLE = (52, 88, 132), (96, 118, 140)


class Layer(NamedTuple):
    """A picture under it becomes `picture * through / 255 + colour`."""

    corner: Array
    through: Image
    colour: Image | None = None

    def lay_on(self, image: Image, moved: Array | int = 0) -> None:
        x, y = np.rint(self.corner + moved).astype(int).tolist()
        under = image[max(y, 0) : max(y + self.through.shape[0], 0), max(x, 0) : max(x + self.through.shape[1], 0)]
        if under.size:
            part = np.s_[max(-y, 0) : max(-y, 0) + under.shape[0], max(-x, 0) : max(-x, 0) + under.shape[1]]
            cv2.multiply(under, self.through[part], under, scale=1 / 255)
            if self.colour is not None:
                cv2.add(under, self.colour[part], under)


def tray_picture(rig: Rig, view: PinholeCamera, felt: tuple[int, int, int], rng: np.random.Generator) -> Image:
    shape, half = view.size[::-1], np.array(rig.tray) / 2

    def outline(grow: float, height: float) -> Array:
        corners = (half + grow) * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
        return np.rint(view.project(np.column_stack([corners, [height] * 4])) * 16).astype(np.int32)

    def mask(*polygons: Array) -> Array:
        return cv2.fillPoly(np.zeros(shape, np.uint8), polygons, (255,), cv2.LINE_AA, 4)[..., None] / np.float32(255)

    grain = (1 + 0.1 * noise(rng, shape, 3, stretch=25, turn=0))[..., None]
    cloth = (1 + 0.04 * noise(rng, shape, 2) + 0.04 * noise(rng, shape, 300))[..., None]
    floor, mouth, outside = outline(0, 0), outline(0, rig.rim), outline(6, rig.rim)
    picture = grain * np.array(TABLE, np.float32)
    for share, colour in (
        (mask(cv2.convexHull(np.vstack([mouth, outside, outline(6, 0)]))), grain * np.array(WOOD, np.float32) * 0.7),
        (mask(floor), cloth * np.array(felt, np.float32) * cv2.blur(mask(floor), (16, 16))[..., None]),
        (mask(mouth, outside), grain * np.array(WOOD, np.float32)),
    ):
        picture += (colour - picture) * share
    return cv2.convertScaleAbs(picture)


def die_sprite(design: Design, pose: Placement, view: PinholeCamera, lamp: Array) -> tuple[Sprite, float]:
    """As a camera aimed straight at the die would see it, and that camera's pixels to a millimetre."""
    assert design.kind
    aimed, distance = _aimed_at(pose.place, view), float(np.linalg.norm(pose.place - view.lens))
    radius, scale = RADIUS[shape_of(design.kind)], view.focal / distance
    light = Light(np.array([lamp, unit(lamp * (-1, -1, 1))]) @ aimed.T)
    return draw_die(design, aimed @ pose.rotation, Lens(radius * scale, distance / radius), light), scale


def die_layer(sprite: Sprite, scale: float, place: Array, view: PinholeCamera, smear: Array) -> Layer:
    """`smear` is how far it moves, in pixels, while the shutter is open."""
    middle, right, down = view.project(place + np.vstack([np.zeros(3), _aimed_at(place, view)[:2]]) / scale)
    stretch, half = np.column_stack([right - middle, down - middle]), (len(sprite.alpha) - 1) / 2
    reach = np.abs(stretch).max() * half + np.abs(smear) / 2 + 1
    corner, size = np.floor(middle - reach), np.ceil(2 * reach + 1).astype(int).tolist()
    cover = cv2.convertScaleAbs(sprite.alpha, alpha=255)
    move = np.column_stack([stretch, middle - corner - stretch.sum(axis=1) * half])
    colour = cv2.multiply(sprite.colour, cv2.cvtColor(cover, cv2.COLOR_GRAY2BGR), scale=1 / 255)
    cover, colour = (_smeared(cv2.warpAffine(each, move, size), smear) for each in (cover, colour))
    return Layer(corner, cv2.cvtColor(cv2.bitwise_not(cover), cv2.COLOR_GRAY2BGR), colour)


def shadow_layer(design: Design, pose: Placement, view: PinholeCamera, lamp: Array) -> Layer:
    """Softer and fainter the higher the die is."""
    assert design.kind
    corners = design.solid.vertices @ pose.rotation.T * RADIUS[shape_of(design.kind)] * 0.95 + pose.place
    outline = view.project(corners - np.outer(corners[:, 2], lamp / lamp[2]))
    soft = 2 * int(np.clip(pose.place[2], 0, 60) * 0.2 * view.focal / np.linalg.norm(view.lens)) + 3
    corner = np.floor(outline.min(axis=0)) - soft
    light = np.full((outline.max(axis=0) - corner + soft).astype(int)[::-1], 255, np.uint8)
    hull = cv2.convexHull(((outline - corner) * 16).astype(np.int32))
    cv2.fillConvexPoly(light, hull, (255 * (1 - SHADE),), cv2.LINE_AA, 4)
    return Layer(corner, cv2.cvtColor(cv2.blur(light, (soft, soft)), cv2.COLOR_GRAY2BGR))


def hand_layers(seed: int, heading: float, view: PinholeCamera, lamp: Array, blur: int) -> tuple[Layer, Layer]:
    """A hand over the middle of the tray and its shadow. The arm is `heading` degrees round from the players."""
    side, shrink = 160, 4
    hand = draw_hand(side, 0, seed)
    cover = cv2.convertScaleAbs(hand.alpha, alpha=255)
    skin = cv2.multiply(hand.colour, cv2.cvtColor(cover, cv2.COLOR_GRAY2BGR), scale=1 / 255)
    whole = cv2.copyMakeBorder(np.dstack([skin, cover]), 0, side * ARM // HAND_SIDE, 0, 0, cv2.BORDER_REPLICATE)
    marks = np.array([(0, 0), (1, 0), (0, 1)], np.float32)
    places = np.column_stack([marks * (40, -40), [HAND_HEIGHT] * 3]) @ rotation_about(UP, heading).T
    size = np.array(view.size) * 3 // shrink
    corner = -np.array(view.size)

    def drawn(places: Array, picture: Image, soft: int) -> Image:
        ends = ((view.project(places) - corner) / shrink).astype(np.float32)
        move = cv2.getAffineTransform(marks * (40 * side / HAND_SIDE) + side / 2, ends)
        return cv2.blur(cv2.warpAffine(picture, move, size.tolist()), (soft, soft))

    def enlarged(small: Image, within: Array) -> tuple[Array, Image]:
        x, y, width, height = cv2.boundingRect(within)
        part = cv2.resize(small[y : y + height, x : x + width], None, fx=shrink, fy=shrink)
        return corner + np.array([x, y]) * shrink, part if part.ndim == 3 else cv2.cvtColor(part, cv2.COLOR_GRAY2BGR)

    lit, shade = drawn(places, whole, blur), drawn(places - HAND_HEIGHT * lamp / lamp[2], whole[..., 3], 5 + seed % 9)
    cover = np.ascontiguousarray(lit[..., 3])
    return (
        Layer(*enlarged(cv2.bitwise_not(cover), cover), enlarged(lit[..., :3], cover)[1]),
        Layer(*enlarged(cv2.convertScaleAbs(shade, alpha=-SHADE, beta=255), shade)),
    )


def _aimed_at(place: Array, view: PinholeCamera) -> Array:
    """The camera's rotation, had it been turned to look at `place`."""
    return swing(*(-unit(view.rotation @ (place - view.lens))).tolist()) @ view.rotation


def _smeared(picture: Image, by: Array) -> Image:
    """Averaged with itself at half the distance, and then at half of that again."""
    while np.abs(by).max() > 2.5:
        by = by / 2
        ahead = np.rint(by).astype(int)
        first, second = (np.roll(picture, step[::-1], (0, 1)) for step in (ahead // 2, ahead // 2 - ahead))
        picture = cv2.addWeighted(first, 0.5, second, 0.5, 0)
    return picture
