"""Check text as people type it, cut into words that remember where they stood."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Self

from engine.kinds import Kind

MAX_CHARACTERS = 200
MAX_NUMBER = 9999
MODIFIERS = ("+0", "+1", "+2", "+3", "+4", "+5", "-5", "-4", "-3", "-2", "-1")
"""For a menu, which wraps round."""
VERSUS = ("vs", "v", "versus")
NOTE = re.compile(r"(?<!\[)\[(?![-+*/ 0-9dw%]*\])[^\[\]]*\]")
"""A note beside a term, as in 5[STR]. Numbers or dice in square brackets are no note, so they are never dropped."""
_WORD = re.compile(
    rf"\[\[|\]\]|(?P<note>{NOTE.pattern})"
    r"|[dw][0-9]+|[dw]%|df(?=[cdkmrvx]|\b)|[0-9]+|(?:vs|x)(?=[dw][0-9f%])|[a-z]+|[<>]=|\S"
)
_SIGNS = {"≥": ">=", "≤": "<=", "×": "x", "÷": "/", "[[": "(", "]]": ")"}
_FACE = re.compile(rf"(?:({'|'.join(Kind)})=)?([0-9]{{1,9}}|[+-]1)")


class CheckError(ValueError):
    """Bad check text or faces. The message is for people."""


class TextError(CheckError):
    """Check text that goes wrong at one word."""

    def __init__(self, words: "Words", problem: str, span: tuple[int, int], instead: Sequence[str] = ()) -> None:
        self.words, self.problem, self.span, self.instead = words, problem, span, instead
        self.rewritten: Sequence[str] = ()
        """Each way that the whole text may have been meant, where no one word mends it."""
        self.around = ("", "")
        """What stands before and after this roll in the check."""
        self.suggestions: Sequence[str] = ()
        self.example = words.example

    def perhaps(self, *rewritten: str) -> Self:
        self.rewritten = rewritten
        return self

    def __str__(self) -> str:
        (start, end), text = self.span, self.words.text
        where = f'at "{text[start:end]}"' if end > start else "at its end"
        pointer = " " * start + "^" * max(1, end - start)
        nearest = f"Did you mean: {' or '.join(self.suggestions)}\n" if self.suggestions else ""
        return f"Bad check {where}: {self.problem}.\n  {text}\n  {pointer}\n{nearest}For example: {self.example}"


class Ambiguous(TextError):
    """Text that other rollers read in different ways. Its suggestions spell each meaning clearly."""


class NamedFace(int):
    """A typed face that says which die shows it, as in d8=5."""

    kind: Kind

    @classmethod
    def of(cls, kind: Kind, value: int) -> Self:
        face = cls(value)
        face.kind = kind
        return face


def tidy(text: str) -> str:
    """Lower case, single spaces, plain signs for a phone's fancy ones, and no enclosing quotes or closing full stop."""
    if not text.isascii():
        # NFKC would turn ², ₂ and ② into a plain 2, and so 1² into 12.
        runs = groupby(text, lambda character: unicodedata.category(character) == "No")
        text = "".join("".join(run) if odd else unicodedata.normalize("NFKC", "".join(run)) for odd, run in runs)
    text = " ".join("".join(map(_plain, text.casefold())).split()).removesuffix(".")
    if len(text) > 2 and text[0] == text[-1] and text[0] in "'`":
        text = text[1:-1].removesuffix(".")
    return text.strip()


@lru_cache(maxsize=512)
def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Pd" or character == "−":
        return "-"
    if category in ("Pi", "Pf") or character in '"„':
        return "'"
    if category == "Cf":  # invisible marks that come along with pasted text
        return ""
    return character if character.isprintable() or character.isspace() else "?"


