"""The host's side of convention mode: naming scores, and starting a challenge."""

from typing import Annotated, Any

from fastapi import APIRouter, Body

from firmware.table import commands
from firmware.table.view import shareable
from firmware.web.routes.play import DONE, Text
from firmware.web.site import Table, TheSite

router = APIRouter(prefix="/api/booth", tags=["booth"])


@router.get("/scores")
async def scores(site: TheSite) -> list[dict[str, Any]]:
    """Today's scores, newest first."""
    if not (booth := site.tower.view.convention):
        raise commands.Refused("The booth is not open.")
    return shareable(booth.scores)


@router.post("/name", status_code=DONE)
async def name_score(table: Table, name: Text, score: Annotated[str, Body(min_length=1, max_length=64)]) -> None:
    """Name a score by its `id`, whatever has been thrown since. An empty name takes the name off."""
    await table.send(commands.NameScore(score, name))


@router.post("/start", status_code=DONE)
async def start(table: Table, system: Text = "", scene: Text = "") -> None:
    """Start one of `view.convention.scenes` for a new visitor. With no `system`, return to the idle screen."""
    await table.send(commands.StartTour(system or None, scene))
