"""Workers that join, leave, die and stall, under a broker that restarts: no row is lost or repeated.

WEIR_FAULTS and WEIR_SEED change how many random faults there are, and when.
"""

import json
import os
import random
import re
import signal
import sys
import threading
import time
import unittest

import yaml
from cluster_harness import JOIN, PARTITIONS, WINDOWS, ClusterTest, events, new_broker

from harness import CONSOLE
from test_services.postgres import Postgres
from test_services.s3 import S3

FAULTS = int(os.environ.get("WEIR_FAULTS", 4))
SEED = int(os.environ.get("WEIR_SEED", random.randrange(1 << 32)))
SESSION = 6  # Seconds; the least that brokers allow by default.
COUNTS = "SELECT v, count(*) AS n, sum(id) AS total FROM events GROUP BY v"


def setUpModule():
    global postgres
    ClusterTest.broker = unittest.enterModuleContext(new_broker())
    postgres = unittest.enterModuleContext(Postgres())


class FaultTest(ClusterTest):
    def setUp(self):
        super().setUp()
        self.topics = {name: self.new_topic(PARTITIONS) for name in ("events", "others")}
        self.fed = 0

    def feed(self, rows):
        for seed, topic in enumerate(self.topics.values()):
            self.broker.produce(topic, events(range(self.fed, self.fed + rows), seed))
        self.fed += rows

    def sources(self, **options):
        return {name: self.timed(topic, "30 seconds", **options) for name, topic in self.topics.items()}

    def alone(self, sql, **keys):
        """What one process gives for all the input."""
        self.query(sources=self.sources(), sql=sql, sink=CONSOLE, checkpoint=None, **keys)
        return self.printed(self.run_query("--drain"))

    def table_sink(self, table, **keys):
        return {"format": "postgres", "options": postgres.options() | {"dbtable": table}} | keys

    def table(self, name):
        return [json.loads(line) for line in postgres.psql(f"SELECT row_to_json(t) FROM {name} t").splitlines()]


class OnS3(FaultTest):
    """Daemons run a windowed aggregate into files in S3, and a join into Kafka."""

    def setUp(self):
        super().setUp()
        self.s3 = self.enterContext(S3()).settings()
        self.target = self.new_topic(2)
        self.files = {"format": "json", "path": self.s3["S3_URL"] + "/out"}
        outputs = {
            "windows": {"sql": WINDOWS, "sink": self.files},
            "join": {"sql": JOIN, "sink": self.kafka_sink(self.target, value={"format": "json"})},
        }
        self.file = {
            "sources": self.sources(),
            "outputs": outputs,
            "checkpoint": self.s3["S3_URL"] + "/checkpoint",
            "cluster": self.cluster(session_timeout=f"{SESSION} seconds"),
        }
        self.write("queries/q.yaml", yaml.safe_dump(self.file))
        self.daemons = []
        self.fed_enough = threading.Event()
        self.feeder = threading.Thread(target=self.keep_feeding)
        self.feeder.start()
        self.addCleanup(self.stop_feeding)

    def keep_feeding(self):
        while not self.fed_enough.wait(0.4):
            self.feed(20)

    def stop_feeding(self):
        self.fed_enough.set()
        self.feeder.join()

    def add_daemon(self):
        name = f"d{len(self.logs)}"
        self.daemons.append(self.serve(f"{name}.yaml", self.s3, data_dir=name, queries="queries"))
        self.logs.append(self.daemons[-1].log_file)

    def outputs(self):
        return self.daemons[0].status("q")["outputs"]

    def await_batches(self, count=2):
        """Returns the seconds that it took."""
        goals = [output["batches"] + count for output in self.outputs()]
        return self.await_that(lambda: all(o["batches"] >= n for o, n in zip(self.outputs(), goals, strict=True)))

    def await_balance(self):
        def is_balanced(output):
            shares = sorted(len(member["tasks"]) for member in output.get("cluster", {}).get("members", []))
            return len(shares) == len(self.daemons) and sum(shares) == PARTITIONS and shares[-1] - shares[0] <= 1

        self.await_that(lambda: all(map(is_balanced, self.outputs())))
        self.await_batches()

    def take_out(self, leader):
        """A daemon that leads the windows, or one that does not."""
        (output,) = (each for each in self.outputs() if each["name"] == "windows")
        name = next(member["name"] for member in output["cluster"]["members"] if member["leader"] == leader)
        (daemon,) = (each for each in self.daemons if name.endswith(f":{each.process.pid}"))
        self.daemons.remove(daemon)
        return daemon

    def await_flow(self, what):
        time.sleep(1)  # For a batch that the dead worker had done its part of.
        print(f"rows flow again {1 + self.await_batches(1):.1f} s after {what}", file=sys.stderr)

    def stall(self, leader):
        daemon = self.take_out(leader)
        daemon.process.send_signal(signal.SIGSTOP)
        self.await_batches()
        daemon.process.send_signal(signal.SIGCONT)
        self.daemons.append(daemon)
        self.await_balance()

    def test_one_then_three_then_two_workers(self):
        self.add_daemon()
        self.await_balance()
        self.add_daemon()
        self.add_daemon()
        self.await_balance()
        self.take_out(leader=True).kill()
        self.await_flow("the leader's death")
        self.add_daemon()
        self.await_balance()
        self.stall(leader=True)
        self.stall(leader=False)
        self.assertEqual([daemon.status("q")["restarts"] for daemon in self.daemons], [0, 0, 0], self.worker_logs())
        self.broker.restart()
        self.await_balance()
        self.take_out(leader=False).kill()
        self.await_flow("a worker's death")
        self.await_balance()
        # librdkafka may give up on a producer whose broker restarts, and its worker then starts afresh.
        errors = set(re.findall(r"Z error .*?\[(\w+)\]", self.worker_logs()))
        self.assertLessEqual(errors, {"KAFKA_WRITE_FAILED"}, self.worker_logs())

        self.stop_feeding()
        self.stop_workers([daemon.process for daemon in self.daemons])
        self.write("drain.yaml", yaml.safe_dump(self.file | {"trigger": "available_now"}))
        self.weir("run", "drain.yaml", "--drain", env=self.s3)
        self.assert_same(self.objects(self.target), self.alone(JOIN))
        tables = {"t": self.files | {"schema": "start BIGINT, k STRING, n BIGINT, total BIGINT"}}
        self.query(sources=None, tables=tables, sql="SELECT * FROM t", sink=CONSOLE, checkpoint=None, trigger=None)
        self.assert_same(self.printed(self.run_query(env=self.s3)), self.alone(WINDOWS))


