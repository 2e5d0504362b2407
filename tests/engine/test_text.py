import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.rulebook import Rulebook, parse
from engine.text import CheckError

WORDS = "d11 d4 d6 d10 d100 d% d vs easy tough adept red gray free + - ! kh kl dl 0 1 2 7 12 100".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("  D11  ", "d11 average"),
        ("d11 Easy+1", "d11 easy +1"),
        ("d11 + 2", "d11 average +2"),
        ("d11 7+ -2", "d11 7+ -2"),
        ("d11 7 + + 1", "d11 7+ +1"),
        ("d11\u00a07+\u202f–2", "d11 7+ -2"),
        ("\ufeffd11 tough −１\r\n", "d11 tough -1"),
        ("Tricky VS. adept", "d8 vs d10"),
        ("easy v average+1", "d4 vs d6 +1"),
        ("d8vsd10", "d8 vs d10"),
        ("1d8 vs 1d10", "d8 vs d10"),
        ("red d8 vs GRAY d8", "red d8 vs grey d8"),
        ("2 D 6 + 3", "2d6+3"),
        ("d20 — 1", "1d20-1"),
        ("4d6 k3", "4d6kh3"),
        ("3+d%", "1d100+3"),
    ],
)
def test_text_as_people_type_it(typed, tidy):
    assert parse(typed).text == tidy


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "its end"),
        ("banana", '"banana"'),
        ("d11 hard", '"hard"'),
        ("d11 7", '"7"'),
        ("d11 7+2", "7+"),
        ("d11 easy tough", '"tough"'),
        ("d11 easy +", "after +"),
        ("d8 vs", "skill die"),
        ("d20 vs d10", '"d20"'),
        ("adept vs tricky", '"adept"'),
        ("teal d8 vs d8", '"teal"'),
        ("2d7", '"d7"'),
        ("0d6", '"0"'),
        ("101d6", "100 dice"),
        ("60d6+41d4", '"41"'),
        ("2d6kh3", '"3"'),
        ("4d6kh3!", '"!"'),
        ("2d6^2", '"^"'),
        ("2d6+99999", '"99999"'),
        ("5", "a die"),
        ("free 2d6", '"2"'),
    ],
)
def test_bad_text_names_the_bad_part_and_an_example(text, named):
    with pytest.raises(CheckError, match="For example") as error:
        parse(text)
    assert named in str(error.value).splitlines()[0]


def test_the_longest_text():
    longest = "d6" + "+d6" * 66
    assert parse(longest).resolve([1] * 67).number == 67
    with pytest.raises(CheckError, match="200 characters"):
        parse(longest + " ")


@pytest.mark.parametrize(
    ("check", "faces", "message"),
    [
        ("d11", [13], "no face 13"),
        ("d11", [0], "no face 0"),
        ("d11", [12], "still needs a d12, thrown again"),
        ("d11", [7, 3], "settled before the 3"),
        ("d8 vs d10", [9, 9], "d8 has no face 9"),
        ("d8 vs d10", [3], r"still needs a d10 \(skill\)"),
        ("d100", [45, 1], "tens die has no face 45"),
        ("free", [37], "face 37"),
        ("free", [], "Too few"),
        ("free", [1] * 101, "100 dice"),
    ],
)
def test_bad_faces_are_named(check, faces, message):
    with pytest.raises(CheckError, match=message):
        parse(check).resolve(faces)


def test_presets():
    rulebook = Rulebook(presets={"Fire Ball": "d10 vs d8 +1"})
    assert rulebook.parse(" fire  BALL").text == "d10 vs d8 +1"
    assert rulebook.parse("fire ball -1").text == "d10 vs d8"
    with pytest.raises(CheckError, match="already a check"):
        rulebook.add_preset("d11", "2d6")


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=5).map(" ".join) | st.text(max_size=12))
def test_any_text_is_refused_clearly_or_parses_back(text):
    check = None
    with contextlib.suppress(CheckError):
        check = parse(text)
    assert check is None or parse(check.text) == check


@pytest.mark.parametrize(
    "text", ["“d11 tough”", "'d11 tough'", "„d11 tough“.", "`d11 tough`", "D11 tough. ", "« d11 tough »"]
)
def test_quotes_round_a_check_and_a_closing_full_stop_are_no_part_of_it(text):
    assert Rulebook().parse(text).text == "d11 tough"


def test_a_preset_takes_a_phones_apostrophe_and_is_offered_for_a_near_miss():
    rulebook = Rulebook(presets={"Hunter's mark": "1d6", "fireball": "d10 vs d8"})
    assert rulebook.parse("Hunter’s mark").text == "1d6"
    with pytest.raises(CheckError, match="Did you mean: fireball"):
        rulebook.parse("firebal")
