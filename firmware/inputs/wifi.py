"""The menu's row for joining the tower's own Wi-Fi, where the installed service has set one up."""

import os

from firmware.table.inbox import Inbox
from firmware.table.view import Choice, Code
from firmware.table.view_commands import Offer, ShowCode

BUTTON = 2


def offer_wifi(inbox: Inbox) -> None:
    name, password = (os.environ.get(f"DICETOWER_WIFI_{part}") for part in ("NAME", "PASSWORD"))
    if name and password:
        from segno.helpers import make_wifi_data

        code = Code("Join the Wi-Fi", make_wifi_data(name, password, "WPA"), f"{name}, password {password}")
        inbox.send(Offer(Choice("Wi-Fi", ShowCode(code)), held_button=BUTTON))
