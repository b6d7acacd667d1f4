import pytest
from playwright.sync_api import expect

from tests.fixtures.browser import PHONE, assert_accessible, sign_in

NAMES = [
    "A very long name " * 6,
    "مكتبة عامة جديدة",
    "駅前広場の再開発と自転車置き場",
    "Unbroken" * 12,
    "<b>Bold</b> & co",
]
OPEN_ALL = "document.querySelectorAll('details').forEach(fold => fold.open = true)"


def test_results_change_without_a_reload_and_keep_the_readers_place(server, new_page):
    poll = server.open_poll()
    page = new_page(**PHONE)
    page.goto(poll["results_url"])
    page.evaluate("window.neverReloaded = true")
    headline = page.locator(".report-headline h2")
    expect(headline).to_have_text("No ballots yet")

    server.cast(poll, ["sushi", "pizza"])
    expect(headline).to_have_text("“sushi” leads")
    expect(page.locator("#q1-about-certainty")).to_be_visible()
    page.click("#q1-about-certainty > summary")
    fold = page.locator("#q1-about-head-to-head > summary")
    fold.press("Enter")
    fold.evaluate("element => element.scrollIntoView()")
    top = fold.bounding_box()["y"]

    server.cast(poll, ["pizza", "sushi"])
    expect(headline).to_have_text("“sushi” and “pizza” are tied")
    server.cast(poll, ["pizza", "sushi"])
    expect(headline).to_have_text("“pizza” leads")
    expect(page.locator("#q1-markov .strip.leads")).to_contain_text("66.7%")
    expect(page.locator("#q1-head-to-head")).to_be_visible()
    expect(page.locator("#q1-plackett-luce")).to_be_hidden()
    expect(fold).to_be_focused()
    assert fold.bounding_box()["y"] == pytest.approx(top, abs=2)

    server.api.post(f"polls/{poll['id']}/close/")
    expect(headline).to_have_text("“pizza” wins")
    expect(page.locator("#live")).to_have_attribute("data-version", "")
    assert page.evaluate("window.neverReloaded")


def test_the_room_follows_turnout_and_reveals_the_result_at_the_close(server, new_page):
    poll = server.open_poll(results="after_close")
    room, visitor = sign_in(new_page(), server), new_page(**PHONE)
    room.goto(poll["vote_url"] + "room/")
    visitor.goto(poll["results_url"])
    server.cast(poll, ["sushi"])
    expect(room.locator("#turnout")).to_have_text("1 ballot")
    for page in (room, visitor):
        expect(page.locator("#hidden")).to_contain_text("when the poll closes")
        assert_accessible(page)
    server.api.post(f"polls/{poll['id']}/close/")
    for page in (room, visitor):
        expect(page.locator(".report-headline h2")).to_have_text("“sushi” wins")


@pytest.mark.parametrize("device", [PHONE | {"color_scheme": "light"}, {"color_scheme": "dark"}], ids=["phone", "dark"])
def test_every_page_is_accessible(server, new_page, device):
    poll = server.open_poll(questions=[{"options": NAMES, "methods": ["markov", "plackett-luce", "irv"]}])
    keys = [" ".join(name.split()) for name in NAMES]
    for ranking in [keys] * 3 + [[*keys[1:], keys[0]]] * 2:
        server.cast(poll, ranking).raise_for_status()
    server.current_results(poll)
    page = sign_in(new_page(**device), server)
    plan = f"{server.url}/plan/?options=2&accuracy=60&confidence=95"
    methods = f"{server.url}/polls/{poll['id']}/methods/"
    for url in (
        poll["results_url"],
        poll["results_url"] + "1/head-to-head/",
        poll["vote_url"] + "room/",
        plan,
        methods,
    ):
        assert page.goto(url).ok
        page.evaluate(OPEN_ALL)
        assert_accessible(page)


def test_the_api_reference_loads_from_this_host_alone(server, new_page):
    page = new_page(color_scheme="dark")
    page.goto(f"{server.url}/api/v1/docs/")
    expect(page.locator('[data-path="/api/v1/polls/{poll_id}/ballots/"]')).to_be_visible()
    assert_accessible(page)
