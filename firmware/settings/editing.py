"""Edits presets, characters and whose dice are whose, in the settings file. A mistake raises, and changes nothing."""

from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

from engine.rulebook import Rulebook
from engine.text import tidy
from firmware.settings.file import SettingsError, editing, section_of
from firmware.settings.model import MAX_NAME, Settings
from firmware.settings.validation import MAX_ITEMS
from firmware.text.console import plain

MAX_CHARACTERS = 40


def save_name(path: Path, player: str | None, name: str, text: str | None, was: str = "") -> Settings:
    """One of a player's names or, with no player, a preset. No text removes it. `was` is the name that it replaces."""
    name, text = _one_line(name), text and _one_line(text)

    def change(document: MutableMapping[str, Any]) -> str:
        place, names = ("presets", section_of(document, "presets")) if player is None else _character(document, player)
        key, old = _key(names, name), _key(names, was)
        if text is None:
            if key is None:
                raise SettingsError(f'There is no "{name:.40}" to remove.')
            del names[key]
            return ""
        if key is None:
            Rulebook().refuse_rule_word(name)
            if old is None and len(names) >= MAX_ITEMS:
                raise SettingsError(f"There are {MAX_ITEMS} names here already. Remove one first.")
        elif old not in (None, key):
            raise SettingsError(f'"{key}" is taken: choose another name.')
        if old not in (None, key):
            del names[old]
        names[key or name] = text
        return f"{place}.{key or name}"

    return editing(path, change)


def remove_character(path: Path, player: str) -> Settings:
    def change(document: MutableMapping[str, Any]) -> str:
        characters = section_of(document, "characters", of_sections=True)
        if (key := _key(characters, player)) is None:
            raise SettingsError(f"{player:.40} has no character.")
        del characters[key]
        return ""

    return editing(path, change)


def save_dice(path: Path, wanted: Settings, was: Settings) -> Settings:
    """Writes only what differs from `was`, so that a line which was edited by hand since then is kept."""
    difficulty, owners = wanted.table.difficulty_dice, wanted.owners

    def change(document: MutableMapping[str, Any]) -> str:
        if difficulty != was.table.difficulty_dice:
            section_of(document, "table")["difficulty_dice"] = list(difficulty)
        table = section_of(document, "owners")
        for player in {**was.owners, **owners}:
            key = _key(table, player) or player
            if player not in owners:
                table.pop(key, None)
            elif owners[player] != was.owners.get(player):
                table[key] = list(owners[player])
        return ""

    return editing(path, change)


def _character(document: MutableMapping[str, Any], player: str) -> tuple[str, MutableMapping[str, Any]]:
    """Made if there is none."""
    characters, player = section_of(document, "characters", of_sections=True), _one_line(player)
    if (key := _key(characters, player)) is None:
        if not (tidy(player) and len(player) <= MAX_NAME):
            raise SettingsError(f"A player's name has 1 to {MAX_NAME} characters.")
        if len(characters) >= MAX_CHARACTERS:
            raise SettingsError(f"There are {MAX_CHARACTERS} characters already. Remove one first.")
    return f"characters.{key or player}", section_of(characters, key or player)


def _key(table: MutableMapping[str, Any], name: str) -> str | None:
    """As the file spells it."""
    return next((key for key in table if tidy(key) == tidy(name)), None)


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    if plain(text) != text:
        raise SettingsError("A name or a check cannot hold control characters.")
    return text
