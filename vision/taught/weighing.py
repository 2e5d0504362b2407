"""Weighs the box's pictures against a general reading, by Bayes' rule.

The fitted confidence gives each face its prior chance, and the fitted evidence of a match multiplies its odds.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.kinds import Kind
from vision.detection.confidence import FACTORS, NO_DIE, TO_FACES, WRONG_KIND, Confidence, Evidence
from vision.detection.detector import doubt_of
from vision.detection.labels import Shape
from vision.detection.models import sigmoid, softmax
from vision.die import FACES, SURE_FROM, Array, Die, Doubt, log_odds
from vision.geometry.level import Level
from vision.taught.die import TaughtDie
from vision.taught.embedding import DieImage
from vision.taught.matching import MATCHES, PLAINLY_MATCHES, SAME_PICTURE, Match, evidence_for_faces, matches
from vision.taught.picture import LabelSource

CAUTION = 2.0
"""In log odds. The box alone makes a reading sure at about 99%, since it must add no wrong one."""
LESSON_CAUTION = 1.0
"""The same for a lesson, which shows a die's faces side by side, so that its lookalikes are known and weighed."""
ONE_WITNESS = 25
"""One answer may be a slip, so alone it multiplies the odds by no more than this."""
_USUAL_GUESS = 0.4
"""The chance that an unsure guess is right, before a person confirms it."""
_LEAST_PRIOR, _FAILED_MATCH = 0.004, 0.15
_ANSWERED, _ANSWERED_OTHERWISE = 7, 3
"""In log odds: what a person's answer says against the doubt that was asked about, and against the others."""
_MERE_LIKENESS = 4
_NAMES = list(FACTORS)
_PRESENT, _KIND, _VALUE, _TILT = map(_NAMES.index, (NO_DIE, WRONG_KIND, Doubt.UNREADABLE, Doubt.TILT))
_LYING = (Doubt.TILT, Doubt.COCKED, Doubt.COVERED, Doubt.STACKED)
_KINDS = np.array([[kind is each for each, _ in FACES] for kind in Kind])


def reconsidered(
    evidence: Evidence, die: Die, dice: Sequence[TaughtDie], confidence: Confidence, level: Level
) -> tuple[Die, list[Match]]:
    """The reading, given the pictures of the `dice` that look like it; and the matches that bear it out."""
    view, guess = DieImage.of(evidence), FACES.index((die.kind, die.value))
    found, general = matches(view, view.marks(), dice, level.known), prior(evidence, die, dice, confidence)
    before = _with_known_misreadings(general, evidence, die, dice)
    if found and _outranks_reader(found, die):
        kind = found[0].die.label.kind
        before = np.where([kind is each for each, _ in FACES], 1 / len(kind.faces), before)
    after = softmax(np.log(before) + evidence_for_faces(found))
    best, found = int(after.argmax()), [each for each in found if each.evidence >= MATCHES]
    # Pictures that speak against the guess always count. Those for it count only in a match.
    share = min(after[guess] * general.sum() / general[guess], 1) if found or die.sure else 1
    unaided = _with_confidence(die, die.confidence * share) if die.confidence * share < SURE_FROM else die
    # An answer against a sure reading is no witness alone. It may make the tower ask, but not change its guess.
    if not _witnesses(agreeing := [each for each in found if each.face == best]):
        return unaided, []
    is_taught = agreeing[0].picture.origin is LabelSource.LESSON
    odds = log_odds(after[best]) - (LESSON_CAUTION if is_taught else CAUTION)
    if _witnesses(agreeing) < 2:
        was_confirmed = any(_confirms_guess(each) for each in agreeing)
        odds = min(odds, log_odds(max(before[best], _USUAL_GUESS * was_confirmed)) + math.log(ONE_WITNESS))
    scores = np.array([*map(log_odds, confidence.factors(_showing(evidence, best).features(TO_FACES[:, best])))])
    scores[[_PRESENT, _KIND, _VALUE]] = scores[_PRESENT] + agreeing[0].evidence, np.inf, odds
    look, top = evidence.steadiest, evidence.steadiest.tops.argmax()
    if not die.sure:  # The reader's doubt about the top is fitted to numerals. Shadows alone must not settle it.
        shares = look.tops[top] / look.tops.sum() * look.cautious_tops[top] / look.cautious_tops.sum()
        scores[_TILT] = min(scores[_TILT], log_odds(shares))
    for doubt in _LYING:
        scores[_NAMES.index(doubt)] += max(_allowance(each, doubt) for each in agreeing)
    factors = sigmoid(scores)
    if best == guess and unaided.confidence >= factors.prod():
        return unaided, agreeing
    kind, value = FACES[best]
    # A fixed camera learns its level from which face shows the value.
    shows = tuple(value if face == top else None for face in range(len(look.tops)))
    die = replace(die, kind=kind, value=value, chances=after, presence=max(die.presence, float(factors[_PRESENT])))
    die = replace(die, pose=die.pose if best == guess else replace(look.pose, shows=shows), doubt=None)
    return _with_confidence(die, float(factors.prod()), doubt_of(factors)), agreeing


