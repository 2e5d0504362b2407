"""How every other thread reaches the table: a queue of commands, and the handlers of those that it delegates."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from queue import Full, Queue
from typing import Any, NamedTuple, TypeVar

from firmware.table.commands import AT_TOWER, Command, Delegated, Refused
from firmware.table.view import Notice
from firmware.table.view_commands import Notify

MAX_WAITING_COMMANDS = 1000
D = TypeVar("D", bound=Delegated)


class QueuedCommand(NamedTuple):
    command: Command
    sender: str
    reply: Future[None]


class Inbox:
    def __init__(self) -> None:
        self.queue: Queue[QueuedCommand] = Queue(MAX_WAITING_COMMANDS)
        self._handlers: dict[type[Delegated], Callable[[Any], Any]] = {}

    def send(self, command: Command, sender: str = AT_TOWER) -> Future[None]:
        """Queue a command from any thread. The reply raises `Refused` if the table will not do it."""
        reply: Future[None] = Future()
        try:
            self.queue.put_nowait(QueuedCommand(command, sender, reply))
        except Full:
            reply.set_exception(Refused("The tower is busy. Try again."))
        return reply

    def fault(self, key: str, text: str | None) -> None:
        """Show a fault on every output, until the same key is given None."""
        self.send(Notify(key, Notice(text, fault=True) if text else None))

    def register(self, kind: type[D], handler: Callable[[D], object]) -> None:
        """The handler runs on the loop's thread, once the table allows the command. It may raise `Refused`."""
        self._handlers[kind] = handler

    def delegate(self, command: Delegated) -> Any:
        if not (handler := self._handlers.get(type(command))):
            raise Refused("This tower cannot do that.")
        return handler(command)

    def waiting(self) -> Iterator[QueuedCommand]:
        """Only those already queued, so that a flood of commands cannot keep the frames out."""
        for _ in range(self.queue.qsize()):
            if (queued := self.queue.get()).reply.set_running_or_notify_cancel():
                yield queued

    def refuse_the_rest(self) -> None:
        for queued in self.waiting():
            queued.reply.set_exception(Refused("The tower is stopping."))
