"""Ray casts one die into a small picture with a see-through surround."""

from dataclasses import dataclass
from functools import cache, lru_cache

import cv2
import numpy as np

from vision.render.design import Design
from vision.render.markings import FACE_REACH, ink_face
from vision.render.materials import EVEN_LIGHT, Light, body_colours, shaded
from vision.render.noise import blend, noise, ramp
from vision.render.solids import Array, Solid, unit


@dataclass(frozen=True)
class Sprite:
    colour: Array
    """Blue, green, red, 8 bits each."""
    alpha: Array
    """How much of each pixel the thing covers, from 0 to 1."""
    clearness: float = 0
    """How much of the table shows through."""


@dataclass(frozen=True)
class Lens:
    """A camera aimed at the middle of a die, which lands on the middle of a square picture."""

    radius: float
    """Pixels from the die's middle to its furthest corner."""
    distance: float = 14
    """In those radii."""

    @property
    def side(self) -> int:
        return 2 * int(self.radius * self.distance / (self.distance**2 - 1) ** 0.5) + 4

    def project(self, points: Array) -> Array:
        return points[..., :2] * (self.radius * self.distance / (self.distance + points[..., 2:])) + (self.side - 1) / 2


@lru_cache(maxsize=64)
def _skin_directions(solid: Solid, count: int) -> Array:
    """Directions that crowd along the edges, where the outline is decided."""
    steps = np.linspace(0, 1, count, endpoint=False)[:, None, None]
    rings = []
    for corners, centre in zip(solid.corners, solid.centres, strict=True):
        ring = solid.vertices[corners]
        rim = (ring + (np.roll(ring, 1, axis=0) - ring) * steps).reshape(-1, 3)
        rings += [rim + (centre - rim) * inset for inset in (0, 0.08, 0.2)]
    return unit(np.concatenate(rings)).astype(np.float32)


def skin(design: Design, count: int = 12) -> Array:
    """Points on the rounded die, `count` along each edge."""
    solid, directions = design.solid, _skin_directions(design.solid, count)
    nearness = (solid.normals / solid.depths[:, None]).astype(np.float32) @ directions.T
    nearest = nearness.max(axis=0)
    crowding = np.exp(np.maximum((nearness / nearest - 1) * design.sharpness, -30)).sum(axis=0)
    reach = np.minimum(1 / (nearest * crowding ** (1 / design.sharpness)), design.ball)
    return directions * reach[:, None]


def outline(design: Design, rotation: Array, lens: Lens) -> Array:
    """The rounded die's outline, as a polygon in the sprite's pixels."""
    points = lens.project(skin(design) @ rotation.T)
    return cv2.convexHull(points.astype(np.float32))[:, 0]


@cache
def _grid(side: int) -> Array:
    return np.mgrid[:side, :side][::-1].reshape(2, -1).astype(np.float32) - np.float32((side - 1) / 2)


def _ink_at(design: Design, faces: Array, face_at: Array, points: Array, lens: Lens) -> Array:
    """The ink, from 0 to 1, at `points` of the die, each lying on face `faces[face_at]`."""
    solid, side = design.solid, lens.side
    pixels = int(2 * FACE_REACH * solid.spans.max() * lens.radius * 1.1) + 2
    sheet = np.hstack([ink_face(design.faces[face].marks, pixels) for face in faces])
    axes = solid.axes[faces] * (pixels / (2 * FACE_REACH) / solid.spans[faces])[:, None, None]
    origins = (pixels - 1) / 2 - np.einsum("fak,fk->fa", axes, solid.centres[faces])
    picked = face_at * points.shape[1] + np.arange(points.shape[1])
    x, y = (
        (axes[:, a].astype(np.float32) @ points + origins[:, a, None].astype(np.float32)).take(picked) for a in (0, 1)
    )
    x = np.clip(x, 0, pixels - 1) + (face_at * pixels).astype(np.float32)
    ink = cv2.remap(sheet, x.reshape(side, side), y.reshape(side, side), cv2.INTER_LINEAR)
    return ink.astype(np.float32) / 255


def _cast(planes: Array, eye: Array, rays: Array, entering: bool) -> tuple[Array, Array]:
    """Which of `planes` each ray enters or leaves the solid by, and how far along the ray."""
    closeness = (planes / (1 - planes @ eye)[:, None]) @ rays
    best = closeness.min(axis=0) if entering else closeness.max(axis=0)
    return (closeness == best).argmax(axis=0), 1 / np.maximum(best, 1e-3)


