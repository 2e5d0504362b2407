"""What the screen costs: painting each state, the wait from a new view to its picture, and standing idle.

python -m tests.benchmarks.screen

It opens a real window on a desktop. Elsewhere SDL's dummy driver stands in, and showing the picture costs nothing.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from threading import Event
from unittest.mock import patch

from firmware.display import window
from firmware.display.monitors import DESKTOP, find_monitors
from firmware.display.painter import Moment, paint, pygame
from firmware.display.screen import Screen
from tests.firmware.display.states import BOOTH, PLAYERS, camera_frame, every_state, sitting

IDLE_SECONDS = 12
LARGEST = (1920, 1080)


def time_painting(size):
    surface, times = pygame.Surface(size), {}
    for name, view in every_state().items():
        start = time.process_time()
        paint(surface, view, Moment(frame=camera_frame()))
        times[name] = 1000 * (time.process_time() - start)
    slowest = max(times, key=times.get)
    print(f"first paint at {size[0]}x{size[1]}: median {median(times.values()):.1f} ms, ", end="")
    print(f"slowest {times[slowest]:.1f} ms ({slowest})")


def with_screen(settings, script):
    """Runs the screen on this thread as the tower does, while `script` plays on another."""
    with sitting(settings, clock={"monotonic": time.monotonic}) as table, ThreadPoolExecutor() as pool:
        screen, stopping = table.attach(lambda tower: Screen(tower, lambda: DESKTOP)), Event()
        screen.step()
        playing = pool.submit(script, table, screen)
        playing.add_done_callback(lambda _: stopping.set())
        screen.main(stopping)
        return playing.result()


def idle_share(table, screen):
    time.sleep(1)
    start = time.process_time()
    for _ in range(IDLE_SECONDS * 4):
        time.sleep(0.25)
        table.wait()
    return (time.process_time() - start) / IDLE_SECONDS


def wait_for_picture(table, screen):
    shown, waits, flip = Event(), [], pygame.display.flip
    with patch.object(pygame.display, "flip", lambda: (flip(), shown.set())):
        for name in ("success", "failure", "doubles", "effects") * 5:
            time.sleep(0.5)
            shown.clear()
            start = time.perf_counter()
            screen.show(every_state()[name])
            shown.wait()
            waits.append(time.perf_counter() - start)
    return median(waits)


def main():
    if find_monitors() != DESKTOP:
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    camera_frame()
    for size in ((480, 320), (800, 480), LARGEST):
        time_painting(size)
    with patch.multiple(window, _INVISIBLE_DRIVERS=(), _WINDOW=LARGEST):
        print(f"new result to picture at 1920x1080: median {1000 * with_screen(PLAYERS, wait_for_picture):.1f} ms")
        print(f"idle at 1920x1080: {with_screen(PLAYERS, idle_share):.1%} of a core")
        print(f"attract screen at 1920x1080: {with_screen(BOOTH, idle_share):.1%} of a core")


if __name__ == "__main__":
    main()
