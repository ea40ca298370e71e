#!/usr/bin/env python3
"""Time every SQL function over a million rows, in weir and in Spark, and print the worst ratios first."""

from __future__ import annotations

import argparse
import functools
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

HERE = Path(__file__).resolve().parent
SPEC: dict[str, Any] = yaml.safe_load((HERE / "functions.yaml").read_text("utf-8"))
COLUMNS: dict[str, str] = SPEC["columns"]
MILLION = 1_000_000
WARM_UP_ROWS = 100_000
SAMPLE_ROWS = 20_000
GROUPS = 16
BASELINE_RUNS = 2
CLOSE_RATIO = 3  # Below it, a call is measured CLOSE_RUNS times.
CLOSE_RUNS = 4
RESOLUTION = 0.005  # Seconds. A smaller difference between two queries is noise.


def columns_in(sql: str) -> list[str]:
    words = re.findall(r"\b\w+\b(?!\()", re.sub(r"'[^']*'", "", sql))
    return [column for column in COLUMNS if column in words]


@dataclass(frozen=True)
class Entry:
    name: str
    call: str
    aggregates: bool = False

    @property
    def query(self) -> str:
        return self._select(self.call)

    @property
    def baseline(self) -> str:
        """A query that reads the same columns, and does next to nothing with them."""
        columns = columns_in(self.call) or ["i"]
        if self.aggregates:
            return self._select(f"count({', '.join(columns)})")
        # Joined by OR, the tests would cost more than the quickest calls do.
        return self._select(", ".join(f"{column} IS NULL" for column in columns))

    def _select(self, item: str) -> str:
        return f"SELECT {item} FROM input" + (" GROUP BY part" if self.aggregates else "")


def load_entries() -> list[Entry]:
    return [
        *(Entry(key.split()[0], call) for key, call in SPEC["operators"].items()),
        *(Entry(call.partition("(")[0], call) for call in SPEC["scalars"]),
        *(Entry(call.partition("(")[0], call, aggregates=True) for call in SPEC["aggregates"]),
    ]


def functions_without_entry(weir: str, entries: list[Entry]) -> list[str]:
    covered = {entry.name for entry in entries}.union(*SPEC["untimed"].values())
    listing = subprocess.run([weir, "functions"], check=True, capture_output=True, text=True).stdout
    listed = (line.partition("(")[0] for line in listing.splitlines())
    return [names for names in listed if covered.isdisjoint([names, *names.split("|")])]


def sample_sql(columns: list[str]) -> str:
    needed = set(columns)
    for column in reversed(COLUMNS):
        if column in needed:
            needed.update(columns_in(COLUMNS[column]))
    steps = [f"step0 AS (SELECT id AS k FROM range({SAMPLE_ROWS}) WHERE id % 101 > 0)"]
    for index, column in enumerate(column for column in COLUMNS if column in needed):
        steps.append(f"step{index + 1} AS (SELECT *, {COLUMNS[column]} AS {column} FROM step{index})")
    return f"WITH {', '.join(steps)} SELECT * FROM step{len(steps) - 1}"


def input_sql(columns: list[str], rows: int) -> str:
    """Repeats the sample by a join, which costs far less than computing each row. One row in 101 is all NULL."""
    items = ", ".join([f"id % {GROUPS} AS part", *columns])
    return f"SELECT /*+ BROADCAST(sample) */ {items} FROM range({rows}) LEFT JOIN sample ON id % {SAMPLE_ROWS} = k"


class Weir:
    """Measures the CPU time of a process, less that of one with nothing to do."""

    def __init__(self, binary: str, work: Path, rows: int) -> None:
        self._binary = binary
        self._rows = rows
        self._file = work / "query.yaml"
        self._start_up = min(self._run("SELECT 1", {}) for _ in range(CLOSE_RUNS))

    def seconds(self, sql: str) -> float:
        columns = columns_in(sql)
        views = {"sample": {"sql": sample_sql(columns)}, "input": {"sql": input_sql(columns, self._rows)}}
        return self._run(sql, views) - self._start_up

    def _run(self, sql: str, views: dict[str, Any]) -> float:
        query = {"name": "bench", "views": views, "sql": sql, "sink": {"format": "noop"}}
        self._file.write_text(yaml.safe_dump(query, sort_keys=False))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run = subprocess.run([self._binary, "run", self._file, "--threads", "1"], capture_output=True, text=True)
        if run.returncode != 0:
            raise RuntimeError(run.stderr)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


class Spark:
    """Measures the CPU time of the tasks' thread over cached input: not of planning, the JIT or the collector."""

    def __init__(self, columns: list[str], rows: int) -> None:
        self._columns = columns
        self._rows = rows
        self._warm_sql = ""
        self._runs = 0

    @functools.cached_property
    def _session(self) -> Any:
        sys.path.append(str(HERE.parent / "tests" / "conformance"))
        import spark_query

        # Otherwise, on a busy machine, a query may be timed before the JIT has got round to it.
        os.environ["JAVA_TOOL_OPTIONS"] = "-Xbatch"
        session = spark_query.start_session(1, "6g")
        session.conf.set("spark.sql.ui.explainMode", "simple")
        session.conf.set("spark.sql.adaptive.enabled", "false")
        session.conf.set("spark.sql.inMemoryColumnarStorage.compressed", "false")
        # The checkpoint spares each query the analysis of the sample's long plan.
        session.sql(sample_sql(self._columns)).localCheckpoint().createTempView("sample")
        for view, rows in (("warm_up", WARM_UP_ROWS), ("input", self._rows)):
            session.sql(f"CACHE TABLE {view} AS {input_sql(self._columns, rows)}")
        return session

    def seconds(self, sql: str) -> float:
        if sql != self._warm_sql:
            self._run(sql.replace("FROM input", "FROM warm_up"))
            self._warm_sql = sql
        return self._run(sql)

    def _run(self, sql: str) -> float:
        context = self._session.sparkContext
        self._runs += 1
        context.setJobGroup(str(self._runs), sql)
        self._session.sql(sql).write.format("noop").mode("overwrite").save()
        scala, tracker = context._jsc.sc(), context.statusTracker()
        scala.listenerBus().waitUntilEmpty()
        jobs = tracker.getJobIdsForGroup(str(self._runs))
        stages = {stage for job in jobs for stage in tracker.getJobInfo(job).stageIds}
        return float(sum(scala.statusStore().lastStageAttempt(stage).executorCpuTime() for stage in stages)) / 1e9


