"""Prometheus metrics, read from the database and the broker, so that any web process tells of all workers."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from django.db.models import Count, Min, Q, Sum
from django.utils import timezone
from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from assistant.broker import BULK, QUESTIONS, depth
from assistant.errors import Unavailable
from assistant.jobs.models import Heartbeat, Job
from assistant.jobs.questions import ASK
from assistant.policy.models import AuditEntry, Outcome, Purpose
from assistant.search.models import Upkeep
from config import env

WINDOW = timedelta(minutes=5)
QUEUES = (QUESTIONS, BULK)
_QUANTILES = (0.5, 0.95, 1.0)
_STAGES = {
    "wait": ("created", "started"),
    "cards": ("started", "first_result_at"),
    "sentence": ("first_result_at", "finished"),
    "total": ("created", "finished"),
}


class _Everything(Collector):
    def collect(self) -> Iterator[Metric]:
        for part in (_broker, _jobs, _questions, _provider, _index):
            yield from part()


def exposition() -> bytes:
    return generate_latest(_Everything())


def _family(
    name: str, meaning: str, values: Mapping[Any, float] | float, *labels: str, kind: Any = GaugeMetricFamily
) -> Metric:
    family = kind(f"askgrc_{name}", meaning, labels=labels)
    for key, value in values.items() if isinstance(values, Mapping) else [((), values)]:
        family.add_metric(key if isinstance(key, tuple) else [key], value)
    return family


def _age(moment: datetime | None) -> float:
    return (timezone.now() - moment).total_seconds() if moment else 0


def _broker() -> Iterator[Metric]:
    try:
        depths = {queue: depth(queue) for queue in QUEUES}
    except Unavailable:
        depths = {}
    yield _family("broker_up", "Whether the queue can be reached.", bool(depths))
    yield _family("queue_depth", "Messages that no worker has taken.", depths, "queue")
    yield _family("processes", "Live workers on each queue, and beat.", Heartbeat.census(), "role")


def _jobs() -> Iterator[Metric]:
    states = (Job.State.QUEUED, Job.State.RUNNING)
    live = {
        (queue, state.value): Job.live(state).filter(queue=queue).aggregate(n=Count("pk"), at=Min("created"))
        for queue in QUEUES
        for state in states
    }
    counts = {key: row["n"] for key, row in live.items()}
    waits = {queue: _age(live[queue, Job.State.QUEUED]["at"]) for queue in QUEUES}
    yield _family("jobs", "Jobs that wait or run.", counts, "queue", "state")
    yield _family("queue_wait_seconds", "The age of the oldest job that waits.", waits, "queue")


def _questions() -> Iterator[Metric]:
    now, questions = timezone.now(), Job.objects.filter(task=ASK)
    moments = {moment for stage in _STAGES.values() for moment in stage}
    done = list(questions.filter(finished__gt=now - WINDOW).values(*moments, "result__outcome"))
    outcomes = Counter(row["result__outcome"] for row in done)
    outcomes["cut_short"] = questions.filter(finished=None, deadline__range=(now - WINDOW, now)).count()
    yield _family("recent_questions", "Questions that ended in the last 5 minutes.", outcomes, "outcome")

    times: dict[tuple[str, str], float] = {}
    for stage, (start, end) in _STAGES.items() if done else ():
        seconds = sorted((row[end] - row[start]).total_seconds() for row in done)
        times |= {(stage, str(each)): seconds[round(each * (len(seconds) - 1))] for each in _QUANTILES}
    yield _family("stage_seconds", "Stage times of those questions.", times, "stage", "quantile")


def _provider() -> Iterator[Metric]:
    settled = timezone.now().replace(minute=0, second=0, microsecond=0) - timedelta(hours=1)
    totals = _audit_before(settled).copy()
    totals.update(_audit_totals(Q(at__gte=settled)))
    for name, meaning, *labels in (
        ("provider_requests", "Requests to a provider. Any outcome but ok is an error.", "outcome"),
        ("provider_discarded_replies", "Replies that came whole, and were set aside."),
        ("provider_tokens", "Tokens, as the provider counts them.", "direction"),
        ("provider_seconds", "Time spent waiting for a provider."),
    ):
        values = {key[1:]: value for key, value in totals.items() if key[0] == name}
        yield _family(name, meaning, values, "provider", "purpose", *labels, kind=CounterMetricFamily)


@lru_cache(maxsize=1)
def _audit_before(moment: datetime) -> Counter[Any]:
    """Old rows do not change, so the whole audit is read once an hour and not at each scrape."""
    return _audit_totals(Q(at__lt=moment))


def _audit_totals(period: Q) -> Counter[Any]:
    rows = (
        AuditEntry.objects.filter(period)
        .exclude(outcome=Outcome.PENDING)
        .exclude(purpose__in=[Purpose.MCP, Purpose.MAIL, Purpose.WEBHOOK])
        .values_list("provider", "purpose", "outcome")
        .annotate(Count("pk"), *(Sum(name) for name in ("input_tokens", "output_tokens", "milliseconds")))
    )
    totals: Any = Counter()
    for provider, purpose, outcome, requests, read, written, milliseconds in rows:
        # A row is ok before its reply is discarded, and a counter must never fall.
        is_discarded = outcome == Outcome.DISCARDED
        totals["provider_requests", provider, purpose, "ok" if is_discarded else outcome] += requests
        totals["provider_discarded_replies", provider, purpose] += requests if is_discarded else 0
        totals["provider_tokens", provider, purpose, "input"] += read or 0
        totals["provider_tokens", provider, purpose, "output"] += written or 0
        totals["provider_seconds", provider, purpose] += (milliseconds or 0) / 1000
    return totals


def _index() -> Iterator[Metric]:
    if not env.current().assistant.semantic_enabled:
        return
    upkeep = Upkeep.load()
    age = _age(upkeep.updated_at) if upkeep.updated_at else float("inf")
    yield _family("index_age_seconds", "Time since the semantic index was last brought up to date.", age)
    yield _family("index_update_owed", "Whether a change waits to be indexed.", upkeep.is_owed)
    yield _family("index_failures", "Updates that failed in a row.", upkeep.failures)
