"""The look: parchment and gold on dark felt, in one slab typeface. No colour is used without a mark or a word."""

from pathlib import Path

from engine.kinds import Colour
from engine.outcome import Tone
from firmware.table.view import Leaning

FONT = Path(__file__).parent / "fonts" / "RobotoSlab-Bold.otf"
PIXEL_FONT = FONT.with_name("5x8.pcf")

FELT = "#10282e"
SHADE = "#091a1f"
TILE = "#1e4149"
PARCHMENT = "#faf0d7"
MUTED = "#a5c2be"
GOLD = "#ffc233"
SUNBEAM = "#ffd466"
SUCCESS = "#62d99b"
FAILURE = "#ff8270"
PARTIAL = "#e6e05c"
CRITICAL = "#4ff0c4"
CRITICAL_BEAM = "#96f8dd"
FAULT = "#b3261e"

TONES = {
    Tone.NEUTRAL: PARCHMENT,
    Tone.CRITICAL: CRITICAL,
    Tone.SUCCESS: SUCCESS,
    Tone.PARTIAL: PARTIAL,
    Tone.FAILURE: FAILURE,
    Tone.FUMBLE: FAILURE,
}

VERDICTS = {Leaning.BETTER: "#7ccfff", Leaning.WORSE: "#e2a4ff"}

DICE = {
    Colour.RED: "#cf2f35",
    Colour.ORANGE: "#f58a24",
    Colour.YELLOW: "#f7dc3c",
    Colour.GREEN: "#1d8348",
    Colour.BLUE: "#2668d6",
    Colour.PURPLE: "#7d45c4",
    Colour.PINK: "#f78fbe",
    Colour.BROWN: "#82532f",
    Colour.WHITE: "#f7f7f2",
    Colour.GREY: "#a2a8ad",
    Colour.BLACK: "#202226",
    None: PARCHMENT,
}
