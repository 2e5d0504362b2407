"""Lines typed in the tower's terminal, for a laptop with no buttons."""

import os
import re
import sys
from threading import Thread

from engine.text import CheckError, parse_faces
from firmware.table import commands
from firmware.table.commands import Command, Refused
from firmware.table.inbox import Inbox
from firmware.text.console import complain, say

HELP = """Type a check, such as d8 vs d10, or faces, such as 12 7 or d8=5. Or:
  ok              accept an unsure die       undo, cancel, quit
  fix DIE VALUE   set a die, counted from 1  player NAME
  adv, dis        add a second d20
  b1 to b4        press a button             menu"""
_WORDS: dict[str, Command] = {
    "ok": commands.Confirm(),
    "adv": commands.AddAdvantage(1),
    "dis": commands.AddAdvantage(-1),
    "remember": commands.RememberFace(),
    "undo": commands.Undo(),
    "cancel": commands.Cancel(),
    "quit": commands.Stop(),
    "menu": commands.OpenMenu(),
} | {f"b{button + 1}": commands.Press(button) for button in range(4)}


class Keyboard:
    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox

    def start(self) -> None:
        say("Type help for what you can type here.")
        Thread(target=self._listen, name="keyboard", daemon=True).start()

    def _listen(self) -> None:
        # Unbuffered: a thread that waits on sys.stdin holds a lock that Python needs at exit.
        for line in open(sys.stdin.fileno(), "rb", buffering=0, closefd=False):  # noqa: SIM115
            self.obey(line.decode(errors="replace"))

    def obey(self, line: str) -> None:
        try:
            if line.strip().lower() in ("help", "?"):
                say(HELP)
            elif line.strip():
                self._inbox.send(command_for(line)).result()
        except (Refused, CheckError) as error:
            complain(str(error))


def command_for(line: str) -> Command:
    first, _, rest = line.strip().partition(" ")
    first = first.lower()
    if first in _WORDS and not rest:
        return _WORDS[first]
    if first == "player":
        return commands.SetPlayer(rest)
    if first == "fix":
        if len(numbers := parse_faces(rest)) not in (1, 2):
            raise Refused("For example, fix 2 7 sets the second die to 7.")
        return commands.Correct(numbers[0] - 1 if len(numbers) == 2 else 0, numbers[-1])
    if re.fullmatch(r"(?i)\s*((d\d+ ?= ?)?[-+−]?\d+[\s,]+)+", f"{line} "):
        return commands.TypeFaces(tuple(parse_faces(line)))
    return commands.SetCheck(line.strip())


def has_keyboard() -> bool:
    """Whether stdin is a terminal that may be read. The shell would stop a background job that read it."""
    try:
        return sys.stdin.isatty() and (os.name != "posix" or os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp())
    except (OSError, ValueError, AttributeError):
        return False
