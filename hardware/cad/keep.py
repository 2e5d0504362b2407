"""The keep: a base with the Pi's bay, the ramp that covers it, and the shaft with its baffles.

In plan it is a T. The gatehouse in front holds the screen, the buttons and the cables; dice fall behind it.
"""

from manifold3d import CrossSection, Manifold

from hardware.cad.screws import Screw, clearances, pilots
from hardware.cad.shapes import (
    FAR,
    along_x,
    along_y,
    around,
    both_sides,
    box,
    convex,
    disc,
    grown,
    lancet,
    loft,
    masonry,
    octagon,
    rectangle,
    union,
    upright,
)
from hardware.cad.tray import lead_grooves, mortises
from hardware.components import PI_BOARD, PI_HDMI, PI_HOLES, PI_PORTS, PI_POWER, RIBBON_WIDTH
from hardware.design import Design, Point, Span

COLLAR = 4
COLLAR_HEIGHT = 9
CORBEL = 4
PEG = (5.0, 12.0)
CORNER_TURRET = 20


def chute_plan(d: Design) -> CrossSection:
    return rectangle(d.chute_x, d.chute_y)


def pi_corner(d: Design) -> Point:
    """The Pi lies with its power socket to the back and its USB sockets to the left: turned half round from here."""
    return d.chute_x[1] - 11, d.chute_y[1] - 2, 7


def pi_screws(d: Design) -> list[Screw]:
    x, y, z = pi_corner(d)
    return [Screw(2.5, 6, (x - along, y - across, z + PI_BOARD[2])) for along, across in PI_HOLES]


def collar_screws(d: Design) -> list[Screw]:
    return [Screw(3, 6, (x, d.back + COLLAR, d.base_height + COLLAR_HEIGHT / 2), (0, -1, 0)) for x in (-30, 30)]


def fascia_screws(d: Design) -> list[Screw]:
    x = d.gatehouse_half - d.wall - 3.6
    return [Screw(3, 8, (side * x, d.front, z), (0, 1, 0)) for side in (-1, 1) for z in (d.rim + 16, d.deck - 14)]


def arm_screws(d: Design) -> list[Screw]:
    return [Screw(3, 8, (x, d.front + 11, d.deck + d.wall)) for x in (-26, 26)]


def corner_centres(d: Design) -> list[Span]:
    """Of the turrets at the corners of the chute, clear of the inside."""
    out = 6
    return [(x, y) for x in (d.chute_x[0] - out, d.chute_x[1] + out) for y in (d.chute_y[0], d.chute_y[1])]


def pegs(d: Design, clearance: float = 0) -> list[Manifold]:
    """They locate the crown on the shaft."""
    diameter, length = (size + 2 * clearance for size in PEG)
    return [upright(disc(centre, diameter), around(d.deck, length)) for centre in corner_centres(d)[1::2]]


def cable_slot(d: Design) -> Manifold:
    """Through the deck and the root of the arm, for the camera's ribbon and the lamp's lead."""
    return box(around(0, RIBBON_WIDTH + 5), (d.front + 8, d.front + 15), (d.deck - 12, d.deck + d.wall + 1))


def base(d: Design) -> Manifold:
    top, (near, far), half = d.base_height, d.chute_y, d.chute_width / 2
    cheeks = both_sides(box((half, half + d.wall), (d.front + d.fascia_thickness + d.fit, near), (0, top)))
    front_wall = box(around(0, 2 * d.gatehouse_half - 2), (d.front, _ramp_foot(d)), (0, d.rim))
    dovetail_block = box(d.chute_x, (d.front, d.front + 12), (0, 13))
    ledge = [(y, d.ramp_underside(y) - below) for y in (d.front + 1, far) for below in (0, 6)]
    ledges = both_sides(
        Manifold.hull_points([(half + 1, *at) for at in ledge] + [(half - 3, *at) for at in ledge[::2]])
    )
    standoffs = union(upright(disc(screw.seat[:2], 6), (1, pi_corner(d)[2])) for screw in pi_screws(d))
    solid = union([_walls(d, (0, top)), upright(_plan(d), (0, d.wall)) ^ _core(d), cheeks, front_wall, _collar(d)])
    gate = [(y, z) for y in (d.front - 1, _ramp_foot(d)) for z in (d.ramp_height(y) - d.fit, top + 1)]
    solid -= along_x(convex(gate), d.chute_x) + box(d.chute_x, (_ramp_foot(d), near + 1), (d.wall, top + 1))
    solid = union([solid, dovetail_block, ledges, standoffs, _screw_ribs(d, fascia_screws(d)[::2])])
    holes = [mortises(d), lead_grooves(d), _bay_openings(d), clearances(collar_screws(d))]
    return solid - union([*holes, pilots(pi_screws(d) + fascia_screws(d))])


def ramp(d: Design) -> Manifold:
    """A flat plate on two ledges. It is the lid of the Pi's bay, and the front wall stops it sliding."""
    ends = (_ramp_foot(d), d.chute_y[1] - 2 * d.fit)
    profile = convex([(y, z) for y in ends for z in (d.ramp_underside(y), d.ramp_height(y))])
    return along_x(profile, around(0, d.chute_width - 2 * d.fit))


