"""The real table and outbox, against a strict stand-in."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from dataclasses import replace
from hashlib import sha256

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.kinds import Kind
from firmware.records.log import store
from firmware.records.log.records import RolledDie, RollRecord, Status
from firmware.remote import courier, output
from firmware.remote.discord import webhook
from firmware.remote.discord.message import message_of, text
from firmware.remote.output import Remote
from firmware.settings import addresses
from firmware.table.commands import BeginSecret, Correct, EndSecret, OnRoll, Reveal, SetCheck, SetPlayer, Undo, Void
from tests.discord import TOKEN, Channel, check_limits, until
from tests.logs import full_disk, unpack_release


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(courier, "RETRY_SECONDS", (0.01,))


@pytest.fixture
def sending(tables, channel):
    def start(check="1d20", url=channel.url, **options):
        table = tables(check, settings=f'[discord]\nwebhook = "{url}"', **options)
        table.attach(Remote)
        return table

    return start


def numbers(channel):
    return [int(re.search(r"Total, (\d+)", line)[1]) for line in channel.lines]


def faults(table):
    return " ".join(notice.text for notice in table.wait().view.notices)


def test_a_roll_is_one_message_with_the_pictures_of_its_dice(sending, channel):
    table = sending("d11 average", url=f" <{channel.url}?thread_id=77> ").send(SetPlayer("Ada"))
    table.throw("d12=12").throw("cocked d12=3").throw("d12=7").close()
    (message,) = channel.messages.values()
    assert message["content"] == "**Ada** rolled d11 average: **Success, 7**"
    assert message["embeds"][0]["description"].splitlines() == ["7 against 6", "Things Get Worse", "d12 12, d12 7"]
    assert (message["pictures"][0].size, message["query"]["thread_id"]) == ((256, 128), ["77"])


def test_a_correction_and_an_undo_change_the_rolls_own_message_across_restarts(sending, channel):
    sending().throw("d20=3").throw("d20=9")
    table = sending().send(OnRoll(1, Correct(0, 13))).send(OnRoll(2, Void()))
    until(lambda: len(channel.requests) == 4)
    assert channel.lines == [
        "Rolled 1d20: **Total, 13** (corrected from Total, 3)",
        "~~Rolled 1d20: **Total, 9**~~ (undone)",
    ]
    table.send(Undo()).close()
    assert channel.lines[1:] == ["Rolled 1d20: **Total, 9**"]


def test_rolls_wait_out_a_lost_network_and_a_restart(sending, channel, monkeypatch, capsys):
    channel.stop()
    table = sending().throw("d20=2").throw("d20=3").send(Correct(0, 4)).throw("d20=5")
    assert "Discord cannot be reached" in until(lambda: faults(table))
    with monkeypatch.context() as patch:
        patch.setattr(output, "LAST_SECONDS", 0)
        table = sending().throw("d20=6")
    assert "kept for the next start" in capsys.readouterr().err
    until(lambda: faults(table))
    back = Channel(channel.server_port)
    until(lambda: not faults(table))
    sending().close()
    back.stop()
    assert (numbers(back), back.offences) == ([2, 4, 5, 6], [])
    assert not any("sent again" in line for line in back.lines)


def test_the_rate_limit_and_a_429_are_obeyed_and_errors_are_retried(sending, channel):
    channel.rate, channel.script = (2, 0.15), [(429, {"retry_after": 0.2}), (500, {}), (502, "<html>")]
    table = sending()
    for face in range(2, 8):
        table.throw(f"d20={face}")
    until(lambda: numbers(channel) == [*range(2, 8)])


@pytest.mark.parametrize("failure", ["drop", 500, 502, 504])
def test_a_message_whose_answer_was_lost_is_sent_again_and_says_so(sending, channel, failure):
    channel.script = [failure]
    sending().throw("d20=2").throw("d20=3").close()
    assert [line.partition("** ")[2] for line in channel.lines] == ["", "(roll 1, sent again: count it once)", ""]
    sending().send(OnRoll(1, Correct(0, 4))).close()
    assert channel.lines[1].endswith("(corrected from Total, 2) (in place of any other copy of roll 1 above)")
    sending().send(OnRoll(3, Void())).send(OnRoll(2, Void())).close()
    assert [line.rpartition("~~ ")[2] for line in channel.lines[1:]] == [
        "(undone, with any other copy of roll 1 above)",
        "(undone)",
    ]


def test_rolls_for_a_wrong_thread_are_kept_until_it_is_put_right(sending, channel, cli):
    table = sending(url=f"{channel.url}?thread_id=78").throw("d20=2").throw("d20=3")
    assert "no such thread" in until(lambda: faults(table))
    sending(url=f"{channel.url}?thread_id=77").close()
    assert channel.lines == ["Rolled 1d20: **Total, 2**", "Rolled 1d20: **Total, 3**"]
    for end in ("?thread_id=general", "&thread_id=77", "?thread_id="):
        assert "Copy Thread ID" in cli("settings", "discord.webhook", channel.url + end).err


def test_rolls_wait_for_a_locked_thread_and_an_archived_one_still_hears_of_changes(sending, channel, monkeypatch):
    monkeypatch.setattr(webhook, "_FORBIDDEN_SECONDS", 0.01)
    channel.threads["77"] = "locked"
    table = sending(url=f"{channel.url}?thread_id=77").throw("d20=2").throw("d20=3")
    assert "thread is archived or locked" in until(lambda: faults(table))
    channel.threads["77"] = "open"
    until(lambda: numbers(channel) == [2, 3] and not faults(table))
    for count, change in enumerate((OnRoll(1, Void()), OnRoll(2, Correct(0, 4))), 3):
        channel.threads["77"] = "archived"
        table.send(change)
        until(lambda count=count: len(channel.lines) == count)
    assert channel.lines[2] == "~~Rolled 1d20: **Total, 2**~~ (undone, with any other copy of roll 1 above)"
    assert channel.lines[3].endswith("(corrected from Total, 3) (in place of any other copy of roll 2 above)")


@pytest.mark.parametrize("api", ["/api/", "/api/v6/"])
def test_discord_itself_is_asked_for_version_10(sending, channel, monkeypatch, api):
    monkeypatch.setattr(addresses, "DISCORD_HOST", re.compile("127.0.0.1"))
    channel.path = channel.path.replace("/api/", "/api/v10/")
    sending(url=channel.url.replace("/api/", api)).throw("d20=2").send(Correct(0, 3)).close()
    assert numbers(channel) == [3]


def test_after_a_404_it_stops_and_keeps_the_rolls_for_a_new_webhook(sending, channel):
    for _ in range(2):
        table = sending(url=channel.url.replace("1234", "99")).throw("d20=2").throw("d20=3")
        assert "does not know that webhook" in until(lambda table=table: faults(table))
    assert channel.requests == ["POST"]
    sending().throw("d20=4").close()
    assert numbers(channel) == [2, 3, 2, 3, 4]


def test_a_refused_or_deleted_message_holds_up_no_other(sending, channel):
    channel.script = [(400, {"code": 200000}), (400, {"code": 200000}), (413, {})]
    table = sending().throw("d20=2")
    assert "refused roll 1" in until(lambda: faults(table))
    table.throw("d20=3")
    until(lambda: not faults(table))
    assert [message["pictures"] for message in channel.messages.values()] == [[]]
    channel.messages.clear()
    table.send(Correct(0, 4)).close()
    assert numbers(channel) == [4]


def test_a_secret_roll_goes_only_once_revealed_and_then_in_its_turn(sending, channel):
    table = sending().send(BeginSecret(), "gm").throw("d20=17").send(Correct(0, 18), "gm").throw("d20=19")
    table.send(EndSecret()).wait(20).throw("d20=2", at=3).send(Reveal(2), "gm").close()
    assert numbers(channel) == [2, 18]
    assert "17" not in channel.lines[1]


def test_rolls_from_before_it_was_on_or_while_it_was_off_are_never_sent(sending, tables, channel):
    tables("1d20").throw("d20=2")
    sending().send(OnRoll(1, Void())).throw("d20=3")
    sending(url="").throw("d20=4")
    sending().throw("d20=5").close()
    assert numbers(channel) == [3, 5]


def test_demo_rolls_go_only_when_asked(sending, channel):
    sending().throw("d20=2")
    sending(simulated=True).throw("d20=3")
    sending(simulated=True, send=True).throw("d20=4")
    sending().throw("d20=5").close()
    assert numbers(channel) == [2, 4, 5]
    assert channel.lines[1].startswith("Demo: ")


def test_a_run_delivers_before_it_exits(cli, channel):
    cli("settings", "discord.webhook", channel.url)
    run = cli("demo", "--send", "--fast", "--check", "1d6", "--throws", 1, "--seed", 1, "--json", "--port", 0)
    assert numbers(channel) == [each["outcome"]["total"] for each in run.said("result")] != []


def test_a_backup_holds_no_secret_and_a_restore_sends_nothing_old(sending, channel, cli, home, tmp_path):
    sending().throw("d20=2").throw("d20=3").close()
    with (home / "settings.toml").open("a") as file:
        file.write(f"\n# the old one: {channel.url}2\n")
    cli("backup", backup := tmp_path / "backup.zip")
    with zipfile.ZipFile(backup) as archive:
        assert not any(TOKEN.encode() in archive.read(name) for name in archive.namelist())
    sending().throw("d20=4").close()
    assert cli("restore", backup).status == 0
    assert channel.url in (home / "settings.toml").read_text()
    sending().send(OnRoll(1, Void())).throw("d20=5").close()
    assert numbers(channel) == [2, 3, 4, 5]
    assert "undone" in channel.lines[0]


def test_waiting_rolls_outlive_damage_to_the_log(sending, tables, channel, home):
    sending()
    tables("1d20").throw("d20=2").close()
    with (home / "rolls.sqlite3").open("r+b") as file:
        file.write(bytes(100))
    sending().throw("d20=3").close()
    assert numbers(channel) == [2, 3]


def test_a_restore_keeps_waiting_rolls_and_repeats_none(sending, tables, channel, cli, home, tmp_path):
    sending().throw("d20=2").close()
    tables().throw("d20=3").throw("d20=4").close()
    cli("backup", backup := tmp_path / "backup.zip")
    for face in (5, 6):
        cli("restore", backup)
        sending().throw(f"d20={face}").close()
    assert (numbers(channel), "sent again" in "".join(channel.lines)) == ([2, 3, 4, 5, 6], False)
    shutil.rmtree(home)
    cli("restore", backup)
    tables().throw("d20=7")
    sending().throw("d20=8").close()
    assert numbers(channel)[5:] == [3, 4, 8]
    assert ["sent again" in line for line in channel.lines[5:]] == [True, True, False]


def test_another_towers_roll_with_the_same_number_has_no_message_here(sending, channel, cli, tmp_path):
    backup = unpack_release(2, tmp_path / "released") / "backup.zip"
    sending().throw("d20=8").throw("d20=9").close()
    cli("restore", backup)
    sending().send(OnRoll(2, Void())).close()
    assert channel.lines == ["Rolled 1d20: **Total, 8**", "Rolled 1d20: **Total, 9**"]


def test_a_released_outbox_keeps_its_messages_and_its_waiting_roll(sending, channel, home, tmp_path):
    unpack_release(2, tmp_path)
    with closing(sqlite3.connect(home / "outbox/discord.sqlite3")) as outbox, outbox:
        digest = json.dumps(sha256(channel.url.encode()).hexdigest())
        outbox.execute("UPDATE notes SET value = ? WHERE key = 'destination'", (digest,))
        (message,) = outbox.execute("SELECT value FROM notes WHERE key = 'message 2'").fetchone()
    channel.messages[json.loads(message)] = {"content": "Total, 3"}
    sending().send(OnRoll(2, Void())).close()
    assert (numbers(channel), "undone" in channel.lines[0]) == ([3, 6], True)


@pytest.mark.parametrize("counters", ["kept", "lost"])
def test_a_slow_salvage_repeats_no_roll_and_skips_none(sending, tables, channel, home, monkeypatch, counters):
    monkeypatch.setattr(store, "SALVAGED_AT_ONCE", 2)
    monkeypatch.setattr(store, "SALVAGED_EACH_TURN", 2)
    sending().throw("d20=2").throw("d20=3").throw("d20=4").close()
    tables().throw("d20=5").close()
    with (home / "rolls.sqlite3").open("r+b") as file:
        file.write(bytes(100))
    for name in ("rolls.count", "rolls.changes") if counters == "lost" else ():
        (home / name).unlink()
    table = sending().throw("d20=6")
    assert table.log.salvaging
    while table.wait().log.salvaging:
        pass
    table.throw("d20=7").close()
    assert numbers(channel) == [2, 3, 4, 5, 6, 7]


def test_rolls_are_sent_after_a_start_on_a_full_disk(sending, tables, channel):
    tables("1d20", f'[discord]\nwebhook = "{channel.url}"').throw("d20=2").close()
    with full_disk():
        table = tables()
        table.attach(Remote)
        table.throw("d20=3")
    assert not faults(table.throw("d20=4"))
    table.close()
    assert numbers(channel) == [3, 4]


@pytest.mark.unix
def test_no_command_prints_the_address(cli, channel, home, tmp_path):
    runs = [
        cli("settings", f"discord.webhook={channel.url}"),
        cli("settings", "discord.webhook", channel.url.replace("http", "ftp")),
        cli("settings", "discord.webhook", channel.url * 9),
        cli("settings", "web.port", channel.url),
        cli("settings", "discord.webhook", "https://discord.com/channels/1/2"),
        cli("settings", "discord.webhook", channel.url),
        cli("settings", "--json"),
    ]
    assert [run.status for run in runs] == [1, 1, 1, 1, 1, 0, 0]
    assert (home / "settings.toml").stat().st_mode & 0o077 == 0
    runs.append(cli("doctor", "--yes", "--json", "--camera", tmp_path / "none", "--report", tmp_path / "report"))
    assert [line["status"] for line in runs[-1].lines if line["check"] == "discord"] == ["ok"]
    channel.stop()
    runs.append(cli("doctor", "--yes", "--json", "--camera", tmp_path / "none"))
    assert [line["status"] for line in runs[-1].lines if line["check"] == "discord"] == ["fail"]
    assert TOKEN[:6] not in repr(runs) + (tmp_path / "report/report.json").read_text()
    assert channel.requests == ["GET"]


def test_a_paired_phone_turns_it_on_and_off_with_no_restart(served, channel, home):
    web = served("1d20")
    web.attach(Remote)
    phone = web.throw("d20=2").pair()
    assert web.spectator.put("/api/discord", json={"webhook": channel.url}).status_code == 401
    assert web.spectator.get("/api/discord").status_code == 401
    assert phone.put("/api/discord", json={"webhook": "general"}).status_code == 422
    assert phone.put("/api/discord", json={"webhook": channel.url.replace("1234", "9")}).status_code == 409
    answers = [phone.put("/api/discord", json={"webhook": f"{channel.url}\n"}), phone.get("/api/discord")]
    assert answers[1].json() == {"on": True}
    assert channel.url in (home / "settings.toml").read_text()
    web.throw("d20=3")
    until(lambda: channel.lines)
    assert TOKEN not in "".join(each.text for each in (*answers, web.spectator.get("/api/view")))
    assert phone.delete("/api/discord").status_code == 204
    web.throw("d20=4")
    phone.put("/api/discord", json={"webhook": channel.url})
    web.throw("d20=5")
    until(lambda: numbers(channel) == [3, 5])


def test_names_and_labels_cannot_ping_or_format(sending, channel):
    table = sending().send(SetPlayer("@everyone <@1> **x**")).send(SetCheck("1d20 # [a](http://b.c) ||d|| :fire:"))
    table.throw("d20=2").close()
    assert channel.lines[0].replace("\u200b", "·") == (
        r"**@·everyone \<@·1\> \*\*x\*\*** rolled 1d20 # \[a\](http:·//b.·c) \|\|d\|\| :·fire:: **Total, 2**"
    )


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.text("*@_\\`:.a1 \n#-<>😀", min_size=1, max_size=6).filter(str.strip), st.integers(1, 900))
def test_any_words_are_within_the_limits_and_read_as_typed(piece, times):
    words = piece * times
    dice = (RolledDie(Kind.D100, 0),) * 500
    record = RollRecord(1, 0, words, "", words, {}, words, -(10**6), words, notes=(words,), preset=words, dice=dice)
    check_limits(message_of(record, words, replace(record, number=1, status=Status.CORRECTED), again=True).body, {})
    escaped = text(piece, 10)
    assert re.sub(r"\\(.)|\u200b", r"\1", escaped) == " ".join(piece.split())
    assert not re.search(r"[*_`<>\\]|^[#-]|@(?!\u200b)", re.sub(r"\\.", "x", escaped))


def test_with_nothing_set_up_nothing_is_imported():
    code = """import sys; from firmware.cli import main
main(["demo", "--throws", "0", "--port", "0"])
print([each for each in sys.modules if each.startswith(("httpx", "paho", "firmware.remote.", "firmware.hall"))])"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines()[-1] == "['firmware.remote.output']"
