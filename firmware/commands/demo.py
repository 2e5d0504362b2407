from argparse import ArgumentParser, Namespace

from firmware.commands.run import add_tower_arguments
from firmware.text.console import whole_number


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--throws", type=whole_number(0), metavar="N", help="exit after N throws")
    parser.add_argument("--seed", type=whole_number(0, 2**63), metavar="S", help="the same seed gives the same throws")
    parser.add_argument("--keep", action="store_true", help="write to the roll log, marked as simulated")
    parser.add_argument("--send", action="store_true", help="send the rolls to the services that are set up")
    add_tower_arguments(parser)


def run(args: Namespace) -> int:
    from secrets import randbits

    from firmware.app.assemble import play
    from firmware.app.demo import DemoPlayer
    from firmware.cameras.simulated import SimulatedCamera
    from firmware.settings.options import Options

    player = DemoPlayer(touring=args.check is None)
    camera = SimulatedCamera(player, randbits(32) if args.seed is None else args.seed)
    options = Options(args.check, args.json, args.fast, args.port, args.throws, True, args.keep, send=args.send)
    return play(options, camera, first=player.join)
