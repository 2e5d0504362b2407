"""The page that `score` writes: scores, confusion matrices, accepted against silent, and the misses as pictures."""

import base64
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape

import cv2
from natsort import natsorted

from vision.die import SURE_FROM, Die, Image
from vision.geometry.crops import shrunk
from vision.scoring.annotate import caption
from vision.scoring.labels import LabelledDie
from vision.scoring.marking import COUNTS, Band, Mark, Score, reliability, scores, trade_off

MAX_PICTURES = 600
COLUMNS = ("dice", "physical dice", *COUNTS)
BAND_COLUMNS = ("confidence", "readings", "mean confidence", "right")
_STYLE = """
body{font:15px system-ui,sans-serif;margin:2em auto;max-width:70em;padding:0 1em}
table{border-collapse:collapse;display:inline-table;margin:0 2em 1.5em 0;vertical-align:top}
td,th{border:1px solid #ccc;padding:.2em .6em;text-align:right}caption{font-weight:bold;text-align:left}
figure{display:inline-block;width:160px;margin:.4em;vertical-align:top;font-size:12px;overflow-wrap:anywhere}
img{width:160px;height:160px;object-fit:contain;background:#eee}svg{max-width:40em;overflow:visible;margin:1em 3em 3em}
"""


def cells(score: Score) -> list[str]:
    """A score under COLUMNS."""
    counts = score.counts.values()
    shares = [str(count) if (share := score.share(count)) is None else f"{share:.1%}" for count in counts]
    return [str(score.dice), str(score.physical_dice or "?"), *shares]


def band_cells(band: Band) -> list[str]:
    """A band under BAND_COLUMNS."""
    return [f"{band.low:g} to {band.high:g}", str(band.readings), f"{band.confidence:.1%}", f"{band.right:.1%}"]


def is_miss(mark: Mark) -> bool:
    return not (mark.right and mark.sure)


def picture_of(mark: Mark, image: Image) -> bytes:
    box = mark.reading.box if mark.reading else mark.label and mark.label.place
    if box:
        (x, y), reach = map(round, box.centre), round(box.size * 0.8)
        part = image[max(y - reach, 0) : y + reach, max(x - reach, 0) : x + reach]
        image = part if part.size else image
    return cv2.imencode(".jpg", shrunk(image, 200 / max(image.shape)))[1].tobytes()


def report(title: str, marks: Sequence[Mark], pictures: Sequence[tuple[Mark, bytes]]) -> str:
    rows = [[f"{grouping}: {name}", *cells(score)] for grouping, name, score in scores(marks)]
    kinds = natsorted({mark.label.kind for mark in marks if mark.label})
    by_kind = [(_kind(mark.label), _kind(mark.reading)) for mark in marks]
    worst_first = sorted(pictures, key=lambda each: (not each[0].sure, each[0].right, not each[0].label))
    return "\n".join(
        [
            f'<!doctype html><meta charset="utf-8"><title>Score</title><style>{_STYLE}</style>',
            f"<h1>{escape(title)}</h1>",
            _table("Scores", [["", *COLUMNS], *rows]),
            _table("Is the confidence honest?", [BAND_COLUMNS, *map(band_cells, reliability(marks))]),
            "<h2>Accepted against silent</h2>",
            _curve(marks),
            "<h2>Confusion</h2><p>Labels down the side, best guesses along the top.</p>",
            _matrix("Kinds", by_kind),
            *(_matrix(kind, _values(marks, kind)) for kind in kinds),
            f"<h2>Misses</h2><p>{len(pictures)} of {sum(map(is_miss, marks))}, the silent ones first.</p>",
            *(_figure(*each) for each in worst_first),
        ]
    )


def _kind(die: Die | LabelledDie | None) -> str:
    return die.kind if die else "none"


def _values(marks: Sequence[Mark], kind: str) -> list[tuple[str, str]]:
    return [
        (str(mark.label.value), str(mark.reading.value) if mark.reading and mark.reading.kind == kind else "other")
        for mark in marks
        if mark.label and mark.label.kind == kind
    ]


def _table(title: str, rows: Iterable[Sequence[str]]) -> str:
    body = "".join("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><caption>{escape(title)}</caption>{body}</table>"


def _matrix(title: str, pairs: Sequence[tuple[str, str]]) -> str:
    counts, names = Counter(pairs), natsorted({name for pair in pairs for name in pair})
    return _table(title, [["", *names], *([row, *(str(counts[row, name] or "") for name in names)] for row in names)])


def _curve(marks: Sequence[Mark]) -> str:
    curve, dice = trade_off(marks), max(Score.of(marks).dice, 1)
    most = max((silent for _, _, silent in curve), default=0) or 1
    points = [(500 * silent / most, 250 - 250 * accepted / dice, level) for level, accepted, silent in curve]
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y, _ in points[:: len(points) // 2000 + 1])
    chosen = [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5"/>' for x, y, level in points if level >= SURE_FROM][-1:]
    return (
        '<svg viewBox="0 0 500 250" font-size="12"><rect width="500" height="250" fill="none" stroke="#999"/>'
        f'<polyline points="{line}" fill="none" stroke="#c33" stroke-width="2"/>{"".join(chosen)}'
        '<g text-anchor="end"><text x="-6" y="8">100%</text><text x="-6" y="250">0</text>'
        f'<text x="-6" y="130">accepted</text><text x="500" y="268">silent: {most / dice:.1%}</text></g>'
        f'<text y="268">The threshold falls from left to right. The dot is the default, {SURE_FROM}.</text></svg>'
    )


def _figure(mark: Mark, picture: bytes) -> str:
    truth = f"{mark.label.kind} {mark.label.value}" if mark.label else "no die"
    read = f"{caption(mark.reading)} ({mark.reading.confidence:.2f})" if mark.reading else "nothing"
    verdict = "<b>SILENT</b> " if mark.sure else ""
    return (
        f'<figure><img alt="" src="data:image/jpeg;base64,{base64.b64encode(picture).decode()}">'
        f"<figcaption>{verdict}{truth}, read as {escape(read)}<br>{escape(mark.photo.file)}</figcaption></figure>"
    )