def prior(evidence: Evidence, die: Die, dice: Sequence[TaughtDie], confidence: Confidence) -> Array:
    """For each of FACES, its chance before any picture is compared."""
    assert die.chances is not None
    shapes, guess = evidence.steadiest.shapes, FACES.index((die.kind, die.value))
    right = confidence.factors(evidence.features(TO_FACES[:, guess]))[[_KIND, _VALUE]].prod()
    plausible = dict.fromkeys(Kind, 1e-3) | {die.kind: 1.0}
    for each in dice:
        # The networks may always take this die for another shape.
        seen_as = {picture.seen_as for picture in each.pictures} | {x for x in Shape if x.kind is each.label.kind}
        plausible[each.label.kind] = max(plausible[each.label.kind], float(shapes[list(seen_as)].sum()))
    weights = np.array(list(plausible.values()))
    even, highest = weights @ _KINDS, weights @ (_KINDS * [value == max(kind.faces) for kind, value in FACES])
    # A mark that is no numeral is most often a logo, and makers put those on the highest face.
    others = die.chances + even / even.sum() * 0.5 + highest / highest.sum() * max(1 - die.chances.sum(), 0) ** 2
    others[guess] = 0
    chances = np.maximum(others * (1 - right) / others.sum(), even * _LEAST_PRIOR)
    chances[guess] = max(right, (1 - right) / len(die.kind.faces))
    return chances


def _with_known_misreadings(chances: Array, evidence: Evidence, die: Die, dice: Sequence[TaughtDie]) -> Array:
    """A face stays likely if a person has said that the reader takes it for this one, since a match can fail."""
    chances, shapes, guess = chances.copy(), evidence.steadiest.shapes, FACES.index((die.kind, die.value))
    for each in dice:
        misread = [x for x in each.pictures if x.is_told and x.guess and not each.was_read(x)]
        taught = {x.value for x in misread if x.origin is LabelSource.LESSON and x.guess and x.guess.sure}
        is_renumbered = len(taught) >= max(len(each.entry.traits.values) / 2, 2) and each.label.kind is die.kind
        for picture in (x for x in misread if (x.seen_as is Shape.PIPPED) == (shapes.argmax() == Shape.PIPPED)):
            face = FACES.index((each.label.kind, picture.value))
            if is_renumbered or (picture.guess == (die.kind, die.value, True) and not each.label.whole_set):
                chances[face] = max(chances[face], chances[guess] * _FAILED_MATCH)
    return chances


def _outranks_reader(found: Sequence[Match], die: Die) -> bool:
    """The general reader's guess says nothing about a taught symbol, nor about a view that people have named twice."""
    best = found[0]
    is_symbol = best.die.entry.traits.illegible or not (die.sure or best.die.was_read(best.picture))
    if is_symbol and best.picture.origin is LabelSource.LESSON and best.evidence >= PLAINLY_MATCHES:
        return True
    same_view = [each for each in found if each.face == best.face and each.whole_evidence >= PLAINLY_MATCHES]
    return best.whole_evidence >= SAME_PICTURE and _witnesses(same_view) > 1


def _witnesses(agreeing: Sequence[Match]) -> int:
    """A lesson is deliberate, and counts twice. The reader repeats its mistakes, so its pictures count once in all."""
    origins = Counter(each.picture.origin for each in agreeing)
    told = 2 * origins[LabelSource.LESSON] + origins[LabelSource.ANSWER]
    return told + min(origins[LabelSource.READING], 1) + origins[LabelSource.CONTRADICTION] * bool(told)


def _confirms_guess(match: Match) -> bool:
    """Whether a person's answer agreed with the reader's own guess at that picture. A slip seldom does."""
    guess = match.picture.guess
    is_plain = match.picture.origin is LabelSource.ANSWER and match.evidence >= PLAINLY_MATCHES
    return bool(is_plain and guess and (guess.kind, guess.value) == FACES[match.face])


def _allowance(match: Match, doubt: Doubt) -> float:
    """What a person's word for a picture says against a doubt about how this die lies."""
    picture = match.picture
    if picture.doubt is doubt is Doubt.STACKED:
        return _ANSWERED
    # A lesson takes the top face of an ordinary shape for granted, so it says nothing of how such a die lies.
    if picture.origin is LabelSource.LESSON and (match.die.is_misshapen or match.is_in_same_light):
        return min(max(match.whole_evidence, 0), _ANSWERED)
    # A die can look much the same from another slant, so this takes a very close match.
    most = _ANSWERED if doubt in (picture.doubt, Doubt.TILT) else _ANSWERED_OTHERWISE
    return min(max(match.whole_evidence - _MERE_LIKENESS, 0), most) * (picture.origin is LabelSource.ANSWER)


def _showing(evidence: Evidence, face: int) -> Evidence:
    """The evidence, had each look read this one of FACES on the face that was matched."""
    up, looks = evidence.steadiest.pose.ups[evidence.steadiest.tops.argmax()], []
    for look in evidence.predictions:
        values = look.values.copy()
        values[(look.pose.ups @ up).argmax()] = TO_FACES[:, face] / TO_FACES[:, face].sum()
        looks.append(replace(look, values=values))
        looks[-1].patch = look.patch
    return replace(evidence, posed=looks) if evidence.posed else replace(evidence, counted=looks[0])


def _with_confidence(die: Die, confidence: float, doubt: Doubt = Doubt.UNREADABLE) -> Die:
    die = replace(die, confidence=float(confidence))
    return die if confidence >= SURE_FROM else die.doubted(doubt)