class OnSharedDisk(FaultTest):
    """Batches follow one another without a pause, so a fault may come between any two writes."""

    def test_random_faults(self):
        chance = random.Random(SEED)
        outputs = {
            "windows": {"sql": WINDOWS, "sink": {"format": "json", "path": "out"}},
            "join": {"sql": JOIN, "sink": self.table_sink("pairs")},
        }
        spread = {
            "sources": self.sources(maxOffsetsPerTrigger=8),
            "outputs": outputs,
            "cluster": self.cluster(session_timeout="2 seconds", tasks=3),
            "config": {"spark.sql.streaming.minBatchesToRetain": 2},
            "sql": None,
            "sink": None,
        }
        self.query(**spread, trigger=None)
        workers = [self.start_worker() for _ in range(3)]

        def await_batches(count):
            goals = {name: self.newest(checkpoint=f"checkpoint/{name}") + count for name in outputs}
            self.feed(8 * (count + 20))
            self.await_that(lambda: all(self.newest(checkpoint=f"checkpoint/{o}") >= n for o, n in goals.items()))
            self.assertEqual([w.poll() for w in workers], [None] * 3, f"seed {SEED}" + self.worker_logs())

        for fault in range(FAULTS):
            await_batches(chance.randrange(55, 75))
            time.sleep(chance.uniform(0, 0.03))
            victim = chance.choice(workers)
            victim.send_signal([signal.SIGSTOP, signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM][fault % 4])
            if fault % 2 == 0:
                await_batches(chance.randrange(3, 30))
                victim.send_signal(signal.SIGCONT)
            else:
                victim.wait()
                workers[workers.index(victim)] = self.start_worker()
        await_batches(2)
        self.stop_workers(workers)
        self.assertTrue(list(self.folder.glob("checkpoint/join/cluster/*/tasks/*/stage-1/*.snapshot@*")))

        self.query(**spread | {"sources": self.sources()})
        self.run_workers(1, "--drain")
        self.assert_same(self.logged_rows("out"), self.alone(WINDOWS))
        pairs = [{name: value for name, value in row.items() if value is not None} for row in self.table("pairs")]
        self.assert_same(pairs, [{k: v for k, v in row.items() if v is not None} for row in self.alone(JOIN)])

    def test_only_tasks_that_move_are_restored(self):
        sink = self.table_sink("counts", key=["v"])
        file = {"sources": self.sources(), "sql": COUNTS, "output_mode": "update", "sink": sink}
        self.write("queries/q.yaml", yaml.safe_dump(file | {"checkpoint": "../checkpoint", "cluster": self.cluster()}))

        def serve(name):
            daemon = self.serve(f"{name}.yaml", data_dir=name, queries="queries")
            self.logs.append(daemon.log_file)
            return daemon

        def restores_once_shared(daemons):
            def shares():
                members = daemons[0].status("q")["outputs"][0].get("cluster", {}).get("members", [])
                return [len(member["tasks"]) for member in members]

            self.await_that(lambda: shares() == [PARTITIONS // len(daemons)] * len(daemons))
            self.feed(200)
            self.await_that(lambda: self.newest() >= 0 and sum(row["n"] for row in self.table("counts")) == self.fed)
            time.sleep(1.5)  # For the leader's next news.
            metrics = [daemon.request("GET", "/metrics").text for daemon in daemons]
            return [int(re.findall(r"restores_total\S* (\d+)", text)[0]) for text in metrics]

        first = serve("first")
        self.assertEqual(restores_once_shared([first]), [4])
        second = serve("second")
        self.assertEqual(restores_once_shared([first, second]), [4, 2])
        first.stop()
        self.assertEqual(restores_once_shared([second]), [4])
        self.assert_same(self.table("counts"), self.alone(COUNTS, output_mode="complete"))


if __name__ == "__main__":
    unittest.main()
