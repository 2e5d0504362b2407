"""Screenshots of the phone's page: `python -m tests.phone_screenshots FOLDER`.

The table and the server are real. The dice are drawn, and their values scripted.
"""

import os
import random
import re
import sys
import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from firmware.table.commands import BeginSecret, Cancel, Correct, SetCheck, SetPlayer
from tests import pictures
from tests.cameras import Script
from tests.phones import CHROMIUM, PHONE, Served
from tests.tables import Sitting, die
from vision.die import Box
from vision.tracking import Throw

SETTINGS = '[table]\nplayers = ["Ada", "Bo", "Cyrus"]\n[presets]\nfireball = "d10 vs d8 +1"'


def throw(web, *texts):
    image, dice = pictures.table(640, 480), []
    for place, text in enumerate(texts):
        thrown, x, y = die(text), 130 + 130 * (place % 4), 150 + 140 * (place // 4)
        pictures.lay(image, thrown.kind, thrown.value, (x, y), thrown.colour, tilt=6 if thrown.sure else 28)
        dice.append(replace(thrown, box=Box(x - 48, y - 48, 96, 96)))
    with web.lock:
        web.loop.take(Throw(web.table.throws + 1, 0, tuple(dice), image))
        web.pipeline.curtain.public_image = image
    return image


def tour(web, page, shoot):
    def tap(name, role="button"):
        page.get_by_role(role, name=re.compile(f"^{name}")).last.tap()

    def show(name, *dice):
        throw(web, *dice)
        shoot(name)

    def sheet(name, opener):
        tap(opener)
        shoot(name)
        tap("Close")

    page.goto(f"{web.url}/#pair={web.ask_for_code()}")
    shoot("ready")
    fair = random.Random(1)
    for _ in range(900):
        web.throw(f"red d12={fair.randint(1, 12)}")
    web.send(SetCheck("d11"))
    web.send(SetPlayer("Bo"))
    throw(web, "red d12=4")
    web.send(SetPlayer("Ada"))
    throw(web, "red d12=12")
    show("opportunity", "red d12=12")
    show("result", "red d12=7")
    tap("Pick the effect: Things Get Better")
    shoot("effects")
    tap("The next ally")
    shoot("picked")
    sheet("check", "Check")
    tap("Check")
    page.get_by_label("Or write one").fill("d11 hardish +1")
    tap("Set")
    shoot("bad-check")
    tap("Close")
    sheet("type", "Type")
    sheet("player", "Player")
    web.send(SetCheck("fireball"))
    show("ask", "blue d10=6", "cocked yellow d8=7")
    sheet("correct", "Set value")
    show("two-dice", "yellow d8=3")
    web.send(SetCheck("4d6kh3"))
    show("notation", "white d6=2", "black d6=5", "green d6=6", "purple d6=3")
    tap("Check")
    tap("Roll in secret")
    page.get_by_text("only this phone").wait_for()
    show("secret", "white d6=1", "black d6=5", "green d6=1", "purple d6=3")
    tap("End secret")
    web.reader.dice = []
    web.send(SetCheck("d11"))
    tray = throw(web, "red d12=3")
    tap("History", "link")
    shoot("history")
    sheet("roll", "7")
    sheet("filter", "Filter")
    tap("Dice", "link")
    shoot("fairness")
    sheet("teach", "Teach a die")
    tap("Test one die")
    page.get_by_role("button", name="Cancel").wait_for()
    for value in (3, 5, 5, 9):
        throw(web, f"red d12={value}")
    shoot("throw-one-die")
    web.send(Cancel())
    web.keep_to([(0.1, 0.12), (0.9, 0.1), (0.92, 0.9), (0.08, 0.88)])
    tap("Tower", "link")
    shoot("tower")
    tap("Calibrate")
    tap("Next")
    page.get_by_role("progressbar").wait_for()
    while not web.view.panel.corners:
        web.see(tray)
    shoot("calibrate")
    web.send(Cancel())
    page.set_viewport_size({"width": 960, "height": 540})
    page.goto(f"{web.url}/overlay")
    page.wait_for_timeout(1000)
    throw(web, "red d12=12")
    show("overlay", "red d12=8")


def games(web, page, shoot):
    def show(name, check, *throws):
        web.send(SetCheck(check))
        for dice in throws:
            throw(web, *dice)
        shoot(name)

    page.goto(f"{web.url}/#pair={web.ask_for_code()}")
    web.send(SetPlayer("Ada"))
    handful = [f"red d6={face}" for face in random.Random(2).choices(range(1, 7), k=8)]
    show("difficulties", "any vs adept +1")
    show("quality", "any vs adept +1", ["white d10=9", "blue d12=8"])
    show("no-quality", "any vs adept +1", ["white d10=9", "blue d12=12"])
    show("partial", "pbta +1", ["white d6=3", "white d6=4"])
    show("fumble", "attack +5 vs 15; 1d8+3 # Longsword", ["purple d20=1", "green d8=6"])
    page.get_by_role("button", name="Advantage", exact=True).tap()
    page.get_by_text("Throw a d20", exact=True).first.wait_for()
    throw(web, "purple d20=20")
    shoot("critical")
    show("reroll", "4d6ro1", ["red d6=4", "red d6=1", "red d6=6", "red d6=3"])
    throw(web, "unreadable red d6=5")
    web.send(Correct(4, 6))
    shoot("logo")
    show("handful", "24d6 3+", handful, handful)
    throw(web, *handful)
    shoot("pool")
    show("six-rolls", "6x 4d6kh3", *(handful[first % 5 :][:4] for first in range(6)))
    page.get_by_role("link", name="History").tap()
    shoot("games-history")
    page.set_viewport_size({"width": 960, "height": 540})
    page.goto(f"{web.url}/overlay")
    page.wait_for_timeout(1000)
    show("overlay-handful", "24d6 3+", handful, handful)
    show("overlay-critical", "attack +5 vs 15; 1d8+3", ["purple d20=20", "green d8=6"])
    show("overlay-quality", "d8 vs d10", ["white d10=9", "blue d8=2"])


def spectate(web, page, shoot):
    """On the smallest of phones."""
    page.set_viewport_size({"width": 320, "height": 568})
    page.goto(web.url)
    web.wait(60)
    shoot("booth-idle")
    web.wait(9)
    shoot("booth-example")
    throw(web, "red d12=12")
    throw(web, "red d12=8")
    shoot("booth-offer")
    throw(web, "red d12=2")
    shoot("booth-result")
    web.send(BeginSecret(), web.output.control.pairings.pair(web.output.control.pairings.invite(), "GM")[0].id)
    shoot("spectator-secret")
    page.get_by_role("link", name="Tower").tap()
    shoot("spectator-tower")
    web.output.close()
    page.get_by_text("No answer from the tower").wait_for()
    shoot("lost")


def main(folder):
    with sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM) as browser:
        for visit, settings in ((spectate, "[convention]\nenabled = true"), (tour, SETTINGS), (games, SETTINGS)):
            with tempfile.TemporaryDirectory() as os.environ["DICETOWER_HOME"], ExitStack() as stack:
                web = Served(stack.enter_context(closing(Sitting("d11", settings, camera=Script(), port=0))), stack)
                page = browser.new_page(**PHONE, device_scale_factor=1.5)
                page.on("pageerror", print)
                visit(web, page, partial(screenshot, page, folder))
                page.close()


def screenshot(page, folder, name):
    page.wait_for_timeout(1000)
    page.screenshot(path=folder / f"phone-{name}.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
