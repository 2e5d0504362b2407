"""Simulated towers, and a broker for them inside this process.

They have no camera: faces are drawn at random, and go through the real game, roll log and outbox, marked as simulated.
"""

import random
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from threading import Event, Thread

import numpy as np

from engine.kinds import Colour
from engine.sorting import next_turn
from firmware.board.clock import Clock
from firmware.records.log.calendar import Calendar
from firmware.records.log.outbox import Outbox
from firmware.records.log.store import RollLog
from firmware.remote.courier import Courier
from firmware.remote.mqtt.connection import Connect, Listener
from firmware.remote.mqtt.identity import new_id
from firmware.remote.mqtt.service import Mqtt
from firmware.settings import Settings
from firmware.table.commands import SetCheck, SetPlayer
from firmware.table.context import Context
from firmware.table.game import Game
from firmware.table.names import Names
from firmware.table.state import State
from vision.die import Box, Die
from vision.taught import Gallery
from vision.tracking import Throw

CHECKS = ("d11 easy", "d11 average", "d11 average", "d11 challenging", "d11 tough +1", "d8 vs d10", "2d6+3")
PLAYERS = 3
PAUSE_SECONDS = (2.0, 7.0)
_NO_PICTURE = np.zeros((2, 2, 3), np.uint8)


class SimulatedTower:
    def __init__(self, number: int, connect: Connect, seed: int | None = None) -> None:
        self.id, self._number, self._random = new_id(), number, random.Random(seed)
        self._log, clock, settings = RollLog.in_memory(), Clock(), Settings()
        calendar, no_taught_dice = Calendar(self._log, clock), Gallery(Path(self.id))
        context = Context(settings, Names(settings), self._log, calendar, clock, no_taught_dice, simulated=True)
        self._game = Game(context, State(settings.rulebook.parse(CHECKS[0])))
        outbox = Outbox(None, self.id, self._log.reader, simulated=True)
        self._courier = Courier("MQTT", outbox, lambda courier: Mqtt(connect, courier, self.id, f"Tower {number}"), id)

    def roll(self, on_settled: Callable[[int], object] = id) -> None:
        """One whole check. `on_settled` gets its id, just before it is stored."""
        game, pick = self._game, self._random.choice
        game.obey(SetPlayer(f"Player {(self._number - 1) * PLAYERS + pick(range(PLAYERS)) + 1}"))
        game.obey(SetCheck(pick(CHECKS)))
        while not game.record:
            coming = game.state.coming
            kinds = [slot.kind for slot in next_turn(coming.needed, coming.in_turn)]
            dice = tuple(Die(kind, pick(kind.faces), 1.0, Colour.WHITE, Box(0, 0, 2, 2)) for kind in kinds)
            game.take(Throw(0, 0, dice, _NO_PICTURE))
        game.start_afresh(game.state.afresh())
        game.events.clear()
        game.ledger.keep_only(())
        on_settled(game.ledger.recent[0].id)
        self._log.commit()
        self._courier.wake()

    def close(self) -> None:
        self._courier.stop()
        self._log.close()


class LocalBroker:
    """Hands each message straight to its listeners. It knows just the topics that towers and a board ask for."""

    trouble: str | None = None

    def __init__(self) -> None:
        self._listeners: dict[str, Listener] = {}

    def connect(self, listener: Listener) -> "LocalBroker":
        self._listeners[listener.topic] = listener
        return self

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        for listener in filter(None, map(self._listeners.get, (topic, "+/+"))):
            listener.on_message(topic, payload, False)

    def send(self, topic: str, payload: bytes) -> Future[bool]:
        self.publish(topic, payload)
        answer: Future[bool] = Future()
        answer.set_result(True)
        return answer

    def close(self) -> None:
        pass


class Crowd:
    """So many towers, each rolling every few seconds until it is closed."""

    def __init__(self, count: int, connect: Connect) -> None:
        self._towers = [SimulatedTower(number, connect) for number in range(1, count + 1)]
        self._stopping = Event()
        self._thread = Thread(target=self._play, name="crowd", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()
        for tower in self._towers:
            tower.close()

    def _play(self) -> None:
        due = {tower: time.monotonic() + random.random() for tower in self._towers}
        while not self._stopping.wait(due[tower := min(due, key=due.__getitem__)] - time.monotonic()):
            tower.roll()
            due[tower] = time.monotonic() + random.uniform(*PAUSE_SECONDS)
