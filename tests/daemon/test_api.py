"""What the endpoints answer, and the commands that call them."""

import json
import os
import subprocess

import yaml
from daemon_harness import ADMIN, DaemonTest, counting, stream, windows

from harness import TIMEOUT, WINDOW_COUNT, at, timed_source


def events(response):
    """The (name, data) of each server-sent event, to the stream's end."""
    blocks = [block for block in response.read().decode().split("\n\n") if block and not block.startswith(":")]
    fields = [dict(line.split(": ", 1) for line in block.splitlines()) for block in blocks]
    return [(field.get("event"), json.loads(field["data"])) for field in fields]


class ApiTest(DaemonTest):
    def setUp(self):
        super().setUp()
        self.daemon = self.serve(limits={"sql_timeout": "1 second"})


class Submitting(ApiTest):
    def test_yaml_and_json_mean_the_same(self):
        query = stream("as-json", sources=None, sql="SELECT '\U0001f600 \\\\ud83d' AS k", sink={"format": "memory"})
        reply = self.daemon.request("POST", "/v1/queries", json.dumps(query, indent="\t"), status=201)
        self.assertEqual(reply.headers["Location"], "/v1/queries/as-json")
        self.daemon.submit(yaml.safe_dump(query | {"name": "as-yaml"}))
        for name in ["as-json", "as-yaml"]:
            self.daemon.wait_for(name, state="finished")
            self.assertEqual(self.daemon.sql(f"SELECT k FROM `{name}`"), [{"k": "\U0001f600 \\ud83d"}])

    def test_json_does_not_end_at_a_nul(self):
        for rest in ["\\u", "\\ud83d"]:
            self.daemon.request("POST", "/v1/queries", '{"name": "q", "sql": "SELECT 1"}\0' + rest, status=422)

    def test_an_error_is_a_problem_that_points_at_its_place(self):
        reply = self.daemon.request("POST", "/v1/queries", "name: q\nsql: SELECT nothing\n", status=422)
        self.assertEqual(reply.headers["Content-Type"], "application/problem+json")
        self.assertEqual([reply.json[key] for key in ["status", "line", "column"]], [422, 2, 13])
        self.assertIn("[UNRESOLVED_COLUMN", reply.json["detail"])
        self.assertEqual(self.daemon.get("/v1/queries"), {"queries": []})

    def test_a_query_needs_a_plain_name(self):
        for name in [None, "../up", ".hidden", "a b", "x" * 129]:
            with self.subTest(name):
                self.daemon.submit(counting(name), status=422)
        self.assertEqual(self.daemon.post("/v1/queries?name=given", counting(None), status=201)["name"], "given")

    def test_validation_plans_and_writes_nothing(self):
        before = set(self.folder.rglob("*"))
        validation = self.daemon.post(
            "/v1/validate", stream("q", sql="SELECT DISTINCT k FROM events", output_mode="update", sink=None)
        )
        self.assertEqual(validation["outputs"][0]["schema"], "struct<k:string>")
        self.assertEqual(len(validation["notes"]), 1)
        self.assertEqual(set(self.folder.rglob("*")), before)

    def test_requests_that_fit_no_endpoint(self):
        self.daemon.get("/v1/nothing", status=404)
        self.assertEqual(self.daemon.request("PATCH", "/v1/queries", status=405).headers["Allow"], "GET, POST")
        problem = self.daemon.request("DELETE", "/v1/queries/q?delete_checkpoints=true", status=400).json
        self.assertIn("did you mean `delete_checkpoint`", problem["detail"])
        self.assertEqual(self.daemon.request("HEAD", "/healthz", token=None).text, "")

    def test_a_connection_serves_many_requests(self):
        connection = self.daemon.connect()
        self.addCleanup(connection.close)
        for number in range(3):
            body = iter([b"SELECT ", b"%d AS n" % number])
            connection.request("POST", "/v1/sql", body, {"Authorization": f"Bearer {ADMIN}"}, encode_chunked=True)
            self.assertEqual(json.load(connection.getresponse())["rows"], [{"n": number}])


