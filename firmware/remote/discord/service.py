"""One message for each roll. A correction or an undo changes that message."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from firmware.records.log.outbox import Outbox
from firmware.records.log.records import Change, RollRecord, Status
from firmware.remote.courier import Later, Service, Stopped
from firmware.remote.discord.message import Message, message_of
from firmware.remote.discord.webhook import GONE, Closed, Deleted, Gone, Rejected, Unanswered, Webhook

_REFUSAL = "Discord refusal"


class Discord(Service):
    def __init__(self, address: str, outbox: Outbox, tower: str, fault: Callable[[str, str | None], object]) -> None:
        if outbox.recall("gone"):
            raise Stopped(GONE)
        self._webhook, self._outbox, self._tower, self._fault = Webhook(address), outbox, tower, fault
        self._refused = False

    def deliver(self, change: Change, following: Change | None) -> None:
        record, notes = change.record, {}
        try:
            if record.status is Status.STANDING:
                notes[f"message {record.uid}"] = self._show(change)
            elif not (following and following.record.replaces == record.id):  # which will take its place
                self._strike(change)
        except Gone:
            self._outbox.remember(gone=True)
            raise
        except Rejected:
            self._refused = True
            self._fault(_REFUSAL, f"Discord refused roll {record.id}. The server's moderation may block a name in it.")
        else:
            if self._refused:
                self._refused = False
                self._fault(_REFUSAL, None)
        self._outbox.done(change, **notes)

    def close(self) -> None:
        self._webhook.close()

    def _strike(self, change: Change) -> None:
        record = change.record
        try:
            self._edit(record.uid, message_of(record, self._tower, copied=self._is_copied(record)))
        except Closed:  # Discord takes no edit in an archived thread, but a new message opens it again.
            self._post(change, partial(message_of, record, self._tower, copied=True))

    def _is_copied(self, record: RollRecord) -> bool:
        """Whether the channel may hold a copy of its message, or its original's, that the tower cannot change."""
        return bool(self._outbox.recall(f"copied {record.uid}"))

    def _show(self, change: Change) -> str | None:
        """Gives the id of the message that shows it."""
        self._webhook.wait_for_turn()
        with self._outbox.read_log() as log:
            record = replace(log.roll(change.record.id) or change.record, status=Status.STANDING)
            was = log.roll(record.replaces) if record.replaces else None
        if self._outbox.recall("without_picture") != change.id:
            with suppress(Rejected):
                return self._send(change, record, was, pictured=True)
            self._outbox.remember(without_picture=change.id)
        return self._send(change, record, was, pictured=False)

    def _send(self, change: Change, record: RollRecord, was: RollRecord | None, pictured: bool) -> str | None:
        copied = bool(was and self._is_copied(was))
        message = partial(message_of, record, self._tower, was, pictured=pictured)
        if copied:
            self._outbox.remember(**{f"copied {record.uid}": True})
        try:
            if was and (edited := self._edit(was.uid, message(copied=copied))):
                return edited
        except Closed:
            self._outbox.remember(**{f"copied {record.uid}": (copied := True)})
        return self._post(change, partial(message, copied=copied))

    def _post(self, change: Change, make: Callable[..., Message]) -> str | None:
        """Posts a message. If an earlier try may have arrived, it is marked as a repeat: a webhook cannot check."""
        again = self._outbox.recall("in_doubt") == change.id or self._outbox.may_have_gone(change)
        message = make(again=again)
        self._outbox.remember(in_doubt=change.id, **({f"copied {change.record.uid}": True} if again else {}))
        try:
            return self._webhook.post(message)
        except (Later, Rejected, Stopped) as error:
            if not (again or isinstance(error, Unanswered)):
                self._outbox.remember(in_doubt=None)
            raise

    def _edit(self, uid: str, message: Message) -> str | None:
        """Rewrites a roll's message, and returns its id. Returns None if the roll has no message."""
        if message_id := self._outbox.recall(f"message {uid}"):
            try:
                self._webhook.edit(message_id, message)
            except Deleted:
                self._outbox.remember(**{f"message {uid}": None})
                return None
        return message_id
