"""Throwing first, the newer notation and Foundry, at the usual size and at ten times that. Times are CPU time.

The usual size is 4 players with 5 skills each, and 1,000 rolls in the log, of which 100 are Foundry's private ones.
"""

import os
import sqlite3
import tempfile
import time
from contextlib import ExitStack, closing
from functools import partial
from statistics import median

import pygame

from engine.rulebook import parse
from firmware.board.paths import Paths
from firmware.display.painter import Moment, paint
from firmware.table.commands import AddDetail, SetCheck, SetPlayer
from tests.benchmarks.commands import best_ms, dicetower
from tests.benchmarks.roll_log import fill
from tests.phones import Served
from tests.tables import Sitting

SKILLS = ("adept +{}", "+{}", "proficient -{}", "attack +{} for 1d8+3", "d11 tough +{}")
ORIGIN = {"Origin": "http://foundry.example"}


def settings(scale):
    players = [f"Player {number}" for number in range(4 * scale)]
    owners = "".join(f'"{name}" = ["die of {name}"]\n' for name in players)
    skills = "".join(
        f'skill{chr(97 + n % 26)}{chr(97 + n // 26)} = "{SKILLS[n % 5].format(1 + n // 5)}"\n' for n in range(5 * scale)
    )
    characters = "".join(f'[characters."{name}"]\n{skills}' for name in players)
    return f'version = 2\n[table]\ndifficulty_dice = ["red"]\n[owners]\n{owners}{characters}'


def notation(scale):
    pools = (f"{5 * scale}d10>=6f1", f"{6 * scale}d10>=8!>=9", f"{2 * scale}d6!kh{scale}", f"{2 * scale}d6min3")
    return (*pools, f"attack +5 vs 15 crit 19 for {2 * scale}d8+3")


def once_ms(action):
    return best_ms(action, times=1)


def commands(scale):
    yield "command: resolve auto", best_ms(partial(dicetower, "resolve", "auto", "d8=5", "d10=7"))
    yield "command: odds auto", best_ms(partial(dicetower, "odds", "auto"))
    for text in notation(scale):
        yield (
            f"Python: odds of {notation(1)[notation(scale).index(text)]}",
            once_ms(lambda text=text: parse(text).odds()),
        )


def at_the_table(web, scale):
    phone, surface = web.pair(), pygame.Surface((800, 480))
    throws = {
        "a d12": ["blue d12=7"],
        "two dice": ["red d8=5", "blue d10=4"],
        "a handful of d6": ["blue d6=3"] * 6 * scale,
    }
    for name, dice in throws.items():
        times = []
        for player in range(3):  # Each player's first roll, since nothing is cached for it yet.
            web.send(SetPlayer(f"Player {player}"))
            times.append(once_ms(partial(web.throw, *dice)))
        yield f"Python: {name}, to its result", median(times)
        yield f"screen: {name}", best_ms(partial(paint, surface, web.view, Moment()))
        yield f"web: the view of {name}", best_ms(partial(phone.get, "/api/view"))
    web.throw("blue d12=7")
    yield "Python: add a difficulty", once_ms(partial(web.send, AddDetail("d11 tough")))
    for usual, text in zip(notation(1), notation(scale), strict=True):
        yield f"Python: set {usual}", once_ms(partial(web.send, SetCheck(f"{text} # new")))
    web.send(SetCheck("auto"))
    yield "web: 50 changes, for Roll20", best_ms(partial(phone.get, "/api/changes?after=0"))


def foundry(web, scale):
    paired = web.client(**ORIGIN).post("/api/foundry/pair", json={"code": web.ask_for_code()}).json()
    module = web.client(Authorization=f"Bearer {paired['token']}", **ORIGIN)
    with closing(sqlite3.connect(Paths.find().log)) as database, database:
        database.execute("UPDATE rolls SET secret_of = ? WHERE id % 10 = 0", (paired["id"],))
    start = time.process_time()
    after = module.put("/api/foundry/request", json={"dice": {"d6": 2 * scale}, "secret": True}).json()["after"]
    asking = time.process_time() - start
    yield "web: Foundry's poll, ten a second", best_ms(partial(module.get, f"/api/foundry/secret?after={after}"))
    start = time.process_time()
    web.throw(*["d6=3"] * 2 * scale)
    roll = module.get(f"/api/foundry/secret?after={after}").json()["roll"]["roll"]
    module.post("/api/foundry/reveal", json={"rolls": [roll], "total": 9}).raise_for_status()
    yield "web: a Foundry roll, asked to revealed", 1000 * (asking + time.process_time() - start)


def measure(scale):
    with tempfile.TemporaryDirectory() as os.environ["DICETOWER_HOME"], ExitStack() as stack:
        fill(1000 * scale)
        with closing(sqlite3.connect(Paths.find().log)) as database, database:
            database.execute("INSERT OR IGNORE INTO changes SELECT id, id, status, NULL FROM rolls")
        start = time.process_time()
        table = stack.enter_context(closing(Sitting("auto", settings(scale), port=0)))
        times = {"Python: open the table": 1000 * (time.process_time() - start), **dict(commands(scale))}
        web = Served(table, stack)
        return times | dict(at_the_table(web, scale)) | dict(foundry(web, scale))


def main():
    usual, large = measure(1), measure(10)
    print(f"{'':<56}{'usual':>10}{'ten times':>12}")
    for name in usual:
        print(f"{name:<56}{usual[name]:>7.1f} ms{large[name]:>9.1f} ms")


if __name__ == "__main__":
    main()
