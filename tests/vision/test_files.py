import os

import pytest

from vision.files import replace_file


@pytest.mark.unix
def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    replace_file(tmp_path / "link", b"new")
    assert ((tmp_path / "link").is_symlink(), (tmp_path / "real").read_bytes()) == (True, b"new")


@pytest.mark.parametrize("make", [name for name in ("mkfifo", "mkdir") if hasattr(os, name)])
def test_only_an_ordinary_file_is_replaced(cli, tmp_path, make):
    getattr(os, make)(target := tmp_path / "rolls.csv")
    run = cli("history", "--export", target)
    assert (run.status, run.err, target.is_file()) == (1, f"dicetower: {target}: Not an ordinary file\n", False)


def test_an_error_names_the_file_and_not_its_draft(tmp_path):
    (tmp_path / f".a.{os.getpid()}.new").mkdir()
    with pytest.raises(IsADirectoryError) as error:
        replace_file(tmp_path / "a", b"")
    assert error.value.filename == str(tmp_path / "a")
