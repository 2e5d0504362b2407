import sys

from firmware.text.progress import with_progress


def test_only_a_long_job_writes_lines(capsys):
    now = [0]
    for _ in with_progress(range(7), "Reading", lambda: now[0]):
        now[0] += 2
    assert capsys.readouterr() == ("", "dicetower: Reading: 3 of 7\ndicetower: Reading: 6 of 7\n")
    assert list(with_progress("abc", "Reading", lambda: 0)) == ["a", "b", "c"]
    assert capsys.readouterr() == ("", "")


def test_a_bar_in_a_terminal_leaves_stdout_alone(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    for letter in with_progress("ab", "Reading"):
        print(letter)
    out, err = capsys.readouterr()
    assert (out, "Reading" in err) == ("a\nb\n", True)
