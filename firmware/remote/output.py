"""Starts a courier for each service that is set up. With none, it starts and imports nothing."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from firmware.outputs.output import Output
from firmware.outputs.tower import Tower
from firmware.settings import read_settings
from firmware.settings.addresses import broker_of, webhook_of
from firmware.table.commands import Action
from firmware.table.events import Event, Result, Withdrawn
from firmware.text.console import complain

if TYPE_CHECKING:
    from firmware.remote.courier import Courier, Service

LAST_SECONDS = 2.5
"""To deliver what is waiting when the tower stops."""
DISCORD, HALL = "Discord", "the hall"


@dataclass(frozen=True)
class UseWebhook(Action):
    """From now on. An empty address turns Discord off."""

    address: str = field(repr=False)


class Remote(Output):
    def __init__(self, tower: Tower) -> None:
        super().__init__(tower)
        self._couriers: dict[str, Courier] = {}
        self._webhook: str | None = None
        tower.inbox.register(UseWebhook, lambda command: self._use_webhook(command.address))
        self._use_webhook(tower.settings.discord.webhook)
        try:
            self._join_hall()
        except OSError as error:
            tower.fault(HALL, f"The tower cannot join the hall, as its id cannot be saved: {error.strerror}.")

    def handle(self, event: Event) -> None:
        if isinstance(event, Result | Withdrawn):
            for courier in list(self._couriers.values()):
                courier.wake()

    def close(self) -> None:
        deadline, couriers = time.monotonic() + LAST_SECONDS, list(self._couriers.values())
        for courier in couriers:
            courier.finish()
        for courier in couriers:
            if courier.stop(deadline - time.monotonic()):
                later = "" if self.tower.options.simulated else " They are kept for the next start."
                complain(f"Some rolls have not reached {courier.name}.{later}")

    def _use_webhook(self, text: str) -> None:
        def make(courier: "Courier") -> "Service":
            from firmware.remote.discord.service import Discord

            return Discord(address, courier.outbox, self.tower.settings.tower.name, self.tower.fault)

        if (address := text and webhook_of(text)) != self._webhook:
            self._webhook = address
            self._turn(DISCORD, "discord", address, make)

    def _join_hall(self) -> None:
        tower = self.tower

        def make(courier: "Courier") -> "Service":
            from firmware.remote.mqtt.connection import BrokerConnection
            from firmware.remote.mqtt.service import Mqtt

            name = tower.settings.tower.name.strip() or identity.usual_name(tower_id)
            return Mqtt(partial(BrokerConnection, broker), courier, tower_id, name, faults, tower.clock.wall)

        def faults() -> list[str]:
            return [notice.text for notice in tower.view.notices if notice.fault]

        destination = ""
        if tower.settings.mqtt.url and tower.options.sends:
            from firmware.remote.mqtt import identity

            broker = broker_of(tower.settings.mqtt.url)
            # The demo's rolls have ids that real ones have too, so it is another tower.
            tower_id = identity.new_id() if tower.options.simulated else identity.lasting_id(tower.paths.identity)
            destination = f"{tower_id} {broker.host}:{broker.port}/{broker.prefix}"
        self._turn(HALL, "mqtt", destination, make)

    def _turn(self, name: str, stem: str, destination: str, make: Callable[["Courier"], "Service"]) -> None:
        """On, or with no destination off."""
        tower, options = self.tower, self.tower.options
        # The demo neither sends the real tower's waiting rolls, nor loses its place.
        file = None if options.simulated else tower.paths.outbox / f"{stem}.sqlite3"
        if running := self._couriers.pop(name, None):
            running.stop()
            tower.fault(name, None)
        if file and (running or not destination):
            self._forget(file, for_certain=bool(running))
        if destination and options.sends:
            from firmware.remote.courier import Courier
            from firmware.remote.outbox import Outbox

            try:
                outbox = Outbox(file, destination, tower.read_log, options.simulated)
            except Exception as error:
                tower.fault(name, f"Rolls cannot be sent to {name}. {error}")
            else:
                self._couriers[name] = Courier(name, outbox, make, lambda trouble: tower.fault(name, trouble))

    def _forget(self, file: Path, for_certain: bool) -> None:
        """So that rolls made while it is off are never sent. A mistake in the settings may only make it seem off."""
        if file.exists() and (for_certain or not read_settings(self.tower.paths.settings)[1]):
            from firmware.remote.outbox import discard

            with suppress(OSError):
                discard(file)
