"""The set-up rows of the tower's menu."""

import os

from firmware.activities.calibrate import start_calibration
from firmware.outputs.output import Output
from firmware.outputs.tower import Tower
from firmware.table.commands import Offer, ShowCode
from firmware.table.view import Choice, Code


class SetupMenu(Output):
    def __init__(self, tower: Tower) -> None:
        super().__init__(tower)
        tower.send(Offer(Choice("Calibrate", start_calibration(tower))))
        name, password = (os.environ.get(f"DICETOWER_WIFI_{part}") for part in ("NAME", "PASSWORD"))
        if name and password:
            from segno.helpers import make_wifi_data

            code = Code("Join the Wi-Fi", make_wifi_data(name, password, "WPA"), f"{name}, password {password}")
            tower.send(Offer(Choice("Wi-Fi", ShowCode(code)), held_button=2))
