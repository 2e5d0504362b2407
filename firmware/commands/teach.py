"""`dicetower teach`: learn one die."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from firmware.activities.teach.photos import show_photos
from firmware.board.paths import Paths
from firmware.commands.options import add_camera, add_kind
from firmware.text.console import CommandError, complain, emit, say
from firmware.text.plurals import counted
from vision.photos import PhotoError
from vision.reader import Reader
from vision.taught import Gallery, TaughtDie
from vision.taught.die import tidy_name
from vision.taught.lesson import Lesson, absorb_met


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="what to call the die; a known name has these faces replaced")
    add_kind(parser, required=True)
    parser.add_argument("--photos", type=Path, metavar="DIR", help="photos named by value: 7.jpg, 7-b.jpg")
    add_camera(parser)
    parser.epilog = "To list, forget, export and import taught dice, see: dicetower taught --help"


def run(args: Namespace) -> int:
    die, warnings, status = _from_photos(args) if args.photos else _at_tower(args)
    label, missing = die.label, die.entry.missing
    if args.json:
        emit(die.entry.to_json() | {"warnings": warnings})
    else:
        faces = f"{len(label.kind.faces) - len(missing)} of {len(label.kind.faces)} faces"
        say(f'Taught "{label.name}", a {label.kind.words}: {faces}, {counted(len(die.pictures), "picture")}.')
    return status


def _from_photos(args: Namespace) -> tuple[TaughtDie, list[str], int]:
    paths = Paths.find()
    gallery = Gallery(paths.taught)
    lesson = Lesson(Reader(), args.name, args.kind, gallery.find(args.name))
    faults: list[str | PhotoError] = []
    for stage in (lambda: show_photos(lesson, args.photos), lesson.review):
        for fault in stage():
            complain(f"warning: {fault}")
            faults.append(fault)
    die = absorb_met(gallery, gallery.put(lesson.die))
    return die, list(map(str, faults)), int(any(isinstance(fault, PhotoError) for fault in faults))


def _at_tower(args: Namespace) -> tuple[TaughtDie, list[str], int]:
    from firmware.activities.teach.lesson import StartLesson, TeachAtTower
    from firmware.commands.guided import run_guided

    name = tidy_name(args.name)
    lesson: TeachAtTower
    lesson, status = run_guided(args, StartLesson(name, args.kind), lambda it: bool(it.taught))
    if not lesson.taught:
        raise CommandError("The lesson ended before the last face, so nothing was taught.")
    return lesson.taught, lesson.warnings, status
