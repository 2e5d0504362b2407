"""Playing, watching and keeping secrets over HTTP."""

import json
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from firmware.web import limits

WHITE = np.full((240, 320, 3), 255, np.uint8)
DIAMOND = [(0.5, 0.25), (0.75, 0.5), (0.5, 0.75), (0.25, 0.5)]


def send(phone, name, /, **body):
    answer = phone.post(f"/api/{name}", json=body or None)
    assert answer.status_code == 204, answer.text
    return phone.get("/api/view").json()


def test_a_phone_plays_a_whole_check(served):
    web = served(settings='[presets]\nclimb = "d11 tough +1"')
    phone = web.pair()
    assert send(phone, "check", text="Climb")["check"]["text"] == "d11 tough +1"
    send(phone, "player", name="Ada")
    assert "twelve" in phone.post("/api/faces", json={"text": "twelve"}).json()["detail"]
    assert send(phone, "faces", text=" 12, ")["phase"] == "reroll"
    web.throw("cocked d12=3")
    assert send(phone, "confirm")["result"]["number"] == 4
    view = send(phone, "correct", die=1, value=10)
    assert (view["result"]["success"], view["opportunities"][0]["verdict"]) == (True, "better")
    [reminder] = send(phone, "effect", opportunity=0, effect="ally-easier")["reminders"]
    assert send(phone, "reminder/apply", reminder=reminder["id"])["reminders"][0]["applied"]
    assert send(phone, "reminder/dismiss", reminder=reminder["id"])["reminders"] == []
    assert send(phone, "undo")["reminders"]
    rolls = web.spectator.get("/api/history").json()
    assert [(roll["status"], roll["player"]) for roll in rolls] == [("standing", "Ada"), ("corrected", "Ada")]
    assert [die["source"] for die in rolls[0]["dice"]] == ["typed", "corrected"]


def test_a_tap_meant_for_the_last_roll_does_not_land_on_the_next(served):
    web = served()
    phone = web.pair()
    web.throw("d12=7")
    seen = {"If-Match": phone.get("/api/view").json()["tag"]}
    web.throw("d12=7")
    assert phone.post("/api/correct", json={"die": 0, "value": 1}, headers=seen).status_code == 412
    assert [roll.number for roll in web.logged()] == [7, 7]


@pytest.mark.parametrize("secret", [False, True])
def test_a_throw_that_lands_while_a_tap_waits_its_turn_is_safe(served, secret):
    web = served()
    phone = web.pair()
    phone.post("/api/secret/begin" if secret else "/api/secret/end")
    web.throw("d12=7")
    seen = {"If-Match": phone.get("/api/view").json()["tag"]}
    with ThreadPoolExecutor(1) as pool:
        with web.lock:
            tap = pool.submit(phone.post, "/api/undo", headers=seen)
            with web.tower.inbox.queue.not_empty:
                web.tower.inbox.queue.not_empty.wait_for(lambda: web.tower.inbox.queue.queue, 30)
            web.throw("d12=3")
        assert tap.result().status_code == 412
    view = phone.get("/api/view").json()
    assert view["result"]["number"] == 3
    assert phone.post("/api/undo", headers={"If-Match": view["tag"]}).status_code == 204


def test_the_stream_has_the_towers_own_events_in_order_and_pictures(served):
    web = served()
    with web.listening() as listener:
        web.throw("d12=12").throw("d12=7")
        view = listener.until("view", phase="result")
    for name in ("throw", "led", "result"):
        assert listener.all(name) == web.said(name)
    assert web.spectator.get(view["dice"][1]["picture_url"]).content == web.view.dice[1].picture


def test_a_client_that_comes_back_gets_what_it_missed(served):
    web = served()
    with web.listening() as before:
        web.throw("d12=1")
        before.until("view", phase="result")
    with web.listening() as witness:
        web.throw("d12=2").throw("d12=3")
        witness.until("result", roll=3)
    with web.listening(**{"Last-Event-ID": before.last_id}) as after:
        assert [result["outcome"]["total"] for result in after.all("result")] == [2, 3]
        assert not after.all("missed")
    with web.listening(**{"Last-Event-ID": "an-earlier-run"}) as stranger:
        assert stranger.all("missed")


