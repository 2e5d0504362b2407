from random import Random

import pytest

from engine.rulebook import Rulebook, parse
from engine.text import CheckError
from tests.engine.expressions import expression

ADA = {
    "Sneak": "adept +1",
    "climb": "+2",
    "longsword": "attack +5; 1d8+3",
    "dagger": "1d4+str # Dagger",
    "str": "+3",
    "bless": "d4",
    "magic missile": "3d4+3",
    "spot": "d100<=45",
    "athletics": "+3+2",
    "level": "3",
    "axe": "attack +5 for 1d12+str",
}
RULES = Rulebook(presets={"fireball": "8d6", "spot": "d20"}, characters={"Ada": ADA})


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("easy vs sneak", "d4 vs d10 +1"),
        ("easy vs sneak +1", "d4 vs d10 +2"),
        ("sneak", "any vs d10 +1"),
        ("sneak -1", "any vs d10"),
        ("sneak # Quietly", "any vs d10 +1 # Quietly"),
        ("d11 tough climb", "d11 tough +2"),
        ("d20+climb+bless vs 12", "1d20+1d4+2 vs 12"),
        ("d20 - str", "1d20-3"),
        ("longsword", "attack +5; 1d8+3"),
        ("longsword adv vs 15", "attack +5 adv vs 15; 1d8+3"),
        ("longsword +1+bless vs 15", "attack +1d4+6 vs 15; 1d8+3"),
        ("longsword +1", "attack +6; 1d8+3"),
        ("longsword + fireball", "attack +5; 1d8+8d6+3"),
        ("dagger", "1d4+3 # Dagger"),
        ("dagger*2", "(1d4+3)*2 # Dagger"),
        ("2x Magic  Missile", "2x 3d4+3"),
        ("fireball/2 # climb", "8d6/2 # climb"),
        ("spot +10", "1d100<=55"),
        ("dagger x2", "(1d4+3)*2 # Dagger"),
        ("10-dagger", "-1d4+7 # Dagger"),
        ("fireball x2", "8d6*2"),
        ("longsword>=15", "attack +5 vs 15; 1d8+3"),
        ("longsword x2", "attack +5; (1d8+3)*2"),
        ("2x longsword vs 15", "attack +5 vs 15; 1d8+3; attack +5 vs 15; 1d8+3"),
        ("d20-athletics", "1d20-5"),
        ("d11 tough level", "d11 tough +3"),
        ("blades level", "blades 3"),
        ("axe +1+bless adv vs 15", "attack +1d4+6 adv vs 15 for 1d12+3"),
        ("axe + 2d6", "attack +5 for 1d12+2d6+3"),
        ("/r [[1d20+5[longsword]]]", "1d20+5"),
        ("/roll longsword +1", "attack +6; 1d8+3"),
    ],
)
def test_a_name_stands_for_its_text(text, meant):
    assert RULES.parse(text, "ADA").text == meant


def test_names_are_the_players_own():
    assert RULES.parse("spot", "Bo").text == "1d20"
    with pytest.raises(CheckError):
        RULES.parse("sneak", "Bo")
    with pytest.raises(CheckError, match="Did you mean: easy vs sneak"):
        RULES.parse("easy vs snaek", "Ada")
    assert list(RULES.checks_of("Ada")) == ["sneak", "longsword", "dagger", "bless", "magic missile", "spot", "axe"]
    assert RULES.names_in("d20+climb+fireball # str", "Ada") == ["climb", "fireball"]


def test_a_name_never_runs_into_the_number_before_it():
    with pytest.raises(CheckError):
        RULES.parse("d20+5 bless", "Ada")


def test_a_stored_name_beats_new_notation_but_not_a_checks_own_text():
    rules = Rulebook(presets={"attack": "d20+5", "d3": "1d4", "any": "2d6", "tough": "d12", "d20 vs 15": "d8"})
    texts = ("attack", "attack +2", "attack vs 15", "d3", "any", "tough", "d11 tough", "d20 vs 15")
    meant = ("1d20+5", "1d20+7", "1d20+5 vs 15", "1d4", "2d6", "1d12", "d11 tough", "1d8")
    assert tuple(rules.parse(text).text for text in texts) == meant
    assert rules.parse_plain("attack +2") == parse("attack +2")


