"""Every request passes here before any route sees it, so a new route cannot forget who may write."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import AsyncExitStack

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from firmware.table.actions import ACTIONS
from firmware.table.commands import NotYours, TooLate
from firmware.web import limits, origins
from firmware.web.control import is_players_phone
from firmware.web.network import is_loopback, is_own_host
from firmware.web.pairings import Pairings, Phone

PAIR_PATH = "/api/pair"
PHOTO_PATH = "/api/photo"
_READS = ("GET", "HEAD")
_OWN_ROLL = (each.route for each in ACTIONS if each.roller_may)
_FOR_PLAYERS = {
    f"/api/{name}"
    for name in (*_OWN_ROLL, "turn", "photo", "reminder/apply", "reminder/dismiss", "skill", "skill/remove")
}
"""All that a player's own phone may write to, besides unpairing itself. Each then checks whose it is."""
_WAIT = {"Retry-After": "1"}
_SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache, private",
}


def unpaired() -> HTTPException:
    return HTTPException(401, "Pair this phone with the tower first.", {"WWW-Authenticate": "Bearer"})


def not_theirs(phone: Phone) -> HTTPException:
    return HTTPException(403, str(NotYours(phone.player)))


class Guard:
    """ASGI middleware. It leaves the caller's `Phone`, or None, in `request.state.phone`.

    A write also gets its `deadline` there, and the `turn` in which its head arrived.
    """

    def __init__(
        self,
        app: ASGIApp,
        pairings: Pairings,
        clock: Callable[[], float],
        turn_of: Callable[[Phone], str] = lambda _: "",
    ) -> None:
        self._app, self._turn_of = app, turn_of
        self._uploads = asyncio.Semaphore(limits.PHOTOS_AT_ONCE)
        self._pairings = pairings
        self._reads = limits.Rate(limits.READS_PER_SECOND, clock)
        self._writes = limits.Rate(limits.WRITES_PER_SECOND, clock)
        self._guesses = limits.Rate(limits.GUESSES_PER_SECOND, clock)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        welcome = origins.welcome_origin(Headers(scope=scope), scope["path"], self._pairings)

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SAFETY_HEADERS.items():
                    headers.setdefault(name, value)
                if welcome:
                    headers.update({"Access-Control-Allow-Origin": welcome, "Vary": "Origin"})
            await send(message)

        if welcome and scope["method"] == "OPTIONS":
            await Response(status_code=204, headers=origins.PREFLIGHT_HEADERS)(scope, receive, send_safely)
            return
        async with AsyncExitStack() as held:
            try:
                receive = await self._admit(scope, receive, welcome, held)
            except HTTPException as refusal:
                answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
                await answer(scope, receive, send_safely)
            else:
                await self._app(scope, receive, send_safely)

    async def _admit(self, scope: Scope, receive: Receive, welcome: str | None, held: AsyncExitStack) -> Receive:
        headers, address = Headers(scope=scope), (scope.get("client") or ("",))[0]
        _refuse_other_sites(headers, scope["path"], welcome)
        phone = scope.setdefault("state", {})["phone"] = (
            self._pairings.holder_of(token) if (token := token_of(headers)) else None
        )
        origins.keep_in_bounds(phone, welcome)
        if scope["method"] in _READS:
            if len(scope["query_string"]) + sum(len(part) for line in headers.raw for part in line) > limits.HEAD_BYTES:
                raise HTTPException(431, f"A request's head has at most {limits.HEAD_BYTES:,} bytes.")
            if not self._reads.allows(address, 1 / limits.LOOPBACK_SHARE if is_loopback(address) else 1):
                raise HTTPException(429, "Too many requests. Wait a moment.", _WAIT)
            return receive
        if scope["path"] in (PAIR_PATH, origins.FOUNDRY_PAIR_PATH):
            if not self._guesses.allows(address):
                raise HTTPException(403, "Too many tries. Wait a moment.", _WAIT)
            return await _whole_body(headers, receive, limits.REQUEST_SECONDS, refusal=403)
        if not phone:
            raise unpaired()
        if is_players_phone(phone) and scope["path"] not in (*_FOR_PLAYERS, f"/api/phones/{phone.id}"):
            raise not_theirs(phone)
        if not self._writes.allows(phone.id):
            raise HTTPException(429, "Too many commands. Wait a moment.", _WAIT)
        scope["state"]["turn"] = self._turn_of(phone)
        if scope["path"] != PHOTO_PATH:
            receive = await _whole_body(headers, receive, limits.REQUEST_SECONDS)
            scope["state"]["deadline"] = _deadline(headers)
            return receive
        # A photo that must wait is left unread, so it takes no memory.
        until = time.monotonic() + limits.PHOTO_SECONDS
        try:
            async with asyncio.timeout(limits.PHOTO_SECONDS):
                await held.enter_async_context(self._uploads)
        except TimeoutError:
            raise HTTPException(429, "The tower is busy with other photos. Try again.", _WAIT) from None
        receive = await _whole_body(headers, receive, until - time.monotonic(), photo=True)
        scope["state"]["deadline"] = min(_deadline(headers), until + limits.PHOTO_READING_SECONDS)
        return receive


def token_of(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _deadline(headers: Headers) -> float:
    """Returns the time after which this write must be refused, from its Deadline header."""
    if "deadline" not in headers:
        return math.inf
    try:
        deadline = float(headers["deadline"])
    except ValueError:
        raise HTTPException(422, "Deadline is a number of seconds, on the clock of the event stream.") from None
    if not 0 <= deadline - time.monotonic() <= limits.DEADLINE_SECONDS:
        raise HTTPException(408, str(TooLate()))
    return deadline


def _refuse_other_sites(headers: Headers, path: str, welcome: str | None) -> None:
    host, origin = headers.get("host", ""), headers.get("origin")
    if not is_own_host(host):
        raise HTTPException(403, "Open the tower by its IP address or its own host name.")
    if welcome:
        return
    foreign = origin is not None and origin.lower().partition("://")[2] != host.lower()
    # A link from another site may open the page, but nothing from there reaches the API.
    if foreign or (path.startswith("/api/") and headers.get("sec-fetch-site") in ("cross-site", "same-site")):
        raise HTTPException(403, "Another website may not use the tower.")


async def _whole_body(
    headers: Headers, receive: Receive, seconds: float, refusal: int | None = None, photo: bool = False
) -> Receive:
    most = limits.PHOTO_BYTES if photo else limits.BODY_BYTES
    limit = f"A photo has at most {most // 10**6} MB." if photo else f"A request's body has at most {most:,} bytes."
    too_large = HTTPException(refusal or 413, limit)
    if int(headers.get("content-length", 0)) > most:
        raise too_large
    body, more = bytearray(), True
    try:
        async with asyncio.timeout(seconds):
            while more:
                message = await receive()
                if message["type"] != "http.request":
                    raise TimeoutError
                body += message.get("body", b"")
                more = message.get("more_body", False)
                if len(body) > most:
                    raise too_large
    except TimeoutError:
        raise HTTPException(refusal or 408, "The request's body never arrived.", {"Connection": "close"}) from None
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
