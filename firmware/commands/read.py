"""`dicetower read`: the dice in photos."""

import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

import cv2

from firmware.board.paths import Paths
from firmware.cameras.reading import open_reader
from firmware.text.console import complain, emit, say
from firmware.text.plurals import counted
from firmware.text.progress import with_progress
from vision.die import Die, Image
from vision.photos import PhotoError, load_photo, photos_in
from vision.reader import Reader
from vision.scoring.annotate import annotated


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("photos", nargs="+", metavar="PHOTO", help="a photo, or a folder of them")
    parser.add_argument("--annotate", type=Path, metavar="DIR", help="save copies here with the readings drawn on")


def run(args: Namespace) -> int:
    files, status = _files(args.photos)
    reader = open_reader(Paths.find())
    if args.annotate:
        args.annotate.mkdir(parents=True, exist_ok=True)
    into_file = sys.stdout.seekable() and not sys.stdout.isatty()  # elsewhere the readings are their own progress
    for file in with_progress(files, "Reading") if into_file else files:
        try:
            _read(file, reader, args)
        except PhotoError as error:
            status = 1
            complain(str(error))
    return status


def _files(given: list[str]) -> tuple[list[str], int]:
    """With each folder's photos in its place, and the exit status so far."""
    files: list[str] = []
    status = 0
    for name in given:
        try:
            files += map(str, photos_in(Path(name))) if name and Path(name).is_dir() else [name]
        except (PhotoError, OSError) as error:
            status = 1
            complain(str(error))
    return files, status


def _read(file: str, reader: Reader, args: Namespace) -> None:
    image = load_photo(file)
    started = time.perf_counter()
    dice = reader.read(image)
    ms = round((time.perf_counter() - started) * 1000, 1)
    if args.json:
        emit({"file": file, "dice": [die.to_json() for die in dice], "ms": ms})
    else:
        heading = (
            counted(len(dice), "die", "dice") if dice else "no dice (if there are some, move closer or crop the photo)"
        )
        say("\n  ".join([f"{file}: {heading}", *map(_words, dice)]))
    if args.annotate:
        _save(annotated(image, dice), args.annotate, Path(file).stem)


def _words(die: Die) -> str:
    name = f'"{die.name}" ' if die.name else ""
    return f"{name}{die.colour} {die.kind.words}: {die.value}" + ("" if die.sure else f"? (not sure: {die.doubt})")


def _save(image: Image, folder: Path, stem: str) -> None:
    """Never over an existing file, which may be the photo itself."""
    path, copy = folder / f"{stem}.jpg", 1
    while path.exists():
        copy += 1
        path = folder / f"{stem}-{copy}.jpg"
    path.write_bytes(cv2.imencode(".jpg", image)[1].tobytes())
