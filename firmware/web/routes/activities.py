"""Guided activities, and the dice that the tower has been taught."""

from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Response

from engine.kinds import Kind
from firmware.activities.calibrate.activity import StartCalibration
from firmware.activities.choose_camera import StartChoosingCamera
from firmware.activities.fairness import StartFairnessTest
from firmware.activities.teach.lesson import StartLesson
from firmware.table.commands import Act, Refused
from firmware.web.routes.play import DONE, OptionalNumber, Text
from firmware.web.routes.watch import Jpeg
from firmware.web.site import Paired, Table, TheSite
from vision.taught import Gallery, TaughtError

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
def taught_dice(site: TheSite) -> list[dict[str, object]]:
    return [die.to_json() for die in Gallery(site.tower.paths.taught).dice()]


@router.get("/taught/picture", response_class=Jpeg)
def taught_picture(site: TheSite, name: str) -> Response:
    try:
        jpeg = Gallery(site.tower.paths.taught).get(name).picture()
    except TaughtError:
        jpeg = None
    if not jpeg:
        raise HTTPException(404, "There is no such picture.")
    return Jpeg(jpeg)


@router.post("/taught/forget", status_code=DONE)
def forget(site: TheSite, phone: Paired, name: Text) -> None:
    if site.tower.settings.convention.enabled:
        raise Refused("Convention mode locks this.")
    if site.tower.options.simulated:
        raise Refused("The demo cannot forget a real die.")
    try:
        Gallery(site.tower.paths.taught).forget(name)
    except TaughtError as error:
        raise Refused(str(error)) from None
