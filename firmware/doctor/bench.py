"""The tower's camera and pins, borrowed by a command while the tower itself is not running."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from filelock import FileLock, Timeout

from firmware.board.gpio import on_pi, open_pins
from firmware.board.paths import Paths
from firmware.outputs.tray_light import lit_tray
from firmware.settings import Settings
from firmware.text.console import CommandError, complain


def someone_is_there(args: Namespace) -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and not (args.json or args.yes)


def agrees(question: str) -> bool:
    try:
        return not input(f"{question} [Y/n] ").strip().lower().startswith("n")
    except EOFError:
        raise KeyboardInterrupt from None


@contextmanager
def tower_stopped(paths: Paths) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(paths.lock, timeout=0))
        except Timeout:
            raise CommandError("The tower is running and holds the camera and the pins. Stop it first.") from None
        except OSError:
            pass  # no tower holds a lock that cannot be made
        yield


@contextmanager
def tray_lit(settings: Settings) -> Iterator[None]:
    """The picture must be judged in the light that the tower will give it."""
    with ExitStack() as stack:
        if on_pi():
            try:
                stack.enter_context(lit_tray(stack.enter_context(closing(open_pins())), settings))
            except Exception as error:
                complain(f"The tray light is off: {error}")
        yield