class Watching(ApiTest):
    def test_progress_has_sparks_shape(self):
        self.add(at("10:01"), at("10:02"))
        self.add(at("10:30"))
        self.daemon.submit(windows("q"))
        self.daemon.wait_for("q", batches=3)
        recent = self.daemon.get("/v1/queries/q/progress/recent")
        self.assertEqual([(batch["batchId"], batch["numInputRows"]) for batch in recent], [(0, 2), (1, 1), (2, 0)])
        last = self.daemon.get("/v1/queries/q/progress")
        self.assertEqual(last, recent[-1])
        self.assertEqual(last["eventTime"]["watermark"], "2024-06-01T10:29:00.000Z")
        times = {key: value[11:19] for key, value in recent[0]["eventTime"].items()}
        self.assertEqual(times, {"avg": "10:01:30", "max": "10:02:00", "min": "10:01:00"})
        self.assertEqual(last["sink"]["numOutputRows"], 1)
        self.assertEqual([last["stateOperators"][0][key] for key in ["numRowsTotal", "numRowsRemoved"]], [1, 1])
        self.assertEqual(recent[1]["sources"][0]["startOffset"], recent[0]["sources"][0]["endOffset"])
        self.assertLessEqual({"addBatch", "triggerExecution", "walCommit"}, set(last["durationMs"]))

    def test_the_plan_counts_each_operators_rows_also_after_a_stop(self):
        self.add({"k": "a"}, {"k": "a"}, {"k": "b"})
        self.daemon.submit(counting("q"))
        self.daemon.wait_for("q", batches=1)
        self.daemon.post("/v1/queries/q/stop")
        operators = self.daemon.get("/v1/queries/q/plan")["operators"]
        self.assertEqual((operators[0]["rows"], operators[-1]["rows"]), (2, 3))
        self.assertEqual([operator["inputs"] for operator in operators[:-1]], [[n] for n in range(1, len(operators))])
        self.assertIn("Aggregate", [operator["name"] for operator in operators])

    def test_the_status_names_the_input_that_holds_the_watermark_back(self):
        (self.folder / "empty").mkdir()
        self.add(at("10:01"))
        sql = WINDOW_COUNT.format("(SELECT * FROM busy UNION ALL SELECT * FROM quiet)")
        self.daemon.submit(stream("q", sources={"busy": timed_source(), "quiet": timed_source("empty")}, sql=sql))
        self.daemon.wait_for("q", input_rows=1, waiting_for=["the input `quiet` holds the watermark back"])

    def test_state_is_found_by_key(self):
        self.add(at("10:01", k="a b"), at("10:02", k="a b"), at("10:03", k="c"), at("10:11", k="c"))
        sql = "SELECT k, count(*) AS n FROM events GROUP BY window(ts, '10 minutes'), k"
        self.daemon.submit(stream("q", sources={"events": timed_source(delay="1 hour")}, sql=sql))
        self.daemon.wait_for("q", input_rows=4)

        def look_up(question):
            [operator] = self.daemon.get(f"/v1/queries/q/state?{question}")["operators"]
            return sorted((row["k"], list(row.values())[-1]) for row in operator["rows"]), operator["truncated"]

        self.assertEqual(look_up("key=a+b"), ([("a b", 2)], False))
        self.assertEqual(look_up("key=c&where=window.start=2024-06-01T10:10:00"), ([("c", 1)], False))
        self.assertEqual(look_up("key=none"), ([], False))
        self.assertTrue(look_up("limit=2")[1])
        for question in ["key=a&key=b", "where=other=1", "operator=1"]:
            self.daemon.get(f"/v1/queries/q/state?{question}", status=422)
        self.daemon.post("/v1/queries/q/stop")
        self.daemon.get("/v1/queries/q/state", status=409)

    def test_the_tail_gives_committed_rows_until_the_query_ends(self):
        self.daemon.submit(stream("q", sql="SELECT k, 1 / v AS r FROM events"))
        tail, first = (self.daemon.send("GET", f"/v1/queries/q/tail{limit}") for limit in ["", "?limit=1"])
        self.assertEqual(tail.headers["Content-Type"], "text/event-stream")
        self.add({"k": "a\nb", "v": 1}, {"v": 2})
        self.daemon.wait_for("q", batches=1)
        self.add(*[{"k": "never committed", "v": 1}] * 5000, {"v": 0})
        rows = [(None, {"batch": 0, "row": {"k": "a\nb", "r": 1.0}}), (None, {"batch": 0, "row": {"r": 0.5}})]
        self.assertEqual(events(tail), [*rows, ("end", {})])
        self.assertEqual(events(first), [rows[0], ("end", {})])

    def test_a_reader_that_does_not_read_holds_nothing_up(self):
        self.daemon.submit(stream("q", sql="SELECT explode(sequence(1, v)) AS n FROM events", sink={"format": "noop"}))
        tail = self.daemon.send("GET", "/v1/queries/q/tail")
        self.add({"v": 500_000})
        self.daemon.wait_for("q", output_rows=500_000)
        self.daemon.post("/v1/queries/q/stop")
        seen = events(tail)
        skipped = sum(data["rows"] for name, data in seen if name == "skipped")
        self.assertGreater(skipped, 0)
        self.assertEqual(skipped + sum(name is None for name, _ in seen), 500_000)


