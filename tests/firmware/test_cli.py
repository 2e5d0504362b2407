import os
import subprocess
import sys

import pytest

from firmware.commands import COMMANDS


def test_resolve(cli):
    outcome = {"success": True, "total": 7, "opportunities": ["better", "worse"]}
    assert cli("resolve", "d11 average", 12, 12, 7, "--json").lines == [outcome]
    assert cli("resolve", "--json", "d11", "12, 12", "７").lines == [outcome]
    assert cli("resolve", "d100", "--json", "00", "0").lines == [{"total": 100}]
    assert "Success: 4 + 1 = 5 against 5\nQuality 5" in cli("resolve", "d8 vs d10 +1", 5, 4).out


def test_odds(cli):
    assert cli("odds", "d11", "7+", "-2", "--json").lines[0]["success"] == "3/11"
    assert "Success: 65.00% (13/20)" in cli("odds", "d8 vs d10").out
    assert "cannot succeed" in cli("odds", "d11 12+").out
    assert cli("odds", "2d6", "--json").lines[0]["total"]["7"] == "1/6"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["resolve", "d11", "13"], "13"),
        (["resolve", "d11", "-1"], "no face -1"),
        (["resolve", "d11", "tough", "7"], "in quotes"),
        (["resolve", "d11"], "Too few"),
        (["odds", "d11 \x1b[2J"], "Bad check"),
        (["odds", "free"], "no odds"),
        (["demo", "--check", "d13"], '"d13"'),
        (["demo", "--throws", "many"], '"many"'),
        (["run", "--camera", "absent.mp4"], "absent.mp4"),
        (["run", "--port", "70000"], "65535"),
        (["roll"], "roll"),
        (["reed", "a.jpg"], "Did you mean read?"),
    ],
)
def test_errors_go_to_stderr_and_name_the_cause(cli, arguments, named):
    run = cli(*arguments, "--json")
    assert (run.status != 0, run.out, named in run.err) == (True, "", True)
    assert "\x1b[2J" not in run.err


def test_the_forms_that_other_programs_take(cli):
    assert cli("help").out == cli("--help").out != cli("help", "odds").out == cli("odds", "--help").out
    assert cli("--json", "resolve", "d6", 4).lines == [{"total": 4}]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_json(cli, command):
    assert "--json" in cli(command, "--help").out


@pytest.mark.parametrize("arguments", [["--help"], ["resolve", "d11", "7"], ["odds", "2d6"]])
def test_the_quick_commands_import_nothing_heavy(arguments):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "firmware", *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert (run.returncode, "argparse" in imported) == (0, True)
    assert not imported & {"numpy", "cv2", "pydantic", "rich", "sqlite3"}


@pytest.mark.parametrize("arguments", [["odds", "2d6"], ["demo", "--fast", "--port", "0"]])
def test_a_closed_pipe_is_a_quiet_end(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "firmware", *arguments]
    run = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, text=True, timeout=60)
    os.close(writing)
    assert (run.returncode, "pipe" in run.stderr.lower(), "Traceback" in run.stderr) == (0, False, False)


def test_redirected_output_keeps_names_in_any_script():
    command = [sys.executable, "-m", "firmware", "settings", "table.players", "Ада, 美咲"]
    run = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert '["Ада", "美咲"]' in run.stdout.decode()
