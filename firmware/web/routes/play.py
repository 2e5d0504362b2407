"""Playing from a paired phone. Each route is one of the table's commands."""

from typing import Annotated

from fastapi import APIRouter, Body

from engine.check import MAX_DICE
from engine.effects import Effect
from engine.kinds import Kind
from engine.text import NamedFace, parse_faces
from firmware.board.clock import EARLIEST
from firmware.table import actions, commands
from firmware.web.site import Table

router = APIRouter(prefix="/api", tags=["play"])

Text = Annotated[str, Body(embed=True, max_length=1000)]
Number = Annotated[int, Body(embed=True, ge=0, lt=2**63)]
OptionalNumber = Annotated[int | None, Body(embed=True, ge=0, lt=2**63)]
Amend = Annotated[bool, Body(description="Also for the result on show, which is then replaced.")]
RollId = Annotated[
    int | None, Body(embed=True, ge=1, lt=2**62, description="Any standing roll, in place of the one on show.")
]
Uid = Annotated[
    str, Body(embed=True, max_length=64, description="With `roll`: its `uid`, so that no other roll can be changed.")
]
OpenKind = Annotated[Kind | None, Body(description="For a die with `keypads`: which die it is.")]
SameCheck = Annotated[bool, Body(description="With no `text`: keep the check that is on show.")]
DONE = 204


def _on(roll: int | None, uid: str, change: commands.Change) -> commands.Command:
    return commands.OnRoll(roll, change, uid) if roll else change


def _add_route(action: actions.Action) -> None:
    async def act(table: Table) -> None:
        await table.send(action.command)

    router.post(f"/{action.route}", status_code=DONE, name=action.label, description=action.detail)(act)


for _action in actions.ACTIONS:
    if _action.route and not _action.has_body:
        _add_route(_action)


@router.post("/check", status_code=DONE)
async def set_check(table: Table, text: Text, amend: Amend = False, roll: RollId = None, uid: Uid = "") -> None:
    """Set the check, from its text or a preset's name."""
    await table.send(_on(roll, uid, commands.SetCheck(text, amend)))


@router.post("/player", status_code=DONE)
async def set_player(table: Table, name: Text, amend: Amend = False, roll: RollId = None, uid: Uid = "") -> None:
    """Say who is rolling. An empty name is nobody."""
    await table.send(_on(roll, uid, commands.SetPlayer(name, amend)))


@router.post("/turn", status_code=DONE)
async def take_turn(table: Table, text: Text = "", player: Text = "", same_check: SameCheck = False) -> None:
    """Set the player and the check at once. With no `text`, their last check. A player's phone needs no `player`."""
    if not (player := player or table.phone.player):
        raise commands.Refused("Say whose turn it is.")
    await table.send(commands.TakeTurn(player, text, same_check))


@router.post("/player/forget", status_code=DONE)
async def forget_player(table: Table, name: Text) -> None:
    """Take one of `view.added_players` off the list."""
    await table.send(commands.ForgetPlayer(name))


@router.post("/faces", status_code=DONE)
async def type_faces(
    table: Table,
    values: Annotated[tuple[int, ...], Body(max_length=MAX_DICE * 2)] = (),
    text: Annotated[str, Body(max_length=1000, description='In place of `values`, such as "12, 7" or "d8=5 7".')] = "",
) -> None:
    """Type faces for the dice in `view.wanted`, in order. The roll is shown and logged as typed."""
    if not (faces := values or tuple(parse_faces(text))):
        raise commands.Refused("Give at least one face.")
    await table.send(commands.TypeFaces(faces))


@router.post("/confirm", status_code=DONE)
async def confirm(table: Table, die: OptionalNumber = None) -> None:
    """Accept the best guess for an unsure die: by default the first in `view.dice`."""
    await table.send(commands.Confirm(die))


@router.post("/correct", status_code=DONE)
async def correct(
    table: Table,
    die: Number,
    value: Annotated[int, Body(ge=-1, lt=2**63)],
    roll: RollId = None,
    uid: Uid = "",
    kind: OpenKind = None,
) -> None:
    """Set the value of `view.dice[die]`."""
    await table.send(_on(roll, uid, commands.Correct(die, NamedFace.of(kind, value) if kind else value)))


@router.post(f"/{actions.ANSWER.route}", status_code=DONE)
async def answer(table: Table, option: Number) -> None:
    """Say what the dice on show are: one of `view.answers`."""
    await table.send(commands.AnswerAsk(option))


@router.post(f"/{actions.DETAIL.route}", status_code=DONE)
async def add_detail(table: Table, text: Text) -> None:
    """Judge the result on show under this check, and keep the table's own. `view.details` has the usual ones."""
    await table.send(commands.AddDetail(text))


@router.post(f"/{actions.APPLY_EFFECT.route}", status_code=DONE)
async def apply_effect(table: Table, reminder: Number) -> None:
    """Apply a reminder, by its id, to the result on show."""
    await table.send(commands.ApplyEffect(reminder))


@router.post(f"/{actions.CLAIM.route}", status_code=DONE)
async def claim_dice(table: Table, player: Text) -> None:
    """From now on the dice on show are this player's, and so is their roll."""
    await table.send(commands.ClaimDice(player))


@router.post("/void", status_code=DONE)
async def void(table: Table, roll: RollId = None, uid: Uid = "") -> None:
    """Withdraw a result. Undo brings it back."""
    await table.send(_on(roll, uid, commands.Void()))


@router.post("/leave-out", status_code=DONE)
async def leave_out(table: Table, die: OptionalNumber = None) -> None:
    """Forget an unsure die: by default the first in `view.dice`."""
    await table.send(commands.LeaveOut(die))


@router.post("/cancel", status_code=DONE)
async def cancel(table: Table) -> None:
    """Leave the activity, or drop the roll that is half done."""
    await table.send(commands.Cancel())


@router.post("/effect", status_code=DONE)
async def pick_effect(
    table: Table, opportunity: Number, effect: Annotated[Effect, Body()], roll: RollId = None, uid: Uid = ""
) -> None:
    """Pick an effect for `view.opportunities[opportunity]`."""
    await table.send(_on(roll, uid, commands.PickEffect(opportunity, effect)))


@router.post("/reminder/apply", status_code=DONE)
async def apply_reminder(table: Table, reminder: Number) -> None:
    """Apply a reminder, by its id, to the check that is next."""
    await table.send(commands.ApplyReminder(reminder))


@router.post("/reminder/dismiss", status_code=DONE)
async def dismiss_reminder(table: Table, reminder: Number) -> None:
    await table.send(commands.DismissReminder(reminder))


@router.post("/secret/begin", status_code=DONE)
async def begin_secret(table: Table) -> None:
    """From now on only this phone sees the rolls."""
    await table.send(commands.BeginSecret())


@router.post("/secret/end", status_code=DONE)
async def end_secret(table: Table) -> None:
    """Return to open play, revealing nothing."""
    await table.send(commands.EndSecret())


@router.post("/secret/reveal", status_code=DONE)
async def reveal(table: Table, roll: OptionalNumber = None) -> None:
    """Announce one of this phone's secret rolls, by default the last, and return to open play."""
    await table.send(commands.Reveal(roll))


@router.post("/time", status_code=DONE)
async def set_time(table: Table, time: Annotated[float, Body(embed=True, ge=EARLIEST, le=2**33)]) -> None:
    """Tell a tower that has no clock the time, in Unix seconds. One that knows the time ignores it."""
    await table.send(commands.SetTime(time))
