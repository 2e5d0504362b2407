"""From what people ask for to a filter, for the command line and the web alike."""

from dataclasses import replace
from datetime import date

from engine.rulebook import Rulebook
from firmware.records.history.evening import evenings, latest_evening
from firmware.records.log.reader import Filter, LogReader
from firmware.settings.presets import ask_for

LAST = "last"


class ChoiceError(ValueError):
    """The message is for people."""


def with_check(which: Filter, rulebook: Rulebook, text: str) -> Filter:
    check, preset, named = ask_for(rulebook, text, which.player or "")
    return replace(which, check=check.text, preset=preset if preset and preset == named else None)


def evening_named(log: LogReader, text: str) -> int:
    """From its number, "last", or the day on which it began. 0 is no evening."""
    text = text.strip().lower()
    if text == LAST:
        return latest_evening(log)
    if text.isdecimal() and len(text) < 18:
        return int(text)
    try:
        day = date.fromisoformat(text).isoformat()
    except ValueError:
        raise ChoiceError(f'"{text:.40}" is not an evening. Give its number, the day it began, or {LAST}.') from None
    found = [each["evening"] for each in evenings(log) if each["start"].startswith(day)]
    if len(found) > 1:
        raise ChoiceError(f"Several evenings began on {day}. Give a number: {', '.join(map(str, found))}.")
    return found[0] if found else 0
