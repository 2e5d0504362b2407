"""A scripted evening of four characters and 100 checks, and someone who plays it by the labels on the buttons."""

from random import Random
from typing import NamedTuple

from engine.d11 import TARGETS
from firmware.table.commands import PickSkill, Press, SetCheck

SKILLS = {
    "Ada": {"sneak": "adept +1", "stab": "proficient", "lie": "virtuoso", "haul": "poor", "climb": "+2"},
    "Bo": {"smash": "virtuoso +1", "guard": "adept", "ride": "average", "read": "poor", "swim": "+1"},
    "Cy": {"cast": "adept +1", "lore": "virtuoso", "heal": "proficient", "brawl": "poor", "sense": "+2"},
    "Di": {"shoot": "virtuoso", "track": "adept +1", "hide": "proficient", "charm": "average", "dodge": "+1"},
}
NAMES = '[presets]\nfireball = "d10 vs d8 +1"\n' + "".join(
    f"[characters.{player}]\n" + "".join(f'{name} = "{text}"\n' for name, text in skills.items())
    for player, skills in SKILLS.items()
)
SETTINGS = '[table]\ncheck = "d11 average"\n' + NAMES
"""For a table that calls each check before its throw."""
D11_SHARES = {"two-dice": 0.0, "mixed": 0.3, "d11": 1.0}


class Turn(NamedTuple):
    player: str
    check: str


def script(kind, seed, habits=False, turns=100):
    """Seven turns in ten go round the table, and the rest go to anyone.

    Skills and difficulties are equally likely, which is the worst case. With `habits` they are in the ratio 4:3:2:1.
    One d11 check in three has a modifier, and one other check in twenty is the preset.
    """
    weights = (4, 3, 2, 1) if habits else None
    random, players, seat = Random(seed), list(SKILLS), -1
    for _ in range(turns):
        seat = (seat + 1) % 4 if random.random() < 0.7 else random.randrange(4)
        *skills, modifier = SKILLS[players[seat]]
        if random.random() < D11_SHARES[kind]:
            check = f"d11 {random.choices(list(TARGETS), weights)[0]}" + f" {modifier}" * (random.random() < 1 / 3)
        else:
            check = "fireball" if random.random() < 0.05 else random.choices(skills, weights)[0]
        yield Turn(players[seat], check)


def roll(table, turn, random):
    """Throws what the tower asks for, picking up any difficulty die, and checks what was logged."""
    assert (table.view.player, table.view.check.asked) == turn
    before = table.view.recent[:1]
    while table.view.recent[:1] == before:
        wanted = table.view.wanted[0]
        faces = random.choice(wanted.keypads) if wanted.keypads else wanted
        kind, skill = faces.kind, table.view.wanted[-1]
        dice = [f"{kind}={random.choice(faces.values)}"]
        if skill is not wanted and skill.kind is not kind:
            dice.append(f"{skill.kind}={random.choice(skill.values)}")
        table.throw(*dice)
    assert table.view.result.player == turn.player


def in_repeats(counts, turns):
    """The counts of those turns in which the same player makes the same check again."""
    return [count for count, turn, last in zip(counts[1:], turns[1:], turns, strict=False) if turn == last]


def _leads_to(check, choice, player=None):
    """It sets the same d11 skill, and then offers the difficulties."""
    command = choice.command
    is_skill = isinstance(command, PickSkill) and command.player == player
    return is_skill and check.startswith("d11") and command.text.split()[2:] == check.split()[2:]


class AtTheButtons:
    """Every press is counted, with each Up and Down, and those that pick an effect."""

    def __init__(self, table):
        self.table, self.presses = table, 0

    def play(self, turns, seed):
        """Gives the presses of each turn."""
        random, counts = Random(seed), []
        for turn in turns:
            self.presses = 0
            while self.press(lambda button: button.label == "Pick effect"):
                self.choose(lambda row: row is self.table.view.menu.rows[0])
            self.seat(*turn)
            self.call(turn.check)
            roll(self.table, turn, random)
            counts.append(self.presses)
        return counts

    def seat(self, player, check):
        while self.table.view.player != player:
            if self.press(lambda button: button.label.startswith(f"{player}: ") and _leads_to(check, button, player)):
                continue
            if self.press(lambda button: button.label == "Player"):
                self.choose(lambda row: row.label == player)
            elif not self.press(lambda button: button.label.endswith("'s turn")):
                assert self.press(lambda button: button.label == "Menu")
                assert self.choose(lambda row: row.label == "Next player")

    def call(self, check):
        """By a button if one will do, and otherwise by the menus."""
        ways = (
            lambda choice: choice.command == SetCheck(check),
            lambda choice: _leads_to(check, choice),
            lambda choice: choice.label == "Skills",
            lambda choice: choice.label == "Check",
            lambda choice: choice.label == "Menu",
        )
        while self.table.view.check.asked != check:
            assert any(map(self.choose if self.table.view.menu else self.press, ways))
            assert self.presses < 60

    def press(self, is_wanted):
        places = [place for place, button in enumerate(self.table.view.buttons) if is_wanted(button)]
        if places:
            self.presses += 1
            self.table.wait(2).send(Press(places[0], at=self.table.now))
        return bool(places)

    def choose(self, is_wanted):
        menu = self.table.view.menu
        if not (places := [place for place, row in enumerate(menu.rows) if is_wanted(row)]):
            return False
        down = (places[0] - menu.cursor) % len(menu.rows)
        up = len(menu.rows) - down
        for label in (*(["Down"] * down if down <= up else ["Up"] * up), "Choose"):
            self.press(lambda button, label=label: button.label == label)
        return True
