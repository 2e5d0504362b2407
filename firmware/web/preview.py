"""The camera's picture for phones."""

import cv2

from firmware.activities.choose_camera import CHOOSING
from firmware.outputs.tower import Tower
from firmware.table.view import Panel
from vision.geometry.crops import shrunk
from vision.tray import tray_only

_WIDTH = 640
_FRESH_SECONDS = 0.2


class Preview:
    def __init__(self, tower: Tower) -> None:
        self._tower = tower
        self._recent: dict[object, tuple[float, bytes]] = {}

    def jpeg(self, guiding: Panel | None) -> bytes | None:
        """The tray alone. Only a paired phone that is `guiding` an activity that needs it sees more of the room."""
        frame, tray = self._tower.viewfinder.preview, self._tower.viewfinder.tray
        # A camera that is being tried may face the room, so the tray's outline means nothing in its picture.
        is_choosing = bool((panel := self._tower.view.panel) and panel.activity == CHOOSING)
        if is_choosing and not guiding:
            return None
        if guiding and (guiding.corners or is_choosing):
            tray = None
        elif tray is None and not (self._tower.options.simulated or (guiding and guiding.preview)):
            return None
        if frame is None:
            return None
        now, key = self._tower.clock.monotonic(), (repr(tray), guiding is None)
        self._recent = {key: kept for key, kept in self._recent.items() if now - kept[0] < _FRESH_SECONDS}
        if key not in self._recent:
            if not (guiding and guiding.preview) and not self._tower.viewfinder.fits(frame):
                return None
            image = tray_only(frame, tray)
            image = shrunk(image, _WIDTH / max(image.shape[:2]))
            self._recent[key] = now, cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 75))[1].tobytes()
        return self._recent[key][1]
