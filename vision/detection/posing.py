"""Step 2: a die's shape and outline, and every face that it shows. No top is chosen here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from vision.detection.labels import TURNS, Facet, Shape, Whole
from vision.detection.models import Network, sigmoid, softmax
from vision.die import Array, Box, Image
from vision.geometry import crops
from vision.geometry.crops import Crop, Patch
from vision.geometry.directions import direction_of, in_plane, tilt_of
from vision.geometry.level import NOISE, Pose

LEAST_FACE_SCORE, PLAIN_FACE_SCORE = 0.22, 0.5
"""A peak of the poser's map is a face from the first score, and plainly one from the second."""
SAME_CORNER = 0.85
"""The cosine from which two sides of a d4 place a corner alike."""
_NOISES = {Shape.D20: 0.05, Shape.D12: 0.06, Shape.D6: 0.11, Shape.PIPPED: 0.12}
"""Radians by which the poser misses a normal, for the shapes that differ from the usual NOISE."""
_LONE_SIDE_NOISE, _LONE_SIDE_TRUST = 0.2, 0.35
"""The same for a d4 that shows one side, and the share of that side's tilt that is believed."""
_TO_CORNER, _TO_SIDE = 0.93, 0.31  # from the middle of a tetrahedron, in spans
_SAME_FACE = 0.93  # the cosine between normals
_LEANING_SHARE = 0.034  # of the training dice
_STEPS = np.arange(crops.POSE_CELLS, dtype=np.float32) - (crops.POSE_CELLS - 1) / 2
_CELLS = np.stack(np.meshgrid(_STEPS, _STEPS), -1)
_UNTURNED = np.eye(2)
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_THIRDS, _QUARTERS = np.arange(3) * math.tau / 3, np.arange(4) * math.tau / 4


class Face(NamedTuple):
    centre: Array
    axes: Array
    """Takes spans on the face to pixels."""
    normal: Array
    spin: float
    """The radians clockwise from its right to a corner. Known only for a d4, and from the counter."""
    score: float


