"""Scores the reader on real overhead photos made harder: python -m tests.stress FOLDER [--every N] [--report FILE]"""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import numpy as np

from vision.detection.models import SHIPPED
from vision.photos import load_photo
from vision.reader import Reader
from vision.scoring import report
from vision.scoring.labels import load_labels
from vision.scoring.marking import Score, mark_photo
from vision.training.augmentations import AUGMENTATIONS


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--report", type=Path)
    parser.add_argument("--models", type=Path, default=SHIPPED)
    args = parser.parse_args()
    reader, rng, marks, pictures = Reader(models=args.models), np.random.default_rng(0), [], []
    photos = [photo for photo in load_labels(args.folder) if photo.view == "overhead" and len(photo.dice) == 1]
    for photo in photos[:: args.every]:
        image, label = load_photo(photo.path), photo.dice[0].model_copy(update={"box": None})
        dice = reader.read(image)
        for name, harden in AUGMENTATIONS.items() if dice else ():
            harder = harden(image, max(dice, key=lambda die: die.box.size * die.confidence).box, rng)
            for mark in mark_photo(replace(photo, set=name, dice=[label]), reader.read(harder)):
                marks.append(mark)
                if report.is_miss(mark) and args.report:
                    pictures.append((mark, report.picture_of(mark, harder)))
    print(f"{'':20}" + "".join(f"{column:>15}" for column in report.COLUMNS))
    for name in AUGMENTATIONS:
        cells = report.cells(Score.of([mark for mark in marks if mark.photo.set == name]))
        print(f"{name:20}" + "".join(f"{cell:>15}" for cell in cells))
    if args.report:
        args.report.write_text(report.report("Harder photos", marks, pictures))
    return pictures


if __name__ == "__main__":
    main()
