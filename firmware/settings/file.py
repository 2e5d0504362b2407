"""Reads and writes the settings file."""

import json
import tomllib
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from engine.rulebook import Rulebook
from engine.text import CheckError
from firmware.settings.addresses import shown, without_addresses
from firmware.settings.model import VERSION, Settings
from firmware.settings.validation import MAX_ITEMS, allowed, fits
from firmware.text.suggest import choices
from vision.files import replace_file, replacing

MAX_BYTES = 1_000_000
_NAMES = ("presets", "characters")
_SECTIONS: dict[str, Any] = {each.name: each.default_factory for each in fields(Settings) if each.name not in _NAMES}


class SettingsError(ValueError):
    """The message names each key that is wrong, and what it allows."""


def load_settings(path: Path) -> Settings:
    settings, mistakes = read_settings(path)
    if mistakes:
        raise SettingsError("\n".join(f"{path}: {mistake}" for mistake in mistakes))
    return settings


def read_settings(path: Path) -> tuple[Settings, list[str]]:
    """The settings and the mistakes in them. A key with a mistake keeps its default."""
    try:
        return _parse(_text_of(path))
    except SettingsError as error:
        return Settings(), [str(error)]


def save_setting(path: Path, section: str, key: str, value: object) -> None:
    """Change one key, or remove it with None, and keep the comments. A bad value raises, and changes nothing."""
    import tomlkit

    before = _text_of(path) or template()
    old_mistakes = _parse(before)[1]
    document = tomlkit.parse(before)
    table = document.setdefault(section, tomlkit.table())
    if not isinstance(table, dict):
        raise SettingsError(f"{section} is not a [section] in {path}")
    if section == "presets" and value is not None and key not in table:
        Rulebook().refuse_rule_word(key)
    if value is None:
        table.pop(key, None)
    else:
        table[key] = value
    after = tomlkit.dumps(document)
    if new := [each for each in _parse(after)[1] if each not in old_mistakes or each.startswith(f"{section}.{key} ")]:
        raise SettingsError("\n".join(new))
    with replacing(path) as draft:
        is_secret = shown(f"{section}.{key}", value) != value
        draft.touch(0o600 if is_secret else path.stat().st_mode & 0o777 if path.exists() else 0o666)
        draft.write_bytes(after.encode())


def create_settings(path: Path) -> None:
    """Write the commented file, if there is none and the disk allows."""
    with suppress(OSError):
        if not path.exists():
            replace_file(path, template().encode())


def template() -> str:
    """The file with every setting at its default."""
    lines = ["# Dice tower settings. Restart the tower after a change.", f"version = {VERSION}"]
    for name, section in _SECTIONS.items():
        lines += ["", f"[{name}]"]
        for key in fields(section):
            limits = f" Allowed: {allowed(key)}." if key.metadata["allowed"] else ""
            lines += [f"# {key.metadata['comment']}{limits}", f"{key.name} = {json.dumps(key.default)}"]
    lines += ["", "[presets]", "# Names for tactics, spells and other checks.", '# fireball = "d10 vs d8 +1"', ""]
    return "\n".join(lines)


def _text_of(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SettingsError(f"the file is larger than {MAX_BYTES:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UnicodeError:
        raise SettingsError("the file is not UTF-8 text: save it again as UTF-8") from None
    except OSError as error:
        raise SettingsError(f"the file cannot be read: {error.strerror}") from None


def _parse(text: str) -> tuple[Settings, list[str]]:
    try:
        tables = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"this is not valid TOML: {error}. {_toml_advice(str(error), text)}") from None
    mistakes: list[str] = []
    if tables.pop("version", VERSION) != VERSION:
        mistakes.append(f"version must be {VERSION}; a later one needs a later dicetower")
    sections: dict[str, Any] = {}
    for name, table in tables.items():
        if name not in (*_SECTIONS, *_NAMES) or not isinstance(table, dict):
            mistakes.append(f"{name} is not a [section]. {choices(name, [*_SECTIONS, *_NAMES])}")
        elif name == "presets":
            sections[name] = _presets(table, mistakes)
        elif name != "characters":
            sections[name] = _section(name, table, mistakes)
    if isinstance(characters := tables.get("characters"), dict):
        sections["characters"] = _characters(characters, sections.get("presets", {}), mistakes)
    settings = Settings(**sections)
    try:
        settings.rulebook.parse(settings.table.check)
    except CheckError as error:
        mistakes.append(f"table.check is wrong. {error}")
        settings = replace(settings, table=replace(settings.table, check=Settings().table.check))
    return settings, [without_addresses(mistake) for mistake in mistakes]


def _toml_advice(error: str, text: str) -> str:
    if "Unescaped" in error or "hex value" in error:
        return "Write a path with / in place of \\"
    if "twice" in error or "overwrite" in error:
        return "Each [section] and each key may stand only once"
    if "\u00a0" in text:
        return "Text pasted from a web page has no-break spaces: type that line's spaces again"
    if "statement" in error or "key" in error:
        return 'A line is key = value, and a name with spaces or accents needs quotes: "magic missile" = "3d4+3"'
    return 'Text needs straight quotes, as in key = "text", and true and false are in lower case'


def _section(name: str, table: dict[str, Any], mistakes: list[str]) -> object:
    section = _SECTIONS[name]
    keys = {key.name: key for key in fields(section)}
    good = {}
    for key, value in table.items():
        if key not in keys:
            mistakes.append(f"{name}.{key} is not a setting. {choices(key, keys)}")
        elif not fits(keys[key], value):
            given = without_addresses(str(shown(f"{name}.{key}", json.dumps(value, default=str))))
            mistakes.append(f"{name}.{key} is {given:.60}, but must be {allowed(keys[key])}")
        else:
            good[key] = tuple(value) if isinstance(value, list) else value
    try:
        return section(**good)
    except ValueError as error:
        mistakes.append(f"{name}: {error}")
        return section()


def _presets(table: dict[str, Any], mistakes: list[str]) -> dict[str, str]:
    good = {}
    rulebook = Rulebook()
    for name, text in table.items():
        try:
            if not isinstance(text, str):
                raise CheckError('It must be check text in quotes, such as "d10 vs d8 +1".')
            rulebook.add_preset(name, text)
            good[name] = text
        except CheckError as error:
            mistakes.append(f"presets.{name} is wrong. {error}")
    return good


def _characters(table: dict[str, Any], presets: dict[str, str], mistakes: list[str]) -> dict[str, dict[str, str]]:
    good: dict[str, dict[str, str]] = {}
    rulebook = Rulebook(presets=presets)
    for player, names in table.items():
        if not isinstance(names, dict) or len(names) > MAX_ITEMS or rulebook.has_character(player):
            mistakes.append(f"characters.{player} must be one [characters.{player}] section of up to {MAX_ITEMS} names")
            continue
        texts = {name: text for name, text in names.items() if isinstance(text, str)}
        wrong = {name: 'It must be text in quotes, such as "+2".' for name in names if name not in texts}
        wrong |= rulebook.add_character(player, texts)
        mistakes += [f"characters.{player}.{name} is wrong. {why}" for name, why in wrong.items()]
        good[player] = {name: text for name, text in texts.items() if name not in wrong}
    return good
