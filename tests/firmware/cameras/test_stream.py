"""Streams from a server of the test's own, on a free loopback port."""

import base64
import zipfile
from contextlib import ExitStack, closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from threading import Event, Thread

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware.app.feed import LiveFeed
from firmware.board.clock import Clock
from firmware.cameras import CameraError, open_camera
from firmware.cameras.mjpeg import jpegs_in
from firmware.cameras.stream import StreamCamera

MJPEG = "multipart/x-mixed-replace; boundary=--edge"


def grey(level):
    return np.full((48, 64, 3), level, np.uint8)


def part(level):
    return b"Content-Type: image/jpeg\r\n\r\n" + cv2.imencode(".jpg", grey(level))[1].tobytes() + b"\r\n--edge\r\n"


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(body, kind=MJPEG, status=200, login=None, length=None):
            class App(BaseHTTPRequestHandler):
                def do_GET(self):
                    known = not login or self.headers["Authorization"] == f"Basic {base64.b64encode(login).decode()}"
                    self.send_response(status if known else 401)
                    self.send_header("Content-Type", kind)
                    if length:
                        self.send_header("Content-Length", length)
                    self.end_headers()
                    with suppress(OSError):
                        for chunk in body():
                            self.wfile.write(chunk)

                def log_message(self, *arguments):
                    pass

            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), App))
            Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return f"127.0.0.1:{server.server_port}"

        yield start


def test_a_slow_reader_gets_the_newest_picture_and_no_backlog(serve):
    first_taken, all_arrived, ticks = Event(), Event(), count(1)

    def body():
        yield part(0)
        first_taken.wait(20)
        yield from map(part, range(1, 201))

    def clock():
        if (tick := next(ticks)) == 201:
            all_arrived.set()
        return tick

    frames = StreamCamera(f"http://{serve(body)}/video", clock).frames()
    assert next(frames).image.mean() == 0
    first_taken.set()
    assert all_arrived.wait(20) and next(frames).image.mean() == 200
    with pytest.raises(CameraError, match="stopped sending"):
        next(frames)


def test_a_stream_that_drops_is_opened_again_as_after_a_gap(serve, monkeypatch):
    monkeypatch.setattr("firmware.app.feed.RETRY_SECONDS", (0.1,))
    levels = count(10, 10)
    camera = open_camera(f"http://{serve(lambda: [part(next(levels))])}/video", pytest.fail)
    with closing(LiveFeed(camera, Clock(), must_work=False)) as feed:
        seen = (frame.image.mean() for _ in range(2000) if (frame := feed.poll()))
        assert next(seen) < next(seen)


@pytest.mark.parametrize("password", ["p@ss/w#rd", "p%40ss%2Fw%23rd"])
def test_a_password_is_sent_however_it_is_typed(serve, password):
    host = serve(lambda: [part(90)], login=b"ada:p@ss/w#rd")
    assert next(open_camera(f" HTTP://ada:{password}@{host}/video ", pytest.fail).frames()).image.mean() == 90


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"login": b"ada:other"}, "right login"),
        ({"status": 404}, "answered 404"),
        ({"kind": "text/html"}, "ends in /video"),
        ({"kind": "video/mp2t"}, "gives no video"),
    ],
)
def test_a_failure_names_its_cause_and_never_the_password(serve, cli, answer, cause):
    host = serve(lambda: [b"hello"], **answer)
    run = cli("calibrate", "--camera", f"http://ada:hunter2@{host}/video?key=hunter2")
    assert (run.status, cause in run.err, host in run.err, "hunter2" in run.err + run.out) == (1, True, True, False)


@pytest.mark.parametrize("address", ["http://ada:hunter2@", "rtsp://ada:hunter2@host:port", "rtps://ada:hunter2@host"])
def test_a_mistyped_address_is_not_repeated(address):
    with pytest.raises(CameraError, match="rtsp://HOST") as error:
        open_camera(address, pytest.fail)
    assert "hunter2" not in str(error.value)


def test_a_password_in_the_settings_is_neither_printed_nor_backed_up(cli, tmp_path):
    said = cli("settings", "camera.source", "rtsp://ada:hunter2@127.0.0.1:8554/live").out + cli("settings").out
    assert "127.0.0.1:8554" in said and "hunter2" not in said
    assert cli("backup", tmp_path / "b.zip").status == 0
    with zipfile.ZipFile(tmp_path / "b.zip") as backup:
        assert not any(b"hunter2" in backup.read(name) for name in backup.namelist())


def video(path, codec):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 25, (64, 48))
    for level in range(100):
        writer.write(grey(level))
    writer.release()
    return path.read_bytes()


def test_other_video_is_dropped_once_it_lags(serve, tmp_path):
    content = video(tmp_path / "a.ts", "mp4v")
    address = f"http://{serve(lambda: [content], 'video/mp2t')}/live"
    for step, cause in ((1 / 25, "stopped sending"), (2 / 25, "fell behind")):
        with pytest.raises(CameraError, match=cause):
            list(StreamCamera(address, count(0, step).__next__).frames())


def test_a_recording_is_refused_since_each_reconnection_would_count_it_again(serve, tmp_path):
    content = video(tmp_path / "a.avi", "MJPG")
    with pytest.raises(CameraError, match="is a recording"):
        next(StreamCamera(f"http://{serve(lambda: [content], 'video/avi', length=len(content))}/a.avi").frames())


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(1, 2000))
def test_pictures_are_found_wherever_the_network_cuts_them(size):
    sent = b"--edge\r\n" + part(1) + part(2) + part(3)
    found = jpegs_in((sent[at : at + size] for at in range(0, len(sent), size)), "edge")
    assert [cv2.imdecode(np.frombuffer(jpeg, np.uint8), 1).mean() for jpeg in found] == [1, 2, 3]
