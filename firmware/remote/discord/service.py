"""One message for each roll. A correction or an undo changes that message."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from firmware.records.log.outbox import Outbox
from firmware.records.log.records import Change, RollRecord, Status
from firmware.remote.courier import Later, Service, Stopped
from firmware.remote.discord.message import Message, message_of
from firmware.remote.discord.webhook import GONE, Deleted, Gone, Rejected, Unanswered, Webhook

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
                self._edit(record.uid, message_of(record, self._tower))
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
        if was and (edited := self._edit(was.uid, message_of(record, self._tower, was, pictured=pictured))):
            return edited
        # A webhook can neither list its messages nor spot a repeat, so one that got no answer is sent again, marked.
        again = self._outbox.recall("in_doubt") == change.id or self._outbox.may_have_gone(change)
        message = message_of(record, self._tower, was, again, pictured)
        self._outbox.remember(in_doubt=change.id)
        try:
            return self._webhook.post(message)
        except (Later, Rejected, Stopped) as error:
            if not (again or isinstance(error, Unanswered)):
                self._outbox.remember(in_doubt=None)
            raise

    def _edit(self, uid: str, message: Message) -> str | None:
        """Gives the message's id, if that roll has one."""
        if message_id := self._outbox.recall(f"message {uid}"):
            try:
                self._webhook.edit(message_id, message)
            except Deleted:
                self._outbox.remember(**{f"message {uid}": None})
                return None
        return message_id
