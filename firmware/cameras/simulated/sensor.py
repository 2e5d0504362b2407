"""From the scene's light to a frame, with a real camera's faults."""

import cv2
import numpy as np

from firmware.cameras.simulated.rig import Rig
from vision.die import Image

GRAIN = 5
"""The sensor's noise spans this many grey levels."""
METERING_SECONDS = 0.4


class SimulatedSensor:
    def __init__(self, rig: Rig, rng: np.random.Generator) -> None:
        self.light = 1.0
        self.defocus = 0.0
        """Pixels."""
        self._rig, self._rng = rig, rng
        self._grain = rng.integers(GRAIN, size=(rig.size[1] + 64, rig.size[0], 3), dtype=np.uint8)
        self._gain = 1.0
        self._target: float | None = None

    def next_time(self, time: float) -> float:
        return time + int(self._rng.geometric(1 - self._rig.dropped)) / self._rig.fps

    def expose(self, image: Image, time: float) -> Image:
        if self._rig.auto_exposure:
            level = float(image[::24, ::24].mean()) * self.light + 1
            self._target = self._target or level
            wanted = min((self._target / level) ** 0.7, 2)
            self._gain += (wanted - self._gain) * min(1 / (METERING_SECONDS * self._rig.fps), 0.6)
        if self.defocus >= 1:
            image = cv2.blur(image, (int(self.defocus) + 1,) * 2)
        gain = self.light * self._gain * (1 + self._rig.pumping * np.sin(time * 5))
        row = self._rng.integers(64)
        lit = image if gain == 1 else cv2.LUT(image, cv2.convertScaleAbs(np.arange(256.0), alpha=gain))
        return cv2.add(lit, self._grain[row : row + len(image)])
