"""What is under the simulated camera, and its picture at any moment. Only what has moved is drawn afresh."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from firmware.cameras.simulated.layers import (
    HAND_HEIGHT,
    Layer,
    die_layer,
    die_sprite,
    hand_layers,
    shadow_layer,
    tray_picture,
)
from firmware.cameras.simulated.paths import UP, Path, Placement
from firmware.cameras.simulated.pieces import Piece
from firmware.cameras.simulated.rig import PinholeCamera, Rig
from vision.die import Image
from vision.render import Design, Sprite, rotation_about
from vision.render.solids import Array, unit

GREEN_FELT = (58, 84, 30)
MARGIN = 80
"""Pixels of table beyond the frame, for when the camera is knocked."""
TUMBLES = 7
TUMBLING = np.cos(np.radians(6))
"""A die that turns this far in a sixtieth of a second is a blur, and any picture of it in the air will do."""
GATE = 10
"""Millimetres into the tower that the camera can see."""
CUP_RADIUS = 38


@dataclass
class Hand:
    seed: int
    heading: float
    """Degrees round the tray from the players."""
    path: Path
    """Of the palm."""
    start: float
    shadow_only: bool = False
    holds: dict[Piece, Array] = field(default_factory=dict)
    """Each die's place from the palm: above it on an open hand, below it in a closed one."""
    cup: tuple[Array, tuple[int, int, int]] | None = None
    """The place from the palm, and the colour, of an upturned cup that it holds."""

    def palm(self, time: float) -> Array:
        tremor = 0.25 * np.sin(np.array([7.3, 5.1, 0]) * time) * (self.seed % 2)
        return self.path.at(time - self.start).place + tremor


