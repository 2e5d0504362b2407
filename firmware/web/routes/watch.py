"""The live table, for anyone."""

from typing import Annotated

from fastapi import APIRouter, Header, HTTPException
from fastapi.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from firmware.web.pairings import Phone, id_of
from firmware.web.site import Caller, TheSite
from firmware.web.streams import Streams

router = APIRouter(prefix="/api", tags=["watch"])


class Jpeg(Response):
    media_type = "image/jpeg"


class _EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(self, streams: Streams, phone: Phone | None, last_event_id: str | None) -> None:
        super().__init__(streams.follow(phone, last_event_id), headers={"X-Accel-Buffering": "no"})
        self._seat = streams.seat(phone)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._seat:
            await super().__call__(scope, receive, send)


@router.get("/view")
async def view(site: TheSite, phone: Caller) -> JSONResponse:
    """Every word and number on show. The owner of a secret roll gets that roll's view."""
    return JSONResponse(site.hub.json_for(id_of(phone)))


@router.get("/events", response_class=_EventStream, status_code=200)
async def events(site: TheSite, phone: Caller, last_event_id: Annotated[str | None, Header()] = None) -> Response:
    """Server-sent events: `hello`, the events of `dicetower run --json`, and `view` at first and on each change.

    With Last-Event-ID the events since then come first, or `missed` if they are no longer kept.
    """
    if not site.streams.has_room(phone):
        raise HTTPException(503, "The tower has as many watchers as it can take.", {"Retry-After": "10"})
    return _EventStream(site.streams, phone, last_event_id)


@router.get("/pictures/{picture_id}", response_class=Jpeg)
async def picture(site: TheSite, picture_id: str) -> Response:
    """A die's picture, at the `picture_url` that a recent view gave."""
    if not (jpeg := site.hub.picture(picture_id)):
        raise HTTPException(404, "That picture is no longer kept.")
    return Jpeg(jpeg, headers={"Cache-Control": "private, max-age=3600, immutable"})


@router.get("/preview.jpg", response_class=Jpeg)
async def preview(site: TheSite, phone: Caller) -> Response:
    """The tray, and nothing around it. There is none before calibration, or while a secret roll may lie there."""
    jpeg = None if site.hub.secret else site.preview.jpeg(site.hub.view.panel if phone and not phone.player else None)
    if not jpeg:
        known = site.tower.viewfinder.tray is not None or site.tower.options.simulated
        raise HTTPException(404, "The tray is not on show now." if known else "Calibrate the tower to see its tray.")
    return Jpeg(jpeg, headers={"Cache-Control": "no-store"})
