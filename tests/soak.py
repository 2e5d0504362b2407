"""Throws dice in MuJoCo, films them through all sorts of cameras, and scores the tower's own pipeline.

python -m tests.soak                         10,000 throws
python -m tests.soak --throws 500 --seed 40  a part of them: each seed is one sitting, the same every time
"""

import argparse
import math
import random
import sys
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain

import cv2
import numpy as np

from engine.kinds import Colour, Kind
from firmware.cameras.simulated import Toss
from firmware.cameras.simulated.play import Play
from firmware.cameras.simulated.rig import TOWER, PinholeCamera, Rig
from tests.vision.tracking.watching import pipeline
from vision.geometry.level import ANY_FIXED_CAMERA, PRINTED_TOWER

THROWS_A_SITTING = 25
FELTS = [(58, 84, 30), (20, 18, 18), (40, 30, 110), (110, 60, 30), (150, 175, 190)]
CUPS = [(30, 40, 70), (160, 60, 30), (25, 25, 25), (215, 220, 220), (40, 30, 170)]
PLAIN_TRAY = (190, 140)
RATES = [5, 10, 15, 15, 20, 25, 30, 30, 30, 60]
AGAIN = {"scoop": 2, "again": 1.5, "same spot": 0.6, "gently": 0.5, "cut": 0.4, "swap": 0.2}
MOST_LYING = 6
MOST_ASKS = MOST_PHANTOMS = 0.01
MOST_GROWTH_MB = 20
MISCOUNTS = ("missed", "doubled", "split", "wrong")
FAULTS = (*MISCOUNTS, "misread")
"""A misread die is one that the reader, given the last frame, is wrong about too."""


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    notes: list = field(default_factory=list)

    def note(self, name, story):
        self.counts[name] += 1
        self.notes.append(f"{name}: {story}")

    @property
    def miscounts(self):
        return [note for note in self.notes if note.startswith(MISCOUNTS)]


def random_rig(chance):
    if chance.random() < 0.35:
        return replace(TOWER, fps=chance.choice([15, 30, 30]), dropped=chance.choice([0, 0.1]))
    fps = chance.choice(RATES)
    rig = Rig(
        PLAIN_TRAY,
        rim=15,
        tower=False,
        distance=chance.uniform(280, 450),
        tilt=chance.uniform(0, 45),
        bearing=chance.choice([0, 180]) + chance.uniform(-15, 15),
        fps=fps,
        shutter=min(chance.uniform(0.005, 0.03), 1 / fps),
        dropped=chance.choice([0, 0, 0.15]) * (fps > 10),
        auto_exposure=chance.random() < 0.6,
        pumping=chance.choice([0, 0, 0.12]),
        shadows=chance.choice([0.4, 0.8]),
    )
    corners = np.array([(x * PLAIN_TRAY[0], y * PLAIN_TRAY[1], 20) for x in (-0.5, 0.5) for y in (-0.5, 0.5)])
    half = np.array(rig.size) / 2
    return replace(rig, focal=rig.focal / (np.abs(PinholeCamera.of(rig).project(corners) - half) / half).max())


@cache
def mujoco(tower):
    from hardware.design import Design
    from hardware.droptest.physics import Mujoco
    from hardware.droptest.world import Materials, World

    if tower:
        return Mujoco(World(Design(), Materials()), TOWER.tray, Design().floor)
    return Mujoco(World(PLAIN_TRAY, Materials()), PLAIN_TRAY)


