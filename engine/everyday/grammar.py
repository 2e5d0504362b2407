"""From words to an expression tree.

sum     = product {("+" | "-") product}
product = factor {("*" | "x" | "/") factor}
factor  = number | term | "(" sum ")" | "{" sum {"," sum} "}" keep
term    = [count] die {"!" | reroll | keep}
"""

from dataclasses import replace
from typing import NamedTuple

from engine.check import MAX_DICE
from engine.everyday.dice import D20, DICE, Die, TwoDigits
from engine.everyday.term import COMPARISONS, Comparison, Term
from engine.everyday.tree import Group, Product, Sum
from engine.kinds import COLOUR_NAMES, Colour, Kind
from engine.text import MAX_NUMBER, VERSUS, Words

MAX_DEPTH = 10
MAX_TOTAL = 1_000_000
KEEPS = ("k", "kh", "kl", "dl", "dh")
REROLLS = ("ro", "rr")
TARGETS = (*VERSUS, "dc", "ac")
ADVANTAGES = {"adv": 1, "advantage": 1, "dis": -1, "disadv": -1, "disadvantage": -1}
_TWO_DIGITS = {"d66": Kind.D6, "d100": Kind.D10, "d%": Kind.D10}


class Ending(NamedTuple):
    """A sum, and what was said after it."""

    tree: Sum
    target: Comparison | None = None
    advantage: int = 0
    direct: bool = False
    """The target is a comparison straight after the dice."""


def at_coloured_digits(words: Words) -> bool:
    """Whether the colours of a d100's or d66's two dice come next."""
    ahead = 0
    while words.peek(ahead) in COLOUR_NAMES or (ahead and words.peek(ahead) in ("/", "1")):
        ahead += 1
    return bool(ahead) and words.peek(ahead) in _TWO_DIGITS


def lone_d20(tree: Sum) -> Term | None:
    """The one d20 that advantage would double."""
    found = [term for term, _ in tree.leaves if term.die == D20]
    return found[0] if len(found) == 1 and (1, found[0]) in tree.parts and found[0].count == 1 else None


