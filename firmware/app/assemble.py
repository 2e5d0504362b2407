"""Puts the tower together from its parts, and runs it."""

import json
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

from gpiozero import Factory

from firmware.activities.catalogue import offer_activities, register_activities
from firmware.activities.choose_camera import StartChoosingCamera
from firmware.activities.dice_setup import DiceSetup
from firmware.activities.teach.tutor import PAUSE_SECONDS, Tutor
from firmware.app.feed import open_feed
from firmware.app.loop import Loop
from firmware.app.threads import run_threads
from firmware.board.clock import Clock
from firmware.board.gpio import mock_pins, on_pi, open_pins
from firmware.board.paths import Paths
from firmware.board.watchdog import watched
from firmware.cameras import Camera, open_camera
from firmware.cameras.calibration import CalibrationError, load_calibration
from firmware.cameras.choose import UNNAMED
from firmware.cameras.pipeline import Pipeline
from firmware.cameras.reading import open_reader
from firmware.inputs.connect import connected
from firmware.outputs import OUTPUTS
from firmware.outputs.fanout import make_outputs
from firmware.outputs.output import Output
from firmware.outputs.tower import Tower
from firmware.records.log.calendar import Calendar
from firmware.records.log.store import RollLog
from firmware.settings import Settings, read_settings
from firmware.settings.file import create_settings
from firmware.settings.options import Options
from firmware.table.commands import AT_TOWER, SetUpDice
from firmware.table.context import Context
from firmware.table.inbox import Inbox
from firmware.table.names import Names
from firmware.table.table import Table
from firmware.text.console import complain
from firmware.text.plurals import counted
from vision.reader import Reader
from vision.taught import Gallery, Recogniser


@dataclass(frozen=True)
class App:
    """The parts, joined up. Only the command line and the tests hold it; each part is given what it needs."""

    pipeline: Pipeline
    context: Context
    table: Table
    inbox: Inbox
    loop: Loop
    tower: Tower

    def run(self, outputs: list[Output]) -> None:
        options, clock = self.tower.options, self.tower.clock
        run_threads(
            lambda stopping, fanout: self.loop.run(
                open_feed(self.pipeline.camera, clock, options), stopping, options.throws, fanout.catch_up
            ),
            self.table,
            self.inbox,
            outputs,
        )


def assemble(
    settings: Settings,
    paths: Paths,
    options: Options,
    log: RollLog,
    camera: Camera,
    reader: Reader,
    clock: Clock,
) -> App:
    """It starts no thread. The demo and the tests swap only what is passed in."""
    inbox, pipeline = Inbox(), Pipeline(camera, reader, None if options.simulated else paths.data)
    try:
        if not options.simulated and (calibration := load_calibration(paths.calibration)):
            pipeline.calibrate(calibration)
    except CalibrationError as error:
        inbox.fault("calibration", str(error))
    names, box = Names(settings, None if options.simulated else paths.settings), getattr(reader, "taught", None)
    gallery = box.gallery if isinstance(box, Recogniser) else Gallery(paths.taught)
    context = Context(
        settings, names, log, Calendar(log, clock), clock, gallery, options.simulated, options.check, camera.watches
    )
    table = Table(context, pipeline.curtain, inbox.delegate)
    register_activities(inbox, pipeline, context, paths)
    inbox.register(SetUpDice, lambda _: DiceSetup(context, table.view_for(AT_TOWER).players))
    pins = _open_pins(options, inbox)
    tower = Tower(settings, names, paths, options, clock, pins, pipeline, inbox, log.reader, table.view_for)
    return App(pipeline, context, table, inbox, Loop(pipeline, table, inbox, clock), tower)


def play(options: Options, camera: Camera | None = None, first: Callable[[App], object] | None = None) -> int:
    """Run the tower until it stops, and give the exit status. `first` may send it commands before any frame."""
    paths, clock = Paths.find(), Clock()
    settings, mistakes = read_settings(paths.settings)
    if options.check is not None:
        settings.rulebook.parse(options.check)
    skipped: list[str] = []

    def skip(problem: str) -> None:
        skipped.append(problem)
        complain(problem)

    camera = camera or open_camera(options.camera or settings.camera.source, skip, settings.camera.mains_hz)
    is_guess = bool(camera.selector) and (options.camera or settings.camera.source) in UNNAMED and not on_pi()
    is_attended = sys.stderr.isatty() and not options.json
    options = replace(options, invite=not camera.watches, choose_camera=is_guess and is_attended)
    with closing(RollLog.open(paths, settings.log.picture_megabytes) if options.keep else RollLog.in_memory()) as log:
        if not options.simulated:
            create_settings(paths.settings)
        app = assemble(settings, paths, options, log, camera, reader := open_reader(paths), clock)
        if not (options.simulated or on_pi()):
            complain("No GPIO here: the LED and buttons are on mock pins.")
        for number, mistake in enumerate(mistakes):
            app.inbox.fault(f"settings {number}", f"{paths.settings.name}: {mistake}")
        # The menu lists its rows in the order that they are offered.
        outputs = make_outputs(app.tower, OUTPUTS)
        offer_activities(app.inbox, options.simulated, camera.watches, has_webcam=bool(camera.selector))
        if options.choose_camera:
            app.inbox.send(StartChoosingCamera())
        elif is_guess:
            complain("No camera is chosen, so this is the first. The menu and a paired page have Choose camera.")
        if reader.taught and not options.simulated:
            outputs += [Tutor(app.tower, reader, 0 if options.fast else PAUSE_SECONDS)]
        with connected(app.inbox, settings, options, paths, app.tower.pins, clock), watched(lambda: app.loop.heartbeat):
            if first:
                first(app)
            app.run(outputs)
    if log.waiting:
        _print_unsaved(log)
        return 1
    # A tower on a live camera has said what is wrong all along, and stops cleanly when asked.
    return int(not camera.live and bool(skipped or mistakes))


def _print_unsaved(log: RollLog) -> None:
    """Prints the public rolls that could not be saved, so that the terminal or the journal still has them."""
    complain(f"{counted(len(log.waiting), 'roll')} could not be saved: {log.trouble}.")
    for record in log.waiting.values():
        if not record.secret_of:
            complain(json.dumps(record.to_json()))


def _open_pins(options: Options, inbox: Inbox) -> Factory | None:
    if options.simulated or not on_pi():
        return mock_pins()
    try:
        return open_pins()
    except Exception as error:
        inbox.fault("pins", f"The LED and buttons are not working: {error}")
        return None
