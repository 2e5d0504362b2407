import json

import cv2
import pytest

from tests.pictures import spread

D8, D12 = {"kind": "d8", "value": 3}, {"kind": "d12", "value": 7}


@pytest.fixture
def labelled(tmp_path):
    """A folder whose every photo shows a d8's 3 on the left and a d12's 7 on the right."""
    (tmp_path / "sub").mkdir()
    cv2.imwrite(str(tmp_path / "sub/a.jpg"), spread([("d8", 3), ("d12", 7)], across=2))

    def write(*labels, encoding="utf-8", newline="\n", file="sub/a.jpg", **more):
        lines = [json.dumps({"file": file, "dice": dice, **more}) + "\n" for dice in labels]
        (tmp_path / "labels.jsonl").write_text("".join(lines), encoding, newline=newline)
        return tmp_path

    return write


@pytest.mark.parametrize(
    ("dice", "found", "right", "silent"),
    [
        ([D8, D12], 2, 2, 0),
        ([D8, {"kind": "d12", "value": 1}], 2, 1, 1),
        ([D8], 1, 1, 1),
        ([D8, D8, D12], 2, 2, 0),
        ([], 0, 0, 2),
        ([D8 | {"box": [675, 315, 90, 90]}, D12 | {"box": [195, 315, 90, 90]}], 2, 0, 2),
    ],
)
def test_counts(cli, labelled, dice, found, right, silent):
    total = cli("score", labelled(dice), "--json").lines[-1]
    assert (total["by"], total["dice"]) == ("all", len(dice))
    assert total["counts"] == {
        "found": found,
        "right": right,
        "accepted": right,
        "silent": silent,
        "phantoms": 2 - found,
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_labels_saved_on_windows(cli, labelled, encoding):
    folder = labelled([D8, D12], [D8, D12], encoding=encoding, newline="\r\n", file="sub\\a.jpg")
    assert cli("score", folder, "--json").lines[-1]["accepted"] == 1


@pytest.mark.parametrize(
    ("die", "cause"),
    [
        ({"kind": "d8", "value": 9}, ": a d8 has no 9"),
        ({"kind": "d7", "value": 1}, "kind"),
        ({"kind": "d8"}, "value"),
        (D8 | {"box": [0, 0, float("nan"), 9]}, "box"),
    ],
)
def test_a_bad_label_is_named(cli, labelled, die, cause):
    run = cli("score", labelled([D8], [die]))
    assert run.status == 1
    assert "line 2" in run.err
    assert cause in run.err


def test_too_many_labels_are_refused_unread(cli, tmp_path):
    (tmp_path / "labels.jsonl").write_text("x\n" * 100_001)
    assert "100,000 photos" in cli("score", tmp_path).err


def test_an_absent_photo_fails_the_run(cli, labelled):
    run = cli("score", labelled([D8], file="gone.jpg"))
    assert run.status == 1
    assert "gone.jpg" in run.err


def test_the_report_shows_misses_and_keeps_names_as_text(cli, labelled, tmp_path):
    run = cli("score", labelled([D8], set="<b>[red]x"), "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<b>[red]x" in run.out
    assert "&lt;b&gt;[red]x" in page
    assert page.count("<img") == 1
    assert "SILENT</b> no die, read as d12 7" in page
    assert "<polyline" in page
