"""Dice in their shape and colour, each beside its real picture."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO
from math import ceil
from typing import NamedTuple

import pygame

from engine.kinds import Colour, Kind
from engine.outcome import Mark as Ruling
from firmware.display import theme
from firmware.display.area import GAP, Area, square
from firmware.display.canvas import Canvas
from firmware.display.outlines import SHAPES, Icon
from firmware.display.shapes import die_picture
from firmware.records.log.records import Use
from firmware.table.view import DieView, WantedDie

_LARGEST = 170
_CAPTION = 18
_SMALLEST_WITH_EXTRAS = 46
# The room that a die takes, in its own widths, with its photo beside it, below it or left out.
_BESIDE, _ABOVE, _ALONE = (1.75, 1.0), (1.0, 1.75), (1.0, 1.0)
_BADGES = {
    Ruling.HIT: (Icon.TICK, theme.SUCCESS),
    Ruling.AGAIN: (Icon.STAR, theme.GOLD),
    Ruling.REROLL: (Icon.TURN, theme.GOLD),
    Ruling.CRITICAL: (Icon.SPARK, theme.CRITICAL),
    Ruling.FUMBLE: (Icon.BOLT, theme.FAILURE),
}


class Layout(NamedTuple):
    side: float
    columns: int
    form: tuple[float, float]
    caption: float


class DieLayout(NamedTuple):
    die: Area
    photo: Area | None
    alone: Area
    """Where a die with no photo goes."""
    caption: Area | None


def draw_dice(canvas: Canvas, area: Area, dice: Sequence[DieView], wanted: Sequence[WantedDie] = ()) -> None:
    """The dice thrown, then those still wanted. A crowd loses its photos first, and then its captions."""
    dice = sorted(dice, key=lambda die: die.position)
    groups = list(Counter(wanted).items()) if len(dice) + len(wanted) > 4 else [(each, 1) for each in wanted]
    mixed = len({die.kind for die in dice}) > 1
    captions = [die.note or die.role or die.name or die.kind.words * mixed for die in dice]
    captions += [" ".join(filter(None, (each.colour, each.role))) for each, _ in groups]
    if not captions:
        return
    # Like rolls that were made as one each keep to a row.
    sizes = set(Counter(die.part for die in dice).values())
    run = sizes.pop() if len(sizes) == 1 and dice[-1].part else 1
    strip = _CAPTION * (any(captions) and len(captions) <= 12)
    places = _arranged(area, len(captions), any(die.picture for die in dice), strip, run)
    for caption, place in zip(captions, places, strict=True):
        if place.caption:
            canvas.text(caption, place.caption, 17, canvas.quiet, smallest=10)
    for die, place in zip(dice, places, strict=False):
        if die.picture and place.photo:
            cut = place.photo.width / 7
            canvas.card(place.photo, canvas.quiet, cut)
            canvas.photo(_decoded(die.picture), place.photo.inset(1.5), cut - 1)
        draw_die(canvas, place.die if die.picture else place.alone, die)
    for (each, many), place in zip(groups, places[len(dice) :], strict=True):
        colour = theme.TILE if dice and not each.colour else theme.DICE[each.colour]
        if each.any_size:
            _draw_any(canvas, place.alone, each.name, colour)
        else:
            draw_shape(canvas, place.alone, each.kind, each.name, colour, number_size=0.62)
        if many > 1:
            badge = square(place.alone.at(0.85, 0.15), max(28, place.alone.width * 0.36))
            canvas.mark(Icon.DOT, badge, theme.GOLD)
            canvas.text(f"×{many}", badge.inset(2), badge.height / 2, theme.SHADE, smallest=8)


def draw_blank(canvas: Canvas, area: Area, kind: Kind, colour: str) -> None:
    draw_shape(canvas, area, kind, "00" if kind is Kind.D100 else kind.value, colour, number_size=0.62)


def _draw_any(canvas: Canvas, area: Area, name: str, colour: str) -> None:
    """A disc, which is no die's shape."""
    canvas.mark(Icon.DOT, area.inset(area.width * 0.04), canvas.ink)
    canvas.mark(Icon.DOT, area.inset(area.width * 0.07), colour)
    canvas.text(name, area.inset(area.width * 0.15), area.width * 0.32, _ink_on(colour), smallest=6)


