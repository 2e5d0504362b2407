"""The `dicetower` command. It imports only the module of the command that was asked for."""

import io
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from firmware.board.paths import Paths
from firmware.commands import COMMANDS
from firmware.text.console import complain, plain
from firmware.text.suggest import choices

_OUR_PACKAGES = ("engine", "vision", "firmware")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It quotes what was typed, which may be an address with a password, and may end up in a journal."""
        from firmware.settings.addresses import without_addresses

        super().error(without_addresses(message))


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file or a pipe gets the same bytes everywhere. Windows would lose other scripts, and double CSV's line ends.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace", newline="\n")
    try:
        args = _parse(list(sys.argv[1:] if arguments is None else arguments))
        _finish_any_restore()
        return args.run(args) or 0
    except BrokenPipeError:
        # Python would complain as it flushes stdout at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("DICETOWER_DEBUG"):
            raise
        complain(_explain(error))
        return 1


def _finish_any_restore() -> None:
    """So that no command sees half of the old data and half of the new."""
    if os.path.isdir((paths := Paths.find()).restoring):  # noqa: PTH112 (`Path.is_dir` raises if it may not look)
        from firmware.records.handover import finish_restore

        if message := finish_restore(paths):
            complain(message)


def _parse(arguments: list[str]) -> Namespace:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    if arguments[:1] == ["--json"] and arguments[1:]:
        arguments = [arguments[1], "--json", *arguments[2:]]
    parser = _Parser(
        prog="dicetower",
        description="A dice tower that reads your own dice and referees the roll.",
        epilog="Start with: dicetower demo. Every command takes --help and --json.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    parser.set_defaults(run=lambda args: _print_version() if args.version else parser.print_help())
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if arguments[:1] == [name]:
            module = import_module(f"firmware.commands.{name}")
            module.add_arguments(command)
            command.add_argument("--json", action="store_true", help="write JSON Lines")
            command.set_defaults(run=module.run)
            # Options may stand between the files or faces.
            return command.parse_intermixed_args(arguments[1:])
    if arguments and not arguments[0].startswith("-"):
        parser.error(f'"{plain(arguments[0])}" is not a command. {choices(arguments[0], COMMANDS)}')
    return parser.parse_args(arguments)


def _print_version() -> None:
    from importlib.metadata import version

    print("dicetower", version("dicetower"))


def _explain(error: Exception) -> str:
    """The messages of our own errors are written for people."""
    if type(error).__module__.partition(".")[0] in _OUR_PACKAGES:
        return str(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}: {error} (set DICETOWER_DEBUG=1 for details)"
