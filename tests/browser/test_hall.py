"""The hall's benchmark is worth something only while its phones ask what a browser asks."""

import random
from urllib.parse import urlsplit

from benchmarks.phones import Phone
from tests.fixtures.browser import PHONE
from tests.rankwell.test_gateway import run


class NotingPhone(Phone):
    async def ask(self, address, headers="", form=""):
        self.asked.add(("POST" if form else "GET", address, "If-None-Match" in headers))
        return await super().ask(address, headers, form)


def test_the_benchmarks_phone_asks_what_chromium_asks(server, new_page):
    poll, page, asked = server.open_poll(), new_page(**PHONE), set()

    def note(request):
        address = urlsplit(request.url)._replace(scheme="", netloc="").geturl()
        asked.add((request.method, address, "if-none-match" in request.headers))

    page.on("request", note)
    page.goto(poll["vote_url"])
    page.locator("[data-do=rank]").first.click()
    page.get_by_role("button", name="Submit my vote").click()
    with page.expect_response(lambda response: "if-none-match" in response.request.headers):
        page.get_by_role("link", name="See the results").click()

    async def attend():
        phone = NotingPhone(server.port, "en")
        phone.asked = set()
        ballot = await phone.open_ballot(f"/p/{poll['id']}/")
        async for ballots in phone.watch(f"/p/{poll['id']}/results/"):
            if ballots == 2:
                break
            await phone.cast(ballot, random.Random(0))
        phone.close()
        return phone.asked

    assert run(attend()) == asked
