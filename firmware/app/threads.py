"""Runs the loop beside the outputs' threads, and stops them all in order."""

import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from threading import Event, current_thread, main_thread

from firmware.outputs.fanout import Fanout
from firmware.outputs.output import Output
from firmware.table.inbox import Inbox
from firmware.table.table import Table


def run_threads(loop: Callable[[Event, Fanout], None], table: Table, inbox: Inbox, outputs: Sequence[Output]) -> None:
    """`loop` runs until its event is set. It has the main thread, unless a screen needs that."""
    stopping, signalled = Event(), Event()

    def on_signal() -> None:
        signalled.set()
        stopping.set()

    def play() -> None:
        try:
            loop(stopping, fanout)
        finally:
            stopping.set()

    fanout = Fanout(outputs)
    with ExitStack() as stack:
        stack.enter_context(_on_signals(on_signal))
        stack.callback(lambda: fanout.close(patience=lambda: not signalled.is_set()))
        stack.callback(inbox.refuse_the_rest)
        stack.enter_context(closing(table)).open(fanout)
        if not (screen := next((output for output in outputs if output.needs_main_thread), None)):
            play()
            return
        with ThreadPoolExecutor(1, "loop") as pool:
            playing = pool.submit(play)
            try:
                screen.main(stopping)
            except Exception as error:
                inbox.fault("screen", f"The screen has failed: {error}")
            playing.result()


@contextmanager
def _on_signals(action: Callable[[], object]) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
    before = {number: signal.signal(number, lambda *_: action()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
