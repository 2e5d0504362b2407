"""What a player's own phone may do: take their turn, photograph their dice, and see to their own roll and effects."""

from firmware.records.log.records import name_key
from firmware.records.log.store import RollLog
from firmware.table import commands
from firmware.table.actions import ACTIONS
from firmware.table.commands import Command, NotYours
from firmware.table.details import details_of
from firmware.table.game import Game

_FOR_THE_ROLLER = tuple(type(each.command) for each in ACTIONS if each.roller_may)


def require_own(player: str, command: Command, game: Game, log: RollLog) -> None:
    owner, state = None, game.state
    match command:
        case commands.AddDetail() if all(each.command != command for each in details_of(game.rulebook, state)[0]):
            pass  # Any other text would let a player give their roll whatever modifier they liked.
        case commands.TakeTurn(name):
            owner = name
        case commands.ThrowPhoto():
            owner = state.player
        case _ if isinstance(command, _FOR_THE_ROLLER) and state.roll:
            owner = state.roll.player
        case commands.OnRoll(roll, commands.PickEffect()) if record := log.find(roll):
            owner = record.player
        case commands.ApplyReminder(reminder) if any(each.id == reminder for each in state.offers):
            owner = state.player
        case commands.DismissReminder(reminder):
            owner = next((each.taken_by or each.player for each in state.all_reminders if each.id == reminder), None)
    if owner is None or name_key(owner) != name_key(player):
        raise NotYours(player)
