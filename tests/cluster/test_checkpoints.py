"""Checkpoints that go into a cluster and back, and batches that a cluster leaves open."""

import unittest

from cluster_harness import JOIN, PARTITIONS, WINDOWS, ClusterTest, events, new_broker

ROWS = 400  # For each run.
MIXED = f"""SELECT a AS x, b AS y FROM ({JOIN}) UNION ALL SELECT n, total FROM ({WINDOWS})
UNION ALL SELECT -1, -1 FROM (SELECT * FROM others LIMIT 1000)"""


def setUpModule():
    ClusterTest.broker = unittest.enterModuleContext(new_broker())


class CheckpointTest(ClusterTest):
    def setUp(self):
        super().setUp()
        self.topics = {name: self.new_topic(PARTITIONS) for name in ("events", "others")}
        self.fed = 0

    def feed(self):
        for seed, topic in enumerate(self.topics.values()):
            self.broker.produce(topic, events(range(self.fed, self.fed + ROWS), seed))
        self.fed += ROWS

    def query(self, **keys):
        sources = {name: self.timed(topic, maxOffsetsPerTrigger=150) for name, topic in self.topics.items()}
        super().query(**{"sources": sources, "sql": MIXED} | keys)

    def expected(self, **keys):
        self.query(checkpoint="alone-checkpoint", sink={"format": "json", "path": "alone"}, **keys)
        self.run_query("--drain")
        return self.rows("alone")

    def own_topics(self, *endings):
        (layout,) = (self.folder / "checkpoint/cluster").glob("[0-9a-f]" * 16)
        return [f"weir.{self.spread['group']}.{layout.name}.{ending}" for ending in endings]


class Carrying(CheckpointTest):
    def carry_back_and_forth(self, sink):
        for cluster in [None, self.cluster(), None, self.cluster(tasks=3), None]:
            self.feed()
            self.query(cluster=cluster, sink=sink)
            self.run_workers(2 if cluster else 1)
            self.assertEqual((self.folder / "checkpoint/state").exists(), cluster is None)
        self.run_query("--drain")

    def test_into_a_cluster_and_back_with_files(self):
        self.carry_back_and_forth({"format": "json", "path": "out"})
        self.assert_same(self.logged_rows("out"), self.expected())

    def test_into_a_cluster_and_back_with_kafka(self):
        target = self.new_topic(2)
        self.carry_back_and_forth(self.kafka_sink(target, value={"format": "json"}))
        self.assert_same(self.objects(target), self.expected())

    def test_an_open_batch_is_finished_before_the_checkpoint_is_divided(self):
        target = self.new_topic()
        sink = self.kafka_sink(target, value={"format": "json"})
        self.feed()
        self.query(sink=sink, trigger="once")
        self.run_query()
        (self.folder / "checkpoint/commits/0").unlink()
        self.feed()
        self.query(sink=sink, cluster=self.cluster())
        self.run_workers(2, "--drain")
        self.assert_same(self.objects(target), self.expected())

    def test_one_process_and_a_cluster_shut_each_other_out(self):
        self.feed()
        self.query(trigger=None)
        alone = self.start_worker()
        self.wait_for_commit(0)
        self.query(trigger=None, cluster=self.cluster())
        worker = self.start_worker()
        self.await_that(lambda: "another process holds" in self.logs[1].read_text())
        self.stop_workers([alone])
        done = self.newest()
        self.feed()
        self.wait_for_commit(done + 1)
        self.query()
        self.assert_fails("CHECKPOINT_IN_USE", "a running cluster")
        self.stop_workers([worker])
        self.run_query("--drain")
        self.assert_same(self.logged_rows("out"), self.expected())

    def test_a_query_that_would_drop_the_state_is_refused(self):
        self.feed()
        cluster = self.cluster()
        self.query(sql=WINDOWS, cluster=cluster)
        self.run_workers(1)
        for spread in (cluster, None):
            self.query(sql="SELECT id FROM events", cluster=spread)
            self.assert_fails("STATE_SCHEMA_NOT_COMPATIBLE")

    def test_the_number_of_tasks_is_fixed(self):
        self.query(cluster=self.cluster())
        self.run_workers(1)
        self.query(cluster=self.cluster(tasks=2))
        self.assert_fails("CHECKPOINT_MISMATCH", "4 tasks, not 2")


class OpenBatches(CheckpointTest):
    SQL = f"SELECT start, k, n DIV IF(start > 1717200000, :divisor, 1) AS n, total FROM ({WINDOWS})"

    def fail_in_the_last_stage(self, **keys):
        self.feed()
        self.spread = self.cluster()
        self.query(sql=self.SQL, params={"divisor": 0}, cluster=self.spread, **keys)
        self.assert_fails("DIVIDE_BY_ZERO")
        self.assertEqual(self.newest("offsets"), self.newest("commits") + 1)

    def test_rows_that_kafka_has_lost_are_made_again(self):
        self.fail_in_the_last_stage()
        self.broker.delete_topic(*self.own_topics("keyed-0"))
        self.query(sql=self.SQL, params={"divisor": 1}, cluster=self.spread)
        self.assertIn("CLUSTER_ROWS_LOST", self.run_query().stderr)
        self.run_query("--drain")
        self.assert_same(self.logged_rows("out"), self.expected(sql=WINDOWS))

    def test_one_process_finishes_a_batch_of_files(self):
        self.fail_in_the_last_stage()
        self.query(sql=WINDOWS)
        self.run_query("--drain")
        self.assert_same(self.logged_rows("out"), self.expected(sql=WINDOWS))

    def test_one_process_refuses_a_batch_that_tasks_may_have_written(self):
        sink = self.kafka_sink(self.new_topic(), value={"format": "json"})
        self.fail_in_the_last_stage(sink=sink)
        self.query(sql=WINDOWS, sink=sink)
        self.assert_fails("CHECKPOINT_MISMATCH", "its tasks may have written")

    def test_a_lost_commit_entry_repeats_nothing_and_the_topics_are_trimmed(self):
        self.feed()
        self.spread = self.cluster()
        self.query(sql=WINDOWS, cluster=self.spread)
        self.run_workers(1)
        self.assertEqual(self.broker.consume(*self.own_topics("keyed-0")), [])
        (self.folder / f"checkpoint/commits/{self.newest()}").unlink()
        self.feed()
        self.run_workers(1)
        self.run_query("--drain")
        self.assert_same(self.logged_rows("out"), self.expected(sql=WINDOWS))


if __name__ == "__main__":
    unittest.main()
