"""Every file that Rankwell writes is read back as it was, or else is refused as a file without ballots."""

import json
from collections import Counter
from itertools import combinations, product

import pytest

from polls.core.lifecycle import close_poll
from polls.core.voting import cast_ballot
from polls.crowd.exports import FILES
from polls.crowd.job import job_of
from polls.elections.attachments import codes_download, roll_download
from polls.elections.roll.reading import read_roll
from polls.elections.roll.voters import Handout
from polls.files.exporting import BALLOT_FORMATS, RESULT_FORMATS
from tallying.engine.totals import Totals
from tallying.formats import FileError, read
from tallying.formats.pile import named_tiers
from tests.fixtures.elections import paste_roll
from tests.fixtures.jobs import GOLD, Hand, job_file, labels_of
from tests.fixtures.people import api_client, count_everything, vote
from tests.polls.files.test_exports import fetch
from tests.polls.files.uploads import counted

CRITERIA = ["Helpful", "Brief"]
FOR_PROLIFIC = ("approve.txt", "unanswered.txt", "bonus.csv")  # bare ids, as a list of names is a list of ballots


def ballots_of(election):
    """Each ballot with its question, voter and tiers, in a form that does not depend on any order."""
    found = Counter()
    for question in election.questions:
        profile = question.profile
        voters = [""] * len(profile) if profile.voters is None else profile.voters
        for ballot, voter in zip(profile, voters, strict=True):
            found[question.title, voter, tuple(map(frozenset, named_tiers(ballot, profile.options)))] += ballot.count
    return found


def rankings_of(election):
    return Counter(tiers for _title, _voter, tiers in ballots_of(election).elements())


def download(owner, poll, name):
    return api_client(owner).get(f"/api/v1/polls/{poll.pk}/job/files/{name}").getvalue()


def worked_job(make_poll, owner, **setup):
    """Two groups whose items have the same keys, a gold task, and an excluded worker."""
    items = [{"key": str(number), "label": f"text {number}", "system": f"maker {number}"} for number in range(4)]
    questions = [{"title": title, "options": items} for title in ("poem", "proof")]
    poll = make_poll(title="Job", kind="crowd", setup=setup | {"gold_every": 2}, questions=[*questions, GOLD])
    for name in ("ann", "bo", "cy", "spam"):
        hand = Hand(poll, owner, name)
        for _task in range(3):
            if task := hand.take():
                keys = [option["key"] for option in sorted(task["options"], key=lambda option: option["label"])]
                orders = (keys, keys[::-1]) if "criteria" in setup else (keys,)
                picks = setup.get("task") == "best-worst"
                answers = [{"best": each[0], "worst": each[-1]} if picks else {"ranking": each} for each in orders]
                said = {"reason": "; ".join(labels_of(task))} if "reasons" in setup else {}
                assert hand.post("ballots/", {"assignment": task["id"], "answers": answers, **said}).status_code == 201
    job_of(poll).workers.filter(external_id="spam").update(excluded=True)
    count_everything()
    return poll


