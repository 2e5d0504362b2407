"""From check text to a check, under one table's house rules, presets and characters."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from engine.check import MAX_DICE, Check, HouseRules
from engine.compound import Labelled, Several
from engine.d11 import TARGETS
from engine.kinds import COLOUR_NAMES, Kind
from engine.names import MAX_EXPANDED, MAX_NAME, REPEAT, LabelledText, bare, expand, find, split
from engine.reported import Reported
from engine.suggestions import add_hints
from engine.text import MAX_CHARACTERS, VERSUS, Ambiguous, CheckError, TextError, Words, tidy

SYSTEMS = (
    "engine.two_dice:TwoDice",
    "engine.d11:D11",
    "engine.free:Free",
    "engine.everyday.notation:Notation",
    "engine.everyday.games:Attack",
    "engine.everyday.games:Pathfinder",
    "engine.everyday.games:Blades",
    "engine.everyday.games:Apocalypse",
    "engine.everyday.games:Cthulhu",
    "engine.everyday.games:Savage",
    "engine.auto:Auto",
)
"""Each is offered the text in this order. One line here adds a rule system."""

Texts = tuple[tuple[str, str], ...]
"""Names, each with what it stands for."""

_MODIFIED = re.compile(r"(.+?) ?([+-]) ?([0-9]{1,3})")
_CORE_WORDS = {
    *("d11", "challenging", "tough", "free", "d", "d%", "k", "kh", "kl", "dl", "dh", "+", "-", "!", ".", "%"),
    *("easy", "typical", "tricky", "complicated", "spectacular", "poor", "average", "proficient", "adept", "virtuoso"),
    *VERSUS,
    *COLOUR_NAMES,
    *Kind,
}
"""No stored name displaces these. It does displace any other word, so new notation never changes an old preset."""


def systems() -> list[type[Check]]:
    return [getattr(import_module(module), name) for module, name in (line.split(":") for line in SYSTEMS)]


class _Character(NamedTuple):
    names: dict[str, list[LabelledText]]
    """The rolls that each of a player's names stands for."""
    ways: dict[str, dict[str, str]]
    """For each name, what `Rulebook.ways_to_roll` returns."""
    mistakes: dict[str, str]
    """Why each name that was left out is wrong."""


