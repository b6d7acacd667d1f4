"""What those outside the team may see of a job's result, and what is left of its workers after an erasure."""

from collections import Counter, defaultdict
from functools import lru_cache
from typing import Any

from django.db.models import CharField, QuerySet, Value
from django.db.models.functions import Cast, Coalesce, Concat, Left
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.credentials import digest
from polls.crowd.display import visible_label
from polls.crowd.job import job_of
from polls.models import Option, Poll
from polls.models.crowd import Assignment, Job
from polls.models.media import MediaKind
from polls.models.poll import new_id
from tallying.engine.document import Json
from tallying.engine.methods.crowd import METHOD
from tallying.engine.names import tidy
from tallying.engine.outcome import with_english
from wording import Message, Words
from workqueue.pieces import in_batches, read_in_pieces, windows, write_in_pieces

ALIAS = "erased-"  # and then the worker's number
EXCERPT = 120
FILE_NAMES = {
    MediaKind.PICTURE: gettext_lazy("Picture %s"),
    MediaKind.DOCUMENT: gettext_lazy("Document %s"),
    MediaKind.AUDIO: gettext_lazy("Recording %s"),
    MediaKind.VIDEO: gettext_lazy("Video %s"),
}
PLAIN_FACTS = ("ballots", "blank", "shape", "weight")
# By code: the case whose sentence names no option, since a key may name its source.
PUBLIC_NOTES = {
    "no-ballots": "crowd",
    "no-preferences": "crowd",
    "never-compared": "unnamed",
    "disconnected": "unnamed",
    "tie": "unnamed",
}
NAMELESS_NOTES = ("divided", "side-bias", "under-criterion")


def public_document(poll: Poll, document: Json) -> Json:
    """Built up from what is known to be harmless, as any other part may name a source."""
    names = public_names(poll.pk, poll.box.lot, poll.box.rebuilt_at)
    # Where there is a prompt, the title is the group's name, which workers never see.
    prompts = dict(poll.questions.values_list("position", Left("description", EXCERPT)))
    questions = [
        {"title": tidy(prompts[at]) or each["title"]} | _question(each, names[at])
        for at, each in enumerate(document["questions"])
        if at in names
    ]
    kept = ("ballots", "current", "final", "settled", "progress", "side", "quorum")
    public = {name: document[name] for name in kept if name in document} | {"questions": questions}
    if document.get("camps"):
        public["camps"] = [_camp(camp, names[min(names)]) for camp in document["camps"]]
    if "criteria" in document:
        public["criteria"] = {
            name: {part: counted[part] for part in ("settled", "progress")}
            | {"results": [_result(result, names[at]) for at, result in enumerate(counted["results"]) if at in names]}
            for name, counted in document["criteria"].items()
        }
    return public


def aliases_of_workers(poll: Poll) -> dict[str, str]:
    workers = read_in_pieces(job_of(poll).workers.all(), "number", "external_id", "number")
    return {name: f"{ALIAS}{number}" for name, number in workers}


def erase_workers(poll: Poll) -> None:
    """Each worker goes by their number from now on, and their code stops working."""
    Job.objects.filter(poll=poll).update(entry_secret=new_id())  # or the old link would let anyone in under an alias
    workers, unusable = job_of(poll).workers.all(), _numbered(new_id())
    # In two steps, as somebody's panel id may be another's alias.
    write_in_pieces(some.update(external_id=unusable, code_digest=unusable) for some in windows(workers, "number"))
    write_in_pieces(some.update(external_id=_numbered(ALIAS)) for some in windows(workers, "number"))
    # People name themselves in free text, and can be known by how they write.
    for some in windows(workers, "number"):
        _blank(Assignment.objects.filter(worker__in=some), "reason")
    _blank(Option.objects.filter(question__poll=poll), "author")


def _numbered(prefix: str) -> Concat:
    return Concat(Value(prefix), Cast("number", CharField()))


