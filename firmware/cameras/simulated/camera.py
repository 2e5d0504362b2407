"""A simulated camera over a tray where someone throws whatever is asked of them."""

from collections.abc import Callable, Generator, Sequence
from typing import TypeAlias

from firmware.cameras.camera import Camera
from firmware.cameras.simulated.pieces import Toss
from firmware.cameras.simulated.play import MOST_DICE, Act, Play
from vision.geometry.level import PRINTED_TOWER
from vision.tracking import Frame

Player: TypeAlias = Callable[[], Sequence[Toss] | None]
"""Says what to throw next: nothing to wait a moment, None to stop. Only a handful is thrown at a time."""
ADMIRING = 1.4
PAUSE = 0.3


class SimulatedCamera(Camera):
    level = PRINTED_TOWER

    def __init__(self, player: Player, seed: int = 0) -> None:
        self._player = player
        self._seed = seed

    def frames(self) -> Generator[Frame, None, None]:
        play = Play(self._seed)
        yield from play.film(self._session(play))

    def _session(self, play: Play) -> Act:
        yield from play.wait(PAUSE)
        while (tosses := self._player()) is not None:
            if tosses and play.lying:
                yield from play.clear()
            yield from play.wait(PAUSE)
            if tosses:
                yield from play.throw(*tosses[:MOST_DICE], apart=0.05)
                yield from play.wait(ADMIRING)
