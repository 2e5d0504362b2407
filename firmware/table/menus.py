"""What the four buttons do, and the menus that they open. All of it follows from the view."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from engine.rulebook import Rulebook
from engine.text import NamedFace
from firmware.table import commands, wording
from firmware.table.commands import OpenMenu
from firmware.table.skills import ON_BUTTONS
from firmware.table.view import Choice, DieView, Keypad, Menu, Phase, UnpickedView, View

_BLANK = Choice()
_MORE_SHORTCUTS = 4
"""How many of those that have no button are in the main menu."""
MENU_BUTTONS = (
    Choice("Up", commands.MoveCursor(-1)),
    Choice("Down", commands.MoveCursor(1)),
    Choice("Choose", commands.Choose()),
    Choice("Back", commands.Cancel()),
)


def four(choices: Iterable[Choice], last: Choice) -> tuple[Choice, ...]:
    return (*(*choices, _BLANK, _BLANK, _BLANK)[:3], last)


def play_buttons(view: View) -> tuple[Choice, ...]:
    first = Choice("Cancel", commands.Cancel()) if view.can_cancel else Choice("Check", OpenMenu(("check",)))
    menu = Choice("Menu", OpenMenu())
    if doubt := doubt_buttons(view):
        return (_extras(view)[0] if view.extras and view.extras[0].asks else first, *doubt, menu)
    if view.asks_difficulty and view.shortcuts:
        return four(view.shortcuts, menu)
    if len(quick := _turn_choices(view)) >= ON_BUTTONS:
        return four(quick, menu)
    first = view.second_way_to_pass or _skills(view) or first
    # Advantage can be added to every d20, so it waits in the menu where the button is needed to pass the turn.
    passing = _pass_turn(view)
    extras = (each for each in _extras(view) if not (passing and isinstance(each.command, commands.AddAdvantage)))
    second = _effect(view) or next(extras, None) or passing or _correct(view) or _player(view) or _BLANK
    return quick[0] if quick else first, second, quick[1] if len(quick) > 1 else _undo(view) or _BLANK, menu


def _turn_choices(view: View) -> list[Choice]:
    """As a turn begins: an effect that was passed on, and then the player's likeliest checks."""
    offers = [Choice(each.offer, commands.ApplyReminder(each.id)) for each in view.reminders if each.offer]
    return [*offers[:1], *view.shortcuts] if view.turn_is_new else []


def doubt_buttons(view: View) -> tuple[Choice, ...]:
    """Confirm and Set value, for the first die that the tower is asking about."""
    if not (view.phase is Phase.ASK and (doubt := view.doubt)):
        return ()
    confirm = Choice(doubt.confirm, commands.Confirm(doubt.die)) if doubt.confirm else _BLANK
    return confirm, Choice(doubt.correct, OpenMenu(("value", str(doubt.die))))


