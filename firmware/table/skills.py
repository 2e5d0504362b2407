"""What a player is likely to roll next: their character's skills, and the checks that they made lately."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from engine.auto import Auto
from engine.d11 import D11, TARGETS
from engine.rulebook import Rulebook
from engine.text import CheckError
from engine.two_dice import TwoDice
from firmware.settings.presets import Asked, ask_again
from firmware.table.commands import PickSkill, SetCheck
from firmware.table.state import State, Turn
from firmware.table.view import Choice, SkillView, Way

ON_BUTTONS = 3
_OFTEN = 0.1
_SHARED_PRESETS = 2
_PLAIN_D11 = tuple(f"d11 {each}" for each in TARGETS)
_D11 = re.compile(rf"d11(?: ({'|'.join(TARGETS)}))?(?![a-z0-9]| [0-9])(.*)")


@lru_cache(maxsize=512)
def reread(rulebook: Rulebook, text: str, player: str) -> Asked | None:
    """Parses check text for this player. Returns None if a name in it no longer exists."""
    with suppress(CheckError):
        return ask_again(rulebook, text, player)
    return None


@lru_cache(maxsize=64)
def skills_of(rulebook: Rulebook, player: str) -> tuple[SkillView, ...]:
    """A skill that is only a modifier needs a check round it: any d11 difficulty, or a d20."""
    checks = rulebook.checks_of(player)
    return tuple(
        SkillView(
            name,
            checks[name].text if name in checks else "",
            tuple(Way(*way) for way in rulebook.ways_to_roll(name, player).items()),
        )
        for name in rulebook.own_names(player)
    )


def shared_checks(rulebook: Rulebook, state: State) -> tuple[SkillView, ...]:
    """For a phone, beside the skills: a few presets, those in use first, and the d11 at a table that rolls it."""
    presets = [SkillView(name, check.text, (Way(name, name),)) for name, check in rulebook.presets.items()]
    texts = [state.asked.text, *(text for _, text in state.recent_checks)]
    shown = sorted(presets, key=lambda each: each.name not in texts)[:_SHARED_PRESETS]
    on_d11 = any(map(_D11.fullmatch, texts)) or any(not each.text for each in skills_of(rulebook, state.player))
    d11 = SkillView("d11", "", tuple(Way(each, f"d11 {each}") for each in TARGETS))
    return (*(each for each in presets if each in shown), *([d11] if on_d11 else []))


def own_checks(rulebook: Rulebook, state: State) -> list[str]:
    """The player's skills, and then their recent checks."""
    texts = [_usual(skill, state) for skill in skills_of(rulebook, state.player)] + state.recent_checks_of(state.player)
    found = (reread(rulebook, text, state.player) for text in texts)
    return list(dict.fromkeys(asked.text for asked in found if asked))


def returning(rulebook: Rulebook, state: State, player: str, default: str) -> Asked:
    """Returns the check to set as this player's turn begins. It is never the previous player's skill."""
    now, skills = state.asked, [_usual(skill, state) for skill in skills_of(rulebook, player)]
    texts = state.recent_checks_of(player)
    if rulebook.is_own(now.preset, state.player):
        texts += [now.text] * rulebook.is_own(now.preset, player) + [*skills, default]
    elif now.check.system == TwoDice.system:
        found = (reread(rulebook, text, player) for text in skills)
        texts += [each.text for each in found if each and each.check.system == TwoDice.system]
    return next(filter(None, (reread(rulebook, text, player) for text in texts)), now)


