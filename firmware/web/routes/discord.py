"""Setting Discord up from a paired phone. The address goes in, and never comes out."""

import asyncio
from contextlib import closing
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException

from firmware.outputs.tower import Tower
from firmware.remote.output import UseWebhook
from firmware.settings import SettingsError, read_settings, save_setting
from firmware.settings.addresses import webhook_of
from firmware.table.commands import Refused
from firmware.web.site import Paired, Table, TheSite

router = APIRouter(prefix="/api/discord", tags=["discord"])


@router.get("")
async def discord(site: TheSite, phone: Paired) -> dict[str, bool]:
    """Whether a webhook is set."""
    settings, _ = await asyncio.to_thread(read_settings, site.tower.paths.settings)
    return {"on": bool(settings.discord.webhook)}


@router.put("")
async def set_webhook(
    site: TheSite, table: Table, webhook: Annotated[str, Body(embed=True, max_length=1000)]
) -> dict[str, str]:
    """Send rolls to this webhook from now on. `note` says how that stands."""
    _refuse_if_locked(site.tower)
    try:
        address = webhook_of(webhook)
    except ValueError as error:
        raise HTTPException(422, f"The {error}.") from None
    await asyncio.to_thread(_must_not_be_gone, address)
    await asyncio.to_thread(_save, site.tower, address)
    await table.send(UseWebhook(address))
    sends = site.tower.options.sends
    return {"note": "Rolls now go to Discord." if sends else "Saved. The demo sends its rolls only with --send."}


@router.delete("", status_code=204)
async def turn_off(site: TheSite, table: Table) -> None:
    """Forget the webhook, and any rolls that wait for it."""
    _refuse_if_locked(site.tower)
    await asyncio.to_thread(_save, site.tower, "")
    await table.send(UseWebhook(""))


def _refuse_if_locked(tower: Tower) -> None:
    if tower.settings.convention.enabled:
        raise Refused("Convention mode locks this.")


def _must_not_be_gone(address: str) -> None:
    """Refuses an address if Discord says that its webhook is gone. If Discord cannot be reached, it is accepted."""
    from firmware.remote.courier import Later, Stopped
    from firmware.remote.discord.webhook import Gone, Rejected, Webhook

    try:
        with closing(Webhook(address)) as webhook:
            webhook.look(timeout=2)
    except (Later, Stopped, Rejected) as error:
        if isinstance(error, Gone) and error.by_discord:
            raise Refused("Discord does not know that webhook. Copy its whole address again.") from None


def _save(tower: Tower, address: str) -> None:
    try:
        save_setting(tower.paths.settings, "discord", "webhook", address)
    except (SettingsError, OSError) as error:
        raise Refused(f"The settings could not be saved: {getattr(error, 'strerror', None) or error}") from None
