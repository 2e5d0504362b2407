"""Reads the rules that follow some dice.

rule      = explosion | reroll | keep | ("min" | "max") number
explosion = "!" [comparison] | "x" comparison
pool      = term ("cs" faces | comparison | number "+") {"f" faces | explosion}
faces     = comparison | number
"""

from dataclasses import replace

from engine.everyday.dice import DICE, DieType
from engine.everyday.term import COMPARISONS, FEW_DICE, Comparison, Term
from engine.text import VERSUS, Words

KEEPS = ("k", "kh", "kl", "dl", "dh")
REROLLS = ("ro", "rr")
LIMITS = ("min", "max")
TARGETS = (*VERSUS, "dc", "ac")


def with_rules(words: Words, term: Term) -> Term:
    """The term with the rules that come next."""
    _refuse_ambiguous_x(words, term)
    kept = False
    while True:
        word = words.peek()
        if word == "r":
            raise words.error("games disagree on r: ro rerolls once, and rr rerolls until not", instead=REROLLS)
        if _at_explosion(words):
            if kept:
                raise words.error("dice explode before they are kept, as in 4d6!kh3")
            term = _exploding(words, term, _names_exploding_faces(words, term))
        elif word in KEEPS or _at_drop(words):
            if kept:
                raise words.error("a term has one keep at most")
            keep, lowest = keep_rule(words, term.count, "dice")
            term, kept = replace(term, keep=keep, lowest=lowest), True
        elif word in REROLLS:
            term = _rerolled(words, term)
        elif word in LIMITS:
            term = _limited(words, term)
        else:
            return term


def keep_rule(words: Words, count: int, what: str) -> tuple[int, bool]:
    """How many to keep, and whether they are the lowest."""
    if rule := words.take(KEEPS):
        number = words.number() if words.at_number() else 1
    else:
        rule, number = "dl", int(words.peek()[1:])
        words.position += 1
    keep = number if rule[0] == "k" else count - number
    if not 1 <= keep <= count:
        nearest = str(max(1, min(number, count - 1)))
        raise words.error(f"keep at least 1 of the {what}, and at most the {count} thrown", 1, [nearest])
    return keep, rule in ("kl", "dh") and keep < count


def as_pool(term: Term, target: Comparison) -> bool:
    """Whether a comparison straight after these dice could count hits: they are several, and it divides the faces."""
    return term.keep > 1 and target.divides(map(term.counts_for, term.ways))


def counted(words: Words, term: Term) -> Term:
    """Reads what counts as a hit, and returns the term as a pool that counts those."""
    start, clear = words.position, bool(words.take(("cs",)))
    if clear or words.peek() in COMPARISONS:
        hit = _faces(words, "the face that is a hit")
    else:
        hit, clear = Comparison(">=", words.number()), bool(words.take(("+",)))
    if not hit.divides(map(term.counts_for, term.ways)):
        raise words.error(f"some faces of a {term.die.name} must be hits, and some not", back=1)
    term, end = replace(term, hit=hit), words.position
    while _at_explosion(words) or (words.peek() == "f" and not term.botch):
        term = _botching(words, term, hit) if words.peek() == "f" else _exploding(words, term, True)
    if term.explodes and term.keep < term.count:
        raise words.error("hits cannot be counted on dice that both explode and are kept", words.position - start)
    if not clear and words.position == end and term.keep <= FEW_DICE:
        spellings = [words.replaced(start, start, "cs"), _as_total(words, start, hit, end)]
        words.refuse_ambiguous(start, "count hits or judge the total", spellings)
    return term


def _as_total(words: Words, start: int, target: Comparison, end: int) -> str:
    dice = words.since(0, start)
    return f"{f'{dice} vs {target.number}' if target.sign == '>=' else f'({dice}){target.text}'} {words.since(end)}"


def _faces(words: Words, what: str) -> Comparison:
    if sign := words.take(COMPARISONS):
        return Comparison(sign, words.sign() * words.number(what))
    return Comparison("=", words.number(what))


def _at_drop(words: Words) -> bool:
    """Whether the next word drops dice, as in 4d6d1. In "4d6 d4" it is a die that lacks its plus sign."""
    word = words.peek()
    return words.at_die() and word[1:].isdigit() and (words.touches_last() or word not in DICE)


def _at_explosion(words: Words) -> bool:
    return words.peek() == "!" or (words.peek() == "x" and words.peek(1) in COMPARISONS)


