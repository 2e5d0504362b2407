"""The phone's Table tab in Chromium: throwing first, and a result that is whole on any phone."""

import re

import pytest

from engine.effects import Effect
from firmware.table.commands import PickEffect, SetCheck, SetPlayer
from firmware.web.routes.photo import labels_for
from tests.discord import until
from tests.firmware.web.test_browser import browser, closed, expect, paired, pytestmark, said, tap, visit  # noqa: F401
from tests.tables import die

LONG = "Wilhelmina Featherstonehaugh the Third"
PARTY = f'[table]\nplayers = ["Ada", "{LONG}", "Cy", "Di", "Eve", "Flo", "Gus"]\n[characters.Ada]\nclimb = "+2"\n'
BROKEN_WORDS = """() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
    while (texts.nextNode()) {
        const node = texts.currentNode;
        for (const word of node.parentElement.closest(".unseen") ? [] : node.data.matchAll(/[a-z]{2,14}\\b/gi)) {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""


def test_a_phone_answers_remembers_and_adds_details(served, visit):  # noqa: F811
    web = served(settings='[characters.Ada]\nclimb = "+2"')
    page = paired(visit, web)
    web.throw("red d8=5", "yellow d10=4")
    tap(page, "Red d8", re.compile("^Always red"), "Player", "Whose dice?", "Ada")
    closed(page)
    expect(page.get_by_text("With +1: success, quality 5")).to_be_visible()
    tap(page, "+1")
    said(page).to_contain_text("Ada Success")
    web.send(SetPlayer("")).throw("yellow d12=8")
    tap(page, "tough: fails", "climb")
    said(page).to_contain_text("8 + 2 = 10 against 10")
    assert (web.logged()[-1].player, web.view.check.text) == ("Ada", "auto")


def test_the_result_is_whole_with_its_opportunities_and_effect_at_any_size(served, visit):  # noqa: F811
    web = served(settings=PARTY)
    page = paired(visit, web)
    web.send(SetPlayer("Ada")).throw("d12=12").throw("d12=3").send(PickEffect(0, Effect.TASK_HARDER))
    web.throw("d12=12").throw("d12=12").throw("d12=9")
    card = page.locator(".result")
    for words in ("Harder", "One difficulty up", "Things Get Better", "Things Get Worse", "Passes challenging"):
        expect(card).to_contain_text(words)
    for width, height, text in ((390, 720, 100), (320, 568, 100), (390, 720, 200), (320, 568, 200)):
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("size => document.documentElement.style.fontSize = size", f"{text}%")
        expect(card).to_be_in_viewport(ratio=0.99)
        until(lambda: float(card.evaluate("it => getComputedStyle(it).zoom")) >= 0.7)
        assert page.evaluate(BROKEN_WORDS) == []
        assert page.locator("footer").bounding_box()["height"] < 0.21 * height
    web.throw("d12=2")
    expect(page.locator(".opportunity")).to_have_count(2)
    assert page.evaluate(BROKEN_WORDS) == []


def test_the_rows_that_pass_the_turn_come_before_the_next_rolls_odds(served, visit):  # noqa: F811
    web = served("any vs adept", PARTY)
    page = paired(visit, web)
    web.send(SetPlayer("Ada")).throw("d8=5", "d10=7")
    said(page).to_contain_text("Success")
    expect(page.get_by_role("button", name="Ada", exact=True)).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".prospects")).to_have_count(1)


def test_a_row_keeps_its_scroll_and_a_long_name_its_start(served, visit):  # noqa: F811
    web = served("d11", PARTY)
    page = paired(visit, web)
    seats = page.get_by_role("group", name="Whose turn")
    name, seat = seats.get_by_text(LONG), seats.get_by_role("button", name=LONG)
    assert name.bounding_box()["x"] >= seat.bounding_box()["x"]
    tap(page, "Gus")
    expect(page.get_by_role("button", name="Gus", pressed=True)).to_be_in_viewport(ratio=0.9)
    assert seats.evaluate("row => row.scrollLeft") > 0


@pytest.mark.parametrize(("check", "labels"), [("d100", ["00", "0", "3?"]), ("free", ["00", "10", "3?"])])
def test_a_photos_labels_are_the_faces_as_the_roll_has_them(tables, check, labels):
    dice = ("d100=0", "d10=10", "cocked d6=3")
    assert labels_for([die(each) for each in dice], tables().send(SetCheck(check)).throw(*dice).view) == labels
