"""The whole tower: every part, how it lies on the print bed, and the step at which it is fitted."""

from dataclasses import dataclass, replace
from enum import Enum, IntEnum
from functools import cache

from manifold3d import Manifold

from hardware.cad import arm, bought, crown, fascia, fit_test, keep, lantern, tray
from hardware.cad.screws import Screw
from hardware.cad.shapes import union
from hardware.design import Design, Point


class Step(IntEnum):
    TRAY = 1
    PI = 2
    SHAFT = 3
    SCREEN = 4
    CAMERA = 5
    FASCIA = 6
    LAMP = 7
    LANTERNS = 8


class Finish(Enum):
    """Red, green and blue in the pictures."""

    STONE = (178, 174, 166)
    SLATE = (58, 74, 104)
    AMBER = (255, 178, 48)
    WHITE = (255, 252, 232)
    CLOTH = (38, 104, 78)
    BOARD = (46, 140, 84)
    GLASS = (18, 20, 28)
    BRASS = (214, 168, 78)


@dataclass(frozen=True)
class Part:
    name: str
    solid: Manifold
    finish: Finish
    step: Step
    apart: Point
    """Where the exploded view moves it."""
    print_turn: Point | None = None
    """Degrees about x, y and z that lay it on the bed. None for a bought part."""

    def on_bed(self) -> Manifold:
        turned = self.solid.rotate(self.print_turn)
        return turned.translate([-low for low in turned.bounding_box()[:3]])


UPRIGHT, UPSIDE_DOWN, FACE_DOWN = (0, 0, 0), (180, 0, 0), (90, 0, 0)


@cache
def parts(d: Design) -> tuple[Part, ...]:
    """A name that occurs twice is one part, used twice."""
    stone, slate = Finish.STONE, Finish.SLATE
    found = [
        Part("tray", tray.tray(d), stone, Step.TRAY, (0, -70, 0), UPRIGHT),
        Part("lining", tray.lining(d), Finish.CLOTH, Step.TRAY, (0, -70, 85)),
        Part("base", keep.base(d), stone, Step.PI, (0, 0, 0), UPRIGHT),
        Part("pi", bought.pi(d), Finish.BOARD, Step.PI, (0, 0, 100)),
        Part("switch-modules", bought.switch_modules(d), Finish.GLASS, Step.PI, (0, 0, 100)),
        Part("ramp", keep.ramp(d), slate, Step.SHAFT, (0, 0, 115), (-d.ramp_degrees, 0, 0)),
        Part("shaft", keep.shaft(d), stone, Step.SHAFT, (0, 0, 135), UPSIDE_DOWN),
        Part("screen", bought.screen(d), Finish.GLASS, Step.SCREEN, (0, -85, 135)),
        Part("buttons", bought.buttons(d), Finish.BRASS, Step.SCREEN, (0, -175, 135)),
        Part("fascia", fascia.fascia(d), slate, Step.SCREEN, (0, -135, 135), FACE_DOWN),
        *(Part("clamp", bar, stone, Step.SCREEN, (0, -50, 135), FACE_DOWN) for bar in fascia.clamps(d)),
        Part("arm", arm.arm(d), stone, Step.CAMERA, (0, 0, 175), UPRIGHT),
        Part("camera", bought.camera(d), Finish.BOARD, Step.CAMERA, (0, 0, 205)),
        Part("lid", arm.lid(d), slate, Step.LAMP, (0, 0, 225), UPRIGHT),
        Part("lamp", bought.lamp(d), Finish.WHITE, Step.LAMP, (0, 0, 240)),
        Part("gem", arm.gem(d), Finish.AMBER, Step.LAMP, (0, 0, 265), UPSIDE_DOWN),
        *(Part("peg", peg, slate, Step.LAMP, (0, 0, 160), UPRIGHT) for peg in keep.pegs(d)),
        Part("crown", crown.crown(d), stone, Step.LAMP, (0, 45, 185), UPRIGHT),
    ]
    for turn, x in ((0, 45), (180, -45)):
        found += [
            Part(name, solid.rotate((0, 0, turn)), finish, Step.LANTERNS, (x, -70, lift), lie)
            for name, solid, finish, lift, lie in (
                ("lantern", lantern.lantern(d), stone, 0, UPRIGHT),
                ("strip", lantern.strip(d), Finish.AMBER, 70, None),
                ("diffuser", lantern.diffuser(d), Finish.WHITE, 70, (0, 90, 0)),
                ("roof", lantern.roof(d), slate, 95, UPRIGHT),
            )
        ]
    return tuple(found)


def part(d: Design, name: str) -> Manifold:
    return next(found.solid for found in parts(d) if found.name == name)


def printed(d: Design) -> dict[str, Manifold]:
    """What each STL file holds, lying on the bed: one of each printed part, and the fit test."""
    found = {name: each.on_bed() for name, each in _printed_parts(d).items()}
    found["fit-test"] = union(fit_test.laid_out([each.on_bed() for each in fit_test_pieces(d)]))
    return dict(sorted(found.items()))


def fit_test_pieces(d: Design) -> list[Part]:
    """Each is still where it belongs in the tower."""
    whole = _printed_parts(d)
    return [replace(whole[name], solid=whole[name].solid ^ region) for name, region in fit_test.regions(d).items()]


def _printed_parts(d: Design) -> dict[str, Part]:
    spare = Part("oled-plate", fascia.oled_plate(d), Finish.SLATE, Step.SCREEN, (0, 0, 0), FACE_DOWN)
    return {each.name: each for each in (spare, *reversed(parts(d))) if each.print_turn is not None}


def screws(d: Design) -> dict[Step, list[Screw]]:
    return {
        Step.PI: keep.pi_screws(d),
        Step.SHAFT: keep.collar_screws(d),
        Step.SCREEN: fascia.clamp_screws(d),
        Step.CAMERA: arm.camera_screws(d) + keep.arm_screws(d),
        Step.FASCIA: keep.fascia_screws(d),
        Step.LAMP: arm.lid_screws(d),
    }


def on_the_bench(d: Design, step: Step) -> list[Part]:
    """What is joined together by the end of a step. The screen goes into the fascia away from the tower."""
    if step in (Step.TRAY, Step.SCREEN):
        return [each for each in parts(d) if each.step is step]
    waiting = {Step.TRAY: Step.LANTERNS, Step.SCREEN: Step.FASCIA}
    return [each for each in parts(d) if waiting.get(each.step, each.step) <= step]
