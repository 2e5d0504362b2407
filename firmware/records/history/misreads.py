"""How often the reader needed a person, and the pictures of those dice as a folder that can be scored."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from engine.slots import FUDGE_KEY
from firmware.records.log.reader import Filter, LogReader
from firmware.records.log.records import OTHER_DIE, Source
from firmware.text.plurals import counted

SET = "misreads"
_READ = f"source != '{Source.TYPED}' AND coalesce(doubt, '') != '{OTHER_DIE}'"


class Record(NamedTuple):
    """Of the dice that the camera saw."""

    dice: int = 0
    asked: int = 0
    corrected: int = 0
    silent: int = 0
    """Of the corrected dice, those that the reader had been sure of."""

    @property
    def text(self) -> str:
        asked, corrected = (f"{each:,} ({each / max(self.dice, 1):.1%})" for each in (self.asked, self.corrected))
        silent = f" It had been sure of {self.silent:,} of those." * bool(self.corrected)
        dice = counted(self.dice, "die", "dice")
        return f"The tower read {dice}, and asked about {asked}. People corrected {corrected}.{silent}"

    def to_json(self) -> dict[str, Any]:
        shares = {f"{key}_share": round(getattr(self, key) / max(self.dice, 1), 4) for key in ("asked", "corrected")}
        return self._asdict() | shares


def reader_record(log: LogReader, which: Filter) -> Record:
    where, values = replace(which, standing=True).sql()
    query = f"""SELECT count(*), count(doubt), total(source = '{Source.CORRECTED}'),
        total(source = '{Source.CORRECTED}' AND doubt IS NULL)
        FROM rolls CROSS JOIN dice ON dice.roll = rolls.id WHERE {where} AND {_READ}"""
    return Record(*map(int, log.database.execute(query, values).fetchone()))


def throws_by_die(log: LogReader) -> list[tuple[str | None, str, int, int]]:
    """For each die that the log has a name for: its id, that name, its public throws, and those asked about."""
    where, values = Filter(standing=True, simulated=False, test_throws=True).sql()
    query = f"""SELECT taught_id, name, count(*), count(doubt) FROM rolls CROSS JOIN dice ON dice.roll = rolls.id
        WHERE {where} AND {_READ} AND name IS NOT NULL GROUP BY 1, 2"""
    return log.database.execute(query, values).fetchall()


def write_misreads(log: LogReader, which: Filter, folder: Path) -> Counter[str]:
    """Gives how many were `labelled`, and `unanswered`. Those have no value, and go in a folder of that name."""
    import cv2
    import numpy as np

    from firmware.records.pictures import box_in, key_of
    from vision.files import replace_file

    labels = folder / "labels.jsonl"
    if labels.exists() and any(f'"set": "{SET}"'.encode() not in x for x in labels.read_bytes().splitlines()):
        raise FileExistsError(0, "It holds other labels. Choose another folder", str(labels))
    where, values = replace(which, standing=True, simulated=False, viewer=None).sql()
    query = f"""SELECT kind, value, source, doubt, jpeg FROM rolls CROSS JOIN dice ON dice.roll = rolls.id
        JOIN pictures USING (roll, place) WHERE {where} AND {_READ}
        AND (doubt IS NOT NULL OR source = '{Source.CORRECTED}') AND slot NOT LIKE '%{FUDGE_KEY}'
        ORDER BY rolls.id, place"""
    lines, counts = [], Counter(labelled=0, unanswered=0)
    for kind, value, source, doubt, jpeg in log.database.execute(query, values):
        if (picture := cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)) is None:
            continue
        is_labelled = source != Source.READ
        file = f"{'' if is_labelled else 'unanswered/'}{key_of(jpeg)}.jpg"
        replace_file(folder / file, jpeg)
        counts["labelled" if is_labelled else "unanswered"] += 1
        if is_labelled:
            dice = [{"kind": kind, "value": value, "box": box_in(picture)}]
            lines.append(json.dumps({"file": file, "set": SET, "doubt": doubt, "dice": dice}) + "\n")
    replace_file(labels, "".join(lines).encode())
    return counts
