"""The real table, driven a step at a time with no threads, and the real command line.

table = tables("d11 average", settings="[house]\\neffect_modifier = 1")
table.throw("d12=12").throw("cocked d12=7").press("It is 7")
assert table.view.result.number == 7

run = cli("resolve", "d11", "7", "--json")
assert run.lines == [{"success": True, "total": 7, "opportunities": []}]
"""

import json
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest

from engine.kinds import Colour, Kind
from firmware.app.assemble import assemble
from firmware.board.clock import Clock
from firmware.board.paths import Paths
from firmware.cameras import Camera
from firmware.cli import main
from firmware.inputs.buttons import Buttons
from firmware.records.log.store import RollLog
from firmware.settings import load_settings
from firmware.settings.options import Options
from firmware.table.commands import AT_TOWER, Begin, Choose, Press, QuickJob
from vision.die import Box, Die, Doubt
from vision.files import replace_file
from vision.tracking import Throw

DIE = re.compile(rf"(?:({'|'.join(Doubt)}) )?(?:([a-z/]+) )?(d\d+)=(\d+)")
TRAY = np.random.default_rng(0).integers(0, 255, (240, 320, 3), dtype=np.uint8)
NOON = 1_800_014_400.0


def die(text, place=0):
    """From "d12=7", "cocked d6=2" or "red/orange d8=3"."""
    doubt, colours, kind, value = DIE.fullmatch(text).groups()
    names = [Colour(name) for name in (colours or "white").split("/")]
    box = Box(10 + 50 * (place % 6), 10 + 50 * (place // 6 % 4), 40, 40)
    return Die(Kind(kind), int(value), 0.5 if doubt else 0.99, names[0], box, doubt and Doubt(doubt), frozenset(names))


class TrayReader:
    """Reads the dice of the last throw, and any that a test adds to `dice`."""

    taught = None

    def __init__(self):
        self.dice = []

    def read(self, image, level=None, proposals=None, widest=None):
        return list(self.dice)

    def proposals(self, image):
        return []

    def find(self, image):
        return [each.box for each in self.dice]

    def read_at(self, image, boxes, level=None):
        return [each for each in self.dice if each.box in boxes]


class NoCamera(Camera):
    """For a test that hands over the frames or the throws itself."""

    def __init__(self, live=False):
        self.live = live

    def frames(self):
        yield from ()


class Sitting:
    def __init__(self, check=None, settings=None, reader=None, camera=None, clock=None, **options):
        paths = Paths.find()
        if settings is not None:
            replace_file(paths.settings, settings.encode())
        loaded, reader = load_settings(paths.settings), reader or TrayReader()
        self.reader, self.log = reader, RollLog.open(paths, loaded.log.picture_megabytes)
        self.now = 0.0
        clock = Clock(lambda: self.now, lambda: NOON + self.now, is_set=lambda: True)._replace(**clock or {})
        app = assemble(loaded, paths, Options(check, **options), self.log, camera or NoCamera(), reader, clock)
        self.tower, self.table, self.loop, self.pipeline = app.tower, app.table, app.loop, app.pipeline
        self.inputs = []
        self.events, self.views, self.outputs = [], [], []
        self.secret_view = None
        self.table.open(self)

    def handle(self, event):
        self.events.append(event)
        for output in self.outputs:
            output.handle(event)

    def show(self, view):
        self.views.append(view)
        for output in self.outputs:
            output.show(view)

    def show_secret(self, owner, view):
        self.secret_view = view
        for output in self.outputs:
            output.show_secret(owner, view)

    @property
    def view(self):
        return self.tower.view

    def attach(self, kind):
        """Make an output, which is then called directly."""
        output = kind(self.tower)
        self.outputs.append(output)
        output.show(self.view)
        self.wait()
        return output

    def connect(self, part):
        """An input, which is closed with the table."""
        self.inputs.append(part)
        return part

    def buttons(self):
        tower = self.tower
        return self.connect(Buttons(tower.inbox, tower.pins, tower.settings.pins.buttons, tower.clock))

    def delegated(self, handler, kind=QuickJob):
        """A new command, which calls `handler`."""
        command = type("Test", (kind,), {})
        self.tower.inbox.register(command, lambda _: handler())
        return command()

    def begin(self, activity):
        return self.send(self.delegated(lambda: activity, Begin))

    def keep_to(self, tray):
        """An outline with no calibration behind it."""
        self.pipeline._follower.tray = tray

    def throw(self, *dice, left_lying=False, at=0, name=None, flew=True):
        """Dice that did not fly were first seen lying still, as when a hand lifts off them."""
        thrown = tuple(replace(die(text, place), name=name) for place, text in enumerate(dice, at))
        if isinstance(self.reader, TrayReader):
            self.reader.dice = [*(self.reader.dice if left_lying else ()), *thrown]
        self.loop.take(Throw(self.table.throws + 1, 0, thrown, TRAY, None if flew else (None,) * len(thrown)))
        return self

    def watch(self, camera):
        """Show the table a camera's frames. It needs a `reader` of pixels."""
        for frame in camera.frames():
            self.loop.see(frame)
            self.wait()
        self.loop.flush()
        return self

    def send(self, command, sender=AT_TOWER):
        """Raises `Refused`."""
        reply = self.tower.send(command, sender)
        self.loop.handle_commands()
        reply.result(0)
        return self

    def press(self, *labels):
        """Each is a row of the open menu, or a button."""
        for label in labels:
            rows = [row.label for row in self.view.menu.rows] if self.view.menu else []
            buttons = [button.label for button in self.view.buttons]
            assert label in rows + buttons
            self.send(Choose(rows.index(label)) if label in rows else Press(buttons.index(label)))
        return self

    def wait(self, seconds=0):
        """Answer the commands that outputs have sent, and move the clock."""
        self.now += seconds
        self.loop.handle_commands()
        self.loop.tick()
        return self

    def said(self, name):
        """The events of one kind, as JSON."""
        return [json.loads(json.dumps(event.to_json())) for event in self.events if event.event == name]

    def logged(self, **options):
        with self.log.reader() as log:
            return list(log.rolls(**options))

    def close(self):
        for parts in (self.inputs, self.outputs):
            while parts:
                parts.pop().close()
        self.table.close()
        self.log.close()


@pytest.fixture
def tables():
    """Starts a table. Starting another is a restart on the same data."""
    running = []

    def start(*arguments, **options):
        while running:
            running.pop().close()
        running.append(Sitting(*arguments, **options))
        return running[0]

    yield start
    for sitting in running:
        sitting.close()


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def said(self, name):
        return [line for line in self.lines if line["event"] == name]


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        try:
            status = main([str(each) for each in arguments])
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run
