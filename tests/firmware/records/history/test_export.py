import json
import sqlite3
from contextlib import closing

import pytest

from engine.kinds import Kind
from engine.rulebook import parse
from firmware.records.history.export import json_lines
from firmware.records.log.reader import Filter
from firmware.records.log.records import RolledDie
from firmware.table import commands
from tests.logs import record


@pytest.mark.parametrize(("which", "last"), [(None, None), (Filter(viewer="phone"), None), (Filter(standing=True), 2)])
def test_json_lines_are_the_records_to_the_byte(tables, which, last):
    table = tables("d11 average").throw("d12=12").throw("red d12=7").send(commands.Correct(1, 8))
    table.send(commands.SetPlayer('Zoë "Z" \\')).send(commands.SetCheck("4d6kh3"))
    table.send(commands.TypeFaces((1, 2, 3, 4))).send(commands.Undo()).throw("d6=1", "d6=5", "d6=5", "d6=6")
    record(table.log, parse("d6"), (RolledDie(Kind.D6, 2, confidence=1 / 3, name='"confidence": null'),))
    table.send(commands.BeginSecret(), "phone").throw("d6=2", "d6=2", "d6=2", "d6=2")
    with table.log.reader() as log:
        expected = [json.dumps(each.exported()) + "\n" for each in log.rolls(which, last)]
        assert list(json_lines(log, which, last)) == expected and len(expected) >= 2


@pytest.mark.parametrize("damage", ["rolls SET outcome = '{'", "rolls SET status = 'x'", "dice SET kind = 'x'"])
def test_a_garbled_row_is_not_exported_as_sound(tables, cli, damage):
    table = tables("d6").throw("d6=3")
    with closing(sqlite3.connect(table.tower.paths.log)) as database, database:
        database.execute(f"UPDATE {damage}")
    run = cli("history", "--json")
    assert (run.status, run.out, "garbled" in run.err) == (1, "", True)
