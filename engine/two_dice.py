"""The two-dice system: a skill die against a difficulty die. Either may be left open, for the player to pick up."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import ClassVar, NamedTuple, Self

from engine.check import Check, Faces, HouseRules, Odds, Outcome, Prospect, Slot
from engine.kinds import COLOUR_NAMES, Colour, Kind
from engine.text import VERSUS, Words, added, signed

KINDS = (Kind.D4, Kind.D6, Kind.D8, Kind.D10, Kind.D12)
NAMES = {
    "difficulty": dict(zip(("easy", "typical", "tricky", "complicated", "spectacular"), KINDS, strict=True)),
    "skill": dict(zip(("poor", "average", "proficient", "adept", "virtuoso"), KINDS, strict=True)),
}
PHRASES = {
    "difficulty": {"a bit tricky": Kind.D8, "bit tricky": Kind.D8, "truly spectacular": Kind.D12},
    "skill": dict(
        zip(
            ("not great", "pretty average", "moderately proficient", "naturally adept", "instinctive virtuoso"),
            KINDS,
            strict=True,
        )
    ),
}
"""The designer's longer words."""
SECOND_TWIN = "second twin"
"""The key of a die that followed its twin, and so shows that the first was the difficulty."""


class Side(NamedTuple):
    kind: Kind | None
    """None for any."""
    colour: Colour | None = None

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.colour, self.kind))) or "any"


@dataclass(frozen=True)
class TwoDice(Check):
    system = "two-dice"
    examples = ("d8 vs d10", "d6 vs d8", "d4 vs d6", "d10 vs d12", "any vs d10", "any vs any")
    steps: ClassVar = {
        "Difficulty die": (*(kind.value for kind in KINDS), "any"),
        "Skill die": tuple(f"vs {kind}" for kind in KINDS),
        "Specific skill": ("+0", "+1"),
    }
    vocabulary = ("any", *VERSUS, *COLOUR_NAMES, *(name for role in NAMES for name in NAMES[role] | PHRASES[role]))

    difficulty: Side
    skill: Side
    modifier: int = 0
    house: HouseRules = field(default_factory=HouseRules)

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Self | None:
        if not _is_two_dice(words):
            return None
        difficulty = _side(words, "difficulty")
        if not words.take(VERSUS):
            raise words.error("expected vs", instead=["vs", f"vs {words.peek() or 'd10'}"])
        words.take((".",))
        skill = _side(words, "skill")
        if not (difficulty.kind and skill.kind) and skill.colour and skill.colour == difficulty.colour:
            raise words.error("the two dice need different colours", back=1 + bool(skill.kind))
        return cls(difficulty, skill, words.modifier(), house)

    @property
    def text(self) -> str:
        return f"{self.difficulty.text} vs {self.skill.text}{signed(self.modifier)}"

    @property
    def goal(self) -> str:
        return "Meet or beat the difficulty die"

    @property
    def judged(self) -> bool:
        return True

    @property
    def prospects(self) -> tuple[Prospect, ...]:
        """The five difficulties, for a known skill."""
        if self.difficulty.kind or not self.skill.kind:
            return ()
        return tuple(_prospect(name, check) for name, check in zip(NAMES["difficulty"], self._choices, strict=True))

    def shifted(self, modifier: int) -> Self:
        return replace(self, modifier=self.modifier + modifier)

    def as_thrown(self, faces: Faces) -> Self:
        difficulty, skill = self.slots(faces)
        return self._of(difficulty.kind, skill.kind) if difficulty.key in faces and skill.key in faces else self

    def slots(self, faces: Faces) -> list[Slot]:
        difficulty = _slot("difficulty", self.difficulty, faces, usual=Kind.D6 if self.skill.kind == "d8" else Kind.D8)
        skill = _slot("skill", self.skill, faces, usual=Kind.D10)
        if skill.key != "skill" or not (twin := difficulty.taking(skill.kind)):
            return [difficulty, skill]
        # Under `any vs d10` a lone d10 is the skill, until a second d10 follows it.
        if SECOND_TWIN in faces:
            return [twin._replace(key=skill.key), skill._replace(key=SECOND_TWIN)]
        if difficulty.open and skill.key in faces and difficulty.colour == skill.colour:
            stand_ins = (twin._replace(key=SECOND_TWIN) if each == twin else each for each in difficulty.stand_ins)
            difficulty = difficulty._replace(stand_ins=tuple(stand_ins))
        return [difficulty, skill]

    def outcome(self, faces: Faces) -> Outcome:
        difficulty, skill = (faces[slot.key] for slot in self.slots(faces))
        quality, doubles = self._quality(difficulty, skill), difficulty == skill
        success = quality is not None
        echoes = (f"Quality {quality}",) * success
        notes = (*echoes, doubles and "Doubles", doubles and self.house.doubles_text)
        return Outcome(
            {"success": success, "quality": quality, "doubles": doubles},
            quality or skill + self.modifier,
            f"{added(skill, self.modifier)} against {difficulty}",
            success,
            quality,
            tuple(note for note in notes if note),
            caption="Quality" if success else "",
            echoes=echoes,
        )

    def odds(self) -> Odds:
        if not (self.difficulty.kind and self.skill.kind):
            return Odds(choices={check.text: check.odds() for check in self._choices})
        pairs = [(first, second) for first in self.difficulty.kind.faces for second in self.skill.kind.faces]
        qualities = [quality for pair in pairs if (quality := self._quality(*pair)) is not None]
        listed = sorted({*self.difficulty.kind.faces, *qualities})
        return Odds(
            Fraction(len(qualities), len(pairs)),
            {"quality": {quality: Fraction(qualities.count(quality), len(pairs)) for quality in listed}},
            {"doubles": Fraction(sum(first == second for first, second in pairs), len(pairs))},
        )

    @property
    def chance(self) -> Fraction | None:
        return self.odds().success if self.difficulty.kind and self.skill.kind else None

    @property
    def _choices(self) -> list[Self]:
        difficulties, skills = ((side.kind,) if side.kind else KINDS for side in (self.difficulty, self.skill))
        return [self._of(difficulty, skill) for skill in skills for difficulty in difficulties]

    def _of(self, difficulty: Kind, skill: Kind) -> Self:
        return replace(self, difficulty=Side(difficulty, self.difficulty.colour), skill=Side(skill, self.skill.colour))

    def _quality(self, difficulty: int, skill: int) -> int | None:
        if skill + self.modifier < difficulty:
            return None
        return difficulty + (self.house.doubles_quality if difficulty == skill else 0)


