"""Convention mode's state: idle, a visitor's challenge, or a check that the host has set."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from engine.kinds import Kind
from engine.two_dice import KINDS, Side, TwoDice
from firmware.records.log.numbering import Renumbering
from firmware.settings.presets import Asked, ask_for
from firmware.table.challenge import Challenge, Round, leaves_dice_open, skill_die
from firmware.table.commands import Refused
from firmware.table.context import Context
from firmware.table.day_figures import DayFigures
from firmware.table.events import Event, Result, Withdrawn
from firmware.table.game import Game
from firmware.table.leaderboard import Leaderboard, label
from firmware.table.tours import tours_of

VERSION = 1
"""Of the saved challenge."""
LESSON_SECONDS = 4
LAST_ROLL_SECONDS = 3
"""How long a challenge's last result is on show before the scores."""


class Convention:
    def __init__(self, context: Context, game: Game) -> None:
        self.context, self._game = context, game
        self.tours = tours_of(context.settings)
        self.lessons = [(system, lesson) for system, tour in self.tours.items() for lesson in tour.lessons]
        self.today, self.board = DayFigures(context), Leaderboard(context)
        self.lesson = 0
        self.shows_scores = False
        self.starts = 0
        """Rises with each new visitor."""
        self._touched = context.clock.monotonic()
        self._next_name = ""
        """A name that was given before there was any score to give it to."""
        # A demo neither takes up a real challenge nor disturbs it.
        self._key = "" if context.simulated else "challenge"
        self._saved: dict[str, Any] | None = None
        self.challenge = self._recall()
        """None while idle, and while someone has set a check of their own."""
        self.coming: Round | None = None
        """What the next roll is thrown for."""
        self.idle = not (self.challenge or game.state.open_roll or context.check)
        context.log.keep_informed(self)
        self._move_on()

    def start(self, system: str | None, title: str = "") -> None:
        """None returns to the attract screen. With no `title`, a tour's scenes take turns."""
        challenge = None if system is None else self._new_challenge(system, title)
        if challenge and self.challenge and not self.challenge.rounds:  # The same visitor has changed their mind.
            challenge.id, challenge.name = self.challenge.id, self.challenge.name
        self.challenge, self.idle, self.lesson, self._next_name = challenge, system is None, 0, ""
        self.starts += 1
        state = replace(self._game.state.afresh(), player="")
        if asked := self.context.check:
            state = state.with_check(ask_for(self.context.rulebook, asked))
        self._game.start_afresh(state)
        self.touch()
        self._move_on()

    def _new_challenge(self, system: str, title: str) -> Challenge:
        if system not in self.tours:
            raise Refused(f"There is a tour of {' and of '.join(self.tours)}, but none of that.")
        if not (scenes := [each for each in self.tours[system].scenes if title in ("", each.title)]):
            raise Refused("There is no such scene.")
        scene, size = scenes[self.board.played(system) % len(scenes)], self.context.settings.house.effect_modifier
        return Challenge(self.context.rulebook, system, scene, self.board.next_visitor, size, name=self._next_name)

    def leave_tour(self) -> None:
        self.idle, self.challenge = False, None

    def expect(self, kinds: Sequence[Kind | None], difficulty: int | None = None) -> None:
        """A visitor who just throws needs no button: the dice pick the tour.

        `difficulty` is the place of that die, where it is known. A typed face that does not say its kind is None.
        """
        challenge = self.challenge
        if self.idle and self.context.check:
            self.leave_tour()
        elif self.idle or (challenge and (self._is_undecided(challenge) or not self.coming)):
            self.start(self._tour_for(kinds))
            if self.challenge:
                self.challenge.is_chosen = False
        if None not in kinds:
            self._fit_check_to(list(filter(None, kinds)), difficulty)

    def _is_undecided(self, challenge: Challenge) -> bool:
        """The tour was only a guess from dice of which none has counted."""
        return not (challenge.is_chosen or challenge.played or self._game.state.is_under_way)

    def _tour_for(self, kinds: Sequence[Kind | None]) -> str:
        """A pair is for two dice. So is anything else with no d12 that has a die which that system uses."""
        usable = [kind for kind in kinds if kind in KINDS]
        is_two_dice = len(kinds) == len(usable) == 2 or (bool(usable) and Kind.D12 not in usable)
        system = "two-dice" if is_two_dice else "d11"
        return system if system in self.tours else next(iter(self.tours))

    def _fit_check_to(self, kinds: Sequence[Kind], difficulty: int | None) -> None:
        """Where the visitor picks the difficulty die, any two dice play, together or in turn."""
        check, state = self.coming and self.coming.check, self._game.state
        if not (self.challenge and isinstance(check, TwoDice) and leaves_dice_open(check) and set(kinds) <= {*KINDS}):
            return
        if len(kinds) == 2:
            skill = skill_die(kinds, check.skill.kind) if difficulty is None else kinds[1 - difficulty]
            asked = Asked(replace(check, skill=Side(skill)))
        elif len(kinds) == 1 and kinds[0] is not check.skill.kind and self._is_undecided(self.challenge):
            asked = Asked(replace(check, skill=Side(None)))
        else:
            return
        self._game.state = state.with_check(asked) if state.open_roll else state.asking(asked)

    def touch(self) -> None:
        """Someone has done something, so the booth is not left alone."""
        self._touched = self.context.clock.monotonic()

    def tick(self) -> bool:
        """Returns whether the view has changed."""
        waited = self.context.clock.monotonic() - self._touched
        if not self.idle and waited >= self.context.settings.convention.idle_seconds:
            self.start(None)
        elif self.idle and (lesson := int(waited / LESSON_SECONDS) % len(self.lessons)) != self.lesson:
            self.lesson = lesson
        elif waited >= LAST_ROLL_SECONDS and self.challenge and not (self.shows_scores or self.coming):
            self.shows_scores = True
        else:
            return False
        return True

    def name_score(self, score: str, name: str) -> None:
        if self.challenge and self.challenge.id == score:
            self.challenge.name = name
        elif not self.board.rename(score, name):
            raise Refused("That score has gone: its visitor left before the end, or the day is over.")

    def name_latest(self, name: str) -> str:
        """Name the visitor who is playing, or else the last, or else the first to come. Returns what was done."""
        if challenge := self.challenge:
            score, was = challenge.id, label(challenge.name, challenge.visitor)
        elif scores := self.board.scores:
            score, was = scores[0].id, scores[0].name
        else:
            self._next_name = name
            return f"The next visitor is {name or 'not named'}."
        self.name_score(score, name)
        return f"{was} is now {name or 'not named'}."

    def score_of(self, roll: int, uid: str) -> str | None:
        """The id of the score that this roll counts towards."""
        if not ((found := self.context.log.find(roll)) and uid in ("", found.uid)):
            return None
        if self.challenge and any(record.id == roll for record, _ in self.challenge.played):
            return self.challenge.id
        return self.board.score_of(roll)

    def settle(self, events: Sequence[Event]) -> None:
        """Count what has just happened, move the challenge on, and store it with the roll."""
        challenge = self.challenge
        for event in events:
            if isinstance(event, Result) and not event.record.replaces and challenge and self.coming:
                challenge.rounds[event.record.id] = self.coming
            if isinstance(event, Result | Withdrawn):
                self.today.count(event.record, 1 if isinstance(event, Result) else -1)
                self.board.follow(event.record, stands=isinstance(event, Result))
        self._move_on()
        if challenge and self.coming:
            self.board.remove(challenge.id)
        elif challenge:
            self.board.enter(challenge)
        saved = {"version": VERSION, "challenge": challenge and challenge.to_json()}
        if self._key and saved != self._saved:
            self._saved = saved
            self.context.log.remember(self._key, saved)

    def _move_on(self) -> None:
        was, state = self.coming, self._game.state
        if self.challenge:
            self.challenge.follow(self._game.ledger.recent)
            for reminder in state.all_reminders:  # The scene gives each effect itself.
                state = state.dismissed(reminder.id)
        self.coming = self.challenge.coming if self.challenge else None
        self.shows_scores &= bool(self.challenge and not self.coming)
        if self.coming:
            # An ask about dice that did not count must not hold the visitor to the check from before a pick.
            is_stale = state.open_roll and not state.is_under_way and self.coming != was
            asked = Asked(self.coming.check)
            state = state.with_check(asked) if is_stale else state.asking(asked)
        self._game.state = state

    def _recall(self) -> Challenge | None:
        """The challenge that was going on, unless the settings no longer have its scene."""
        with suppress(KeyError, TypeError, ValueError):
            stored = self.context.log.recall(self._key)
            saved, size = stored["challenge"], self.context.settings.house.effect_modifier
            for scene in self.tours[saved["system"]].scenes:
                if (stored["version"], saved["scene"], saved["steps"]) == (VERSION, scene.title, len(scene.steps)):
                    challenge = Challenge.from_json(saved, self.context.rulebook, scene, size)
                    challenge.follow(self._game.ledger.recent)
                    # A finished one has its place on the board already, which may be yesterday's.
                    return challenge if challenge.coming else None
        return None

    def renumber(self, renumbering: Renumbering) -> None:
        if self.challenge:
            self.challenge.renumber(renumbering)
            self.coming = self.challenge.coming

    def recount(self) -> None:
        """Another log has been restored, in which the challenge's rolls are not."""
        self.today, self.board, self._saved = DayFigures(self.context), Leaderboard(self.context), None
        if self.challenge:
            self.start(None)
