"""Shows on stderr how far a long job has got."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from firmware.text.console import complain

SECONDS_BETWEEN_LINES = 5
T = TypeVar("T")


def with_progress(items: Sequence[T], doing: str, clock: Callable[[], float] = time.monotonic) -> Iterator[T]:
    """A bar in a terminal, and elsewhere a line every few seconds."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True, soft_wrap=True), transient=True, redirect_stdout=False) as bar:
            yield from bar.track(items, description=doing)
        return
    said = clock()
    for done, item in enumerate(items):
        if clock() - said >= SECONDS_BETWEEN_LINES:
            complain(f"{doing}: {done:,} of {len(items):,}")
            said = clock()
        yield item
