"""Delta Lake's sink, stream and static table, each checked against the deltalake package."""

import datetime
import decimal
import json
import shutil

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake
from sink_kills import kill_repeatedly, overtake_paused_run

from harness import CONSOLE, TIMEOUT, WeirTest, source
from test_services.s3 import S3

ONE_FILE = {"maxFilesPerTrigger": 1}
BATCH = {"sources": None, "trigger": None, "checkpoint": None}
INSTANT = datetime.datetime(2024, 6, 1, 10, 0, 0, 120000, datetime.UTC)
# In SQL, in Python and in Arrow.
PLAIN = {
    "s": ("'a/b=c %20é:+'", "a/b=c %20é:+", pa.string()),
    "n": ("-7L", -7, pa.int64()),
    "b": ("true", True, pa.bool_()),
    "x": ("12.50", decimal.Decimal("12.50"), pa.decimal128(4, 2)),
    "d": ("DATE '2024-06-01'", INSTANT.date(), pa.date32()),
    "t": ("TIMESTAMP '2024-06-01 10:00:00.12Z'", INSTANT, pa.timestamp("us", "UTC")),
    "w": ("TIMESTAMP_NTZ '2024-06-01 10:00:00.12'", INSTANT.replace(tzinfo=None), pa.timestamp("us")),
}


def read(table):
    return pa.table(QueryBuilder().register("t", table).execute("SELECT * FROM t").read_all()).to_pylist()


class DeltaTest(WeirTest):
    def setUp(self):
        super().setUp()
        self.path = self.folder / "table"
        self.log = self.path / "_delta_log"

    def append(self, *keys, **options):
        write_deltalake(self.path, pa.table({"k": list(keys)}), mode="append", **options)

    def keys(self):
        return sorted(row["k"] for row in read(DeltaTable(self.path)))

    def to_table(self, sql="SELECT k FROM events", sink=None, **keys):
        self.query(sql=sql, sink={"format": "delta", "path": "table"} | (sink or {}), **keys)

    def insert(self, sql, sink=None, status=0, **keys):
        self.to_table(sql, sink, **BATCH, **keys)
        return self.run_query(status=status).stderr

    def select(self, sql="SELECT k FROM t ORDER BY k", status=0, **options):
        self.query(
            tables={"t": {"format": "delta", "path": "table", "options": options}}, sql=sql, sink=CONSOLE, **BATCH
        )
        done = self.run_query(status=status)
        return done.stderr if status else [next(iter(row.values())) for row in self.printed(done)]

    def commit(self, *actions):
        version = len(list(self.log.glob("*.json")))
        self.write(f"table/_delta_log/{version:020}.json", "".join(json.dumps(each) + "\n" for each in actions))

    def clean_log(self, before):
        for version in range(before):
            (self.log / f"{version:020}.json").unlink()


