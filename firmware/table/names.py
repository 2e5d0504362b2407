"""The presets and characters in force. A phone may change them while the tower runs."""

from hashlib import blake2b

from engine.rulebook import Rulebook
from firmware.settings import Settings


class Names:
    """The table is its one writer. Any thread may read it."""

    def __init__(self, settings: Settings) -> None:
        self.use(settings)

    def use(self, settings: Settings) -> None:
        self.settings = settings
        """Only its presets, characters and rulebook are kept up to date."""
        self.tag = blake2b(repr((settings.presets, settings.characters)).encode(), digest_size=6).hexdigest()

    @property
    def rulebook(self) -> Rulebook:
        return self.settings.rulebook
