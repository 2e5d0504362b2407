"""Guided activities from a phone, through the real reader."""

import cv2

from firmware.activities.teach.tutor import Tutor
from firmware.board.paths import Paths
from firmware.cameras.phone import PhoneCamera
from firmware.cameras.reading import open_reader
from tests import pictures
from tests.cameras import Script


def post(phone, path, **body):
    return phone.post(f"/api/{path}", json=body or None).raise_for_status()


def panel(phone):
    return phone.get("/api/view").json()["panel"]


def test_a_die_is_taught_listed_and_forgotten(served):
    web = served(reader=open_reader(Paths.find()))
    phone, name = web.pair(), "../<b>Lucky</b> & co?"
    post(phone, "activity/teach", name=name, kind="d6")
    assert phone.post("/api/activity/press", json={"label": "Done"}).status_code == 409
    for value in range(1, 7):
        web.see(pictures.lay(pictures.table(480, 360), "d6", value, (240, 180)))
        post(phone, "activity/press", label="Take it now")
    assert name in panel(phone)["title"]
    post(phone, "activity/press", label="Done")
    assert [die["name"] for die in web.spectator.get("/api/taught").json()] == [name]
    assert web.spectator.get("/api/taught/picture", params={"name": name}).content.startswith(b"\xff\xd8")
    post(phone, "taught/forget", name=name)
    assert web.spectator.get("/api/taught").json() == []
    assert phone.post("/api/taught/forget", json={"name": name}).status_code == 409


def test_the_trays_corners_are_set_and_saved(served):
    web = served(camera=Script())
    phone, corners = web.pair(), [[0.1, 0.2], [0.9, 0.2], [0.9, 0.8], [0.1, 0.8]]
    post(phone, "activity/calibrate")
    post(phone, "activity/press", label="Next")
    for _ in range(100):
        web.see(pictures.table(320, 240))
    crossed = [corners[place] for place in (0, 2, 1, 3)]
    assert phone.post("/api/activity/corners", json={"corners": crossed}).status_code == 409
    post(phone, "activity/corners", corners=corners)
    assert panel(phone)["corners"] == corners
    post(phone, "activity/press", label="Save")
    assert panel(phone) is None
    assert web.tower.paths.calibration.exists()


def test_throwing_one_die_feeds_the_fairness_page(served):
    web = served()
    phone = web.pair()
    assert web.spectator.get("/api/fairness").json() == []
    post(phone, "activity/throw-one-die")
    web.throw("red d6=2").throw("red d6=2")
    [report] = web.spectator.get("/api/fairness").json()
    assert [face["count"] for face in report["faces"]] == [0, 2, 0, 0, 0, 0]


def test_convention_mode_locks_the_set_up(served):
    web = served()
    token = web.pair().headers["Authorization"]
    phone = served(settings="[convention]\nenabled = true").client(Authorization=token)
    for path in ("activity/calibrate", "activity/teach", "taught/forget"):
        assert "locks" in phone.post(f"/api/{path}", json={"name": "Lucky"}).json()["detail"]


def shoot(phone, image):
    return phone.post("/api/photo", content=cv2.imencode(".jpg", image)[1].tobytes())


def test_with_no_camera_a_die_is_taught_and_tested_from_photos_and_nothing_calibrates(served):
    web = served(reader=open_reader(Paths.find()), camera=PhoneCamera())
    phone, speck = web.pair(), cv2.circle(pictures.table(480, 360), (240, 180), 7, (20, 20, 20), -1)
    assert "no camera" in phone.post("/api/activity/calibrate").json()["detail"]
    for ending in ("cancel", "activity/press"):
        post(phone, "activity/teach", name="Lucky", kind="d6")
        shoot(phone, speck)
        assert "no die was found" in panel(phone)["warnings"][0] and "showing 1" in panel(phone)["lines"][0]
        shoot(phone, face := pictures.lay(pictures.table(480, 360), "d6", 1, (240, 180)))
        for _ in range(5):
            post(phone, "activity/press", label="Skip")
        assert panel(phone)["title"] == "Taught: Lucky"
        post(phone, ending, **({"label": "Done"} if "press" in ending else {}))
        assert len(web.spectator.get("/api/taught").json()) == ("press" in ending)
    post(phone, "activity/throw-one-die")
    shoot(phone, face).raise_for_status()
    assert (panel(phone)["title"], panel(phone)["lines"][0]) == ("Is it fair? Lucky", "1 throw")


def test_dice_met_in_play_are_listed_named_and_merged(served):
    web = served("d12", settings='[owners]\nAda = ["red"]', reader=open_reader(Paths.find()))
    web.attach(lambda tower: Tutor(tower, web.reader))
    phone = web.pair()
    for colour, value in (("red", 3), ("red", 4), ("green", 5)):
        shoot(phone, pictures.lay(pictures.table(480, 360), "d12", value, (240, 180), colour)).raise_for_status()

    def listed():
        return [(x["name"], x["owner"], x["throws"], x["asks"]) for x in web.spectator.get("/api/taught").json()]

    assert listed() == [("green d12 #1", None, 1, 0), ("red d12 #1", "Ada", 2, 0)]
    assert web.spectator.post("/api/taught/rename", json={"name": "red d12 #1", "new": "x"}).status_code == 401
    post(phone, "taught/rename", name="red d12 #1", new="Lucky")
    assert "Merge them" in phone.post("/api/taught/rename", json={"name": "green d12 #1", "new": "lucky"}).text
    post(phone, "taught/merge", name="Lucky", into="green d12 #1")
    assert listed() == [("Lucky", "Ada", 3, 0)]
