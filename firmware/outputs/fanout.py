"""Gives every output a thread and a queue of its own, so that a slow or dead one delays no other."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from importlib import import_module
from threading import Condition, Thread
from typing import Any

from firmware.outputs.output import Output, Unavailable
from firmware.outputs.tower import Tower
from firmware.table.commands import Stop
from firmware.table.events import Event
from firmware.table.view import View
from firmware.text.console import CommandError, complain

MAX_BACKLOG = 20_000
"""An output that falls further behind than this loses its oldest events."""
CLOSING_SECONDS = 3.0


def make_outputs(tower: Tower, names: Iterable[str]) -> list[Output]:
    """From "module:Class" lines. The tower goes on without one that cannot start, unless it raises `CommandError`."""
    outputs = []
    for module, name in (line.split(":") for line in names):
        try:
            outputs.append(getattr(import_module(module), name)(tower))
        except Unavailable as reason:
            if str(reason):
                complain(str(reason))
        except CommandError:
            Fanout(outputs).close()
            raise
        except Exception as error:
            tower.fault(name, f"{name} could not start: {error}")
    return outputs


class Fanout:
    def __init__(self, outputs: Iterable[Output]) -> None:
        self._workers = [_Worker(output) for output in outputs]

    def handle(self, event: Event) -> None:
        self._post("handle", event)

    def show(self, view: View) -> None:
        self._post("show", view)

    def show_secret(self, owner: str | None, view: View | None) -> None:
        self._post("show_secret", owner, view)

    def catch_up(self) -> None:
        """Wait for the outputs that keep in step."""
        for worker in self._workers:
            if worker.output.in_step:
                worker.wait_until_idle()

    def close(self, patience: Callable[[], bool] = lambda: True) -> None:
        """Let each finish its queue. A stuck one is left behind, unless it is lossless and `patience` lasts."""
        self._post("close")
        deadline = time.monotonic() + CLOSING_SECONDS
        for worker in self._workers:
            worker.join(max(0, deadline - time.monotonic()))
            while worker.is_alive() and worker.output.lossless and patience():
                worker.join(0.1)

    def _post(self, method: str, *arguments: object) -> None:
        for worker in self._workers:
            worker.post(method, arguments)


class _Worker(Thread):
    def __init__(self, output: Output) -> None:
        super().__init__(name=type(output).__name__, daemon=True)
        self.output = output
        self._calls: deque[tuple[str, tuple[Any, ...]]] = deque(maxlen=MAX_BACKLOG)
        self._views: dict[str, tuple[Any, ...]] = {}
        """The newest of each kind, for an output that skips stale ones."""
        self._ready = Condition()
        self._failed = self._is_idle = False
        self.start()

    def post(self, method: str, arguments: tuple[Any, ...]) -> None:
        if method != "close" and getattr(type(self.output), method) is getattr(Output, method):
            return
        with self._ready:
            if method == "close":
                self._calls.extend(self._views.items())
                self._views.clear()
            if method.startswith("show") and not self.output.lossless:
                self._views[method] = arguments
            else:
                self._calls.append((method, arguments))
            behind = len(self._calls) == MAX_BACKLOG
            self._is_idle = False
            self._ready.notify_all()
        if behind:
            self._fail("it has fallen too far behind, and is losing events")

    def wait_until_idle(self) -> None:
        with self._ready:
            self._ready.wait_for(lambda: self._is_idle)

    def run(self) -> None:
        method = ""
        while method != "close":
            with self._ready:
                self._is_idle = not (self._calls or self._views)
                self._ready.notify_all()
                self._ready.wait_for(lambda: self._calls or self._views)
                method, arguments = self._calls.popleft() if self._calls else self._views.popitem()
            try:
                getattr(self.output, method)(*arguments)
            except BrokenPipeError as error:
                if not self.output.lossless:
                    self._fail(str(error))
                else:  # Whoever was reading has all that they want.
                    self.output.tower.send(Stop())
            except Exception as error:
                self._fail(str(error) or type(error).__name__)

    def _fail(self, why: str) -> None:
        if not self._failed:
            self._failed = True
            self.output.tower.fault(self.name, f"The {self.name} output has failed: {why}")
