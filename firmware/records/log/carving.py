"""Finds rows on the pages of an SQLite file without following its trees, for when a page that leads to them is lost.

The layout is that of https://sqlite.org/fileformat2.html. The write-ahead log is not looked at.
"""

import mmap
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

PAGE = 4096
"""SQLite's default, which every roll log has. The header that says so may be the page that is lost."""
_TABLE_LEAF, _INDEX_LEAF, _INDEX_INNER = 13, 10, 2
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8)


def carve(path: Path) -> Iterator[tuple[Any, ...]]:
    """Every row and index entry that parses. A row's id is its first column, if that is stored as null."""
    if path.stat().st_size < PAGE:
        return
    with path.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as file:
        for start in range(PAGE, len(file) - PAGE + 1, PAGE):
            page = file[start : start + PAGE]
            if page[0] in (_TABLE_LEAF, _INDEX_LEAF, _INDEX_INNER):
                pointers = 12 if page[0] == _INDEX_INNER else 8
                for (cell,) in struct.iter_unpack(">H", page[pointers:][: 2 * int.from_bytes(page[3:5])]):
                    with suppress(IndexError, ValueError, struct.error):
                        yield _row(file, page, cell)


def _row(file: mmap.mmap, page: bytes, at: int) -> tuple[Any, ...]:
    is_table = page[0] == _TABLE_LEAF
    size, at = _varint(page, at + 4 * (page[0] == _INDEX_INNER))
    key, at = _varint(page, at) if is_table else (None, at)
    most, least = PAGE - 35 if is_table else (PAGE - 12) * 64 // 255 - 23, (PAGE - 12) * 32 // 255 - 23
    here = size if size <= most else spill if (spill := least + (size - least) % (PAGE - 4)) <= most else least
    payload, following = bytearray(page[at : at + here]), int.from_bytes(page[at + here : at + here + 4])
    while len(payload) < size <= len(file) and 1 < following <= len(file) // PAGE:
        overflow = file[(following - 1) * PAGE : following * PAGE]
        payload, following = payload + overflow[4:], int.from_bytes(overflow[:4])
    if len(payload) < size:
        raise ValueError("the row is cut short")
    first, *rest = _values(bytes(payload[:size]))
    return (key if first is None else first, *rest)


def _values(record: bytes) -> Iterator[Any]:
    header, at = _varint(record, 0)
    start = header
    while at < header:
        kind, at = _varint(record, at)
        size = _INTEGER_BYTES[kind] if kind < 7 else 8 if kind == 7 else max(kind - 12, 0) // 2
        raw, start = record[start : start + size], start + size
        if kind >= 12:
            yield raw.decode() if kind % 2 else raw
        elif kind == 7:
            yield struct.unpack(">d", raw)[0]
        else:
            yield {0: None, 8: 0, 9: 1}.get(kind, int.from_bytes(raw, signed=True))
    if start != len(record):
        raise ValueError("the row is garbled")


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number, and where it ends. No number here needs the ninth byte."""
    number = 0
    for end in range(at, at + 8):
        number = number << 7 | data[end] & 127
        if data[end] < 128:
            return number, end + 1
    raise ValueError("the number is garbled")
