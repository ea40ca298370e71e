#!/usr/bin/env python3
"""Measure what many idle queries cost `weir serve`, and how a small query and the API fare beside a saturating one.

Prints a JSON line for each measurement, and exits 1 if one misses its target.
"""

from __future__ import annotations

import argparse
import contextlib
import http.client
import json
import re
import secrets
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from usage import cpu_seconds, status_field

TIMEOUT_SECONDS = 120
MOST_MEGABYTES = 1000
MOST_IDLE_PERCENT = 5
MOST_MILLISECONDS = 100

ROWS_PER_IDLE_QUERY = 1000
SMALL = {
    "sources": {"ticks": {"format": "rate-micro-batch", "options": {"rowsPerBatch": 1000}}},
    "sql": "SELECT value % 10 AS k, count(*) AS n FROM ticks GROUP BY 1",
    "output_mode": "update",
    "trigger": {"processing_time": "100 milliseconds"},
    "sink": {"format": "memory"},
}
# Batch after batch of hashing, into state of a million keys that every batch rewrites.
HEAVY = {
    "sources": {"ticks": {"format": "rate-micro-batch", "options": {"rowsPerBatch": 10_000_000}}},
    "sql": "SELECT value % 1000000 AS k, max(crc32(sha2(string(value), 256))) AS top FROM ticks GROUP BY 1",
    "output_mode": "update",
    "sink": {"format": "noop"},
}


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("the daemon did not get there in time")
        time.sleep(0.1)


