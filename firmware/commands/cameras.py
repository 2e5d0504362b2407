"""`dicetower cameras`: what `--camera` can be given."""

import sys
from argparse import ArgumentParser, Namespace

from firmware.cameras.choose import has_camera_module
from firmware.cameras.webcams import webcams
from firmware.text.console import emit, say


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> int:
    found = [("pi", "Camera module", False)] if has_camera_module() else []
    found += [(f"usb:{number}", each.name, each.built_in) for number, each in enumerate(webcams())]
    for camera, name, built_in in found:
        if args.json:
            emit({"camera": camera, "name": name, "built_in": built_in})
        else:
            say(f"{camera:<6} {name}{' (built in)' if built_in else ''}")
    if args.json:
        return 0
    if found:
        say("Give one to --camera, or keep it with: dicetower settings camera.source NAME")
        say("A word of a webcam's name does too, as in usb:C920, and stays right when others are plugged in.")
    elif sys.platform == "linux":
        say("No camera is plugged in.")
    else:
        say("Only Linux names its cameras. Try --camera usb:0, then usb:1.")
    return 0
