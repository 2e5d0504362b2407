"""The shared view: every word and number that any output shows. Immutable, so any thread may keep one."""

from dataclasses import dataclass, field, fields, is_dataclass
from enum import StrEnum
from hashlib import blake2b
from typing import Any

from engine.effects import Effect
from engine.kinds import Colour, Kind
from engine.outcome import Mark, Tone
from firmware.records.log.records import Source, Use
from firmware.table.commands import Command

CODE_SECONDS = 120
"""How long a QR code is on show, and so how long one for pairing is good."""
_LOCAL = {"local": True}
"""Marks what stays at the tower: `View.to_json` leaves it out."""


class Phase(StrEnum):
    READY = "ready"  # nothing thrown yet
    WAITING = "waiting"  # some dice counted, more wanted
    REROLL = "reroll"  # a 12 or an explosion: the LED is lit
    ASK = "ask"  # see View.ask
    RESULT = "result"  # see View.result; the next throw starts View.check afresh
    SECRET = "secret"  # a secret roll is going on: there is nothing to show but the prompt
    ACTIVITY = "activity"  # see View.panel
    ATTRACT = "attract"  # convention mode, idle: dice, opportunities and result are an example


class Leaning(StrEnum):
    """Which way something leans for the player. It picks a colour and an arrow; the words come with it."""

    BETTER = "better"
    WORSE = "worse"


@dataclass(frozen=True)
class Choice:
    """A button or a row of a menu. One with no label does nothing."""

    label: str = ""
    command: Command | None = field(default=None, metadata=_LOCAL)
    detail: str = ""


@dataclass(frozen=True)
class Menu:
    title: str
    rows: tuple[Choice, ...]
    cursor: int = 0
    buttons: tuple[Choice, ...] = ()
    """If each row has a button of its own: the four, in place of Up, Down, Choose and Back."""


@dataclass(frozen=True)
class CheckView:
    text: str = ""
    system: str = ""
    goal: str = ""
    """Such as "6 or more"."""
    chance: str = ""
    """Such as "55%". Empty where a roll cannot fail or succeed."""
    fraction: str = ""
    warning: str = ""
    name: str = ""
    """The name of the preset or skill that it was asked for by."""
    asked: str = ""
    """What `SetCheck` takes to set it again: the text with its name, or without what reminders add."""
    label: str = ""
    """What follows the # that ends `text`."""
    expected: str = ""
    """Such as "13.3 hits on average"."""
    title: str = ""
    """What it is called: its name, its label or its text."""
    subtitle: str = ""
    """Its dice, if `title` does not give them."""


@dataclass(frozen=True)
class Way:
    label: str
    check: str


@dataclass(frozen=True)
class SkillView:
    """One of a character's names."""

    name: str
    text: str
    """The check that it stands for. Empty for a modifier."""
    ways: tuple[Way, ...]
    """Each way to roll it: one, or for a modifier one for each difficulty."""


@dataclass(frozen=True)
class Keypad:
    """The faces of one of the dice that an open die may be. A face is typed with its kind: d8=5."""

    kind: Kind
    labels: tuple[str, ...]
    values: tuple[int, ...]


@dataclass(frozen=True)
class WantedDie:
    kind: Kind
    role: str = ""
    colour: Colour | None = None
    labels: tuple[str, ...] = ()
    """Each of `values`, as printed."""
    values: tuple[int, ...] = ()
    """What may be typed for it."""
    any_size: bool = False
    """The player picks the die, so `kind` is not to be drawn."""
    name: str = ""
    """What to write on its outline: "d12"."""
    keypads: tuple[Keypad, ...] = ()
    """For an open die, in place of `values`."""


@dataclass(frozen=True)
class DieView:
    kind: Kind
    value: int
    face: str
    """The value as printed: "00" on a tens die."""
    use: Use = Use.COUNTED
    source: Source = Source.READ
    role: str = ""
    colour: Colour | None = None
    name: str | None = None
    note: str = ""
    """A word or two to show by the die: "cocked", "typed", "not needed"."""
    again: bool = False
    """This face calls for another throw: a d11's 12, or an explosion."""
    values: tuple[int, ...] = ()
    """What `Correct` may set it to. Empty if it cannot be corrected."""
    picture: bytes | None = field(default=None, repr=False, metadata=_LOCAL)
    """A small square JPEG of the real die."""
    labels: tuple[str, ...] = ()
    """Each of `values`, as printed."""
    mark: Mark | None = None
    """What the rules made of it."""
    position: int = 0
    """Dice are drawn in this order, which sorts a pool. Commands know a die by its place in `View.dice`."""
    part: int = 0
    """Which of several rolls it belongs to."""
    keypads: tuple[Keypad, ...] = ()
    """Where the player picked the die, its kind may be corrected too."""
    picture_id: str | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        if self.picture:
            object.__setattr__(self, "picture_id", blake2b(self.picture, digest_size=12).hexdigest())


