import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.first_account import create_operator
from accounts.refusals import Invalid
from polls.core.access import linked_poll
from polls.core.drafting import duplicate_poll, update_poll
from polls.core.erasure import erase_personal_data
from polls.core.lifecycle import close_poll, open_poll
from polls.crowd.demo_leaderboard import add_leaderboard_job
from polls.crowd.upkeep import tend_jobs
from polls.models import Option, Poll
from polls.models.crowd import Proposal, Worker
from tallying.formats import FileError, read
from tallying.models import Layout
from tests.fixtures.accounts import client_of
from tests.fixtures.jobs import Hand, job_file, labels_of
from tests.fixtures.people import api_client, count_everything

SYSTEMS = ["Zephyr", "Yarrow", "Xenon"]
# A worker who ranks by label puts the systems in that order.
ITEMS = "id,prompt,category,system,text\n" + "".join(
    f"i{prompt}{at},Question {prompt},{category},{system},Answer {at}{'!' * (prompt * at % 3)}\n"
    for prompt, category in enumerate(["maths", "maths", "prose", "prose"])
    for at, system in enumerate(SYSTEMS)
)
BATTLES = "prompt,model_a,model_b,winner\n" + "".join(
    f"Question {prompt},xenon,Zephyr,model_a\nQuestion {prompt},Yarrow,Zephyr,model_a\n" for prompt in range(4)
)


def upload(owner, poll, path, text, name="file.csv", **fields):
    body = {"file": SimpleUploadedFile(name, text.encode()), **fields}
    return api_client(owner).post(f"/api/v1/polls/{poll.pk}/{path}/", body, format="multipart")


def call(user, poll, path, method="get"):
    return getattr(api_client(user), method)(f"/api/v1/polls/{poll.pk}/{path}")


def results(owner, poll):
    count_everything()
    return call(owner, poll, "results/").json()


@pytest.fixture
def make_contest(make_job, owner):
    def make(items=ITEMS, name="items.csv", **setup):
        poll = make_job(None, opened=False, **setup)
        assert (answer := upload(owner, poll, "items", items, name)).status_code == 201, answer.text
        open_poll(poll := Poll.objects.get(pk=poll.pk), owner)
        return poll

    return make


@pytest.fixture
def contest(make_contest, owner):
    poll = make_contest(aim="leaderboard", fields={"results": "live"})
    for name in ("panel-1", "panel-2"):
        Hand(poll, owner, name).work()
    count_everything()
    return poll


def test_judgments_of_items_rank_their_systems(contest, owner, observer):
    board = results(owner, contest)["leaderboard"]
    assert (board["systems"], board["prompts"], list(board["categories"])) == (SYSTEMS, 4, ["maths", "prose"])
    assert call(owner, contest, "job/").json()["progress"]["aim"] == "leaderboard"
    page = client_of(observer).get(f"/jobs/{contest.pk}/leaderboard/?category=maths&elo=1&length=out").text
    assert "“Zephyr” leads" in page
    assert "From 4 judgments on 2 prompts." in page
    assert f">{board['without_length']['categories']['maths']['elo']['Xenon']:.0f}<" in page
    assert "Publish</button>" not in page
    assert "See the whole leaderboard" in client_of(observer).get(f"/jobs/{contest.pk}/dashboard/").text
    rows = list(csv.DictReader(io.StringIO(job_file(owner, contest, "leaderboard.csv").lstrip("\ufeff"))))
    assert len(rows) == 3 * 3 * 2
    assert (rows[0]["system"], float(rows[0]["elo"])) == ("Zephyr", board["elo"]["Zephyr"])
    assert {pair["chosen_system"] for pair in job_file(owner, contest, "pairs.jsonl")} == {"Zephyr", "Yarrow"}
    copy = duplicate_poll(contest, owner)
    assert set(
        Option.objects.filter(question__poll=copy, question__category="maths").values_list("system", flat=True)
    ) == set(SYSTEMS)


