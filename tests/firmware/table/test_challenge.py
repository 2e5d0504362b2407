"""A visitor's scene: its effects, its name, a restart, and strangers who do anything."""

from contextlib import suppress
from itertools import product
from random import Random

import pytest

from engine.effects import Effect
from engine.text import parse_faces
from firmware.outputs.terminal import Terminal
from firmware.table import commands
from firmware.table.commands import Correct, NameScore, OnRoll, PickEffect, Refused, SetPlayer, StartTour, Undo, Void
from firmware.table.view import Phase
from tests.firmware.table.test_convention import BOOTH, board, play
from tests.logs import unpack_saved_play
from tests.test_manual import blocks

SCENE = f"""{BOOTH}
d11_challenge = ["d11 easy # Climb", "d11 average # Sneak", "d11 tough # Steal", "attacker: Duck", "ally: Pip helps",
    "encore: Swim", "intro: At night", "win: Rich", "lose: Caught"]
"""
ONE_ROLL = BOOTH + '\nd11_challenge = ["d11 easy"]\n'


def booth(table):
    return table.view.convention


def coming(table):
    return booth(table).title, table.view.check.goal


@pytest.mark.parametrize(
    ("judge", "button", "story", "target", "effect", "score"),
    [
        (4, "Task", "Sneak", 4, Effect.TASK_EASIER, 20),
        (4, "Attacker", "Duck", 4, Effect.ATTACKER_DISADVANTAGE, 15),
        (4, "Ally", "Pip helps", 4, Effect.ALLY_EASIER, 15),
        (5, "Task", "Sneak", 8, Effect.TASK_HARDER, 10),
        (5, "Attacker", "Duck", 8, Effect.ATTACKER_ADVANTAGE, 5),
        (5, "Ally", "Pip helps", 8, Effect.ALLY_HARDER, 5),
    ],
)
def test_a_picked_effect_is_felt_on_the_next_roll_and_on_no_other(tables, judge, button, story, target, effect, score):
    table = play(tables(settings=SCENE), 12, judge)
    assert (booth(table).score, [each.label for each in table.view.buttons][-1]) == (10, "Start again")
    assert coming(table.press(button)) == (story, f"{target} or more")
    assert booth(table).effect.text == f"{effect.words}: {target} or more, not 6"
    face = 5 if judge == 4 else 7
    first, second = play(table, face).logged()
    assert (first.effects, second.number, second.success) == ((effect,), face, judge == 4)
    assert (booth(table).score, "made the difference" in booth(table).felt.text) == (score, True)
    assert coming(table) == (("Steal", "10 or more") if button == "Task" else ("Sneak", "6 or more"))
    assert (booth(table).effect, table.view.reminders) == (None, ())


def test_throwing_on_needs_no_pick_and_dodges_nothing(tables):
    table = play(tables(settings=SCENE), 12, 5, 7)
    assert [(each.check, each.effects) for each in table.logged()] == [("d11 easy", (None,)), ("d11 challenging", ())]


def test_each_opportunity_of_a_chain_has_its_own_pick_and_its_own_roll(tables):
    table = play(tables(settings=SCENE), 12, 12, 7)
    assert booth(table).offer.text == "Things Get Better"
    assert booth(play(table.press("Ally"), 4)).offer.text == "Things Get Worse"
    assert coming(table.press("Task")) == ("Sneak", "8 or more")
    assert (table.logged()[0].effects, booth(table).progress) == (
        (Effect.ALLY_EASIER, Effect.TASK_HARDER),
        "Roll 3 of 4",
    )


def test_a_12_on_the_last_step_gets_an_encore_and_the_scene_its_ending(tables):
    table = tables(settings=SCENE).press("Try d11")
    assert booth(table).lines == ("At night",)
    assert coming(play(table, 4, 6, 12, 10).press("Task")) == ("Swim", "4 or more")
    assert (booth(play(table, 4)).lines[:2], board(table)) == (("Rich", "Number 1 of 1 today."), [(1, "Visitor 1", 35)])
    assert booth(play(table, 1, 1, 1)).lines[0] == "Caught"


def test_an_effect_never_makes_a_roll_certain_or_impossible_and_takes_a_house_rules_size(tables):
    assert coming(play(tables(settings=SCENE), 4, 12, 7).press("Task")) == ("Steal", "11 or more")
    table = tables(settings=SCENE + "[house]\neffect_modifier = 9").press("Start again")
    assert play(play(table, 12, 4).press("Task"), 2).view.result.check == "d11 2+"


def test_a_pick_follows_undo_corrections_and_a_stray_die_but_cannot_reach_a_roll_that_has_begun(tables):
    table = play(tables(settings=SCENE), 12, 4).throw("d6=1").press("Attacker")
    assert play(table, 5).view.result.check == "d11 easy"
    assert coming(table.send(Undo(), "host")) == ("Duck", "4 or more")
    assert booth(table.send(OnRoll(1, Correct(1, 5)), "host")).offer.text == "Things Get Worse"
    with pytest.raises(Refused, match="too late"):
        play(table, 12).send(OnRoll(3, PickEffect(0, Effect.ALLY_HARDER)), "host")


