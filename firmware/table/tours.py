"""What convention mode teaches: for each rule system, its example rolls and the scenes of a visitor's challenge."""

from typing import NamedTuple

from firmware.settings import Settings
from firmware.settings.model import ConventionSettings
from firmware.settings.scenes import Scene, read_scene

POCKET_RULES = (
    "d11: roll a d12. Need 4 easy, 6 average, 8 challenging, 10 tough. On a 12, roll again: even, Things Get Better; "
    "odd, Worse.\nTwo dice: pick a difficulty die, d4 to d12. "
    "Meet or beat it with your skill die. Its face is your quality."
)
"""Short enough for a QR code on the OLED."""


class ExampleRoll(NamedTuple):
    check: str
    faces: tuple[int, ...]
    lines: tuple[str, ...]


class Tour(NamedTuple):
    button: str
    title: str
    rule: str
    lessons: tuple[ExampleRoll, ...]
    scenes: tuple[Scene, ...] = ()


_TOURS = {
    "d11": Tour(
        "Try d11",
        "The d11",
        "Reach the target. A 12 is an Opportunity.",
        (
            ExampleRoll("d11 average", (7,), ("Throw a d12.", "Reach the target to succeed.")),
            ExampleRoll("d11 average", (12,), ("A 12 is an Opportunity.", "Throw again!")),
            ExampleRoll("d11 average", (12, 8), ("Even after a 12:", "Things Get Better.")),
            ExampleRoll("d11 average", (12, 3), ("Odd after a 12:", "Things Get Worse.")),
        ),
    ),
    "two-dice": Tour(
        "Try two dice",
        "Two dice",
        "Meet the difficulty die, and score its face.",
        (
            ExampleRoll("d8 vs d10", (5, 7), ("Meet the difficulty die.", "Its face is your quality.")),
            ExampleRoll("d12 vs d10", (11, 7), ("A bigger die is a gamble", "on a better result.")),
        ),
    ),
}

# Each has the same twelve difficulties, so that their scores can share a board.
_SCENES = {
    "The dragon's crown": (
        "intro: A dragon sleeps on the crown that you want.",
        *ConventionSettings.d11_challenge,
        "attacker: A guard swings at you. Duck!",
        "ally: Pip grabs for a jewel. Throw for Pip",
        "encore: Swim the moat!",
        "win: It is yours, and the dragon snores on.",
        "lose: You get out with singed boots.",
    ),
    "The runaway train": (
        "intro: No driver, no brakes, and the bridge ahead is out.",
        "d11 easy # Jump aboard",
        "d11 easy # Calm the passengers",
        "d11 average # Force the carriage door",
        "d11 easy # Climb to the roof",
        "d11 average # Duck the tunnel",
        "d11 challenging # Leap to the next car",
        "d11 average # Cross the coal heap",
        "d11 challenging # Swing into the cab",
        "d11 average # Douse the firebox",
        "d11 challenging # Mend the brake line",
        "d11 tough # Haul on the brake",
        "d11 average # Hold on tight!",
        "attacker: A bandit throws a punch. Dodge!",
        "ally: Mo lassoes a signal. Throw for Mo",
        "encore: Catch the falling mailbag!",
        "win: It stops with one wheel over the edge.",
        "lose: All jump clear. The train goes swimming.",
    ),
    "The dark lighthouse": (
        "intro: The lamp is out, and a ship is making for the rocks.",
        "d11 easy # Launch the boat",
        "d11 average # Row through the surf",
        "d11 challenging # Land on the rocks",
        "d11 easy # Find the spare key",
        "d11 average # Shove the door open",
        "d11 easy # Wake the keeper",
        "d11 average # Carry the oil upstairs",
        "d11 challenging # Jump the broken steps",
        "d11 average # Edge along the gallery",
        "d11 challenging # Free the rusted lens",
        "d11 tough # Light your last match",
        "d11 average # Turn the beam!",
        "attacker: A wrecker swings an oar. Duck!",
        "ally: Wren rings the bell. Throw for Wren",
        "encore: Shield the flame!",
        "win: The ship turns, and its crew cheers.",
        "lose: It runs aground. You row the crew home.",
    ),
}


def tours_of(settings: Settings) -> dict[str, Tour]:
    """Those that have a scene, by rule system. The host's scenes come first."""
    booth = settings.convention
    own = _SCENES if booth.d11_challenge == ConventionSettings.d11_challenge else {"The d11": booth.d11_challenge}
    written = {
        "d11": {**settings.scenes, **{title: lines for title, lines in own.items() if title not in settings.scenes}},
        "two-dice": {"Two dice": booth.two_dice_challenge},
    }
    scenes = {
        system: tuple(read_scene(title, lines) for title, lines in each.items() if lines)
        for system, each in written.items()
    }
    return {system: tour._replace(scenes=scenes[system]) for system, tour in _TOURS.items() if scenes[system]}
