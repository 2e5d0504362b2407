"""A tower's lasting id. It is in no backup, and a copied SD card or data folder makes itself another."""

import json
import platform
import re
import secrets
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from vision.files import replace_file

VERSION = 2
"""It adds `machine`."""
_SERIAL = Path("/proc/device-tree/serial-number")
_MACHINE = Path("/etc/machine-id")


def new_id() -> str:
    return secrets.token_hex(6)


def lasting_id(file: Path) -> str:
    """A Pi is known by its serial number. Another computer is known by a hash of its machine id, or of its name."""
    board = _text_of(_SERIAL)
    mark = _text_of(_MACHINE) or platform.node()
    machine = "" if board else sha256(f"dicetower {mark}".encode()).hexdigest()[:16]
    here = {"version": VERSION, "board": board, "machine": machine}
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        stored = json.loads(file.read_bytes())
        is_ours = stored["board"] == board and stored.get("machine", machine) == machine
        if is_ours and re.fullmatch("[0-9a-f]{12}", stored["id"]):
            with suppress(OSError):
                if "machine" not in stored:
                    replace_file(file, json.dumps(stored | here).encode())
            return stored["id"]
    replace_file(file, json.dumps(here | {"id": (made := new_id())}).encode())
    return made


def _text_of(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(errors="replace").strip("\0\n")
    return ""


def usual_name(tower_id: str) -> str:
    return f"Tower {tower_id[:4]}"
