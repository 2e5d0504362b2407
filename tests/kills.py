"""Kills a tower at random moments. Its real loop, table, roll log and JSON Lines output run in a child process.

Its reader invents dice, so that it spends most of its time writing.
"""

import json
import random
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

from firmware.app.assemble import assemble
from firmware.board.clock import Clock
from firmware.board.paths import Paths
from firmware.cameras import Camera
from firmware.outputs.json_lines import JsonLines
from firmware.records.log.reader import LogReader
from firmware.records.log.store import RollLog
from firmware.settings import Settings
from firmware.settings.options import Options
from tests.tables import TRAY, TrayReader, die
from vision.tracking import Frame


class EndlessDice(Camera, TrayReader):
    def frames(self):
        return (Frame(TRAY, number, photo=True) for number in count())

    def read(self, image, *hints):
        return [die(f"d12={random.choice([12, random.randint(1, 11)])}")]


def play(home):
    paths, dice = Paths(Path(home), Path(home)), EndlessDice()
    print("ready", flush=True)
    app = assemble(Settings(), paths, Options(json=True, fast=True), RollLog.open(paths), dice, dice, Clock())
    app.run([JsonLines(app.tower)])


def play_until_killed(home, seconds):
    """What the tower printed."""
    command = [sys.executable, "-c", "import sys, tests.kills as k; k.play(sys.argv[1])", home]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[1]) as tower:
        lines = [next(tower.stdout)]
        # Most kills come once it is rolling; the rest may come while it opens the log.
        while seconds > 0.01 and '"result"' not in lines[-1]:
            lines.append(next(tower.stdout))
        time.sleep(seconds)
        tower.kill()
        lines += tower.stdout.readlines()
    return [json.loads(line) for line in lines[1:] if line.endswith("\n")]


def kill_at_random(home, kills):
    """Returns how many results were announced, how many of them were lost, and how many ids were reused."""
    moments = random.Random(0)
    events = [event for _ in range(kills) for event in play_until_killed(home, moments.uniform(0, 0.06))]
    results = [event for event in events if event["event"] == "result"]
    with LogReader(Paths(home, home).log) as log:
        stored = {roll.id: roll.outcome for roll in log.rolls()}
    lost = sum(stored.get(result["roll"]) != result["outcome"] for result in results)
    return len(results), lost, len(results) - len({result["roll"] for result in results})
