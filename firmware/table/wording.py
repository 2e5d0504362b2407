"""The words for a roll: what to throw, what went wrong, and what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from engine.check import Check, Slot, name_dice, percent
from engine.d11 import TARGETS
from engine.effects import Effect, Opportunity
from engine.kinds import Kind
from engine.outcome import TOTAL, Mark, Outcome, Tone
from engine.sorting import Objection, next_turn
from firmware.records.log.records import RolledDie, RollRecord, Source, Use, printed
from firmware.table.roll import Reminder, Roll
from firmware.table.view import (
    AgainView,
    AskView,
    CheckView,
    DieView,
    DoubtView,
    EffectView,
    InForceView,
    Keypad,
    Leaning,
    OpportunityView,
    PartView,
    ProspectView,
    ReminderView,
    ResultView,
    RollView,
    Rung,
    TallyView,
    UnpickedView,
    WantedDie,
)
from firmware.text.plurals import counted
from vision.taught.die import given_name

_DOUBTS = {
    "tilt": "Which face of the {die} is up? The camera's tilt is not known yet",
    "cocked": "The {die} is cocked",
    "stacked": "The {die} is on another die",
    "covered": "The {die} is covered",
    "cut-off": "The {die} is half out of view",
    "mixed-up": "Which die is new?",
    "unseen": "Was the {die} thrown? It was not seen to land",
}
_OBJECTIONS = {
    Objection.NO_DICE: "No dice seen",
    Objection.WRONG_KIND: "No {die} is needed",
    Objection.WRONG_COLOUR: "That {die} is the wrong colour",
    Objection.TOO_MANY: "Too many dice",
    Objection.TWINS: "Which {die} is which?",
    Objection.OTHER_OWNER: "Those are another player's dice",
}


def asks(roll: Roll | None, question: str = "") -> list[AskView]:
    """`question` is what a press could answer about the dice on show."""
    if not roll:
        return []
    if roll.undecided and question and not roll.objections:
        return [AskView("undecided", question)]
    doubts = {str(die.doubt): _DOUBTS.get(str(die.doubt), "Not sure of the {die}") for die in roll.unsure}
    kinds = {str(die.doubt): die.kind for die in reversed(roll.unsure)}
    objections = [AskView(why.value, _about(_OBJECTIONS[why], kind), question) for why, kind in roll.objections.items()]
    # A die that fills no slot matters only if nothing else explains why the roll is still open.
    excused = objections or (roll.reroll and any(die.use is Use.COUNTED for die in roll.dice[roll.fresh :]))
    unsure = [AskView(doubt, _about(text, kinds[doubt])) for doubt, text in doubts.items()]
    return objections + ([] if excused and not any(die.slot for die in roll.unsure) else unsure)


def _about(text: str, kind: Kind | None) -> str:
    return text.format(die=kind.words if kind else "die")


def prompt(roll: Roll) -> str:
    if Objection.OTHER_OWNER in roll.objections or (roll.undecided and roll.faces and not roll.needed):
        return "Answer, or throw again"
    if not roll.needed:
        return "Throw any dice"
    turn = next_turn(roll.needed, roll.in_turn)
    if len(turn) < len(roll.needed):
        return f"Throw {name_dice(turn)} first"
    if len(turn) == 1 and (roll.reroll or (roll.unsure and roll.unsure[0].kind is turn[0].kind)):
        return f"Throw the {turn[0].words} again"
    return f"Throw {name_dice(turn)}"


def half_done(roll: Roll) -> str:
    """Names an open roll at the start of a sentence."""
    faces = ", ".join(die.face for die in roll.counted[:3]) + ", …" * (len(roll.counted) > 3)
    whose = f"{roll.player}'s" if roll.player else "The"
    return f"{whose} half-done roll ({faces})"


def next_up(player: str, check: CheckView) -> str:
    return "Next: " + " · ".join(filter(None, (player, check.text, check.chance)))


def again_view(roll: Roll) -> AgainView | None:
    return AgainView(roll.progress.headline, len(roll.opportunities)) if roll.reroll else None


def tally_view(roll: Roll) -> TallyView | None:
    """A few dice speak for themselves."""
    progress = roll.progress
    return TallyView(progress.count, progress.so_far) if progress.count and len(roll.slots) > 3 else None


@lru_cache(maxsize=16)
def prospect_views(check: Check) -> tuple[ProspectView, ...]:
    return tuple(
        ProspectView(
            each.name,
            each.check.slots({})[0].kind,
            percent(each.chance),
            f"{float(each.quality):.1f}" if each.quality else "none",
            f"up to {each.best}" if each.best else "",
        )
        for each in check.prospects
    )


def check_view(check: Check, name: str = "", asked: Check | None = None) -> CheckView:
    chance = check.chance
    odds = ("", "") if chance is None else (percent(chance), str(chance))
    view = CheckView(check.text, check.system, check.goal, *odds, check.warning, name, name or (asked or check).text)
    title, subtitle = _titles(check.text, name, check.typed_label)
    return replace(view, label=check.typed_label, expected=check.expected, title=title, subtitle=subtitle)


def _titles(text: str, name: str, label: str) -> tuple[str, str]:
    """A check goes by its name or its label, with its dice beneath."""
    return (name or label, text.removesuffix(f" # {label}")) if name or label else (text, "")


def any_die_keypads() -> tuple[Keypad, ...]:
    return _keypads([Slot("", kind) for kind in Kind])


def wanted_view(slot: Slot) -> WantedDie:
    name = "any" if slot.open else "dF" if slot.fudge else "00" if slot.kind is Kind.D100 else slot.kind.value
    keypads = _keypads(slot.options) if slot.open else ()
    return WantedDie(slot.kind, slot.role, slot.colour, _labels(slot), tuple(slot.faces), slot.open, name, keypads)


def _keypads(slots: Sequence[Slot]) -> tuple[Keypad, ...]:
    ordered = sorted(slots, key=lambda slot: list(Kind).index(slot.kind))
    return tuple(Keypad(slot.kind, _labels(slot), tuple(slot.faces)) for slot in ordered)


def _labels(slot: Slot) -> tuple[str, ...]:
    return tuple(printed(slot.kind, slot.key, value) for value in slot.faces)


def doubt_view(roll: Roll) -> DoubtView | None:
    if not roll.in_doubt:
        return None
    place = roll.in_doubt[0]
    return DoubtView(roll.shown.index(place), f"It is {roll.dice[place].face}" if roll.can_confirm(place) else "")


def roll_view(roll: Roll, record: RollRecord) -> RollView:
    return RollView(result_view(record, roll.outcome), die_views(roll), opportunity_views(roll))


def unpicked_views(record: RollRecord) -> list[UnpickedView]:
    return [
        UnpickedView(result_view(record), place, _opportunity_view(each, settled=True))
        for place, (each, effect) in enumerate(zip(record.opportunities, record.effects, strict=False))
        if not effect
    ]


def die_views(roll: Roll) -> tuple[DieView, ...]:
    """Those that have not counted are drawn last."""
    order = {key: rank for rank, key in enumerate((roll.outcome or roll.progress).order)}

    def rank(place: int) -> int:
        die = roll.dice[place]
        return len(order) if die.use is Use.UNSURE else order.get(die.slot, len(order))

    positions = {place: position for position, place in enumerate(sorted(roll.shown, key=rank))}
    return tuple(die_view(roll, place, positions[place]) for place in roll.shown)


def die_view(roll: Roll, place: int, position: int = 0) -> DieView:
    die, slot = roll.dice[place], roll.slot_for(place)
    counts = die.use in (Use.COUNTED, Use.DROPPED)
    again = counts and roll.check.calls_again(die.slot, die.value)
    mark = (roll.outcome or roll.progress).marks.get(die.slot, Mark.AGAIN if again else None) if counts else None
    return DieView(
        die.kind,
        die.value,
        die.face,
        die.use,
        die.source,
        slot.role if slot and counts else "",
        die.colour,
        given_name(die.name),
        "rerolled" if mark is Mark.REROLL and roll.outcome else _note(die, roll),
        again=again,
        values=tuple(slot.faces) if slot else (),
        picture=die.picture,
        labels=_labels(slot) if slot else (),
        keypads=_keypads(roll.kinds_for(place)),
        mark=mark,
        position=position,
        part=int(die.slot.rpartition("/")[0] or 0),
    )


def _note(die: RolledDie, roll: Roll) -> str:
    if die.use is Use.UNSURE:
        return str(die.doubt).replace("-", " ") if die.doubt in _DOUBTS else "not sure"
    if die.use is Use.IGNORED:
        return "not counted" if any(slot.kind is die.kind for slot in roll.needed) else "not needed"
    return "dropped" if die.use is Use.DROPPED else "" if die.source is Source.READ else die.source.value


def opportunity_views(roll: Roll) -> tuple[OpportunityView, ...]:
    return tuple(
        _opportunity_view(verdict, bool(roll.outcome), roll.picks.get(place))
        for place, verdict in enumerate(roll.opportunities)
    )


def _opportunity_view(verdict: Opportunity | None, settled: bool, picked: Effect | None = None) -> OpportunityView:
    if not verdict:
        return OpportunityView(None, "Opportunity", briefly=("Better or Worse?", "?"))
    effects = tuple(map(_effect_view, verdict.effects)) if settled else ()
    pick = _effect_view(picked) if picked else None
    return OpportunityView(Leaning(verdict), verdict.words, effects, pick, (verdict.words, verdict.capitalize()))


def _effect_view(effect: Effect) -> EffectView:
    return EffectView(effect, effect.words)


def reminder_view(reminder: Reminder, applied: bool, offered: bool = False) -> ReminderView:
    text = reminder.words + (f", taken by {reminder.taken_by}" if reminder.taken_by and not applied else "")
    offer = reminder.taking if offered else ""
    return ReminderView(reminder.id, text, Leaning(reminder.effect.opportunity), applied, offer, reminder.player)


def result_view(record: RollRecord, outcome: Outcome | None = None) -> ResultView:
    """`outcome` gives its parts, which the roll log holds only as notes."""
    logged = _logged_outcome(record)
    if outcome:
        logged = replace(logged, parts=outcome.parts, lead=outcome.lead)
    if outcome and not record.shown:
        logged = replace(logged, banner=outcome.banner, echoes=outcome.echoes)
    in_force = tuple(
        InForceView(each.effect, Leaning.BETTER if each.effect.direction > 0 else Leaning.WORSE, *each[1:])
        for each in record.in_force
    )
    has_verdict = record.success is not None or record.headline != TOTAL
    chain = counted(record.chain, "Opportunity", "Opportunities") if record.chain else ""
    numbers = [record.working] * ("parts" in record.outcome)
    details = (record.headline * has_verdict, *(record.notes or numbers), *(each.label for each in in_force), chain)
    return replace(
        example_view(record.check, logged, record.preset or ""),
        roll=record.id,
        uid=record.uid,
        player=record.player,
        chain=record.chain,
        mark=record.mark,
        summary=record.summary,
        details=tuple(filter(None, (*details, record.mark))),
        in_force=in_force,
    )


def passes(result: ResultView) -> str:
    """Every difficulty that a roll with none passes, where its headline names only the hardest."""
    passed = [rung.label for rung in result.ladder if rung.passed]
    return f"Passes {', '.join(passed)}" if len(passed) > 1 else ""


def _logged_outcome(record: RollRecord) -> Outcome:
    """A version 1 log has no tone or caption, and its number is the skill die's face. Version 2 has no `shown`."""
    shown = record.shown or {"banner": "", "remarks": record.notes[bool(record.quality) :]}
    return Outcome(
        record.outcome,
        record.quality or record.number,
        record.working,
        record.success,
        record.quality,
        record.notes,
        headline=record.headline,
        tone=record.tone or Tone.NEUTRAL,
        caption=record.caption or "Quality" * bool(record.quality),
        banner=shown["banner"],
        echoes=tuple(set(record.notes) - set(shown["remarks"])),
    )


