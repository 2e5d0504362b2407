"""A face remembered with one press: `python -m tests.benchmarks.logos`.

Drawn logos show how often it is recognised. The real photos in DICETOWER_PHOTOS have none, so they show the harm that
it can do: every die in them that the reader doubts is remembered too, as if someone pressed the button each time.
"""

import json
import math
import os
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from engine.kinds import Kind
from firmware.activities.teach.tutor import template_of
from firmware.table.reading import as_read
from tests import odd_dice
from tests.teaching import scored
from vision.die import Box
from vision.photos import load_photo
from vision.reader import Reader
from vision.taught import Gallery, TaughtError, load_taught
from vision.taught.logos import with_logo

COLOURS = ("red", "blue", "white", "black", "green", "purple", "yellow", "orange")


def remember(folder, image, die, value):
    gallery = Gallery(folder)
    rolled = replace(as_read(die, image, gallery), kind=Kind.D6, value=value)
    with suppress(TaughtError):  # the tower too refuses a picture whose top face is not clear
        gallery.put(with_logo(gallery.dice(), Kind.D6, die.colour, template_of(Reader(), rolled, rolled.picture)))


def drawn(folder):
    rng, reader, scores = np.random.default_rng(7), Reader(load_taught(folder)), {}
    designs = [odd_dice.with_logo(colour, seed) for seed, colour in enumerate(COLOURS, 20)]
    logos = [(odd_dice.thrown(design, 6, rng), (Kind.D6, 6)) for design in designs for _ in range(15)]
    pips = [(odd_dice.thrown(design, v, rng), (Kind.D6, v)) for design in designs for v in (1, 2, 3, 4, 5) * 2]
    scores["logos before"], scores["pips before"] = scored(reader, logos), scored(reader, pips)
    for design in designs:
        for die in Reader().read(image := odd_dice.thrown(design, 6, rng))[:1]:
            remember(folder, image, die, 6)
    return scores | {"logos after": scored(reader, logos), "pips after": scored(reader, pips)}


def labelled(reader, photos):
    for image, labels in photos:
        for die in reader.read(image):
            under = [each for each in labels if math.dist(Box(*each["box"]).centre, die.box.centre) < die.box.size / 2]
            if under:
                yield image, die, under[0]["value"]


def real(folder, root):
    def photos(part):
        rows = map(json.loads, (root / part / "labels.jsonl").read_text().splitlines())
        return [(load_photo(root / part / row["file"]), row["dice"]) for row in rows if row["set"] == "byler"]

    def score():
        found = labelled(Reader(load_taught(folder)), others)
        return Counter("asked" if not die.sure else "accepted" if die.value == v else "silent" for _, die, v in found)

    first, others = photos("train"), photos("check")
    before = score()
    doubted = [each for each in labelled(Reader(), first) if each[1].doubt == "unreadable"]
    for each in doubted:
        remember(folder, *each)
    return {"real before": before, f"real after {len(doubted)} presses": score()}


def main():
    with TemporaryDirectory() as home:
        results = drawn(Path(home) / "drawn")
        if photos := os.environ.get("DICETOWER_PHOTOS"):
            results |= real(Path(home) / "real", Path(photos))
    for name, counts in results.items():
        print(name, dict(counts))


if __name__ == "__main__":
    main()
