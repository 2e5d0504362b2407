"""Faults on stderr, where a service's journal keeps them."""

from firmware.outputs.output import Output
from firmware.table.events import Event, Noticed
from firmware.text.console import complain


class Faults(Output):
    def handle(self, event: Event) -> None:
        if isinstance(event, Noticed) and event.fault:
            complain(event.text)