class Sitting:
    """One tray, one camera and a few dice, played with at random. Each act is scored as it ends."""

    mischief = 1
    """How much more often than usual the rare things happen."""
    staged_knocks = cups = carried_back = stalls = 0
    """How often these happen, as weights among the acts. `stalls` is a share of the throws."""

    def __init__(self, seed, tally, physics=mujoco):
        self._seed, self._tally, self._random = seed, tally, random.Random(seed)
        self.rig = random_rig(self._random)
        self._pipeline = pipeline(PRINTED_TOWER if self.rig.tower else ANY_FIXED_CAMERA)
        self.play = Play(seed, FELTS[seed % len(FELTS)], self.rig, physics and physics(self.rig.tower))
        self.never_thrown = []
        dice = self._random.choice([1, 4, 4])  # a bag of one is all twins
        self._bag = [
            Toss(self._random.choice(list(Kind)), colour=self._random.choice(list(Colour))) for _ in range(dice)
        ]
        self._story, self._stall = [], (0, 0)

    def run(self, throws):
        laying = self.play.lay(*self._some(0, 2))
        self.never_thrown = list(self.play.stage.pieces)
        self._quietly("start", laying)
        for _ in range(throws):
            while self._random.random() < 0.2 * self.mischief**0.7:
                self._disturb()
            self._throw()

    def _some(self, least, most):
        return self._random.choices(self._bag, k=self._random.randint(least, most))

    def _disturb(self):
        play, chance = self.play, self._random
        acts = {
            "hand": lambda: play.hover(chance.choice([0, 0, 0.5, 2.5])),
            "shadow": lambda: play.hover(chance.choice([0, 0.5]), shadow_only=True),
            "flicker": lambda: play.flicker(0.4),
            "light": lambda: play.light(chance.uniform(0.55, 1.15)),
            "hunt": play.hunt,
            "bump": play.bump,
            "twist": lambda: play.twist(chance.uniform(2, 6) * chance.choice([-1, 1]) - self._twisted()),
        }
        weights = [1] * len(acts)
        if play.lying:
            which = chance.randrange(len(play.lying))
            other = self._other_face(play.lying[which])
            acts["nudge"] = lambda: play.nudge(which, far=chance.random() < 0.3, rest=chance.choice([0, 0, 0.3, 1]))
            acts["tip"] = lambda: play.nudge(which, other)
            acts["slide"] = lambda: play.slide(chance.uniform(0.3, 1.2))
            acts["carry"] = lambda: play.carry_back(
                which,
                chance.choice([None, None, other]),
                away=chance.choice([None, 0.3, 1]),
                rest=chance.uniform(0, 0.4),
            )
            weights += [4, 1, 1, self.carried_back]
        (name,) = chance.choices(list(acts), weights)
        self._quietly(name, acts[name]())

    def _other_face(self, toss):
        return self._random.choice([face for face in toss.kind.faces if face != toss.value])

    def _next_slide(self, piece):
        """A die lies in the same place: at once with another face, or after an empty tray with any."""
        play, chance = self.play, self._random
        at, gap = tuple(play.stage.view.project(piece.place) / self.rig.size), chance.choice([0, 0.3, 0.6])
        value = piece.toss.value if gap and chance.random() < 0.7 else self._other_face(piece.toss)
        if gap:
            yield from chain(play.vanish(), play.wait(gap))
        yield from play.cut_to(Toss(piece.kind, value, piece.asked.colour, at, turn=chance.choice([20, 20, None])))

    def _twisted(self):
        turn = self.play.stage.view.rotation @ PinholeCamera.of(self.rig).rotation.T
        return math.degrees(math.atan2(turn[1, 0], turn[0, 0]))

    def _throw(self):
        play, chance = self.play, self._random
        dice = self._some(1, 5 if chance.random() < 0.1 else 2)
        ways = {"plain": 14 if self.rig.tower else 5, "apart": 1, "spin": 0.7, "by hand": 1 if self.rig.tower else 4}
        if play.lying:
            ways |= {way: share * self.mischief for way, share in AGAIN.items()}
            ways["knock"] = self.staged_knocks * (len(play.lying) < MOST_LYING)
        else:
            ways["cup"] = self.cups * (len(dice) <= 3)
        if len(play.lying) > 1:
            del ways["same spot"]  # that path is steered, so it could end inside another die
        (way,) = chance.choices(list(ways), list(ways.values()))
        is_fresh = way in ("plain", "apart", "spin", "by hand")
        if (
            is_fresh
            and play.lying
            and (len(play.lying) + len(dice) > MOST_LYING or chance.random() < 0.6 / self.mischief**0.5)
        ):
            act = chance.choice(["clear", "vanish"])
            self._quietly(act, getattr(play, act)())
        which = chance.randrange(len(play.lying) or 1)
        acts = {
            "plain": lambda: play.throw(*dice),
            "apart": lambda: play.throw(*dice, apart=chance.uniform(0.1, 0.6)),
            "spin": lambda: play.throw(*dice, spin=6 if chance.random() < 0.05 else chance.uniform(0.2, 1.5)),
            "by hand": lambda: play.throw_by_hand(
                *dice, hold=chance.choice([0] * 6 + [0.4] * 5 + [2.5]), shake=chance.choice([0, 0.4]), over=over
            ),
            "scoop": lambda: play.scoop_and_throw(chance.uniform(0, 0.5), over=over),
            "again": lambda: play.throw_again(which),
            "same spot": lambda: play.throw_again(which, play.lying[which].value, same_spot=True),
            "gently": lambda: play.throw_again(which, gently=True),
            "cup": lambda: play.throw_from_cup(*dice, colour=chance.choice(CUPS)),
            "cut": lambda: play.cut_to(*dice),
            "swap": lambda: self._next_slide(play.stage.pieces[which]),
            "knock": lambda: play.knock(dice[0], which, chance.choice([None, self._other_face(play.lying[which])])),
        }
        over = chance.random() < 0.3
        count = len(play.lying) if way == "scoop" else len(dice) if is_fresh or way in ("cut", "cup") else 1
        before = {piece: len(piece.moves) for piece in play.stage.pieces}
        (wanted,) = chance.choices([count, None, count + 1], [85, 10, 5])
        is_stalled = self.stalls and chance.random() < self.stalls
        act = self._stalled(acts[way](), chance.uniform(0, 0.8)) if is_stalled else acts[way]()
        throws = self._watch(f"{way}, stalled" if is_stalled else way, act, wanted, patience=1.8)
        knocked = any(len(piece.moves) > moves for piece, moves in before.items())
        self._score(throws, clean=not (knocked or is_stalled or way == "gently"))

    def _stalled(self, act, after):
        """The stream stops so many seconds into the act, and comes back 2 s later."""
        start = self.play.time + after
        self._stall = start, start + 2
        yield from act
        yield from self.play.wait(start + 2.1 - self.play.time)

    def _score(self, throws, clean):
        tally, landing = self._tally, self.play.landing
        truth = Counter((toss.kind, toss.value) for toss in landing.tosses)
        dice = [(die, throw.image) for throw in throws for die in throw.dice]
        unsure = [(die, image) for die, image in dice if not die.sure]
        tally.counts.update({"throws": 1, "dice": truth.total(), "clean": clean})
        story = self._tell(throws, f"threw {' '.join(f'{kind}={value}' for kind, value in truth.elements())}, ")
        wrong = Counter((die.kind, die.value) for die, _ in dice if die.sure) - truth
        if len(dice) < truth.total():
            tally.note("missed", story)
        elif len(dice) - len(unsure) > truth.total():
            tally.note("doubled", story)
        elif wrong:
            on_thrown = [die for die, _ in dice if self.piece_at(die.box) in landing.pieces]
            alone = self._read_at(self._last.image, [die.box for die in on_thrown])
            tally.note("wrong" if wrong - Counter((die.kind, die.value) for die in alone) else "misread", story)
        elif len(dice) > truth.total():
            tally.note("phantom asks" if clean else "asks on knocks", story)
        elif len(throws) > 1:
            tally.note("split", story)
        elif any(die.sure for each, image in unsure for die in self._read_at(image, [each.box])):
            tally.note("tracking asks" if clean else "asks on knocks", story)
        elif unsure:
            tally.counts["reader asks"] += 1

    def _read_at(self, image, boxes):
        """What the reader alone makes of these dice, knowing what it knew of the level when they landed."""
        return self._pipeline.reader.read_at(image, boxes, self._pipeline.fixed.level_at_throw)

    def piece_at(self, box):
        stage = self.play.stage
        gaps = {
            each: math.dist(stage.view.project(each.pose(self.play.time).place), box.centre) for each in stage.pieces
        }
        reach = 0.6 * box.size * (box.size < 45 * self.rig.focal / self.rig.distance)
        return min((each for each in gaps if gaps[each] < reach), key=gaps.get, default=None)

    def _quietly(self, name, act):
        """A table that waits for one die is the quickest to count what it should not."""
        self._tally.counts["disturbances"] += 1
        throws = self._watch(name, act, wanted=1, patience=0.1 if name in ("clear", "vanish") else 0.5)
        if any(die.sure for throw in throws for die in throw.dice):
            self._tally.note("doubled", self._tell(throws))
        elif name == "carry":
            self._tally.counts["carried back and offered" if throws else "carried back and passed over"] += 1
        elif name == "tip":
            self._tally.counts["tips asked about" if throws else "tips passed over"] += 1
        elif throws:
            self._tally.note("phantom asks", self._tell(throws))

    def _watch(self, name, act, wanted, patience):
        self._story.append(name)
        throws = self._see(act, wanted)
        end = self.play.time + patience
        while not throws and self.play.time < end:
            throws += self._see(self.play.wait(1e-3), wanted)
        return throws + self._see(self.play.wait(0.2), 1)

    def _see(self, act, wanted):
        throws = []
        for frame in self.play.film(act):
            if self._stall[0] < frame.time < self._stall[1]:
                self._pipeline.restart()
                continue
            throws += filter(None, [self._pipeline.see(frame, wanted)])
            self._last = frame
        return throws

    def _tell(self, throws, truth=""):
        got = " | ".join(" ".join(map(_words, each.dice)) for each in throws)
        camera = f"{'tower' if self.rig.tower else f'tilt {self.rig.tilt:.0f}'}, {self.rig.fps} fps"
        return f"seed {self._seed} ({camera}), act {len(self._story)} ({', '.join(self._story[-2:])}): {truth}got {got}"


