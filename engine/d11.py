"""The d11 system: a d12 whose 12 is an Opportunity and another throw."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar, Self

from engine.check import Check, Faces, HouseRules, Odds, Outcome, Slot
from engine.effects import Opportunity
from engine.kinds import Kind
from engine.text import MODIFIERS, VERSUS, Words, added, signed

TARGETS = {"easy": 4, "average": 6, "challenging": 8, "tough": 10}
STEP = 2
"""From one difficulty's target to the next."""
_NAMES = {target: name for name, target in TARGETS.items()}


@dataclass(frozen=True)
class D11(Check):
    system = "d11"
    examples = ("d11 average", "d11 easy", "d11 challenging", "d11 tough")
    vocabulary = ("d11", *TARGETS)
    steps: ClassVar = {"Difficulty": tuple(f"d11 {name}" for name in TARGETS), "Modifier": MODIFIERS}

    target: int | None = TARGETS["average"]
    """None for `d11 any`, which has no difficulty and so neither succeeds nor fails."""
    modifier: int = 0

    @classmethod
    def parse(cls, words: Words, house: HouseRules) -> Self | None:
        if not words.take(("d11",)):
            return None
        target: int | None
        if words.take(("any",)):
            target = None
        elif words.at_number():
            target = words.number()
            if not words.take(("+",)) or words.at_number():
                raise words.error(
                    f"write a target as {target}+ and a modifier with its own sign, as in 7+ -2", 1, [f"{target}+ "]
                )
        elif name := words.take(TARGETS):
            target = TARGETS[name]
        elif words.peek() in ("", "+", "-"):
            target = cls.target
        else:
            error = words.error(f"expected {', '.join(TARGETS)} or a target such as 7+", instead=["average"])
            at_least = words.peek() in (*VERSUS, "dc", ">=")
            raise error.perhaps(f"d11 {words.peek(1)}+ {words.since(3)}") if at_least else error
        return cls(target, words.modifier())

    @property
    def text(self) -> str:
        return f"d11 {self.difficulty}{signed(self.modifier)}"

    @property
    def difficulty(self) -> str:
        return "any" if self.target is None else _NAMES.get(self.target, f"{self.target}+")

    @property
    def goal(self) -> str:
        return "" if self.target is None else f"{self.target} or more"

    @property
    def is_task(self) -> bool:
        return True

    def shifted(self, modifier: int) -> Self:
        return replace(self, modifier=self.modifier + modifier)

    def slots(self, faces: Faces) -> list[Slot]:
        slots = [Slot("1", Kind.D12)]
        while faces.get(slots[-1].key) == 12:
            slots.append(Slot(str(len(slots) + 1), Kind.D12, again="opportunity"))
        return slots

    def calls_again(self, key: str, face: int) -> bool:
        return face == 12

    def opportunities(self, faces: Faces) -> tuple[Opportunity | None, ...]:
        judges = (faces.get(slot.key) for slot in self.slots(faces)[1:])
        return tuple(None if face is None else Opportunity.WORSE if face % 2 else Opportunity.BETTER for face in judges)

    def outcome(self, faces: Faces) -> Outcome:
        number = faces[self.slots(faces)[-1].key]
        total = number + self.modifier
        opportunities = tuple(filter(None, self.opportunities(faces)))
        verdicts = [each.value for each in opportunities]
        if self.target is None:
            passes = tuple(name for name, target in TARGETS.items() if total >= target)
            return Outcome(
                {"success": None, "total": total, "passes": list(passes), "opportunities": verdicts},
                total,
                added(number, self.modifier),
                headline=f"Passes {passes[-1]}" if passes else "Passes none",
                opportunities=opportunities,
                passes=passes,
            )
        success = total >= self.target
        return Outcome(
            {"success": success, "total": total, "opportunities": verdicts},
            total,
            f"{added(number, self.modifier)} against {self.target}",
            success,
            opportunities=opportunities,
        )

    def odds(self) -> Odds:
        chances = {"opportunity": Fraction(1, 12)}
        if self.target is None:
            each = (replace(self, target=target) for target in TARGETS.values())
            return Odds(chances=chances, choices={check.text: check.odds() for check in each})
        passing = sum(number + self.modifier >= self.target for number in range(1, 12))
        return Odds(Fraction(passing, 11), chances=chances)
