import io
import json
import shutil
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from firmware.activities.calibrate.activity import StartCalibration
from firmware.activities.catalogue import offer_activities
from firmware.app.loop import MOVED
from firmware.board.paths import Paths
from firmware.cameras.calibration import Calibration, CalibrationError, load_calibration
from firmware.cameras.pi import PiCamera
from firmware.inputs.wifi import offer_wifi
from firmware.picamera.messages import Tuning
from firmware.table.commands import Act, OpenMenu, Press, Refused
from firmware.web.preview import Preview
from tests.cameras import real_photos
from tests.pi.fixtures import TRAY, table_with_tray
from tests.tables import NoCamera, TrayReader, die
from vision.die import Box
from vision.files import replace_file
from vision.geometry.background import thumbnail
from vision.tracking import Frame
from vision.tray import WHOLE_PICTURE
from vision.tray.quality import Flaw

INSIDE = replace(die("d12=7"), box=Box(280, 200, 80, 80))
OUTSIDE = replace(die("d6=2"), box=Box(540, 200, 80, 80))


@pytest.fixture
def start(tables):
    def start(camera=None, **options):
        table = tables("free", camera=camera or NoCamera(live=True), **options)
        offer_activities(table.tower.inbox, simulated=True)
        offer_wifi(table.tower.inbox)
        return table.wait()

    return start


def show(table, image, seconds):
    for _ in range(seconds * 4):
        table.loop.see(Frame(image, table.wait(0.25).now))
    return table.wait()


def at_outline(table):
    table.reader.dice = [INSIDE, OUTSIDE]
    return show(table.send(StartCalibration()).press("Next"), table_with_tray(), 5)


def calibrated(live=True):
    Calibration(TRAY, thumbnail(table_with_tray()), live, Tuning(6.0, -1.5)).save(Paths.find().calibration)


def test_the_buttons_alone_calibrate_and_dice_outside_are_then_ignored(start):
    table = start().send(OpenMenu())
    while "Calibrate" not in (rows := [row.label for row in table.view.menu.rows]):
        table.press(rows[-1])
    table.press("Calibrate", "Next")
    assert table.view.panel.progress is not None and not table.view.panel.corners
    assert len(show(table, table_with_tray(), 5).view.panel.corners) == 4
    assert table.press("Save").view.panel is None
    assert table.view.notices[0].text == "The calibration is saved."

    table = start()
    table.reader.dice = [INSIDE, OUTSIDE]
    table.loop.see(Frame(table_with_tray(), 0, photo=True))
    assert table.view.result.number == 7 and not table.wait().view.notices


def test_corners_can_be_dragged_or_resized_and_the_warnings_follow(start):
    table = at_outline(start())
    assert not any("No die" in warning for warning in table.view.panel.warnings)
    with pytest.raises(Refused, match="crosses"):
        table.send(Act("corners", [[0, 0], [1, 1], [1, 0], [0, 1]]), "phone")
    assert table.press(*["Resize"] * 4).view.panel.corners == WHOLE_PICTURE
    table.send(Act("corners", [[0, 0], [0.3, 0], [0.3, 1], [0, 1]]), "phone")
    assert any("No die" in warning for warning in table.view.panel.warnings)
    table.press("Save")
    assert table.pipeline.tray == start().pipeline.tray == ((0, 0), (0.3, 0), (0.3, 1), (0, 1))


def test_cancel_and_the_demo_leave_the_calibration_as_it_was(start):
    calibrated()
    before = Paths.find().calibration.read_bytes()
    table = start(PiCamera())
    assert table.pipeline.camera.controls.tuning == Tuning(6.0, -1.5)
    table.send(StartCalibration()).press("Next")
    assert table.pipeline.camera.controls.tuning == Tuning()
    with pytest.raises(Refused, match="not been found"):
        table.send(Act("save"))
    assert table.press("Cancel").pipeline.camera.controls.tuning == Tuning(6.0, -1.5)
    at_outline(start(simulated=True)).press("Save")
    assert Paths.find().calibration.read_bytes() == before


def test_a_calibration_that_cannot_be_saved_still_holds_and_says_so(start):
    table = at_outline(start())
    Paths.find().calibration.mkdir()
    assert "not saved" in table.press("Save").wait().view.notices[0].text
    assert table.pipeline.tray


def test_a_pi_camera_is_focused_and_dimmed_until_the_die_is_not_burnt(start, camera_module):
    scene = table_with_tray()
    camera_module.show(scene)
    camera_module.set(model="imx708", focus=5.5, needs=90_000)
    table = start(camera := PiCamera())
    table.reader.dice = [replace(INSIDE, box=Box(900, 500, 100, 100))]
    table.send(StartCalibration()).press("Next")
    with closing(camera.frames()) as frames:
        while not table.view.panel.corners:
            frame = next(frames)
            frame.image[500:600, 900:1000] = 255 if camera.controls.tuning.stops > -2 else 230
            table.loop.see(frame)
    table.press("Save")
    assert camera.controls.tuning == load_calibration(Paths.find().calibration).tuning == Tuning(5.5, -2)


def test_a_moved_camera_is_noticed_and_followed_but_a_passing_hand_is_not(start):
    calibrated()
    table = show(start(), table_with_tray(), 1)
    show(table, table_with_tray(shift=0.1), 3)
    assert not show(table, table_with_tray(), 3).view.notices and not table.said("notice")
    assert show(table, table_with_tray(shift=0.1), 7).view.notices[0].text == MOVED
    assert np.mean(table.pipeline.tray, axis=0) == pytest.approx((0.6, 0.5), abs=0.01)
    assert not show(table, table_with_tray(), 3).view.notices
    assert table.pipeline.tray == TRAY


