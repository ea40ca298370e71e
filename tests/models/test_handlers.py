"""Views with `transform_with_state`."""

import json
import shutil
import sys
import time

from handler_cases import CASES, EXPECTED, set_out
from user_code_harness import UserCodeTest

from harness import CONSOLE, ROOT, at, source, timed_source

sys.path.append(str(ROOT / "tests" / "daemon"))
from daemon_harness import DaemonTest, stream

COUNTER = """
    class Counter:
        def init(self, handle):
            self.total = handle.getValueState("total")
        def handleInputRows(self, key, rows, timerValues):
            self.total.update((self.total.get() or 0) + sum(rows.column("v")))
            yield key[0], str(self.total.get())
"""


class HandlerTest(UserCodeTest):
    def view(self, script, rows="SELECT * FROM events", **keys):
        transform = {"key": "k", "schema": "k STRING, text STRING", "command": self.script(script)} | keys
        return {"views": {"handled": {"sql": rows, "transform_with_state": transform}}}

    def handler(self, script, events=None, **keys):
        sources = {"events": events or timed_source()}
        self.query(sources=sources, sql="SELECT * FROM handled", sink=CONSOLE, **self.view(script, **keys))

    def texts(self, *arguments):
        return sorted(row["text"] for row in self.printed(self.run_query(*arguments)))


class LikeSpark(HandlerTest):
    def test_the_cases_give_sparks_rows(self):
        for name, expected in json.loads(EXPECTED.read_text()).items():
            with self.subTest(name):
                for folder in ("in", "checkpoint"):
                    shutil.rmtree(self.folder / folder, ignore_errors=True)
                self.write("query.yaml", json.dumps(set_out(CASES[name], self.folder)))
                if isinstance(expected, str):
                    self.assertIn(expected, self.run_query(status=1).stderr)
                else:
                    self.assertEqual(sorted(self.run_query().stdout.splitlines()), expected)


class State(HandlerTest):
    def test_a_key_comes_once_in_a_batch_with_its_rows_in_order(self):
        script = """
            def handleInputRows(key, rows, timerValues):
                ids = rows.column("id")
                yield "", str(ids == list(range(key[0], 1500000, 5003)))
        """
        view = self.view(script, "SELECT id % 5003 AS k, id FROM range(1500000)")
        self.assertEqual(self.select("SELECT text, count(*) FROM handled GROUP BY text", **view), [("True", 5003)])

    def test_it_outlasts_restarts_replays_and_spills(self):
        self.handler(COUNTER)
        for step, arguments in enumerate([["--threads", "1"], ["--threads", "3", "--state-memory", "1"], []]):
            for _ in range(2):
                self.add(*({"k": str(key), "v": key} for key in range(300)))
            expected = sorted(str(key * (2 * step + batch)) for key in range(300) for batch in (1, 2))
            self.assertEqual(self.texts(*arguments), expected)
        (self.folder / "checkpoint/commits/5").unlink()
        self.assertEqual(self.texts(), sorted(str(key * 6) for key in range(300)))

    def test_values_come_back_as_they_went(self):
        script = """
            import collections, datetime, decimal, weir
            VALUE = (1, 2 ** 70, 0.1, float("inf"), "é", None, True, b"\\0", [(1, [2])], {3: {4}}, datetime.date.max,
                     decimal.Decimal("1.10"), datetime.datetime(2024, 1, 1, tzinfo=datetime.timezone.utc),
                     datetime.timedelta(-1, 2, 3), collections.Counter("aab"), weir.Row(a=()))
            class Keeper(weir.StatefulProcessor):
                def init(self, handle): self.kept = handle.getValueState("kept")
                def handleInputRows(self, key, rows, timerValues):
                    yield weir.Row(text=str(repr(self.kept.get()) == repr(VALUE)))
                    self.kept.update(VALUE)
        """
        self.handler(script)
        for expected in ["False", "True"]:
            self.add({"k": "a"})
            self.assertEqual(self.texts(), [expected])

    def test_list_and_map_state_act_as_lists_and_dictionaries_whose_entries_expire(self):
        script = """
            import json, random
            from weir._state import Current, ListState, MapState, drop_expired, first_expiry
            def handleInputRows(key, rows, timerValues):
                chance, current = random.Random(1), Current()
                current.state, items, entries = {}, [], {}
                listed, mapped = ListState(current, "l", 30), MapState(current, "m", 20)
                for now in range(3000):
                    current.now = now
                    if chance.random() < 0.3:
                        current.state = json.loads(json.dumps(current.state))
                    drop_expired(current.state, now)
                    items = [(item, end) for item, end in items if end > now]
                    entries = {key: entry for key, entry in entries.items() if entry[1] > now}
                    key, step = (chance.randrange(6),), chance.randrange(40)
                    if step == 0: listed.put([now, key]); items = [(now, now + 30), (key, now + 30)]
                    elif step == 1: mapped.clear(); entries = {}
                    elif step < 6: listed.appendValue(now); items.append((now, now + 30))
                    elif step < 20: mapped.updateValue(key, [now]); entries[key] = [now], now + 20
                    elif step < 30: mapped.removeKey(key); entries.pop(key, None)
                    assert list(listed.get()) == [item for item, _ in items]
                    assert dict(mapped.iterator()) == {key: entry[0] for key, entry in entries.items()}
                    assert mapped.getValue(key) == entries.get(key, [None])[0] and mapped.exists() == bool(entries)
                    assert first_expiry(current.state) == min((e[1] for e in [*items, *entries.values()]), default=None)
                return [("", "agreed")]
        """
        self.assertEqual(self.select("SELECT text FROM handled", **self.view(script, "SELECT 1 AS k")), [("agreed",)])

    def test_another_key_or_time_mode_is_refused(self):
        self.handler(COUNTER)
        self.add({"k": "a", "v": 1})
        self.run_query()
        for change in [{"key": "v"}, {"time_mode": "event_time"}]:
            self.handler(COUNTER, **change)
            self.assertIn("STATE_SCHEMA_NOT_COMPATIBLE", self.run_query(status=1).stderr)


