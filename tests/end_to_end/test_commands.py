"""The command line: its commands, triggers, signals and terminal."""

import os
import pty
import select
import signal
import time

from harness import CONSOLE, ROOT, TIMEOUT, WeirTest, at, source

ENDLESS_BATCH = {"format": "rate-micro-batch", "options": {"rowsPerBatch": 2_000_000_000}}


class Commands(WeirTest):
    def test_check_and_explain_create_nothing(self):
        self.window_query(
            sources={"events": source(options={"badRecordsPath": "bad"}, watermark={"column": "ts", "delay": "1 day"})},
            late_rows={"format": "json", "path": "late"},
        )
        self.assertIn("valid stream in append mode", self.weir("check", "query.yaml").stdout)
        self.assertEqual(self.weir("check", "query.yaml", "--schema").stdout, "struct<start:string,n:bigint>\n")
        self.assertRegex(self.weir("explain", "query.yaml").stdout, "(?is)aggregate.*watermark.*events")
        self.assertEqual(sorted(path.name for path in self.folder.rglob("*")), ["in", "query.yaml"])

    def test_comparisons_and_columns_are_pushed_into_the_decoder(self):
        self.add(*({"k": k, "v": v} for k in ("a", "b", None) for v in (1, 2, 3, 4, None)))
        self.query(sql="SELECT v FROM events WHERE k = 'b' AND 1 < v AND v <= 1 + 2")
        self.assertIn("events [k, v], pushed down: k = 'b', v > 1, v <= 3", self.weir("explain", "query.yaml").stdout)
        self.assertIn("15 rows in, 2 out", self.run_query().stderr)
        self.assertEqual(self.column("v"), [2, 3])
        self.add({"k": "a", "ts": "soon"})
        self.assertIn("MALFORMED_RECORD", self.run_query(status=1).stderr)

    def test_bad_arguments_have_status_2(self):
        self.query()
        for arguments in [[], ["walk"], ["run"], ["run", "query.yaml", "--threads", "0"]]:
            self.assertNotEqual(self.weir(*arguments, status=2).stderr, "")
        self.assertIn("--state-memory", self.run_query("--state-memory", "plenty", status=2).stderr)
        self.run_query("--state-memory", "64m", "--threads", "3")

    def test_the_function_reference_is_up_to_date(self):
        reference = self.weir("functions", "--markdown").stdout
        self.assertTrue(reference == (ROOT / "docs/functions.md").read_text(), "run `make docs`")

    def test_once_takes_everything_in_one_batch(self):
        self.add({"k": "a"})
        self.add({"k": "b"})
        self.query(sources={"events": source(options={"maxFilesPerTrigger": 1})}, trigger="once")
        self.assertIn("1 batch, 2 rows in, 2 out", self.run_query().stderr)

    def test_processing_time_paces_the_batches(self):
        rate = {"format": "rate-micro-batch", "options": {"rowsPerBatch": 1}}
        self.query(
            sources={"events": rate}, sql="SELECT * FROM events", trigger={"processing_time": "200 milliseconds"}
        )
        process = self.start("run", "query.yaml")
        self.wait_for_commit(3)
        self.stop(process)
        self.assertGreaterEqual(self.entry("offsets/3")["clock"] - self.entry("offsets/0")["clock"], 399_000)


class Signals(WeirTest):
    def test_either_signal_stops_cleanly_and_removes_a_temporary_checkpoint(self):
        temporary = self.folder / "temporary"
        temporary.mkdir()
        self.add(at("10:01"))
        self.window_query(checkpoint=None, trigger={"processing_time": "1 hour"}, sink=CONSOLE)
        for number in [signal.SIGINT, signal.SIGTERM]:
            process = self.start("run", "query.yaml", env={"TMPDIR": str(temporary)})
            self.wait_until(lambda: list(temporary.glob("*/commits/0")))
            process.send_signal(number)
            printed, errors = process.communicate(timeout=TIMEOUT)
            self.assertEqual((process.returncode, printed), (0, ""), errors)
            self.assertIn("1 row in, 0 out", errors)
            self.assertEqual(list(temporary.iterdir()), [])

    def test_a_long_batch_is_abandoned(self):
        self.query(sources={"e": ENDLESS_BATCH}, sql="SELECT upper(string(value)) FROM e", sink={"format": "noop"})
        process = self.start("run", "query.yaml")
        self.wait_until((self.folder / "checkpoint/offsets/0").exists)
        self.assertIn("0 batches", self.stop(process))
        self.assertFalse((self.folder / "checkpoint/commits/0").exists())

    def test_a_second_signal_still_ends_in_good_order(self):
        self.query(sources={"e": ENDLESS_BATCH}, sql="SELECT upper(string(value)) FROM e", sink={"format": "noop"})
        process = self.start("run", "query.yaml")
        self.wait_until((self.folder / "checkpoint/offsets/0").exists)
        process.send_signal(signal.SIGINT)
        self.assertIn("0 batches", self.stop(process))
        self.assertFalse((self.folder / "checkpoint/commits/0").exists())

    def test_a_closed_pipe_fails_the_batch(self):
        self.add({"k": "a"})
        self.query(sink=CONSOLE)
        reader, writer = os.pipe()
        os.close(reader)
        process = self.start("run", "query.yaml", stdout=writer)
        os.close(writer)
        self.assertEqual(process.wait(TIMEOUT), 1)
        self.assertEqual(self.printed(self.run_query()), [{"k": "a"}])


