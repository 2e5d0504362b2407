"""Whether a part prints without supports, judged layer by layer as a slicer would."""

import numpy as np
from manifold3d import CrossSection, Manifold

BED = 220
LONGEST_BRIDGE = 20
LEDGE = 0.6
"""A step this narrow holds on to the line beside it."""
LAYER = 1.0


def unsupported(solid: Manifold) -> list[tuple[float, float]]:
    """Height and area of each patch that is steeper than 45 degrees and is not a short bridge."""
    found = []
    top = solid.bounding_box()[5]
    below = solid.slice(0.03)
    for z in np.arange(0.03 + LAYER, top, LAYER):
        layer = solid.slice(z)
        for patch in (layer - below.offset(LAYER + LEDGE)).decompose():
            if patch.area() > 0.05 and not _is_bridge(patch, below):
                found.append((round(float(z), 1), patch.area()))
        below = layer
    return found


def _is_bridge(patch: CrossSection, below: CrossSection) -> bool:
    piers = patch.offset(2 * LAYER + LEDGE) ^ below
    between_piers = (patch - piers.hull().offset(LEDGE)).area() < 0.05
    return between_piers and (patch - below.offset(LONGEST_BRIDGE / 2)).is_empty()