class Timers(HandlerTest):
    def test_drain_fires_each_event_time_timer_once(self):
        script = """
            class Ticker:
                def init(self, handle): self.handle = handle
                def handleInputRows(self, key, rows, timerValues): self.handle.registerTimer(2 ** 50)
                def handleExpiredTimer(self, key, timerValues, expiredTimerInfo):
                    self.handle.registerTimer(1)
                    yield "", key[0]
        """
        self.handler(script, time_mode="event_time")
        self.add(at("10:00", k="a"), at("10:00", k="b"))
        self.assertEqual(self.texts(), [])
        self.assertEqual(self.texts("--drain"), ["a", "b"])

    def test_a_finite_run_fires_the_processing_time_timers_that_are_due_and_a_replay_does_the_same(self):
        script = """
            class Reminder:
                def init(self, handle): self.handle = handle
                def handleInputRows(self, key, rows, timerValues):
                    self.handle.registerTimer(timerValues.getCurrentProcessingTimeInMs() + next(rows).v)
                def handleExpiredTimer(self, key, timerValues, expiredTimerInfo):
                    yield "", f"{key[0]} at {timerValues.getCurrentProcessingTimeInMs()}"
        """
        self.handler(script, source(), time_mode="processing_time")
        self.add({"k": "soon", "v": 1}, {"k": "late", "v": 10**9})
        self.assertEqual(self.texts(), [])
        time.sleep(0.002)
        [fired] = self.texts()
        self.assertRegex(fired, "^soon at")
        (self.folder / "checkpoint/commits/1").unlink()
        self.assertEqual(self.texts(), [fired])