class Daemon:
    def __init__(self, pid: int, port: int, token: str) -> None:
        self.pid = pid
        self.port = port
        self.token = token

    def call(self, method: str, path: str, body: object = None) -> Any:
        """On a new connection, whose cost is then part of every reply's time."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, TIMEOUT_SECONDS)) as connection:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            reply = connection.getresponse()
            text = reply.read().decode()
        if reply.status >= 300:
            raise SystemExit(text)
        return json.loads(text)

    def submit(self, name: str, query: dict[str, Any]) -> None:
        self.call("POST", "/v1/queries", query | {"name": name})


@contextlib.contextmanager
def serving(weir: str, settings: dict[str, Any] | None = None) -> Iterator[tuple[Daemon, Path]]:
    with tempfile.TemporaryDirectory(prefix="weir-daemon-") as scratch:
        folder, token = Path(scratch), secrets.token_hex()
        tokens = [{"token": token, "role": "admin"}]
        config, log = folder / "daemon.yaml", folder / "log"
        defaults = {"listen": "127.0.0.1:0", "auth": {"tokens": tokens}, "allow": {"roots": ["."]}}
        config.write_text(json.dumps(defaults | (settings or {})))
        with log.open("w") as errors, subprocess.Popen([weir, "serve", config], stderr=errors) as process:
            try:
                wait_until(lambda: "listening on" in log.read_text() or process.poll() is not None)
                address = re.search(r"listening on \S+:(\d+)", log.read_text())
                if not address:
                    raise SystemExit(log.read_text())
                yield Daemon(process.pid, int(address[1]), token), folder
            finally:
                process.kill()


def windowed_count(folder: Path, name: str) -> dict[str, Any]:
    """A stateful query with no trigger, which goes on watching a folder of its own."""
    (folder / "in" / name).mkdir(parents=True)
    rows = ({"k": f"key-{n % 100}", "ts": f"2024-06-01T10:{n % 60:02}:00Z"} for n in range(ROWS_PER_IDLE_QUERY))
    (folder / "in" / name / "0.json").write_text("".join(json.dumps(row) + "\n" for row in rows))
    source = {"format": "json", "path": f"in/{name}", "schema": "k STRING, ts TIMESTAMP"}
    return {
        "sources": {"events": source | {"watermark": {"column": "ts", "delay": "10 minutes"}}},
        "sql": "SELECT window.start, k, count(*) AS n FROM events GROUP BY window(ts, '10 minutes'), k",
        "sink": {"format": "json", "path": f"out/{name}"},
    }


def measure_idle(weir: str, queries: int, seconds: float) -> dict[str, Any]:
    with serving(weir) as (daemon, folder):

        def all_have_written() -> bool:
            statuses = daemon.call("GET", "/v1/queries")["queries"]
            return all(status["state"] == "running" and status["output_rows"] > 0 for status in statuses)

        for number in range(queries):
            daemon.submit(f"q{number}", windowed_count(folder, f"q{number}"))
        wait_until(all_have_written)
        time.sleep(3)
        before = cpu_seconds(daemon.pid)
        time.sleep(seconds)
        percent = 100 * (cpu_seconds(daemon.pid) - before) / seconds
        peak, resident = (status_field(daemon.pid, name) * 1024 / 1e6 for name in ("VmHWM", "VmRSS"))
        return {
            "measure": "idle",
            "queries": queries,
            "peak_mb": round(peak),
            "resident_mb": round(resident),
            "threads": status_field(daemon.pid, "Threads"),
            "percent_of_a_core": round(percent, 1),
            "met": all_have_written() and peak < MOST_MEGABYTES and percent < MOST_IDLE_PERCENT,
        }


def spread(milliseconds: list[float]) -> dict[str, float]:
    ordered = sorted(milliseconds)
    at = {name: ordered[int(share * len(ordered))] for name, share in (("p50", 0.5), ("p99", 0.99))}
    return {"count": len(ordered)} | {name: round(value, 1) for name, value in (at | {"max": ordered[-1]}).items()}


def watch_small(daemon: Daemon, measure: str, seconds: float) -> dict[str, Any]:
    """Asks for the small query's status and last batch in turn, often enough to see every batch."""
    first_batch = daemon.call("GET", "/v1/queries/small/progress")["batchId"] + 1
    batches: dict[int, float] = {}
    replies = []
    start, cpu_before = time.perf_counter(), cpu_seconds(daemon.pid)
    while time.perf_counter() - start < seconds or not batches:
        for path in ("/v1/queries", "/v1/queries/small/progress"):
            time.sleep(0.01)
            asked = time.perf_counter()
            reply = daemon.call("GET", path)
            replies.append(1000 * (time.perf_counter() - asked))
        if reply["batchId"] >= first_batch:
            batches[reply["batchId"]] = reply["batchDuration"]
    cores = (cpu_seconds(daemon.pid) - cpu_before) / (time.perf_counter() - start)
    for batch in daemon.call("GET", "/v1/queries/small/progress/recent"):
        if batch["batchId"] >= first_batch:
            batches[batch["batchId"]] = batch["batchDuration"]
    return {
        "measure": measure,
        "cores_used": round(cores, 2),
        "batch_ms": spread(list(batches.values())),
        "reply_ms": spread(replies),
        "met": max(*batches.values(), *replies) <= MOST_MILLISECONDS,
    }


def measure_fairness(weir: str, seconds: float) -> Iterator[dict[str, Any]]:
    with serving(weir) as (daemon, _):
        daemon.submit("small", SMALL)
        wait_until(lambda: daemon.call("GET", "/v1/queries/small")["batches"] > 0)
        yield watch_small(daemon, "alone", seconds / 4)
        daemon.submit("heavy", HEAVY)
        result = watch_small(daemon, "beside_heavy", seconds)
        heavy = daemon.call("GET", "/v1/queries/heavy")
        yield result | {"heavy_batches": heavy["batches"], "met": result["met"] and heavy["state"] == "running"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", required=True, help="the binary")
    parser.add_argument("--only", choices=["idle", "fairness"])
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=10, help="of each measurement")
    args = parser.parse_args()
    results = []
    if args.only != "fairness":
        results.append(measure_idle(args.weir, args.queries, args.seconds))
    if args.only != "idle":
        results.extend(measure_fairness(args.weir, args.seconds))
    for result in results:
        print(json.dumps(result))
    return 0 if all(result["met"] for result in results) else 1


if __name__ == "__main__":
    raise SystemExit(main())
