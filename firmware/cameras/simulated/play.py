"""What people do at a tray. Each act is a run of pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from firmware.cameras.simulated.layers import HAND_HEIGHT
from firmware.cameras.simulated.paths import UP, Launch, Path, Physics, Placement, glide
from firmware.cameras.simulated.pieces import Piece, Toss, resting, showing
from firmware.cameras.simulated.replay import WALL_GAP, Replay, clear_place, outwardness
from firmware.cameras.simulated.rig import Rig
from firmware.cameras.simulated.sensor import SimulatedSensor
from firmware.cameras.simulated.stage import GREEN_FELT, Hand, Stage
from vision.die import Image
from vision.render import rotation_about
from vision.render.solids import Array, unit
from vision.tracking import Frame

MOST_DICE = 10
FINGERTIPS = 72
"""Millimetres from the middle of the palm."""
GRASP = 45
CLUSTER = 26 * np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0.5, 0.9, 0), (-0.5, 0.9, 0)])
LEVEL = np.eye(3)

Act: TypeAlias = Iterator[Image]


@dataclass(frozen=True)
class Landing:
    """The truth about a throw, for whoever scores the tower. It never travels with the frames."""

    pieces: tuple[Piece, ...]
    tosses: tuple[Toss, ...]
    frame: int
    """The first frame in which all of them lie still."""


class Play:
    """Old dice are picked by their place in the order thrown: 0 is the first still in the tray, -1 the last."""

    def __init__(
        self,
        seed: int = 0,
        felt: tuple[int, int, int] = GREEN_FELT,
        rig: Rig | None = None,
        physics: Physics | None = None,
    ) -> None:
        self._rng, self._rig = np.random.default_rng(seed), rig or Rig()
        self._physics = physics or Replay(self._rig.tray)
        self._sensor = SimulatedSensor(self._rig, np.random.default_rng([seed, 1]))
        self._room = np.array(self._rig.tray) / 2 - WALL_GAP
        self._player = int(self._rng.integers(1000)), float(self._rng.uniform(-40, 40))
        self._frame = 0
        self.stage = Stage(self._rig, felt, self._rng)
        self.time = 0.0
        """Of the next frame."""
        self.landing: Landing | None = None

    @property
    def lying(self) -> list[Toss]:
        return [piece.toss for piece in self.stage.pieces]

    def film(self, act: Act) -> Iterator[Frame]:
        for image in act:
            frame = Frame(self._sensor.expose(image, self.time), self.time)
            self._frame, self.time = self._frame + 1, self._sensor.next_time(self.time)
            yield frame

    def wait(self, seconds: float) -> Act:
        end = self.time + seconds - 1e-6
        while self.time < end:
            yield self.stage.draw(self.time)

    # Dice

    def lay(self, *tosses: Toss) -> Act:
        """The dice are simply there, from one frame to the next."""
        for toss in tosses:
            pose = resting(toss, self._clear_place(self._rng.uniform(-1, 1, 3) * (*self._room, 0)), self._rng)
            self.stage.pieces.append(Piece(toss, Path.still(self._directed(toss, pose)), self.time))
        return self._one_frame()

    def vanish(self) -> Act:
        self.stage.pieces.clear()
        return self._one_frame()

    def cut_to(self, *tosses: Toss) -> Act:
        """The video jumps to the end of the next throw, as a slide show does."""
        self.stage.pieces.clear()
        self.lay(*tosses)
        return self._land(self.stage.pieces)

    def slide(self, widths: float = 1) -> Act:
        """Every die is further along the line from the first to the last, from one frame to the next."""
        pieces = self.stage.pieces
        step = unit((pieces[-1].place - pieces[0].place) * (1, 1, 0) + (1e-3, 0, 0)) * 22 * widths
        places = np.array([piece.place[:2] for piece in pieces])
        while (
            outwardness(places + step[:2], self._room) > np.maximum(outwardness(places, self._room), 1.0) + 1e-3
        ).any():
            step *= 0.9
        for piece in pieces:
            self._move(piece, Path.still(Placement(piece.place + step, piece.path.end.rotation)), "shifted")
        return self._one_frame()

    def throw(self, *tosses: Toss, apart: float = 0, spin: float = 0) -> Act:
        """Down the tower or over the near wall, `apart` seconds after one another. The last spins for `spin` more."""
        wall = np.array([self._rng.uniform(-0.5, 0.5) * self._room[0], -self._room[1], HAND_HEIGHT])
        launches = [Launch(toss.kind) for toss in tosses] if self._rig.tower else self._launches(tosses, wall)
        pieces = self._release(tosses, [each._replace(delay=n * apart) for n, each in enumerate(launches)])
        if spin:
            pieces[-1].path = pieces[-1].path.spinning(spin)
        yield from self._land(pieces)

    def throw_by_hand(self, *tosses: Toss, hold: float = 0.5, shake: float = 0, over: bool = False) -> Act:
        """The dice are shaken and then lie in an open palm, for so many seconds. The hand may follow `over` them."""
        palm = self._within(-self._forward * 45)
        yield from self._reach(palm, 0.35, open_palm=tosses)
        for number in range(round(shake / 0.12)):
            yield from self._reach(palm + self._rng.normal(0, 12, 3) * (1, 1, 0) * (number % 2), 0.12, tosses)
        yield from self.wait(hold)
        if not over:
            yield from self._reach(palm - self._forward * 70, 0.15)
        yield from self._let_go(tosses, self._launches(tosses, palm + UP * 10), over)

    def throw_again(
        self, which: int = -1, value: int | None = None, *, same_spot: bool = False, gently: bool = False
    ) -> Act:
        """Pick one die up and throw it, without the hand leaving the picture. `gently` only drops it nearby."""
        old = self.stage.pieces[which]
        toss = Toss(old.kind, value, old.asked.colour)
        yield from self._reach(old.place - self._forward * 25)
        yield from self.wait(0.15)
        self._pick_up([old])
        if gently:
            start = self._clear_place(old.place, self._rng.uniform(10, 40)) * (1, 1, 0) + UP * 24
            yield from self._reach(start - self._forward * self._rng.uniform(25, FINGERTIPS), 0.3)
            launches = [Launch(toss.kind, start, self._forward * 40)]
        else:
            start = self._within(-self._forward * 60)
            yield from self._reach(old.place - self._forward * 150 if same_spot else start - self._forward * 65, 0.3)
            launches = self._launches([toss], start)
        end = old.path.end if value == old.toss.value else resting(toss, old.place, self._rng)
        yield from self._let_go([toss], launches, end=end if same_spot else None)

    def scoop_and_throw(self, shake: float = 0.5, *, over: bool = False) -> Act:
        """Gather every die, shake them in view and throw them at once."""
        tosses = [Toss(piece.kind, colour=piece.asked.colour) for piece in self.stage.pieces]
        yield from self._gather()
        yield from self.throw_by_hand(*tosses, hold=0, shake=shake, over=over)

    def throw_from_cup(self, *tosses: Toss, colour: tuple[int, int, int] = (30, 40, 70)) -> Act:
        """An upturned cup comes down in the tray, and is lifted off up to three dice."""
        place, grip = self._clear_place(self._forward * 10) * (1, 1, 0), self._forward * FINGERTIPS
        self._hand().cup = grip, colour
        yield from self._reach(place - grip)
        yield from self.wait(0.3)
        turns = np.linspace(0, 360, len(tosses), endpoint=False)
        places = [place + rotation_about(UP, turn)[0] * 14 * (len(tosses) > 1) for turn in turns]
        poses = [resting(toss, at, self._rng) for toss, at in zip(tosses, places, strict=True)]
        pieces = [Piece(toss, Path.still(pose), self.time) for toss, pose in zip(tosses, poses, strict=True)]
        self.stage.pieces += pieces
        yield from self._land(pieces)
        yield from self._withdraw()

    def carry_back(self, which: int = -1, to: int | None = None, *, away: float | None = 1, rest: float = 0.3) -> Act:
        """A hand takes a die out of view for `away` seconds, if any, and sets it down. It may then show `to`.

        The hand stays on it for `rest` seconds.
        """
        old = self.stage.pieces[which]
        grip = self._forward * self._rng.uniform(25, FINGERTIPS + 10)
        yield from self._reach(old.place - grip)
        yield from self.wait(0.15)
        self._pick_up([old])
        if away is not None:
            yield from self._withdraw()
            yield from self.wait(away)
        toss = replace(old.toss, value=to or old.toss.value, at=None, turn=None)
        pose = resting(toss, self._clear_place(old.place, 50), self._rng)
        piece = Piece(toss, Path.still(pose), self.time, [(self.time, "set down")])
        self._hand().holds = {piece: grip + UP * (pose.place[2] - HAND_HEIGHT) * 0.8}
        yield from self._reach(pose.place - grip, 0.5)
        self._hand().holds = {}
        self.stage.pieces.append(piece)
        yield from self.wait(rest)
        yield from self._withdraw()

    def knock(self, toss: Toss, which: int = -1, to: int | None = None) -> Act:
        """Throw a die into an old one, which rolls over to show `to`, or else slides. This is staged, not physics."""
        old = self.stage.pieces[which]
        (path,) = Replay(self._rig.tray).roll([Launch(toss.kind)], [], self._rng)
        path, hit = showing(path, toss), old.place + unit(path.places[0] - old.place) * 20
        ahead = self._clear_place(old.place, 14 if to is None else 35, ignoring=old)
        rest = Placement(
            self._clear_place(hit, 30, taken=ahead) * (1, 1, 0) + UP * path.end.place[2], path.end.rotation
        )
        first, last = path.rotations[:20], path.last(0.3)
        coming = Path(np.linspace(path.places[0] + (0, 20, 0), hit, len(first)), first)
        going = Path(glide(Placement(hit, LEVEL), rest, last.seconds).places, last.rotations)
        self._move(old, self._shift(old, ahead, to), "knocked", delay=coming.seconds)
        self.stage.pieces.append(piece := Piece(toss, coming.then(going), self.time))
        yield from self._land([piece])

    def nudge(self, which: int = -1, to: int | None = None, *, far: bool = False, rest: float = 0) -> Act:
        """A finger pushes a die along, or tips it over to show `to`, and stays for `rest` seconds."""
        old = self.stage.pieces[which]
        ahead = self._clear_place(old.place, 55 if far else 13, ignoring=old)
        grip = self._forward * (FINGERTIPS + self._rng.uniform(-5, 20))
        yield from self._reach(old.place - grip)
        self._move(old, self._shift(old, ahead, to), "pushed" if to in (None, old.toss.value) else "tipped")
        yield from self._reach(ahead - grip, old.path.seconds)
        yield from self.wait(rest)
        yield from self._withdraw()

    def clear(self) -> Act:
        """A hand gathers every die."""
        yield from self._gather()
        yield from self._withdraw()

    # Everything else

    def hover(self, rest: float = 0, *, shadow_only: bool = False) -> Act:
        """A hand, or just its shadow, crosses the tray, and stops over the last die for `rest` seconds."""
        over = self.stage.pieces[-1].place + self._rng.normal(0, 10, 3) if self.stage.pieces else UP
        self._hand().shadow_only = shadow_only
        yield from self._reach(over)
        yield from self.wait(rest)
        yield from self._reach(np.array([self._room[0], 0, 0]), 0.3)
        yield from self._withdraw()

    def flicker(self, seconds: float = 1) -> Act:
        level = self._sensor.light
        shares = np.random.default_rng(self._rng.integers(2**31))
        for image in self.wait(seconds):
            self._sensor.light = level * shares.uniform(0.55, 1.25)
            yield image
        yield from self.light(level)

    def light(self, level: float) -> Act:
        """Set the light, from 0 for darkness through 1 for the usual."""
        self._sensor.light = level
        return self._one_frame()

    def hunt(self, seconds: float = 0.8) -> Act:
        """The camera loses its focus and finds it again."""
        start = self.time
        for image in self.wait(seconds):
            self._sensor.defocus = 12 * np.sin((self.time - start) / seconds * np.pi)
            yield image
        self._sensor.defocus = 0

    def bump(self) -> Act:
        """The picture shakes and ends up a little shifted, and every die with room to slide does."""
        view, axis, start = self.stage.view, self._rng.normal(0, 1, 3), self.time
        for piece in self.stage.pieces:
            end = Placement(piece.place + self._rng.normal(0, 1.5, 3) * (1, 1, 0), piece.path.end.rotation)
            if np.allclose(self._clear_place(end.place, ignoring=piece), end.place):
                self._move(piece, glide(piece.path.end, end, 0.2), "shifted")
        while (share := (self.time - start) / 0.3) < 1:
            self.stage.look_from(view.turned(axis, 0.4 + (1 - share) * np.cos(share * 20)))
            yield self.stage.draw(self.time)
        self.stage.look_from(view.turned(axis, 0.4))

    def twist(self, degrees: float = 4) -> Act:
        """The camera is knocked round its own axis, from one frame to the next."""
        self.stage.look_from(self.stage.view.turned(UP, degrees))
        return self._one_frame()

    def _one_frame(self) -> Act:
        yield self.stage.draw(self.time)

    def _launches(self, tosses: Sequence[Toss], place: Array) -> list[Launch]:
        aim = unit(self._rng.uniform(-0.6, 0.6, 3) * (*self._room, 0) - place * (1, 1, 0)) * self._rng.uniform(250, 650)
        middle = np.clip(place[:2], 26 * np.array([1, 0]) - self._room, self._room - 26)
        spots = (np.append(middle, place[2] + 28 * (n // 5)) + CLUSTER[n % 5] for n in range(len(tosses)))
        return [Launch(toss.kind, at, aim + self._rng.normal(0, 40, 3)) for toss, at in zip(tosses, spots, strict=True)]

    def _release(self, tosses: Sequence[Toss], launches: Sequence[Launch]) -> list[Piece]:
        old = list(self.stage.pieces)
        paths = self._physics.roll(launches, [(piece.kind, piece.path.end) for piece in old], self._rng)
        for piece, path in zip(old, paths[len(tosses) :], strict=True):
            if path.seconds:
                self._move(piece, path, "knocked")
        for toss, launch, path in zip(tosses, launches, paths, strict=False):
            path = showing(path, toss)
            if launch.place is not None and not self.stage.hand:  # from out of view
                way_in = np.linspace(launch.place - launch.velocity * (0.15, 0.15, 0), launch.place, 8)
                path = Path(way_in, path.rotations[:8][::-1]).then(path)
            if toss.at or toss.turn is not None or toss.lie != "flat":
                path = path.steered(self._directed(toss, resting(toss, path.end.place, self._rng)))
            self.stage.pieces.append(Piece(toss, path, self.time + launch.delay))
        return self.stage.pieces[len(old) :]

    def _directed(self, toss: Toss, pose: Placement) -> Placement:
        if toss.lie == "stacked":
            return Placement(self.stage.pieces[-1].place * (1, 1, 2) + (4, -4, pose.place[2]), pose.rotation)
        if toss.at:
            return Placement(
                self.stage.view.place_at(np.multiply(toss.at, self._rig.size), pose.place[2]), pose.rotation
            )
        return pose

    def _let_go(
        self, tosses: Sequence[Toss], launches: Sequence[Launch], over: bool = False, end: Placement | None = None
    ) -> Act:
        self._hand().holds = {}
        pieces = self._release(tosses, launches)
        if end:
            pieces[0].path = pieces[0].path.steered(end)
        self._head_for(pieces[0].place if over else self._out_of_view(), 0.35, then_away=over)
        yield from self._land(pieces)
        yield from self._withdraw()

    def _land(self, pieces: Sequence[Piece]) -> Act:
        yield from self.wait(max(piece.stops for piece in pieces) + self._rig.shutter - self.time)
        self.landing = Landing(tuple(pieces), tuple(piece.toss for piece in pieces), self._frame)
        yield from self._one_frame()
        yield from self.wait(max(piece.stops for piece in self.stage.pieces) - self.time)

    def _move(self, piece: Piece, path: Path, how: str, delay: float = 0) -> None:
        piece.path = glide(piece.path.end, piece.path.end, delay).then(path) if delay else path
        piece.start = self.time
        piece.moves.append((piece.stops, how))

    def _shift(self, piece: Piece, place: Array, to: int | None) -> Path:
        """Slide with a slight turn, or roll over to show `to`."""
        slid = Placement(place, rotation_about(UP, self._rng.normal(0, 12)) @ piece.path.end.rotation)
        rolled = resting(replace(piece.asked, value=to, turn=None, lie="flat"), place, self._rng)
        return glide(piece.path.end, slid if to is None else rolled, 0.3)

    def _clear_place(
        self, near: Array, away: float = 0, ignoring: Piece | None = None, taken: Array = UP * 0 + 1e3
    ) -> Array:
        others = [taken, *(piece.place for piece in self.stage.pieces if piece is not ignoring)]
        return clear_place(near, others, self._room, self._rng, away)

    def _within(self, place: Array) -> Array:
        return np.append(np.clip(place[:2], -self._room, self._room), HAND_HEIGHT)

    @property
    def _forward(self) -> Array:
        """The way that the fingers point."""
        return rotation_about(UP, self._player[1])[:, 1]

    def _out_of_view(self) -> Array:
        return UP * HAND_HEIGHT - self._forward * (self._rig.distance * self._rig.size[0] / self._rig.focal / 2 + 170)

    def _hand(self) -> Hand:
        if not self.stage.hand:
            self.stage.hand = Hand(*self._player, Path.still(Placement(self._out_of_view(), LEVEL)), self.time)
        return self.stage.hand

    def _head_for(self, place: Array, seconds: float, then_away: bool = False) -> None:
        hand, end = self._hand(), Placement(np.append(place[:2], HAND_HEIGHT), LEVEL)
        hand.path, hand.start = glide(hand.path.at(self.time - hand.start), end, seconds), self.time
        if then_away:
            hand.path = hand.path.then(glide(end, Placement(self._out_of_view(), LEVEL), 2 * seconds))

    def _reach(self, place: Array, seconds: float = 0.4, open_palm: Sequence[Toss] = ()) -> Act:
        if open_palm:
            poses = (resting(Toss(toss.kind), UP, self._rng) for toss in open_palm)
            dice = (Piece(toss, Path.still(pose), self.time) for toss, pose in zip(open_palm, poses, strict=True))
            self._hand().holds = {die: CLUSTER[n % 5] * 0.85 + UP * (9 + 15 * (n // 5)) for n, die in enumerate(dice)}
        self._head_for(place, seconds)
        yield from self.wait(seconds)

    def _pick_up(self, pieces: Sequence[Piece]) -> None:
        """They may show between the fingers."""
        hand = self._hand()
        hand.holds |= {piece: (piece.place - hand.palm(self.time)) * (1, 1, 0.8) for piece in pieces}
        self.stage.pieces[:] = [piece for piece in self.stage.pieces if piece not in pieces]

    def _gather(self) -> Act:
        while pieces := self.stage.pieces:
            palm = pieces[0].place - self._forward * 15
            yield from self._reach(palm, 0.2 if self.stage.hand else 0.35)
            self._pick_up([piece for piece in pieces if np.linalg.norm(piece.place - palm) < GRASP])

    def _withdraw(self) -> Act:
        hand = self._hand()
        if np.linalg.norm(hand.path.end.place - self._out_of_view()) > 1:
            self._head_for(self._out_of_view(), 0.35)
        yield from self.wait(hand.start + hand.path.seconds - self.time)
        self.stage.hand = None
