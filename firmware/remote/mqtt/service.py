"""A tower in a hall. A broker forgets when it is killed, so a listener can ask for anything again, from the log."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from pydantic import ValidationError

from firmware.board.clock import Clock
from firmware.records.log.records import Change, RollRecord
from firmware.remote.courier import Courier, Later, Service
from firmware.remote.mqtt import messages
from firmware.remote.mqtt.connection import Connect, Listener
from firmware.remote.mqtt.identity import new_id
from firmware.remote.mqtt.messages import Health, LogEntry, ReplayMessage, Resend, Rolled, RollMessage

_ANSWER_SECONDS = 1
_REPLAY_PAUSE = 0.1
"""However many ask, replays take little of the tower's time."""
_WAITING_RESENDS = 4


class Mqtt(Service):
    def __init__(
        self,
        connect: Connect,
        courier: Courier,
        tower_id: str,
        name: str,
        faults: Callable[[], Sequence[str]] = tuple,
        clock: Clock | None = None,
    ) -> None:
        self._courier, self._outbox = courier, courier.outbox
        self._id, self._name, self._faults, self._clock = tower_id, name, faults, clock or Clock()
        self._run = new_id()
        self._resends: deque[int] = deque(maxlen=_WAITING_RESENDS)
        self._sending: Future[bool] | None = None
        self._told: tuple[float, list[str]] | None = None
        """When the status was last sent, and its faults."""
        self._next_replay = 0.0
        will = (f"{tower_id}/status", Health(name=name, online=False).encoded())
        listener = Listener(f"{tower_id}/resend", self._heard, self._connected, will, f"dicetower-{tower_id}")
        self._connect = partial(connect, listener)
        self._connection = self._connect()

    def deliver(self, change: Change, following: Change | None) -> None:
        if not self._sending:  # otherwise it is on its way, and to send it again would double it
            entry, now = dict(self._entry(change)), self._clock.wall()
            rolled = Rolled(**entry, previous=self._sequence, name=self._name, sent=now, run=self._run)
            self._sending = self._connection.send(f"{self._id}/rolls", rolled.encoded())
        try:
            allowed = self._sending.result(_ANSWER_SECONDS)
        except TimeoutError:
            raise Later("The broker does not answer.") from None
        self._sending = None
        if not allowed:
            raise Later("The broker does not let this tower publish.")
        self._outbox.done(change)
        if not self._told:
            self._courier.wake()

    def attend(self) -> None:
        if trouble := self._connection.trouble:
            if self._sending:  # The connection would send it whenever the line is back, with the age that it has now.
                self._connection.close()
                self._connection, self._sending = self._connect(), None
            raise Later(trouble)
        now, faults = time.monotonic(), [each[: messages.MAX_TEXT] for each in self._faults()][: messages.MAX_FAULTS]
        is_due = not self._told or faults != self._told[1] or now - self._told[0] >= messages.HEARTBEAT_SECONDS
        if is_due and not self._sending:  # or its sequence might be behind a message that has arrived
            self._told = (now, faults)
            self._say(Health(name=self._name, online=True, sequence=self._sequence, run=self._run, faults=faults))
        if self._resends and self._outbox.is_held:
            self._resends.clear()  # The listener asks again.
        if self._resends:
            time.sleep(max(0, self._next_replay - now))
            self._replay(self._resends.popleft())
            self._next_replay = time.monotonic() + _REPLAY_PAUSE
        if self._resends:
            self._courier.wake()

    def close(self) -> None:
        self._say(Health(name=self._name, online=False, sequence=self._sequence))
        self._connection.close()

    @property
    def _sequence(self) -> int:
        """The sequence number of the last message, or 0 before the first."""
        return self._outbox.position if self._outbox.position > self._outbox.since else 0

    def _entry(self, change: Change) -> LogEntry:
        return LogEntry(sequence=change.id, roll=RollMessage.of(change.record), age=self._age_of(change.record))

    def _age_of(self, record: RollRecord) -> float:
        """Returns a roll's age in seconds. It goes by uptime if it can, since the clock may have been set since."""
        boot, uptime = self._clock.boot(), self._clock.uptime()
        if boot and record.boot == boot and record.uptime is not None:
            return max(0.0, uptime - record.uptime)
        return max(0.0, self._clock.wall() - record.time, uptime if record.boot and record.boot != boot else 0)

    def _say(self, health: Health) -> None:
        self._connection.publish(f"{self._id}/status", health.encoded(), retain=True)

    def _replay(self, after: int) -> None:
        entries: list[LogEntry] = []
        room, through = messages.MAX_BYTES - 1000, self._sequence
        for change in self._outbox.changes(after, messages.MAX_REPLAYED + 1):
            if change.id > through:
                break
            entry = self._entry(change)
            room -= len(entry.encoded()) + 1
            if room < 0 or len(entries) == messages.MAX_REPLAYED:
                through = entries[-1].sequence
                break
            entries.append(entry)
        replay = ReplayMessage(after=after, through=through, sent=self._clock.wall(), entries=entries)
        self._connection.publish(f"{self._id}/replay", replay.encoded())

    def _connected(self) -> None:
        self._told = None
        self._courier.nudge()

    def _heard(self, topic: str, payload: bytes, retained: bool) -> None:
        with suppress(ValidationError):
            if (after := Resend.model_validate_json(payload).after) not in tuple(self._resends):
                self._resends.append(after)
                self._courier.wake()