@dataclass(frozen=True)
class AgainView:
    """Why a die must be thrown again."""

    headline: str
    """Such as "It explodes"."""
    times: int = 0
    """How long its chain is, in a system that counts one."""


@dataclass(frozen=True)
class TallyView:
    """The running count of a roll that takes several handfuls."""

    count: str
    """Such as "20 of 40 dice"."""
    so_far: str = ""
    """Such as "13 hits so far"."""


@dataclass(frozen=True)
class ProspectView:
    """One of the dice that an open check lets the player pick."""

    name: str
    kind: Kind
    chance: str
    quality: str
    """The mean quality of a success, as printed."""
    best: str
    """Such as "up to 8"."""
    caption: str = "quality"


@dataclass(frozen=True)
class ActionView:
    """One of `firmware.table.actions`, on offer now."""

    name: str
    """A phone posts to /api/NAME."""
    label: str
    command: Command = field(metadata=_LOCAL)
    detail: str = ""
    asks: bool = False
    """Nobody would look for it, so `detail` is put on show."""
    body: tuple[tuple[str, object], ...] = ()
    """What to post, as keys and values."""
    roller_may: bool = False
    """A player's own phone may do it to that player's roll."""
    place: int = field(default=0, metadata=_LOCAL)
    button: int | None = field(default=None, metadata=_LOCAL)
    priority: int = field(default=0, metadata=_LOCAL)
    in_menu: bool = field(default=False, metadata=_LOCAL)

    @property
    def choice(self) -> Choice:
        """A detail that is help for a phone would crowd a row of the menu."""
        return Choice(self.label, self.command, "" if self.name and not self.body else self.detail)


@dataclass(frozen=True)
class AskView:
    reason: str
    text: str
    """What went wrong. `View.prompt` says what to do."""
    question: str = ""
    """What `View.answers` answer, where `text` is not that question itself."""


@dataclass(frozen=True)
class DoubtView:
    """The die that the tower is asking about. It can be set, or left out."""

    die: int
    """Its place in `View.dice`."""
    confirm: str
    """Such as "It is 3". Empty if it was read as a kind that is not wanted."""
    correct: str = "Set value"
    leave_out: str = "Leave out"


@dataclass(frozen=True)
class EffectView:
    effect: Effect
    text: str


@dataclass(frozen=True)
class OpportunityView:
    verdict: Leaning | None
    """None until the next throw judges it."""
    text: str
    effects: tuple[EffectView, ...] = ()
    """The four to pick from, once the roll has settled."""
    picked: EffectView | None = None
    briefly: tuple[str, ...] = ()
    """Ways to say it, each shorter than the last, for where there is little room."""


@dataclass(frozen=True)
class PartView:
    """One of several rolls that were made as one."""

    label: str
    number: int
    tone: Tone
    words: str
    """Its verdict or, with none, its sum."""
    has_number: bool = True
    figure: str = ""


@dataclass(frozen=True)
class Rung:
    label: str
    passed: bool


@dataclass(frozen=True)
class InForceView:
    """An effect that bore on a roll."""

    effect: Effect
    verdict: Leaning
    """Whether it helped or hindered."""
    label: str
    """Such as "Harder"."""
    meaning: str
    """Such as "One difficulty up (tough): failure"."""


@dataclass(frozen=True)
class ResultView:
    roll: int
    check: str
    player: str
    headline: str
    """The rule system's own, such as Success."""
    number: int
    working: str
    success: bool | None = None
    quality: int | None = None
    notes: tuple[str, ...] = ()
    """Such as "Quality 6" and "Doubles"."""
    chain: int = 0
    mark: str = ""
    """"typed", "corrected" or nothing."""
    summary: str = ""
    """The whole result as one sentence, to speak or to give a screen reader."""
    preset: str = ""
    tone: Tone = Tone.NEUTRAL
    caption: str = ""
    """What `number` is, where that is not a total."""
    details: tuple[str, ...] = ()
    """What a list of rolls says beside the number."""
    has_number: bool = True
    """False where a quality is the result and there is none. Its mark is then shown in place of `number`."""
    banner: str = ""
    """What a critical is called: "Natural 20"."""
    remarks: tuple[str, ...] = ()
    """The `notes` that `caption`, `banner` and `parts` do not already give."""
    parts: tuple[PartView, ...] = ()
    """The rolls that `number` does not stand for alone. Lists of rolls leave them to `details`."""
    label: str = ""
    uid: str = ""
    """The roll's identity. An edit sends it with `roll`."""
    title: str = ""
    subtitle: str = ""
    """As in `CheckView`."""
    figure: str = ""
    """`number` as it is printed. Empty where the result has none."""
    verdict: str = ""
    """`headline`, unless `banner` has said it."""
    in_force: tuple[InForceView, ...] = ()
    ladder: tuple[Rung, ...] = ()
    """For a roll with no difficulty: each one, the easiest first."""


