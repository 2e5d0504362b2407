"""Measures learning from play: `python -m tests.benchmarks.dice_box [month|real|speed] [SEED]`.

The month is ray traced, and needs the training extras. The real photos are those in DICETOWER_PHOTOS.
"""

import os
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from engine.kinds import Colour, Kind
from tests import odd_dice
from tests.pictures import spread
from tests.teaching import Player, faces_of, shown_again, teach
from vision.detection.labels import Shape
from vision.fixed_camera import FixedCamera
from vision.photos import load_photo
from vision.reader import Reader
from vision.render import plain_die
from vision.scoring.labels import load_labels
from vision.scoring.marking import mark_photo
from vision.taught import Gallery, load_taught

DICE, EVENINGS, THROWS = 30, 4, 300
BLUE_SETS = (((0.55, 0.06, 0.02), (0.9, 0.9, 0.9)), ((0.3, 0.03, 0.01), (0.08, 0.55, 0.8)))
"""The body and the ink of each, in linear light: blue with white, and navy with gold."""


def evenings(seed, work=Path("build/training")):
    """Single throws of 30 dice. Six of them are two blue sets, each of a d8, a d12 and a d20."""
    from vision.training.renders import gather_fonts
    from vision.training.table_dice import TableDice

    table, blue = TableDice(gather_fonts(work), DICE, rng := np.random.default_rng([seed, 28]), (58, 84, 30)), []
    for colour, ink in BLUE_SETS:
        for shape in (Shape.D8, Shape.D12, Shape.D20):
            place = next(n for n, x in enumerate(table.dice) if x.specimen.shape is shape and not x.specimen.ornament)
            blue.append(table.dice.pop(place))
            body = table.stock.bodies[blue[-1].number]
            body["colour"] = body["accent"] = body["fleck"] = colour
            body["ink_colours"], body["printed"], body["metal"] = ink, 0, 0
    table.dice = [*blue, *table.dice][:DICE]
    for _ in range(EVENINGS):
        dice = rng.integers(DICE, size=THROWS).tolist()
        tops = [(die, int(rng.integers(len(table.dice[die].design.faces)))) for die in dice]
        yield list(table.throws(tops, table.any_light()))


def largest(dice):
    return max(dice, key=lambda die: die.box.size, default=None)


def verdict(die, kind, value):
    return "asked" if not (die and die.sure) else "accepted" if (die.kind, die.value) == (kind, value) else "silent"


def month(played, slips=0.0):
    """A name belongs to the die that it was given to most. `added` are silent readings that only the box made."""
    with TemporaryDirectory() as folder:
        player, plain, named = Player(Path(folder), slips, np.random.default_rng(0)), Reader(), []
        for number, throws in enumerate(played, 1):
            counts, asks = Counter(), Counter()
            for each in throws:
                die = largest(player.reader.read(each.picture, each.level))
                counts[said := player.judge(each.picture, die, each.kind, each.value) if die else "asked"] += 1
                asks[each.die] += said == "asked"
                if said == "silent" or number == len(played):
                    alone = verdict(largest(plain.read(each.picture, each.level)), each.kind, each.value)
                    counts["added"] += said == "silent" != alone
                    counts[f"{alone} with no box"] += number == len(played)
                named.append((number, each.die, die and die.name))
            print(f"evening {number}: {dict(sorted((+counts).items()))}; most asks: {asks.most_common(4)}")
        now = {name: each.label.name for each in player.gallery.entries() for name in each.label.names}
        dice = defaultdict(Counter)
        for _, die, name in named:
            dice[now.get(name, name)][die] += 1
        wrong = sum(each.total() - max(each.values()) for name, each in dice.items() if name)
        last = [name for number, _, name in named if number == len(played)]
        print(
            f"{len(player.gallery.entries())} dice in the box; {wrong} of {len(named)} throws named wrongly; ", end=""
        )
        print(f"{sum(map(bool, last))} of {len(last)} named on the last evening")
        return dice


def lone_dice(reader, photo):
    """A picture and a label for each die. Of several, those are cut out that are the only one of their kind."""
    image = load_photo(photo.path)
    read = reader.read(image) if photo.dice[1:] else []
    for label in photo.dice:
        alone = replace(photo, dice=[label.model_copy(update={"box": None})])
        boxes = [die.box for die in read if die.kind is label.kind]
        if len(photo.dice) == 1:
            yield image, alone
        elif len(boxes) == sum(each.kind is label.kind for each in photo.dice) == 1:
            yield cv2.getRectSubPix(image, (round(boxes[0].size * 1.35),) * 2, boxes[0].centre), alone