class Sink(DeltaTest):
    def run_with(self, key, **options):
        self.add({"k": key})
        return self.run_query(**options).stderr

    def test_types_as_values_and_as_partitions(self):
        columns = ", ".join(f"if(id = 0, {sql}, NULL) AS {name}" for name, (sql, _, _) in PLAIN.items())
        sql = f"SELECT id, array(named_struct('m', map('a', 1Y))) AS nested, {columns} FROM range(2)"
        nested = [{"m": [("a", 1)]}]
        expected = [
            {"id": 0, "nested": nested} | {name: value for name, (_, value, _) in PLAIN.items()},
            {"id": 1, "nested": nested} | dict.fromkeys(PLAIN),
        ]
        for partitions in [[], list(PLAIN)]:
            shutil.rmtree(self.path, ignore_errors=True)
            self.insert(sql, {"partition_by": partitions}, config={"spark.sql.session.timeZone": "Asia/Tokyo"})
            table = DeltaTable(self.path)
            self.assertEqual(sorted(read(table), key=lambda row: row["id"]), expected)
            self.assertEqual(table.metadata().partition_columns, partitions)
            self.assertEqual(sum(pa.table(table.get_add_actions())["num_records"].to_pylist()), 2)

    def test_a_replayed_batch_adds_nothing(self):
        self.to_table()
        self.run_with("a")
        self.append("other")
        self.run_with("b")
        (self.folder / "checkpoint/commits/1").unlink()
        self.run_with("c")
        self.assertEqual(self.keys(), ["a", "b", "c", "other"])

    def test_a_lost_checkpoint_or_table_is_refused(self):
        self.to_table()
        self.run_with("a")
        shutil.move(self.folder / "checkpoint", self.folder / "moved")
        self.assertIn("checkpoint which is gone", self.run_with("b", status=1))
        shutil.rmtree(self.path)
        self.to_table(checkpoint="moved")
        self.assertIn("holds none of them", self.run_query(status=1).stderr)

    def test_log_checkpoints_stand_in_for_the_commits_before_them(self):
        self.append("gone")
        DeltaTable(self.path).delete()
        self.to_table(sources={"events": source(options=ONE_FILE)})
        keys = [f"k{number:02}" for number in range(21)]
        for key in keys[:-1]:
            self.add({"k": key})
        self.run_query()
        self.assertEqual(json.loads((self.log / "_last_checkpoint").read_text())["version"], 20)
        self.clean_log(before=20)
        (self.log / f"{10:020}.checkpoint.parquet").unlink()
        self.run_with(keys[-1])
        self.assertEqual((self.keys(), self.select()), (keys, keys))
        self.assertEqual(len(DeltaTable(self.path).vacuum(0, enforce_retention_duration=False)), 1)

    def test_writers_side_by_side(self):
        for number in range(25):
            self.add({"k": str(number)})
        writers = []
        for name in "abc":
            events = {"events": source(options=ONE_FILE)}
            self.to_table(f"SELECT '{name}' || k AS k FROM events", sources=events, checkpoint=name)
            (self.folder / "query.yaml").rename(self.folder / f"{name}.yaml")
            writers.append(self.start("run", f"{name}.yaml"))
        for writer in writers:
            errors = writer.communicate(timeout=TIMEOUT)[1]
            self.assertEqual(writer.returncode, 0, errors)
        self.assertEqual(self.keys(), sorted(f"{name}{number}" for name in "abc" for number in range(25)))

    def test_two_runs_of_one_checkpoint_write_a_batch_once(self):
        self.assertIn("another run of this query", overtake_paused_run(self))
        self.assertEqual(self.keys(), ["a", "b"])

    def test_an_existing_tables_schema_rules(self):
        schema = pa.schema([pa.field("k", pa.string(), False), ("n", pa.int64()), ("p", pa.string())])
        DeltaTable.create(self.path, schema, partition_by=["p"])
        self.insert("SELECT 1 AS N, 'a' AS k")
        for sql, message in [
            ("SELECT 1 AS n", "NOT_NULL"),
            ("SELECT 'b' AS k, 1.5 AS n", "is DECIMAL(2,1) in the query, but BIGINT"),
            ("SELECT 'b' AS k, 1 AS more", "mergeSchema"),
        ]:
            self.assertIn(message, self.insert(sql, status=1))
        self.assertIn("partitioned by [p]", self.insert("SELECT 'b' AS k, 1 AS n", {"partition_by": ["n"]}, 1))
        self.insert("SELECT 'b' AS k, 'x' AS p, 2 AS more", {"options": {"mergeSchema": True}})
        self.assertCountEqual(
            read(DeltaTable(self.path)),
            [{"k": "a", "n": 1, "p": None, "more": None}, {"k": "b", "n": None, "p": "x", "more": 2}],
        )

    def test_the_option_or_else_the_config_limits_a_files_rows(self):
        config = {"spark.sql.files.maxRecordsPerFile": 2}
        self.insert("SELECT id AS k FROM range(6)", config=config)
        self.assertEqual(len(DeltaTable(self.path).file_uris()), 3)
        self.insert("SELECT id AS k FROM range(6, 12)", {"options": {"maxRecordsPerFile": 0}}, config=config)
        self.assertEqual(len(DeltaTable(self.path).file_uris()), 4)
        self.assertEqual(self.keys(), list(range(12)))

    def test_features_are_refused_by_name(self):
        self.append("a")
        DeltaTable(self.path).alter.add_constraint({"long": "k <> ''"})
        self.assertIn("checkConstraints", self.insert("SELECT 'b' AS k", status=1))
        self.commit({"protocol": {"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": ["rowTracking"]}})
        self.assertIn("rowTracking", self.insert("SELECT 'b' AS k", status=1))
        self.assertEqual(self.select(), ["a"])
        features = {"readerFeatures": ["deletionVectors"], "writerFeatures": ["deletionVectors"]}
        self.commit({"protocol": {"minReaderVersion": 3, "minWriterVersion": 7} | features})
        self.assertIn("deletionVectors", self.select(status=2))

    def test_50_kills(self):
        events = {"events": source(options=ONE_FILE)}
        self.to_table("SELECT k, v FROM events", {"partition_by": ["k"]}, sources=events, trigger=None)
        rows = kill_repeatedly(self, 50)
        self.assertEqual(sorted(row["v"] for row in read(DeltaTable(self.path))), list(range(rows)))


class Table(DeltaTest):
    def test_types_as_values_and_as_partitions(self):
        columns = {name: pa.array([value, None], kind) for name, (_, value, kind) in PLAIN.items()}
        same = " AND ".join(f"{name} <=> if(id = 0, {sql}, NULL)" for name, (sql, _, _) in PLAIN.items())
        for partitions in [None, list(PLAIN)]:
            shutil.rmtree(self.path, ignore_errors=True)
            write_deltalake(self.path, pa.table({"id": [0, 1]} | columns), partition_by=partitions)
            self.assertEqual(self.select(f"SELECT {same} FROM t"), [True, True])
            self.assertEqual(self.select("SELECT id FROM t WHERE n < 0"), [0])

    def test_versions_and_checkpoints(self):
        self.append("a", "b")
        DeltaTable(self.path).delete("k = 'a'")
        DeltaTable(self.path).create_checkpoint()
        self.append("c")
        self.assertEqual([self.select(versionAsOf=v) for v in range(3)], [["a", "b"], ["b"], ["b", "c"]])
        self.assertEqual(self.select(timestampAsOf="2999-01-01"), ["b", "c"])
        self.assertIn("newest is 2", self.select(versionAsOf=3, status=2))
        self.clean_log(before=1)
        self.assertEqual(self.select(), ["b", "c"])
        self.assertIn("lacks version 0", self.select(versionAsOf=0, status=2))

    def test_a_missing_or_damaged_log(self):
        self.assertIn("no Delta table", self.select(status=2))
        self.append("a")
        for text in ["", '{"add":', '{"add":{"path":1}}', "[" * 100000, '{"metaData":{"id":"","schemaString":"1"}}']:
            self.write(f"table/_delta_log/{1:020}.json", text)
            self.assertIn("DELTA_LOG_DAMAGED", self.select(status=2))


