"""A preset or a skill is known by its name, since two may have one formula."""

from typing import NamedTuple

from engine.check import Check
from engine.rulebook import Rulebook
from engine.spelling import clarify
from engine.text import Ambiguous


class Asked(NamedTuple):
    check: Check
    preset: str = ""
    """The name in it. Of several, the first that is the player's own."""
    named: str = ""
    """The text that asked for it, if that has a name in it."""

    @property
    def text(self) -> str:
        """What asks for it again."""
        return self.named or self.check.text


def ask_for(rulebook: Rulebook, text: str, player: str = "") -> Asked:
    """Raises `CheckError`."""
    check = rulebook.parse(text, player)
    if not (names := rulebook.names_in(text, player)):
        return Asked(check)
    name = next((each for each in names if rulebook.is_own(each, player)), names[0])
    return Asked(check, name, rulebook.spelled(text))


def ask_again(rulebook: Rulebook, text: str, player: str = "") -> Asked:
    """For text that the tower once took, as from the roll log or the saved play. It keeps the meaning that it had."""
    try:
        return ask_for(rulebook, text, player)
    except Ambiguous:
        return ask_for(rulebook, clarify(text, rulebook, player), player)
