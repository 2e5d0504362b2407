"""`dicetower score`: accuracy on labelled photos."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from firmware.board.paths import Paths
from firmware.cameras.reading import open_reader
from firmware.text.console import complain, emit, plain, say
from firmware.text.progress import with_progress
from vision.files import replace_file
from vision.fixed_camera import FixedCamera
from vision.photos import PhotoError, load_photo
from vision.scoring import report
from vision.scoring.labels import load_labels
from vision.scoring.marking import Mark, mark_photo, reliability, scores


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="holds labels.jsonl and the photos that it names")
    parser.add_argument("--report", type=Path, metavar="FILE", help="where to write the HTML report")
    parser.add_argument(
        "--in-order", action="store_true", help="take each set's photos as the throws of a fixed camera"
    )


def run(args: Namespace) -> int:
    paths, photos, status = Paths.find(), load_labels(args.folder), 0
    reader = open_reader(paths)
    cameras: dict[str, FixedCamera] = defaultdict(lambda: FixedCamera(reader))
    marks: list[Mark] = []
    pictures: list[tuple[Mark, bytes]] = []
    for photo in with_progress(photos, "Reading"):
        try:
            image = load_photo(photo.path)
        except PhotoError as error:
            complain(str(error))
            status = 1
            continue
        if args.in_order:
            cameras[photo.set].learn(dice := cameras[photo.set].read(image))
        else:
            dice = reader.read(image)
        for mark in mark_photo(photo, dice):
            marks.append(mark)
            if report.is_miss(mark) and (mark.sure or len(pictures) < report.MAX_PICTURES):
                pictures.append((mark, report.picture_of(mark, image)))
    page = args.report or paths.data / "score-report.html"
    (_emit_scores if args.json else _print_scores)(marks)
    replace_file(page, report.report(str(args.folder), marks, pictures).encode(errors="replace"))
    if not args.json:
        say(f"The confusion matrices and the misses are in {page}")
    return status


def _emit_scores(marks: list[Mark]) -> None:
    for grouping, name, score in scores(marks):
        counts = score.counts
        shares = {key: score.share(count) for key, count in counts.items()}
        sizes = {"dice": score.dice, "physical_dice": score.physical_dice}
        bands = {"reliability": [band._asdict() for band in reliability(marks)]} if grouping == "all" else {}
        emit({"by": grouping, "name": name, **sizes, **shares, "counts": counts, **bands})


def _print_scores(marks: list[Mark]) -> None:
    table, last = Table(""), None
    for column in report.COLUMNS:
        table.add_column(column, justify="right")
    for grouping, name, score in scores(marks):
        if grouping != last:
            table.add_section()
        table.add_row(Text(plain(name)), *report.cells(score))
        last = grouping
    bands = Table(*(Column(name, justify="right") for name in report.BAND_COLUMNS))
    for band in reliability(marks):
        bands.add_row(*report.band_cells(band))
    Console().print(table, bands)
