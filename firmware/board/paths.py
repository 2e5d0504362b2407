"""Where the tower keeps its data and settings."""

import os
from pathlib import Path
from typing import NamedTuple


class Paths(NamedTuple):
    data: Path
    config: Path

    @classmethod
    def find(cls) -> "Paths":
        """Under DICETOWER_HOME, or else in the platform's usual folders. Nothing is created."""
        if home := os.environ.get("DICETOWER_HOME"):
            folder = Path(home).expanduser().absolute()
            return cls(folder, folder)
        import platformdirs

        folders = platformdirs.PlatformDirs("dicetower", appauthor=False)
        return cls(folders.user_data_path, folders.user_config_path)

    @property
    def settings(self) -> Path:
        return self.config / "settings.toml"

    @property
    def log(self) -> Path:
        return self.data / "rolls.sqlite3"

    @property
    def lock(self) -> Path:
        return self.data / "tower.lock"

    @property
    def restoring(self) -> Path:
        return self.data / "restoring"

    @property
    def calibration(self) -> Path:
        return self.data / "calibration.json"

    @property
    def taught(self) -> Path:
        return self.data / "taught"

    @property
    def pairings(self) -> Path:
        return self.data / "pairings.json"

    @property
    def page(self) -> Path:
        return self.data / "page.json"

    @property
    def outbox(self) -> Path:
        return self.data / "outbox"

    @property
    def identity(self) -> Path:
        return self.data / "identity.json"

    @property
    def hall(self) -> Path:
        return self.data / "hall.sqlite3"
