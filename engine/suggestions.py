"""Hints for text that does not work. A suggestion only respells what was typed, so it never changes the meaning."""

from collections.abc import Callable, Iterable, Iterator

from engine.text import TextError

_LIKENESS = 0.7
"""How alike a word must be to a known one, from 0 to 1, to be taken for its misspelling."""


def add_hints(error: TextError, vocabulary: Iterable[str], works: Callable[[str], bool]) -> None:
    """Suggests the first respellings that work. A repair that needs another number or die is only an example."""

    def working(repairs: Iterable[str]) -> list[str]:
        whole = (" ".join(repair.join(error.around).split()) for repair in repairs)
        return [text for text in dict.fromkeys(whole) if works(text)]

    error.suggestions = next(filter(None, map(working, _respellings(error, sorted(vocabulary)))), [])
    if not error.suggestions:
        error.example = next(iter(working(_with(error, other) for other in error.instead)), error.example)


def _respellings(error: TextError, vocabulary: list[str]) -> Iterator[Iterable[str]]:
    from difflib import get_close_matches  # Slow to import, and `resolve` must be quick.

    (start, end), text = error.span, error.words.text
    word = text[start:end]
    yield error.rewritten
    if start == 0 and text.replace(" ", "").isalpha():
        yield get_close_matches(text, vocabulary, 1, _LIKENESS)
    for near in get_close_matches(word, vocabulary, 3, _LIKENESS) if word.isalpha() and len(word) > 2 else ():
        yield [_with(error, near)]
    if word:  # These keep the word, and add only a sign, a bracket or a letter.
        added = (other for other in error.instead if word in other)
        yield [_with(error, other) for other in added if not any(map(str.isdigit, other.replace(word, "", 1)))]
    else:  # The text stops short, and these complete it.
        yield from ([_with(error, other)] for other in error.instead)


def _with(error: TextError, other: str) -> str:
    """The text with `other` in place of the bad word."""
    (start, end), text = error.span, error.words.text
    gap = " " * (start == end and (text[start - 1 : start] + other[0]).isalnum())
    joins_numbers = other[-1:].isdigit() and text[end : end + 1].isdigit()
    return f"{text[:start]}{gap}{other}{' ' * joins_numbers}{text[end:]}"
