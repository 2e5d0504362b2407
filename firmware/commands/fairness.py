"""`dicetower fairness`: is this die fair?"""

from argparse import ArgumentParser, Namespace
from bisect import bisect

from engine.kinds import COLOUR_NAMES, Colour, Kind
from firmware.board.paths import Paths
from firmware.commands.options import add_camera, add_filters, add_kind, filter_of
from firmware.records.fairness import Report, reports
from firmware.records.fairness.tally import Tally
from firmware.records.log.reader import LogReader
from firmware.text.console import CommandError, emit, say, whole_number
from firmware.text.plurals import counted
from vision.taught import Gallery

_WIDTH = 36
_KINDS = {kind.value: kind for kind in Kind}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("die", nargs="*", metavar="DIE", help='a taught die, or such as "red d12"; by default, all')
    add_kind(parser)
    parser.add_argument("--colour", "--color", type=str.lower, choices=COLOUR_NAMES, metavar="COLOUR")
    add_filters(parser)
    parser.add_argument("--throw", action="store_true", help="run the tower, to throw one die many times")
    parser.add_argument("--resume", type=whole_number(1), metavar="TEST", help="with --throw: go on with this test")
    add_camera(parser)


def run(args: Namespace) -> int:
    if args.throw:
        return _throw(args)
    if args.camera or args.resume:
        raise CommandError(f"--{'camera' if args.camera else 'resume'} goes with --throw.")
    gallery = Gallery(Paths.find().taught)
    name, kind, colour = " ".join(" ".join(args.die).split()) or None, args.kind, COLOUR_NAMES.get(args.colour)
    with LogReader(Paths.find().log) as log:
        which = filter_of(args, log)
        found = reports(log, gallery, which, name, kind, colour)
        if name and not found:
            name, kind, colour = _understood(gallery, name, kind, colour)
            found = [] if name else reports(log, gallery, which, None, kind, colour)
    if kind and not found:
        found = [Report(Tally(kind, colour, name))]
    for report in found:
        _tell(args, report)
    if not (found or args.json):
        say("No throws to judge yet. Typed, undone and demo rolls do not count. Try: dicetower fairness --throw")
    return 0


def _understood(
    gallery: Gallery, text: str, kind: Kind | None, colour: Colour | None
) -> tuple[str | None, Kind | None, Colour | None]:
    """Words that name no die in the log: a taught die that has not been thrown, or a kind and colour."""
    words = text.lower().split()
    if not gallery.find(text) and len(words) <= 2 and words[-1] in _KINDS and set(words[:-1]) <= set(COLOUR_NAMES):
        return None, _KINDS[words[-1]], COLOUR_NAMES.get(words[0], colour)
    taught = gallery.get(text).label
    return taught.name, taught.kind, None


def _throw(args: Namespace) -> int:
    from firmware.activities.fairness import StartFairnessTest, ThrowOneDie
    from firmware.commands.guided import run_guided

    if args.die or args.kind or args.colour or args.player or args.day or args.evening or args.check:
        raise CommandError("--throw tests the first die that lands, so it takes no die or filter.")
    activity: ThrowOneDie
    activity, status = run_guided(args, StartFairnessTest(args.resume), lambda _: False)
    if activity.report:
        _tell(args, activity.report)
    return status


def _tell(args: Namespace, report: Report) -> None:
    if args.json:
        emit(report.to_json())
        return
    say(f"{report.tally.title}: {counted(report.throws, 'throw')}\n  {report.text}")
    if report.throws:
        full = min(max(2 * report.fair_share, *(1.2 * face.share for face in report.faces)), 1)
        say(f"\n  face  count  {'#= share, =- interval, | fair':{_WIDTH}}  share  interval")
        for face in report.faces:
            cells = [(place + 0.5) / _WIDTH * full for place in range(_WIDTH)]
            bar = ["#=- "[bisect((face.low, face.share, face.high), cell)] for cell in cells]
            bar[round(report.fair_share / full * _WIDTH)] = "|"
            numbers = f"{face.share:6.1%}  {face.low:.1%} to {face.high:.1%}"
            say(f"  {report.tally.kind.printed(face.value):>4} {face.times:6}  {''.join(bar)} {numbers}")
        say()
    say("".join(f"  {note}\n" for note in report.notes))
