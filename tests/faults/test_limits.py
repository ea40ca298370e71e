"""Each limit of docs/limits.md, tried under a cap on memory and processor time. Passing a cap fails the test."""

import gzip
import json
import resource
import zlib
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from daemon_harness import DaemonTest, counting, stream

from harness import WeirTest

MIB = 1 << 20
GIB = 1 << 30
PROCESSOR_SECONDS = 20


def numbered(pattern, count, between=", "):
    return between.join(pattern.format(i, i - 1) for i in range(1, count + 1))


def chain(steps, first, step, last="c"):
    """Each step makes a column `c` from the `c` before it."""
    tables = numbered(f"t{{0}} AS (SELECT {step} AS c FROM t{{1}})", steps)
    return f"WITH t0 AS (SELECT {first} AS c FROM range(1)), {tables} SELECT {last} FROM t{steps}"


def avro_long(number):
    number *= 2
    groups = [number >> shift & 127 for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([group | 128 for group in groups[:-1]] + groups[-1:])


def avro_file(column_type, block, codec="null"):
    """Of one record with one column."""
    schema = {"type": "record", "name": "row", "fields": [{"name": "c", "type": column_type}]}
    texts = [text.encode() for text in ("avro.schema", json.dumps(schema), "avro.codec", codec)]
    header = b"Obj\1" + avro_long(2) + b"".join(avro_long(len(text)) + text for text in texts) + b"\0"
    return header + b"m" * 16 + avro_long(1) + avro_long(len(block)) + block + b"m" * 16


class CappedTest(WeirTest):
    def capped(self, *arguments, status=0, memory=3 * GIB, **options):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
            resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))

        return self.weir(*arguments, "--threads", "2", status=status, preexec_fn=cap, **options)

    def assert_refused(self, words, sql, status=2):
        """The status is 2 for what planning refuses, and 1 for what running does."""
        with self.subTest(sql[:80]):
            self.assertIn(words, self.capped("sql", input=sql, status=status).stderr)

    def assert_gives(self, value, sql):
        with self.subTest(sql[:80]):
            self.assertRegex(self.capped("sql", input=sql, memory=GIB).stdout, rf"\n\|{value} *\|\n")


class StatementTest(CappedTest):
    def test_past_a_limit(self):
        stars = numbered("t{0} AS (SELECT *, * FROM t{1})", 40)
        unions = numbered("t{0} AS (SELECT * FROM t{1} UNION ALL SELECT * FROM t{1})", 40)
        pivot = f"PIVOT ({numbered('sum(a) s{0}', 3000)} FOR id IN ({numbered('{0}', 3000)}))"
        aliases = numbered("c{1} + c{1} AS c{0}", 40)
        for words, sql in [
            ("16 MiB", "SELECT '" + "x" * 17 * MIB),
            ("200 levels of brackets", "SELECT " + "(" * 100_000),
            ("600 operators", "SELECT 1" + " - 1" * 100_000),
            ("types nest at most 100", f"SELECT CAST(NULL AS {'ARRAY<' * 100_000}"),
            ("1000000 fields", chain(40, "id", "struct(c, c)")),
            ("2000 levels", chain(40, "id", "array(" * 80 + "c" + ")" * 80)),
            ("500000 terms", f"SELECT id AS c0, {aliases} FROM range(1)"),
            ("1500 steps", chain(2000, "id", "c + 1")),
            ("100000 steps", f"WITH t0 AS (SELECT 1), {unions} SELECT * FROM t40"),
            ("100000 columns", f"WITH t0 AS (SELECT 1), {stars} SELECT * FROM t40"),
            ("5000000 columns", f"SELECT * FROM (SELECT id, id AS a FROM range(1)) {pivot}"),
            ("4096 grouping sets", f"SELECT 1 FROM range(1) GROUP BY CUBE({numbered('id + {0}', 30)})"),
            ("100000 windows", "SELECT window(timestamp_seconds(id), '1000 days', '1 second') FROM range(1)"),
            ("100000", "SELECT stack(2000000000, 1)"),
            ("10000", "SELECT histogram_numeric(id, 2000000000) FROM range(1)"),
            ("1000000", "SELECT approx_top_k(id, 2000000000) FROM range(1)"),
            ("INVALID_DATETIME_PATTERN", "SELECT date_format(now(), repeat('[', 1000))"),
            ("INVALID_DATETIME_PATTERN", "SELECT date_format(now(), repeat('d ', 100000))"),
            ("INVALID_PARAMETER_VALUE", "SELECT 'a' RLIKE repeat('(', 1000) || repeat(')', 1000)"),
            ("INVALID_PARAMETER_VALUE", "SELECT 'a' RLIKE repeat('a.', 1000000)"),
        ]:
            self.assert_refused(words, sql)

    def test_below_the_limits(self):
        self.assert_gives(1, "SELECT " + "(" * 190 + "1" + ")" * 190 + " AS c")
        self.assert_gives(700, chain(700, "id", "c + 1"))
        self.assert_gives(0, chain(60, "id", "c + c"))
        self.assert_gives(1, f"SELECT count(*) FROM range(1) GROUP BY {numbered('id + {0}', 20_000)}")
        self.assert_gives(1, f"SELECT c1 FROM (SELECT {numbered('max(id + {0}) AS c{0}', 20_000)} FROM range(1))")


