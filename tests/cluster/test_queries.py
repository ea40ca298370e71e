"""Every kind of query gives, on several workers, the rows that one process gives, batch for batch."""

import json
import unittest

from cluster_harness import JOIN, WINDOWS, ClusterTest, events, new_broker

from harness import CONSOLE, ROOT, source
from test_services.kafka import Record

BY_WINDOW = "FROM events GROUP BY window(ts, '30 seconds')"
PER_WINDOW = f"SELECT window AS w, k, count(*) AS n {BY_WINDOW}, k"
APPENDING = {
    "stateless": "SELECT id, upper(k) AS k, name FROM events JOIN names USING (v) WHERE id % 3 = 0",
    "windows": WINDOWS,
    "sliding": "SELECT window, v % 3 AS r, max(k) AS m FROM events GROUP BY window(ts, '1 minute', '20 seconds'), r",
    "boxed": f"SELECT window, count(DISTINCT v) AS d, percentile(v, 0.5) AS p, size(collect_set(k)) AS s {BY_WINDOW}",
    "in_order": f"SELECT window, k, first(id) AS f, collect_list(id) AS ids {BY_WINDOW}, k",
    "sessions": "SELECT session_window, v, count(*) AS n FROM events GROUP BY session_window(ts, '12 seconds'), v",
    "chained": f"SELECT window, max(n) AS top FROM ({PER_WINDOW}) GROUP BY window(w, '2 minutes')",
    "deduplicated": "SELECT v FROM first_values",
    "join": JOIN,
    "nested": """SELECT a.id, b.parts, b.named FROM events a JOIN (SELECT v, ts, array(k, NULL, '') AS parts,
        map(k, IF(id % 5 = 0, NULL, struct(id, array(v * 1.5)))) AS named FROM others) b
        ON a.v = b.v AND b.ts BETWEEN a.ts AND a.ts + INTERVAL 3 SECONDS""",
    "join_then_count": """SELECT window, count(*) AS n FROM (SELECT a.ts FROM events a JOIN events b ON a.v = b.v
        AND b.ts BETWEEN a.ts AND a.ts + INTERVAL 5 SECONDS) GROUP BY window(ts, '30 seconds')""",
    "union": f"SELECT count(*) AS n {BY_WINDOW} UNION ALL SELECT id FROM others WHERE id % 50 = 0",
    "over": "SELECT id, lag(id) OVER (PARTITION BY v ORDER BY ts, id) AS before FROM events",
    "limit": "SELECT 1 AS one FROM (SELECT * FROM events LIMIT 700) UNION ALL SELECT 2 FROM firsts",
    "handler": "SELECT * FROM alerts",
}
REVISING = {
    "update": ("update", WINDOWS),
    "global": ("update", "SELECT count(*) AS n, sum(v) AS total FROM events"),
    "complete": ("complete", "SELECT v, count(*) AS n FROM events GROUP BY v ORDER BY n DESC, v LIMIT 7"),
}
VIEWS = {
    "first_values": {"sql": "SELECT v FROM events", "drop_duplicates": {}},
    "firsts": {"sql": "SELECT k FROM others", "drop_duplicates": {}},
    "alerts": {
        "sql": "SELECT k AS device, ts FROM events",
        "transform_with_state": {
            "key": ["device"],
            "schema": "device STRING, alert STRING, last_seen TIMESTAMP, heartbeats BIGINT",
            "time_mode": "event_time",
            "command": ["python3", str(ROOT / "configs/quiet_devices.py")],
        },
    },
}


def setUpModule():
    ClusterTest.broker = unittest.enterModuleContext(new_broker())


