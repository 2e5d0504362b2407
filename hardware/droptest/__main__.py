"""Drop dice through the tower in MuJoCo. Exits with 1 if the design misses a limit."""

import argparse
import sys
from itertools import islice

import numpy as np
from rich.console import Console
from rich.progress import track

from firmware.text.console import whole_number
from hardware.design import Design
from hardware.droptest.throws import endless_throws
from hardware.droptest.verdict import LOST, findings
from hardware.droptest.world import MATERIALS


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m hardware.droptest", description=__doc__)
    parser.add_argument("--dice", type=whole_number(1, 1_000_000), default=4200, help="how many (default: 4200)")
    parser.add_argument("--seed", type=whole_number(0, 2**32), default=0)
    parser.add_argument("--materials", choices=MATERIALS, default="usual", help="friction and bounce (default: usual)")
    args = parser.parse_args(argv)

    thrown = endless_throws(Design(), MATERIALS[args.materials], np.random.default_rng(args.seed))
    progress = Console(stderr=True)
    landings = list(track(islice(thrown, args.dice), "Dropping", args.dice, console=progress, transient=True))
    seconds = np.median([landing.seconds for landing in landings])
    print(f"{len(landings)} dice, d4 to d20, one to six at a time; at rest after {seconds:.1f} s (median)")
    for lost in [landing for landing in landings if landing.fate in LOST][:10]:
        print("     a {} {} at x {:.0f}, y {:.0f}, z {:.0f} mm".format(lost.kind, lost.fate, *lost.place))
    results = findings(landings)
    for finding in results:
        print("ok  " if finding.holds else "FAIL", finding.text)
    return 0 if all(finding.holds for finding in results) else 1


if __name__ == "__main__":
    sys.exit(main())
