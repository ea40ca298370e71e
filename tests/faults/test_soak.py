"""The daemon runs mixed queries on Kafka and files, while it is killed and they are stopped and replaced.

WEIR_SOAK_SECONDS says for how long, and WEIR_SEED when each blow falls. The results must be exact. A run of ten minutes
or more must also be flat in memory, descriptors, disk and batch time.
"""

import json
import os
import random
import statistics
import time
from collections import Counter, defaultdict, deque
from contextlib import suppress
from pathlib import Path

from daemon_harness import DaemonTest, stream
from kafka_harness import KafkaTest

from test_services.kafka import Record

SECONDS = float(os.environ.get("WEIR_SOAK_SECONDS", "5"))
SEED = int(os.environ.get("WEIR_SEED", random.randrange(1 << 32)))
IS_LONG = SECONDS >= 600
TICK = 1.0 if IS_LONG else 0.1
TICKS_PER_SAMPLE = 10
ROWS_PER_TICK = 50
PARTITIONS = 3
KEYS = 7
ROWS_PER_WINDOW = 600  # Row N has the time N / 10 seconds.
# A source remembers each file in its folder, so the input is steady only if old files go.
FILES_KEPT = 200
# A kill would hide a leak, so there is none in this part of the run.
ONE_LIFE = (0.2, 0.8)
# Each snapshot of the five stateful queries adds one, until 16 are merged. So their number is only bounded.
STATE_FILES = "RocksDB's open files"
MOST_STATE_FILES = 5 * 20

SCHEMA = "id BIGINT, k INT, ts TIMESTAMP"
WATERMARK = {"column": "ts", "delay": "30 seconds"}
WINDOWS = """SELECT unix_seconds(window.start) DIV 60 AS minute, k, count(*) AS n
FROM files WHERE id >= :floor GROUP BY window(ts, '1 minute'), k"""
SESSIONS = """SELECT min(id) AS id, count(*) AS n FROM topic WHERE id % 100 < 60 AND id >= :floor
GROUP BY id DIV 1000000000, session_window(ts, '2 seconds')"""
JOIN = """SELECT f.id FROM files f JOIN topic t ON f.id = t.id + 10
AND t.ts BETWEEN f.ts - INTERVAL 2 SECONDS AND f.ts WHERE f.id >= :floor"""


