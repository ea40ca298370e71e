"""The section on a real Kafka broker: throughput and latency, beside Spark, Flink and bare librdkafka."""

from __future__ import annotations

import contextlib
import json
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import yaml

import engines
from data import Dataset
from inputs import INPUTS
from suite import Files, Items, Suite
from test_services.base import cached, run
from test_services.kafka import Kafka
from usage import THREADS, Spec, timed

PARTITIONS = 4
RATE = 10_000
LATENCY_SECONDS = 4  # Of each relay, after as many of warm-up.
BROKER_JAVA = ["java", "-Xms1g", "-Xmx1g", "-XX:+UseG1GC", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]


def compile_loops() -> Path:
    """With weir's allocator, which makes them faster."""
    source = Path(__file__).resolve().with_name("kafka_loops.cpp")
    command = ["g++", "-std=c++20", "-O2", str(source), "-Wl,--no-as-needed", "-lmimalloc", "-lrdkafka", "-o", "loops"]
    return cached("kafka-loops", [source.read_text()], lambda folder: run(*command, cwd=folder)) / "loops"


def with_from_json(query: Spec) -> Spec:
    """Decodes each source's `value` in SQL, which is Spark's only way."""
    sources, views = {}, {}
    for name, source in query["sources"].items():
        sources[f"raw_{name}"] = {key: source[key] for key in ("format", "options")}
        row = f"from_json(CAST(value AS STRING), '{source['value']['schema']}')"
        sql = f"SELECT row.* FROM (SELECT {row} AS row FROM raw_{name})"
        views[name] = {"sql": sql, "watermark": source["watermark"]}
    return query | {"sources": sources, "views": views | query["views"]}


class Topics(Files):
    """Each stream is in a topic, which is filled when it is first asked for."""

    def __init__(self, broker: Kafka) -> None:
        self.broker = broker
        self.loops = compile_loops()
        self.filled: set[str] = set()

    def loop(self, name: str, *arguments: object) -> list[str]:
        return [str(self.loops), name, self.broker.servers, *map(str, arguments)]

    def topic(self, name: str, data: Dataset) -> str:
        topic = f"{name}-{data.rows}"
        if topic not in self.filled:
            self.filled.add(topic)
            self.broker.create_topic(topic, PARTITIONS)
            with subprocess.Popen(["cat", *sorted(data.folder(name).iterdir())], stdout=subprocess.PIPE) as lines:
                subprocess.run(self.loop("load", topic, PARTITIONS), stdin=lines.stdout, check=True)
        return topic

    def reading(self, topic: str) -> Spec:
        return {"kafka.bootstrap.servers": self.broker.servers, "subscribe": topic, "startingOffsets": "earliest"}

    def query(self, engine: str, case: Spec, data: Dataset) -> Spec:
        query = engines.query_file(case, data)
        for name, files in query["sources"].items():
            limit = {"maxOffsetsPerTrigger": data.rows * 2 // data.files}
            query["sources"][name] = {
                "format": "kafka",
                "options": self.reading(self.topic(name, data)) | limit,
                "value": {"format": "json", "schema": INPUTS[name].schema},
                "watermark": files["watermark"],
            }
        return with_from_json(query) if engine == "spark" or case.get("from_json") else query

    def flink_connector(self, name: str, data: Dataset) -> dict[str, str]:
        return {
            "connector": "kafka",
            "topic": self.topic(name, data),
            "properties.bootstrap.servers": self.broker.servers,
            "scan.startup.mode": "earliest-offset",
            "scan.bounded.mode": "latest-offset",
        }


def _throughput(suite: Suite, topics: Topics, case: Spec, data: Dataset) -> Spec:
    """The bare consumer goes first, and warms the broker up."""
    consume = topics.loop("consume", topics.topic(case["inputs"][0], data), PARTITIONS, data.rows)
    bare = suite.median(lambda: {"seconds": timed(partial(run, *consume))}, runs=3)
    result = suite.compare(case, data, feed=topics)
    result["runs"]["bare"] = bare
    if case.get("from_json"):
        ordinary = topics.query("weir", case | {"from_json": False}, data)
        ours = [suite.run_weir(case, query, digest=True) for query in (ordinary, with_from_json(ordinary))]
        result["same_rows"]["ysb"] = ours[0]["digest"] == ours[1]["digest"]
    return result


@contextlib.contextmanager
def _relaying(suite: Suite, topics: Topics, relay: str, source: str, target: str, work: Path) -> Iterator[None]:
    writing = {"kafka.bootstrap.servers": topics.broker.servers, "topic": target}
    if relay == "spark":
        suite.peers["spark"].call("start_relay", source=topics.reading(source), sink=writing, work=work)
        yield
        suite.peers["spark"].call("stop_relay")
        return
    query = {
        "sources": {"events": {"format": "kafka", "options": topics.reading(source)}},
        "sql": "SELECT value FROM events",
        "checkpoint": "checkpoint",
        "sink": {"format": "kafka", "options": writing},
    } | ({"trigger": {"continuous": "1 second"}} if relay == "continuous" else {})
    (work / "query.yaml").write_text(yaml.safe_dump(query))
    ours = [suite.weir, "run", str(work / "query.yaml"), "--threads", str(THREADS)]
    command = topics.loop("relay", source, target) if relay == "bare" else ours
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def _latency(suite: Suite, topics: Topics) -> Spec:
    def probe(relay: str, turn: str = "") -> Spec:
        source, target = f"{relay}{turn}-in", f"{relay}{turn}-out"
        topics.broker.create_topic(source)
        topics.broker.create_topic(target)
        isolation = "read_uncommitted" if relay == "continuous" else "read_committed"
        command = topics.loop("probe", source, target, isolation, RATE, suite.scaled(LATENCY_SECONDS))
        with suite.workspace() as work, _relaying(suite, topics, relay, source, target, work):
            return dict(json.loads(run("timeout", "120", *command)))

    probe("continuous", turn="-warm-up")  # For the broker's compiler.
    relays = ["bare", "continuous", "default"] + (["spark"] if "spark" in suite.peers else [])
    return {"runs": {relay: probe(relay) for relay in relays}}


def kafka(suite: Suite, rows: int) -> Items:
    workloads, data = engines.load_cases("workloads"), suite.dataset(rows)
    cases = {name: workloads[name] | {"duckdb": None} for name in ("ysb", "etl")}
    cases["from_json"] = cases["ysb"] | {"from_json": True, "spark": False, "flink": None}  # The peers' ysb again.
    if suite.preparing:
        Kafka.install()
        compile_loops()
        for case in cases.values():
            suite.prepare(case | {"flink": None}, data)
        return
    with Kafka(java=BROKER_JAVA) as broker:
        topics = Topics(broker)
        yield "latency", partial(_latency, suite, topics)  # First, before the disk is busy with the other topics.
        for name, case in cases.items():
            yield name, partial(_throughput, suite, topics, case, data)
