"""The sections on state: more of it than memory, small batches beside it, and recovering it."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import engines
from checks import digest_lines
from data import add_small_files, cached
from inputs import INPUTS
from suite import Files, Items, Suite, attempt, with_batches
from usage import Spec

BUDGET_MIB = 128
KEYS = 10_000_000
OLD_AGE = 100_000
TIMED_BATCHES = {"weir": 100, "spark": 20}

_PROVIDER = "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider"
_ROCKSDB = "spark.sql.streaming.stateStore.rocksdb"
ON_ROCKSDB = {
    "spark.sql.streaming.stateStore.providerClass": _PROVIDER,
    f"{_ROCKSDB}.trackTotalNumberOfRows": False,
    f"{_ROCKSDB}.changelogCheckpointing.enabled": True,
}
# A snapshot with every batch leaves Spark no changelog to replay, which is its quickest recovery.
WITH_SNAPSHOTS = ON_ROCKSDB | {f"{_ROCKSDB}.changelogCheckpointing.enabled": False}


def _spill(suite: Suite, case: Spec, rows: int) -> Spec:
    data, budget = suite.dataset(rows), suite.scaled(BUDGET_MIB << 20)
    limited = case | {"options": ["--state-memory", str(budget)], "spark_config": ON_ROCKSDB}
    result = suite.compare(limited, data, weir_runs=1)
    if not suite.preparing:
        ample = case | {"options": ["--state-memory", str(100 * budget)]}
        result["runs"]["in memory"] = attempt(partial(suite.run_weir, ample, Files().query("weir", case, data)))
    return result | {"budget_mb": budget / 1e6}


def spill(suite: Suite, rows: int) -> Items:
    for name, case in engines.load_cases("spill").items():
        yield name, partial(_spill, suite, case, rows)


def _deduplication(work: Path) -> Spec:
    files = {"format": "json", "path": str(work / "in"), "schema": INPUTS["ids"].schema}
    return {
        "sources": {"ids": files | {"options": {"maxFilesPerTrigger": 1}, "drop_duplicates": {"columns": ["id"]}}},
        "sql": "SELECT id FROM ids",
        "trigger": "available_now",
        "checkpoint": "checkpoint",
        "sink": {"format": "json", "path": "out"},
    }


def _resume(suite: Suite, engine: str, work: Path, small_files: int, spark_config: Spec | None = None) -> Spec:
    """Adds that many files, and runs the query from its checkpoint, if it has one: a batch for each new file."""
    add_small_files(work / "in", small_files)
    if engine == "weir":
        return with_batches(engines.run_weir(suite.weir, _deduplication(work), work), work)
    query = _deduplication(work) | {"config": spark_config or {}}
    return with_batches(suite.peers["spark"].call("run", query=query, work=work), work)


def _in_each_engine(suite: Suite, run: Callable[[str, Path], Spec]) -> dict[str, Spec]:
    runs = {}
    for engine in [] if suite.preparing else ["weir", *suite.peers.keys() & {"spark"}]:
        with suite.workspace() as work:
            runs[engine] = attempt(partial(run, engine, work))
    return runs


def _fresh(suite: Suite) -> Spec:
    def run(engine: str, work: Path) -> Spec:
        _resume(suite, engine, work, TIMED_BATCHES["spark"])  # A warm-up, whose rows are compared.
        digest = digest_lines(work / "out")
        return _resume(suite, engine, work, TIMED_BATCHES[engine]) | {"digest": digest}

    runs = _in_each_engine(suite, run)
    digests = [usage["digest"] for usage in runs.values() if "digest" in usage]
    return {"runs": runs, "same_rows": {"spark": digests[0] == digests[1]} if len(digests) == 2 else {}}


def _many_keys(suite: Suite) -> Spec:
    """The first batch after the keys are loaded is the recovery."""
    keys = suite.dataset(KEYS, files=4)
    folder = cached(keys.folder("ids"))

    def run(engine: str, work: Path) -> Spec:
        shutil.copytree(folder, work / "in", copy_function=os.link)
        _resume(suite, engine, work, 0, WITH_SNAPSHOTS)
        usage = _resume(suite, engine, work, TIMED_BATCHES[engine], ON_ROCKSDB)
        if engine == "weir":
            return usage
        suite.peers["spark"].stop()
        killed = time.time()
        anew = _resume(suite, engine, work, 1, ON_ROCKSDB)
        return usage | {"first_batch_in_new_jvm_ms": round(1000 * (anew["began"] - killed) + anew["batch_ms"][0])}

    return {"keys": keys.rows, "runs": _in_each_engine(suite, run)}


def _age(suite: Suite, work: Path, batches: int) -> None:
    """Runs them all, which takes minutes even in memory, where syncs are free. So the result is kept."""
    shutil.rmtree(work, ignore_errors=True)
    add_small_files(work / "in", batches)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
        engines.run_weir(suite.weir, _deduplication(work), Path(memory))
        for name in ("out", "checkpoint", "query.yaml"):
            shutil.move(Path(memory, name), work)


def _old(suite: Suite) -> Spec:
    batches = suite.scaled(OLD_AGE)
    work = suite.root / f"aged-{batches}"
    if not (work / "query.yaml").exists():
        _age(suite, work, batches)
    if suite.preparing:
        return {}
    return {"batches": batches, "runs": {"weir": attempt(partial(_resume, suite, "weir", work, TIMED_BATCHES["weir"]))}}


def batches(suite: Suite) -> Items:
    for name, measure in {"fresh": _fresh, "old": _old, "keys": _many_keys}.items():
        yield name, partial(measure, suite)
