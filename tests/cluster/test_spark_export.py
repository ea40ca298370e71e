"""weir export spark. Its programs run here against a recorder; scripts/check_spark_moves.py runs them on Spark."""

import os
import sys
from unittest import mock

from harness import CONSOLE, WeirTest, source, timed_source

AWKWARD = '"""\'\\n\\ \t{x} é #\n"); raise SystemExit("\x7f"'


class Recorder:
    """Stands for any object of PySpark's, and notes the calls of its methods."""

    def __init__(self, calls, name=""):
        self.calls, self.name = calls, name

    def __getattr__(self, name):
        return Recorder(self.calls, name)

    def __call__(self, *arguments, **named):
        self.calls.append((self.name, *arguments, *named.values()))
        return self.name != "exists" and self


class SparkExportTest(WeirTest):
    def export(self, env=None, **keys):
        self.query(**keys)
        return self.weir("export", "spark", "query.yaml", env=env).stdout

    def calls_of(self, program, **env):
        calls = []
        modules = dict.fromkeys(
            ["pyspark", "pyspark.sql"], mock.Mock(SparkSession=Recorder(calls), functions=Recorder(calls))
        )
        with mock.patch.dict(sys.modules, modules), mock.patch.dict(os.environ, env):
            exec(program, {"__name__": "__main__"})
        return calls

    def test_a_stream_asks_for_weirs_defaults_and_says_what_differs(self):
        sql = "SELECT window.start, count(*) AS n\nFROM events GROUP BY window(ts, '1 hour')\n"
        program = self.export(sources={"events": timed_source()}, sql=sql, trigger={"processing_time": "5 seconds"})
        calls = self.calls_of(program)
        for call in [
            ("option", "mode", "FAILFAST"),
            ("option", "maxFileAge", "36500d"),
            ("load", f"file:{self.folder}/in"),
            ("withWatermark", "ts", "1 minute"),
            ("sql", sql),
            ("option", "checkpointLocation", f"file:{self.folder}/checkpoint-spark"),
            ("Path", f"file:{self.folder}/out/_spark_metadata/"),
            ("trigger", "5 seconds"),
        ]:
            self.assertIn(call, calls)
        self.assertEqual(dict(call for call in calls if len(call) == 2)["config"]["spark.sql.session.timeZone"], "UTC")
        self.assertIn("far in the future", program)
        self.assertFalse((self.folder / "checkpoint").exists())

    def test_users_text_stays_text(self):
        sql = f'SELECT :p AS p /* {AWKWARD} */ FROM `a"b`'
        options = {"nullValue": AWKWARD, "mode": "PERMISSIVE"}
        sources = {'a"b': source(format="csv", options=options)}
        calls = self.calls_of(self.export(name=AWKWARD, sources=sources, params={"p": AWKWARD}, sql=sql, sink=CONSOLE))
        for call in ("appName", AWKWARD), ("option", "nullValue", AWKWARD), ("sql", sql, {"p": AWKWARD}):
            self.assertIn(call, calls)
        self.assertIn(("createOrReplaceTempView", '`a"b`'), calls)
        self.assertNotIn(("option", "mode", "FAILFAST"), calls)

    def test_variables_are_read_where_the_program_runs(self):
        options = {"kafka.bootstrap.servers": "${HOST}:${PORT:-9092}", "subscribe": "t", "kafka.client.id": "$${x}"}
        program = self.export(
            env={"HOST": "first-host", "KEY": "first-key", "FLOOR": "987654"},
            config={"fs.s3a.secret.key": "${KEY}", "fs.s3a.access.key": "a"},
            sources={"events": {"format": "kafka", "options": options, "value": {"format": "json", "schema": "k INT"}}},
            params={"floor": "${FLOOR}", "names": ["${KEY}", "007"]},
            sql="SELECT k, offset FROM events",
            checkpoint="s3://bucket/${KEY}",
        )
        self.assertNotRegex(program, "first-|987654")
        calls = self.calls_of(program, HOST="second", KEY="other", FLOOR="7", PORT="")
        for call in [
            ("option", "kafka.bootstrap.servers", "second:9092"),
            ("option", "kafka.client.id", "${x}"),
            ("option", "kafka.isolation.level", "read_committed"),
            ("option", "checkpointLocation", "s3a://bucket/other-spark"),
            ("selectExpr", "value.*", "offset"),
            ("sql", "SELECT k, offset FROM events", {"floor": 7, "names": ["other", "007"]}),
        ]:
            self.assertIn(call, calls)
        self.assertEqual(
            next(call[1] for call in calls if call[0] == "config")["spark.hadoop.fs.s3a.secret.key"], "other"
        )

    def test_every_part_that_spark_cannot_run_is_named_with_its_line(self):
        self.write(
            "query.yaml",
            """\
sources:
  events: {format: json, path: in, schema: "k STRING, ts TIMESTAMP", watermark: {column: ts, delay: 1 hour},
    options: {badRecordsPath: bad}}
functions:
  own: {args: x INT, returns: INT, command: [python3, own.py]}
state_ttl: 1 day
outputs:
  distinct:
    sql: SELECT count(DISTINCT k) FROM events
    output_mode: complete
  over:
    sql: SELECT lag(k) OVER (PARTITION BY k ORDER BY ts), batch_id() FROM events
    late_rows: {format: json, path: late}
    sink: {format: foreach, command: [cat]}
""",
        )
        done = self.weir("export", "spark", "query.yaml", status=2)
        self.assertEqual(done.stdout, "")
        lines = {3: "badRecordsPath", 5: "command", 6: "state_ttl", 9: "DISTINCT", 13: "late_rows", 14: "foreach"}
        for line, part in [*lines.items(), (12, "OVER"), (12, "batch_id")]:
            self.assertRegex(done.stderr, rf"line {line}: .*{part}")

    def test_an_invalid_query_is_refused_as_by_check(self):
        self.query(sql="SELECT missing FROM events")
        self.assertIn("UNRESOLVED_COLUMN", self.weir("export", "spark", "query.yaml", status=2).stderr)
        self.weir("export", "flink", "query.yaml", status=2)
