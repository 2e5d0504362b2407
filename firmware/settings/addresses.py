"""The addresses of other services. They hold secrets, so no message here repeats one."""

import os
import re
from typing import NamedTuple

HIDDEN = "(hidden)"
_WRAPPING = " \t\r\n\u00a0\u200b\ufeff<>\"'“”‘’"
_MQTT_PORTS = {"mqtt": 1883, "tcp": 1883, "mqtts": 8883, "ssl": 8883}
DISCORD_HOST = re.compile(r"(.+\.)?discord(app)?\.(com|gg)")
SECRET_KEYS = ("discord.webhook", "mqtt.url", "camera.source")
ADDRESS = re.compile(r"""\b\w{1,20}://[^\s"']+""")
_BARE_HOST = re.compile(r"""\w+://(?:[\w.-]+|\[[\w:.%]+\])(?::\d+)?/?""")
_MISTYPED = re.compile(r"(?i)[@?=&]|^(?:https?|rtsps?)\W|^[\w-]+(?:\.[\w-]+)+(?::\d+)?/.|^[\w.-]{2,}:\d+/.")
"""What gives away a camera's address whose scheme is missing or misspelt."""
_IP = r"(?:\d+(?:\.\d+){3}|\[[\w:.%]+\])(?::\d+)?/"


class Broker(NamedTuple):
    host: str
    port: int
    tls: bool = False
    user: str | None = None
    password: str | None = None
    prefix: str = "dicetower"
    """The start of every topic."""
    certificate: str = ""
    """A file of certificates to trust in place of the system's."""

    def __repr__(self) -> str:
        return f"{self.host}:{self.port}/{self.prefix}"


class Stream(NamedTuple):
    """A network camera. As text it is the host alone, since a path or a query may hold a key."""

    url: str
    """Without the login."""
    login: tuple[str, str] | None
    host_is_sure: bool = True
    """With an @ after a slash, what was taken for the host might be the end of a password."""

    def __repr__(self) -> str:
        scheme, _, rest = self.url.partition("://")
        return f"{scheme}://{re.split('[/?]', rest)[0] if self.host_is_sure else HIDDEN}"

    @property
    def with_login(self) -> str:
        from urllib.parse import quote

        login = ":".join(quote(part, safe="") for part in self.login) + "@" if self.login else ""
        return self.url.replace("://", f"://{login}", 1)


def stream_of(text: str) -> Stream:
    """Raises `ValueError`."""
    from urllib.parse import unquote, urlsplit

    scheme, _, rest = text.strip(_WRAPPING).partition("://")
    # People do not escape the @, / or # in a password, whether it stands before the host or in the path.
    if re.match(rf"{_IP}|[\w.-]+[/?]|[\w.-]+:\d+/[^@]*[?=]", rest):
        login, place = "", rest
    elif at_host := re.search(rf"@(?={_IP}|[\w.-]+(?::\d+)?/[^@]*[?=])", rest):
        login, place = rest[: at_host.start()], rest[at_host.end() :]
    else:
        login, _, place = rest.rpartition("@")
    user, _, password = login.partition(":")
    try:
        parts = urlsplit(f"{scheme.lower()}://{place}")
        if parts.scheme not in ("http", "https", "rtsp", "rtsps") or parts.port == 0:
            raise ValueError
        if not _BARE_HOST.fullmatch(f"http://{parts.netloc}"):
            raise ValueError
        parts.netloc.encode("idna")
    except ValueError:
        raise ValueError("A stream's address is like http://HOST:PORT/video or rtsp://HOST:PORT/live.") from None
    is_sure = bool(re.match(_IP, f"{place}/") or not re.search("[/?].*@", rest))
    return Stream(parts._replace(fragment="").geturl(), (unquote(user), unquote(password)) if login else None, is_sure)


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
    if DISCORD_HOST.fullmatch(parts.hostname or "") and "/webhooks/" not in parts.path:
        raise ValueError("webhook is a link to a channel or an invitation. Use Copy Webhook URL, under Integrations")
    if "thread_id" in address and not re.search(r"(?:^|&)thread_id=[0-9]{1,20}(?:&|$)", parts.query):
        raise ValueError("webhook must end in ?thread_id= and the thread's number. In Discord, use Copy Thread ID")
    return address


def broker_of(text: str, certificate: str = "") -> Broker:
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
    tls = usual == _MQTT_PORTS["mqtts"]
    return Broker(host, port or usual, tls, unquote(user) or None, secret, prefix, certificate.strip(_WRAPPING))


def shown(key: str, value: object) -> object:
    """The value of a setting, such as discord.webhook, as it may be printed."""
    if key not in SECRET_KEYS or not value:
        return value
    if key == "discord.webhook" or not isinstance(value, str):
        return HIDDEN
    if key == "mqtt.url":
        return re.sub(r"^(\W*\w+://)?.*@", rf"\1{HIDDEN}@", value, flags=re.DOTALL)
    return shown_camera(value)


def shown_camera(source: str) -> str:
    """Any camera's address is a secret but for its scheme and host, since cameras take passwords in many forms."""
    text = source.strip(_WRAPPING)
    if "://" not in text:
        is_file = os.path.exists(os.path.expanduser(text))  # noqa: PTH110, PTH111 (these never raise)
        return HIDDEN if _MISTYPED.search(text) and not (is_file or text.lower().startswith("usb:")) else source
    try:
        stream = stream_of(text)
    except ValueError:
        return HIDDEN
    return source if _BARE_HOST.fullmatch(text) else f"{stream}/{HIDDEN}"


def is_secret(key: str, value: object) -> bool:
    return shown(key, value) != value


def holds_secret(text: str) -> bool:
    """Whether text that is no valid setting might hold a password or a key."""
    return "@" in text or any(not _BARE_HOST.fullmatch(address) for address in ADDRESS.findall(text))


def without_addresses(text: str) -> str:
    """Hides an address and all that follows it, since a password may hold spaces."""
    return re.sub(rf"{ADDRESS.pattern}.*|[^\s=:]+:[^\s@]*@.*", HIDDEN, text, flags=re.DOTALL)
