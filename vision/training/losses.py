"""What each network is marked on. Every function gives named parts, which the trainer sums and reports."""

import torch
from torch import Tensor
from torch.nn import functional

from vision.detection import labels
from vision.detection.labels import GLYPHS, OTHER_GLYPH, PIPS, TURNS, Facet, Layer, Shape, Side, Spot, Whole
from vision.geometry.crops import FINDER_CELL, POSE_CELL, POSE_CELLS, POSE_SIDE
from vision.training.pool import Named
from vision.training.records import MOST_FACES
from vision.training.samples import EXPERT_TURNS, lattice
from vision.training.staging import STEEPEST, TILTS

_CUE_TILTS = torch.from_numpy(labels.CUE_TILTS)
_FIRST_PIP = GLYPHS.index(PIPS[0])
_STEEPEST_FACE, _STEEPEST_D4_SIDE = 1.24, 1.38
"""Radians; the poser may find or miss a steeper one. From above, a d4's sides are all at 1.23."""


def _mean(errors: Tensor, weights: Tensor) -> Tensor:
    return (errors * weights).sum() / (weights.sum() + 1e-6)


def _surprise(scores: Tensor, classes: Tensor, smoothing: float = 0.002) -> Tensor:
    return functional.cross_entropy(scores, classes.long(), reduction="none", label_smoothing=smoothing)


def _focal(scores: Tensor, target: Tensor) -> Tensor:
    surprise = functional.binary_cross_entropy_with_logits(scores, target, reduction="none")
    return surprise * (scores.sigmoid() - target).square()


def _peaks(cells: Tensor, centres: Tensor, spreads: Tensor | float) -> Tensor:
    """For each centre, a Gaussian over the cells that is 1 at the nearest."""
    squares = (centres[:, :, None] - cells).square().sum(-1)
    return ((squares.amin(-1, keepdim=True) - squares) / (2 * spreads**2)).exp()


def _of(values: Tensor, owners: Tensor) -> Tensor:
    return values.gather(1, owners[..., None].expand(-1, -1, values.shape[-1]))


def finder_loss(outputs: tuple[Tensor, ...], batch: Named) -> Named:
    spots, sizes = outputs[0].flatten(1, 2), batch["sizes"][..., None]
    cells, spreads = lattice(outputs[0].shape[1]).view(-1, 2) * FINDER_CELL, (sizes.abs() * 0.15).clamp(min=2.2)
    peaks = _peaks(cells, batch["centres"], spreads)
    target, owners = (peaks * (sizes > 0)).max(1)
    either_way = (peaks * (sizes < 0)).amax(1) > target.clamp(min=0.05)
    x, y, size, spread = _of(torch.cat([batch["centres"], sizes.clamp(min=1), spreads], -1), owners).unbind(-1)
    # Big dice, with their many cells, must not rule.
    weight = torch.where(target > 0.03, (2.2 / spread) ** 1.4, 0.25) * ~either_way
    near, offsets = target.square() * weight, (torch.stack([x, y], -1) - cells) / size[..., None]
    return {
        "score": (_focal(spots[..., Spot.SCORE] - Spot.COLD, target) * weight).sum() / len(spots) * 2,
        "place": _mean((spots[..., Spot.OFFSET] - offsets).abs().sum(-1), near) * 2,
        "size": _mean((spots[..., Spot.LOG_SIZE] - (size / FINDER_CELL).log()).abs(), near) * 2,
    }


def segmenter_loss(outputs: tuple[Tensor, ...], batch: Named) -> Named:
    errors = (_focal(outputs[0], batch["targets"]) * batch["weights"]).sum((1, 2)).mean(0)
    masks = functional.binary_cross_entropy_with_logits(outputs[0], batch["targets"], reduction="none").mean((0, 1, 2))
    return {
        "hand": masks[Layer.HAND] * 40,
        "ghost": masks[Layer.GHOST] * 10,
        "moving": errors[Layer.MOVING] * 2,
        "arrived": errors[Layer.ARRIVED] * 2,
        "die": errors[Layer.DIE] * 0.6,
    }


