"""Plays the real clips in every order, looped, mirrored, turned, at half size and at 5 to 60 fps.

python -m tests.clips

Every throw must be exact. It needs DICETOWER_PHOTOS.
"""

import json
import os
import sys
from functools import cache
from itertools import permutations
from pathlib import Path

import cv2
import numpy as np

from firmware.cameras import open_camera
from tests.vision.tracking.watching import throws_in, words
from vision.tracking import Frame

FIVES = ("five-d6-1.mp4", "five-d6-2.mp4", "five-d6-3.mp4")
CARRIED = "camera-carried.avi"
VIEWS = {
    "half size": lambda image: image,
    "mirrored": lambda image: cv2.flip(image, 1),
    "turned left": lambda image: cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE),
    "upside down": lambda image: cv2.rotate(image, cv2.ROTATE_180),
    "dimmed": lambda image: cv2.convertScaleAbs(image, alpha=0.45),
}


def folder():
    return Path(os.environ["DICETOWER_PHOTOS"]) / "clips"


def decoded(name):
    return (frame.image for frame in open_camera(str(folder() / name), print).frames())


@cache
def halved(name):
    return [cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for image in decoded(name)]


def expected(names):
    lines = (folder() / "labels.jsonl").read_text().splitlines()
    throws = {label["file"]: label["throws"] for label in map(json.loads, lines)}
    return [" ".join(sorted("{kind}={value}".format(**die) for die in each)) for name in names for each in throws[name]]


def played(names, view="half size", fps=30, skip=0, wanted=5):
    """The clips, joined end to end. Other rates drop or repeat frames, as a video converter does."""
    if view == "full size":
        images = (image for name in names for image in decoded(name))
    else:
        images = (image for name in names for image in halved(name))
    return words(throws_in(_resampled(images, VIEWS.get(view, np.asarray), fps, skip), wanted))


def _resampled(images, view, fps, skip):
    shown = 0
    for number, image in enumerate(images):
        while skip + shown * 30 / fps < number + 1 - 1e-6:
            yield Frame(view(image), shown / fps)
            shown += 1


def cases():
    tour = [FIVES[number] for number in (0, 0, 1, 1, 2, 2, 0, 2, 1, 0)]  # every clip after every clip
    yield from ({"names": order, "wanted": None} for order in permutations(FIVES))
    yield from ({"names": [name] * 5} for name in FIVES)
    yield from ({"names": tour, "view": view} for view in [*VIEWS, "full size"])
    yield from ({"names": tour, "fps": fps} for fps in (7.5, 10, 12, 15, 20, 24, 60))
    yield from ({"names": tour, "fps": 5, "skip": skip} for skip in range(6))
    yield from ({"names": tour, "fps": 10, "view": view, "wanted": None} for view in VIEWS)
    yield from ({"names": [CARRIED], "view": view, "wanted": 1} for view in [*VIEWS, "full size"])
    yield from ({"names": [CARRIED], "view": "full size", "fps": fps, "wanted": 1} for fps in (5, 10, 15, 60))


def main():
    cv2.setNumThreads(1)
    failures = throws = 0
    for case in cases():
        truth, got = expected(case["names"]), played(**case)
        throws += len(truth)
        failures += got != truth
        order = " ".join(Path(name).stem.removeprefix("five-d6-") for name in case["names"])
        details = {key: value for key, value in case.items() if key != "names"}
        print("ok  " if got == truth else "FAIL", order, details, *([] if got == truth else [got]), flush=True)
    print(f"{failures} of {len(list(cases()))} videos failed; they hold {throws} throws")
    return failures


if __name__ == "__main__":
    sys.exit(bool(main()))
