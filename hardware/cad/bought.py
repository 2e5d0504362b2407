"""Plain stand-ins for the bought parts: the room that each needs, for the collision test and the pictures."""

from manifold3d import Manifold

from hardware import components as size
from hardware.cad import arm, fascia, keep
from hardware.cad.screws import clearances
from hardware.cad.shapes import along_y, around, box, disc, union, upright
from hardware.design import Design


def pi(d: Design) -> Manifold:
    """With its sockets, a cooler, and jumpers on the header."""
    length, width, board = size.PI_BOARD
    solid = union(
        [
            box((0, length), (0, width), (0, board)),
            box((66, length + 2.5), (2, width - 2), (board, board + size.PI_TALLEST)),
            box((7, 58), (50, 55), (board, board + size.JUMPER_HEIGHT)),
            box((12, 55), (10, 46), (board, board + 14)),
            *(box(around(x, 8), (-1, 6), (board, board + 3.2)) for x in (size.PI_POWER, size.PI_HDMI, 39.5)),
        ]
    )
    return solid.rotate((0, 0, 180)).translate(keep.pi_corner(d)) - clearances(keep.pi_screws(d))


def switch_modules(d: Design) -> Manifold:
    """Two MOSFET boards and the buzzer, taped to the floor in front of the Pi."""
    return union(box(around(x, 29), (d.front + 27, d.front + 47), (d.wall, 15)) for x in (-31, 0, 31))


def camera(d: Design, module: size.CameraModule = size.MODULE_3) -> Manifold:
    housing, z = around(0, module.lens_housing), d.camera_board
    board = box(*size.CAMERA_BOARD, (z, z + 1)) + box(around(0, 21), (4, 9.5), (z + 1, z + 3.8))
    return board + box(housing, housing, (d.lens(module)[2], z)) - clearances(arm.camera_screws(d))


def screen(d: Design) -> Manifold:
    behind = d.front + d.fascia_thickness
    return along_y(fascia.screen_plan(d), (behind, behind + d.screen.thickness))


def buttons(d: Design) -> Manifold:
    behind = d.front + d.fascia_thickness
    pieces = (
        (size.BUTTON_HEAD - 7, (d.front - 5, d.front)),
        (size.BUTTON_HEAD, (d.front - 2.5, d.front)),
        (size.BUTTON_THREAD, (d.front - 1, d.front + size.BUTTON_DEPTH)),
        (size.BUTTON_HEAD - 1, (behind, behind + 2.5)),
    )
    return union(along_y(disc(centre, diameter), y) for centre in d.button_centres for diameter, y in pieces)


def lamp(d: Design) -> Manifold:
    top = arm.lid_top(d) + arm.LAMP_RISE
    return upright(disc((0, 0), size.LAMP_DIAMETER), (top, top + 13))