class Failures(HandlerTest):
    def failing(self, script, status=1, **keys):
        return self.failure("SELECT * FROM handled", status, **self.view(script, "SELECT 'a' AS k, 1 AS v", **keys))

    def test_misuse_names_its_line(self):
        script = """
            class Faulty:
                def init(self, handle): self.handle = handle
                def handleInputRows(self, key, rows, timerValues):
                    {}
        """
        for line, expected in [
            ("yield 1 / 0", "ZeroDivisionError"),
            ("yield {'txt': 1}", "a row has 'txt'"),
            ("self.handle.registerTimer(1)", "timers need `time_mode"),
            ("self.handle.getListState('s', ttlDurationMs=5)", "needs `time_mode: processing_time`"),
            ("self.handle.getValueState('s').update(self)", "state cannot hold a Faulty"),
        ]:
            self.assertRegex(self.failing(script.format(line)), rf"code.py:4:9: \[USER_CODE_FAILED\] .*{expected}")

    def test_a_failed_batch_runs_again_once_the_handler_is_mended(self):
        self.handler(COUNTER)
        self.add({"k": "a", "v": 1})
        self.add({"k": "a", "v": 2}, {"k": "b"})
        self.assertIn("code.py:5:9", self.run_query(status=1).stderr)
        self.handler(COUNTER.replace('rows.column("v")', "row.v or 0 for row in rows"))
        self.assertEqual(self.texts(), ["0", "3"])

    def test_definitions_that_are_refused(self):
        self.assertIn("there is no column `kk`", self.failing("", 2, key="kk"))
        self.assertIn("EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE", self.failing("", 2, event_time_column="text"))
        self.handler(COUNTER, source(), time_mode="event_time")
        self.assertIn("needs a column with a watermark", self.weir("check", "query.yaml", status=2).stderr)

    def test_the_protocol_in_another_language(self):
        script = """
            read -r start; echo '{"ready":{}}'
            while read -r work; do
              echo "$work" >> seen
              echo '{"rows":[["k"],["text"]]}'; echo '{"done":{"states":[{"mine": 1}],"timers":[[9999999999999]]}}'
            done
        """
        self.script(script, "code.sh")
        self.handler("", rows="SELECT k, ts FROM events", time_mode="event_time", command=["sh", "code.sh"])
        self.add(at("10:00", k="a"))
        self.add(at("10:01", k="a"))
        self.assertEqual(self.texts(), ["text", "text"])
        work = json.loads((self.folder / "seen").read_text().splitlines()[1])["handle"]
        self.assertGreater(work.pop("processing_time"), 0)
        times = {"batch": 1, "watermark": 1717235940000, "fire_until": 1717235940000}
        state = {"keys": [["a"]], "states": [{"mine": 1}], "timers": [[9999999999999]], "counts": [1]}
        self.assertEqual(work, times | state | {"rows": [["a"], ["2024-06-01T10:01:00.000000Z"]]})


class InTheDaemon(HandlerTest, DaemonTest):
    def submit(self, daemon, name, script, **keys):
        view = self.view("", **keys, command=self.script(script, f"{name}.py"))
        daemon.submit(stream(name, sql="SELECT * FROM handled", **view))

    def test_state_is_shown_and_expires_and_timers_fire_without_input(self):
        script = """
            class Brief:
                def init(self, handle):
                    self.handle = handle
                    self.brief = handle.getValueState("brief", ttlDurationMs=1)
                    self.lasting = handle.getValueState("lasting")
                def handleInputRows(self, key, rows, timerValues):
                    self.brief.update(1)
                    if key == ("kept",):
                        self.lasting.update(2)
                        self.handle.registerTimer(timerValues.getCurrentProcessingTimeInMs() + 1)
                        self.handle.registerTimer(4102444800000)
                def handleExpiredTimer(self, key, timerValues, expiredTimerInfo):
                    yield key[0], f"{self.brief.get()} {self.lasting.get()}"
        """
        daemon = self.serve(allow={"roots": ["."], "commands": True})
        self.add({"k": "kept"}, {"k": "forgotten"})
        self.submit(daemon, "brief", script, time_mode="processing_time")
        self.submit(daemon, "faulty", COUNTER)
        self.wait_until(lambda: self.rows("out/brief") == [{"k": "kept", "text": "None 2"}])
        [operator] = daemon.get("/v1/queries/brief/state")["operators"]
        shown = {"k": "kept", "state": '{"lasting":{"value":[2]}}', "timers": ["2100-01-01T00:00:00.000Z"]}
        self.assertEqual(operator["rows"], [shown])
        self.assertIn("faulty.py:5:9", json.dumps(daemon.wait_for("faulty", state="failed")))
        daemon.wait_for("brief", state="running")

    def test_commands_must_be_allowed(self):
        daemon = self.serve()
        functions = {"f": {"returns": "INT", "command": ["true"]}}
        for query in [stream("q", **self.view("")), stream("q", functions=functions)]:
            self.assertIn("PERMISSION_DENIED", daemon.request("POST", "/v1/queries", query, status=None).text)
