"""What a player is likely to roll next: their character's skills, and the checks that they made lately."""

import re
from contextlib import suppress
from functools import lru_cache

from engine.d11 import D11, TARGETS
from engine.rulebook import Rulebook
from engine.text import CheckError
from engine.two_dice import TwoDice
from firmware.settings.presets import Asked, ask_for
from firmware.table.commands import PickSkill, SetCheck
from firmware.table.state import State, Turn
from firmware.table.view import Choice, SkillView, Way

_D11 = re.compile(rf"d11(?: ({'|'.join(TARGETS)}))?(?![a-z0-9]| [0-9])(.*)")


@lru_cache(maxsize=512)
def reread(rulebook: Rulebook, text: str, player: str) -> Asked | None:
    """None if a name in it has gone."""
    with suppress(CheckError):
        return ask_for(rulebook, text, player)
    return None


@lru_cache(maxsize=64)
def skills_of(rulebook: Rulebook, player: str) -> tuple[SkillView, ...]:
    """A skill that is only a modifier needs a check round it: any d11 difficulty, or a d20."""
    checks = rulebook.checks_of(player)
    skills = []
    for name in rulebook.own_names(player):
        if name in checks:
            skills.append(SkillView(name, checks[name].text, (Way(name, name),)))
            continue
        ways = [*(Way(each, f"d11 {each} {name}") for each in TARGETS), Way("d20", f"d20 {name}")]
        if working := tuple(way for way in ways if reread(rulebook, way.check, player)):
            skills.append(SkillView(name, "", working))
    return tuple(skills)


def own_checks(rulebook: Rulebook, state: State) -> list[Asked]:
    """The player's skills, and then their recent checks."""
    texts = [_usual(skill, state) for skill in skills_of(rulebook, state.player)] + state.lately_of(state.player)
    return [asked for text in dict.fromkeys(texts) if (asked := reread(rulebook, text, state.player))]


def returning(rulebook: Rulebook, state: State, player: str, default: str) -> Asked:
    """The check that comes with this player's turn. Nobody inherits the skill of the player before."""
    now, skills = state.asked, [_usual(skill, state) for skill in skills_of(rulebook, player)]
    texts = state.lately_of(player)
    if rulebook.is_own(now.preset, state.player):
        texts += [now.text] * rulebook.is_own(now.preset, player) + [*skills, default]
    elif now.check.system == TwoDice.system:
        found = (reread(rulebook, text, player) for text in skills)
        texts += [each.text for each in found if each and each.check.system == TwoDice.system]
    return next(filter(None, (reread(rulebook, text, player) for text in texts)), now)


def shortcuts(rulebook: Rulebook, state: State) -> tuple[Choice, ...]:
    """For the buttons as a turn begins: what else the player may want, the likeliest first."""
    now = state.asked
    if state.turn is Turn.SKILLED:
        return _difficulties(now.text)
    if state.turn is not Turn.NAMED:
        return ()
    skills = {skill.name: skill for skill in skills_of(rulebook, state.player)}
    lately = (reread(rulebook, text, state.player) for text in state.lately_of(state.player))
    choices: dict[str, Choice] = {}
    others = _difficulties(now.text)
    if others and now.preset in skills:
        choices[now.preset] = Choice("Difficulty", PickSkill(now.text))
    for asked in (*filter(None, lately), *own_checks(rulebook, state)):
        if (skill := skills.get(asked.preset)) and not skill.text:
            text = _usual(skill, state)
            choices.setdefault(skill.name, Choice(skill.name, (PickSkill if _D11.fullmatch(text) else SetCheck)(text)))
        elif asked.text != now.text:
            choices.setdefault(asked.text, Choice(asked.text, SetCheck(asked.text)))
    if not skills and not choices:
        return ()
    texts = {choice.command for choice in choices.values()}
    return (*choices.values(), *(each for each in others if now.preset not in skills and each.command not in texts))


def _difficulties(text: str) -> tuple[Choice, ...]:
    """The same d11 check at each other difficulty."""
    if not (match := _D11.fullmatch(text)):
        return ()
    others = (each for each in TARGETS if each != (match[1] or "average"))
    return tuple(Choice(each, SetCheck(f"d11 {each}{match[2]}")) for each in others)


def _usual(skill: SkillView, state: State) -> str:
    """A modifier goes on a d20 where the table is rolling those, and otherwise on the d11 at today's difficulty."""
    match = _D11.fullmatch(state.asked.text)
    on_d20 = state.check.system not in (D11.system, TwoDice.system) and "d11" not in " ".join(
        state.lately_of(state.player)
    )
    wanted = "d20" if on_d20 else (match and match[1]) or "average"
    return next((way for way in skill.ways if way.label == wanted), skill.ways[0]).check