def shortcuts(rulebook: Rulebook, state: State) -> tuple[Choice, ...]:
    """For the buttons as a turn begins: what else the player may want. The likeliest few come first."""
    now = state.asked
    if state.turn is Turn.SKILLED:
        return _difficulties(now.text)
    if state.turn is not Turn.NAMED:
        return ()
    skills, history = skills_of(rulebook, state.player), state.history_of(state.player)
    whole = [skill.name for skill in skills if skill.text]
    on_d11 = _d11_share(state)
    plain = _PLAIN_D11 if on_d11 and (skills or len(set(history)) > 1) else ()
    likelihood: dict[Choice, float] = {}
    # An evening is too short to tell one skill or difficulty from the next, so each shares in its family's rolls.
    for family, prior in ((whole, 2 * (1 - on_d11) + 0.1), (plain, 2 * on_d11)):
        usual = sum(text in family for text in history) / max(1, len(family))
        for text in family:
            choice = Choice(text.removeprefix("d11 "), SetCheck(text), text * (text in plain))
            likelihood[choice] = (history.count(text) + 3 * usual) / 4 + prior
    for skill in (skill for skill in skills if not skill.text):
        text, rolled = _usual(skill, state), [way.check for way in skill.ways]
        label, command = (
            "Difficulty" if now.text in rolled else skill.name,
            PickSkill if _D11.fullmatch(text) else SetCheck,
        )
        likelihood[Choice(label, command(text))] = sum(each in rolled for each in history) / 4 + on_d11 / 2
    listed = {*plain, *(way.check for skill in skills for way in skill.ways)}
    for text in state.recent_checks_of(state.player):
        if text not in listed and (asked := reread(rulebook, text, state.player)):
            likelihood[Choice(asked.text, SetCheck(asked.text))] = history.count(text) / 2
    for name in list(rulebook.presets)[:_SHARED_PRESETS] if skills else ():
        likelihood.setdefault(Choice(name, SetCheck(name)), 0)
    choices = [each for each in likelihood if each.command != SetCheck(now.text)]
    ranked = sorted(choices, key=lambda each: -likelihood[each])
    d11 = Choice("d11", PickSkill(now.text if now.text in plain else "d11 average"))
    rest = [d11 if each.detail in plain else each for each in ranked[ON_BUTTONS:]]
    if rest and not plain:
        rest.append(d11)
    return (*(each for each in choices if each in ranked[:ON_BUTTONS]), *dict.fromkeys(rest))


def second_way_to_pass(rulebook: Rulebook, state: State, player: str, default: str) -> Choice | None:
    """Returns a second button for passing the turn, at a table that rolls both skills and the d11.

    Skills and d11 difficulties do not fit on three buttons together, so each gets its own way to pass the turn.
    """
    if state.turn is not Turn.ROLLED or _d11_share(state) < _OFTEN or len(skills_of(rulebook, player)) < ON_BUTTONS:
        return None
    theirs = replace(state.asking(returning(rulebook, state, player, default)), player=player, turn=Turn.NAMED)
    for choice in shortcuts(rulebook, theirs)[ON_BUTTONS:]:
        if isinstance(choice.command, PickSkill):
            name = choice.command.text.split(" ", 2)[2:] or ["d11"]
            return Choice(f"{player}: {name[0]}", replace(choice.command, player=player))
    return None


def _d11_share(state: State) -> float:
    """Returns the share of the table's recent checks that were d11s. It starts low, so one roll decides nothing."""
    texts = [state.asked.text, *(text for _, text in state.recent_checks)]
    return sum(text.startswith("d11") for text in texts) / (len(texts) + 4)


def _difficulties(text: str) -> tuple[Choice, ...]:
    """The same d11 check at each other difficulty."""
    if not (match := _D11.fullmatch(text)):
        return ()
    others = (each for each in TARGETS if each != (match[1] or "average"))
    return tuple(Choice(each, SetCheck(text := f"d11 {each}{match[2]}"), text) for each in others)


def _usual(skill: SkillView, state: State) -> str:
    """A modifier goes on a d20 where the table is rolling those, and otherwise on the d11 at today's difficulty."""
    match = _D11.fullmatch(state.asked.text)
    on_d20 = state.check.system not in (Auto.system, D11.system, TwoDice.system) and "d11" not in " ".join(
        state.recent_checks_of(state.player)
    )
    wanted = "d20" if on_d20 else (match and match[1]) or "average"
    return next((way for way in skill.ways if way.label == wanted), skill.ways[0]).check
