"""One lease on several rows, which spares each of them its own commits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from workqueue.leases import Lease, Leased


class BatchLease(Lease):
    """Passes over rows that are locked: waiting for one while holding another could deadlock with a poll's close."""

    def __init__(self, rows: Sequence[Leased]) -> None:
        super().__init__(rows[0])
        self._table: QuerySet[Any] = type(rows[0])._default_manager.all()
        self._free = self._table.filter(pk__in=[row.pk for row in rows]).select_for_update(skip_locked=True)
        self._row = self._table.filter(pk__in=self._free.values("pk"))

    @transaction.atomic
    def claim(self, **unchanged: Any) -> bool:
        return super().claim(**unchanged)

    @transaction.atomic
    def update(self, **changes: Any) -> bool:
        return super().update(**changes)

    def held_among(self, rows: Sequence[Leased]) -> list[Leased]:
        """A claim leaves out those that another worker took first."""
        held = set(self._table.filter(pk__in=[row.pk for row in rows], lease=self.token).values_list("pk", flat=True))
        return [row for row in rows if row.pk in held]

    def lock(self, **unchanged: Any) -> set[Any]:
        """The keys of the rows that it still holds. They stay locked until the caller's transaction ends."""
        return set(self._free.filter(lease=self.token, **unchanged).values_list("pk", flat=True))

    def let_go(self, rows: Sequence[Leased], **changes: Any) -> None:
        """Writes to each of the rows that it still holds, locked or not. Call it outside any transaction."""
        if not rows:
            return
        held = self._table.filter(pk__in=[row.pk for row in rows], lease=self.token)
        changes |= {"lease": "", "leased_until": None}
        with transaction.atomic():
            free = held.select_for_update(skip_locked=True).values("pk")
            done = self._table.filter(pk__in=free).update(**changes)
        if done < len(rows):
            for pk in held.values_list("pk", flat=True):
                held.filter(pk=pk).update(**changes)


class Share(Lease):
    """One row's part in a batch's lease, which the batch has claimed and keeps alive."""

    def __init__(self, row: Leased, batch: BatchLease) -> None:
        super().__init__(row)
        self.token = batch.token

    def claim(self, **unchanged: Any) -> bool:
        return True

    @contextmanager
    def kept_alive(self, *_: Any) -> Iterator[None]:
        yield
