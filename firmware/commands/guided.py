"""Runs the tower for one guided activity, and stops it afterwards."""

from argparse import Namespace
from collections.abc import Callable
from typing import TypeVar

from firmware.app.assemble import play
from firmware.outputs.tower import Options, Tower
from firmware.table.activity import Activity
from firmware.table.commands import Begin, Stop
from firmware.table.view import Panel
from firmware.text.console import CommandError
from vision.tracking import Frame, Throw

A = TypeVar("A", bound=Activity)


class _ThenStop(Activity):
    def __init__(self, tower: Tower, activity: Activity, finished: Callable[[], bool]) -> None:
        self._tower, self._activity, self._finished = tower, activity, finished
        self.wanted = activity.wanted

    def panel(self) -> Panel:
        self.done = self._activity.done or self._finished()
        return self._activity.panel()

    def on_frame(self, frame: Frame) -> None:
        self._activity.on_frame(frame)

    def on_throw(self, throw: Throw) -> None:
        self._activity.on_throw(throw)

    def act(self, action: str, value: object) -> None:
        self._activity.act(action, value)

    def close(self) -> None:
        self._activity.close()
        self._tower.send(Stop())


def run_guided(args: Namespace, make: Callable[[Tower], A], finished: Callable[[A], bool]) -> tuple[A, int]:
    """The activity as it ended, and the tower's exit status."""
    made: list[A] = []
    refusals: list[BaseException] = []

    def begin(tower: Tower) -> None:
        activity = make(tower)
        made.append(activity)

        def answered(error: BaseException | None) -> None:
            if error:
                refusals.append(error)
                tower.send(Stop())

        reply = tower.send(Begin(lambda: _ThenStop(tower, activity, lambda: finished(activity))))
        reply.add_done_callback(lambda done: answered(done.exception()))

    status = play(Options(json=args.json, fast=args.fast, camera=args.camera), first=begin)
    if refusals:
        raise CommandError(str(refusals[0]))
    return made[0], status
