"""What can be said of a roll after its throw, and what that would change."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from engine.check import Check, Faces, Outcome
from engine.compound import Labelled
from engine.d11 import D11, STEP, TARGETS
from engine.matching import has_same_slots
from engine.rulebook import Rulebook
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


def details(check: Check, rulebook: Rulebook | None = None, player: str = "", named: str = "") -> list[Detail]:
    """What one press could add to a thrown check: a d11's difficulty, a player's skill, or a specific skill's +1.

    `named` is the text that asked for the check. A detail keeps the skill in it.
    """
    if isinstance(check, Labelled):
        return [
            each._replace(check=Labelled(each.check, check.name), text=f"{each.text} # {check.name}")
            for each in details(check.check, rulebook, player, named.partition("#")[0])
        ]

    def detail(about: About, label: str, other: Check, text: str) -> Detail:
        keeps_name = rulebook and named and rulebook.try_parse(text, player)
        is_same = keeps_name and _with_dice_of(keeps_name, check) == other
        return Detail(about, label, other, text if is_same else other.text)

    found, names = [], " ".join(rulebook.names_in(named, player)) if rulebook and named else ""
    if isinstance(check, D11):
        others = {name: replace(check, target=target) for name, target in TARGETS.items() if target != check.target}
        found += [detail(About.DIFFICULTY, name, other, f"d11 {name} {names}") for name, other in others.items()]
    skills = list(_skills(check, rulebook, player)) if rulebook else []
    # A skill of this very die comes before the +1, and a bare modifier after it.
    found += [each for each in skills if each.text == each.label]
    if isinstance(check, TwoDice) and not check.modifier:
        found.append(detail(About.SPECIFIC_SKILL, "+1", check.shifted(1), f"{named} +1"))
    return [*found, *(each for each in skills if each.text != each.label)]


def effect_detail(check: Check, label: str, modifier: int) -> Detail:
    """An effect that a house rule gives this modifier."""
    return Detail(About.EFFECT, label, check.shifted(modifier), check.shifted(modifier).text)


def near_misses(check: Check, faces: Faces, offered: Iterable[Detail]) -> list[NearMiss]:
    """The details that would turn a failure into a success, or pass one more difficulty."""
    if check.needs(faces):
        return []
    now, found = check.outcome(faces), []
    for detail in offered:
        if detail.about is not About.DIFFICULTY and has_same_slots(check, detail.check, faces):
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
    """The player's names, and the presets, that call for the same dice. A skill takes the place of any modifier."""
    plain, whole = replace(check, modifier=0) if isinstance(check, D11 | TwoDice) else check, _checks(rulebook, player)
    for name in dict.fromkeys([*rulebook.own_names(player), *rulebook.presets]):
        text = name if name in whole else f"{plain.text} {name}"
        other = whole.get(name) or rulebook.try_parse(text, player)
        if other and _dice(other := _with_dice_of(other, check)) == _dice(check):
            yield Detail(About.SKILL, name, other, text)


@lru_cache(maxsize=64)
def _checks(rulebook: Rulebook, player: str) -> dict[str, Check]:
    presets = {name: check for name, check in rulebook.presets.items() if not rulebook.is_own(name, player)}
    return presets | rulebook.checks_of(player)


def _with_dice_of(other: Check, check: Check) -> Check:
    """Returns `other` with its open dice filled in from `check`."""
    if isinstance(other, Labelled):
        return replace(other, check=_with_dice_of(other.check, check))
    if isinstance(other, TwoDice) and isinstance(check, TwoDice):
        difficulty = other.difficulty if other.difficulty.kind else check.difficulty
        return replace(other, difficulty=difficulty, skill=other.skill if other.skill.kind else check.skill)
    return other


def _dice(check: Check) -> object:
    """Returns a value that is equal for checks that can take each other's dice. A d11's d12 is not a sum's."""
    slots = check.slots({})
    if check.system in (D11.system, TwoDice.system):
        return check.system, [(slot.kind, slot.open) for slot in slots]
    return sorted((slot.kind, slot.fudge) for slot in slots)


def _verdict(outcome: Outcome) -> str:
    return outcome.headline.lower() + (f", quality {outcome.quality}" if outcome.quality else "")
