"""From a game to the view of it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from engine.check import Check
from engine.rulebook import Rulebook
from firmware.records.log.records import RollRecord
from firmware.table import skills, wording
from firmware.table.commands import SetCheck
from firmware.table.extras import extras_for
from firmware.table.game import RECENT_ROLLS, Game
from firmware.table.roll import Roll
from firmware.table.state import State, Turn
from firmware.table.view import Choice, Phase, RollView, UnpickedView, View

UNPICKED_SHOWN = 3
"""A table that never picks effects is not buried in them. History has the rest."""


def view_of(game: Game) -> View:
    state, coming = game.state, game.state.coming
    roll = state.roll or coming
    asks = wording.asks(state.open_roll)
    recent, record = game.ledger.recent[:RECENT_ROLLS], game.record
    earlier = [each for each in recent if not (record and each.id == record.id)]
    check, offers = wording.check_view(coming.check, coming.preset, coming.asked), state.offers
    return View(
        phase=Phase.ASK if asks else phase_of(roll),
        check=replace(check, asked=state.named) if state.named else check,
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
        doubt=wording.doubt_view(roll),
        unpicked=_unpicked(earlier),
        latest=latest_view(game),
        checks=checks_for(game.rulebook, state),
        skills=skills.skills_of(game.rulebook, state.player),
        shared_checks=skills.shared_checks(game.rulebook, state) if game.players else (),
        shortcuts=skills.shortcuts(game.rulebook, state) if state.turn_is_new else (),
        next_player=game.next_player,
        second_way_to_pass=game.second_way_to_pass,
        turn_is_new=state.turn_is_new,
        asks_difficulty=state.turn_is_new and state.turn is Turn.SKILLED,
        can_undo=game.can_undo,
        undo="Undo edit" if game.undoes_edit else "Undo",
        can_cancel=state.open_roll is not None,
        secret=game.secret_of is not None,
        tally=wording.tally_view(roll),
        prospects=() if coming.faces else wording.prospect_views(coming.check),
        moved_on=bool(record) and _next_differs(roll, coming),
        extras=extras_for(roll, game.new_face),
    )


def latest_view(game: Game) -> RollView | None:
    latest = game.ledger.latest
    return wording.roll_view(latest, game.ledger.records[latest.serial]) if latest else None


def _next_differs(roll: Roll, coming: Roll) -> bool:
    """An open check, or one that was given advantage late, is not logged as it was asked for."""
    asked = (roll.before_advantage or roll.asked).shifted(roll.shift)
    return (roll.player, asked.text) != (coming.player, coming.check.text)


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
    examples = {text: rulebook.parse(text) for system in rulebook.systems for text in system.examples}
    presets = [_choice(name, check) for name, check in rulebook.presets.items()]
    return (*presets, *(_choice(text, check) for text, check in examples.items()))


@lru_cache(maxsize=512)
def _own_choice(rulebook: Rulebook, text: str, player: str) -> Choice:
    return _choice(text, rulebook.parse(text, player))


def _choice(label: str, check: Check) -> Choice:
    words = (check.text if check.text != label else "", wording.check_view(check).chance)
    return Choice(label, SetCheck(label), " · ".join(filter(None, words)))
