"""The dice box: the tower's memory of physical dice, filled by lessons, people's answers and sure readings."""

from vision.taught.die import MAX_FILE_BYTES, TaughtDie, TaughtError
from vision.taught.gallery import Gallery
from vision.taught.recogniser import Recogniser, load_taught

__all__ = ["MAX_FILE_BYTES", "Gallery", "Recogniser", "TaughtDie", "TaughtError", "load_taught"]
