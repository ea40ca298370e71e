"""weir checkpoint inspect, verify, rewind and copy."""

import shutil
from collections import Counter

from harness import CONSOLE, WeirTest, at, source, timed_source
from test_services.s3 import ACCESS_KEY, BUCKET, S3, SECRET_KEY

ONE_FILE = {"events": source(options={"maxFilesPerTrigger": 1})}
SUMS = {"sources": ONE_FILE, "sql": "SELECT k, sum(v) AS total FROM events GROUP BY k", "output_mode": "complete"}
SNAPSHOT_AFTER = 200


class CheckpointTest(WeirTest):
    def checkpoint(self, *arguments, **options):
        done = self.weir("checkpoint", *arguments, **options)
        return done.stdout + done.stderr

    def add_values(self, *values):
        for value in values:
            self.add({"k": "a", "v": value})

    def last_total(self):
        return self.printed(self.run_query())[-1]["total"]

    def contents(self, folder="checkpoint"):
        return {path: path.read_bytes() for path in (self.folder / folder).rglob("*") if path.is_file()}


class InspectAndVerifyTest(CheckpointTest):
    def test_inspect_lists_the_batches_and_the_state(self):
        self.window_query()
        self.add(at("10:00"))
        self.add(at("10:30"))
        self.run_query()
        (self.folder / "checkpoint/commits/2").unlink()
        text = self.checkpoint("inspect", "checkpoint")
        self.assertEqual(self.checkpoint("inspect", "query.yaml"), text)
        self.assertIn(self.entry("metadata")["id"], text)
        self.assertIn("keeping [count()]", text)
        self.assertRegex(text, r'1 +committed +\S+ +2024-06-01T09:59:00.000Z +events \(json\): {"logOffset":0} to')
        self.assertRegex(text, r"2 +open")

    def test_each_output_has_its_own(self):
        self.query(sql=None, sink=None, outputs={"one": {"sql": "SELECT k FROM events"}})
        self.add_values(1)
        self.run_query()
        self.assertIn("--output", self.checkpoint("inspect", "query.yaml", status=2))
        self.assertIn("no checkpoint here", self.checkpoint("inspect", "checkpoint", status=1))
        self.assertIn("next batch: 1", self.checkpoint("inspect", "query.yaml", "--output", "one"))

    def test_wrong_arguments_are_refused(self):
        for arguments in ["rewind", "x"], ["copy", "x"], ["verify", "x", "y"], ["verify", "x", "--dry-run"], ["y", "x"]:
            self.checkpoint(*arguments, status=2)
        self.checkpoint("rewind", "in", "--to", "0", status=1)
        self.assertEqual(list((self.folder / "in").iterdir()), [])

    def test_verify_names_each_damaged_file_and_changes_nothing(self):
        self.query(**SUMS, sink=CONSOLE)
        self.add_values(1, 2)
        self.run_query()
        before = self.contents()
        self.assertIn("sound", self.checkpoint("verify", "checkpoint"))
        needed = ["metadata", "offsets/1", "sources/events/0", "state/1.changes", "state/2.changes"]
        for path, data in before.items():
            for position in (7, len(data) - 1) if data else ():
                path.write_bytes(data[:position] + bytes([data[position] ^ 4]) + data[position + 1 :])
                self.assertIn(f"{path}:", self.checkpoint("verify", "checkpoint", status=1))
            if str(path.relative_to(self.folder / "checkpoint")) in needed:
                path.unlink()
                self.assertIn(f"{path}:", self.checkpoint("verify", "checkpoint", status=1))
            path.write_bytes(data)
        self.assertEqual(self.contents(), before)


