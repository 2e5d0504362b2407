"""An evening's summary as one web page that needs no other file."""

from base64 import b64encode
from html import escape

from firmware.records.history.evening import Evening, Player
from firmware.records.log.records import RolledDie, Use
from firmware.text.plurals import counted

_MOST_POINTS = 200
_MOST_MARKS = 24
_STYLE = """
body { margin: 0 auto; max-width: 60rem; padding: 1rem; background: #10282e; color: #faf0d7;
       font: 1rem/1.45 "Roboto Slab", Georgia, serif; overflow-wrap: anywhere }
h1 { font-size: 1.5rem } h1, h2 { color: #ffc233 } h3, p { margin: 0 0 .4rem } small { color: #a5c2be }
.cards { display: grid; gap: .8rem; grid-template-columns: repeat(auto-fill, minmax(17rem, 1fr)) }
.cards > div { background: #1e424a; padding: .9rem }
.dice { display: flex; flex-wrap: wrap; gap: .5rem } figure { margin: 0; text-align: center }
img, figure b { display: block; width: 5rem; height: 5rem; background: #091a1f; font-size: 2rem; line-height: 5rem }
svg { width: 100%; background: #091a1f } svg text { fill: #a5c2be; font-size: 11px }
.better { color: #7ccfff } .worse { color: #e2a4ff }
"""


def page(evening: Evening) -> str:
    reach = max([2.0, *(abs(lead) for player in evening.players for lead in player.lead)])
    sections = {"Luck against the odds": [_player(player, reach) for player in evening.players]} | {
        heading: [
            f"<p>{escape(caption)}</p><div class=dice>"
            + "".join(_die(die) for die in roll.dice if die.use is Use.COUNTED)
            + "</div>"
            for caption, roll in top
        ]
        for heading, top in evening.highlights.items()
    }
    sections["The reader"] = [f"<p>{escape(evening.reader.text)}</p>"] * bool(evening.reader.dice)
    body = "".join(
        f"<h2>{heading}</h2><div class=cards>{''.join(f'<div>{card}</div>' for card in cards)}</div>"
        for heading, cards in sections.items()
        if cards
    )
    title = escape(evening.title)
    return (
        '<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content="width=device-width">'
        f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>{body}</html>\n"
    )


def _player(player: Player, reach: float) -> str:
    marks = "".join(
        f"<span class={verdict}>{mark * min(player.opportunities[verdict], _MOST_MARKS)}</span>"
        for verdict, mark in (("better", "▲"), ("worse", "▼"))
    )
    return (
        f"<h3>{escape(player.name)} <small>{counted(player.rolls, 'roll')}</small></h3>{_chart(player.lead, reach)}"
        + "".join(f"<p>{escape(line)}.</p>" for line in player.lines())
        + f"<p aria-hidden=true>{marks}</p>"
    )


def _chart(lead: list[float], reach: float) -> str:
    """Every player's chart has one scale: `reach` successes either side of the odds."""
    if not lead:
        return ""
    lead = [0, *lead]
    shown = [*range(0, len(lead) - 1, len(lead) // _MOST_POINTS + 1), len(lead) - 1]
    points = " ".join(f"{300 * at / (len(lead) - 1):.1f},{60 - 45 * lead[at] / reach:.1f}" for at in shown)
    return (
        f'<svg viewBox="0 0 300 120" role=img aria-label="Successes against the odds, ending at {lead[-1]:+.1f}">'
        '<path d="M0 60H300" stroke="#a5c2be" stroke-dasharray="3 3"/>'
        f'<polygon points="{points} 300,60" fill="#ffc233" opacity=".2"/>'
        f'<polyline points="{points}" fill="none" stroke="#ffc233" stroke-width="2" stroke-linejoin="round"/>'
        f'<text x="4" y="13">{reach:.0f} ahead of the odds</text><text x="4" y="116">{reach:.0f} behind</text></svg>'
    )


def _die(die: RolledDie) -> str:
    picture = f"<b>{die.value}</b>"
    if die.picture:
        picture = f'<img alt="" src="data:image/jpeg;base64,{b64encode(die.picture).decode()}">'
    return f"<figure>{picture}<figcaption>{die.kind.words}: {die.value}</figcaption></figure>"
