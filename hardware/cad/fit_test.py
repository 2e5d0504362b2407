"""The plate to print first. Each piece is cut from a real part, where that part meets something bought."""

from manifold3d import CrossSection, Manifold

from hardware.cad import fascia, keep
from hardware.cad.shapes import FAR, along_y, around, box, disc, grown, rectangle, upright
from hardware.cad.tray import TENON_HEIGHT
from hardware.components import BUTTON_HEAD, CAMERA_BOARD, LAMP_DIAMETER, OLED_WINDOW, PI_BOARD
from hardware.design import Design

GAP = 4
"""Between pieces on the bed."""


def regions(d: Design) -> dict[str, Manifold]:
    """For each part that gives a piece, the region of it that is kept, in the assembled tower."""
    tray_side = d.tray_width / 2 + d.tray_wall
    camera_board = grown(rectangle(*CAMERA_BOARD), 2)
    return {
        "fascia": along_y(_screen_and_button(d), FAR),
        "clamp": box(FAR, FAR, FAR),
        "oled-plate": along_y(grown(fascia.window_plan(d, OLED_WINDOW), 4), FAR),
        "base": _pi_bay(d),
        "arm": upright(camera_board, FAR),
        "lid": upright(disc((0, 0), LAMP_DIAMETER + 13), FAR),
        "tray": box((tray_side - 5, tray_side + 12), around(0, 24), (0, TENON_HEIGHT)),
        "lantern": box((tray_side, tray_side + 13), FAR, (0, TENON_HEIGHT + 1)),
    }


def laid_out(pieces: list[Manifold], width: float = 190) -> list[Manifold]:
    """In rows. Each piece already lies with its lowest corner at the origin."""
    placed, x, y, row_depth = [], 0.0, 0.0, 0.0
    for piece in pieces:
        across, depth, _ = piece.bounding_box()[3:]
        if x + across > width:
            x, y, row_depth = 0, y + row_depth + GAP, 0
        placed.append(piece.translate((x, y, 0)))
        x, row_depth = x + across + GAP, max(row_depth, depth)
    return placed


def _screen_and_button(d: Design) -> CrossSection:
    """The pocket with its window, the clamps' bosses, and the hole of the second button."""
    bosses = [disc(screw.seat[::2], 10) for screw in fascia.clamp_screws(d)]
    x, z = d.button_centres[1]
    button = rectangle(around(x, BUTTON_HEAD), (z - BUTTON_HEAD / 2, d.screen_bottom))
    return sum(bosses, grown(fascia.screen_plan(d), 2) + button)


def _pi_bay(d: Design) -> Manifold:
    """The Pi's four posts on a frame of floor, and the foot of the walls that its sockets face."""
    x, y, z = keep.pi_corner(d)
    front = y - PI_BOARD[1] - 1
    bay = box((d.chute_x[0] - d.wall, x + 1), (front, d.back), (0, z + 11))
    return bay - box((d.chute_x[0] + 4, x - 1), (front + 9, y - 8), FAR)
