"""Says that secret dice may lie in the tray. It stands apart from the roll log, which may be restored or lost."""

import json
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from firmware.cameras.covers import WIDTH
from vision.die import Image
from vision.files import replace_file

VERSION = 1
MAX_BYTES = 1_000_000


class CurtainFile:
    """It exists only while the curtain is drawn, so even one that cannot be read keeps the secret."""

    def __init__(self, data: Path) -> None:
        self._path = data / "curtain.json"

    def load(self) -> tuple[dict[str, Any], Image | None]:
        """What the curtain saved, and a thumbnail of the tray from before the secret."""
        try:
            with self._path.open("rb") as file:
                stored = json.loads(file.read(MAX_BYTES))
            if stored["version"] != VERSION:
                raise ValueError
            pixels = np.frombuffer(b64decode(stored["before"]), np.uint8).reshape(-1, WIDTH, 3)
            return stored | {"secret_in_tray": True}, pixels if pixels.size else None
        except (FileNotFoundError, NotADirectoryError):
            return {}, None
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            return {"secret_in_tray": True}, None

    def save(self, saved: dict[str, Any], before: Image | None) -> None:
        """The roll log keeps the same state, and reports a disk that takes no writes."""
        with suppress(OSError):
            if saved["secret_in_tray"]:
                pixels = b64encode(b"" if before is None else before.tobytes()).decode()
                replace_file(self._path, json.dumps(saved | {"version": VERSION, "before": pixels}).encode())
            else:
                self._path.unlink(missing_ok=True)