@pytest.mark.parametrize(
    "items",
    [
        "prompt,model,response\nQ,Zephyr,\nQ,Yarrow,short\nQ,Yarrow,another\nQ,Xenon,\n",
        f"prompt,model,response\nQ,Zephyr,\nQ,Yarrow,{'long ' * 50}\nQ,Yarrow,another\nQ,Yarrow,\n",
        "prompt,model_a,model_b,response_a,response_b\nQ,Zephyr,Yarrow,,some\nR,Xenon,Zephyr,x,y\n",
    ],
)
def test_workers_and_the_public_never_learn_a_system(make_contest, owner, client, items):
    poll = make_contest(items, fields={"results": "live"})
    hand = Hand(poll, owner)
    entry = call(owner, poll, "job/").json()["entry_url"] + "w2"
    seen = [str(hand.entered), str(tasks := hand.work()), client.get(entry, follow=True).text]
    assert any(option["empty"] for task in tasks for option in task["options"])
    assert results(owner, poll)["leaderboard"]["systems"]
    paths = ("results/", "terms/", "", "exports/json/", "exports/results-csv/", "job/publication/")
    seen += [hand.client.get(hand.url + path).getvalue().decode() for path in paths]
    seen.append(client.get(poll.results_url).text)
    assert not [name for name in SYSTEMS if name in "".join(seen)]


def test_a_label_that_is_the_systems_name_is_not_shown(make_job, owner):
    options = [{"key": f"k{name}", "label": name, "system": name, "description": "An answer"} for name in SYSTEMS]
    assert labels_of(Hand(make_job(options), owner).take()) == ["A", "B", "C"]


def test_a_published_leaderboard_is_a_copy_without_items_or_workers(contest, owner, client):
    assert call(owner, contest, "job/publication/").status_code == 404
    published = call(owner, contest, "job/publication/", "post").json()
    addresses = published["url"], f"/api/v1/leaderboards/{published['id']}/"
    for address in addresses:
        text = client.get(address).text
        assert all(name in text for name in [*SYSTEMS, "maths"])
        assert not [word for word in (contest.pk, "panel-", "Answer ", "Question ") if word in text]
    assert client.get(contest.results_url).status_code == 403
    with pytest.raises(Invalid, match="Withdraw the leaderboard first"):
        update_poll(Poll.objects.get(pk=contest.pk), owner, {"results": "live"})

    Hand(contest, owner, "panel-3").work()
    count_everything()
    assert client.get(addresses[1]).json()["leaderboard"]["judgments"] == 8
    assert "Publish the latest" in client_of(owner).get(f"/jobs/{contest.pk}/leaderboard/").text
    client_of(owner).post(f"/jobs/{contest.pk}/leaderboard/publish/")
    assert client.get(addresses[1]).json()["leaderboard"]["judgments"] == 12
    assert call(owner, contest, "job/publication/", "delete").status_code == 204
    assert [client.get(address).status_code for address in addresses] == [404, 404]


def test_there_is_nothing_to_publish_or_aim_at_without_systems(make_job, owner):
    assert call(owner, make_job(), "job/publication/", "post").json()["code"] == "no_leaderboard"
    groups = [{"options": ["a", "b"]}, {"options": ["c", "d"]}]
    with pytest.raises(Invalid, match="at least two systems"):
        make_job(aim="leaderboard", fields={"questions": groups})


def test_tasks_follow_the_leaderboard(make_contest, owner):
    poll = make_contest(
        ITEMS + "again,Question 0,maths,Zephyr,Another\nodd,Question 0,maths,,Nameless\n", aim="leaderboard"
    )
    Hand(poll, owner).work()
    count_everything()
    tend_jobs()
    systems = dict(poll.questions.get(position=0).options.values_list("position", "system"))
    tasks = [
        sorted(systems[at] for at in shown)
        for shown in Proposal.objects.filter(question=0).values_list("shown", flat=True)
    ]
    assert tasks
    assert all(task == sorted(SYSTEMS) for task in tasks)


def test_a_models_file_stays_out_of_the_estimate_and_the_cap(make_contest, owner):
    poll = make_contest(max_judgments=8)
    Hand(poll, owner, "panel-1").work()
    before = results(owner, poll)
    assert upload(owner, poll, "imports", BATTLES, automated="panel-1").json()["code"] == "name_taken"
    assert upload(owner, poll, "imports", BATTLES, automated="judge-9").status_code == 202
    after = results(owner, poll)
    assert after["leaderboard"] == before["leaderboard"]
    assert [each["results"] for each in after["questions"]] == [each["results"] for each in before["questions"]]
    comparison = after["workers"]["judge-9"]["comparison"]
    assert (comparison["agreement"], comparison["first_shown"], comparison["pairs"]) == (0, 1, 8)
    assert comparison["leaderboard"]["systems"][-1] == "Zephyr"
    assert len(Hand(poll, owner, "panel-2").work()) == 4
    figures = call(owner, poll, "job/").json()
    assert (figures["judgments"], figures["automated_judgments"]) == (8, 8)
    assert "judge-9" not in {pair["worker"] for pair in job_file(owner, poll, "pairs.jsonl")}
    assert job_file(owner, poll, "judges.jsonl")[0]["judge"] == "judge-9"
    assert "Each judge’s leaderboard" in client_of(owner).get(f"/jobs/{poll.pk}/dashboard/").text

    close_poll(poll := Poll.objects.get(pk=poll.pk), owner)
    count_everything()
    erase_personal_data(poll, owner)
    assert "judge-9" not in str([results(owner, poll), Layout.objects.get(box=poll.box).questions])
    assert Layout.objects.get(box=poll.box).questions[0]["settings"]["automated"] == ["erased-2"]


