"""Slice every STL file with PrusaSlicer, and write its hours and grams to hardware/sliced.csv.

It needs Debian's package, for the printer profiles too: sudo apt install prusa-slicer
"""

import csv
import re
import shutil
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path
from tempfile import TemporaryDirectory

import trimesh

FOLDER = Path(__file__).parent
PROFILES = Path("/usr/share/PrusaSlicer/profiles/PrusaResearch.ini")
PRESETS = ("printer:Original Prusa i3 MK3S & MK3S+", "print:0.20mm SPEED @MK3", "filament:Generic PLA")
USUAL = {"perimeters": "2", "fill_density": "15%", "support_material": "0"}
SOLID = {"fill_density": "100%", "fill_pattern": "rectilinear"}
SPECIAL = {
    "shaft": {"brim_width": "5"},
    "clamp": SOLID,
    "lid": SOLID,
    "diffuser": SOLID,
    "gem": {"perimeters": "3", "fill_density": "0%"},
}
"""The settings that docs/build.md gives."""
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def preset(profiles: ConfigParser, name: str) -> dict[str, str]:
    """With what it inherits. PrusaSlicer's command line takes only a finished list of settings."""
    own = dict(profiles[name])
    settings: dict[str, str] = {}
    for parent in filter(None, map(str.strip, own.pop("inherits", "").split(";"))):
        settings |= preset(profiles, f"{name.partition(':')[0]}:{parent}")
    own.pop("renamed_from", None)
    return settings | own


def hours_and_grams(stl: Path, settings: dict[str, str]) -> tuple[float, float]:
    with TemporaryDirectory() as folder:
        config, gcode = Path(folder, "config.ini"), Path(folder, "part.gcode")
        config.write_text("".join(f"{key} = {value}\n" for key, value in settings.items()), encoding="utf-8")
        command = ["prusa-slicer", "--export-gcode", "--load", str(config), "--output", str(gcode), str(stl)]
        run = subprocess.run(command, capture_output=True, text=True)
        if run.returncode or not gcode.exists():
            sys.exit(f"{stl.name} could not be sliced: {run.stderr or run.stdout}")
        if warning := run.stdout.partition("print warning:")[2].partition("\n\n")[0]:
            print(f"{stl.name}:{warning}")
        notes = dict(re.findall(r"^; (.*?) = (.*)", gcode.read_text(encoding="utf-8"), re.MULTILINE))
    time = re.findall(r"(\d+)([dhms])", notes["estimated printing time (normal mode)"])
    return sum(int(count) * _SECONDS[unit] for count, unit in time) / 3600, float(notes["filament used [g]"])


def main() -> None:
    profiles = ConfigParser(interpolation=None, strict=False, delimiters="=")
    if not (shutil.which("prusa-slicer") and profiles.read(PROFILES, encoding="utf-8")):
        sys.exit("This needs PrusaSlicer and its profiles: sudo apt install prusa-slicer")
    usual = {key: value for name in PRESETS for key, value in preset(profiles, name).items()} | USUAL
    rows = [("file", "cubic_mm", "hours", "grams")]
    for stl in sorted(FOLDER.glob("stl/*.stl")):
        hours, grams = hours_and_grams(stl, usual | SPECIAL.get(stl.stem, {}))
        # The volume lets a test see that a part has changed since it was sliced.
        rows.append((stl.stem, f"{trimesh.load_mesh(stl).volume:.0f}", f"{hours:.2f}", f"{grams:.1f}"))
        print(f"{stl.name}: {hours:.2f} hours, {grams:.1f} g")
    with (FOLDER / "sliced.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
