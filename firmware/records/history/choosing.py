"""From what people ask for to a filter, for the command line and the web alike."""

from dataclasses import replace
from datetime import date

from engine.rulebook import Rulebook
from engine.text import CheckError
from firmware.records.history.evening import evenings, latest_evening
from firmware.records.log.reader import Filter, LogReader
from firmware.settings.presets import ask_again

LAST = "last"


class ChoiceError(ValueError):
    """The message is for people."""


def with_check(log: LogReader, which: Filter, rulebook: Rulebook, text: str) -> Filter:
    """The text is a check, or any name that a list shows: a skill, a label, or a preset, even one that has gone.

    Raises `CheckError` if it is none of those.
    """

    def finds(check: str | None = None, preset: str | None = None) -> bool:
        return any(log.rolls(Filter(check=check, preset=preset, viewer=which.viewer), last=1))

    text = text.strip()
    try:
        asked = ask_again(rulebook, text, which.player or "")
    except CheckError:
        if finds(check=text):
            return replace(which, check=text)
        if text and finds(preset=text):
            return replace(which, preset=text)
        raise
    if asked.preset and asked.preset == asked.named:
        return replace(which, check=asked.check.text, preset=asked.preset)
    is_name = not finds(check=asked.check.text) and finds(preset=text)
    return replace(which, preset=text) if is_name else replace(which, check=asked.check.text)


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