def test_a_scene_ends_for_someone_who_lays_down_12_after_12(tables):
    table = tables(settings=ONE_ROLL)
    for _ in range(21):
        play(table, 12, 4)
    assert booth(table).progress == "Finished"


def test_the_towers_scenes_take_turns_and_are_equally_hard(tables):
    table, seen = tables(settings=BOOTH), {}
    for _ in range(3):
        play(table, *[5] * 12)
        seen[booth(table).scene] = sorted(each.check for each in table.logged()[-12:])
    assert len(seen) == 3 and len(set(map(tuple, seen.values()))) == 1


def test_a_host_adds_a_scene_which_has_a_board_for_its_length(tables, cli):
    cli("settings", "convention.enabled", "true")
    assert cli("settings", "scenes.Le phare", "d11 easy # Row, Ally: Éa  rings").status == 0
    table = play(tables(), 12, 4)
    assert coming(table.press("Ally")) == ("Éa rings", "4 or more")
    assert (booth(play(table, 4)).scene, board(table)) == ("Le phare", [(1, "Visitor 1", 15)])
    assert board(play(table.send(StartTour("d11", "The runaway train")), *[11] * 12)) == [(1, "Visitor 2", 120)]
    for value, words in [("aly: Pip, d11", "Did you mean ally"), ("win: Rich", "1 to 20 rolls"), ("2d6", "a target")]:
        assert words in cli("settings", "scenes.Bad", value).err
    assert cli("settings", "scenes.le phare", "--reset").status == 0
    assert cli("settings", "scenes", "--json").lines[0]["settings"] == {}


def test_the_manuals_scene_plays(tables):
    table = play(tables(settings=f"{BOOTH}\n{blocks('convention.md', 'toml')[0]}"), 4, 6, 1)
    assert (booth(table).scene, booth(table).lines[0]) == ("The goat", "It wins first prize.")


def test_a_name_reaches_its_score_whatever_has_been_thrown_since(tables):
    table = play(tables(settings=ONE_ROLL), 4)
    first = booth(table).visitor.id
    play(table, 1).send(NameScore(first, " Ada  L "), "host")
    assert board(table) == [(1, "Ada L", 10), (2, "Visitor 2", 0)]
    table = tables().send(NameScore(first, "Adah"), "host").send(OnRoll(2, SetPlayer("Bo")), "host")
    assert (table.view.phase, board(table)) == (Phase.ATTRACT, [(1, "Adah", 10), (2, "Bo", 0)])
    assert board(table.send(NameScore(first, ""), "host"))[0] == (1, "Visitor 1", 10)


def test_a_name_for_someone_who_left_never_lands_on_the_next_visitor(tables):
    table = play(tables(settings=SCENE), 4)
    left = booth(table).visitor.id
    with pytest.raises(Refused, match="left before the end"):
        play(table.wait(46), 4).send(NameScore(left, "Ada"), "host")
    assert booth(table).visitor.name == "Visitor 1"


def test_a_name_or_an_edit_while_idle_leaves_the_next_visitor_their_challenge(tables):
    table = play(tables(settings=ONE_ROLL).send(SetPlayer("Ada"), "host"), 4)
    play(table, 1).wait(46).send(SetPlayer("Bo"), "host").send(OnRoll(2, Correct(0, 2)), "host")
    assert board(play(table, 1)) == [(1, "Ada", 10), (2, "Bo", 0), (2, "Visitor 3", 0)]


@pytest.mark.parametrize("check", [None, "d11"])
def test_visitors_are_not_players(tables, check):
    table = tables(check, ONE_ROLL)
    for number in range(45):
        play(table, 4).send(SetPlayer(f"Guest {number}"), "host")
    last = play(table, 4).view.result.player if check else booth(table).visitor.name
    assert (table.view.players, last) == ((), "Guest 44")


@pytest.mark.parametrize("check", [None, "2d6"])
def test_a_restart_at_any_step_keeps_the_challenge(tables, check):
    steps = [4, "Ada", 12, 12, 7, "Attacker", 12, 4, "Task", 5, 6]
    table = tables(check, SCENE).press("Start again", "Try d11") if check else tables(check, SCENE).press("Try d11")
    for step in steps:
        if step == "Ada":
            table.send(NameScore(booth(table).visitor.id, step), "host")
        else:
            table.press(step) if isinstance(step, str) else play(table, step)
        before, table = table.view, tables(check)
        for name in (
            ("visitor", "marks", "title", "offer", "effect") if before.convention.progress != "Finished" else ()
        ):
            assert getattr(booth(table), name) == getattr(before.convention, name)
            assert (table.view.check, table.view.reroll) == (before.check, before.reroll)
    assert [each.check for each in table.logged()] == ["d11 easy", "d11 average", "d11 easy", "d11 11+", "d11 easy"]
    assert [(each.name, each.score) for each in booth(table).scores] == [("Ada", 30)]


def test_a_challenge_whose_scene_has_gone_from_the_settings_is_dropped(tables):
    play(tables(settings=SCENE), 4)
    assert tables(settings=ONE_ROLL).view.phase is Phase.ATTRACT


