"""A real table behind the real web server, on a free loopback port.

web = served("d11 average")
phone = web.pair()
web.throw("d12=12")
phone.post("/api/faces", json={"values": [7]})
assert web.spectator.get("/api/view").json()["result"]["number"] == 7
"""

import json
from contextlib import ExitStack, contextmanager
from threading import Event, RLock, Thread

import httpx
import pytest

from firmware.web.output import Web
from vision.tracking import Frame

CHROMIUM = "/usr/bin/chromium"
PHONE = {"viewport": {"width": 375, "height": 720}, "has_touch": True, "is_mobile": True}


class Listener:
    """An open event stream."""

    def __init__(self, response):
        self.response = response
        self.heard = []
        self.last_id = None
        self._lines = response.iter_lines()

    def __iter__(self):
        fields = {}
        for line in self._lines:
            if line:
                name, _, value = line.partition(": ")
                fields[name] = value
            elif "event" in fields:
                self.last_id = fields.get("id", self.last_id)
                self.heard.append((fields["event"], json.loads(fields["data"])))
                fields = {}
                yield self.heard[-1]

    def until(self, wanted, **fields):
        return next(data for name, data in self if name == wanted and fields.items() <= data.items())

    def all(self, wanted):
        return [data for name, data in self.heard if name == wanted]


class Served:
    """The sitting's methods, made safe beside the thread that answers the phones' commands."""

    def __init__(self, sitting, stack):
        self.sitting, self._stack, self.lock = sitting, stack, RLock()
        self.output = sitting.attach(Web)
        self.url = f"http://127.0.0.1:{self.output.port}"
        self.spectator = self.client()
        done = Event()

        def answer():
            while not done.wait(0.003):
                self.wait()

        thread = Thread(target=answer)
        thread.start()
        stack.callback(thread.join)
        stack.callback(done.set)

    def __getattr__(self, name):
        found = getattr(self.sitting, name)
        if not callable(found):
            return found

        def locked(*arguments, **options):
            with self.lock:
                result = found(*arguments, **options)
            return self if result is self.sitting else result  # so that chained calls are locked too

        return locked

    def see(self, image, photo=False):
        with self.lock:
            self.loop.see(Frame(image, self.sitting.now, photo=photo))

    def client(self, **headers):
        client = httpx.Client(base_url=self.url, headers=headers, timeout=30, trust_env=False, verify=False)
        return self._stack.enter_context(client)

    def ask_for_code(self, player=None):
        self.press("Menu", *(("Pair a player's phone", player) if player else ("Pair a phone",)))
        return self.wait().view.code.url.partition("#pair=")[2]

    def pair(self, name="Phone", player=None):
        paired = self.spectator.post("/api/pair", json={"code": self.ask_for_code(player), "name": name}).json()
        self.wait(1)
        phone = self.client(Authorization=f"Bearer {paired['token']}")
        phone.id = paired["id"]
        return phone

    @contextmanager
    def listening(self, client=None, **headers):
        with (client or self.spectator).stream("GET", "/api/events", headers=headers) as response:
            listener = Listener(response.raise_for_status())
            listener.until("view")
            yield listener


@pytest.fixture
def served(tables):
    """Takes what `tables` takes. Starting another is a restart on the same data."""
    with ExitStack() as stack:

        def start(*arguments, port=0, **options):
            stack.close()
            return Served(tables(*arguments, port=port, **options), stack)

        yield start
