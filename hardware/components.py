"""Sizes of the bought parts, in millimetres. docs/hardware.md gives their sources."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class CameraModule:
    name: str
    pixels: tuple[int, int]
    """The whole sensor, at the size that the firmware hands to the reader."""
    pixel_pitch: float
    focal_length: float
    f_number: float
    view_degrees: tuple[float, float]
    closest_focus: float
    lens_reach: float
    """From the face of the board to the front of the lens."""
    lens_housing: float

    @property
    def focal_pixels(self) -> float:
        return self.focal_length / self.pixel_pitch

    @property
    def half_view(self) -> tuple[float, float]:
        """Half the width and height seen, a millimetre away. By angle or by focal length, whichever is less."""
        across, down = (
            min(math.tan(math.radians(angle / 2)), pixels / 2 / self.focal_pixels)
            for angle, pixels in zip(self.view_degrees, self.pixels, strict=True)
        )
        return across, down


MODULE_2 = CameraModule("Camera Module 2", (1640, 1232), 0.00224, 3.04, 2.0, (62.2, 48.8), 100, 5.0, 8.5)
MODULE_3 = CameraModule("Camera Module 3", (1920, 1080), 0.00336, 4.74, 1.8, (66, 41), 100, 7.5, 11.0)
CAMERAS = (MODULE_2, MODULE_3)

# Both modules share a board. From the lens's axis, with the ribbon's socket towards +y:
CAMERA_BOARD = ((-12.5, 12.5), (-14.5, 9.5))
CAMERA_HOLES = ((-10.5, 0.0), (10.5, 0.0), (-10.5, -12.5), (10.5, -12.5))
RIBBON_WIDTH = 16.0

# Pi 4 and Pi 5, from the corner between the card slot and the power socket.
PI_BOARD = (85.0, 56.0, 1.6)
PI_HOLES = ((3.5, 3.5), (61.5, 3.5), (3.5, 52.5), (61.5, 52.5))
PI_POWER, PI_HDMI = 11.2, 26.0
"""The middles of those sockets, along the board's long edge."""
PI_PORTS = (10.0, 28.2, 46.4)
"""The middles of the USB and network sockets, across the board's end."""
PI_TALLEST = 17.0
JUMPER_HEIGHT = 26.0
"""Above the board: a jumper's housing on the header, and the bend in its wire."""

BUTTON_THREAD = 12.0
BUTTON_HEAD = 18.0
BUTTON_DEPTH = 19.0
STRIP = (8.0, 50.0)
LAMP_DIAMETER = 10.0


@dataclass(frozen=True)
class ScreenModule:
    outline: tuple[float, float]
    thickness: float
    """The most that it may be, sockets and stand-offs included. Foam pads take up the rest."""
    window: tuple[float, float]
    window_rise: float = 0.0
    """How far the middle of the picture is above the middle of the outline."""


COLOUR_SCREEN = ScreenModule((106.0, 68.0), 15.0, (100.0, 58.0), 2.5)
OLED_WINDOW = (31.0, 17.0)
