"""One client of the broker, which connects again by itself. No message from here holds a password."""

import socket
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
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
_BAD_LOGIN = (134, 135)
CONNECTING = "The broker has not answered yet."


class Listener(NamedTuple):
    """Its calls come on the connection's thread. Topics are given without the prefix, here and everywhere."""

    topic: str
    on_message: Callable[[str, bytes, bool], object]
    """The topic, the payload, and whether the broker had retained it."""
    on_connect: Callable[[], object]
    will: tuple[str, bytes] | None = None
    """Retained by the broker if the line drops."""


class Connection(Protocol):
    trouble: str | None
    """None while it is connected."""

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        """At most once, and with no wait."""

    def send(self, topic: str, payload: bytes) -> Future[bool]:
        """At least once, however long the line is down. The answer is whether the broker allowed it."""

    def close(self) -> None: ...


Connect = Callable[[Listener], Connection]


class BrokerConnection:
    def __init__(self, broker: Broker, listener: Listener) -> None:
        self._prefix, self._listener = f"{broker.prefix}/towers/", listener
        self.trouble: str | None = CONNECTING
        self._answers: dict[int, Future[bool]] = {}
        client = self._client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTProtocolVersion.MQTTv5)
        client.on_connect, client.on_message, client.on_publish = self._connected, self._received, self._published
        client.on_connect_fail = client.on_disconnect = self._lost
        client.reconnect_delay_set(*PAUSE_SECONDS)
        if broker.user:
            client.username_pw_set(broker.user, broker.password)
        if broker.tls:
            client.tls_set()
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
        self._client.disconnect()
        stopping = Thread(target=self._client.loop_stop, daemon=True)
        stopping.start()
        stopping.join(0.3)

    def _connected(self, client: Client, _: Any, flags: Any, reason: Any, properties: Any) -> None:
        if reason.is_failure:
            why = "the user name or password" if reason.value in _BAD_LOGIN else f"the connection ({reason})"
            self.trouble = f"The broker refuses {why}."
            return
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # type: ignore[union-attr]
        client.subscribe(self._prefix + self._listener.topic)
        self.trouble = None
        self._listener.on_connect()

    def _lost(self, client: Client, _: Any, *disconnection: Any) -> None:
        if not (disconnection and (self.trouble or "").startswith("The broker refuses")):
            self.trouble = "The broker cannot be reached."

    def _published(self, client: Client, _: Any, mid: int, reason: Any, properties: Any) -> None:
        with suppress(InvalidStateError):
            self._answer_to(mid).set_result(not reason.is_failure)

    def _answer_to(self, mid: int) -> Future[bool]:
        """Made by whichever thread comes first, since the broker may answer before `publish` returns."""
        if len(self._answers) > _KEPT_ANSWERS:
            self._answers.clear()
        return self._answers.setdefault(mid, Future())

    def _received(self, client: Client, _: Any, message: MQTTMessage) -> None:
        with suppress(UnicodeError):
            self._listener.on_message(message.topic.removeprefix(self._prefix), bytes(message.payload), message.retain)
