from itertools import product
from random import Random

import pytest

from engine.auto import Auto, Meaning
from engine.check import HouseRules
from engine.details import details, effect_detail, near_misses, one_step
from engine.dice_key import DiceKey, ThrownDie
from engine.kinds import Colour, Kind
from engine.rulebook import Rulebook, parse
from engine.sorting import sort_dice, starts_afresh

RED = DiceKey(["Red", "Doom"], {"Ada": ["yellow"], "Bo": ["pink", "Old Faithful"]})


def dice(text):
    """Such as "red/orange d8, blue d10 Doom". The first colour is the likeliest."""
    found = []
    for each in text.split(", "):
        colours, kind, *name = each.split(" ", 2)
        could_be = [Colour(colour) for colour in colours.split("/") if colour != "?"]
        found.append(ThrownDie(Kind(kind), True, frozenset(could_be), False, next(iter(could_be), None), *name))
    return found


@pytest.mark.parametrize(
    ("throw", "key", "checks"),
    [
        ("red d12", None, ["d11 any"]),
        ("yellow d12", RED, ["d11 any"]),
        ("red d12", RED, ["d12 vs any"]),
        ("red/orange d12", RED, ["d12 vs any"]),
        ("blue d12 doom", RED, ["d12 vs any"]),
        ("red d12 Old Faithful", RED, ["d11 any"]),
        ("red/pink d12", RED, ["d12 vs any"]),
        ("pink/red d12", RED, ["d11 any", "d12 vs any"]),
        ("pink/red d8, yellow d10", RED, ["d8 vs d10"]),
        ("pink/red d8, pink d10", RED, ["d8 vs d10", "d10 vs d8", "free"]),
        ("grey/black d12", DiceKey(["black"]), ["d12 vs any"]),
        ("grey/black d12", DiceKey(["black"], {"Ada": ["grey"]}), ["d11 any", "d12 vs any"]),
        ("orange/red d12", RED, ["d11 any", "d12 vs any"]),
        ("? d12", RED, ["d11 any", "d12 vs any"]),
        ("blue d8", None, ["d8 vs any"]),
        ("blue d8", RED, ["free"]),
        ("yellow d10, red d8", RED, ["d8 vs d10"]),
        ("red d10, yellow d10", RED, ["d10 vs d10"]),
        ("red d8, blue d10", None, ["d8 vs d10", "d10 vs d8", "free"]),
        ("red d8, red d10", RED, ["d8 vs d10", "d10 vs d8", "free"]),
        ("red d8, pink/red d10", RED, ["d8 vs d10", "d10 vs d8", "free"]),
        ("red d20", RED, ["1d20"]),
        ("red d8, blue d20", RED, ["free"]),
        ("red d6, blue d6, blue d6", RED, ["free"]),
    ],
)
def test_what_a_throw_is(throw, key, checks):
    assert [interpretation.check.text for interpretation in Auto().interpretations(dice(throw), key)] == checks


def test_nothing_is_decided_while_a_die_is_unsure():
    assert (
        Auto().interpretations([ThrownDie(Kind.D12), ThrownDie(Kind.D6, sure=False)])
        == Auto().interpretations([])
        == ()
    )


def test_any_throw_has_a_reading_that_ignores_order_and_means_the_same_from_the_log():
    random, rules = Random(1), Rulebook(HouseRules(doubles_quality=2))
    for _ in range(300):
        names = [f"{random.choice(('red', 'yellow', 'red/pink'))} {random.choice(list(Kind))}" for _ in range(3)]
        throw = dice(", ".join(names[: random.randint(1, 3)]))
        values, seen = [random.choice(die.kind.faces) for die in throw], []
        for step in (1, -1):
            seen.append([])
            for interpretation in rules.parse("auto").interpretations(throw[::step], RED):
                check, faces = interpretation.check, interpretation.faces(values[::step])
                assert rules.parse_plain(check.text).for_dice([die.kind for die in throw[::step]]) == check
                waits = interpretation.meaning is Meaning.DIFFICULTY or (
                    interpretation.meaning is Meaning.D11 and values == [12]
                )
                assert bool(check.needs(faces)) == waits
                seen[-1].append(check.text if waits else f"{check.text} {check.outcome(faces).data}")
        assert sorted(seen[0]) == sorted(seen[1]) != []


@pytest.mark.parametrize(
    ("throw", "owner"),
    [
        ("yellow d10, red d8", "Ada"),
        ("yellow/orange d10", "Ada"),
        ("yellow d12 old faithful", "Bo"),
        ("yellow d10, pink d8", None),
        ("yellow d10, blue d8", None),
        ("pink/red d10", "Bo"),
        ("pink/red d8, yellow d10", "Ada"),
        ("orange/yellow d10", None),
        ("red d8", None),
    ],
)
def test_dice_name_their_owner_only_where_that_is_plain(throw, owner):
    assert RED.owner(dice(throw)) == owner


