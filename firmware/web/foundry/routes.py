"""The module's files, and what it asks of the tower."""

import asyncio
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Query, Request
from fastapi.responses import Response
from pydantic import Field

from engine.check import MAX_DICE
from firmware.records.log.reader import Filter, LogReader
from firmware.records.log.records import RollRecord
from firmware.table.commands import AskFor, AskInSecret, Cancel, EndSecret, MovedOn, Refused
from firmware.table.view import Phase, View
from firmware.web.foundry import package
from firmware.web.foundry.dice import Denomination, change_json, check_for, is_foundrys, results
from firmware.web.origins import FOUNDRY_PAIR_PATH, FOUNDRY_PATH, is_origin
from firmware.web.pairings import Phone
from firmware.web.routes.phones import PAIR_BODY, pair_device
from firmware.web.site import AnyPaired, Table, TheSite

router = APIRouter(tags=["foundry"])
WAIT_SECONDS = 15
_PAGE = 50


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
    secret: Annotated[bool, Body()] = False,
) -> dict[str, Any]:
    """Ask for these dice, once. The answer is the first roll of `check` after `after`, in `changes` or `secret`."""
    check = site.tower.names.rulebook.parse_plain(check_for(dice, formula)).text
    # The view is taken first, and the command is only for that view. So no roll can slip in between.
    view = table.view
    newest = partial(_last_secret, owner=module.id) if secret else LogReader.newest_change
    after = await site.in_turn(site.read_log, newest)
    if _asking(view) and not view.secret and site.foundry.asker not in (None, module.id):
        raise Refused("The tower is waiting for another player's dice.")
    if secret:
        await table.send(AskInSecret(AskFor(check, module.player)), view.tag)
    elif view.secret:
        raise MovedOn
    elif _asking(view) != check:
        await table.send(AskFor(check, module.player), view.tag)
    elif view is not site.tower.view:
        raise MovedOn
    site.foundry.asker = module.id
    return {"check": check, "after": after, "run": site.foundry.run}


@router.delete(f"{FOUNDRY_PATH}request", status_code=204)
async def stop_asking(site: TheSite, module: Module, table: Table) -> None:
    """Foundry no longer waits. Any other roll is left alone."""
    if (view := site.tower.view).phase is Phase.SECRET:
        await table.send(EndSecret(module.id))
    elif _asking(view) and site.foundry.asker in (None, module.id):
        await table.send(Cancel(), view.tag)


@router.get(f"{FOUNDRY_PATH}secret")
async def secret_roll(site: TheSite, module: Module, after: Annotated[int, Query(ge=0, lt=2**62)]) -> dict[str, Any]:
    """How a secret request stands. The tower's screen shows nothing of it, so the module says what is amiss."""
    # Before the log is read, so that a roll which has just settled is never taken for one that was given up.
    asking, view = site.tower.view.phase is Phase.SECRET, site.hub.view_for(module.id)
    record = await site.in_turn(site.read_log, _secret_after, module.id, after)
    prompt = f"{view.ask.text.rstrip('.')}. {view.prompt}" if view.ask else view.prompt
    return {
        "roll": record and {"check": record.check, "summary": record.summary, "dice": results(record)},
        "asking": asking,
        "prompt": prompt if view.secret else "",
        "tag": view.tag,
        "run": site.foundry.run,
    }


@router.get(f"{FOUNDRY_PATH}changes")
async def changes(
    site: TheSite,
    module: Module,
    after: Annotated[int | None, Query(ge=0, lt=2**62, description="Left out, it starts from now.")] = None,
    asking: Annotated[str, Query(description="As last given. The answer waits for news of either.")] = "",
) -> dict[str, Any]:
    """Public rolls and their withdrawals, in order, and the check that the tower is `asking` for Foundry."""
    if not site.streams.has_room(module):
        raise HTTPException(503, "Too many Foundry pages are open.", {"Retry-After": "10"})
    deadline = asyncio.get_running_loop().time() + WAIT_SECONDS
    with site.streams.seat(module):
        while True:
            news, now_asking = site.streams.news, _asking(site.tower.view)
            page = await site.in_turn(site.read_log, _page, after, site.tower.options.simulated)
            if module not in site.control.pairings.phones():
                raise HTTPException(401, "Foundry has been unpaired.", {"WWW-Authenticate": "Bearer"})
            is_news = page["after"] != after or now_asking not in (None, asking)
            if is_news or site.streams.closing or asyncio.get_running_loop().time() > deadline:
                return page | {"asking": asking if now_asking is None else now_asking, "run": site.foundry.run}
            await news.wait()


@router.post(f"{FOUNDRY_PATH}claim")
async def claim(
    site: TheSite, module: Module, roll: Annotated[int, Body()], page: Annotated[str, Body(max_length=40)]
) -> dict[str, bool]:
    """Whether this page is the one to put a loose roll in chat."""
    return {"yours": site.foundry.claim(roll, page)}


def _asking(view: View) -> str | None:
    """The check that is open for Foundry. None while something else has the tower."""
    if view.phase in (Phase.SECRET, Phase.ACTIVITY):
        return None
    return view.check.text if view.can_cancel and is_foundrys(view.check.text) else ""


def _last_secret(log: LogReader, owner: str) -> int:
    return max(log.secrets(owner, 1), default=0)


def _secret_after(log: LogReader, owner: str, after: int) -> RollRecord | None:
    """A stray die, as a secret roll ends, is logged under the table's own check."""
    records = (log.roll(roll, owner) for roll in log.secrets(owner) if roll > after)
    return next((record for record in records if record and is_foundrys(record.check)), None)


def _page(log: LogReader, after: int | None, simulated: bool) -> dict[str, Any]:
    if after is None or after > log.newest_change():
        return {"after": log.newest_change(), "changes": []}
    found = log.changes(after, _PAGE, simulated)
    entries = [change_json(each) | {"stands": _stands(log, each.record.id)} for each in found]
    return {"after": found[-1].id if found else after, "changes": entries}


def _stands(log: LogReader, roll: int) -> bool:
    """As of now. A page that was cut off must not use a roll that has since been put right."""
    return any(log.rolls(Filter(after=roll - 1, before=roll + 1, standing=True)))
