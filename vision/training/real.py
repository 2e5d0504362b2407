"""Turns labelled photos into tiles and scenes.

Their labels give only kinds and values, so the shipped networks supply the geometry: where each die and its faces
lie. The face that reads as the labelled value is taken for the top, which teaches the leveller real shadows.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from engine.kinds import Kind
from vision.detection.faces import read_faces
from vision.detection.finding import Proposal, propose
from vision.detection.labels import READINGS, Shape, glyphs_for
from vision.detection.models import Models
from vision.detection.posing import Face, Prediction, corners_of, count, pose
from vision.die import Array, Image
from vision.geometry import crops
from vision.geometry.crops import Crop, Patch
from vision.geometry.directions import tilt_of
from vision.geometry.level import ANY_PHOTO
from vision.photos import load_photo
from vision.scoring.labels import LabelledDie, LabelledPhoto, load_labels
from vision.training.records import MOST_DICE, MOST_FACES, SCENE, SCENE_SIDE, TILE_DIE, TILE_SIDE, UNKNOWN, save
from vision.training.tiles import MIDDLE, empty_tile

SCENES_A_SET = 2500
PARTS = 16
_LONE_DIE_SIDE = 288
_TURNS = (0, 90, 200, 290)
_STEEPEST = {"overhead": 0.62, "handheld": 0.9, "oblique": 1.25}  # radians


def gather_photos(folder: Path, work: Path) -> None:
    """Copy the photos in beside the renders, those of one large die at the size that is used."""
    if (labels := work / "photos" / "labels.jsonl").exists():
        return
    labels.parent.mkdir(parents=True, exist_ok=True)
    lines = []
    for number, photo in enumerate(load_labels(folder)):
        copy = labels.with_name(f"{number}.jpg")
        if all(die.box for die in photo.dice):
            copy.write_bytes(photo.path.read_bytes())
        else:
            image = load_photo(photo.path)
            cv2.imwrite(
                str(copy), crops.shrunk(image, _LONE_DIE_SIDE / min(image.shape[:2])), [cv2.IMWRITE_JPEG_QUALITY, 88]
            )
        dice = [die.model_dump() for die in photo.dice]
        lines.append(json.dumps({"file": copy.name, "set": photo.set, "view": photo.view, "dice": dice}))
    labels.write_text("\n".join(lines))


def _tile(image: Image, centre: Array, size: float) -> Array:
    patch, tile = Patch(image, centre, size), empty_tile()
    tile["picture"], tile["real"] = patch.square(centre, np.eye(2) * TILE_SIDE * size / TILE_DIE, TILE_SIDE), 1
    return tile


def _averaged(faces: Sequence[Face]) -> Face:
    normal = np.mean([face.normal for face in faces], axis=0)
    axes = crops.axes_of(np.mean([crops.stretch_of(face.axes) for face in faces], axis=0))
    return faces[0]._replace(
        centre=np.mean([face.centre for face in faces], axis=0), axes=axes, normal=normal / np.linalg.norm(normal)
    )


def _agreed_faces(best: Prediction, looks: Sequence[Prediction]) -> list[Face | None]:
    """Its faces, averaged over the looks. None for one that most looks lack."""
    seen = [face for look in looks for face in look.faces]
    groups = [
        [face, *(each for each in seen if each is not face and each.normal @ face.normal > 0.96)] for face in best.faces
    ]
    return [_averaged(group) if len(group) > len(looks) / 2 else None for group in groups]


def _die_tile(label: LabelledDie, view: str, looks: Sequence[Prediction], centre: Array, size: float) -> Array | None:
    """None where the label or the geometry cannot be trusted."""
    shape = Shape[label.kind.name]
    if label.kind is Kind.D6 and sum(look.shapes[Shape.PIPPED] - look.shapes[Shape.D6] for look in looks) > 0:
        shape = Shape.PIPPED
    if not (fitting := [look for look in looks if (look.shape is Shape.D4) == (shape is Shape.D4)]):
        return None
    rights = [look.values[:, READINGS.index((shape, label.value))] for look in fitting]
    beliefs = [
        (right + 1e-3) * ANY_PHOTO.tops(look.pose) ** 0.5 * (look.pose.ups[:, 2] < -math.cos(_STEEPEST.get(view, 1.25)))
        for look, right in zip(fitting, rights, strict=True)
    ]
    chosen = int(np.argmax([each.max() for each in beliefs]))
    best, top = fitting[chosen], int(beliefs[chosen].argmax())
    faces = _agreed_faces(best, fitting)
    # A d6 that reads as something else has a logo or a wrong label.
    plain = label.kind is not Kind.D6 and view == "overhead" and best.pose.ups[top, 2] < -0.97
    if beliefs[chosen][top] < (1e-4 if plain else 0.003) or not faces[0 if shape is Shape.D4 else top]:
        return None
    tile, zoom, up = _tile(best.image, centre, size), TILE_DIE / size, best.pose.ups[top]
    ups = np.roll(best.pose.ups, -top, axis=0)[:MOST_FACES]
    tile["shape"], tile["up_count"], tile["ups"][: len(ups)] = shape, len(ups), tilt_of(ups)
    kept = sorted(((index, face) for index, face in enumerate(faces) if face), key=lambda each: each[1].normal[2])
    tile["face_count"], tile["interest"], tile["glyphs"] = len(kept[:MOST_FACES]), 0, UNKNOWN
    for row, (index, face) in enumerate(kept[:MOST_FACES]):
        spin, is_top = face.spin, index == top
        if shape is Shape.D4:
            nearness = corners_of(face) @ up
            spin, is_top = spin + nearness.argmax() * math.tau / 3, nearness.max() > 0.85 and face.normal[2] < -0.2
            tile["corner_values"][row, 0] = label.value
        tile["centres"][row], tile["tilts"][row] = MIDDLE + (face.centre - centre) * zoom, tilt_of(face.normal)
        tile["axes"][row] = face.axes @ crops.turned(math.degrees(spin) + 90) * zoom
        tile["corners"][row] = -tile["axes"][row, :, 1]
        if is_top:
            tile["interest"][row], tile["glyphs"][row] = 1, glyphs_for(shape, label.value)[0]
    return tile


def _starts(photo: LabelledPhoto, image: Image, found: Sequence[Proposal], models: Models) -> list[Proposal]:
    """Where each labelled die is. Without boxes, that can be told only for a die on its own."""
    if all(label.place for label in photo.dice):
        return [Proposal.of(label.place) for label in photo.dice if label.place]
    if len(photo.dice) > 1:
        return []
    height, width = image.shape[:2]
    wanted = [each.crop for each in [*found[:4], Proposal(width / 2, height / 2, min(width, height) / 2, 0)]]
    for _ in range(2):
        predictions = [each for each, _ in count(image, wanted, models.counter)]
        wanted = [Crop(each.centre, each.size) for each in predictions]
    dice = [each for each in predictions if each.shapes[Shape.NO_DIE] < 0.6]
    if not dice or (best := max(dice, key=lambda each: each.size)).size < min(width, height) / 5:
        return []
    return [Proposal(best.centre[0], best.centre[1], best.size, 1)]


def _scenes(image: Image, dice: Array, number: int, rng: np.random.Generator) -> Iterator[Array]:
    for _ in range(number):
        x, y, size = dice[rng.integers(len(dice))]
        too_big = dice[:, 2].min() > 90 and rng.random() < 0.2  # the finder must pass over the parts of such dice
        scale = min(np.exp(rng.uniform(*np.log((115, 300) if too_big else (8, 76)))) / size, 1.5)
        small, turn = crops.shrunk(image, scale), crops.turned(rng.normal(0, 20))
        shrink = small.shape[1] / image.shape[1]
        middle = rng.uniform(0, image.shape[1::-1]) if rng.random() < 0.25 else (x, y) + rng.uniform(-55, 55, 2) / scale
        frame = crops.square_frame((middle + 0.5) * shrink - 0.5, turn * SCENE_SIDE * shrink / scale, SCENE_SIDE)
        placed = np.column_stack([(dice[:, :2] - middle) @ turn * scale, dice[:, 2] * scale])
        placed = placed[np.abs(placed[:, :2]).max(axis=1) < (0 if too_big else SCENE_SIDE / 2)]
        if len(placed) <= MOST_DICE:
            scene = np.zeros((), SCENE)
            scene["picture"] = crops.warped(small, frame, SCENE_SIDE, cv2.BORDER_REPLICATE)
            scene["dice"][: len(placed)] = placed + np.array([1, 1, 0]) * (SCENE_SIDE - 1) / 2
            yield scene


def _false_alarms(image: Image, found: Sequence[Proposal], dice: Array, rng: np.random.Generator) -> list[Array]:
    """Tiles of what the finder took for dice, and is not."""
    alarms = [each for each in found if _is_no_die(each, dice)]
    return [_tile(image, *each.crop[:2]) for each in alarms[:3] if rng.random() < each.score]


def _is_no_die(proposal: Proposal, dice: Array) -> bool:
    sizes = dice[:, 2]
    away = np.hypot(*(dice[:, :2] - proposal[:2]).T) > sizes * 0.6 + proposal.size * 0.3
    return bool((away | (sizes > proposal.size * 2.6) | (sizes < proposal.size / 3.5)).all())


def prepare_photos(work: Path, part: int) -> tuple[int, int]:
    """One of PARTS. Gives the numbers of labelled dice, and of those that could be used."""
    sets, rng, models = defaultdict(list), np.random.default_rng(part), Models()
    for photo in load_labels(work / "photos"):
        sets[photo.set].append(photo)
    tiles: list[Array] = []
    scenes: list[Array] = []
    labelled = 0
    for photos in sets.values():
        for photo in photos[part::PARTS]:
            image, labelled = load_photo(photo.path), labelled + len(photo.dice)
            found, dice = propose(image, models.finder), []
            for label, start in zip(photo.dice, _starts(photo, image, found, models), strict=False):
                (first,) = pose(image, [start.crop], models.poser)
                looks = pose(image, [Crop(first.centre, first.size, turn) for turn in _TURNS], models.poser)
                read_faces(looks, models.face)
                centre, size = (
                    np.median([look.centre for look in looks], axis=0),
                    float(np.median([look.size for look in looks])),
                )
                if label.place and not start.repeats(Proposal(centre[0], centre[1], size, 1)):
                    centre, size, _ = start.crop
                elif (tile := _die_tile(label, photo.view, looks, centre, size)) is not None:
                    tiles.append(tile)
                dice.append((*centre, size))
            if dice:
                scenes += _scenes(image, np.array(dice), min(-(-SCENES_A_SET // len(photos)), 12), rng)
                tiles += _false_alarms(image, found, np.array(dice), rng)
    for kind, records in (("tiles", tiles), ("scenes", scenes)):
        if records:
            save(work / f"real-{kind}" / f"{part:02}.npy", np.array(records))
    return labelled, sum(bool(tile["shape"]) for tile in tiles)
