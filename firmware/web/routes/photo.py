"""A paired phone's photo, as one throw."""

import cv2
from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import Response

from firmware.records.log.records import name_key
from firmware.table.commands import NotYours, ThrowPhoto
from firmware.table.view import View
from firmware.web import limits
from firmware.web.guard import PHOTO_PATH
from firmware.web.routes.watch import Jpeg
from firmware.web.site import Table, TheSite
from vision.die import Die, Image
from vision.photos import PhotoError, decode_photo
from vision.scoring.annotate import annotated

router = APIRouter(tags=["play"])
_SHOWN_SIDE = 1280
_BODY = {"required": True, "content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}


@router.post(PHOTO_PATH, response_class=Jpeg, openapi_extra={"requestBody": _BODY})
async def photo(site: TheSite, table: Table, request: Request) -> Response:
    """Every die in it is thrown. The answer is the photo with the readings drawn on, which nobody else is given."""
    # The table checks this too, but a photo that it would refuse need not be decoded.
    if (player := table.phone.player) and name_key(player) != name_key(site.tower.view_for(table.phone.id).player):
        raise NotYours(player)
    async with site.photo_lock:
        try:
            image = await site.in_turn(_decoded, await request.body())
        except PhotoError as error:
            raise HTTPException(422, f"{error}.") from None
        await table.send(command := ThrowPhoto(image))
        view = site.tower.view_for(table.phone.id)
        jpeg = await site.in_turn(_drawn, image, command.dice, labels_for(command.dice, view))
    return Jpeg(jpeg, headers={"Cache-Control": "no-store", "View-Tag": view.tag})


def _decoded(data: bytes) -> Image:
    return _within(decode_photo(data, "That photo"), limits.PHOTO_SIDE)


def labels_for(dice: list[Die], view: View) -> list[str]:
    """Each face as the roll shows it, so that the units of a d100 read 0 and not 10."""
    shown = view.dice[-len(dice) :]
    is_on_show = [each.colour for each in shown] == [die.colour for die in dice]
    faces = [each.face for each in shown] if is_on_show else [die.kind.printed(die.value) for die in dice]
    # OpenCV's lettering has no minus sign.
    return [face.replace("−", "-") + "?" * (not die.sure) for face, die in zip(faces, dice, strict=True)]


def _drawn(image: Image, dice: list[Die], labels: list[str]) -> bytes:
    return cv2.imencode(".jpg", _within(annotated(image, dice, labels), _SHOWN_SIDE))[1].tobytes()


def _within(image: Image, side: int) -> Image:
    height, width = image.shape[:2]
    if (scale := side / max(height, width)) >= 1:
        return image
    return cv2.resize(
        image, (max(round(width * scale), 1), max(round(height * scale), 1)), interpolation=cv2.INTER_AREA
    )
