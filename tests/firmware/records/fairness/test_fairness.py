from pathlib import Path

import numpy as np
import pytest

from firmware.activities.fairness import StartFairnessTest
from firmware.records.fairness import evidence
from firmware.table.commands import BeginSecret, Correct, TypeFaces, Undo
from tests.loaded_dice import first_looks, loaded
from tests.logs import fill_with_faces


def counts(report):
    return {face["value"]: face["count"] for face in report["faces"] if face["count"]}


@pytest.mark.parametrize("sides", [4, 12])
def test_fair_dice_are_seldom_wronged_however_often_one_looks(sides):
    (wronged,) = first_looks([1 / sides] * sides, 150, 1000, np.random.default_rng(0), [evidence.is_biased])
    assert np.isfinite(wronged).mean() <= 0.05


def test_a_face_that_comes_up_half_again_as_often_is_caught_and_never_cleared():
    rng = np.random.default_rng(0)
    caught, cleared = first_looks(loaded(6), 40, 1500, rng, [evidence.is_biased, evidence.is_fair])
    assert np.isfinite(caught).all()
    assert np.isinf(cleared).all()


def test_intervals_hold_the_truth_and_agree_with_the_verdict():
    rng, held = np.random.default_rng(0), []
    for _ in range(200):
        chances = rng.dirichlet([rng.choice([3, 100])] * 8)
        thrown = rng.multinomial(rng.integers(0, 2000), chances)
        low, high = evidence.intervals(thrown)
        held.append(((low <= chances) & (chances <= high)).all())
        assert evidence.is_biased(thrown) or ((low <= 1 / 8) & (high >= 1 / 8)).all()
        assert evidence.is_fair(thrown) == ((low > 0.5 / 8) & (high < 1.5 / 8)).all()
    assert np.mean(held) >= 0.95


@pytest.mark.parametrize(
    ("faces", "verdict", "words"),
    [
        ([1, 2, 3, 4, 5, 6] * 200, "fair", "Fair to within 2"),
        ([1, 2, 3, 4, 5, 6, 6, 6] * 40, "biased", "6 came up 120 times in 320 throws, where a fair die gives about 53"),
        ([1, 2, 3, 4, 5] * 30, "biased", "6 came up 0 times"),
        ([6, 6, 1], "undecided", "more throws needed"),
    ],
)
def test_the_three_verdicts(cli, faces, verdict, words):
    fill_with_faces("d6", faces)
    assert cli("fairness", "--json").lines[0]["verdict"] == verdict
    said = cli("fairness").out
    assert words in said
    assert "may pool several dice" in said


def test_only_real_standing_public_faces_count(tables, cli):
    table = tables("d11")
    table.throw("red d12=12").throw("unreadable red d12=5").throw("red d12=7")
    table.throw("red d12=3").send(Undo())
    table.send(TypeFaces((4,)))
    table.throw("red d12=8").send(Correct(0, 9))
    table.send(BeginSecret(), "phone").throw("red d12=1")
    tables("d11", simulated=True).throw("red d12=2")
    (report,) = cli("fairness", "--json").lines
    assert (counts(report), report["unreadable"]) == ({7: 1, 9: 1, 12: 1}, 1)
    assert "1 unreadable throw" in cli("fairness").out


def test_dice_are_chosen_by_name_or_by_kind_and_colour(cli):
    fill_with_faces("d6", [1] * 4, colour="red")
    fill_with_faces("d6", [2] * 3, colour="blue")
    fill_with_faces("d6", [3] * 2, colour="green", name="Élan")

    def asked(*words):
        return {report["die"]: counts(report) for report in cli("fairness", *words, "--json").lines}

    assert asked() == {"red d6": {1: 4}, "blue d6": {2: 3}, "Élan": {3: 2}}
    assert asked("élan") == {"Élan": {3: 2}}
    assert asked("Red", "D6") == asked("--kind", "d6", "--colour", "red") == {"red d6": {1: 4}}
    assert asked("d6")["d6, any colour"] == {1: 4, 2: 3}
    assert asked("d20") == {"d20, any colour": {}}
    assert 'No die has been taught as "nobody"' in cli("fairness", "nobody").err


