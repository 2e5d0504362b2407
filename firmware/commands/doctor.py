import json
import platform
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from importlib.metadata import distributions
from pathlib import Path

from firmware.board.gpio import MODEL, on_pi
from firmware.board.paths import Paths
from firmware.doctor.bench import agrees, someone_is_there
from firmware.doctor.examination import Examination
from firmware.doctor.finding import Finding, Severity
from firmware.settings import Settings
from firmware.settings.addresses import shown
from firmware.text.console import CommandError, emit, say

REPORT_VERSION = 1
PRESS_SECONDS = 15
PACKAGES = {
    "dicetower",
    "gpiozero",
    "lgpio",
    "numpy",
    "onnxruntime",
    "opencv-python-headless",
    "picamera2",
    "pygame-ce",
}


class AtKeyboard:
    def agrees(self, question: str) -> bool:
        return agrees(question)

    def hears(self, text: str) -> None:
        say(text)

    def does(self, request: str, wait: Callable[[float], object]) -> None:
        say(request)
        wait(PRESS_SECONDS)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--camera", metavar="pi|usb:N|URL|VIDEO|FOLDER", help="the camera to test")
    parser.add_argument(
        "--report", metavar="DIR", type=Path, help="save the findings and a short recording of the tray"
    )
    parser.add_argument("--yes", action="store_true", help="ask nothing, and skip the tests that need a person")


def run(args: Namespace) -> int:
    if args.report:
        args.report.mkdir(parents=True, exist_ok=True)
        if any(args.report.iterdir()):
            raise CommandError(f"{args.report} is not empty. Give a new folder for the report.")
    examination = Examination(Paths.find(), args.camera, AtKeyboard() if someone_is_there(args) else None, args.report)
    findings = []
    for finding in examination.findings():
        findings.append(finding)
        emit(finding._asdict()) if args.json else say(str(finding))
    counts = Counter(finding.status for finding in findings)
    if args.report:
        (args.report / "report.json").write_text(json.dumps(_report(findings, examination.settings), indent=2))
    if not args.json:
        say(f"\nPassed {counts[Severity.OK]}, warned {counts[Severity.WARN]}, failed {counts[Severity.FAIL]}.")
        if args.report:
            say(f"The report is in {args.report}")
    return int(counts[Severity.FAIL] > 0)


def _report(findings: list[Finding], settings: Settings) -> dict[str, object]:
    """It is made to be shared, so it holds no names, rolls or pairings."""
    # Reversed, so that of two installed versions the one that is imported stays.
    installed = {(each.name or "").lower().replace("_", "-"): each.version for each in reversed([*distributions()])}
    return {
        "version": REPORT_VERSION,
        "computer": MODEL.read_text().rstrip("\0") if on_pi() else platform.machine(),
        "system": platform.platform(),
        "python": platform.python_version(),
        "packages": {name: installed.get(name) for name in sorted(PACKAGES)},
        "settings": {
            "camera": {key: shown(f"camera.{key}", value) for key, value in asdict(settings.camera).items()},
            "pins": asdict(settings.pins),
        },
        "findings": [finding._asdict() for finding in findings],
    }
