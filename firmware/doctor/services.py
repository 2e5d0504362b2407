"""Tests each service that is set up, and sends it no roll. No finding holds an address or a password."""

from collections.abc import Iterator
from contextlib import closing

from firmware.doctor.finding import Finding, Status
from firmware.settings import Settings
from firmware.settings.addresses import webhook_of


def check_discord(settings: Settings) -> Iterator[Finding]:
    if not settings.discord.webhook:
        return
    from firmware.remote.courier import Later, Stopped
    from firmware.remote.discord.webhook import Rejected, Webhook

    try:
        with closing(Webhook(webhook_of(settings.discord.webhook))) as webhook:
            webhook.look()
    except (Stopped, Rejected):
        fix = "Copy its address again, and set discord.webhook."
        yield Finding("discord", Status.FAIL, "Discord does not know that webhook.", fix)
    except Later as error:
        if str(error):
            yield Finding("discord", Status.FAIL, str(error), "Check the tower's network, and its clock.")
        else:
            yield Finding("discord", Status.WARN, "Discord asks the tower to wait.", "Run doctor again in a minute.")
    else:
        yield Finding("discord", Status.OK, "The webhook answers.")
