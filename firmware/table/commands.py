"""What inputs send to the table. A command is plain data."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, TypeAlias

from engine.effects import Effect
from firmware.settings import Settings

if TYPE_CHECKING:
    from firmware.records.log.records import RolledDie, RollRecord
    from vision.die import Die, Image

AT_TOWER = "tower"
"""The sender of commands from the tower's own buttons, keyboard and screen. A phone sends its pairing's id."""


class Refused(ValueError):
    """The table cannot do that now. The message is for people."""


class MovedOn(Refused):
    def __init__(self, text: str = "The table has moved on. Look again.") -> None:
        super().__init__(text)


class TooLate(Refused):
    def __init__(self) -> None:
        super().__init__("That took too long to reach the tower, so it was not done.")


class NotYours(Refused):
    def __init__(self, player: str) -> None:
        super().__init__(f"This phone reaches only {player}'s turn, character and effects.")


class Command:
    belongs_to_turn: ClassVar[bool] = True
    """False for one that means the same in any turn."""


class Housekeeping(Command):
    """It leaves play as it is, so every mode allows it."""

    belongs_to_turn = False


@dataclass(frozen=True)
class Conditional(Command):
    """Obey `command` only if it is still in time, and for the turn and the view that its sender began it in."""

    command: Command
    tag: str | None = None
    """The `View.tag` that it is meant for. Any other raises `MovedOn`."""
    turn: str | None = None
    """The `View.turn` that it began in. Any other raises `MovedOn`, if the command belongs to a turn."""
    deadline: float = math.inf
    """By `time.monotonic`. After it, it raises `TooLate`."""
    player: str = ""
    """It comes from this player's own phone, so anything that is not theirs raises `NotYours`."""


# Play


@dataclass(frozen=True)
class SetCheck(Command):
    text: str
    """Check text or a preset's name. A half-done roll is cancelled, but dice that fit only this check are taken."""
    amend: bool = False
    """The result on show was meant for this check: judge its dice again."""


@dataclass(frozen=True)
class SetPlayer(Command):
    name: str
    """Empty for nobody."""
    amend: bool = False
    """The result on show was theirs."""


@dataclass(frozen=True)
class TakeTurn(Command):
    """Set the player and the check in one step. It waits for a roll that is half done."""

    player: str
    text: str = ""
    """Empty for their last check."""
    same_check: bool = False
    """With no `text`: keep the check that is on show."""


@dataclass(frozen=True)
class PickSkill(Command):
    """Set a check whose difficulty the buttons then offer to change."""

    text: str
    player: str | None = None
    """The turn passes to them first."""


@dataclass(frozen=True)
class ShowSkills(Command):
    """Put the player's likeliest checks on the buttons, as at the start of their turn."""


@dataclass(frozen=True)
class UseNames(Housekeeping):
    """The presets and characters have been edited."""

    settings: Settings


@dataclass(frozen=True)
class AskFor(Command):
    """One roll of this check, after which the table's own comes back. Refused while a roll is half done."""

    text: str
    player: str = ""
    """Whose turn it then is. Empty leaves that as it is."""


@dataclass(frozen=True)
class ForgetPlayer(Command):
    """Take a name that was added at the table off the list. Its rolls stay."""

    name: str


@dataclass(frozen=True)
class TypeFaces(Command):
    """Typed faces for the dice still needed, in the order of `View.wanted`."""

    values: tuple[int, ...]


@dataclass(frozen=True)
class Confirm(Command):
    """Accept the best guess for an unsure die: by default the first in `View.dice`."""

    die: int | None = None


@dataclass(frozen=True)
class Correct(Command):
    """Set the value of `View.dice[die]`, unsure or counted. A `NamedFace` also sets the kind of an open die."""

    die: int
    value: int


@dataclass(frozen=True)
class LeaveOut(Command):
    """Forget an unsure die, by default the first: it was no die, or no part of this roll."""

    die: int | None = None


@dataclass(frozen=True)
class AddAdvantage(Command):
    """Ask for a second d20 for the roll on show alone. `Cancel` then brings back the result that it had."""

    advantage: int = 1
    """-1 for disadvantage."""


@dataclass(frozen=True)
class RememberFace(Command):
    """Scripts may still send it after an answer. It changes nothing, since every answer teaches."""


@dataclass(frozen=True)
class Reread(Command):
    """Given this answer, the dice box finds that other unsure dice of the roll show the same."""

    answer: "RolledDie"
    dice: tuple[tuple["RolledDie", float], ...]
    """Each with its confidence."""


@dataclass(frozen=True)
class Void(Command):
    """Withdraw the result on show."""


@dataclass(frozen=True)
class Undo(Command):
    """Take back the last throw, correction, pick or cancel."""


@dataclass(frozen=True)
class Cancel(Command):
    """Close the code, menu or activity on screen; with none, drop the roll that is half done."""


@dataclass(frozen=True)
class PickEffect(Command):
    opportunity: int
    """Its place in `View.opportunities`."""
    effect: Effect


@dataclass(frozen=True)
class AddDetail(Command):
    """Judge the result on show under this check, such as the same d11 with a difficulty. The table's check stays."""

    text: str


