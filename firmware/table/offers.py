"""Which actions are on offer in a view, and which of them the four buttons have."""

from collections.abc import Iterable, Iterator, Sequence

from firmware.table import actions, commands
from firmware.table.commands import OpenMenu
from firmware.table.skills import ON_BUTTONS
from firmware.table.view import ActionView, Choice, Phase, View

BLANK = Choice()
_MENU = Choice("Menu", OpenMenu())
_MORE_SHORTCUTS = 4
"""How many of those that have no button are in the main menu."""


def four(choices: Iterable[Choice], last: Choice) -> tuple[Choice, ...]:
    return (*(*choices, BLANK, BLANK, BLANK)[:3], last)


def play_buttons(view: View) -> tuple[Choice, ...]:
    """Each keeps its job, unless the tower is asking something. Then the answers take their place."""
    ranked = sorted(_offers(view), key=lambda each: -each.priority)
    what, who, back = (next((each.choice for each in ranked if each.button == n), BLANK) for n in range(3))
    if doubt := doubt_buttons(view):
        return next((each.choice for each in view.extras if each.asks), what), *doubt, _MENU
    if answers := [each.choice for each in view.answers]:
        return four([what, *answers, back] if len(answers) == 1 else [*answers, back], _MENU)
    quick = list(view.shortcuts) if view.asks_difficulty else _turn_choices(view)
    if len(quick) >= ON_BUTTONS or (quick and view.asks_difficulty):
        return four(quick, _MENU)
    return quick[0] if quick else what, who, quick[1] if len(quick) > 1 else back, _MENU


def main_menu(view: View) -> list[Choice]:
    return [each.choice for each in sorted(_offers(view), key=lambda each: each.place) if each.in_menu]


def doubt_buttons(view: View) -> tuple[Choice, ...]:
    """Confirm and Set value, for the first die that the tower is asking about."""
    if not (view.phase is Phase.ASK and (doubt := view.doubt)):
        return ()
    confirm = Choice(doubt.confirm, commands.Confirm(doubt.die)) if doubt.confirm else BLANK
    return confirm, Choice(doubt.correct, OpenMenu(("value", str(doubt.die))))


def other_details(view: View) -> Sequence[ActionView]:
    """Those that have no button of their own."""
    return [each for each in view.details if each != _likely_detail(view)]


def _offers(view: View) -> Iterator[ActionView]:
    yield from view.extras
    yield from _for_the_turn(view)
    yield from _for_the_roll(view)
    yield actions.CHECK.offer()
    plain = {
        actions.PLAYER: view.players,
        actions.EARLIER_EFFECT: view.unpicked,
        actions.REMINDERS: view.reminders,
        actions.TYPE: view.wanted or view.keypads,
    }
    yield from (action.offer() for action, is_on_offer in plain.items() if is_on_offer)
    if view.can_undo:
        yield actions.UNDO.offer(label=view.undo)
    yield actions.SET_UP_DICE.offer()


def _for_the_turn(view: View) -> Iterator[ActionView]:
    if len(view.players) > 1 and view.phase in (Phase.READY, Phase.RESULT):
        passing = commands.SetPlayer(view.next_player)
        yield actions.NEXT_PLAYER.offer(passing, detail=view.next_player)
        if view.player and _passes_by_hand(view):
            yield actions.PASS_TURN.offer(passing, f"{view.next_player}'s turn")
    for each in () if view.asks_difficulty else _turn_choices(view)[ON_BUTTONS:][:_MORE_SHORTCUTS]:
        yield actions.SHORTCUT.offer(each.command, each.label, each.detail)
    if second := view.second_way_to_pass:
        yield actions.SECOND_WAY_TO_PASS.offer(second.command, second.label)
    # Shortcuts are the skills, already on show.
    if len(view.skills) >= ON_BUTTONS and not (view.can_cancel or view.is_auto or view.shortcuts):
        yield actions.SKILLS.offer()


def _for_the_roll(view: View) -> Iterator[ActionView]:
    if waiting := [place for place, each in enumerate(view.opportunities) if each.effects and not each.picked]:
        yield actions.PICK_EFFECT.offer(OpenMenu(("effect", str(waiting[0]))))
    if places := [place for place, die in enumerate(view.dice) if die.values]:
        yield actions.CORRECT.offer(OpenMenu(("value", str(places[0]))) if len(places) == 1 else None)
    if view.can_cancel:
        yield actions.CANCEL.offer()
    if likely := _likely_detail(view):
        yield actions.LIKELY_DETAIL.offer(likely.command, likely.label)
    if others := other_details(view):
        yield actions.DETAILS.offer()
        if view.is_auto:
            only = others[0] if len(others) == 1 else actions.DETAILS.offer()
            yield actions.DETAILS_BUTTON.offer(only.command, only.label)
    plain = {
        actions.WRONG_CHECK: view.result,
        actions.WRONG_PLAYER: view.result and view.players,
        actions.WHOSE_DICE: view.claims,
        actions.LEAVE_OUT: doubt_buttons(view),
        actions.CANCEL_IN_MENU: doubt_buttons(view) or view.answers,
    }
    yield from (action.offer() for action, is_on_offer in plain.items() if is_on_offer)


def _passes_by_hand(view: View) -> bool:
    return len(view.players) > 1 and not (view.is_auto and view.dice_name_everyone)


def _likely_detail(view: View) -> ActionView | None:
    """It has the second button only at a table that never needs that to pass the turn."""
    return view.likely_detail if view.is_auto and not _passes_by_hand(view) else None


def _turn_choices(view: View) -> list[Choice]:
    """As a turn begins: an effect that was passed on, and then the player's likeliest checks."""
    offers = [Choice(each.offer, commands.ApplyReminder(each.id)) for each in view.reminders if each.offer]
    return [*offers[:1], *view.shortcuts] if view.turn_is_new else []
