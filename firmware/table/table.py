"""The table: throws and commands in, events and views out. It sees no frame, and only the loop calls it."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from engine.text import CheckError
from firmware.table import commands
from firmware.table.activity import Activity
from firmware.table.announcer import Announcer, Audience
from firmware.table.commands import AT_TOWER, Command, Refused
from firmware.table.context import Context
from firmware.table.controls import Controls
from firmware.table.convention import Convention
from firmware.table.events import Corrected
from firmware.table.inbox import QueuedCommand
from firmware.table.memory import Memory
from firmware.table.menus import four, play_buttons
from firmware.table.notices import Notices
from firmware.table.permissions import require_own
from firmware.table.secrets import Secrets
from firmware.table.state import State
from firmware.table.view import Choice, Notice, Phase, View
from firmware.table.view_commands import Notify, Offer, SetWatchCode, ShowCode
from firmware.table.viewing import checks_for, view_of
from vision.die import Box
from vision.tracking import Throw

_HOUSEKEEPING = (
    Offer,
    ShowCode,
    SetWatchCode,
    Notify,
    commands.Action,
    commands.SetTime,
    commands.UseNames,
)


class Table:
    def __init__(self, context: Context, delegate: Callable[[commands.Delegated], Any]) -> None:
        self._context, self._delegate = context, delegate
        self._announcer = Announcer(context.log, context.clock)
        self._memory = Memory(context)
        self.secrets = Secrets(context)
        self._game = self._memory.recall(self.secrets)
        locked = context.settings.convention.enabled
        self._convention = Convention(context, self._game) if locked else None
        self._controls = Controls(context.names, locked)
        self._notices = Notices()
        self.activity: Activity | None = None
        self.stopped = False
        self.throws = 0

    def open(self, audience: Audience) -> None:
        """Before the first throw or command."""
        self._announcer.audience = audience
        if self.secrets.game and not self.secrets.is_done:
            self._pass_on("A secret roll is still going on. Press End secret to play in the open.")
        else:
            self._game.say_need()
        self._publish()

    @property
    def view(self) -> View:
        """The latest public view. Any thread may read it."""
        return self._announcer.view

    def take_answers(self) -> list[Corrected]:
        """What people have said of dice since the last call."""
        answers, self._announcer.answers = self._announcer.answers, []
        return answers

    @property
    def state(self) -> State:
        """Of the game that the next throw goes to."""
        return (self.secrets.game or self._game).state

    @property
    def wanted(self) -> int | None:
        """How many dice make the next throw, or None for any number."""
        return self.activity.wanted if self.activity else len(self.state.coming.needed) or None

    def take(self, throw: Throw) -> Throw | None:
        """Returns the part of it that was in the open."""
        self.throws += 1
        in_open = self.secrets.sift(throw)
        if in_open != throw and not self.secrets.game:
            self._pass_on("A die of the secret roll did not count. If it was yours, throw again.")
        if in_open:
            self._take_in_open(in_open)
        self._publish()
        return in_open

    def _take_in_open(self, throw: Throw) -> None:
        self._controls.close_all(self._context.clock.monotonic())
        if self.activity:
            with self._guarding():
                self.activity.on_throw(throw)
            return
        if self._convention:
            self._convention.expect(throw.dice)
        self._game.take(throw)
        self._played()

    def _take_photo(self, throw: Throw) -> None:
        """Its dice are not in the tray, so they are no secret roll's leftovers, and leave none."""
        self.throws += 1
        if secret := self.secrets.game:
            secret.take(throw)
            secret.events.clear()
        else:
            self._take_in_open(throw)

    def finish_secret(self, last_throws: Iterable[Throw]) -> None:
        """The dice of a secret roll that has ended are all at rest, and these are the last of them."""
        for throw in last_throws:
            self.throws += 1
            self.secrets.sift(throw)
        self.secrets.close()
        self._publish()

    def keep_secret_dice(self, places: Collection[Box], strays: bool) -> None:
        """The other secret dice have left the tray."""
        self.secrets.leftovers.keep_only(places, strays)

    @contextmanager
    def handling(self, queued: QueuedCommand) -> Iterator[None]:
        """For a call to `obey`. The reply comes after the roll log has the change, and the new view is out."""
        try:
            yield
        except Exception as error:
            refusal = Refused(str(error)) if isinstance(error, CheckError) else error
            if not isinstance(refusal, Refused):
                self._pass_on(f"That did not work: {error}", fault=True)
            elif isinstance(queued.command, commands.Press | commands.Choose):
                self._pass_on(str(refusal))
            self._publish()
            queued.reply.set_exception(refusal)
        else:
            self._publish()
            queued.reply.set_result(None)

    @contextmanager
    def guiding(self) -> Iterator[None]:
        """For a call to the running activity, whose panel is then shown afresh."""
        with self._guarding():
            yield
        self._publish()

    def tick(self) -> None:
        """Let time pass."""
        now = self._context.clock.monotonic()
        changes = [self._controls.expire(now), self._notices.expire(now), self._announcer.wants_to_save(now)]
        if self._convention and not self.activity:
            changes.append(self._convention.tick())
        if any(changes) or self.activity:
            self._publish()

    def close(self) -> None:
        self._end_activity()
        self._announcer.put_out_led()

    def obey(self, given: Command, sender: str) -> None:
        if isinstance(given, commands.Provided):
            in_secret = self.secrets.game and self.secrets.game.secret_of == sender
            seen = (self._announcer.secret_view if in_secret else None) or self.view
            if time.monotonic() > given.deadline:
                raise commands.TooLate
            if given.tag not in (None, seen.tag):
                raise commands.MovedOn
            given = given.command
        if isinstance(given, commands.AsPlayer):
            if self._convention:
                raise Refused("Convention mode locks this.")
            require_own(given.player, given.command, self._game.state, self._context.log)
            given = given.command
        # A phone cannot see the tower's menu, so its Cancel is for the roll.
        from_phone = isinstance(given, commands.Cancel) and sender != AT_TOWER
        now = self._context.clock.monotonic()
        command = given if from_phone else self._controls.obey(given, self.view, now)
        if self._convention and not isinstance(given, _HOUSEKEEPING):
            self._convention.touch()
        match command:
            case None:
                pass
            case commands.Stop():
                self.stopped = True
            case commands.Action():
                self._delegate(command)
            case Notify(key, notice):
                self._notices.set(key, notice)
            case commands.SetTime(seconds):
                self._context.calendar.set_time(seconds)
            case commands.UseNames(settings):
                self._context.names.use(settings)
                for game in filter(None, (self._game, self.secrets.game)):
                    game.reread_names()
                self._controls.close_menus(now)
            case commands.EndSecret(owner):
                if self.secrets.game and owner in (None, self.secrets.game.secret_of):
                    self._end_secret()
            case commands.Cancel() if self.secrets.game and sender == AT_TOWER:
                self._end_secret()
            case commands.Act(action, value) if self.activity:
                self.activity.act(action, value)
                self._controls.close_menus(now)
            case commands.Cancel() if self.activity:
                self._end_activity()
            case _ if self.activity:
                raise Refused(f"Finish or cancel this first: {self.activity.panel().title}.")
            case commands.ThrowPhoto() if self.secrets.one_roll:
                self._play(command, sender)  # whoever asked for that roll has no camera
            case _ if self.secrets.game and sender != self.secrets.game.secret_of:
                raise Refused("A secret roll is going on.")
            case _:
                self._play(command, sender)

    def _play(self, command: Command, sender: str) -> None:
        match command:
            case commands.BeginSecret():
                self.secrets.begin(sender, self._game.state.afresh())
            case commands.AskInSecret(ask):
                self.secrets.begin(sender, self._game.state.afresh(), one_roll=True).obey(ask)
            case commands.Reveal(roll):
                record = self.secrets.find(sender, roll)
                self._end_secret()
                if self._convention:
                    self._convention.leave_tour()
                self._game.reveal(record)
                if self._game.state.open_roll:
                    self._pass_on(f"Revealed, {record.check}. {record.summary}")
            case commands.ThrowPhoto():
                self._take_photo(self._delegate(command))
            case _ if self.secrets.game:
                self.secrets.game.obey(command)
                return
            case commands.OnRoll(roll) if secret := self.secrets.game_for(sender, roll, self._game.state.afresh()):
                secret.obey(command)
                return
            case commands.Begin():
                if self._convention and sender != AT_TOWER:
                    raise Refused("Convention mode locks this.")
                self.activity = self._delegate(command)
            case commands.Reload():
                self._memory.reload(self._game, lambda: self._delegate(command))
                if self._convention:
                    self._convention.recount()
            case commands.StartTour(system) if self._convention:
                self._convention.start(system)
            case _:
                self._game.obey(command)
                if self._convention and (
                    self._convention.idle
                    or isinstance(command, commands.SetCheck | commands.TakeTurn | commands.AskFor)
                ):
                    self._convention.leave_tour()
                self._played()
        self._controls.close_menus(self._context.clock.monotonic())

    def _end_secret(self) -> None:
        self.secrets.end()
        self._controls.close_menus(self._context.clock.monotonic())

    def _played(self) -> None:
        if self._convention:
            self._convention.touch()

    @contextmanager
    def _guarding(self) -> Iterator[None]:
        """An activity that fails hands the tower back."""
        try:
            yield
        except Exception as error:
            self._pass_on(f"That did not work: {error}", fault=True)
            self._end_activity()

    def _end_activity(self) -> None:
        activity, self.activity = self.activity, None
        if activity:
            with self._guarding():
                activity.close()
            if activity.parting:
                self._pass_on(activity.parting)
            self._controls.close_menus(self._context.clock.monotonic())

    def _pass_on(self, text: str, fault: bool = False) -> None:
        self._notices.set("passing", Notice(text, fault), self._context.clock.monotonic())

    def _publish(self) -> None:
        if self.activity and self.activity.done:
            self._end_activity()
        if self.secrets.is_done:
            self._end_secret()
        if self._convention:
            self._convention.count(self._game.events)
        self._memory.remember(self._game, self.secrets)
        self._announcer.save(self._notices)
        view = self._controls.dress(self._public_view())
        self._announcer.announce(self._game, self._notices, view)
        secret = self.secrets.game
        self._announcer.publish_secret_view(secret, self._framed(view_of(secret)) if secret else None)

    def _public_view(self) -> View:
        view = self._framed(view_of(self._game))
        if self.activity:
            with self._guarding():
                panel = self.activity.panel()
                buttons = four(panel.buttons, Choice("Cancel", commands.Cancel()))
                return self._framed(
                    View(Phase.ACTIVITY, panel=panel, latest=view.latest, buttons=buttons, can_cancel=True)
                )
        if self.secrets.game:
            buttons = four((), Choice(view.end_secret, commands.EndSecret()))
            return self._framed(
                View(Phase.SECRET, prompt="Secret roll", recent=view.recent, latest=view.latest, buttons=buttons)
            )
        return self._convention.dress(view) if self._convention else replace(view, buttons=play_buttons(view))

    def _framed(self, view: View) -> View:
        return replace(
            view,
            notices=self._notices.shown,
            checks=view.checks or checks_for(self._context.rulebook),
            names=self._context.names.tag,
            simulated=self._context.simulated,
            watch_code=self._controls.watch_code,
        )