def _refuse_ambiguous_x(words: Words, term: Term) -> None:
    """Foundry explodes on the 6 of 1d6x6, and others multiply by it. The sign × only multiplies."""
    at = words.position
    if words.since(at, at + 1) == "x" and words.at_number(1) and (face := int(words.peek(1))) in term.ways:
        exploding = words.replaced(at, at + 2, "!" if face == term.top else f"x={face}")
        words.refuse_ambiguous(at, "multiply or explode", [words.replaced(at, at + 1, "*"), exploding])
    elif words.since(at, at + 1) == "x" and words.peek(1) in ("+", "-", "", *TARGETS):  # Foundry's 1d6x+2 explodes too.
        words.refuse_ambiguous(at, "multiply or explode", [words.replaced(at, at + 1, sign) for sign in "*!"])


def _names_exploding_faces(words: Words, term: Term) -> bool:
    """Whether a comparison after the ! or x that comes next says which faces explode, and is no target."""
    at = words.position
    if words.peek() == "x":
        return True
    if words.stored or words.peek(1) not in COMPARISONS or not words.at_number(2):
        return False
    if not (faces := Comparison(words.peek(1), int(words.peek(2)))).divides(term.ways):
        return False
    rest = words.all[at + 3 :]
    if not any(word in (*COMPARISONS, *TARGETS, "cs") for word in rest) and rest[-1:] != ["+"]:
        hits = [words.replaced(at + 1, at + 1, "cs")] if term.count > 1 else []
        spellings = [*hits, words.replaced(at, at + 1, "x"), _as_total(words, at + 1, faces, at + 3)]
        readings = f"{'count hits, ' * len(hits)}say which faces explode, or judge the total"
        words.refuse_ambiguous(at + 1, readings, spellings)
    return True


def _exploding(words: Words, term: Term, may_name_faces: bool) -> Term:
    if term.explodes or term.reroll:
        raise words.error("dice that explode cannot also be rerolled, nor explode twice")
    if type(term.die) is not DieType:
        raise words.error(f"a {term.die.name} does not explode")
    words.position += 1
    if words.at_number() and words.touches_last() and words.peek(1) != "+" and int(words.peek()) in term.ways:
        # Roll20's 3d6!6 explodes on that face.
        at, face = words.position, int(words.peek())
        error = words.error("write the face that explodes after x=")
        raise error.perhaps(words.replaced(at - 1, at + 1, "!" if face == term.top else f"x={face}"))
    if not (may_name_faces and words.peek() in COMPARISONS):
        return replace(term, explodes=True)
    faces = _faces(words, "the face that explodes")
    if not faces.divides(term.ways):
        raise words.error(f"some faces of a {term.die.name} must explode, and some not", back=1)
    only_top = list(filter(faces.met_by, term.ways)) == [term.top]
    return replace(term, explodes=True, explodes_on=None if only_top else faces)


def _botching(words: Words, term: Term, hit: Comparison) -> Term:
    words.position += 1
    botch = _faces(words, "the face that takes away a hit")
    faces = list(filter(botch.met_by, map(term.counts_for, term.ways)))
    if not faces or any(map(hit.met_by, faces)):
        raise words.error(f"a hit is taken away by a face of a {term.die.name} that is no hit", 1, ["1"])
    return replace(term, botch=botch)


def _rerolled(words: Words, term: Term) -> Term:
    if term.explodes or term.reroll:
        raise words.error("a term has one reroll at most, and none if it explodes")
    once = words.take(REROLLS) == "ro"
    named = words.at_number() or words.peek() in COMPARISONS
    reroll = _faces(words, "the face to reroll") if named else Comparison("=", min(term.die.ways))
    if reroll.sign == "=" and reroll.number < 0:
        reroll = Comparison("<=", reroll.number)  # dFro-1 would read as a subtraction
    if not reroll.divides(term.die.ways):
        problem = f"that would reroll {'every' if reroll.met_by(term.top) else 'no'} face of a {term.die.name}"
        raise words.error(problem, back=1, instead=["1", "2"])
    return replace(term, reroll=reroll, once=once)


def _limited(words: Words, term: Term) -> Term:
    word = words.take(LIMITS)
    if (term.least if word == "min" else term.most) is not None:
        raise words.error(f"a term has one {word} at most", back=1)
    number = words.number("what a face counts for", 2)
    low = min(term.die.ways) if term.least is None else term.least
    high = term.top if term.most is None else term.most
    if not low <= number <= high:
        raise words.error(f"expected a number from {low} to {high}", back=1, instead=[str(high)])
    return replace(term, least=number) if word == "min" else replace(term, most=number)
