"""Runs, averaged over seeds and then over sequences."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from segtrack_ros.evaluation.followers import CSRT, Times
from segtrack_ros.evaluation.runner import Run
from segtrack_ros.evaluation.scoring import Scores

_ONE_DECIMAL = ("distance", "delay", "ms", "cpu_ms", "start_ms", "median_ms", "p99_ms")


@dataclass(frozen=True)
class Report:
    """One contender's results. Measures are means over sequences, or over objects where one has several.

    Times and the figures of `trials` are taken over all frames together.
    """

    sequences: dict[str, Scores]
    mean: Scores
    overall: Scores  # figures that have no value for a single sequence
    stage_ms: Scores
    trials: dict[str, Scores]  # each trial's figures, and those of "all"; empty for other data

    def text(self) -> str:
        heading, rows = ("trial", self.trials) if self.trials else ("sequence", {**self.sequences, "mean": self.mean})
        columns = list([*rows.values()][-1])
        lines = [[name, *(number(column, row.get(column)) for column in columns)] for name, row in rows.items()]
        overall = ", ".join(f"{name} {number(name, value)}" for name, value in self.overall.items())
        return f"{table([heading, *columns], lines)}\n{overall}"


def summarise(runs: Sequence[Run]) -> dict[str, Report]:
    """A report for each label."""
    grouped: dict[str, dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        grouped[run.label][run.name].append(run)
    reports = {label: _report(by_clip) for label, by_clip in grouped.items()}
    for label, report in reports.items():
        if CSRT in reports and label != CSRT:
            report.overall["time_over_CSRT"] = report.mean["ms"] / reports[CSRT].mean["ms"]
    return reports


def _report(by_clip: dict[str, list[Run]]) -> Report:
    scores = {clip: _means([run.scores for run in runs]) for clip, runs in by_clip.items()}
    every_run = [run for runs in by_clip.values() for run in runs]
    passes = _passes(every_run)
    median, slow = map(float, np.percentile([ms for times in passes for ms in times.wall[1:]], [50, 99]))
    overall: Scores = {"median_ms": median, "p99_ms": slow, "p99_over_median": slow / median}
    if js := [row["J"] for row in scores.values() if "J" in row]:
        overall |= {"worst_J": min(js), "J_under_half": sum(j < 0.5 for j in js)}
    if delays := [run.scores["delay"] for run in every_run if "delay" in run.scores]:
        overall["worst_delay"] = int(max(delays))
    steps = [step for times in passes for step in times.stages]
    stages = {stage: sum(step.get(stage, 0) for step in steps) / len(steps) for stage in _names(steps)}
    sequences = {clip: scores[clip] | _times(runs) for clip, runs in by_clip.items()}
    by_trial = {
        name: [run for run in every_run if run.trial == name]
        for name in _names([run.trial] for run in every_run)
        if name
    }
    trials = {name: _trial(runs) for name, runs in (by_trial and by_trial | {"all": every_run}).items()}
    overall |= {} if trials else _pooled(every_run)
    return Report(sequences, _means(list(scores.values())) | _times(every_run), overall, stages, trials)


def _trial(runs: list[Run]) -> Scores:
    pooled = _pooled(runs)
    overlaps = {name: pooled[name] for name in ("J_in_view", "J_from_mask", "J_from_box") if name in pooled}
    return overlaps | pooled | {"runs": len(runs), "failed": int(sum(run.scores["failed"] for run in runs))}


def _pooled(runs: list[Run]) -> Scores:
    names = _names(run.samples for run in runs)
    frames = {name: [value for run in runs for value in run.samples.get(name, ())] for name in names}
    return {name: float(np.mean(values)) for name, values in frames.items() if values}


def _passes(runs: list[Run]) -> list[Times]:
    """Each pass once, however many objects it had."""
    return list({id(run.times): run.times for run in runs}.values())


def _times(runs: list[Run]) -> Scores:
    passes = _passes(runs)
    return {
        "ms": float(np.mean([ms for times in passes for ms in times.wall[1:]])),
        "cpu_ms": float(np.mean([ms for times in passes for ms in times.cpu[1:]])),
        "start_ms": float(np.mean([times.wall[0] for times in passes])),
    }


def _means(rows: list[Scores]) -> Scores:
    return {name: float(np.mean([row[name] for row in rows if name in row])) for name in _names(rows)}


def _names(rows: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def number(measure: str, value: float | None) -> str:
    if value is None:
        return "-"
    return str(value) if isinstance(value, int) else f"{value:.{1 if measure.startswith(_ONE_DECIMAL) else 3}f}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Aligned Markdown: the first column to the left, the others to the right."""
    lines = [header, *rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    padded = ([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])] for line in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)