class Stage:
    def __init__(self, rig: Rig, felt: tuple[int, int, int], rng: np.random.Generator) -> None:
        self.pieces: list[Piece] = []
        self.hand: Hand | None = None
        self._rig, self._draws = rig, 0
        self._first_view = view = PinholeCamera.of(rig)
        self._wide = PinholeCamera(view.lens, view.rotation, view.focal, tuple(np.add(view.size, 2 * MARGIN).tolist()))
        self._table = tray_picture(rig, self._wide, felt, rng)
        self._lamp = unit(np.append(rig.shadows * rng.normal(0, 1, 2).clip(-1.75, 1.75), 1))
        self._tumbles: dict[tuple[Design, int], tuple[Sprite, float]] = {}
        self._hands: dict[tuple[int, float, int], tuple[Layer, Layer]] = {}
        self.look_from(view)

    def look_from(self, view: PinholeCamera) -> None:
        """The camera may turn, but its lens stays where it is."""
        self.view = view
        self._empty = cv2.warpPerspective(
            self._table, view.matrix @ np.linalg.inv(self._wide.matrix), view.size, borderMode=cv2.BORDER_REFLECT
        )
        self._drawn: dict[Piece, tuple[bytes, Layer, Layer]] = {}
        self._sprites: dict[Piece, tuple[bytes, tuple[Sprite, float]]] = {}
        self._picture: tuple[object, Image] = (None, self._empty)

    def draw(self, time: float) -> Image:
        """The caller must not write to it."""
        self._draws += 1
        hand, held = self.hand, self.hand.holds if self.hand else {}
        poses = {piece: self._poses(piece, time) for piece in [*self.pieces, *held] if piece.start <= time}
        poses = {piece: each for piece, each in poses.items() if piece in held or self._is_in_sight(each[0].place)}
        self._drawn = {piece: self._layers(piece, *each, time) for piece, each in poses.items()}
        self._sprites = {piece: each for piece, each in self._sprites.items() if piece in poses}
        state = [each[0] for each in self._drawn.values()], hand and hand.palm(time).tobytes()
        if state != self._picture[0]:
            image = self._empty.copy()
            order = sorted(poses, key=lambda piece: -float(np.linalg.norm(poses[piece][0].place - self.view.lens)))
            above = [piece for piece in order if hand and poses[piece][0].place[2] > HAND_HEIGHT]
            for piece in order:
                self._drawn[piece][1].lay_on(image)
            for piece in order:
                if piece not in above:
                    self._drawn[piece][2].lay_on(image)
            if hand:
                self._draw_hand(image, hand, time)
            for piece in above:
                self._drawn[piece][2].lay_on(image)
            self._picture = state, image
        return self._picture[1]

    def _is_in_sight(self, place: Array) -> bool:
        is_in_tower = self._rig.tower and place[1] > self._rig.tray[1] / 2 + GATE
        return not is_in_tower and (place - self.view.lens) @ self.view.rotation[2] > self._rig.distance / 2

    def _poses(self, piece: Piece, time: float) -> tuple[Placement, Placement]:
        """When the shutter closes, and when it opened."""
        now, before = piece.pose(time), piece.pose(time - self._rig.shutter)
        if self.hand and piece in self.hand.holds:
            now = Placement(self.hand.palm(time) + self.hand.holds[piece], now.rotation)
            before = Placement(self.hand.palm(time - self._rig.shutter) + self.hand.holds[piece], before.rotation)
        return now, before

    def _layers(self, piece: Piece, now: Placement, before: Placement, time: float) -> tuple[bytes, Layer, Layer]:
        state = now.place.tobytes() + now.rotation.tobytes() + before.place.tobytes() + before.rotation.tobytes()
        state += piece.pose(time - 1 / 60).rotation.tobytes()  # or the blur of its last tumble would stay
        if piece in self._drawn and self._drawn[piece][0] == state:
            return self._drawn[piece]
        start, end = self.view.project(np.array([before.place, now.place]))
        body = die_layer(*self._sprite(piece, now, before, time), now.place, self.view, np.clip(end - start, -24, 24))
        return state, shadow_layer(piece.design, now, self.view, self._lamp), body

    def _sprite(self, piece: Piece, now: Placement, before: Placement, time: float) -> tuple[Sprite, float]:
        if ((now.rotation * piece.pose(time - 1 / 60).rotation).sum() - 1) / 2 < TUMBLING:
            key = piece.design, (self._draws + 3 * (piece in self.pieces and self.pieces.index(piece))) % TUMBLES
            if key not in self._tumbles:
                views = [Placement(UP * 15, each.rotation) for each in (now, before)]
                (first, scale), (second, _) = (die_sprite(piece.design, each, self.view, self._lamp) for each in views)
                colour = cv2.addWeighted(first.colour, 0.5, second.colour, 0.5, 0)
                self._tumbles[key] = Sprite(colour, (first.alpha + second.alpha) / 2), scale
            return self._tumbles[key]
        held = self.hand is not None and piece in self.hand.holds
        state = now.rotation.tobytes() + (b"" if held else now.place.tobytes())
        if self._sprites.get(piece, (None,))[0] != state:
            pose = Placement(UP * now.place[2], now.rotation) if held else now
            self._sprites[piece] = state, die_sprite(piece.design, pose, self.view, self._lamp)
        return self._sprites[piece][1]

    def _draw_hand(self, image: Image, hand: Hand, time: float) -> None:
        palm = hand.palm(time)
        is_fast = np.linalg.norm(palm - hand.palm(time - self._rig.shutter)) > 4
        key = hand.seed, hand.heading, 4 if is_fast else 1
        if key not in self._hands:
            self._hands = {old: each for old, each in self._hands.items() if old[:2] == key[:2]}
            self._hands[key] = hand_layers(*key[:2], self._first_view, self._lamp, key[2])
        skin, shade = self._hands[key]
        moved = self.view.project(palm) - self._first_view.project(UP * HAND_HEIGHT)
        shade.lay_on(image, moved)
        if hand.cup:
            rim = palm + hand.cup[0] + [rotation_about(UP, turn)[0] * CUP_RADIUS for turn in range(0, 360, 10)]
            cv2.fillConvexPoly(image, np.rint(self.view.project(rim)).astype(np.int32), hand.cup[1], cv2.LINE_AA)
        if not hand.shadow_only:
            skin.lay_on(image, moved)
