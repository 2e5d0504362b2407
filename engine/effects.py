"""Opportunities, and the effects that a table picks for them."""

from enum import StrEnum


class Opportunity(StrEnum):
    BETTER = "better"
    WORSE = "worse"

    @property
    def words(self) -> str:
        return f"Things Get {self.capitalize()}"

    @property
    def effects(self) -> tuple["Effect", ...]:
        return tuple(effect for effect in Effect if effect.opportunity is self)


class Effect(StrEnum):
    TASK_EASIER = "task-easier"
    ATTACKER_DISADVANTAGE = "attacker-disadvantage"
    ALLY_EASIER = "ally-easier"
    NARRATE_ADVANTAGE = "narrate-advantage"
    TASK_HARDER = "task-harder"
    ATTACKER_ADVANTAGE = "attacker-advantage"
    ALLY_HARDER = "ally-harder"
    NARRATE_DISADVANTAGE = "narrate-disadvantage"

    @property
    def opportunity(self) -> Opportunity:
        return _MEANING[self][0]

    @property
    def direction(self) -> int:
        """Whether it helps (1) or hinders (-1) the check that it is applied to."""
        return _MEANING[self][1]

    @property
    def words(self) -> str:
        return _MEANING[self][2]

    @property
    def briefly(self) -> str:
        """What it makes of the check that it is applied to. Empty for one that is only narrated."""
        if self in (Effect.ATTACKER_ADVANTAGE, Effect.ATTACKER_DISADVANTAGE):
            return "At an advantage" if self.direction > 0 else "At a disadvantage"
        return {1: "Easier", -1: "Harder", 0: ""}[self.direction]

    @property
    def personal(self) -> bool:
        """It falls on the roller's own next check, so nobody has to apply it."""
        return self in (Effect.TASK_EASIER, Effect.TASK_HARDER)

    @property
    def for_ally(self) -> bool:
        """It is offered to the next other player."""
        return self in (Effect.ALLY_EASIER, Effect.ALLY_HARDER)


_MEANING = {
    Effect.TASK_EASIER: (Opportunity.BETTER, 1, "Your next task is easier"),
    Effect.ATTACKER_DISADVANTAGE: (Opportunity.BETTER, -1, "Your next attacker is at a disadvantage"),
    Effect.ALLY_EASIER: (Opportunity.BETTER, 1, "The next ally to act has it easier"),
    Effect.NARRATE_ADVANTAGE: (Opportunity.BETTER, 0, "Narrate an advantage"),
    Effect.TASK_HARDER: (Opportunity.WORSE, -1, "Your next task is harder"),
    Effect.ATTACKER_ADVANTAGE: (Opportunity.WORSE, 1, "Your next attacker has an advantage"),
    Effect.ALLY_HARDER: (Opportunity.WORSE, -1, "The next ally to act has it harder"),
    Effect.NARRATE_DISADVANTAGE: (Opportunity.WORSE, 0, "Narrate a disadvantage"),
}
