"""Check text as parts and labels, and the names in it. A name stands for a whole expression."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import dropwhile, pairwise
from typing import NamedTuple

from engine.check import MAX_DICE
from engine.everyday.grammar import ADVANTAGES, Parser
from engine.everyday.modifiers import KEEPS, LIMITS, REROLLS, TARGETS
from engine.everyday.term import COMPARISONS
from engine.everyday.tree import Product, Sum
from engine.text import NOTE, CheckError, Words, tidy

MAX_NAME = 40
MAX_EXPANDED = 1000
"""The length of a check with its names written out."""
MAX_NESTING = 10
REPEAT = re.compile(r"([0-9]+) ?[x×](?:(?![a-z])|(?=[dw][0-9f%])) ?")
"""It starts a roll that is made several times."""

_COMMAND = re.compile(r"\s*[/!]r(?:oll)?(?![a-z])\s*", re.IGNORECASE)
_INLINE = re.compile(r"\s*\[\[((?:(?!\[\[).)*)\]\]\s*")
_TIMES = ("*", "x", "/")
_RULES = ("!", "cs", *KEEPS, *REROLLS, *LIMITS)
_TAKE_A_NUMBER = ("", "d", "f", "blades", "coc", "hard", "extreme", "crit", "bonus", "penalty", *_RULES[1:])
"""After these, a name for 3 is that number. Anywhere else it is the modifier +3."""


class LabelledText(NamedTuple):
    text: str
    """Tidy."""
    label: str | None = None
    """As typed."""


class _Piece(NamedTuple):
    """Typed text, or one roll of what a name stands for."""

    text: str
    name: str = ""
    label: str | None = None
    follows: str = ""
    """What joins it to the name's roll before: "; " or " for "."""


def bare(text: str) -> str:
    """Without the command or the double brackets that other rollers need."""
    if command := _COMMAND.match(text):
        text = text[command.end() :]
    inline = _INLINE.fullmatch(text)
    return inline[1] if inline else text


def split(text: str, is_check: Callable[[str], bool]) -> list[LabelledText]:
    """A semicolon in a label is part of it, unless a check follows."""
    parts: list[LabelledText] = []
    for piece in bare(_unquoted(text)).replace("；", ";").replace("＃", "#").split(";"):
        check, mark, label = piece.partition("#")
        check = tidy(bare(tidy(check)))
        if parts and parts[-1].label is not None and not is_check(check):
            parts[-1] = LabelledText(parts[-1].text, f"{parts[-1].label};{piece}")
        elif tidy(piece) or not parts:
            parts.append(LabelledText(check, label if mark else None))
    return [part if part.label is None else part._replace(label=_printable(part.label)) for part in parts]


def expand(
    parts: Sequence[LabelledText],
    names: Mapping[str, Sequence[LabelledText]],
    fixed: Mapping[str, Sequence[LabelledText]],
) -> list[LabelledText]:
    """With each name written out. The text of `names` may hold other names; that of `fixed` is final."""

    read: list[LabelledText] = []

    def written_out(parts: Sequence[LabelledText], within: frozenset[str]) -> list[LabelledText]:
        read.extend(parts)
        _limit(read, 3 * MAX_EXPANDED)  # Names for numbers are added up, so the text alone would not bound the work.
        if len(within) > MAX_NESTING:
            raise CheckError(f"Names stand for other names at most {MAX_NESTING} deep.")
        done: list[LabelledText] = []
        for text, label in parts:
            spans = list(find(text, lambda name: name in fixed or (name in names and name not in within)))
            repeat = REPEAT.match(text[: spans[0][0]]) if spans else None
            runs, last = list[list[_Piece]](), repeat.end() if repeat else 0
            for start, end in spans:
                name = text[start:end]
                mine = name in names and name not in within
                meant = written_out(names[name], within | {name}) if mine else fixed[name]
                runs += [[_Piece(text[last:start])], list(_pieces(name, meant))]
                _limit([*done, *(piece for run in runs for piece in run)])
                last = end
            own = _rolls([*runs, [_Piece(text[last:])]])
            own = _repeated(own, int(repeat[1])) if repeat else own
            done += own if label is None else [*own[:-1], own[-1]._replace(label=label)]
            _limit(done)
        return done

    return written_out(parts, frozenset())


