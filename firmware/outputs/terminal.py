"""The table in a terminal, a line at a time."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import Console

from engine.outcome import Mark, Tone
from firmware.outputs.output import Output, Unavailable
from firmware.outputs.tower import Tower
from firmware.records.log.records import Use
from firmware.table import events
from firmware.table.view import Choice, ConventionView, Panel, Phase, ProspectView, View
from firmware.table.wording import passes
from firmware.text.console import plain
from vision.die import Die
from vision.taught.die import given_name

_STYLES = {
    Tone.NEUTRAL: "bold",
    Tone.CRITICAL: "bold reverse green",
    Tone.SUCCESS: "bold green",
    Tone.PARTIAL: "bold yellow",
    Tone.FAILURE: "bold red",
    Tone.FUMBLE: "bold reverse red",
}
_FORMS = {Mark.HIT: "{}*", Mark.DROPPED: "[{}]", Mark.REROLL: "[{}]", Mark.AGAIN: "{}!"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


class Terminal(Output):
    lossless = True

    def __init__(self, tower: Tower) -> None:
        super().__init__(tower)
        if tower.options.json:
            raise Unavailable
        self._console = _Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._view = View()
        self._early: list[events.Event] | None = []
        """Events from before the first view wait for it, so that the check heads them."""

    def handle(self, event: events.Event) -> None:
        if self._early is not None:
            self._early.append(event)
            return
        match event:
            case events.Thrown(throw, _, dice):
                self._print(f"  Throw {throw}: {', '.join(map(_die, dice)) or 'nothing'}")
            case events.Ask(_, _, text):
                self._print(f"  {text}", "yellow")
            case events.Need(text=text, headline=headline):
                self._print(f"  {headline.upper()}! {text}" if headline else f"  {text}", "bold yellow")
            case events.Led(name, state):
                self._print(f"  ({name} LED {state})", "dim")
            case events.Result(record, saved):
                style = _STYLES[record.tone or Tone.NEUTRAL]
                check = record.check * self._view.is_auto
                marks = (f"roll {record.id}" if saved else "not saved", record.player, check, record.mark)
                self._print(f"  {record.summary} ({', '.join(filter(None, marks))})", style)
            case events.Withdrawn():
                self._print(f"  Roll {event.roll} is {event.reason}.")
            case events.Corrected(die, False):
                self._print(f"  The {die.kind.words} shows {die.face} ({die.source}).")
            case events.Noticed(text, False):
                self._print(text)

    def show(self, view: View) -> None:
        old, self._view = self._view, view
        if view.panel:
            shown = set(_panel(old.panel)) if old.panel else set()
            self._print_all(line for line in _panel(view.panel) if line not in shown)
        elif view.phase not in (Phase.SECRET, Phase.ATTRACT):
            self._show_play(view, old)
        elif view.phase is not old.phase or (
            view.phase is Phase.SECRET and (view.prompt, view.ask) != (old.prompt, old.ask)
        ):
            self._print(f"{view.ask.text.rstrip('.?')}. {view.prompt}" if view.ask else view.prompt, "bold")
        if not self.tower.screen_attached.is_set():
            self._show_controls(view, old)
        early, self._early = self._early, None
        for event in early or ():
            self.handle(event)

    def _show_play(self, view: View, old: View) -> None:
        if view.result and (not old.result or old.result.roll != view.result.roll):
            self._print_all((f"    {line}" for line in (passes(view.result), view.near_miss) if line), "dim")
            self._print_all(_effects(view) if not (view.convention and view.convention.offer) else iter(()), "dim")
        if view.answers and (view.answers, view.dice) != (old.answers, old.dice) and not view.convention:
            keys = [f"[b{i}] {each.label}" for i, each in enumerate(view.buttons, 1) if each in _choices(view)]
            self._print(f"  {' '.join(filter(None, (view.ask.question if view.ask else '', *keys)))}", "yellow")
        self._print_all((f"  {each.detail}" for each in view.extras if each.asks and each not in old.extras), "dim")
        if view.tally and view.tally != old.tally:
            self._print(f"  {': '.join(filter(None, (view.tally.count, view.tally.so_far)))}")
        if (view.result or view.tally) and (pool := _pool(view)) and view.dice != old.dice:
            self._print(f"    {pool}", "dim")
        is_named_by_dice = view.is_auto and old.is_auto and view.dice and not view.moved_on
        if (
            (view.check, view.player) != (old.check, old.player) and not is_named_by_dice
        ) or old.phase is Phase.ATTRACT:
            check = view.check
            title = ": ".join(filter(None, (view.player, check.title, check.subtitle)))
            details = ", ".join(
                filter(None, (check.goal.lower(), check.chance and f"{check.chance} chance", check.expected))
            )
            self._print(f"\n{title} ({details})" if details else f"\n{title}", "bold cyan")
            self._print_all(f"  {line}" for line in (check.warning, "" if view.can_cancel else view.prompt) if line)
            self._print_all(map(_prospect, view.prospects), "dim")
        if booth := view.convention:
            said = set(_booth(old.convention)) if old.convention else set()
            self._print_all(line for line in _booth(booth) if line not in said)
        for reminder in view.reminders:
            if reminder not in old.reminders:
                self._print(f"  {'On this check' if reminder.applied else 'Reminder'}: {reminder.text}", "magenta")

    def _show_controls(self, view: View, old: View) -> None:
        if view.menu and view.menu != old.menu:
            rows = (f"[{row.label}]" if i == view.menu.cursor else row.label for i, row in enumerate(view.menu.rows))
            self._print(f"{view.menu.title}: {' | '.join(rows)}")
        # The address may grant control, so it is kept out of a service's journal.
        if view.code and view.code != old.code and self._console.is_terminal:
            self._print(f"{view.code.title}: {view.code.url} {view.code.caption}")

    def _print_all(self, lines: Iterator[str], style: str = "") -> None:
        for line in lines:
            self._print(line, style)

    def _print(self, text: str, style: str = "") -> None:
        self._console.print(plain(text), style=style)


def _choices(view: View) -> list[Choice]:
    return [each.choice for each in view.answers]


def _die(die: Die) -> str:
    which = given_name(die.name) or die.colour
    return f"{which} {die.kind.words} shows {die.kind.printed(die.value)}{'' if die.sure else '?'}"


def _pool(view: View) -> str:
    """The dice sorted, where the rules have marked any of several."""
    dice = sorted((die for die in view.dice if die.use in (Use.COUNTED, Use.DROPPED)), key=lambda die: die.position)
    if len(dice) < 3 or view.opportunities or not any(die.mark for die in dice):
        return ""
    parts = (
        " ".join(_FORMS[die.mark].format(die.face) if die.mark in _FORMS else die.face for die in part)
        for _, part in groupby(dice, lambda die: die.part)
    )
    return " | ".join(parts)


def _prospect(each: ProspectView) -> str:
    return f"    {each.name:<12}{each.kind:<4}{each.chance:>5}  {each.caption} {each.quality} {each.best}".rstrip()


def _effects(view: View) -> Iterator[str]:
    for text, effects in {each.text: each.effects for each in view.opportunities}.items():
        yield f"    {text}: {' | '.join(effect.text for effect in effects)}"


def _booth(booth: ConventionView) -> Iterator[str]:
    if booth.visitor:
        yield f"  {booth.progress}, score {booth.visitor.score}: {booth.title}"
    yield from (f"  {each.text}" for each in (booth.felt, booth.effect) if each)
    for button, option in enumerate(booth.offer.options if booth.offer else (), 1):
        yield f"    {f'[b{button}] ' * bool(option.button)}{option.text}: {option.story}"


def _panel(panel: Panel) -> Iterator[str]:
    yield panel.title
    yield from (f"  {line}" for line in (*panel.lines, *panel.warnings))
    if panel.buttons:
        yield "  " + "  ".join(f"[b{i}] {each.label}" for i, each in enumerate(panel.buttons, 1) if each.label)
