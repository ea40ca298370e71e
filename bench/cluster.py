#!/usr/bin/env python3
"""Compare the Yahoo workload on four workers with one process: CPU time per row, and the bytes repartitioned.

It also measures the fixed cost of a batch, for the sizing model of docs/cluster.md. Run it with scripts/python.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import yaml

import engines
from data import Dataset
from kafka import BROKER_JAVA, PARTITIONS, Topics
from test_services.kafka import Kafka
from usage import Spec, cpu_seconds

WORKERS = 4
MOST_CPU_RATIO = 1.5
MOST_BYTES_SHARE = 0.05
SMALL_BATCHES = 100


class Runs:
    def __init__(self, weir: str, broker: Kafka, scratch: Path) -> None:
        self.weir = weir
        self.broker = broker
        self.scratch = scratch
        self.count = 0

    def run(self, query: Spec, workers: int = 0, tasks: int = PARTITIONS) -> Spec:
        """With no workers, it is one process. The CPU time is that of the processes from start to end."""
        self.count += 1
        folder = self.scratch / str(self.count)
        folder.mkdir()
        cluster = {"cluster": {"group": f"bench-{self.count}", "tasks": tasks}} if workers else {}
        (folder / "query.yaml").write_text(yaml.safe_dump(query | cluster))
        command = [self.weir, "run", "query.yaml", "--threads", "1" if workers > 1 else "2"]
        broker_before = cpu_seconds(self.broker.processes[0].pid)
        processes = [subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE) for _ in range(max(workers, 1))]
        shares = []
        for process in processes:
            _, status, usage = os.wait4(process.pid, 0)
            if status != 0:
                sys.exit(process.communicate()[1].decode())
            shares.append(usage.ru_utime + usage.ru_stime)
        commits = sorted(entry.stat().st_mtime for entry in folder.glob("checkpoint/commits/[0-9]*"))
        return {
            "cpu": sum(shares),
            "shares": shares,
            "broker_cpu": cpu_seconds(self.broker.processes[0].pid) - broker_before,
            "batch_seconds": (commits[-1] - commits[0]) / max(len(commits) - 1, 1),
            "rows": Counter(line for file in folder.glob("out/part-*") for line in file.read_text().splitlines()),
            "repartitioned": self.logged_bytes(f"weir.bench-{self.count}.*.keyed-*"),
            "control": self.logged_bytes(f"weir.bench-{self.count}.*.control-*"),
        }

    def logged_bytes(self, partitions: str) -> int:
        """As the broker has stored them. Trimming frees only whole segments, and later."""
        return sum(file.stat().st_size for file in self.broker.folder.glob(f"data/{partitions}/*.log"))


def median_run(runs: list[Spec]) -> Spec:
    return next(run for run in runs if run["cpu"] == statistics.median_low(each["cpu"] for each in runs))


def compare(runs: Runs, query: Spec, rows: int, repeat: int) -> Spec:
    pairs = [(runs.run(query), runs.run(query, WORKERS)) for _ in range(repeat)]
    alone, spread = (median_run(list(side)) for side in zip(*pairs, strict=True))
    input_bytes = runs.logged_bytes(query["sources"]["ads"]["options"]["subscribe"] + "-*")
    return {
        "rows": rows,
        "same_rows": bool(alone["rows"]) and all(ours["rows"] == theirs["rows"] for ours, theirs in pairs),
        "cpu_ns_per_row_alone": round(alone["cpu"] / rows * 1e9),
        "cpu_ns_per_row_spread": round(spread["cpu"] / rows * 1e9),
        "cpu_ratio": round(spread["cpu"] / alone["cpu"], 3),
        "cpu_seconds_of_each_worker": [round(share, 2) for share in spread["shares"]],
        "input_bytes": input_bytes,
        "repartitioned_bytes": spread["repartitioned"],
        "repartitioned_share": round(spread["repartitioned"] / input_bytes, 5),
    }


def fixed_costs(runs: Runs, query: Spec, tasks: int) -> Spec:
    """Of a batch with few rows, on one worker. A run of a single batch is taken off."""
    many, one = (runs.run(query | {"trigger": trigger}, 1, tasks) for trigger in ("available_now", "once"))
    return {
        "tasks": tasks,
        "cpu_ms": round((many["cpu"] - one["cpu"]) / SMALL_BATCHES * 1e3, 2),
        "broker_cpu_ms": round((many["broker_cpu"] - one["broker_cpu"]) / SMALL_BATCHES * 1e3, 2),
        "elapsed_ms": round(many["batch_seconds"] * 1e3, 1),
        "control_bytes": (many["control"] - one["control"]) // SMALL_BATCHES,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", type=Path, default=Path(__file__).resolve().parents[1] / "build/weir")
    parser.add_argument("--rows", type=int, default=4_000_000)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir()) / "weir-bench")
    args = parser.parse_args()
    began = time.monotonic()
    case = engines.load_cases("workloads")["ysb"]
    # Time for all workers to join before the first is given every task.
    broker = Kafka(java=BROKER_JAVA, config={"group.initial.rebalance.delay.ms": 500})
    with broker, tempfile.TemporaryDirectory(prefix="weir-cluster-") as scratch:
        topics, runs = Topics(broker), Runs(str(args.weir.resolve()), broker, Path(scratch))
        result = compare(runs, topics.query("weir", case, Dataset(args.data, args.rows, 1)), args.rows, args.repeat)
        few = Dataset(args.data, 100 * SMALL_BATCHES, 1)
        small = topics.query("weir", case, few)
        small["sources"]["ads"]["options"]["maxOffsetsPerTrigger"] = few.rows // SMALL_BATCHES
        result["each_small_batch"] = [fixed_costs(runs, small, tasks) for tasks in (4, 16)]
    print(json.dumps(result | {"seconds": round(time.monotonic() - began)}, indent=2))
    met = result["cpu_ratio"] <= MOST_CPU_RATIO and result["repartitioned_share"] < MOST_BYTES_SHARE
    sys.exit(0 if met and result["same_rows"] else 1)


if __name__ == "__main__":
    main()
