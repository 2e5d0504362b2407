"""How soon a throw is reported, and what watching a tray costs. Times are CPU time on one core.

python -m tests.benchmarks.tracker
"""

import time
from collections import Counter
from dataclasses import replace
from itertools import cycle, islice
from statistics import mean, median

import cv2

from engine.kinds import Kind
from firmware.cameras.simulated import Toss
from firmware.cameras.simulated.play import Play
from firmware.cameras.simulated.rig import TOWER
from tests.benchmarks.peers import pip_counter
from tests.vision.tracking.watching import pipeline
from vision.geometry.level import PRINTED_TOWER
from vision.tracking import Frame

THROWS = 30
STILL_SECONDS = 10
SIZES = [(640, 480), (1640, 1232), (3840, 2160)]
WHOLE_SENSOR = replace(TOWER, size=(1640, 1232), focal=TOWER.focal * 2)


def timed(action, *arguments):
    start = time.process_time()
    return action(*arguments), 1000 * (time.process_time() - start)


def delay():
    """The wait is all the work from the frame in which the last die lies still to the one that gives the result."""
    play, tracker, search, kinds = Play(rig=WHOLE_SENSOR), pipeline(PRINTED_TOWER), pip_counter(), cycle(Kind)
    delays, costs, waits, searches = Counter(), [], [], []
    for _ in range(THROWS):
        throws = []
        for act in (play.clear(), play.wait(0.3), play.throw(*map(Toss, islice(kinds, 2))), play.wait(0.5)):
            for frame in play.film(act):
                throw, cost = timed(tracker.see, frame, 2)
                throws += [throw] if throw else []
                costs.append(cost)
        searches.append(timed(search, cv2.resize(frame.image, (960, 721), interpolation=cv2.INTER_AREA))[1])
        if throws and all(die.sure for die in throws[0].dice):
            delays[f"{throws[0].frame - play.landing.frame} frames"] += 1
            waits.append(sum(costs[play.landing.frame : throws[0].frame + 1]))
        else:
            delays["asked" if throws else "missed"] += 1
    print(f"from the last die's rest to the result, {THROWS} throws of two dice: {dict(sorted(delays.items()))}")
    wait, peer = median(waits), median(searches)
    print(f"that wait at 1640x1232: {wait:.1f} ms; a blob search at 960 px: {peer:.1f} ms; ratio {wait / peer:.2f}")
    print(f"in play: {mean(costs):.1f} ms a frame, slowest {max(costs):.0f} ms")


def still_tray(size, dice):
    play, tracker = Play(), pipeline(PRINTED_TOWER)
    play.lay(*[Toss(Kind.D12)] * dice)
    images = [cv2.resize(frame.image, size) for frame in play.film(play.wait(0.2))]
    frames = (Frame(image, number / 30) for number, image in zip(range(30 * STILL_SECONDS), cycle(images)))
    share = sum(timed(tracker.see, frame, None)[1] for frame in frames) / 1000 / STILL_SECONDS
    print(f"still tray, {size[0]}x{size[1]}, {dice} dice: {share:.1%} of a core")


def main():
    cv2.setNumThreads(1)
    delay()
    for size in SIZES:
        for dice in (1, 10):
            still_tray(size, dice)


if __name__ == "__main__":
    main()
