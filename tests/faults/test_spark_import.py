"""weir checkpoint import-spark, on checkpoints in Spark's formats. scripts/check_spark_moves.py uses Spark's own."""

import json
import urllib.parse

from kafka_harness import KafkaTest

from harness import WeirTest, source
from test_services.kafka import Record


class Importing:
    def spark_batch(self, batch, *offsets, committed=True):
        self.write("spark/metadata", '{"id":"da092832-68be-49bb-8476-bcf8dde74066"}')
        lines = [offset if offset == "-" else json.dumps(offset, separators=(",", ":")) for offset in offsets]
        self.write(f"spark/offsets/{batch}", "\n".join(["v1", '{"batchWatermarkMs":0,"conf":{}}', *lines]))
        if committed:
            self.write(f"spark/commits/{batch}", 'v1\n{"nextBatchWatermarkMs":0}')

    def take_over(self, *more, **options):
        done = self.weir("checkpoint", "import-spark", "spark", "query.yaml", *more, **options)
        return done.stdout + done.stderr


class FilesTest(Importing, WeirTest):
    def spark_files(self, name, files):
        """`files` has each one's batch by its path."""
        uris = {"file://" + urllib.parse.quote(str(path), safe="/=é"): batch for path, batch in files.items()}
        lines = [json.dumps({"path": uri, "timestamp": 2**42, "batchId": batch}) for uri, batch in uris.items()]
        self.write(f"spark/sources/{name}", "\n".join(["v1", *lines]))

    def test_compacted_and_later_entries_count_up_to_the_committed_batch(self):
        files = [self.write(f"in/p=1/{v} %é.json", json.dumps({"k": str(v)}) + "\n") for v in range(6)]
        self.spark_files("0/2.compact", {self.folder / "in/gone": 0} | {files[v]: v for v in range(3)})
        self.spark_files("0/3", {files[3]: 3})
        self.spark_files("0/4", {files[4]: 4})
        self.spark_batch(7, {"logOffset": 3})
        self.query()
        self.assertIn("4 of its 6 files", self.take_over())
        self.assertIn("has batches already", self.take_over(status=1))
        self.run_query()
        self.assertEqual(self.column("k"), ["4", "5"])

    def test_an_open_batch_is_refused_and_its_files_are_read_once_it_is_dropped(self):
        files = [self.add({"k": str(v)}) for v in range(3)]
        self.spark_files("0/2.compact", {file: v for v, file in enumerate(files)})
        self.spark_batch(1, {"logOffset": 1})
        self.spark_batch(2, {"logOffset": 2}, committed=False)
        self.query()
        self.assertRegex(self.take_over(status=1), r"(?s)batch 2 is not committed.*availableNow.*offsets/2")
        self.assertFalse((self.folder / "checkpoint").exists())
        (self.folder / "spark/offsets/2").unlink()
        self.take_over()
        self.run_query()
        self.assertEqual(self.column("k"), ["2"])

    def test_sources_are_matched_by_what_they_read(self):
        self.spark_files("1/0", {self.add({"k": "read"}, to="b"): 0})
        self.spark_files("2/0", {self.add({"k": "read"}, to="a"): 0})
        for name in "abc":
            self.add({"k": name}, to=name)
        self.spark_batch(0, "-", {"logOffset": 0}, {"logOffset": 0})
        self.query(
            sources={name: source(name) for name in "abc"}, sql=" UNION ALL ".join(f"TABLE {name}" for name in "abc")
        )
        self.take_over()
        self.run_query()
        self.assertEqual(self.column("k"), ["a", "b", "c"])

    def test_files_that_spark_saw_elsewhere_need_their_old_folder(self):
        self.spark_files("0/0", {"/old/place/" + self.add({"k": "read"}).name: 0})
        self.add({"k": "new"})
        self.spark_batch(0, {"logOffset": 0})
        self.query()
        self.assertIn("--moved-from", self.take_over(status=1))
        self.take_over("--moved-from", "/old/place")
        self.run_query()
        self.assertEqual(self.column("k"), ["new"])

    def test_what_cannot_be_taken_over_is_refused(self):
        self.query()
        self.assertIn("no checkpoint here", self.take_over(status=1))
        self.spark_batch(0, {"logOffset": 1})
        self.assertIn("Spark's", self.weir("checkpoint", "inspect", "spark", status=1).stderr)
        self.spark_files("0/1", {})
        self.assertIn("sources/0/0", self.take_over(status=1))
        self.write("spark/sources/0/0", "v1\n{")
        self.assertIn("does not name a file", self.take_over(status=1))
        self.spark_batch(1, {"sourceVersion": 1, "reservoirId": "x"})
        self.assertIn("neither Kafka's nor", self.take_over(status=1))
        self.spark_batch(2, "-", "-")
        self.write("spark/sources/0/0", "v1")
        self.assertIn("2 sources", self.take_over(status=1))
        self.write("spark/state/0/0/1.delta", "")
        self.assertIn("stateful", self.take_over(status=1))
        self.assertFalse((self.folder / "checkpoint").exists())


class TopicsTest(Importing, KafkaTest):
    def test_kafka_goes_on_from_sparks_offsets_and_can_be_wound_back(self):
        topic, copies = self.new_topic(partitions=2), self.new_topic()
        self.broker.produce(topic, [Record(value=f"{p}{v}", partition=p) for p in (0, 1) for v in range(3)])
        self.spark_batch(4, {topic: {"1": 1, "0": 2}})
        self.read_query(copies)
        self.assertIn("none of the query's sources", self.take_over(status=1))
        self.read_query(topic, sql="SELECT value FROM events", sink=self.kafka_sink(copies))
        self.take_over()
        self.run_query()
        self.assertCountEqual(self.values(copies), ["02", "11", "12"])
        self.weir("checkpoint", "rewind", "checkpoint", "--to", "0")
        self.run_query()
        self.assertCountEqual(self.values(copies), ["02", "11", "12"] * 2)

    def test_a_clusters_checkpoint_is_verified_and_copied_but_not_wound_back(self):
        topic = self.new_topic(partitions=2)
        self.broker.produce(topic, ["a", "b", "a"])
        sql = "SELECT value, count(*) FROM events GROUP BY value"
        self.read_query(topic, sql=sql, output_mode="update", sink={"format": "noop"}, cluster={"group": "g"})
        self.run_query()
        self.weir("checkpoint", "copy", "checkpoint", "copy")
        self.assertIn("carry it back", self.weir("checkpoint", "rewind", "copy", "--to", "0", status=1).stderr)
        for changelog in (self.folder / "copy").glob("cluster/*/tasks/1/*/1.changes*"):
            changelog.rename(changelog.with_name("2" + changelog.name[1:]))
        self.assertIn("1.changes", self.weir("checkpoint", "verify", "copy", status=1).stderr)
