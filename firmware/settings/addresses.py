"""The addresses of other services. They hold secrets, so no message here repeats one."""

import re
from typing import NamedTuple

HIDDEN = "(hidden)"
_WRAPPING = " \t\r\n\u00a0\u200b\ufeff<>\"'“”‘’"
_MQTT_PORTS = {"mqtt": 1883, "tcp": 1883, "mqtts": 8883, "ssl": 8883}
_SECRET = r"""\w+://[^\s"']*(?:@|/webhooks/)[^\s"']*"""


class Broker(NamedTuple):
    host: str
    port: int
    tls: bool = False
    user: str | None = None
    password: str | None = None
    prefix: str = "dicetower"
    """The start of every topic."""

    def __repr__(self) -> str:
        return f"{self.host}:{self.port}/{self.prefix}"


class Stream(NamedTuple):
    """A network camera. As text it is the host alone, since a path or a query may hold a key."""

    url: str
    """Without the login."""
    login: tuple[str, str] | None

    def __repr__(self) -> str:
        return "/".join(self.url.partition("?")[0].split("/")[:3])

    @property
    def with_login(self) -> str:
        from urllib.parse import quote

        login = ":".join(quote(part, safe="") for part in self.login) + "@" if self.login else ""
        return self.url.replace("://", f"://{login}", 1)


def stream_of(text: str) -> Stream:
    """Raises `ValueError`."""
    from urllib.parse import unquote, urlsplit

    scheme, _, rest = text.strip(_WRAPPING).partition("://")
    # People do not escape the @, / or # in a password. But an @ after HOST:PORT/ is part of the path.
    in_path = re.match(r"[\w.-]+(:\d+)?/[^@]*\?", rest)
    login, _, place = ("", "", rest) if in_path else rest.rpartition("@")
    user, _, password = login.partition(":")
    try:
        parts = urlsplit(f"{scheme.lower()}://{place}")
        if parts.scheme not in ("http", "https", "rtsp", "rtsps") or not parts.hostname or parts.port == 0:
            raise ValueError
        parts.hostname.encode("idna")
    except ValueError:
        raise ValueError("A stream's address is like http://HOST:PORT/video or rtsp://HOST:PORT/live.") from None
    return Stream(parts._replace(fragment="").geturl(), (unquote(user), unquote(password)) if login else None)


def webhook_of(text: str) -> str:
    """The address without what a paste adds. Raises `ValueError`."""
    from urllib.parse import urlsplit

    address = text.strip(_WRAPPING)
    try:
        parts = urlsplit(address)
        good = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        good = False
    if not good or not re.fullmatch(r"[!-~]+", address):
        raise ValueError("webhook must be the whole address from Copy Webhook URL, which starts with https://")
    if re.fullmatch(r"(.+\.)?discord(app)?\.(com|gg)", parts.hostname or "") and "/webhooks/" not in parts.path:
        raise ValueError("webhook is a link to a channel or an invitation. Use Copy Webhook URL, under Integrations")
    return address


def broker_of(text: str) -> Broker:
    """From mqtt://USER:PASSWORD@HOST:PORT/PREFIX, of which only the host is needed. Raises `ValueError`."""
    from urllib.parse import unquote, urlsplit

    scheme, rest = re.fullmatch(r"(?:(\w+)://)?(.*)", text.strip(_WRAPPING), re.DOTALL).groups("mqtt")  # type: ignore[union-attr]
    # Cut by hand, since people do not escape the @, / or # in a password.
    login, _, place = rest.rpartition("@")
    user, has_password, password = login.partition(":")
    try:
        parts = urlsplit(f"//{place}")
        host, port, prefix = parts.hostname or "", parts.port, parts.path.strip("/") or "dicetower"
        usual = _MQTT_PORTS[scheme.lower()]
        host.encode("idna")
        if not (re.fullmatch(r"[\w.:%-]+", host) and re.fullmatch(r"[\w/-]+", prefix)) or "#" in place or port == 0:
            raise ValueError
    except (KeyError, ValueError):
        raise ValueError("url must be like mqtt://HOST or mqtts://USER:PASSWORD@HOST:PORT") from None
    secret = unquote(password) if has_password else None
    return Broker(host, port or usual, usual == _MQTT_PORTS["mqtts"], unquote(user) or None, secret, prefix)


def shown(key: str, value: object) -> object:
    """The value of a setting, such as discord.webhook, as it may be printed."""
    if key == "discord.webhook" and value:
        return HIDDEN
    if key == "camera.source" and isinstance(value, str) and re.search(r"://.*[@?]", value):
        try:
            return f"{stream_of(value)}/{HIDDEN}"
        except ValueError:
            return HIDDEN
    if key == "mqtt.url" and isinstance(value, str):
        return re.sub(r"^(\W*\w+://)?.*@", rf"\1{HIDDEN}@", value, flags=re.DOTALL)
    return value


def without_addresses(text: str, instead: str = HIDDEN) -> str:
    """For text in which a secret address may stand where none belongs."""
    return re.sub(rf"\b{_SECRET}", instead, text)
