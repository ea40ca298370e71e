"""Scalar, table and aggregate functions with a `command`."""

import signal
import time

from user_code_harness import BATCH, UserCodeTest

from harness import TIMEOUT, at, source, timed_source


class FunctionTest(UserCodeTest):
    def function(self, script, args="x BIGINT", returns="BIGINT", name="f", **keys):
        spec = {"args": args, "returns": returns, "command": self.script(script)} | keys
        return {"functions": {name: {key: value for key, value in spec.items() if value}}}


class Scalars(FunctionTest):
    def test_a_plain_function_hides_a_built_in_one_and_may_print(self):
        script = """
            import os
            print("loading", flush=True)
            def helper(ip): return ip.split(".")[0]
            def locate(ip):
                print("looking at", ip)
                os.system("echo from a grandchild")
                return ip and {"10": "home"}.get(helper(ip))
        """
        self.query(
            sql="SELECT v, LOCATE(ip => k) AS place FROM events",
            **self.function(script, "ip STRING", "STRING", "locate"),
        )
        self.add({"k": "10.0.0.1", "v": 1}, {"k": "192.0.2.1", "v": 2}, {"v": 3})
        done = self.run_query()
        self.assertEqual(self.rows(), [{"v": 1, "place": "home"}, {"v": 2}, {"v": 3}])
        self.assertRegex(done.stderr, "(?s)loading.*looking at 10.0.0.1")

    def test_check_starts_no_child(self):
        self.query(sql="SELECT f(1) AS y", **BATCH, **self.function("open('started', 'w')"))
        self.assertEqual(self.weir("check", "query.yaml", "--schema").stdout.strip(), "struct<y:bigint>")
        self.assertFalse((self.folder / "started").exists())

    def test_many_rows_on_several_threads_with_and_without_nulls(self):
        keys = self.function("def f(x, y): return None if x is None else x * y", "x INT, y DOUBLE", "DOUBLE")
        sql = """SELECT count_if(f(x, id / 3) <=> x * (id / 3))
                 FROM (SELECT id, if(id % 50000 = 7, NULL, int(id)) AS x FROM range(200000))"""
        self.assertEqual(self.select(sql, "--threads", "3", **keys), [(200000,)])

    def test_every_type_comes_back_as_it_went(self):
        values = {
            "BOOLEAN": ("true", "True"),
            "TINYINT": ("-128Y", "-128"),
            "BIGINT": ("9223372036854775807", "9223372036854775807"),
            "FLOAT": ("1.5F", "1.5"),
            "DOUBLE": ("double('NaN')", "nan"),
            "DECIMAL(30,10)": ("12345678901234567890.0123456789", "Decimal('12345678901234567890.0123456789')"),
            "STRING": (r"'\"é\n😀'", r"""'"é\n😀'"""),
            "BINARY": ("X'00ff'", r"b'\x00\xff'"),
            "DATE": ("DATE '0033-01-02'", "datetime.date(33, 1, 2)"),
            "TIMESTAMP": (
                "TIMESTAMP '2024-06-01 01:02:03.000004'",
                "datetime.datetime(2024, 6, 1, 1, 2, 3, 4, tzinfo=datetime.timezone.utc)",
            ),
            "TIMESTAMP_NTZ": ("TIMESTAMP_NTZ '2024-06-01'", "datetime.datetime(2024, 6, 1, 0, 0)"),
            "INTERVAL DAY": ("INTERVAL 2 DAYS", "\"INTERVAL '2' DAY\""),
            "ARRAY<DOUBLE>": ("array(double('-inf'), NULL)", "[-inf, None]"),
            "MAP<INT,DECIMAL(2,1)>": ("map(1, 0.5)", "{1: Decimal('0.5')}"),
            "STRUCT<a: DATE, b: ARRAY<STRING>>": ("struct(NULL, array('x'))", "{'a': None, 'b': ['x']}"),
        }
        command = self.script("def same(*values): return repr(values), values")
        args = ", ".join(f"c{index} {kind}" for index, kind in enumerate(values))
        functions = {"same": {"args": args, "returns": f"text STRING, back STRUCT<{args}>", "command": command}}
        literals = ", ".join(
            f"CAST({literal} AS {kind}) AS c{n}" for n, (kind, (literal, _)) in enumerate(values.items())
        )
        sql = f"""SELECT r.text, to_json(r.back) = sent
                  FROM (SELECT same(*) AS r, to_json(struct(*)) AS sent FROM (SELECT {literals}))"""
        expected = "(" + ", ".join(text for _, text in values.values()) + ")"
        self.assertEqual(self.select(sql, functions=functions), [(expected, True)])

    def test_vectorized_and_explicit_functions(self):
        script = """
            import weir
            @weir.vectorized
            def lengths(xs): return [len(xs)] * len(xs)
            if __name__ == "__main__":
                weir.run(f=lengths)
        """
        self.assertEqual(self.select("SELECT f(id) FROM range(3)", **self.function(script)), [(3,)] * 3)
        self.assertEqual(
            self.select("SELECT f() FROM range(2)", **self.function("def f(): return 7", None)), [(7,)] * 2
        )

    def test_the_protocol_in_another_language(self):
        script = """
            read -r start; echo "$start" > seen; echo '{"ready": {}}'
            while read -r call; do echo "$call" >> seen; echo '{"result": [5, null]}'; done
        """
        self.script(script, "code.sh")
        functions = {"f": {"args": "x BIGINT, s STRING", "returns": "INT", "command": ["sh", "code.sh"]}}
        self.assertEqual(self.select("SELECT f(id, 'a') FROM range(2)", functions=functions), [(5,), ()])
        start, call = (self.folder / "seen").read_text().splitlines()
        self.assertIn('"role":"function","name":"f"', start)
        self.assertEqual(call, '{"call":{"count":2,"args":[[0,1],["a","a"]]}}')

    def test_a_table_function(self):
        script = """
            class Words:
                def eval(self, text):
                    for place, word in enumerate(text.split()):
                        yield (word, place) if place else {"word": word}
        """
        keys = self.function(script, "text STRING", "word STRING, place INT", "words", kind="table")
        self.assertEqual(self.select("SELECT * FROM words('a b')", **keys), [("a",), ("b", 1)])
        lines = "VALUES (1, 'x y'), (2, '') t(id, line)"
        self.assertEqual(
            self.select(f"SELECT id, word FROM {lines}, LATERAL words(line)", **keys), [(1, "x"), (1, "y")]
        )
        sql = f"SELECT id, w FROM {lines} LATERAL VIEW OUTER words(line) AS w, p"
        self.assertEqual(self.select(sql, **keys), [(1, "x"), (1, "y"), (2,)])