def _blank(rows: QuerySet[Any], field: str) -> None:
    written = in_batches(list(rows.exclude(**{field: ""}).order_by().values_list("pk", flat=True)))
    write_in_pieces(rows.model.objects.filter(pk__in=some).update(**{field: ""}) for some in written)


@lru_cache(maxsize=8)
def public_names(poll_id: str, lot: str, rebuilt_at: int) -> dict[int, dict[str, str]]:
    """By position of each question that is not gold: its keys with what workers saw, in an order that says nothing."""
    options = Option.objects.filter(question__poll=poll_id, question__gold=[], withdrawn=False)
    files = (Coalesce("image", "media", output_field=CharField()), "media__kind")
    rows = options.values_list(
        "question__position", "key", "label", "system", Left("description", EXCERPT), "empty", *files
    )
    named = []
    for question, key, label, system, text, empty, file, kind in rows:
        name = visible_label(key, label, system, bool(text or file or empty)) or tidy(text)
        name = name or (FILE_NAMES[kind or MediaKind.PICTURE] % digest(file)[:6] if file else _("Empty answer"))
        named.append((question, name, digest(f"{lot} {question} {key}"), key))
    return told_apart(named)


def told_apart(named: list[tuple[int, str, str, str]]) -> dict[int, dict[str, str]]:
    """From each item's question, name, place among its namesakes, and key. Later namesakes are numbered."""
    names: dict[int, dict[str, str]] = defaultdict(dict)
    times: Counter[tuple[int, str]] = Counter()
    for question, name, _shuffle, key in sorted(named):
        free = name
        while times[question, free]:
            times[question, name] += 1
            free = f"{name} ({times[question, name]})"
        times[question, free] += 1
        names[question][key] = free
    return names


def _question(question: Json, names: dict[str, str]) -> Json:
    result = question["results"].get(METHOD.name)
    return {name: question[name] for name in PLAIN_FACTS} | {
        "options": list(names.values()),
        "condorcet_winner": names.get(question["condorcet_winner"]),
        "majority_choice": names.get(question["majority_choice"]),
        "official": METHOD.name,
        "results": {METHOD.name: _result(result, names)} if result else {},
        "pending": [] if result else [METHOD.name],
    }


def _result(result: Json, names: dict[str, str]) -> Json:
    if "error" in result:
        return with_english({"error": Message("count-failed", case="estimate")}, Words())
    by_option = {
        part: {name: result[part][key] for key, name in names.items()} for part in ("scores", "intervals", "p_best")
    }
    codes = [note["code"] for note in result["notes"]]
    notes = [note for note in result["notes"] if note["code"] in NAMELESS_NOTES]
    notes += [Message(code, case=PUBLIC_NOTES[code]).to_json() for code in codes if code in PUBLIC_NOTES]
    return (
        by_option
        | _camps(result, names)
        | {
            "ranking": [sorted(names[key] for key in tier) for tier in result["ranking"]],
            "winners": sorted(names[key] for key in result["winners"]),
            "explanations": [],
            "notes": notes,
        }
    )


def _camps(result: Json, names: dict[str, str]) -> Json:
    if "best_in_every_camp" not in result:
        return {}
    best = result["best_in_every_camp"]
    return {
        "camps": [_camp(camp, names) for camp in result["camps"]],
        "agreed": [pair | {end: names[pair[end]] for end in ("above", "below")} for pair in result["agreed"]],
        "dividing": [each | {"option": names[each["option"]]} for each in result["dividing"]],
        "best_in_every_camp": best | {"options": sorted(names[key] for key in best["options"])},
    }


def _camp(camp: Json, names: dict[str, str]) -> Json:
    return camp | {
        "ranking": [sorted(names[key] for key in tier) for tier in camp["ranking"]],
        "scores": {name: camp["scores"][key] for key, name in names.items() if key in camp["scores"]},
    }
