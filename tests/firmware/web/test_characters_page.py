from tests.firmware.web.test_browser import browser, expect, paired, pytestmark, tap, visit  # noqa: F401


def test_the_page_shows_a_failure_recovers_and_adds_no_name_twice(served, visit):  # noqa: F811
    page = paired(visit, served(settings='[characters.Ada]\nsneak = "adept +1"'))
    page.route("**/api/names", lambda route: route.fulfill(status=500))
    page.reload()
    page.get_by_role("link", name="Characters").tap()
    failure = page.get_by_text("The characters could not be read")
    expect(failure).to_be_visible()
    page.unroute("**/api/names")
    expect(failure).to_be_hidden()
    tap(page, "Add a skill for Ada")
    page.get_by_role("dialog").get_by_label("Name").fill("sneak")
    page.get_by_label("Stands for").fill("poor")
    tap(page, "Save")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("is taken")


def test_a_players_code_is_shown_on_the_phone_and_an_unpaired_phone_is_told(served, visit):  # noqa: F811
    web = served(settings='[characters.Ada]\nsneak = "adept +1"')
    page = paired(visit, web)
    page.get_by_role("link", name="Characters").tap()
    tap(page, "Pair Ada's phone")
    expect(page.get_by_role("img", name="The code to scan")).to_be_visible()
    expect(page.get_by_text("Turn on Sharing")).to_be_visible()
    own = visit(web, "/#pair=" + page.get_by_role("dialog").locator("b").inner_text().split()[-1])
    expect(own.get_by_text("Paired as Ada's phone.")).to_be_visible()
    own.goto("about:blank")
    web.output.control.revoke()
    own.goto(web.url)
    for phone in (page, own):
        expect(phone.get_by_text("This phone is no longer paired")).to_be_visible()