def test_throwing_one_die_many_times(tables, cli):
    table = tables("d11")
    table.throw("red d12=1").send(StartFairnessTest())
    table.throw("red d12=12").throw("cocked red d12=2").throw("orange/red d12=5").throw("red d12=6").press("Undo")
    table.throw("red d12=3", "red d12=4").throw("red d8=3").throw("blue d12=3")
    panel = table.view.panel
    assert panel.warnings == ("That is not the red d12, so it does not count.",)
    assert {bar.label: bar.count for bar in panel.bars if bar.count} == {"5": 1, "12": 1}
    assert not table.view.reroll
    assert table.press("Done").view.panel is None
    reports = {each["die"]: (counts(each), each["unreadable"]) for each in cli("fairness", "--json").lines}
    assert reports == {"red d12": ({1: 1}, 0), "red d12, test 2": ({5: 1, 12: 1}, 1)}
    assert cli("history", "--summary", "--json").lines[0]["rolls"] == 1
    assert [len(cli("history", "--json", *more).lines) for more in ((), ("--test-throws",))] == [1, 4]


def begin(table):
    return table.send(StartFairnessTest())


def test_a_second_die_of_one_colour_starts_from_zero_unless_the_test_is_resumed(tables):
    fill_with_faces("d6", [1, 2, 3, 4, 5, 6] * 200, colour="blue")
    table = begin(tables()).throw("blue d6=2").throw("blue d6=3").press("Done")
    assert begin(table).press("Resume").throw("blue d6=4").view.panel.lines[0] == "3 throws"
    begin(table.press("Done"))
    for _ in range(30):
        table.throw("blue d6=1")
    assert table.view.panel.lines[1].startswith("Biased: 1 came up 30 times in 30 throws")


def test_a_taught_die_is_not_another_of_its_kind_nor_a_forgotten_one_of_its_name(tables, cli):
    file = Path(__file__).parents[2] / "activities" / "version-1.die.json"
    cli("taught", "import", file, "Lucky")
    kind = cli("taught", "--json").lines[0]["kind"]
    table = begin(tables("free")).throw(f"red {kind}=1", name="Lucky")
    table.throw(f"red {kind}=2").throw(f"blue {kind}=2").throw(f"red {kind}=2", name="Other").press("Done")
    table.throw(f"red {kind}=3", name="Lucky")
    assert [counts(each) for each in cli("fairness", "lucky", "--json").lines] == [{1: 1, 2: 1, 3: 1}]
    cli("taught", "forget", "Lucky")
    cli("taught", "import", file, "Lucky")
    assert [counts(each) for each in cli("fairness", "lucky", "--json").lines] == [{}]
    table.throw(f"red {kind}=4", name="Lucky")
    reports = {each["die"]: counts(each) for each in cli("fairness", "--json").lines}
    assert (reports["Lucky"], reports["Lucky (forgotten)"]) == ({4: 1}, {1: 1, 2: 1, 3: 1})


def test_a_test_does_not_lock_on_to_a_misread_first_throw(tables):
    table = begin(tables()).throw("red d8=3").press("Undo").throw("red d6=2")
    assert table.view.panel.title == "Is it fair? red d6"
    begin(table.press("Done")).throw("red d8=3").throw("red d6=2").throw("red d6=5")
    assert (table.view.panel.title, table.view.panel.lines[0]) == ("Is it fair? red d6", "2 throws")


@pytest.mark.parametrize("is_test", [False, True])
def test_a_named_die_that_is_not_recognised_on_some_faces_is_not_called_biased(tables, cli, is_test):
    cli("taught", "import", Path(__file__).parents[2] / "activities" / "version-1.die.json", "Lucky")
    table = begin(tables()) if is_test else tables("d6")
    for value in [1, 2, 3, 4, 5, 6] * 30:
        table.throw(f"purple d6={value}", name="Lucky" if value < 4 else None)
    reports = cli("fairness", "--json").lines
    assert {each["verdict"] for each in reports} == {"undecided"}
    assert (counts(reports[0]) == dict.fromkeys(range(1, 7), 30)) == is_test


def test_a_loaded_die_is_caught_though_a_few_throws_are_lost(tables, cli):
    table = tables("d6")
    for value in [1, 2, 3, 4, 5, 6, 6, 6, 6, 6] * 12:
        (table.throw("unreadable red d6=1") if value == 1 else table).throw(f"red d6={value}")
    assert [(each["verdict"], each["lost"]) for each in cli("fairness", "--json").lines] == [("biased", 12)]
