"""Reads and writes the settings file."""

import json
import tomllib
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from engine.rulebook import Rulebook
from engine.text import CheckError, tidy
from firmware.settings.addresses import ADDRESS, HIDDEN, SECRET_KEYS, holds_secret, is_secret, without_addresses
from firmware.settings.migration import mark_current, migrate
from firmware.settings.model import MAX_NAME, VERSION, ConventionSettings, Settings, TableSettings
from firmware.settings.scenes import scene_mistake
from firmware.settings.validation import MAX_ITEMS, allowed, fits
from firmware.text.console import plain
from firmware.text.suggest import choices
from vision.files import locked, replace_file, replacing

MAX_BYTES = 1_000_000
_NAMES = ("scenes", "presets", "characters", "owners")
_SECTIONS: dict[str, Any] = {each.name: each.default_factory for each in fields(Settings) if each.name not in _NAMES}
_SCENE_LINES = next(each for each in fields(ConventionSettings) if each.name == "d11_challenge")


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

    def change(document: MutableMapping[str, Any]) -> str:
        table = section_of(document, section)
        if section == "presets" and value is not None and key not in table:
            Rulebook().refuse_rule_word(key)
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value
        return f"{section}.{key}"

    editing(path, change)


def editing(path: Path, change: Callable[[MutableMapping[str, Any]], str]) -> Settings:
    """`change` edits the document, and gives the key that must then be right. No other may go wrong."""
    import tomlkit

    with locked(path):
        before = _text_of(path) or template()
        _tables_of(before)  # for its advice, if the file is not TOML
        document = tomlkit.parse(before)
        migrate(document)
        key = change(document)
        mark_current(document)
        after = tomlkit.dumps(document)
        if len(after.encode()) > MAX_BYTES:
            raise SettingsError(f"the file would be larger than {MAX_BYTES:,} bytes")
        settings, mistakes = _parse(after)
        old_mistakes = _parse(before)[1] if mistakes else []
        if new := [each for each in mistakes if each not in old_mistakes or each.startswith(f"{key} ")]:
            raise SettingsError("\n".join(new))
        with replacing(path) as draft:
            draft.touch(0o600 if _has_secret(after) else path.stat().st_mode & 0o777 if path.exists() else 0o666)
            draft.write_bytes(after.encode())
    return settings


def section_of(parent: MutableMapping[str, Any], name: str, of_sections: bool = False) -> MutableMapping[str, Any]:
    """Made if there is none."""
    import tomlkit

    if name not in parent:
        parent[name] = {} if isinstance(parent, tomlkit.items.InlineTable) else tomlkit.table(of_sections)
    if not isinstance(table := parent[name], dict):
        raise SettingsError(f"{name} is not a [section] in the settings")
    return table


def create_settings(path: Path) -> None:
    """Write the commented file, if there is none and the disk allows. One that was edited by hand is made private."""
    with suppress(OSError):
        if not path.exists():
            with locked(path):
                if not path.exists():
                    replace_file(path, template().encode())
    keep_private(path)


def keep_private(path: Path) -> None:
    """If the file holds a secret, only its owner may read it."""
    with suppress(OSError, SettingsError):
        if (mode := path.stat().st_mode) & 0o077 and _has_secret(_text_of(path)):
            path.chmod(mode & 0o700)


def _has_secret(text: str) -> bool:
    """Whether the file holds a secret anywhere: in a setting, a comment or a line that is not valid."""
    with suppress(ValueError, RecursionError, AttributeError):
        tables = tomllib.loads(text)
        for section, _, name in (key.partition(".") for key in SECRET_KEYS):
            if is_secret(f"{section}.{name}", tables.get(section, {}).get(name)):
                return True
    return any(holds_secret(line) for line in text.splitlines() if not line.startswith("rules_url"))


def template() -> str:
    """The file with every setting at its default."""
    lines = ["# Dice tower settings. Restart the tower after a change.", f"version = {VERSION}"]
    for name, section in _SECTIONS.items():
        lines += ["", f"[{name}]"]
        for key in fields(section):
            limits = f" Allowed: {allowed(key)}." if key.metadata["allowed"] else ""
            value = json.dumps(key.default, indent=2 if len(str(key.default)) > 80 else None)
            lines += [f"# {key.metadata['comment']}{limits}", f"{key.name} = {value}"]
    lines += ["", "[scenes]", "# More scenes for a booth.", '# Heist = ["d11 easy # Climb", "ally: Pip helps"]']
    lines += ["", "[owners]", "# Each player's dice, by colour or by name.", '# Ada = ["yellow", "Old Faithful"]']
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