@pytest.mark.parametrize("text", ["d10 vs d10", "any vs adept", "complicated vs any", "any vs any"])
def test_difficulty_dice_hold_under_every_two_dice_check(text):
    check, red, blue, green = parse(text), *dice("red d10, blue d10, green d10")
    values = {red: 3, green: 3, blue: 7}
    in_turn = [[[green], [blue]]] * text.endswith(("d10", "adept"))
    for throws in [[[red, blue]], [[blue, red]], [[red], [blue]], [[blue], [red]], *in_turn]:
        faces = {}
        for throw in throws:
            slots, objections = sort_dice(throw, check.slots(faces), check.needs(faces), key=RED)
            faces |= {slot.key: values[throw[place]] for place, slot in slots.items()}
            assert not objections
        assert check.outcome(faces).quality == 3, throws


def test_a_difficulty_die_is_never_taken_for_the_skill_beside_a_players_die():
    slots = parse("any vs adept").slots({})
    assert sort_dice(dice("red d10, blue d8"), slots, slots, key=RED).slots == {}


def test_a_whole_new_roll_starts_afresh():
    check = parse("any vs adept")
    needed = check.needs({"difficulty d12": 5})
    throws = ("red d6, red d10", "red d10, red d10", "red d10", "red d10, red d20", "red d6, red d8")
    assert [starts_afresh(check, needed, dice(each)) for each in throws] == [True, True, False, False, False]
    assert [starts_afresh(Auto(), needed, dice(each)) for each in throws] == [True, True, False, True, True]


def test_passes_agrees_with_each_difficulty():
    for face, modifier in product(range(1, 12), (-2, 0, 3)):
        check = parse("d11 any").shifted(modifier)
        passed = [each.label for each in details(check) if each.check.resolve([face]).success]
        assert check.resolve([face]).data["passes"] == passed
        assert (check.judged, parse(check.text)) == (False, check)


def test_near_misses():
    rules = Rulebook(characters={"Ada": {"sneak": "adept +2", "smash": "virtuoso +3", "climb": "+1", "bow": "1d8"}})

    def near(text, *values):
        check = parse(text)
        offered = [*details(check, rules, "Ada"), effect_detail(check, "the effect", -1)]
        return [each.words for each in near_misses(check, check.place(values), offered)]

    assert near("d8 vs d10", 5, 4) == [f"With {each}: success, quality 5" for each in ("sneak", "+1", "climb")]
    assert near("d8 vs d10 # Hide", 5, 3) == ["With sneak: success, quality 5"]
    assert near("d8 vs d10", 5, 5) == near("d8 vs d10", 8, 1) == near("d11 any", 6) == near("d11 any", 12) == []
    assert near("d11 any", 12, 7) == ["With climb: passes challenging"]
    assert near("d11 tough", 9) == ["With climb: success"]


@pytest.mark.parametrize(
    ("text", "values", "direction", "words"),
    [
        ("d11 challenging", [7], 1, "One difficulty down (average): success"),
        ("d11 average # Climb", [7], -1, "One difficulty up (challenging): failure"),
        ("d11 tough", [11], -1, "One difficulty up (12+): failure"),
        ("d11 any", [7], -1, "One difficulty up: passes easy"),
        ("d8 vs d10", [5, 4], 1, "One difficulty down is a d6"),
        ("d4 vs d10", [1, 4], 1, ""),
        ("2d6", [1, 4], 1, ""),
    ],
)
def test_one_difficulty_down_or_up(text, values, direction, words):
    assert one_step(parse(text), parse(text).place(values), direction) == words


@pytest.mark.parametrize(
    ("faces", "data"),
    [
        ("d12=7", {"success": None, "total": 7, "passes": ["easy", "average"], "opportunities": []}),
        ("12 3", {"success": None, "total": 3, "passes": [], "opportunities": ["worse"]}),
        ("d8=5 d10=7", {"success": True, "quality": 5, "doubles": False}),
        ("d12=12 d10=7", {"success": False, "quality": None, "doubles": False}),
        ("d20=1", {"total": 1, "natural": 1}),
        ("d6=1 d6=2 d8=3", {"total": 6}),
    ],
)
def test_resolve(cli, faces, data):
    assert cli("resolve", "auto", *faces.split(), "--json").lines == [data]


def test_resolve_and_odds_say_what_the_dice_were(cli):
    assert cli("resolve", "auto", "7").out == "d11 any\nPasses average: 7\n"
    assert "Say which die" in cli("resolve", "auto", "5", "7").err
    assert "still needs a die of any size (skill)" in cli("resolve", "auto", "d8=5").err
    choices = cli("odds", "auto", "--json").lines[0]["choices"]
    assert (choices["d11 tough"]["success"], choices["d8 vs d10"]["success"]) == ("2/11", "13/20")


def test_a_d11_with_no_difficulty_plays_at_the_table(tables):
    table = tables("d11 any").throw("d12=12")
    assert table.view.reroll
    assert table.throw("d12=8").said("result")[0]["outcome"]["passes"] == ["easy", "average", "challenging"]
    assert (table.logged()[0].success, table.logged()[0].chance) == (None, None)