class Rulebook:
    def __init__(
        self,
        house: HouseRules | None = None,
        presets: Mapping[str, str] | None = None,
        characters: Mapping[str, Mapping[str, str]] | None = None,
        stored: bool = False,
    ) -> None:
        """With `stored`, ambiguous text is not refused, but read as it was before that: see `engine.spelling`."""
        self.house = house or HouseRules()
        self._stored = stored
        self.systems = systems()
        self.presets: dict[str, Check] = {}
        self._preset_texts: Texts = ()
        self._preset_parts: dict[str, list[LabelledText]] = {}
        self._characters: dict[str, _Character] = {}
        for name, text in (presets or {}).items():
            self.add_preset(name, text)
        for player, names in (characters or {}).items():
            if mistakes := self.add_character(player, names):
                raise CheckError("\n".join(f"{player}'s {name} is wrong. {why}" for name, why in mistakes.items()))

    def parse(self, text: str, player: str = "") -> Check:
        """Check text as people type it, with the table's presets and the player's own names. Raises `CheckError`."""
        if len(text) > MAX_CHARACTERS:
            raise CheckError(f"A check has at most {MAX_CHARACTERS} characters, and this has {len(text)}.")
        return self._parse_or_suggest(text, self._own(player))

    def try_parse(self, text: str, player: str = "") -> Check | None:
        """None for text that is no check. That is far quicker than `parse`, which looks for hints."""
        with suppress(CheckError):
            return self._parse(text, self._own(player))
        return None

    def parse_plain(self, text: str) -> Check:
        """Text with no names in it, such as a check's own `text`. It means the same whatever has changed since."""
        if len(text) > 3 * MAX_EXPANDED:
            raise CheckError("That check is too long.")
        return self._build(self._split(text, {}), stored=True)

    def reading(self, stored: bool) -> "Rulebook":
        """The same names, for stored text or for text that is typed now."""
        other = copy(self)
        other._stored = stored
        return other

    def add_preset(self, name: str, text: str) -> None:
        """Its text may use the presets added before it."""
        name = _tidy_name(name)
        if name in self.presets or (_is_core(name) and self._was_always_a_check(name)):
            raise CheckError(f'"{name}" is already a check or a preset: choose another name.')
        self.presets[name] = check = self.parse(text)
        self._preset_texts += ((name, text),)
        if not _is_core(name):
            self._preset_parts[name] = self._split(check.text, {})

    def add_character(self, player: str, names: Mapping[str, str]) -> dict[str, str]:
        """Gives what is wrong with each name that it leaves out. The names may use each other, in any order."""
        self._characters[tidy(player)] = character = _character(self._preset_texts, tuple(names.items()), self._stored)
        return dict(character.mistakes)

    def _read_character(self, names: Mapping[str, str]) -> _Character:
        own: dict[str, list[LabelledText]] = {}
        mistakes, tidied = {}, {}
        for name, text in names.items():
            try:
                if _is_core(key := _tidy_name(name)) or key in own:
                    raise CheckError(
                        f'"{key}" is {"taken" if key in own else "a word of the rules"}: choose another name.'
                    )
                if not tidy(text) or len(text) > MAX_CHARACTERS:
                    raise CheckError(f"Its text has 1 to {MAX_CHARACTERS} characters.")
                own[key], tidied[name] = [], key
            except CheckError as error:
                mistakes[name] = str(error)
        own.update({key: self._split(names[name], own) for name, key in tidied.items()})
        while True:  # Leaving a name out may break the names that use it.
            ways = {key: self._ways(key, own) for key in own}
            if not (bad := [name for name, key in tidied.items() if key in own and not ways[key]]):
                return _Character(own, ways, mistakes)
            mistakes |= {name: self._fault(tidied[name], own) for name in bad}
            for name in bad:
                del own[tidied[name]]

    def refuse_rule_word(self, name: str) -> None:
        """For a name that is being made now. One that is already stored is let be."""
        name = _tidy_name(name)
        known = {word for system in self.systems for word in system.vocabulary}
        with suppress(CheckError):
            self.parse_plain(name)
            known.add(name)
        if name in known or _is_core(name) or re.fullmatch(r"[0-9]*[dw][0-9]+", name):
            raise CheckError(f'"{name}" is already a check or a word of the rules: choose another name.')
        if "#" in name or ";" in name:
            raise CheckError("A name cannot hold # or ;.")

    def has_character(self, player: str) -> bool:
        return tidy(player) in self._characters

    def own_names(self, player: str) -> list[str]:
        return list(self._own(player))

    def is_own(self, name: str, player: str) -> bool:
        return name in self._own(player)

    def spelled(self, text: str) -> str:
        """Tidy text that still has its names. A label stays as it was typed."""
        return tidy(text) if tidy(text) in self.presets or not re.search("[#＃]", text) else " ".join(text.split())

    def checks_of(self, player: str) -> dict[str, Check]:
        """Those of a player's names that are whole checks. The rest, such as a bare modifier, need one round them."""
        own, ways, _ = self._character_of(player)
        return {name: self._parse(name, own) for name in own if ways[name] == {name: name}}

    def ways_to_roll(self, name: str, player: str) -> dict[str, str]:
        """Check texts that use one of a player's names, by a label for each. Every name that was accepted has one."""
        return dict(self._character_of(player).ways.get(name, {}))

    def names_in(self, text: str, player: str = "") -> list[str]:
        """The presets and the player's own names that the text asks for."""
        if tidy(text) in self.presets:
            return [tidy(text)]
        own, text = self._own(player), tidy(bare(text).partition("#")[0])
        return [text[a:b] for a, b in find(text, lambda name: name in own or name in self._preset_parts)]

    def _own(self, player: str) -> Mapping[str, Sequence[LabelledText]]:
        return self._character_of(player).names

    def _character_of(self, player: str) -> _Character:
        return self._characters.get(tidy(player)) or _Character({}, {}, {})

    def _parse_or_suggest(self, text: str, own: Mapping[str, Sequence[LabelledText]]) -> Check:
        try:
            return self._parse(text, own)
        except TextError as error:
            self._add_hints(error, text, own)
            raise

    def _parse(self, text: str, own: Mapping[str, Sequence[LabelledText]]) -> Check:
        if not (own or self.presets):
            return self._build(self._split(text, own), self._stored)
        if (whole := tidy(text)) not in own and whole not in self.presets:
            whole = tidy(bare(whole))
        if whole in self.presets and whole not in own:
            return self.presets[whole]
        if (match := _MODIFIED.fullmatch(whole)) and whole not in own and (match[1] in own or match[1] in self.presets):
            check, modifier = self._parse(match[1], own), int(match[2] + match[3])
            if check.shifted(modifier) != check or not modifier or check.open_ended:
                return check.shifted(modifier)
        parts = [LabelledText(whole)] if whole in own else self._split(text, own)
        written_out = expand(parts, own, self._preset_parts)
        try:
            return self._build(written_out, self._stored)
        except CheckError as error:
            if written_out != parts and not isinstance(error, Ambiguous):
                # A skill alone leaves the difficulty open, and a difficulty alone is the d11's.
                first, *rest = written_out
                leads = ("any vs",) if first.text.startswith(("+", "-")) else ("any vs", "d11")
                others = [[first._replace(text=f"{lead} {first.text}"), *rest] for lead in leads]
                # A preset called attack does not break attack +5 vs 15.
                for other in (*others, parts):
                    with suppress(CheckError):
                        return self._build(other, self._stored)
            raise

    def _split(self, text: str, own: Mapping[str, object]) -> list[LabelledText]:
        def is_check(text: str) -> bool:
            if any(start == 0 for start, _ in find(text, lambda name: name in own or name in self.presets)):
                return True
            try:
                return any(system.parse(Words(text, ""), self.house) for system in self.systems)
            except CheckError:
                return bool(re.search(r"(?<![a-z])d[0-9%]|^[a-z0-9]+ ?[+-]? ?[0-9]", text))

        return split(text, is_check)

    def _build(self, parts: Sequence[LabelledText], stored: bool) -> Check:
        """A label on the last part alone is for the whole."""
        whole = parts[-1].label if all(part.label is None for part in parts[:-1]) else None
        checks: list[Check] = []
        for place, (text, label) in enumerate(parts):
            repeat = REPEAT.match(text)
            times, own = (int(repeat[1]), text[repeat.end() :]) if repeat else (1, text)
            if not 1 <= times <= MAX_DICE:
                raise Words(text, "6x 4d6kh3").error(f"a roll is made 1 to {MAX_DICE} times")
            try:
                check = self._one_roll(own, stored)
            except TextError as error:
                before = "".join(f"{_written(part)}; " for part in parts[:place]) + text.removesuffix(own)
                error.around = before, "; ".join(map(_written, (LabelledText("", label), *parts[place + 1 :])))
                raise
            checks += [Labelled(check, label) if label and not whole else check] * times
        check = checks[0] if len(checks) == 1 else Several(tuple(checks))
        return Labelled(check, whole) if whole else check

    def _one_roll(self, text: str, stored: bool) -> Check:
        if stored and (reported := Reported.read(text)):
            return reported
        for system in self.systems:
            words = Words(text, system.examples[0], stored)
            if check := system.parse(words, self.house):
                words.end()
                return check
        examples = [system.examples[0] for system in self.systems][:4] + list(self.presets)[:3]
        raise Words(text, ", ".join(examples)).error("expected a check or a preset")

    def _add_hints(self, error: TextError, text: str, own: Mapping[str, Sequence[LabelledText]]) -> None:
        def names(text: str) -> set[str]:
            return {text[a:b] for a, b in find(text, lambda name: name in own or name in self._preset_parts)}

        count, _, roll = (part.strip() for part in text.partition("#"))
        if count.isdigit() and self._works(repeated := f"{count}x {roll}", own):  # Discord's rollers write 6#4d6.
            error.suggestions = [repeated]
            return
        # A hint has the typed names written out. With attack = "attack +5", it must not be written out again.
        typed = names(tidy(text.partition("#")[0]))
        words = [*own, *self.presets, *(word for system in self.systems for word in system.vocabulary)]
        add_hints(error, words, lambda hint: not typed & names(hint.partition("#")[0]) and self._works(hint, own))

    def _works(self, text: str, own: Mapping[str, Sequence[LabelledText]]) -> bool:
        with suppress(CheckError):
            return bool(self._parse(text, own))
        return False

    def _ways(self, name: str, own: Mapping[str, Sequence[LabelledText]]) -> dict[str, str]:
        """A whole check is rolled as it is. Anything else needs one round it."""
        modified = {**{each: f"d11 {each} {name}" for each in TARGETS}, "d20": f"d20 {name}"}
        for ways in ({name: name}, modified, {"d20": f"d20 vs {name}"}):
            if working := {label: text for label, text in ways.items() if self._works(text, own)}:
                return working
        return {}

    def _fault(self, name: str, own: Mapping[str, Sequence[LabelledText]]) -> str:
        """Says why there is no way to roll this name."""
        try:
            self._parse_or_suggest(name, own)
        except CheckError as error:
            return str(error)
        return ""

    def _was_always_a_check(self, name: str) -> bool:
        with suppress(CheckError):
            check = self.parse_plain(name)
            is_open = any(slot.open for slot in check.slots({}))
            return not (is_open or (check.system == "everyday" and check.judged))
        return False


@lru_cache(maxsize=128)
def _character(presets: Texts, names: Texts, stored: bool) -> _Character:
    """Each edit makes new rulebooks, in which all but one character is as it was."""
    return _with_presets(presets, stored)._read_character(dict(names))


@lru_cache(maxsize=2)
def _with_presets(presets: Texts, stored: bool) -> Rulebook:
    return Rulebook(presets=dict(presets), stored=stored)


def _written(part: LabelledText) -> str:
    return part.text if part.label is None else f"{part.text} # {part.label}"


def _tidy_name(name: str) -> str:
    if not 0 < len(name := tidy(name)) <= MAX_NAME:
        raise CheckError(f"A preset's name has 1 to {MAX_NAME} characters.")
    return name


def _is_core(name: str) -> bool:
    words = Words(name, "")
    as_typed = [words.since(place, place + 1) for place in range(len(words.all))]
    return "[" not in name and all(word in _CORE_WORDS or word.isdigit() for word in as_typed)


def parse(text: str) -> Check:
    """Check text under the default rules."""
    return Rulebook().parse(text)