@pytest.mark.parametrize("setup", [{"criteria": CRITERIA, "reasons": "required"}, {"task": "best-worst"}], ids=str)
def test_every_file_of_a_job(make_poll, owner, setup):
    poll = worked_job(make_poll, owner, **setup)
    records = [each for each in job_file(owner, poll, "judgments.jsonl") if not (each["gold"] or each["excluded"])]

    def judgments(criterion):
        own = [each for each in records if each.get("criterion", criterion) == criterion]
        return Counter((each["group"], each["worker"], tuple(map(frozenset, each["ranking"]))) for each in own)

    pairs = Counter(
        (group, worker, (frozenset([one]), frozenset([other])))
        for group, worker, tiers in judgments(CRITERIA[0]).elements()
        for two in combinations(tiers, 2)
        for one, other in product(*two)
    )
    agreed = job_file(owner, poll, "consensus.jsonl")
    expected = {
        "judgments": judgments(CRITERIA[0]),
        "pairs": pairs,
        "consensus": Counter(
            (each["group"], "", (frozenset([each["chosen_id"]]), frozenset([each["rejected_id"]]))) for each in agreed
        ),
    }
    assert all(expected.values())
    wrong = []
    for name in sorted(FILES.keys() - FOR_PROLIFIC):
        try:
            found = ballots_of(read(download(owner, poll, name), name).election)
        except FileError:
            found = None
        wrong += [name] * (found != expected.get(name.partition(".")[0]))
    assert wrong == []
    for name in (each for each in FILES if each.startswith("judgments") and "criteria" in setup):
        assert ballots_of(read(download(owner, poll, name), name, {"criterion": "brief"}).election) == judgments(
            "Brief"
        )
    for format in ("csv", "xlsx"):
        again = read(fetch(api_client(owner), poll, format).getvalue(), f"ballots.{format}").election
        assert rankings_of(again).keys() == rankings_of(counted(poll)).keys()


@pytest.mark.parametrize("kind", ["ranked", "budget"])
def test_every_export_of_a_poll(make_poll, owner, kind):
    options = [{"key": key, "cost": "10"} for key in "ABC"] if kind == "budget" else list("ABC")
    question = {"budget": "20"} if kind == "budget" else {"official": "stv"}
    poll = make_poll(options, question=question, kind=kind)
    for ranking in ("A>B>C", "C>A>B", "B>A>C", "A>C>B", "A>B>C"):
        vote(poll, ranking)
    close_poll(poll, None)
    count_everything()
    read_back = {}
    for format in (*BALLOT_FORMATS, *RESULT_FORMATS):
        answer = fetch(api_client(owner), poll, format)
        if answer.status_code == 200:
            try:
                name = answer["Content-Disposition"].split('"')[1]
                read_back[format] = rankings_of(read(answer.getvalue(), name).election)
            except FileError:
                read_back[format] = None
    cast = rankings_of(counted(poll))
    assert read_back == {format: cast if format in BALLOT_FORMATS else None for format in read_back}
    assert ("pabulib" in read_back) == (kind == "budget")
    assert read_back.keys() >= {"csv", "xlsx", "preflib", "blt", "abif", "txt", "results-csv", "json"}
    record = api_client(owner).get(f"/api/v1/polls/{poll.pk}/record/").getvalue()
    assert json.loads(record)["result"]["ballots"] == 5
    with pytest.raises(FileError):
        read(record, "record.json")


def test_no_opinion_is_read_back_or_is_not_written(make_poll, owner):
    poll = make_poll(list("ABC"), question={"official": "schulze", "allow_no_opinion": True})
    for answer in ({"ranking": [["A"]], "no_opinion": ["B"]}, {"ranking": [["C"], ["B"]]}):
        cast_ballot(poll, {"answers": [answer]})
    answers = {format: fetch(api_client(owner), poll, format) for format in BALLOT_FORMATS}
    written = {format: answer.getvalue() for format, answer in answers.items() if answer.status_code == 200}
    assert written.keys() >= {"csv", "xlsx"}
    for format, file in written.items():
        (question,) = read(file, f"ballots.{format}").election.questions
        pairwise = Totals.of(question.profile.select(list("ABC"))).pairwise
        assert pairwise.tolist() == [[0, 0, 1], [1, 0, 0], [1, 1, 0]], format


def test_the_files_of_a_roll(make_poll):
    poll = make_poll(access="roll", secret=False, opened=False)
    paste_roll(poll, "email,name,weight,member number\nann@example.org,Ann,2.5,007")
    poll.voters.update(district="North")
    links = codes_download([Handout(poll.voters.get(), "CODE")])
    for file, district in ((roll_download(poll), "North"), (links, "")):
        (entry,) = read_roll(file.content, "roll.csv").entries
        assert entry[1:6] == ("ann@example.org", "Ann", 2.5, "007", district)
