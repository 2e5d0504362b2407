"""Any evening keeps the log, the view and the events together. What the public knows is rebuilt from the events alone.

An evening has throws, several phones, slow uploads, Foundry, secrets, undos, restarts, restores and a disk that fills.
"""

import os
import shutil
import tempfile
from collections import Counter
from contextlib import nullcontext, suppress
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from engine.effects import Effect
from firmware.board.paths import Paths
from firmware.records.backup.archive import unpack_backup, write_backup
from firmware.records.backup.restoring import restore
from firmware.records.handover import Handover
from firmware.records.log.reader import Filter
from firmware.records.log.records import name_key
from firmware.table import commands as c
from firmware.table.events import Result, Withdrawn
from firmware.table.roll import Roll
from tests.logs import full_disk
from tests.tables import TRAY, Sitting, die

SETTINGS = """
[house]
effect_modifier = 1
[presets]
axe = "1d6+1"
sword = "1d6+1"
[characters.Ada]
climb = "+2"
[characters."Zoë"]
climb = "-1"
"""
CLIMB = {"Ada": 2, "Zoë": -1}
OWNERS = ("gm", "player", "foundry")
"""Each one's secret dice land in a row of the tray of their own, and open dice in the last."""
EXAMPLES = int(os.environ.get("DICETOWER_EXAMPLES", 40))

phones = st.sampled_from(["gm", "player"])
checks = st.sampled_from(
    ["d11", "d11 tough", "d6 vs d12", "d12 vs d6", "3d6kh2", "1d6!", "free", "axe", "sword", "d20", "2dF"]
)
names = st.sampled_from(["", "Ada", "ada", "Zoë", "zoe\u0308"])
places = st.integers(0, 2)
faces = st.sampled_from([12, 6, 1, 2, 5])
picks = st.builds(c.PickEffect, st.integers(0, 1), st.sampled_from(Effect))
corrections = st.builds(c.Correct, places, faces)
changes = st.one_of(st.builds(c.SetCheck, checks), st.builds(c.SetPlayer, names), corrections, picks, st.just(c.Void()))
moves = st.one_of(
    changes,
    st.builds(c.SetCheck, checks, st.just(True)),
    st.builds(c.SetPlayer, names, st.just(True)),
    st.builds(c.TypeFaces, st.tuples(faces)),
    st.sampled_from([c.Cancel(), c.LeaveOut(), c.Confirm(), c.AddAdvantage()]),
)
strays = st.lists(st.sampled_from(["d6=3", "cocked d6=2", "cocked d12=12", "d12=4", "unreadable d8=1"]), max_size=2)


