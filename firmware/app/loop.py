"""The one loop: commands and frames in, until the frames end or someone stops it."""

import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from threading import Event, current_thread, main_thread

from firmware.app.feed import Feed, open_feed
from firmware.outputs.fanout import Fanout
from firmware.outputs.output import Output
from firmware.outputs.tower import Tower
from firmware.table.commands import Refused
from firmware.table.table import Table


def run_tower(tower: Tower, outputs: Sequence[Output], on_table: Callable[[Table], None] | None = None) -> None:
    stopping, signalled = Event(), Event()

    def on_signal() -> None:
        signalled.set()
        stopping.set()

    fanout = Fanout(outputs)
    with ExitStack() as stack:
        stack.enter_context(_on_signals(on_signal))
        stack.callback(lambda: fanout.close(patience=lambda: not signalled.is_set()))
        stack.callback(_refuse_the_rest, tower)
        table = stack.enter_context(closing(Table(tower, fanout)))
        if on_table:
            on_table(table)
        if not (screen := next((output for output in outputs if output.needs_main_thread), None)):
            _play(tower, table, stopping)
            return
        with ThreadPoolExecutor(1, "table") as pool:
            playing = pool.submit(_play, tower, table, stopping)
            try:
                screen.main(stopping)
            except Exception as error:
                tower.fault("screen", f"The screen has failed: {error}")
            playing.result()


def _play(tower: Tower, table: Table, stopping: Event) -> None:
    try:
        with closing(open_feed(tower)) as feed:
            while not stopping.is_set() and _turn(tower, table, feed):
                tower.heartbeat = tower.clock.monotonic()
    finally:
        stopping.set()


def _turn(tower: Tower, table: Table, feed: Feed) -> bool:
    """Returns whether to go on."""
    table.answer_letters()
    table.tick()
    limit = tower.options.throws
    if table.stopped or (limit is not None and table.throws >= limit):
        return False
    try:
        frame = feed.poll()
    except StopIteration:
        table.take_the_rest()
        table.answer_letters()
        return False
    if frame:
        table.see(frame)
    return True


def _refuse_the_rest(tower: Tower) -> None:
    while not tower.inbox.empty():
        if (reply := tower.inbox.get().reply).set_running_or_notify_cancel():
            reply.set_exception(Refused("The tower is stopping."))


@contextmanager
def _on_signals(action: Callable[[], object]) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
    before = {number: signal.signal(number, lambda *_: action()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
