"""A tower's lasting id. It is in no backup, and a copied SD card makes itself another."""

import json
import re
import secrets
from contextlib import suppress
from pathlib import Path

from vision.files import replace_file

VERSION = 1
_SERIAL = Path("/proc/device-tree/serial-number")


def new_id() -> str:
    return secrets.token_hex(6)


def lasting_id(file: Path) -> str:
    board = ""
    with suppress(OSError):
        board = _SERIAL.read_text(errors="replace").strip("\0\n")
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        if (stored := json.loads(file.read_bytes()))["board"] == board and re.fullmatch("[0-9a-f]{12}", stored["id"]):
            return stored["id"]
    replace_file(file, json.dumps({"version": VERSION, "id": (made := new_id()), "board": board}).encode())
    return made


def usual_name(tower_id: str) -> str:
    return f"Tower {tower_id[:4]}"
