"""Characters and presets: read by anyone, and edited from a paired phone with no restart."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import Annotated, Any

from fastapi import APIRouter, Body

from engine.text import tidy
from firmware.settings import Settings, SettingsError, read_settings
from firmware.settings.editing import remove_character, save_name
from firmware.table.commands import NotYours, Refused, UseNames
from firmware.table.skills import skills_of
from firmware.table.view import shareable
from firmware.web.pairings import Phone
from firmware.web.routes.play import DONE, Text
from firmware.web.site import AnyPaired, Paired, Site, TheSite

router = APIRouter(prefix="/api", tags=["characters"])

Was = Annotated[
    str | None,
    Body(max_length=1000, description='The name that it replaces, or "" to add a name that must not be taken.'),
]
_in_order = Lock()


@router.get("/names")
def names(site: TheSite) -> dict[str, Any]:
    """The presets and characters. Read it again when `view.names` changes."""
    settings = site.tower.names.settings

    def skills(player: str) -> list[dict[str, Any]]:
        known = {skill.name: skill for skill in skills_of(settings.rulebook, player)}
        own = settings.characters[player].items()
        return [{"name": name, "text": text, "ways": shareable(known[tidy(name)].ways)} for name, text in own]

    return {
        "presets": [{"name": name, "text": text} for name, text in settings.presets.items()],
        "characters": [{"player": player, "skills": skills(player)} for player in settings.characters],
    }


@router.post("/preset", status_code=DONE)
async def save_preset(site: TheSite, phone: Paired, name: Text, text: Text, was: Was = None) -> None:
    await _edit(site, _save, None, name, text, was)


@router.post("/preset/remove", status_code=DONE)
async def remove_preset(site: TheSite, phone: Paired, name: Text) -> None:
    await _edit(site, save_name, None, name, None)


@router.post("/skill", status_code=DONE)
async def save_skill(site: TheSite, phone: AnyPaired, player: Text, name: Text, text: Text, was: Was = None) -> None:
    """One of a character's names. The first makes the character."""
    await _edit(site, _save, _own(phone, player), name, text, was)


@router.post("/skill/remove", status_code=DONE)
async def remove_skill(site: TheSite, phone: AnyPaired, player: Text, name: Text) -> None:
    await _edit(site, save_name, _own(phone, player), name, None)


@router.post("/character/remove", status_code=DONE)
async def delete_character(site: TheSite, phone: Paired, player: Text) -> None:
    """The player's rolls stay."""
    await _edit(site, remove_character, player)


def _save(path: Path, player: str | None, name: str, text: str, was: str | None) -> Settings:
    """With `was`, the name is new or renamed, so it must not replace another."""
    if was is not None and tidy(was) != tidy(name):
        saved, _ = read_settings(path)
        names = saved.rulebook.presets if player is None else saved.rulebook.own_names(player)
        if tidy(name) in names:
            raise SettingsError(f'"{name.strip():.40}" is taken: choose another name, or edit that one.')
    return save_name(path, player, name, text, was or "")


def _own(phone: Phone, player: str) -> str:
    if phone.player and tidy(phone.player) != tidy(player):
        raise NotYours(phone.player)
    return player


async def _edit(site: Site, edit: Callable[..., Settings], *arguments: object) -> None:
    """The file is checked and written here, so that the camera's loop does not wait for it."""
    tower = site.tower
    if tower.settings.convention.enabled:
        raise Refused("Convention mode locks this.")

    def work() -> Any:
        with _in_order:
            try:
                saved = edit(tower.paths.settings, *arguments)
            except SettingsError as error:
                raise Refused(str(error)) from None
            except OSError as error:
                raise Refused(f"The settings cannot be saved, so nothing has changed: {error.strerror}.") from None
            settings = tower.settings.with_names_of(saved)
            for player in settings.characters:
                skills_of(settings.rulebook, player)  # worked out here, and kept
            return tower.send(UseNames(settings))

    await site.answer(await asyncio.to_thread(work), or_cancel=False)
