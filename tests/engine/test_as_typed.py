"""Notation from other rollers, text that they disagree on, and what was stored before that was refused."""

from fractions import Fraction
from random import Random

import icepool
import pytest
from icepool import d4, d6, d8, d10, d20

from engine.rulebook import Rulebook, parse
from engine.spelling import clarify, logged_texts
from engine.text import Ambiguous, CheckError
from firmware.table.commands import Correct
from tests.engine.expressions import seeded
from tests.engine.test_at_the_table import play


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("/r 1d20+5", "1d20+5"),
        ("!ROLL d20 # Hit", "1d20 # Hit"),
        ("/roll [[1d20+5[STR]]]", "1d20+5"),
        ("[[attack +5]]; [[1d8[fire]]]", "attack +5; 1d8"),
        ("[[1d6]]+3", "1d6+3"),
        ("2W6", "2d6"),
        ("4d6d1", "4d6kh3"),
        ("2d20k1", "2d20kh1"),
        ("3d10cs>=8", "3d10cs>=8"),
        ("2d6 4+", "2d6cs>=4"),
        ("6d10!>=9>=8", "6d10>=8!>=9"),
        ("3d6!>4 vs 10", "3d6x>4 vs 10"),
        ("(1d6!)>4", "(1d6!)>4"),
        ("4d6>=14", "4d6 vs 14"),
        ("3d6x10", "3d6*10"),
        ("2d6×2", "2d6*2"),
        ("attack +5 crit 19+ vs 15", "attack +5 crit 19 vs 15"),
        ("blades -1", "blades 0"),
        ("attack +5 for 1d8+3 vs 15 crit 19", "attack +5 crit 19 vs 15 for 1d8+3"),
    ],
)
def test_spellings(typed, tidy):
    assert parse(typed).text == tidy
    assert parse(tidy) == Rulebook().parse_plain(tidy) == parse(typed)


@pytest.mark.parametrize("text", ["8d6 d4", "d20 [+5]", "d6min7", "5d10>=6f7", "3d6x>0", "4d6!kh3>=5", "attack for 3"])
def test_refused(text):
    with pytest.raises(CheckError):
        parse(text)


@pytest.mark.parametrize(
    ("text", "meanings"),
    [
        ("2d6>=6", ["2d6cs>=6", "2d6 vs 6"]),
        ("2x 3d6<=5 # Dodge", ["2x 3d6cs<=5 # Dodge", "2x (3d6)<=5 # Dodge"]),
        ("1d6x6+1", ["1d6*6+1", "1d6!+1"]),
        ("1d6x+2", ["1d6*+2", "1d6!+2"]),
        ("1d6x", ["1d6!"]),
        ("2d6x2", ["2d6*2", "2d6x=2"]),
        ("3d6!>4", ["3d6!cs>4", "3d6x>4", "(3d6!)>4"]),
        ("1d20cs>19", ["attack crit 19", "1d20 vs 20"]),
        ("1d20cs>19+5", ["attack +5 crit 19"]),
    ],
)
def test_ambiguous_text_is_refused_with_each_meaning(text, meanings):
    with pytest.raises(Ambiguous) as error:
        parse(text)
    assert error.value.suggestions == meanings


def test_stored_text_keeps_its_meaning_in_a_clear_spelling():
    rules, changed = Rulebook(), 0
    texts = [seeded(seed).text.replace("cs", "") for seed in range(0, 400, 5)]
    for text in [*texts, "1d6x6 # 2x3>=4", "1d6!>4", "2x 1d4+1d6!<3; 2d6 >= 6", "attack +1d6!>=4", "3D6 X 2", "1d6x-2"]:
        meant, clear = rules.parse_plain(text), clarify(text)
        assert parse(clear) == parse(meant.text) == meant, text
        assert clarify(clear) == clear
        changed += clear != text
    assert changed > 20
    for logged in ("2d6>=6", "6d10!>=8 # a", "1d6!>4", "2x 3d6<=5; 2d6!=6", "3d6ro<2>=4", "6d10>=8"):
        assert logged in logged_texts(rules.parse_plain(logged).text)


def chain(die, worth, again):
    faces = [worth(face) + icepool.Again if again(face) else worth(face) for face in die.outcomes()]
    return icepool.Die(faces, again_depth=24, again_end=0)


def test_the_new_odds_agree_with_icepool():
    dice = {
        "2d6min3": 2 @ d6.clip(3, None),
        "4d6min2max5kh3": d6.clip(2, 5).highest(4, 3),
        "5d10>=6f1": 5 @ d10.map(lambda face: (face >= 6) - (face == 1)),
        "6d10>=8!>=9": 6 @ chain(d10, lambda face: int(face >= 8), lambda face: face >= 9),
        "4d10>=9f1!>=8": 4 @ chain(d10, lambda face: (face >= 9) - (face == 1), lambda face: face >= 8),
        "2d6!kh1": d6.explode(depth=14).highest(2),
        "3d4!kl2": d4.explode(depth=16).lowest(3, 2),
        "6d10!kh3": d10.explode(depth=10).highest(6, 3),
        "7d6!kl4": d6.explode(depth=12).lowest(7, 4),
        "3d6x>4+1": 3 @ chain(d6, int, lambda face: face > 4) + 1,
        "2d8x<3kh1": chain(d8, int, lambda face: face < 3).highest(2),
        "attack +5 crit 19 vs 15 for 1d8+3": d20.map(lambda n: 2 @ d8 + 3 if n >= 19 else d8 + 3 if n >= 10 else 0),
        "attack for 1d6!": d20.map(lambda n: (0 if n == 1 else 2 if n == 20 else 1) @ d6.explode(depth=14)),
    }
    for text, die in dice.items():
        odds = parse(text).odds()
        odds = odds.parts[-1][1] if odds.parts else odds
        (table,) = odds.tables.values()
        close = Fraction("higher" in odds.chances, 10**8)
        assert all(abs(die.probability(n) - table.get(n, 0)) <= close for n in range(min(die), max(table) + 1)), text
        assert sum(table.values()) + odds.chances.get("higher", 0) == 1, text
        assert odds.mean is None or abs(odds.mean - die.mean()) <= 1000 * close, text


