"""The one way in for another website: Foundry's routes, from an origin that has paired."""

import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from firmware.web.pairings import Pairings, Phone

FOUNDRY_PATH = "/api/foundry/"
FOUNDRY_PAIR_PATH = f"{FOUNDRY_PATH}pair"
PREFLIGHT_HEADERS = {
    "Access-Control-Allow-Methods": "GET, PUT, POST, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Allow-Private-Network": "true",
    "Access-Control-Max-Age": "600",
}


def is_origin(text: str) -> bool:
    """Whether this is an http or https origin. "null" is not, since any sandboxed page can send it."""
    return bool(re.fullmatch(r"https?://[a-z0-9_.:\[\]-]{1,260}", text))


def welcome_origin(headers: Headers, path: str, pairings: Pairings) -> str | None:
    """The caller's origin, if it may use this path. Any may try a code, but only while one is on show."""
    origin = headers.get("origin", "")
    if not (path.startswith(FOUNDRY_PATH) and is_origin(origin)):
        return None
    is_paired = any(phone.origin == origin for phone in pairings.phones())
    return origin if is_paired or (path == FOUNDRY_PAIR_PATH and pairings.is_inviting()) else None


def keep_in_bounds(phone: Phone | None, welcome: str | None) -> None:
    """Refuses Foundry's token outside Foundry's routes, since every script on its page can read that token."""
    if phone and phone.origin and phone.origin != welcome:
        raise HTTPException(403, "That token is only for Foundry's routes, from the page that paired.")
