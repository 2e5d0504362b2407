"""Starts a courier for each service that is set up. With none, it starts and imports nothing."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from firmware.outputs.output import Output
from firmware.outputs.tower import Tower
from firmware.records.log.outbox import Outbox, turn_off
from firmware.records.log.schema import LogError
from firmware.settings import read_settings
from firmware.settings.addresses import broker_of, webhook_of
from firmware.table.commands import QuickJob
from firmware.table.events import Event, Result, Withdrawn
from firmware.text.console import complain

if TYPE_CHECKING:
    from firmware.remote.courier import Courier, Service

LAST_SECONDS = 2.5
"""To deliver what is waiting when the tower stops."""
DISCORD, HALL = "Discord", "the hall"


@dataclass(frozen=True)
class UseWebhook(QuickJob):
    """From now on. An empty address turns Discord off."""

    address: str = field(repr=False)


class Remote(Output):
    def __init__(self, tower: Tower) -> None:
        super().__init__(tower)
        self._couriers: dict[str, Courier] = {}
        self._retries: dict[str, Callable[[], None]] = {}
        self._turning = Lock()
        """Commands come on the loop's thread, and events on this output's."""
        self._webhook: str | None = None
        tower.inbox.register(UseWebhook, lambda command: self._use_webhook(command.address))
        self._use_webhook(tower.settings.discord.webhook)
        try:
            self._join_hall()
        except OSError as error:
            tower.fault(HALL, f"The tower cannot join the hall, as its id cannot be saved: {error.strerror}.")

    def handle(self, event: Event) -> None:
        if isinstance(event, Result | Withdrawn):
            self._retry()
            for courier in list(self._couriers.values()):
                courier.wake()

    def close(self) -> None:
        self._retry()
        deadline, couriers = time.monotonic() + LAST_SECONDS, list(self._couriers.values())
        for courier in couriers:
            courier.finish()
        for courier in couriers:
            if courier.stop(deadline - time.monotonic()):
                later = "" if self.tower.options.simulated else " They are kept for the next start."
                complain(f"Some rolls have not reached {courier.name}.{later}")

    def _retry(self) -> None:
        with self._turning:
            for retry in list(self._retries.values()):
                retry()

    def _use_webhook(self, text: str) -> None:
        def make(courier: "Courier") -> "Service":
            from firmware.remote.discord.service import Discord

            return Discord(address, courier.outbox, self.tower.settings.tower.name, self.tower.fault)

        if (address := text and webhook_of(text)) != self._webhook:
            self._webhook = address
            with self._turning:
                self._turn(DISCORD, "discord", address, make)

    def _join_hall(self) -> None:
        tower = self.tower

        def make(courier: "Courier") -> "Service":
            from firmware.remote.mqtt.connection import BrokerConnection
            from firmware.remote.mqtt.service import Mqtt

            name = tower.settings.tower.name.strip() or identity.usual_name(tower_id)
            return Mqtt(partial(BrokerConnection, broker), courier, tower_id, name, faults, tower.clock)

        def faults() -> list[str]:
            return [notice.text for notice in tower.view.notices if notice.fault]

        destination = ""
        if tower.settings.mqtt.url and tower.options.sends:
            from firmware.remote.mqtt import identity

            broker = broker_of(tower.settings.mqtt.url, tower.settings.mqtt.certificate)
            # The demo's rolls have ids that real ones have too, so it is another tower.
            tower_id = identity.new_id() if tower.options.simulated else identity.lasting_id(tower.paths.identity)
            destination = f"{tower_id} {broker.host}:{broker.port}/{broker.prefix}"
        self._turn(HALL, "mqtt", destination, make)

    def _turn(self, name: str, stem: str, destination: str, make: Callable[["Courier"], "Service"]) -> None:
        """Turns a service on, or off if `destination` is empty."""
        tower, options = self.tower, self.tower.options
        # The demo neither sends the real tower's waiting rolls, nor loses its place.
        file = None if options.simulated else tower.paths.outbox / f"{stem}.sqlite3"
        running, was_failing = self._couriers.pop(name, None), self._retries.pop(name, None)
        if running:
            running.stop()
        if running or was_failing:
            tower.fault(name, None)
        if destination and options.sends:
            self._start(name, file, destination, make)
        # A mistake in the settings may only make it seem off.
        elif file and file.exists() and (running or not read_settings(tower.paths.settings)[1]):
            with suppress(OSError, sqlite3.DatabaseError, LogError):
                turn_off(file)

    def _start(
        self,
        name: str,
        file: Path | None,
        destination: str,
        make: Callable[["Courier"], "Service"],
        start: int | None = None,
    ) -> None:
        """Starts a service's courier. On a full disk it is tried again at each roll, from the same `start`."""
        from firmware.remote.courier import Courier

        tower, was_failing = self.tower, self._retries.pop(name, None)
        try:
            with tower.read_log() as log:
                start = log.newest_change() if start is None else start
            outbox = Outbox(file, destination, tower.read_log, tower.options.simulated, start)
        except (OSError, sqlite3.DatabaseError, LogError) as error:
            tower.fault(name, f"Rolls cannot be sent to {name}. {error}")
            self._retries[name] = partial(self._start, name, file, destination, make, start)
        else:
            if was_failing:
                tower.fault(name, None)
            self._couriers[name] = Courier(name, outbox, make, lambda trouble: tower.fault(name, trouble))
