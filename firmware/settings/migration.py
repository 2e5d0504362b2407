"""Brings the settings of version 1 up to version 2, in which check text that is ambiguous is refused."""

from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from typing import Any

from engine.rulebook import Rulebook
from engine.spelling import SUSPECT, clarify
from engine.text import CheckError

Table = MutableMapping[str, Any]


def migrate(tables: Table) -> None:
    """Respells each check so that it keeps its meaning. `tables` may be a tomlkit document, whose comments stay.

    A file with no version is version 1. Whatever is malformed is left for the usual checks to report.
    """
    if tables.get("version", 1) != 1:
        return
    mark_current(tables)
    if not _could_be_ambiguous(tables):
        return
    rulebook = Rulebook(stored=True)
    for name, text in _texts(_section(tables, "presets")).items():
        _respell(tables["presets"], name, rulebook)  # A preset knows only those above it.
        with suppress(CheckError):
            rulebook.add_preset(name, text)
    for player in (characters := _section(tables, "characters")):
        rulebook.add_character(player, _texts(_section(characters, player)))
    for holder, key, owner in list(_checks(tables)):
        if owner is not None:
            _respell(holder, key, rulebook, owner)


def mark_current(tables: Table) -> None:
    """Says that the file is version 2. One with no version is left so while both versions read it alike."""
    if tables.get("version") == 1 or ("version" not in tables and _could_be_ambiguous(tables)):
        tables["version"] = 2


def _could_be_ambiguous(tables: Table) -> bool:
    return any(SUSPECT.search(holder[key]) for holder, key, _ in _checks(tables))


def _respell(holder: Any, key: str | int, rulebook: Rulebook, player: str = "") -> None:
    if (clear := clarify(str(holder[key]), rulebook, player)) != holder[key]:
        holder[key] = clear


def _checks(tables: Table) -> Iterator[tuple[Any, str | int, str | None]]:
    """Where each check text stands, and the player whose names it may use. That is None for a preset."""
    presets, characters, table = (_section(tables, name) for name in ("presets", "characters", "table"))
    yield from ((presets, name, None) for name in _texts(presets))
    for player in characters:
        names = _section(characters, player)
        yield from ((names, name, player) for name in _texts(names))
    if "check" in _texts(table):
        yield table, "check", ""
    for key in ("d11_challenge", "two_dice_challenge"):
        if isinstance(rounds := _section(tables, "convention").get(key), list):
            yield from ((rounds, place, "") for place, text in enumerate(rounds) if isinstance(text, str))


def _section(parent: Table, name: str) -> Table:
    section = parent.get(name)
    return section if isinstance(section, MutableMapping) else {}


def _texts(section: Table) -> dict[str, str]:
    return {name: str(text) for name, text in section.items() if isinstance(text, str)}
