from argparse import ArgumentParser, Namespace

from engine.check import Check
from engine.text import CheckError, parse_faces
from firmware.board.paths import Paths
from firmware.settings import load_settings
from firmware.text.console import complain, emit, say
from firmware.text.suggest import choices


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("check", metavar="CHECK", help='in quotes, such as "d11 average", "d20+5 vs 15" or auto')
    parser.add_argument(
        "faces", metavar="FACE", nargs="*", help="in the order that the check names its dice; d8=5 names the die"
    )
    add_player(parser)


def add_player(parser: ArgumentParser) -> None:
    parser.add_argument("--player", metavar="NAME", default="", help="use this character's own names")


def check_of(text: str, player: str) -> Check:
    settings = load_settings(Paths.find().settings)
    try:
        return settings.rulebook.parse(text, player)
    except CheckError as error:
        if player and not settings.rulebook.has_character(player):
            hint = choices(player, settings.characters) if settings.characters else "The settings have none."
            raise CheckError(f'{error}\n"{player}" has no character. {hint}') from None
        raise


def run(args: Namespace) -> int:
    check = check_of(args.check, args.player)
    try:
        values = parse_faces(" ".join(args.faces))
    except CheckError as error:
        raise CheckError(f'{error} A check of several words goes in quotes: "d11 tough" 12 7') from None
    check = check.for_values(values)
    outcome = check.resolve(values)
    if any(slot.open for slot in check.slots({})):
        check = check.as_thrown(check.place(values))
    if args.json:
        emit(outcome.data)
        if check.warning:
            complain(check.warning)
        return 0
    say(f"{check.text}\n{outcome.headline}: {outcome.working}")
    for line in (*outcome.notes, *(each.words for each in outcome.opportunities), check.warning):
        if line:
            say(line)
    return 0
