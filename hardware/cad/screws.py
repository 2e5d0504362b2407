"""Every screw: the parts cut their holes from these, and the tests check that a driver reaches each."""

from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold

from hardware.cad.shapes import disc, outline, union
from hardware.design import Point, Span

DOWN: Point = (0, 0, -1)
PILOT = 0.87
"""The hole that a screw cuts its thread in, as a share of the screw's diameter."""
CLEARANCE = 0.4
"""How much wider than a screw, in millimetres, is a hole that it passes through."""


@dataclass(frozen=True)
class Screw:
    """A machine screw that cuts its own thread in plastic."""

    diameter: float
    length: float
    seat: Point
    """Under the head."""
    heading: Point = DOWN

    @property
    def size(self) -> str:
        return f"M{self.diameter:g} x {self.length:g}"

    def body(self) -> Manifold:
        # The shank is drawn inside its thread, which is meant to bite.
        head = self._rod(self.diameter * 1.8, (-self.diameter * 0.7, 0))
        return head + self._rod(self.diameter * 0.8, (-0.5, self.length))

    def pilot(self) -> Manifold:
        return self._rod(self.diameter * PILOT, (-1, self.length + 0.6))

    def clearance(self) -> Manifold:
        return self._rod(self.diameter + CLEARANCE, (-1, self.length))

    def bearing(self) -> Manifold:
        """What the head presses on."""
        return self._rod(self.diameter * 1.8, (0, 0.5))

    def thread(self) -> Manifold:
        return self._rod(self.diameter, (0, self.length))

    def driver(self) -> Manifold:
        """A 5 mm shaft 100 mm long, and its handle."""
        return self._rod(5, (-100, -self.diameter)) + self._rod(28, (-190, -100))

    def _rod(self, diameter: float, span: Span) -> Manifold:
        heading = np.array(self.heading, float)
        axes = np.array([np.roll(heading, 1), np.roll(heading, 2), heading])
        points = np.array([point for z in span for point in outline(disc((0, 0), diameter), z)])
        return Manifold.hull_points(points @ axes + self.seat)


def pilots(screws: list[Screw]) -> Manifold:
    return union(screw.pilot() for screw in screws)


def clearances(screws: list[Screw]) -> Manifold:
    return union(screw.clearance() for screw in screws)
