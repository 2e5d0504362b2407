"""Start-up, `history` and one more roll, with ten rolls in the log and with a million. Times are CPU time."""

import os
import sqlite3
import tempfile
from contextlib import closing

from firmware.board.paths import Paths
from firmware.records.log.schema import DIE_COLUMNS, ROLL_COLUMNS
from tests.benchmarks.commands import best_ms, dicetower
from tests.tables import Sitting


def fill(rolls):
    """Copies of one real roll, a second apart, in the past."""
    with closing(Sitting("d11")) as table:
        table.throw("d12=7")
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < {rolls})"
    rest = ", ".join(f'"{name}"' for name in ROLL_COLUMNS[2:])
    with closing(sqlite3.connect(Paths.find().log)) as database, database:
        database.execute(f"{numbers} INSERT INTO rolls SELECT i, i, {rest} FROM n, rolls WHERE id = 1")
        database.execute(
            f"{numbers} INSERT INTO dice SELECT i, 0, {', '.join(DIE_COLUMNS)} FROM n, dice WHERE roll = 1"
        )


def measure():
    start = best_ms(lambda: Sitting().close())
    listing = best_ms(lambda: dicetower("history").check_returncode())
    with closing(Sitting()) as table:
        return start, listing, best_ms(lambda: table.throw("d12=7"), 30)


if __name__ == "__main__":
    print(f"{'rolls':>9}  {'open the table':>14}  {'history':>9}  {'throw to result':>15}")
    for size in (10, 1_000_000):
        with tempfile.TemporaryDirectory() as os.environ["DICETOWER_HOME"]:
            fill(size)
            print("{:>9,}  {:>11.1f} ms  {:>6.0f} ms  {:>12.1f} ms".format(size, *measure()))