class Failures(FunctionTest):
    def failing(self, script, **keys):
        return self.failure("SELECT f(id) FROM range(3)", **self.function(script, **keys))

    def test_an_error_names_its_line(self):
        script = """
            import json
            def f(x):
                return json.loads("{")
        """
        self.assertRegex(self.failing(script), r"(?s)code.py:3:5: \[USER_CODE_FAILED\] JSONDecodeError.*json.loads")
        self.assertRegex(self.failing("\n\ndef f(x) pass"), r"code.py:2:1: \[USER_CODE_FAILED\] SyntaxError")
        self.assertRegex(self.failing("import absent"), "code.py:1:1: .*No module named 'absent'")
        self.assertRegex(self.failing("x = 1"), "query.yaml:.*must define a function `f`")
        wrong_row = "def f(x):\n    yield 1, 2, 3"
        self.assertRegex(
            self.failing(wrong_row, returns="a INT, b INT", kind="table"), "code.py:2:5: .*a value for each"
        )

    def test_a_value_that_does_not_fit(self):
        for value in ["0.5", "2 ** 63", "'1'", "[1]"]:
            self.assertRegex(self.failing(f"def f(x): return {value}"), "does not fit `f`, which is BIGINT")
        self.assertIn("type object cannot be returned", self.failing("def f(x): return object()"))

    def test_a_child_that_dies_hangs_or_floods(self):
        self.assertIn("killed by signal 9", self.failing("import os\ndef f(x): os.kill(os.getpid(), 9)"))
        self.assertIn("hung", self.failing("import time\ndef f(x): time.sleep(60)", timeout="300ms"))
        self.assertIn("flooded its standard error", self.failing("def f(x):\n while True: print('x' * 99999)")[-4000:])

    def test_wrong_answers(self):
        answers = {
            "hello": "wrote 'hello'",
            '{"ack":1}': "came while weir was waiting for 'result'",
            '{"result":[1]}': "has 1 values where it should have 3",
            '{"result":{}}': "where an array is due",
            '{"result":"AAAA"}': "their bytes in base64",
            '{"error":{"message":"no","file":"f.go","line":7}}': "f.go:7: [USER_CODE_FAILED] no",
        }
        for answer, expected in answers.items():
            script = f"import sys\nprint('{{\"ready\":{{}}}}', '{answer}', sep='\\n', flush=True)\nsys.stdin.read()"
            self.assertIn(expected, self.failing(script))

    def test_a_cancelled_query_does_not_wait_for_its_function(self):
        script = "import time\ndef f(x):\n open('started', 'w')\n time.sleep(600)"
        self.query(sql="SELECT f(1)", **BATCH, **self.function(script))
        process = self.start("run", "query.yaml")
        self.wait_until((self.folder / "started").exists)
        self.wait_until(lambda: process.send_signal(signal.SIGINT) or time.sleep(0.2) or process.poll() is not None)
        self.assertIn("QUERY_CANCELLED", process.communicate(timeout=TIMEOUT)[1])

    def test_definitions_that_are_refused(self):
        for keys, expected in [
            ({"returns": None}, "returns"),
            ({"sql": "x"}, "either `sql` or `command`"),
            ({"kind": "table"}, "a list of names and types"),
            ({"args": "x INT, y INT"}, "call it as f(x, y)"),
        ]:
            self.assertIn(expected, self.failure("SELECT f(1)", status=2, **self.function("", **keys)))


