"""Fits words into a box: as large as allowed, then wrapped, then smaller, and cut short only as a last resort."""

from functools import lru_cache
from typing import NamedTuple

import pygame

LINE_PITCH = 1.15
CAP_HEIGHT = 0.71


class FittedText(NamedTuple):
    size: int
    lines: tuple[str, ...]
    width: int
    whole: bool = True


@lru_cache(maxsize=64)
def typeface(path: str, size: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(path, size)


@lru_cache(maxsize=512)
def fit(path: str, text: str, width: int, height: int, largest: int, smallest: int) -> FittedText:
    # Figures have no tails, so they may fill more of the box.
    first_line = CAP_HEIGHT + 0.04 if text.isdecimal() else 1
    size = max(smallest, min(largest, int(height / first_line)))
    text = _printable(typeface(path, size), text)
    while True:
        font = typeface(path, size)
        room = max(1, int((height / size - first_line) / LINE_PITCH) + 1)
        lines = _wrapped(font, text, width)
        if len(lines) <= room and (widest := _widest(font, lines)) <= width:
            # Even out the lines, so that no word is left alone.
            while len(evener := _wrapped(font, text, widest - 1)) == len(lines) and _widest(font, evener) < widest:
                lines, widest = evener, _widest(font, evener)
            return FittedText(size, tuple(lines), widest)
        if size == smallest:
            kept = [*lines[: room - 1], " ".join(lines[room - 1 :])]
            return FittedText(size, tuple(_shortened(font, line, width) for line in kept if line), width, whole=False)
        size = max(smallest, int(size * 0.93))


def _printable(font: pygame.font.Font, text: str) -> str:
    """Replaces each letter that the typeface lacks with a question mark. It would otherwise vanish."""
    return "".join(c if c.isspace() or any((font.metrics(c)[0] or ())[:4]) else "?" for c in text)


def _widest(font: pygame.font.Font, lines: list[str]) -> int:
    return max(font.size(line)[0] for line in lines)


def _wrapped(font: pygame.font.Font, text: str, width: int) -> list[str]:
    lines: list[str] = []
    for paragraph in text.split("\n"):
        first, *words = paragraph.split(" ")
        lines.append(first)
        for word in words:
            if font.size(f"{lines[-1]} {word}")[0] <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
    return lines


def _shortened(font: pygame.font.Font, line: str, width: int) -> str:
    while len(line) > 1 and font.size(line)[0] > width:
        line = line.removesuffix("…")[: len(line) * 19 // 20 - 1].rstrip() + "…"
    return line
