"""What can be said of a roll after its throw, and what that would change."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from engine.check import Check, Faces, Outcome
from engine.compound import Labelled
from engine.d11 import D11, STEP, TARGETS
from engine.rulebook import Rulebook
from engine.text import CheckError
from engine.two_dice import KINDS, TwoDice


class About(StrEnum):
    DIFFICULTY = "difficulty"
    SPECIFIC_SKILL = "specific-skill"
    SKILL = "skill"
    EFFECT = "effect"


class Detail(NamedTuple):
    about: About
    label: str
    """For a button: "tough", "+1" or the skill's name."""
    check: Check
    """The roll's check with this detail. The same faces fill it."""
    text: str
    """What asks for it. That of a skill holds the skill's name."""


class NearMiss(NamedTuple):
    detail: Detail
    outcome: Outcome
    words: str
    """Such as "With +1: success, quality 5"."""


def details(check: Check, rulebook: Rulebook | None = None, player: str = "") -> list[Detail]:
    """What one press could add to a thrown check: a d11's difficulty, a specific skill's +1, or a player's skill."""
    if isinstance(check, Labelled):
        return [
            each._replace(check=Labelled(each.check, check.name), text=f"{each.text} # {check.name}")
            for each in details(check.check, rulebook, player)
        ]
    found = []
    if isinstance(check, D11):
        others = {name: replace(check, target=target) for name, target in TARGETS.items() if target != check.target}
        found += [Detail(About.DIFFICULTY, name, other, other.text) for name, other in others.items()]
    if isinstance(check, TwoDice) and not check.modifier:
        found.append(Detail(About.SPECIFIC_SKILL, "+1", check.shifted(1), check.shifted(1).text))
    return [*found, *(_skills(check, rulebook, player) if rulebook else ())]


def effect_detail(check: Check, label: str, modifier: int) -> Detail:
    """An effect that a house rule gives this modifier."""
    return Detail(About.EFFECT, label, check.shifted(modifier), check.shifted(modifier).text)


def near_misses(check: Check, faces: Faces, offered: Iterable[Detail]) -> list[NearMiss]:
    """The details that would turn a failure into a success, or pass one more difficulty."""
    if check.needs(faces):
        return []
    now, found = check.outcome(faces), []
    for detail in offered:
        if detail.about is not About.DIFFICULTY and not detail.check.needs(faces):
            outcome = detail.check.outcome(faces)
            if (now.success is False and outcome.success) or (
                now.success is None and len(outcome.passes) > len(now.passes)
            ):
                found.append(NearMiss(detail, outcome, f"With {detail.label}: {_verdict(outcome)}"))
    return found


def one_step(check: Check, faces: Faces, direction: int) -> str:
    """What one difficulty down (1, as `Effect.direction` helps) or up (-1) would have given. Empty if there is none."""
    check = check.check if isinstance(check, Labelled) else check
    if not direction or check.needs(faces):
        return ""
    lead = f"One difficulty {'down' if direction > 0 else 'up'}"
    steps = 1 if direction > 0 else -1
    if isinstance(check, D11):
        if check.target is None:
            return f"{lead}: {_verdict(check.shifted(STEP * steps).outcome(faces))}"
        other = replace(check, target=check.target - STEP * steps)
        return f"{lead} ({other.difficulty}): {_verdict(other.outcome(faces))}"
    if isinstance(check, TwoDice):
        # Another difficulty is another die, so these faces cannot say how it would have gone.
        place = KINDS.index(check.slots(faces)[0].kind) - steps
        return f"{lead} is a {KINDS[place]}" if 0 <= place < len(KINDS) else ""
    return ""


def _skills(check: Check, rulebook: Rulebook, player: str) -> Iterator[Detail]:
    """The player's names that call for the same dice. A skill takes the place of any modifier."""
    plain = replace(check, modifier=0) if isinstance(check, D11 | TwoDice) else check
    for name in rulebook.own_names(player):
        texts = [f"{plain.text} {name}", name]
        if isinstance(check, TwoDice):
            texts.append(f"{check.difficulty.text} vs {name}")
        for text in texts:
            with suppress(CheckError):
                other = rulebook.parse(text, player)
                if other != check and _dice(other) == _dice(check):
                    yield Detail(About.SKILL, name, other, text)
                    break


def _dice(check: Check) -> list[object]:
    return [(slot.key, slot.kind, slot.open) for slot in check.slots({})]


def _verdict(outcome: Outcome) -> str:
    return outcome.headline.lower() + (f", quality {outcome.quality}" if outcome.quality else "")
