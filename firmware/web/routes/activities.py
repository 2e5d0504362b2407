"""Guided activities, and the dice box."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Response

from engine.dice_key import ThrownDie
from engine.kinds import Kind
from firmware.activities.calibrate.activity import StartCalibration
from firmware.activities.choose_camera import StartChoosingCamera
from firmware.activities.fairness import StartFairnessTest
from firmware.activities.teach.lesson import StartLesson
from firmware.records.fairness.tally import Known
from firmware.records.history.misreads import throws_by_die
from firmware.table.commands import Act, Refused
from firmware.table.identities import dice_key_of
from firmware.web.routes.play import DONE, OptionalNumber, Text
from firmware.web.routes.watch import Jpeg
from firmware.web.site import Paired, Site, Table, TheSite
from vision.taught import Gallery, TaughtError
from vision.taught.die import Label

router = APIRouter(prefix="/api", tags=["activities"])


@router.post("/activity/calibrate", status_code=DONE)
async def calibrate(table: Table) -> None:
    """Start setting up the tray. `view.panel` then guides, and `POST /api/cancel` leaves."""
    await table.send(StartCalibration())


@router.get("/camera")
async def camera(site: TheSite) -> dict[str, bool]:
    return {"can_choose": site.tower.viewfinder.is_webcam}


@router.post("/activity/choose-camera", status_code=DONE)
async def choose_camera(table: Table) -> None:
    """Start trying the webcams in turn. `/api/preview.jpg` then gives a paired phone the whole picture."""
    await table.send(StartChoosingCamera())


@router.post("/activity/teach", status_code=DONE)
async def teach(
    table: Table,
    name: Annotated[str | None, Body(max_length=200)] = None,
    kind: Annotated[Kind | None, Body()] = None,
    again: Annotated[bool, Body(description="The name is in use, and this is that die: replace its faces.")] = False,
) -> None:
    """Start teaching a die. The tower names it, and asks its kind, where they are not given."""
    await table.send(StartLesson(name or None, kind, again))


@router.post("/activity/throw-one-die", status_code=DONE)
async def throw_one_die(table: Table, resume: OptionalNumber = None) -> None:
    """Start counting the faces of one die, to test its fairness; or `resume` a test of `/api/fairness`."""
    await table.send(StartFairnessTest(resume))


@router.post("/activity/press", status_code=DONE)
async def press(table: Table, label: Text) -> None:
    """Press one of `view.panel.buttons`."""
    buttons = table.view.panel.buttons if table.view.panel else ()
    if not (command := next((button.command for button in buttons if button.label == label), None)):
        raise Refused("That button is not on show now.")
    await table.send(command)


@router.post("/activity/corners", status_code=DONE)
async def move_corners(
    table: Table, corners: Annotated[list[tuple[float, float]], Body(embed=True, max_length=64)]
) -> None:
    """Replace all of `view.panel.corners`: x and y as shares of the preview's width and height."""
    await table.send(Act("corners", corners))


@router.get("/taught")
async def taught_dice(site: TheSite) -> list[dict[str, object]]:
    """The dice box. `owner` is a player or null, and `difficulty` marks a difficulty die."""
    return await site.in_turn(_described, site, await site.report(throws_by_die))


def _described(site: Site, logged: list[tuple[str | None, str, int, int]]) -> list[dict[str, object]]:
    entries, key = site.gallery.entries(), dice_key_of(site.tower.names.settings, site.gallery)
    known, throws, asks = Known([each.label for each in entries]), Counter[Label | None](), Counter[Label | None]()
    for taught_id, name, thrown, asked in logged:
        throws[label := known.label_of(taught_id, name)] += thrown
        asks[label] += asked
    described = []
    for entry in entries:
        own = entry.label
        die = ThrownDie(own.kind, could_be=frozenset([own.colour]), colour=own.colour, name=own.name)
        whose = {"owner": key.owner([die]), "difficulty": bool(key.is_difficulty(die))}
        counts = {"throws": throws[own] + own.unnamed_throws, "asks": asks[own] + own.unnamed_asks}
        described.append(entry.to_json() | whose | counts)
    return described


@router.get("/taught/picture", response_class=Jpeg)
def taught_picture(site: TheSite, name: str) -> Response:
    try:
        return Jpeg(site.gallery.get(name).portrait)
    except TaughtError:
        raise HTTPException(404, "There is no such picture.") from None


@router.post("/taught/rename", status_code=DONE)
def rename(site: TheSite, phone: Paired, name: Text, new: Text) -> None:
    with _changing(site) as gallery:
        gallery.rename(name, new)


@router.post("/taught/merge", status_code=DONE)
def merge(site: TheSite, phone: Paired, name: Text, into: Text) -> None:
    """They are one die. It keeps the name of `into`, unless only the other's was given by a person."""
    with _changing(site) as gallery:
        gallery.merge(name, into)


@router.post("/taught/forget", status_code=DONE)
def forget(site: TheSite, phone: Paired, name: Text) -> None:
    with _changing(site) as gallery:
        gallery.forget(name)


@contextmanager
def _changing(site: Site) -> Iterator[Gallery]:
    if site.tower.settings.convention.enabled:
        raise Refused("Convention mode locks this.")
    if site.tower.options.simulated:
        raise Refused("The demo cannot change a real die.")
    try:
        yield site.gallery
    except TaughtError as error:
        raise Refused(str(error)) from None
    except OSError as error:
        raise Refused(f"That could not be saved: {error.strerror}.") from None
    site.hub.changes += 1  # The fairness reports have the names.