@dataclass(frozen=True)
class RollView:
    """A settled roll, whether or not it is the one on show."""

    result: ResultView
    dice: tuple[DieView, ...]
    opportunities: tuple[OpportunityView, ...]


@dataclass(frozen=True)
class UnpickedView:
    """An Opportunity of an earlier roll that still has no effect."""

    result: ResultView
    place: int
    opportunity: OpportunityView


@dataclass(frozen=True)
class ReminderView:
    id: int
    text: str
    opportunity: Leaning
    applied: bool
    """It bears on `View.check`, and goes when that is rolled."""
    offer: str = ""
    """It has been passed on to the player whose turn it is. This labels the button that takes it."""
    player: str = ""


@dataclass(frozen=True)
class Notice:
    text: str
    fault: bool = False
    """Something is broken, and people must be told plainly."""


@dataclass(frozen=True)
class Code:
    title: str
    url: str
    caption: str = ""


@dataclass(frozen=True)
class Bar:
    label: str
    count: int


@dataclass(frozen=True)
class Panel:
    """What a guided activity shows."""

    activity: str
    title: str
    lines: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    progress: float | None = None
    bars: tuple[Bar, ...] = ()
    dice: tuple[DieView, ...] = ()
    preview: bool = False
    """Show the camera's live picture."""
    corners: tuple[tuple[float, float], ...] = ()
    """Drawn on the whole frame, as shares of its size. Dragging one sends `Act("corners", all of them)`."""
    buttons: tuple[Choice, ...] = ()
    """Up to three. The fourth is always Cancel."""
    photo: bool = False
    """It takes photos from a phone."""


@dataclass(frozen=True)
class Leader:
    place: int
    name: str
    score: int
    current: bool = False
    """The visitor who has just played."""
    id: str = ""
    """What `NameScore` takes."""


@dataclass(frozen=True)
class SceneView:
    system: str
    title: str


@dataclass(frozen=True)
class EffectOption:
    effect: Effect
    text: str
    story: str
    """What the next roll would be."""
    goal: str
    button: str
    """The label of its button. Empty for the one that a visitor gets by throwing on."""
    command: Command = field(metadata=_LOCAL)


@dataclass(frozen=True)
class EffectOffer:
    """The effects that a visitor may pick for their next roll."""

    verdict: Leaning
    text: str
    options: tuple[EffectOption, ...]
    roll: int
    uid: str
    opportunity: int
    """These three say which Opportunity it is, as `POST /api/effect` takes them."""


@dataclass(frozen=True)
class EffectInForce:
    verdict: Leaning
    text: str
    brief: str


@dataclass(frozen=True)
class ConventionView:
    title: str
    lines: tuple[str, ...]
    example: bool = False
    """The roll on show is made up, and must be plainly labelled so."""
    marks: tuple[bool | None, ...] = ()
    """The visitor's challenge: passed, failed or still to come."""
    rolls_today: int = 0
    longest_chain: int = 0
    histogram: tuple[Bar, ...] = ()
    """Today's d12 faces."""
    score: int | None = None
    """So far, in a challenge."""
    leaders: tuple[Leader, ...] = ()
    leaders_title: str = "Best today"
    take_home: Code | None = None
    """Set once the challenge is over and its last roll has been seen. A screen then shows it with the scores."""
    heading: str = ""
    """`title` as a screen heads itself. Over a result, it says that this is the next roll's."""
    scene: str = ""
    progress: str = ""
    """Such as "Roll 3 of 12"."""
    visitor: Leader | None = None
    """The score of the challenge on show, from its start."""
    latest: Leader | None = None
    """The last score before that."""
    offer: EffectOffer | None = None
    effect: EffectInForce | None = None
    """On the roll to come."""
    felt: EffectInForce | None = None
    """On the result on show."""
    scenes: tuple[SceneView, ...] = ()
    scores: tuple[Leader, ...] = field(default=(), metadata=_LOCAL)
    """All of today's, newest first. They have a route of their own."""


