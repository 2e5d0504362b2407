"""From words to an expression tree.

sum     = product {("+" | "-") product}
product = factor {("*" | "x" | "/") factor}
factor  = number | term | "(" sum ")" | "{" sum {"," sum} "}" keep
term    = [count] die {rule}

`modifiers` reads the rules of a term, and those of a pool whose hits are counted.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from engine.check import MAX_DICE
from engine.everyday.dice import D20, DICE, DieType, TwoDigits
from engine.everyday.modifiers import KEEPS, TARGETS, as_pool, counted, keep_rule, with_rules
from engine.everyday.term import COMPARISONS, Comparison, Term
from engine.everyday.tree import Group, Product, Sum
from engine.kinds import COLOUR_NAMES, Colour, Kind
from engine.text import MAX_NUMBER, TextError, Words

MAX_DEPTH = 10
MAX_TOTAL = 1_000_000
ADVANTAGES = {"adv": 1, "advantage": 1, "dis": -1, "disadv": -1, "disadvantage": -1}
_TWO_DIGITS = {"d66": Kind.D6, "d100": Kind.D10, "d%": Kind.D10}


class Ending(NamedTuple):
    """A sum, and what was said after it."""

    tree: Sum
    target: Comparison | None = None
    advantage: int = 0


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

    def check(self, options: Mapping[str, Callable[[], None]] | None = None) -> Ending:
        """A sum, then its target and advantage in either order. `options` read what follows a game's own words."""
        words, options = self.words, options or {}
        tree = self._more(self._first) if self._first else self.sum()
        if not tree.parts:
            raise words.error("expected a die", instead=["d6"]).perhaps(
                f"d20+{words.text.removeprefix('+')}".replace("+-", "-")
            )
        if pool := self._pool(tree):
            return Ending(Sum.of(pool))
        target, target_at, advantages = None, 0, set()
        while words.peek():
            if word := words.take(ADVANTAGES):
                if not (d20 := lone_d20(tree)) or d20.explodes:
                    raise words.error(f"{word} needs a single d20 that does not explode", back=1)
                advantages.add(ADVANTAGES[word])
            elif word := words.take(options):
                options[word]()
            elif target:
                raise self._after_target(target, target_at)
            else:
                target_at, target = words.position, self._target()
            tree = tree if target else self._more(tree)
        if sum(term.count for term in self._terms) + bool(sum(advantages)) > MAX_DICE:
            raise words.error(f"a check has at most {MAX_DICE} dice", back=1)
        return Ending(tree, target, sum(advantages))

    def _pool(self, tree: Sum) -> Term | None:
        """The dice with what counts as a hit, if that is what comes next."""
        words, start, term = self.words, self.words.position, tree.only
        if words.peek() == "cs":
            self._refuse_lone_d20(tree)
            if not isinstance(term, Term):
                raise words.error("hits are counted on one term of dice, with nothing added")
            return counted(words, term)
        direct = words.all[start - 1] != ")" and words.all[start - 2] not in ("+", "-")
        if direct and (words.peek() in COMPARISONS or (words.at_number() and words.peek(1) == "+")):
            target = self._target()
            words.position = start
            if isinstance(term, Term) and as_pool(term, target):
                return counted(words, term)
        return None

    def _refuse_lone_d20(self, tree: Sum) -> None:
        """After one d20, cs sets the critical range in Roll20, where > includes its number, and counts in Foundry."""
        words, start = self.words, self.words.position
        d20 = tree.parts[0][1]
        if not (isinstance(d20, Term) and d20.die == D20 and d20.keep == 1):
            return
        words.position += 1
        sign, number = words.take(COMPARISONS) or "=", words.number("the face")
        rest = Sum(tree.parts[1:], tree.constant).text if len(tree.parts) > 1 or tree.constant else ""
        rest = f"{'+' * (rest[:1] not in '-')}{rest}{words.since(words.position)}"
        advantage = {"1d20": "", "2d20kh1": " adv", "2d20kl1": " dis"}.get(d20.text)
        spellings = []
        if advantage is not None and (sign in (">", ">=") or (sign, number) == ("=", 20)):
            spellings.append(f"attack {rest}{advantage} crit {number}")
        if not rest:
            at_least = {">": number + 1, ">=": number}.get(sign)
            spellings.append(f"{d20.text} vs {at_least}" if at_least else f"({d20.text}){sign}{number}")
        words.refuse_ambiguous(start, "make a face critical or judge the roll", spellings)
        words.position = start

    def _after_target(self, target: Comparison, target_at: int) -> TextError:
        """A number after the target may be meant for the dice or for the target, so both are offered."""
        words, end = self.words, self.words.position
        error = words.error("the check should end after its target")
        if words.peek() not in ("+", "-"):
            return error
        dice, rest = words.since(0, target_at), words.since(end)
        meanings = [f"{dice}{rest} {words.since(target_at, end)}"]
        if len(words.all) == end + 2 and words.at_number(1) and words.all[end - 1].isdigit() and target.number >= 0:
            meanings.append(words.replaced(end - 1, end + 2, str(target.number + int(words.peek() + words.peek(1)))))
        return error.perhaps(*meanings)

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
        return Sum.of(Group(tuple(members), *keep_rule(words, len(members), "terms")))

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
        term = with_rules(words, Term(len(self._terms), die, count, count))
        self._terms.append(term)
        named = any(getattr(each.die, "colours", (None,))[0] for each in self._terms)
        if named and (len(self._terms) > 1 or count > 1 or term.reroll):
            raise words.error("name colours only for a single d100 or d66", back=words.position - start)
        return term

    def _colours(self) -> list[Colour]:
        """Reads the colour of the tens die and, if there is a second colour, that of the units."""
        words, colours = self.words, list[Colour]()
        while len(colours) < 2 and (name := words.take(COLOUR_NAMES)):
            if COLOUR_NAMES[name] in colours:
                raise words.error("the two dice need different colours", back=1)
            colours.append(COLOUR_NAMES[name])
            if words.peek(1) in COLOUR_NAMES:
                words.take(("/",))
        return colours

    def _die(self) -> DieType:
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

    def _target(self) -> Comparison:
        words, start = self.words, self.words.position
        if words.at_number() and words.peek(1) == "+":
            target = Comparison(">=", words.number())
            words.position += 1
            return target
        if words.take(TARGETS):
            words.take((".",))
            words.take(("dc", "ac"))
            if words.peek() in COMPARISONS:
                dice = words.since(0, start)
                raise words.error("write vs or a comparison, but not both").perhaps(
                    f"{dice} vs {words.since(words.position + 1)}"
                    if words.peek() == ">="
                    else f"({dice}){words.since(words.position)}"
                )
            sign: str | None = ">="
        elif not (sign := words.take(COMPARISONS)):
            word = words.peek()
            is_count = words.touches_last() and words.since(start - 1, start) == ")"  # as in (1d4)d6
            instead = [f"+{word}", f"vs {word}"] if (words.at_number() or words.at_die()) and not is_count else []
            raise words.error("expected +, -, or a target such as vs 15", instead=instead)
        usual = max(1, sum(term.largest for term in self._terms) * 3 // 4)
        return Comparison(sign or "", words.sign() * words.number("the target, a number", usual))
