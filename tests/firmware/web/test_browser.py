"""The pages in Chromium, at a phone's size. Controls are found as a screen reader finds them: by role and name."""

import io
import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from engine.effects import Effect
from firmware.activities.teach.tutor import Tutor
from firmware.board.paths import Paths
from firmware.cameras.phone import PhoneCamera
from firmware.cameras.reading import open_reader
from firmware.remote.output import Remote
from firmware.table.activity import Activity
from firmware.table.commands import Correct, PickEffect, SetCheck, SetPlayer, TypeFaces, Undo
from firmware.table.view import Panel
from firmware.web.streams import Streams
from tests import pictures
from tests.discord import until
from tests.phones import CHROMIUM, PHONE
from tests.tables import TRAY, die

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=20_000)
pytestmark = pytest.mark.skipif(not Path(CHROMIUM).exists(), reason=f"no {CHROMIUM}: apt install chromium")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a page on a new device. The test fails on a script's error, or a request that leaves the tower."""
    devices, faults = [], []

    def open_page(web, path="/", **device):
        devices.append(browser.new_context(**(device or PHONE)))
        page = devices[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.removeprefix("blob:").startswith(web.url) or faults.append(sent.url))
        page.goto(web.url + path)
        return page

    yield open_page
    for device in devices:
        device.close()
    assert faults == []


def paired(visit, web):
    page = visit(web, f"/#pair={web.ask_for_code()}")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    return page


def tap(page, *names):
    for name in names:
        within = page.get_by_role("dialog") if page.get_by_role("dialog").is_visible() else page
        within.get_by_role("button", name=name, exact=True).tap()


def said(page):
    return expect(page.get_by_role("status"))


def closed(page):
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_character_is_made_on_one_phone_and_played_from_its_own(served, visit):
    web = served(settings='[table]\nplayers = ["Bo"]')
    master = paired(visit, web)
    master.get_by_role("link", name="Characters").tap()
    tap(master, "New character")
    for label, text in {"Player": "Ada", "First skill": "<b>sneak", "Stands for": "adpet +1"}.items():
        master.get_by_role("dialog").get_by_label(label).fill(text)
    tap(master, "Save")
    expect(master.get_by_role("dialog").get_by_role("alert")).to_contain_text("adpet")
    master.get_by_label("First skill").fill("sneak")
    master.get_by_label("Stands for").fill("adept +1")
    tap(master, "Save")
    closed(master)
    tap(master, "Pair Ada's phone")
    expect(master.get_by_role("img", name="The code to scan")).to_be_visible()
    ada = visit(web, "/#" + web.wait().view.code.url.partition("#")[2])
    tap(ada, "sneak")
    expect(ada.get_by_role("heading", name="Your turn, Ada")).to_be_visible()
    expect(ada.get_by_role("button", name="Undo")).to_be_hidden()

    tap(master, "Close")
    master.get_by_role("link", name="Table").tap()
    tap(master, "Type a roll")
    tap(master, "d12", "9")
    expect(master.get_by_text("The d10 (skill)")).to_be_visible()
    tap(master, "8")
    closed(master)
    master.get_by_role("button", name=re.compile("^Correct the d12")).tap()
    tap(master, "d6", "2")
    said(ada).to_contain_text("9 against 2")
    assert (web.logged()[-1].player, web.logged()[-1].check) == ("Ada", "d6 vs d10 +1")

    web.send(SetPlayer("Bo")).send(TypeFaces((12, 4))).send(PickEffect(0, Effect.ALLY_EASIER))
    tap(ada, "My turn, same check", "Take easier, from Bo")
    expect(ada.get_by_text("(next roll)")).to_be_visible()
    web.send(SetCheck("d11")).send(TypeFaces((12, 3))).send(SetPlayer("Bo")).send(TypeFaces((5,)))
    tap(ada, "Pick effect")
    tap(ada, "Narrate a disadvantage")
    closed(ada)
    assert web.logged()[-2].effects == (Effect.NARRATE_DISADVANTAGE,)


