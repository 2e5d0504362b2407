"""Puts the tower together from its parts, and runs it."""

import json
from collections.abc import Callable
from contextlib import closing

from firmware.activities.calibrate import keep_to_tray
from firmware.app.loop import run_tower
from firmware.board.gpio import mock_pins, on_pi, open_pins
from firmware.board.paths import Paths
from firmware.cameras import Camera, open_camera
from firmware.cameras.reading import open_reader
from firmware.outputs import OUTPUTS
from firmware.outputs.fanout import make_outputs
from firmware.outputs.tower import Options, Tower
from firmware.records.log.store import RollLog
from firmware.settings import read_settings
from firmware.settings.file import create_settings
from firmware.table.table import Table
from firmware.text.console import complain
from firmware.text.plurals import counted
from vision.tracking import Tracker


def play(
    options: Options,
    camera: Camera | None = None,
    first: Callable[[Tower], object] | None = None,
    on_table: Callable[[Table], None] | None = None,
) -> int:
    """Run the tower until it stops, and give the exit status. `first` may send it commands before any frame."""
    paths = Paths.find()
    settings, mistakes = read_settings(paths.settings)
    if options.check is not None:
        settings.rulebook.parse(options.check)
    skipped: list[str] = []

    def skip(problem: str) -> None:
        skipped.append(problem)
        complain(problem)

    camera = camera or open_camera(options.camera or settings.camera.source, skip, settings.camera.mains_hz)
    with closing(RollLog.open(paths, settings.log.picture_megabytes) if options.keep else RollLog.in_memory()) as log:
        if not options.simulated:
            create_settings(paths.settings)
        reader = open_reader(paths)
        tower = Tower(settings, paths, options, log, camera, reader, Tracker(reader))
        if not options.simulated:
            keep_to_tray(tower)
        for number, mistake in enumerate(mistakes):
            tower.fault(f"settings {number}", f"{paths.settings.name}: {mistake}")
        _connect_pins(tower)
        outputs = make_outputs(tower, OUTPUTS)
        if first:
            first(tower)
        run_tower(tower, outputs, on_table)
    if log.waiting:
        _own_up(log)
        return 1
    # A tower on a live camera has said what is wrong all along, and stops cleanly when asked.
    return int(not camera.live and bool(skipped or mistakes))


def _own_up(log: RollLog) -> None:
    """The terminal, or the journal, is the last place left for rolls that the disk would not take."""
    complain(f"{counted(len(log.waiting), 'roll')} could not be saved: {log.trouble}.")
    for record in log.waiting.values():
        if not record.secret_of:
            complain(json.dumps(record.to_json()))


def _connect_pins(tower: Tower) -> None:
    if tower.options.simulated or not on_pi():
        tower.pins = mock_pins()
        if not tower.options.simulated:
            complain("No GPIO here: the LED and buttons are on mock pins.")
        return
    try:
        tower.pins = open_pins()
    except Exception as error:
        tower.fault("pins", f"The LED and buttons are not working: {error}")
