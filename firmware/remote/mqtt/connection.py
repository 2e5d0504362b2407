"""One client of the broker, which connects again by itself. No message from here holds a password."""

import socket
import ssl
import sys
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple, Protocol

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from firmware.remote.mqtt.messages import MAX_BYTES
from firmware.settings.addresses import Broker

_KEEPALIVE_SECONDS = 15
PAUSE_SECONDS = (1, 4)
"""Between tries to connect: the first, and the longest."""
_KEPT_ANSWERS = 1000
"""paho also reports each message that nobody waits for."""
_BAD_LOGIN, _TAKEN_OVER = (134, 135), 142
_UNREACHABLE = "The broker cannot be reached."
_WRONG_DATE, _WRONG_NAME = (9, 10), (62, 64)
"""OpenSSL's codes for a certificate that it refuses."""
CONNECTING = "The broker has not answered yet."


class Listener(NamedTuple):
    """Its calls come on the connection's thread. Topics are given without the prefix, here and everywhere."""

    topic: str
    on_message: Callable[[str, bytes, bool], object]
    """The topic, the payload, and whether the broker had retained it."""
    on_connect: Callable[[], object]
    will: tuple[str, bytes] | None = None
    """Retained by the broker if the line drops."""
    client_id: str = ""
    """With a will, it needs one. The broker then ends its old connection at once, and not after it is back online."""


class Connection(Protocol):
    trouble: str | None
    """None while it is connected."""

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        """Publishes at QoS 0, without waiting. The message may be lost."""

    def send(self, topic: str, payload: bytes) -> Future[bool]:
        """Publishes at QoS 1, however long the line is down. The future says whether the broker accepted it."""

    def close(self) -> None: ...


Connect = Callable[[Listener], Connection]


class BrokerConnection:
    def __init__(self, broker: Broker, listener: Listener) -> None:
        self._prefix, self._listener = f"{broker.prefix}/towers/", listener
        self.trouble: str | None = CONNECTING
        self._answers: dict[int, Future[bool]] = {}
        self._tls, self._closed = broker.tls, False
        client = Client(CallbackAPIVersion.VERSION2, listener.client_id, protocol=MQTTProtocolVersion.MQTTv5)
        self._client = client
        client.on_connect, client.on_message, client.on_publish = self._connected, self._received, self._published
        client.on_connect_fail, client.on_disconnect = self._failed, self._lost
        client.reconnect_delay_set(*PAUSE_SECONDS)
        if broker.user:
            client.username_pw_set(broker.user, broker.password)
        if broker.tls:
            try:
                client.tls_set_context(_tls_context(broker.certificate))
            except (OSError, RuntimeError) as error:
                why = "it is not a PEM certificate" if isinstance(error, ssl.SSLError) else "it cannot be read"
                self.trouble = f"The file in mqtt.certificate cannot be used: {why}. Mend it, and restart."
                return
        if listener.will:
            client.will_set(self._prefix + listener.will[0], listener.will[1], retain=True)
        wishes = Properties(PacketTypes.CONNECT)
        wishes.MaximumPacketSize = MAX_BYTES + 1000  # the broker then keeps larger ones to itself
        client.connect_async(broker.host, broker.port, _KEEPALIVE_SECONDS, clean_start=True, properties=wishes)
        client.loop_start()

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        self._client.publish(self._prefix + topic, payload, retain=retain)

    def send(self, topic: str, payload: bytes) -> Future[bool]:
        self._answers.clear()  # only one is ever on its way
        return self._answer_to(self._client.publish(self._prefix + topic, payload, qos=1).mid)

    def close(self) -> None:
        """It waits a moment for what is queued, but not for a broker that is out of reach."""
        self._closed = True
        self._client.disconnect()
        stopping = Thread(target=self._client.loop_stop, daemon=True)
        stopping.start()
        stopping.join(0.3)

    def _connected(self, client: Client, _: Any, flags: Any, reason: Any, properties: Any) -> None:
        if self._closed:  # It was already on its way.
            client.disconnect()
            return
        if reason.is_failure:
            why = "the user name or password" if reason.value in _BAD_LOGIN else f"the connection ({reason})"
            self.trouble = f"The broker refuses {why}."
            return
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # type: ignore[union-attr]
        client.subscribe(self._prefix + self._listener.topic)
        self.trouble = None
        self._listener.on_connect()

    def _failed(self, client: Client, _: Any) -> None:
        """Notes why connecting failed. paho does not pass the error, but calls this while handling it."""
        error = sys.exception()
        if isinstance(error, ssl.SSLCertVerificationError):
            self.trouble = _why_not_trusted(error)
        elif self._tls and isinstance(error, ssl.SSLError | ConnectionResetError):
            self.trouble = "The broker does not speak TLS on that port."
        else:
            self.trouble = _UNREACHABLE

    def _lost(self, client: Client, _: Any, flags: Any, reason: Any, properties: Any) -> None:
        if reason.value == _TAKEN_OVER:
            self.trouble = "Another tower has this one's id. On one of them, delete identity.json and restart."
        elif not (self.trouble or "").startswith("The broker refuses"):
            self.trouble = _UNREACHABLE

    def _published(self, client: Client, _: Any, mid: int, reason: Any, properties: Any) -> None:
        with suppress(InvalidStateError):
            self._answer_to(mid).set_result(not reason.is_failure)

    def _answer_to(self, mid: int) -> Future[bool]:
        """Returns the future for a message id, making it if need be. The broker may answer before `send` asks."""
        if len(self._answers) > _KEPT_ANSWERS:
            self._answers.clear()
        return self._answers.setdefault(mid, Future())

    def _received(self, client: Client, _: Any, message: MQTTMessage) -> None:
        with suppress(UnicodeError):
            self._listener.on_message(message.topic.removeprefix(self._prefix), bytes(message.payload), message.retain)


def _tls_context(certificate: str) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=Path(certificate).expanduser() if certificate else None)
    if certificate:
        # The file may be the broker's own certificate or its signer's, and a home-made one often lacks extensions.
        context.verify_flags = (context.verify_flags | ssl.VERIFY_X509_PARTIAL_CHAIN) & ~ssl.VERIFY_X509_STRICT
    return context


def _why_not_trusted(error: ssl.SSLCertVerificationError) -> str:
    if error.verify_code in _WRONG_NAME:
        return "The broker's certificate is for another name or address than the one in mqtt.url."
    if error.verify_code in _WRONG_DATE:
        return "The broker's certificate is out of date, or this computer's clock is wrong."
    return "The broker's certificate is not trusted. If it is self-signed, set mqtt.certificate to a copy of it."
