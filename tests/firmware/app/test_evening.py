"""A short evening under `auto`. `python -m tests.benchmarks.throw_first` plays the whole one on camera."""

from statistics import mean

from firmware.board.paths import Paths
from firmware.cameras.reading import open_reader
from tests.evening import script
from tests.throw_first import Evening, directly, on_camera, settings


def test_every_difficulty_modifier_and_skill_is_logged_in_few_presses(tables):
    evening, table = Evening(1), tables(settings=settings())
    directly(table, evening.throws(table, script("mixed", 1)))
    assert (len(evening.presses_a_check), evening.faults, evening.asks) == (100, [], {})
    assert mean(evening.presses_a_check) <= 1.5 and max(evening.presses_a_check) <= 4


def test_on_camera_each_roll_goes_to_the_player_whose_colour_it_is(tables):
    evening, turns = Evening(1), list(script("mixed", 1, turns=3))

    def sitting(camera):
        return tables(None, settings(), open_reader(Paths.find()), camera)

    on_camera(sitting, lambda table: evening.throws(table, turns), 1)
    assert (len(evening.presses_a_check), evening.faults) == (3, [])
