"""From convention mode's state to the view of it: the attract screen, and the words of a challenge."""

from dataclasses import replace

from engine.d11 import D11
from engine.effects import Effect, Opportunity
from firmware.records.log.records import RollRecord, Source
from firmware.table import wording
from firmware.table.challenge import Challenge, Due, Round
from firmware.table.commands import Cancel, OnRoll, PickEffect, StartTour
from firmware.table.convention import Convention
from firmware.table.leaderboard import EXTRA_POINTS, SUCCESS_POINTS, label, points
from firmware.table.menus import doubt_buttons, four
from firmware.table.roll import Roll
from firmware.table.tours import POCKET_RULES
from firmware.table.view import (
    Choice,
    Code,
    ConventionView,
    EffectInForce,
    EffectOffer,
    EffectOption,
    Leader,
    Leaning,
    Phase,
    SceneView,
    View,
)
from firmware.table.view_commands import ShowCode

_START_AGAIN = Choice("Start again", StartTour(None))
_EFFECT_BUTTONS = ("Task", "Attacker", "Ally", "")
"""In the order of `Opportunity.effects`. Narrating needs no button, so the fourth is always Start again."""


def dress(convention: Convention, view: View, is_under_way: bool) -> View:
    if convention.idle:
        view = _attract(convention, view)
    elif not (challenge := convention.challenge):
        cancel = [Choice("Cancel", Cancel())] if view.can_cancel else []
        figures = convention.today.figures(convention.context.settings.convention.title or "Have a go", ())
        answers = doubt_buttons(view) or [each.choice for each in view.answers]
        view = replace(view, convention=figures, buttons=four([*answers, *cancel], _START_AGAIN))
    elif convention.coming:
        view = _playing(convention, challenge, convention.coming, view, is_under_way)
    else:
        view = _finished(convention, challenge, view)
    return replace(view, convention=_completed(convention, view))


def _completed(convention: Convention, view: View) -> ConventionView:
    """With what every state has, and with the visitor's place in a challenge."""
    booth, challenge = view.convention or ConventionView("", ()), convention.challenge
    scenes = (SceneView(system, each.title) for system, tour in convention.tours.items() for each in tour.scenes)
    booth = replace(booth, heading=booth.heading or booth.title, scores=convention.board.scores, scenes=tuple(scenes))
    if not challenge:
        return replace(booth, latest=next(iter(booth.scores), None))
    marks, score = challenge.marks, _score(challenge)
    return replace(
        booth,
        marks=marks,
        score=score,
        leaders=convention.board.leaders(challenge.system, len(challenge.scene.steps), challenge.id)[0],
        scene=challenge.scene.title,
        progress=f"Roll {len(challenge.played) + 1} of {len(marks)}" if None in marks else "Finished",
        visitor=Leader(0, label(challenge.name, challenge.visitor), score, True, challenge.id),
        latest=next((each for each in booth.scores if each.id != challenge.id), None),
    )


def _playing(convention: Convention, challenge: Challenge, coming: Round, view: View, is_under_way: bool) -> View:
    due = challenge.due
    if due and not due.picked and not is_under_way:
        offer = _offer(challenge, due)
        stakes = f"A task scores {SUCCESS_POINTS}. An extra roll wins or loses {EXTRA_POINTS}."
        booth = replace(convention.today.figures("Pick what happens next", (stakes,)), offer=offer)
        buttons = tuple(Choice(each.button, each.command) for each in offer.options)
    else:
        line = convention.tours[challenge.system].rule
        if coming.is_extra:
            line = f"An extra roll: win {EXTRA_POINTS} or lose {EXTRA_POINTS}."
        elif len(challenge.played) <= (not challenge.is_chosen):  # Someone who just threw has not seen it yet.
            line = challenge.scene.intro or line
        booth = replace(
            convention.today.figures(coming.story, (line,)),
            heading=f"Next: {coming.story}" if view.result else coming.story,
            effect=_in_force(coming),
        )
        buttons = doubt_buttons(view)
    booth = replace(booth, felt=_felt(challenge, view))
    return replace(view, convention=booth, buttons=four(buttons, _START_AGAIN), unpicked=(), answers=())


