"""Sets up the difficulty dice and each player's dice from a throw of each, with no phone and no typing."""

from engine.dice_key import DiceKey, ThrownDie
from engine.text import tidy
from firmware.records.log.records import name_key
from firmware.table.activity import Activity
from firmware.table.commands import Act, Refused
from firmware.table.context import Context
from firmware.table.reading import as_read
from firmware.table.roll import as_thrown
from firmware.table.state import MAX_PLAYERS
from firmware.table.view import Choice, Panel
from vision.tracking import Throw

Holder = str | None
"""A player, or None for the difficulty."""


class DiceSetup(Activity):
    """It asks for the difficulty dice, for each known player's, and then for new players'. Done saves them."""

    wanted = None

    def __init__(self, context: Context, players: tuple[str, ...]) -> None:
        self._context, settings = context, context.names.settings
        owners = {name_key(name): dice for name, dice in settings.owners.items()}
        self._dice: dict[Holder, tuple[str, ...]] = {None: settings.table.difficulty_dice}
        self._dice |= {name: owners.get(name_key(name), ()) for name in players}
        self._step = 0
        self._thrown: dict[Holder, list[ThrownDie]] = {}
        self._warning = ""

    def panel(self) -> Panel:
        holders = list(self._dice)
        if is_new := self._step >= len(holders):
            ask = "Throw the next player's dice." if len(holders) > 1 else "Throw a player's dice."
        else:
            ask = f"Throw {holders[self._step]}'s dice." if self._step else "Throw the difficulty dice."
        so_far = " · ".join(_words(holder, dice) for holder, dice in self._dice.items() if dice)
        has_some = not is_new and self._dice[holders[self._step]]
        buttons = (
            Choice() if is_new else Choice("Keep" if has_some else "Skip", Act("skip")),
            Choice("None", Act("none")) if has_some else Choice("Back", Act("back")) if self._step else Choice(),
            Choice("Done", Act("done")),
        )
        lines = (ask, so_far or "One die of each colour is enough.")
        return Panel(
            "set-up-dice", "Set up dice", lines, (self._warning,) * bool(self._warning), buttons=buttons, photo=True
        )

    def on_throw(self, throw: Throw) -> None:
        # A die's colour is plain even where its face is not, but a doubtful die beside sure ones may be no die.
        seen = [die for die in throw.dice if die.sure] or throw.dice
        dice = [as_thrown(as_read(die, throw.image, self._context.gallery)) for die in seen]
        holders, settled = list(self._dice), list(self._dice)[: self._step]
        key = DiceKey(self._dice[None] if settled else (), {name: self._dice[name] for name in settled if name})
        if not (entries := key.entries_for(dice, "" if self._step else None)):
            return
        if clash := [each for each in settled if set(map(tidy, self._dice[each])) & set(map(tidy, entries))]:
            self._warning = f"Those look like {_whose(clash[0])}. Throw dice of another colour."
            return
        holder = holders[self._step] if self._step < len(holders) else entries[0].capitalize()
        if holder not in holders and len(holders) > MAX_PLAYERS:
            self._warning = f"A table has at most {MAX_PLAYERS} players."
            return
        for other, own in self._dice.items():
            self._dice[other] = tuple(each for each in own if tidy(each) not in map(tidy, entries))
        self._dice[holder], self._thrown[holder] = tuple(entries), dice
        self._step, self._warning = list(self._dice).index(holder) + 1, self._unclear()

    def act(self, action: str, value: object) -> None:
        holders, self._warning = list(self._dice), ""
        if action == "done":
            self._save()
        elif action == "back":
            self._step = max(0, self._step - 1)
        elif action in ("skip", "none") and self._step < len(holders):
            if action == "none":
                self._dice[holders[self._step]] = ()
            self._step += 1
        else:
            raise Refused(f"There is no step called {action}.")

    @property
    def _owners(self) -> dict[str, tuple[str, ...]]:
        return {name: dice for name, dice in self._dice.items() if name and dice}

    def _unclear(self) -> str:
        """Names a player whose dice, as they were just seen, could have been difficulty dice."""
        key = DiceKey(self._dice[None], self._owners)
        for holder, dice in self._thrown.items():
            if holder and self._dice[holder] and any(key.is_difficulty(die) is not False for die in dice):
                return f"{_whose(holder)} look much like the difficulty dice, so the tower will often ask."
        return ""

    def _save(self) -> None:
        names = self._context.names
        names.save_dice(names.settings.with_dice(self._dice[None], self._owners))
        self.done, self.parting = True, "The dice are set up." if any(self._dice.values()) else ""


def _whose(holder: Holder) -> str:
    return "the difficulty dice" if holder is None else f"{holder}'s dice"


def _words(holder: Holder, dice: tuple[str, ...]) -> str:
    """A player who is named for their colour needs it said only once."""
    listed = ", ".join(dice)
    return holder if holder and tidy(holder) == tidy(listed) else f"{holder or 'Difficulty'}: {listed}"