def test_a_paired_phone_runs_a_roll_with_one_thumb(served, visit):
    web = served(settings='[presets]\nclimb = "d11 tough"')
    page = paired(visit, web)
    assert "pair" not in page.url
    tap(page, "Check")
    page.get_by_label("Or write one").fill("d11 hardish")
    tap(page, "Set")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("hardish")
    expect(page.locator("mark")).to_have_text("hardish")
    tap(page, re.compile("^climb"))
    expect(page.get_by_role("heading", level=1)).to_have_text("climb")
    closed(page)
    tap(page, "Type a roll", "12")
    expect(page.get_by_role("dialog")).to_contain_text("Opportunity")
    tap(page, "Close")
    web.throw("cocked d12=3")
    said(page).to_contain_text("cocked")
    for control in page.locator("footer").get_by_role("button").all():
        box = control.bounding_box()
        assert min(box["width"], box["height"]) >= 48 and box["y"] > PHONE["viewport"]["height"] * 0.7
    tap(page, "Confirm that the d12 shows 3")
    said(page).to_contain_text("Failure")
    tap(page, re.compile("^Correct the white d12 showing 3"), "10")
    said(page).to_contain_text("Success")
    closed(page)
    tap(page, "Pick the effect: Things Get Better", "The next ally to act has it easier")
    expect(page.get_by_role("button", name="Apply: The next ally")).to_be_visible()
    tap(page, "Undo")
    expect(page.get_by_role("button", name="Apply: The next ally")).to_be_hidden()
    assert [(roll.number, roll.typed) for roll in web.logged()] == [(3, True), (10, True)]
    tap(page, "Player", "Wrong player on this roll")
    page.get_by_label("Someone new").fill("Ada")
    tap(page, "Set")
    said(page).to_contain_text("Ada Success")
    closed(page)
    tap(page, "Check", "Wrong check on this roll", re.compile("^d11 easy"))
    said(page).to_contain_text("10 against 4")
    closed(page)

    page.reload()
    page.get_by_role("link", name="Tower").tap()
    tap(page, "Unpair Computer", "Unpair it")
    expect(page.get_by_label("Pairing code")).to_be_visible()


def test_a_spectator_has_no_controls_sees_names_as_text_and_catches_up(served, visit):
    web = served("d11")
    name = '<img src=x onerror="oops()">&amp;'
    web.send(SetPlayer(name))
    web.throw("d12=7")
    page = visit(web, viewport={"width": 320, "height": 568}, has_touch=True)
    said(page).to_contain_text(name)
    assert page.get_by_role("button").all_inner_texts() == ["Copy as text"]
    assert page.evaluate("[...document.querySelectorAll('body, main')].every(it => it.scrollWidth <= 320)")

    sleep = """hidden => {
        Object.defineProperty(document, 'hidden', {value: hidden, configurable: true});
        document.dispatchEvent(new Event('visibilitychange'));
    }"""
    page.evaluate(sleep, True)
    with web.listening() as witness:
        web.send(Correct(0, 8)).send(Undo()).throw("d12=1").throw("d12=3").send(Correct(0, 2))
        witness.until("result", roll=6)
    page.evaluate(sleep, False)
    said(page).to_contain_text("Failure")
    expect(page.get_by_role("alert")).to_have_text("2 rolls while you were away.")

    page.get_by_role("link", name="History").tap()
    expect(page.get_by_role("listitem").filter(has_text=name)).to_have_count(6)
    tap(page, "Filter")
    page.get_by_label("Player").fill("Nobody else")
    tap(page, "Show these")
    expect(page.get_by_text("No roll matches.")).to_be_visible()
    page.get_by_role("link", name="Dice").tap()
    expect(page.get_by_role("img", name="7: 1 time")).to_be_visible()

    web.output.close()
    expect(page.get_by_text("No answer from the tower")).to_be_visible()
    served(port=web.output.port).throw("d12=11")
    said(page).to_contain_text("11")
    expect(page.get_by_text("No answer from the tower")).to_be_hidden()