def shaft(d: Design) -> Manifold:
    """Printed upside down, so that the baffles rise from the walls at 45 degrees and the deck lies on the bed."""
    near, far = d.chute_y
    upper = d.deck - 22
    deck = upright(_plan(d) ^ rectangle(FAR, (FAR[0], near)), (d.deck - d.wall, d.deck)) ^ _core(d)
    bosses = [upright(disc(screw.seat[:2], 9), (d.deck - 8, d.deck - 1)) for screw in arm_screws(d)]
    corbel = loft((grown(chute_plan(d), d.wall), d.deck - 8), (grown(chute_plan(d), d.wall + CORBEL), d.deck))
    turret = octagon(CORNER_TURRET, CORNER_TURRET)
    squinches = [
        loft(
            (octagon(2, 2).translate((x - 5 * x / abs(x), y)), d.deck - 34),
            *((turret.translate((x, y)), z) for z in (d.deck - 8, d.deck)),
        )
        for x, y in corner_centres(d)
    ]
    solid = union([_walls(d, (d.base_height, d.deck)), deck, corbel, *squinches, *bosses])
    solid -= upright(chute_plan(d), FAR)
    solid = union([solid, _baffle(d, far, -1, upper), _baffle(d, near, 1, upper - d.baffle_pitch)])
    solid += _screw_ribs(d, fascia_screws(d)[1::2])
    screws = fascia_screws(d) + collar_screws(d) + arm_screws(d)
    return solid - union([cable_slot(d), pilots(screws), *pegs(d, d.fit), _blind_windows(d)])


def _ramp_foot(d: Design) -> float:
    return d.front + d.fascia_thickness + 1


def _plan(d: Design) -> CrossSection:
    gatehouse = rectangle(around(0, 2 * d.gatehouse_half), (d.front, d.chute_y[0]))
    return gatehouse + grown(chute_plan(d), d.wall)


def _core(d: Design) -> Manifold:
    """All of the keep but the skin that carries the mortar lines."""
    return upright(grown(_plan(d), -1) + rectangle(around(0, 2 * d.gatehouse_half - 2), (d.front, d.front + 2)), FAR)


def _walls(d: Design, z: Span) -> Manifold:
    """Open in front, for the fascia."""
    gatehouse = rectangle(around(0, 2 * (d.gatehouse_half - d.wall)), (d.front - 1, d.chute_y[0] - d.wall))
    mortar = masonry(_plan(d), z) ^ box(FAR, (d.front + 1, FAR[1]), FAR)
    return upright(_plan(d) - gatehouse - chute_plan(d), z) - mortar


def _collar(d: Design) -> Manifold:
    """A band round the top of the base, which the shaft stands in."""
    outside, top = grown(chute_plan(d), d.wall), d.base_height
    band = grown(outside, COLLAR)
    collar = loft((grown(outside, -1), top - COLLAR - 2), (band, top), (band, top + COLLAR_HEIGHT))
    socket = upright(grown(outside, d.fit), (top, FAR[1])) + upright(chute_plan(d), FAR)
    return (collar - socket) ^ box(FAR, (d.chute_y[0] + d.fit, FAR[1]), FAR)


def _screw_ribs(d: Design, screws: list[Screw]) -> Manifold:
    """Behind the fascia, tapered above and below."""
    wall_x, z = d.gatehouse_half - d.wall + 0.5, screws[0].seat[2]
    profile = convex([(wall_x, z - 13), (wall_x - 7, z - 5), (wall_x - 7, z + 5), (wall_x, z + 13)])
    behind = d.front + d.fascia_thickness
    return both_sides(along_y(profile, (behind, behind + 6.5)))


def _baffle(d: Design, wall_y: float, towards: int, top: float) -> Manifold:
    root = (wall_y - towards, top + 1)
    tip = (wall_y + towards * d.baffle_reach, top - d.baffle_reach)
    profile = convex([(y, z - below) for y, z in (root, tip) for below in (0, d.wall * 2**0.5)])
    return along_x(profile, around(0, d.chute_width + 2))


def _bay_openings(d: Design) -> Manifold:
    half, (near, far) = d.chute_width / 2, d.chute_y
    x, y, z = pi_corner(d)
    back, left, right = (far - 1, d.back + 1), (-half - d.wall - 1, -half + 1), (half - 1, half + d.wall + 1)
    return union(
        [
            along_y(rectangle(around(x - PI_POWER, 13.4), (z - 2, z + 9)), back),
            along_y(rectangle(around(x - PI_HDMI, 13), (z - 2, z + 9)), back),
            *(along_y(lancet(centre, 6, (30, 64)), back) for centre in range(-36, 37, 12)),
            *(along_x(lancet(y - centre, 16, (z, z + 27)), left) for centre in PI_PORTS),
            along_x(lancet(y - PI_BOARD[1] / 2, 18, (d.wall, 26)), right),  # card
            *(along_x(lancet(y - PI_BOARD[1] / 2 + off, 6, (6, 32)), right) for off in (-18, 18)),
            # From the wells beside the gate into the bay.
            both_sides(along_x(lancet(near - d.wall - 9.5, 19, (d.wall, 29)), right)),
        ]
    )


def _blind_windows(d: Design) -> Manifold:
    """Ornament. They do not go through, so that the chute stays smooth and dark."""
    z = around((d.base_height + d.deck) / 2, 56)

    def pair(centre: float) -> CrossSection:
        return lancet(centre - 8, 12, z) + lancet(centre + 8, 12, z)

    side = along_x(pair(sum(d.chute_y) / 2), around(d.chute_width / 2 + d.wall, 2))
    return both_sides(side) + along_y(pair(0), around(d.back, 2))
