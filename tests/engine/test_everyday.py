import contextlib
from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icepool import d4, d6, d20

from engine.outcome import Mark, Tone
from engine.rulebook import parse
from engine.text import CheckError, parse_faces
from tests.engine.expressions import seeded, throw
from tests.engine.oracles import odds_agree


def resolve(check, faces):
    return parse(check).resolve(parse_faces(faces))


@pytest.mark.parametrize(
    ("check", "faces", "data"),
    [
        ("d20+5 vs 15", "10", {"success": True, "total": 15}),
        ("d20+5 dc 15", "9", {"success": False, "total": 14}),
        ("d20+5 >= 15", "10", {"success": True, "total": 15}),
        ("d20+5 vs AC 30", "20", {"success": False, "total": 25, "natural": 20}),
        ("d8 vs 5", "5", {"success": True, "total": 5}),
        ("d100<=45", "40 5", {"success": True, "total": 45}),
        ("d100 ≤ 45", "0 0", {"success": False, "total": 100}),
        ("d20+5 adv", "3 17", {"total": 22}),
        ("d20+5 dis", "20 1", {"total": 6, "natural": 1}),
        ("d20 adv +1d4 vs 12", "1 9 3", {"success": True, "total": 12}),
        ("d20 adv dis", "7", {"total": 7}),
        ("2d20", "20 20", {"total": 40}),
        ("2d20kh1>=15", "20 3", {"success": True, "total": 20, "natural": 20}),
        ("6d10>=8", "8 9 0 7 1 2", {"success": True, "hits": 3}),
        ("3d6 5+", "1 4 2", {"success": False, "hits": 0}),
        ("3d10!cs>=8", "10 8 1 10 2", {"success": True, "hits": 3}),
        ("3d6ro1 4+", "1 1 4 1 5", {"success": True, "hits": 2}),
        ("2d6>=7", "3 4", {"success": True, "total": 7}),
        ("3d6<=12", "6 6 1", {"success": False, "total": 13}),
        ("2d6 vs 4", "2 2", {"success": True, "total": 4}),
        ("(2d6)<=4", "3 3", {"success": False, "total": 6}),
        ("2d6+1>=4", "1 2", {"success": True, "total": 4}),
        ("2d6ro<3", "2 3 1", {"total": 4}),
        ("2d6rr1", "1 1 1 3 4", {"total": 7}),
        ("2d20ro1kh1", "1 5 17", {"total": 17}),
        ("1d6ro1+1d4", "1 6 4", {"total": 10}),
        ("3d6/2", "1 2 4", {"total": 3}),
        ("(1d4-4)/2", "1", {"total": -2}),
        ("(2d6+3)*2", "4 5", {"total": 24}),
        ("2d6+3*2", "4 5", {"total": 15}),
        ("3d6×10", "1 2 3", {"total": 60}),
        ("{1d8!,1d6!}kh1", "8 3 6 4", {"total": 11}),
        ("{2d6+1,1d20,5}kl2", "6 6 7", {"total": 12}),
        ("3d2", "1 3 4", {"total": 4}),
        ("3d3", "2 3 6", {"total": 6}),
        ("d66", "3 5", {"total": 35}),
        ("d100", "4 7", {"total": 47}),
        ("d100 red blue", "0 0", {"total": 100}),
        ("4dF+2", "-1 0 1 +1", {"total": 3}),
        ("4dF vs -1", "d6=2 d6=3 d6=4 d6=5", {"success": True, "total": 0}),
        ("1d20+5 # Longsword of Æ", "3", {"total": 8, "label": "Longsword of Æ"}),
        ("“d6 # a; b”", "3", {"total": 3, "label": "a; b"}),
        ("2x 2d6kh1 # Stats", "1 2 6 5", {"parts": [{"total": 2}, {"total": 6}], "label": "Stats"}),
        ("d6 # A; d8 # B", "1 2", {"parts": [{"total": 1, "label": "A"}, {"total": 2, "label": "B"}]}),
        (
            "attack +5 vs 15; 1d8+3",
            "10 4",
            {"parts": [{"success": True, "grade": "success", "total": 15}, {"total": 7}]},
        ),
    ],
)
def test_outcome(check, faces, data):
    assert resolve(check, faces).data == data
    assert parse(parse(check).text) == parse(check)