def test_the_new_grades_agree_with_icepool():
    def cthulhu(skill, needed):
        def grade(n):
            if n >= (96 if needed < 50 else 100) or n > needed:
                return "fumble" if n >= (96 if needed < 50 else 100) else "failure"
            return "critical" if n == 1 else "extreme" if n <= skill // 5 else "hard" if n <= skill // 2 else "success"

        return grade

    def attack(n):
        return "critical" if n >= 18 else "fumble" if n == 1 else "success" if n + 5 >= 15 else "failure"

    tens = d10 - 1
    with_bonus = icepool.map(lambda a, b, unit: min(10 * each + unit or 100 for each in (a, b)), tens, tens, tens)
    dice = {
        "coc 60 hard": icepool.d100.map(cthulhu(60, 30)),
        "coc 120 hard": icepool.d100.map(cthulhu(120, 60)),
        "coc 70 extreme bonus": with_bonus.map(cthulhu(70, 14)),
        "attack +5 crit 18 adv vs 15": d20.highest(2).map(attack),
        "blades 1 -3": d6.lowest(2).map(lambda n: "success" if n == 6 else "partial" if n > 3 else "failure"),
    }
    for text, die in dice.items():
        grades = {grade: chance for grade, chance in parse(text).odds().grades.items() if chance}
        assert grades == {grade: die.probability(grade) for grade in die}, text


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("3d6!6", "Did you mean: 3d6!\n"),
        ("3d6!5", "Did you mean: 3d6x=5\n"),
        ("attack crit 18-19", "ends at 20"),
        ("6#4d6k3", "Did you mean: 6x 4d6k3\n"),
        ("(1d4+2)d6", "^^\nFor example"),
    ],
)
def test_another_rollers_spelling_is_not_taken_for_a_modifier(text, hint):
    with pytest.raises(CheckError) as error:
        parse(text)
    assert hint in str(error.value)


def test_a_suggestion_never_drops_or_invents_a_number():
    random, hinted = Random(3), 0
    pieces = "+5 -2 15 vs vs dc <=5 >19 >=4 cs ! x2 r1 adv d4 kh1 ( ) f1".split()  # noqa: SIM905
    for _ in range(400):
        text = " ".join([random.choice(("d20", "3d6", "d11", "attack")), *random.sample(pieces, random.randint(1, 3))])
        try:
            parse(text)
        except CheckError as error:
            # A completion adds to the text, and the spellings of two meanings may move a number by design.
            hints = getattr(error, "suggestions", ())
            if hints and not isinstance(error, Ambiguous) and error.span[0] < len(error.words.text):
                hinted += 1
                assert sorted(filter(str.isdigit, hints[0])) == sorted(filter(str.isdigit, text)), (text, hints)
    assert hinted > 10


HIT, CRITICAL = ({"success": True, "grade": grade, "total": n} for grade, n in (("success", 15), ("critical", 25)))
MISS = {"success": False, "grade": "failure", "total": 8}
SWORD = "attack +5 vs 15 for 1d8+3"


@pytest.mark.parametrize(
    ("check", "throws", "outcome"),
    [
        (SWORD, "d20=3", {"parts": [MISS]}),
        (SWORD, "d20=3, d8=4", {"parts": [MISS]}),
        (SWORD, "d20=10 | d8=4", {"parts": [HIT, {"total": 7}]}),
        (SWORD, "d8=4, d20=10", {"parts": [HIT, {"total": 7}]}),
        (SWORD, "d20=20 | d8=4, d8=5", {"parts": [CRITICAL | {"natural": 20}, {"total": 12}]}),
        (SWORD, "d20=20, d8=4 | d8=5", {"parts": [CRITICAL | {"natural": 20}, {"total": 12}]}),
        (
            "attack +5 for 2d6kh1+1d4!",
            "d20=20 | d6=1, d6=2, d4=4, d4=1 | d6=5, d6=3, d4=2",
            {"parts": [CRITICAL | {"natural": 20}, {"total": 14}]},
        ),
        ("2d6min3", "d6=1, d6=5", {"total": 8}),
        ("3d10>=6f1", "d10=1, d10=1, d10=6", {"success": False, "hits": -1}),
        ("3d10>=8!>=9", "d10=9, d10=8, d10=2 | d10=10 | d10=1", {"success": True, "hits": 3}),
        ("2d6!kh1", "d6=6, d6=6 | d6=6, d6=5 | d6=1", {"total": 13}),
        ("2d6x>4kh1", "d6=5, d6=6 | d6=1, d6=4 | d6=4 | d6=1", {"total": 9}),
    ],
)
def test_the_new_forms_play_at_the_table(tables, check, throws, outcome):
    assert [result["outcome"] for result in play(tables(check), throws).said("result")] == [outcome]


def test_damage_is_asked_for_once_it_is_needed_and_follows_a_correction(tables):
    assert tables(SWORD).view.prompt == "Throw a d20 first"
    assert "d8" in tables().throw("d20=10").view.prompt
    table = tables().throw("d8=4")
    assert [part.number for part in table.view.result.parts] == [7]
    assert table.send(Correct(0, 3)).said("result")[-1]["outcome"] == {"parts": [MISS]}
    table.send(Correct(0, 20)).throw("d8=1")
    assert table.said("result")[-1]["outcome"]["parts"][-1] == {"total": 8}