def test_advantage_a_sorted_pool_and_a_fudge_die_from_a_phone(served, visit):
    web = served("attack +5 vs 15; 1d8")
    page = paired(visit, web)
    web.throw("d20=4", "d8=6")
    tap(page, "Advantage")
    said(page).to_contain_text("Throw a d20")
    web.throw("d20=20")
    expect(page.get_by_role("heading", name="Critical")).to_be_visible()
    web.send(SetCheck("3d6 4+"))
    web.throw("d6=1", "d6=3", "d6=5")
    expect(page.locator("button.die text")).to_have_text(["5", "3", "1"])
    tap(page, "Correct the white d6 showing 1, miss", "6")
    expect(page.locator("button.die text")).to_have_text(["6", "5", "3"])
    web.send(SetCheck("1dF"))
    web.throw("unreadable d6=5")
    tap(page, "Set value", "−")
    said(page).to_contain_text("Total: -1")


def test_the_overlay_is_transparent_and_keeps_a_secret_even_in_the_masters_browser(served, visit):
    web = served()
    page = paired(visit, web)
    overlay = page.context.new_page()
    overlay.set_viewport_size({"width": 960, "height": 540})
    with overlay.expect_response("**/api/events"):
        overlay.goto(f"{web.url}/overlay")

    def opacity():
        return np.array(Image.open(io.BytesIO(overlay.screenshot(omit_background=True))).convert("RGBA"))[..., 3]

    tap(page, "Check", "Roll in secret")
    expect(page.get_by_text("only this phone")).to_be_visible()
    web.throw("d12=9")
    said(page).to_contain_text("9")
    assert opacity().max() == 0
    assert overlay.locator("body").text_content().strip() == ""
    tap(page, "Reveal")
    expect(overlay.get_by_role("heading", name="Passes challenging")).to_be_visible()
    assert 0.02 < (opacity() > 0).mean() < 0.25


class Outline(Activity):
    corners = ((0.2, 0.2), (0.8, 0.2), (0.8, 0.8), (0.2, 0.8))

    def panel(self):
        return Panel("calibrate", "Calibrate", preview=True, corners=self.corners)

    def act(self, action, value):
        self.corners = tuple(value)


def test_a_corner_is_dragged_or_moved_with_the_keys(served, visit):
    web = served()
    page, outline = paired(visit, web), Outline()
    web.begin(outline)
    web.see(TRAY)
    picture = page.get_by_role("img", name="The camera's picture")
    expect(picture).to_have_js_property("naturalWidth", TRAY.shape[1])
    frame = picture.bounding_box()
    with page.expect_response("**/corners"):
        page.get_by_role("button", name="Corner 1").hover()
        page.mouse.down()
        page.mouse.move(frame["x"] + 0.1 * frame["width"], frame["y"] + 0.3 * frame["height"])
        page.mouse.up()
    with page.expect_response("**/corners"):
        page.get_by_role("button", name="Corner 3").press("ArrowRight")
    assert np.allclose(outline.corners, [(0.1, 0.3), (0.8, 0.2), (0.81, 0.8), (0.2, 0.8)], atol=0.005)
    tap(page, "Cancel")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()


def double_tap(page, name, gap=250):
    """Twice on one spot of the glass, whatever is there by the second time."""
    control = page.get_by_role("button", name=name).last
    expect(control).to_be_enabled()
    box = control.bounding_box()
    page.evaluate(
        """async ([x, y, gap]) => {
            const tap = () => document.elementFromPoint(x, y).dispatchEvent(
                new MouseEvent("click", {bubbles: true, cancelable: true, detail: 1}));
            tap();
            await new Promise((resolve) => setTimeout(resolve, gap));
            tap();
        }""",
        [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, gap],
    )
    expect(page.get_by_role("link", name="Table", include_hidden=True)).to_be_enabled()


def test_a_double_tap_is_one_tap(served, visit):
    web = served("3d6")
    page = visit(web, "/#tower")
    page.get_by_label("Pairing code").fill(web.ask_for_code())
    double_tap(page, "Pair", gap=150)
    expect(page.get_by_role("alert")).to_contain_text("Paired")
    web.throw("cocked d6=3", "cocked d6=4")
    double_tap(page, "Confirm that", gap=350)
    assert [die.use for die in web.view.dice] == ["counted", "unsure"]
    double_tap(page, "Type a roll")
    double_tap(page, "5")
    assert len(web.view.wanted) == 1
    page.go_back()
    closed(page)
    tap(page, "Check")
    double_tap(page, "Roll in secret")
    assert web.view.phase == "secret"