@dataclass(frozen=True)
class View:
    """A screen shows the first of `code`, `menu`, `panel` and the phase; always with `notices` and `buttons`."""

    phase: Phase = Phase.READY
    check: CheckView = CheckView()
    """The check being rolled or, with a result on show, the next one."""
    player: str = ""
    prompt: str = ""
    """What to do now: "Throw a d12"."""
    wanted: tuple[WantedDie, ...] = ()
    dice: tuple[DieView, ...] = ()
    reroll: bool = False
    """The reroll LED is lit."""
    ask: AskView | None = None
    opportunities: tuple[OpportunityView, ...] = ()
    result: ResultView | None = None
    reminders: tuple[ReminderView, ...] = ()
    recent: tuple[ResultView, ...] = ()
    """Newest first, with the one on show."""
    notices: tuple[Notice, ...] = ()
    checks: tuple[Choice, ...] = ()
    """The player's skills and recent checks, then presets and common checks. Each label is check text."""
    players: tuple[str, ...] = ()
    can_undo: bool = False
    can_cancel: bool = False
    secret: bool = False
    """This view is for the owner of a secret roll alone."""
    simulated: bool = False
    has_camera: bool = True
    """Otherwise its throws are photos from phones."""
    panel: Panel | None = None
    convention: ConventionView | None = None
    buttons: tuple[Choice, ...] = field(default=(Choice(),) * 4, metadata=_LOCAL)
    """What the four buttons do now, left to right."""
    menu: Menu | None = field(default=None, metadata=_LOCAL)
    code: Code | None = field(default=None, metadata=_LOCAL)
    """A QR code asked for at the tower. It may grant control, so it never leaves the tower's own screen."""
    watch_code: Code | None = None
    doubt: DoubtView | None = None
    unpicked: tuple[UnpickedView, ...] = ()
    latest: RollView | None = None
    """The last roll to be played or revealed since the start, until it is withdrawn. An overlay shows it."""
    added_players: tuple[str, ...] = ()
    """Those of `players` that `ForgetPlayer` can remove."""
    again: AgainView | None = None
    skills: tuple[SkillView, ...] = ()
    """Of the player whose turn it is."""
    shared_checks: tuple[SkillView, ...] = ()
    """What any player may roll with one tap."""
    names: str = ""
    """Changes whenever a preset or a character does."""
    next_player: str = ""
    second_way_to_pass: Choice | None = field(default=None, metadata=_LOCAL)
    turn_is_new: bool = field(default=False, metadata=_LOCAL)
    asks_difficulty: bool = field(default=False, metadata=_LOCAL)
    shortcuts: tuple[Choice, ...] = field(default=(), metadata=_LOCAL)
    """Checks for the buttons while the turn is new, the likeliest first."""
    end_secret: str = "End secret"
    """The label of the button that ends a secret roll."""
    tally: TallyView | None = None
    prospects: tuple[ProspectView, ...] = ()
    extras: tuple[ActionView, ...] = ()
    """What one press adds to the roll on show, or remembers of its dice."""
    answers: tuple[ActionView, ...] = ()
    """What the dice that the tower is asking about could be."""
    details: tuple[ActionView, ...] = ()
    """What can still be said of the result: its difficulty, a skill, a +1 or an effect."""
    likely_detail: ActionView | None = field(default=None, metadata=_LOCAL)
    near_miss: str = ""
    """What one of `details` would change: "With +1: success, quality 5"."""
    claims: tuple[ActionView, ...] = ()
    """Whose the dice on show could be said to be."""
    set_up_dice: ActionView | None = None
    keypads: tuple[Keypad, ...] = ()
    """For typing a face where any die will do."""
    is_auto: bool = False
    """The dice say what each roll is."""
    dice_name_everyone: bool = False
    """Every player has dice of their own."""
    own_checks: tuple[str, ...] = field(default=(), metadata=_LOCAL)
    """Those of `checks` that are the player's skills and recent checks."""
    next_up: str = ""
    """With `moved_on`, the next roll in words."""
    moved_on: bool = False
    """The next roll has another check or player than the result on show had."""
    undo: str = "Undo"
    """The label of the button that undoes. It says so when that would change a roll which is not on show."""
    turn: str = ""
    """Names the turn. It changes with the mode, the player and the check, and never comes back."""

    @property
    def shown(self) -> "ResultView | CheckView":
        """What a heading is about: the result, or else the check."""
        return self.result if self.result and self.phase is Phase.RESULT else self.check

    @property
    def tag(self) -> str:
        """Names the state of play, so that a tap meant for one roll or step cannot land on the next."""
        dice = [(die.kind, die.value, die.use, die.picture_id) for die in self.dice]
        choices = (self.check, self.player, self.opportunities, self.reminders, self.unpicked, self.answers)
        step = self.panel and (self.panel.title, self.panel.lines, [each.label for each in self.panel.buttons])
        rolls = [each.roll for each in self.recent]
        state = (self.phase, dice, self.result and self.result.roll, rolls, choices, step, self.secret)
        return blake2b(repr(state).encode(), digest_size=6).hexdigest()

    def to_json(self) -> dict[str, Any]:
        return shareable(self) | {"tag": self.tag}


def shareable(value: Any) -> Any:
    if is_dataclass(value):
        return {each.name: shareable(getattr(value, each.name)) for each in fields(value) if not each.metadata}
    return [shareable(item) for item in value] if isinstance(value, tuple) else value
