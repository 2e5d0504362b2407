"""`dicetower history`: list, export or sum up the roll log."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from firmware.board.paths import Paths
from firmware.commands.options import add_filters, filter_of
from firmware.records.history.export import csv_lines, json_lines
from firmware.records.log.reader import Filter, LogReader
from firmware.records.log.records import RollRecord, Status, Use
from firmware.text.console import CommandError, emit, say, whole_number
from firmware.text.plurals import counted
from vision.files import replacing

USUAL_LAST = 20


def add_arguments(parser: ArgumentParser) -> None:
    how_many = parser.add_mutually_exclusive_group()
    how_many.add_argument("--last", type=whole_number(0), metavar="N", help=f"the last N rolls ({USUAL_LAST})")
    how_many.add_argument("--all", action="store_true", help="every roll, as with any filter or export")
    add_filters(parser)
    parser.add_argument("--test-throws", action="store_true", help="also list or export those of fairness tests")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--csv", action="store_true", help="print CSV")
    form.add_argument("--summary", action="store_true", help="sum up the latest evening, or the rolls chosen")
    form.add_argument("--evenings", action="store_true", help="list the evenings")
    form.add_argument("--misreads", type=Path, metavar="FOLDER", help="write the dice asked about or corrected")
    parser.add_argument("--export", type=Path, metavar="FILE", help="write a .csv, a .jsonl, or the summary as .html")


def run(args: Namespace) -> int:
    suffix = args.export.suffix.lower() if args.export else ""
    allowed = (".html",) if args.summary else (".csv",) if args.csv else (".csv", ".jsonl", ".html")
    if args.export and suffix not in allowed:
        raise CommandError(f"Cannot export to {args.export}: its name must end in {' or '.join(allowed)}.")
    if args.csv and args.json and not args.export:
        raise CommandError("Choose --csv or --json.")
    if args.evenings and args.export:
        raise CommandError("Choose --evenings or --export.")
    if args.misreads and (args.export or args.last is not None):
        raise CommandError("--misreads takes filters, but no --export or --last.")
    with LogReader(Paths.find().log) as log:
        which = filter_of(args, log)
        if args.summary or suffix == ".html":
            _sum_up(args, log, which)
            return 0
        which = replace(which, test_throws=args.test_throws)
        if args.misreads:
            _write_misreads(args, log, replace(which, test_throws=True))
        elif args.evenings:
            _list_evenings(args, log, which)
        elif args.export:
            _write(args, (csv_lines if suffix == ".csv" else json_lines)(log, which, args.last))
        elif args.csv:
            sys.stdout.writelines(csv_lines(log, which, args.last))
        else:
            everything = args.all or which != Filter()
            _list(args, log, which, USUAL_LAST if args.last is None and not everything else args.last)
    return 0


def _list(args: Namespace, log: LogReader, which: Filter, last: int | None) -> None:
    if args.json:
        sys.stdout.writelines(json_lines(log, which, last))
        sys.stdout.flush()
        return
    record = None
    for record in log.as_played(which, last):
        say(_line(record))
    if not record:
        say("No rolls yet." if which == Filter() else "No rolls match.")


def _list_evenings(args: Namespace, log: LogReader, which: Filter) -> None:
    from firmware.records.history.evening import evenings

    for each in reversed(evenings(log, which, args.last)):
        emit(each) if args.json else say(f"{each['evening']:>5}  {each['title']}")


def _write_misreads(args: Namespace, log: LogReader, which: Filter) -> None:
    from firmware.records.history.misreads import write_misreads

    counts = write_misreads(log, which, args.misreads)
    unanswered = f", and {counts['unanswered']:,} that nobody answered" * bool(counts["unanswered"])
    said = f"Wrote {counted(counts['labelled'], 'labelled picture')}{unanswered} to {args.misreads}."
    emit({"folder": str(args.misreads)} | counts) if args.json else say(said)


def _sum_up(args: Namespace, log: LogReader, which: Filter) -> None:
    from firmware.records.history.evening import evening
    from firmware.records.history.page import page

    if args.last is not None:
        raise CommandError("A summary covers an evening, one --day or --all, so it takes no --last.")
    summary = evening(log, which, whole_log=args.all)
    if args.export:
        _write(args, [page(summary)])
    elif args.json:
        emit(summary.to_json())
    else:
        say("\n".join(summary.lines()))


def _write(args: Namespace, lines: Iterable[str]) -> None:
    # Excel reads UTF-8 only after a byte order mark.
    encoding = "utf-8-sig" if args.export.suffix.lower() == ".csv" else "utf-8"
    with replacing(args.export) as draft, draft.open("w", encoding=encoding, newline="") as file:
        file.writelines(lines)
    emit({"file": str(args.export)}) if args.json else say(f"Wrote {args.export}.")


def _line(record: RollRecord) -> str:
    forms = {Use.COUNTED: "{}", Use.DROPPED: "[{}]"}
    faces = " ".join(forms[die.use].format(die.face) for die in record.dice if die.use in forms)
    check = f"{record.preset}, {record.check}" if record.preset else record.check
    status = {Status.UNDONE: "undone", Status.CORRECTED: "replaced"}.get(record.status)
    marks = "".join(f" [{mark}]" for mark in (record.mark, status, record.simulated and "demo") if mark)
    who = f"{record.player}: " if record.player else ""
    return f"{record.id:>5}  {record.when:%Y-%m-%d %H:%M}  {who}{check} ({faces})  {record.summary}{marks}"
