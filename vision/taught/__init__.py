"""Dice that the tower has been shown, face by face. They are matched as pictures, so nothing is trained."""

from vision.taught.die import MAX_FILE_BYTES, TaughtDie, TaughtError
from vision.taught.gallery import Gallery
from vision.taught.recogniser import Recogniser, load_taught

__all__ = ["MAX_FILE_BYTES", "Gallery", "Recogniser", "TaughtDie", "TaughtError", "load_taught"]
