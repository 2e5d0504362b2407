"""Tests of the disk, the power supply, the screen and the reader."""

import os
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from ctypes.util import find_library
from pathlib import Path

from engine.kinds import Colour, Kind
from firmware.board.gpio import on_pi
from firmware.board.paths import Paths
from firmware.cameras.simulated import Toss
from firmware.cameras.simulated.play import Play
from firmware.display.monitors import DESKTOP, find_monitors
from firmware.doctor.finding import Finding, Severity
from firmware.doctor.screen import check_panel, is_held
from firmware.records.history.misreads import reader_record
from firmware.records.log.reader import Filter, LogReader
from vision.tracking import DiceReader

LOW_MEGABYTES = 300
SLOW_MILLISECONDS = 500
RECENT_ROLLS, ENOUGH_DICE, MANY_ASKS, MANY_SILENT = 500, 50, 0.1, 0.02
REINSTALL = "Install again: on a Pi, sudo hardware/pi/install.sh"
SUPPLY = "Use the official supply (3 A for a Pi 4, 5 A for a Pi 5) and a short, thick cable."
COOLING = "Clear the vents, and add a heat sink or a fan."
THROTTLING = ((0b0001, "The supply's voltage", "too low", SUPPLY), (0b1110, "The processor", "slowed", COOLING))
"""Bits of `vcgencmd get_throttled`. The same bits, 16 higher, say that it has happened since the boot."""
TEST_DICE = (Toss(Kind.D12, 7, Colour.RED), Toss(Kind.D8, 3, Colour.BLUE))


def check_disk(paths: Paths) -> Iterator[Finding]:
    try:
        paths.data.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=paths.data, buffering=0) as file:
            file.write(bytes(4096))
            os.fsync(file.fileno())
    except OSError as error:
        fix = "Free some space, or correct the folder's owner. A card that has turned read-only is failing: replace it."
        yield Finding("disk", Severity.FAIL, f"{paths.data} cannot be written: {error.strerror}.", fix)
        return
    free = shutil.disk_usage(paths.data).free // 10**6
    detail = f"{free:,} MB free in {paths.data}."
    if free < LOW_MEGABYTES:
        yield Finding("disk", Severity.WARN, detail, "Free some space, or lower log.picture_megabytes.")
    else:
        yield Finding("disk", Severity.OK, detail)


def check_log(paths: Paths) -> Iterator[Finding]:
    if not paths.log.exists():
        return
    try:
        with closing(sqlite3.connect(f"{paths.log.as_uri()}?mode=ro", uri=True)) as database:
            verdict = database.execute("PRAGMA quick_check(1)").fetchone()[0]
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict == "ok":
        yield Finding("roll log", Severity.OK, "Sound.")
        yield from _check_reading(paths)
    else:
        fix = f"Restore a backup, or move {paths.log} away to start a new log."
        yield Finding("roll log", Severity.FAIL, f"It is damaged or cannot be read: {verdict}", fix)


def _check_reading(paths: Paths) -> Iterator[Finding]:
    with LogReader(paths.log) as log:
        record = reader_record(log, Filter(simulated=False, after=log.newest_roll() - RECENT_ROLLS))
    if record.dice >= ENOUGH_DICE and (
        record.asked > record.dice * MANY_ASKS or record.silent > record.dice * MANY_SILENT
    ):
        fix = "Check the light and calibrate. To see those dice, run: dicetower history --misreads FOLDER"
        yield Finding("reading", Severity.WARN, record.text, fix)
    elif record.dice:
        yield Finding("reading", Severity.OK, record.text)


def check_power() -> Iterator[Finding]:
    if not shutil.which("vcgencmd"):
        yield Finding("power", Severity.SKIP, "Only Raspberry Pi OS reports its power.")
        return
    answer = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, text=True, timeout=5)
    if not answer.stdout.startswith("throttled=0x"):
        yield Finding("power", Severity.WARN, "vcgencmd gave no answer.", "Add this user to the group video.")
        return
    flags = int(answer.stdout.removeprefix("throttled="), 16)
    for bits, what, trouble, fix in THROTTLING:
        if flags & bits:
            yield Finding("power", Severity.FAIL, f"{what} is {trouble}.", fix)
        elif flags >> 16 & bits:
            yield Finding("power", Severity.WARN, f"{what} has been {trouble} since the boot.", fix)
        else:
            continue
        return  # low voltage also slows the processor, and no fan cures that
    yield Finding("power", Severity.OK, "No low voltage or throttling since the boot.")


def check_screen(cards: Path = Path("/dev/dri"), tower_runs: bool = False) -> Iterator[Finding]:
    monitors = find_monitors()
    direct = on_pi() and monitors != DESKTOP
    if not monitors:
        fix = "Plug one in; the tower finds it while it runs. Phones and the terminal work without."
        yield Finding("screen", Severity.WARN, "No screen is attached.", fix)
    elif on_pi() and not (find_library("EGL") and find_library("gbm")):
        yield Finding("screen", Severity.FAIL, "The graphics libraries (EGL, GBM) are missing.", REINSTALL)
    elif on_pi() and not any(os.access(card, os.R_OK | os.W_OK) for card in cards.glob("card*")):
        yield Finding(
            "screen", Severity.FAIL, "This user may not draw on it.", "Add it to the groups video and render."
        )
    elif direct and not tower_runs and all(is_held(cards / each.partition("-")[0]) for each in monitors):
        fix = "Run sudo systemctl set-default multi-user.target, and reboot."
        yield Finding("screen", Severity.FAIL, "Another program, such as the desktop, holds it.", fix)
    else:
        yield Finding("screen", Severity.OK, f"{', '.join(monitors)}.")
    if direct:
        yield from check_panel(monitors)


def check_reader(reader: DiceReader) -> Iterator[Finding]:
    """Reads drawn dice whose faces are known. That shows that the models are whole, not how accurate they are."""
    play = Play(seed=1)
    image = next(play.film(play.lay(*TEST_DICE))).image
    times = []
    for _ in range(7):
        start = time.perf_counter()
        dice = reader.read(image)
        times.append(1000 * (time.perf_counter() - start))
    if sorted((die.kind, die.value) for die in dice) == sorted((die.kind, die.value) for die in TEST_DICE):
        yield Finding("models", Severity.OK, "They load, and read two drawn dice right.")
    else:
        yield Finding("models", Severity.FAIL, "They misread two drawn dice.", REINSTALL)
    detail = f"{statistics.median(times):.0f} ms for two dice."
    if statistics.median(times) > SLOW_MILLISECONDS:
        yield Finding("reader", Severity.WARN, detail, "Close other programs, and see to any power warning.")
    else:
        yield Finding("reader", Severity.OK, detail)
