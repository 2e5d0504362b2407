from argparse import ArgumentParser, Namespace

from firmware.text.console import whole_number


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--camera", metavar="pi|usb:N|phone|URL|VIDEO|FOLDER", help="in a folder, each photo is one fresh throw"
    )
    add_tower_arguments(parser)


def add_tower_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--check", metavar="C", help='such as "d11 average", "d8 vs d10", "2d6+3" or a preset')
    parser.add_argument("--port", type=whole_number(0, 65535), metavar="N", help="the web page's port; 0 for any")
    parser.add_argument("--fast", action="store_true", help="do not pace to the clock")


def run(args: Namespace) -> int:
    from firmware.app.assemble import play
    from firmware.settings.options import Options

    return play(Options(args.check, args.json, args.fast, args.port, camera=args.camera))