def _whole_loss(whole: Tensor, batch: Named) -> Named:
    die, flaws = (batch["shape"] != Shape.NO_DIE).float(), batch["flaws"]
    slips = (whole[:, Whole.CENTRE.start : Whole.EDGES.stop] - batch["outline"]).abs()
    outline = slips[:, :3].sum(-1) + slips[:, 3:].sum(-1) * (1 - batch["real"])  # a photo's edges are unknown
    wrong = functional.binary_cross_entropy_with_logits(whole[:, Whole.FLAWS], flaws.clamp(min=0), reduction="none")
    return {
        "shape": _surprise(whole[:, Whole.SHAPE], batch["shape"]).mean() * 2.5,
        "flaws": _mean((wrong * (flaws >= 0)).sum(-1), die) * 1.2,
        "outline": _mean(outline, die * (1 - 0.7 * batch["real"])) * 2.5,
    }


def _facet_targets(batch: Named) -> Tensor:
    """Each face's `Facet` from its tilt onwards. The stretch is that of `crops.stretch_of`."""
    a, b, c, d = batch["axes"].flatten(2).unbind(-1)
    area = (a * d - b * c).abs() + 1e-9
    xx, xy, yy = a * a + b * b + area, a * c + b * d, c * c + d * d + area  # in proportion to the stretch's matrix
    odd = torch.stack([(xx - yy) / 2, xy], -1) / ((xx + yy) * area).sqrt()[..., None]
    amount = odd.norm(dim=-1, keepdim=True) + 1e-6
    x, y = batch["corners"].unbind(-1)
    spin = torch.atan2(xx * y - xy * x, yy * x - xy * y) * torch.where(batch["shape"] == Shape.D4, 3, 4)[:, None]
    stretch = [area.log()[..., None] / 2, odd * amount.asinh() / amount]
    return torch.cat([batch["tilts"], *stretch, spin.cos()[..., None], spin.sin()[..., None]], -1)


def _facet_loss(facets: Tensor, offsets: Tensor, targets: Tensor, weights: Tensor, spun: Tensor) -> Named:
    errors = (facets - torch.cat([facets[..., :1], offsets, targets], -1)).abs()
    return {
        "offset": _mean(errors[..., Facet.OFFSET].sum(-1), weights),
        "tilt": _mean(errors[..., Facet.TILT].sum(-1), weights) * 4,
        "stretch": _mean(errors[..., Facet.STRETCH].sum(-1), weights) * 2,
        "spin": _mean(errors[..., Facet.SPIN].sum(-1), weights * spun) * 0.4,
    }


def counter_loss(outputs: tuple[Tensor, ...], batch: Named) -> Named:
    whole, facet, pips = outputs
    pipped, slants = batch["shape"] == Shape.PIPPED, batch["tilts"].norm(dim=-1)
    # Where two faces point at the camera about equally, the counter must leave the die to the poser.
    plain = (batch["face_count"] < 2) | (slants[:, 1] - slants[:, 0] > 0.15)
    count = batch["glyphs"][:, 0] - _FIRST_PIP
    known = (count >= -_FIRST_PIP) & ((batch["hidden"][:, 0] < 0.02) | (batch["hidden"][:, 0] > 0.15))
    count = torch.where(pipped & plain & (count >= 0) & (count < 6) & (batch["hidden"][:, 0] < 0.02), count, 6)
    weights = pipped * plain * (1 - 0.7 * batch["real"])
    facets = _facet_loss(facet, batch["centres"][:, 0], _facet_targets(batch)[:, 0], weights, 1 - batch["real"])
    counting = {"pips": _mean(_surprise(pips, count), known * (0.2 + pipped)) * 3}
    return _whole_loss(whole, batch) | {name: loss / 2 for name, loss in facets.items()} | counting


def _odds_of_up(cues: Tensor, tilts: Tensor) -> Tensor:
    """The renders' own leaning to low tilts is added here, so that the cues learn only what the picture shows."""
    blend = ((tilts[..., None, :] - _CUE_TILTS).square().sum(-1) / (-2 * labels.CUE_WIDTH**2)).softmax(-1)
    squares = tilts.square().sum(-1)
    prior = torch.stack([share / spread**2 * (squares / (-2 * spread**2)).exp() for share, spread in TILTS]).sum(0)
    return (blend * cues[:, None]).sum(-1) * labels.CUE_GAIN + torch.log(prior) - 6 * (squares > STEEPEST**2 + 0.05)


