"""Faults that users of other stream processors have reported, each cut down to a small input."""

import json
import resource
import shutil

from kafka_harness import KafkaTest

from harness import CONSOLE, SCHEMA, WINDOW_COUNT, WeirTest, at, source, timed_source
from test_services.kafka import Record

BOTH = WINDOW_COUNT.format("(SELECT * FROM busy UNION ALL SELECT * FROM quiet)")
COUNT = "SELECT count(*) AS n FROM events"


class ReportTest(WeirTest):
    def run_with(self, *keys):
        """A run for each key."""
        for key in keys:
            self.add({"k": key})
            done = self.run_query()
        return done

    def replay_then_go_on(self):
        self.run_with("a", "b")
        (self.folder / "checkpoint/commits/1").unlink()
        return self.run_with("c")


class Watermarks(ReportTest):
    def two_inputs(self, trigger="available_now", **watermark):
        (self.folder / "quiet").mkdir(exist_ok=True)
        sources = {"busy": timed_source(**watermark), "quiet": timed_source("quiet", **watermark)}
        self.query(sources=sources, sql=BOTH, trigger=trigger)

    def test_a_quiet_input_holds_the_watermark_and_is_named(self):
        self.two_inputs()
        self.add(at("10:01"))
        self.add(at("10:30"))
        self.assertIn("waits for `quiet`", self.run_query().stderr)
        self.assertEqual(self.counts(), [])

        # The busy input's own watermark is remembered.
        self.add(at("10:20"), to="quiet")
        self.run_query()
        self.assertEqual(self.counts(), [("10:00", 1)])

    def test_an_idle_input_holds_nothing_back_and_a_replay_agrees(self):
        self.two_inputs(trigger=None, idle_after="300 milliseconds")
        self.add(at("10:01"))
        self.add(at("10:30"))
        process = self.start("run", "query.yaml")
        self.wait_until(self.counts)
        self.stop(process)
        newest = max(int(path.name) for path in self.folder.glob("checkpoint/offsets/[0-9]*"))
        self.assertIn("quiet", self.entry(f"offsets/{newest}")["idle_inputs"])

        (self.folder / f"checkpoint/commits/{newest}").unlink()
        self.two_inputs()
        self.assertIn("1 out", self.run_query().stderr)
        self.assertEqual(self.counts(), [("10:00", 1)])

    def test_an_input_with_a_backlog_is_never_idle(self):
        self.two_inputs(idle_after="0 seconds")
        self.add(at("11:00"))
        for minute in range(1, 6):
            self.add(at(f"10:0{minute}"), to="quiet")
        self.assertNotIn("late", self.run_query().stderr)
        self.assertEqual(self.counts(), [("10:00", 5)])

    def test_one_fast_clock_makes_nothing_late(self):
        self.window_query()
        for row in [at("10:01"), {"ts": "2099-01-01T00:00:00Z"}, at("10:02")]:
            self.add(row)
        self.assertIn("1 row too far ahead", self.run_query().stderr)
        self.add(at("10:30"))
        self.run_query()
        self.assertEqual(self.counts(), [("10:00", 2)])
        self.run_query("--drain")
        self.assertEqual(self.counts(), [("00:00", 1), ("10:00", 2), ("10:30", 1)])

    def test_the_last_window_comes_with_a_drain_and_not_with_a_stop(self):
        self.window_query(trigger=None)
        self.add(at("10:01"), at("10:02"))
        self.add(at("10:12"))
        process = self.start("run", "query.yaml")
        self.wait_until(self.counts)
        self.stop(process)
        self.assertEqual(self.counts(), [("10:00", 2)])
        self.window_query()
        self.run_query("--drain")
        self.assertEqual(self.counts(), [("10:00", 2), ("10:10", 1)])

    def test_check_says_that_state_never_evicts_despite_a_watermark(self):
        self.query(sources={"events": timed_source() | {"drop_duplicates": {"columns": ["k"]}}})
        self.assertRegex(self.weir("check", "query.yaml").stderr, "note: .*within_watermark")


