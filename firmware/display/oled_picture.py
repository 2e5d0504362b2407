"""The same view, cut down to 128x64: a heading, one large line, one small line and the four buttons."""

import textwrap
from collections import Counter
from functools import cache, partial
from typing import NamedTuple

import segno
from PIL import Image, ImageChops, ImageDraw, ImageFont

from firmware.display import theme
from firmware.records.log.records import Use
from firmware.table.view import Choice, Code, ConventionView, Leaning, Phase, ResultView, View
from firmware.text.console import plain

WIDTH, HEIGHT = 128, 64
_LETTER_WIDTH, _SMALL = 5, 8
"""The pixel font's size. At that height, an outline font's 6 looks like an 8."""
_KEYS_TOP = 54


class Card(NamedTuple):
    heading: str
    large: str
    small: str = ""
    number: str = ""
    inverted: bool = False
    columns: tuple[tuple[str, ...], ...] = ()
    """A small table, in place of the large and small lines."""


def card_for(view: View) -> Card:
    if menu := view.menu:
        if menu.buttons:
            return Card(menu.title, ", ".join(row.label for row in menu.rows))
        row = menu.rows[menu.cursor]
        return Card(f"{menu.cursor + 1}/{len(menu.rows)} {menu.title}", row.label, row.detail)
    notice = view.notices[0] if view.notices else None
    if notice and view.phase in (Phase.READY, Phase.ATTRACT):
        return Card("! Fault" if notice.fault else "", notice.text, view.prompt)
    card = _card_for_phase(view)
    if (booth := view.convention) and booth.example:
        return Card(f"EXAMPLE · {booth.rolls_today} today", " ".join(booth.lines), view.prompt, card.number)
    if view.turn_is_new and (offer := next((each for each in view.reminders if each.offer), None)):
        card = card._replace(small=f"{offer.offer}? From {offer.player}" if offer.player else f"{offer.offer}?")
    if booth and booth.take_home and booth.leaders:
        best = f"{booth.leaders_title}: {booth.leaders[0].score}"
        card = Card(booth.title, booth.lines[-1], best, str(booth.score))
    if notice:
        return card._replace(heading=f"! {notice.text}" if notice.fault else notice.text)
    return _card_at_booth(card, view, booth) if booth and view.phase in (Phase.READY, Phase.RESULT) else card


def _card_at_booth(card: Card, view: View, booth: ConventionView) -> Card:
    if offer := booth.offer:
        way = "easier" if offer.verdict is Leaning.BETTER else "harder"
        return card._replace(
            heading=offer.text, large=card.large if view.result else "Pick", small=f"Make which roll {way}?"
        )
    effect = None if booth.take_home else booth.effect or booth.felt
    return card._replace(heading=booth.heading, small=effect.brief if effect else card.small)


def _card_for_phase(view: View) -> Card:
    if panel := view.panel:
        return Card(panel.title, " ".join((*panel.lines[:1], *(panel.warnings or panel.lines[1:]))))
    if view.ask:
        guess = next((f"{die.face}?" for die in view.dice if die.use is Use.UNSURE), "")
        if len(view.answers) > 1 and not view.convention:
            dice = ", ".join(f"{die.kind} {die.face}" for die in view.dice)
            heading, large = (view.ask.text, view.ask.question) if view.ask.question else ("", view.ask.text)
            return Card(heading, large, dice)
        return Card(view.ask.text, view.prompt, number=guess)
    heading = f"{(view.result or view).player} {view.shown.title}".strip()
    if result := view.result:
        small = ("" if view.convention else view.next_up) or _details(view, result)
        # A button's label may be cut short, so one that asks is written out.
        if asking := [each.label for each in view.extras if each.asks and each.choice in view.buttons]:
            small = f"{result.verdict}. {asking[0]}?"
        if result.in_force:
            heading = f"{result.in_force[-1].label.upper()} {heading}"
        large = result.banner.upper() or result.caption or result.verdict
        return Card(heading, large, small, result.figure, bool(result.banner))
    faces = " ".join(die.face for die in view.dice if die.use is Use.COUNTED)
    if view.again:
        return Card(_tally(view) or faces, view.again.headline.upper(), view.prompt, inverted=True)
    if view.prospects and not view.dice:
        columns = tuple((each.kind, each.chance, each.quality) for each in view.prospects)
        return Card(heading, "", f"chance, mean {view.prospects[0].caption}", columns=columns)
    reminder = next((each.text.rpartition(": ")[2] for each in view.reminders if each.applied), "")
    goal = f" of {view.check.goal}" * (len(view.wanted) == 1)
    odds = view.check.expected or (view.check.chance and f"{view.check.chance} chance{goal}")
    small = _tally(view) or (f"So far: {faces}" if faces else reminder or odds)
    return Card(heading, view.prompt, small)


