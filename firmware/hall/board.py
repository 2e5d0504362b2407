"""What the board makes of the broker's messages. It has no thread, and is given the time."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any

from firmware.board.clock import Clock
from firmware.hall.day import Day
from firmware.hall.log import HallLog, Stored
from firmware.remote.mqtt import messages
from firmware.remote.mqtt.identity import usual_name
from firmware.remote.mqtt.messages import Health, LogEntry, ReplayMessage, Resend, Rolled
from firmware.web.limits import Rate

MAX_TOWERS = 1000
MESSAGES_PER_SECOND = 20
"""From one tower. Rolls that are turned away for it are asked for again."""
SILENT_SECONDS = 3.5 * messages.HEARTBEAT_SECONDS
ASK_SECONDS = 2
SHOWN_DICE = 12
_SHOWN = {"id", "player", "check", "headline", "number", "caption", "tone", "chain", "simulated"}
_MODELS: dict[str, type[Rolled | Health | ReplayMessage]] = {"rolls": Rolled, "status": Health, "replay": ReplayMessage}
_TOPIC = re.compile(rf"({messages.TOWER_ID})/(rolls|status|replay)")


@dataclass
class _Tower:
    name: str
    have: int = 0
    """Every message up to this one is in the log."""
    unchecked: int = 0
    """What `have` was when the tower started again. That message is asked for, to see that it is still the same."""
    run: str | None = None
    newest: int = 0
    online: bool = False
    faults: list[str] = field(default_factory=list)
    heard: float | None = None
    asked: float | None = None
    last: Stored | None = None


class Board:
    def __init__(self, log: HallLog, clock: Clock, ask: Callable[[str, bytes], object]) -> None:
        self._log, self._clock, self._ask = log, clock, ask
        self._rate = Rate(MESSAGES_PER_SECOND, clock.monotonic)
        self._towers: dict[str, _Tower] = {}
        self._cards: dict[str, dict[str, Any]] = {}
        self._touched: set[str] = set()
        self.reload()

    def reload(self) -> None:
        """Rebuilds the board from its log. This is done at the start, and after a write has failed."""
        was, self._towers = self._towers, {}
        for key, name, have in self._log.towers():
            tower = self._towers[key] = was.get(key) or _Tower(name)
            tower.have, tower.last = have, self._log.last_of(key)
            tower.unchecked, tower.run = 0, None
        self._touched = set(self._towers)
        self._start_day()

    def hear(self, topic: str, payload: bytes, retained: bool = False) -> None:
        """The topic is TOWER/KIND. A message that cannot be used changes nothing."""
        if not (parts := _TOPIC.fullmatch(topic)) or not payload:
            return
        key, kind = parts.groups()
        if not self._rate.allows(key):
            return
        try:
            if len(payload) > messages.MAX_BYTES:
                raise ValueError
            message = _MODELS[kind].model_validate_json(payload)
        except ValueError:
            return
        match message:
            case Health() if self._admit(key, message.name):
                self._take_status(key, message, retained)
            case Rolled() if tower := self._admit(key, message.name):
                tower.newest = max(tower.newest, message.sequence)
                if not retained:
                    tower.online, tower.heard = True, self._clock.monotonic()
                    _take_run(tower, message.run)
                self._merge(key, [message], message.sent, message.previous, message.sequence)
            case ReplayMessage() if (tower := self._towers.get(key)) and tower.asked is not None:
                if message.after <= tower.have < message.through:
                    tower.asked = None
                self._merge(key, message.entries, message.sent, message.after, message.through)

    def settle(self) -> dict[str, dict[str, Any]]:
        """Store what has been heard, and ask for what was missed. Gives every tower's card, by id."""
        now = self._clock.monotonic()
        if date.fromtimestamp(self._clock.wall()) != self._date:
            self._start_day()
        for key in self._touched:
            self._log.put_tower(key, (tower := self._towers[key]).name, max(tower.have, tower.unchecked))
        self._log.commit()
        cards = {}
        for key, tower in self._towers.items():
            health = self._health(tower, now)
            is_due = tower.asked is None or now - tower.asked >= ASK_SECONDS
            if tower.newest <= tower.have:
                tower.asked = None
            elif is_due and health in ("ok", "fault"):
                tower.asked = now
                self._ask(f"{key}/resend", Resend(after=tower.have).encoded())
            card = self._cards.get(key)
            if not card or key in self._touched or card["health"] != health:
                fresh = _card(tower, health)
                card = card if card == fresh else fresh  # the same object tells a page that nothing has changed
            cards[key] = card
        self._touched.clear()
        self._cards = cards
        return cards

    def figures(self) -> dict[str, Any]:
        """Simulated rolls count only until the day has a real one."""
        simulated = bool(self._days[True].rolls and not self._days[False].rolls)
        return self._days[simulated].to_json() | {"simulated": simulated}

    def _admit(self, key: str, name: str) -> _Tower | None:
        if key not in self._towers and len(self._towers) >= MAX_TOWERS:
            # One that has never rolled makes room.
            if not (idle := next((each for each, tower in self._towers.items() if not tower.last), None)):
                return None
            del self._towers[idle]
            self._touched.discard(idle)
            self._log.forget_tower(idle)
        tower = self._towers.setdefault(key, _Tower(name))
        tower.name = name or usual_name(key)
        self._touched.add(key)
        return tower

    def _take_status(self, key: str, health: Health, retained: bool) -> None:
        tower = self._towers[key]
        tower.online, tower.faults, tower.heard = health.online, health.faults, self._clock.monotonic()
        if health.online:  # A retained status counts too, or the rolls that follow it would be taken on trust.
            _take_run(tower, health.run)
        if health.online and not retained:  # the tower's own word, which overrules anything heard before
            tower.newest = health.sequence
            if max(tower.have, tower.unchecked) > health.sequence:
                self._start_over(key)
        else:
            tower.newest = max(tower.newest, health.sequence)
            tower.run = tower.run if health.online else None

    def _merge(self, key: str, entries: Sequence[LogEntry], sent: float, after: int, through: int) -> None:
        tower = self._towers[key]
        # News under a sequence that has been heard means that an older copy of the tower's data was put back.
        has_gone_back = any(each <= max(tower.have, tower.unchecked) for each in self._store(key, entries, sent))
        if after < tower.unchecked <= through:
            has_gone_back |= all(entry.sequence != tower.unchecked for entry in entries)
            tower.unchecked = 0
        if has_gone_back:
            self._start_over(key)
            self._store(key, entries, sent)
        if after <= tower.have:
            tower.have = max(tower.have, through)

    def _store(self, key: str, entries: Sequence[LogEntry], sent: float) -> list[int]:
        """Stores a tower's entries, and returns the sequence numbers of those that were new."""
        now, news, changed = self._clock.wall(), [], {key}
        for entry in entries:
            # A Pi's clock is often wrong, but it knows how long ago a roll was.
            age = max(0, sent - entry.roll.time) if entry.age is None else entry.age
            if merged := self._log.merge(key, entry, max(0, now - age)):
                news.append(entry.sequence)
                changed.add(merged[0].tower)
                if merged[1]:
                    self._count(*merged)
        for each in changed & self._towers.keys():
            self._towers[each].last = self._log.last_of(each)
            self._touched.add(each)
        return news

    def _start_over(self, key: str) -> None:
        """Ask the tower for everything. What the log has already is known by its uid, and counts once."""
        tower = self._towers[key]
        tower.have, tower.unchecked, tower.asked = 0, 0, None
        self._log.forget_order(key)

    def _count(self, stored: Stored, step: int) -> None:
        if stored.time >= self._midnight:
            self._days[stored.roll.simulated].count(stored, step)

    def _start_day(self) -> None:
        self._date = date.fromtimestamp(self._clock.wall())
        self._midnight = datetime.combine(self._date, time()).timestamp()
        self._days = {False: Day(), True: Day()}
        for stored in self._log.since(self._midnight):
            self._count(stored, 1)

    def _health(self, tower: _Tower, now: float) -> str:
        if not tower.online or tower.heard is None:
            return "offline"
        return "silent" if now - tower.heard > SILENT_SECONDS else "fault" if tower.faults else "ok"


def _take_run(tower: _Tower, run: str | None) -> None:
    """Notices that a tower has restarted. Older towers send no `run`, so being offline counts as a restart."""
    if tower.run != (run or ""):
        tower.run = run or ""
        if tower.have and not tower.unchecked:
            tower.unchecked, tower.have = tower.have, tower.have - 1


def _card(tower: _Tower, health: str) -> dict[str, Any]:
    card: dict[str, Any] = {"name": tower.name, "health": health, "faults": tower.faults, "roll": None}
    if last := tower.last:
        shown = last.roll.model_dump(mode="json", include=_SHOWN) | {"time": last.time}
        dice = [{"kind": die.kind, "face": die.face, "kept": die.kept} for die in last.roll.dice[:SHOWN_DICE]]
        typed = any(die.typed for die in last.roll.dice)
        card["roll"] = shown | {"dice": dice, "more": len(last.roll.dice) - len(dice), "typed": typed}
    return card
