"""Convention mode: the words that coach a visitor, their challenge, and the day's figures."""

from firmware.display import theme
from firmware.display.area import GAP, MARGIN, Area
from firmware.display.canvas import LEFT, RIGHT, Canvas
from firmware.display.outlines import Icon
from firmware.display.scenes.card import draw_card
from firmware.display.scenes.dice import draw_dice
from firmware.display.scenes.menu import draw_qr
from firmware.display.scenes.panel import draw_histogram
from firmware.display.scenes.roll import VERDICT_MARKS
from firmware.table.leaderboard import SHOWN
from firmware.table.view import Code, ConventionView, EffectOffer, EffectOption, View


def draw_coach(canvas: Canvas, area: Area, view: View, booth: ConventionView) -> Area:
    """Draws the booth's instructions in place of the header, and returns the room that is left."""
    band, rest = area.top(80 if canvas.upright else 68 if canvas.roomy else 52, 0)
    canvas.fill(band, theme.SHADE)
    if booth.marks:
        strip, rest = rest.top(20 if canvas.roomy else 14, 0)
        canvas.fill(strip, theme.SHADE)
        for passed, cell in zip(booth.marks, strip.inset(8, 1).columns(len(booth.marks), 3), strict=True):
            _draw_mark(canvas, cell, passed)
    else:
        canvas.fill(band.bottom(1.5)[0], theme.GOLD)
    words = band.inset(8, 3)
    if None in booth.marks and booth.score is not None:
        score, words = words.right(56)
        number, caption = score.rows(5, 2)
        canvas.text(str(booth.score), number, 36, theme.PARCHMENT)
        canvas.text("Score", caption, 14, theme.MUTED)
    title, lines = words.top(band.height * (0.36 if canvas.upright else 0.52), 0)
    if booth.example:
        tag, title = title.right(title.height * (3.6 if canvas.upright else 5))
        canvas.card(tag, theme.PARCHMENT)
        canvas.text("EXAMPLE", tag.inset(6, 1), 26, theme.SHADE)
    canvas.text(booth.heading, title, 30, theme.GOLD, LEFT)
    canvas.text(" ".join(booth.lines) or view.check.text, lines, 20, theme.PARCHMENT, LEFT)
    return rest


def _draw_mark(canvas: Canvas, area: Area, passed: bool | None) -> None:
    if passed is None:
        canvas.card(area, theme.TILE, 3)
    else:
        canvas.card(area, theme.SUCCESS if passed else theme.FAILURE, 3)
        canvas.mark(Icon.TICK if passed else Icon.CROSS, area.inset(1.5), theme.SHADE)


def draw_effects_in_force(canvas: Canvas, area: Area, booth: ConventionView) -> Area:
    """What an effect did to the result on show goes above it, and what one does to the next roll goes below."""
    height = 36 if canvas.upright else 26
    for effect in filter(None, (booth.felt, booth.effect)):
        band, area = area.top(height, 0) if effect is booth.felt else area.bottom(height, 0)
        canvas.fill(band.inset(0, 1), theme.VERDICTS[effect.verdict])
        words = band.inset(MARGIN, 3)
        fits = canvas.upright or canvas.width_of(effect.text, 15) + 20 <= words.width
        canvas.text(effect.text if fits else effect.brief, words, 20, theme.SHADE, mark=VERDICT_MARKS[effect.verdict])
    return area


def draw_effect_offer(canvas: Canvas, area: Area, view: View, offer: EffectOffer, progress: float) -> None:
    """The result, and beside it the roll that each effect would lead to."""
    if view.result:
        roll, area = area.top(area.height * 0.24) if canvas.upright else area.left(area.width * 0.28)
        dice, card = roll.left(roll.width * 0.4) if canvas.upright else roll.top(roll.height * 0.34)
        draw_dice(canvas, dice, view.dice)
        draw_card(canvas, card, view.result, progress)
    canvas.card(area, theme.VERDICTS[offer.verdict])
    heading, area = area.inset(3).top(38 if canvas.roomy else 26, 0)
    canvas.text(offer.text, heading.inset(6, 1), 34, theme.SHADE, mark=VERDICT_MARKS[offer.verdict])
    for button, (option, cell) in enumerate(zip(offer.options, area.grid(len(offer.options), 1, 3), strict=True), 1):
        _draw_option(canvas, cell, option, button, theme.VERDICTS[offer.verdict])


