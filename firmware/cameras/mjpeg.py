"""Motion JPEG over HTTP: pictures one after another, between boundary lines."""

from collections.abc import Callable, Generator, Iterable, Iterator
from threading import Condition, Event, Thread

from firmware.cameras.camera import CameraError

MAX_PART_MEGABYTES = 16
_JPEG_START = b"\xff\xd8"


def jpegs_in(chunks: Iterable[bytes], boundary: str) -> Iterator[bytes]:
    """Apps disagree on the parts' headers and on the boundary's dashes, so neither is relied on."""
    mark, held = b"--" + boundary.encode(), bytearray()
    for chunk in chunks:
        searched = max(len(held) - len(mark), 0)
        held += chunk
        while (end := held.find(mark, searched)) >= 0:
            if (start := held.find(_JPEG_START, 0, end)) >= 0:
                yield bytes(held[start:end])
            del held[: end + len(mark)]
            searched = 0
        if len(held) > MAX_PART_MEGABYTES * 10**6:
            raise CameraError(f"The stream's pictures are past the limit of {MAX_PART_MEGABYTES} MB each.")


def newest(jpegs: Iterator[bytes], clock: Callable[[], float]) -> Generator[tuple[bytes, float], None, None]:
    """Drains `jpegs` on a thread of its own, and gives the latest with the time that it came."""
    waiting: list[tuple[bytes, float]] = []
    errors: list[Exception] = []
    changed, over = Condition(), Event()

    def drain() -> None:
        try:
            for jpeg in jpegs:
                if over.is_set():
                    break
                with changed:
                    waiting[:] = [(jpeg, clock())]
                    changed.notify()
        except Exception as error:
            errors.append(error)
        with changed:
            over.set()
            changed.notify()

    Thread(target=drain, name="stream", daemon=True).start()
    try:
        while True:
            with changed:
                changed.wait_for(lambda: waiting or over.is_set())
                if not waiting:
                    break
                latest = waiting.pop()
            yield latest
    finally:
        over.set()
    if errors:
        raise errors[0]