@pytest.mark.parametrize(
    ("check", "faces", "shown"),
    [
        ("d20+5", "20", ("Total", 25, Tone.CRITICAL, "20 + 5 = 25", ("Natural 20",))),
        ("d20 vs 21", "20", ("Failure", 20, Tone.FAILURE, "20 against 21", ("Natural 20",))),
        ("d20<=10", "1", ("Success", 1, Tone.SUCCESS, "1 against 10 or less", ("Natural 1",))),
        ("3d6 5+", "5 6 1", ("Hits", 2, Tone.SUCCESS, "2 of 3 dice show 5 or more", ())),
        ("(2d6+3)*2", "4 5", ("Total", 24, Tone.NEUTRAL, "(4 + 5 + 3) × 2 = 24", ())),
        ("pbta", "3 4", ("Partial success", 7, Tone.PARTIAL, "3 + 4 = 7", ())),
        ("attack vs 9; d8", "9 4", ("Success", 9, Tone.SUCCESS, "9 against 9", ("1d8: 4",))),
        ("d8 vs d10", "1 10", ("Success", 1, Tone.SUCCESS, "10 against 1", ("Quality 1",))),
    ],
)
def test_an_outcome_has_its_own_words(check, faces, shown):
    outcome = resolve(check, faces)
    assert (outcome.headline, outcome.number, outcome.tone, outcome.working, outcome.notes) == shown


def test_a_pool_is_sorted_and_marked():
    check = parse("4d6ro1kh3 5+")
    faces = check.place([3, 1, 6, 2, 5])
    outcome = check.outcome(faces)
    assert [(faces[key], outcome.marks[key]) for key in outcome.order] == [
        (6, Mark.HIT),
        (5, Mark.HIT),
        (3, Mark.MISS),
        (2, Mark.DROPPED),
        (1, Mark.REROLL),
    ]


def test_an_open_roll_has_a_running_count_and_says_why_a_die_goes_again():
    check = parse("40d6rr1 3+")
    progress = check.progress(check.place([1, 2, 3, 4]))
    assert (progress.headline, progress.working) == ("Reroll", "4 of 41 dice: 2 hits so far")
    assert list(progress.marks.values()).count(Mark.REROLL) == 1
    assert [parse(text).progress({key: 12}).headline for text, key in (("d12!", "0.0"), ("d11", "1"))] == [
        "It explodes",
        "Opportunity",
    ]


@pytest.mark.parametrize(
    ("text", "named", "nearest"),
    [
        ("d20+5 vs", "the target", "d20+5 vs 15"),
        ("d20 vs 10+2", '"+"', "d20+2 vs 10 or d20 vs 12"),
        ("d20 15", '"15"', "d20 +15 or d20 vs 15"),
        ("3d6 vs <=5", '"<="', "(3d6)<=5"),
        ("d6 # A; 2x d20 advantge # B", '"advantge"', "d6 # A; 2x d20 advantage # B"),
        ("d20 advantge", '"advantge"', "d20 advantage"),
        ("2d6r1", '"r"', "2d6ro1 or 2d6rr1"),
        ("(2d6+3", "expected )", "(2d6+3)"),
        ("{1d8,1d6}", "keep", "{1d8,1d6}kh1"),
        ("atack +5", '"atack"', "attack +5"),
        ("attack 5", '"5"', "attack +5"),
        ("pf2 +7", "DC", "pf2 +7 dc 20"),
        ("d11 vs 6", '"vs"', "d11 6+"),
        ("adept vs tricky", '"adept"', "tricky vs adept"),
    ],
)
def test_bad_text_names_the_bad_part_and_the_nearest_that_works(text, named, nearest):
    with pytest.raises(CheckError) as error:
        parse(text)
    assert named in str(error.value).splitlines()[0]
    assert f"Did you mean: {nearest}\n" in str(error.value)
    assert ("difficulty" in str(error.value)) == (text == "adept vs tricky")


@pytest.mark.parametrize(
    ("text", "named", "example"),
    [
        ("2d6 adv", '"adv"', "2d6+3"),
        ("2d6rr<7", "every face", "2d6rr<2"),
        ("6x 4d7 # Stats", '"d7"', "6x 4d6 # Stats"),
        ("8d6/0", '"0"', "8d6/2"),
        ("savage d20", '"d20"', "savage d8"),
        ("1d20+1²", '"²"', "2d6+3"),
        ("1d20+1①", '"①"', "2d6+3"),
        ("6d10>=8+2", '"+"', "2d6+3"),
        ("d11 <= 6", '"<="', "d11 average"),
        ("attack +5 <= 15", '"<="', "attack +5 vs 15"),
    ],
)
def test_a_repair_that_would_change_the_meaning_is_only_an_example(text, named, example):
    with pytest.raises(CheckError) as error:
        parse(text)
    assert named in str(error.value).splitlines()[0]
    assert "Did you mean" not in str(error.value)
    assert str(error.value).endswith(f"For example: {example}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("26x 4d6", "100 dice"),
        ("60d6; 41d8", "100 dice"),
        ("d20+99d6 adv", "100 dice"),
        ("(" * 11 + "d6" + ")" * 11, "10 deep"),
        ("d100*9999*9999", "at most 1000000"),
        ("free; d6", "on its own"),
        ("any vs adept; d6", "on its own"),
    ],
)
def test_limits(text, message):
    with pytest.raises(CheckError, match=message):
        parse(text)


