"""Times the reports, exports and backup on a small roll log and on one of 100,000 rolls."""

import contextlib
import os
import random
import tempfile
import time
from pathlib import Path

from engine.kinds import Colour
from engine.rulebook import parse
from firmware import cli
from firmware.board.paths import Paths
from firmware.records.log.records import RolledDie
from firmware.records.log.store import RollLog
from tests.logs import record

PLAYERS = ("Ada", "Bo", "Cy", "Di", "Ed")


def fill_with_play(rolls):
    """One very long evening, which is the slowest case."""
    rng, checks = random.Random(0), [parse(text) for text in ("d11", "d8 vs d10", "2d6+3")]
    chances = [check.chance and float(check.chance) for check in checks]
    with contextlib.closing(RollLog.open(Paths.find())) as log:
        for roll in range(rolls):
            check, faces, dice = checks[roll % 3], {}, []
            while needed := check.needs(faces):
                faces[needed[0].key] = value = rng.choice(needed[0].kind.faces)
                dice.append(RolledDie(needed[0].kind, value, colour=rng.choice([Colour.RED, Colour.BLUE])))
            record(log, check, tuple(dice), rng.choice(PLAYERS), chances[roll % 3])
            if roll % 10_000 == 0:
                log.commit()


def cpu_seconds(words):
    with Path(os.devnull).open("w") as nowhere, contextlib.redirect_stdout(nowhere):
        start = time.process_time()
        assert cli.main(words.split()) == 0
        return time.process_time() - start


def main():
    commands = ["fairness", "history --summary", "history --export e.html", "history --player Ada --last 100"]
    commands += ["history --export a.csv", "history --export a.jsonl", "backup b.zip", "restore b.zip"]
    times = []
    for rolls in (200, 100_000):
        with tempfile.TemporaryDirectory() as home, contextlib.chdir(home):
            os.environ["DICETOWER_HOME"] = home
            fill_with_play(rolls)
            times.append([cpu_seconds(words) for words in commands])
    print("| CPU seconds | 200 rolls | 100,000 rolls |")
    for words, small, large in zip(commands, *times, strict=True):
        print(f"| {words} | {small:.2f} | {large:.2f} |")


if __name__ == "__main__":
    main()