def _tables_of(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"this is not valid TOML: {error}. {_toml_advice(str(error), text)}") from None


def _parse(text: str) -> tuple[Settings, list[str]]:
    tables = _tables_of(text)
    migrate(tables)
    mistakes: list[str] = []
    if (version := tables.pop("version", VERSION)) != VERSION:
        why = ", with no quotes" if isinstance(version, str) else "; a later one needs a later dicetower"
        mistakes.append(f"version must be {VERSION}{why}")
    sections: dict[str, Any] = {}
    for name, table in tables.items():
        if name not in (*_SECTIONS, *_NAMES) or not isinstance(table, dict):
            mistakes.append(f"{name} is not a [section]. {choices(name, [*_SECTIONS, *_NAMES])}")
        elif name == "presets":
            sections[name] = _presets(table, mistakes)
        elif name == "owners":
            sections[name] = _owners(table, mistakes)
        elif name in _SECTIONS:
            sections[name] = _section(name, table, mistakes)
    if isinstance(characters := tables.get("characters"), dict):
        sections["characters"] = _characters(characters, sections.get("presets", {}), mistakes)
    settings = Settings(**sections)
    try:
        settings.rulebook.parse(settings.table.check)
    except CheckError as error:
        mistakes.append(f"table.check is wrong. {error}")
        settings = replace(settings, table=replace(settings.table, check=Settings().table.check))
    settings = _with_booth_checked(settings, tables.get("scenes"), mistakes)
    return settings, [_discreet(mistake) for mistake in mistakes]


def _discreet(mistake: str) -> str:
    """Hides any address that an error message quotes. The message about mqtt quotes none, and is left alone."""
    return mistake if mistake.startswith("mqtt: ") else ADDRESS.sub(HIDDEN, mistake)


def _with_booth_checked(settings: Settings, table: object, mistakes: list[str]) -> Settings:
    """With the scenes in `table` that can be played. A challenge that cannot be keeps its default."""
    scenes: dict[str, tuple[str, ...]] = {}
    booth, default = settings.convention, ConventionSettings()
    for title, lines in table.items() if isinstance(table, dict) else ():
        if not (0 < len(title.strip()) <= MAX_NAME and len(scenes) < MAX_ITEMS):
            why = f"A title has 1 to {MAX_NAME} characters, and there are at most {MAX_ITEMS} scenes."
        elif not fits(key := _SCENE_LINES, lines):
            why = f"It must be {allowed(key)}."
        elif not (why := scene_mistake(lines, settings.rulebook)):
            scenes[title] = tuple(lines)
            continue
        mistakes.append(f"scenes.{title} is wrong. {why}")
    for name in ("d11_challenge", "two_dice_challenge"):
        lines = getattr(booth, name)
        if lines not in ((), getattr(default, name)) and (why := scene_mistake(lines, settings.rulebook)):
            mistakes.append(f"convention.{name} is wrong. {why}")
            booth = replace(booth, **{name: getattr(default, name)})
    if not (scenes or booth.d11_challenge or booth.two_dice_challenge):
        mistakes.append("convention: there must be a challenge or a scene")
        booth = replace(booth, d11_challenge=default.d11_challenge, two_dice_challenge=default.two_dice_challenge)
    return (
        settings if (scenes, booth) == ({}, settings.convention) else replace(settings, scenes=scenes, convention=booth)
    )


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
            is_hidden = isinstance(value, str | list | dict) and is_secret(f"{name}.{key}", value)
            given = HIDDEN if is_hidden else without_addresses(json.dumps(value, default=str))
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


def _owners(table: dict[str, Any], mistakes: list[str]) -> dict[str, tuple[str, ...]]:
    """A player has a list of dice, as `table.difficulty_dice` has. One colour may stand without the brackets."""
    like = next(key for key in fields(TableSettings) if key.name == "difficulty_dice")
    good: dict[str, tuple[str, ...]] = {}
    for player, dice in table.items():
        name, dice = " ".join(player.split()), [dice] if isinstance(dice, str) else dice
        if not 0 < len(name) <= MAX_NAME or plain(name) != name:
            mistakes.append(f"owners.{plain(player):.60} is wrong. A name is 1 to {MAX_NAME} plain characters.")
        elif tidy(name) in map(tidy, good) or len(good) >= MAX_ITEMS:
            mistakes.append(f"owners.{player} is wrong. Each of up to {MAX_ITEMS} players stands once.")
        elif not fits(like, dice):
            mistakes.append(f'owners.{player} must be a [list] of colours or names of dice, such as ["yellow"]')
        else:
            good[name] = tuple(dice)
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
