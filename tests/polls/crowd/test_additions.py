import json
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.refusals import Invalid
from polls.core.access import linked_poll
from polls.core.erasure import erase_personal_data
from polls.core.lifecycle import close_poll, open_poll
from polls.core.voting import cast_ballot
from polls.crowd.assignments import hand_out
from polls.crowd.display import display_of
from polls.crowd.growth import add_items
from polls.crowd.job import estimate_of, job_of
from polls.crowd.upkeep import tend_jobs
from polls.crowd.workers import enrol
from polls.models import Option, Poll
from tallying.engine.crowd.simulation import Recipe, SimulatedCrowd
from tests.fixtures import media as sample
from tests.fixtures.jobs import GOLD, ITEMS, Hand, job_file, labels_of
from tests.fixtures.people import api_client, count_everything

LONG = "A long answer. " * 20


def add(owner, poll, items, **fields):
    """A file's text, or a list for the JSON body."""
    url, client = f"/api/v1/polls/{poll.pk}/items/", api_client(owner)
    if isinstance(items, str):
        answer = client.post(url, {"file": SimpleUploadedFile("a.csv", items.encode()), **fields}, format="multipart")
    else:
        answer = client.post(url, {"items": items, **fields})
    poll.box.refresh_from_db()
    return answer


def keys_of(poll):
    return [[option.key for option in question.options.all()] for question in poll.questions.all()]


@pytest.fixture
def opened_with(make_job, owner):
    def make(items, **setup):
        poll = make_job(None, opened=False, **setup)
        assert (answer := add(owner, poll, items)).status_code == 201, answer.text
        open_poll(poll, owner)
        return poll

    return make


def test_added_items_go_first_among_the_others_until_they_catch_up(make_job, owner):
    poll = make_job(ITEMS[:8], tasks_per_worker=6, target=0.5, close_when_settled=True)
    for name in "abcd":
        Hand(poll, owner, name).work()
    waiting = Hand(poll, owner, "waiting")
    held = waiting.take()
    count_everything()
    before, new = job_file(owner, poll, "judgments.jsonl"), ["a first", "item 03 and a half", "the last", "the least"]
    assert add(owner, poll, "text\n" + "\n".join(new), preview=True).json()["items"] == 4
    assert keys_of(poll) == [ITEMS[:8]]
    assert add(owner, poll, "text\n" + "\n".join(new)).status_code == 201
    assert job_file(owner, poll, "judgments.jsonl") == before
    assert waiting.answer(held).status_code == 201

    shown = Counter()
    for name in "efg":
        count_everything()
        tend_jobs()
        assert job_of(poll).catching_up == 4
        for task in Hand(poll, owner, name).work():
            assert len(set(labels_of(task)) & set(new)) == 2
            shown.update(labels_of(task))
    assert min(shown[item] for item in new) >= 7  # 9, but that nobody gets a task twice
    for name in "hi":  # the others had been shown 25 × 4 / 8 times
        Hand(poll, owner, name).work()
    count_everything()
    tend_jobs()
    assert job_of(poll).catching_up == 0
    ranking = [row["item"] for row in job_file(owner, poll, "scores.jsonl")]
    assert ("a first" in ranking[:2], set(ranking[-2:])) == (True, {"the last", "the least"})


def test_a_system_added_in_mid_job_reaches_its_place(opened_with, owner):
    truth = {"one": 3, "two": 1.5, "three": -1.5, "four": -3, "new": 0}
    prompts = [f"Prompt {number}" for number in range(15)]
    crowd = SimulatedCrowd(Recipe({"careful": 12, "random": 2}), seed=1)

    def answers(*systems):
        return [{"prompt": p, "system": name, "text": f"By {name}"} for p in prompts for name in systems]

    def work(workers):
        for number in workers:
            worker, code, _is_new = enrol(poll, crowd.ids[number])
            while task := hand_out(worker):
                shown = {each.key: truth[each.label.removeprefix("By ")] for each in display_of(poll, task).options}
                cast_ballot(poll, {"assignment": task.pk, "answers": [{"ranking": crowd.rank(number, shown)}]}, code)
            if number % 3 == 0:
                count_everything()
                tend_jobs()
        count_everything()
        return estimate_of(poll).leaderboard

    poll = opened_with(answers("one", "two", "three", "four"), aim="leaderboard", items_per_task=3, tasks_per_worker=14)
    before = work(range(7))
    assert before["systems"] == ["one", "two", "three", "four"]
    assert add(owner, poll, answers("new")).json()["items"] == 15
    after = work(range(7, 14))
    assert after["systems"] == ["one", "two", "new", "three", "four"]
    assert (before["judgments"], after["judgments"]) == (98, 196)
    assert after["comparisons"]["new"] >= sum(before["comparisons"].values()) / 4


