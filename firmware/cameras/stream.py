"""A camera on the network, such as a phone's webcam app. Its address may hold a password, so no message repeats it."""

import math
import re
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing

import cv2
import httpx

from firmware.cameras.camera import Camera, CameraError
from firmware.cameras.mjpeg import jpegs_in, newest
from firmware.cameras.video import MAX_MEGAPIXELS, quieten_opencv
from firmware.settings.addresses import stream_of
from vision.photos import PhotoError, decode_photo
from vision.tracking import Frame

TIMEOUT_SECONDS = 4.0
MAX_LAG_SECONDS = 2.0
MAX_BAD_FRAMES = 30
_WHICH_ADDRESS = "Give the address of the app's video, which often ends in /video."


class StreamCamera(Camera):
    live = True

    def __init__(self, address: str, clock: Callable[[], float] = time.monotonic) -> None:
        try:
            self._stream = stream_of(address)
        except ValueError as error:
            raise CameraError(str(error)) from None
        self._clock, self.source = clock, str(self._stream)

    def frames(self) -> Generator[Frame, None, None]:
        try:
            if self._stream.url.startswith("rtsp") or not (yield from self._mjpeg()):
                yield from self._video()
        except httpx.TimeoutException:
            raise self._error("does not answer. Is its app on screen, and on this network?") from None
        except httpx.ConnectError:
            raise self._error("cannot be reached. Is its app running, and on this network?") from None
        except httpx.InvalidURL:
            raise self._error("is not an address.") from None
        except httpx.HTTPError:
            pass
        raise self._error("stopped sending pictures.")

    def _mjpeg(self) -> Generator[Frame, None, bool]:
        """False if it is another kind of video. Only the newest picture is decoded, so none can queue up."""
        with (
            httpx.Client(timeout=TIMEOUT_SECONDS, follow_redirects=True, trust_env=False) as client,
            closing(self._get(client)) as response,
        ):
            kind = response.headers.get("content-type", "")
            if kind.startswith(("text/html", "image/")):
                raise self._error(f"gives a page or a single picture. {_WHICH_ADDRESS}")
            if not (boundary := re.match(r'(?i)multipart/.*boundary="?-*([^";]+)', kind)):
                return False
            bad = 0
            with closing(newest(jpegs_in(response.iter_bytes(), boundary[1].strip()), self._clock)) as jpegs:
                for jpeg, arrived in jpegs:
                    try:
                        frame, bad = Frame(decode_photo(jpeg, "frame"), arrived), 0
                    except PhotoError:
                        if (bad := bad + 1) >= MAX_BAD_FRAMES:
                            raise self._error("sends pictures that cannot be decoded.") from None
                    else:
                        yield frame
        return True

    def _get(self, client: httpx.Client) -> httpx.Response:
        login, request = self._stream.login, client.build_request("GET", self._stream.url)
        response = client.send(request, stream=True, auth=login)
        if login and response.headers.get("www-authenticate", "").lower().startswith("digest"):
            response.close()
            response = client.send(request, stream=True, auth=httpx.DigestAuth(*login))
        if response.status_code in (401, 403):
            raise self._error("wants the right login. Give it as http://USER:PASSWORD@HOST:PORT/video.")
        if not response.is_success:
            raise self._error(f"answered {response.status_code}. {_WHICH_ADDRESS}")
        return response

    def _video(self) -> Iterator[Frame]:
        quieten_opencv()
        wait = round(1000 * TIMEOUT_SECONDS)
        limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, 2 * wait, cv2.CAP_PROP_READ_TIMEOUT_MSEC, wait]
        # Each further decoding thread would hold back one more frame.
        capture = cv2.VideoCapture(self._stream.with_login, cv2.CAP_FFMPEG, [*limits, cv2.CAP_PROP_N_THREADS, 1])
        try:
            if not capture.isOpened():
                raise self._error("gives no video. Check that its app is running, and the address and any password.")
            if capture.get(cv2.CAP_PROP_FRAME_COUNT) > 1:  # at each reconnection its throws would count again
                raise self._error("is a recording, not a live stream. Download it, and give the file.")
            if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_MEGAPIXELS * 1e6:
                raise self._error(f"is larger than the limit of {MAX_MEGAPIXELS} megapixels a frame.")
            least_delay, last_stamp = math.inf, math.inf
            while (image := capture.read()[1]) is not None:
                now, stamp = self._clock(), capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                least_delay = min(least_delay, now - stamp) if stamp > last_stamp else now - stamp
                last_stamp = stamp
                # Such video cannot skip frames, so only a new connection drops the backlog.
                if now - stamp - least_delay > MAX_LAG_SECONDS:
                    raise self._error("fell behind. If that goes on, lower the app's resolution or choose MJPEG.")
                yield Frame(image, now)
        finally:
            capture.release()

    def _error(self, trouble: str) -> CameraError:
        return CameraError(f"{self._stream} {trouble}")