def test_a_name_is_not_expanded_inside_its_own_text():
    rules = Rulebook(presets={"pbta": "pbta +1"}, characters={"Bo": {"attack": "attack +5", "pbta": "pbta +1"}})
    assert rules.parse("attack vs 12", "Bo").text == "attack +5 vs 12"
    assert (rules.parse("pbta").text, rules.parse("pbta", "Bo").text) == ("pbta +1", "pbta +2")


@pytest.mark.parametrize("name", ["attack", "adv", "any", "Adept", "not great", "kh", "d7", "2d6", "12", "a#b", ""])
def test_a_new_name_is_no_word_of_the_rules(name):
    with pytest.raises(CheckError):
        RULES.refuse_rule_word(name)
    RULES.refuse_rule_word("sneak attack")


def test_a_characters_bad_names_are_left_out_and_the_rest_work():
    rules = Rulebook()
    names = {"a": "b", "b": "a", "easy": "+1", "oops": "2d7", "worse": "oops+1", "good": "+1", "GOOD": "+2"}
    assert set(rules.add_character("Bo", names)) == set(names) - {"good"}
    assert rules.parse("d11 good", "Bo").text == "d11 average +1"


def test_names_that_multiply_are_refused():
    names = {f"n{'a' * level}": "+".join([f"n{'a' * (level + 1)}"] * 12) for level in range(9)} | {"n" + "a" * 9: "1"}
    assert "1000 characters" in Rulebook().add_character("Bo", names)["n"]


def test_resolve_and_odds_take_a_player(cli, home):
    home.mkdir(exist_ok=True)
    (home / "settings.toml").write_text('[characters.Ada]\nsneak = "adept +1"\n')
    assert cli("resolve", "sneak", "d8=5", 4, "--player", "ada").out.startswith("d8 vs d10 +1\nSuccess")
    assert cli("odds", "easy vs sneak", "--player", "Ada", "--json").lines[0]["success"] == "37/40"
    assert '"Adda" has no character' in cli("odds", "sneak", "--player", "Adda").err
    assert "word of the rules" in cli("settings", "presets.attack", "d20").err


def test_a_name_means_its_text_in_brackets_wherever_it_stands():
    places = ("10-{}", "{} x2", "{}*3+1", "d4-+{}", "2*{}", "{}/2", "{{{},d6}}kh1", "d8+{} vs 9", "2x {}-{}")
    for seed in range(40):
        text = expression(Random(seed), 1).text
        rules = Rulebook(characters={"Bo": {"it": text}})
        for place in places:
            assert rules.parse(place.format("it", "it"), "Bo") == parse(place.format(*[f"({text})"] * 2)), (text, place)


@pytest.mark.parametrize("text", ["10-longsword", "d20-spot", "spot*2", "2*sneak", "longsword x2 vs 15"])
def test_a_name_with_a_verdict_is_no_number(text):
    with pytest.raises(CheckError, match="not a sum"):
        RULES.parse(text, "Ada")


def test_a_hint_does_not_write_a_name_out_twice():
    with pytest.raises(CheckError) as error:
        Rulebook(presets={"attack": "attack +5"}).parse("attack advantge")
    assert "Did you mean: attack +5" not in str(error.value)


def test_a_stored_name_beats_each_new_word():
    rules = Rulebook(presets=dict.fromkeys(("auto", "crit", "hard", "w6", "min", "for", "/r", "[a]"), "1d4"))
    assert {rules.parse(name).text for name in rules.presets} == {"1d4"}
    assert [rules.parse(text).text for text in ("d6+crit", "coc 45 hard")] == ["1d6+1d4", "coc 45 hard"]
