import random
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest

from engine.kinds import Colour
from firmware.display import theme
from firmware.display.painter import pygame
from firmware.table.view import Notice
from tests.firmware.display.screenshots import SIZES, painted, screenshot
from tests.firmware.display.states import WATCH, every_state, sitting


def words_of(view, size=(480, 320), progress=1):
    return [words.text for words in painted(view, size, progress).words]


def collisions(canvas):
    boxes = [(words.text, pygame.FRect(words.area).inflate(-1, -1)) for words in canvas.words]
    outside = [text for text, box in boxes if not pygame.FRect(canvas.area).contains(box)]
    return outside + [(one[0], other[0]) for one, other in combinations(boxes, 2) if one[1].colliderect(other[1])]


@pytest.mark.parametrize("size", [(480, 320), (320, 480), (800, 480), (1920, 1080), (600, 1024)])
def test_every_state_fits_with_nothing_cut_or_overlapping(size):
    for name, view in every_state().items():
        canvas = painted(view, size)
        assert not collisions(canvas), name
        cut = [words.text for words in canvas.words if not words.whole]
        assert not cut or (name == "hundred-dice" and cut[0].startswith("1 + 2")), name


def test_long_names_and_faults_crowd_nothing_out_at_any_size():
    rng = random.Random(1)
    notices = (Notice("settings.toml: " + "something is wrong with a key " * 12, fault=True), Notice("Hello"))
    for name, view in every_state().items():
        width = rng.randint(480, 1000)
        size = rng.sample([width, rng.randint(320, width)], 2)
        result = view.result and replace(view.result, player="W" * 40, figure="−1234", remarks=("Doubles", "x " * 100))
        canvas = painted(replace(view, player="W" * 40, notices=notices, result=result, simulated=True), size)
        assert not collisions(canvas), (name, size)
        if (
            result
            and result.has_number
            and not (view.menu or view.code or (view.convention and view.convention.take_home))
        ):
            assert "−1234" in [words.text for words in canvas.words], (name, size)


@pytest.mark.parametrize("size", [(480, 320), (320, 480), (1920, 1080)])
@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ("ready", ["Ada", "d11 average", "d12", "55%", "6 or more", "Throw a d12", "Check", "Menu"]),
        ("reminders", ["Ada: Your next task is harder", "Ada: The next ally to act has it easier"]),
        ("failure", ["FAILURE", "3 against 6", "11"]),
        ("chain", ["OPPORTUNITY ×2", "Throw the d12 again"]),
        ("effects", ["SUCCESS", "7", "Your next task is easier", "Narrate an advantage"]),
        ("second-effects", ["Your next task is harder", "Narrate a disadvantage"]),
        ("doubles", ["Quality", "Doubles", "difficulty", "skill"]),
        ("difficulties", ["easy", "93%", "quality 2.4", "spectacular", "54%", "quality 4.4", "up to 11"]),
        ("quality", ["Quality", "d4 93%", "d12 54%"]),
        ("open-waiting", ["any", "difficulty"]),
        ("partial", ["PARTIAL SUCCESS", "Bo", "Ada"]),
        ("natural", ["NATURAL 20", "Stealth", "25"]),
        ("critical", ["CRITICAL", "Longsword", "25", "1d8+3", "9"]),
        ("fumble", ["FUMBLE", "Advantage", "Disadvantage"]),
        ("pool-ready", ["26.7 hits on average"]),
        ("handful", ["20 of 40 dice", "15 hits so far", "Throw 20 × d6"]),
        ("six-rolls", ["13", "16", "11", "14"]),
        ("fudge", ["+", "0", "−"]),
        ("ask", ["6?", "The d12 is cocked", "It is 6"]),
        ("typed", ["typed", "42"]),
        ("fault", ["Not saving rolls: the disk is full.", "SUCCESS"]),
        ("attract-1", ["EXAMPLE", "Throw a d12 to play", "Rolls today"]),
        ("attract-2", ["EXAMPLE", "OPPORTUNITY"]),
        ("tour-effects", ["Things Get Worse", "Your next task is harder", "Find the side door", "Attacker"]),
        ("tour-picked", ["Your next attacker has an advantage: 8 or more, not 6"]),
        ("tour-felt", ["Harder made the difference: 7 would have passed"]),
        ("tour-result", ["Next: Cross the moat", "Throw a d12 · 4 or more"]),
    ],
)
def test_a_state_says_what_matters(state, expected, size):
    assert set(expected) <= set(words_of(every_state()[state], size))