def find(text: str, is_name: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Where names stand as whole words, the longest first. A note such as [STR] holds none."""
    notes = [note.span() for note in NOTE.finditer(text)]
    edges = [at for at in range(len(text) + 1) if not (0 < at < len(text) and text[at - 1 : at + 1].isalnum())]
    last = 0
    for start in (edge for edge in edges if not any(opens < edge < closes for opens, closes in notes)):
        ends = (end for end in reversed(edges) if last <= start < end <= start + MAX_NAME)
        if end := next((end for end in ends if is_name(text[start:end])), 0):
            yield start, end
            last = end


def _limit(parts: Sequence[LabelledText | _Piece], most: int = MAX_EXPANDED) -> None:
    if sum(len(part.text) + bool(part.text) for part in parts) > most:
        raise CheckError(f"With its names written out, a check has at most {MAX_EXPANDED} characters.")


def _pieces(name: str, meant: Sequence[LabelledText]) -> Iterator[_Piece]:
    """Yields a piece for each roll that a name stands for. The damage after an attack's "for" is a piece too."""
    for place, (text, label) in enumerate(meant):
        words, follows = Words(text, ""), "; " * bool(place)
        if "attack" in words and "for" in words:
            at = words.all.index("for")
            yield _Piece(words.since(0, at), name, label, follows)
            yield _Piece(words.since(at + 1), name, None, " for ")
        else:
            yield _Piece(text, name, label, follows)


def _rolls(runs: list[list[_Piece]]) -> list[LabelledText]:
    """Joins the pieces into rolls.

    After a name of several rolls, a target goes to its first, and other text to its last.
    """
    pieces, later = list[_Piece](), list[_Piece]()
    for place, run in enumerate(runs):
        if len(run) > 1 and _is_bound(_words("".join(piece.text for piece in pieces))):
            raise _not_a_sum(run[0].name)
        if len(run) > 1 and _aims(_words(" ".join(each[0].text for each in runs[place + 1 :]))):
            run, later = run[:1], [*run[1:], *later]
        pieces += run
    pieces += later
    starts = [0, *(place for place, piece in enumerate(pieces) if piece.follows), len(pieces)]
    parts: list[LabelledText] = []
    for start, end in pairwise(starts):
        text, label = _roll(pieces[start:end])
        if pieces[start].follows == " for ":
            attack = parts.pop()
            text, label = f"{attack.text} for {text}", attack.label or label
        parts.append(LabelledText(text, label))
    return parts


def _roll(pieces: Sequence[_Piece]) -> LabelledText:
    text = ""
    for place, piece in enumerate(pieces):
        if piece.name:
            after = _words(" ".join(each.text for each in pieces[place + 1 :]))
            text = f"{text.rstrip()} {_whole(piece, _words(text), after)}".lstrip()
        else:
            text += piece.text
    return LabelledText(text, next((piece.label for piece in pieces if piece.label is not None), None))


def _whole(piece: _Piece, before: list[str], after: list[str]) -> str:
    """What a name stands for, written so that the words round it take all of it."""
    text, last, following = piece.text, "".join(before[-1:]), "".join(after[:1])
    if REPEAT.match(text) or not (tree := _as_sum(text)):
        if _is_bound(before) or last in ("(", "{", ",") or following in _TIMES or (before and REPEAT.match(text)):
            raise _not_a_sum(piece.name)
        return text
    signed = text[0] in "+-"
    if not tree.parts:
        if last == "x":
            return f"({tree.constant})"
        is_number = last in _TAKE_A_NUMBER or after == ["+"] or Words(following, "").at_die()
        return str(tree.constant) if is_number and not signed else f"{tree.constant:+}"
    one_term = tree.only and not isinstance(tree.only, Product)
    if following == "x" or (not one_term and (_is_bound(before) or following in (*_TIMES, *_RULES))):
        return f"{'+' * signed}({text})"
    return f"1{text}" if last.isdigit() and Words(text, "").at_die() else text  # "+5 d4" would be five dice


def _repeated(parts: list[LabelledText], times: int) -> list[LabelledText]:
    if len(parts) == 1 and not REPEAT.match(parts[0].text):
        return [parts[0]._replace(text=f"{times}x {parts[0].text}")]
    if not 1 <= times <= MAX_DICE:
        raise CheckError(f"A roll is made 1 to {MAX_DICE} times.")
    return parts * times


def _is_bound(before: list[str]) -> bool:
    """Whether what follows these words is subtracted, multiplied or divided."""
    return next(dropwhile("+".__eq__, reversed(before)), "") in ("-", *_TIMES)


def _aims(words: list[str]) -> bool:
    """Whether these words give a target or change the d20. The comparison of a rule such as ro<3 is no target."""
    return words[-1:] == ["+"] or any(
        word in (*TARGETS, *ADVANTAGES, "crit") or (word in COMPARISONS and last not in ("x", "f", *_RULES))
        for last, word in pairwise(["", *words])
    )


def _not_a_sum(name: str) -> CheckError:
    return CheckError(f'"{name}" is not a sum of dice or a number, so it cannot be subtracted, multiplied or divided.')


def _words(text: str) -> list[str]:
    return Words(text, "").all


@lru_cache(maxsize=512)
def _as_sum(text: str) -> Sum | None:
    """None unless the text is arithmetic and nothing else."""
    words = Words(text, "", stored=True)
    with suppress(CheckError):
        tree = Parser(words).sum()
        return None if words.peek() else tree
    return None


def _unquoted(text: str) -> str:
    """Removes quotes round the whole check, so that they do not end up in its last label."""
    bare = text.strip().removesuffix(".")
    return bare[1:-1] if len(bare) > 2 and tidy(bare[0]) == tidy(bare[-1]) in ("'", "`") else text


def _printable(label: str) -> str:
    """One line, with no control characters. Joiners stay, since emoji and some scripts need them."""
    kept = (each if each.isprintable() or each in "\u200c\u200d" else " " * each.isspace() for each in label)
    return " ".join("".join(kept).split())