def menu_at(path: tuple[str, ...], view: View, rulebook: Rulebook, offers: Iterable[Choice]) -> Menu | None:
    """None if there is no such menu now."""
    match path:
        case ("main",):
            rows = [
                _next_player(view),
                *(() if view.asks_difficulty else _turn_choices(view)[ON_BUTTONS:][:_MORE_SHORTCUTS]),
                _effect(view),
                _skills(view) if view.second_way_to_pass else None,
                _correct(view),
                Choice("Check", OpenMenu(("check",))),
                _player(view),
                *_extras(view),
            ]
            if view.result:
                rows.append(Choice("Wrong check", OpenMenu(("amend", "check"))))
            if view.result and view.players:
                rows.append(Choice("Wrong player", OpenMenu(("amend", "player"))))
            if doubt_buttons(view):
                rows.append(Choice("Leave out the unsure die", commands.LeaveOut()))
                rows.append(Choice("Cancel this roll", commands.Cancel()))
            if view.unpicked:
                rows.append(Choice("Pick an earlier effect", OpenMenu(("unpicked",))))
            if view.reminders:
                rows.append(Choice("Reminders", OpenMenu(("reminders",))))
            if view.wanted:
                rows.append(Choice("Type a face", OpenMenu(("type",))))
            offers = [each for each in offers if view.players or each.command != OpenMenu(("invite",))]
            return _menu("Menu", [*rows, _undo(view), *offers])
        case ("check",):
            built = [system for system in rulebook.systems if system.steps]
            others = [Choice(f"Other {system.system}", OpenMenu(("build", system.system))) for system in built]
            now = [place for place, row in enumerate(view.checks) if row.label == view.check.asked]
            # At the buttons, a modifier's row goes on to offer the other difficulties.
            modifiers = {way.check for skill in view.skills if not skill.text for way in skill.ways}
            checks = [
                replace(row, command=commands.PickSkill(row.label)) if row.label in modifiers else row
                for row in view.checks
            ]
            return _menu("Check", [*checks, *others], now[0] if now else 0)
        case ("amend", *rest) if view.result and (menu := menu_at(tuple(rest), view, rulebook, offers)):
            return replace(menu, title=f"This roll: {menu.title.lower()}", rows=tuple(map(_amending, menu.rows)))
        case ("build", name, *pieces):
            return _build(name, pieces, rulebook)
        case ("player",):
            names = (*view.players, "")
            choices = [Choice(name or "Nobody", commands.SetPlayer(name)) for name in names]
            return _menu("Player", choices, names.index(view.next_player))
        case ("invite",):
            return _menu("Whose phone?", [Choice(name, commands.InvitePlayer(name)) for name in view.players])
        case ("correct",):
            dice = [(place, die) for place, die in enumerate(view.dice) if die.values]
            dice.sort(key=lambda each: each[1].position)
            return _menu("Which die?", [Choice(_name(die), OpenMenu(("value", str(i))), die.note) for i, die in dice])
        case ("value", place, "kind", *picked) if place in map(str, range(len(view.dice))):
            keypads = view.dice[int(place)].keypads
            return _open_die("Which die is it?", path, picked, keypads, lambda face: commands.Correct(int(place), face))
        case ("type", *picked) if view.wanted and (keypads := view.wanted[0].keypads):
            title = f"Which {view.wanted[0].role} die?"
            return _open_die(title, path, picked, keypads, lambda face: commands.TypeFaces((face,)))
        case ("value", place) if place in map(str, range(len(view.dice))):
            die = view.dice[int(place)]
            faces = zip(die.labels, die.values, strict=True)
            choices = [Choice(label, commands.Correct(int(place), value)) for label, value in faces]
            if die.keypads:
                choices.append(Choice("Die", OpenMenu(("value", place, "kind"))))
            return _menu("What does it show?", choices, die.values.index(die.value) if die.value in die.values else 0)
        case ("type",) if view.wanted:
            kind = view.wanted[0].kind
            faces = zip(view.wanted[0].labels, view.wanted[0].values, strict=True)
            choices = [Choice(label, commands.TypeFaces((value,))) for label, value in faces]
            return _menu(" ".join(filter(None, ("Type the", view.wanted[0].role, kind.words))), choices)
        case ("effect", place) if place in map(str, range(len(view.opportunities))):
            chance = view.opportunities[int(place)]
            return _menu(
                chance.text, [Choice(e.text, commands.PickEffect(int(place), e.effect)) for e in chance.effects]
            )
        case ("unpicked",):
            return _menu("Which Opportunity?", map(_unpicked, view.unpicked, map(str, range(len(view.unpicked)))))
        case ("unpicked", place) if place in map(str, range(len(view.unpicked))):
            old = view.unpicked[int(place)]
            picks = [(e.text, commands.PickEffect(old.place, e.effect)) for e in old.opportunity.effects]
            return _menu(
                old.opportunity.text,
                [Choice(text, commands.OnRoll(old.result.roll, pick, old.result.uid)) for text, pick in picks],
            )
        case ("reminders",):
            return _menu("Reminders", [Choice(e.text, OpenMenu(("reminder", str(e.id)))) for e in view.reminders])
        case ("reminder", number):
            for each in view.reminders:
                if str(each.id) == number:
                    apply = None if each.applied else Choice("Apply to this check", commands.ApplyReminder(each.id))
                    return _menu(each.text, [apply, Choice("Dismiss", commands.DismissReminder(each.id))])
    return None


