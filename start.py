# /// script
# requires-python = ">=3.11,<3.14"
# ///
"""Installs dicetower into .venv and runs it, on Windows, macOS or Linux.

    python start.py                  run the tower, with a phone as its camera
    python start.py demo             or any other dicetower command
    python start.py test [ARGS]      run the tests
    python start.py install [EXTRA]  only install, with one of the extras in pyproject.toml

It uses only the standard library, and starts on an old Python too, so that it can say which one is needed.
"""

from __future__ import annotations

import os
import platform
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / os.environ.get("DICETOWER_VENV", ".venv")
CONSTRAINTS = ROOT / os.environ.get("DICETOWER_CONSTRAINTS", "constraints.txt")
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")


def supported_pythons(macos: str, machine: str) -> list[str]:
    """The versions that ONNX Runtime is built for. `macos` is the system's version, or empty if this is no Mac."""
    is_old_mac = bool(macos) and (machine != "arm64" or int(macos.split(".")[0]) < 14)
    return ["3.11", "3.12", "3.13"] if is_old_mac else ["3.11", "3.12", "3.13", "3.14"]


def install(extra: str = "") -> None:
    """Does nothing if the dependencies have not changed since the last time."""
    stamp = VENV / (f".with-{extra}" if extra else ".tower")
    changed = max(file.stat().st_mtime for file in (ROOT / "pyproject.toml", CONSTRAINTS))
    if stamp.exists() and stamp.stat().st_mtime >= changed:
        return
    if not any(SCRIPTS.glob("pip*")):
        _require_supported_python()
        _run(sys.executable, "-m", "venv", VENV)
    print(f"Installing into {VENV}. The first time, this takes a minute or two.", file=sys.stderr)
    pip = (SCRIPTS / "python", "-m", "pip", "install", "--quiet", "--prefer-binary")
    _run(*pip, "--constraint", os.path.relpath(CONSTRAINTS, ROOT), "--editable", f".[{extra}]" if extra else ".")
    stamp.touch()


def _require_supported_python() -> None:
    versions = supported_pythons(platform.mac_ver()[0], platform.machine())
    if ".".join(platform.python_version_tuple()[:2]) not in versions:
        sys.exit(
            f"On this computer dicetower needs Python {versions[0]} to {versions[-1]}, "
            f"and this is {platform.python_version()}.\n"
            "Install 3.13 from python.org, and start again with python3.13, or on Windows with py -3.13."
        )


def _run(*command: str | Path) -> None:
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed, for the reason above. Mend that, and start again.")


def _hand_over(program: Path, *arguments: str) -> None:
    """Ctrl-C goes to the program, and its exit status becomes ours."""
    if os.name != "nt":
        os.execv(program, [str(program), *arguments])
    signal.signal(signal.SIGINT, lambda *_: None)  # Windows has no true exec, so wait for the program to end.
    sys.exit(subprocess.call([program, *arguments]))


def main(arguments: list[str]) -> None:
    command, *rest = arguments or ["run", "--camera", "phone"]
    if command == "install":
        for extra in rest or [""]:
            install(extra)
    elif command == "test":
        install("test")
        os.chdir(ROOT)
        _hand_over(SCRIPTS / "python", "-m", "pytest", *rest)
    else:
        install()
        _hand_over(SCRIPTS / "dicetower", command, *rest)


if __name__ == "__main__":
    main(sys.argv[1:])
