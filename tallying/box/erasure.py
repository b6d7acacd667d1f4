"""Taking the voters' names out of a closed box. Its ballots and results count as before."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping

from django.utils import timezone

from tallying.engine.exclusion import LISTS_OF_WORKERS
from tallying.models import Ballot, BatchPiece, Box, Layout
from workqueue.pieces import in_batches, read_in_pieces, write_in_pieces


def erase_names(box: Box, aliases: Mapping[str, str]) -> None:
    """A voter who has an alias goes by that from now on. All other names are dropped."""
    _in_ballots(box, aliases)
    write_in_pieces(_in_batches(box, aliases))
    _in_results(box, aliases)
    _in_layout(box, aliases)


def _in_ballots(box: Box, aliases: Mapping[str, str]) -> None:
    by_alias = defaultdict(list)
    for pk, voter in read_in_pieces(Ballot.objects.filter(box=box), "revision", "pk", "voter"):
        if (alias := aliases.get(voter, "")) != voter:
            by_alias[alias].append(pk)
    changes = ((alias, some) for alias, ids in by_alias.items() for some in in_batches(ids))
    write_in_pieces(Ballot.objects.filter(pk__in=some).update(voter=alias) for alias, some in changes)


def _in_batches(box: Box, aliases: Mapping[str, str]) -> Iterator[None]:
    pieces = BatchPiece.objects.filter(batch__box=box)
    for pk in list(pieces.values_list("pk", flat=True)):
        voters = pieces.values_list("voters", flat=True).get(pk=pk)
        if any(voters):
            pieces.filter(pk=pk).update(voters=[aliases.get(voter, "") for voter in voters])
        yield


def _in_results(box: Box, aliases: Mapping[str, str]) -> None:
    """A method that judges the voters lists them under `workers`."""
    for row in box.results.exclude(body="").defer("totals"):
        counted = json.loads(row.body)
        listings = [each["shared"] for each in counted["methods"].values() if each["shared"].get("workers")]
        for shared in listings:
            records = enumerate(shared["workers"].items(), 1)
            shared["workers"] = {aliases.get(name, f"unnamed-{number}"): record for number, (name, record) in records}
        if listings:
            # The time is part of the document's version, under which it is kept with the names.
            row.body, row.counted_at = json.dumps(counted), timezone.now()
            row.save(update_fields=["body", "counted_at"])


def _in_layout(box: Box, aliases: Mapping[str, str]) -> None:
    layout = Layout.objects.get(box=box)
    for settings in (question["settings"] for question in layout.questions):
        for listed in filter(settings.get, LISTS_OF_WORKERS):
            settings[listed] = [aliases[name] for name in settings[listed] if name in aliases]
    layout.save(update_fields=["questions"])
