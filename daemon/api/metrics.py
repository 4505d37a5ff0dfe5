"""Prometheus metrics, counted from the journal."""

import threading
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fastapi import APIRouter, Request, Response

from daemon.api.common import TheService, answers
from daemon.api.status import status_of
from daemon.runtime.journal import NAMES, Journal, JournalEvent
from daemon.runtime.service import Service
from devices.effects import Result

if TYPE_CHECKING:
    from prometheus_client import Metric

# event: the metric's name, its help, and the event's fields that are its labels
COUNTED = {
    "wake": ("wakes", "Times that it woke.", ()),
    "gesture": ("gestures", "Gestures recognised or simulated.", ("gesture",)),
    "passed_over": ("passed_over", "Gestures that gave no command.", ("reason",)),
    "command": ("commands", "Commands, by their result.", ("device", "status")),
}

router = APIRouter(tags=["Status"])


class EventCounts:
    def __init__(self, journal: Journal) -> None:
        self.counts = {event: Counter[tuple[str, ...]]() for event in COUNTED}
        self.answers, self.answer_seconds = 0, 0.0
        self._lock = threading.Lock()
        journal.observers.append(self._count)

    def _count(self, event: JournalEvent) -> None:
        name, result = NAMES[type(event)], event if isinstance(event, Result) else None
        if name in COUNTED and not (result and result.status == "pending"):
            with self._lock:
                self.counts[name][tuple(getattr(event, label) for label in COUNTED[name][2])] += 1
                if result and result.status == "done":
                    self.answers += 1
                    self.answer_seconds += result.seconds or 0.0


class _Collector:
    def __init__(self, service: Service, tally: EventCounts) -> None:
        self._service, self._tally = service, tally

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, SummaryMetricFamily

        status, totals, tally = status_of(self._service), self._service.worker.snapshot.totals, self._tally
        for name, about, value in (
            ("healthy", "1 while /health answers 200.", status.healthy),
            ("enabled", "1 while switched on.", status.enabled),
            ("awake", "1 while awake.", status.awake),
            ("broker_connected", "1 while connected to the broker.", status.broker.connected),
            ("camera_fps", "Frames a second from the camera.", status.fps),
            ("too_dark", "1 while it is too dark.", status.light == "too dark"),
            ("config_broken", "1 while the config file has a broken edit.", status.config_problem is not None),
        ):
            yield GaugeMetricFamily(f"handcue_{name}", about, value)
        yield CounterMetricFamily("handcue_frames", "Frames taken from the camera.", totals.frames)
        yield CounterMetricFamily("handcue_looks", "Frames looked at for hands.", totals.looks)
        yield CounterMetricFamily("handcue_loop_seconds", "Time spent on frames.", totals.busy_seconds)
        yield SummaryMetricFamily("handcue_command_seconds", "Command to done.", tally.answers, tally.answer_seconds)
        for event, (name, about, labels) in COUNTED.items():
            family = CounterMetricFamily(f"handcue_{name}", about, labels=labels)
            for values, count in list(tally.counts[event].items()):
                family.add_metric(values, count)
            yield family


@router.get("/metrics", response_class=Response, responses=answers("text/plain"))
def metrics(service: TheService, request: Request) -> Response:
    """Prometheus's text format."""
    import prometheus_client as prometheus  # only those who scrape pay its memory and its start-up time

    registry = prometheus.CollectorRegistry()
    registry.register(_Collector(service, request.app.state.tally))
    prometheus.ProcessCollector(registry=registry)
    return Response(prometheus.generate_latest(registry), media_type=prometheus.CONTENT_TYPE_LATEST)
