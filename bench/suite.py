"""Runs one case in every engine, and compares their rows."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import engines
from checks import digest_lines, is_answer
from data import FILES, Dataset, cached
from engines import EngineError, recording
from peers import Peer
from usage import THREADS, Spec, batch_millis

Items = Iterator[tuple[str, Callable[[], Spec]]]  # What a section yields: each item's name, and what measures it.


class Files:
    """How a case's streams reach the engines."""

    def query(self, engine: str, case: Spec, data: Dataset) -> Spec:
        for name in case["inputs"]:
            cached(data.folder(name))
        return engines.query_file(case, data)

    def flink_connector(self, name: str, data: Dataset) -> dict[str, str]:
        return engines.flink_files(name, data)


def attempt(run: Callable[[], Spec]) -> Spec:
    """A failure is a result, so that it does not cost the rest of a long run."""
    try:
        return run()
    except EngineError as error:
        return {"error": str(error)}


def with_batches(usage: Spec, work: Path) -> Spec:
    return usage | {"batch_ms": batch_millis(work / "checkpoint", usage["began"])}


@dataclass
class Suite:
    weir: str
    preparing: bool  # The items only generate their data.
    peers: dict[str, Peer]
    root: Path
    scale: float
    seed: int
    repeat: int | None

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def dataset(self, rows: int, files: int = FILES) -> Dataset:
        return Dataset(self.root, self.scaled(rows), self.seed, files)

    def prepare(self, case: Spec, data: Dataset) -> None:
        """Generates all that `compare` reads, which would otherwise do so as it goes."""
        for size in (data, data.tenth()):
            engines.query_file(case, size)
            for name in case["inputs"] if case.get("flink") else []:
                size.merged(name, THREADS)

    @contextlib.contextmanager
    def workspace(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.root) as work:
            yield Path(work)
        os.sync()  # So that the next run does not pay for this one's writes and deletions.

    def median(self, run: Callable[[], Spec], runs: int = 1) -> Spec:
        results = sorted((run() for _ in range(self.repeat or runs)), key=lambda usage: usage["seconds"])
        return results[len(results) // 2]

    def run_weir(self, case: Spec, query: Spec, threads: int = THREADS, digest: bool = False) -> Spec:
        with self.workspace() as work:
            if case.get("daemon"):
                usage = engines.run_daemon(self.weir, query, work)
            else:
                usage = engines.run_weir(self.weir, query, work, *case.get("options", []), threads=threads)
            return with_batches(usage, work) | ({"digest": digest_lines(work / "out")} if digest else {})

    def _spark(self, case: Spec, data: Dataset, feed: Files) -> Spec:
        def run(query: Spec) -> Spec:
            with self.workspace() as work:
                usage = spark.call("run", query=query | {"config": case.get("spark_config", {})}, work=work)
                return with_batches(usage, work) | {"digest": digest_lines(work / "out")}

        spark = self.peers["spark"]
        spark.call("shrink")
        warm_up = run(recording(feed.query("spark", case, data.tenth())))
        usage = run(feed.query("spark", case, data))
        return usage | ({"digest": warm_up["digest"]} if engines.discards(case) else {})

    def _flink(self, case: Spec, data: Dataset, feed: Files) -> Spec:
        self.peers["flink"].call("shrink")
        for size in (data.tenth(), data):
            connectors = {name: feed.flink_connector(name, size) for name in case["inputs"]}
            with self.workspace() as work:
                usage: Spec = self.peers["flink"].call("run", **engines.flink_job(case, connectors, work))
        return usage

    def _duckdb(self, case: Spec, data: Dataset, _: Files) -> Spec:
        for size, more in ((data.tenth(), {"answer": None}), (data, {})):
            with self.workspace() as work:
                usage: Spec = self.peers["duckdb"].call("run", **engines.duckdb_job(case, size, work) | more)
        self.peers["duckdb"].stop()  # Its allocator would carry memory into the next case.
        return usage

    def _same_as_spark(self, case: Spec, data: Dataset, feed: Files, runs: dict[str, Spec]) -> bool:
        """Where the timed runs discard their rows, those of the warm-up are compared, batch by batch."""
        ours = runs["weir"]
        if engines.discards(case):
            ours = self.run_weir(case, recording(feed.query("weir", case, data.tenth())), digest=True)
        return bool(ours["digest"] == runs["spark"]["digest"])

    def _same_as_duckdb(self, case: Spec, query: Spec, answer: Spec) -> bool:
        with self.workspace() as work:
            engines.run_weir(self.weir, recording(query), work, *case.get("options", []))
            return is_answer(work / "out", case, answer, engines.BATCH_COLUMN)

    def compare(self, case: Spec, data: Dataset, weir_runs: int = 3, feed: Files | None = None) -> Spec:
        """Flink and DuckDB take part if the case has SQL for them, and Spark unless it says `spark: false`."""
        if self.preparing:
            self.prepare(case, data)
            return {}
        feed = feed or Files()
        query = feed.query("weir", case, data)
        chosen = [name for name in self.peers if case.get(name, name == "spark")]
        run_ours = partial(self.run_weir, case, query, digest="spark" in chosen)
        runs = {"weir": attempt(partial(self.median, run_ours, weir_runs))}
        runners = {"spark": self._spark, "flink": self._flink, "duckdb": self._duckdb}
        for name in chosen:
            if name != "duckdb" and not self.peers[name].process:  # A new JVM has all its own code to compile.
                attempt(partial(runners[name], case, data, feed))
            runs[name] = attempt(partial(runners[name], case, data, feed))
        same = {}
        if "error" not in runs["weir"]:
            if "digest" in runs.get("spark", {}):
                same["spark"] = self._same_as_spark(case, data, feed, runs)
            if "answer" in runs.get("duckdb", {}):
                same["duckdb"] = self._same_as_duckdb(case, query, runs["duckdb"]["answer"])
        return {"rows": data.rows_of(case["inputs"]), "runs": runs, "same_rows": same}
