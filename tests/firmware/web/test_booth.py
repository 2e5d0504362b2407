"""The host's phone at a booth: its routes, and its page in Chromium."""

from firmware.web.pairings import Pairings
from tests.firmware.table.test_challenge import ONE_ROLL, SCENE
from tests.firmware.table.test_convention import board, play
from tests.firmware.web.test_browser import browser, closed, expect, pytestmark, tap, visit  # noqa: F401


def pairing_code(web):
    """As `dicetower phones pair` makes it, since the booth's menus are locked."""
    return Pairings(web.tower.paths.pairings, web.tower.clock.wall).invite()


def test_only_the_host_names_a_score_or_starts_a_scene(served):
    web = play(served(settings=ONE_ROLL), 4, 1)
    token = web.spectator.post("/api/pair", json={"code": pairing_code(web), "name": "Host"}).json()["token"]
    host, scores = web.client(Authorization=f"Bearer {token}"), web.spectator.get("/api/booth/scores").json()
    assert [each["name"] for each in scores] == ["Visitor 2", "Visitor 1"]
    body = {"score": scores[1]["id"], "name": "<b>Ada"}
    assert web.spectator.post("/api/booth/name", json=body).status_code == 401
    for wrong in ({"name": "A" * 41}, {"name": "A\x1b"}, {"score": "gone"}):
        assert host.post("/api/booth/name", json=body | wrong).status_code == 409
    assert host.post("/api/booth/name", json=body, headers={"Turn": "an earlier one"}).status_code == 204
    assert board(web)[0] == (1, "<b>Ada", 10)
    assert host.post("/api/booth/start", json={"system": "d11", "scene": "None such"}).status_code == 409
    assert host.post("/api/booth/start", json={"system": "two-dice"}).status_code == 204
    assert web.view.convention.progress == "Roll 1 of 5"


def test_the_host_follows_a_challenge_and_names_it_while_the_next_visitor_throws(served, visit):  # noqa: F811
    web = served(settings=SCENE)
    page = visit(web, f"/#pair={pairing_code(web)}", viewport={"width": 320, "height": 568}, has_touch=True)
    play(web, 12, 4)
    expect(page.get_by_text("Roll 2 of 3 · Score 10")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Your next attacker is at a disadvantage").tap()
    expect(page.get_by_text("4 or more, not 6")).to_be_visible()
    play(web, 5, 6, 1)
    expect(page.get_by_text("Finished · Score 25")).to_be_visible()
    tap(page, "Name Visitor 1")
    page.get_by_label("Name", exact=True).fill("Ada")
    play(web, 4)
    expect(page.get_by_text("Roll 2 of 3 · Score 10")).to_be_attached()
    tap(page, "Save")
    closed(page)
    assert (board(web), web.view.convention.visitor.name) == ([(1, "Ada", 25)], "Visitor 2")
