"""Puts a case of the YAML files into each engine's words, and runs weir."""

from __future__ import annotations

import json
import re
import subprocess
import time
from pathlib import Path

import yaml

import daemon
from data import Dataset, duckdb_columns
from data import cached as cached
from inputs import INPUTS
from usage import THREADS as THREADS
from usage import Spec as Spec
from usage import measure, megabytes
from usage import timed as timed

BATCH_COLUMN = "batch"
DUCKDB_DATE_FORMAT = """CREATE MACRO date_format(t, pattern) AS
    strftime(t, pattern.replace('yyyy-MM-dd', '%Y-%m-%d').replace('HH', '%H').replace('mm', '%M'))"""


class EngineError(Exception):
    """One engine could not run one case."""


def load_cases(name: str) -> dict[str, Spec]:
    cases = yaml.safe_load((Path(__file__).parent / f"{name}.yaml").read_text())
    return {title: case for title, case in cases.items() if not title.startswith("x-")}


def updates(case: Spec) -> bool:
    return bool(case["query"].get("output_mode") == "update")


def discards(case: Spec) -> bool:
    return bool(case.get("discard", updates(case)))


def has_event_time(name: str) -> bool:
    return "ts" in duckdb_columns(INPUTS[name].schema)


def query_file(case: Spec, data: Dataset) -> Spec:
    """For weir and for Spark."""

    def table(name: str) -> Spec:
        return {"format": INPUTS[name].format, "path": str(data.folder(name)), "schema": INPUTS[name].schema}

    def source(name: str) -> Spec:
        timely = has_event_time(name) and case.get("watermark", True)
        watermark = {"watermark": {"column": "ts", "delay": "4 seconds"}} if timely else {}
        return table(name) | {"options": {"maxFilesPerTrigger": case.get("files_a_batch", 2)}} | watermark

    files = {"format": "json", "path": "out"} | {key: case[key] for key in ["partition_by"] if key in case}
    return dict(case["query"]) | {
        "name": "bench",
        "sources": {name: source(name) for name in case["inputs"]},
        "tables": {name: table(name) for name in case.get("tables", [])},
        "views": {name: {"sql": sql} for name, sql in case.get("views", {}).items()} | case["query"].get("views", {}),
        "trigger": "available_now",
        "checkpoint": "checkpoint",
        "sink": {"format": "noop"} if discards(case) else files,
    }


def recording(query: Spec) -> Spec:
    """The same query, but that it writes its rows, and with each update the number of its batch."""
    numbered = {"for_each_batch": f"SELECT *, batch_id() AS {BATCH_COLUMN} FROM batch"}
    return query | {"sink": {"format": "json", "path": "out"}} | (numbered if updates({"query": query}) else {})


def run_weir(binary: str, query: Spec, work: Path, *options: str, threads: int = THREADS) -> Spec:
    """Under GNU time, since a child of this process would report our peak memory as its own."""
    (work / "query.yaml").write_text(yaml.safe_dump(query, sort_keys=False))
    command = ["time", "--format", "%U %S %M", binary, "run", str(work / "query.yaml"), "--threads", str(threads)]
    began, start = time.time(), time.perf_counter()
    done = subprocess.run([*command, *options], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise EngineError(done.stderr.strip())
    user, system, peak = done.stderr.splitlines()[-1].split()
    cpu_seconds = round(float(user) + float(system), 2)
    return {"began": began, "seconds": seconds, "cpu_seconds": cpu_seconds, "peak_mb": megabytes(int(peak))}


def run_daemon(binary: str, query: Spec, work: Path) -> Spec:
    """From the request that submits the query until the daemon says that it has finished."""

    def run() -> None:
        server.call("POST", f"/v1/queries?folder={work}", query)
        while (status := server.call("GET", "/v1/queries")["queries"][0])["state"] in ("starting", "running"):
            time.sleep(0.01)
        if status["state"] != "finished":
            raise EngineError(json.dumps(status))

    with daemon.serving(binary, {"allow": {"roots": [str(work.parent)]}, "threads": THREADS}) as (server, _):
        return measure([server.pid], run)


def flink_files(name: str, data: Dataset) -> dict[str, str]:
    """One file a thread: Flink reads a folder's files in any order, which would make most rows late."""
    return {"connector": "filesystem", "path": str(cached(data.merged(name, THREADS)))}


def _with(options: dict[str, str]) -> str:
    return "WITH (" + ", ".join(f"'{key}' = '{value}'" for key, value in options.items()) + ")"


def _flink_table(name: str, connector: dict[str, str]) -> str:
    columns = re.sub(r"(\w+) (?=[A-Z])", r"`\1` ", INPUTS[name].schema)
    columns = columns.replace("STRUCT", "ROW").replace("TIMESTAMP", "TIMESTAMP_LTZ(3)")
    if has_event_time(name):
        columns += ", arrival AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '4' SECOND"
    json_layout = {"format": "json", "json.timestamp-format.standard": "ISO-8601"}
    layout = json_layout if INPUTS[name].format == "json" else {"format": "raw"}
    return f"CREATE TABLE {name} ({columns}) {_with(connector | layout)}"


def _views(case: Spec) -> list[str]:
    return [f"CREATE VIEW {name} AS {sql}" for name, sql in case.get("views", {}).items()]


def flink_job(case: Spec, connectors: dict[str, dict[str, str]], work: Path) -> Spec:
    files = {"connector": "filesystem", "path": str(work / "out"), "format": "json"}
    partitions = f"PARTITIONED BY ({', '.join(case['partition_by'])})" if "partition_by" in case else ""
    sink = _with({"connector": "blackhole"} if discards(case) else files)
    mini_batches = {"table.exec.mini-batch.enabled": str(case.get("flink_updates", updates(case))).lower()}
    return {
        "setup": [_flink_table(name, connector) for name, connector in connectors.items()] + _views(case),
        "sql": f"CREATE TABLE sink {partitions} {sink} AS {case['flink']}",
        "settings": mini_batches | {"execution.checkpointing.dir": (work / "checkpoint").as_uri()},
    }


def _duckdb_view(name: str, data: Dataset) -> str:
    files, layout = f"'{cached(data.folder(name))}/*'", INPUTS[name].format
    reader = f"read_{'ndjson' if layout == 'json' else 'csv'}"
    typed = f"{reader}({files}, columns = {duckdb_columns(INPUTS[name].schema)}, auto_detect = false)"
    return f"CREATE VIEW {name} AS FROM {f'read_parquet({files})' if layout == 'parquet' else typed}"


def duckdb_job(case: Spec, data: Dataset, work: Path) -> Spec:
    partitions = f", PARTITION_BY ({', '.join(case['partition_by'])})" if "partition_by" in case else ""
    table = f"CREATE TABLE IF NOT EXISTS result AS {case['duckdb']}"
    inputs = [_duckdb_view(name, data) for name in case["inputs"] + case.get("tables", [])]
    return {
        "setup": [DUCKDB_DATE_FORMAT, *inputs, *_views(case)],
        "sql": table if discards(case) else f"COPY ({case['duckdb']}) TO '{work / 'out'}' (FORMAT json{partitions})",
        "answer": table if is_checked_by_duckdb(case) else None,
        "compare": case.get("compare"),
    }


def is_checked_by_duckdb(case: Spec) -> bool:
    """Its one answer is a stream's if that is drained, or if each key's last update is taken."""
    return "key" in case or "--drain" in case.get("options", [])