class Checkpoints(ReportTest):
    def test_a_replayed_batch_is_written_once(self):
        sinks = [{"format": name} for name in ("json", "csv", "parquet", "avro", "delta")]
        for sink in [*sinks, {"format": "json", "options": {"rollAfter": "1h"}}]:
            with self.subTest(sink):
                self.setUp()
                self.query(sink=sink | {"path": "out"})
                self.replay_then_go_on()
                table = {"format": sink["format"], "path": "out"} | (
                    {"schema": "k STRING"} if sink["format"] == "csv" else {}
                )
                self.query(sources=None, trigger=None, checkpoint=None, tables={"events": table}, sink=CONSOLE)
                self.assertEqual(sorted(row["k"] for row in self.printed(self.run_query())), ["a", "b", "c"])

    def test_a_replayed_batch_doubles_no_aggregate(self):
        self.query(sql=COUNT, output_mode="complete", sink=CONSOLE)
        self.assertEqual(self.printed(self.replay_then_go_on()), [{"n": 2}, {"n": 3}])

    def test_an_empty_commit_entry_replays_its_batch(self):
        self.query(sql=COUNT, output_mode="complete", sink=CONSOLE)
        self.run_with("a", "b", "c")
        self.write("checkpoint/commits/2", "")
        self.assertEqual(self.printed(self.run_with("d")), [{"n": 3}, {"n": 4}])

    def test_a_write_that_fails_is_followed_by_an_exact_resume(self):
        """A limit on the size of files stands in for a full disk here. The simulation has the real error."""
        self.query(sources={"events": source(drop_duplicates={"columns": ["k"]})})
        keys = []
        for limit in [0, 150, 600, 3000]:
            new = [f"{limit}-{n:x>40}" for n in range(200)]
            self.add(*({"k": key} for key in new + keys))
            keys += new
            full = self.run_query(
                status=1, preexec_fn=lambda limit=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
            )
            self.assertIn(str(self.folder), full.stderr)
            self.run_query()
            self.assertEqual(self.column("k"), sorted(keys))

    def test_old_state_is_never_read_as_a_new_querys(self):
        self.add({"k": "a", "v": 1}, {"k": "a", "v": 9})
        self.query(sql="SELECT min(v) AS lo, max(v) AS hi FROM events GROUP BY k", output_mode="update", sink=CONSOLE)
        self.run_query()
        self.add({"k": "a", "v": 5})
        self.query(sql="SELECT max(v) AS hi, min(v) AS lo FROM events GROUP BY k", output_mode="update", sink=CONSOLE)
        self.assertEqual(self.printed(self.run_query()), [{"hi": 9, "lo": 1}])

    def test_losing_the_checkpoint_or_the_output_is_refused(self):
        self.query()
        self.run_with("a", "b")
        self.add({"k": "c"})
        for lost in ["checkpoint", "out"]:
            with self.subTest(lost):
                (self.folder / lost).rename(self.folder / "kept")
                self.assertIn("help: ", self.run_query(status=1).stderr)
                shutil.rmtree(self.folder / lost, ignore_errors=True)
                (self.folder / "kept").rename(self.folder / lost)
        self.run_query()
        self.assertEqual(self.column("k"), ["a", "b", "c"])

    def test_metadata_does_not_grow_with_the_batches(self):
        """The simulation runs ten thousand."""
        one_file_a_batch = {"events": source(options={"maxFilesPerTrigger": 1})}
        self.query(sources=one_file_a_batch, config={"spark.sql.streaming.minBatchesToRetain": 3})
        for n in range(400):
            self.add({"k": str(n)})
        self.run_query()
        for log in ["offsets", "commits"]:
            self.assertEqual(
                sorted(path.name for path in self.folder.glob(f"checkpoint/{log}/*")), ["397", "398", "399"]
            )
        self.assertLess(len(list(self.folder.glob("checkpoint/**/*"))), 300)
        self.assertLess(len(list(self.folder.glob("out/[._]*/*"))), 120)
        self.assertIn("nothing new", self.run_query().stderr)
        self.assertEqual(len(self.lines()), 400)


