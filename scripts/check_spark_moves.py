#!/usr/bin/env python3
"""Checks `weir export spark` and `weir checkpoint import-spark` on real Spark, in one session. Needs pyspark 4.1.

It plays a seeded sample of each conformance suite as exported programs. Then it lets exported jobs on files and on
Kafka run for a while, and has weir take over their checkpoints.
"""

import argparse
import contextlib
import io
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import yaml
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

from test_services.base import maven_install
from test_services.kafka import Kafka, Record

CONFORMANCE = Path(__file__).resolve().parents[1] / "tests" / "conformance"
sys.path.insert(0, str(CONFORMANCE))

import spark_query  # noqa: E402
from case import Batches, Case, QueryError, Spec, load_answers, load_cases, suites  # noqa: E402
from run import arrange, call, parse, run_query, same  # noqa: E402

CONNECTOR = "org.apache.spark:spark-sql-kafka-0-10_2.13:4.1.1"
CONSOLE = {"format": "console", "options": {"style": "jsonl"}}


class Checker:
    def __init__(self, weir: str) -> None:
        self.weir = weir
        jars = ",".join(map(str, maven_install("spark-kafka", CONNECTOR).glob("*.jar")))
        os.environ["PYSPARK_SUBMIT_ARGS"] = f"--jars {jars} pyspark-shell"
        self.spark = spark_query.start_session(threads=1, memory="1g")

    def on_spark(self, query: Path) -> Batches:
        program: dict[str, Any] = {}
        exec(call(self.weir, "export", "spark", str(query)), program)
        session = self.spark.newSession()
        for key, value in program["CONFIG"].items():
            session.conf.set(key, value)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                program["run"](session)
            except (PySparkException, Py4JJavaError) as error:
                raise QueryError(str(error)) from error
        lines = [line for line in printed.getvalue().split("\n") if line]
        return [list(rows) for _, rows in itertools.groupby(lines, lambda line: json.loads(line)["batch"])]

    def fault_of(self, case: Case, answer: Spec) -> str | None:
        try:
            (batches,) = case.play(self.on_spark, "one-run")
        except QueryError as error:
            return None if "error" in answer else str(error)[:400]
        if "error" in answer:
            return f"succeeded, but should fail with [{answer['error']}]"
        ordered = case.spec.get("ordered", False)
        got = [arrange([parse(line)["row"] for line in batch], ordered) for batch in batches]
        wanted = [arrange([parse(row) for row in batch], ordered) for batch in answer["one-run"][0]]
        return None if same(got, wanted, Decimal(str(case.spec.get("tolerance", "1e-9")))) else f"{got} is not {wanted}"

    def check_cases(self, seed: int, count: int) -> int:
        played = failed = 0
        for suite in suites([CONFORMANCE / "cases"]):
            cases, answers = load_cases(suite), load_answers(suite)
            random.Random(f"{seed} {suite.stem}").shuffle(cases)
            costs = itertools.accumulate((4 if "steps" in case.spec else 1 for case in cases), initial=0)
            for case in (case for case, spent in zip(cases, costs, strict=False) if spent < count):
                played += 1
                if fault := self.fault_of(case, answers[case.name]):
                    failed += 1
                    print(f"FAIL {case.name}: {fault}", flush=True)
        print(f"{played - failed} of {played} cases give their recorded answers", flush=True)
        return failed

    def hand_over(self, query: Path, add_rest: Callable[[], object]) -> list[Any]:
        """The rows that Spark prints, and then those that weir does."""
        batches = self.on_spark(query)
        add_rest()
        print(call(self.weir, "checkpoint", "import-spark", str(query.with_name("checkpoint-spark")), str(query)))
        return [json.loads(line)["row"] for batch in batches + run_query(self.weir, query) for line in batch]

    def check_files(self, folder: Path) -> None:
        def add(values: range) -> None:
            (folder / "in put").mkdir(exist_ok=True)
            for value in values:
                (folder / "in put" / f"{value} %é.json").write_text(json.dumps({"v": value}) + "\n")

        events = {"format": "json", "path": "in put", "schema": "v INT", "options": {"maxFilesPerTrigger": 1}}
        query = write_query(
            folder,
            sources={"events": events},
            params={"factor": "${FACTOR:-10}", "text": "'${NOTHING:-}$${env:HOME}\"\\"},
            functions={
                "more": {"args": "x INT", "sql": "scaled(x) + 1"},
                "scaled": {"args": "x INT", "sql": "x * :factor"},
            },
            sql="SELECT more(v) AS v FROM events",
            for_each_batch="SELECT v, :text AS text, :factor AS factor FROM batch WHERE batch_id() >= 0",
        )
        add(range(11))
        rows = self.hand_over(query, lambda: add(range(11, 13)))
        assert (folder / "checkpoint-spark/sources/0/9.compact").exists()
        assert sorted(row["v"] for row in rows) == [10 * v + 1 for v in range(13)], rows
        assert {row["text"] for row in rows} == {"'${env:HOME}\"\\"}, rows

    def check_file_sink(self, folder: Path) -> None:
        (folder / "in").mkdir()
        (folder / "in/0.csv").write_text("k,v\na,1\na,1\n")
        events = {"format": "csv", "path": "in", "options": {"header": True}, "drop_duplicates": {}}
        sink = {"format": "parquet", "path": "out", "partition_by": ["k"]}
        query = write_query(folder, sources={"events": events}, sql="TABLE events", sink=sink)
        self.on_spark(query)
        assert call(self.weir, "sql", "--format=csv", f"FROM parquet.`{folder}/out` SELECT k, v").split() == [
            "k,v",
            "a,1",
        ]
        importing = [self.weir, "checkpoint", "import-spark", str(folder / "checkpoint-spark"), str(query)]
        assert "stateful" in subprocess.run(importing, capture_output=True, text=True).stderr
        (folder / "checkpoint-spark").rename(folder / "lost")
        with contextlib.suppress(SystemExit):
            self.on_spark(query)
            raise AssertionError("the program went on without its checkpoint")

    def check_kafka(self, folder: Path) -> None:
        with Kafka() as broker:

            def add(values: range) -> None:
                broker.produce(
                    "in", [Record(json.dumps([{"v": v}] if v % 3 else {"v": v}), "k", v % 2) for v in values]
                )

            broker.create_topic("in", 2)
            broker.create_topic("out")
            servers = {"kafka.bootstrap.servers": broker.servers}
            options = servers | {"subscribe": "in", "startingOffsets": "earliest"}
            events = {"format": "kafka", "options": options, "key": {"format": "text"}}
            sink = {"format": "kafka", "options": servers | {"topic": "out"}, "key": ["v"], "value": {"format": "json"}}
            query = write_query(
                folder,
                sources={"events": events | {"value": {"format": "json", "schema": "v INT"}}},
                sql="SELECT v, key.value AS k, offset AS place FROM events",
                sink=sink,
            )
            add(range(5))
            broker.produce("in", [None, ""])
            self.hand_over(query, lambda: add(range(5, 9)))
            rows = sorted((int(record.key or ""), json.loads(record.value or "")) for record in broker.consume("out"))
            assert [(key, row["v"], row["k"], len(row)) for key, row in rows] == [(v, v, "k", 3) for v in range(9)], (
                rows
            )


def write_query(folder: Path, **keys: object) -> Path:
    query = {"trigger": "available_now", "checkpoint": "checkpoint", "sink": CONSOLE} | keys
    (folder / "query.yaml").write_text(yaml.safe_dump(query, sort_keys=False))
    return folder / "query.yaml"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weir", help="the binary")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=4, help="cases from each suite; a stream counts as four")
    arguments = parser.parse_args()
    checker = Checker(arguments.weir)
    failed = checker.check_cases(arguments.seed, arguments.count)
    for check in checker.check_files, checker.check_file_sink, checker.check_kafka:
        with tempfile.TemporaryDirectory(prefix="weir-spark-") as scratch:
            try:
                check(Path(scratch))
                print(f"{check.__name__} passed", flush=True)
            except (AssertionError, QueryError) as error:
                failed += 1
                print(f"FAIL {check.__name__}: {str(error)[:1500]}", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