def _ink_on(colour: str) -> str:
    return theme.SHADE if pygame.Color(colour).grayscale().r > 140 else theme.DICE[Colour.WHITE]


def draw_die(canvas: Canvas, area: Area, die: DieView) -> None:
    label = f"{die.face}?" if die.use is Use.UNSURE else die.face
    stands = die.use is Use.COUNTED and die.mark not in (Ruling.MISS, Ruling.REROLL, Ruling.DROPPED)
    draw_shape(canvas, area, die.kind, label, theme.DICE[die.colour] if stands else theme.TILE)
    if die.use in (Use.DROPPED, Use.IGNORED) or die.mark is Ruling.DROPPED:
        canvas.mark(Icon.STRIKE, area.inset(area.width * 0.12), theme.FAILURE)
    if die.mark in _BADGES:
        mark, colour = _BADGES[die.mark]
        badge = square(area.at(0.85, 0.15), area.width * 0.36)
        canvas.mark(Icon.DOT, badge, theme.SHADE)
        canvas.mark(mark, badge.inset(badge.width * 0.14), colour)


def draw_shape(canvas: Canvas, area: Area, kind: Kind, label: str, colour: str, number_size: float = 1) -> None:
    shape, side = SHAPES[kind], area.width
    canvas.stamp(die_picture(kind, canvas.pixels(area).width, colour, canvas.ink), area)
    place = square(area.at(0.5, 0.5 + shape.number_down), side * shape.number_size * 1.22)
    canvas.text(label, place, side * shape.number_size * number_size, _ink_on(colour), smallest=6)


def _arranged(area: Area, count: int, photos: bool, caption: float, run: int) -> list[DieLayout]:
    gap = GAP if count <= 20 else 1
    tiers = [[(_BESIDE, caption), (_ABOVE, caption)]] * photos + [[(_ALONE, caption)], [(_ALONE, 0)]]
    for tier in tiers:
        layouts = (
            Layout(min((width - gap) / form[0], (height - gap - strip) / form[1], _LARGEST), columns, form, strip)
            for columns in range(run, max(run, min(count, 25)) + 1, run)
            for across in [area.width + gap - 16 * (run > 1) * (columns // run - 1)]
            for width, height in [(across / columns, (area.height + gap) / ceil(count / columns))]
            for form, strip in tier
        )
        if (best := max(layouts)).side >= _SMALLEST_WITH_EXTRAS:
            break
    width, height = best.side * best.form[0], best.side * best.form[1] + best.caption
    rows = ceil(count / best.columns)
    block = area.middle(min(area.width, best.columns * (width + 40)), rows * (height + gap) - gap)
    cells = block.grid(count, best.columns, gap)
    if run > 1:  # The dice of one roll close up.
        slack = cells[0].width - width
        cells = [cell._replace(x=cell.x - slack * (i % run - (run - 1) / 2)) for i, cell in enumerate(cells)]
    return [_place_in(cell, best) for cell in cells]


def _place_in(cell: Area, layout: Layout) -> DieLayout:
    side = layout.side
    strip, room = cell.inset(-GAP / 3, 0).bottom(layout.caption, 0)
    room = room.middle(side * layout.form[0], room.height)
    die, rest = room.left(side, 0.05 * side) if layout.form == _BESIDE else room.top(side, 0.05 * side)
    photo = None if layout.form == _ALONE else rest.fitted()
    return DieLayout(die, photo, room.top(side)[0].fitted(), strip if layout.caption else None)


@lru_cache(maxsize=32)
def _decoded(picture: bytes) -> pygame.Surface:
    return pygame.image.load(BytesIO(picture))