class Stream(DeltaTest):
    def follow(self, status=0, checkpoint="checkpoint", **options):
        """The keys of each batch that has any."""
        table = {"format": "delta", "path": "table", "options": options}
        self.query(sources={"events": table}, sink=CONSOLE, checkpoint=checkpoint)
        done = self.run_query(status=status)
        self.errors = done.stderr
        batches = {}
        for line in map(json.loads, done.stdout.splitlines()):
            batches.setdefault(line["batch"], []).append(line["row"]["k"])
        return list(batches.values())

    def test_the_table_comes_first_and_then_its_appends(self):
        for key in "abcx":
            self.append(key)
        DeltaTable(self.path).delete("k = 'x'")
        self.assertEqual(self.follow(maxFilesPerTrigger=2), [["a", "b"], ["c"]])
        self.append("d")
        DeltaTable(self.path).optimize.compact()
        self.append("e")
        self.assertEqual(self.follow(), [["d", "e"]])
        (self.folder / "checkpoint/commits/2").unlink()
        self.assertEqual(self.follow(), [["d", "e"]])
        self.assertEqual(self.follow(), [])

    def test_where_to_start(self):
        for key in "abc":
            self.append(key)
        self.assertEqual(self.follow(startingVersion=1, maxBytesPerTrigger=1), [["b"], ["c"]])
        self.assertEqual(self.follow(checkpoint="timed", startingTimestamp="2000-01-01"), [["a", "b", "c"]])
        self.assertEqual(self.follow(checkpoint="latest", startingVersion="latest"), [])
        self.append("d")
        self.assertEqual(self.follow(checkpoint="latest", startingVersion="latest"), [["d"]])

    def test_changes_stop_it_unless_they_are_to_be_skipped(self):
        self.append("a")
        self.follow()
        self.append("b", "c")
        DeltaTable(self.path).delete("k = 'a'")
        DeltaTable(self.path).delete("k = 'b'")
        self.append("d")
        self.assertEqual(self.follow(status=1), [["b", "c"]])
        self.assertIn("version 2 deletes rows", self.errors)
        self.follow(status=1, ignoreDeletes=True)
        self.assertIn("version 3 changes rows", self.errors)
        self.assertEqual(self.follow(skipChangeCommits=True), [["d"]])

    def test_lost_commits_and_another_table_are_noticed(self):
        self.append("a")
        self.follow()
        self.append("b")
        self.append("c")
        DeltaTable(self.path).create_checkpoint()
        self.clean_log(before=2)
        self.follow(status=1)
        self.assertIn("version 1 is next, but is gone", self.errors)
        self.assertEqual(self.follow(failOnDataLoss=False), [["c"]])
        shutil.rmtree(self.path)
        for key in "wxyz":
            self.append(key)
        self.follow(status=1)
        self.assertIn("another Delta table", self.errors)

    def test_a_running_stream_sees_new_commits(self):
        self.append("a")
        self.query(sources={"events": {"format": "delta", "path": "table"}}, trigger=None)
        process = self.start("run", "query.yaml")
        self.wait_for_commit(0)
        self.append("b")
        self.wait_for_commit(1)
        self.stop(process)
        self.assertEqual(self.column("k"), ["a", "b"])


class OnS3(DeltaTest):
    @classmethod
    def setUpClass(cls):
        cls.settings = cls.enterClassContext(S3()).settings()

    def test_weir_and_deltalake_share_a_table(self):
        url = self.settings["S3_URL"] + "/table"
        storage = self.settings | {"AWS_ALLOW_HTTP": "true"}
        events = {"events": source(options=ONE_FILE)}
        self.to_table("SELECT k, v FROM events", {"path": url, "partition_by": ["k"]}, sources=events)
        for v in range(12):
            self.add({"k": "a b/c", "v": v})
        self.run_query(env=self.settings)
        more = pa.table({"k": ["d"], "v": pa.array([12], pa.int32())})
        write_deltalake(url, more, mode="append", storage_options=storage)
        self.assertEqual(sorted(row["v"] for row in read(DeltaTable(url, storage_options=storage))), list(range(13)))
        self.query(sources={"events": {"format": "delta", "path": url}}, sql="SELECT v FROM events", checkpoint="back")
        self.run_query(env=self.settings)
        self.assertEqual(self.column("v"), list(range(13)))
