"""What a crowd on loopback adds to the time from a die's rest to its result on the display.

The whole tower runs at 30 frames a second on one filmed throw, over and over. A second process brings the crowd for
every other pair of throws, so that a busy machine slows both halves alike.
"""

import asyncio
import multiprocessing
import os
import socket
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pygame

from firmware.app.assemble import assemble
from firmware.board.clock import Clock
from firmware.board.paths import Paths
from firmware.cameras import Camera
from firmware.cameras.reading import open_reader
from firmware.display.painter import paint
from firmware.outputs.output import Output
from firmware.records.log.store import RollLog
from firmware.settings import Settings
from firmware.settings.options import Options
from firmware.table.events import Noticed
from firmware.web.output import Web
from tests.cameras import Script

LIVE, STALLED = 160, 40
ROUNDS, THROWS_IN_TURN = 3, 2
ALLOWED = 0.1
FRAME_SECONDS = 1 / 30


class Display(Output):
    """Paints as the attached screen does, and notes when each result was ready to show."""

    def __init__(self, tower):
        super().__init__(tower)
        self.surface = pygame.Surface((800, 480))
        self.shown = {}

    def show(self, view):
        paint(self.surface, view)
        if view.result:
            self.shown.setdefault(view.result.roll, (time.perf_counter(), time.process_time()))


class Film(Camera):
    """A camera that paces itself, and changes the audience while the tray is empty."""

    def __init__(self):
        script = Script(seed=1).throw("red d12=7", then=0.8).clear(then=0.5)
        self.reel = list(script.frames())
        self.rest = script.landings[0].frame
        self.rests = []
        self.set_audience = None

    def frames(self):
        count = 0
        for crowded in (False, True) * ROUNDS:
            self.set_audience(crowded)
            for _ in range(THROWS_IN_TURN):
                start = time.perf_counter()
                for place, frame in enumerate(self.reel):
                    time.sleep(max(0, start + place * FRAME_SECONDS - time.perf_counter()))
                    if place == self.rest:
                        self.rests.append((crowded, (time.perf_counter(), time.process_time())))
                    yield replace(frame, time=(count := count + 1) * FRAME_SECONDS)
        self.set_audience(False)


def crowd(port, orders):
    """On True it connects. On False it leaves, and reports how many results each live spectator had."""

    async def connect(stalled):
        connection = socket.socket()
        if stalled:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        connection.connect(("127.0.0.1", port))
        connection.sendall(b"GET /api/events HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        connection.recv(1)
        return connection if stalled else await asyncio.open_connection(sock=connection)

    async def watch(reader, results, place):
        while line := await reader.readline():
            results[place] += line == b"event: result\n"

    async def attend():
        while await asyncio.to_thread(orders.recv):
            stalled = [await connect(True) for _ in range(STALLED)]
            orders.send("stalled")
            await asyncio.to_thread(orders.recv)
            live, results = [await connect(False) for _ in range(LIVE)], [0] * LIVE
            watching = [asyncio.create_task(watch(reader, results, place)) for place, (reader, _) in enumerate(live)]
            orders.send("seated")
            await asyncio.to_thread(orders.recv)
            for each in (*stalled, *(writer for _, writer in live)):
                each.close()
            await asyncio.gather(*watching)
            orders.send(results)

    asyncio.run(attend())


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["DICETOWER_HOME"] = home
        paths, film, heard, present = Paths.find(), Film(), [], False
        reader = open_reader(paths)
        with closing(RollLog.open(paths, 10)) as log:
            app = assemble(Settings(), paths, Options("d11", fast=True, port=0), log, film, reader, Clock())
            web, display = Web(app.tower), Display(app.tower)
            orders, far_end = multiprocessing.Pipe()
            multiprocessing.get_context("spawn").Process(target=crowd, args=(web.port, far_end), daemon=True).start()

            def ask(order):
                orders.send(order)
                return orders.recv()

            def set_audience(crowded):
                nonlocal present
                if crowded:
                    ask(True)
                    # A megabyte that they never read fills every buffer on the way to the stalled ones.
                    for _ in range(100):
                        web.handle(Noticed("x" * 10_000, False))
                    time.sleep(0.5)
                    ask(True)
                elif present:
                    heard.extend(ask(False))
                present = crowded
                time.sleep(0.3)

            film.set_audience = set_audience
            socket.create_connection(("127.0.0.1", web.port)).close()
            time.sleep(2)  # the server's imports
            app.run([display, web])
    report(film.rests, list(display.shown.values()), heard)


def report(rests, shown, heard):
    if len(shown) != len(rests):
        sys.exit(f"{len(rests)} throws gave {len(shown)} results")
    crowded, starts = map(np.array, zip(*rests, strict=True))
    spans = (np.array(shown) - starts) * 1000
    (alone, alone_work), (watched, watched_work) = np.median(spans[~crowded], 0), np.median(spans[crowded], 0)
    print(f"rest to display, median of {crowded.sum()}, and the CPU time of all the tower's threads in that span")
    print(f"nobody watching: {alone:.1f} ms, CPU {alone_work:.1f} ms")
    print(f"{LIVE} live, {STALLED} stalled: {watched:.1f} ms ({watched / alone - 1:+.1%}), CPU {watched_work:.1f} ms")
    print(f"results that reached live spectators: {sum(heard)} of {len(heard) * THROWS_IN_TURN}")
    if watched > alone * (1 + ALLOWED) or set(heard) != {THROWS_IN_TURN}:
        sys.exit("the crowd slows the display, or misses results")


if __name__ == "__main__":
    main()
