"""The engine against two independent rollers: odds against icepool, and totals against rpg-dice-roller.

npm install --prefix FOLDER @dice-roller/rpg-dice-roller
python -m tests.engine.oracles FOLDER --count 5000
"""

import json
import re
import subprocess
from argparse import ArgumentParser
from collections import Counter
from fractions import Fraction
from pathlib import Path
from random import Random

from engine.everyday.distribution import NoOdds
from engine.rulebook import parse
from engine.slots import FUDGE_KEY
from tests.engine.expressions import SIGNS, seeded

ROLLER = """
const { DiceRoll, Dice, NumberGenerator } = require("@dice-roller/rpg-dice-roller");
NumberGenerator.generator.engine = NumberGenerator.engines.MersenneTwister19937.seed(1);
let rolled;
for (const kind of [Dice.StandardDice, Dice.FudgeDice]) {
  const own = kind.prototype.rollOnce;
  kind.prototype.rollOnce = function () {
    const result = own.call(this);
    if (!rolled.has(this)) rolled.set(this, []);
    rolled.get(this).push(result.value);
    return result;
  };
}
const results = JSON.parse(require("fs").readFileSync(0)).map((notation) => {
  rolled = new Map();
  return { total: new DiceRoll(notation).total, terms: [...rolled.values()] };
});
console.log(JSON.stringify(results));
"""


def odds_agree(seed):
    """Raises AssertionError. Gives "exact", "listed" for exploding dice, or "refused"."""
    text, die, _ = seeded(seed)
    check, random = parse(text), Random(seed)
    try:
        odds = check.odds()
    except NoOdds:
        return "refused"
    (table,) = odds.tables.values()
    finite = "!" not in text
    close = Fraction(0) if finite else Fraction(1, 10**8)
    assert all(abs(die.probability(total) - table.get(total, 0)) <= close for total in range(min(die), max(table) + 1))
    assert sum(table.values()) + odds.chances.get("higher", 0) == 1, text
    assert odds.mean is None or abs(odds.mean - die.mean()) <= close * 10**3, text
    if "total" in odds.tables:
        sign, target = random.choice(list(SIGNS)), random.choice(list(table)) + random.randint(-1, 1)
        chance = parse(f"({text}){sign}{target}").chance
        assert abs(chance - die.probability(sign.replace("=", "==") if sign == "=" else sign, target)) <= close, text
    return "exact" if finite else "listed"


def typed_faces(check, terms):
    """rpg-dice-roller follows each die's rerolls and explosions to their end, and throws no stand-ins."""
    faces = {}
    for (term, _), values in zip(check.tree.leaves, terms, strict=True):
        later = iter(values[term.count :])
        for number, value in enumerate(values[: term.count]):
            key, suffix = f"{term.place}.{number}", "!" if term.explodes else "r"
            for depth in range(len(values)):
                faces |= physical(term.die.name, key, value)
                if not term.calls_again(value, depth):
                    break
                key, value = key + suffix, next(later)
        assert next(later, None) is None
    return [faces[slot.key] for slot in check.slots(faces)]


def physical(name, key, value):
    if name == "d100":
        return {key: value % 100 // 10 * 10, f"{key}u": value % 10}
    return {key + FUDGE_KEY: value} if name == "dF" else {key: value * {"d2": 3, "d3": 2}.get(name, 1)}


def totals_disagree(folder, seeds):
    """The number compared, and those that differ. There, a d66 is another die and groups do not nest."""
    cases = [case for case in map(seeded, seeds) if not re.search(r"d66|\{[^}]*\{", case.text)]
    notations = json.dumps([case.theirs for case in cases])
    run = subprocess.run(
        ["node", "-e", ROLLER], input=notations, cwd=folder, stdout=subprocess.PIPE, text=True, check=True
    )
    differ = []
    for case, theirs in zip(cases, json.loads(run.stdout), strict=True):
        check = parse(case.text)
        if (ours := check.resolve(typed_faces(check, theirs["terms"])).number) != theirs["total"]:
            differ.append((case.text, ours, theirs))
    return len(cases), differ


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=5000)
    args = parser.parse_args()
    compared, differ = totals_disagree(args.folder, range(args.count))
    print(f"rpg-dice-roller: {len(differ)} of {compared} totals differ", *differ[:10], sep="\n", flush=True)
    print("icepool: all agree", dict(Counter(map(odds_agree, range(args.count)))))
    return bool(differ)


if __name__ == "__main__":
    raise SystemExit(main())
