"""The board's page, its stream and its exports. It takes no writes."""

import asyncio
import socket
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any

from fastapi import FastAPI, HTTPException
from fastapi.responses import FileResponse, Response, StreamingResponse
from fastapi.staticfiles import StaticFiles

from firmware.hall import log
from firmware.hall.keeper import Keeper, Shown
from firmware.web.guard import Guard
from firmware.web.hub import message
from firmware.web.pairings import Pairings
from firmware.web.routes import pages
from firmware.web.server import serve_app

MAX_PAGES = 50
PULSE_SECONDS = 2
_STATIC = Path(__file__).parent / "static"


class _Pages:
    """Made and used on the server's event loop. Each page is sent only what differs from what it has."""

    def __init__(self, keeper: Keeper) -> None:
        self._keeper, self._loop, self._news = keeper, asyncio.get_running_loop(), asyncio.Event()
        self.open, self._closing = 0, False
        keeper.on_change = self._wake_soon

    def close(self) -> None:
        self._closing = True
        self._wake()

    async def follow(self) -> AsyncIterator[bytes]:
        self.open += 1
        try:
            had = None
            while not self._closing:
                news, shown = self._news, self._keeper.shown
                yield b"retry: 500\n" + message("hall", _difference(had, shown)) + b"\n"
                had = shown
                with suppress(TimeoutError):
                    await asyncio.wait_for(news.wait(), PULSE_SECONDS)
        finally:
            self.open -= 1

    def _wake_soon(self) -> None:
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self._wake)

    def _wake(self) -> None:
        news, self._news = self._news, asyncio.Event()
        news.set()


def _difference(had: Shown | None, shown: Shown) -> dict[str, Any]:
    before = had.towers if had else {}
    towers: dict[str, Any] = {key: card for key, card in shown.towers.items() if before.get(key) is not card}
    towers |= dict.fromkeys(before.keys() - shown.towers.keys())
    day = {} if had and had.day is shown.day else {"day": shown.day}
    return {"whole": not had, "time": time.time(), "towers": towers, "trouble": shown.trouble} | day


def _create_app(keeper: Keeper, followers: _Pages, file: Path) -> FastAPI:
    app = FastAPI(title="dicetower hall", docs_url=None, redoc_url=None)

    @app.get("/", response_class=Response)
    async def page() -> Response:
        """The board, for a projector."""
        return FileResponse(_STATIC / "index.html")

    @app.get("/api/hall")
    async def hall() -> dict[str, Any]:
        """Every tower's card, and the day's figures."""
        return _difference(None, keeper.shown)

    @app.get("/api/events", response_class=Response)
    async def events() -> Response:
        """Server-sent `hall` events: first as /api/hall, and then only what has changed."""
        if followers.open >= MAX_PAGES:
            raise HTTPException(503, "The board has as many watchers as it can take.", {"Retry-After": "10"})
        return StreamingResponse(followers.follow(), media_type="text/event-stream")

    @app.get("/rolls.csv", response_class=Response)
    async def as_csv() -> Response:
        """The merged log."""
        return StreamingResponse(log.csv_lines(file), media_type="text/csv")

    @app.get("/rolls.jsonl", response_class=Response)
    async def as_json_lines() -> Response:
        """The merged log."""
        return StreamingResponse(log.json_lines(file), media_type="application/jsonl")

    app.include_router(pages.look)
    app.mount("/static", pages.static_files)
    app.mount("/hall", StaticFiles(directory=_STATIC))
    # Nothing pairs with a board, so the tower's guard refuses every write.
    app.add_middleware(Guard, pairings=Pairings(_STATIC / "nobody"), clock=time.monotonic)
    return app


def serve(listener: socket.socket, keeper: Keeper, file: Path, stopping: Event) -> None:
    """Until `stopping` is set, or a signal comes."""

    async def main() -> None:
        followers = _Pages(keeper)
        await serve_app(_create_app(keeper, followers, file), listener, stopping, followers.close)

    asyncio.run(main())