class Parser:
    def __init__(self, words: Words, first: Sum | None = None) -> None:
        """`first` is what a game throws unasked, for the text to add to."""
        self.words = words
        self._first = first
        self._terms = [term for term, _ in first.leaves] if first else []
        self._depth = 0

    def check(self) -> Ending:
        """A sum, then its target and advantage in either order."""
        words = self.words
        tree = self._more(self._first) if self._first else self.sum()
        if not tree.parts:
            raise words.error("expected a die", instead=["d6"]).perhaps(
                f"d20+{words.text.removeprefix('+')}".replace("+-", "-")
            )
        last, target, advantages = words.position, None, set()
        direct = words.all[last - 1] != ")" and words.all[last - 2] not in ("+", "-")
        while words.peek():
            if word := words.take(ADVANTAGES):
                if not (d20 := lone_d20(tree)) or d20.explodes:
                    raise words.error(f"{word} needs a single d20 that does not explode", back=1)
                advantages.add(ADVANTAGES[word])
                tree = tree if target else self._more(tree)
            elif target:
                moved = f"{words.since(0, last)}{words.since(words.position)} {words.since(last, words.position)}"
                raise words.error("the check should end after its target").perhaps(moved)
            else:
                direct &= words.position == last and words.peek() not in TARGETS
                target = self._target()
        if sum(term.count for term in self._terms) + bool(sum(advantages)) > MAX_DICE:
            raise words.error(f"a check has at most {MAX_DICE} dice", back=1)
        return Ending(tree, target, sum(advantages), direct)

    def sum(self) -> Sum:
        sign = self.words.sign()
        return self._more(Sum().plus(self._product(), sign))

    def _more(self, tree: Sum) -> Sum:
        while self.words.peek() in ("+", "-"):
            sign = self.words.sign()
            tree = tree.plus(self._product(), sign)
        if abs(tree.constant) > MAX_NUMBER:
            raise self.words.error(f"the numbers may add up to at most {MAX_NUMBER}", back=1)
        return tree

    def _product(self) -> Sum:
        words, left = self.words, self._factor()
        while operator := words.take(("*", "x", "/")):
            sign = words.sign()
            right, divides = Sum().plus(self._factor(), sign), operator == "/"
            if divides and (right.parts or right.constant < 1):
                raise words.error("divide by a number above 0", back=1, instead=["2"])
            if left.parts or right.parts:
                left = Sum.of(Product(left, right, divides))
            else:
                left = Sum(constant=left.constant // right.constant if divides else left.constant * right.constant)
            if left.largest > (MAX_TOTAL if left.parts else MAX_NUMBER):
                raise words.error(f"a product may reach at most {MAX_TOTAL if left.parts else MAX_NUMBER}", back=1)
        return left

    def _factor(self) -> Sum:
        words = self.words
        if words.at_die(words.at_number()) or at_coloured_digits(words):
            return Sum.of(self._term())
        if not (bracket := words.take(("(", "{"))):
            return Sum(constant=words.number("a die or a number"))
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise words.error(f"brackets go at most {MAX_DEPTH} deep", back=1)
        inside = self._bracketed() if bracket == "(" else self._group()
        self._depth -= 1
        return inside

    def _bracketed(self) -> Sum:
        inside = self.sum()
        self._close(")")
        return inside

    def _group(self) -> Sum:
        words, members = self.words, [self.sum()]
        while words.take((",",)):
            members.append(self.sum())
        if len(members) < 2:
            raise words.error("expected a comma: a group keeps among whole terms, as in {1d8,1d6}kh1")
        self._close("}")
        if words.peek() not in KEEPS:
            raise words.error("say which to keep, such as kh1 or kl1", instead=[f"kh1 {words.peek()}"])
        return Sum.of(Group(tuple(members), *self._keep(len(members), "terms")))

    def _close(self, bracket: str) -> None:
        if not self.words.take((bracket,)):
            raise self.words.error(f"expected {bracket}", instead=[bracket + self.words.peek(), bracket])

    def _term(self) -> Term:
        words, colours = self.words, self._colours()
        start = words.position
        count = words.number() if words.at_number() else 1
        room = MAX_DICE - sum(term.count for term in self._terms)
        if not 0 < count <= room:
            problem = f"a check has at most {MAX_DICE} dice" if count else "throw at least one die"
            raise words.error(problem, back=words.position - start, instead=[str(room if count else 1)])
        die = self._die()
        if die.name in _TWO_DIGITS and (colours := colours or self._colours()):
            die = TwoDigits(die.name, _TWO_DIGITS[die.name], colours=(colours[0], [*colours, None][1]))
        term = self._rules(Term(len(self._terms), die, count, count))
        self._terms.append(term)
        named = any(getattr(each.die, "colours", (None,))[0] for each in self._terms)
        if named and (len(self._terms) > 1 or count > 1 or term.reroll):
            raise words.error("name colours only for a single d100 or d66", back=words.position - start)
        return term

    def _colours(self) -> list[Colour]:
        """The tens, and perhaps the units."""
        words, colours = self.words, list[Colour]()
        while len(colours) < 2 and (name := words.take(COLOUR_NAMES)):
            if COLOUR_NAMES[name] in colours:
                raise words.error("the two dice need different colours", back=1)
            colours.append(COLOUR_NAMES[name])
            if words.peek(1) in COLOUR_NAMES:
                words.take(("/",))
        return colours

    def _die(self) -> Die:
        words = self.words
        prefix = words.take(("d",)) or ""
        if not (die := DICE.get(prefix + words.peek())):
            sides = words.peek().removeprefix("d")
            wanted = int(sides) if sides.isascii() and sides.isdigit() else 6
            nearest = min((name for name in DICE if name[1:].isdigit()), key=lambda name: abs(int(name[1:]) - wanted))
            names = ", ".join(dict.fromkeys(die.name for die in DICE.values()))
            raise words.error(f"expected one of {names}", instead=[nearest.removeprefix(prefix)])
        words.position += 1
        return die

    def _rules(self, term: Term) -> Term:
        words, kept = self.words, False
        while (word := words.peek()) in ("!", "r", *KEEPS, *REROLLS):
            if word == "r":
                raise words.error("games disagree on r: ro rerolls once, and rr rerolls until not", instead=REROLLS)
            if term.explodes or (word == "!" and (kept or term.reroll)):
                raise words.error("dice that explode cannot also be kept or rerolled, nor explode twice")
            if (kept and word in KEEPS) or (term.reroll and word in REROLLS):
                raise words.error("a term has one keep and one reroll at most")
            if word == "!":
                if type(term.die) is not Die:
                    raise words.error(f"a {term.die.name} does not explode")
                words.position += 1
                term = replace(term, explodes=True)
            elif word in KEEPS:
                keep, lowest = self._keep(term.count, "dice")
                term, kept = replace(term, keep=keep, lowest=lowest), True
            else:
                term = self._reroll(term)
        return term

    def _keep(self, count: int, what: str) -> tuple[int, bool]:
        words = self.words
        rule = words.take(KEEPS) or ""
        number = words.number() if words.at_number() else 1
        keep = number if rule[0] == "k" else count - number
        if not 1 <= keep <= count:
            nearest = str(max(1, min(number, count - 1)))
            raise words.error(f"keep at least 1 of the {what}, and at most the {count} thrown", 1, [nearest])
        return keep, rule in ("kl", "dh") and keep < count

    def _reroll(self, term: Term) -> Term:
        words = self.words
        once = words.take(REROLLS) == "ro"
        if sign := words.take(COMPARISONS):
            reroll = Comparison(sign, words.sign() * words.number("the face to reroll"))
        else:
            reroll = Comparison("=", words.number() if words.at_number() else min(term.die.ways))
        if reroll.sign == "=" and reroll.number < 0:
            reroll = Comparison("<=", reroll.number)  # dFro-1 would read as a subtraction
        met = {reroll.met_by(value) for value in term.die.ways}
        if len(met) == 1:
            problem = f"that would reroll {'every' if True in met else 'no'} face of a {term.die.name}"
            raise words.error(problem, back=1, instead=["1", "2"])
        return replace(term, reroll=reroll, once=once)

    def _target(self) -> Comparison:
        words = self.words
        if words.at_number() and words.peek(1) == "+":
            target = Comparison(">=", words.number())
            words.position += 1
            return target
        if words.take(TARGETS):
            words.take((".",))
            words.take(("dc", "ac"))
            sign: str | None = ">="
        elif not (sign := words.take(COMPARISONS)):
            word = words.peek()
            instead = [f"+{word}", f"vs {word}"] if words.at_number() or words.at_die() else []
            raise words.error("expected +, -, or a target such as vs 15", instead=instead)
        usual = max(1, sum(term.largest for term in self._terms) * 3 // 4)
        return Comparison(sign or "", words.sign() * words.number("the target, a number", usual))
