from fractions import Fraction
from itertools import product

import icepool
import pytest

from engine.check import HouseRules
from engine.rulebook import Rulebook, parse
from engine.text import CheckError, parse_faces


@pytest.mark.parametrize(
    ("check", "faces", "success", "quality", "doubles"),
    [
        ("d8 vs d10", [5, 7], True, 5, False),
        ("d8 vs d10", [5, 4], False, None, False),
        ("d8 vs d10", [5, 5], True, 5, True),
        ("d8 vs d10", [8, 0], True, 8, False),
        ("d8 vs d10 +1", [5, 4], True, 5, False),
        ("d12 vs d10 +1", [11, 10], True, 11, False),
        ("d12 vs d12", [12, 12], True, 12, True),
        ("d6 vs d6 -1", [3, 3], False, None, True),
    ],
)
def test_outcome(check, faces, success, quality, doubles):
    assert parse(check).resolve(faces).data == {"success": success, "quality": quality, "doubles": doubles}


def test_the_odds_that_the_rules_quote():
    assert parse("d4 vs d10").chance == Fraction(85, 100)
    assert parse("d8 vs d10").chance == Fraction(65, 100)
    qualities = parse("d12 vs d10").odds().tables["quality"]
    assert [qualities[face] * 12 for face in (4, 8, 11, 12)] == [Fraction(7, 10), Fraction(3, 10), 0, 0]


def test_odds_agree_with_icepool():
    for difficulty, skill, bonus in product((4, 6, 8, 10, 12), (4, 6, 8, 10, 12), (0, 1)):
        quality = icepool.map(lambda d, s: d if s >= d else 0, icepool.d(difficulty), icepool.d(skill) + bonus)
        odds = parse(f"d{difficulty} vs d{skill} +{bonus}").odds()
        assert odds.success == quality.probability(">", 0)
        assert odds.tables["quality"] == {face: quality.probability(face) for face in range(1, difficulty + 1)}


def test_house_rules_for_doubles():
    check = Rulebook(HouseRules(doubles_quality=2, doubles_text="Take a token")).parse("d4 vs d4")
    assert check.resolve([4, 4]).notes == ("Quality 6", "Doubles", "Take a token")
    assert check.resolve([3, 4]).notes == ("Quality 3",)
    assert check.odds().tables["quality"][6] == Fraction(1, 16)


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("A bit tricky vs naturally adept +1", "d8 vs d10 +1"),
        ("truly spectacular vs not great", "d12 vs d4"),
        ("easy vs pretty average", "d4 vs d6"),
        ("typical vs moderately proficient", "d6 vs d8"),
        ("any vs instinctive virtuoso", "any vs d12"),
        ("red vs blue +1", "red vs blue +1"),
        ("red any vs gray d8", "red vs grey d8"),
    ],
)
def test_the_designers_phrases_and_open_dice(typed, tidy):
    assert parse(typed).text == tidy


@pytest.mark.parametrize(
    ("check", "faces", "thrown", "quality"),
    [
        ("any vs adept +1", "d8=5 4", "d8 vs d10 +1", 5),
        ("any vs adept", "d10=3 7", "d10 vs d10", 3),
        ("any vs any", "d12=11 d4=4", "d12 vs d4", None),
        ("tricky vs any", "2 d6=2", "d8 vs d6", 2),
    ],
)
def test_a_typed_face_names_an_open_die(check, faces, thrown, quality):
    check = parse(check)
    faces = check.place(parse_faces(faces))
    assert (check.as_thrown(faces).text, check.outcome(faces).quality) == (thrown, quality)
    assert parse(thrown).outcome(faces) == check.outcome(faces)


@pytest.mark.parametrize(("faces", "message"), [("5 7", "d8=5"), ("d20=5 7", "No d20"), ("d4=5 7", "no face 5")])
def test_an_open_die_is_never_guessed(faces, message):
    with pytest.raises(CheckError, match=message):
        parse("any vs adept").resolve(parse_faces(faces))


def test_the_five_difficulties_side_by_side():
    easy, *_, spectacular = prospects = parse("any vs adept").prospects
    assert [each.chance for each in prospects] == [parse(f"{each.name} vs adept").chance for each in prospects]
    assert (easy.chance, easy.quality, easy.best) == (Fraction(17, 20), Fraction(80, 34), 4)
    assert (spectacular.quality, spectacular.best) == (4, 10)
    assert len(parse("red vs blue").odds().to_json()["choices"]) == 25
