"""The nearest text that works, for text that does not."""

from collections.abc import Callable, Iterable, Iterator

from engine.text import TextError


def suggest(error: TextError, vocabulary: Iterable[str], works: Callable[[str], str | None]) -> list[str]:
    """`works` gives a repair as it should be shown, or None. The first repairs that work win."""
    for repairs in _repairs(error, sorted(vocabulary)):
        if found := [shown for repair in repairs if (shown := works(" ".join(repair.split())))]:
            return list(dict.fromkeys(found))
    return []


def _repairs(error: TextError, vocabulary: list[str]) -> Iterator[list[str]]:
    from difflib import get_close_matches  # Slow to import, and `resolve` must be quick.

    (start, end), text = error.span, error.words.text
    before, word, after = text[:start], text[start:end], text[end:]
    yield [error.rewritten]
    for near in get_close_matches(text, vocabulary, 1) if start == 0 and text.replace(" ", "").isalpha() else ():
        yield [near]
    for near in get_close_matches(word, vocabulary, 3) if word.isalpha() and len(word) > 2 else ():
        yield [f"{before}{near}{after}"]
    if word == "r":
        yield [f"{before}{other}{after}" for other in error.instead]
    for other in error.instead:
        yield [f"{before}{other}{after}" if word else f"{before}{' ' * (before[-1:] + other[0]).isalnum()}{other}"]
    yield [f"{before} {after}"]
    yield [before]
