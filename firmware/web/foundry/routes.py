"""The module's files, and what it asks of the tower."""

import asyncio
from secrets import token_hex
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Query, Request
from fastapi.responses import Response
from pydantic import Field

from engine.check import MAX_DICE
from firmware.records.log.reader import LogReader
from firmware.records.log.records import Change, RollRecord
from firmware.table.commands import Answer, AskFor, AskInSecret, EndSecret, MovedOn, Refused, ReportTotal
from firmware.table.view import View
from firmware.web.changes import change_json, page_of, results
from firmware.web.foundry import package
from firmware.web.foundry.dice import Denomination, check_for, is_foundrys, reported_check
from firmware.web.origins import FOUNDRY_PAIR_PATH, FOUNDRY_PATH, is_origin
from firmware.web.pairings import Phone
from firmware.web.routes.phones import PAIR_BODY, pair_device
from firmware.web.site import AnyPaired, Table, TheSite

router = APIRouter(tags=["foundry"])
WAIT_SECONDS = 15


async def _module(site: TheSite, phone: AnyPaired) -> Phone:
    if not phone.origin:
        raise HTTPException(401, "Pair Foundry with the tower first.", {"WWW-Authenticate": "Bearer"})
    if not site.tower.options.sends:
        raise Refused("This is the demo. Start it with --send to use its dice.")
    return phone


Module = Annotated[Phone, Depends(_module)]


@router.get("/foundry/module.json")
async def manifest(request: Request) -> dict[str, Any]:
    """The manifest URL for Foundry's Install Module."""
    return package.manifest(str(request.base_url))


@router.get("/foundry/dicetower.zip", response_class=Response)
async def download(site: TheSite, request: Request) -> Response:
    """The module, to unpack in Foundry's Data/modules."""
    return Response(await site.in_turn(package.archive, str(request.base_url)), media_type="application/zip")


@router.post(FOUNDRY_PAIR_PATH, openapi_extra={"requestBody": PAIR_BODY})
async def pair(site: TheSite, request: Request) -> dict[str, object]:
    """As /api/pair, but the token is good only for these routes, and only from the caller's origin."""
    if not is_origin(origin := request.headers.get("origin", "")):
        raise HTTPException(403, "Pair from Foundry's own page.")
    return await pair_device(site, request, origin)


@router.put(f"{FOUNDRY_PATH}request")
async def ask(
    site: TheSite,
    module: Module,
    table: Table,
    dice: Annotated[dict[Denomination, Annotated[int, Field(ge=1, le=MAX_DICE)]], Body(min_length=1)],
    formula: Annotated[str, Body(max_length=1000)] = "",
    terms: Annotated[str, Body(max_length=1000, description="The terms of `dice`, if not those of `formula`.")] = "",
    roll: Annotated[str, Body(max_length=40, description="The same for each request of one roll.")] = "",
    secret: Annotated[bool, Body(description="Leave the answer out of this pairing's `changes`.")] = False,
) -> dict[str, Any]:
    """Ask for these dice, once and in private. The answer is the first roll of `check` after `after`, in `secret`."""
    check = site.tower.names.rulebook.parse_plain(check_for(dice, terms or formula, formula)).text
    # The view is taken first, and the command is only for that view. So no roll can slip in between.
    view = table.view
    after = await site.in_turn(site.read_log, _last_roll)
    if _asking(view) != check:
        await table.send(request := AskInSecret(AskFor(check, module.player), roll or token_hex(8)), view.tag)
        site.foundry.answers[module.id] = request.answer
    elif view is not site.tower.view_for(module.id):
        raise MovedOn
    after = max(after, site.foundry.answers.get(module.id, Answer()).after)
    site.foundry.answers_after[module.id] = None if secret else after
    site.streams.wake()
    return {"check": check, "after": after, "run": site.foundry.run}


@router.delete(f"{FOUNDRY_PATH}request", status_code=204)
async def stop_asking(module: Module, table: Table) -> None:
    """Foundry no longer waits. Any other roll is left alone."""
    if table.view.secret:
        await table.send(EndSecret(module.id))


@router.get(f"{FOUNDRY_PATH}secret")
async def secret_roll(site: TheSite, module: Module, after: Annotated[int, Query(ge=0, lt=2**62)]) -> dict[str, Any]:
    """How this pairing's request stands, with its roll once that has settled."""
    # Before the log is read, so that a roll which has just settled is never taken for one that was given up.
    view = site.tower.view_for(module.id)
    record = await _answer(site, module, after)
    prompt = f"{view.ask.text.rstrip('.')}. {view.prompt}" if view.ask else view.prompt
    return {
        "roll": record
        and {"roll": record.id, "check": record.check, "summary": record.summary, "dice": results(record)},
        "asking": view.secret,
        "prompt": prompt if view.secret else "",
        "tag": view.tag,
        "run": site.foundry.run,
    }


