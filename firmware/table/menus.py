"""The menus that the buttons open. Each is built from the current view alone."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from engine.rulebook import Rulebook
from engine.text import NamedFace
from firmware.table import commands, wording
from firmware.table.commands import OpenMenu
from firmware.table.offers import doubt_buttons, four, main_menu, other_details
from firmware.table.view import Choice, DieView, Keypad, Menu, UnpickedView, View

__all__ = ["MENU_BUTTONS", "doubt_buttons", "four", "menu_at"]

_ON_A_PAGE = 3
MENU_BUTTONS = (
    Choice("Up", commands.MoveCursor(-1)),
    Choice("Down", commands.MoveCursor(1)),
    Choice("Choose", commands.Choose()),
    Choice("Back", commands.Cancel()),
)


def menu_at(path: tuple[str, ...], view: View, rulebook: Rulebook, offers: Iterable[Choice]) -> Menu | None:
    """None if there is no such menu now."""
    match path:
        case ("main",):
            offers = [each for each in offers if view.players or each.command != OpenMenu(("invite",))]
            return _menu("Menu", [*main_menu(view), *offers])
        case ("details", *pages):
            return _details(path, [each.choice for each in other_details(view)][_ON_A_PAGE * len(pages) :])
        case ("owner",):
            return _menu(
                "Whose dice?",
                [each.choice for each in view.claims],
                view.players.index(view.player) if view.player in view.players else 0,
            )
        case ("group", name):
            texts = [text for system in rulebook.systems if system.group == name for text in system.examples]
            return _menu(name, [*(row for row in view.checks if row.label in texts), *_builders(rulebook, name)])
        case ("check",):
            others = _builders(rulebook, group="")
            groups = {text: each.group for each in rulebook.systems if each.group for text in each.examples}
            others += [Choice(name, OpenMenu(("group", name))) for name in dict.fromkeys(groups.values())]
            rows = [row for row in view.checks if row.label not in groups or row.label in view.own_checks]
            now = [place for place, row in enumerate(rows) if row.label == view.check.asked]
            # At the buttons, a modifier's row goes on to offer the other difficulties.
            modifiers = {way.check for skill in view.skills if not skill.text for way in skill.ways}
            checks = [
                replace(row, command=commands.PickSkill(row.label)) if row.label in modifiers else row for row in rows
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
        case ("type", *picked) if view.keypads:
            return _open_die("Which die?", path, picked, view.keypads, lambda face: commands.TypeFaces((face,)))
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


def _details(path: tuple[str, ...], choices: Sequence[Choice]) -> Menu | None:
    """A few at a time, each on a button of its own."""
    rows = tuple(choices[:_ON_A_PAGE])
    if len(choices) > _ON_A_PAGE:
        rows += (Choice("More", OpenMenu((*path, "more"))),)
    keys = [Choice(row.label, commands.Choose(place)) for place, row in enumerate(rows)]
    return Menu("Details", rows, buttons=four(keys, (*keys[_ON_A_PAGE:], MENU_BUTTONS[-1])[0])) if rows else None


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


def _builders(rulebook: Rulebook, group: str) -> list[Choice]:
    """A row for each system of this group whose checks can be built step by step."""
    names = [system.system for system in rulebook.systems if system.steps and system.group == group]
    return [Choice(f"Other {name}", OpenMenu(("build", name))) for name in names]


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


def _unpicked(each: UnpickedView, place: str) -> Choice:
    return Choice(each.opportunity.text, OpenMenu(("unpicked", place)), each.result.player or each.result.check)