class Files(ReportTest):
    def test_half_written_files(self):
        growing = self.write("in/x.json", '{"k":"a"}\n{"k":')
        self.write("in/y.json._COPYING_", '{"k":"temporary"}\n')
        empty = self.write("in/z.json", "")
        self.query(trigger=None)
        process = self.start("run", "query.yaml")
        self.wait_for_commit(0)
        for path, text in [(growing, '"b"}\n'), (empty, '{"k":"c"}\n')]:
            with path.open("a") as file:
                file.write(text)
        self.wait_until(lambda: len(self.lines()) >= 3)
        self.stop(process)
        self.assertEqual(self.column("k"), ["a", "b", "c"])

    def test_bad_records_fail_the_batch_until_a_path_is_added(self):
        bad = ('{"k":"b","v":"ten"}', '{"k":', '{"k":"d","ts":"soon"}')
        self.query(sql="SELECT * FROM events")
        self.run_with("first")
        self.add({"k": "a"}, *bad)
        self.assertRegex(self.run_query(status=1).stderr, r"00002\.json\D+2\b.*ten")

        self.query(sql="SELECT * FROM events", sources={"events": source(options={"badRecordsPath": "bad"})})
        self.assertIn("3 records set aside", self.run_query().stderr)
        (self.folder / "checkpoint/commits/1").unlink()
        self.add("broken")
        self.run_query()
        self.assertEqual(self.column("k"), ["a", "first"])
        self.assertEqual(self.column("record", "bad"), sorted([*bad, "broken"]))
        self.assertEqual(list(self.rows("bad")[0]), ["place", "record", "cause"])

    def test_a_batch_writes_one_file_at_most_and_fewer_with_rolling(self):
        for value in [1, 0, 0, 1, 1]:
            self.add(*[{"k": "a", "v": value}] * 5)
        for name, options, files in [("plain", {}, 3), ("rolled", {"rollAfter": "1h"}, 1)]:
            self.query(
                sources={"events": source(options={"maxFilesPerTrigger": 1})},
                sql="SELECT k FROM events WHERE v > 0",
                checkpoint=f"checkpoints/{name}",
                sink={"format": "json", "path": name, "options": options},
            )
            self.run_query()
            self.assertEqual((len(list(self.folder.glob(f"{name}/*.json"))), len(self.lines(name))), (files, 15))


class Topics(ReportTest, KafkaTest):
    def read_after(self, values):
        topic = self.new_topic()
        self.broker.produce(topic, values)
        self.read_query(topic)
        self.run_query()
        return topic

    def test_a_quiet_partition_holds_nothing_back(self):
        topic = self.new_topic(2)
        value = {"format": "json", "schema": SCHEMA}
        events = self.kafka_source(topic, value=value, watermark={"column": "ts", "delay": "1 minute"})
        self.window_query(sources={"events": events}, trigger=None)
        process = self.start_query()
        for clock in ("10:01", "10:30"):
            self.broker.produce(topic, [Record(json.dumps(at(clock)), partition=0)])
        self.wait_until(self.counts)
        self.stop(process)
        self.assertEqual(self.counts(), [("10:00", 1)])

    def test_a_replayed_batch_is_written_once(self):
        topic = self.new_topic()
        self.query(sql="SELECT k AS value FROM events", sink=self.kafka_sink(topic))
        self.replay_then_go_on()
        self.assertEqual(self.values(topic), ["a", "b", "c"])

    def test_retention_removes_unread_records(self):
        topic = self.read_after("012")
        self.broker.produce(topic, "3456789")
        self.broker.delete_records(topic, 0, before=7)
        self.assert_fails("KAFKA_DATA_LOSS", "offsets 3 to 6")
        self.read_query(topic, {"failOnDataLoss": False})
        self.assertIn("offsets 3 to 6 are lost, 4 in all", self.run_query().stderr)
        self.assertEqual(self.column("v"), list("012789"))

    def test_a_topic_that_is_made_again_is_a_loss(self):
        for length in (2, 8):
            with self.subTest(length):
                self.setUp()
                topic = self.read_after("01234")
                self.broker.delete_topic(topic)
                self.broker.create_topic(topic)
                self.broker.produce(topic, ["new"] * length)
                self.assert_fails("KAFKA_DATA_LOSS", "made anew")

    def test_a_run_ends_where_the_last_offset_is_a_marker(self):
        topic = self.new_topic()
        for value, commit in [("kept", True), ("aborted", False)]:
            self.broker.produce(topic, [value], transaction="writer")
            self.broker.end_transaction("writer", commit)
        self.read_query(topic)
        self.run_query()
        self.assertEqual(self.column("v"), ["kept"])