def row(number):
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(number // 10))
    return json.dumps({"id": number, "k": number % KEYS, "ts": f"{stamp}.{number % 10}Z"})


def disk_use(folder):
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.stat(os.path.join(parent, name)).st_blocks * 512
    return total


def open_state_files(process):
    count = 0
    for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            count += descriptor.readlink().suffix == ".sst"
    return count


class Soak(DaemonTest, KafkaTest):
    broker_options = {  # noqa: RUF012
        "config": {"broker.heartbeat.interval.ms": 2000, "broker.session.timeout.ms": 20000}
        | {"log.cleaner.backoff.ms": 15000}
    }

    def queries(self):
        """They differ from call to call, though not in their results."""
        files = {"files": {"format": "json", "path": "in", "schema": SCHEMA, "watermark": WATERMARK}}
        value = {"format": "json", "schema": SCHEMA}
        topic = {"topic": self.kafka_source(self.topic, value=value, watermark=WATERMARK)}
        halves = {
            "sql": "SELECT id DIV 2 AS id, ts FROM files",
            "drop_duplicates": {"columns": ["id"], "within_watermark": True},
        }
        rolling = {"format": "json", "path": "out/distinct", "options": {"rollAfter": f"{int(TICK * 20000)}ms"}}
        shapes = {
            "copy": {"sources": files, "sql": "SELECT id FROM files WHERE id >= :floor"},
            "windows": {"sources": files, "sql": WINDOWS},
            "distinct": {
                "sources": files,
                "views": {"halves": halves},
                "sql": "SELECT id FROM halves",
                "sink": rolling,
            },
            "sessions": {"sources": topic, "sql": SESSIONS},
            "join": {"sources": files | topic, "sql": JOIN},
            "counts": {
                "sources": topic,
                "sql": "SELECT k, count(*) AS n FROM topic WHERE id >= :floor GROUP BY k",
                "output_mode": "update",
                "sink": self.kafka_sink(self.targets["counts"], value={"format": "json"}),
            },
            "relay": {
                "sources": topic,
                "sql": "SELECT id FROM topic WHERE id >= :floor",
                "trigger": self.random.choice([None, {"continuous": f"{int(TICK * 2000)} milliseconds"}]),
                "sink": self.kafka_sink(self.targets["relay"], value={"format": "json"}),
            },
        }
        params = {"floor": -self.random.randrange(1000)}
        return {name: stream(name, params=params, **keys) for name, keys in shapes.items()}

    def feed(self):
        numbers = range(self.sent, self.sent + ROWS_PER_TICK)
        self.broker.produce(self.topic, [Record(row(number), partition=number % PARTITIONS) for number in numbers])
        self.inputs.append(self.add(*map(row, numbers)))
        if len(self.inputs) > FILES_KEPT:
            self.inputs.popleft().unlink()
        self.sent += ROWS_PER_TICK

    def strike(self, may_restart):
        blow = self.random.choice(["stop", "replacement", *(["kill", "kill", "restart"] if may_restart else [])])
        name, query = self.random.choice(list(self.queries().items()))
        self.blows[blow] += 1
        time.sleep(self.random.expovariate(100))  # Often within the batches of the rows just fed.
        if blow == "stop":
            self.daemon.post(f"/v1/queries/{name}/stop")
            self.feed()
            self.daemon.post(f"/v1/queries/{name}/start")
        elif blow == "replacement":
            self.daemon.request("PUT", f"/v1/queries/{name}", query)
        else:
            self.assertEqual([each["error"] for each in self.daemon.get("/v1/queries")["queries"] if each["error"]], [])
            self.daemon.kill() if blow == "kill" else self.daemon.stop()
            self.daemon = self.serve()
            self.totals = None

    def sample(self, progress):
        totals = Counter()
        for line in self.daemon.request("GET", "/metrics").text.splitlines():
            if not line.startswith("#"):
                totals[line.split("{")[0].split()[0]] += float(line.split()[-1])
        state_files = open_state_files(self.daemon.process)
        figures = {
            "memory, MiB": totals["process_resident_memory_bytes"] / 2**20,
            "other descriptors": totals["process_open_fds"] - state_files,
            STATE_FILES: state_files,
            "disk, MiB": disk_use(self.folder / "data") / 2**20,
        }
        since = totals - self.totals if self.totals else Counter()
        if batches := since["weir_batches_total"]:
            figures["batch time, ms"] = 1000 * since["weir_batch_duration_seconds_sum"] / batches
            figures["CPU time a batch, ms"] = 1000 * since["process_cpu_seconds_total"] / batches
        self.totals = totals
        for name, value in figures.items():
            self.samples[name].append((progress, value))

    def run_for_a_while(self):
        start = time.monotonic()
        for tick in range(ticks := int(SECONDS / TICK)):
            time.sleep(max(0, start + tick * TICK - time.monotonic()))
            if tick % TICKS_PER_SAMPLE == 0:
                self.sample(tick / ticks)
            self.feed()
            if self.random.random() < (0.15 if IS_LONG else 0.5):
                self.strike(may_restart=not ONE_LIFE[0] <= tick / ticks < ONE_LIFE[1])

    def check_results(self):
        numbers = list(range(self.sent))
        windows = Counter((number // ROWS_PER_WINDOW, number % KEYS) for number in numbers)
        sessions = Counter(number // 100 * 100 for number in numbers if number % 100 < 60)
        counts = defaultdict(list)
        for each in self.objects(self.targets["counts"]):
            counts[each["k"]].append(each["n"])
        for name, found, expected in [
            ("copy", self.column("id", "out/copy"), numbers),
            ("relay", sorted(each["id"] for each in self.objects(self.targets["relay"])), numbers),
            ("distinct", self.column("id", "out/distinct"), numbers[: self.sent // 2]),
            ("join", self.column("id", "out/join"), numbers[10:]),
            ("sessions", sorted((r["id"], r["n"]) for r in self.rows("out/sessions")), sorted(sessions.items())),
            (
                "windows",
                sorted(((r["minute"], r["k"]), r["n"]) for r in self.rows("out/windows")),
                sorted(windows.items()),
            ),
            ("totals", {k: ns[-1] for k, ns in counts.items()}, Counter(number % KEYS for number in numbers)),
            ("updates", counts, {k: sorted(set(ns)) for k, ns in counts.items()}),
        ]:
            with self.subTest(name, seed=SEED):
                self.assertTrue(found == expected, f"{len(found)} rows, where {len(expected)} are right")

    def check_flatness(self):
        for name, samples in self.samples.items():
            tenths = [statistics.median(v for at, v in samples if int(at * 10) == tenth) for tenth in range(10)]
            print(f"{name:>22}, by tenths of the run:", *(f"{value:7.1f}" for value in tenths))
            # Logs and caches have filled by the fourth tenth, and the eighth is the last of that process.
            most = max(tenths[3:5]) * (1.5 if "time" in name else 1.1)
            with self.subTest(name, seed=SEED):
                self.assertLessEqual(min(tenths[6:8]), MOST_STATE_FILES if name == STATE_FILES else most)

    def test_results_are_exact_and_costs_flat(self):
        self.random = random.Random(SEED)
        self.topic = self.new_topic(PARTITIONS)
        self.targets = {name: self.new_topic() for name in ("counts", "relay")}
        self.sent, self.totals, self.blows, self.samples = 0, None, Counter(), defaultdict(list)
        self.inputs = deque()
        self.daemon = self.serve()
        for query in self.queries().values():
            self.daemon.submit(query)
        self.run_for_a_while()
        for name in self.queries():
            self.daemon.post(f"/v1/queries/{name}/drain")
            self.daemon.wait_for(name, state="finished", error=None)
        print(f"seed {SEED}: {self.sent} rows, {dict(self.blows)}")
        self.check_results()
        if IS_LONG:
            self.check_flatness()
