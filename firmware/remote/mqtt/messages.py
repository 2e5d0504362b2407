"""What goes over the broker. Anyone may publish there, so each model also bounds what is let in."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from engine.kinds import Kind
from engine.outcome import Tone
from firmware.records.log.records import RollRecord, Source, Status, Use
from firmware.settings.model import MAX_NAME
from firmware.table.wording import result_view
from firmware.text.console import plain

MAX_BYTES = 256_000
TOWER_ID = r"[a-z0-9]{4,32}"
MAX_DICE, MAX_TEXT, MAX_FAULTS, MAX_REPLAYED = 500, 1000, 5, 100
HEARTBEAT_SECONDS = 10

_one_line = AfterValidator(lambda text: plain(" ".join(text.split())))
Name = Annotated[str, Field(max_length=MAX_NAME), _one_line]
Text = Annotated[str, Field(max_length=MAX_TEXT), _one_line]
Count = Annotated[int, Field(ge=0, lt=2**53)]
Token = Annotated[str, Field(pattern=r"^[0-9a-z]{1,32}$")]
Seconds = Annotated[float, Field(ge=0, lt=2**34)]


class _Model(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)

    def encoded(self) -> bytes:
        return self.model_dump_json().encode()


class _Message(_Model):
    version: Literal[1] = 1


class DieMessage(_Model):
    kind: Kind
    value: Annotated[int, Field(ge=-1, le=90)]
    face: Annotated[str, Field(pattern=r"^-?[0-9]{1,2}$")]
    kept: bool = True
    typed: bool = False
    fudge: bool = False


class RollMessage(_Model):
    id: Count
    uid: Token | None = None
    """Earlier towers do not send it, nor `total`, `age` or `run`."""
    time: Seconds
    status: Status = Status.STANDING
    replaces: Count | None = None
    player: Name = ""
    check: Text
    headline: Text
    number: Annotated[int, Field(gt=-(2**53), lt=2**53)] | None = None
    total: Annotated[int, Field(gt=-(2**53), lt=2**53)] | None = None
    """The number in the tower's own history, where a result such as a two-dice failure has none to show."""
    caption: Text = ""
    tone: Tone = Tone.NEUTRAL
    summary: Text = ""
    success: bool | None = None
    chain: Annotated[int, Field(ge=0, le=MAX_DICE)] = 0
    simulated: bool = False
    dice: Annotated[list[DieMessage], Field(max_length=MAX_DICE)] = []

    @classmethod
    def of(cls, record: RollRecord) -> "RollMessage":
        """Cut to the limits, so that a board never refuses a real tower's roll."""
        result = result_view(record)
        dice = [
            DieMessage(
                kind=die.kind,
                value=die.value,
                face=str(die.value) if die.fudge else die.face,
                kept=die.use is Use.COUNTED,
                typed=die.source is Source.TYPED,
                fudge=die.fudge,
            )
            for die in record.played[:MAX_DICE]
        ]
        return cls(
            id=record.id,
            uid=record.uid,
            total=None if result.has_number else record.number,
            time=max(0.0, record.time),
            status=record.status,
            replaces=record.replaces,
            player=record.player[:MAX_NAME],
            check=record.check[:MAX_TEXT],
            headline=result.headline[:MAX_TEXT],
            number=result.number if result.has_number else None,
            caption=result.caption,
            tone=result.tone,
            summary=record.summary[:MAX_TEXT],
            success=record.success,
            chain=min(record.chain, MAX_DICE),
            simulated=record.simulated,
            dice=dice,
        )


class LogEntry(_Model):
    sequence: Count
    roll: RollMessage
    age: Seconds | None = None
    """How long before this message the roll was made."""


class Rolled(LogEntry, _Message):
    """On TOWER/rolls. `previous` lets a listener notice that it has missed one."""

    previous: Count
    name: Name
    sent: Seconds
    run: Token | None = None


class Health(_Message):
    """On TOWER/status, retained."""

    name: Name
    online: bool
    sequence: Count = 0
    run: Token | None = None
    """New each time that the tower starts, which may be on an older copy of its data."""
    faults: Annotated[list[Text], Field(max_length=MAX_FAULTS)] = []


class Resend(_Message):
    """On TOWER/resend, from a listener."""

    after: Count


class ReplayMessage(_Message):
    """On TOWER/replay: every entry from `after`, left out, to `through`."""

    after: Count
    through: Count
    sent: Seconds
    entries: Annotated[list[LogEntry], Field(max_length=MAX_REPLAYED)]
