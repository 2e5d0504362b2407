from collections import Counter
from fractions import Fraction

import pytest

from engine.everyday.games import Apocalypse, Grade
from engine.rulebook import parse


@pytest.mark.parametrize(
    ("check", "faces", "grade", "total"),
    [
        ("attack +5 vs 15", [10], "success", 15),
        ("attack +5 vs 15", [9], "failure", 14),
        ("attack +5 vs 30", [20], "critical", 25),
        ("attack +20 vs 15", [1], "fumble", 21),
        ("attack +5 +1d4 dis vs 15", [20, 8, 2], "success", 15),
        ("attack +5", [20], "critical", 25),
        ("pf2 +12 dc 20", [18], "critical", 30),
        ("pf2 +12 dc 20", [17], "success", 29),
        ("pf2 +7 dc 20", [4], "failure", 11),
        ("pf2 +7 dc 20", [3], "fumble", 10),
        ("pf2 +0 dc 30", [20], "failure", 20),
        ("pf2 +0 dc 21", [20], "success", 20),
        ("pf2 +30 dc 20", [1], "success", 31),
        ("pf2 +18 dc 20", [1], "fumble", 19),
        ("blades 3", [6, 2, 6], "critical", 6),
        ("blades 3", [6, 5, 5], "success", 6),
        ("blades 1", [4], "partial", 4),
        ("blades 2", [3, 1], "failure", 3),
        ("blades 0", [6, 6], "success", 6),
        ("blades 0", [6, 3], "failure", 3),
        ("blades 0 -1", [6, 3], "failure", 3),
        ("attack +5 crit 19 vs 30", [19], "critical", 24),
        ("attack crit 19-20 vs 15", [18], "success", 18),
        ("coc 60 hard", [30, 0], "hard", 30),
        ("coc 60 hard", [30, 1], "failure", 31),
        ("coc 60 hard", [90, 6], "fumble", 96),
        ("coc 100 hard", [90, 9], "failure", 99),
        ("coc extreme 60", [10, 3], "failure", 13),
        ("coc 4 extreme", [0, 1], "critical", 1),
        ("pbta +1", [4, 5], "success", 10),
        ("pbta", [3, 4], "partial", 7),
        ("pbta -1", [3, 4], "failure", 6),
        ("coc 45", [0, 1], "critical", 1),
        ("coc 45", [0, 9], "extreme", 9),
        ("coc 45", [10, 0], "hard", 10),
        ("coc 45", [20, 3], "success", 23),
        ("coc 45", [40, 6], "failure", 46),
        ("coc 49", [90, 6], "fumble", 96),
        ("coc 50", [90, 9], "failure", 99),
        ("coc 100", [0, 0], "fumble", 100),
        ("coc 45 bonus", [0, 20, 0], "hard", 20),
        ("coc 45 penalty", [0, 20, 0], "fumble", 100),
        ("coc 45 penalty", [0, 30, 1], "success", 31),
        ("savage d8 +1", [2, 3], "success", 4),
        ("savage d8 vs 6", [5, 3], "failure", 5),
        ("savage d8 +5", [1, 1], "fumble", 6),
        ("savage d4", [4, 1, 6, 1], "success", 7),
    ],
)
def test_grade(check, faces, grade, total):
    data = parse(check).resolve(faces).data
    assert (data["grade"], data["total"], data["success"]) == (grade, total, grade not in ("failure", "fumble"))


def test_an_attack_with_no_target_is_not_judged():
    assert parse("attack +5").resolve([19]).data == {"success": None, "grade": None, "total": 24}
    assert parse("attack +5 adv").odds().grades == {"critical": Fraction(39, 400), "fumble": Fraction(1, 400)}
    assert parse("attack +5").chance is None


@pytest.mark.parametrize(("faces", "raises"), [([7, 1], 0), ([8, 3, 1], 1), ([8, 4, 1], 2), ([2, 1], 0)])
def test_raises(faces, raises):
    assert parse("savage d8").resolve(faces).data["raises"] == raises


@pytest.mark.parametrize(
    "text",
    [
        *("attack +5 vs 15", "attack -1d4 adv vs 12", "pf2 +7 dc 20", "pf2 +25 dis dc 15", "pf2 dc 35", "pbta -1"),
        *("blades 0", "blades 1", "blades 3", "coc 45", "coc 60 bonus", "coc 4 penalty"),
        *("attack +2 crit 18 adv vs 25", "coc 60 hard", "coc 70 extreme bonus"),
        *("savage d8 +1", "savage d4 -2 vs 6", "savage d6 +5"),
    ],
)
def test_the_chance_of_each_grade_agrees_with_every_throw_resolved(text):
    check, grades = parse(text), Counter()

    def follow(faces, chance):
        if not (needed := check.needs(faces)):
            grades[check.outcome(faces).data["grade"]] += chance
        elif needed[0].key.count("!") > 3:
            grades["success"] += chance
        else:
            for face in needed[0].faces:
                follow({**faces, needed[0].key: face}, chance / len(needed[0].faces))

    follow({}, Fraction(1))
    assert +Counter(check.odds().grades) == grades
    assert check.chance == check.odds().success == 1 - grades["failure"] - grades["fumble"]


def test_a_new_game_states_its_outcomes_once():
    class Doubles(Apocalypse):
        grades = (Grade.CRITICAL, *Apocalypse.grades)

        def special(self, worked, throws):
            return throws[0].value == throws[1].value

        def grade(self, total, special):
            return Grade.CRITICAL if special else Grade.SUCCESS if total > 8 else Grade.FAILURE

    check = Doubles(parse("pbta +1").written)
    thrown = Counter(check.resolve([a, b]).data["grade"] for a in range(1, 7) for b in range(1, 7))
    assert +Counter(check.odds().grades) == {grade: Fraction(ways, 36) for grade, ways in thrown.items()}
    assert thrown["critical"] == 6


def test_the_largest_blades_pool_has_odds():
    assert parse("blades 100").odds().grades["success"] == 100 * Fraction(5**99, 6**100)