def test_a_sheet_acts_on_the_roll_that_it_was_opened_for(served, visit):
    web = served("d11", '[table]\nplayers = ["Ada"]')
    page = paired(visit, web)
    web.throw("d12=3")
    said(page).to_contain_text("Failure")
    tap(page, "Player")
    web.throw("d12=9")
    tap(page, "Wrong player on this roll", "Ada")
    closed(page)
    assert [(each.number, each.player) for each in web.logged() if each.status == "standing"] == [(9, ""), (3, "Ada")]
    tap(page, "Check")
    web.throw("d12=12")
    closed(page)
    expect(page.get_by_role("alert")).to_contain_text("moved on")


def test_when_the_line_goes_silent_the_page_says_so_and_a_tap_is_never_carried_out_late(served, visit):
    web = served("d11")
    page, held = paired(visit, web), []
    web.throw("d12=3")
    said(page).to_contain_text("Failure")
    with pytest.MonkeyPatch.context() as silence:
        silence.setattr(Streams, "wake", lambda self: None)
        page.route("**/api/{undo,events}", lambda route: held.append(route))
        tap(page, "Undo")
        expect(page.locator("footer").get_by_text("Sending")).to_be_visible()
        expect(page.get_by_text("No answer from the tower")).to_be_visible(timeout=6000)
        expect(page.get_by_text("It will not do that later")).to_be_visible()
    assert web.spectator.post("/api/undo", headers=held[0].request.headers).status_code == 408
    assert web.logged()[0].status == "standing"


def test_history_stays_live_keeps_its_filter_and_puts_any_roll_right(served, visit):
    web = served("1d6")
    web.send(TypeFaces((1,))).send(SetPlayer("Ada"))
    for face in (2, *[3] * 55):
        web.send(TypeFaces((face,)))
    page = paired(visit, web)
    page.get_by_role("link", name="History").tap()
    tap(page, "Filter")
    page.get_by_label("Player").fill("ada")
    page.get_by_label("Evening").select_option(index=1)
    tap(page, "Show these")
    expect(page.get_by_role("heading", name="ada · Friday")).to_be_visible()
    tap(page, "Summary")
    page.wait_for_url("**/summary?*")
    page.go_back()
    page.reload()
    with page.expect_download() as download:
        tap(page, "Save CSV")
    assert len(Path(download.value.path()).read_text().splitlines()) == 1 + 56
    tap(page, "Older rolls")
    expect(page.locator("li.standing")).to_have_count(56)
    web.send(Undo())
    expect(page.locator("li.undone")).to_have_count(1)
    tap(page, re.compile("^2 Ada"))
    expect(page.get_by_role("dialog")).to_be_visible()
    tap(page, re.compile("^Correct the d6"), "6")
    expect(page.locator("li.corrected")).to_have_count(1)
    tap(page, re.compile("^6 Ada"))
    expect(page.get_by_role("dialog")).to_be_visible()
    tap(page, "Void", "Void it")
    expect(page.locator("li.undone")).to_have_count(2)


def test_history_keeps_the_towers_time_in_any_zone(served, visit):
    web = served("d11")
    web.throw("d12=3")
    page = visit(web, "/#history", timezone_id="Pacific/Kiritimati", locale="en-GB")
    expect(page.get_by_role("button", name=f"{web.logged()[0].when:%H:%M}")).to_be_visible()