class Words:
    """A cursor over the words of one check."""

    def __init__(self, text: str, example: str, stored: bool = False) -> None:
        """`stored` text may be from before ambiguous spellings were refused, and keeps the meaning that it had."""
        self.text = text
        self.example = example
        self.stored = stored
        self._spans = [match.span() for match in _WORD.finditer(text) if not match["note"]]
        self.all = [_usual_spelling(text[start:end]) for start, end in self._spans]
        self.position = 0

    def __contains__(self, word: str) -> bool:
        return word in self.all

    def peek(self, ahead: int = 0) -> str:
        """The next word, or "" at the end."""
        index = self.position + ahead
        return self.all[index] if index < len(self.all) else ""

    def take(self, allowed: Collection[str]) -> str | None:
        word = self.peek()
        if word not in allowed:
            return None
        self.position += 1
        return word

    def take_phrase(self, allowed: Collection[str]) -> str | None:
        """The longest of several words."""
        for length in (3, 2, 1):
            if (phrase := " ".join(map(self.peek, range(length)))) in allowed:
                self.position += length
                return phrase
        return None

    def at_die(self, ahead: int = 0) -> bool:
        return bool(re.fullmatch("d([0-9]*|%|f)", self.peek(ahead)))

    def at_number(self, ahead: int = 0) -> bool:
        return self.peek(ahead).isascii() and self.peek(ahead).isdigit()

    def number(self, what: str = "a number", usual: int = 1) -> int:
        if not self.at_number():
            raise self.error(f"expected {what}", instead=[str(usual), f"{usual} {self.peek()}"])
        value = int(self.peek())
        if value > MAX_NUMBER:
            raise self.error(f"the largest number allowed is {MAX_NUMBER}", instead=[str(MAX_NUMBER)])
        self.position += 1
        return value

    def modifier(self) -> int:
        """The sum of any signed numbers."""
        total = 0
        while self.peek() in ("+", "-"):
            written = self.peek()
            total += self.sign() * self.number(f"a number after {written}")
        if abs(total) > MAX_NUMBER:
            raise self.error(f"the numbers may add up to at most {MAX_NUMBER}", back=1)
        return total

    def sign(self) -> int:
        """1 or -1, from any signs. A name that stands for +2 may follow a sign of its own."""
        sign = 1
        while taken := self.take(("+", "-")):
            sign *= int(f"{taken}1")
        return sign

    def since(self, position: int, until: int | None = None) -> str:
        """The text of these words."""
        spans = self._spans[position:until]
        return self.text[spans[0][0] : spans[-1][1]] if spans else ""

    def replaced(self, position: int, until: int, new: str) -> str:
        """The whole text, with `new` in place of these words."""
        start = self._spans[position][0]
        return self.text[:start] + new + self.text[self._spans[until - 1][1] if until > position else start :]

    def touches_last(self) -> bool:
        """Whether the next word follows the one before it with no space."""
        return 0 < self.position < len(self.all) and self._spans[self.position - 1][1] == self._spans[self.position][0]

    def refuse_ambiguous(self, position: int, readings: str, spellings: Sequence[str]) -> None:
        """Raises, unless the text is stored. `spellings` has a clear text for each of the `readings`."""
        if not self.stored:
            raise Ambiguous(self, f"this could {readings}", self._spans[position]).perhaps(*spellings)

    def end(self) -> None:
        if self.peek():
            raise self.error("the check should end before this")

    def error(self, problem: str, back: int = 0, instead: Sequence[str] = ()) -> TextError:
        """An error that points at the next word, or at one `back` words earlier. `instead` might replace that word."""
        index = self.position - back
        return TextError(self, problem, self._spans[index] if index < len(self.all) else (len(self.text),) * 2, instead)


def _usual_spelling(word: str) -> str:
    """German players write W, for Würfel, in place of d."""
    return f"d{word[1:]}" if word[0] == "w" and not word.isalpha() else _SIGNS.get(word, word)


def parse_faces(text: str) -> list[int]:
    """Faces with spaces or commas between them."""
    faces: list[int] = []
    for word in re.sub(" ?= ?", "=", tidy(text)).replace(",", " ").split():
        if not (match := _FACE.fullmatch(word)):
            raise CheckError(f'"{word:.40}" is not a face. Write numbers, such as 12 7.')
        value = int(match[2])
        faces.append(NamedFace.of(Kind(match[1]), value) if match[1] else value)
    return faces


def signed(modifier: int) -> str:
    """A modifier as it ends check text."""
    return f" {modifier:+}" if modifier else ""


def summed(numbers: Sequence[int]) -> str:
    """Such as "3 + 5 = 8", or just "3"."""
    first, *rest = numbers
    steps = "".join(f" {'−' if number < 0 else '+'} {abs(number)}" for number in rest)
    return f"{first}{steps} = {sum(numbers)}" if rest else str(first)


def added(number: int, modifier: int) -> str:
    return summed([number, modifier] if modifier else [number])
