"""What the routes share, and how they ask for it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import Annotated, Any, Self, TypeVar

from fastapi import Depends, Header, HTTPException, Request
from fastapi.security import HTTPBearer

from firmware.outputs.tower import Tower
from firmware.table.commands import Command, Conditional
from firmware.web import limits
from firmware.web.control import Control, is_players_phone
from firmware.web.desk import Desk
from firmware.web.guard import not_theirs, unpaired
from firmware.web.hub import Hub
from firmware.web.pairings import Phone
from firmware.web.preview import Preview
from firmware.web.streams import Streams
from vision.taught import Gallery

T = TypeVar("T")
_REPLY_SECONDS = 10


class Site:
    """Made and used on the server's event loop."""

    def __init__(self, tower: Tower, hub: Hub, control: Control) -> None:
        self.tower = tower
        self.hub = hub
        self.control = control
        self.streams = Streams(hub, control.pairings)
        self.preview = Preview(tower)
        self.foundry = Desk()
        self.gallery = Gallery(tower.paths.taught)
        self._reporter = ThreadPoolExecutor(1, "web-reports")
        self.photo_lock = asyncio.Lock()
        """Held from decoding a photo to answering it, since its pixels take far more memory than its file."""
        self._waiting: set[asyncio.Future[Any]] = set()
        self._shared_report = lru_cache(32)(self._start_report)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._reporter.shutdown(cancel_futures=True)

    async def report(self, work: Callable[..., T], *arguments: Any) -> T:
        """Returns `work(log, *arguments)`. The answer is cached until the next change at the table."""
        return await asyncio.shield(self._shared_report(self.hub.changes, work, *arguments))

    def in_turn(self, work: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        """Runs slow work on a single thread, so that a crowd cannot take the processor from the camera."""
        return asyncio.wrap_future(self._reporter.submit(work, *arguments))

    async def answer(self, queued: Future[None], or_cancel: bool = True) -> None:
        """Waits for the table's reply to a command, and for the view that follows it."""
        reply = asyncio.wrap_future(queued)
        done, _ = await asyncio.wait([reply], timeout=_REPLY_SECONDS)
        if not done:
            if or_cancel:
                queued.cancel()  # or it would be carried out whenever the tower got to it
            raise HTTPException(504, "The tower is slow to answer. Look at the table before you try again.")
        reply.result()
        self.hub.changes += 1  # the log can change with no event or view: a secret roll's, or its times
        # The new view comes by the output's own thread. Wait for it, so that the caller's next read is not stale.
        for _ in range(100):
            await asyncio.sleep(0.002)
            if self.hub.view is self.tower.view:
                break

    def _start_report(self, changes: int, work: Callable[..., Any], *arguments: Any) -> asyncio.Future[Any]:
        if len(self._waiting) >= limits.WAITING_REPORTS:
            raise HTTPException(429, "The tower is busy. Wait a moment.", {"Retry-After": "1"})
        report = self.in_turn(self.read_log, work, *arguments)
        self._waiting.add(report)
        report.add_done_callback(self._waiting.discard)
        return report

    def read_log(self, work: Callable[..., Any], *arguments: Any) -> Any:
        with self.tower.read_log() as log:
            return work(log, *arguments)


async def _site(request: Request) -> Site:
    return request.app.state.site


async def _caller(request: Request) -> Phone | None:
    return request.state.phone


TheSite = Annotated[Site, Depends(_site)]
Caller = Annotated[Phone | None, Depends(_caller)]


async def _paired(phone: Caller, _: Annotated[object, Depends(HTTPBearer(auto_error=False))]) -> Phone:
    """The guard has checked the token; `HTTPBearer` only puts the scheme in /openapi.json."""
    if not phone:
        raise unpaired()
    return phone


AnyPaired = Annotated[Phone, Depends(_paired)]


async def _runs_table(phone: AnyPaired) -> Phone:
    if phone.player:
        raise not_theirs(phone)
    return phone


Paired = Annotated[Phone, Depends(_runs_table)]


class _TableLink:
    """The table, as one pairing may command it. Every route sends its commands through this."""

    def __init__(self, site: Site, phone: Phone, tag: str | None, turn: str, deadline: float) -> None:
        self._site = site
        self.phone = phone
        self.view = site.tower.view_for(phone.id)
        self._tag = None if tag in (None, "", "*") else str(tag).strip('"')
        self._turn, self._deadline = turn, deadline

    async def send(self, command: Command, tag: str | None = None) -> None:
        """A route that has decided from a view what to send gives that view's `tag`."""
        player = self.phone.player if is_players_phone(self.phone) else ""
        # Tested on the table's loop, since a throw can land while the command waits in the queue.
        conditional = Conditional(command, tag or self._tag, self._turn, self._deadline, player)
        await self._site.answer(self._site.tower.send(conditional, self.phone.id))


async def _table(
    request: Request,
    site: TheSite,
    phone: AnyPaired,
    if_match: Annotated[str | None, Header(description="The `tag` of the view that the command is meant for.")] = None,
    turn: Annotated[str | None, Header(description="The `turn` of the view in which the action began.")] = None,
) -> _TableLink:
    return _TableLink(site, phone, if_match, turn or request.state.turn, request.state.deadline)


Table = Annotated[_TableLink, Depends(_table)]
