"""Who controls the tower: pairing and unpairing, with what each does at the table."""

from firmware.outputs.tower import Tower
from firmware.table.commands import EndSecret, Refused
from firmware.table.view import Code, Notice
from firmware.table.view_commands import Notify, ShowCode
from firmware.web.hub import Hub
from firmware.web.pairings import PairingError, Pairings, Phone


def pairing_code(pairings: Pairings, url: str, shared: bool, player: str = "") -> Code:
    # After the #, the code stays out of request lines, logs and Referer headers.
    code = pairings.invite(player)
    title = f"Pair {player}'s phone" if player else "Pair a phone"
    return Code(title if shared else "Pair (sharing is off)", f"{url}#pair={code}", f"{url}  code {code}")


def is_players_phone(phone: Phone) -> bool:
    """Foundry may pair with a player's code too. That only says whose its rolls are."""
    return bool(phone.player and not phone.origin)


class Control:
    def __init__(self, tower: Tower, hub: Hub) -> None:
        self.pairings = Pairings(tower.paths.pairings, tower.clock.wall)
        self._tower = tower
        self._hub = hub
        self.latest_code: Code | None = None

    def invite(self, url: str, shared: bool, player: str = "") -> Code:
        try:
            code = self.latest_code = pairing_code(self.pairings, url, shared, player)
        except PairingError as error:
            raise Refused(str(error)) from None
        self._tower.send(ShowCode(code))
        return code

    def pair(self, code: str, name: str, token: str, origin: str = "") -> tuple[Phone, str]:
        paired = self.pairings.pair(code, name, token, origin)
        self._tower.send(ShowCode(None))
        self._say_if_unsaved()
        return paired

    def revoke(self, phone_id: str | None = None) -> None:
        self.pairings.revoke(phone_id)
        self.end_orphaned_secret()
        self._say_if_unsaved()

    def end_orphaned_secret(self) -> None:
        """Ends a secret roll whose phone has been unpaired, since nobody could see its throws.

        `dicetower phones` unpairs from another process, so this is also polled.
        """
        secret = self._hub.secret
        if secret and all(phone.id != secret[0] or is_players_phone(phone) for phone in self.pairings.phones()):
            self._tower.send(EndSecret(secret[0]))

    def _say_if_unsaved(self) -> None:
        notice = Notice("Pairings are not being saved.", fault=True) if self.pairings.unsaved else None
        self._tower.send(Notify("pairings", notice))