def example_view(check: str, outcome: Outcome, preset: str = "") -> ResultView:
    """The words for an outcome. By itself it is a made-up roll, which has no record."""
    label, passed = str(outcome.data.get("label", "")), outcome.data.get("passes")
    title, subtitle = _titles(check, preset, label)
    return ResultView(
        0,
        check,
        "",
        outcome.headline,
        outcome.number,
        outcome.working,
        outcome.success,
        outcome.quality,
        outcome.notes,
        preset=preset,
        tone=outcome.tone,
        caption=outcome.caption,
        has_number=_has_number(outcome.data),
        banner=outcome.banner,
        remarks=outcome.remarks,
        parts=tuple(_part_view(part) for place, part in enumerate(outcome.parts) if place != outcome.lead),
        label=label,
        title=title,
        subtitle=subtitle,
        figure=_figure(outcome),
        verdict=outcome.verdict,
        ladder=tuple(Rung(name, name in passed) for name in TARGETS) if isinstance(passed, list) else (),
    )


def _part_view(part: Outcome) -> PartView:
    verdict = () if part.success is None else (part.headline,)
    words = ", ".join((*verdict, *part.notes)) or part.working
    return PartView(part.label, part.number, part.tone, words, _has_number(part.data), _figure(part))


def _figure(outcome: Outcome) -> str:
    return str(outcome.number).replace("-", "−") if _has_number(outcome.data) else ""


def _has_number(outcome: Mapping[str, object]) -> bool:
    return outcome.get("quality", 0) is not None
