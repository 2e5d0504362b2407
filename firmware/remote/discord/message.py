"""A roll as a Discord message. Every part is cut so that, once escaped, it is within Discord's limits."""

import io
import math
import re
from typing import Any, NamedTuple

from PIL import Image

from engine.outcome import Tone
from engine.reported import Reported
from firmware.records.log.records import RollRecord, Status, Use
from firmware.table.wording import passes, result_view

PICTURE_NAME = "dice.jpg"
_COLOURS = {
    Tone.CRITICAL: 0xF1C40F,
    Tone.SUCCESS: 0x2ECC71,
    Tone.PARTIAL: 0xE67E22,
    Tone.FAILURE: 0xE74C3C,
    Tone.FUMBLE: 0x8E1B12,
}
_NEUTRAL = 0x95A5A6
_SIDE, _ROW, _MOST_PICTURED = 128, 5, 100
_MARKUP = re.compile(r"[\\*_~`|\[\]<>]|^[#+-]|(?<=\d)\.(?= )")
_JOINS = re.compile(r"(@|:(?=\S)|\.(?=[^\W\d]))")
"""What makes a mention, an emoji or a link of the text after it."""


class Message(NamedTuple):
    body: dict[str, Any]
    picture: bytes | None = None


def text(words: str, most: int) -> str:
    """Shortens words to one line of `most` characters, and escapes Discord's markup. That may double the length."""
    words = " ".join(words.split())
    words = words if len(words) <= most else f"{words[: most - 1]}…"
    return _JOINS.sub("\\1\u200b", _MARKUP.sub(r"\\\g<0>", words))


def message_of(
    record: RollRecord,
    tower: str,
    was: RollRecord | None = None,
    again: bool = False,
    pictured: bool = True,
    copied: bool = False,
) -> Message:
    """Builds the Discord message for a roll.

    `was` is the roll that it replaces. `again` marks it as a possible repeat. `copied` says that an earlier copy may be
    in the channel, where the tower cannot edit it.
    """
    who = f"**{text(record.player, 60)}** rolled" if record.player else "Rolled"
    check = f"{text(record.preset, 60)} ({text(record.check, 400)})" if record.preset else text(record.check, 400)
    if record.system == Reported.system:  # Its text only repeats the total.
        check = text(record.outcome.get("label", ""), 400)
    line = f"{'Demo: ' if record.simulated else ''}{who} {check}: **{_verdict(record)}**"
    body: dict[str, Any] = {"content": line, "embeds": [], "attachments": [], "allowed_mentions": {"parse": []}}
    if record.status is not Status.STANDING:
        return Message(body | {"content": f"~~{line}~~ ({record.status}{_any_copy(record) * copied})"})
    # A roll that has only been given its difficulty was never wrong.
    is_detail = was and "passes" in was.outcome and (_faces(was), was.player) == (_faces(record), record.player)
    if was and was.status is Status.CORRECTED and not is_detail:
        body["content"] += " (corrected)" if _verdict(was) == _verdict(record) else f" (corrected from {_verdict(was)})"
    if was and copied:
        body["content"] += f" (in place of any other copy of roll {record.original or was.id} above)"
    if again:
        body["content"] += f" (roll {record.id}, sent again: count it once)"
    remarks = filter(None, (passes(result_view(record)), *record.remarks))
    lines = (record.working, ". ".join(remarks), _faces(record))
    embed = {
        "description": "\n".join(text(each, 650) for each in lines if each),
        "color": _COLOURS.get(record.tone or Tone.NEUTRAL, _NEUTRAL),
        "footer": {"text": " · ".join(filter(None, (f"Roll {record.id}", text(tower, 60), record.mark)))},
    }
    if picture := _picture(record) if pictured else None:
        embed["image"] = {"url": f"attachment://{PICTURE_NAME}"}
        body["attachments"] = [{"id": 0, "filename": PICTURE_NAME, "description": _faces(record)[:500]}]
    return Message(body | {"embeds": [embed]}, picture)


def _any_copy(record: RollRecord) -> str:
    return f", with any other copy of roll {record.original or record.id} above"


def _verdict(record: RollRecord) -> str:
    result = result_view(record)
    number = f", {result.caption.lower()} {result.number}" if result.has_number else ""
    return text(f"{result.headline}{number}", 100)


def _faces(record: RollRecord) -> str:
    return ", ".join(
        f"{'Fudge' if die.fudge else die.kind.words} {die.face}{' (dropped)' * (die.use is Use.DROPPED)}"
        for die in record.played
    )


def _picture(record: RollRecord) -> bytes | None:
    """The camera's pictures of the dice, side by side."""
    if not (jpegs := [die.picture for die in record.played if die.picture][:_MOST_PICTURED]):
        return None
    across = min(len(jpegs), max(_ROW, math.ceil(math.sqrt(len(jpegs)))))
    sheet = Image.new("RGB", (across * _SIDE, math.ceil(len(jpegs) / across) * _SIDE))
    try:
        for place, jpeg in enumerate(jpegs):
            row, column = divmod(place, across)
            sheet.paste(Image.open(io.BytesIO(jpeg)).resize((_SIDE, _SIDE)), (column * _SIDE, row * _SIDE))
    except OSError:
        return None  # a damaged picture must not hold up its roll
    sheet.save(file := io.BytesIO(), "JPEG", quality=88)
    return file.getvalue()
