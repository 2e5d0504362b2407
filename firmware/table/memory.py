"""The state of play as JSON, so that a chain of 12s, the check and the reminders survive a restart."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from sqlite3 import DatabaseError
from typing import Any, NamedTuple

from engine.auto import LAPSE_SECONDS
from engine.kinds import Colour, Kind
from engine.sorting import Objection
from engine.spelling import clarify
from firmware.records.log.reader import Filter
from firmware.records.log.records import RollRecord
from firmware.records.log.schema import LogError, die_from, die_row
from firmware.settings import Settings
from firmware.settings.presets import Asked, ask_for
from firmware.table.context import Context
from firmware.table.curtain import Curtain
from firmware.table.game import Game
from firmware.table.ledger import KEPT_RECENT
from firmware.table.roll import Reminder, Roll
from firmware.table.state import State, Turn

VERSION = 3
"""Each version only adds keys and items, so an earlier one is read as having none of them."""
_SEARCHED_IDS = 20_000


class SavedSecret(NamedTuple):
    owner: str
    state: State
    one_roll: bool


class Memory:
    def __init__(self, context: Context, curtain: Curtain) -> None:
        self._context, self._curtain = context, curtain
        self._saved: object = None
        # A demo, even a kept one, neither takes up real play nor disturbs it.
        self._key = "" if context.simulated else "play"

    def recall(self) -> tuple[Game, SavedSecret | None]:
        """The open game as it was left, and any secret roll that was going on. The curtain is drawn as it was."""
        settings, asked = self._context.settings, self._context.check
        saved = self._context.log.recall(self._key) or {}
        state = _unpack(saved.get("open"), settings)
        # A booth sets that check itself, between visitors.
        if settings.convention.enabled and state.open_roll:
            asked = None
        if asked is not None and (wanted := ask_for(settings.rulebook, asked)) != state.asked:
            state = state.with_check(wanted)
        secret = None
        if owner := saved.get("secret_of"):
            secret = SavedSecret(owner, _unpack(saved.get("secret"), settings), bool(saved.get("one_roll")))
        self._curtain.restore(saved)
        game = Game(self._context, state)
        game.reread_names()
        with suppress(KeyError, TypeError, ValueError):
            game.last_die_at -= self._seconds_since(*saved["last_die"])
        game.ledger.recent = self._recent()
        with suppress(LogError, TypeError, ValueError):
            for serial, roll, *uid in saved.get("reminding", ()):
                if (record := self._context.log.find(roll)) and uid in ([], [record.uid]):
                    game.ledger.records[serial] = record
        if saved.get("version", 1) == 1:
            for name in sorted({state.player, *(each.player for each in game.ledger.recent)} - {"", *game.players}):
                game.state = game.state.seated(name)
        return game, secret

    def remember(self, game: Game, secret: SavedSecret | None) -> None:
        tray, settings = self._curtain.saved, self._context.settings
        records = game.ledger.records
        serials = (each.roll for each in game.state.all_reminders if each.roll in records)
        reminding = [(serial, records[serial].id, records[serial].uid) for serial in serials]
        now = (game.state, secret, tray, reminding)
        if self._key and now != self._saved:
            self._saved = now
            saved = {"version": VERSION, "open": _pack(game.state, settings), "reminding": reminding}
            clock = self._context.clock
            saved["last_die"] = (self._context.calendar.now() - (clock.monotonic() - game.last_die_at), clock.boot())
            saved |= tray
            if secret:
                saved |= {"secret_of": secret.owner, "secret": _pack(secret.state, settings, secret.one_roll)}
                saved["one_roll"] = secret.one_roll
            self._context.log.remember(self._key, saved)

    def reload(self, game: Game, move: Callable[[], None]) -> None:
        self._context.log.swap(move)
        game.start_afresh(replace(game.state, roll=game.state.open_roll))
        game.ledger.records, game.ledger.latest, game.ledger.recent = {}, None, self._recent()
        self._context.calendar.reload()
        self._saved = None

    def _seconds_since(self, time: float, boot: str) -> float:
        """Returns how long a saved roll has waited, up to the time at which it is overdue.

        A Pi's clock can stop or jump, so if the wait is unknown, the roll is taken to be overdue.
        """
        clock = self._context.clock
        is_known = clock.is_set() or clock.boot() == boot
        return min(abs(self._context.calendar.now() - time), LAPSE_SECONDS) if is_known else LAPSE_SECONDS

    def _recent(self) -> list[RollRecord]:
        with suppress(LogError), self._context.log.reader() as log:
            # Bounded, so that a log of nothing but demo rolls is not searched to its start.
            (newest,) = log.database.execute("SELECT coalesce(max(id), 0) FROM rolls").fetchone()
            which = Filter(after=newest - _SEARCHED_IDS, standing=True, simulated=False)
            return list(log.as_played(which, KEPT_RECENT))[::-1] if self._key else []
        return []


def _pack(state: State, settings: Settings, keeps_unthrown: bool = False) -> dict[str, Any]:
    """Returns the state as JSON.

    A roll with no dice yet is left out, unless it is secret: its throw would be public.
    """
    roll = state.open_roll
    return {
        "first_check": settings.table.check,
        "check": state.check.text,
        "preset": state.preset,
        "named": state.named,
        "turn": state.turn,
        "lately": state.recent_checks,
        "set_by_hand": state.set_by_hand,
        "player": state.player,
        "players": state.players,
        "counter": state.counter,
        "reminders": [vars(each) for each in state.all_reminders],
        "roll": _pack_roll(roll) if roll and (roll.faces or roll.unsure or keeps_unthrown) else None,
    }


def _unpack(saved: Any, settings: Settings) -> State:
    """Rebuilds a state from JSON. Whatever cannot be understood keeps its default, so that the tower still starts."""
    first = ask_for(settings.rulebook, settings.table.check)
    state = State(first.check, settings.house.effect_modifier).asking(first)
    try:
        reminders = tuple(map(Reminder.from_json, saved["reminders"]))
        state = replace(state, player=saved["player"], reminders=reminders, counter=saved["counter"])
        state = replace(state, players=tuple(saved.get("players", ())), set_by_hand=bool(saved.get("set_by_hand")))
        recent = ((str(who), str(text)) for who, text in saved.get("lately", ()))
        state = replace(
            state, recent_checks=tuple((who, clarify(text, settings.rulebook, who)) for who, text in recent)
        )
        if saved["roll"] or clarify(saved["first_check"], settings.rulebook) == settings.table.check:
            check, preset = settings.rulebook.parse_plain(saved["check"]), saved.get("preset", "")
            state = state.asking(
                Asked(check, preset, clarify(saved.get("named", preset), settings.rulebook, state.player))
            )
            state = replace(state, turn=Turn(saved.get("turn", Turn.ROLLED)))
        if saved["roll"]:
            state = replace(state, roll=_unpack_roll(saved["roll"], settings)).with_player(state.player)
    except (KeyError, TypeError, ValueError, DatabaseError):
        pass
    return state


def _pack_roll(roll: Roll) -> dict[str, Any]:
    return {
        "serial": roll.serial,
        "check": roll.asked.text,
        "preset": roll.preset,
        "named": roll.named,
        "could_be": [sorted(die.could_be) for die in roll.dice],
        "objections": roll.objections,
        "inferred_from": roll.inferred_from and roll.inferred_from.text,
        "called": roll.called,
        "kinds": [slot.kind for slot in roll.slots.values()],
        "dice": [[die_row(die), die.picture and b64encode(die.picture).decode()] for die in roll.dice],
        "fresh": roll.fresh,
        "in_turn": roll.in_turn,
        "before_advantage": roll.before_advantage and roll.before_advantage.text,
    }


def _unpack_roll(saved: dict[str, Any], settings: Settings) -> Roll:
    check = settings.rulebook.parse_plain(saved["check"]).for_dice([Kind(kind) for kind in saved["kinds"]])
    dice = [die_from(row, picture and b64decode(picture)) for row, picture in saved["dice"]]
    # Earlier versions have the colours of the last throw alone.
    for place, colours in zip(reversed(range(len(dice))), reversed(saved.get("could_be", ())), strict=False):
        dice[place] = replace(dice[place], could_be=frozenset(map(Colour, colours)))
    objections = {Objection(why): kind and Kind(kind) for why, kind in saved.get("objections", {}).items()}
    roll = Roll(saved["serial"], check, dice=tuple(dice), fresh=saved["fresh"], objections=objections)
    roll = replace(roll, in_turn=saved["in_turn"], called=saved.get("called", ""))
    if text := saved.get("inferred_from"):
        roll = replace(roll, inferred_from=settings.rulebook.parse_plain(text))
    if text := saved.get("before_advantage"):
        roll = replace(roll, before_advantage=settings.rulebook.parse_plain(text))
    return replace(roll, preset=saved.get("preset", ""), named=saved.get("named", ""))
