"""A paired phone's photo, as one throw."""

import cv2
from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import Response

from firmware.table.commands import ThrowPhoto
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
    async with site.photo_lock:
        try:
            image = await site.in_turn(_decoded, await request.body())
        except PhotoError as error:
            raise HTTPException(422, f"{error}.") from None
        await table.send(command := ThrowPhoto(image))
        tag = site.tower.view_for(table.phone.id).tag
        jpeg = await site.in_turn(_drawn, image, command.dice)
    return Jpeg(jpeg, headers={"Cache-Control": "no-store", "View-Tag": tag})


def _decoded(data: bytes) -> Image:
    return _within(decode_photo(data, "That photo"), limits.PHOTO_SIDE)


def _drawn(image: Image, dice: list[Die]) -> bytes:
    return cv2.imencode(".jpg", _within(annotated(image, dice), _SHOWN_SIDE))[1].tobytes()


def _within(image: Image, side: int) -> Image:
    height, width = image.shape[:2]
    if (scale := side / max(height, width)) >= 1:
        return image
    return cv2.resize(
        image, (max(round(width * scale), 1), max(round(height * scale), 1)), interpolation=cv2.INTER_AREA
    )
