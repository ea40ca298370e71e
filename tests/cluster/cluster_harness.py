"""What the cluster's tests share: a real broker, events with a known order, and workers."""

import itertools
import json
import random
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime

from harness import ROOT, TIMEOUT
from test_services.kafka import Kafka, Record

sys.path += [str(ROOT / "tests" / folder) for folder in ("daemon", "kafka")]
from daemon_harness import DaemonTest
from kafka_harness import KafkaTest

PARTITIONS = 4
SCHEMA = "id BIGINT, k STRING, v INT, ts TIMESTAMP"
START = datetime(2024, 6, 1, tzinfo=UTC).timestamp()
KEYS = 40
PATIENCE = 2 * TIMEOUT

WINDOWS = """SELECT unix_seconds(window.start) AS start, k, count(*) AS n, sum(id) AS total
FROM events GROUP BY window(ts, '30 seconds'), k"""
JOIN = """SELECT a.id AS a, b.id AS b FROM events a LEFT JOIN others b
ON a.v = b.v AND b.ts BETWEEN a.ts AND a.ts + INTERVAL 20 SECONDS"""

_GROUPS = itertools.count()


def new_broker():
    return Kafka(config={"group.initial.rebalance.delay.ms": 300, "group.min.session.timeout.ms": 1000})


def events(ids, seed=0, disorder=5, late_share=0.0):
    """Four a second, each up to `disorder` seconds early. Those of one `k` are in one partition."""
    for number in ids:
        chance = random.Random(f"{seed} {number}")
        key = chance.randrange(KEYS // PARTITIONS) * PARTITIONS + number % PARTITIONS
        seconds = number / 4 - chance.uniform(0, disorder) - (200 if chance.random() < late_share else 0)
        stamp = datetime.fromtimestamp(START + seconds, UTC).isoformat(timespec="milliseconds")
        row = {"id": number, "k": f"k{key}", "v": chance.randrange(60), "ts": stamp}
        yield Record(json.dumps(row), partition=key % PARTITIONS)


def canonical(rows):
    return sorted(json.dumps(row, sort_keys=True) for row in rows)


class ClusterTest(KafkaTest, DaemonTest):
    """A file's classes share the broker that its setUpModule gives this one."""

    @classmethod
    def setUpClass(cls):
        pass

    def setUp(self):
        super().setUp()
        self.logs = []

    def cluster(self, **keys):
        return {"group": f"g{next(_GROUPS)}"} | keys

    def timed(self, topic, delay="10 seconds", **options):
        value = {"format": "json", "schema": SCHEMA}
        return self.kafka_source(topic, options, value=value, watermark={"column": "ts", "delay": delay})

    def filled_topic(self, records):
        topic = self.new_topic(PARTITIONS)
        self.broker.produce(topic, records)
        return topic

    def start_worker(self, *arguments, file="query.yaml"):
        self.logs.append(self.folder / f"worker-{len(self.logs)}.log")
        with self.logs[-1].open("w") as log:
            return self.start("run", file, *arguments, stdout=subprocess.DEVNULL, stderr=log)

    def worker_logs(self):
        return "".join(f"\n{log.name}:\n{log.read_text()[-2000:]}" for log in self.logs)

    def finish(self, workers):
        self.assertEqual([worker.wait(PATIENCE) for worker in workers], [0] * len(workers), self.worker_logs())

    def run_workers(self, count, *arguments):
        self.finish([self.start_worker(*arguments) for _ in range(count)])

    def stop_workers(self, workers):
        for worker in workers:
            worker.send_signal(signal.SIGTERM)
        self.finish(workers)

    def await_that(self, condition):
        """Returns the seconds that it took."""
        began = time.monotonic()
        while not condition():
            if time.monotonic() - began > PATIENCE:
                self.fail("waited in vain" + self.worker_logs())
            time.sleep(0.05)
        return time.monotonic() - began

    def newest(self, log="commits", checkpoint="checkpoint"):
        return max((int(file.name) for file in (self.folder / checkpoint).glob(f"{log}/[0-9]*")), default=-1)

    def logged_rows(self, folder):
        """Those of the files that Spark's log names, which must be all the files that a listing shows."""
        entries = sorted((self.folder / folder).glob("_spark_metadata/[0-9]*"), key=lambda entry: int(entry.stem))
        first = max((i for i, entry in enumerate(entries) if entry.suffix == ".compact"), default=0)
        lines = [json.loads(line) for entry in entries[first:] for line in entry.read_text().splitlines()[1:]]
        named = sorted(line["path"].rpartition("/")[2] for line in lines)
        self.assertEqual(named, sorted(file.name for file in (self.folder / folder).glob("part-*")))
        return self.rows(folder)

    def assert_same(self, rows, expected):
        self.assertTrue(expected)
        self.assertCountEqual(canonical(rows), canonical(expected), self.worker_logs())
