"""What convention mode teaches: for each rule system, its example rolls and a visitor's challenge."""

from typing import NamedTuple

from firmware.settings.model import ConventionSettings

POCKET_RULES = (
    "d11: roll a d12. Need 4 easy, 6 average, 8 challenging, 10 tough. On a 12, roll again: even, Things Get Better; "
    "odd, Worse.\nTwo dice: pick a difficulty die, d4 to d12. "
    "Meet or beat it with your skill die. Its face is your quality."
)
"""Short enough for a QR code on the OLED."""


class Lesson(NamedTuple):
    check: str
    faces: tuple[int, ...]
    lines: tuple[str, ...]


class Round(NamedTuple):
    check: str
    story: str


class Tour(NamedTuple):
    button: str
    title: str
    rule: str
    lessons: tuple[Lesson, ...]
    rounds: tuple[Round, ...] = ()


_TOURS = {
    "d11": Tour(
        "Try d11",
        "The d11",
        "Reach the target. A 12 is an Opportunity.",
        (
            Lesson("d11 average", (7,), ("Throw a d12.", "Reach the target to succeed.")),
            Lesson("d11 average", (12,), ("A 12 is an Opportunity.", "Throw again!")),
            Lesson("d11 average", (12, 8), ("Even after a 12:", "Things Get Better.")),
            Lesson("d11 average", (12, 3), ("Odd after a 12:", "Things Get Worse.")),
        ),
    ),
    "two-dice": Tour(
        "Try two dice",
        "Two dice",
        "Meet the difficulty die, and score its face.",
        (
            Lesson("d8 vs d10", (5, 7), ("Meet the difficulty die.", "Its face is your quality.")),
            Lesson("d12 vs d10", (11, 7), ("A bigger die is a gamble", "on a better result.")),
        ),
    ),
}


def tours_of(booth: ConventionSettings) -> dict[str, Tour]:
    """Those that have a challenge, by rule system."""
    return {
        system: _TOURS[system]._replace(rounds=tuple(_round(text, number) for number, text in enumerate(texts, 1)))
        for system, texts in booth.challenges.items()
        if texts
    }


def _round(text: str, number: int) -> Round:
    check, _, story = text.partition("#")
    return Round(check.strip(), " ".join(story.split()) or f"Roll {number}")
