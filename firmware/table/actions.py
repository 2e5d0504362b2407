"""Each thing that a press or a tap can do in open play: its label, its button, its route and who may do it.

The order here is the order in the menu. `offers.py` says when each is on offer.
"""

from collections.abc import Mapping
from typing import NamedTuple

from engine.effects import Effect
from firmware.table import commands
from firmware.table.commands import Command, OpenMenu
from firmware.table.view import ActionView

WHAT, WHO, BACK = range(3)
"""A button keeps its job: to say what the roll is, to say who rolls next, or to undo. The fourth opens the menu."""


class Action(NamedTuple):
    label: str
    command: Command
    """An offer may bring another of the same type."""
    route: str = ""
    """A phone posts to /api/ROUTE."""
    detail: str = ""
    button: int | None = None
    priority: int = 0
    """Of those on offer for a button, it shows the highest."""
    in_menu: bool = True
    roller_may: bool = False
    """A player's own phone may do it to that player's roll."""
    has_body: bool = False
    """Its route takes arguments, so `firmware.web.routes` spells it out. Any other is made from this."""

    def offer(
        self,
        command: Command | None = None,
        label: str = "",
        detail: str = "",
        body: Mapping[str, object] | None = None,
        asks: bool = False,
    ) -> ActionView:
        return ActionView(
            self.route,
            label or self.label,
            command or self.command,
            detail or self.detail,
            asks,
            tuple((body or {}).items()),
            self.roller_may,
            ACTIONS.index(self),
            self.button,
            self.priority,
            self.in_menu,
        )


ACTIONS: list[Action] = []


def _declare(action: Action) -> Action:
    ACTIONS.append(action)
    return action


def _opens(label: str, *path: str, button: int | None = None, priority: int = 0) -> Action:
    return _declare(Action(label, OpenMenu(path), button=button, priority=priority))


def _button(label: str, command: Command, button: int, priority: int) -> Action:
    return _declare(Action(label, command, button=button, priority=priority, in_menu=False))


NEXT_PLAYER = _declare(Action("Next player", commands.SetPlayer("")))
SHORTCUT = _declare(Action("Skill", commands.SetCheck("")))
_declare(Action("Remember face", commands.RememberFace(), "remember-face"))  # never on offer
REMEMBER_COLOUR = _declare(
    Action("Remember colour", commands.ClaimDice(None), "difficulty-dice", "These are difficulty dice", WHAT, 5)
)
PICK_EFFECT = _opens("Pick effect", "effect", button=WHAT, priority=6)
SKILLS = _declare(Action("Skills", commands.ShowSkills(), button=WHAT, priority=1))
CORRECT = _opens("Correct", "correct", button=WHO, priority=2)
CHECK = _opens("Check", "check", button=WHAT)
PLAYER = _opens("Player", "player", button=WHO, priority=1)
ADVANTAGE = _declare(
    Action(
        "Advantage",
        commands.AddAdvantage(1),
        "advantage",
        "Add a second d20, and keep the higher",
        WHO,
        3,
        roller_may=True,
    )
)
DISADVANTAGE = _declare(
    Action(
        "Disadvantage",
        commands.AddAdvantage(-1),
        "disadvantage",
        "Add a second d20, and keep the lower",
        roller_may=True,
    )
)
WRONG_CHECK = _opens("Wrong check", "amend", "check")
WRONG_PLAYER = _opens("Wrong player", "amend", "player")
LEAVE_OUT = _declare(Action("Leave out the unsure die", commands.LeaveOut()))
CANCEL_IN_MENU = _declare(Action("Cancel this roll", commands.Cancel()))
EARLIER_EFFECT = _opens("Pick an earlier effect", "unpicked")
REMINDERS = _opens("Reminders", "reminders")
TYPE = _opens("Type a face", "type")
DETAILS = _opens("Details", "details")
WHOSE_DICE = _opens("Whose dice?", "owner")
SET_UP_DICE = _declare(
    Action(
        "Set up dice",
        commands.SetUpDice(),
        "activity/set-up-dice",
        "Throw the difficulty dice, then each player's",
        WHO,
    )
)
UNDO = _declare(Action("Undo", commands.Undo(), "undo", "Take back the last throw, correction, pick or cancel", BACK))

CANCEL = _button("Cancel", commands.Cancel(), WHAT, 7)
DETAILS_BUTTON = _button("Details", OpenMenu(("details",)), WHAT, 3)
SECOND_WAY_TO_PASS = _button("Next player's skill", commands.PickSkill(""), WHAT, 2)
PASS_TURN = _button("Next player's turn", commands.SetPlayer(""), WHO, 5)
LIKELY_DETAIL = _button("Detail", commands.AddDetail(""), WHO, 4)

COUNT_WITHHELD = _declare(
    Action("Count it", commands.CountWithheld(), "secret/count", "A die was not seen to fly in. Was it thrown?")
)
TRAY_IS_CLEAR = _declare(
    Action("Tray is clear", commands.TrayIsClear(), "secret/clear", "Nothing in it hides a secret die")
)

ANSWER = _declare(Action("Answer", commands.AnswerAsk(0), "answer", in_menu=False, roller_may=True, has_body=True))
DETAIL = _declare(Action("Detail", commands.AddDetail(""), "detail", in_menu=False, roller_may=True, has_body=True))
CLAIM = _declare(Action("Player's dice", commands.ClaimDice(""), "owner", in_menu=False, has_body=True))
APPLY_EFFECT = _declare(
    Action("Apply effect", commands.ApplyEffect(0), "detail/effect", in_menu=False, roller_may=True, has_body=True)
)
EFFECT = _declare(
    Action(
        "Effect", commands.PickEffect(0, Effect.TASK_EASIER), "effect", in_menu=False, roller_may=True, has_body=True
    )
)
