"""Who is at the table, whose turn it is, and which check goes with the turn. Each move returns a new state."""

import unicodedata
from dataclasses import replace

from engine.auto import is_auto
from engine.rulebook import Rulebook
from firmware.records.log.records import name_key
from firmware.settings.model import MAX_NAME
from firmware.settings.presets import Asked, ask_for
from firmware.table import commands, skills
from firmware.table.commands import Refused
from firmware.table.context import Context
from firmware.table.revising import asked_of, given_to
from firmware.table.state import MAX_PLAYERS, State, Turn
from firmware.table.view import Choice
from firmware.text.console import plain


class TurnTaking:
    def __init__(self, context: Context) -> None:
        self._context = context

    @property
    def _rulebook(self) -> Rulebook:
        return self._context.rulebook

    @property
    def _default(self) -> str:
        return self._context.settings.table.check

    def players(self, state: State) -> tuple[str, ...]:
        """Returns every player once, under the first spelling of their name."""
        names: dict[str, str] = {}
        listed, edited = self._context.settings.table.players, self._context.names.settings
        for name in filter(None, (*listed, *edited.characters, *edited.owners, *state.players)):
            names.setdefault(name_key(name), name)
        return tuple(names.values())

    def next_player(self, state: State) -> str:
        players, now = self.players(state), state.player
        return players[(players.index(now) + 1) % len(players)] if now in players else next(iter(players), "")

    def dice_name_everyone(self, state: State) -> bool:
        """Every player has dice of their own, so nobody need pass the turn."""
        owners = {name_key(name) for name, dice in self._context.names.settings.owners.items() if dice}
        return all(name_key(name) in owners for name in self.players(state))

    def second_way_to_pass(self, state: State) -> Choice | None:
        player = self.next_player(state)
        if state.player in ("", player) or state.open_roll or is_auto(state.check):
            return None
        return skills.second_way_to_pass(self._rulebook, state, player, self._default)

    def seat(self, state: State, name: str) -> tuple[State, str]:
        """Adds the player if they are new. Returns the state, and the name as the table spells it."""
        name = tidy_name(name)
        known = next((each for each in self.players(state) if name_key(each) == name_key(name)), None)
        if known or not name:
            return state, known or ""
        if len(state.players) >= MAX_PLAYERS:
            raise Refused(f"{MAX_PLAYERS} players have been added already. Remove one, or name {name} in the settings.")
        return state.seated(name), name

    def forgotten(self, state: State, name: str) -> State:
        name = self.seat(state, name)[1]
        return (self._lent(state, "") if name == state.player else state).unseated(name)

    def passed(self, state: State, name: str) -> State:
        """Passes the turn because a person said so. The next roll is that player's, whoever's dice are thrown."""
        state, name = self.seat(state, name)
        return replace(self._passed(state, name), set_by_hand=bool(name))

    def passed_with_check(self, state: State, name: str) -> State:
        """Passes the turn and keeps the check. A skill in it becomes the new player's skill of that name."""
        name = self.seat(state, name)[1]
        if not (asked := asked_of(self._rulebook, state.asked.text, state.player, name)):
            raise Refused(f"{name} has no {state.preset}. Pick another check.")
        return self.passed(state, name).with_check(asked, Turn.CHOSEN)

    def passed_by_dice(self, state: State, name: str) -> State:
        """Passes the turn to the owner of the dice. If they lack the check's skill, the default check is set."""
        return self._lent(state, name, ask_for(self._rulebook, self._default, name)).with_player(name)

    def after_revising(self, state: State, change: commands.Change) -> State:
        """Applies a correction of the last roll's check or player to the coming rolls too."""
        match change:
            # Advantage that was remembered late is for that roll alone, and so is a check that the dice chose.
            case commands.SetCheck(text) if state.roll and state.roll.outcome and not state.roll.inferred_from:
                return state.asking(ask_for(self._rulebook, text, state.player)).noted()
            case commands.SetPlayer(name):
                return replace(self._lent(state, name), player=name).noted()
        return state

    def reread(self, state: State) -> State:
        """Parses the check again after an edit to the names. If its name was removed, the plain check stays."""
        if not state.named:
            return state
        asked = skills.reread(self._rulebook, state.named, state.player)
        return state.asking(asked if asked and asked.preset else Asked(state.check))

    def _passed(self, state: State, name: str) -> State:
        """Passes the turn, and brings back that player's last check, unless a check has just been set or begun."""
        rulebook = self._rulebook
        if name == state.player:
            return state.with_player(name)
        if state.open_roll and state.open_roll.before_advantage:
            raise Refused("This roll is waiting for its second d20. Throw it, or cancel.")
        if state.open_roll and state.is_under_way:
            state = self._lent(state, name).showing(given_to(rulebook, state.open_roll, name))
            return state.with_player(name).noted()
        is_own = rulebook.is_own(state.preset, state.player)
        if state.turn is Turn.CALLED and not is_own:
            return replace(state.with_player(name), turn=Turn.CHOSEN if name else Turn.CALLED)
        if state.turn not in (Turn.ROLLED, Turn.NAMED):
            state = state.noted()
        asked = state.asked if is_auto(state.check) else skills.returning(rulebook, state, name, self._default)
        return state.with_check(asked, Turn.NAMED if name else Turn.ROLLED).with_player(name)

    def _lent(self, state: State, name: str, otherwise: Asked | None = None) -> State:
        """Returns the state with the check parsed again for this player, so that a skill in it is theirs."""
        rulebook = self._rulebook
        if name == state.player or not any(rulebook.is_own(state.preset, each) for each in (state.player, name)):
            return state
        asked = asked_of(rulebook, state.named, state.player, name) or otherwise
        return state.asking(asked or skills.returning(rulebook, state, name, self._default))


def tidy_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if len(name) > MAX_NAME:
        raise Refused(f"A name has at most {MAX_NAME} characters.")
    if plain(name) != name:
        raise Refused("A name cannot hold control characters.")
    return name
