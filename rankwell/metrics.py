"""Prometheus metrics for the operator. They come from the database and the cache, so every process agrees."""

from collections.abc import Iterator
from contextlib import suppress

from django.core.cache import caches
from django.db.models import Count, Min, OuterRef, Subquery, Sum
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.views import APIView

from rankwell.middleware import View
from tallying.models import Ballot, Box, Result
from tallying.recount.stale import stale_results
from workqueue.lanes import Lane

FAILURES = {"refused": "Writes that were answered with 4xx.", "failed": "Requests that were answered with 5xx."}
COUNTING_LANES = (Lane.QUICK, Lane.SLOW)


class Metrics(APIView):
    permission_classes = (IsAdminUser,)
    schema = None

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(generate_latest(_Figures()), content_type=CONTENT_TYPE_LATEST)


def count_refusals(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code >= (400 if request.method == "POST" else 500):
            key = f"requests-{'failed' if response.status_code >= 500 else 'refused'}"
            with suppress(Exception):  # each cache backend has errors of its own
                caches["counters"].add(key, 0, timeout=None)
                caches["counters"].incr(key)
        return response

    return middleware


class _Figures(Collector):
    def collect(self) -> Iterator[Metric]:
        ballots = Box.objects.aggregate(total=Sum("ballots", default=0))["total"]
        yield GaugeMetricFamily("rankwell_ballots", "Ballots in all polls; its rise is the rate of casts.", ballots)
        failed = Result.objects.exclude(error="").count()
        yield GaugeMetricFamily("rankwell_failed_results", "Results whose last count failed.", failed)
        yield from _staleness()
        with suppress(Exception):
            for name, meaning in FAILURES.items():
                count = caches["counters"].get(f"requests-{name}", 0)
                yield CounterMetricFamily(f"rankwell_requests_{name}", meaning, count)


def _staleness() -> Iterator[Metric]:
    uncounted = Ballot.objects.filter(box=OuterRef("box"), revision__gt=OuterRef("revision")).order_by("revision")
    since = Coalesce(Subquery(uncounted.values("cast_at")[:1]), "box__closed_at")
    by_lane = {row["lane"]: row for row in stale_results().values("lane").annotate(stale=Count("pk"), since=Min(since))}
    stale = GaugeMetricFamily("rankwell_stale_results", "Results that wait for a recount.", labels=["lane"])
    lag = GaugeMetricFamily(
        "rankwell_result_lag_seconds", "Age of the oldest uncounted cast or close.", labels=["lane"]
    )
    now = timezone.now()
    for lane in COUNTING_LANES:
        row = by_lane.get(lane)
        stale.add_metric([lane], row["stale"] if row else 0)
        lag.add_metric([lane], (now - row["since"]).total_seconds() if row and row["since"] else 0)
    yield from (stale, lag)
