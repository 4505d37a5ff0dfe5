"""What `evaluate` prints: one JSON object, or the same as text."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pipelines.spotting.recogniser import RecogniserSettings
from pipelines.training.scoring.answers import Confusion
from pipelines.training.scoring.boxes import score_boxes
from pipelines.training.scoring.evaluation import Evaluation

Report = dict[str, Any]
MEASURES = ("precision", "recall", "f1")


def summarise(
    dataset: Path,
    method: str,
    how: str,
    tally: Evaluation,
    rivals: Mapping[str, Confusion],
    stream: RecogniserSettings | None,
) -> Report:
    report: Report = {"dataset": str(dataset), "method": method, "protocol": how}
    if stream:
        score = tally.stream
        counts = {name: value for name, value in asdict(score).items() if name != "delays"}
        rates = {"levenshtein_accuracy": score.levenshtein_accuracy, "false_per_hour": score.false_per_hour}
        delays = {"median_delay": score.delay(50), "p95_delay": score.delay(95)}
        return report | {"stream": {"wake": stream.wake} | counts | rates | delays}
    confusion, boxes = Confusion.of(tally.answers), score_boxes(tally.boxes)
    return report | _overall(confusion) | {
        "examples": confusion.total,
        "right": confusion.right,
        "unforced_accuracy": Confusion.of(tally.unforced).accuracy,
        "classes": [asdict(score) for score in confusion.classes],
        "confusion": {"labels": confusion.labels, "counts": confusion.counts.tolist()},
        "comparison": {name: _overall(rival) for name, rival in rivals.items()},
        "boxes": boxes and {"map": boxes.mean_average_precision, "iou": boxes.mean_overlap},
    }  # fmt: skip


def _overall(confusion: Confusion) -> Report:
    return {"accuracy": confusion.accuracy} | {measure: confusion.mean(measure) for measure in MEASURES}


def print_report(report: Report, as_json: bool) -> None:
    if as_json:
        print(json.dumps(report))
        return
    print(f"{report['method']} on {report['dataset']}, {report['protocol']}\n")
    print("\n".join(_stream_lines(report["stream"]) if "stream" in report else _clip_lines(report)))


def _clip_lines(report: Report) -> Iterator[str]:
    rows = [(score["label"], score) for score in report["classes"]]
    yield from _table("Label", [*rows, ("Mean", report)], ("examples", *MEASURES))
    if report["comparison"]:
        yield from _table(
            "Classifier", [(report["method"], report), *report["comparison"].items()], ("accuracy", *MEASURES)
        )
    yield f"Accuracy: {report['accuracy']:.2%} ({report['right']} of {report['examples']})"
    if report["unforced_accuracy"] != report["accuracy"]:
        yield f"When free to answer none or any other label, as classify is: {report['unforced_accuracy']:.2%}"
    if boxes := report["boxes"]:
        yield f"The detector alone: mAP {boxes['map']:.2%} at an IoU of 0.5, mean IoU {boxes['iou']:.2%}"


def _table(heading: str, rows: list[tuple[str, Report]], columns: Iterable[str]) -> Iterator[str]:
    width = max(len(name) for name in (heading, *(name for name, _ in rows)))
    yield heading.ljust(width) + "".join(f"{column.capitalize():>11}" for column in columns)
    for name, row in rows:
        yield name.ljust(width) + "".join(f"{row[c]:11}" if c == "examples" else f"{row[c]:11.1%}" for c in columns)
    yield ""


def _stream_lines(stream: Report) -> Iterator[str]:
    waking = f"with waking ({stream['wakes']} wakes)" if stream["wake"] else "held awake"
    yield f"Footage: {stream['seconds'] / 60:.1f} minutes, {waking}"
    if stream["strokes"]:
        yield (
            f"Gestures: {stream['strokes']}, of which {stream['exact']} gave exactly the right event, "
            f"{stream['opposite']} the opposite and {stream['missed']} none"
        )
        yield f"Levenshtein accuracy: {stream['levenshtein_accuracy']:.2%}"
    yield f"False events: {stream['false_events']} ({stream['false_per_hour'] or 0:.1f} an hour)"
    if stream["median_delay"] is not None:
        median, p95 = (1000 * stream[name] for name in ("median_delay", "p95_delay"))
        yield f"Delay from a gesture's end: median {median:.0f} ms, 95th percentile {p95:.0f} ms"
