"""Checks that constraints.txt can be installed from wheels on each kind of laptop. It needs the package index.

python -m tests.laptops
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from start import CONSTRAINTS, ROOT, supported_pythons

LAPTOPS = {
    "Windows": ("x86_64-pc-windows-msvc", "", "AMD64"),
    "Windows on ARM": ("aarch64-pc-windows-msvc", "", "ARM64"),
    "Linux": ("x86_64-manylinux_2_28", "", "x86_64"),
    "macOS 13 on Intel": ("x86_64-apple-darwin", "13.0", "x86_64"),
    "macOS 15 on Intel": ("x86_64-apple-darwin", "15.0", "x86_64"),
    "macOS 13 on Apple silicon": ("aarch64-apple-darwin", "13.0", "arm64"),
    "macOS 14 on Apple silicon": ("aarch64-apple-darwin", "14.0", "arm64"),
    "macOS 15 on Apple silicon": ("aarch64-apple-darwin", "15.0", "arm64"),
}
"""uv's name for the platform, the version of macOS, and what `platform.machine` gives."""


def names_in(requirements):
    return set(re.findall(r"^[\w.-]+", requirements, re.MULTILINE))


def problem_with(laptop, python):
    target, macos, _ = LAPTOPS[laptop]
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--extra", "test", "--quiet"]
    command += ["--constraints", CONSTRAINTS, "--only-binary", ":all:", "--python-platform", target]
    command += ["--python", sys.executable, "--python-version", python, "--no-python-downloads"]
    system = {"MACOSX_DEPLOYMENT_TARGET": macos} if macos else {}
    run = subprocess.run(command, cwd=ROOT, env=os.environ | system, capture_output=True, text=True)
    if run.returncode:
        return run.stderr
    unpinned = names_in(run.stdout) - names_in(CONSTRAINTS.read_text())
    return unpinned and f"not in {CONSTRAINTS.name}: {', '.join(sorted(unpinned))}"


def main():
    cases = [(laptop, python) for laptop, (_, *system) in LAPTOPS.items() for python in supported_pythons(*system)]
    with ThreadPoolExecutor(2) as pool:
        problems = list(pool.map(lambda case: problem_with(*case), cases))
    for (laptop, python), problem in zip(cases, problems, strict=True):
        if problem:
            print(f"{laptop}, Python {python}: {problem}")
    print(f"{len(cases) - sum(map(bool, problems))} of {len(cases)} pairs of a laptop and a Python resolve.")
    return any(problems)


if __name__ == "__main__":
    sys.exit(main())