def test_the_overlay_shows_each_roll_when_it_is_new_and_only_then(served, visit):
    web = served("d11")
    web.throw("d12=1")
    page = visit(web, "/static/icon.svg")
    with page.expect_response("**/api/events"):
        page.goto(f"{web.url}/overlay?seconds=0")
    roll = page.locator("#roll")

    def after(step):
        step()
        page.wait_for_timeout(300)
        return expect(roll)

    after(web.wait).to_have_class("away")
    after(lambda: web.throw("d12=7")).to_contain_text("7 against 6")
    after(lambda: web.send(SetPlayer("Bo")).send(SetCheck("d11 easy"))).not_to_have_class("away")
    after(lambda: web.send(Undo()).send(Undo()).send(Undo())).to_have_class("away")
    for _ in range(2):
        after(lambda: web.send(TypeFaces((12,)))).not_to_have_class("away")
        after(lambda: web.send(Undo())).to_have_class("away")


def test_pasting_a_webhook_is_the_whole_discord_set_up(served, visit, channel):
    web = served("1d20")
    web.attach(Remote)
    page = paired(visit, web)
    page.evaluate("location.hash = 'tower'")
    page.get_by_label("Webhook address").fill(channel.url)
    tap(page, "Send rolls there")
    expect(page.get_by_text("Rolls go to Discord")).to_be_visible()
    web.throw("d20=7")
    assert until(lambda: channel.lines) == ["Rolled 1d20: **Total, 7**"]


def test_a_photo_belongs_to_the_turn_in_which_the_camera_was_opened(served, visit, tmp_path):
    web = served("d11 average")
    page = paired(visit, web)
    web.reader.dice = [die("d12=7")]
    Image.fromarray(TRAY).save(tmp_path / "dice.jpg")
    with page.expect_file_chooser() as camera:
        tap(page, "Take a photo of the dice")
    web.send(SetCheck("d11 tough"))
    expect(page.get_by_role("heading", name="d11 tough")).to_be_visible()
    camera.value.set_files(tmp_path / "dice.jpg")
    expect(page.get_by_text("another turn")).to_be_visible()
    assert web.logged() == []


def test_a_photo_is_a_throw_and_shows_its_readings_until_the_next(served, visit, tmp_path):
    web = served("d11 average")
    page = paired(visit, web)
    web.reader.dice = [die("d12=7")]
    Image.fromarray(TRAY).save(tmp_path / "dice.jpg")
    with page.expect_file_chooser() as camera:
        tap(page, "Take a photo of the dice")
    camera.value.set_files(tmp_path / "dice.jpg")
    expect(photo := page.get_by_alt_text("Your photo")).to_be_in_viewport(ratio=0.99)
    assert web.view.result.number == 7
    web.throw("d12=3")
    expect(photo).to_be_hidden()


def test_a_die_met_in_play_is_named_merged_and_forgotten_and_a_lesson_takes_photos(served, visit):
    web = served("d12", settings='[owners]\nAda = ["red"]', reader=open_reader(Paths.find()), camera=PhoneCamera())
    web.attach(lambda tower: Tutor(tower, web.reader))
    for colour in ("red", "green", "blue"):
        web.see(image := pictures.lay(pictures.table(480, 360), "d12", 5, (240, 180), colour), photo=True)
    page = paired(visit, web)
    page.get_by_role("link", name="Tower").tap()
    expect(page.get_by_role("heading", name="The tray")).to_be_hidden()
    expect(page.get_by_role("button", name="Calibrate")).to_have_count(0)
    page.get_by_role("link", name="Dice").tap()
    expect(page.get_by_text("Ada's · 1 throw, 0 asks")).to_be_visible()
    tap(page, "Edit red d12 #1")
    page.get_by_label("Its name").fill("<b>Lucky")
    for taps in (["Name it"], ["Edit green d12 #1", "Merge with <b>Lucky"], ["Edit blue d12 #1", *["Forget it"] * 2]):
        tap(page, *taps)
        expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_role("button", name=re.compile("^Edit "))).to_have_count(1)
    expect(page.get_by_text("2 throws, 0 asks")).to_be_visible()
    tap(page, "Teach a die", "d12")
    expect(page.get_by_text("Lay it down showing 1.", exact=True)).to_be_visible()
    with page.expect_file_chooser() as chooser:
        tap(page, "Take a photo of the dice")
    photo = cv2.imencode(".jpg", image)[1].tobytes()
    chooser.value.set_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": photo})
    expect(page.get_by_text("Lay it down showing 2.", exact=True)).to_be_visible()