class Sql(WeirTest):
    def test_formats(self):
        sql = "SELECT id, 'a,' || id AS text FROM range(2) ORDER BY id DESC"
        self.assertIn("|1  |a,1 |\n|0  |a,0 |\n", self.weir("sql", sql).stdout)
        self.assertEqual(self.weir("sql", sql, "--format", "csv").stdout, 'id,text\n1,"a,1"\n0,"a,0"\n')
        jsonl = self.weir("sql", sql, "--format", "jsonl").stdout
        self.assertEqual(jsonl, '{"id":1,"text":"a,1"}\n{"id":0,"text":"a,0"}\n')

    def test_a_script_is_cut_at_semicolons_and_stops_at_an_error(self):
        script = "SELECT ';' AS `a;`; -- not; here\n;/* nor; /* here; */ */ SELECT 'it\\'s;' b;\n"
        script += "SELECT 1 c; SELECT x; SELECT 2"
        done = self.weir("sql", "--format", "jsonl", input=script, status=2)
        self.assertEqual(done.stdout, '{"a;":";"}\n{"b":"it\'s;"}\n{"c":1}\n')
        self.assertIn("stdin:3:20: [UNRESOLVED_COLUMN", done.stderr)
        self.assertIn("DIVIDE_BY_ZERO", self.weir("sql", "SELECT 1 / id FROM range(1)", status=1).stderr)

    def test_files_and_a_query_files_tables(self):
        self.add(at("10:01", k="a", v=2), at("10:02", k="b", v=3))
        self.assertEqual(self.weir("sql", "SELECT sum(v) s FROM json.`in`", "--format", "csv").stdout, "s\n5\n")
        self.assertIn("bigint", self.weir("sql", "DESCRIBE json.`in`").stdout)
        self.window_query(views={"big": {"sql": "SELECT * FROM events WHERE v > 2"}})
        done = self.weir("sql", "--tables", "query.yaml", "--format", "csv", "SELECT k FROM big")
        self.assertEqual(done.stdout, "k\nb\n")


class OnATerminal(WeirTest):
    def start_on_terminal(self, *arguments):
        self.terminal, device = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        self.screen = ""
        environment = {"HOME": str(self.folder), "TERM": "xterm"}
        process = self.start(*arguments, stdin=device, stdout=device, stderr=device, env=environment)
        self.addCleanup(os.close, device)
        return process

    def read_until(self, text):
        """Returns the screen's new text, up to and with `text`."""
        deadline = time.monotonic() + TIMEOUT / 2
        while text not in self.screen:
            self.assertLess(time.monotonic(), deadline, f"{text!r} is not in {self.screen!r}")
            if select.select([self.terminal], [], [], 0.1)[0]:
                self.screen += os.read(self.terminal, 65536).decode()
        before, _, self.screen = self.screen.partition(text)
        return before + text

    def test_the_status_line_is_erased_before_results(self):
        self.add(at("10:01"))
        self.window_query(trigger=None, sink=CONSOLE)
        process = self.start_on_terminal("run", "query.yaml")
        self.read_until("waiting for input  watermark 2024-06-01 10:00:00  state 1 rows")
        self.add(at("10:30"))
        self.assertTrue(self.read_until('{"batch"').endswith('\r\x1b[K{"batch"'))
        self.stop(process)

    def test_the_shell_survives_errors_and_keeps_its_history(self):
        process = self.start_on_terminal("sql")
        for typed, answer in [("SELECT nope;\n", "UNRESOLVED_COLUMN"), ("SELECT 6 * 7;\n", "|42")]:
            self.read_until("weir> ")
            os.write(self.terminal, typed.encode())
            self.read_until(answer)
        self.read_until("weir> ")
        os.write(self.terminal, b"SELECT count(*) FROM range(1000000000000) WHERE id % 2 = 2;\n")
        self.read_until("rows/s")
        process.send_signal(signal.SIGINT)
        self.read_until("QUERY_CANCELLED")
        self.read_until("weir> ")
        os.write(self.terminal, b"SELECT 6 * 7;\n")
        self.read_until("|42")
        self.read_until("weir> ")
        os.write(self.terminal, b"SELECT 'abandoned\n")
        self.read_until("-> ")
        time.sleep(0.2)  # Until it waits for a key.
        process.send_signal(signal.SIGINT)
        self.read_until("weir> ")
        os.write(self.terminal, b"exit\n")
        self.assertEqual(process.wait(TIMEOUT), 0)

        self.start_on_terminal("sql")
        self.read_until("weir> ")
        os.write(self.terminal, b"\x1b[A\n")
        self.read_until("|42")
