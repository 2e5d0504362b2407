import pytest

from firmware.inputs.keyboard import command_for
from firmware.outputs.terminal import Terminal
from firmware.table.commands import Refused, SetPlayer


def test_the_terminal_shows_the_whole_roll(tables, capsys):
    table = tables("d11 tough").send(SetPlayer("[red]Ada"))
    table.attach(Terminal)
    table.throw("d12=12").throw("cocked d12=1").throw("d12=11")
    assert capsys.readouterr().out.splitlines()[1:-1] == [
        "[red]Ada: d11 tough (10 or more, 18% chance)",
        "  Throw a d12",
        "  Throw 1: white d12 shows 12",
        "  (reroll LED on)",
        "  OPPORTUNITY! Throw the d12 again",
        "  Throw 2: white d12 shows 1?",
        "  The d12 is cocked",
        "  OPPORTUNITY! Throw the d12 again",
        "  Throw 3: white d12 shows 11",
        "  (reroll LED off)",
        "  Success: 11 against 10. Things Get Worse. (roll 1, [red]Ada)",
    ]


def test_typed_lines_play_the_table(tables):
    table = tables()
    for line in ["player Ada Lovelace\n", "2d6 + 1\n", "3, 4\n", "fix 2 6\n", "1\n", "UNDO\n"]:
        table.send(command_for(line))
    assert (table.view.result.player, table.view.result.working) == ("Ada Lovelace", "3 + 6 + 1 = 10")
    with pytest.raises(Refused, match="fix 2 7"):
        command_for("fix")


def test_the_terminal_shows_a_pool_sorted_and_the_five_difficulties(tables, capsys):
    table = tables("5d6 4+")
    table.attach(Terminal)
    table.throw("d6=2", "d6=6", "d6=4").throw("d6=1", "d6=5").send(command_for("any vs adept"))
    lines = capsys.readouterr().out.splitlines()
    assert {"  3 of 5 dice: 2 hits so far", "    6* 4* 2", "    6* 5* 4* 2 1"} <= set(lines)
    assert "    tricky      d8    65%  quality 3.7 up to 8" in lines
