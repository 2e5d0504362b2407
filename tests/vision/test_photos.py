from pathlib import Path

import numpy as np
import pytest

from vision.photos import PhotoError, decode_photo, load_photo

SIDEWAYS = Path(__file__).with_name("sideways.heic")
"""Stored 128 x 64, red then blue, with the quarter turn that an iPhone gives an upright photo."""


@pytest.mark.parametrize("name", ["IMG_0001.HEIC", "renamed.jpg"])
def test_a_heic_photo_is_turned_upright_once(tmp_path, name):
    (tmp_path / name).write_bytes(SIDEWAYS.read_bytes())
    image = load_photo(tmp_path / name)
    assert image.shape == (128, 64, 3)
    assert np.allclose([image[20, 32], image[100, 32]], [(0, 0, 255), (255, 0, 0)], atol=8)


@pytest.mark.parametrize("lost", [10, 300])
def test_a_heic_photo_that_is_cut_off_says_so(lost):
    with pytest.raises(PhotoError, match=r"^The photo: .*cut off"):
        decode_photo(SIDEWAYS.read_bytes()[:-lost], "The photo")
