"""Every test, in order. One that breaks is a finding, and stops no other."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from firmware.board.gpio import PinsError, on_pi, open_pins
from firmware.board.paths import Paths
from firmware.cameras import Camera, CameraError, open_camera
from firmware.cameras.calibration import Calibration, CalibrationError, load_calibration
from firmware.cameras.reading import open_reader
from firmware.cameras.viewpoint import fixed_camera
from firmware.doctor.bench import tower_stopped, tray_lit
from firmware.doctor.camera import CAMERA_FIX, RECORDING_SECONDS, check_camera, check_picture, record
from firmware.doctor.computer import REINSTALL, check_disk, check_log, check_power, check_reader, check_screen
from firmware.doctor.finding import Finding, Severity
from firmware.doctor.services import check_discord, check_foundry, check_mqtt
from firmware.doctor.wiring import Person, check_wiring
from firmware.settings import read_settings
from firmware.text.console import CommandError
from vision.reader import Reader
from vision.tray import WHOLE_PICTURE, Corners


class Examination:
    def __init__(self, paths: Paths, source: str | None, person: Person | None, report: Path | None) -> None:
        self._paths, self._source, self._person, self._report = paths, source, person, report
        self.settings, self._mistakes = read_settings(paths.settings)
        self._reader: Reader | None = None
        self._calibration: Calibration | None = None

    def findings(self) -> Iterator[Finding]:
        yield from self._files()
        yield from _guarded("disk", check_disk(self._paths))
        yield from _guarded("roll log", check_log(self._paths))
        yield from _guarded("power", check_power())
        yield from _guarded("screen", self._screen())
        yield from _guarded("discord", check_discord(self.settings))
        yield from _guarded("mqtt", check_mqtt(self.settings))
        yield from _guarded("foundry", check_foundry(self.settings, self._paths))
        yield from _guarded("models", self._models())
        with ExitStack() as stack:
            try:
                stack.enter_context(tower_stopped(self._paths))
            except CommandError:
                detail = "The tower is running, so its camera and pins cannot be tested."
                yield Finding("tower", Severity.WARN, detail, "Stop it, and run doctor again.")
                return
            yield from _guarded("pins", self._pins())
            yield from _guarded("camera", self._camera())

    def _files(self) -> Iterator[Finding]:
        for mistake in self._mistakes:
            yield Finding("settings", Severity.FAIL, mistake, f"Correct {self._paths.settings}")
        if not self._mistakes:
            yield Finding("settings", Severity.OK, "No mistakes.")
        try:
            self._calibration = load_calibration(self._paths.calibration)
        except CalibrationError as error:
            yield Finding("calibration", Severity.FAIL, str(error), "Run dicetower calibrate.")

    def _screen(self) -> Iterator[Finding]:
        try:
            with tower_stopped(self._paths):
                findings = list(check_screen())
        except CommandError:
            findings = list(check_screen(tower_runs=True))
        yield from findings

    def _models(self) -> Iterator[Finding]:
        self._reader = open_reader(self._paths)
        yield from check_reader(self._reader)

    def _pins(self) -> Iterator[Finding]:
        if not on_pi():
            yield Finding("pins", Severity.SKIP, "This is not a Raspberry Pi, so there is no LED or button to test.")
            return
        try:
            pins = open_pins()
        except PinsError as error:
            yield Finding("pins", Severity.FAIL, error.cause, error.fix)
            return
        with closing(pins):
            yield Finding("pins", Severity.OK, "The header's chip opens.")
            yield from check_wiring(pins, self.settings.pins, self._person)

    def _camera(self) -> Iterator[Finding]:
        skipped: list[str] = []
        try:
            source = self._source or self.settings.camera.source
            camera = open_camera(source, skipped.append, self.settings.camera.mains_hz)
            if self._calibration and camera.controls:
                camera.controls.tuning = self._calibration.tuning
            with tray_lit(self.settings):
                finding, frame = check_camera(camera)
                yield finding
                corners = None
                if self._reader:
                    fixed = fixed_camera(self._reader, camera, self._paths.data)
                    findings, corners = check_picture(frame, camera.live, fixed, self._calibration)
                    yield from findings
                if self._report:
                    yield self._record(camera, corners, self._report)
        except CameraError as error:
            yield Finding("camera", Severity.FAIL, str(error), CAMERA_FIX)
        for problem in dict.fromkeys(skipped):
            yield Finding("camera", Severity.FAIL, problem, "Remove or replace that file.")

    def _record(self, camera: Camera, corners: Corners | None, folder: Path) -> Finding:
        if corners is None and camera.live:
            detail = "None made: with no tray in sight, it might show people."
            return Finding("recording", Severity.WARN, detail, "Run dicetower calibrate first.")

        def on_start() -> None:
            if self._person and camera.live:
                self._person.hears(f"Recording for {RECORDING_SECONDS} seconds. Throw the dice now.")

        path = record(camera, corners or WHOLE_PICTURE, folder, on_start)
        shown = "The tray alone" if corners else "The whole picture, as no tray stands out"
        return Finding("recording", Severity.OK, f"{shown}. Replay it with: dicetower run --camera {path}")


def _guarded(check: str, findings: Iterator[Finding]) -> Iterator[Finding]:
    try:
        yield from findings
    except Exception as error:
        yield Finding(check, Severity.FAIL, f"The test broke: {error}", REINSTALL)
