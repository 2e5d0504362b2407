"""`dicetower taught`: list, name, merge, forget, export and import the dice in the dice box."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from firmware.board.paths import Paths
from firmware.text.console import CommandError, complain, emit, say
from firmware.text.plurals import counted
from vision.files import replace_file
from vision.taught import Gallery, TaughtDie
from vision.taught.die import Entry
from vision.taught.gallery import read_die_file

_USAGE = {
    "list": "",
    "rename": "NAME NEW",
    "merge": "NAME INTO",
    "forget": "NAME",
    "export": "NAME [FILE]",
    "import": "FILE [NAME]",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "\n       ".join(f"%(prog)s {action} {words}" for action, words in _USAGE.items())
    parser.add_argument("action", nargs="?", choices=_USAGE, default="list")
    parser.add_argument("words", nargs="*", metavar="NAME|FILE", help="with no FILE, export prints the die's JSON")


def run(args: Namespace) -> int:
    gallery = Gallery(Paths.find().taught)

    def tell(verb: str, die: Entry) -> None:
        emit(die.to_json()) if args.json else say(f"{verb}{_described(die)}")

    match args.action, *args.words:
        case ["list"]:
            for die in gallery.entries():
                tell("", die)
            if not (gallery.entries() or args.json):
                say("No dice have been taught. Start with: dicetower teach --help")
            for problem in gallery.damaged:
                complain(problem)
            return int(bool(gallery.damaged))
        case "forget", name:
            tell("Forgot ", gallery.forget(name))
        case "rename", name, new:
            tell("Renamed it ", gallery.rename(name, new).entry)
        case "merge", name, into:
            tell("Merged them into ", gallery.merge(name, into).entry)
        case "export", name:
            say(gallery.export(name).decode().strip())
        case "export", name, file:
            _export(gallery.get(name), Path(file))
            tell(f"Wrote {file}: ", gallery.get(name).entry)
        case "import", file, *name if len(name) < 2:
            tell("Imported ", gallery.receive(read_die_file(Path(file)), *name).entry)
        case _:
            usage = f"dicetower taught {args.action} {_USAGE[args.action]}".strip()
            raise CommandError(f"Use: {usage}. A name with spaces needs quotes.")
    return 0


def _export(die: TaughtDie, path: Path) -> None:
    if path.exists() and (path.is_dir() or path.suffix.lower() != ".json"):
        raise CommandError(f"{path} already exists. Choose another name, such as my.die.json.")
    replace_file(path, die.to_file())


def _described(die: Entry) -> str:
    label = die.label
    missing = f"; no picture of {', '.join(map(label.kind.printed, die.missing))}" if die.missing else ""
    missing = "; one face of a whole set" if label.whole_set else missing
    return f'"{label.name}": {label.colour} {label.kind.words}, {counted(die.traits.pictures, "picture")}{missing}'
