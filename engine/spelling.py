"""Respells stored check text that is now refused as ambiguous, such as 2d6>=6, so that it keeps its old meaning."""

import re
from contextlib import suppress

from engine.check import Check
from engine.rulebook import Rulebook
from engine.text import Ambiguous, CheckError

SUSPECT = re.compile("[xｘ<>=≤≥＜＞＝]", re.IGNORECASE)
"""Text with none of these is never ambiguous."""
_COMPARISON = "[<>＜＞][=＝]?|[=＝≤≥]"
_RESPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), clear)
    for pattern, clear in (
        (r"[xｘ](?=[\s+−-]*[\d(dw])", "*"),
        (rf"(?<![^\W\d])({_COMPARISON})", r"cs\1"),
        (rf"(?<=[^\W\d])({_COMPARISON})", r" cs\1"),
        (r"\s*(>=|≥)\s*", " vs "),
        (rf"((?:^|;)\s*(?:\d+\s*[x×]\s*)?)([^;#]*?)\s*((?:{_COMPARISON})[^<>=≤≥;#]*(?=$|[;#]))", r"\1(\2)\3"),
    )
]
_COMPARED = r"((?:[<>]=?|=)-?[0-9]+)"
_FORMER = [
    (re.compile(rf"(^|; |[0-9]x )([^ ;#]*?)(?:cs)?{_COMPARED}(!?)(?=$|;| #)"), r"\1\2\4\3"),
    (re.compile(rf"(^|; |[0-9]x )\(([^ ;#]*!)\){_COMPARED}"), r"\1\2\3"),
]


def clarify(text: str, rulebook: Rulebook | None = None, player: str = "") -> str:
    """The text with the meaning that it had, spelled clearly. Its names and labels stay. Other text is unchanged."""
    if not SUSPECT.search(text):
        return text
    rulebook = (rulebook or Rulebook()).reading(stored=True)
    strict = rulebook.reading(stored=False)
    # A character's name may be only the end of a check, such as "x2".
    lead = "" if _meaning(text, rulebook, player) else "1d20 "
    meant = _meaning(lead + text, rulebook, player)
    for pattern, clear in _RESPELLINGS if meant else ():
        for match in reversed(list(pattern.finditer(text))):
            if not _is_ambiguous(lead + text, strict, player):
                return text
            edited = text[: match.start()] + match.expand(clear) + text[match.end() :]
            if _meaning(lead + edited, rulebook, player) == meant:
                text = edited
    return text


def logged_texts(text: str) -> tuple[str, str]:
    """A check's own text, and the text that its rolls were once logged under. The two are most often the same."""
    former = text
    for pattern, was in _FORMER:
        former = pattern.sub(was, former)
    with suppress(CheckError):
        if former != text and Rulebook().parse_plain(former).text == text:
            return text, former
    return text, text


def _meaning(text: str, rulebook: Rulebook, player: str) -> Check | None:
    with suppress(CheckError):
        return rulebook.parse(text, player)
    return None


def _is_ambiguous(text: str, rulebook: Rulebook, player: str) -> bool:
    try:
        rulebook.parse(text, player)
    except CheckError as error:
        return isinstance(error, Ambiguous)
    return False