def test_a_worker_can_be_marked_as_automated_and_back(contest, owner):
    assert call(owner, contest, "workers/2/automated/", "post").json()["automated"]
    assert results(owner, contest)["leaderboard"]["judgments"] == 4
    assert call(owner, contest, "workers/").json()["results"][1]["comparison"]["agreement"] == 1
    client_of(owner).post(f"/jobs/{contest.pk}/workers/2/", {"step": "human"})
    assert results(owner, contest)["leaderboard"]["judgments"] == 8


def test_an_automated_worker_gets_the_tasks_that_humans_answered(make_job, owner):
    poll = make_job(tasks_per_worker=3)
    tasks, judge = Hand(poll, owner).work(), Hand(poll, owner, "model")
    call(owner, poll, "workers/2/automated/", "post")
    stock = Proposal.objects.count()
    assert {frozenset(labels_of(task)) for task in judge.work()} == {frozenset(labels_of(task)) for task in tasks}
    assert Proposal.objects.count() == stock
    assert results(owner, poll)["workers"]["model"]["comparison"]["agreement"] == 1


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Question 9,Zephyr,Xenon,tie", "“Question 9”, which this job does not have"),
        ("Question 1,Zephyr,Nobody,tie", "no group of its prompt has them all"),
        ("Question 0,Zephyr,Xenon,tie", "could mean several"),
    ],
)
def test_a_battle_that_fits_no_items_is_refused_with_the_cause(make_contest, owner, rows, cause):
    poll = make_contest(ITEMS + "again,Question 0,maths,Zephyr,Another\n")
    answer = upload(owner, poll, "imports", f"prompt,model_a,model_b,winner\nQuestion 0,again,Xenon,tie\n{rows}\n")
    assert "Judgment 2 " in answer.json()["detail"]
    assert cause in answer.json()["detail"]
    assert not Poll.objects.get(pk=poll.pk).box.ballots


def test_only_a_job_takes_an_automated_judges_file(make_poll, owner):
    answer = upload(owner, make_poll(), "imports", "sushi > pizza", "file.txt", automated="model")
    assert (answer.status_code, answer.json()["code"]) == (400, "not_a_job")


def test_an_empty_draft_takes_a_file_of_battles_with_its_prompts(make_poll, owner):
    poll = make_poll(opened=False, questions=[])
    lines = BATTLES.splitlines()
    text = "\n".join([f"{lines[0]},category", *(f"{line},{'odd' if '1' in line else 'even'}" for line in lines[1:])])
    assert upload(owner, poll, "imports", text).status_code == 202
    document = results(owner, poll)
    board = document["leaderboard"]
    assert (len(document["questions"]), board["prompts"], board["systems"][-1]) == (1, 4, "Zephyr")
    assert {name: each["judgments"] for name, each in board["categories"].items()} == {"even": 6, "odd": 2}
    open_poll(poll := Poll.objects.get(pk=poll.pk), owner)
    assert sorted(labels_of(Hand(poll, owner).take())) == ["Yarrow", "Zephyr", "xenon"]


def test_the_demo_and_the_admin_show_the_leaderboard_and_the_judge(organisation, client):
    poll = add_leaderboard_job(organisation)
    count_everything()
    client.force_login(create_operator("operator@example.org", "correct horse battery", "Club"))
    client.post("/admin/polls/job/", {"action": "publish", "_selected_action": poll.pk})
    page = client.get(f"/admin/polls/job/{poll.pk}/change/").text
    assert all(words in page for words in ("Quill", "Agreement and bias", "/leaderboards/"))
    judge = Worker.objects.get(automated=True)
    client.post("/admin/polls/worker/", {"action": "mark_human", "_selected_action": judge.pk})
    assert not Worker.objects.filter(automated=True)


