"""Teaches a die from a folder of photos named by value: 7.jpg, 7-b.jpg."""

import re
from collections.abc import Iterator
from pathlib import Path

from engine.check import face_of
from engine.kinds import Kind
from engine.text import CheckError, tidy
from vision.photos import PhotoError, load_photo, photos_in
from vision.taught import TaughtError
from vision.taught.lesson import Lesson

_NAMED_BY_VALUE = re.compile(r"([0-9]{1,4})(?![0-9])")


def show_photos(lesson: Lesson, folder: Path) -> Iterator[str | PhotoError]:
    """Gives each photo's faults. One that is no use is left out, and the rest still teach."""
    for path in photos_in(folder):
        try:
            value = _value_of(path, lesson.kind)
            yield from (f"{path}: {fault}" for fault in lesson.show(load_photo(path), value))
        except PhotoError as error:
            yield error
        except (TaughtError, CheckError) as error:
            yield f"{path} is left out: {error}"


def _value_of(path: Path, kind: Kind) -> int:
    if not (named := _NAMED_BY_VALUE.match(tidy(path.stem))):
        raise TaughtError(f"name each photo by its face's value, as in {kind.faces[2]}.jpg or {kind.faces[2]}-b.jpg")
    return face_of(kind, int(named[1]))
