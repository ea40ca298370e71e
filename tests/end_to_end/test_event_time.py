"""Watermarks beyond Spark's: fast clocks, draining, late rows and state that never closes."""

import time

from harness import CONSOLE, WeirTest, at, source, timed_source


class EventTime(WeirTest):
    def fast_clock(self, **watermark):
        self.window_query(sources={"events": timed_source(**watermark)})
        for row in [at("10:01"), {"ts": "2099-01-01T00:00:00Z"}, at("10:02"), at("10:03")]:
            self.add(row)
        return self.run_query().stderr

    def test_max_ahead_can_be_unlimited(self):
        self.assertIn("1 late row dropped", self.fast_clock(max_ahead="unlimited"))

    def test_drain_closes_the_last_window_once_and_for_good(self):
        self.window_query()
        self.add(at("10:01"), at("10:02"))
        self.add(at("10:12"))
        self.run_query()
        self.assertEqual(self.counts(), [("10:00", 2)])
        for arguments in [["--drain"], ["--drain"], []]:
            self.assertIn("drained", self.run_query(*arguments).stderr)
            self.assertEqual(self.counts(), [("10:00", 2), ("10:10", 1)])
        self.add(at("10:13"))
        self.assertIn("[CHECKPOINT_DRAINED]", self.run_query(status=1).stderr)

    def test_drain_needs_an_end_and_leaves_a_stateless_query_open(self):
        self.window_query(trigger=None)
        self.assertIn("available_now", self.run_query("--drain", status=2).stderr)
        self.window_query(sql="SELECT k FROM events")
        for key in "ab":
            self.add(at("10:01", k=key))
            self.run_query("--drain")
        self.assertEqual(self.column("k"), ["a", "b"])

    def test_late_rows_are_written_once(self):
        self.window_query()
        self.add(at("10:01"), at("10:30"))
        self.run_query()
        self.window_query(late_rows={"format": "json", "path": "late"})
        self.add(at("10:02", k="unused", v=7), at("10:29"))
        self.assertIn("1 late row dropped", self.run_query().stderr)
        (self.folder / "checkpoint/commits/2").unlink()
        self.run_query()

        self.assertEqual(self.rows("late"), [{"k": "unused", "v": 7, "ts": "2024-06-01T10:02:00.000Z"}])
        self.assertEqual(self.counts(), [("10:00", 1)])

    def test_late_rows_of_a_join_come_from_both_sides(self):
        other = timed_source("other") | {"schema": "k STRING, v STRING, ts TIMESTAMP"}
        sql = "SELECT k FROM events JOIN other USING (k, ts)"
        self.query(
            sources={"events": timed_source(), "other": other}, sql=sql, late_rows={"format": "json", "path": "late"}
        )
        for clock, number, word in (("10:30", 1, "one"), ("10:02", 2, "two")):
            self.add(at(clock, k="a", v=number))
            self.add(at(clock, k="a", v=word), to="other")
            self.run_query()
        late = {"k": "a", "ts": "2024-06-01T10:02:00.000Z"}
        self.assertCountEqual(self.rows("late"), [late | {"v": 2}, late | {"v_2": "two"}])

    def test_sessions_in_update_mode_emit_those_that_changed(self):
        sql = """SELECT date_format(session_window.start, 'HH:mm') AS start, count(*) AS n
        FROM events GROUP BY k, session_window(ts, '5 minutes')"""
        self.query(sources={"events": timed_source(delay="1 hour")}, sql=sql, output_mode="update", sink=CONSOLE)
        for times, changed in [
            (["10:00", "10:08", "10:30"], [("10:00", 1), ("10:08", 1), ("10:30", 1)]),
            (["10:04"], [("10:00", 3)]),
            (["12:00"], [("12:00", 1)]),
            (["10:05"], []),
        ]:
            self.add(*map(at, times))
            self.assertEqual([(row["start"], row["n"]) for row in self.printed(self.run_query())], changed)

    def test_state_ttl_forgets_keys(self):
        self.query(sources={"events": source(drop_duplicates={"columns": ["k"]})}, state_ttl="200 milliseconds")
        for key in "aba":
            self.add({"k": key}, {"k": key})
            self.run_query()
            time.sleep(0.5)
        self.assertEqual(self.column("k"), ["a", "a", "b"])
