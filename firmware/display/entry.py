"""Typing at the tower's keyboard: a check, a player's name or the faces of a roll."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from engine.text import parse_faces
from firmware.table.commands import Command, SetCheck, SetPlayer, TypeFaces


class TextPrompt(NamedTuple):
    title: str
    hint: str
    answer: Callable[[str], Command]
    only: str = ""
    """The characters that it takes, if not all."""


@dataclass(frozen=True)
class TextEntry:
    question: TextPrompt
    text: str = ""
    refusal: str = ""


def _typed_faces(text: str) -> TypeFaces:
    return TypeFaces(tuple(parse_faces(text)))


QUESTIONS = {
    "c": TextPrompt("Type a check", "d11 tough · d8 vs d10 +1 · 2d6+3", SetCheck),
    "p": TextPrompt("Who is rolling?", "Leave it empty for nobody", SetPlayer),
    "t": TextPrompt("Type the faces", "In order. Name an open die: d8=5", _typed_faces, "0123456789 ,d=-"),
}
"""By the key that opens each."""
