"""The tower's page in desktop Chromium, with a stand-in for the Beyond20 extension. Copying a roll is here too."""

from pathlib import Path

import pytest

from firmware.table.commands import Correct, EndSecret, SetCheck, SetPlayer, Undo
from tests.discord import until


class Desktop:
    """One browser profile."""

    def __init__(self, context):
        self.context, self.faults = context, []
        context.add_init_script(path=Path(__file__).with_name("beyond20.js"))
        context.on("weberror", lambda fault: self.faults.append(fault.error))

    def open(self, web, path="/#tower"):
        page = self.context.new_page()
        page.goto(web.url + path)
        return page


@pytest.fixture
def desktop(browser):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        yield (desktop := Desktop(context))
    assert desktop.faults == []


def following(page, act):
    """Does something after which the page finds its place in the roll log."""
    with page.expect_response(lambda response: "/api/changes?" in response.url):
        act()
    return page


def load(page):
    return following(page, lambda: page.evaluate("loadBeyond20()"))


def turned_on(desktop, web):
    (page := desktop.open(web)).evaluate("loadBeyond20()")
    return following(page, page.get_by_role("button", name="Send to Roll20").click)


def sent(page, count):
    page.wait_for_function("count => sent.length >= count", arg=count, polling=20)
    return page.evaluate("sent.splice(0)")


def titles(page, count):
    return [each["title"] for each in sent(page, count)]


def test_it_is_off_until_that_browser_turns_it_on_and_then_sends_each_public_roll(served, desktop):
    web = served("2d6+3").send(SetPlayer("Ada"))
    page = desktop.open(web)
    page.get_by_text("add http://127.0.0.1").wait_for()
    page.evaluate("loadBeyond20()")
    web.throw("d6=1", "d6=1")
    page.get_by_role("status").filter(has_text="5").wait_for(state="attached")
    following(page, page.get_by_role("button", name="Send to Roll20").click)
    web.throw("d6=4", "d6=5")
    (message,) = sent(page, 1)
    (roll,) = message["attack_rolls"]
    assert (message["character"], message["title"], message["whisper"]) == ("Ada", "2d6+3 (4, 5)", 0)
    assert (roll["total"], [die["roll"] for die in roll["parts"][0]["rolls"]], roll["parts"][1:]) == (
        12,
        [4, 5],
        ["+", 3],
    )

    web.send(Correct(0, 6))
    (message,) = sent(page, 1)
    assert (message["title"], message["attack_rolls"][0]["total"]) == ("Correction: 2d6+3 (6, 5)", 14)
    web.throw("d6=2", "d6=2")
    assert titles(page, 1) == ["2d6+3 (2, 2)"]
    web.send(Undo())
    (message,) = sent(page, 1)
    assert (message["attack_rolls"], "no longer counts" in message["request"]["message"]) == ([], True)

    master = web.send(SetCheck("d11")).pair()
    master.post("/api/secret/begin").raise_for_status()
    web.throw("d12=9").send(EndSecret()).throw("d12=2", at=4)
    assert titles(page, 1) == ["d11 average (2): Failure"]
    master.post("/api/secret/reveal").raise_for_status()
    assert titles(page, 1) == ["d11 average (9): Success"]

    page.get_by_role("button", name="Stop sending").click()
    web.throw("d12=3", at=8)
    following(page, page.get_by_role("button", name="Send to Roll20").click)
    web.throw("d12=4", at=8)
    assert titles(page, 1) == ["d11 average (4): Failure"]


def test_a_reload_a_second_tab_and_a_restart_neither_repeat_nor_lose_a_roll(served, desktop):
    web = served("1d20")
    page = turned_on(desktop, web)
    web.throw("d20=2")
    assert titles(page, 1) == ["1d20 (2)"]
    page.reload()
    web.throw("d20=3")
    assert titles(load(page), 1) == ["1d20 (3)"]

    second = load(desktop.open(web))
    for face in range(4, 10):
        web.throw(f"d20={face}")
    until(lambda: sum(each.evaluate("sent.length") for each in (page, second)) >= 6)
    assert sorted(titles(page, 0) + titles(second, 0)) == [f"1d20 ({face})" for face in range(4, 10)]
    second.close()

    # Roll20's own tab is in front while people play.
    page.evaluate("""() => {
        Object.defineProperty(document, "hidden", {value: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }""")
    web = served(port=web.output.port).throw("d20=10")
    assert titles(page, 1) == ["1d20 (10)"]

    page.close()
    web.throw("d20=11")
    page = desktop.open(web)
    page.evaluate("localStorage.setItem('dicetower-roll20-left', Date.now() - 3600e3)")
    load(page)
    web.throw("d20=12")
    assert titles(page, 1) == ["1d20 (12)"]


def test_names_stay_text_in_roll20s_chat(served, desktop):
    web = served("1d6 # #macro ?{q} }}").send(SetPlayer("/w [[1d4]] @{x} <b>"))
    page = turned_on(desktop, web)
    web.throw("d6=3").send(Undo())
    for message in sent(page, 2):
        typed = [
            message["title"],
            message["character"],
            message["request"].get("message", ""),
            *message["roll_info"][0],
        ]
        assert not set("".join(typed)) & set("[]{}#<") and "<b>" not in message["html"]
    assert not message["request"]["message"].startswith("/")


def test_one_tap_copies_the_roll_on_show_or_an_earlier_one(served, desktop):
    def copied():
        page.get_by_role("button", name="Copy as text").last.click()
        return page.evaluate("navigator.clipboard.readText()")

    web = served("2d20kh1+5").send(SetPlayer("Ada")).throw("d20=4", "d20=11")
    page = desktop.open(web, "/")
    line = "Rolled by Ada: 2d20kh1+5 (4 dropped, 11). Total: 11 + 5 = 16."
    assert copied() == line
    web.throw("d20=2", "d20=3")
    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name="16").click()
    page.get_by_role("dialog").wait_for()
    page.evaluate("navigator.clipboard.writeText('')")
    assert copied() == line
