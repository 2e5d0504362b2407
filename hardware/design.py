"""Every chosen dimension of the tower, in millimetres.

The origin is on the table below the lens. x is to the players' right, y away from them, z up.
"""

import math
from dataclasses import dataclass

from hardware.components import COLOUR_SCREEN, MODULE_2, CameraModule, ScreenModule

Span = tuple[float, float]
Point = tuple[float, float, float]


@dataclass(frozen=True)
class Design:
    wall: float = 2.0
    fit: float = 0.25
    """The gap on each side of parts that slide together."""

    tray_width: float = 141
    tray_depth: float = 143
    tray_corner: float = 22
    tray_wall: float = 2
    tray_rim: float = 42
    """Above the lining."""
    undercut: Span = (4.2, 17)
    """The walls lean in by this much over this height, so that a die cannot rest against one with a corner up.
    They lean less than the camera's line of sight, and so hide no floor."""
    tray_base: float = 6
    lining: float = 2

    camera_height: float = 240
    """From the lining to the lens of a Module 2. A Module 3's longer lens comes a little lower."""

    chute_width: float = 100
    chute_depth: float = 80
    sill_drop: float = 19
    """Dice fall this far off the ramp, so none can rest half on it."""
    ramp_degrees: float = 28
    ramp_thickness: float = 3
    baffle_reach: float = 42
    baffle_pitch: float = 62
    base_height: float = 90
    crown_height: float = 42

    screen: ScreenModule = COLOUR_SCREEN
    gatehouse_depth: float = 28
    fascia_thickness: float = 3
    button_pitch: float = 25

    lantern_reach: float = 109
    """From the middle of the tray to a diffuser: far enough out that no top face mirrors it into the lens."""
    lantern_size: float = 32
    lantern_window: Span = (64, 116)

    @property
    def floor(self) -> float:
        return self.tray_base + self.lining

    @property
    def rim(self) -> float:
        return self.floor + self.tray_rim

    @property
    def camera_board(self) -> float:
        return self.floor + self.camera_height + MODULE_2.lens_reach

    def lens(self, camera: CameraModule) -> Point:
        return 0, 0, self.camera_board - camera.lens_reach

    @property
    def deck(self) -> float:
        """The top of the shaft, where the camera arm and the crown sit."""
        return self.camera_board - 9

    @property
    def front(self) -> float:
        """The face of the keep."""
        return self.tray_depth / 2 + self.tray_wall + self.fit

    @property
    def gatehouse_half(self) -> float:
        return self.screen.outline[0] / 2 + 11

    @property
    def chute_x(self) -> Span:
        return -self.chute_width / 2, self.chute_width / 2

    @property
    def chute_y(self) -> Span:
        near = self.front + self.gatehouse_depth + self.wall
        return near, near + self.chute_depth

    @property
    def back(self) -> float:
        return self.chute_y[1] + self.wall

    def ramp_height(self, y: float) -> float:
        return self.floor + self.sill_drop + (y - self.tray_depth / 2) * math.tan(math.radians(self.ramp_degrees))

    def ramp_underside(self, y: float) -> float:
        return self.ramp_height(y) - self.ramp_thickness / math.cos(math.radians(self.ramp_degrees))

    @property
    def button_centres(self) -> list[Span]:
        """x and z, left to right."""
        return [((number - 1.5) * self.button_pitch, self.base_height + 12) for number in range(4)]

    @property
    def screen_bottom(self) -> float:
        return self.base_height + 25