def test_the_last_releases_scores_are_kept_and_can_be_named(tables, home):
    unpack_saved_play(2, "booth", home)
    table = tables()
    table.send(NameScore(booth(table).latest.id, "Bo"), "host")
    assert board(play(table, 4, 11)) == [(1, "Ada", 25), (2, "Visitor 3", 20), (3, "Bo", 10)]


def test_any_two_dice_play_from_idle_and_go_on_playing(tables):
    table = tables(settings=BOOTH)
    for first, second in product(("d4", "d6", "d8", "d10", "d12"), repeat=2):
        for rolls in (1, 2):
            result = table.throw(f"{first}=3", f"{second}=4").view.result
            assert (sorted(result.check.split(" vs ")), booth(table).progress) == (
                sorted((first, second)),
                f"Roll {rolls + 1} of 5",
            )
            assert first != second or result.quality == 3
        table.press("Start again")
    assert (table.said("ask"), len(table.said("throw"))) == ([], 50)


def test_the_tables_difficulty_dice_hold_at_the_booth(tables):
    table = tables(settings=BOOTH + '\n[table]\ndifficulty_dice = ["red"]')
    assert table.throw("blue d6=4", "red d10=3").view.result.check == "d10 vs d6"
    assert (table.throw("blue d6=4", "red d6=3").view.result.quality, table.view.notices) == (3, ())


def test_other_dice_cannot_be_rolled_into_a_challenge_but_play_under_the_hosts_auto(tables):
    table = play(tables(settings=SCENE), 4).throw("d6=1", "d8=2")
    with pytest.raises(Refused, match="only its own dice"):
        table.send(commands.AnswerAsk(0), "host")
    table.send(commands.Cancel(), "host").send(commands.SetCheck("auto"), "host").throw("d6=1", "d8=2").press("The d6")
    assert table.view.result.check == "d6 vs d8"


def test_a_terminal_tells_the_scene(tables, capsys):
    table = tables(settings=SCENE)
    table.attach(Terminal)
    play(play(table, 12, 4).press("Attacker"), 5)
    printed = capsys.readouterr().out
    for words in ("[b2] Your next attacker is at a disadvantage", "Roll 2 of 4, score 10: Duck", "5 would have failed"):
        assert words in printed


def test_a_visitor_keeps_the_skill_die_that_they_threw(tables):
    table = tables(settings=BOOTH).throw("d8=3", "d6=2")
    assert (table.view.result.check, table.view.prompt[-12:]) == ("d6 vs d8", "a d8 (skill)")
    assert table.throw("d10=1", "d8=2").view.result.check == "d10 vs d8"
    assert table.press("Start again").throw("d8=3").throw("d6=4").view.result.check == "d8 vs d6"


@pytest.mark.parametrize(("faces", "check"), [("5", "d11 easy"), ("d8=3 d6=2", "d8 vs d6")])
def test_typed_faces_start_a_challenge_too(tables, faces, check):
    table = tables(settings=BOOTH).send(commands.TypeFaces(tuple(parse_faces(faces))), "host")
    assert table.view.result.check == check and booth(table).progress[:6] == "Roll 2"


@pytest.mark.parametrize("seed", range(4))
def test_strangers_cannot_break_it(tables, seed):
    random, table = Random(seed), tables(settings=SCENE + 'two_dice_challenge = ["any vs adept", "any vs adept +1"]')

    def any_die():
        sides = random.choice((4, 6, 8, 10, 12, 12, 20))
        return f"{random.choice(('', '', '', 'cocked '))}d{sides}={random.randint(1, sides)}"

    def edit():
        roll = random.choice([1, *(each.roll for each in table.view.recent)])
        change = random.choice((Void(), Correct(0, random.randint(1, 12)), SetPlayer("Ada"), commands.SetCheck("d11")))
        return random.choice((Undo(), OnRoll(roll, change), PickEffect(0, random.choice(list(Effect)))))

    for _ in range(150):
        with suppress(Refused):
            match random.choice("dddddddhhppppeewr"):
                case "d":
                    play(table, random.choice((12, random.randint(1, 12), random.randint(1, 12))))
                case "h":
                    table.throw(*(any_die() for _ in range(random.choice((0, 1, 2, 2, 2, 5)))))
                case "p":
                    table.wait(1).send(commands.Press(random.choice((0, 0, 1, 1, 2, 2, 3))))
                case "e":
                    table.send(edit(), "host")
                case "w":
                    table.wait(random.choice((4, 4, 50)))
                case "r":
                    table = tables()
        view, now = table.view, booth(table)
        assert (view.players, view.reminders, [each for each in view.notices if each.fault]) == ((), (), [])
        assert view.phase is Phase.ATTRACT or now.visitor or view.can_cancel or now.title == "Have a go"
        if now.visitor:
            done = [each for each in now.marks if each is not None]
            assert done == [each.success for each in view.recent[: len(done)]][::-1] or len(done) > len(view.recent)
            listed = [each.score for each in now.scores if each.id == now.visitor.id]
            assert listed == ([now.score] if now.progress == "Finished" else [])
