"""Runs the tower for one guided activity, and stops it afterwards."""

from argparse import Namespace
from collections.abc import Callable
from typing import TypeVar

from firmware.app.assemble import App, play
from firmware.settings.options import Options
from firmware.table.activity import Activity
from firmware.table.commands import Begin, Stop
from firmware.table.inbox import Inbox
from firmware.table.view import Panel
from firmware.text.console import CommandError
from vision.die import Image
from vision.tracking import Frame, Throw

A = TypeVar("A", bound=Activity)


class _BeginGuided(Begin):
    pass


class _ThenStop(Activity):
    def __init__(self, inbox: Inbox, activity: Activity, finished: Callable[[], bool]) -> None:
        self._inbox, self._activity, self._finished = inbox, activity, finished
        self.wanted = activity.wanted

    def panel(self) -> Panel:
        self.done = self._activity.done or self._finished()
        return self._activity.panel()

    def on_frame(self, frame: Frame) -> None:
        self._activity.on_frame(frame)

    def on_throw(self, throw: Throw) -> None:
        self._activity.on_throw(throw)

    def on_photo(self, image: Image, read: Callable[[], Throw]) -> None:
        self._activity.on_photo(image, read)

    def cancel(self) -> None:
        self._activity.cancel()

    def act(self, action: str, value: object) -> None:
        self._activity.act(action, value)

    def close(self) -> None:
        self._activity.close()
        self._inbox.send(Stop())


def run_guided(args: Namespace, start: Begin, finished: Callable[[A], bool]) -> tuple[A, int]:
    """The activity as it ended, and the tower's exit status."""
    made: list[A] = []
    refusals: list[BaseException] = []

    def begin(app: App) -> None:
        activity: A = app.inbox.delegate(start)
        made.append(activity)

        def answered(error: BaseException | None) -> None:
            if error:
                refusals.append(error)
                app.inbox.send(Stop())

        app.inbox.register(_BeginGuided, lambda _: _ThenStop(app.inbox, activity, lambda: finished(activity)))
        reply = app.inbox.send(_BeginGuided())
        reply.add_done_callback(lambda done: answered(done.exception()))

    status = play(Options(json=args.json, fast=args.fast, camera=args.camera), first=begin)
    if refusals:
        raise CommandError(str(refusals[0]))
    return made[0], status