def draw_die(design: Design, rotation: Array, lens: Lens, light: Light = EVEN_LIGHT) -> Sprite:
    """`rotation` takes the die's own frame to the camera's: x right, y down, z away. See `Design.resting`."""
    solid, material, side = design.solid, design.material, lens.side
    rng, shape, turn = np.random.default_rng(material.seed), (side, side), rotation.astype(np.float32)
    planes = (solid.normals / solid.depths[:, None]).astype(np.float32)
    eye = -np.float32(lens.distance) * turn[2]
    rays = turn[:2].T @ _grid(side) / np.float32(lens.radius * lens.distance) + turn[2][:, None]
    facing = planes @ eye > 1
    near, far = np.flatnonzero(facing), np.flatnonzero(~facing)
    face_at, travel = _cast(planes[near], eye, rays, entering=True)
    if design.ball < 1:
        square, middle = (rays * rays).sum(axis=0), np.float32(lens.distance)
        chord = np.sqrt(np.maximum(middle**2 - square * (middle**2 - design.ball**2), 0))
        travel = np.maximum(travel, (middle - chord) / square)
    points = eye[:, None] + rays * np.minimum(travel, lens.distance + 2)

    # Near an edge, neighbouring faces' normals mix: that is what rounding looks like.
    nearness = planes @ points
    nearest = np.maximum(nearness.max(axis=0), 1e-3)
    weights = np.exp(np.maximum((nearness - nearest) * design.sharpness, -30))
    normals = solid.normals.T.astype(np.float32) @ weights
    ink = _ink_at(design, near, face_at, points, lens)
    if design.ball < 1:
        normals += points * (ramp(1 - nearest, 0, 0.02) * 8)
        ink *= ramp(nearest, 0.98, 0.995).reshape(shape)
    if design.frame:
        ink = np.maximum(ink, _frame(design, nearness, nearest, planes).reshape(shape))
    facets = (normals / np.sqrt((normals * normals).sum(axis=0) + 1e-9)).T.dot(turn.T).reshape(side, side, 3)

    colours = body_colours(material, shape, lens.radius, rng)
    clearness = 0.0
    if material.finish == "translucent":
        clearness = rng.uniform(0.05, 0.45)
        # Light bends at each face, so the far side shows in pieces, shifted.
        bent = rays - (facets.reshape(-1, 3) @ turn).T * np.float32(rng.uniform(0.2, 0.55))
        exits = (planes[far] @ bent) / np.maximum(1 - planes[far] @ points, 1e-3)
        far_at = exits.argmax(axis=0)
        ghost = _ink_at(design, far, far_at, points + bent / np.maximum(exits.max(axis=0), 0.3), lens)
        inner = rng.uniform(0.55, 1.45, len(far)).astype(np.float32)[far_at].reshape(shape)
        softness = lens.radius * rng.uniform(0.01, 0.04)
        colours = colours * cv2.GaussianBlur(inner, (0, 0), softness)[..., None]
        ghost = cv2.GaussianBlur(ghost, (0, 0), softness) * rng.uniform(0.1, 0.6)
        colours = blend(colours, material.ink * (0.5 + 0.5 * material.body), ghost)

    paint = ink
    if material.wear:
        paint = ink * (1 - material.wear * ramp(noise(rng, shape, lens.radius * rng.uniform(0.08, 0.4)), -0.2, 1))
    colours = blend(colours, material.ink, paint)
    # The walls of engraved marks catch light like any other slope.
    groove = cv2.GaussianBlur(ink, (0, 0), lens.radius * 0.018)
    depth = material.engraving * lens.radius * 0.006
    slopes = cv2.merge([cv2.Sobel(groove, -1, 1, 0, scale=depth), cv2.Sobel(groove, -1, 0, 1, scale=depth), ink * 0])
    facets = facets + slopes
    facets /= np.sqrt(np.einsum("yxk,yxk->yx", facets, facets) + 1e-9)[..., None]
    colours = shaded(colours, facets, material, light, noise(rng, shape, lens.radius * 0.9))

    cover = np.zeros((side * 2, side * 2), np.uint8)
    cv2.fillConvexPoly(cover, ((outline(design, rotation, lens) * 2 + 0.5) * 16).astype(np.int32), (255,), shift=4)
    alpha = cv2.resize(cover, shape, interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    return Sprite(cv2.convertScaleAbs(np.maximum(colours, 0), alpha=255), alpha, clearness)


def _frame(design: Design, nearness: Array, nearest: Array, planes: Array) -> Array:
    """The ink of the line round each face, found from how near the next face is."""
    assert design.frame
    inset, width = design.frame
    next_nearest = np.where(nearness >= nearest, -9, nearness).max(axis=0)
    inwards = (nearest - next_nearest) / (1 - np.sort(planes @ design.solid.centres[0])[-2])
    return ramp(width / 2 - np.abs(inwards - inset - width / 2), -0.025, 0.025).astype(np.float32)
