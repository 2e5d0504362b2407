"""The command line, from pixels to results, through the real reader."""

import shutil

import pytest

from tests.cameras import real_photos


@pytest.fixture
def run_on(cli, tmp_path):
    def run(check, *names, options=("--json",)):
        folder = tmp_path / "-".join(names)
        folder.mkdir()
        for number, name in enumerate(names):
            shutil.copyfile(real_photos() / f"check/burks/{name}.jpg", folder / f"{number}.jpg")
        return cli("run", "--camera", folder, "--check", check, "--fast", "--port", 0, *options)

    return run


def test_twelve_twelve_seven_from_real_photos(run_on, cli):
    run = run_on("d11 average", "d12-12", "d12-12", "d12-07")
    (result,) = run.said("result")
    assert result["outcome"] == {"success": True, "total": 7, "opportunities": ["better", "worse"]}
    assert ([line["state"] for line in run.said("led")], run.status) == (["on", "off"], 0)
    assert [line["roll"] for line in cli("history", "--json").lines] == [result["roll"]]


def test_the_terminal_shows_it_and_a_restart_keeps_the_chain(run_on):
    assert "Throw the d12 again" in run_on("d11 average", "d12-12", "d12-12", options=()).out
    assert "Success: 7 against 6. Things Get Better. Things Get Worse." in run_on("d11", "d12-07", options=()).out


def test_two_dice_in_turn_from_real_photos(run_on):
    run = run_on("d8 vs d10", "d8-05", "d10-07")
    assert [line["outcome"] for line in run.said("result")] == [{"success": True, "quality": 5, "doubles": False}]


def test_the_wrong_die_asks_and_changes_nothing(run_on):
    run = run_on("d8 vs d10", "d12-03")
    assert ([line["reason"] for line in run.said("ask")], run.said("result")) == (["wrong-kind"], [])
    assert run.said("need")[-1]["dice"] == ["d8", "d10"]


def test_a_bad_photo_and_bad_settings_are_named_and_the_rest_is_played(cli, tmp_path, home):
    home.mkdir()
    (home / "settings.toml").write_text("[house]\neffect_modifer = 1")
    (tmp_path / "1.jpg").write_bytes(b"")
    shutil.copyfile(real_photos() / "check/burks/d12-07.jpg", tmp_path / "2.jpg")
    run = cli("run", "--camera", tmp_path, "--fast", "--port", 0, "--json")
    assert (run.status, len(run.said("result"))) == (1, 1)
    assert ("1.jpg" in run.err, "house.effect_modifer" in run.err) == (True, True)


def test_the_demo_tours_both_systems_and_leaves_nothing_behind(cli, home):
    run = cli("demo", "--throws", 5, "--seed", 1, "--fast", "--port", 0, "--json")
    first, second, *_ = run.said("result")
    assert (first["outcome"]["opportunities"], first["outcome"]["total"]) == (["better", "worse"], 7)
    assert (second["check"], len(run.said("throw")), run.status) == ("d8 vs d10", 5, 0)
    assert not list(home.glob("rolls*"))


def test_a_kept_demo_is_marked_and_a_seed_gives_the_same_events(cli):
    demo = ("demo", "--throws", 2, "--seed", 2, "--check", "1d6", "--fast", "--port", 0, "--json")
    kept = cli(*demo, "--keep")
    assert cli(*demo).lines == kept.lines
    assert {line["simulated"] for line in cli("history", "--json").lines} == {True}
