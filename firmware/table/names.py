"""The presets, the characters and whose dice are whose. They may change while the tower runs."""

from hashlib import blake2b
from pathlib import Path

from engine.rulebook import Rulebook
from firmware.settings import Settings, SettingsError
from firmware.settings.editing import save_dice
from firmware.table.commands import Refused


class Names:
    """The table is its one writer. Any thread may read it."""

    def __init__(self, settings: Settings, file: Path | None = None) -> None:
        """With no `file`, what is said of the dice lasts only until the tower stops."""
        self._file = file
        self.use(settings)

    def use(self, settings: Settings) -> None:
        self.settings = settings
        """Only what `Settings.with_names_of` takes is kept up to date."""
        self.tag = blake2b(repr((settings.presets, settings.characters)).encode(), digest_size=6).hexdigest()

    def save_dice(self, wanted: Settings) -> None:
        """Takes its difficulty dice and owners. Raises `Refused` if they cannot be saved."""
        if self.settings.convention.enabled:
            raise Refused("Convention mode locks this.")
        try:
            saved = save_dice(self._file, wanted, self.settings) if self._file else wanted
        except (SettingsError, OSError) as error:
            why = error.strerror if isinstance(error, OSError) else error
            raise Refused(f"The settings cannot be saved, so nothing has changed: {why}.") from None
        self.use(self.settings.with_dice(saved.table.difficulty_dice, saved.owners))

    @property
    def rulebook(self) -> Rulebook:
        return self.settings.rulebook
