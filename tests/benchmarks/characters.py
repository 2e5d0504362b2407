"""Characters, open dice and the booth by each way in, at a usual size and at ten times it. Times are CPU time."""

import os
import tempfile
from contextlib import ExitStack, closing
from itertools import count, cycle

from firmware.display.painter import Moment, paint, pygame
from firmware.table.commands import SetPlayer, StartTour
from tests.benchmarks.commands import best_ms, dicetower
from tests.phones import Served
from tests.tables import Sitting

SIZES = ((4, 10, 5), (40, 10, 50), (4, 100, 50))
"""Characters, the skills of each, and presets."""
VISITORS = (100, 1000)
TEXTS = ("adept +1", "+2", "virtuoso", "attack +5; 1d8+3", "poor")


def settings_of(characters, skills, presets):
    lines = ["[presets]", *(f'spell{each} = "{each % 8 + 1}d6 +{each}"' for each in range(presets))]
    for player in range(characters):
        lines += [f"[characters.P{player}]", f'luck = "+{player}"']  # so that no two are alike
        lines += [f'skill{each} = "{TEXTS[each % 5]}"' for each in range(skills - 1)]
    return "\n".join(lines)


def painting(table):
    surface = pygame.Surface((800, 480))
    return best_ms(lambda: paint(surface, table.view, Moment()))


def party(size):
    with tempfile.TemporaryDirectory() as os.environ["DICETOWER_HOME"], ExitStack() as stack:
        table = stack.enter_context(closing(Sitting(None, settings_of(*size), port=0)))
        players, edits, rulebook = cycle(range(size[0])), count(), table.tower.settings.rulebook

        def command(*words):
            return best_ms(lambda: dicetower(*words, "--player", "P0").check_returncode())

        times = {
            "command: resolve": command("resolve", "skill0", "d8=5", "7"),
            "command: odds": command("odds", "skill0"),
            "Python: parse a skill": best_ms(lambda: rulebook.parse("tricky vs skill0", "P0")),
            "screen: a player's first turn": best_ms(lambda: table.send(SetPlayer(f"P{next(players)}"))),
            "screen: paint five difficulties": painting(table),
            "screen: throw to result": best_ms(lambda: table.throw("d8=5", "d10=7")),
        }
        web = Served(table, stack)
        phone = web.pair()

        def ask(method, route, body=None):
            web.wait(1)
            phone.request(method, f"/api/{route}", json=body).raise_for_status()

        return times | {
            "web: take a turn": best_ms(lambda: ask("POST", "check", {"text": f"skill{next(edits) % 2 * 2}"})),
            "web: edit a skill": best_ms(
                lambda: ask("POST", "skill", {"player": "P0", "name": "skill1", "text": f"+{next(edits)}"})
            ),
            "web: edit a preset": best_ms(lambda: ask("POST", "preset", {"name": "zap", "text": f"d6+{next(edits)}"})),
            "web: read the characters": best_ms(lambda: ask("GET", "names")),
        }


def booth():
    """Gives the times at each count of visitors."""
    settings, visits = '[convention]\nenabled = true\nd11_challenge = ["d11"]', 0
    with tempfile.TemporaryDirectory() as os.environ["DICETOWER_HOME"], closing(Sitting(None, settings)) as table:
        for visitors in VISITORS:
            while (visits := visits + 1) < visitors:
                table.throw(f"d12={visits % 11 + 1}")
            yield {
                "screen: last throw to score": best_ms(lambda: table.send(StartTour("d11")).throw("d12=7")),
                "screen: paint the scores": painting(table.wait(3)),
            }


def show(title, headings, columns):
    print(f"{title:<34}" + "".join(f"{heading:>14}" for heading in headings))
    for job in columns[0]:
        print(f"{job:<34}" + "".join(f"{column[job]:>11.1f} ms" for column in columns))


def main():
    show("characters, skills, presets", ["{}, {}, {}".format(*size) for size in SIZES], list(map(party, SIZES)))
    show("visitors today", VISITORS, list(booth()))


if __name__ == "__main__":
    main()
