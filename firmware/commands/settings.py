import json
import tomllib
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from engine.text import tidy
from firmware.board.paths import Paths
from firmware.settings import Settings, load_settings, read_settings, save_setting
from firmware.settings.addresses import shown, without_addresses
from firmware.settings.file import create_settings
from firmware.text.console import CommandError, emit, say
from firmware.text.suggest import choices

_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_QUOTES = "\"'“”‘’"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", nargs="?", help="such as web.share or presets.fireball, or a section")
    parser.add_argument("value", metavar="VALUE", nargs="?", help="the new value; the tower reads it when it starts")
    parser.add_argument("--reset", action="store_true", help="put KEY back to its default, or remove a preset")


def run(args: Namespace) -> int:
    path = Paths.find().settings
    create_settings(path)
    key = args.key or ""
    if args.reset and (not key or args.value is not None):
        raise CommandError("--reset takes a key and no value, as in: dicetower settings presets.fireball --reset")
    if args.reset or args.value is not None:
        key = _change(path, key, args.value)
        values = {name: value for name, value in _by_key(read_settings(path)[0]).items() if name == key}
    else:
        values = _chosen(load_settings(path), key)
    values = {name: shown(name, value) for name, value in values.items()}
    if args.json:
        emit({"file": str(path), "settings": values})
    else:
        say("\n".join([f"# {path}", *(f"{key} = {json.dumps(v, ensure_ascii=False)}" for key, v in values.items())]))
    return 0


def _change(path: Path, key: str, text: str | None) -> str:
    """Gives the key as the file spells it. With no text, the key is reset."""
    known = _by_key(read_settings(path)[0])
    key = _spelled(key, known)
    section, _, name = key.partition(".")
    is_new_name = section in ("presets", "scenes", "owners") and name and text is not None
    if key not in known and not is_new_name:
        raise CommandError(f'"{without_addresses(key)}" is not a setting. {choices(key, known)}')
    default = _by_key(Settings()).get(key)
    example = () if section in ("scenes", "owners") else default
    save_setting(path, section, name, default if text is None else _value(text, example))
    return key


def _chosen(settings: Settings, key: str) -> dict[str, object]:
    """One key, one section, or with no key everything."""
    values = _by_key(settings)
    if not key or key in asdict(settings):
        return {name: value for name, value in values.items() if name.startswith(key)}
    if (key := _spelled(key, values)) not in values:
        raise CommandError(f'"{without_addresses(key)}" is not a setting. {choices(key, values)}')
    return {key: values[key]}


def _spelled(key: str, known: Iterable[str]) -> str:
    return next((name for name in known if tidy(name) == tidy(key)), key)


def _by_key(settings: Settings) -> dict[str, object]:
    return {f"{name}.{key}": value for name, section in asdict(settings).items() for key, value in section.items()}


def _value(text: str, default: object) -> object:
    """As people type it, and as a shell that eats quotes leaves it. What cannot be read stays text, and is refused."""
    if isinstance(default, bool):
        return _TRUTHS.get(tidy(text), text)
    if not isinstance(default, int | tuple):
        return text
    with suppress(ValueError, RecursionError):
        if isinstance(value := tomllib.loads(f"value = {text}")["value"], list) == isinstance(default, tuple):
            return value
    if not isinstance(default, tuple):
        return text
    items = (item.strip().strip(_QUOTES) for item in text.strip(f" {_QUOTES}").strip("[]").split(","))
    return [_value(item, default[0] if default else "") for item in items if item]
