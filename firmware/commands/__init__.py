"""One module for each command, imported only when it is run.

A module has `add_arguments(parser)` and `run(args) -> int`, the exit status. Every command gets `args.json`.
"""

COMMANDS = {
    "demo": "play the whole tower on a simulated camera",
    "run": "run the tower",
    "read": "read the dice in photos",
    "resolve": "give the outcome for typed faces",
    "odds": "give the exact odds of a check",
    "score": "measure accuracy on labelled photos",
    "teach": "learn one die, at the tower or from photos",
    "taught": "list, name, merge, forget, export or import known dice",
    "fairness": "test whether a die is fair",
    "history": "list, export or sum up the roll log",
    "backup": "save the rolls, settings and taught dice in one file",
    "restore": "put a backup in place",
    "cameras": "list the cameras by name",
    "calibrate": "find the tray, and set the focus and exposure",
    "doctor": "test the hardware, and say how to fix it",
    "phones": "pair, list or unpair phones",
    "hall": "show a hall of towers on one board",
    "settings": "show, check or change the settings",
}