def _draw_option(canvas: Canvas, area: Area, option: EffectOption, button: int, colour: str) -> None:
    """Draws one effect that a visitor may pick, with pips for the number of its button."""
    canvas.card(area, theme.SHADE, 5)
    canvas.touch(area, option.command)
    pips, words = area.inset(6, 3).left(6)
    if option.button:
        for pip in pips.middle(6, 9 * button - 3).grid(button, 1, 3):
            canvas.mark(Icon.DOT, pip, theme.GOLD)
    effect, story = words.rows(1, 1)
    canvas.text(option.text, effect, 20, colour, LEFT, smallest=11)
    canvas.text(option.story, story, 17, theme.PARCHMENT, LEFT, smallest=11)


def draw_scores(canvas: Canvas, area: Area, view: View, booth: ConventionView, code: Code) -> None:
    """The end of a challenge."""
    board, home = draw_coach(canvas, area, view, booth).inset(MARGIN, GAP).halves(0.52)
    _draw_leaders(canvas, board, booth, 34 if canvas.roomy else 24)
    caption, picture = home.bottom(28 if canvas.roomy else 20, 2)
    draw_qr(canvas, picture, code.url)
    canvas.text(code.title, caption, 24, theme.GOLD)


def _draw_leaders(canvas: Canvas, area: Area, booth: ConventionView, size: float) -> None:
    heading, *cells = area.grid(SHOWN + 1, 1, 3)
    canvas.text(booth.leaders_title, heading.inset(4, 0), size * 0.9, theme.GOLD, LEFT)
    for leader, cell in zip(booth.leaders, cells, strict=False):
        canvas.card(cell, theme.GOLD if leader.current else theme.TILE, 4)
        ink, line = theme.SHADE if leader.current else theme.PARCHMENT, cell.inset(6, 1)
        place, line = line.left(size * 1.3)
        score, name = line.right(size * 2)
        canvas.text(str(leader.place), place, size, ink, LEFT)
        canvas.text(leader.name, name, size, ink, LEFT)
        canvas.text(str(leader.score), score, size, ink, RIGHT)


def draw_day(canvas: Canvas, area: Area, booth: ConventionView, watch: Code | None) -> Area:
    """Draws the day's figures: down the side of a large screen, and along the foot of any other."""
    beside = canvas.roomy and not canvas.upright
    board, rest = area.right(216, 0) if beside else area.bottom(104 if canvas.upright else 48, 0)
    canvas.fill(board, theme.SHADE)
    board = board.inset(6, 4 if beside or canvas.upright else 2)
    if watch and beside:
        foot, board = board.bottom(96)
        code, words = foot.left(96)
        draw_qr(canvas, code, watch.url)
        canvas.text(watch.title, words, 18, theme.PARCHMENT)
    elif watch and canvas.roomy:
        code, board = board.right(board.height)
        draw_qr(canvas, code, watch.url)
    counts, chart = board.top(66 if beside else 44, 4) if beside or canvas.upright else board.left(170)
    figures = {"Rolls today": booth.rolls_today, "Most 12s in a row": booth.longest_chain}
    if beside and booth.leaders:
        figures[booth.leaders_title] = booth.leaders[0].score
    for (label, figure), row in zip(figures.items(), counts.grid(len(figures), 1, 0), strict=True):
        number, caption = row.inset(4, 0).right(canvas.width_of(str(figure), row.height))
        canvas.text(str(figure), number.inset(0, 3), 30, theme.GOLD, RIGHT)
        canvas.text(label, caption, 17, theme.MUTED, LEFT)
    draw_histogram(canvas, chart, booth.histogram, starred="12")
    return rest
