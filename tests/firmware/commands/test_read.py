import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.pictures import lay, table


@pytest.fixture(scope="module")
def picture():
    return lay(table(640, 480), "d12", 7, (200, 150))


@pytest.fixture
def photo(picture, tmp_path):
    cv2.imwrite(str(tmp_path / "seven.png"), picture)
    return tmp_path / "seven.png"


def test_json_gives_a_line_a_photo(cli, photo):
    first, second = cli("read", photo, "--json", photo).lines
    (die,) = first["dice"]
    assert set(die) == {"kind", "value", "sure", "confidence", "colour", "box"}
    assert (first["file"], die["kind"], die["value"], die["sure"], die["colour"]) == (str(photo), "d12", 7, True, "red")
    assert second["dice"] == first["dice"]
    assert first["ms"] > 0


def test_words_for_people(cli, photo):
    assert cli("read", photo).out == f"{photo}: 1 die\n  red d12: 7\n"


def _turned_by_exif(picture, path):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)


SAVERS = {
    "ДАЙС 骰子.JPG": lambda picture, path: picture.save(path, progressive=True),
    **{f"turned.{suffix}": _turned_by_exif for suffix in ("jpg", "png", "webp", "tif")},
    "cmyk.jpg": lambda picture, path: picture.convert("CMYK").save(path),
    "alpha.png": lambda picture, path: picture.convert("RGBA").save(path),
    "grey.png": lambda picture, path: picture.convert("L").save(path),
    "palette.png": lambda picture, path: picture.quantize().save(path),
    "deep.png": lambda picture, path: cv2.imwrite(str(path), np.asarray(picture)[..., ::-1].astype(np.uint16) * 257),
    "deep-grey.png": lambda picture, path: cv2.imwrite(str(path), np.asarray(picture.convert("L"), np.uint16) * 257),
    "a.webp": lambda picture, path: picture.save(path),
    "a.tiff": lambda picture, path: picture.save(path, compression="tiff_lzw"),
    "png-named.jpg": lambda picture, path: picture.save(path, "PNG"),
}


@pytest.mark.parametrize("name", SAVERS)
def test_photos_as_people_save_them(cli, picture, tmp_path, name):
    SAVERS[name](Image.fromarray(picture[..., ::-1]), tmp_path / name)
    (die,) = cli("read", "--json", tmp_path / name).lines[0]["dice"]
    assert (die["kind"], die["value"]) == ("d12", 7)
    assert die["box"][:2] == pytest.approx([155, 105], abs=12)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_bad_files_are_named_and_the_rest_are_read(cli, picture, photo, tmp_path):
    whole = cv2.imencode(".jpg", picture)[1].tobytes()
    bad = {"empty.jpg": b"", "cut.jpg": whole[: len(whole) // 2], "notes.jpg": b"hello", "phone.HEIC": b"ftypheic"}
    for name, content in bad.items():
        (tmp_path / name).write_bytes(content)
    Image.new("1", (12000, 11000)).save(tmp_path / "vast.png")
    run = cli("read", "--json", *(tmp_path / name for name in [*bad, "absent.jpg", "vast.png"]), photo)
    assert run.status == 1
    assert [line["file"] for line in run.lines] == [str(photo)]
    causes = ["is empty", "cut off", "not a photo", "damaged", "No such file", "120 megapixels"]
    for line, name, cause in zip(run.err.splitlines(), [*bad, "absent.jpg", "vast.png"], causes, strict=True):
        assert name in line
        assert cause in line


def test_a_folder_is_read_in_natural_order(cli, picture, tmp_path):
    for name in ("10.jfif", "2.jpg"):
        (tmp_path / name).write_bytes(cv2.imencode(".jpg", picture)[1])
    for stray in ("._2.jpg", "Thumbs.db"):
        (tmp_path / stray).write_bytes(b"x")
    run = cli("read", "--json", tmp_path)
    assert (run.status, [line["file"] for line in run.lines]) == (0, [f"{tmp_path}/2.jpg", f"{tmp_path}/10.jfif"])


def test_annotating_never_overwrites(cli, picture, tmp_path):
    cv2.imwrite(str(original := tmp_path / "a.jpg"), picture)
    before = original.read_bytes()
    assert cli("read", original, "--annotate", tmp_path).status == 0
    assert original.read_bytes() == before
    assert cv2.absdiff(cv2.imread(str(tmp_path / "a-2.jpg")), picture).max() > 100


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("renamed.jpg", b"\0\0\0\x18ftypheic\0\0\0\0", "cut off"),
        ("throw.mov", b"\0\0\0\x14ftypqt  \0\0\0\0", "run --camera"),
        ("drawing.eps", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a photo; use JPEG"),
        ("needle.png", cv2.imencode(".png", np.ones((1, 40_000), np.uint8))[1].tobytes(), "32,000 pixels a side"),
        ("float.tif", cv2.imencode(".tif", np.ones((9, 9), np.float32))[1].tobytes(), "8 or 16 bits"),
    ],
    ids=["heic", "video", "eps", "needle", "float"],
)
def test_a_file_that_cannot_be_read_says_what_to_do(cli, tmp_path, name, content, advice):
    (tmp_path / name).write_bytes(content)
    run = cli("read", tmp_path / name)
    assert (run.status, run.out, advice in run.err) == (1, "", True)


def test_odd_tags_bring_no_warnings_for_programmers(picture, tmp_path):
    photo = Image.fromarray(picture)
    photo.save(tmp_path / "a.jpg", exif=b"Exif\0\0II*\0\x08\0\0\0\xff\xffgarbage")
    photo.quantize().save(tmp_path / "b.png", transparency=bytes(range(256)))
    run = subprocess.run([sys.executable, "-m", "firmware", "read", tmp_path], capture_output=True, text=True)
    assert (run.returncode, [line for line in run.stderr.splitlines() if not line.startswith("dicetower:")]) == (0, [])


def test_an_empty_name_is_not_this_folder(cli, photo, monkeypatch):
    monkeypatch.chdir(photo.parent)
    assert cli("read", "")[:2] == (1, "")


def test_a_photo_with_no_dice_gets_advice(cli, tmp_path):
    cv2.imwrite(str(tmp_path / "bare.png"), table(640, 480))
    assert "no dice (if there are some, move closer" in cli("read", tmp_path / "bare.png").out
