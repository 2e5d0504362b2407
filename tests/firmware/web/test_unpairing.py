"""What has been unpaired stays unpaired, whatever the disk does."""

import errno
from pathlib import Path

import pytest

from firmware.board.paths import Paths
from firmware.web import pairings
from firmware.web.pairings import PairingError, Pairings
from tests.logs import full_disk


def refuse(*_, **__):
    raise OSError(errno.EROFS, "Read-only file system")


def two_phones():
    book = Pairings(Paths.find().pairings)
    return book, *(book.pair(book.invite(), name) for name in ("Kept", "Lost"))


def names():
    return [phone.name for phone in Pairings(Paths.find().pairings).phones()]


def test_a_phone_unpaired_on_a_full_disk_cannot_write_after_a_restart(served):
    web = served()
    kept, lost = web.pair(), web.pair()
    with full_disk():
        assert kept.delete(f"/api/phones/{lost.id}").status_code == 204
    tokens = [phone.headers["Authorization"] for phone in (kept, lost)]
    web = served()
    assert [web.client(Authorization=token).get("/api/phones").status_code for token in tokens] == [200, 401]


def test_the_command_unpairs_from_a_running_tower_on_a_full_disk(cli, home):
    tower, _, (lost, token) = two_phones()
    with full_disk():
        assert cli("phones", "unpair", lost.id).status == 0
    assert tower.holder_of(token) is None
    tower.invite()
    assert (names(), list(home.glob("unpaired-*"))) == (["Kept"], [])


def test_neither_a_wider_reach_nor_a_used_code_comes_back():
    tower, _, (_, token) = two_phones()
    code = tower.invite("Ada")
    with full_disk():
        tower.pair(code, "", token)
    assert (tower.holder_of(token).player, names()) == ("Ada", ["Kept"])
    with pytest.raises(PairingError):
        Pairings(Paths.find().pairings).pair(code, "Stranger")
    tower.save_again()
    assert Pairings(Paths.find().pairings).holder_of(token).player == "Ada"


def test_with_no_room_even_for_an_empty_file_nobody_is_let_in_until_it_is_saved(monkeypatch):
    tower, _, (lost, _) = two_phones()
    with monkeypatch.context() as disk, full_disk():
        disk.setattr(Path, "touch", refuse)
        tower.revoke(lost.id)
    assert ([phone.name for phone in tower.phones()], names()) == (["Kept"], [])
    tower.save_again()
    assert names() == ["Kept"]


def test_on_a_read_only_disk_the_phone_is_told_that_it_will_not_last(served, monkeypatch):
    web = served()
    kept, lost = web.pair(), web.pair()
    with monkeypatch.context() as disk:
        for owner, name in ((Path, "touch"), (Path, "unlink"), (pairings, "replace_file")):
            disk.setattr(owner, name, refuse)
        assert (kept.delete(f"/api/phones/{lost.id}").status_code, lost.get("/api/phones").status_code) == (507, 401)