def silent(marks):
    """In a cut-out, the edge of a neighbour may be read too. So compare this count with that of no box."""
    return sum(each.sure and not each.right for each in marks)


def three_showings(photos, seed):
    """Every die that is asked about with no box. Then the others, with the box that those have filled."""
    plain, rng, hard, others = Reader(), np.random.default_rng(seed), [], []
    for image, photo in (each for whole in photos for each in lone_dice(plain, whole)):
        first = mark_photo(photo, plain.read(image))[0]
        (hard if first.reading and not first.sure else others).append((image, photo))
    with TemporaryDirectory() as folder:
        player = Player(Path(folder))
        for showing in ("first", "second", "third", "others"):
            counts = Counter()
            for image, photo in others if showing == "others" else hard:
                image, label = shown_again(image, rng) if showing in ("second", "third") else image, photo.dice[0]
                marks, alone = (mark_photo(photo, each.read(image)) for each in (player.reader, plain))
                counts["asked"] += not marks[0].sure
                counts["asked with no box"] += not alone[0].sure
                counts["silent"] += silent(marks)
                counts["silent with no box"] += silent(alone)
                counts["added"] += silent(marks) > silent(alone)
                if marks[0].reading and showing != "others":
                    player.judge(image, marks[0].reading, label.kind, label.value)
            print(f"{showing}, {len(others if showing == 'others' else hard)} dice: {dict(counts)}")


def series(photos):
    """Real throws in order, under one camera."""
    for title in ("with no box", "with the box"):
        with TemporaryDirectory() as folder:
            player, halves, names = Player(Path(folder)), (Counter(), Counter()), Counter()
            camera = FixedCamera(player.reader)
            for place, photo in enumerate(photos):
                image, label = load_photo(photo.path), photo.dice[0]
                camera.learn(dice := camera.read(image))
                die = mark_photo(photo, dice)[0].reading
                halves[place * 2 >= len(photos)][said := verdict(die, label.kind, label.value)] += 1
                names[photo.die, die and die.name] += 1
                if die and said != "accepted":
                    camera.confirm(die.__eq__, label.value)
                if die and title == "with the box":
                    player.judge(image, die, label.kind, label.value)
            print(f"{photos[0].set} {title}: first half {dict(halves[0])}, second half {dict(halves[1])}")
    print(f"names: {dict(names)}")


def real(root, seed):
    labelled = {part: load_labels(root / part) for part in ("tilted", "variety")}
    for name in ("variety", "glitter", "dome"):
        print(name)
        three_showings(labelled.get(name) or [each for each in labelled["tilted"] if each.set == name], seed)
    for name in ("dome", "cup"):
        series([each for photos in labelled.values() for each in photos if each.set == name])


def speed():
    """Twenty taught dice, copied to fill the box."""
    frames = {
        "six numbered dice": spread([(kind, 3) for kind in ("d4", "d6", "d8", "d10", "d12", "d20")]),
        "one d12": spread([("d12", 7)], across=1),
        "five pipped dice": np.hstack(
            [odd_dice.photo_of(plain_die(Kind.D6, Colour.RED, pips=True), n) for n in range(2, 7)]
        ),
    }
    with TemporaryDirectory() as folder:
        gallery = Gallery(Path(folder))
        for number in range(20):
            kind = list(Kind)[number % 6]
            teach(Path(folder), str(number), kind, faces_of(plain_die(kind, list(Colour)[number % 11], seed=number)))
        for number in range(20, 500):
            die = gallery.get(str(number % 20))
            gallery.put(replace(die, label=replace(die.label, name=str(number), id="")))
        readers = Reader(), Reader(load_taught(Path(folder)))
        for title, frame in frames.items():
            times = np.zeros((40, 2))
            for turn, place in np.ndindex(times.shape):
                start = time.process_time()
                readers[place].read(frame)
                times[turn, place] = time.process_time() - start
            without, full = np.median(times, axis=0) * 1000
            print(f"{title}: {without:.1f} ms, or {full:.1f} ms with 500 dice in the box ({full / without - 1:+.0%})")


def main():
    parts, seed = sys.argv[1:2] or ("month", "real", "speed"), int(sys.argv[2]) if sys.argv[2:] else 0
    if "month" in parts:
        played = list(evenings(seed))
        for slips in (0, 0.02):
            print(f"A month with {slips:.0%} wrong answers")
            month(played, slips)
    if "real" in parts and (root := os.environ.get("DICETOWER_PHOTOS")):
        real(Path(root), seed)
    if "speed" in parts:
        speed()


if __name__ == "__main__":
    main()
