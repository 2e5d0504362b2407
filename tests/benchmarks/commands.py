"""The quick commands from a cold start, and the slowest odds that the limits allow. Times are CPU time."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial

COMMANDS = [
    ["--help"],
    ["resolve", "d11 average", "12", "12", "7"],
    ["resolve", "d11", *["12"] * 499, "7"],
    ["resolve", "100d6!", *["6"] * 400, *["1"] * 100],
    ["resolve", "attack +5 adv vs 15; 2d6ro1+3", "4", "17", "1", "2", "6"],
    ["resolve", "100x d20", *["7"] * 100],
    ["odds", "d8 vs d10"],
    ["odds", "savage d8 +1"],
    ["odds", "100d100ro<50 vs 6000"],
    ["odds", "{30d100,30d100,30d100}kh2"],
    ["odds", "4d6kh3"],
    ["odds", "100d20"],
    ["odds", "100d100"],
    ["odds", "100d20!"],
    ["odds", "20d4!+20d6!+15d8!+15d10!+10d12!+10d20!+5d100"],
    ["odds", "100d20kh99"],
    ["odds", "100d100kh25"],
    ["odds", "50d100kh49"],
]


def dicetower(*arguments):
    return subprocess.run([sys.executable, "-m", "firmware", *arguments], capture_output=True)


def best_ms(action, times=3):
    """CPU time, with that of child processes."""

    def spent():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def once():
        start = spent()
        action()
        return spent() - start

    return 1000 * min(once() for _ in range(times))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["DICETOWER_HOME"]:
        dicetower("settings")
        for command in COMMANDS:
            note = "  (refused)" if dicetower(*command).returncode else ""
            print(f"{best_ms(partial(dicetower, *command)):6.0f} ms  {' '.join(command):.60}{note}")
