"""The screen output with real pygame events, on SDL's dummy driver standing in for a monitor."""

import subprocess
import sys
from threading import Event

import numpy as np
import pytest

from engine.effects import Effect
from firmware.display import theme, window
from firmware.display.monitors import DESKTOP, find_monitors
from firmware.display.screen import LINGER_SECONDS, LOOK_SECONDS, Screen
from firmware.display.stage import NOTICE_SECONDS, pygame
from firmware.outputs.output import Unavailable
from firmware.table import commands
from firmware.table.activity import Activity
from firmware.table.view import Choice, Panel, Phase
from firmware.table.view_commands import Offer
from tests.tables import NoCamera

HDMI = ("card1-HDMI-A-1",)


class Rig:
    def __init__(self, table, monitors):
        self.table, self.monitors = table, monitors
        self.screen = table.attach(lambda tower: Screen(tower, lambda: self.monitors))
        self.wait()

    def wait(self, seconds=0):
        self.screen.step()
        self.table.wait(seconds)
        self.screen.step()
        return self

    @property
    def canvas(self):
        return self.screen.stage.canvas

    @property
    def words(self):
        return [words.text for words in self.canvas.words]

    def keys(self, *names, mod=0):
        for name in names:
            scancode = getattr(pygame, f"KSCAN_{name.upper()}", 0)
            key, typed = (ord(name), name) if len(name) == 1 else (pygame.key.key_code(name), "")
            self.post(pygame.KEYDOWN, key=key, unicode=typed, scancode=scancode, mod=mod)
        return self

    def post(self, kind, **details):
        pygame.event.post(pygame.Event(kind, **details))
        return self.wait()

    def finger(self, kind, place):
        """Finds the place on the glass by marking it and turning the picture, as the window does."""
        marked = pygame.Surface(self.canvas.surface.get_size())
        marked.set_at([round(each * self.canvas.unit) for each in place], "white")
        turned = pygame.surfarray.array_red(pygame.transform.rotate(marked, -self.table.tower.settings.display.rotate))
        x, y = np.argwhere(turned)[0] / turned.shape
        return self.post(kind, finger_id=0, x=x, y=y)

    def place_of(self, text):
        return next(words.area.centre for words in reversed(self.canvas.words) if words.text == text)

    def tap(self, *texts, seconds=0):
        for text in texts:
            place = self.wait(0.5).place_of(text)
            self.finger(pygame.FINGERDOWN, place).wait(seconds).finger(pygame.FINGERUP, place)
        return self