def _words(die):
    return f"{die.kind}={die.doubt or die.value} ({die.confidence:.2f})"


def peak_megabytes():
    import resource  # Windows has none, and the tests import this file.

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def parser(description, throws, seed):
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--throws", type=int, default=throws)
    options.add_argument("--seed", type=int, default=seed, help="the first sitting's")
    return options


def soak(options, sitting=Sitting):
    """Gives whether it passed."""
    cv2.setNumThreads(1)
    tally, memory = Tally(), []
    for seed, done in enumerate(range(0, options.throws, THROWS_A_SITTING), options.seed):
        sitting(seed, tally).run(min(THROWS_A_SITTING, options.throws - done))
        memory.append(peak_megabytes())
        figures = ", ".join(f"{name} {tally.counts[name]}" for name in dict.fromkeys([*tally.counts, *FAULTS]))
        print(*tally.notes, f"to seed {seed}: {figures}, peak {memory[-1]:.0f} MB", sep="\n", flush=True)
        tally.notes.clear()
    counts, growth = tally.counts, memory[-1] - memory[len(memory) // 2]
    asks = counts["tracking asks"] / max(counts["clean"], 1)
    phantoms = counts["phantom asks"] / (counts["clean"] + counts["disturbances"])
    print(f"tracking asks on {asks:.2%} of clean throws; phantom asks on {phantoms:.2%} of those and disturbances")
    print(f"memory grew {growth:.0f} MB in the second half")
    is_exact = not any(counts[name] for name in FAULTS)
    return is_exact and asks < MOST_ASKS and phantoms < MOST_PHANTOMS and growth <= MOST_GROWTH_MB


if __name__ == "__main__":
    sys.exit(not soak(parser(__doc__, 10_000, 0).parse_args()))