def _prospect(name: str, check: TwoDice) -> Prospect:
    qualities = {quality: chance for quality, chance in check.odds().tables["quality"].items() if chance}
    chance = sum(qualities.values(), Fraction(0))
    mean = sum(quality * share for quality, share in qualities.items()) / chance if chance else None
    return Prospect(name, check, chance, mean, max(qualities, default=None))


def _slot(role: str, side: Side, faces: Faces, usual: Kind) -> Slot:
    """Returns the slot for one side.

    An open die's key names its kind, and a check with a fixed die accepts that key too.
    """
    options = [Slot(f"{role} {kind}", kind, role, role, side.colour) for kind in sorted(KINDS, key=usual.__ne__)]
    if not side.kind:
        return options[0]._replace(stand_ins=tuple(options[1:]), open=True).filled(faces)
    slot = next(each for each in options if each.kind is side.kind)
    return slot if slot.key in faces else slot._replace(key=role)


def _is_two_dice(words: Words) -> bool:
    """Whether this text is meant for the two-dice system. Everyday rolls have a vs too, but with a number after it."""
    if any(word in words for word in ("d100", "d66", "d%")) and words.peek() in COLOUR_NAMES:
        return False
    if words.peek() in {*NAMES["difficulty"], *COLOUR_NAMES, "any", "bit", "truly"} or words.all[:2] == ["a", "bit"]:
        return True
    versus = next((place for place, word in enumerate(words.all) if word in VERSUS), None)
    if versus is None:
        return False
    before, after = words.all[words.peek() == "1" : versus], versus + 1 + (words.peek(versus + 1) == ".")
    after += words.peek(after) == "1" and words.at_die(after + 1)
    if words.at_number(after) or words.peek(after) in ("dc", "ac", "+", "-"):
        return False
    if len(before) == 1 and before[0] in KINDS:
        return True
    skill = words.at_die(after) or words.peek(after) in {*NAMES["skill"], *NAMES["difficulty"], *COLOUR_NAMES}
    return skill and all(word.isalpha() for word in before[:-1]) and not any(word.isdigit() for word in before)


def _side(words: Words, role: str) -> Side:
    colour = COLOUR_NAMES.get(words.take(COLOUR_NAMES) or "")
    if words.take(("any",)) or (colour and words.peek() in ("", "+", "-", *VERSUS)):
        return Side(None, colour)
    words.take(("1",))
    kinds = {kind.value: kind for kind in KINDS} | NAMES[role]
    if not (name := words.take_phrase(kinds | PHRASES[role])):
        same_size = [
            each for each, kind in NAMES[role].items() if kind in (n.get(words.peek()) for n in NAMES.values())
        ]
        instead = same_size or (["d12"] if words.peek() == "d20" else ["d10", f"d8 {words.peek()}"])
        swapped = f"{words.peek(2)} vs {words.peek()} {words.since(3)}" if words.position == 0 else ""
        raise words.error(f"expected the {role} die: {', '.join(kinds)} or any", instead=instead).perhaps(swapped)
    return Side((kinds | PHRASES[role])[name], colour)
