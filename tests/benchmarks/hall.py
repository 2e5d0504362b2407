"""200 towers at a roll a second each, with the broker and then the board killed on the way.

python -m tests.benchmarks.hall [TOWERS [SECONDS]]

A roll's delay runs from just before its tower stores it until the board's event stream gives it to a page.
Each tower is simulated, with a real roll log in memory, outbox and connection. It needs a core to itself.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread

import httpx
import numpy as np

from firmware.hall.simulated import SimulatedTower
from firmware.remote.mqtt.connection import BrokerConnection
from firmware.settings.addresses import broker_of
from tests.broker import Mosquitto, free_port

TOWERS_TO_A_PROCESS = 50
DOWN_SECONDS, RECOVERY_SECONDS, GOAL_MS = 2, 5, 250


def play(url, numbers, count, seconds, line):
    towers = [SimulatedTower(number + 1, partial(BrokerConnection, broker_of(url)), number) for number in numbers]
    start, made = line.recv(), {}
    for second in range(seconds):
        for number, tower in zip(numbers, towers, strict=True):
            time.sleep(max(0, start + second + number / count - time.monotonic()))
            tower.roll(lambda roll, tower=tower: made.update({(tower.id, roll): time.monotonic()}))
    line.send(made)
    line.recv()  # they stay, to answer the board


def watch(url, seen):
    while True:
        with suppress(httpx.HTTPError), httpx.stream("GET", f"{url}/api/events", trust_env=False, verify=False) as page:
            for line in page.iter_lines():
                for tower, card in json.loads(line[6:])["towers"].items() if line.startswith("data: ") else ():
                    if card["roll"]:
                        seen.setdefault((tower, card["roll"]["id"]), time.monotonic())
        time.sleep(0.1)


def wait_for(client, is_so, seconds):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.HTTPError):
            if is_so(client.get("/api/hall").json()):
                return
        time.sleep(0.2)
    print(f"Gave up waiting for the board after {seconds} s", flush=True)


def run(count, seconds, folder):
    broker, port, seen = Mosquitto(folder).start(), free_port(), {}
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, verify=False)
    command = [sys.executable, "-m", "firmware", "hall", "--broker", broker.url, "--port", str(port)]
    start_board = partial(
        subprocess.Popen, command, stdout=subprocess.DEVNULL, env=os.environ | {"DICETOWER_HOME": folder}
    )
    board, lines = start_board(), []
    try:
        for first in range(0, count, TOWERS_TO_A_PROCESS):
            ours, theirs = multiprocessing.Pipe()
            numbers = range(first, min(first + TOWERS_TO_A_PROCESS, count))
            arguments = (broker.url, numbers, count, seconds, theirs)
            multiprocessing.get_context("fork").Process(target=play, args=arguments, daemon=True).start()
            theirs.close()
            lines.append(ours)
        Thread(target=watch, args=(f"http://127.0.0.1:{port}", seen), daemon=True).start()
        wait_for(client, lambda hall: len(hall["towers"]) == count, 60)
        start, outages = time.monotonic() + 0.5, {}
        for line in lines:
            line.send(start)
        time.sleep(seconds * 0.2)
        killed = time.monotonic()
        broker.kill(), time.sleep(DOWN_SECONDS), broker.start()
        outages["broker"] = (killed, time.monotonic())
        time.sleep(seconds * 0.3)
        killed = time.monotonic()
        board.kill(), board.wait(), time.sleep(DOWN_SECONDS)
        board = start_board()
        wait_for(client, bool, 60)
        outages["board"] = (killed, time.monotonic())
        made = {key: moment for line in lines for key, moment in line.recv().items()}
        wait_for(client, lambda hall: hall["day"]["rolls"] >= len(made), 60)
        kept = Counter(
            (each["tower_id"], each["id"]) for each in map(json.loads, client.get("/rolls.jsonl").iter_lines())
        )
        return made, seen, kept, client.get("/api/hall").json()["day"]["rolls"], outages
    finally:
        board.kill(), broker.kill()


def main():
    count, seconds = (*map(int, sys.argv[1:]), *(200, 40)[len(sys.argv) - 1 :])
    with tempfile.TemporaryDirectory() as folder:
        made, seen, kept, counted, outages = run(count, seconds, Path(folder))
    lost, doubled = len(made.keys() - kept.keys()), kept.total() - len(made.keys() & kept.keys())
    print(f"{count} towers, {len(made):,} rolls: {lost} lost, {doubled} doubled, {counted:,} in the day's count")
    delays = {key: 1000 * (seen.get(key, np.inf) - moment) for key, moment in made.items()}
    upsets = {name: (killed - GOAL_MS / 1000, back + RECOVERY_SECONDS) for name, (killed, back) in outages.items()}
    calm = [delays[key] for key, moment in made.items() if not any(a <= moment <= b for a, b in upsets.values())]
    middle, most, worst = np.percentile(calm, [50, 99, 100], method="higher")
    print(f"{len(calm):,} outside the outages: median {middle:.0f} ms, 99% {most:.0f} ms, worst {worst:.0f} ms")
    for name, (first, last) in upsets.items():
        late = [moment for key, moment in made.items() if first <= moment <= last and delays[key] > GOAL_MS]
        print(f"The last late roll was made {max(0, max(late) - outages[name][1]):.1f} s after the {name} was back")
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    sys.exit(int(bool(lost or doubled or counted != len(made) or worst > GOAL_MS)))


if __name__ == "__main__":
    main()
