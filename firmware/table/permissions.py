"""What a player's own phone may do: take their turn, and see to their own effects."""

from firmware.records.log.records import name_key
from firmware.records.log.store import RollLog
from firmware.table import commands
from firmware.table.commands import Command, NotYours
from firmware.table.state import State


def require_own(player: str, command: Command, state: State, log: RollLog) -> None:
    owner = None
    match command:
        case commands.TakeTurn(name):
            owner = name
        case commands.PickEffect() | commands.AddAdvantage() if state.roll:
            owner = state.roll.player
        case commands.OnRoll(roll, commands.PickEffect()) if record := log.find(roll):
            owner = record.player
        case commands.ApplyReminder(reminder) if any(each.id == reminder for each in state.offers):
            owner = state.player
        case commands.DismissReminder(reminder):
            owner = next((each.taken_by or each.player for each in state.all_reminders if each.id == reminder), None)
    if owner is None or name_key(owner) != name_key(player):
        raise NotYours(player)
