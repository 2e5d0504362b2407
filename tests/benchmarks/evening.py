"""Presses and taps in a scripted evening: `python -m tests.benchmarks.evening [--phones]`. Phones need Chromium."""

import os
import re
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from itertools import product
from random import Random
from statistics import mean, median

from firmware.table.commands import StartTour
from tests.evening import D11_SHARES, SETTINGS, SKILLS, AtTheButtons, in_repeats, roll, script
from tests.phones import CHROMIUM, PHONE, Served
from tests.tables import Sitting

SEEDS = range(300, 305)
VISITORS, THROW_SECONDS = 300, 5
_TAG_ON_SHOW = "import('/static/session.js').then(({ session }) => session.view?.tag)"


@contextmanager
def sitting(settings=SETTINGS):
    with (
        tempfile.TemporaryDirectory() as os.environ["DICETOWER_HOME"],
        closing(Sitting(None, settings, port=0)) as table,
    ):
        yield table


def report(name, counts):
    share = mean(count <= 2 for count in counts)
    print(
        f"{name}: median {median(counts):g}, mean {mean(counts):.1f}, {share:.0%} in two or fewer, most {max(counts)}"
    )


def taps(web, pages, turn):
    """On the player's own phone if they have one, and otherwise on the one that runs the table."""
    page, count = pages.get(turn.player) or pages[None], 0

    def tap(*names):
        """The first that is on show. A tap that the page ignores counts too."""
        nonlocal count
        while page.evaluate(_TAG_ON_SHOW) != web.view.tag:
            page.wait_for_timeout(50)
        buttons = (page.get_by_role("button", name=name, exact=True) for name in names)
        next(each for each in buttons if each.count()).last.tap()
        page.locator("body:not(.pending)").wait_for()
        count += 1
        assert count < 20

    while None in pages and web.view.player != turn.player:
        tap(turn.player)
    d11 = re.fullmatch(r"d11 (\w+) ?(\w*)", turn.check)
    skill = (d11[2] or "d11") if d11 else turn.check
    while (web.view.player, web.view.check.asked) != turn:
        tap(*([f"{skill}, {d11[1]}"] if d11 else []), skill)
    return count


def on_phones(browser, owners):
    with sitting() as table, ExitStack() as stack:
        web, pages, random, counts = Served(table, stack), {}, Random(SEEDS[0]), []
        for owner in owners:
            pages[owner] = stack.enter_context(browser.new_page(**PHONE))
            pages[owner].goto(f"{web.url}/#pair={web.ask_for_code(owner)}")
            pages[owner].get_by_text("Paired").wait_for()
            web.wait(2)
        for turn in script("mixed", SEEDS[0]):
            counts.append(taps(web, pages, turn))
            roll(web.wait(THROW_SECONDS), turn, random)
        return counts


def at_the_buttons(kind, habits):
    counts, repeats = [], []
    for seed in SEEDS:
        with sitting() as table:
            turns = list(script(kind, seed, habits))
            counts += (presses := AtTheButtons(table).play(turns, seed))
            repeats += in_repeats(presses, turns)
    report(f"buttons, {kind}{', with habits' * habits}", counts)
    if kind == "two-dice":
        report(f"  {len(repeats)} repeats of a skill, with any difficulty die", repeats)


def at_the_booth():
    random, lucky = Random(SEEDS[0]), 0
    with sitting("[convention]\nenabled = true") as table:
        for _ in range(VISITORS):
            faces = []
            table.send(StartTour("d11"))
            while None in table.view.convention.marks:
                faces.append(random.randint(1, 12))
                table.wait(THROW_SECONDS).throw(f"d12={faces[-1]}")
            lucky += 12 in faces[: 60 // THROW_SECONDS]
    print(f"booth: {lucky} of {VISITORS} challenges have a 12 within a minute, at {THROW_SECONDS} s a throw")


def main():
    for kind, habits in product(D11_SHARES, (False, True)):
        at_the_buttons(kind, habits)
    at_the_booth()
    if "--phones" in sys.argv:
        from playwright.sync_api import sync_playwright

        with sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM) as browser:
            report("one phone, mixed", on_phones(browser, [None]))
            report("own phones, mixed", on_phones(browser, SKILLS))


if __name__ == "__main__":
    main()