def leveller_loss(outputs: tuple[Tensor, ...], batch: Named) -> Named:
    cues = outputs[0].flatten(1)
    rivals = _odds_of_up(cues, batch["ups"]) - 1e4 * (torch.arange(MOST_FACES) >= batch["up_count"][:, None])
    # Against every other tilt too: it is a weaker lesson, but every sample teaches it.
    anywhere = _odds_of_up(cues, _CUE_TILTS.expand(len(cues), -1, -1)) + _CUE_TILTS.norm(dim=-1).log()
    return {
        "up": -rivals.log_softmax(-1)[:, 0].mean(),
        "up anywhere": (torch.cat([rivals[:, :1], anywhere], 1).logsumexp(-1) - rivals[:, 0]).mean() * 0.3,
    }


def poser_loss(outputs: tuple[Tensor, ...], batch: Named) -> Named:
    whole, facets, shape = outputs[0], outputs[1].flatten(1, 2), batch["shape"]
    places, cells = torch.arange(MOST_FACES), lattice(POSE_CELLS).view(-1, 2)
    centres, in_view = batch["centres"] * (POSE_SIDE / POSE_CELL), places < batch["face_count"][:, None]
    d4 = (shape == Shape.D4)[:, None]
    wanted = in_view & (batch["tilts"].norm(dim=-1) < torch.where(d4, _STEEPEST_D4_SIDE, _STEEPEST_FACE))
    peaks = _peaks(cells, centres, 0.85)
    target, owners = (peaks * wanted[..., None]).max(1)
    either_way = (peaks * (in_view & ~wanted)[..., None]).amax(1) > target.clamp(min=0.03)
    trust = (
        (shape != Shape.ODD)
        * (shape != Shape.NO_DIE)
        * (1 - 0.6 * batch["real"])
        * (1 - 0.7 * (batch["flaws"][:, 1] > 0))
    )
    scores = (_focal(facets[..., Facet.SCORE] - Facet.COLD, target) * ~either_way).sum(1)
    geometry = _facet_loss(
        facets, _of(centres, owners) - cells, _of(_facet_targets(batch), owners), target.square() * trust[:, None], d4
    )
    return _whole_loss(whole, batch) | geometry | {"faces": _mean(scores, trust) * 0.5}


def face_loss(outputs: tuple[Tensor, ...], batch: Named) -> Named:
    sides, shape, glyph, hidden = outputs[0], batch["shape"], batch["glyphs"], batch["hidden"]
    d4, clear, lost, drawn = shape == Shape.D4, hidden < 0.02, hidden > 0.15, batch["real"] == 0
    classes = torch.arange(len(GLYPHS))
    allowed = (classes == glyph[:, None]) & ~(lost | d4)[:, None] | (classes == OTHER_GLYPH) & (d4 | ~clear)[:, None]
    allowed |= (classes == 10) & (~drawn & ~lost & (shape == Shape.D10) & (glyph == 0))[
        :, None
    ]  # a label's 10 is either
    joint = sides[..., Side.GLYPH].flatten(1).log_softmax(-1).view(len(sides), TURNS, -1)
    by_turn = (joint - 1e4 * ~allowed[:, None]).logsumexp(-1)
    right = by_turn.logsumexp(-1)
    past = (torch.arange(TURNS) - batch["turn"][:, None]) % TURNS
    upright = (1 - torch.minimum(past, TURNS - past)).clamp(min=0)
    turn = -(upright * (by_turn - right[:, None])).sum(-1)

    thirds = past * (3 / TURNS)
    values = batch["corner_values"].gather(1, thirds.round().long() % 3)
    unreadable = (~d4 | lost | (glyph == OTHER_GLYPH))[:, None]
    tips = _surprise(sides[..., Side.D4].mT, torch.where(unreadable, 4, (values - 1).clamp(min=0)))
    counted = ((thirds - thirds.round()).abs() < 0.24) * torch.where(unreadable, 0.03 + 0.3 * d4[:, None], values > 0)
    return {
        "glyph": -right.mean() - 0.002 * joint.logsumexp(1).mean(),
        "turn": (turn * (drawn & clear & ~d4 & (glyph < _FIRST_PIP))).mean() * 0.3,
        "shape": _surprise(sides[..., Side.SHAPE].mean(1), shape).mean() * 0.4,
        "d4": _mean(tips, counted) * 0.8,
    }


def expert_loss(outputs: tuple[Tensor, ...], batch: Named) -> Named:
    """The samples' leaning to upright numerals is added here, so that the expert itself learns none."""
    leaning = EXPERT_TURNS.log()[:, None] * (torch.arange(Side.COUNT) < Side.GLYPH.stop)
    return face_loss((outputs[0] + leaning * (batch["real"] == 0)[:, None, None],), batch)
