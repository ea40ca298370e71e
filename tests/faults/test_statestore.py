"""`format: statestore`, which reads a checkpoint's state without its query."""

import json
import sys

from harness import CONSOLE, WeirTest, at, source, timed_source

NOOP = {"format": "noop"}
TIMED = {"events": timed_source()}
WINDOW = {"start": "2024-06-01T10:00:00.000Z", "end": "2024-06-01T10:10:00.000Z"}
AGGREGATES = """count(*),
  count(DISTINCT v), sum(v), sum(v * 1.5), avg(v), min(ts), max(string(v)), first(v) IGNORE NULLS,
  collect_list(v), percentile_approx(v, array(0.5, 0.9)), approx_count_distinct(v, 0.1), stddev(v), max_by(ts, v),
  listagg(string(v), '-') WITHIN GROUP (ORDER BY v DESC), percentile_cont(0.25) WITHIN GROUP (ORDER BY v),
  count(*) FILTER (WHERE v > 1), max(make_dt_interval(v)), min(named_struct('a b', v)), max(NULL)"""

HANDLER = """class Keep:
    def init(self, handle):
        self.last = handle.getValueState("last")

    def handleInputRows(self, key, rows, timerValues):
        self.last.update(rows.column("v")[-1])
        yield key
"""


class StateStoreTest(WeirTest):
    def read(self, sql="SELECT key, value FROM state", status=0, **options):
        table = {"format": "statestore", "path": "checkpoint", "options": options}
        self.write("read.yaml", json.dumps({"tables": {"state": table}, "sql": sql, "sink": CONSOLE}))
        done = self.weir("run", "read.yaml", status=status)
        return done.stderr if status else sorted(self.printed(done), key=json.dumps)

    def stream(self, sql, *batches, **keys):
        self.query(**{"sources": TIMED, "sql": sql, "sink": NOOP} | keys)
        for rows in batches:
            self.add(*rows)
        return self.run_query()

    def contents(self):
        return {path: path.stat().st_mtime_ns for path in (self.folder / "checkpoint").rglob("*")}

    def test_aggregates_give_what_the_query_gives(self):
        rows = [at("10:00", k="ab"[v % 2], v=v) for v in range(7)]
        sql = f"SELECT k, to_json(struct({AGGREGATES})) AS v FROM events GROUP BY k"
        done = self.stream(sql, rows[:3], rows[3:], output_mode="complete", sink=CONSOLE, trigger="once")
        before = self.contents()

        def values(rows):
            return {row["k"]: list(json.loads(row["v"]).values()) for row in rows}

        self.assertEqual(values(self.read("SELECT key.k, to_json(value) AS v FROM state")), values(self.printed(done)))
        self.assertEqual(self.contents(), before)

    def test_the_columns_and_batch_id_are_sparks(self):
        sql = "SELECT count(*) AS n, sum(v), sum(v + 1) FROM events GROUP BY k, window(ts, '10 minutes')"
        self.stream(sql, [at("10:01", k="a", v=5)], [at("10:02", k="a", v=7)], [at("11:00", k="b", v=1)])
        key = {"k": "a", "window": WINDOW}
        self.assertEqual(self.read(batchId=0), [{"key": key, "value": {"count": 1, "sum": 5, "sum_2": 6}}])
        self.assertEqual(self.read(batchId=1), [{"key": key, "value": {"count": 2, "sum": 12, "sum_2": 14}}])
        self.assertEqual(self.read("SELECT key.k FROM state WHERE partition_id BETWEEN 0 AND 255"), [{"k": "b"}])
        self.assertEqual(
            self.weir("sql", "--format=csv", "SELECT count(*) n FROM statestore.`checkpoint`").stdout, "n\n1\n"
        )
        self.assertIn("STDS_COMMITTED_BATCH_UNAVAILABLE", self.read(batchId=9, status=2))
        for wrong in {"operatorId": 1}, {"joinSide": "left"}, {"storeName": "x"}, {"batch": 1}:
            self.assertIn(next(iter(wrong)), self.read(**wrong, status=2))

    def test_each_operator_has_its_id(self):
        sql = "SELECT a.k, a.v, b.ts FROM once a JOIN events b ON a.k = b.k LIMIT 10"
        views = {"once": {"sql": "SELECT k, v FROM events", "drop_duplicates": {"columns": ["k"]}}}
        self.stream(sql, [at("10:00", k="a", v=1), at("10:10", k="a", v=2)], views=views, sources={"events": source()})
        self.assertEqual(self.read(), [{"key": {"k": "a"}, "value": {}}])
        self.assertIn("joinSide", self.read(operatorId=1, status=2))
        self.assertEqual(
            self.read(operatorId=1, joinSide="left"), [{"key": {"field0": "a"}, "value": {"k": "a", "v": 1}}]
        )
        self.assertEqual(
            [row["value"]["ts"] for row in self.read(operatorId=1, joinSide="RIGHT")], list(WINDOW.values())
        )
        self.assertEqual(self.read(operatorId=2), [{"key": {}, "value": {"count": 2}}])

    def test_sessions_are_a_row_each(self):
        sql = "SELECT k, collect_list(v), count(*) FROM events GROUP BY session_window(ts, '5 minutes'), k"
        rows = [at("10:00", k="a", v=1), at("10:05", k="a", v=2), at("11:00", k="a", v=3)]
        self.stream(sql, rows, output_mode="complete")
        first, second = self.read()
        self.assertEqual(
            first, {"key": {"session_window": WINDOW, "k": "a"}, "value": {"collect_list": [1, 2], "count": 2}}
        )
        self.assertEqual(second["value"], {"collect_list": [3], "count": 1})

    def test_over_shows_the_rows_that_it_holds(self):
        self.stream("SELECT k, sum(v) OVER (PARTITION BY k ORDER BY ts) FROM events", [at("10:00", k="a", v=4)])
        self.assertEqual(self.read("SELECT key.k, value.v FROM state"), [{"k": "a", "v": 4}])

    def test_a_handlers_state_is_text(self):
        self.write("keep.py", HANDLER)
        handler = {"key": ["k"], "schema": "k STRING", "command": [sys.executable, "keep.py"]}
        views = {"kept": {"sql": "SELECT k, v FROM events", "transform_with_state": handler}}
        self.stream("SELECT * FROM kept", [at("10:00", k="a", v=4321)], views=views)
        (row,) = self.read()
        self.assertEqual((row["key"], row["value"]["timers"]), ({"k": "a"}, []))
        self.assertIn("4321", row["value"]["state"])

    def test_a_removed_aggregate_is_gone_from_earlier_batches_too(self):
        self.stream("SELECT collect_set(v), count(*), sum(v) FROM events", [at("10:00", v=5)], output_mode="complete")
        self.stream("SELECT sum(v) FROM events", [at("10:00", v=7)], output_mode="complete")
        self.assertEqual([self.read(batchId=batch)[0]["value"] for batch in (0, 1)], [{"sum": 5}, {"sum": 12}])

    def test_the_layout_holds_no_parameter_and_is_written_again_if_damaged(self):
        self.query(
            params={"salt": "${SALT}"},
            sql="SELECT sha2(concat(:salt, k), 256) AS h, count_if(k = :salt) FROM events WHERE k != :salt GROUP BY 1",
            output_mode="update",
            sink=NOOP,
        )
        self.add({"k": "a"})
        self.run_query(env={"SALT": "hunter2hunter2"})
        layout = self.folder / "checkpoint/state/layout"
        self.assertNotIn(b"hunter2", layout.read_bytes())
        layout.write_text("")
        self.assertIn("state/layout", self.read(status=2))
        self.run_query(env={"SALT": "hunter2hunter2"})
        self.assertEqual(self.read("SELECT value.count_if FROM state"), [{"count_if": 0}])

    def test_a_query_without_state_is_refused(self):
        self.assertIn("no batch is committed", self.read(status=2))
        self.stream("SELECT k FROM events", [at("10:00")])
        self.assertIn("keeps no state", self.read(status=2))