@dataclass(frozen=True)
class Cost:
    query: float
    baseline: float

    @property
    def net(self) -> float:
        return max(self.query - self.baseline, RESOLUTION)


class Timer:
    """Remembers an engine's runs, and takes the least of them, as noise only adds time."""

    def __init__(self, seconds: Callable[[str], float], file: Path | None = None) -> None:
        self._seconds = seconds
        self._file = file
        self._times: dict[str, list[float]] = json.loads(file.read_text()) if file and file.exists() else {}

    def cost(self, entry: Entry, runs: int) -> Cost:
        return Cost(self._least(entry.query, runs), self._least(entry.baseline, max(runs, BASELINE_RUNS)))

    def _least(self, sql: str, runs: int) -> float:
        times = self._times.setdefault(sql, [])
        while len(times) < runs:
            times.append(self._seconds(sql))
            if self._file:
                self._file.write_text(json.dumps(self._times))
        return min(times)


@dataclass(frozen=True)
class Result:
    call: str
    weir: Cost
    spark: Cost

    @property
    def ratio(self) -> float:
        return self.spark.net / self.weir.net

    @property
    def is_close(self) -> bool:
        return self.weir.net > RESOLUTION and self.ratio < CLOSE_RATIO

    @property
    def query_ratio(self) -> float:
        return self.spark.query / max(self.weir.query, RESOLUTION)


def compare(entry: Entry, weir: Timer, spark: Timer) -> Result:
    result = Result(entry.call, weir.cost(entry, 1), spark.cost(entry, 1))
    if result.is_close:
        result = replace(result, weir=weir.cost(entry, CLOSE_RUNS))
    if result.is_close:
        result = replace(result, spark=spark.cost(entry, CLOSE_RUNS))
    return result


def compare_all(entries: list[Entry], weir: Timer, spark: Timer) -> list[Result]:
    """Leaves out, with a message, the entries that either engine cannot run."""
    results = []
    for entry in entries:
        try:
            results.append(compare(entry, weir, spark))
        except Exception as error:
            print(f"{entry.call} failed: {str(error)[:300]}", file=sys.stderr)
    return results


def summary(title: str, ratios: Iterable[tuple[float, str]]) -> str:
    ordered = sorted(ratios)
    if not ordered:
        return f"{title}: no calls"
    (least, call), median = ordered[0], statistics.median(ratio for ratio, _ in ordered)
    slower = sum(ratio < 1 for ratio, _ in ordered)
    return f"{title}: {len(ordered)} calls, {slower} slower, least {least:.2f} for {call}, median {median:.1f}"


def report(results: list[Result], rows: int) -> None:
    print(f"{rows:,} rows\n    function alone, ms      whole query, ms\n ratio   weir  Spark    ratio   weir  Spark")
    for result in sorted(results, key=lambda result: (result.ratio, result.query_ratio)):
        alone = f"{result.ratio:6.2f} {result.weir.net * 1000:6.0f} {result.spark.net * 1000:6.0f}"
        whole = f"{result.query_ratio:6.2f} {result.weir.query * 1000:6.0f} {result.spark.query * 1000:6.0f}"
        print(f"{alone}   {whole}   {result.call}")
    resolved = [result for result in results if max(result.weir.net, result.spark.net) > RESOLUTION]
    print(f"\n{len(results) - len(resolved)} calls take under {RESOLUTION * 1000:.0f} ms in both engines")
    print(summary("function alone", ((result.ratio, result.call) for result in resolved)))
    print(summary("whole query", ((result.query_ratio, result.call) for result in results)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", default="build/weir", help="an optimized build")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="time only these functions")
    parser.add_argument("--rows", type=int, default=MILLION, help="more rows lift the quickest calls out of the noise")
    parser.add_argument("--spark-times", type=Path, metavar="FILE", help="keep Spark's times for these --rows here")
    args = parser.parse_args()

    entries = load_entries()
    if missing := functions_without_entry(args.weir, entries):
        parser.error(f"functions.yaml has no entry for {', '.join(missing)}")
    if args.only:
        if unknown := set(args.only) - {entry.name for entry in entries}:
            parser.error(f"functions.yaml times nothing named {', '.join(sorted(unknown))}")
        entries = [entry for entry in entries if entry.name in args.only]

    spark = Spark(columns_in(" ".join(entry.baseline for entry in entries)), args.rows)
    with tempfile.TemporaryDirectory() as work:
        weir = Weir(args.weir, Path(work), args.rows)
        results = compare_all(entries, Timer(weir.seconds), Timer(spark.seconds, args.spark_times))
    report(results, args.rows)
    return 0 if len(results) == len(entries) and all(result.ratio >= 1 for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
