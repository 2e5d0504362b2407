"""Seeded random expressions, each written three ways: as check text, for icepool, and for rpg-dice-roller."""

import operator
from functools import cache
from math import ceil, log
from random import Random
from typing import NamedTuple

import icepool

RARE = 1e-10
"""icepool follows explosions until they are as rare as this."""
SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}
DICE = {f"d{sides}": icepool.d(sides) for sides in (2, 3, 4, 6, 8, 10, 12, 20, 100)} | {
    "dF": icepool.Die([-1, 0, 1]),
    "d66": 10 * icepool.d6 + icepool.d6,
}


class Expression(NamedTuple):
    text: str
    die: icepool.Die
    theirs: str
    """In rpg-dice-roller's notation."""


def term(random: Random, explosions: bool, counted: bool = False) -> Expression:
    name = random.choice(list(DICE))
    die, big = DICE[name], name in ("d66", "d100")
    count = random.randint(1 + counted, 2 if big else 5)
    text = theirs = f"{count}{name}"
    worth, keep, lowest = (lambda value: value), count, False
    explodes = explosions and not big and name != "dF" and random.random() < 0.3
    if explodes:
        text = theirs = f"{text}!"
    else:
        if random.random() < 0.3:
            sign, number = _comparison(random, die, lowest=0)
            once, faces = random.random() < 0.5, [face for face in die.outcomes() if SIGNS[sign](face, number)]
            die = die.reroll(faces, depth=1 if once else "inf")
            text += f"{'ro' if once else 'rr'}{sign.strip('=') and sign}{number}"
            theirs += f"{'ro' if once else 'r'}{sign}{number}"
        if count > 1 + counted and random.random() < 0.4:
            keep, lowest = random.randint(1 + counted, count - 1), random.random() < 0.5
            rule = random.choice((f"k{'hl'[lowest]}{keep}", f"d{'lh'[lowest]}{count - keep}"))
            text, theirs = text + rule, theirs + rule
    if counted and len(die) > 1:
        sign, number = _comparison(random, die, lowest=0)
        worth = lambda value: int(SIGNS[sign](value, number))  # noqa: E731
        text, theirs = f"{text}cs{sign}{number}", f"{theirs}{f'={max(die)}' * explodes}{sign}{number}"
    if explodes:
        depth = ceil(log(RARE, 1 / len(die)))
        again = {face: worth(face) + icepool.Again if face == max(die) else worth(face) for face in die.outcomes()}
        return Expression(text, count @ icepool.Die(list(again.values()), again_depth=depth, again_end=0), theirs)
    pool = die.pool(count)
    return Expression(text, (pool.lowest(keep) if lowest else pool.highest(keep)).sum(worth), theirs)


def _comparison(random: Random, die: icepool.Die, lowest: int) -> tuple[str, int]:
    """One that some faces meet and some do not."""
    while True:
        sign, number = random.choice(list(SIGNS)), max(lowest, random.choice(die.outcomes()))
        if len({SIGNS[sign](face, number) for face in die.outcomes()}) == 2 or len(die) == 1 or max(die) <= lowest:
            return sign, number


def expression(random: Random, depth: int = 2, explosions: bool = True) -> Expression:
    shape = random.choice(("term", "+", "-", "number", "*", "/", "group")) if depth else "term"
    if shape == "term":
        return term(random, explosions)
    first, number = expression(random, depth - 1, explosions), random.randint(1, 4)
    if shape == "number":
        number *= random.choice((1, -1))
        return Expression(f"{first.text}{number:+}", first.die + number, f"{first.theirs}{number:+}")
    if shape == "*":
        return Expression(f"({first.text})*{number}", first.die * number, f"({first.theirs})*{number}")
    if shape == "/":
        return Expression(f"({first.text})/{number}", first.die // number, f"floor(({first.theirs})/{number})")
    second = expression(random, depth - 1, explosions and shape != "-")
    if shape != "group":
        die = first.die + second.die if shape == "+" else first.die - second.die
        return Expression(f"{first.text}{shape}({second.text})", die, f"{first.theirs}{shape}({second.theirs})")
    members = [first, second]
    if len(first.die) * len(second.die) < 400:
        members.append(term(random, explosions=False))
    keep, lowest = random.randint(1, len(members) - 1), random.random() < 0.5
    die = (icepool.lowest if lowest else icepool.highest)(*(member.die for member in members), keep=keep)
    rule = f"k{'hl'[lowest]}{keep}"
    return Expression(
        f"{{{','.join(member.text for member in members)}}}{rule}",
        die,
        f"{{{','.join(member.theirs for member in members)}}}{rule}",
    )


@cache
def seeded(seed: int) -> Expression:
    random = Random(seed)
    return term(random, True, counted=True) if seed % 5 == 0 else expression(random, random.randint(0, 2))


def throw(check, random: Random) -> dict[str, int]:
    faces = {}
    while needed := check.needs(faces):
        slot = random.choice(needed[0].options)
        faces[slot.key] = random.choice(slot.faces)
    return faces
