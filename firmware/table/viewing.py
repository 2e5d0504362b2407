"""Builds the `View` of a game, which holds everything that the outputs show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from engine.auto import Auto, is_auto
from engine.check import Check
from engine.d11 import D11
from engine.rulebook import Rulebook
from firmware.records.log.records import RollRecord
from firmware.table import actions, skills, wording
from firmware.table.claims import colour_to_remember, dice_to_claim
from firmware.table.commands import AnswerAsk, ClaimDice, SetCheck
from firmware.table.details import details_of, near_miss
from firmware.table.game import RECENT_ROLLS, Game
from firmware.table.roll import Roll, as_thrown
from firmware.table.state import State, Turn
from firmware.table.view import ActionView, Choice, Phase, RollView, UnpickedView, View

UNPICKED_SHOWN = 3
"""A table that never picks effects is not buried in them. History has the rest."""


def view_of(game: Game) -> View:
    state, coming = game.state, game.state.coming
    roll = state.roll or coming
    asks, under_auto = game.asks, is_auto(state.check)
    recent, record = game.ledger.recent[:RECENT_ROLLS], game.record
    earlier = [each for each in recent if not (record and each.id == record.id)]
    check, offers = wording.check_view(coming.check, coming.preset, coming.asked), state.offers
    details, likely_detail = details_of(game.rulebook, state)
    moved_on = bool(record) and _next_differs(roll, coming)
    return View(
        phase=Phase.ASK if asks else phase_of(roll),
        check=replace(check, asked=state.asked.text) if state.named or coming.inferred_from else check,
        player=state.player,
        prompt=wording.prompt(coming),
        wanted=tuple(map(wording.wanted_view, coming.needed)),
        dice=wording.die_views(roll),
        reroll=bool(roll.reroll),
        again=wording.again_view(roll),
        ask=asks[0] if asks else None,
        opportunities=wording.opportunity_views(roll),
        result=wording.result_view(record, roll.outcome) if record else None,
        reminders=tuple(
            wording.reminder_view(each, each in coming.reminders, each in offers) for each in state.all_reminders
        ),
        recent=tuple(map(wording.result_view, recent)),
        players=game.players,
        added_players=tuple(each for each in game.players if each in state.players),
        doubt=None if game.dispute else wording.doubt_view(roll),
        unpicked=_unpicked(earlier),
        latest=latest_view(game),
        checks=checks_for(game.rulebook, state),
        skills=skills.skills_of(game.rulebook, state.player),
        shared_checks=skills.shared_checks(game.rulebook, state) if game.players else (),
        shortcuts=skills.shortcuts(game.rulebook, state) if state.turn_is_new and not under_auto else (),
        next_player=game.turns.next_player(state),
        second_way_to_pass=game.turns.second_way_to_pass(state),
        turn_is_new=state.turn_is_new,
        asks_difficulty=state.turn_is_new and state.turn is Turn.SKILLED,
        can_undo=game.can_undo,
        undo="Undo edit" if game.undoes_edit else "Undo",
        can_cancel=state.open_roll is not None,
        secret=game.secret_of is not None,
        tally=wording.tally_view(roll),
        prospects=() if coming.faces else wording.prospect_views(coming.check),
        moved_on=moved_on,
        next_up=wording.next_up(state.player, check) if moved_on else "",
        extras=tuple(_extras(game, roll)),
        answers=_answers(game),
        details=details,
        likely_detail=likely_detail,
        near_miss=near_miss(game.rulebook, state),
        claims=() if game.secret_of else _claims(game),
        set_up_dice=actions.SET_UP_DICE.offer(),
        keypads=wording.any_die_keypads() if coming.undecided and not coming.needed else (),
        is_auto=under_auto,
        dice_name_everyone=game.turns.dice_name_everyone(state),
        own_checks=tuple(skills.own_checks(game.rulebook, state)),
    )


def _extras(game: Game, roll: Roll) -> Iterator[ActionView]:
    if not game.secret_of and (colour := colour_to_remember(game.dice_key, game.state.roll)):
        question = f"Is {colour} always the difficulty?"
        yield actions.REMEMBER_COLOUR.offer(label=f"Always {colour}", detail=question, asks=True)
    if roll.takes_advantage:
        yield from (actions.ADVANTAGE.offer(), actions.DISADVANTAGE.offer())


def _answers(game: Game) -> tuple[ActionView, ...]:
    """Twins that show the same face need only one."""
    question = game.question
    offers = {
        each.label: actions.ANSWER.offer(AnswerAsk(place), each.label, each.detail, {"option": place})
        for place, each in enumerate(question.options if question else ())
    }
    return tuple(offers.values())


def _claims(game: Game) -> tuple[ActionView, ...]:
    """With no phone to type a name on, a new player is named for their colour."""
    own, difficulty = (dice_to_claim(game.dice_key, game.state.roll, each) for each in (False, True))
    labels = {name: name for name in game.players} if own else {}
    if own and game.dice_key.is_free(as_thrown(own[0])):
        labels.setdefault(colour := str(own[0].colour).capitalize(), f"New player: {colour}")
    claims = [actions.CLAIM.offer(ClaimDice(name), label, body={"player": name}) for name, label in labels.items()]
    if difficulty and not game.dice_key.is_difficulty(as_thrown(difficulty[0])):
        claims.append(actions.REMEMBER_COLOUR.offer(label=f"Difficulty dice: {difficulty[0].colour}"))
    return tuple(claims)


def latest_view(game: Game) -> RollView | None:
    latest = game.ledger.latest
    return wording.roll_view(latest, game.ledger.records[latest.serial]) if latest else None


def _next_differs(roll: Roll, coming: Roll) -> bool:
    """An open check, or one that was given a detail or advantage late, is not logged as it was asked for."""
    asked = (roll.before_advantage or roll.asked).shifted(roll.shift)
    return roll.player != coming.player or not (roll.called == coming.asked.text or asked.text == coming.check.text)


def phase_of(roll: Roll) -> Phase:
    return (
        Phase.RESULT if roll.outcome else Phase.REROLL if roll.reroll else Phase.WAITING if roll.faces else Phase.READY
    )


def _unpicked(earlier: Sequence[RollRecord]) -> tuple[UnpickedView, ...]:
    """Each player's are counted apart, so that their own phone always has them."""
    found: list[UnpickedView] = []
    for view in (view for record in earlier for view in wording.unpicked_views(record)):
        if sum(each.result.player == view.result.player for each in found) < UNPICKED_SHOWN:
            found.append(view)
    return tuple(found)


def checks_for(rulebook: Rulebook, state: State | None = None) -> tuple[Choice, ...]:
    texts = skills.own_checks(rulebook, state) if state else []
    own = {text: _own_choice(rulebook, text, state.player) for text in texts if state}
    return (*own.values(), *(each for each in _common_checks(rulebook) if each.label not in own))


@lru_cache(maxsize=2)
def _common_checks(rulebook: Rulebook) -> tuple[Choice, ...]:
    systems = sorted(rulebook.systems, key=lambda system: (system is not Auto, system is not D11))
    examples = {text: rulebook.parse(text) for system in systems for text in system.examples}
    presets = [_choice(name, check) for name, check in rulebook.presets.items()]
    return (*presets, *(_choice(text, check) for text, check in examples.items()))


@lru_cache(maxsize=512)
def _own_choice(rulebook: Rulebook, text: str, player: str) -> Choice:
    return _choice(text, rulebook.parse(text, player))


def _choice(label: str, check: Check) -> Choice:
    words = (check.text if check.text != label else "", wording.check_view(check).chance)
    return Choice(label, SetCheck(label), " · ".join(filter(None, words)))