def test_the_requester_reads_markdown_without_its_marks(make_contest, owner):
    poll = make_contest(
        ITEMS.replace("Answer", "**Answer**").replace("Question", "## *Question*"), text_format="markdown"
    )
    Hand(poll, owner).work()
    count_everything()
    for name in ("dashboard", "items"):
        page = client_of(owner).get(f"/jobs/{poll.pk}/{name}/").text
        assert (">Answer 0<" in page, ">Question 1<" in page) == (True, True)
        assert "*Answer" not in page
        assert "*Question" not in page


def test_results_pages_show_markdown_without_its_marks_and_the_document_keeps_them(make_contest, owner, client):
    items = "id,prompt,system,text\n" + "".join(
        f'i{at},## *Why*,{SYSTEMS[at]},"{text}"\n'
        for at, text in enumerate([f"```c\nint a;\n```\n- **Long{' word' * 30}**", "**Same**", "*Same*"])
    )
    poll = make_contest(items, text_format="markdown", fields={"results": "live"})
    Hand(poll, owner).work()
    count_everything()
    address = f"/p/{poll.pk}/results/"
    pages = [client.get(address + part).text for part in ("", "1/crowd/", "1/crowd.svg", "1/crowd.csv")]
    for page in [*pages, client_of(owner).get(f"/p/{poll.pk}/room/").text]:
        assert ("int a; Long word" in page, "Same (2)" in page) == (True, True)
        assert not [raw for raw in ("*Same", "*Long", "```", "*Why", *SYSTEMS) if raw in page]
    team = client_of(owner).get(address).text
    assert ("Why" in pages[0], "Why" in team, "*Why" in team) == (True, True, False)
    (question,) = client.get(f"/api/v1/polls/{poll.pk}/results/").json()["questions"]
    assert (question["title"], question["options"][:2]) == ("## *Why*", ["**Same**", "*Same*"])


def exported(owner, poll, format):
    answer = call(owner, poll, f"exports/{format}/")
    assert answer.status_code == 200
    return answer.getvalue()


def imported_afresh(make_job, owner, file, name):
    draft = make_job(None, opened=False)
    body = {"file": SimpleUploadedFile(name, file)}
    assert api_client(owner).post(f"/api/v1/polls/{draft.pk}/imports/", body, format="multipart").status_code == 202
    count_everything()
    return linked_poll(draft.pk)


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_ballot_file_keeps_the_leaderboard(make_contest, make_job, owner, format):
    items = ITEMS.replace("Question 0", "=1+1").replace("Question 1", '"- a,\n""b"""') + "x,Question 2,prose,,Own\n"
    poll = make_contest(items, aim="leaderboard", items_per_task=2)
    for name in ("panel-1", "panel-2"):
        Hand(poll, owner, name).work()
    board, file = results(owner, poll)["leaderboard"], exported(owner, poll, format)
    assert board["without_length"]
    first = read(file, f"ballots.{format}").election.questions[0]
    assert (first.description, first.category, first.systems["i01"]) == ("=1+1", "maths", "Yarrow")
    again = imported_afresh(make_job, owner, file, f"ballots.{format}")
    assert results(owner, again)["leaderboard"] == board


def test_a_ballot_file_keeps_the_prompts_of_battles(make_job, owner):
    rows = (f"q{n % 5},c{n % 2},a,{'bc'[n % 3 % 2]},{'x' * n},yyy,model_{'ab'[n % 4 // 3]}\n" for n in range(1, 40))
    battles = "prompt,category,model_a,model_b,response_a,response_b,winner\n" + "".join(rows)
    poll = imported_afresh(make_job, owner, battles.encode(), "battles.csv")
    board = results(owner, poll)["leaderboard"]
    assert (board["prompts"], bool(board["without_length"])) == (5, True)
    again = imported_afresh(make_job, owner, exported(owner, poll, "csv"), "ballots.csv")
    read_back = results(owner, again)["leaderboard"]
    for one, other in ((board, read_back), (board["without_length"], read_back["without_length"])):
        assert one["elo_intervals"] == other["elo_intervals"]
        assert one["categories"]["c1"]["elo_intervals"] == other["categories"]["c1"]["elo_intervals"]


@pytest.mark.parametrize("damage", [(b'""Zephyr""', b"7"), (b'"": 8', b'"": -8'), (b"}", b"")])
def test_a_damaged_leaderboard_column_is_refused(contest, owner, damage):
    with pytest.raises(FileError, match="must hold a JSON object"):
        read(exported(owner, contest, "csv").replace(*damage), "ballots.csv")


def test_a_ballot_file_cut_down_to_its_header_is_refused(contest, owner):
    with pytest.raises(FileError):
        read(exported(owner, contest, "csv").splitlines()[0], "ballots.csv")