def _tally(view: View) -> str:
    return view.tally.so_far or view.tally.count if view.tally else ""


def _details(view: View, result: ResultView) -> str:
    verdicts = Counter(each.briefly[-1] for each in view.opportunities if each.verdict)
    chain = (verdict if count == 1 else f"{verdict} ×{count}" for verdict, count in verdicts.items())
    parts = [part.figure or part.words for part in result.parts]
    if len(parts) == 1:
        parts = [f"{result.parts[0].label}: {parts[0]}"]
    displaced = result.verdict if result.success is not None and (result.caption or result.banner) else ""
    words = ", ".join(filter(None, (displaced, *chain, *parts, *result.remarks, result.mark)))
    return words or view.near_miss.partition(",")[0] or result.working * (result.working != result.figure)


def draw_oled(view: View) -> Image.Image:
    image = Image.new("1", (WIDTH, HEIGHT))
    if view.code:
        _draw_code(image, view.code)
        return image
    card = card_for(view)
    left, foot = min(54, 8 + 23 * len(card.number)) if card.number else 0, 43 if card.small else _KEYS_TOP - 1
    _write(image, card.heading, (0, 1, WIDTH, 9))
    _write(image, card.number, (0, 6, left, foot + 2), 38)
    _write(image, card.large, (left, 10, WIDTH, foot), 24)
    _write(image, card.small, (0, 44, WIDTH, 52))
    for place, column in enumerate(card.columns):
        left, right = (WIDTH * edge // len(card.columns) for edge in (place, place + 1))
        for row, text in enumerate(column):
            _write(image, text, (left, 13 + 10 * row, right, 21 + 10 * row))
    if card.inverted:
        image.paste(ImageChops.logical_xor(image, Image.new("1", (WIDTH, _KEYS_TOP - 1), 255)))
    _draw_keys(image, view.buttons)
    return image


def _draw_keys(image: Image.Image, buttons: tuple[Choice, ...]) -> None:
    """Draws the four buttons' labels. Until they fit, the longest loses its last word."""
    labels = [choice.label or "  " for choice in buttons]
    while (spare := WIDTH - _LETTER_WIDTH * len("".join(labels))) < 12:
        longest = max(labels, key=len)
        labels[labels.index(longest)] = longest.rpartition(" ")[0] or longest[:-1]
    left = 0
    for label in labels:
        right = left + _LETTER_WIDTH * len(label) + spare // len(labels)
        image.paste(255, (left + 1, _KEYS_TOP, right - 1, _KEYS_TOP + 1))
        _write(image, label, (left, _KEYS_TOP + 2, right, HEIGHT))
        left = right


def _draw_code(image: Image.Image, code: Code) -> None:
    rows = list(segno.make_qr(code.url, error="l").matrix_iter(border=1))
    modules = Image.frombytes("L", (len(rows),) * 2, bytes(0 if dark else 255 for row in rows for dark in row))
    side = len(rows) * max(1, HEIGHT // len(rows))
    image.paste(255, (0, 0, HEIGHT, HEIGHT))
    image.paste(modules.resize((side, side), Image.Resampling.NEAREST), ((HEIGHT - side) // 2,) * 2)
    _write(image, code.title, (HEIGHT + 2, 0, WIDTH, 24))
    _write(image, code.caption.removeprefix("http://"), (HEIGHT + 2, 24, WIDTH, HEIGHT))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(theme.PIXEL_FONT if size == _SMALL else theme.FONT, size)


def _write(image: Image.Image, text: str, box: tuple[int, int, int, int], largest: int = _SMALL) -> None:
    left, top, right, bottom = box
    if not (text := plain(text[:200]).strip()):
        return
    size, lines = _fitted(text, right - left, bottom - top, largest)
    for row, line in enumerate(lines):
        middle = (top + bottom + (2 * row + 1 - len(lines)) * size) // 2
        draw = partial(ImageDraw.Draw(image).text, fill=255, font=_font(size), anchor="mm")
        if size == _SMALL and "." in line:  # its full stop is a cross, so 2.4 would read as 2+4
            draw(((left + right) // 2, middle + 2), "".join("·" if each == "." else " " for each in line))
            line = line.replace(".", " ")
        draw(((left + right) // 2, middle), line)


def _fitted(text: str, width: int, height: int, largest: int) -> tuple[int, list[str]]:
    for size in range(largest, 12, -1):
        letters = max(1, int(len(text) * width / max(1, _font(size).getlength(text, "1"))))
        lines = textwrap.wrap(text, letters, break_long_words=False)
        if len(lines) * size <= height and all(_font(size).getlength(line, "1") <= width for line in lines):
            return size, lines
    return _SMALL, textwrap.wrap(text, width // _LETTER_WIDTH, max_lines=height // _SMALL, placeholder="…")
