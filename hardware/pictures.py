"""The build guide's pictures: the finished tower, an exploded view, a cutaway and one for each step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from manifold3d import Manifold
from PIL import Image, ImageDraw, ImageFont, ImageOps
from scipy.spatial.transform import Rotation

from engine.kinds import Kind
from hardware import dice
from hardware.cad.assembly import Finish, Step, fit_test_pieces, on_the_bench, parts, screws
from hardware.cad.cables import cables
from hardware.cad.fit_test import laid_out
from hardware.cad.shapes import FAR, box, outline
from hardware.cad.tray import floor_plan
from hardware.components import MODULE_3
from hardware.design import Design
from hardware.drawing import PAPER, Colour, Projection

SCREW, CABLE, INK, SIGHT = (226, 60, 50), (236, 96, 160), (40, 44, 56), (176, 220, 250)
CUT_STONE = (120, 108, 96)
LABEL_WIDTH, LINE = 150, 25

STEP_VIEWS = {
    Step.TRAY: ("tray", 25, 24),
    Step.PI: ("base", 150, 30),
    Step.SHAFT: ("base", 112, 24),
    Step.SCREEN: ("fascia", 122, 18),
    Step.CAMERA: ("shaft", 40, 32),
    Step.FASCIA: ("shaft", 58, 14),
    Step.LAMP: ("shaft", 58, 18),
    Step.LANTERNS: ("tray", 24, 24),
}
"""The part that stays still, then azimuth and elevation."""


@dataclass(frozen=True)
class Thing:
    solid: Manifold
    colour: Colour
    label: str | None = None


def pictures(d: Design) -> Iterator[tuple[str, Image.Image]]:
    standing = [Thing(each.solid, each.finish.value) for each in parts(d)]
    yield "tower", _picture(standing + _thrown_dice(d), 22, 24, 1000)
    apart = [Thing(each.solid.translate(each.apart), each.finish.value, each.name) for each in parts(d)]
    yield "exploded", _picture(apart, 52, 18, 1200)
    yield "cutaway", _picture(_cutaway(d), 90, 0, 900)
    yield "cables", _picture(_cable_runs(d), 18, 16, 900)
    yield "fit-test", _picture(_fit_test(d), 15, 50, 720)
    for step, (_, azimuth, elevation) in STEP_VIEWS.items():
        yield f"step-{step.value}-{step.name.lower()}", _picture(_step(d, step), azimuth, elevation, 720)


def _thrown_dice(d: Design) -> list[Thing]:
    found = []
    for kind, x, y, colour in (
        (Kind.D12, -14, 22, (232, 72, 66)),
        (Kind.D8, 18, 40, (250, 240, 215)),
        (Kind.D10, -42, 42, (110, 190, 250)),
    ):
        corners = Rotation.from_euler("z", x).apply(dice.lying(kind))
        found.append(Thing(Manifold.hull_points(corners + np.array([x, y, d.floor])), colour))
    return found


def _cutaway(d: Design) -> list[Thing]:
    named = {"crown", "shaft", "ramp", "pi", "screen", "camera", "lamp", "lining"}
    things = [Thing(each.solid, each.finish.value, each.name if each.name in named else None) for each in parts(d)]
    sight = Manifold.hull_points([*outline(floor_plan(d), d.floor), d.lens(MODULE_3)])
    behind = [Thing(each.solid ^ box((FAR[0], -0.5), FAR, FAR), _faded(each.colour)) for each in things]
    things.append(Thing(sight - sight.translate((0, 0, -4)), SIGHT, "line of sight"))
    cut = [replace(each, solid=each.solid ^ box((-0.5, 0), FAR, FAR)) for each in things]
    return behind + [replace(each, colour=CUT_STONE) if each.colour == Finish.STONE.value else each for each in cut]


def _cable_runs(d: Design) -> list[Thing]:
    """With the front and the ramp off."""
    shown = [Thing(each.solid, _faded(each.finish.value)) for each in parts(d) if each.name in ("base", "shaft", "arm")]
    shown += [
        Thing(each.solid, each.finish.value) for each in parts(d) if each.name in ("pi", "camera", "strip", "lamp")
    ]
    colours = {"camera ribbon": CABLE, "screen ribbon": (70, 130, 240), "button leads": (60, 170, 90)}
    return shown + [Thing(each.solid(), colours.get(each.name, SCREW), each.name) for each in cables(d)]


def _fit_test(d: Design) -> list[Thing]:
    pieces = fit_test_pieces(d)
    lying = laid_out([each.on_bed() for each in pieces])
    return [Thing(solid, Finish.STONE.value, each.name) for each, solid in zip(pieces, lying, strict=True)]


def _step(d: Design, step: Step) -> list[Thing]:
    """What is already there is pale. What is new hovers by its place, with its screws drawn out."""
    bench = on_the_bench(d, step)
    host = next(each for each in bench if each.name == STEP_VIEWS[step][0])
    things, moves = [], []
    for each in bench:
        if each.step is step:
            moves.append(np.subtract(each.apart, host.apart))
            things.append(Thing(each.solid.translate(moves[-1]), each.finish.value, each.name))
        elif step is Step.FASCIA and each.step is Step.SCREEN:
            moves.append(np.array([0, -75, 0]))
            things.append(Thing(each.solid.translate(moves[-1]), each.finish.value))
        else:
            moves.append(np.zeros(3))
            things.append(Thing(each.solid, _faded(each.finish.value)))
    used = screws(d).get(step, [])
    for screw in used:
        under_head = np.argmax([(each.solid ^ screw.bearing()).volume() for each in bench])
        drawn_out = screw.body().translate(moves[under_head] - np.multiply(screw.heading, 16))
        things.append(Thing(drawn_out, SCREW, f"{screw.size} ({sum(other.size == screw.size for other in used)})"))
    if step in (Step.CAMERA, Step.LAMP):
        things = [replace(each, solid=each.solid.trim_by_plane((0, 0, 1), d.deck - 45)) for each in things]
    return things


def _faded(colour: Colour) -> Colour:
    red, green, blue = (round(0.35 * part + 0.65 * 235) for part in colour)
    return red, green, blue


def _picture(things: Sequence[Thing], azimuth: float, elevation: float, size: int) -> Image.Image:
    things = [each for each in things if not each.solid.is_empty()]
    view = Projection([each.solid for each in things], azimuth, elevation, size)
    pixels, owner = view.draw([(each.solid, each.colour) for each in things])
    anchors = {}
    for label in dict.fromkeys(each.label for each in things if each.label):
        seen = np.isin(owner, [index for index, each in enumerate(things) if each.label == label])
        if seen.any():
            _, _, _, anchors[label] = cv2.minMaxLoc(cv2.distanceTransform(seen.astype(np.uint8), cv2.DIST_L2, 3))
    picture = Image.fromarray(pixels)
    return (_labelled(picture, anchors) if anchors else picture).quantize(255, dither=Image.Dither.NONE)


def _labelled(drawing: Image.Image, anchors: dict[str, Sequence[int]]) -> Image.Image:
    """Names in a column on each side, each with a line to its part."""
    picture = ImageOps.expand(drawing, (LABEL_WIDTH, 0), PAPER)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(18)
    for left in (True, False):
        edge, y = LABEL_WIDTH if left else picture.width - LABEL_WIDTH, 0
        column = [(row, x + LABEL_WIDTH, name) for name, (x, row) in anchors.items() if (x < drawing.width / 2) == left]
        for row, x, name in sorted(column):
            y = max(row, y + LINE)
            pen.line([(edge, y), (x, row)], INK)
            pen.circle((x, row), 3, PAPER, INK)
            pen.text((edge + (-6 if left else 6), y), name.replace("-", " "), INK, font, "rm" if left else "lm")
    return picture