def test_the_attract_screen_counts_the_day():
    view = every_state()["attract-1"]
    assert {str(view.convention.rolls_today), str(view.convention.longest_chain)} <= set(words_of(view))


def test_the_chance_goes_once_a_die_has_changed_it():
    assert "65%" not in words_of(every_state()["waiting"])


def test_a_result_is_headed_by_its_own_check_and_names_the_next():
    with sitting() as table:
        view = table.d12s(12, 7).check("d11 tough").view
    for size in SIZES:
        assert {"d11 average", "Next: d11 tough · 18%"} <= set(words_of(view, size))


@pytest.mark.parametrize("state", ["opportunity", "effects", "success", "critical"])
def test_no_animation_delays_a_word_or_number(state):
    view = every_state()[state]
    assert painted(view, (480, 320), 0).words == painted(view, (480, 320), 1).words
    assert screenshot(view, (480, 320), 0) != screenshot(view, (480, 320), 1)


def test_the_number_is_the_largest_thing_on_the_smallest_screen():
    tallest = max(painted(every_state()["success"], (480, 320)).words, key=lambda words: words.area.height)
    assert tallest.text == "8"
    assert tallest.area.height >= 100


@pytest.mark.parametrize("size", SIZES)
def test_the_quality_is_the_largest_thing_and_a_failure_has_no_large_number(size):
    def tallest(state):
        return max(painted(every_state()[state], size).words, key=lambda words: words.area.height)

    assert (tallest("quality").text, tallest("quality").area.height > 80) == ("8", True)
    assert tallest("two-dice-failure").area.height < 70


def test_a_pool_is_drawn_sorted():
    faces = [words for words in words_of(every_state()["pool"]) if words in tuple("123456")][-40:]
    assert (faces, faces[0], faces[-1]) == (sorted(faces, reverse=True), "6", "1")


@pytest.mark.parametrize("size", SIZES)
def test_effects_lie_under_their_own_heading_alone(size):
    words = {each.text: each.area for each in painted(every_state()["effects"], size).words}
    above = [text for text, area in words.items() if area.y < words["Your next task is easier"].y - 12]
    assert max(above, key=lambda text: words[text].y) == "Things Get Better"


def test_an_open_check_or_a_late_advantage_is_not_announced_as_a_change():
    for state in ("quality", "critical"):
        assert not every_state()[state].next_up


def test_a_die_has_its_colour_and_its_real_picture():
    view = every_state()["success"]
    magenta = cv2.imencode(".png", np.full((32, 32, 3), (255, 0, 255), np.uint8))[1].tobytes()
    pixels = np.array(screenshot(replace(view, dice=(replace(view.dice[0], picture=magenta),)), (480, 320)))
    for colour in (theme.DICE[Colour.RED], "#ff00ff"):
        assert (np.abs(pixels.astype(int) - pygame.Color(colour)[:3]).max(axis=2) < 6).sum() > 2000


@pytest.mark.parametrize(("state", "size"), [("code", (480, 320)), ("code", (320, 480)), ("attract-1", (1920, 1080))])
def test_a_qr_code_scans(state, size):
    view = every_state()[state]
    assert cv2.QRCodeDetectorAruco().detectAndDecode(np.array(screenshot(view, size)))[0] == (view.code or WATCH).url


def test_odd_letters_in_a_name_leave_a_trace():
    assert "Юля ??" in words_of(replace(every_state()["ready"], player="Юля \0漢"))


def test_text_stands_out_from_its_ground():
    def brightness(colour):
        linear = [((part / 255 + 0.055) / 1.055) ** 2.4 for part in pygame.Color(colour)[:3]]
        return np.dot(linear, (0.2126, 0.7152, 0.0722)) + 0.05

    lights = (theme.PARCHMENT, theme.MUTED, theme.GOLD, *theme.TONES.values(), *theme.VERDICTS.values())
    pairs = [(light, dark) for light in lights for dark in (theme.SHADE, theme.FELT, theme.TILE)]
    assert min(brightness(light) / brightness(dark) for light, dark in [*pairs, (theme.PARCHMENT, theme.FAULT)]) >= 4.5
