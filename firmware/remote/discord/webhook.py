"""Requests to a webhook, within its rate limit. No error from here holds the address."""

import json
import math
import re
import time
from importlib.metadata import version
from typing import Any

import httpx

from firmware.remote.courier import Later, Stopped
from firmware.remote.discord.message import PICTURE_NAME, Message
from firmware.settings import addresses

_UNKNOWN_WEBHOOK, _BAD_TOKEN, _NEEDS_THREAD = 10015, 50027, 220001
_UNKNOWN_CHANNEL, _ARCHIVED, _LOCKED = 10003, 50083, 160005
_API = "/api/v10/webhooks/"
"""With no version, Discord answers with version 6, which it has given up."""
_TIMEOUT = httpx.Timeout(20, connect=4)
_LONGEST_WAIT = 3600
_FORBIDDEN_SECONDS = 60
"""Discord bans an address that is refused too often."""
GONE = "Discord does not know that webhook. Make a new one, and give the tower its address; the rolls are kept."
NO_THREAD = "The webhook's channel has no such thread. Correct the address's thread_id; the rolls are kept until then."


class Unanswered(Later):
    """The request may have been carried out."""


class Rejected(Exception):
    """Discord will never take this message."""


class Deleted(Exception):
    """Someone has removed the message."""


class Closed(Later):
    """The thread is archived or locked."""

    is_lasting = True


class Gone(Stopped):
    def __init__(self, by_discord: bool) -> None:
        super().__init__(GONE)
        self.by_discord = by_discord
        """The answer had one of Discord's own codes."""


class Webhook:
    def __init__(self, address: str) -> None:
        self._url = httpx.URL(address).copy_with(fragment=None)
        if addresses.DISCORD_HOST.fullmatch(self._url.host):  # A relay has paths of its own.
            self._url = self._url.copy_with(path=re.sub(r"^/api(/v\d+)?/webhooks/", _API, self._url.path))
        agent = f"DiscordBot (dicetower, {version('dicetower')})"
        secure = self._url.scheme == "https"
        # Plain http is a stand-in nearby, which needs neither a proxy nor the time that certificates take to load.
        self._client = httpx.Client(headers={"User-Agent": agent}, timeout=_TIMEOUT, verify=secure, trust_env=secure)
        self._free_at = 0.0

    def look(self, timeout: float = 5) -> None:
        """Raises unless the webhook is there. It posts nothing."""
        self._request("GET", self._url, timeout=timeout)

    def post(self, message: Message) -> str | None:
        """Gives the message's id."""
        answer = self._request("POST", self._url.copy_set_param("wait", "true"), **_encoded(message))
        return str(answer["id"]) if str(answer.get("id")).isalnum() and answer.get("id") else None

    def edit(self, message_id: str, message: Message) -> None:
        url = self._url.copy_with(path=f"{self._url.path.rstrip('/')}/messages/{message_id}")
        self._request("PATCH", url.copy_remove_param("wait"), **_encoded(message))

    def wait_for_turn(self) -> None:
        if (seconds := self._free_at - time.monotonic()) > 0:
            raise Later(seconds=seconds)

    def close(self) -> None:
        self._client.close()

    def _request(self, method: str, url: httpx.URL, **options: Any) -> dict[str, Any]:
        self.wait_for_turn()
        try:
            response = self._client.request(method, url, **options)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            raise Later("Discord cannot be reached.") from None
        except httpx.HTTPError:
            raise Unanswered("Discord does not answer.") from None
        status, headers, answer = response.status_code, response.headers, _json(response)
        code = answer.get("code")
        if headers.get("x-ratelimit-remaining") == "0":
            self._free_at = time.monotonic() + _seconds(headers.get("x-ratelimit-reset-after"))
        if response.is_success:
            return answer
        if status == 429:
            raise Later(seconds=_seconds(answer.get("retry_after", headers.get("retry-after"))))
        if code in (_ARCHIVED, _LOCKED):
            raise Closed("The Discord thread is archived or locked. Open it again in Discord.", _FORBIDDEN_SECONDS)
        if code == _UNKNOWN_CHANNEL and "thread_id" in url.params:
            raise Stopped(NO_THREAD)
        if status == 404 and method == "PATCH" and code != _UNKNOWN_WEBHOOK:
            raise Deleted
        if status in (401, 404):
            raise Gone(code in (_UNKNOWN_WEBHOOK, _BAD_TOKEN))
        if code == _NEEDS_THREAD:
            raise Stopped("That Discord channel is a forum. Add ?thread_id= and a post's id to the webhook's address.")
        if status in (400, 413):
            raise Rejected
        failure = Unanswered if status >= 500 else Later
        raise failure(f"Discord answers with error {status}.", _FORBIDDEN_SECONDS if status == 403 else 0)


def _encoded(message: Message) -> dict[str, Any]:
    if not message.picture:
        return {"json": message.body}
    payload = (None, json.dumps(message.body), "application/json")
    return {"files": {"payload_json": payload, "files[0]": (PICTURE_NAME, message.picture, "image/jpeg")}}


def _json(response: httpx.Response) -> dict[str, Any]:
    try:
        answer = response.json()
    except (ValueError, RecursionError):
        return {}
    return answer if isinstance(answer, dict) else {}


def _seconds(given: Any) -> float:
    try:
        seconds = float(given)
    except (TypeError, ValueError):
        seconds = math.nan
    return min(max(seconds, 0.01), _LONGEST_WAIT) if math.isfinite(seconds) else 2