@pytest.mark.parametrize(
    ("check", "faces", "message"),
    [("4dF", "2 0 0 0", "d6=4"), ("d6", "-1", "no face -1"), ("d6", "1²", "not a face"), ("d6", "d8=1", "No d8")],
)
def test_bad_faces(check, faces, message):
    with pytest.raises(CheckError, match=message):
        resolve(check, faces)


def test_odds_agree_with_icepool():
    assert Counter(map(odds_agree, range(120))).keys() == {"exact", "listed"}


@pytest.mark.parametrize(
    "text",
    ["3d4ro1kh2", "2d3ro>1kl1*2-1dF", "{1d4,2d4-3,1d3}kl2", "3d4kl2cs=2", "3d4cs>=3f1", "3d4min2max3kh2", "d66/7 vs 5"],
)
def test_odds_agree_with_every_throw_resolved(text):
    check, table = parse(text), Counter()

    def follow(faces, chance):
        if not (needed := check.needs(faces)):
            table[check.outcome(faces).number] += chance
        for slot in needed[:1]:
            for face in slot.faces:
                follow({**faces, slot.key: face}, chance / len(slot.faces))

    follow({}, Fraction(1))
    assert list(check.odds().tables.values()) == [table]


def test_chances_with_explosions_are_exact():
    assert parse("1d6! vs 100").chance == Fraction(3, 6**17)
    assert parse("d20-1d4! vs 12").chance == (d20 - d4.explode(depth=9)).probability(">=", 12)
    assert parse("1d6!*-2 vs -9").chance == Fraction(4, 6)
    assert parse("(10-1d6!)/3 vs 1").chance == ((10 - d6.explode(depth=9)) // 3).probability(">=", 1)


def test_at_least_counts_the_totals_too_high_to_list():
    assert parse("2d6").odds().at_least("total")[7] == Fraction(7, 12)
    assert parse("1d6!").odds().at_least("total")[13] == Fraction(1, 36)


@pytest.mark.parametrize("text", ["1d6!-1d6! vs 0", "10d100*10d100 vs 9", "{30d100,30d100,30d100}kh2 vs 9"])
def test_a_check_with_no_odds_is_still_judged(text):
    with pytest.raises(CheckError, match="odds"):
        parse(text).odds()
    assert (parse(text).chance, parse(text).judged, parse(text).warning) == (None, True, "")


def test_seeded_expressions_parse_back_and_use_every_die():
    for seed in range(120):
        check = parse(seeded(seed).text)
        faces = throw(check, Random(seed))
        assert parse(check.text) == check
        assert sorted(slot.key for slot in check.slots(faces)) == sorted(faces)
        assert set(check.outcome(faces).marks) <= set(faces)


PIECES = (
    "d20 2d6 4dF d100 d66 d3 3 1 + - * / ( ) { } , kh1 ! ro1 rr<3 >= <= vs dc adv dis 4+ 2x ; # red any adept "
    "attack pf2 blades pbta coc bonus savage d8 d11 free cs f1 min2 x for crit hard [STR]"
)


@settings(max_examples=700, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=6).map(" ".join))
def test_any_text_is_refused_clearly_or_can_be_rolled(text):
    try:
        check = parse(text)
    except CheckError:
        return
    assert parse(check.text) == check
    with contextlib.suppress(CheckError):
        check.odds()
    if faces := throw(check, Random(1)):
        assert check.outcome(faces).headline


def test_a_modifier_makes_a_check_easier():
    for text, modifier in product(("d20 vs 11", "d100<=45", "coc 45", "pbta", "savage d6", "attack vs 9; d8"), (1, 2)):
        assert parse(text).shifted(-modifier).chance < parse(text).chance < parse(text).shifted(modifier).chance
