"""Photo files to pixels."""

import warnings
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
from natsort import natsorted, ns
from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError

from vision.die import Image

MAX_MEGAPIXELS = 120
MAX_SIDE = 32_000
"""OpenCV's warps stop at 32,767."""
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF", "HEIF")
"""Pillow knows dozens more, and would hand some of them to other programs."""
_JPEG_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif"}
PHOTO_SUFFIXES = {*_JPEG_SUFFIXES, ".png", ".webp", ".tif", ".tiff", ".bmp", ".avif", ".heic", ".heif"}
_USUAL = "JPEG, HEIC, PNG, WebP, TIFF or BMP"
_BAND_ROWS = 128

# Pillow warns of odd EXIF tags, and from 89 megapixels. Phones write both, and neither changes the picture.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
warnings.filterwarnings("ignore", category=Pillow.DecompressionBombWarning)


class PhotoError(ValueError):
    """A photo cannot be used. The message names the file and the cause."""


def load_photo(path: Path | str) -> Image:
    """The photo as it is meant to be seen: turned by its EXIF tag, 8 bits a channel, blue first."""
    return _load(Path(path), Path(path))


def decode_photo(data: bytes, name: str) -> Image:
    """As `load_photo`, for one that is in no file. An error calls it `name`."""
    return _load(BytesIO(data), Path(name))


def _load(source: Path | BytesIO, path: Path) -> Image:
    try:
        with Pillow.open(source, formats=_formats()) as photo:
            if photo.width * photo.height > MAX_MEGAPIXELS * 1e6 or max(photo.size) > MAX_SIDE:
                raise Pillow.DecompressionBombError
            if photo.format == "HEIF" and _ends_inside_a_box(source):
                raise EOFError("its end is missing")
            if photo.mode != "F":
                ImageOps.exif_transpose(photo, in_place=True)
                return _pixels(photo)
        cause = "its pixels are floating-point numbers; export it with 8 or 16 bits a channel"
    except Pillow.DecompressionBombError:
        cause = f"it is past the limit of {MAX_MEGAPIXELS} megapixels or {MAX_SIDE:,} pixels a side; export it smaller"
    except MemoryError:
        cause = "there is not enough memory for it; export it at a smaller size"
    except UnidentifiedImageError:
        cause = _why_unidentified(source, path)
    except (OSError, SyntaxError, ValueError, RuntimeError, EOFError) as error:
        cause = getattr(error, "strerror", None) or f"the picture is cut off or damaged ({str(error).strip()})"
    raise PhotoError(f"{path}: {cause}")


@cache
def _formats() -> list[str]:
    """Those of `_FORMATS` that this build of Pillow can read."""
    import pillow_heif

    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    return [name for name in _FORMATS if name in Pillow.registered_extensions().values()]


def _ends_inside_a_box(source: Path | BytesIO) -> bool:
    """A HEIC file is a row of boxes that each state their size. libheif would make up the pixels of a cut-off one."""
    data, end = source.read_bytes() if isinstance(source, Path) else source.getvalue(), 0
    while (kind := data[end + 4 : end + 8]).isalpha():
        size = int.from_bytes(data[end : end + 4])
        size = int.from_bytes(data[end + 8 : end + 16]) if size == 1 else size  # 1 means that a longer size follows
        end += max(size, 8)
        if kind == b"mdat":  # The pixels. Some phones put data of their own after them.
            break
    return end > len(data)


def _pixels(photo: Pillow.Image) -> Image:
    """A band at a time: converting a phone's photo whole would hold four copies of it."""
    image = np.empty((photo.height, photo.width, 3), np.uint8)
    for top in range(0, photo.height, _BAND_ROWS):
        rows = image[top : top + _BAND_ROWS]
        band = photo.crop((0, top, photo.width, top + len(rows)))
        if band.mode.startswith("I"):  # 16-bit grey, which Pillow's own conversion would clip to white
            rows[:] = np.asarray(band)[..., None] >> 8
        else:
            rows[:] = np.frombuffer(band.convert("RGB").tobytes("raw", "BGR"), np.uint8).reshape(rows.shape)
    return image


def _why_unidentified(source: Path | BytesIO, path: Path) -> str:
    with source.open("rb") if isinstance(source, Path) else source as file:
        file.seek(0)
        start = file.read(12)
    if not start:
        return "the file is empty"
    if path.suffix.lower() in PHOTO_SUFFIXES or start[4:] == b"ftypheic":
        return "it is cut off, damaged or not a photo"
    if start[4:8] == b"ftyp":
        return "not a photo; play a video with: dicetower run --camera VIDEO"
    return f"not a photo; use {_USUAL}"


def photos_in(folder: Path) -> list[Path]:
    """A folder's photos, with 2.jpg before 10.jpg. Other files are passed over."""
    try:
        # macOS leaves a hidden "._1.jpg" beside each photo on a memory stick.
        named = [path for path in folder.iterdir() if path.suffix.lower() in PHOTO_SUFFIXES and path.name[0] != "."]
    except OSError as error:
        raise PhotoError(f"{folder}: {error.strerror}") from error
    if photos := [path for path in named if not path.is_dir()]:
        return natsorted(sorted(photos), key=lambda path: path.stem, alg=ns.IGNORECASE)
    raise PhotoError(f"{folder} holds no photos ({_USUAL})")
