"""Pairing and unpairing."""

from typing import Annotated

import segno
from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, StringConstraints, ValidationError

from firmware.records.log.records import name_key
from firmware.table.commands import InvitePlayer, Refused
from firmware.text.console import plain
from firmware.web.guard import PAIR_PATH, token_of
from firmware.web.pairings import PairingError
from firmware.web.routes.play import DONE, Text
from firmware.web.site import AnyPaired, Paired, Site, Table, TheSite

router = APIRouter(tags=["pairing"])
_NAME_LENGTH = 40


class PairRequest(BaseModel):
    code: Annotated[str, StringConstraints(max_length=40)]
    name: str = ""


PAIR_BODY = {"required": True, "content": {"application/json": {"schema": PairRequest.model_json_schema()}}}


@router.post(PAIR_PATH, openapi_extra={"requestBody": PAIR_BODY})
async def pair(site: TheSite, request: Request) -> dict[str, object]:
    """Trade the code that the tower shows for a token. Anything but the right code gets 403."""
    return await pair_device(site, request)


async def pair_device(site: Site, request: Request, origin: str = "") -> dict[str, object]:
    # Parsed here, since FastAPI would answer a malformed body with 422.
    try:
        asked = PairRequest.model_validate_json(await request.body())
        name = plain(" ".join(asked.name.split()))[:_NAME_LENGTH] or "Phone"
        phone, token = site.control.pair(asked.code, name, token_of(request.headers), origin)
    except ValidationError:
        raise HTTPException(403, "Send the code that the tower shows.") from None
    except PairingError as error:
        raise HTTPException(403, str(error)) from None
    return phone.to_json() | {"token": token}


@router.post("/api/invite", status_code=DONE)
async def invite(table: Table, player: Text) -> None:
    """Show, on the tower's screen, the code that pairs the own phone of one of `view.players`."""
    if table.view.convention:
        raise Refused("Convention mode locks this.")
    if not (name := next((each for each in table.view.players if name_key(each) == name_key(player)), None)):
        raise Refused("There is no such player.")
    await table.send(InvitePlayer(name))


@router.post("/api/invitation")
async def invitation(site: TheSite, table: Table, player: Text) -> dict[str, str]:
    """As /api/invite, and it gives the code too, with its `picture` as a data URL."""
    await invite(table, player)
    if not (code := site.control.latest_code):
        raise Refused("The tower made no code.")
    picture = segno.make_qr(code.url).png_data_uri(scale=8)
    return {"title": code.title, "url": code.url, "caption": code.caption, "picture": picture}


@router.get("/api/phones")
async def paired_phones(site: TheSite, phone: Paired) -> list[dict[str, object]]:
    return [each.to_json() for each in site.control.pairings.phones()]


@router.delete("/api/phones/{phone_id}", status_code=204)
async def unpair(site: TheSite, phone: AnyPaired, phone_id: str) -> None:
    """Revoke a pairing: this phone's own or, unless it is a player's, another's."""
    try:
        site.control.revoke(phone_id)
    except PairingError as error:
        raise HTTPException(404, str(error)) from None
    site.streams.wake()
    if site.control.pairings.would_return:
        raise HTTPException(507, "It is unpaired, but the tower's disk cannot be written. Mend that before a restart.")
