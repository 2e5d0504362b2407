"""A strict stand-in for a Discord webhook, on a free loopback port. It refuses what Discord's reference forbids."""

import io
import json
import re
import time
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import pytest
from PIL import Image

TOKEN = "s3cret-Token_of-the-webhook"
PATH = f"/api/webhooks/1234/{TOKEN}"


def until(is_so, seconds=20):
    """For what happens on other threads. Gives the first true answer."""
    deadline = time.monotonic() + seconds
    while not (answer := is_so()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return answer


def check_limits(body, files):
    def within(text, most):
        assert 0 < len(text.encode("utf-16-le")) // 2 <= most, f"{len(text)} characters, of {most}"
        return len(text)

    assert set(body) <= {"content", "embeds", "attachments", "allowed_mentions"}
    assert body["allowed_mentions"] == {"parse": []}
    within(body["content"], 2000)
    assert len(body["embeds"]) <= 10
    assert sum(within(e["description"], 4096) + within(e["footer"]["text"], 2048) for e in body["embeds"]) <= 6000
    names = {f"files[{each['id']}]": each["filename"] for each in body["attachments"]}
    assert names == {field: name for field, (name, _) in files.items()}
    assert [e["image"]["url"] for e in body["embeds"] if "image" in e] == [f"attachment://{n}" for n in names.values()]
    for each in body["attachments"]:
        within(each["description"], 1024)


class Channel(ThreadingHTTPServer):
    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}{PATH}"
        self.messages, self.requests, self.offences = {}, [], []
        self.script = []
        """Answers to give first: a status and a body. "drop" or a bare status takes the message, and then fails."""
        self.path, self.threads = PATH, {"77": "open"}
        """A thread is open, archived or locked."""
        self.rate = (1000, 1.0)
        """So many requests in so many seconds."""
        self._used, self._resets = 0, 0.0
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def lines(self):
        return [message["content"] for message in list(self.messages.values())]

    def stop(self):
        self.shutdown()
        self.server_close()

    def answer(self, method, url, body, files):
        if (now := time.monotonic()) >= self._resets:
            self._used, self._resets = 0, now + self.rate[1]
        self._used += 1
        assert self._used <= self.rate[0], "over the rate limit"
        if self.script and isinstance(self.script[0], tuple):
            status, answer = self.script.pop(0)
            if status == 429:
                self._used, self._resets = self.rate[0], now + answer["retry_after"]
            return status, answer
        if not url.path.startswith(self.path):
            return 404, {"code": 10015, "message": "Unknown Webhook"}
        if method == "GET":
            return 200, {"id": "1234", "type": 1, "token": TOKEN}
        check_limits(body, files)
        for thread in parse_qs(url.query).get("thread_id", ()):
            if thread not in self.threads:
                return 400, {"code": 10003, "message": "Unknown Channel"}
            if self.threads[thread] == "locked" or (self.threads[thread], method) == ("archived", "PATCH"):
                return 400, {"code": 50083, "message": "Thread is archived"}
            self.threads[thread] = "open"
        if method == "POST":
            assert (url.path, parse_qs(url.query)["wait"]) == (self.path, ["true"])
            key = str(1000 + len(self.requests))
        elif (key := url.path.removeprefix(f"{self.path}/messages/")) not in self.messages:
            return 404, {"code": 10008, "message": "Unknown Message"}
        pictures = [Image.open(io.BytesIO(content)) for _, content in files.values()]
        self.messages[key] = body | {"pictures": pictures, "query": parse_qs(url.query)}
        failure = self.script.pop(0) if self.script else None
        return (failure, "<html>") if isinstance(failure, int) else failure or (200, {"id": key})

    def rate_headers(self):
        left = f"{max(0, self._resets - time.monotonic()) + 0.001:.3f}"
        return {"X-RateLimit-Remaining": max(0, self.rate[0] - self._used), "X-RateLimit-Reset-After": left}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        channel = self.server
        try:
            assert re.fullmatch(r"DiscordBot \(\S+, \S+\)", self.headers["User-Agent"])
            answer = channel.answer(self.command, urlsplit(self.path), *self._read())
        except (AssertionError, KeyError) as offence:
            channel.offences.append(repr(offence))
            answer = 400, {"code": 50035, "message": "Invalid Form Body"}
        channel.requests.append(self.command)
        if answer != "drop":
            self.send_response(answer[0])
            content = json.dumps(answer[1]).encode()
            for name, value in {
                "Content-Length": len(content),
                **((answer[0] != 429 and channel.rate_headers()) or {}),
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_PATCH = do_GET

    def _read(self):
        raw, kind = self.rfile.read(int(self.headers["Content-Length"] or 0)), self.headers["Content-Type"]
        if not raw or kind == "application/json":
            return json.loads(raw or "{}"), {}
        form = BytesParser(policy=HTTP).parsebytes(f"Content-Type: {kind}\r\n\r\n".encode() + raw)
        parts = {
            part.get_param("name", header="content-disposition"): (part.get_filename(), part.get_payload(decode=True))
            for part in form.iter_parts()
        }
        return json.loads(parts.pop("payload_json")[1]), parts

    def log_message(self, *_):
        pass


@pytest.fixture
def channel():
    yield (standing_in := Channel())
    standing_in.stop()
    assert standing_in.offences == []
