"""start.py, with pip left out. CI installs through it for real."""

import os
import platform

import pytest

import start


@pytest.fixture
def commands(monkeypatch, tmp_path):
    """The programs that start.py runs, without their folders."""
    ran = []

    def run(program, *arguments):
        (tmp_path / "bin").mkdir(exist_ok=True)
        (tmp_path / "bin/pip").touch()
        ran.append(" ".join(map(str, (program.name if program != start.sys.executable else "python", *arguments))))

    (tmp_path / "pins.txt").touch()
    for name, value in {"VENV": tmp_path, "SCRIPTS": tmp_path / "bin", "CONSTRAINTS": tmp_path / "pins.txt"}.items():
        monkeypatch.setattr(start, name, value)
    monkeypatch.setattr(start, "_run", run)
    monkeypatch.setattr(start, "_hand_over", run)
    return ran


def test_it_installs_once_and_again_when_the_pins_change(commands):
    start.main([])
    start.main(["odds", "d8 vs d10"])
    assert [each.split()[2] for each in commands[:2]] == ["venv", "pip"]
    assert commands[2:] == ["dicetower run --camera phone", "dicetower odds d8 vs d10"]
    os.utime(start.CONSTRAINTS, (2**32, 2**32))
    start.main(["install"])
    assert [each.split()[2] for each in commands[4:]] == ["pip"]


@pytest.mark.parametrize(
    ("python", "macos", "machine", "newest"),
    [
        ("3.9.6", "15.1", "arm64", "3.14"),
        ("3.15.0", "", "AMD64", "3.14"),
        ("3.14.1", "15.1", "x86_64", "3.13"),
        ("3.14.1", "13.7", "arm64", "3.13"),
    ],
)
def test_a_python_with_no_onnxruntime_is_refused_before_anything_is_made(
    commands, monkeypatch, python, macos, machine, newest
):
    monkeypatch.setattr(platform, "python_version_tuple", lambda: tuple(python.split(".")))
    monkeypatch.setattr(platform, "mac_ver", lambda: (macos, (), machine))
    monkeypatch.setattr(platform, "machine", lambda: machine)
    with pytest.raises(SystemExit, match=f"needs Python 3.11 to {newest}"):
        start.main([])
    assert commands == []
