"""Screenshots of every state at every size, and the pictures in the docs.

python -m tests.firmware.display.screenshots FOLDER
"""

import sys
from dataclasses import replace
from math import ceil
from pathlib import Path

from PIL import Image

from firmware.display.oled_picture import draw_oled
from firmware.display.painter import Moment, paint, pygame
from firmware.display.stage import SWING_SECONDS
from tests.firmware.display.states import camera_frame, every_state

SIZES = ((480, 320), (320, 480), (800, 480), (1920, 1080), (1080, 1920))
FOR_THE_DOCS = ("ready", "opportunity", "effects", "doubles", "ask", "attract-3")
GAMES = ("difficulties", "critical", "partial", "handful", "attack", "six-rolls")
THROW_FIRST = ("auto-d11", "auto-near-miss", "auto-harder", "auto-which", "auto-other-owner", "auto-set-up")
FRAME_SECONDS = 0.1


def painted(view, size, progress=1):
    return paint(pygame.Surface(size), view, Moment(progress, frame=camera_frame()))


def screenshot(view, size, progress=1):
    return Image.frombytes("RGB", size, pygame.image.tobytes(painted(view, size, progress).surface, "RGB"))


def sheet(images, columns, gap=8):
    width, height = images[0].width + gap, images[0].height + gap
    page = Image.new("RGB", (width * columns - gap, height * ceil(len(images) / columns) - gap), "grey")
    for place, image in enumerate(images):
        page.paste(image, (place % columns * width, place // columns * height))
    return page


def save_animation(views, path, size=(800, 480)):
    """A 12, a 12 and a 7."""
    swing = round(SWING_SECONDS / FRAME_SECONDS)
    views = views | {"ready": replace(views["ready"], recent=views["opportunity"].recent)}
    frames = []
    for name, steps, pause in (
        ("ready", 1, 1.4),
        ("opportunity", swing, 0.9),
        ("chain", swing, 0.9),
        ("effects", 3, 3),
    ):
        for step in range(1, steps + 1):
            frames.append((screenshot(views[name], size, step / steps), pause if step == steps else FRAME_SECONDS))
    first, *rest = (image.quantize(128, Image.Quantize.FASTOCTREE) for image, _ in frames)
    first.save(path, save_all=True, append_images=rest, duration=[1000 * seconds for _, seconds in frames], loop=0)


def main(folder):
    views = every_state()
    for width, height in SIZES:
        (each := folder / f"{width}x{height}").mkdir(parents=True, exist_ok=True)
        for name, view in views.items():
            screenshot(view, (width, height)).save(each / f"{name}.png", compress_level=1)
    sheet([draw_oled(view) for view in views.values()], 6).save(folder / "oled.png")
    (docs := folder / "docs").mkdir(exist_ok=True)
    for file, names in {"smallest": FOR_THE_DOCS, "games": GAMES, "throw-first": THROW_FIRST}.items():
        sheet([screenshot(views[name], (480, 320)) for name in names], 3).save(docs / f"{file}.png", optimize=True)
    sheet([draw_oled(views[name]) for name in FOR_THE_DOCS + GAMES], 6).save(docs / "oled.png", optimize=True)
    for name in ("doubles", "attract-3"):
        screenshot(views[name], (1280, 720)).save(docs / f"{name.partition('-')[0]}.png", optimize=True)
    save_animation(views, docs / "opportunity.gif")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
