"""The two systems on one page, for a convention's visitors. It needs nothing else, so it can be saved or printed."""

from collections.abc import Iterable
from fractions import Fraction
from html import escape

from engine.check import percent
from engine.d11 import D11, TARGETS
from engine.effects import Opportunity
from engine.two_dice import NAMES
from firmware.settings import Settings

_STYLE = """
body { font: 1rem/1.35 Georgia, serif; color: #1c1a16; background: #fbf6ea; }
body { max-width: 44rem; margin: auto; padding: 1rem; }
h1, h2, p { margin: 0.5em 0; overflow-wrap: anywhere; }
h2 { border-bottom: 2px solid #a87b1c; }
table { border-collapse: collapse; width: 100%; margin: 0.5em 0; }
th, td { text-align: left; padding: 0.2em 0.5em 0.2em 0; border-bottom: 1px solid #d8ccb0; vertical-align: top; }
a { display: block; background: #1c1a16; color: #fbf6ea; padding: 0.85rem; text-align: center; }
@media print { body { font-size: 10.5pt; background: none; padding: 0; } a { display: none; } }
"""


def rules_page(settings: Settings, saved: bool = False) -> str:
    """One that is being `saved` has no link back to the tower."""
    title, house = escape(settings.convention.title or "Two ways to roll"), settings.house
    targets = [
        (name, f"{target} or more", percent(D11(target).chance or Fraction())) for name, target in TARGETS.items()
    ]
    effects = zip(*([effect.words for effect in each.effects] for each in Opportunity), strict=True)
    dice = [
        (kind, hard, skill) for (hard, kind), skill in zip(NAMES["difficulty"].items(), NAMES["skill"], strict=True)
    ]
    house_rules = [
        house.effect_modifier and f"An effect helps or hinders a check by {house.effect_modifier}.",
        house.doubles_quality and f"Doubles add {house.doubles_quality} to the quality.",
        house.doubles_text and f"On doubles: {house.doubles_text}",
    ]
    here = " ".join(escape(str(rule)) for rule in house_rules if rule)
    return f"""<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>{title}</title><style>{_STYLE}</style>
<h1>{title}</h1>
{"" if saved else '<a href="/rules?save=true">Save this page to take home</a>'}
<h2>The d11</h2>
<p>Throw a d12 and add any modifier. Reach the target and you succeed.</p>
{_table(("Difficulty", "Target", "Chance"), targets)}
<p><b>A 12 is an Opportunity.</b> Throw again, as often as 12s come. If the next face is even, Things Get Better; if it
is odd, Things Get Worse. The last face is your number. Succeed or fail, pick one effect for each Opportunity.</p>
{_table([each.words for each in Opportunity], effects)}
<h2>Two dice</h2>
<p>Pick a difficulty die, and throw it with your skill die. Add 1 if you have a specific skill for the task. Meet or
beat the difficulty die and you succeed. <b>Its face is the quality</b> of your success, so a bigger die is a gamble
on a better result. Equal faces are doubles.</p>
{_table(("Die", "Difficulty", "Skill"), dice)}
{here and f"<p><b>House rules.</b> {here}</p>"}
</html>
"""


def _table(heads: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    def row(cells: Iterable[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{row(heads, 'th')}{''.join(row(cells, 'td') for cells in rows)}</table>"
