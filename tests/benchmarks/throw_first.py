"""Presses in an evening of 100 checks under `auto`, through the simulated camera and the real reader.

python -m tests.benchmarks.throw_first [--seed 300] [--checks 100] [--colours yellow blue green purple] [--camera-only]
"""

import argparse
import os
import tempfile
from contextlib import ExitStack, closing
from statistics import mean

from engine.kinds import Colour
from firmware.board.paths import Paths
from firmware.cameras.reading import open_reader
from tests.evening import D11_SHARES, script
from tests.tables import Sitting
from tests.throw_first import COLOURS, Evening, directly, on_camera, settings


def played(text, throws, seed, with_camera=True):
    """Gives the tower's settings as they are afterwards."""
    with tempfile.TemporaryDirectory() as os.environ["DICETOWER_HOME"], ExitStack() as stack:
        tables = []

        def sitting(camera=None):
            reader = camera and open_reader(Paths.find())
            tables.append(stack.enter_context(closing(Sitting(None, text, reader, camera))))
            return tables[0]

        on_camera(sitting, throws, seed) if with_camera else directly(sitting(), throws(tables[0]))
        return tables[0].tower.names.settings


def details(name, counts):
    print(f"{name}: mean {mean(counts):.2f} presses a check, most {max(counts)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=300)
    parser.add_argument("--checks", type=int, default=100)
    parser.add_argument("--colours", type=Colour, nargs=4, default=COLOURS)
    parser.add_argument("--camera-only", action="store_true", help="skip the longer evenings that have no camera")
    options = parser.parse_args()
    seed, colours = options.seed, options.colours

    after = played(None, (evening := Evening(seed, colours)).set_up, seed)
    print(f"set-up: {evening.presses} presses, for {after.table.difficulty_dice} and {dict(after.owners)}", flush=True)

    evening, turns = Evening(seed, colours), script("mixed", seed, turns=options.checks)
    played(settings(colours), lambda table: evening.throws(table, turns), seed)
    print(f"no details: {evening.asks.total()} answers to asks {dict(evening.asks)}, {len(evening.faults)} rolls wrong")
    print(*evening.faults, sep="\n", end="\n" * bool(evening.faults))
    details("every detail, with those answers", evening.presses_a_check)

    for kind in () if options.camera_only else D11_SHARES:
        evening, turns = Evening(seed), script(kind, seed, turns=500)
        played(settings(), lambda table, evening=evening, turns=turns: evening.throws(table, turns), seed, False)
        details(f"every detail, {kind}, 500 checks with no camera", evening.presses_a_check)


if __name__ == "__main__":
    main()