class ValueTest(CappedTest):
    def test_one_row_that_is_too_large(self):
        cube = "array_repeat(array_repeat(array_repeat(id, 10000), 10000), 10000)"
        for words, value in [
            ("VALUE_TOO_LARGE", "repeat('ab', 2000000000 + id)"),
            ("VALUE_TOO_LARGE", "lpad('a', 2000000000 + id, 'b')"),
            ("VALUE_TOO_LARGE", "space(2000000000 + id)"),
            ("VALUE_TOO_LARGE", "replace(space(100000 + id), ' ', space(100000))"),
            ("COLLECTION_SIZE_LIMIT_EXCEEDED", "sequence(id, 1000000000000)"),
            ("COLLECTION_SIZE_LIMIT_EXCEEDED", "array_repeat(id, 2000000000)"),
            ("COLLECTION_SIZE_LIMIT_EXCEEDED", "array_insert(array(id), 2000000000, 1)"),
            ("ROW_TOO_LARGE", "sequence(id, 200000000)"),
            ("ROW_TOO_LARGE", "try_cast(size(sequence(id, 200000000)) AS STRING)"),
            ("ROW_TOO_LARGE", f"hash({cube})"),
            ("ROW_TOO_LARGE", "size(transform(sequence(id, 10000), x -> space(100000000 + x)))"),
            ("ROW_TOO_LARGE", "transform(sequence(id, 10000), x -> space(100000000))"),
            ("over the limit of 1000000", "format_string(concat('%', 2000000000 + id, 'd'), 1)"),
            ("1000 deep", "xpath(repeat('<a>', 100000 + id) || repeat('</a>', 100000), '//a//a')"),
            ("levenshtein", "levenshtein(space(100000 + id), repeat('a', 100000))"),
        ]:
            self.assert_refused(words, f"SELECT {value} AS c FROM range(1)", status=1)

    def test_many_large_rows_need_the_memory_of_a_few(self):
        self.assert_gives(2048, "SELECT count_if(startswith(space(600000 + id), ' ')) FROM range(2048)")
        self.assert_gives(1024, "SELECT count(*) FROM range(2048) WHERE size(sequence(0, 70000 + id)) % 2 = 0")
        distinct_draws = "SELECT count(DISTINCT r) FROM (SELECT rand() AS r FROM {})"
        self.assert_gives(2048, distinct_draws.format("range(2048) WHERE ascii(space(600000 + id)) = 32"))
        self.assert_gives(20_000, distinct_draws.format("(SELECT explode(sequence(1, 10)) FROM range(2000))"))
        exploded = "SELECT explode(sequence(id, id + 69999)) AS c FROM range(2048)"
        self.assert_gives(70_000 * 2048, f"SELECT count(c) FROM ({exploded})")
        # Each step's string is garbage after the next.
        self.assert_gives(1, "SELECT aggregate(sequence(1, 2000), 0, (a, x) -> sign(ascii(space(x + 600000)))::INT)")

    def test_a_sink_writes_shared_values_a_few_at_a_time(self):
        sink = {"format": "text", "path": "out", "options": {"compression": "zstd"}}
        self.query(sources=None, sql="SELECT space(600000) FROM range(2048)", trigger=None, checkpoint=None, sink=sink)
        self.capped("run", "query.yaml", memory=GIB)
        size = 0
        for file in self.folder.glob("out/*.zst"):
            with pa.input_stream(file) as lines:
                size += sum(map(len, iter(lambda: lines.read(MIB), b"")))
        self.assertEqual(size, 600_001 * 2048)

    def test_searches(self):
        for words, value in [
            ("REGEX_TOO_COMPLEX", "repeat('a', 60 + id) || 'b' RLIKE '^(a|aa)+$'"),
            # No single attempt is long, but there is one at each character.
            ("REGEX_TOO_COMPLEX", "repeat('ab', 200000 + id) || '-c' RLIKE '(a|b)*c\\\\d'"),
            ("PATTERN_TOO_COMPLEX", "repeat('a', 400000 + id) LIKE '%' || repeat('a_', 100000) || 'b%'"),
        ]:
            self.assert_refused(words, f"SELECT {value} AS c FROM range(1)", status=1)
        self.assert_gives(1_000_000, "SELECT regexp_count(repeat('one, 22 ', 1000000), '\\\\d+')")
        self.assert_gives("true", "SELECT 'b' || repeat('a', 50000) RLIKE '^.*b'")

    def test_recursion(self):
        sql = "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT {} FROM t) SELECT count(*) FROM t"
        self.assert_refused("RECURSION_LEVEL_LIMIT_EXCEEDED", sql.format("n + 1"), status=1)
        self.assert_refused("RECURSION_ROW_LIMIT_EXCEEDED", sql.format("explode(sequence(1, 50))"), status=1)


