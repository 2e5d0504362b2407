"""The few words that the screen and the OLED both add, to tell the roll on show from the one to come."""

from firmware.table.view import PartView, Phase, ResultView, View


def figure(result: ResultView | PartView) -> str:
    return str(result.number).replace("-", "−") if result.has_number else ""


def title(view: View) -> tuple[str, str]:
    """What the check on show is called and, if that is a name or a label, its dice."""
    result = view.result if view.phase is Phase.RESULT else None
    check = view.check
    text, name, label = (result.check, result.preset, result.label) if result else (check.text, check.name, check.label)
    return (name or label, text.removesuffix(f" # {label}")) if name or label else (text, "")


def next_check(view: View) -> str:
    """Empty unless the table has moved on to another check or player while a result is still up."""
    if view.convention or not view.moved_on:
        return ""
    return "Next: " + " · ".join(filter(None, (view.player, view.check.text, view.check.chance)))
