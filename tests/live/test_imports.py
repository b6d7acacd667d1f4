"""Files into real servers."""

import os
import signal

import httpx

from tests.fixtures.backends import wait_for
from tests.fixtures.servers import OPERATOR
from tests.support import DATA, EXPECTED, needs_data

DUBLIN_NORTH = "preflib/00001-00000001.soi"
ROWS = 200_000


def finished(server, import_):
    return wait_for(lambda: (now := server.api.get(import_["url"]).json())["state"] in ("done", "failed") and now, 120)


@needs_data
def test_dublin_north_appears_in_api_page_and_admin(each_server):
    poll = each_server.api.post("polls/", json={"title": "Dublin North"}).json()
    file = {"file": ("dublin.soi", (DATA / DUBLIN_NORTH).read_bytes())}
    answer = each_server.api.post(f"polls/{poll['id']}/imports/", files=file)
    assert (answer.status_code, finished(each_server, answer.json())["ballots"]) == (202, 43_942)

    (question,) = each_server.current_results(poll)["questions"]
    assert question["pairwise"] == EXPECTED[DUBLIN_NORTH]["pairwise"]
    (winner,) = question["results"]["markov"]["winners"]
    with httpx.Client(trust_env=False, timeout=60, follow_redirects=True) as operator:
        form = operator.get(each_server.setup_link)
        if not form.is_success:  # an earlier test has used the link
            form = operator.get(f"{each_server.url}/accounts/login/")
        fields = {"login": OPERATOR["email"], "csrfmiddlewaretoken": operator.cookies["csrftoken"]}
        operator.post(form.url, data=OPERATOR | fields)
        for url in (poll["results_url"], f"{each_server.url}/admin/polls/poll/{poll['id']}/change/"):
            page = operator.get(url).text
            assert ("43,942" in page, winner in page, "<svg" in page) == (True, True, True), url


def test_an_import_that_is_killed_leaves_nothing_half_counted(each_server):
    server, options = each_server, list("abcdefgh")
    poll = server.open_poll(options, questions=[{"options": options, "methods": ["markov"]}])
    server.cast(poll, ["b"]).raise_for_status()
    file = {"file": ("votes.csv", "a,b,c,d,e,f,g,h\n" + "1,2,3,4,5,6,7,8\n" * ROWS)}
    import_ = server.api.post(f"polls/{poll['id']}/imports/", files=file).json()
    unpublished = "SELECT 1 FROM tallying_batchpiece p JOIN tallying_batch b ON b.id = batch_id WHERE revision IS NULL"

    wait_for(lambda: server.query(unpublished), 120)
    os.kill(server.children("worker" if "worker" in server.processes else "serve")["heavy"], signal.SIGKILL)

    assert 0 < server.api.get(import_["url"]).json()["progress"] < 1
    server.cast(poll, ["b"]).raise_for_status()
    assert server.current_results(poll)["ballots"] in (2, ROWS + 2)  # the latter only if it has already resumed

    assert finished(server, import_)["ballots"] == ROWS
    document = server.current_results(poll)
    assert (document["ballots"], document["questions"][0]["pairwise"][0][1]) == (ROWS + 2, ROWS)
    assert server.query(unpublished) == []