class Evening(RuleBasedStateMachine):
    @initialize(check=checks)
    def start(self, check):
        self.home = tempfile.TemporaryDirectory()
        os.environ["DICETOWER_HOME"] = str(Path(self.home.name, "tower"))
        self.backup, self.backed_up = Path(self.home.name, "backup.zip"), None
        self.table, self.owner = Sitting(check, SETTINGS), None
        self.announced, self.standing, self.heard = set(), {}, 0
        self.secret_dice, self.uploads = [], []
        self.asks, self.foundrys, self.reported = 0, [], set()

    def teardown(self):
        if hasattr(self, "table"):
            self.table.close()
            self.home.cleanup()

    def seen_by(self, phone):
        return self.table.secret_view if phone == self.owner else self.table.view

    def everything(self):
        return sorted({each.id: each for p in OWNERS for each in self.table.logged(which=Filter(viewer=p))}.items())

    def public(self):
        return len(self.table.events), self.table.view, self.table.logged()

    def outcomes(self):
        rolls = (each for _, each in self.everything() if each.status == "standing")
        return Counter((each.check, each.player, each.working, each.effects, each.secret_of) for each in rolls)

    def send(self, command, phone):
        """Gives whether it was obeyed. A refusal changes nothing, and a command in secret nothing public."""
        before, public = (self.table.secret_view, self.everything()), self.public()
        try:
            self.table.send(command, phone)
        except c.Refused:
            assert ((self.table.secret_view, self.everything()), self.public()) == (before, public)
            return False
        if self.owner and not isinstance(command, c.Reveal | c.EndSecret):
            assert (phone, self.public()) == (self.owner, public)
        return True

    @rule(values=st.lists(faces, min_size=3, max_size=3), extra=strays | st.just([]))
    def throw(self, values, extra):
        view, public = self.seen_by(self.owner or "gm"), self.public()
        kinds = [each.kind for each in view.wanted] or ["d6"]
        dice = [f"{kind}={min(value, int(kind[1:]))}" for kind, value in zip(kinds, values, strict=False)] + extra
        self.table.throw(*dice, at=6 * OWNERS.index(self.owner) if self.owner else 18)
        if self.owner:
            self.secret_dice = dice
            assert self.public() == public
        else:
            self.secret_dice = []
            assert len(self.table.said("throw")[-1]["dice"]) == len(dice)

    @precondition(lambda self: self.secret_dice and not self.owner)
    @rule(slid_to=st.integers(0, 12), seconds=st.sampled_from([0, 17]))
    def lift_a_hand_off_the_secret_dice(self, slid_to, seconds):
        thrown, rolls = self.table.said("throw"), self.everything()
        self.table.wait(seconds).throw(*self.secret_dice, at=slid_to, flew=False)
        assert (self.table.said("throw"), self.everything()) == (thrown, rolls)

    @rule(move=moves, phone=phones, undo=st.booleans())
    def play(self, move, phone, undo):
        self.do_and_maybe_undo(move, phone, undo)

    @rule(back=st.integers(0, 3), change=changes, phone=phones, undo=st.booleans())
    def put_right(self, back, change, phone, undo):
        rolls = [each for _, each in self.everything() if each.status == "standing"][::-1]
        if back < len(rolls):
            command, roll = c.OnRoll(rolls[back].id, change), rolls[back]
            if roll.secret_of not in (None, phone):
                assert not self.send(command, phone)
            elif roll.secret_of and not self.owner:
                public = self.public()
                self.send(command, phone)
                assert self.public() == public
            else:
                self.do_and_maybe_undo(command, phone, undo)

    def do_and_maybe_undo(self, command, phone, undo):
        view, outcomes = self.seen_by(phone), self.outcomes()
        if (
            self.send(command, phone)
            and undo
            and (self.outcomes() != outcomes or self.seen_by(phone).check != view.check)
        ):
            assert self.send(c.Undo(), phone)
            now = self.seen_by(phone)
            assert (self.outcomes(), now.check, now.dice, now.reminders) == (
                outcomes,
                view.check,
                view.dice,
                view.reminders,
            )

    @rule(phone=phones)
    def undo(self, phone):
        offered = self.seen_by(phone).can_undo
        assert self.send(c.Undo(), phone) == offered

    @rule(phone=phones, leave_out=st.booleans())
    def do_what_is_offered(self, phone, leave_out):
        view = self.seen_by(phone)
        if view.doubt:
            assert self.send(c.Confirm() if view.doubt.confirm and not leave_out else c.LeaveOut(), phone)
        elif view.unpicked:
            old = view.unpicked[0]
            assert self.send(
                c.OnRoll(old.result.roll, c.PickEffect(old.place, old.opportunity.effects[0].effect)), phone
            )
        elif view.reminders:
            assert self.send(c.DismissReminder(view.reminders[0].id), phone)

    @precondition(lambda self: not self.owner)
    @rule(move=moves)
    def tap_as_a_die_lands(self, move):
        seen = self.table.view.tag
        self.throw([1, 2, 5], [])
        rolls = self.everything()
        if self.table.view.tag == seen:
            assert not self.table.view.result
        else:
            assert not self.send(c.Conditional(move, seen), "gm")
        assert self.everything() == rolls

    def whose_turn(self, phone):
        view = self.seen_by(phone)
        return self.owner, view.player, view.check.name

    @rule(phone=phones)
    def begin_to_upload_a_photo(self, phone):
        self.uploads.append((phone, self.seen_by(phone).turn, self.whose_turn(phone)))

    @precondition(lambda self: self.uploads)
    @rule()
    def finish_an_upload(self):
        phone, turn, began_in = self.uploads.pop(0)
        is_same, is_named_so = self.whose_turn(phone) == began_in, self.seen_by(phone).turn == turn
        lying, self.table.reader.dice = self.table.reader.dice, [die("d12=5")]
        counted = self.send(c.Conditional(c.ThrowPhoto(TRAY), turn=turn), phone)
        self.table.reader.dice = lying
        assert (is_same or not counted) and counted == (is_named_so and self.owner in (None, phone))

    @precondition(lambda self: not self.owner)
    @rule(player=st.sampled_from(list(CLIMB)), take=st.booleans(), seconds=st.sampled_from([0, 11]))
    def tap_a_skill_on_ones_own_phone(self, player, take, seconds):
        view = self.table.wait(seconds).view
        offered = [each.id for each in view.reminders if each.offer and take and view.player != player]
        if offered:
            assert self.send(c.ApplyReminder(offered[0]), "gm")
        if self.send(c.Conditional(c.TakeTurn(player, "d11 climb"), player=player), player):
            assert self.table.view.player == player
            assert not any(each.applied for each in self.table.view.reminders if each.id in offered[:1])

    @precondition(lambda self: not self.owner)
    @rule(player=st.sampled_from(list(CLIMB)), effect=st.sampled_from([Effect.TASK_EASIER, Effect.ALLY_EASIER]))
    def climb_and_pick_an_effect(self, player, effect):
        if self.send(c.TakeTurn(player, "d11 climb"), "gm"):
            self.table.throw("d12=12", at=18).throw("d12=4", at=18)
            self.secret_dice = []
            assert self.send(c.PickEffect(0, effect), "gm")

    @precondition(lambda self: not self.owner)
    @rule(players=st.permutations(list(CLIMB)), has_passed=st.booleans())
    def climb_as_the_wrong_player(self, players, has_passed):
        wrong, right = players
        if self.send(c.TakeTurn(wrong, "d11 climb"), "gm"):
            roll, self.secret_dice = self.table.throw("d12=5", at=18).view.result.roll, []
            if has_passed:
                assert self.send(c.SetPlayer(""), "gm")
            assert self.send(c.OnRoll(roll, c.SetPlayer(right)), "player")
            assert self.table.view.player == ("" if has_passed else right)

    @precondition(lambda self: not self.owner)
    @rule(player=st.sampled_from(["", "Ada"]), restart=st.booleans(), is_cocked=st.booleans(), joins=st.booleans())
    def foundry_asks(self, player, restart, is_cocked, joins):
        """With `joins`, it is a second d20 for Foundry's last roll."""
        self.asks += 1
        if not self.send(c.AskInSecret(c.AskFor("1d20 # Foundry", player), str(self.asks)), "foundry"):
            return
        if restart:
            self.the_log_holds_just_what_was_announced()
            self.table.close()
            self.table, self.heard = Sitting(), 0
        heard, face = (self.table.said("throw"), self.table.logged()), 13 + self.asks % 7  # 20 is in "d20"
        if is_cocked:
            self.table.throw(f"cocked d20={face}", at=13)
        view = self.table.view
        assert (view.phase, view.dice, [each.kind for each in view.wanted]) == ("secret", (), ["d20"])
        assert not any(str(face) in words for words in (view.prompt, view.ask.text if view.ask else ""))
        self.table.throw(f"d20={face}", at=12)
        if self.table.secret_view:  # It lies where an earlier one of Foundry's did, and looks the same.
            self.table.throw(f"d20={face}", at=15)
        self.secret_dice = [f"d20={face}"]
        record = self.everything()[-1][1]
        assert (record.number, record.secret_of) == (face, "foundry")
        assert (self.table.said("throw"), self.table.logged()) == heard
        self.foundrys.append([*(self.foundrys.pop() if joins and self.foundrys else ()), record])

    @precondition(lambda self: self.foundrys)
    @rule(back=places, sender=st.sampled_from(["foundry", "foundry", "gm"]), twice=st.booleans())
    def a_public_chat_message_shows_one_of_foundrys_rolls(self, back, sender, twice):
        """It may come in any later turn, even during a secret. Foundry's other rolls never get one."""
        records, known = self.foundrys[-1 - back % len(self.foundrys)], self.table.logged()
        faces = [each.number for each in records]
        report = c.ReportTotal(tuple(each.id for each in records), f"total {max(faces) + 5} # Foundry")
        if sender != "foundry":
            assert not self.send(report, sender)
            return
        for _ in range(1 + twice):
            self.table.send(report, sender)
        new = [(each.number, [die.value for die in each.dice]) for each in self.table.logged()[len(known) :]]
        assert new == [(max(faces) + 5, faces)] * (records[-1].uid not in self.reported)
        self.reported.add(records[-1].uid)
        self.secret_dice = self.secret_dice if self.owner else []

    @rule(phone=phones)
    def begin_secret(self, phone):
        if self.send(c.BeginSecret(), phone):
            self.owner = phone

    @rule(phone=phones, reveal=st.booleans())
    def end_secret(self, phone, reveal):
        outcomes = self.outcomes()
        if self.send(c.Reveal() if reveal else c.EndSecret(), phone):
            self.owner = None
            assert self.outcomes().total() == outcomes.total()
            assert not (reveal and self.table.view.can_undo)

    @precondition(lambda self: not self.owner)
    @rule(phone=phones, reveal=st.booleans(), restart=st.booleans())
    def roll_in_secret_under_a_hand(self, phone, reveal, restart):
        self.begin_secret(phone)
        self.throw([1, 2, 5], [])
        self.end_secret(phone, reveal)
        self.the_log_holds_just_what_was_announced()
        if restart:
            self.restart()
        if not self.owner:
            self.lift_a_hand_off_the_secret_dice(8, 17)

    @rule()
    def restart(self):
        def kept():
            views = (self.table.view, self.table.secret_view)
            return self.everything(), [
                view and (view.check, view.player, view.players, view.reminders) for view in views
            ]

        before = kept()
        self.table.close()
        self.table, self.heard = Sitting(), 0
        assert kept() == before

    def roll_twice(self):
        self.table.send(c.SetCheck("d11")).throw("d12=3", at=18).throw("d12=8", at=18)
        self.secret_dice = []

    @precondition(lambda self: not self.owner)
    @rule(move=moves)
    def play_on_a_full_disk(self, move):
        with full_disk():
            self.roll_twice()
            with suppress(c.Refused):
                self.table.send(move)
        assert any(notice.fault for notice in self.table.view.notices)
        self.table.wait(11)

    @precondition(lambda self: not self.owner)
    @rule()
    def back_up(self):
        write_backup(Paths.find(), self.backup)
        self.backed_up = self.table.logged()

    @precondition(lambda self: self.backed_up is not None)
    @rule(is_full=st.booleans(), is_running=st.booleans())
    def restore_the_backup(self, is_full, is_running):
        if is_running := is_running and not self.owner:
            (handover := Handover(Paths.find())).taken.mkdir(parents=True)
            unpack_backup(self.backup, handover.taken)
            self.table.send(self.table.delegated(handover.swap, c.Reload))
            shutil.rmtree(handover.folder)
        else:
            self.table.close()
            restore(Paths.find(), self.backup)
        self.owner, self.secret_dice, self.heard = None, [], len(self.table.events) * is_running
        self.foundrys = []
        self.announced = {each.uid for each in self.backed_up}
        self.standing = {each.uid: each.working for each in self.backed_up if each.status == "standing"}
        with full_disk() if is_full else nullcontext():
            self.table = self.table if is_running else Sitting()
            self.roll_twice()
        assert self.table.wait(11).logged()[:-2] == self.backed_up

    @invariant()
    def the_log_holds_just_what_was_announced(self):
        for event in self.table.events[self.heard :]:
            if isinstance(event, Result):
                assert event.record.uid not in self.announced and not event.record.secret_of
                self.announced.add(event.record.uid)
                self.standing[event.record.uid] = event.record.working
            elif isinstance(event, Withdrawn):
                del self.standing[event.record.uid]
        self.heard, logged = len(self.table.events), self.table.logged()
        assert {each.uid for each in logged} == self.announced
        assert {each.uid: each.working for each in logged if each.status == "standing"} == self.standing

    @invariant()
    def the_view_shows_only_what_stands(self):
        view = self.table.view
        shown = [*view.recent, view.result, view.latest and view.latest.result, *(e.result for e in view.unpicked)]
        uids = {each.id: each.uid for each in self.table.logged()}
        assert {(uids[each.roll], each.working) for each in shown if each} <= set(self.standing.items())
        assert len({each.roll for each in view.recent}) == min(len(self.standing), 10)
        assert (view.phase == "secret", self.table.secret_view is not None) == (bool(self.owner),) * 2
        assert len(set(map(name_key, view.players))) == len(view.players)
        assert not any(notice.fault for notice in view.notices)

    @invariant()
    def every_result_follows_from_its_dice(self):
        for _, record in self.everything()[-3:]:
            roll = Roll.of(record, 0, self.table.tower.settings.rulebook.parse_plain(record.check))
            assert roll.outcome.working == record.working

    @invariant()
    def nobody_rolls_with_anothers_skill_and_no_effect_is_used_twice(self):
        rulebook, used = self.table.tower.settings.rulebook, []
        for record in self.table.logged(which=Filter(standing=True)):
            roll = Roll.logged(record, 0, rulebook)
            if record.preset == "climb":
                assert record.number == record.played[-1].value + CLIMB[record.player] + roll.shift
            assert all(each.bears_on(record.player) for each in roll.reminders)
            used += [each.id for each in roll.reminders]
        used += [each.id for each in self.table.view.reminders]
        assert len(set(used)) == len(used)


def test_the_table_keeps_its_promises():
    how = settings(max_examples=EXAMPLES, stateful_step_count=40, deadline=None, derandomize=EXAMPLES == 40)
    run_state_machine_as_test(Evening, settings=settings(how, database=None, suppress_health_check=list(HealthCheck)))
