"""Dice whose total another program has worked out, by rules that the tower does not know."""

import math
import re
from dataclasses import dataclass
from typing import Self

from engine.check import Faces, Outcome
from engine.free import Free

_TEXT = re.compile(r"total (-?[0-9]{1,12}(?:\.[0-9]{1,4})?)")


@dataclass(frozen=True)
class Reported(Free):
    """Nobody can ask for it, so it is no listed system. Only the roll log holds its text."""

    system = "reported"

    total: float = 0

    @classmethod
    def read(cls, text: str) -> Self | None:
        match = _TEXT.fullmatch(text)
        return cls(total=float(match[1])) if match else None

    @property
    def text(self) -> str:
        return f"total {self._written}"

    def outcome(self, faces: Faces) -> Outcome:
        shown = [slot.kind.printed(faces[slot.key]) for slot in self.slots(faces)]
        working = f"{'face' if len(shown) == 1 else 'faces'} {', '.join(shown)}; reported as {self._written}"
        number = math.floor(self.total)
        is_whole = number == self.total
        data = {"total": number if is_whole else self.total}
        return Outcome(data, number, working, caption="" if is_whole else "Rounded down")

    @property
    def _written(self) -> str:
        return f"{self.total:.4f}".rstrip("0").removesuffix(".")
