"""Keeps the settings' secrets out of backups, which get copied about, and in place through a restore."""

import re
from contextlib import suppress
from pathlib import Path

from firmware.settings.addresses import shown, without_addresses
from firmware.settings.file import SettingsError, read_settings, save_setting

_KEYS = (("discord", "webhook"), ("mqtt", "url"), ("camera", "source"))
_LINE = re.compile(r"(?m)^([ \t#]*(?:discord\.|mqtt\.)?(?:webhook(?=.*://)|url(?=.*@))[ \t]*=)[^\r\n]*")


def secrets_in(path: Path) -> dict[tuple[str, str], str]:
    settings = read_settings(path)[0]
    values = {(section, key): getattr(getattr(settings, section), key) for section, key in _KEYS}
    return {key: value for key, value in values.items() if shown(".".join(key), value) != value}


def without_secrets(path: Path) -> bytes:
    """The file, even one with mistakes, less its secrets and any that are left in comments."""
    text = path.read_bytes().decode(errors="surrogateescape")
    for secret in secrets_in(path).values():
        text = text.replace(secret, "")
    return without_addresses(_LINE.sub(r'\1 ""', text), "").encode(errors="surrogateescape")


def carry_over(live: Path, restored: Path) -> None:
    settings = read_settings(restored)[0]
    for (section, key), secret in secrets_in(live).items():
        if not getattr(getattr(settings, section), key):
            with suppress(SettingsError):  # the tower will say what is wrong with that file
                save_setting(restored, section, key, secret)
