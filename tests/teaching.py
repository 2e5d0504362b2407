"""Teaches a die from pictures or from play, and scores a reader on others."""

from collections import Counter
from dataclasses import replace

import cv2
import numpy as np

from engine.kinds import Kind
from firmware.activities.teach.tutor import sighting_of
from firmware.records.log.records import Source
from firmware.table.reading import as_read
from tests import odd_dice
from vision.fixed_camera import FixedCamera
from vision.reader import Reader
from vision.taught import Gallery, load_taught
from vision.taught.learning import Learner
from vision.taught.lesson import Lesson


def teach(folder, name, kind, faces):
    lesson = Lesson(Reader(), name, Kind(kind))
    for value, image in faces:
        lesson.show(image, value)
    Gallery(folder).put(lesson.die)


def faces_of(design):
    return [(face.value, odd_dice.photo_of(design, face.value, face.value * 40)) for face in design.faces if face.value]


def altered(image, rng):
    """The same photo at another turn, size and brightness."""
    height, width = image.shape[:2]
    turn, scale, gain = rng.uniform((0, 0.6, 0.5), (360, 1.3, 1.3))
    side = round(max(height, width) * scale * 1.2)
    move = cv2.getRotationMatrix2D((width / 2, height / 2), turn, scale)
    move[:, 2] += (side - width) / 2, (side - height) / 2
    image = cv2.warpAffine(image, move, (side, side), borderMode=cv2.BORDER_REPLICATE)
    return cv2.imdecode(cv2.imencode(".jpg", cv2.convertScaleAbs(image, alpha=gain))[1], cv2.IMREAD_COLOR)


def shown_again(image, rng):
    """Turned, smaller and dimmer."""
    height, width = image.shape[:2]
    scale = rng.uniform(0.7, 0.9)
    move, side = (
        cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(0, 360), scale),
        round(np.hypot(height, width) * scale),
    )
    move[:, 2] += (side - width) / 2, (side - height) / 2
    image = cv2.warpAffine(image, move, (side, side), borderMode=cv2.BORDER_REPLICATE)
    return cv2.convertScaleAbs(image, alpha=rng.uniform(0.65, 0.9))


def at_a_slant(design, value, degrees, rng):
    """Through a camera that looks forwards and down."""
    return odd_dice.photo_of(design, value, rng.uniform(0, 360), degrees, towards=0)


def scored(reader, trials):
    """Each trial is a picture of one die, and its kind and value. A fixed camera learns, and is given no answers."""
    score = Counter()
    for image, truth in trials:
        dice = reader.read(image)
        if isinstance(reader, FixedCamera):
            reader.learn(dice)
        score["dice"] += 1
        score["right"] += any((die.kind, die.value) == truth for die in dice)
        score["accepted"] += any((die.kind, die.value) == truth and die.sure for die in dice)
        score["silent"] += any((die.kind, die.value) != truth and die.sure for die in dice)
        score["named"] += any(die.name for die in dice)
    return score


class Player:
    """Answers every ask and corrects every misreading. The box learns from the log's pictures, as in the tower."""

    def __init__(self, folder, slips=0.0, rng=None):
        self.reader, self.slips, self.rng = Reader(load_taught(folder)), slips, rng
        self.gallery, self.learner = self.reader.taught.gallery, Learner(self.reader.taught, self.reader.detector)

    def judge(self, image, die, kind, value):
        """Gives accepted, asked or silent."""
        read = told = as_read(die, image, self.gallery)
        is_right = (die.kind, die.value) == (kind, value)
        if not (die.sure and is_right):
            if self.slips and self.rng.random() < self.slips:
                value = int(self.rng.choice([each for each in kind.faces if each != value]))
            told = replace(read, kind=kind, value=value, source=Source.CORRECTED)
        if told.shows_a_face and not (told is read and self.learner.knows_well(die.name, value)):
            self.learner.learn(sighting_of(told, read))
        return "asked" if not die.sure else "accepted" if is_right else "silent"
