"""`dicetower phones`: pair, list and unpair phones from the tower's own computer, running or not."""

from argparse import ArgumentParser, Namespace
from datetime import datetime

from firmware.board.paths import Paths
from firmware.settings import read_settings
from firmware.settings.model import MAX_NAME
from firmware.table.view import CODE_SECONDS
from firmware.text.console import CommandError, emit, plain, say, whole_number
from firmware.web.control import pairing_code
from firmware.web.network import noted_address, page_url
from firmware.web.pairings import Pairings, Phone


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "pair", "unpair"), default="list")
    parser.add_argument("phone", nargs="?", help="for unpair: an id from the list, or all")
    parser.add_argument("--player", help="for pair: reach only this player's turn, character and effects")
    parser.add_argument("--port", type=whole_number(1, 65535), help="for pair: the port, if no tower is running yet")


def run(args: Namespace) -> int:
    paths = Paths.find()
    pairings = Pairings(paths.pairings)
    if (args.action == "unpair") != bool(args.phone):
        raise CommandError("Only unpair takes a phone, and it needs one: an id from `dicetower phones`, or all.")
    if args.player and args.action != "pair":
        raise CommandError("Only pair takes --player.")
    if args.action == "pair":
        _pair(pairings, paths, args)
    elif args.action == "unpair":
        gone = pairings.revoke(None if args.phone == "all" else args.phone)
        if pairings.would_return or not gone:
            _require_saved(pairings)
        _list(gone, "Unpaired ", args.json)
    else:
        _list(pairings.phones(), "", args.json)
    return 0


def _pair(pairings: Pairings, paths: Paths, args: Namespace) -> None:
    web, player = read_settings(paths.settings)[0].web, " ".join((args.player or "").split())
    if args.player is not None and not (0 < len(player) <= MAX_NAME and plain(player) == player):
        raise CommandError(f"A player's name has 1 to {MAX_NAME} characters, and no control characters.")
    running = noted_address(paths.page)
    port, shared = running if running and args.port in (None, running[0]) else (args.port or web.port, web.share)
    code = pairing_code(pairings, page_url(port, shared), shared, player)
    _require_saved(pairings)
    if args.json:
        emit({"url": code.url, "code": code.url.rpartition("=")[2], "seconds": CODE_SECONDS})
        return
    import segno

    segno.make_qr(code.url).terminal(compact=True)
    say(f"Open {code.url}\nIt pairs one device, within {CODE_SECONDS // 60} minutes.")
    if not shared:
        say("Sharing is off, so only this computer can open it. For phones, choose Sharing in the tower's menu.")


def _list(phones: list[Phone], verb: str, as_json: bool) -> None:
    for phone in phones:
        if as_json:
            emit(phone.to_json())
        else:
            whose = f"  (only {phone.player})" if phone.player else ""
            say(f"{verb}{phone.id}  {datetime.fromtimestamp(phone.paired):%Y-%m-%d %H:%M}  {phone.name}{whose}")
    if not phones and not as_json:
        say("No phone is paired.")


def _require_saved(pairings: Pairings) -> None:
    if pairings.unsaved:
        raise CommandError(pairings.unsaved)
