"""What every command prints with. Light enough for the quickest of them."""

import json
import sys
from argparse import ArgumentTypeError
from collections.abc import Callable

_HARMLESS = "\n\u00a0\u2009\u202f\u3000\u200c\u200d"
"""Line ends, other spaces, and the joiners of some scripts and of emoji."""


class CommandError(Exception):
    """A command cannot go on. The message is for people."""


def emit(line: object) -> None:
    """One line of JSON Lines."""
    sys.stdout.write(json.dumps(line) + "\n")
    sys.stdout.flush()


def say(text: str = "") -> None:
    sys.stdout.write(plain(text) + "\n")
    sys.stdout.flush()


def complain(text: str) -> None:
    sys.stderr.write(f"dicetower: {plain(text)}\n")
    sys.stderr.flush()


def plain(text: str) -> str:
    """Names and file names must not drive the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() or c in _HARMLESS else "?" for c in text)


def whole_number(low: int, high: int = 10**9) -> Callable[[str], int]:
    """An argparse type."""

    def convert(text: str) -> int:
        if not (text.strip().isdecimal() and len(text) < 30 and low <= int(text) <= high):
            raise ArgumentTypeError(f'"{text}" is not a whole number from {low} to {high}')
        return int(text)

    return convert
