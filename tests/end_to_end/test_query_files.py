"""How a query file is read, and how its faults are reported."""

import json
import random
import textwrap
import time

import yaml

from harness import CONSOLE, WeirTest, source


class Faults(WeirTest):
    def refusal(self, text, **options):
        self.write("query.yaml", text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n"))
        done = self.run_query(status=2, **options)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def assert_points_at(self, message, line, column, word):
        self.assertIn(f"query.yaml:{line}:{column}: ", message)
        lines = message.splitlines()
        caret = next(index for index, text in enumerate(lines) if text.strip(" |").startswith("^"))
        self.assertTrue(lines[caret - 1][lines[caret].index("^") :].startswith(word), message)

    def test_unknown_key_names_the_nearest(self):
        message = self.refusal("sql: SELECT 1\noutput_mod: append\n")
        self.assert_points_at(message, 2, 1, "output_mod")
        self.assertIn("did you mean `output_mode`?", message)

    def test_unknown_option_names_the_nearest(self):
        message = self.refusal("""
            sources:
              e: {format: json, path: in, schema: k STRING, options: {maxFilePerTrigger: 1}}
            sql: SELECT * FROM e
        """)
        self.assert_points_at(message, 2, 59, "maxFilePerTrigger")
        self.assertIn("`maxFilesPerTrigger`", message)

    def test_repeated_key(self):
        self.assert_points_at(self.refusal("sql: SELECT 1\nname: a\nsql: SELECT 2\n"), 3, 1, "sql")

    def test_sql_errors_give_the_line_of_the_file_in_every_style(self):
        styles = {
            "plain": ("name: q\nsql: SELECT nope FROM range(1)\n", 2, 13),
            "quoted": ('name: q\nsql: "SELECT nope FROM range(1)"\n', 2, 14),
            "anchored": ("name: q\nsql: &a SELECT nope FROM range(1)\n", 2, 16),
            "literal": ("name: q\nsql: |\n  SELECT id,\n\n    nope\n  FROM range(1)\n", 5, 5),
            "commented": ("name: q\nsql: | # why\n    SELECT id, -- first\n      nope\n    FROM range(1)\n", 4, 7),
            "folded": ("name: q\nsql: >\n  SELECT id, 'a  b',\n  nope\n  FROM range(1)\n", 4, 3),
            "wrapped": ("name: q\nsql: SELECT id,\n   nope FROM range(1)\n", 3, 4),
            "windows": ("\ufeffname: é\r\nsql: |\r\n  SELECT id,\r\n  nope FROM range(1)\r\n", 4, 3),
        }
        for style, (text, line, column) in styles.items():
            with self.subTest(style):
                message = self.refusal(text.encode())
                self.assertIn("[UNRESOLVED_COLUMN", message)
                self.assert_points_at(message, line, column, "nope")

    def test_schema_and_watermark_errors(self):
        text = "sources:\n  e:\n    format: json\n    path: in\n    schema: {}\n    watermark: {}\nsql: SELECT 1\n"
        self.assert_points_at(self.refusal(text.format("ts TIMESTMP", "{column: ts, delay: 1 day}")), 5, 16, "TIMESTMP")
        self.assert_points_at(self.refusal(text.format("ts TIMESTAMP", "{column: tz, delay: 1 day}")), 6, 25, "tz")
        self.assert_points_at(self.refusal(text.format("ts TIMESTAMP", "{column: ts, delay: soon}")), 6, 36, "soon")
        self.assertIn("needs a TIMESTAMP", self.refusal(text.format("ts INT", "{column: ts, delay: 1 day}")))

    def test_files_that_are_no_query(self):
        for text, cause in [
            (b"", "must be a map"),
            (b"- sql\n", "must be a map"),
            (b"name: q\n", "needs the key `sql`"),
            (b"sql:\n", "must be given a value"),
            (b"sql: [\n", "not valid YAML"),
            (b"sql: SELECT 1\n---\nsql: SELECT 2\n", "second YAML document"),
            (b"sql: SELECT '\xff'\n", "not UTF-8"),
            (b"sql: &a [*a]\n", "its own anchor"),
            (b"sql: " + b"[" * 100_000, "INVALID_QUERY_FILE"),
            (b"#" * (5 << 20), "up to 4 MiB"),
            (b"sources: {../up: {format: rate}}\nsql: SELECT 1\n", "cannot name a folder"),
            (b"tables: {t: {format: csv, schema: a INT, b INT}}\nsql: SELECT 1\n", "put the whole value in quotes"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(text))
        self.assertIn("No such file", self.weir("run", "absent.yaml", status=2).stderr)

    def test_aliases_cannot_blow_up(self):
        lines = ["x-0: &a0 [x, x]"] + [f"x-{n}: &a{n} [*a{n - 1}, *a{n - 1}]" for n in range(1, 60)]
        self.assertIn("aliases written out", self.refusal("\n".join(lines)))

    def test_config_keys(self):
        self.assertIn("`spark.sql.session.timeZone`?", self.refusal("config: {spark.sql.session.timeZon: UTC}"))
        self.assertIn("try_cast", self.refusal("config: {spark.sql.ansi.enabled: false}"))
        self.assert_points_at(self.refusal("config: {spark.sql.session.timeZone: Mars/Base}"), 1, 38, "Mars")
        self.write("query.yaml", "config: {spark.sql.shuffle.partitions: 8}\nsql: SELECT 1\n")
        self.assertIn("note: `spark.sql.shuffle.partitions` means nothing", self.run_query().stderr)

    def test_the_values_of_variables_stay_out_of_messages(self):
        self.assertIn("WEIR_TEST_VALUE is not set", self.refusal("name: ${WEIR_TEST_VALUE}\nsql: SELECT 1\n"))
        for sink in ["format: '${V}'", "{format: console, options: {numRows: 'x${V}'}}"]:
            with self.subTest(sink):
                message = self.refusal(f"sql: SELECT 1\nsink:\n  {sink}\n", env={"V": "hunter2"})
                self.assertIn("${V}", message)
                self.assertNotIn("hunter2", message)

    def test_white_space_that_yaml_refuses_is_named(self):
        self.assertIn("no tab", self.refusal("sql: SELECT 1\nsink:\n\tformat: noop\n"))
        self.assertIn("U+00A0", self.refusal("name: q\nsql:\u00a0SELECT 1\nsink: {format: noop}\n"))
        self.write("query.yaml", "name: q\rsql: SELECT 1\r")
        self.run_query()

    def test_a_failure_while_running_has_status_1(self):
        self.add({"v": 0})
        self.query(sql="SELECT 1 / v AS q FROM events")
        self.assertIn("[DIVIDE_BY_ZERO]", self.run_query(status=1).stderr)
        self.assertEqual(self.lines(), [])


class Keys(WeirTest):
    def batch(self, env=None, **keys):
        self.query(**{"sources": None, "trigger": None, "checkpoint": None, "sink": CONSOLE} | keys)
        return self.printed(self.run_query(env=env))

    def test_anchors_merges_and_variables(self):
        self.add({"k": "a"})
        self.add({"k": "b"}, to="other")
        text = """
            x-json: &json {format: json, schema: k STRING, path: nowhere}
            tables:
              a: {<<: *json, path: "${WEIR_TEST_UNSET:-in}"}
              b:
                path: ${FOLDER}
                <<: [*json]
            sql: SELECT k, '${FOLDER}' AS text FROM (SELECT * FROM a UNION ALL SELECT * FROM b)
            sink: {format: json, path: out}
        """
        self.write("query.yaml", textwrap.dedent(text))
        self.run_query(env={"FOLDER": "other"})
        self.assertEqual(self.rows(), [{"k": "a", "text": "${FOLDER}"}, {"k": "b", "text": "${FOLDER}"}])

    def test_relative_paths_start_at_the_file(self):
        self.add({"k": "a"}, to="job/in")
        self.query()
        (self.folder / "query.yaml").rename(self.folder / "job/query.yaml")
        self.weir("run", "job/query.yaml")
        self.assertEqual(self.column("k", "job/out"), ["a"])

    def test_params_keep_their_types_and_are_only_values(self):
        params = {"n": 5, "big": 2**40, "x": 1.5, "yes": True, "text": "12", "zip": "${ZIP}", "floor": "${FLOOR:-500}"}
        types = ", ".join(f"typeof(:{name})" for name in params)
        rows = self.batch(
            params=params | {"evil": "${EVIL}", "some": [1, 2]},
            sql=f"SELECT concat_ws(' ', {types}) AS types, :floor + 1 AS more, :evil AS evil, :some AS list",
            env={"ZIP": "007", "EVIL": "x' OR '1'='1"},
        )
        types = "int bigint double boolean string string int"
        self.assertEqual(rows, [{"types": types, "more": 501, "evil": "x' OR '1'='1", "list": [1, 2]}])

    def test_text_in_sql_survives_every_style_of_scalar(self):
        seed = 7
        chance = random.Random(seed)
        pieces = ["a", " ", "  ", "\n", "\n\n", "\t", "'", '"', "\\", "#", ": ", "--", "é", "\xa0", "😀", "\x85"]
        for _ in range(150):
            texts = ["".join(chance.choices(pieces, k=chance.randint(0, 4))) for _ in range(2)]
            literals = ["'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'" for text in texts]
            gap = chance.choice([" ", "\n", "\n  ", " -- why\n"])
            sql = f"SELECT {literals[0]} AS a,{gap}{literals[1]} AS b"
            style = chance.choice([None, "|", ">", "'", '"'])
            text = yaml.safe_dump(
                {"sql": sql, "sink": CONSOLE},
                default_style=style,
                width=chance.choice([20, 1000]),
                allow_unicode="\x85" not in sql,
            )
            self.write("query.yaml", text)
            row = json.loads(self.run_query().stdout)["row"]
            self.assertEqual([row["a"], row["b"]], texts, f"seed {seed}:\n{text}")

    def test_sql_functions(self):
        functions = {"celsius": {"args": "f DOUBLE", "returns": "DOUBLE", "sql": "(f - :freezing) / 1.8"}}
        rows = self.batch(functions=functions, params={"freezing": 32}, sql="SELECT celsius(212) AS c")
        self.assertEqual(rows, [{"c": 100.0}])

    def test_for_each_batch_is_batch_sql_over_each_batch(self):
        self.add({"k": "a", "v": 1}, {"k": "b", "v": 5})
        self.add({"k": "a", "v": 9}, {"k": "c", "v": 2})
        self.write("names.csv", "a,Ada\nb,Bo\nc,Cy\n")
        self.query(
            sources={"events": source(options={"maxFilesPerTrigger": 1})},
            tables={"names": {"format": "csv", "path": "names.csv", "schema": "k STRING, name STRING"}},
            sql="SELECT k, sum(v) AS total FROM events GROUP BY k",
            output_mode="update",
            for_each_batch="SELECT batch_id() AS id, name, total FROM batch JOIN names USING (k) "
            "ORDER BY total DESC LIMIT 1",
        )
        schema = self.weir("check", "query.yaml", "--schema").stdout
        self.assertEqual(schema, "struct<id:bigint,name:string,total:bigint>\n")
        self.run_query()
        self.assertEqual(self.rows(), [{"id": 0, "name": "Bo", "total": 5}, {"id": 1, "name": "Ada", "total": 10}])

        self.query(for_each_batch="SELECT * FROM events")
        self.assertIn("STREAM_IN_BATCH_QUERY", self.run_query(status=2).stderr)

    def outputs(self, **queries):
        outputs = {name: {"sql": sql, "sink": {"format": "json", "path": name}} for name, sql in queries.items()}
        self.query(sql=None, sink=None, outputs=outputs)

    def test_each_output_is_a_query_of_its_own(self):
        self.add({"k": "a", "v": 1})
        self.outputs(keys="SELECT k FROM events")
        self.run_query()
        self.add({"k": "b", "v": 2})
        self.outputs(keys="SELECT k FROM events", numbers="SELECT v FROM events", bad="SELECT 1 / (v - 2) FROM events")
        self.assertIn("query/bad: ", self.run_query(status=1).stderr)
        self.assertEqual((self.column("k", "keys"), self.column("v", "numbers")), (["a", "b"], [1, 2]))
        self.assertEqual(sorted(path.name for path in self.folder.glob("checkpoint/*")), ["bad", "keys", "numbers"])

    def test_a_table_is_read_again_only_with_refresh(self):
        table = {"format": "csv", "path": "names.csv", "schema": "k STRING, name STRING"}
        self.write("names.csv", "a,old\n")
        self.query(
            tables={"fixed": table, "fresh": table | {"refresh": "50 milliseconds"}},
            sql="SELECT v, fixed.name AS fixed, fresh.name AS fresh FROM events JOIN fixed USING (k) "
            "JOIN fresh USING (k)",
            trigger=None,
        )
        process = self.start("run", "query.yaml")
        self.add({"k": "a", "v": 1})
        self.wait_for_commit(0)
        self.write("names.csv", "a,new\n")
        time.sleep(0.1)
        self.add({"k": "a", "v": 2})
        self.wait_for_commit(1)
        self.stop(process)
        self.assertEqual([list(row.values()) for row in self.rows()], [[1, "old", "old"], [2, "old", "new"]])
