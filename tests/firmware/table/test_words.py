"""The view carries every word, so that all outputs say the same."""

import pytest

from engine.outcome import Mark, Tone
from firmware.display.oled_picture import card_for
from firmware.outputs.terminal import Terminal


@pytest.mark.parametrize(("check", "die", "words"), [("d6!", "d6=6", "It explodes"), ("d11", "d12=12", "Opportunity")])
def test_the_rule_system_says_why_a_die_is_thrown_again(tables, capsys, check, die, words):
    table = tables(check)
    table.attach(Terminal)
    view = table.throw(die).view
    assert (view.to_json()["again"]["headline"], view.dice[0].mark) == (words, Mark.AGAIN)
    assert card_for(view).large == words.upper()
    assert f"{words.upper()}! Throw" in capsys.readouterr().out


def test_a_results_tone_and_caption_outlast_a_restart(tables):
    critical = tables("d20+5 vs 15").throw("d20=20").view.result
    quality = tables("d8 vs d10").throw("d8=4", "d10=7").view.result
    assert (critical.tone, quality.caption) == (Tone.CRITICAL, "Quality")
    assert tables().view.recent == (quality, critical)


def test_a_list_of_rolls_does_not_call_a_total_a_total(tables):
    assert tables("2d6").throw("d6=1", "d6=2").view.result.details == ()
    assert tables("d11").throw("d12=12").throw("d12=9").view.result.details == ("Success", "1 Opportunity")