@dataclass(frozen=True)
class ApplyEffect(Command):
    """An effect that was waiting bears on the result on show after all."""

    reminder: int


@dataclass(frozen=True)
class AnswerAsk(Command):
    """Say what the dice on show are."""

    option: int
    """Its place among the options of the question."""


@dataclass(frozen=True)
class ClaimDice(Command):
    """From now on the dice on show are this player's, and so is their roll."""

    player: str | None
    """None for difficulty dice."""


Change: TypeAlias = SetCheck | SetPlayer | Correct | PickEffect | Void | AddDetail | ApplyEffect


@dataclass(frozen=True)
class OnRoll(Command):
    """Do to any standing roll, by its id, what the command does to the result on show."""

    belongs_to_turn = False

    roll: int
    change: Change
    uid: str = ""
    """If given, the roll must still have this identity. A restore can give its id to another roll."""


@dataclass(frozen=True)
class ApplyReminder(Command):
    reminder: int


@dataclass(frozen=True)
class DismissReminder(Command):
    reminder: int


# Secret rolls


@dataclass(frozen=True)
class BeginSecret(Command):
    """From now on, throws and the sender's commands are seen by the sender alone."""


@dataclass(eq=False)
class Answer:
    """The result of an `AskInSecret`. The table fills it in, so the asker gets it even while the disk is full."""

    after: int = 0
    """The id of the last roll that was waiting for the disk when the request came."""
    record: "RollRecord | None" = None


@dataclass(frozen=True)
class AskInSecret(Command):
    """A secret roll of the sender's, which ends by itself once it has settled. All see which dice it wants."""

    ask: AskFor
    roll: str = ""
    """The same for each request that is a part of one roll of the sender's, as an explosion is."""
    answer: Answer = field(default_factory=Answer)


@dataclass(frozen=True, eq=False)
class ReportTotal(Command):
    """Reveal these secret rolls of the sender's as one roll of `check`, whose text gives its total."""

    belongs_to_turn = False

    rolls: tuple[int, ...]
    check: str
    published: list[int] = field(default_factory=list)
    """The id of the public roll, once the reply has come."""


@dataclass(frozen=True)
class EndSecret(Command):
    """Return to open play, revealing nothing. Anyone may, so that a flat phone cannot stop the game."""

    owner: str | None = None
    """Only if it is this phone's."""


@dataclass(frozen=True)
class Reveal(Command):
    """Announce one of the sender's secret rolls, by default the last, and return to open play. It cannot be undone."""

    roll: int | None = None


@dataclass(frozen=True)
class CountWithheld(Command):
    """Play the dice that were held back because nobody saw them fly in while a secret die lay in the tray."""


@dataclass(frozen=True)
class TrayIsClear(Housekeeping):
    """What the tower takes for a card or a cup over a secret die hides nothing."""


# The tower's own controls


@dataclass(frozen=True)
class Press(Command):
    button: int
    """0 to 3, left to right. It does what `View.buttons` says."""
    held: bool = False
    at: float | None = None
    """When the finger came down, by the tower's monotonic clock."""


@dataclass(frozen=True)
class OpenMenu(Command):
    path: tuple[str, ...] = ("main",)


@dataclass(frozen=True)
class MoveCursor(Command):
    step: int


@dataclass(frozen=True)
class Choose(Command):
    """Pick a row of the open menu: by default the one under the cursor."""

    row: int | None = None


@dataclass(frozen=True)
class StartTour(Command):
    """Convention mode: walk a visitor through one rule system. None returns to the attract screen."""

    system: str | None
    scene: str = ""
    """Its title. Without one, the scenes take turns."""


@dataclass(frozen=True)
class NameScore(Command):
    """Convention mode: give a score its visitor's name, whatever has been thrown since."""

    belongs_to_turn = False

    score: str
    """A `Leader.id`."""
    name: str


# From the tower's other parts


class Delegated(Command):
    """Another part's job. The table decides whether it may be done, and calls its handler: see `Inbox.register`."""


@dataclass(frozen=True, eq=False)
class ThrowPhoto(Delegated):
    """Every die in a phone's photo is thrown. The handler reads it, and returns the `Throw`."""

    image: "Image" = field(repr=False)
    dice: "list[Die]" = field(default_factory=list)
    """What was read, once the reply has come."""


class QuickJob(Delegated, Housekeeping):
    """A quick job that leaves play as it is, so it is always allowed."""


@dataclass(frozen=True)
class InvitePlayer(QuickJob):
    """Show the code that pairs a player's own phone."""

    player: str


class Begin(Delegated):
    """Hand the throws, buttons and screen to the `Activity` that its handler returns."""


@dataclass(frozen=True)
class SetUpDice(Begin):
    """Learn the difficulty dice and each player's dice from a throw of each."""


@dataclass(frozen=True)
class Reload(Delegated):
    """Close the roll log, let the handler replace its files, and play on with the new log."""


@dataclass(frozen=True)
class SetTime(Housekeeping):
    """The time of day, in Unix seconds, for a tower that does not know it."""

    time: float


@dataclass(frozen=True)
class Act(Command):
    """Passed to the running activity."""

    action: str
    value: object = None


@dataclass(frozen=True)
class Stop(Command):
    """End the program cleanly."""