class Aggregates(FunctionTest):
    TRAIL = """
        class Trail:
            def zero(self): return []
            def reduce(self, seen, x): return seen if x is None else seen.append(x) or seen
            def merge(self, first, second): return first + second
            def finish(self, seen): return seen
    """

    def trail(self):
        return self.function(self.TRAIL, returns="ARRAY<BIGINT>", name="trail", kind="aggregate")

    def test_it_sees_what_collect_list_sees(self):
        same = "trail({0}){1} = collect_list({0}){1}".format
        queries = [
            f"SELECT {same('id', '')} FROM range(0)",
            f"SELECT {same('nullif(id, 5)', '')} FROM range(30000) GROUP BY id % 7",
            f"SELECT {same('id', ' FILTER (WHERE id % 3 = 0)')} FROM range(500) GROUP BY ROLLUP(id % 2)",
            f"SELECT {same('DISTINCT id % 100', '')} FROM range(500)",
            f"SELECT {same('id', ' OVER (ORDER BY id ROWS 70 PRECEDING)')} FROM range(200)",
            f"SELECT {same('id', '')} FROM range(500) GROUP BY window(timestamp_seconds(id), '2 minutes', '1 minute')",
            """SELECT sort_array(trail(id)) = sort_array(collect_list(id)) FROM range(4000)
               GROUP BY session_window(timestamp_seconds(id * 7919 % 200), '3 seconds')""",
        ]
        sql = " UNION ALL ".join(f"SELECT every(same) FROM ({query}) t(same)" for query in queries)
        self.assertEqual(self.select(sql, "--threads", "2", **self.trail()), [(True,)] * len(queries))

    def test_its_state_outlasts_a_restart(self):
        sql = "SELECT k, trail(v) AS seen FROM events GROUP BY window(ts, '10 minutes'), k"
        self.query(sources={"events": timed_source()}, sql=sql, **self.trail())
        self.add(*(at("10:01", k="a", v=v) for v in range(100)), at("10:02", k="b", v=-1))
        self.run_query()
        self.add(at("10:03", k="a", v=100), at("10:20", k="a", v=0))
        self.run_query()
        self.assertEqual(self.rows(), [{"k": "a", "seen": list(range(101))}, {"k": "b", "seen": [-1]}])

    def test_plain_functions_in_update_mode(self):
        script = "def zero(): return 1\ndef reduce(product, x): return product * x"
        sources = {"events": source(options={"maxFilesPerTrigger": 1})}
        self.add({"v": 2}, {"v": 3})
        self.add({"v": 7})
        keys = self.function(script, kind="aggregate") | {"output_mode": "update", "checkpoint": "checkpoint"}
        self.assertEqual(
            self.select("SELECT f(v) FROM events", sources=sources, trigger="available_now", **keys), [(6,), (42,)]
        )
