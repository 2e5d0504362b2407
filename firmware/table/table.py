"""The table: throws and commands in, events and views out. Only the loop's thread touches it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from engine.text import CheckError
from firmware.table import commands
from firmware.table.activity import Activity
from firmware.table.announcer import Announcer, Audience
from firmware.table.commands import AT_TOWER, Command, Refused
from firmware.table.controls import Controls
from firmware.table.convention import Convention
from firmware.table.memory import Memory
from firmware.table.menus import four, play_buttons
from firmware.table.notices import Notices
from firmware.table.secrets import Secrets
from firmware.table.state import State
from firmware.table.view import Choice, Notice, Phase, View
from firmware.table.viewing import common_checks, view_of
from vision.tracking import Frame, Throw

if TYPE_CHECKING:
    from firmware.outputs.tower import Letter, Tower

_HOUSEKEEPING = (
    commands.Offer,
    commands.ShowCode,
    commands.SetWatchCode,
    commands.Notify,
    commands.Call,
    commands.SetTime,
)


class Table:
    def __init__(self, tower: "Tower", audience: Audience) -> None:
        self.tower = tower
        self._announcer = Announcer(tower, audience)
        self._memory = Memory(tower)
        self._secrets = Secrets(tower)
        self._game = self._memory.recall(self._secrets)
        locked = tower.settings.convention.enabled
        self._convention = Convention(tower, self._game) if locked else None
        self._controls = Controls(tower.settings.rulebook, locked)
        self._checks = common_checks(tower.settings.rulebook)
        self._notices = Notices()
        self._activity: Activity | None = None
        self._frame: Frame | None = None
        self.stopped = False
        self.throws = 0
        if self._secrets.game:
            self._pass_on("A secret roll is still going on. Press End secret to play in the open.")
        else:
            self._game.say_need()
        self._publish()

    @property
    def state(self) -> State:
        """Of the game that the next throw goes to."""
        return (self._secrets.game or self._game).state

    def see(self, frame: Frame) -> None:
        self._frame = frame
        self.tower.preview = None if self._secrets.hide_preview else frame.image
        wanted = self._activity.wanted if self._activity else len(self.state.coming.needed) or None
        if throw := self.tower.tracker.see(frame, wanted):
            self.take(throw)
        self._secrets.see(frame)
        self._let_secret_settle()
        if self._activity:
            with self._guiding():
                self._activity.on_frame(frame)
            self._publish()

    def take(self, throw: Throw) -> None:
        self.throws += 1
        in_open = self._secrets.sift(throw)
        if in_open != throw and not self._secrets.game:
            self._pass_on("A die of the secret roll did not count. If it was yours, throw again.")
        if in_open:
            self._take_in_open(in_open)
        self._publish()
        if in_open:
            self._secrets.look(in_open)

    def _take_in_open(self, throw: Throw) -> None:
        self._controls.close_all(self.tower.clock.monotonic())
        if self._activity:
            with self._guiding():
                self._activity.on_throw(throw)
            return
        if self._convention:
            self._convention.expect(throw.dice)
        self._game.take(throw)
        self._played()

    def take_the_rest(self) -> None:
        """Dice that have landed, but that the tracker is holding in case more come."""
        while throw := self.tower.tracker.finish():
            self.take(throw)

    def answer_letters(self) -> None:
        """Only those already waiting, so that a flood of commands cannot keep the frames out."""
        for _ in range(self.tower.inbox.qsize()):
            self._answer(self.tower.inbox.get())

    def _answer(self, letter: "Letter") -> None:
        """The reply comes after the new view, and after the roll log has what the command changed."""
        if not letter.reply.set_running_or_notify_cancel():
            return
        try:
            self._obey(letter.command, letter.sender)
        except Exception as error:
            refusal = Refused(str(error)) if isinstance(error, CheckError) else error
            if not isinstance(refusal, Refused):
                self._pass_on(f"That did not work: {error}", fault=True)
            elif isinstance(letter.command, commands.Press | commands.Choose):
                self._pass_on(str(refusal))
            self._publish()
            letter.reply.set_exception(refusal)
        else:
            self._publish()
            letter.reply.set_result(None)

    def tick(self) -> None:
        """Let time pass."""
        self._let_secret_settle()
        now = self.tower.clock.monotonic()
        changes = [self._controls.expire(now), self._notices.expire(now), self._announcer.wants_to_save(now)]
        if self._convention and not self._activity:
            changes.append(self._convention.tick())
        if any(changes) or self._activity:
            self._publish()

    def close(self) -> None:
        self._end_activity()
        self._announcer.put_out_led()

    def _obey(self, given: Command, sender: str) -> None:
        if isinstance(given, commands.Provided):
            in_secret = self._secrets.game and self._secrets.game.secret_of == sender
            seen = (self._announcer.secret_view if in_secret else None) or self.tower.view
            if time.monotonic() > given.deadline:
                raise commands.TooLate
            if given.tag not in (None, seen.tag):
                raise commands.MovedOn
            given = given.command
        # A phone cannot see the tower's menu, so its Cancel is for the roll.
        from_phone = isinstance(given, commands.Cancel) and sender != AT_TOWER
        now = self.tower.clock.monotonic()
        command = given if from_phone else self._controls.obey(given, self.tower.view, now)
        if self._convention and not isinstance(given, _HOUSEKEEPING):
            self._convention.touch()
        match command:
            case None:
                pass
            case commands.Stop():
                self.stopped = True
            case commands.Call(function):
                function()
            case commands.Notify(key, notice):
                self._notices.set(key, notice)
            case commands.SetTime(seconds):
                self.tower.calendar.set_time(seconds)
            case commands.EndSecret(owner):
                if self._secrets.game and owner in (None, self._secrets.game.secret_of):
                    self._end_secret()
            case commands.Cancel() if self._secrets.game and sender == AT_TOWER:
                self._end_secret()
            case commands.Act(action, value) if self._activity:
                self._activity.act(action, value)
                self._controls.close_menus(now)
            case commands.Cancel() if self._activity:
                self._end_activity()
            case _ if self._activity:
                raise Refused(f"Finish or cancel this first: {self._activity.panel().title}.")
            case _ if self._secrets.game and sender != self._secrets.game.secret_of:
                raise Refused("A secret roll is going on.")
            case _:
                self._play(command, sender)

    def _play(self, command: Command, sender: str) -> None:
        match command:
            case commands.BeginSecret():
                self._secrets.begin(sender, self._game.state.afresh(), self._frame)
            case commands.Reveal(roll):
                record = self._secrets.find(sender, roll)
                self._end_secret()
                if self._convention:
                    self._convention.leave_tour()
                self._game.reveal(record)
                if self._game.state.open_roll:
                    self._pass_on(f"Revealed, {record.check}. {record.summary}")
            case _ if self._secrets.game:
                self._secrets.game.obey(command)
                return
            case commands.OnRoll(roll) if secret := self._secrets.game_for(sender, roll, self._game.state.afresh()):
                secret.obey(command)
                return
            case commands.Begin(make):
                if self._convention and sender != AT_TOWER:
                    raise Refused("Convention mode locks this.")
                self._activity = make()
                if self._frame:
                    self._secrets.look(Throw(0, 0, (), self._frame.image))
            case commands.Reload(move):
                self._memory.reload(self._game, move)
                if self._convention:
                    self._convention.recount()
            case commands.StartTour(system) if self._convention:
                self._convention.start(system)
            case _:
                self._game.obey(command)
                if self._convention and (self._convention.idle or isinstance(command, commands.SetCheck)):
                    self._convention.leave_tour()
                self._played()
        self._controls.close_menus(self.tower.clock.monotonic())

    def _end_secret(self) -> None:
        self._secrets.end()
        self._let_secret_settle()
        self._controls.close_menus(self.tower.clock.monotonic())

    def _let_secret_settle(self) -> None:
        """Every die that was thrown in secret goes to the secret game, however long it spins."""
        if self._secrets.has_come_to_rest:
            while throw := self.tower.tracker.finish():
                self.throws += 1
                self._secrets.sift(throw)
            self._secrets.close()

    def _played(self) -> None:
        if self._convention:
            self._convention.touch()

    @contextmanager
    def _guiding(self) -> Iterator[None]:
        """An activity that fails hands the tower back."""
        try:
            yield
        except Exception as error:
            self._pass_on(f"That did not work: {error}", fault=True)
            self._end_activity()

    def _end_activity(self) -> None:
        activity, self._activity = self._activity, None
        if activity:
            with self._guiding():
                activity.close()
            if activity.parting:
                self._pass_on(activity.parting)
            self._controls.close_menus(self.tower.clock.monotonic())

    def _pass_on(self, text: str, fault: bool = False) -> None:
        self._notices.set("passing", Notice(text, fault), self.tower.clock.monotonic())

    def _publish(self) -> None:
        if self._activity and self._activity.done:
            self._end_activity()
        if self._secrets.hide_preview:
            self.tower.preview = None
        if self._convention:
            self._convention.count(self._game.events)
        self._memory.remember(self._game, self._secrets)
        self._announcer.save(self._notices)
        view = self._controls.dress(self._public_view())
        self._announcer.announce(self._game, self._notices, view)
        secret = self._secrets.game
        self._announcer.whisper(secret, self._framed(view_of(secret)) if secret else None)

    def _public_view(self) -> View:
        view = self._framed(view_of(self._game))
        if self._activity:
            with self._guiding():
                panel = self._activity.panel()
                buttons = four(panel.buttons, Choice("Cancel", commands.Cancel()))
                return self._framed(
                    View(Phase.ACTIVITY, panel=panel, latest=view.latest, buttons=buttons, can_cancel=True)
                )
        if self._secrets.game:
            buttons = four((), Choice("End secret", commands.EndSecret()))
            return self._framed(
                View(Phase.SECRET, prompt="Secret roll", recent=view.recent, latest=view.latest, buttons=buttons)
            )
        return self._convention.dress(view) if self._convention else replace(view, buttons=play_buttons(view))

    def _framed(self, view: View) -> View:
        return replace(
            view,
            notices=self._notices.shown,
            checks=self._checks,
            simulated=self.tower.options.simulated,
            watch_code=self._controls.watch_code,
        )