@router.post(f"{FOUNDRY_PATH}reveal")
async def reveal(
    module: Module,
    table: Table,
    rolls: Annotated[list[Annotated[int, Field(ge=1, lt=2**62)]], Body(min_length=1, max_length=MAX_DICE)],
    total: Annotated[float, Body(gt=-1e9, lt=1e9, allow_inf_nan=False)],
    formula: Annotated[str, Body(max_length=1000)] = "",
) -> dict[str, int | None]:
    """A public chat message shows these rolls' dice. They become one public roll, with Foundry's total, once."""
    await table.send(report := ReportTotal(tuple(rolls), reported_check(total, formula)))
    return {"roll": next(iter(report.published), None)}


@router.get(f"{FOUNDRY_PATH}changes")
async def changes(
    site: TheSite,
    module: Module,
    after: Annotated[int | None, Query(ge=0, lt=2**62, description="Left out, it starts from now.")] = None,
    asking: Annotated[str, Query(description="As last given. The answer waits for news of either.")] = "",
) -> dict[str, Any]:
    """Public rolls and their withdrawals, in order, and the check that the tower is `asking` for this pairing."""
    if not site.streams.has_room(module):
        raise HTTPException(503, "Too many Foundry pages are open.", {"Retry-After": "10"})
    deadline = asyncio.get_running_loop().time() + WAIT_SECONDS
    with site.streams.seat(module):
        while True:
            news, now_asking = site.streams.news, _asking(site.tower.view_for(module.id))
            page = await site.in_turn(site.read_log, page_of, after, site.tower.options.simulated)
            if not now_asking and after is not None and (own := await _own_answer(site, module, asking)):
                now_asking = f"answered {own.uid}"
                # It has no change of its own, and its roll's id is above the `after` that the request was given.
                page["changes"] += [change_json(Change(own.id, own), stands=True)] * (now_asking != asking)
            if module not in site.control.pairings.phones():
                raise HTTPException(401, "Foundry has been unpaired.", {"WWW-Authenticate": "Bearer"})
            is_news = page["after"] != after or now_asking != asking
            if is_news or site.streams.closing or asyncio.get_running_loop().time() > deadline:
                entries = [each | {"asked": is_foundrys(each["check"])} for each in page["changes"]]
                return page | {"changes": entries, "asking": now_asking, "run": site.foundry.run}
            await news.wait()


@router.post(f"{FOUNDRY_PATH}claim")
async def claim(
    site: TheSite, module: Module, roll: Annotated[int, Body()], page: Annotated[str, Body(max_length=40)]
) -> dict[str, bool]:
    """Whether this page is the one to put a loose roll in chat."""
    return {"yours": site.foundry.claim(roll, page)}


async def _answer(site: TheSite, module: Phone, after: int) -> RollRecord | None:
    """Returns the roll that answers this module's request: from the table, or else from the roll log."""
    answer = site.foundry.answers.get(module.id, Answer())
    if answer.record and answer.record.id > after:
        return answer.record
    return await site.in_turn(site.read_log, _answer_after, module.id, after)


async def _own_answer(site: TheSite, module: Phone, asking: str) -> RollRecord | None:
    """Returns the private roll for a version 0.1.0 module, which looks for its faces among the changes."""
    known = site.foundry.answers_after
    # After a restart, only the module knows that it waits. It is given its last roll once, and ignores an old one.
    after = known.get(module.id, 0 if is_foundrys(asking) else None)
    record = None if after is None else await _answer(site, module, after)
    if record:
        known.setdefault(module.id, record.id)
    return record


def _asking(view: View) -> str:
    """The check that is open, in the view of the pairing that asked for it."""
    return view.check.text if view.secret and view.can_cancel else ""


def _last_roll(log: LogReader) -> int:
    return log.database.execute("SELECT coalesce(max(id), 0) FROM rolls").fetchone()[0]


def _answer_after(log: LogReader, owner: str, after: int) -> RollRecord | None:
    """Finds Foundry's roll in the log. It skips a stray die that landed as the secret ended."""
    records = (log.roll(roll, owner) for roll in log.secrets(owner) if roll > after)
    return next((record for record in records if record and is_foundrys(record.check)), None)
