"""A preset is known by its name, since two may have one formula."""

from typing import NamedTuple

from engine.check import Check
from engine.rulebook import Rulebook
from engine.text import tidy


class Asked(NamedTuple):
    check: Check
    preset: str = ""


def ask_for(rulebook: Rulebook, text: str, player: str = "") -> Asked:
    """Raises `CheckError`."""
    check, name = rulebook.parse(text, player), tidy(text)
    return Asked(check, name if rulebook.names_in(text, player) == [name] else "")