def _menu(title: str, rows: Iterable[Choice | None], cursor: int = 0) -> Menu | None:
    given = tuple(filter(None, rows))
    return Menu(title, given, cursor) if given else None


def _open_die(
    title: str,
    path: tuple[str, ...],
    picked: list[str],
    keypads: Sequence[Keypad],
    command: Callable[[int], commands.Command],
) -> Menu | None:
    """First its kind, and then its face."""
    for keypad in keypads:
        if [keypad.kind] == picked:
            faces = zip(keypad.labels, keypad.values, strict=True)
            choices = [Choice(label, command(NamedFace.of(keypad.kind, value))) for label, value in faces]
            return _menu(f"What does the {keypad.kind.words} show?", choices)
    return None if picked else _menu(title, [Choice(each.kind, OpenMenu((*path, each.kind))) for each in keypads])


def _amending(row: Choice) -> Choice:
    match row.command:
        case OpenMenu(path):
            return replace(row, command=OpenMenu(("amend", *path)))
        case commands.PickSkill(text):
            return replace(row, command=commands.SetCheck(text, amend=True))
        case commands.SetCheck() | commands.SetPlayer() as command:
            return replace(row, command=replace(command, amend=True))
    return row


def _build(name: str, pieces: list[str], rulebook: Rulebook) -> Menu | None:
    steps = [step for system in rulebook.systems if system.system == name for step in system.steps.items()]
    if len(pieces) >= len(steps):
        return None
    title, options = steps[len(pieces)]
    if len(pieces) + 1 < len(steps):
        return _menu(title, [Choice(option, OpenMenu(("build", name, *pieces, option))) for option in options])
    checks = [wording.check_view(rulebook.parse(" ".join((*pieces, option)))) for option in options]
    return _menu(title, [Choice(check.text, commands.SetCheck(check.text), check.chance) for check in checks])


def _name(die: DieView) -> str:
    return " ".join(filter(None, (die.role or die.colour, f"{die.kind.words}: {die.face}")))


def _effect(view: View) -> Choice | None:
    waiting = [place for place, each in enumerate(view.opportunities) if each.effects and not each.picked]
    return Choice("Pick effect", OpenMenu(("effect", str(waiting[0])))) if waiting else None


def _extras(view: View) -> list[Choice]:
    return [Choice(each.label, each.command) for each in view.extras]


def _unpicked(each: UnpickedView, place: str) -> Choice:
    return Choice(each.opportunity.text, OpenMenu(("unpicked", place)), each.result.player or each.result.check)


def _correct(view: View) -> Choice | None:
    places = [place for place, die in enumerate(view.dice) if die.values]
    path = ("value", str(places[0])) if len(places) == 1 else ("correct",)
    return Choice("Correct", OpenMenu(path)) if places else None


def _player(view: View) -> Choice | None:
    return Choice("Player", OpenMenu(("player",))) if view.players else None


def _skills(view: View) -> Choice | None:
    return Choice("Skills", commands.ShowSkills()) if len(view.skills) >= ON_BUTTONS and not view.can_cancel else None


def _next_player(view: View) -> Choice | None:
    """The commonest step of an evening, so it comes first in the menu."""
    if len(view.players) < 2 or view.phase not in (Phase.READY, Phase.RESULT):
        return None
    return Choice("Next player", commands.SetPlayer(view.next_player), view.next_player)


def _pass_turn(view: View) -> Choice | None:
    """Only at a table that is taking turns."""
    row = _next_player(view) if view.player else None
    return row and Choice(f"{row.detail}'s turn", row.command)


def _undo(view: View) -> Choice | None:
    return Choice(view.undo, commands.Undo()) if view.can_undo else None
