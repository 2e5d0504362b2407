"""Video as cameras and editors leave it: other rates, repeats, cuts, noise and shake."""

from functools import lru_cache

import cv2
import numpy as np
import pytest

from tests.cameras import Script, toss
from tests.vision.tracking.watching import at_rate, throws_in, words

DIM = (np.arange(256) * 0.45).astype(np.uint8)


def shaken(images, pixels=3):
    rng, drift = np.random.default_rng(0), np.zeros(2)
    for image in images:
        drift = 0.9 * drift + rng.normal(0, pixels / 2, 2)
        yield cv2.warpAffine(
            image, np.column_stack([np.eye(2), drift]), image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE
        )


def compressed(images):
    return (cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 35])[1], 1) for image in images)


def hunting(images):
    """Auto-exposure that never settles."""
    return (cv2.convertScaleAbs(image, alpha=0.85 + 0.3 * np.sin(number / 4)) for number, image in enumerate(images))


def with_blinking_lamp(images):
    for number, image in enumerate(images):
        yield cv2.circle(image.copy(), (40, 40), 16, (255, 255, 255), -1) if number % 2 else image


EDITS = {
    "15 fps": lambda images: at_rate(images[::2], 15),
    "dimmer": lambda images: at_rate(cv2.LUT(image, DIM) for image in images),
    "60 fps": lambda images: at_rate((image for image in images for _ in range(2)), 60),
    "10 fps shown at 30": lambda images: at_rate(image for image in images[::3] for _ in range(3)),
    "dropped frames": lambda images: (frame for n, frame in enumerate(at_rate(images)) if n % 7 not in (2, 3, 5)),
    "shaken": lambda images: at_rate(shaken(images)),
    "compressed": lambda images: at_rate(compressed(images)),
    "hunting exposure": lambda images: at_rate(hunting(images)),
}


@lru_cache(maxsize=1)
def a_game():
    table = Script().lay("d8=2").throw("d12=12", then=0.6).hover().throw_again(value=7, then=0.6).clear()
    return [frame.image for frame in table.frames()]


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_game_is_the_same_game(edit):
    assert words(throws_in(EDITS[edit](a_game()))) == ["d12=12", "d12=7"]


def test_a_die_that_creeps_across_the_tray_is_no_throw(simulated):
    image = next(simulated().lay(toss("d12=7", at=(0.26, 0.5))).frames()).image

    def slid(pixels):
        moved = image.copy()
        moved[160:320, 115:525] = np.roll(image[160:320, 115:525], pixels, axis=1)
        return moved

    assert throws_in(at_rate(map(slid, [0] * 9 + list(range(0, 280, 4)) + [280] * 40))) == []


def test_something_that_never_stops_moving_only_delays_the_first_throw(simulated):
    camera = simulated().wait(6).throw(toss("d12=7", at=(0.6, 0.6)), then=0.5)
    (throw,) = throws_in(at_rate(with_blinking_lamp(frame.image for frame in camera.frames())))
    assert throw.frame - camera.landings[0].frame <= 3


@pytest.mark.parametrize("wanted", [1, None])
def test_a_video_cut_together_from_stills(simulated, wanted):
    twelve, seven = (toss(text, at=(0.5, 0.5), turn=20) for text in ("d12=12", "d12=7"))
    table = simulated().wait(0.1).lay(twelve).vanish().lay(twelve).vanish(then=0).lay(seven)
    stills = [frame.image for frame in table.frames()]
    del stills[-11]  # so the 12 becomes a 7 with no empty tray between
    assert words(throws_in(at_rate(stills), wanted)) == ["d12=12", "d12=12", "d12=7"]
