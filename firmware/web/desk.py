"""What the tower remembers about the Foundry pages that use it, until it stops."""

import secrets
from collections import OrderedDict

from firmware.table.commands import Answer

_KEPT_CLAIMS = 1000


class Desk:
    def __init__(self) -> None:
        self.run = secrets.token_hex(4)
        """Tells a module that the tower has restarted, and so has forgotten what it was asked for."""
        self.answers_after: dict[str, int | None] = {}
        """For each pairing, the roll after which its `changes` give its own. None if it reads them from `secret`."""
        self.answers: dict[str, Answer] = {}
        """The answer to each pairing's latest request."""
        self._claims: OrderedDict[int, str] = OrderedDict()

    def claim(self, roll: int, page: str) -> bool:
        """Of several pages that would put a roll in chat, only the first may."""
        if len(self._claims) > _KEPT_CLAIMS:
            self._claims.popitem(last=False)
        return self._claims.setdefault(roll, page) == page
