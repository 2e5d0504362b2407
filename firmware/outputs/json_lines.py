"""Every event as a line of JSON on stdout."""

from firmware.outputs.output import Output, Unavailable
from firmware.outputs.tower import Tower
from firmware.table.events import Event
from firmware.text.console import emit


class JsonLines(Output):
    lossless = True

    def __init__(self, tower: Tower) -> None:
        super().__init__(tower)
        if not tower.options.json:
            raise Unavailable

    def handle(self, event: Event) -> None:
        emit(event.to_json())
