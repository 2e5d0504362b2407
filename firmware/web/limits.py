"""What the web server will put up with. docs/web-api.md states the same figures."""

from collections import OrderedDict
from collections.abc import Callable

BODY_BYTES = 16 * 1024
HEAD_BYTES = 16 * 1024
REQUEST_SECONDS = 10
"""To send a request's head, and as long again for its body."""
PHOTO_BYTES = 30_000_000
PHOTO_SECONDS = 40
"""For a photo to wait its turn and arrive."""
PHOTO_READING_SECONDS = 8
"""After that, for it to reach the table. By then the phone's page has given up on it."""
PHOTOS_AT_ONCE = 3
PHOTO_SIDE = 4096
"""A larger photo is shrunk to this before it is read."""
DEADLINE_SECONDS = 60
"""A write's deadline that is further off than this dates from before a restart."""
STALL_SECONDS = 30
"""A client that takes no data for this long is dropped."""

CONNECTIONS = 600
CONNECTIONS_PER_ADDRESS = 30
SPECTATORS = 400
PHONES = 32
STREAMS_PER_PHONE = 8

READS_PER_SECOND = 40
WRITES_PER_SECOND = 10
GUESSES_PER_SECOND = 1
BURST_SECONDS = 5
LOOPBACK_SHARE = 20
"""The tower's own computer counts as this many readers: OBS, bots and a reverse proxy all come from it."""

KEPT_EVENTS = 2000
HISTORY_PAGE = 200
WAITING_REPORTS = 16

_REMEMBERED_CALLERS = 4096


class Rate:
    """A token bucket for each caller."""

    def __init__(self, per_second: float, clock: Callable[[], float]) -> None:
        self._per_second = per_second
        self._clock = clock
        self._paid_until: OrderedDict[str, float] = OrderedDict()

    def allows(self, caller: str, cost: float = 1) -> bool:
        now = self._clock()
        paid_until = max(self._paid_until.get(caller, now), now) + cost / self._per_second
        if paid_until - now > BURST_SECONDS + 1e-6:
            return False
        self._paid_until[caller] = paid_until
        self._paid_until.move_to_end(caller)
        if len(self._paid_until) > _REMEMBERED_CALLERS:
            self._paid_until.popitem(last=False)
        return True
