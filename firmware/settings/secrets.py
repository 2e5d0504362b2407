"""Keeps the settings' secrets out of backups, which get copied about, and in place through a restore."""

import re
import tomllib
from collections.abc import MutableMapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from firmware.settings.addresses import ADDRESS, SECRET_KEYS, holds_secret, is_secret
from firmware.settings.file import SettingsError, keep_private, read_settings, save_setting

_NAMES = "|".join(key.partition(".")[2] for key in SECRET_KEYS)
_LINE = re.compile(rf"""(?im)^([ \t#]*(?:\w+\.)?["']?({_NAMES})["']?[ \t]*=)([^\r\n]*)""")
"""A line that sets a secret key, or did before it was made a comment."""


def without_secrets(path: Path) -> bytes:
    """The file, even one with mistakes, less its secrets and any that are left in comments."""
    import tomlkit

    text = path.read_bytes().decode(errors="surrogateescape").removeprefix("\ufeff")
    # The addresses that are meant to be seen, such as convention.rules_url, or one in a preset's label.
    public = asdict(read_settings(path)[0])
    _blank_secrets(public, None)
    kept = set(ADDRESS.findall(" ".join([repr(public), *re.findall(r"(?m)^rules_url *= *\S+", text)])))
    with suppress(ValueError, RecursionError):
        tomllib.loads(text)
        _blank_secrets(document := tomlkit.parse(text), kept)
        text = tomlkit.dumps(document)
    lines = (_cut_at_address(line, kept) for line in text.split("\n"))
    return "\n".join(lines).encode(errors="surrogateescape")


def _blank_secrets(table: MutableMapping[str, Any], kept: set[str] | None, prefix: str = "") -> None:
    """Empties each secret setting. With `kept`, it also empties any value that holds an address not in `kept`."""
    for name, value in list(table.items()):
        if isinstance(value, dict):
            _blank_secrets(value, kept, f"{name}.")
        elif is_secret(prefix + name, value) or (kept is not None and set(ADDRESS.findall(str(value))) - kept):
            table[name] = ""


def _cut_at_address(line: str, kept: set[str]) -> str:
    """Removes a secret from one line of text. All that follows an address goes, since a password may hold spaces."""
    if (setting := _LINE.match(line)) and _was_secret(setting[2].lower(), setting[3]):
        return f'{setting[1]} ""{line[setting.end() :]}'
    start = next((found.start() for found in ADDRESS.finditer(line) if found[0] not in kept), None)
    return line if start is None else line[:start] + "\r" * line.endswith("\r")


def _was_secret(name: str, text: str) -> bool:
    with suppress(ValueError, RecursionError):
        text = str(tomllib.loads(f"value = {text}")["value"])
    return holds_secret(text) if name != "source" else is_secret("camera.source", text)


def carry_over(live: Path, restored: Path) -> None:
    """Give the restored settings each secret of the tower's that they lack."""
    ours, theirs = (asdict(read_settings(path)[0]) for path in (live, restored))
    for section, _, name in (key.partition(".") for key in SECRET_KEYS):
        if is_secret(f"{section}.{name}", ours[section][name]) and not theirs[section][name]:
            with suppress(SettingsError):  # the tower will say what is wrong with that file
                save_setting(restored, section, name, ours[section][name])
    keep_private(restored)
