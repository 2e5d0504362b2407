"""History and the Discord card, in Chromium."""

from datetime import datetime

from firmware.remote.output import Remote
from firmware.table.commands import Correct, OnRoll, SetPlayer, TypeFaces
from tests.discord import channel, until
from tests.firmware.web.test_browser import browser, expect, paired, pytestmark, tap, visit
from tests.tables import NOON

__all__ = ["browser", "channel", "pytestmark", "visit"]


def test_history_keeps_its_date_and_its_order_as_older_rolls_load(served, visit):
    web = served("1d20").wait(datetime(2027, 1, 15, 23).timestamp() - NOON).send(SetPlayer("Ada")).throw("d20=2")
    web.wait(7200).send(SetPlayer("Bo"))
    for _ in range(52):
        web.send(TypeFaces((3,)))
    web.send(OnRoll(1, Correct(0, 4)))
    page = visit(web, "/#history")
    lines, dates = page.locator("#history li[id]"), page.locator("#history h3")
    expect(dates).to_have_text(["Friday, January 15, 2027"])
    expect(lines.first).to_have_id("roll-53")
    tap(page, "Older rolls")
    expect(lines).to_have_count(54)
    expect(lines.nth(52)).to_have_id("roll-54")
    expect(dates).to_have_text(["Friday, January 15, 2027"])
    page.evaluate("location.hash = 'history?player=Ada&evening=1'")
    expect(page.locator("#history h2")).to_have_text("Ada · Friday 15 January 2027, 23:00 to 23:00: 1 roll")


def test_a_phone_corrects_a_wrong_thread_and_the_waiting_roll_goes(served, visit, channel):
    web = served("1d20", f'[discord]\nwebhook = "{channel.url}?thread_id=78"')
    web.attach(Remote)
    page = paired(visit, web.throw("d20=7"))
    page.evaluate("location.hash = 'tower'")
    tap(page, "Change")
    page.get_by_label("Webhook address").fill(f"{channel.url}?thread_id=77")
    tap(page, "Send rolls there")
    assert until(lambda: channel.lines) == ["Rolled 1d20: **Total, 7**"]
    expect(page.get_by_label("Webhook address")).to_be_hidden()