def _finished(convention: Convention, challenge: Challenge, view: View) -> View:
    marks, scene, code = challenge.marks, challenge.scene, _rules_code(convention, view)
    leaders, played = convention.board.leaders(challenge.system, len(scene.steps), challenge.id)
    passed = sum(map(bool, marks))
    lines = (
        (scene.win if 2 * passed >= len(marks) else scene.lose) or f"Passed {passed} of {len(marks)}.",
        *(f"Number {each.place} of {played} today." for each in leaders if each.current),
    )
    booth = replace(
        convention.today.figures(f"You scored {_score(challenge)}", lines),
        take_home=code if convention.shows_scores else None,
        felt=_felt(challenge, view),
    )
    buttons = four([*_try_buttons(convention), Choice("Rules", ShowCode(code))], _START_AGAIN)
    view = replace(view, prompt="Throw to play again", wanted=(), prospects=(), unpicked=())
    return replace(view, convention=booth, buttons=buttons)


def _score(challenge: Challenge) -> int:
    return sum(points(record, each.is_extra) for record, each in challenge.played)


def _offer(challenge: Challenge, due: Due) -> EffectOffer:
    def option(effect: Effect, button: str) -> EffectOption:
        after = challenge.round_for(due, effect)
        story = f"Extra roll: {after.story}" if after.is_extra else after.story
        pick = OnRoll(due.record.id, PickEffect(due.place, effect), due.record.uid)
        return EffectOption(
            effect, effect.words, story if button else "Tell us how, and just throw", after.check.goal, button, pick
        )

    options = tuple(map(option, due.verdict.effects, _EFFECT_BUTTONS))
    return EffectOffer(Leaning(due.verdict), due.verdict.words, options, due.record.id, due.record.uid, due.place)


def _in_force(coming: Round) -> EffectInForce | None:
    if not (effect := coming.effect):
        return None
    change = coming.check.text
    if isinstance(coming.usual, D11) and coming.usual != coming.check:
        change = f"{coming.check.goal}, not {coming.usual.target}"
    return EffectInForce(Leaning(effect.opportunity), f"{effect.words}: {change}", f"Next: {change}")


def _felt(challenge: Challenge, view: View) -> EffectInForce | None:
    """What an effect did to the result on show."""
    record, played = challenge.played[-1] if challenge.played else (None, None)
    if not (record and played and played.effect and view.result and view.result.roll == record.id):
        return None
    word = "easier" if played.effect.opportunity is Opportunity.BETTER else "harder"
    text = brief = f"That roll was {word}"
    if _usual_success(record, played) not in (None, record.success):
        brief, other = f"{word.capitalize()} decided it", "failed" if record.success else "passed"
        text = f"{word.capitalize()} made the difference: {record.number} would have {other}"
    return EffectInForce(Leaning(played.effect.opportunity), text, brief)


def _usual_success(record: RollRecord, played: Round) -> bool | None:
    """None if the host has since judged the roll under another check."""
    faces = {die.slot: die.value for die in record.played}
    is_as_asked = record.check == played.check.as_thrown(faces).text
    return played.usual.outcome(faces).success if is_as_asked and not played.usual.needs(faces) else None


def _try_buttons(convention: Convention) -> list[Choice]:
    return [Choice(tour.button, StartTour(system)) for system, tour in convention.tours.items()]


def _rules_code(convention: Convention, view: View) -> Code:
    """With sharing off no visitor can reach the tower's page, so the code holds the rules themselves."""
    url = convention.context.settings.convention.rules_url or (f"{view.watch_code.url}rules" if view.watch_code else "")
    return Code("Take the rules home", url or POCKET_RULES, url or "Scan it with your camera")


def _attract(convention: Convention, view: View) -> View:
    context, (system, lesson) = convention.context, convention.lessons[convention.lesson]
    tour, title = convention.tours[system], context.settings.convention.title
    figures = convention.today.figures(
        title or tour.title, (f"{tour.title}:", *lesson.lines) if title else lesson.lines
    )
    roll = Roll(0, context.rulebook.parse(lesson.check)).typed(lesson.faces)
    dice = (replace(wording.die_view(roll, i), source=Source.READ, note="", values=()) for i in roll.shown)
    first = "Throw a d12" if "d11" in convention.tours else "Throw two dice"
    done, watch_code = roll.outcome, view.watch_code
    result = wording.example_view(lesson.check, done) if done else None
    leaders = convention.board.leaders(system, len(tour.scenes[0].steps))[0]
    return replace(
        view,
        phase=Phase.ATTRACT,
        check=wording.check_view(roll.check),
        prompt=f"{view.prompt if context.check else first} to play",
        wanted=(),
        dice=tuple(dice),
        opportunities=tuple(replace(each, effects=()) for each in wording.opportunity_views(roll)),
        again=wording.again_view(roll),
        result=result,
        convention=replace(figures, example=True, leaders=leaders),
        buttons=four(_try_buttons(convention), Choice("Watch", ShowCode(watch_code)) if watch_code else Choice()),
    )
