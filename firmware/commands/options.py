"""Options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from datetime import date, timedelta

from engine.kinds import Kind
from firmware.board.paths import Paths
from firmware.records.log.reader import Filter, LogReader


def add_kind(parser: ArgumentParser, required: bool = False) -> None:
    parser.add_argument("--kind", type=_kind, required=required, help=f"{', '.join(Kind)} (the tens die)")


def add_camera(parser: ArgumentParser) -> None:
    parser.add_argument("--camera", metavar="pi|usb:N|URL|VIDEO|FOLDER", help="the camera, if not the settings' one")
    parser.add_argument("--fast", action="store_true", help="do not pace a recording to the clock")


def add_filters(parser: ArgumentParser) -> None:
    parser.add_argument("--player", metavar="NAME", help="only this player's rolls")
    parser.add_argument("--day", type=_day, metavar="DAY", help="only this day's: 2027-01-31, today or yesterday")
    parser.add_argument("--evening", metavar="E", help="only this evening's: last, the day it began, or its number")
    parser.add_argument("--check", metavar="C", help="only this check's, or this preset's, skill's or label's")


def filter_of(args: Namespace, log: LogReader) -> Filter:
    which = Filter(player=args.player, day=args.day)
    if args.check is not None:
        from firmware.records.history.choosing import with_check
        from firmware.settings import read_settings

        which = with_check(log, which, read_settings(Paths.find().settings)[0].rulebook, args.check)
    if args.evening is not None:
        from firmware.records.history.choosing import evening_named

        which = replace(which, evening=evening_named(log, args.evening))
    return which


def _kind(text: str) -> Kind:
    try:
        return Kind(text.strip().lower())
    except ValueError:
        raise ArgumentTypeError(f'"{text}" is not one of {", ".join(Kind)}') from None


def _day(text: str) -> date:
    if (days_ago := {"today": 0, "yesterday": 1}.get(text.strip().lower())) is not None:
        return date.today() - timedelta(days_ago)
    try:
        if 1970 <= (day := date.fromisoformat(text.strip())).year < 9999:
            return day
    except ValueError:
        pass
    raise ArgumentTypeError(f'"{text}" is not a day; write year-month-day as in 2027-01-31, today or yesterday')
