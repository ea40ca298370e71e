"""A query that is changed between runs keeps its state where that is right, and is otherwise refused."""

from harness import CONSOLE, WeirTest, at, source, timed_source

SUMS = "SELECT k, count(*) AS n, sum(v) AS total, collect_list(v) AS every FROM events GROUP BY k"
SESSIONS = "SELECT k, {} FROM events GROUP BY k, session_window(ts, '1 hour')"
JOIN = "SELECT a.v AS x, b.v AS y FROM events a JOIN events b ON a.k = b.k AND a.v < b.v"
WINDOWS = "SELECT window.start, count(*) AS n FROM events GROUP BY window(ts, '{} minutes')"


class ChangedQueryTest(WeirTest):
    def first_run(self, sql, **keys):
        self.setUp()
        self.keys = {"sql": sql, "output_mode": "complete", "sink": CONSOLE} | keys
        self.query(**self.keys)
        self.add(at("10:00", k="a", v=1), at("10:01", k="a", v=2))
        self.run_query("--threads", "1")
        self.add(at("10:02", k="a", v=4), at("10:03", k="a", v=-8))

    def next_run(self, *arguments, **changes):
        self.query(**self.keys | changes)
        return self.printed(self.run_query(*arguments))

    def files(self):
        paths = [path for name in ("checkpoint", "out") for path in (self.folder / name).rglob("*")]
        return {path: path.is_file() and path.read_bytes() for path in paths}

    def assert_refused(self, *parts, **changes):
        before = self.files()
        self.query(**self.keys | changes)
        errors = self.run_query(status=1).stderr
        for part in (*parts, "change the query back", "new checkpoint"):
            self.assertIn(part, errors)
        self.assertEqual(self.files(), before)

    def test_changes_that_keep_an_aggregates_state(self):
        whole = {"k": "a", "n": 4, "total": -1, "every": [1, 2, 4, -8]}
        changes = {
            SUMS.replace("GROUP", "WHERE v > 0 GROUP"): {"k": "a", "n": 3, "total": 7, "every": [1, 2, 4]},
            SUMS.replace("GROUP", "WHERE ts IS NOT NULL GROUP") + " HAVING n > 1": whole,
            "SELECT collect_list(v) a, sum(v) b, k c, count(*) d FROM events e GROUP BY c": {
                "a": [1, 2, 4, -8],
                "b": -1,
                "c": "a",
                "d": 4,
            },
            "SELECT sum(w) * 2 AS twice FROM (SELECT k AS j, v AS w FROM events) GROUP BY j": {"twice": -2},
            "SELECT k, collect_list(v) AS every FROM events GROUP BY k": {"k": "a", "every": [1, 2, 4, -8]},
            "SELECT k, count(*) AS n FROM events GROUP BY k": {"k": "a", "n": 4},
            "SELECT k FROM events GROUP BY k": {"k": "a"},
        }
        for sql, row in changes.items():
            with self.subTest(sql):
                self.first_run(SUMS)
                self.assertEqual(self.next_run(sql=sql), [row])
                self.add(at("10:04", k="b", v=1))
                self.assertIn(row, self.next_run(sql=sql))

    def test_another_thread_count_sink_option_or_source_column(self):
        wider = {"events": source(schema="extra DATE, ts TIMESTAMP, v INT, k STRING")}
        self.first_run(SUMS)
        self.assertEqual(self.next_run("--threads", "5", sources=wider)[0]["total"], -1)

        self.first_run(
            WINDOWS.format(10),
            sources={"events": timed_source()},
            output_mode="append",
            sink={"format": "json", "path": "out"},
        )
        sink = {"format": "json", "path": "out", "options": {"timestampFormat": "HH:mm", "maxRecordsPerFile": 1}}
        self.next_run("--drain", sink=sink, sources={"events": timed_source(delay="2 minutes")})
        self.assertEqual(self.counts(), [("10:00", 4)])

    def test_sessions_lose_an_aggregate(self):
        self.first_run(SESSIONS.format("collect_set(v), count(*), sum(v) AS total"))
        self.assertEqual(self.next_run(sql=SESSIONS.format("sum(v) AS s")), [{"k": "a", "s": -1}])

    def test_a_join_keeps_its_rows_under_a_new_filter_and_new_names(self):
        self.first_run(JOIN, output_mode="append")
        rows = self.next_run(sql="SELECT y AS first, x AS second FROM (" + JOIN + ") WHERE x > 0")
        self.assertCountEqual(rows, [{"first": 4, "second": 1}, {"first": 4, "second": 2}])

    def test_duplicates_stay_dropped_under_a_new_filter_and_new_columns(self):
        self.first_run(
            "SELECT k FROM events", output_mode="append", sources={"events": source(drop_duplicates={"columns": ["k"]})}
        )
        self.add(at("10:04", k="b", v=1))
        self.assertEqual(self.next_run(sql="SELECT v, k AS name FROM events WHERE v > 0"), [{"v": 1, "name": "b"}])

    def test_other_changes_to_state_are_refused_with_old_and_new(self):
        self.first_run(SUMS)
        changes = {
            SUMS.replace("sum(v)", "max(v)"): "max(events.v)",
            SUMS.replace("sum(v)", "sum(v + 1)"): "(events.v + 1)",
            SUMS.replace("AS n", "AS n, min(ts)"): "min(events.ts)",
            SUMS.replace("SELECT k,", "SELECT") + ", v": "events.k: string, events.v: int",
            SUMS.replace("SELECT k,", "SELECT").replace("BY k", "BY upper(k)"): "upper(events.k)",
        }
        for sql, new in changes.items():
            with self.subTest(sql):
                self.assert_refused("STATE_SCHEMA_NOT_COMPATIBLE", "stored:", "sum(", "now:", new, sql=sql)
        self.assert_refused("of int", "of bigint", sources={"events": source(schema="k STRING, v BIGINT")})
        self.assert_refused("complete mode", "update mode", output_mode="update")
        self.assert_refused(
            "`events` (json)", "`other` (json)", sources={"other": source()}, sql=SUMS.replace("events", "other")
        )
        self.assertEqual(self.next_run()[0]["total"], -1)

    def test_a_removed_aggregate_cannot_come_back(self):
        self.first_run(SUMS)
        self.next_run(sql="SELECT k, count(*) FROM events GROUP BY k")
        self.assert_refused("STATE_SCHEMA_NOT_COMPATIBLE", sql=SUMS)

    def test_a_refusal_writes_nothing_to_a_file_sink(self):
        self.first_run(
            WINDOWS.format(10),
            sources={"events": timed_source()},
            output_mode="append",
            sink={"format": "json", "path": "out/old"},
        )
        self.assert_refused("10 minutes", "5 minutes", sql=WINDOWS.format(5))
        self.assert_refused("no state", sql="SELECT k FROM events")
        self.assert_refused("5 minutes", sql=WINDOWS.format(5), sink={"format": "json", "path": "out/new"})
