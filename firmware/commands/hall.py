"""`dicetower hall`: the board of a hall of towers."""

import signal
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from threading import Event, current_thread, main_thread

from firmware.board.paths import Paths
from firmware.settings import read_settings
from firmware.settings.addresses import Broker, broker_of
from firmware.text.console import CommandError, emit, say, whole_number

PORT = 8012
MAX_SIMULATED = 200


def add_arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--broker", metavar="URL", help="such as mqtt://HOST, if not the settings' mqtt.url")
    source.add_argument("--demo", type=whole_number(1, MAX_SIMULATED), metavar="N", help="N simulated towers")
    source.add_argument("--export", action="store_true", help="write the merged log as CSV, or with --json as JSON")
    parser.add_argument("--port", type=whole_number(0, 65535), default=PORT, metavar="N", help="0 for any free port")
    parser.add_argument("--share", action="store_true", help="let other devices on the network open the board")


def run(args: Namespace) -> int:
    paths = Paths.find()
    if args.export:
        _export(paths.hall, args.json)
        return 0
    broker = None if args.demo else _broker(args.broker, paths)
    from filelock import FileLock, Timeout

    from firmware.board.clock import Clock
    from firmware.hall.keeper import Keeper
    from firmware.hall.log import HallLog
    from firmware.hall.site import serve
    from firmware.remote.mqtt.connection import BrokerConnection
    from firmware.web import network

    with ExitStack() as stack:
        try:
            listener = stack.enter_context(network.listen(args.port, args.share))
        except OSError as error:
            raise CommandError(f"{network.why_not(args.port, error)}. Choose another with --port.") from None
        file = paths.hall if broker else Path(stack.enter_context(tempfile.TemporaryDirectory())) / paths.hall.name
        try:
            stack.enter_context(FileLock(file.with_suffix(".lock"), timeout=0))
        except Timeout:
            raise CommandError(f"Another board is already running on {paths.data}. Stop it first.") from None
        log = stack.enter_context(closing(HallLog(file)))
        if broker:
            keeper = stack.enter_context(closing(Keeper(log, Clock(), partial(BrokerConnection, broker))))
        else:
            from firmware.hall.simulated import Crowd, LocalBroker

            keeper = stack.enter_context(closing(Keeper(log, Clock(), (local := LocalBroker()).connect)))
            stack.enter_context(closing(Crowd(args.demo, local.connect)))
        stopping = Event()
        for number in (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ():
            stack.callback(signal.signal, number, signal.signal(number, lambda *_: stopping.set()))
        url = network.page_url(listener.getsockname()[1], args.share)
        emit({"url": url}) if args.json else say(f"The board is at {url}\nCtrl-C stops it.")
        serve(listener, keeper, file, stopping)
    return 0


def _broker(given: str | None, paths: Paths) -> Broker:
    settings, mistakes = read_settings(paths.settings)
    if not (url := given or settings.mqtt.url):
        advice = "Give the broker with --broker or the setting mqtt.url, or try: dicetower hall --demo 6"
        raise CommandError("\n".join((*(f"{paths.settings}: {each}" for each in mistakes), advice)))
    try:
        return broker_of(url, settings.mqtt.certificate)
    except ValueError as error:
        raise CommandError(f"The broker's {error}.") from None


def _export(file: Path, as_json: bool) -> None:
    from firmware.hall.log import csv_lines, json_lines

    if not file.exists():
        raise CommandError(f"No board has run on {file.parent} yet, so there is no merged log.")
    sys.stdout.writelines(json_lines(file) if as_json else csv_lines(file))
