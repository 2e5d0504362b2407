"""The roll log: history, the evening's summary and fairness."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from datetime import date
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Query
from fastapi.responses import HTMLResponse, JSONResponse, Response, StreamingResponse

from engine.text import CheckError
from firmware.records.fairness import reports
from firmware.records.history.choosing import evening_named, with_check
from firmware.records.history.evening import evening, evenings, first_day
from firmware.records.history.export import csv_lines
from firmware.records.history.page import page
from firmware.records.log.reader import Filter, LogReader
from firmware.table.roll import Roll
from firmware.table.view import shareable
from firmware.table.wording import result_view, roll_view
from firmware.web import limits
from firmware.web.changes import page_of
from firmware.web.pairings import id_of
from firmware.web.routes.watch import Jpeg
from firmware.web.site import Caller, Paired, TheSite
from vision.taught import Gallery

router = APIRouter(tags=["records"])
_LARGEST_ID = 2**62
_SUMMARY_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"


async def _filter(
    site: TheSite,
    phone: Caller,
    player: Annotated[str | None, Query(max_length=200)] = None,
    check: Annotated[str | None, Query(description="Check text, or a preset, skill or label.")] = None,
    day: Annotated[date | None, Query(ge=date(1970, 1, 1), le=date(9000, 1, 1))] = None,
    evening: Annotated[str | None, Query(max_length=40, description="Its number, the day it began, or last.")] = None,
) -> Filter:
    which = Filter(
        player=player or None, day=day, evening=await site.report(evening_named, evening) if evening else None
    )
    if not check:
        return which
    try:
        # A phone may name a label of its own secret rolls. Each route says whether it gives those rolls.
        named = await site.report(with_check, replace(which, viewer=id_of(phone)), site.tower.names.rulebook, check)
        return replace(named, viewer=None)
    except CheckError as error:
        raise HTTPException(422, str(error)) from None


Which = Annotated[Filter, Depends(_filter)]


@router.get("/api/history")
async def history(
    site: TheSite,
    phone: Caller,
    which: Which,
    last: Annotated[int, Query(ge=1, le=limits.HISTORY_PAGE)] = 50,
    before: Annotated[int | None, Query(ge=1, le=_LARGEST_ID, description="A roll's id, for the next page.")] = None,
) -> JSONResponse:
    """Rolls, newest first, with a correction in its original's place. A paired phone also gets its own secret ones."""
    return JSONResponse(await site.report(_rolls, replace(which, viewer=id_of(phone)), last, before))


def _rolls(log: LogReader, which: Filter, last: int, before: int | None) -> list[dict[str, Any]]:
    rolls = list(log.as_played(which, last, before))[::-1]
    days = {number: first_day(log, number).isoformat() for number in {roll.evening for roll in rolls}}
    return [
        roll.exported() | {"evening_day": days[roll.evening], "result": shareable(result_view(roll))} for roll in rolls
    ]


@router.get("/api/history/{roll}")
async def logged_roll(site: TheSite, phone: Caller, roll: Annotated[int, Path(ge=1, le=_LARGEST_ID)]) -> JSONResponse:
    """One roll, with `shown`: its result, dice and Opportunities in the form of the view."""
    if not (record := await site.report(LogReader.roll, roll, id_of(phone))):
        raise HTTPException(404, "There is no such roll.")
    shown = roll_view(Roll.of(record, 0, site.tower.names.rulebook.parse_plain(record.check)), record)
    return JSONResponse(record.exported() | {"shown": shareable(shown)})


@router.get("/api/changes")
async def changes(
    site: TheSite, after: Annotated[int | None, Query(ge=0, lt=_LARGEST_ID, description="As last given.")] = None
) -> JSONResponse:
    """Up to 50 rolls that became public or were withdrawn, in order. With no `after`, it starts from now."""
    return JSONResponse(await site.report(page_of, after, site.tower.options.simulated))


@router.get("/api/evenings")
async def list_evenings(
    site: TheSite, which: Which, last: Annotated[int, Query(ge=1, le=limits.HISTORY_PAGE)] = 50
) -> JSONResponse:
    """Newest first. With a filter, only the rolls that match are counted."""
    return JSONResponse(await site.report(evenings, which, last))


@router.get("/api/history/{roll}/{die}.jpg", response_class=Jpeg)
async def logged_picture(
    site: TheSite, roll: Annotated[int, Path(ge=1, le=_LARGEST_ID)], die: Annotated[int, Path(ge=0)]
) -> Response:
    """The picture of one die of a public roll."""
    pictures = await site.report(_pictures, roll)
    if die >= len(pictures) or not pictures[die]:
        raise HTTPException(404, "There is no such picture.")
    return Jpeg(pictures[die])


def _pictures(log: LogReader, roll: int) -> list[bytes | None]:
    record = log.roll(roll)
    return [die.picture for die in record.dice] if record else []


@router.get("/api/history.csv", response_class=Response)
async def history_csv(site: TheSite, phone: Paired, which: Which) -> Response:
    """Every public roll, for a spreadsheet."""

    def lines() -> Iterator[str]:
        with site.tower.read_log() as log:
            yield "\ufeff"  # without it, Excel garbles names
            yield from csv_lines(log, which)

    async def batches() -> AsyncIterator[str]:
        rest = lines()
        while batch := await site.in_turn(lambda: "".join(islice(rest, 500))):
            yield batch

    download = {"Content-Disposition": 'attachment; filename="rolls.csv"'}
    return StreamingResponse(batches(), headers=download, media_type="text/csv")


@router.get("/api/summary")
async def summary(site: TheSite, which: Which) -> JSONResponse:
    """The latest evening, or the one or the day asked for: luck against the odds, Opportunities and best qualities."""
    return JSONResponse((await site.report(evening, which)).to_json())


@router.get("/summary", response_class=HTMLResponse)
async def summary_page(site: TheSite, which: Which) -> Response:
    """The same summary as a page with pictures."""
    return HTMLResponse(await site.report(_summary_page, which), headers={"Content-Security-Policy": _SUMMARY_POLICY})


def _summary_page(log: LogReader, which: Filter) -> str:
    return page(evening(log, which))


@router.get("/api/fairness")
async def fairness(site: TheSite, which: Which) -> JSONResponse:
    """A histogram with intervals and a verdict for each die, most thrown first."""
    return JSONResponse(await site.report(_fairness, site.gallery, which))


def _fairness(log: LogReader, gallery: Gallery, which: Filter) -> list[dict[str, Any]]:
    return [report.to_json() for report in reports(log, gallery, which)]
