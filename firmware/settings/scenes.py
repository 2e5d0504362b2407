"""A booth's scene as a host writes it: a list of lines, each a roll or a piece of the story round the rolls."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from engine.rulebook import Rulebook
from engine.text import CheckError
from firmware.text.console import plain
from firmware.text.suggest import choices

MAX_STEPS = 20
_CUES = ("intro", "attacker", "ally", "encore", "win", "lose")
_CUE = re.compile(r"\s*([^\W\d]+)\s*:(.*)", re.DOTALL)


class SceneTask(NamedTuple):
    check: str
    story: str


@dataclass(frozen=True)
class Scene:
    title: str
    steps: tuple[SceneTask, ...]
    intro: str = ""
    attacker: str = "A foe attacks. Dodge!"
    ally: str = "A friend steps in. Throw for them"
    encore: str = "One last push!"
    """The task after the last step, if that step leaves an effect to be felt."""
    win: str = ""
    lose: str = ""


def read_scene(title: str, lines: Iterable[str]) -> Scene:
    """A line is a step, as in "d11 easy # Climb the wall", or a cue, as in "ally: Pip throws a rope"."""
    steps: list[SceneTask] = []
    cues: dict[str, Any] = {}
    for line in filter(str.strip, lines):
        if (cue := _CUE.fullmatch(line)) and cue[1].lower() in _CUES:
            cues[cue[1].lower()] = _one_line(cue[2])
        else:
            check, _, story = line.partition("#")
            steps.append(SceneTask(check.strip(), _one_line(story) or f"Roll {len(steps) + 1}"))
    return Scene(_one_line(title), tuple(steps), **{name: text for name, text in cues.items() if text})


def scene_mistake(lines: Iterable[str], rulebook: Rulebook) -> str:
    """Why these lines cannot be played, or nothing."""
    steps = read_scene("", lines).steps
    if not 0 < len(steps) <= MAX_STEPS:
        return f'It needs 1 to {MAX_STEPS} rolls, such as "d11 easy # Climb the wall".'
    for step in steps:
        try:
            if not rulebook.parse(step.check).judged:
                return f'"{step.check}" can neither succeed nor fail. Give it a target.'
        except CheckError as error:
            cue = _CUE.fullmatch(step.check)
            return f'"{cue[1]}:" is not a cue. {choices(cue[1].lower(), _CUES)}' if cue else str(error)
    return ""


def _one_line(text: str) -> str:
    return plain(" ".join(text.split()))