class SameRows(ClusterTest):
    def sources(self, rows=1200, batch=200, **options):
        topics = [self.filled_topic(events(range(rows), seed, late_share=0.02)) for seed in (1, 2)]
        given = [self.timed(topic, maxOffsetsPerTrigger=batch, **options) for topic in topics]
        return dict(zip(["events", "others"], given, strict=True))

    def test_every_shape_of_query(self):
        self.add(*({"v": v, "name": f"n{v}"} for v in range(0, 60, 2)), to="names")
        shared = {
            "sources": self.sources(),
            "tables": {"names": source("names", schema="v INT, name STRING")},
            "views": VIEWS,
            "sql": None,
            "sink": None,
        }

        def outputs(folder):
            each = {name: {"sql": sql} for name, sql in APPENDING.items()}
            for name, (mode, sql) in REVISING.items():
                each[name] = {"sql": sql, "output_mode": mode, "for_each_batch": "SELECT batch_id() AS b, * FROM batch"}
            return {
                name: keys | {"sink": {"format": "json", "path": f"{folder}/{name}"}} for name, keys in each.items()
            }

        self.query(**shared, outputs=outputs("alone"), checkpoint="alone-checkpoint")
        self.run_query("--drain")
        self.query(**shared, outputs=outputs("spread"), cluster=self.cluster(tasks=3))
        self.run_workers(2, "--drain")
        for name in outputs(""):
            with self.subTest(name):
                self.assert_same(self.logged_rows(f"spread/{name}"), self.rows(f"alone/{name}"))

    def test_late_rows_and_bad_records_are_set_aside_once(self):
        sources = self.sources()
        topic = sources["events"]["options"]["subscribe"]
        self.broker.produce(topic, [Record("{oops", partition=partition) for partition in range(3)])
        for folder, cluster in [("alone", None), ("spread", self.cluster())]:
            sources["events"]["options"]["badRecordsPath"] = f"{folder}/bad"
            sinks = {key: {"format": "json", "path": f"{folder}/{key}"} for key in ("sink", "late_rows")}
            self.query(sources=sources, sql=WINDOWS, checkpoint=f"{folder}/checkpoint", cluster=cluster, **sinks)
            self.run_workers(2 if cluster else 1)
        for part in ("sink", "late_rows", "bad"):
            self.assert_same(self.rows(f"spread/{part}"), self.rows(f"alone/{part}"))

    def test_a_source_that_two_stages_read_sets_a_record_aside_once(self):
        sources = self.sources(badRecordsPath="bad")
        self.broker.produce(sources["events"]["options"]["subscribe"], [Record("{oops", partition=0)] * 2)
        sql = f"SELECT count(*) AS n {BY_WINDOW} UNION ALL SELECT id FROM events"
        self.query(sources={"events": sources["events"]}, sql=sql, cluster=self.cluster())
        self.run_workers(2)
        self.assertEqual(self.column("record", "bad"), ["{oops"] * 2)

    def test_a_sorted_result_stays_in_order(self):
        sql = "SELECT id, count(*) AS n FROM events GROUP BY id ORDER BY id DESC"
        sources = {"events": self.timed(self.filled_topic(events(range(20_000))))}
        self.query(sources=sources, sql=sql, output_mode="complete", sink=CONSOLE, cluster=self.cluster())
        self.assertEqual([row["id"] for row in self.printed(self.run_query())], list(reversed(range(20_000))))

    def test_a_row_larger_than_a_record_is_sent_whole(self):
        digests = "transform(sequence(1, 30000), i -> sha2(concat(id, ' ', i), 256))"
        wide = f"SELECT id, array_join({digests}, '') AS text FROM events"
        views = {"wide": {"sql": wide, "drop_duplicates": {"columns": ["id"]}}}
        query = {"sources": {"events": self.timed(self.filled_topic(events(range(8))))}, "views": views}
        query |= {"sql": "SELECT id, md5(text) AS digest FROM wide", "sink": CONSOLE}
        self.query(**query, checkpoint=None)
        expected = self.printed(self.run_query())
        self.query(**query, cluster=self.cluster())
        self.assert_same(self.printed(self.run_query()), expected)

    def test_tasks_draw_different_random_values(self):
        sql = "SELECT uuid() AS a, monotonically_increasing_id() AS b FROM events"
        self.query(sources=self.sources(rows=100), sql=sql, cluster=self.cluster())
        self.run_workers(1)
        self.assertEqual([len(set(self.column(name))) for name in "ab"], [100, 100])

    def test_a_new_partition_is_read_and_keeps_its_order(self):
        topic, target = self.filled_topic(events(range(400))), self.new_topic()
        sink = self.kafka_sink(target, value={"format": "json"})
        sql = "SELECT partition AS origin, id FROM events"
        self.query(sources={"events": self.timed(topic)}, sql=sql, sink=sink, cluster=self.cluster(), trigger=None)
        workers = [self.start_worker() for _ in range(2)]
        self.await_that(lambda: self.newest() >= 0)
        self.broker.grow_topic(topic, 5)
        self.broker.produce(topic, [Record(json.dumps({"id": 400 + n}), partition=4) for n in range(50)])
        self.await_that(lambda: len(self.objects(target)) >= 450)
        self.stop_workers(workers)
        rows = self.objects(target)
        self.assertEqual(sorted(row["id"] for row in rows), list(range(450)))
        for partition in range(5):
            ids = [row["id"] for row in rows if row["origin"] == partition]
            self.assertEqual(ids, sorted(ids))


class Refusals(ClusterTest):
    def assert_refused(self, *parts, **keys):
        self.query(**{"sources": {"events": self.timed("unused")}, "cluster": self.cluster()} | keys)
        errors = self.weir("check", "query.yaml", status=2).stderr
        for part in parts:
            self.assertIn(part, errors)

    def test_check_names_what_cannot_be_spread(self):
        self.assert_refused("UNSUPPORTED_IN_CLUSTER", "the json source `events`", sources={"events": source()})
        self.assert_refused("the continuous trigger", trigger={"continuous": "1 second"})
        self.assert_refused("only streams", sources=None, sql="SELECT 1")
        self.assert_refused("the table `t`", tables={"t": source(options={"badRecordsPath": "bad"})})
        sql = "SELECT first(k) FROM events GROUP BY CAST(rand() * 5 AS INT)"
        self.assert_refused("differs each time", sql=sql, output_mode="update", sink=CONSOLE)

    def test_check_names_a_bad_setting(self):
        self.assert_refused("`checkpoint` that they share", checkpoint=None)
        self.assert_refused("`group`", cluster={"group": "a/b"})
        self.assert_refused("`group`", cluster={"tasks": 2})
        self.assert_refused("`tasks`", cluster=self.cluster(tasks=257))

    def test_a_session_that_the_broker_refuses_is_an_error(self):
        sources = {"events": self.timed(self.new_topic())}
        self.query(sources=sources, cluster=self.cluster(session_timeout="50 minutes"))
        self.assert_fails("KAFKA_GROUP_REFUSED", "session_timeout")


if __name__ == "__main__":
    unittest.main()
