"""The table takes throws and commands, and gives out events and views. Only the loop calls it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from engine.text import CheckError
from firmware.table import commands
from firmware.table.announcer import Announcer, Audience
from firmware.table.commands import AT_TOWER, Command, Refused
from firmware.table.context import Context
from firmware.table.controls import Controls
from firmware.table.curtain import Curtain
from firmware.table.events import Corrected
from firmware.table.inbox import QueuedCommand
from firmware.table.memory import Memory
from firmware.table.modes.booth import Booth
from firmware.table.modes.guided import Guided
from firmware.table.modes.mode import Interlude, Mode, Services
from firmware.table.modes.open_play import OpenPlay
from firmware.table.modes.secret import Secret
from firmware.table.notices import Notices
from firmware.table.state import State
from firmware.table.turns import TurnNames, require_current
from firmware.table.view import View
from firmware.table.view_commands import Notify
from firmware.table.viewing import checks_for, view_of
from vision.tracking import Frame, Throw


class Table:
    """Hands each throw or command to the current mode, and then stores and publishes whatever changed."""

    def __init__(self, context: Context, curtain: Curtain, delegate: Callable[[commands.Delegated], Any]) -> None:
        self._context, self._delegate = context, delegate
        self._announcer, self._notices = Announcer(context.log, context.clock), Notices()
        self._services = services = Services(context, curtain, Memory(context, curtain), self._notices, self._hand_on)
        game, secret = services.memory.recall()
        is_booth = context.settings.convention.enabled
        self._play = Booth(services, game, lambda: self._controls.watch_code) if is_booth else OpenPlay(services, game)
        self._secret, self._guided = Secret(services, self._play, secret), Guided(services, self._play)
        self._interludes: tuple[Interlude, ...] = (self._secret, self._guided)
        self._shown_mode = self._mode
        self._controls: Controls = Controls(context.names, self._play.locks_menus)
        self._turns, self._secret_turns = TurnNames(), TurnNames()
        self.stopped = False
        self.throws = 0

    @property
    def _mode(self) -> Mode:
        return next((each for each in self._interludes if each.is_on), self._play)

    def open(self, audience: Audience) -> None:
        """Connects the outputs and publishes the first view. Call it before any throw or command."""
        self._announcer.audience = audience
        self._secret.settle()
        if self._mode is self._play:
            self._play.game.say_need()
        self._publish()

    def close(self) -> None:
        self._guided.end()
        self._announcer.put_out_led()

    def view_for(self, sender: str) -> View:
        """The latest view as this sender has it. Any thread may call it."""
        return self._announcer.view_for(sender)

    def take_answers(self) -> list[Corrected]:
        """Returns the dice that people have confirmed or set since the last call."""
        answers, self._announcer.answers = self._announcer.answers, []
        return answers

    @property
    def state(self) -> State:
        """The state of the game that will get the next throw: the secret game if there is one, else the open one."""
        return (self._secret.game or self._play.game).state

    @property
    def wanted(self) -> int | None:
        return self._mode.wanted

    def take(self, throw: Throw) -> None:
        self.throws += 1
        if playable := self._secret.sift(throw):
            self._heed_throw()
            self._mode.take(playable)
        self._publish()

    def see(self, frame: Frame) -> None:
        if self._mode.see(frame):
            self._publish()

    def tick(self) -> None:
        """Closes idle menus, clears old notices and retries a failed save. The loop calls it each time round."""
        now = self._context.clock.monotonic()
        self._remember()  # The curtain opens by itself.
        changes = [self._controls.expire(now), self._notices.expire(now), self._announcer.wants_to_save(now)]
        if self._mode.tick() or self._secret.has_new_offers or any(changes):
            self._publish()

    def handle(self, queued: QueuedCommand) -> None:
        """Carries out a command. Its reply resolves only after the change is stored and the new view is published."""
        try:
            self._obey(queued.command, queued.sender)
        except Exception as error:
            refusal = Refused(str(error)) if isinstance(error, CheckError) else error
            if not isinstance(refusal, Refused):
                self._services.mention(f"That did not work: {error}", fault=True)
            elif isinstance(queued.command, commands.Press | commands.Choose):
                self._services.mention(str(refusal))
            self._publish()
            queued.reply.set_exception(refusal)
        else:
            self._publish()
            queued.reply.set_result(None)

    def _obey(self, given: Command, sender: str) -> None:
        now, player = self._context.clock.monotonic(), ""
        if isinstance(given, commands.Conditional):
            require_current(given, self.view_for(sender))
            player, given = given.player, given.command
        self._play.admit(given, sender, player)
        if player and self._guided.is_on and isinstance(given, commands.ThrowPhoto):
            raise commands.NotYours(player)
        # A phone cannot see the tower's menu, so its Cancel is for the roll.
        from_phone = isinstance(given, commands.Cancel) and sender != AT_TOWER
        match command := given if from_phone else self._controls.obey(given, self._announcer.view, now):
            case None:
                pass
            case commands.Stop():
                self.stopped = True
            case commands.QuickJob():
                self._delegate(command)
            case Notify(key, notice):
                self._notices.set(key, notice)
            case commands.SetTime(seconds):
                self._context.calendar.set_time(seconds)
            case commands.UseNames(settings):
                self._context.names.use(settings)
                for game in filter(None, (self._play.game, self._secret.game)):
                    game.reread_names()
                self._controls.close_menus(now)
            case _:
                mode = self._mode
                if mode is self._play:
                    mode = next((each for each in self._interludes if each.claims(command, sender)), mode)
                mode.obey(command, sender)
                if not mode.is_private or isinstance(command, commands.Reveal):
                    self._controls.close_menus(now)

    def _hand_on(self, command: commands.Delegated) -> Any:
        """Runs a command's registered handler. A photo's throw skips the curtain, since it is not in the tray."""
        answer = self._delegate(command)
        if isinstance(answer, Throw):
            self.throws += 1
            self._heed_throw()
        return answer

    def _heed_throw(self) -> None:
        """Closes any menu or code on the screen, unless that would give away that a secret die has landed."""
        if not self._mode.is_private:
            self._controls.close_all(self._context.clock.monotonic())

    def _remember(self) -> None:
        self._services.memory.remember(self._play.game, self._secret.saved)

    def _publish(self) -> None:
        """Runs after every change.

        It commits the roll log first, and then sends the outputs the events and the view.
        """
        for each in (*self._interludes, self._play):
            each.settle()
        if (mode := self._mode) is not self._shown_mode:
            self._shown_mode = mode
            self._controls.close_menus(self._context.clock.monotonic())
        self._remember()
        self._announcer.save(self._notices)
        view = self._framed(self._secret.with_offers(mode.view()), self._turns.name((mode, mode.turn)))
        self._announcer.announce(self._play.game, self._notices, self._controls.dress(view))
        owners_view = None
        if (game := self._secret.game) and game.secret_of:
            seen = self._secret.with_offers(view_of(game))
            owners_view = game.secret_of, self._framed(seen, self._secret_turns.name((game, game.turn)))
        self._announcer.announce_in_secret(owners_view)

    def _framed(self, view: View, turn: str) -> View:
        """Adds to a mode's view the parts that are the same in every mode."""
        return replace(
            view,
            turn=turn,
            notices=self._notices.shown,
            checks=view.checks or checks_for(self._context.rulebook),
            names=self._context.names.tag,
            simulated=self._context.simulated,
            has_camera=self._context.has_camera,
            watch_code=self._controls.watch_code,
        )