class RewindTest(CheckpointTest):
    def rewind(self, batch, *more, **options):
        return self.checkpoint("rewind", "checkpoint", "--to", str(batch), *more, **options)

    def test_a_sink_sees_just_the_later_batches_twice(self):
        for sink in "json", "delta":
            with self.subTest(sink):
                self.setUp()
                self.query(sources=ONE_FILE, sql="SELECT v FROM events", sink={"format": sink, "path": "out"})
                self.add_values(0, 1, 2, 3)
                self.run_query()
                before = self.contents()
                self.assertIn("batches 2 to 3 twice", self.rewind(1, "--dry-run"))
                self.assertEqual(self.contents(), before)
                self.assertIn("batches 2 to 3 twice", self.rewind(1))
                self.checkpoint("verify", "checkpoint")
                self.add_values(4)
                self.run_query()
                rows = self.weir("sql", "--format", "csv", f"SELECT v FROM {sink}.`out` ORDER BY v").stdout
                self.assertEqual(rows.split()[1:], list("0122334"))

    def test_state_and_watermark_go_back_too(self):
        self.window_query(late_rows={"format": "json", "path": "late"})
        for times in ["10:01"], ["10:02", "10:15"], ["10:16"], ["10:25", "10:03"], ["10:40"]:
            self.add(*map(at, times))
        self.run_query()
        first = self.counts()
        self.assertEqual(first, [("10:00", 2), ("10:10", 2), ("10:20", 1)])
        for runs in 2, 3:
            self.rewind(0)
            self.run_query()
            self.assertEqual(self.counts(), sorted(first * runs))
            self.assertEqual(len(self.rows("late")), runs)

    def test_a_drain_is_undone(self):
        self.window_query()
        self.add(at("10:01"))
        self.run_query("--drain")
        self.rewind(0)
        self.add(at("10:02"))
        self.run_query("--drain")
        self.assertEqual(self.counts(), [("10:00", 1), ("10:00", 2)])

    def test_an_open_batch_is_read_again_whether_or_not_the_sink_has_it(self):
        self.query(sources=ONE_FILE, sql="SELECT v FROM events")
        self.add_values(0, 1)
        self.run_query()
        (self.folder / "checkpoint/commits/1").unlink()
        self.assertIn("If batch 1 reached the sink", self.rewind(0))
        self.run_query()
        self.assertEqual(self.column("v"), [0, 1, 1])

    def test_one_that_was_cut_short_is_refused_and_can_be_done_again(self):
        self.query(**SUMS, sink=CONSOLE)
        self.add_values(1, 10, 100)
        self.run_query()
        self.rewind(0)
        (self.folder / "checkpoint/state/2.changes").unlink()
        self.assertIn("2.changes", self.run_query(status=1).stderr)
        self.rewind(0)
        self.assertEqual(self.last_total(), 111)

    def test_snapshots_are_verified_copied_and_wound_back(self):
        self.query(**SUMS, sink=CONSOLE)
        self.add_values(*[1] * (SNAPSHOT_AFTER + 3))
        self.run_query()
        self.checkpoint("copy", "checkpoint", "copy")
        stored = next((self.folder / "copy/state/files").glob("*.sst"))
        stored.write_bytes(stored.read_bytes()[:-1])
        self.assertIn(str(stored), self.checkpoint("verify", "copy", status=1))
        self.assertIn(str(stored), self.checkpoint("copy", "copy", "second", status=1))
        self.assertFalse((self.folder / "second").exists())

        self.assertIn("no longer kept", self.rewind(5, status=1))
        for batch in SNAPSHOT_AFTER + 1, SNAPSHOT_AFTER - 3:
            self.rewind(batch)
            self.assertEqual(self.last_total(), SNAPSHOT_AFTER + 3)

    def test_it_is_refused_beside_a_running_query_and_for_cleaned_files(self):
        self.query(trigger=None, sources={"events": source(options={"cleanSource": "delete"})})
        self.add_values(1)
        running = self.start("run", "query.yaml")
        self.wait_for_commit(0)
        self.assertIn("CHECKPOINT_IN_USE", self.rewind(0, status=1))
        self.stop(running)
        self.assertIn("nothing to do", self.rewind(0))
        self.assertIn("cleanSource", self.checkpoint("rewind", "query.yaml", "--to", "0", status=1))


class CopyTest(CheckpointTest):
    def test_copies_beside_a_running_query_go_on_with_the_right_state(self):
        rate = {"events": {"format": "rate-micro-batch", "options": {"rowsPerBatch": 10}}}
        query = {
            "sources": rate,
            "sql": "SELECT count(*) AS n, max(value) AS top FROM events",
            "output_mode": "complete",
        }
        self.query(**query, sink={"format": "noop"}, trigger={"processing_time": "20 milliseconds"})
        running = self.start("run", "query.yaml")
        self.wait_until(lambda: any((self.folder / "checkpoint/commits").glob("[1-9]*")))
        for copy in range(4):
            self.checkpoint("copy", "checkpoint", f"copy-{copy}")
        self.stop(running)
        for copy in range(4):
            self.query(**query, sink=CONSOLE, checkpoint=f"copy-{copy}")
            row = self.printed(self.run_query())[-1]
            self.assertEqual(row["n"], row["top"] + 1)
            self.assertGreater(row["n"], 20)

    def test_a_copy_replaces_a_lost_checkpoint(self):
        self.query(
            sources={"events": timed_source() | {"drop_duplicates": {"columns": ["v"]}}}, sql="SELECT v FROM events"
        )
        self.add_values(1, 2)
        self.run_query()
        self.checkpoint("copy", "query.yaml", "copy")
        for taken in "copy", "checkpoint/inner", "query.yaml":
            self.assertIn("new or empty", self.checkpoint("copy", "checkpoint", taken, status=1))
        shutil.rmtree(self.folder / "checkpoint")
        self.checkpoint("copy", "copy", "checkpoint")
        self.add_values(2, 3)
        self.run_query()
        self.assertEqual(Counter(self.column("v")), {1: 1, 2: 1, 3: 1})


class RemoteTest(CheckpointTest):
    def test_every_command_reaches_s3_with_the_query_files_settings(self):
        s3 = self.enterContext(S3())
        keys = {"endpoint": s3.endpoint, "access.key": ACCESS_KEY, "secret.key": SECRET_KEY}
        config = {f"spark.hadoop.fs.s3a.{key}": value for key, value in keys.items()}
        remote = f"s3a://{BUCKET}/checkpoint"
        self.query(**SUMS, sink=CONSOLE, checkpoint=remote, config=config)
        self.add_values(1, 10, 100)
        self.run_query()
        self.assertIn("next batch: 3", self.checkpoint("inspect", "query.yaml"))
        self.checkpoint("copy", "query.yaml", "local")
        self.checkpoint("copy", "query.yaml", remote + "-copy")
        self.checkpoint("rewind", "query.yaml", "--to", "1")
        self.assertIn("sound", self.checkpoint("verify", "query.yaml"))
        self.assertEqual([row["total"] for row in self.printed(self.run_query())], [11, 111])

        state = {"format": "statestore", "path": remote + "-copy"}
        self.query(sources=None, tables={"s": state}, sql="SELECT value.sum FROM s", sink=CONSOLE, config=config)
        self.assertEqual(self.printed(self.run_query()), [{"sum": 111}])
