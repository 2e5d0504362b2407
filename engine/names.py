"""Check text as parts and labels, and the names that stand for text in it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from engine.text import CheckError, tidy

MAX_NAME = 40
MAX_EXPANDED = 1000
"""The length of a check with its names written out."""
MAX_NESTING = 10

_AIM = re.compile(r"(?<![a-z])(vs|v|versus|dc|ac|adv|advantage|dis|disadv|disadvantage)(?![a-z])")
_SUM_OF_DICE = re.compile(r"(?=.*d[0-9f%]).+[+-].+")


class Part(NamedTuple):
    text: str
    """Tidy."""
    label: str | None = None
    """As typed."""


def split(text: str, is_check: Callable[[str], bool]) -> list[Part]:
    """A semicolon in a label is part of it, unless a check follows."""
    parts: list[Part] = []
    for piece in _unquoted(text).replace("；", ";").replace("＃", "#").split(";"):
        check, mark, label = piece.partition("#")
        if parts and parts[-1].label is not None and not is_check(tidy(check)):
            parts[-1] = Part(parts[-1].text, f"{parts[-1].label};{piece}")
        elif tidy(piece) or not parts:
            parts.append(Part(tidy(check), label if mark else None))
    return [part if part.label is None else part._replace(label=_printable(part.label)) for part in parts]


def expand(
    parts: Sequence[Part], names: Mapping[str, Sequence[Part]], fixed: Mapping[str, Sequence[Part]]
) -> list[Part]:
    """With each name written out. The text of `names` may hold other names; that of `fixed` is final."""

    def written_out(parts: Sequence[Part], within: frozenset[str]) -> list[Part]:
        if len(within) > MAX_NESTING:
            raise CheckError(f"Names stand for other names at most {MAX_NESTING} deep.")
        done: list[Part] = []
        for text, label in parts:
            own, later, last = [Part("")], list[Part](), 0
            for start, end in find(text, lambda name: name in fixed or (name in names and name not in within)):
                name = text[start:end]
                mine = name in names and name not in within
                meant = written_out(names[name], within | {name}) if mine else list(fixed[name])
                if _AIM.search(text, end):  # What follows is for the attack, and not for its damage.
                    meant, later = meant[:1], [*meant[1:], *later]
                own = _joined(_extended(own, text[last:start]), meant, text[end:])
                last = end
                if sum(len(part.text) + 1 for part in (*done, *own, *later)) > MAX_EXPANDED:
                    raise CheckError(f"With its names written out, a check has at most {MAX_EXPANDED} characters.")
            own = _extended(own, text[last:]) + later
            done += own if label is None else [*own[:-1], own[-1]._replace(label=label)]
        return done

    return written_out(parts, frozenset())


def find(text: str, is_name: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Where names stand as whole words, the longest first."""
    edges = [at for at in range(len(text) + 1) if not (0 < at < len(text) and text[at - 1 : at + 1].isalnum())]
    last = 0
    for start in edges:
        ends = (end for end in reversed(edges) if last <= start < end <= start + MAX_NAME)
        if end := next((end for end in ends if is_name(text[start:end])), 0):
            yield start, end
            last = end


def _extended(parts: list[Part], text: str) -> list[Part]:
    return [*parts[:-1], parts[-1]._replace(text=parts[-1].text + text)]


def _joined(parts: list[Part], meant: list[Part], after: str) -> list[Part]:
    before, text = parts[-1].text.rstrip(), meant[0].text
    multiplied = before.endswith(("*", "/", "-")) or after.lstrip().startswith(("*", "/", "÷", "×", "x "))
    if multiplied and len(meant) == 1 and _SUM_OF_DICE.fullmatch(text):
        text = f"({text})"
    elif before[-1:].isdigit() and re.match("d[0-9f%]", text):
        text = f"1{text}"  # "+5 d4" would be five dice
    return [*parts[:-1], Part(f"{before} {text}".strip(), parts[-1].label or meant[0].label), *meant[1:]]


def _unquoted(text: str) -> str:
    """Quotes round the whole check are no part of its last label."""
    bare = text.strip().removesuffix(".")
    return bare[1:-1] if len(bare) > 2 and tidy(bare[0]) == tidy(bare[-1]) in ("'", "`") else text


def _printable(label: str) -> str:
    """One line, with no control characters. Joiners stay, since emoji and some scripts need them."""
    kept = (each if each.isprintable() or each in "\u200c\u200d" else " " * each.isspace() for each in label)
    return " ".join("".join(kept).split())
