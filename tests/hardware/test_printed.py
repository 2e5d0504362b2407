from tests.hardware.tower import D, ROOT  # isort: skip

import re
import struct

import pytest
import trimesh

from hardware import build
from hardware.cad.assembly import Step, fit_test_pieces, printed
from hardware.cad.shapes import box
from hardware.printing import BED, unsupported

PRINTED = printed(D)


def test_only_printed_parts_are_stl_files():
    assert sorted(path.stem for path in (ROOT / "hardware").rglob("*.stl")) == sorted(PRINTED)


@pytest.mark.parametrize("name", PRINTED)
def test_the_committed_file_is_the_design_as_one_closed_binary_mesh(name):
    path = ROOT / build.STL / f"{name}.stl"
    content, mesh = path.read_bytes(), trimesh.load_mesh(path)
    assert len(content) == 84 + 50 * struct.unpack_from("<I", content, 80)[0]
    assert mesh.is_volume
    assert mesh.body_count == (len(fit_test_pieces(D)) if name == "fit-test" else 1)
    assert mesh.extents.max() <= BED
    assert mesh.bounds.ravel() == pytest.approx(PRINTED[name].bounding_box(), abs=0.02), "run `make hardware`"
    assert mesh.volume == pytest.approx(PRINTED[name].volume(), rel=5e-4), "run `make hardware`"


@pytest.mark.parametrize("name", PRINTED)
def test_it_prints_as_it_lies_without_supports(name):
    assert PRINTED[name].slice(0.1).area() > 15
    assert unsupported(PRINTED[name]) == []


@pytest.mark.parametrize(("gap", "far_pier", "sound"), [(15, True, True), (40, True, False), (15, False, False)])
def test_only_short_bridges_pass(gap, far_pier, sound):
    solid = box((0, 5), (0, 10), (0, 10)) + box((0, gap + 10), (0, 10), (10, 13))
    if far_pier:
        solid += box((gap + 5, gap + 10), (0, 10), (0, 10))
    assert (unsupported(solid) == []) is sound


def test_without_graphviz_the_build_keeps_the_diagram_and_writes_the_rest(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "hardware").mkdir()
    (tmp_path / build.DIAGRAM).write_text("as committed")
    assert build.main(["--into", str(tmp_path)]) == 0
    assert "Graphviz is not installed" in capsys.readouterr().out
    assert (tmp_path / build.DIAGRAM).read_text() == "as committed"

    assert sorted(path.stem for path in (tmp_path / build.STL).iterdir()) == sorted(PRINTED)
    assert all(trimesh.load_mesh(path).is_volume for path in (tmp_path / build.STL).iterdir())
    docs = "".join((ROOT / "docs" / page).read_text(encoding="utf-8") for page in ("build.md", "hardware.md"))
    shown = set(re.findall(r"images/tower/([\w-]+\.png)", docs))
    assert shown == {path.name for path in (tmp_path / build.PICTURES).iterdir()}
    assert shown == {path.name for path in (ROOT / build.PICTURES).iterdir()}
    assert sum(name.startswith("step-") for name in shown) == len(Step)
