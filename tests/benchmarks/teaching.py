"""Measures teaching from one photo a face, and what 30 taught dice cost the others.

Real photos are used where DICETOWER_PHOTOS is set.
"""

import json
import os
import tempfile
import time
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from engine.kinds import Colour, Kind
from tests import odd_dice
from tests.pictures import spread
from tests.teaching import altered, at_a_slant, faces_of, scored, teach
from vision.fixed_camera import FixedCamera
from vision.photos import load_photo
from vision.reader import Reader
from vision.render import plain_die
from vision.taught import load_taught

COLOURS = list(Colour)
KINDS = ("d4", "d6", "d8", "d10", "d12", "d20")


def row(title, score):
    print(
        f"| {title} | " + " | ".join(str(score[key]) for key in ("dice", "right", "accepted", "silent", "named")) + " |"
    )


def taught_alone(kind, faces, trials, fixed=False):
    with tempfile.TemporaryDirectory() as folder:
        teach(Path(folder), "die", kind, faces)
        reader = Reader(load_taught(Path(folder)))
        return scored(FixedCamera(reader) if fixed else reader, trials)


def drawn_dice():
    yield from (("made-up script", kind, odd_dice.runic(kind, COLOURS[n], n)) for n, kind in enumerate(KINDS))
    yield from (
        ("unknown shape", kind, odd_dice.odd_shaped(kind, COLOURS[n + 6], n)) for n, kind in enumerate(("d4", "d12"))
    )
    yield "logo for a six", "d6", odd_dice.with_logo("white")


def labelled(folder):
    return [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]


def real_dice(photos):
    """Each die of the check set that has a photo of every face."""
    dice = defaultdict(list)
    for line in labelled(photos / "check"):
        if line["set"] == "burks" and len(line["dice"]) == 1:
            dice[line["dice"][0]["kind"]].append(
                (line["dice"][0]["value"], load_photo(photos / "check" / line["file"]))
            )
    return dice


def scattered_dice(photos):
    """Dice with photos of only a few faces, on several tables and held at a slant. Six choices of each."""
    dice = defaultdict(lambda: defaultdict(list))
    for line in labelled(photos / "check"):
        if line["set"] == "lurig" and line["view"] != "oblique":
            dice[line["dice"][0]["kind"]][line["dice"][0]["value"]].append(photos / "check" / line["file"])
    for (kind, files), choice in product(dice.items(), range(6)):
        yield kind, [(value, load_photo(each[choice * len(each) // 6])) for value, each in files.items()]


def measure_real(photos, rng):
    scores = defaultdict(Counter)
    for kind, faces in real_dice(photos).items():
        # Each face is taught under its neighbour's value, so that the general reader is no help.
        faces = [(faces[index - 1][0], image) for index, (_, image) in enumerate(faces)]
        copies = ((altered(image, rng), (kind, value)) for value, image in faces * 2)
        scores["real, values swapped, altered copies"] += taught_alone(kind, faces, copies)
    for kind, faces in scattered_dice(photos):
        faces = [(value % len(Kind(kind).faces) + 1, image) for value, image in faces]
        copies = ((altered(image, rng), (kind, value)) for value, image in faces * 5)
        scores["real, some faces, values swapped, altered copies"] += taught_alone(kind, faces, copies)
    bar = photos / "teach"
    faces = [(value, load_photo(bar / f"bar-d4/faces/{value}.jpg")) for value in range(1, 5)]
    others = ((load_photo(bar / line["file"]), ("d4", line["dice"][0]["value"])) for line in labelled(bar))
    scores["real, bar-shaped d4, other photos"] = taught_alone("d4", faces, others)
    for title, score in scores.items():
        row(title, score)


def measure_drawn(rng):
    """Each way of picturing a die is tried 20 times on each."""
    ways = {
        "lone photos at 35 to 60 degrees": lambda design, value: at_a_slant(design, value, rng.uniform(35, 60), rng),
        "thrown afresh": lambda design, value: odd_dice.thrown(design, value, rng),
        "fixed camera at 35 degrees": lambda design, value: at_a_slant(design, value, 35, rng),
    }
    dice = [(title, kind, design, faces_of(design)) for title, kind, design in drawn_dice()]
    for way, picture in ways.items():
        scores = defaultdict(Counter)
        for title, kind, design, faces in dice if way == "thrown afresh" else dice[: len(KINDS)]:
            values = [faces[index][0] for index in rng.integers(len(faces), size=20)]
            trials = ((picture(design, value), (kind, value)) for value in values)
            scores[title] += taught_alone(kind, faces, trials, fixed=way.startswith("fixed"))
        for title, score in scores.items():
            row(f"drawn, {title}, {way}", score)


def cpu_ms(readers, frame):
    times = np.zeros((15, len(readers)))
    for turn, place in np.ndindex(times.shape):
        start = time.process_time()
        readers[place].read(frame)
        times[turn, place] = time.process_time() - start
    return np.median(times, axis=0) * 1000


def measure_untaught(photos, folder):
    designs = []
    for number in range(30):
        kind, colour = KINDS[number % 6], COLOURS[number % 11]
        designs.append(
            odd_dice.runic(kind, colour, number) if number % 4 else plain_die(Kind(kind), colour, seed=number + 50)
        )
        teach(folder, f"die {number}", kind, faces_of(designs[-1]))
    readers = {"none": Reader(), "30": Reader(load_taught(folder))}
    lines = [line for line in labelled(photos / "check") if len(line["dice"]) == 1] if photos else []
    for title, reader in readers.items() if lines else ():
        truths = [(line["dice"][0]["kind"], line["dice"][0]["value"]) for line in lines]
        trials = zip((load_photo(photos / "check" / line["file"]) for line in lines), truths, strict=True)
        row(f"real, untaught, with {title} taught", scored(reader, trials))
    frames = {
        "six untaught dice": spread([(kind, 3) for kind in KINDS]),
        "one untaught die": spread([("d12", 7)], across=1),
        "one taught die": cv2.copyMakeBorder(
            odd_dice.photo_of(designs[10], 3), 210, 210, 280, 280, cv2.BORDER_REPLICATE
        ),
    }
    for title, frame in frames.items():
        without, taught = cpu_ms(list(readers.values()), frame)
        print(f"{title}: {without:.1f} ms, or {taught:.1f} ms with 30 taught ({taught / without - 1:+.0%})")


def main():
    photos = Path(os.environ["DICETOWER_PHOTOS"]) if os.environ.get("DICETOWER_PHOTOS") else None
    print("| | dice | right | accepted | silent | taken for a taught die |")
    if photos:
        measure_real(photos, np.random.default_rng(0))
    measure_drawn(np.random.default_rng(0))
    with tempfile.TemporaryDirectory() as folder:
        measure_untaught(photos, Path(folder))


if __name__ == "__main__":
    main()