@pytest.fixture
def rig(tables, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")

    def start(monitors=HDMI, settings="", visible=True, check="d11", **options):
        if visible:
            monkeypatch.setattr(window, "_INVISIBLE_DRIVERS", ())
        return Rig(tables(check, settings, **options), monitors)

    yield start
    pygame.display.quit()


@pytest.mark.parametrize("driver", ["dummy", "offscreen", "no-such-driver"])
def test_a_driver_that_nobody_can_see_is_no_screen(rig, monkeypatch, capsys, driver):
    monkeypatch.setenv("SDL_VIDEODRIVER", driver)
    tower = rig(DESKTOP, visible=False).wait(60).wait(60).table.tower
    assert not tower.screen_attached.is_set()
    assert capsys.readouterr().err.count("The screen cannot be used") == 1


def test_a_screen_may_come_late_go_and_come_back(rig, capsys):
    it = rig(())
    it.table.throw("d12=9")
    assert not it.wait(LOOK_SECONDS).table.tower.screen_attached.is_set()
    for monitors in (HDMI, (), HDMI):
        it.monitors = monitors
        assert it.wait(LOOK_SECONDS).table.tower.screen_attached.is_set() == pygame.display.get_init() == bool(monitors)
    assert "SUCCESS" in it.words
    assert capsys.readouterr().err == "dicetower: No screen found. Playing on without it.\n"


def test_a_screen_that_fails_is_opened_again(rig):
    it = rig()
    pygame.display.quit()
    assert not it.wait().table.tower.screen_attached.is_set()
    assert "Throw a d12" in it.wait(LOOK_SECONDS).words


def test_it_can_be_switched_off(rig):
    with pytest.raises(Unavailable):
        rig(settings="[display]\nenabled = false")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a desktop")
def test_monitors_are_the_connected_connectors(tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    for name, status in {"DSI-1": "connected", "HDMI-A-1": "disconnected", "Writeback-1": "unknown"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "status").write_text(status + "\n")
    assert find_monitors(tmp_path) == ("DSI-1",)
    assert find_monitors(tmp_path / "absent") == ()
    monkeypatch.setenv("DISPLAY", ":0")
    assert find_monitors(tmp_path) == DESKTOP


def test_pygame_loads_only_for_a_screen_and_says_nothing():
    outputs = ", ".join(f"firmware.display.{name}" for name in ("screen", "oled", "sound"))
    script = f"import sys, {outputs}; assert 'pygame' not in sys.modules; import firmware.display.stage"
    assert subprocess.run([sys.executable, "-c", script], check=True, capture_output=True).stdout == b""


def test_gold_comes_and_goes_with_the_led_and_then_nothing_is_repainted(rig):
    it = rig()
    for face, lit in ((12, True), (7, False)):
        it.table.throw(f"d12={face}")
        pixels = pygame.surfarray.array3d(it.wait().canvas.surface)
        assert it.table.view.reroll == lit == ((pixels == pygame.Color(theme.SUNBEAM)[:3]).all(axis=2).mean() > 0.1)
        still = it.wait(1).canvas
        assert it.wait(30).canvas is still


def test_faults_take_turns(rig):
    it = rig()
    it.table.tower.fault("a", "First")
    it.table.tower.fault("b", "Second")
    assert "First" in it.wait().words
    assert "Second" in it.wait(NOTICE_SECONDS).words


@pytest.mark.parametrize("name", ["absent.ttf", __file__])
def test_a_bad_font_is_named_and_the_usual_one_serves(rig, name):
    words = rig(settings=f"[display]\nfont = '{name}'").words
    assert "Throw a d12" in words
    assert any(text.startswith("display.font is not a font file") for text in words)


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_touch_follows_the_picture_any_way_up(rig, degrees):
    it = rig(settings=f"[display]\nrotate = {degrees}")
    turned = pygame.transform.rotate(it.canvas.surface, -degrees)
    assert pygame.image.tobytes(pygame.display.get_surface(), "RGB") == pygame.image.tobytes(turned, "RGB")
    it.table.throw("d12=12").throw("d12=8")
    it.wait().tap("Narrate an advantage")
    assert it.table.view.opportunities[0].picked.effect is Effect.NARRATE_ADVANTAGE
    assert it.tap("Menu", "Type a face", "3").table.view.result.number == 3


def test_a_touch_that_slides_off_or_is_overtaken_does_nothing(rig):
    it = rig()
    it.finger(pygame.FINGERDOWN, it.place_of("Menu")).finger(pygame.FINGERUP, it.place_of("55%"))
    assert not it.table.view.menu
    it.table.throw("d12=12").throw("d12=8")
    place = it.wait().place_of("Narrate an advantage")
    it.finger(pygame.FINGERDOWN, place).table.throw("d12=12").throw("d12=3")
    assert not it.wait().finger(pygame.FINGERUP, place).table.view.opportunities[0].picked


@pytest.mark.parametrize("monitors", [HDMI, DESKTOP])
def test_a_touch_that_sdl_also_reports_as_a_click_counts_once(rig, monitors):
    it = rig(monitors)
    it.table.throw("d12=3").throw("d12=4").throw("d12=5")
    place = it.wait(0.5).place_of("Undo")
    for finger, click in ((pygame.FINGERDOWN, pygame.MOUSEBUTTONDOWN), (pygame.FINGERUP, pygame.MOUSEBUTTONUP)):
        it.finger(finger, place).post(click, pos=[each * it.canvas.unit for each in place], button=1, touch=True)
    assert it.table.view.result.number == 4


def test_a_double_touch_opens_a_menu_and_picks_nothing_from_it(rig):
    it = rig().tap("Menu")
    place = it.wait(0.5).place_of("Type a face")
    for _ in range(2):
        it.finger(pygame.FINGERDOWN, place).finger(pygame.FINGERUP, place).wait(0.25)
    assert (it.table.view.menu.title, it.table.view.dice) == ("Type the d12", ())


def test_touch_reaches_every_page_of_a_long_menu(rig):
    it = rig().tap("Check")
    seen = set()
    for _ in it.table.view.menu.rows:
        seen |= set(it.words)
        place = [each.area.centre for each in it.canvas.targets if isinstance(each.command, commands.MoveCursor)][-1]
        it.finger(pygame.FINGERDOWN, place).finger(pygame.FINGERUP, place)
    assert {row.label for row in it.table.view.menu.rows} <= seen


def test_a_long_touch_or_shift_holds_a_button(rig):
    it, held = rig(), []
    it.table.send(Offer(Choice("Hold", it.table.delegated(lambda: held.append(1))), 3))
    it.tap("Menu", seconds=2).keys("4", mod=pygame.KMOD_SHIFT)
    assert held == [1, 1]


def test_the_keyboard_works_buttons_and_menus(rig):
    it = rig()
    it.table.throw("cocked d12=6")
    assert it.wait().keys("3", "down", "down", "up", "return").table.view.result.number == 7
    assert it.keys("u").table.view.phase is Phase.ASK
    assert it.keys("return").table.view.result.number == 6
    assert it.keys("return").table.view.menu
    assert not it.keys("escape").table.view.menu
    assert it.keys("q", mod=pygame.KMOD_CTRL).table.table.stopped


def test_a_check_a_name_and_faces_can_be_typed_and_mended(rig):
    it = rig().keys("c", *"2d6+x", "return")
    assert any(text.startswith("Bad check") for text in it.words)
    it.keys("backspace", "3", "return", "p", *"Zoë", "return", "t", *"4 x9", "return")
    assert "4 9_" in it.words
    result = it.keys("backspace", "5", "return").table.view.result
    assert (result.check, result.player, result.number, result.mark) == ("2d6+3", "Zoë", 12, "typed")
    assert "TOTAL" in it.words


def test_typing_never_hides_a_throw(rig):
    it = rig().keys("c", "d")
    it.table.throw("d12=9")
    assert "SUCCESS" in it.wait().words


def test_visitors_can_neither_type_nor_quit(rig):
    it = (
        rig(settings="[convention]\nenabled = true", check=None)
        .keys("c", "t", "return")
        .keys("q", mod=pygame.KMOD_CTRL)
    )
    assert "EXAMPLE" in it.words
    assert not it.table.table.stopped
    assert "Climb the wall" in it.keys("1").words


def test_the_demo_shows_its_camera_live_beside_the_table(rig):
    it = rig(DESKTOP, simulated=True)
    for grey in (40, 200):
        it.table.pipeline.curtain.public_image = np.full((480, 640, 3), grey, np.uint8)
        canvas = it.wait(1).canvas
        assert canvas.surface.get_at(canvas.pixels(canvas.preview).center)[:3] == (grey,) * 3
    assert {"Simulated camera", "Throw a d12"} <= set(it.words)


@pytest.mark.parametrize(
    ("live", "fast", "seconds"), [(False, False, LINGER_SECONDS), (True, False, 0), (False, True, 0)]
)
def test_only_a_recordings_last_result_lingers(rig, monkeypatch, live, fast, seconds):
    it, stopping = rig(camera=NoCamera(live), fast=fast), Event()
    monkeypatch.setattr("time.sleep", lambda _: it.table.wait(0.5))
    it.table.throw("d12=9")
    stopping.set()
    it.screen.main(stopping)
    assert it.table.now == seconds
    assert not pygame.display.get_init()


def test_closing_the_window_stops_the_tower(rig):
    assert rig(DESKTOP).post(pygame.QUIT).table.table.stopped


def test_a_secret_roll_leaves_the_picture_as_it_was(rig):
    it = rig()
    it.table.send(commands.BeginSecret(), "phone")
    before = it.wait(1).canvas
    it.table.throw("d12=12").throw("d12=7")
    assert it.wait().canvas is before


def test_a_corner_of_the_tray_can_be_dragged(rig):
    class Outline(Activity):
        corners = ((0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9))

        def panel(self):
            return Panel("calibrate", "Calibrate", preview=True, corners=self.corners)

        def act(self, action, value):
            self.corners = value

    it = rig()
    it.table.pipeline.curtain.public_image = np.zeros((480, 640, 3), np.uint8)
    it.table.begin(Outline())
    at = it.wait().canvas.preview.at
    it.finger(pygame.FINGERDOWN, at(0.88, 0.12)).finger(pygame.FINGERMOTION, at(0.8, 0.2))
    it.finger(pygame.FINGERUP, at(0.7, 0.3))
    assert np.allclose(it.table.view.panel.corners, ((0.1, 0.1), (0.7, 0.3), (0.9, 0.9), (0.1, 0.9)), atol=0.01)


def test_the_arrow_shows_only_while_a_mouse_is_in_use(tables):
    table = tables()
    pygame.display.init()
    glass = window.Window(table.tower.settings.display, False, False, table.tower.clock.monotonic)
    pygame.event.clear()
    shown = []
    for moves, seconds in ((1, 0), (1, 0), (0, window.ARROW_SECONDS)):
        for _ in range(moves):
            pygame.event.post(pygame.Event(pygame.MOUSEMOTION, pos=(9, 9), rel=(9, 9), buttons=(0, 0, 0)))
        table.wait(seconds)
        glass.inputs()
        shown.append(pygame.mouse.get_visible())
    glass.close()
    assert shown == [False, True, False]