class FileTest(CappedTest):
    def assert_file_refused(self, words, name, content, status=1, memory=3 * GIB, **keys):
        with self.subTest(name):
            table = {"format": name.split(".")[1], "path": str(self.write(name, content))} | keys
            sink = {"format": "noop"}
            self.query(
                sources=None, tables={"t": table}, sql="SELECT * FROM t", trigger=None, checkpoint=None, sink=sink
            )
            self.assertIn(words, self.capped("run", "query.yaml", status=status, memory=memory).stderr)

    def test_text(self):
        endless = gzip.compress(b"1" * 16 * MIB) * 1000
        self.assert_file_refused("RECORD_TOO_LARGE", "line.json.gz", endless, schema="a INT")
        self.assert_file_refused("RECORD_TOO_LARGE", "line.text.gz", endless)
        unclosed = gzip.compress(b'"') + gzip.compress((b"1" * 1023 + b"\n") * 16384) * 1000
        self.assert_file_refused(
            "quote.csv.gz: [RECORD_TOO_LARGE]", "quote.csv.gz", unclosed, schema="a INT", options={"multiLine": True}
        )
        self.assert_file_refused("1000", "deep.json", '{"a":' + "[" * MIB + "\n", schema="a STRING")
        self.assert_file_refused("100000", "keys.json", numbered('{{"k{0}": 1}}', 110_000, "\n"), status=2)

    def test_a_small_record_that_decodes_to_much(self):
        fields = [{"name": f"f{i}", "type": ["null", "string"]} for i in range(2000)]
        wide = {"type": "array", "items": ["null", {"type": "record", "name": "item", "fields": fields}]}
        nulls = avro_file(wide, avro_long(MIB) + bytes(MIB + 1))
        self.assert_file_refused("RECORD_TOO_LARGE", "wide.avro", nulls, memory=8 * GIB)

    def test_avro(self):
        deflate = zlib.compressobj(wbits=-15)
        zeros = deflate.compress(bytes(16 * MIB)) + deflate.flush(zlib.Z_FULL_FLUSH)
        self.assert_file_refused("512 MiB", "bomb.avro", avro_file("bytes", zeros * 1000, "deflate"))
        nulls = {"type": "array", "items": "null"}
        self.assert_file_refused("take no bytes", "nulls.avro", avro_file(nulls, avro_long(4 * MIB) * 1000 + b"\0"))
        deep = "int"
        for _ in range(300):
            deep = {"type": "array", "items": deep}
        self.assert_file_refused("200", "deep.avro", avro_file(deep, b"\0"), status=2)

    def test_parquet(self):
        deep = pa.int32()
        for _ in range(250):
            deep = pa.struct([("a", deep)])
        pq.write_table(pa.table({"c": pa.nulls(1, deep)}), self.folder / "deep", store_schema=False)
        self.assert_file_refused("200", "deep.parquet", (self.folder / "deep").read_bytes(), status=2)
        size = 101_000_000
        footer = b"PAR1" + bytes(size) + size.to_bytes(4, "little") + b"PAR1"
        self.assert_file_refused("100 MB", "footer.parquet", footer, status=2)

    def test_query_files(self):
        for words, text in [
            ("4 MiB", "x-a: " + "a" * 5 * MIB),
            ("64 levels", "x-a: " + "[" * 1000 + "]" * 1000),
            ("16 MiB", "x-0: &a0 text\n" + numbered("x-{0}: &a{0} [*a{1}, *a{1}]", 60, "\n")),
            ("1000", "sql: SELECT 1\nconfig:\n" + numbered("  k{0}: 1", 2000, "\n")),
            ("256", "outputs:\n" + numbered("  o{0}: {{sql: SELECT 1, sink: {{format: noop}}}}", 300, "\n")),
        ]:
            with self.subTest(words):
                self.write("query.yaml", text)
                self.assertIn(words, self.capped("run", "query.yaml", status=2).stderr)


