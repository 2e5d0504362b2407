"""A folder of photos, each one fresh throw."""

from collections.abc import Callable, Generator
from pathlib import Path

from firmware.cameras.camera import Camera, CameraError
from vision.photos import PhotoError, load_photo, photos_in
from vision.tracking import Frame

SECONDS_PER_PHOTO = 1.5


class FolderCamera(Camera):
    def __init__(self, folder: Path, on_problem: Callable[[str], None]) -> None:
        self._on_problem = on_problem
        try:
            self._photos = photos_in(folder)
        except PhotoError as error:
            raise CameraError(str(error)) from error

    def frames(self) -> Generator[Frame, None, None]:
        for number, path in enumerate(self._photos):
            try:
                image = load_photo(path)
            except PhotoError as error:
                self._on_problem(str(error))
            else:
                yield Frame(image, number * SECONDS_PER_PHOTO, photo=True)