def test_spectators_never_see_the_room_when_the_camera_is_knocked(start):
    calibrated()
    table, room = start(), cv2.resize(table_with_tray()[:70], (640, 480))
    preview = Preview(table.tower)

    def shown(image, frames):
        return [bool(table.wait(0.25).loop.see(Frame(image, table.now)) or preview.jpeg(None)) for _ in range(frames)]

    assert all(shown(table_with_tray(), 2))
    assert not any(shown(room, 40))
    following = shown(table_with_tray(shift=0.1), 40)
    assert (following[0], following[-1]) == (False, True)


def test_the_cameras_tray_is_not_laid_over_photos_of_another_table(start):
    calibrated()
    table = start(NoCamera())
    table.reader.dice = [OUTSIDE]
    table.loop.see(Frame(cv2.resize(table_with_tray()[:70], (640, 480)), 0, photo=True))
    assert table.view.result.number == 2 and not table.wait().view.notices


def test_the_hotspots_code_is_offered_only_where_there_is_one(start, monkeypatch):
    assert start().send(Press(2, held=True)).view.code is None
    monkeypatch.setenv("DICETOWER_WIFI_NAME", "dicetower-abcd")
    monkeypatch.setenv("DICETOWER_WIFI_PASSWORD", "secret23")
    assert start().send(Press(2, held=True)).view.code.url.startswith("WIFI:T:WPA;S:dicetower-abcd;P:secret23;")


def test_a_version_1_file_opens_and_a_bad_one_is_named(home):
    stored = {"version": 1, "corners": TRAY, "live": True, "focus": 4.5, "stops": -1, "scene": "AAAA" * 6400}
    replace_file(path := home / "calibration.json", json.dumps(stored).encode())
    assert (load_calibration(path).corners, load_calibration(path).tuning) == (TRAY, (4.5, -1))
    for change, said in [({"version": 2}, "later"), ({"scene": ""}, "damaged"), ({"stops": 1e999}, "damaged")]:
        path.write_text(json.dumps(stored | change))
        with pytest.raises(CalibrationError, match=said):
            load_calibration(path)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "photos").mkdir()
    cv2.imwrite(str(tmp_path / "photos" / "1.png"), table_with_tray())
    return tmp_path / "photos"


def test_the_command_takes_typed_corners_draws_them_and_forgets(cli, folder, home, tmp_path):
    corners, picture = "0.1,0.1 0.9,0.1 0.9,0.9 0.1,0.9", tmp_path / "outline.jpg"
    run = cli("calibrate", "--camera", folder, "--corners", corners, "--picture", picture, "--json")
    assert run.status == 0 and run.lines[0]["corners"][2] == [0.9, 0.9]
    assert cv2.imread(str(picture))[48, 320].tolist() == pytest.approx((0, 220, 255), abs=45)
    assert load_calibration(home / "calibration.json").corners[0] == (0.1, 0.1)
    assert cli("calibrate", "--forget").status == 0 and not (home / "calibration.json").exists()


def test_a_recording_that_opens_on_an_empty_tray_has_its_later_dice_judged(cli, folder, monkeypatch):
    reader = TrayReader()
    reader.read = lambda image, *known: [replace(INSIDE, box=Box(300, 220, 40, 40))] if image[240, 320, 0] > 100 else []
    monkeypatch.setattr("firmware.commands.calibrate.open_reader", lambda paths: reader)
    cv2.imwrite(str(folder / "2.png"), cv2.circle(table_with_tray(), (320, 240), 20, (200, 200, 200), -1))
    assert cli("calibrate", "--camera", folder, "--json").lines[0]["warnings"] == [Flaw.SMALL.value]


@pytest.mark.parametrize(("typed", "status", "saved"), [("\n\n", 0, True), ("y\nno\n", 0, False), ("", 130, False)])
def test_in_a_terminal_the_command_guides_and_asks_before_saving(cli, camera_module, monkeypatch, typed, status, saved):
    monkeypatch.setattr("sys.stdin", type("Terminal", (io.StringIO,), {"isatty": lambda self: True})(typed))
    camera_module.show(table_with_tray())
    run = cli("calibrate", "--camera", "pi")
    assert "palest die" in run.out and ("Focus 20 cm" in run.out) == bool(typed)
    assert (run.status, Paths.find().calibration.exists()) == (status, saved)


def test_the_command_changes_nothing_when_it_cannot_calibrate(cli, folder, home, tables):
    assert "pairs of numbers" in cli("calibrate", "--camera", folder, "--corners", "0.1 0.2 0.3").err
    (folder / "1.png").write_bytes(b"")
    run = cli("calibrate", "--camera", folder)
    assert run.status == 1 and "1.png: the file is empty" in run.err
    tables()
    assert "tower is running" in cli("calibrate", "--camera", folder).err
    assert not (home / "calibration.json").exists()


@pytest.mark.parametrize("photo", ["empty.jpg", "d12-7.jpg"])
def test_on_a_real_tower_the_dice_outside_the_tray_are_not_read(cli, folder, photo):
    rig = real_photos() / "rig"
    shutil.copyfile(rig / photo, folder / "0.jpg")
    assert cli("calibrate", "--camera", folder, "--json").lines[0]["tray_found"]
    throws = cli("run", "--camera", rig, "--check", "free", "--fast", "--json", "--port", "0").said("throw")
    read = [[(each["kind"], each["value"]) for each in throw["dice"]] for throw in throws]
    assert read[:3] == [[("d6", 4)], [("d12", 7)], [("d12", 12)]]
    assert not any(each["sure"] for each in throws[3]["dice"]), "the last photo has no dice"