class Sql(ApiTest):
    def test_a_result_has_types_nulls_and_a_limit(self):
        sql = "SELECT id, CAST(NULL AS STRING) AS s FROM range(1000000000000) WHERE id > 0"
        table = self.daemon.post("/v1/sql", {"sql": sql, "limit": 2})
        self.assertEqual(table["columns"], [{"name": "id", "type": "bigint"}, {"name": "s", "type": "string"}])
        self.assertEqual((table["rows"], table["truncated"]), ([{"id": 1, "s": None}, {"id": 2, "s": None}], True))

    def test_it_reads_no_file(self):
        self.add({"k": "a"})
        self.daemon.post("/v1/sql", f"SELECT * FROM json.`{self.folder}/in`", status=422)

    def test_it_is_limited_in_depth_and_time(self):
        deep = "SELECT " + "(" * 5000 + "1" + ")" * 5000
        self.assertEqual(self.daemon.post("/v1/sql", deep, status=422)["code"], "LIMIT_EXCEEDED")
        endless = "SELECT sum(id % 3) FROM range(1000000000000000)"
        self.assertEqual(self.daemon.post("/v1/sql", endless, status=422)["code"], "SQL_TIMEOUT")


class Commands(ApiTest):
    def setUp(self):
        super().setUp()
        self.env = {"WEIR_URL": self.daemon.url, "WEIR_TOKEN": ADMIN}

    def client(self, *arguments, **options):
        return self.weir(*arguments, env=self.env, **options)

    def test_a_query_from_submit_to_remove(self):
        self.add({"k": "a"}, to="job/in")
        self.write("job/copy.yaml", yaml.safe_dump(stream(None, sink={"format": "json", "path": "out"})))
        self.assertRegex(self.client("submit", "job/copy.yaml").stdout, "copy: (starting|running)")
        self.daemon.wait_for("copy", output_rows=1)
        self.assertEqual(self.column("k", "job/out"), ["a"])
        self.assertRegex(self.client("list").stdout, r"NAME +STATE .*\ncopy +running +1 +1 +1 ")
        self.assertRegex(self.client("status", "copy").stdout, r"output_rows +1\n")
        self.assertIn("[QUERY_EXISTS]", self.client("submit", "job/copy.yaml", status=1).stderr)
        self.client("submit", "--replace", "job/copy.yaml")
        self.assertEqual(self.client("stop", "copy").stdout, "copy: stopped\n")
        self.assertIn(json.loads(self.client("start", "copy", "--json").stdout)["state"], ["starting", "running"])
        self.client("remove", "copy", "--delete-checkpoint")
        self.assertEqual(os.listdir(self.folder / "data/checkpoints"), [])
        self.assertIn("[QUERY_NOT_FOUND]", self.client("status", "copy", status=1).stderr)

    def test_tail(self):
        ticks = {"format": "rate-micro-batch", "options": {"rowsPerBatch": 1}}
        trigger = {"processing_time": "20 milliseconds"}
        self.daemon.submit(
            stream("q", sources={"t": ticks}, sql="SELECT value FROM t", trigger=trigger, sink={"format": "noop"})
        )
        lines = [json.loads(line) for line in self.client("tail", "q", "-n", "3").stdout.splitlines()]
        self.assertEqual([line["row"]["value"] - lines[0]["batch"] for line in lines], [0, 1, 2])
        follower = self.start("tail", "q", env=self.env, stderr=subprocess.DEVNULL)
        follower.stdout.readline()
        self.daemon.stop()
        self.assertEqual(follower.wait(TIMEOUT), 0)

    def test_an_invalid_query_has_status_2(self):
        self.write("q.yaml", "sql: SELECT nothing\n")
        self.assertIn("[UNRESOLVED_COLUMN", self.client("submit", "q.yaml", status=2).stderr)
        self.assertIn("[UNAUTHORIZED]", self.client("list", "--token", "wrong", status=1).stderr)