@dataclass(eq=False)
class Prediction:
    """What the networks make of one crop. Points and lengths are in the pixels of `image`."""

    image: Image
    crop: Crop
    centre: Array
    size: float
    """The width of the circle round the die."""
    box: Box
    """It may reach beyond the image."""
    shapes: Array
    """The chance of each `Shape`."""
    flaws: Array
    """The chances that the die leans, is covered, and lies on another."""
    faces: list[Face]
    """Those in view, the plainest first."""
    pose: Pose
    tops: Array
    """The chance that each of the pose's ups is up, once the level has been taken into account."""
    cautious_tops: Array
    """The same, were shadows to count for little."""
    values: Array
    """For each of those, the chance of each of `labels.READINGS`, once that face has been read."""
    sides: dict[int, Array] = field(default_factory=dict)
    """The face network's scores for the faces that have been read, by their index."""
    spelled: dict[int, Array] = field(default_factory=dict)
    """The text recogniser's chance of each of `labels.READINGS`, for the faces that it has seen."""

    @cached_property
    def patch(self) -> Patch:
        return Patch(self.image, self.crop.centre, self.crop.size)

    @property
    def shape(self) -> Shape:
        return Shape(int(self.shapes.argmax()))

    @property
    def top_share(self) -> float:
        return float(self.tops.max())

    @property
    def top_face(self) -> Face:
        """For a d4, its plainest side."""
        index = int(self.tops.argmax())
        return self.faces[index if index < len(self.faces) and self.shape is not Shape.D4 else 0]

    @property
    def top(self) -> Array:
        """The centre of the top face, or a d4's tip."""
        return self._vertices()[0] if self.shape is Shape.D4 else self.top_face.centre

    @property
    def corners(self) -> Array | None:
        """A d4's base corners."""
        return self._vertices()[1:] if self.shape is Shape.D4 else None

    @property
    def inside(self) -> Box:
        """The part of its box that is in the frame."""
        (x, y, width, height), (rows, columns) = self.box, self.image.shape[:2]
        left, top = min(max(x, 0), columns - 1), min(max(y, 0), rows - 1)
        return Box(left, top, max(min(x + width, columns) - left, 1), max(min(y + height, rows) - top, 1))

    @property
    def beyond(self) -> float:
        """The share of its width that is out of the frame."""
        (x, y, width, height), (rows, columns) = self.box, self.image.shape[:2]
        return max(-x, -y, x + width - columns, y + height - rows) / self.size

    @cached_property
    def outline(self) -> float:
        """The grey levels by which the picture changes on the way out of the die, in most directions."""
        patch, reach = self.patch, self.size * 0.55
        rays = crops.polar_face(patch.pixels, patch.within(self.centre), np.eye(2) * reach * patch.scale)
        return float(np.median(np.ptp(cv2.blur(rays[crops.RADII * 3 // 4 :], (5, 3)), axis=0).max(axis=1)))

    def turned_face(self, index: int, turn: float, spans: float, side: int) -> Image:
        """A face as though seen square on. Its numeral is upright if it stands at this one of `labels.TURNS`."""
        face = self.faces[index]
        return self.patch.square(face.centre, face.axes @ crops.turned(turn * 360 / TURNS) * spans, side)

    def sides_like(self, face: Face) -> list[int]:
        """The indices of those faces that have been read and are the same as this face of another look."""
        return [index for index in self.sides if self.faces[index].normal @ face.normal > _SAME_FACE]

    def _vertices(self) -> Array:
        """The tip first."""
        tips = np.roll(self.pose.ups[:3], -int(self.tops[:3].argmax()), axis=0)
        tips = np.vstack([tips, -tips.sum(axis=0)])
        spans = [np.linalg.norm(face.axes, 2) for face in self.faces]
        middles = [x.centre - x.normal[:2] * _TO_SIDE * span for x, span in zip(self.faces, spans, strict=True)]
        return np.mean(middles, axis=0) + tips[:, :2] * _TO_CORNER * np.mean(spans)


def count(image: Image, wanted: Sequence[Crop], counter: Network) -> list[tuple[Prediction, Array]]:
    """A quick look, which sees only the face that points most at the camera, and the chance of each count of pips."""
    if not wanted:
        return []
    wanted, pictures = zip(*(crops.upright(image, crop) for crop in wanted), strict=True)
    wholes, facets, pips = counter(pictures)
    found = []
    for crop, whole, facet in zip(wanted, wholes, facets, strict=True):
        linear = _UNTURNED * (crop.size * crops.COUNT_MARGIN)
        if whole[Whole.SHAPE].argmax() != Shape.PIPPED:
            facet = _facing(whole)
        face = _face(facet, crop, linear, corners=4, score=1)
        ups = np.concatenate([face.normal[None], in_plane(face.normal, face.spin + math.pi / 4 + _QUARTERS)])
        found.append(_prediction(image, crop, linear, whole, [face], ups))
    return list(zip(found, softmax(pips), strict=True))


def pose(image: Image, wanted: Sequence[Crop], poser: Network) -> list[Prediction]:
    if not wanted:
        return []
    patches = [Patch(image, crop.centre, crop.size) for crop in wanted]
    linears = [crops.turned(crop.turn) * (crop.size * crops.POSE_MARGIN) for crop in wanted]
    parts = zip(patches, wanted, linears, strict=True)
    pictures = [patch.square(crop.centre, linear, crops.POSE_SIDE) for patch, crop, linear in parts]
    found = []
    for crop, patch, linear, whole, cells in zip(wanted, patches, linears, *poser(pictures), strict=True):
        d4 = whole[Whole.SHAPE].argmax() == Shape.D4
        faces = [_face(facet, crop, linear, 3, facet[Facet.SCORE]) for facet in _facets(cells) or [_facing(whole)]]
        faces.sort(key=lambda face: face.normal[2] * face.score)
        if is_lone_side := d4 and sum(face.score > PLAIN_FACE_SCORE for face in faces) < 2:
            faces = [_squarer(max(faces, key=lambda face: face.score))]
        ups = _tips(faces) if d4 else np.array([face.normal for face in faces])
        found.append(_prediction(image, crop, linear, whole, faces, ups))
        found[-1].patch = patch
        found[-1].pose.noise = _LONE_SIDE_NOISE if is_lone_side else _NOISES.get(found[-1].shape, NOISE)
        if not d4:  # a faint face may be none
            found[-1].pose.odds = np.minimum([face.score / PLAIN_FACE_SCORE for face in faces], 1) ** 2
    return found


def _squarer(side: Face) -> Face:
    """One triangle may be tilted in any of several ways. The poser picks one, but the likeliest lies between them."""
    return side._replace(normal=direction_of(tilt_of(side.normal) * _LONE_SIDE_TRUST))


def _prediction(
    image: Image,
    crop: Crop,
    linear: Array,
    whole: Array,
    faces: list[Face],
    ups: Array,
) -> Prediction:
    width, (rows, columns) = math.hypot(*linear[0]), image.shape[:2]
    left, top, right, bottom = (whole[Whole.EDGES].reshape(2, 2) * width + crop.centre + 0.5).ravel().tolist()
    centre, shapes, flaws = (
        crop.centre + linear @ whole[Whole.CENTRE],
        softmax(whole[Whole.SHAPE]),
        sigmoid(whole[Whole.FLAWS]),
    )
    (x, y), diagonal = centre.tolist(), math.hypot(rows, columns)
    leaning = math.sqrt(flaws[0] / (1.01 - flaws[0]) / _LEANING_SHARE + 0.02)
    place = ((x - columns / 2) / diagonal, (y - rows / 2) / diagonal)
    return Prediction(
        image=image,
        crop=crop,
        centre=centre,
        size=math.exp(whole[Whole.LOG_SIZE]) * width,
        box=Box(round(left), round(top), round(right - left), round(bottom - top)),
        shapes=shapes,
        flaws=flaws,
        faces=faces,
        pose=Pose(ups, np.ones(len(ups)), leaning, len(Shape(int(shapes.argmax())).kind.faces), place),
        tops=(even := np.full(len(ups), 1 / len(ups))),
        cautious_tops=even,
        values=np.zeros((len(ups), 0)),
    )


def _facets(cells: Array) -> list[Array]:
    """One for each peak of the poser's map, averaged over the cells round it. Offsets become crop widths."""
    scores = sigmoid(cells[..., Facet.SCORE] - Facet.COLD)
    cells[..., Facet.OFFSET] = (cells[..., Facet.OFFSET] + _CELLS) * (crops.POSE_CELL / crops.POSE_SIDE)
    facets = []
    for row, column in np.argwhere((scores >= cv2.dilate(scores, _NEIGHBOURS)) & (scores > LEAST_FACE_SCORE)).tolist():
        near = np.s_[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
        weights = scores[near].ravel() ** 3
        facets.append(weights @ cells[near].reshape(-1, Facet.COUNT) / weights.sum())
        facets[-1][Facet.SCORE] = scores[row, column]
    return facets


def _facing(whole: Array) -> Array:
    """A stand-in where no face was found: the middle of the thing, square to the camera."""
    facet = np.zeros(Facet.COUNT)
    facet[Facet.SCORE], facet[Facet.OFFSET], facet[Facet.STRETCH.start] = (
        0.05,
        whole[Whole.CENTRE],
        whole[Whole.LOG_SIZE] - 0.7,
    )
    return facet


def _face(facet: Array, crop: Crop, linear: Array, corners: int, score: float) -> Face:
    turn, (cosine, sine) = crops.turned(crop.turn), facet[Facet.SPIN].tolist()
    return Face(
        centre=crop.centre + linear @ facet[Facet.OFFSET],
        axes=linear @ crops.axes_of(facet[Facet.STRETCH]) @ turn.T,
        normal=direction_of(turn @ facet[Facet.TILT]),
        spin=math.atan2(sine, cosine) / corners + math.radians(crop.turn),
        score=float(score),
    )


def corners_of(side: Face) -> Array:
    """The ways from a d4's middle to the corners of one side, clockwise from its spin."""
    return side.normal / 3 + in_plane(side.normal, side.spin + _THIRDS) * (8**0.5 / 3)


def _tips(sides: Sequence[Face]) -> Array:
    """The corners of the plainest side, as all the sides place them. The fourth points away from the camera."""
    first = corners_of(sides[0])
    tips = sum((first @ each.T > SAME_CORNER) @ each * side.score for side in sides for each in [corners_of(side)])
    return tips / np.linalg.norm(tips, axis=1, keepdims=True)
