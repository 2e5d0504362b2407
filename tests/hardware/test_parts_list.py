from tests.hardware.tower import D, ROOT, parts_list, sliced  # isort: skip

import re
from collections import Counter

import pytest

from hardware.cad.assembly import Finish, parts, printed, screws
from hardware.cad.cables import cables
from hardware.electrics import budget

LISTED, SLICED = parts_list(), sliced()
GUIDE = (ROOT / "docs/build.md").read_text(encoding="utf-8")
COPIES = Counter((each.name, each.finish) for each in parts(D) if each.print_turn is not None)
COPIES["oled-plate", Finish.SLATE] = 1


def test_the_tower_costs_under_60_dollars_without_the_pi():
    assert {row["group"] for row in LISTED.values()} == {"tower", "option", "pi"}
    assert all(row["specification"] and float(row["usd_each"]) > 0 for row in LISTED.values())
    tower = [row for row in LISTED.values() if row["group"] == "tower"]
    assert sum(float(row["quantity"]) * float(row["usd_each"]) for row in tower) < 60


def test_the_screws_listed_are_those_in_the_design():
    used = Counter(f"Screw {screw.size}" for step in screws(D).values() for screw in step)
    assert {item: int(row["quantity"]) for item, row in LISTED.items() if item.startswith("Screw")} == used


@pytest.mark.parametrize("cable", cables(D), ids=lambda cable: cable.name)
def test_each_cable_is_long_enough(cable):
    row = LISTED["Jumper wires" if cable.name == "button leads" else cable.name.capitalize()]
    assert int(row["specification"].partition(" mm.")[0]) > cable.length() + 20


@pytest.mark.parametrize(
    ("colour", "finishes"),
    [("stone", [Finish.STONE]), ("slate", [Finish.SLATE]), ("white", [Finish.WHITE, Finish.AMBER])],
)
def test_there_is_filament_for_every_part(colour, finishes):
    grams = sum(count * SLICED[name]["grams"] for (name, finish), count in COPIES.items() if finish in finishes)
    assert 1 <= 1000 * float(LISTED[f"Filament ({colour})"]["quantity"]) / grams < 1.3


def test_every_part_was_sliced_as_it_is_now():
    volumes = {name: solid.volume() for name, solid in printed(D).items()}
    assert {name: row["cubic_mm"] for name, row in SLICED.items()} == pytest.approx(volumes, rel=0.01), "make slice"


def test_the_guide_gives_the_slicers_hours_and_grams():
    for (name, _), count in COPIES.items():
        assert re.search(rf"`{name}` \| {count} .* {SLICED[name]['hours']:.1f} \| {SLICED[name]['grams']} ", GUIDE)
    total = {key: sum(count * SLICED[name][key] for (name, _), count in COPIES.items()) for key in ("hours", "grams")}
    assert "{hours:.0f} hours and {grams:.0f} g".format(**total) in GUIDE
    assert "{hours:.1f} hours and {grams:.0f} g".format(**SLICED["fit-test"]) in " ".join(GUIDE.split())


def test_the_guide_gives_the_lists_prices_by_share_and_by_the_pack():
    def prices(rows):
        share = sum(float(row["quantity"]) * float(row["usd_each"]) for row in rows)
        return f"| ${share:.0f} | ${sum(float(row['usd_pack']) for row in rows):.0f} |"

    tower, pi = ([row for row in LISTED.values() if row["group"] == group] for group in ("tower", "pi"))
    colour = [row for row in tower if row["item"] != "OLED"] + [LISTED["Colour screen"], LISTED["Screen ribbon"]]
    assert all(prices(rows) in GUIDE for rows in (tower, colour, pi))
    assert all(float(row["pack_quantity"]) >= float(row["quantity"]) for row in LISTED.values())


def test_the_ratings_listed_are_those_in_the_sums():
    assert f"{budget.LAMP_OHMS} ohm" in LISTED["Reroll lamp"]["specification"]
    assert f"{budget.FUSE_AMPS} A" in LISTED["Resettable fuse"]["specification"]
    assert f"{budget.STRIP_WATTS_A_METRE} W/m" in LISTED["LED strip"]["specification"]
