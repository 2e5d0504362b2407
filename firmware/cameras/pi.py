"""The Pi's camera module. picamera2 runs in a process of its own, which is ended if it stops answering."""

import mmap
import os
import subprocess
import sys
from collections.abc import Generator
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

import numpy as np

from firmware.cameras.camera import Camera, CameraControls, CameraError
from firmware.picamera.messages import CAPTURE_SECONDS, Failure, Tuning
from vision.geometry.level import PRINTED_TOWER
from vision.tracking import Frame

LOCK_SECONDS = 45.0
"""Importing picamera2 from a cold card, listing the sensor's modes, metering and focusing."""
SHOT_SECONDS = CAPTURE_SECONDS + 2
EXIT_SECONDS = 1.0


class PiCamera(Camera):
    live = True
    level = PRINTED_TOWER

    def __init__(self, mains_hz: int = 50) -> None:
        self._mains_hz = mains_hz
        self.controls: CameraControls = CameraControls()

    def frames(self) -> Generator[Frame, None, None]:
        self.controls.applied = None
        with ExitStack() as stack:
            memory = os.memfd_create("dicetower-camera")
            stack.callback(os.close, memory)
            line = self._start(memory, stack)
            while True:
                tuning = self.controls.tuning
                self.controls.lock = lock = _ask(line, tuning, LOCK_SECONDS)
                self.controls.applied = tuning
                shared = np.frombuffer(mmap.mmap(memory, 0), np.uint8).reshape(lock.size[1], lock.size[0], 3)
                while self.controls.tuned:
                    shot = _ask(line, None, SHOT_SECONDS)
                    if shot.copied:
                        image = shared.copy()
                    yield Frame(image, shot.time)

    def _start(self, memory: int, stack: ExitStack) -> Connection:
        line, far_end = Pipe()
        with far_end:
            descriptors = (far_end.fileno(), memory)
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "firmware.picamera", *map(str, (*descriptors, self._mains_hz))],
                pass_fds=descriptors,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env={"LIBCAMERA_LOG_LEVELS": "*:ERROR", "OPENBLAS_NUM_THREADS": "1", **os.environ},
                start_new_session=True,  # Ctrl-C is for the tower, which then closes the line
            )
        stack.callback(_end, process)
        return stack.enter_context(line)


def _ask(line: Connection, question: Tuning | None, seconds: float) -> Any:
    try:
        with suppress(BrokenPipeError):  # its last words may still be waiting
            line.send(question)
        if not line.poll(seconds):
            raise CameraError("The camera has frozen. If this goes on, switch the tower off and on.")
        answer = line.recv()
    except (EOFError, ConnectionError):
        raise CameraError("The camera's driver crashed. If this goes on, switch the tower off and on.") from None
    if isinstance(answer, Failure):
        raise CameraError(answer.text)
    return answer


def _end(process: subprocess.Popen[bytes]) -> None:
    """A process stuck in the driver outlives even a kill, so no wait is endless."""
    for _ in range(2):
        with suppress(subprocess.TimeoutExpired):
            process.wait(EXIT_SECONDS)
        process.kill()
