"""The pages and their files."""

import json
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse, HTMLResponse, Response
from fastapi.staticfiles import StaticFiles

from engine.kinds import Kind
from firmware.display import theme
from firmware.display.outlines import SHAPES, TONE_MARKS, Icon
from firmware.web.site import TheSite
from firmware.web.take_home import rules_page

_RULES_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"
_STATIC = Path(__file__).parent.parent / "static"

router = APIRouter(tags=["pages"])
look = APIRouter()
static_files = StaticFiles(directory=_STATIC)


@router.get("/", response_class=Response)
async def table_page() -> Response:
    """The page for phones."""
    return FileResponse(_STATIC / "index.html")


@router.get("/overlay", response_class=Response)
async def overlay_page() -> Response:
    """A transparent page for an OBS browser source. `?seconds=N` sets how long a roll stays; 0 keeps it."""
    return FileResponse(_STATIC / "overlay.html")


@router.get("/rules", response_class=HTMLResponse)
async def take_home_page(site: TheSite, save: bool = False) -> Response:
    """The two systems on one page. With `save`, as a file."""
    download = {"Content-Disposition": 'attachment; filename="dice-rules.html"'} if save else {}
    headers = {"Content-Security-Policy": _RULES_POLICY} | download
    return HTMLResponse(rules_page(site.tower.settings, save), headers=headers)


# The page takes its typeface, colours and shapes from the tower's own screen.


@look.get("/look/font", include_in_schema=False)
async def font() -> Response:
    return FileResponse(theme.FONT, media_type="font/otf", headers={"Cache-Control": "max-age=86400"})


@look.get("/look/colours.css", include_in_schema=False)
async def colours() -> Response:
    named = {name.lower().replace("_", "-"): value for name, value in vars(theme).items() if str(value).startswith("#")}
    lines = "".join(f"--{name}: {value};" for name, value in (*named.items(), *theme.VERDICTS.items()))
    return Response(f":root {{{lines}}}", media_type="text/css")


@look.get("/look/shapes.js", include_in_schema=False)
async def shapes() -> Response:
    tables = {
        "SHAPES": {kind: shape._asdict() for kind, shape in SHAPES.items()},
        "FACES": {kind: list(kind.faces) for kind in Kind},
        "MARKS": {mark.name.lower(): mark.value for mark in Icon},
        "TONE_MARKS": {tone: mark and mark.name.lower() for tone, mark in TONE_MARKS.items()},
        "COLOURS": {colour or "plain": value for colour, value in theme.DICE.items()} | {"spent": theme.TILE},
    }
    lines = "".join(f"export const {name} = {json.dumps(table)};\n" for name, table in tables.items())
    return Response(lines, media_type="text/javascript")