def test_a_client_too_far_behind_is_told_so(served, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_EVENTS", 4)
    web = served()
    with web.listening() as listener:
        for value in range(1, 9):
            web.throw(f"d12={value}")
        listener.until("result", roll=8)
    assert len(listener.all("result")) == 8 or listener.all("missed")


def test_the_last_result_goes_out_before_the_tower_stops(served):
    web = served()
    with web.listening() as listener:
        web.throw("d12=9")
        web.output.close()
        assert dict(listener)["result"]["outcome"]["total"] == 9


def everything_public(client):
    """What can be read without a token, or with someone else's."""
    paths = ("view", "history", "summary", "fairness", "history/1/0.jpg", "history/2/0.jpg", "history.csv")
    return {path: client.get(f"/api/{path}").content for path in paths} | {"page": client.get("/summary").content}


def test_nothing_of_a_secret_roll_gets_out_until_it_is_revealed(served):
    web = served("d11")
    master, player = web.pair(), web.pair()
    web.keep_to(DIAMOND)
    send(master, "faces", values=[3])
    web.see(WHITE)
    assert web.spectator.get("/api/preview.jpg").status_code == 200
    details = web.spectator.get("/api/view").json()["details"]
    with web.listening() as listener:
        send(master, "secret/begin")
        listener.until("view", phase="secret")
    before = [everything_public(client) for client in (web.spectator, player)]
    with web.listening(master) as own, web.listening(player) as other, web.listening() as crowd:
        send(master, "check", text="d11 tough")
        web.throw("d12=12").throw("d12=11")
        web.see(WHITE)
        view = own.until("view", phase="result", secret=True)
        assert view["result"]["number"] == 11
        assert view["dice"][0]["picture_url"].startswith("data:image/jpeg")
        assert [everything_public(client) for client in (web.spectator, player)] == before
        assert master.get("/api/history").json()[0]["secret"]
        for client in (web.spectator, player, master):
            assert client.get("/api/preview.jpg").status_code == 404
        assert web.spectator.get(f"/api/pictures/{view['dice'][1]['picture_id']}").status_code == 404
        for name in ("secret/reveal", "undo"):
            assert player.post(f"/api/{name}").status_code == 409

        send(player, "secret/end")
        web.see(WHITE)
        assert web.spectator.get("/api/preview.jpg").status_code == 404, "the dice still lie there"
        assert player.post("/api/secret/reveal", json={"roll": 2}).status_code == 409
        for listener in (other, crowd):
            listener.until("view", phase="result")
            views = listener.all("view")
            assert all(view["details"] in ([], details) for view in views)
            assert "tough" not in json.dumps([view | {"checks": None, "details": None} for view in views])
            assert {name for name, _ in listener.heard} == {"hello", "view"}

        send(master, "secret/reveal", roll=2)
        assert crowd.until("result", roll=2)["outcome"]["opportunities"] == ["worse"]
    assert len(web.spectator.get("/api/history").json()) == 2


def test_unpairing_the_owner_ends_a_secret_roll(served):
    web = served()
    master = web.pair()
    send(master, "secret/begin")
    master.delete(f"/api/phones/{master.id}")
    assert web.wait().view.phase == "ready"


def preview(client):
    return cv2.imdecode(np.frombuffer(client.get("/api/preview.jpg").raise_for_status().content, np.uint8), 0)


def test_the_preview_is_the_tray_alone(served):
    web = served()
    phone = web.pair()
    web.see(WHITE)
    assert "Calibrate" in phone.get("/api/preview.jpg").json()["detail"]
    send(phone, "activity/calibrate")
    assert preview(phone).shape == WHITE.shape[:2]
    assert web.spectator.get("/api/preview.jpg").status_code == 404
    web.keep_to(DIAMOND)
    picture = preview(web.spectator)
    assert picture.shape == pytest.approx((120, 160), abs=2)
    assert picture[60, 80] > 240 and picture[5, 5] < 15


def test_history_filters_and_pages(served):
    web = served()
    phone = web.pair()
    for name, text, die in [("Ada", "d11", "d12=7"), ("=Bo", "d11", "d12=2"), ("Ada", "1d6", "d6=3")]:
        send(phone, "player", name=name)
        send(phone, "check", text=text)
        web.throw(die)

    def rolls(**query):
        return [roll["roll"] for roll in web.spectator.get("/api/history", params=query).json()]

    assert rolls(player=" ada") == [3, 1]
    assert rolls(check="D11") == [2, 1]
    assert rolls(day=web.logged()[0].when.date().isoformat(), last=1, before=3) == [2]
    assert rolls(day="2001-01-01") == []
    for query in ("day=9999-12-31", "day=soon", "check=d7x", "last=0", f"before={10**30}"):
        assert web.spectator.get(f"/api/history?{query}").status_code == 422
    assert web.spectator.get("/api/history/1/0.jpg").content.startswith(b"\xff\xd8")
    assert "'=Bo" in phone.get("/api/history.csv").text
    assert [(die["die"], die["throws"]) for die in phone.get("/api/fairness").json()] == [
        ("white d12", 2),
        ("white d6", 1),
    ]
    assert "Ada" in web.spectator.get("/summary").text


def test_the_rules_page_stands_alone_and_keeps_the_booths_words_as_text(served):
    web = served(settings='[convention]\ntitle = "<i>Stand</i> 12"\n[house]\ndoubles_quality = 2')
    saved = web.spectator.get("/rules?save=true")
    assert "attachment" in saved.headers["content-disposition"] and "href" not in saved.text
    for words in ("&lt;i&gt;Stand", "10 or more</td><td>18%", "d10</td><td>complicated</td><td>adept", "Doubles add 2"):
        assert words in saved.text and words in web.spectator.get("/rules").text
