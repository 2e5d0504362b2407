"""Starts the web server with the tower, and offers sharing and pairing in the tower's menu."""

import select
import socket
import sys
from contextlib import suppress
from dataclasses import dataclass
from threading import Event as Flag
from threading import Thread, Timer

from firmware.outputs.output import Output, Unavailable
from firmware.outputs.tower import Tower
from firmware.settings import SettingsError, save_setting
from firmware.table.commands import InvitePlayer, OpenMenu, QuickJob
from firmware.table.events import Event
from firmware.table.view import CODE_SECONDS, Choice, Code, Notice, View
from firmware.table.view_commands import Notify, Offer, SetWatchCode, ShowCode
from firmware.text.console import CommandError, complain
from firmware.web import network
from firmware.web.control import Control, pairing_code
from firmware.web.hub import Hub
from firmware.web.pairings import PairingError

_TICK_SECONDS = 0.1
_WARM_UP_TICKS = 20
_LOOK_SECONDS = 0.25
_LOOKS_PER_ADDRESS = 40
_MENTION_SECONDS = 5


@dataclass(frozen=True)
class ShowWatchCode(QuickJob):
    pass


@dataclass(frozen=True)
class InvitePhone(QuickJob):
    pass


@dataclass(frozen=True)
class ToggleSharing(QuickJob):
    pass


@dataclass(frozen=True)
class UnpairAll(QuickJob):
    pass


class Web(Output):
    def __init__(self, tower: Tower) -> None:
        super().__init__(tower)
        asked = tower.options.port
        port = tower.settings.web.port if asked is None else asked
        self.shared = tower.settings.web.share or tower.options.invite
        try:
            self.listener = network.listen(port, self.shared)
        except OSError as error:
            if asked is not None or tower.options.invite:
                raise CommandError(f"{network.why_not(port, error)}. Choose another with --port.") from None
            raise Unavailable(f"{network.why_not(port, error)}, so there is no web page. Try --port.") from None
        self.port: int = self.listener.getsockname()[1]
        self.hub = Hub()
        self.control = Control(tower, self.hub)
        self._closed = Flag()
        self._interrupted = Flag()
        tower.inbox.register(ShowWatchCode, lambda _: tower.send(ShowCode(self._watch_code())))
        tower.inbox.register(InvitePhone, lambda _: self.control.invite(self.url, self.shared))
        tower.inbox.register(InvitePlayer, lambda asked: self.control.invite(self.url, self.shared, asked.player))
        tower.inbox.register(ToggleSharing, lambda _: self._toggle_sharing())
        tower.inbox.register(UnpairAll, lambda _: self._unpair_all())
        self._offer_rows()
        network.note_address(tower.paths.page, self.port, self.shared)
        complain(f"The table is at {self.url}")
        if tower.options.invite:
            self._invite_camera()
        if tower.options.choose_camera:
            with suppress(PairingError):  # No more phones can be paired. The window and the keyboard still work.
                link = pairing_code(self.control.pairings, self.url, self.shared).url
                complain(f"To choose a camera by its picture, open {link} within {CODE_SECONDS // 60} minutes.")
        self._thread = Thread(target=self._run, name="web", daemon=True)
        self._thread.start()

    @property
    def url(self) -> str:
        return network.page_url(self.port, self.shared)

    def handle(self, event: Event) -> None:
        self.hub.handle(event)

    def show(self, view: View) -> None:
        self.hub.show(view)

    def show_secret(self, owner: str | None, view: View | None) -> None:
        self.hub.show_secret(owner, view)

    def close(self) -> None:
        self._closed.set()
        self._interrupted.set()
        self._thread.join()
        self.control.pairings.save_again()
        network.forget_address(self.tower.paths.page, self.port)

    def _invite_camera(self) -> None:
        import segno

        code = self.control.invite(self.url, self.shared)
        # It grants control, so it is kept out of a service's journal.
        if self.tower.options.camera or sys.stderr.isatty():
            segno.make_qr(code.url).terminal(sys.stderr, compact=True)
            complain(f"On this Wi-Fi, scan the code or open {code.url} and tap Photo.")
            complain(f"It lasts {CODE_SECONDS // 60} minutes; the menu has Pair a phone. Sharing is on for this run.")

    def _offer_rows(self) -> None:
        for choice in (
            Choice("Watch on a phone", ShowWatchCode()),
            Choice("Pair a phone", InvitePhone()),
            Choice("Pair a player's phone", OpenMenu(("invite",))),
            Choice("Sharing", ToggleSharing(), "on" if self.shared else "off"),
            Choice("Unpair all phones", UnpairAll()),
        ):
            self.tower.send(Offer(choice))

    def _watch_code(self) -> Code:
        url = self.url
        return Code("Watch on your phone" if self.shared else "Watch (sharing is off)", url, url)

    def _toggle_sharing(self) -> None:
        self.shared = not self.shared
        self._interrupted.set()
        network.note_address(self.tower.paths.page, self.port, self.shared)
        self._offer_rows()
        if self.shared:
            self.tower.send(ShowCode(self._watch_code()))
        else:
            self._mention("Sharing is off.")
        try:
            save_setting(self.tower.paths.settings, "web", "share", self.shared)
        except (SettingsError, OSError):
            self.tower.fault("sharing", "Sharing is changed, but could not be saved for the next start.")

    def _unpair_all(self) -> None:
        self.control.revoke()
        self._mention("No phone is paired now.")

    def _mention(self, text: str) -> None:
        self.tower.send(Notify("phones", Notice(text)))
        clear = Timer(_MENTION_SECONDS, self.tower.send, [Notify("phones", None)])
        clear.daemon = True
        clear.start()

    def _run(self) -> None:
        try:
            self._serve_until_closed()
        except Exception as error:
            self.tower.fault("web", f"The web page has stopped: {error}")
        finally:
            self.listener.close()

    def _serve_until_closed(self) -> None:
        Thread(target=self._keep_watch, name="web-watch", daemon=True).start()
        # The imports would slow the tower's start, so they wait for a first caller or a quiet moment.
        # Where callers are expected, the page is got ready at once.
        for _ in range(0 if self.shared or self.tower.options.port else _WARM_UP_TICKS):
            if _has_caller(self.listener) or self._interrupted.is_set():
                break
        if self._closed.is_set():
            return
        from firmware.web.server import serve
        from firmware.web.site import Site

        while True:
            serve(self.listener, lambda: Site(self.tower, self.hub, self.control), self._interrupted)
            self._interrupted.clear()
            if self._closed.is_set():
                return
            self.listener = network.listen(self.port, self.shared)

    def _keep_watch(self) -> None:
        """For what changes outside the tower: the pairings, and its address, since Wi-Fi often comes up late."""
        shown, looks = None, 0
        while not self._closed.is_set():
            self.control.end_orphaned_secret()
            self.control.pairings.save_again()
            if bool(shown) != self.shared or looks % _LOOKS_PER_ADDRESS == 0:
                code = self._watch_code() if self.shared else None
                if code != shown:
                    self.tower.send(SetWatchCode(shown := code))
            looks += 1
            self._closed.wait(_LOOK_SECONDS)


def _has_caller(listener: socket.socket) -> bool:
    return bool(select.select([listener], [], [], _TICK_SECONDS)[0])
