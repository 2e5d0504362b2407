"""Tests each service that is set up, and sends it no roll. No finding holds an address or a password."""

import time
from collections.abc import Iterator
from contextlib import closing
from threading import Event

from firmware.board.paths import Paths
from firmware.doctor.finding import Finding, Severity
from firmware.settings import Settings
from firmware.settings.addresses import broker_of, webhook_of
from firmware.web.pairings import Pairings

BROKER_SECONDS = 5


def check_discord(settings: Settings) -> Iterator[Finding]:
    if not settings.discord.webhook:
        return
    from firmware.remote.courier import Later, Stopped
    from firmware.remote.discord.webhook import Gone, Rejected, Webhook

    try:
        with closing(Webhook(webhook_of(settings.discord.webhook))) as webhook:
            webhook.look()
    except (Gone, Rejected):
        fix = "Copy its address again, and set discord.webhook."
        yield Finding("discord", Severity.FAIL, "Discord does not know that webhook.", fix)
    except Stopped as error:
        yield Finding("discord", Severity.FAIL, str(error), "Set discord.webhook again.")
    except Later as error:
        if str(error):
            yield Finding("discord", Severity.FAIL, str(error), "Check the tower's network, and its clock.")
        else:
            yield Finding("discord", Severity.WARN, "Discord asks the tower to wait.", "Run doctor again in a minute.")
    else:
        yield Finding("discord", Severity.OK, "The webhook answers.")


def check_mqtt(settings: Settings) -> Iterator[Finding]:
    """An empty message goes round through the broker, on a topic that no board takes for a tower's."""
    if not settings.mqtt.url:
        return
    from firmware.remote.mqtt.connection import CONNECTING, BrokerConnection, Listener
    from firmware.remote.mqtt.identity import new_id

    broker = broker_of(settings.mqtt.url, settings.mqtt.certificate)
    topic, heard = f"{new_id()}/doctor", Event()
    deadline = time.monotonic() + BROKER_SECONDS
    with closing(BrokerConnection(broker, Listener(topic, lambda *_: heard.set(), lambda: None))) as connection:
        while not heard.wait(0.05) and connection.trouble in (None, CONNECTING) and time.monotonic() < deadline:
            connection.publish(topic, b"")
        trouble = connection.trouble
    if heard.is_set():
        yield Finding("mqtt", Severity.OK, "A message went through the broker and back.")
    elif trouble:
        yield Finding("mqtt", Severity.FAIL, trouble, "Check mqtt.url, the network, and that the broker speaks MQTT 5.")
    else:
        fix = "Let this user read and write the hall's topics."
        yield Finding("mqtt", Severity.FAIL, "The broker lets the tower in, but passes on no message.", fix)


def check_foundry(settings: Settings, paths: Paths) -> Iterator[Finding]:
    """A browser calls the tower, so there is nothing for the tower to call."""
    if not any(phone.origin for phone in Pairings(paths.pairings).phones()):
        return
    if not settings.web.share:
        detail = "Foundry is paired, but sharing is off, so only a browser on this computer can reach the tower."
        yield Finding("foundry", Severity.WARN, detail, "Run dicetower settings web.share true.")
    else:
        yield Finding("foundry", Severity.OK, "Foundry is paired, and sharing is on.")