class NeighbourTest(DaemonTest):
    def assert_fails_alone(self, daemon, greedy, code):
        daemon.submit(counting("healthy"))
        self.add({"k": "a", "v": 1})
        daemon.wait_for("healthy", input_rows=1)
        daemon.submit(greedy)
        self.wait_until(lambda: daemon.status("greedy")["error"] is not None)
        self.assertEqual(daemon.status("greedy")["error"]["code"], code)
        self.add({"k": "a", "v": 1})
        daemon.wait_for("healthy", state="running", input_rows=2, restarts=0, error=None)
        self.wait_until(lambda: daemon.sql("SELECT n FROM healthy") == [{"n": 2}])
        daemon.stop()

    def test_a_query_that_holds_more_than_it_may(self):
        sql = "SELECT k FROM events JOIN (SELECT id, uuid() AS u FROM range(1000000000)) ON v = id AND k < u"
        greedy = stream("greedy", sql=sql, config={"weir.query.maxMemory": "32m"})
        self.assert_fails_alone(self.serve(), greedy, "QUERY_OUT_OF_MEMORY")

    def test_a_row_that_is_too_large(self):
        greedy = stream("greedy", sql="SELECT sequence(v, 200000000L) AS a FROM events")
        self.assert_fails_alone(self.serve(), greedy, "ROW_TOO_LARGE")

    def test_an_allocation_that_the_system_refuses(self):
        daemon = self.serve(threads=2)
        # Room for more threads, but not for the 990 MiB of this array.
        pages = int(Path(f"/proc/{daemon.process.pid}/statm").read_text().split()[0])
        limit = pages * resource.getpagesize() + 980 * MIB
        resource.prlimit(daemon.process.pid, resource.RLIMIT_AS, (limit, limit))
        sql = "SELECT size(sequence(v, 130000000L)) AS n FROM events"
        self.assert_fails_alone(daemon, stream("greedy", sql=sql), "OUT_OF_MEMORY")
