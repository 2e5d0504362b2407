"""A guided activity, such as calibrating or teaching a die, has the throws, the buttons and the screen."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from firmware.table import commands
from firmware.table.activity import Activity
from firmware.table.commands import Command, Refused
from firmware.table.menus import four
from firmware.table.modes.mode import Interlude, Services
from firmware.table.modes.open_play import OpenPlay
from firmware.table.view import Choice, Panel, Phase, View
from firmware.table.viewing import latest_view
from vision.tracking import Frame, Throw

NO_PREVIEW = "The camera's picture is off until the tray has been seen without a secret roll's dice."


class Guided(Interlude):
    def __init__(self, services: Services, play: OpenPlay) -> None:
        self._services, self._play = services, play
        self._activity: Activity | None = None
        self._panel = Panel("", "")
        self._begun = 0

    @property
    def is_on(self) -> bool:
        return self._activity is not None

    @property
    def wanted(self) -> int | None:
        return self._activity.wanted if self._activity else None

    @property
    def turn(self) -> Hashable:
        return self._begun

    def claims(self, command: Command, sender: str) -> bool:
        return isinstance(command, commands.Begin)

    def take(self, throw: Throw) -> None:
        if self._activity:
            with self._guarding():
                self._activity.on_throw(throw)

    def see(self, frame: Frame) -> bool:
        if self._activity:
            with self._guarding():
                self._activity.on_frame(frame)
        return True

    def tick(self) -> bool:
        return True

    def obey(self, command: Command, sender: str) -> None:
        match command:
            case commands.Begin() if not self._activity:
                self._activity, self._begun = self._services.delegate(command), self._begun + 1
                if self._services.curtain.is_drawn:
                    self._services.mention(NO_PREVIEW)
            case commands.Act(action, value) if self._activity:
                self._activity.act(action, value)
            case commands.ThrowPhoto(image) if self._activity and self._panel.photo:
                self._activity.on_photo(image, lambda: self._services.delegate(command))
            case commands.Cancel() if self._activity:
                with self._guarding():
                    self._activity.cancel()
                self.end()
            case _:
                raise Refused(f"Finish or cancel this first: {self._panel.title}.")

    def settle(self) -> None:
        if self._activity and self._activity.done:
            self.end()
        if self._activity:
            with self._guarding():
                self._panel = self._activity.panel()

    def view(self) -> View:
        buttons = four(self._panel.buttons, Choice("Cancel", commands.Cancel()))
        latest = latest_view(self._play.game)
        return View(Phase.ACTIVITY, panel=self._panel, latest=latest, buttons=buttons, can_cancel=True)

    def end(self) -> None:
        activity, self._activity = self._activity, None
        if activity:
            with self._guarding():
                activity.close()
            if activity.parting:
                self._services.mention(activity.parting)

    @contextmanager
    def _guarding(self) -> Iterator[None]:
        """An activity that fails hands the tower back."""
        try:
            yield
        except Exception as error:
            self._services.mention(f"That did not work: {error}", fault=True)
            self.end()