def test_items_find_their_groups_and_a_file_can_come_again(opened_with, owner):
    first = "prompt_id,prompt,model,text\np1,Why?,Alpha,a\np1,Why?,Beta,b\np2,How?,Alpha,c\np2,How?,Beta,d\n"
    poll = opened_with(first)
    assert add(owner, poll, "prompt_id,model,text\nP2,Gamma,e\n").json()["items"] == 1
    assert add(owner, poll, "prompt,model,text\nwhy?,gamma,f\nWho?,alpha,g\nWho?,gamma,h\n").json()["groups"] == 1
    again = add(owner, poll, first + "p1,Why?,Delta,i\n").json()
    assert (again["items"], "4 items are in the job already" in " ".join(again["account"])) == (1, True)
    assert keys_of(poll) == [["Alpha", "Beta", "Gamma", "Delta"], ["Alpha", "Beta", "Gamma"], ["Alpha", "Gamma"]]
    faults = {
        "prompt_id,model,text\np1,Alpha,changed\n": "already has another item",
        "prompt_id,prompt,model,text\np1,When?,Eta,j\n": "another prompt",
        "prompt,model,text\nWhen?,Eta,j\n": "only one item",
        "prompt_id,model,text\np9,Eta,j\np9,Alpha,k\n": "no prompt",
        "model,text\nEta,j\n": "which group",
    }
    for text, cause in faults.items():
        refusal = add(owner, poll, text)
        assert (refusal.status_code, cause in refusal.json()["detail"]) == (400, True), refusal.text
    assert Option.objects.count() == 9


def test_added_items_look_like_the_others_and_get_names_of_their_own(opened_with, owner):
    poll = opened_with([LONG + "1", LONG + "2"])
    for _retry in range(2):
        assert add(owner, poll, ["Short", LONG + "2"]).status_code == 201
    assert add(owner, poll, ["Shorter"]).status_code == 201
    assert keys_of(poll) == [["item-1", "item-2", "item-3", "Shorter"]]
    assert labels_of(Hand(poll, owner).take()) == list("ABCD")


def test_gold_can_be_added_but_not_added_to(make_job, owner):
    poll = make_job(gold=[GOLD])
    more = [{"group": "gold-2", "text": name, "gold": place} for place, name in enumerate("wxyz", 1)]
    assert add(owner, poll, more).json()["gold_tasks"] == 1
    assert add(owner, poll, more).json()["gold_tasks"] == 0
    assert add(owner, poll, [{"group": "gold-1", "text": "g5"}]).status_code == 400
    assert "needs 4 items" in add(owner, poll, [each | {"group": "gold-3"} for each in more[:2]]).json()["detail"]
    assert len(keys_of(poll)) == 3


def test_media_and_conversations_can_be_added(make_job, opened_with, owner):
    def clips(*names):
        media = [SimpleUploadedFile(name, sample.sound(sample.tone(seconds=1))) for name in names]
        return api_client(owner).post(f"/api/v1/polls/{poll.pk}/items/", {"media": media}, format="multipart").json()

    poll = make_job(None, opened=False)
    clips("a.wav", "b.wav")
    open_poll(poll, owner)
    assert clips("b.wav", "c.wav")["items"] == 1
    other = {"media": SimpleUploadedFile("d.wav", sample.sound())}
    assert "another item" in add(owner, poll, "id,audio\na.wav,d.wav\n", **other).json()["detail"]
    assert [option["media"]["kind"] for option in Hand(poll, owner).take()["options"]] == ["audio"] * 3

    def chat(model, question):
        turns = [{"role": "user", "content": question}, {"role": "assistant", "content": f"{model} says so"}]
        return {"group": question, "model": model, "messages": turns}

    poll = opened_with([chat(model, question) for question in ("Why?", "How?") for model in "ab"])
    assert add(owner, poll, [chat("c", "Why?"), chat("c", "How?")]).json()["items"] == 2
    assert [len(option["messages"]) for option in Hand(poll, owner).take()["options"]] == [1, 1, 1]


def test_a_closed_job_takes_no_items(make_job, owner):
    poll = make_job()
    close_poll(poll, owner)
    assert add(owner, poll, ["late"]).json()["code"] == "closed"


@pytest.mark.parametrize("size", [2, 4])
def test_nobody_is_asked_to_judge_their_own_item(opened_with, owner, size):
    poll = opened_with("text,author\na,Ann\nb,bo; ann\nc,bo\nd,\ne,cy\n", items_per_task=size)
    add(owner, poll, [{"text": "f", "author": "ann"}])
    seen = {name: set().union(*map(labels_of, Hand(poll, owner, name).work())) for name in ("ann", "bo", "di")}
    assert seen == {"ann": set("cde"), "bo": set("adef"), "di": set("abcdef")}
    close_poll(poll, owner)
    count_everything()
    erase_personal_data(poll, owner)
    assert set(Option.objects.values_list("author", flat=True)) == {""}


def test_an_author_of_all_but_one_item_has_nothing_to_judge(opened_with, owner):
    rows = [{"prompt": "P", "text": "a", "author": "ann"}, {"prompt": "P", "text": "b"}]
    poll = opened_with(rows)
    assert Hand(poll, owner, "ann").take() is None
    assert "ann" not in json.dumps(Hand(Poll.objects.get(), owner, "bo").take()["options"])


def test_a_refused_addition_leaves_no_trace_in_the_tasks(make_job, owner):
    poll = make_job("abcd", items_per_task=4)
    short = {"title": "Short", "options": ["x", "y"], "gold": [["x"]]}
    with pytest.raises(Invalid, match="needs 4 items"):
        add_items(poll, owner, [short])
    add_items(linked_poll(poll.pk), owner, [{"position": 0, "options": ["e"]}])
    assert len(Hand(poll, owner).work()) == 5
