"""For random queries, data, batch cuts, thread counts and restarts, a drained stream gives the batch query's answer.

WEIR_QUERIES sets how many are tried, and WEIR_FIRST_SEED where their seeds start.
"""

import json
import os
import random
import shutil
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from harness import CONSOLE, WeirTest

SCHEMA = "id INT, k STRING, v INT, ts TIMESTAMP"
START = datetime(2024, 6, 1, tzinfo=UTC)
DISORDER_SECONDS = 20  # Less than the watermark's delay, so that no row is late.

AGGREGATES = [
    "count(*)", "count(v)", "sum(v)", "min(v)", "max(k)", "count(DISTINCT v)", "sum(DISTINCT v)", "max_by(k, id)",
    "sort_array(collect_list(v))", "sort_array(collect_set(k))", "sum(v) FILTER (WHERE v > 2)", "median(v)",
    "avg(CAST(v AS DECIMAL(9, 2)))", "approx_count_distinct(v)", "bit_xor(id)", "max(struct(v, id))",
]  # fmt: skip
LOOKING_BACK = [
    "lag(v) OVER w", "lag(v, 3, -1) OVER w", "lag(v) IGNORE NULLS OVER w", "last(v, true) OVER w", "sum(v) OVER w",
    "row_number() OVER w", "rank() OVER w", "dense_rank() OVER w", "first(v) OVER w", "count(*) OVER w",
    "max(v) OVER ({0} ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)",
    "sum(v) OVER ({0} ROWS BETWEEN 4 PRECEDING AND 2 PRECEDING)",
    "size(collect_list(v) OVER ({0} ROWS UNBOUNDED PRECEDING))",
]  # fmt: skip


@dataclass
class Query:
    sql: str
    mode: str = "append"
    key: list = field(default_factory=list)  # In update mode, the columns by which a row replaces an earlier one.
    views: dict = field(default_factory=dict)


def columns(rng, choices):
    return ", ".join(f"{choice} AS c{i}" for i, choice in enumerate(rng.sample(choices, rng.randint(1, 4))))


def rows_of(rng):
    return rng.choice([
        "a", "a", "(SELECT * FROM a WHERE v IS NULL OR v <> 3)", "(SELECT * FROM a UNION ALL SELECT * FROM b)",
        "(SELECT id, upper(k) AS k, v % 3 AS v, ts FROM a)",
        "(SELECT id, name AS k, v, ts FROM a LEFT JOIN VALUES (1, 'one'), (2, 'two') AS names(n, name) ON v = n)",
    ])  # fmt: skip


def window(rng):
    return rng.choice([
        "window(ts, '1 minute')", "window(ts, '30 seconds', '10 seconds')", "window(ts, '50 seconds', '20 seconds')",
        "window(ts, '2 minutes', '2 minutes', '7 seconds')",
    ])  # fmt: skip


def keyed_aggregate(rng):
    sql = f"SELECT k, {columns(rng, AGGREGATES)} FROM {rows_of(rng)} GROUP BY k"
    return Query(sql, rng.choice(["update", "complete"]), ["k"])


def window_aggregate(rng):
    sql = f"SELECT window, k, {columns(rng, AGGREGATES)} FROM {rows_of(rng)} GROUP BY {window(rng)}, k"
    return Query(sql, rng.choice(["append", "append", "update", "complete"]), ["window", "k"])


def sessions(rng):
    gap = rng.choice(["'5 seconds'", "'40 seconds'", "make_interval(0, 0, 0, 0, 0, 0, v * 4)"])
    select = f"SELECT session_window, k, {columns(rng, AGGREGATES)} FROM {rows_of(rng)}"
    sql = f"{select} GROUP BY k, session_window(ts, {gap})"
    return Query(sql, rng.choice(["append", "append", "complete"]))


def window_of_windows(rng):
    fine = f"SELECT window AS w, k, count(*) AS n FROM {rows_of(rng)} GROUP BY {window(rng)}, k"
    return Query(f"SELECT window, max(n) AS most, count(*) AS parts FROM ({fine}) GROUP BY window(w, '3 minutes')")


def deduplicated(rng):
    keys = rng.choice(["k, v", "k, ts", "v"])
    view = {"sql": f"SELECT * FROM {rows_of(rng)}", "drop_duplicates": {"columns": keys.split(", ")}}
    return Query(f"SELECT {keys} FROM fresh", views={"fresh": view})


def join_condition(rng):
    low, high = rng.choice([(0, 30), (15, 15), (40, 0)])
    extra = rng.choice(["", "", " AND a.v <> b.v", " AND a.v > 1", " AND b.v < 4"])
    between = f"b.ts BETWEEN a.ts - INTERVAL {low} SECONDS AND a.ts + INTERVAL {high} SECONDS"
    return f"a.k {rng.choice(['=', '=', '<=>'])} b.k AND {between}{extra}"


def join(rng):
    kind = rng.choice(["INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI"])
    right = "" if kind == "LEFT SEMI" else ", b.id AS other"
    return Query(f"SELECT a.id, a.v{right} FROM a {kind} JOIN b ON {join_condition(rng)}")


def join_then_window(rng):
    joined = f"SELECT a.id, a.k, b.v, a.ts FROM a {rng.choice(['INNER', 'LEFT'])} JOIN b ON {join_condition(rng)}"
    return Query(f"SELECT window, {columns(rng, AGGREGATES)} FROM ({joined}) GROUP BY {window(rng)}")


def top_of_window(rng):
    counts = f"SELECT window, window.start, k, count(*) AS n FROM {rows_of(rng)} GROUP BY {window(rng)}, k"
    plain = f"SELECT window, window.start, k, id AS n FROM (SELECT {window(rng)}, * FROM a)"
    rank = rng.choice(["row_number() OVER ({} ORDER BY n DESC, k)", "rank() OVER ({} ORDER BY n DESC)"])
    place = rank.format("PARTITION BY " + rng.choice(["window", "start", "window.end"]))
    ranked = f"SELECT start, k, n, {place} AS place FROM ({rng.choice([counts, plain])})"
    return Query(f"SELECT * FROM ({ranked}) WHERE place <= {rng.randint(1, 3)}")


def latest_of_key(rng):
    ranked = f"SELECT *, row_number() OVER (PARTITION BY k ORDER BY ts DESC, id) AS place FROM {rows_of(rng)}"
    return Query(f"SELECT * FROM ({ranked}) WHERE place {rng.choice(['= 1', '<= 2'])}", "update", ["k", "place"])


def in_time_order(rng):
    if rng.random() < 0.2:
        recent = "sum(v) OVER (PARTITION BY k ORDER BY ts RANGE BETWEEN INTERVAL 25 SECONDS PRECEDING AND CURRENT ROW)"
        return Query(f"SELECT id, {recent} AS recent, rank() OVER (ORDER BY ts) AS place FROM {rows_of(rng)}")
    spec = rng.choice(["PARTITION BY k ", ""]) + "ORDER BY ts, id"
    return Query(f"SELECT id, {columns(rng, LOOKING_BACK).format(spec)} FROM {rows_of(rng)} WINDOW w AS ({spec})")


SHAPES = [
    keyed_aggregate, window_aggregate, sessions, window_of_windows, deduplicated, join, join_then_window,
    top_of_window, latest_of_key, in_time_order,
]  # fmt: skip


def events(rng, count, first_id):
    keys = [None, *(f"k{i}" for i in range(rng.choice([2, 6, count // 8 + 1])))]
    for i in range(count):
        time = START + timedelta(seconds=i * 600 // count + rng.randint(0, DISORDER_SECONDS))
        yield {"id": first_id + i, "k": rng.choice(keys), "v": rng.choice([None, *range(6)]), "ts": time.isoformat()}


def cut(rng, rows, parts):
    bounds = [0, *sorted(rng.randint(0, len(rows)) for _ in range(parts - 1)), len(rows)]
    return [rows[low:high] for low, high in pairwise(bounds)]


def final_rows(query, lines):
    """What a reader is left with who applies each batch in turn."""
    if query.mode == "complete":
        lines = [line for line in lines if line["batch"] == lines[-1]["batch"]]
    rows = [line["row"] for line in lines]
    if query.mode == "update":
        rows = list({json.dumps([row.get(name) for name in query.key]): row for row in rows}.values())
    return sorted(map(json.dumps, rows))


class StreamEqualsBatch(WeirTest):
    maxDiff = 2000

    def test_random_queries(self):
        first = int(os.environ.get("WEIR_FIRST_SEED", "0"))
        for seed in range(first, first + int(os.environ.get("WEIR_QUERIES", "60"))):
            rng = random.Random(seed)
            query = SHAPES[seed % len(SHAPES)](rng)
            with self.subTest(seed=seed, query=query):
                streamed = self.stream(rng, query)
                self.query(sources=None, trigger=None, checkpoint=None, sink=CONSOLE, tables=self.inputs(),
                           views=query.views or None, sql=query.sql)  # fmt: skip
                expected = sorted(map(json.dumps, self.printed(self.run_query())))
                self.assertEqual(final_rows(query, streamed), expected)

    def inputs(self, **keys):
        return {name: {"format": "json", "path": name, "schema": SCHEMA} | keys for name in "ab"}

    def stream(self, rng, query):
        for name in ("a", "b", "checkpoint"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        options = {"maxFilesPerTrigger": rng.randint(1, 2), "fileOrder": "name"}
        sources = self.inputs(options=options, watermark={"column": "ts", "delay": "21 seconds"})
        self.query(sources=sources, views=query.views or None, sql=query.sql, output_mode=query.mode, sink=CONSOLE)
        count = rng.choice([12, 150, 150, 600 if " JOIN b" in query.sql else 5000])
        steps = rng.randint(1, 6)
        files = {name: cut(rng, list(events(rng, count, first)), steps) for name, first in (("a", 0), ("b", count))}
        lines = []
        for step in range(steps):
            for name, parts in files.items():
                self.add(*parts[step], to=name)
            last = step + 1 == steps
            if last or rng.random() < 0.5:
                # With a budget of one byte, all state is read back from RocksDB.
                flags = ["--threads", str(rng.choice([1, 2, 5])), "--state-memory", rng.choice(["1", "1g", "1g"])]
                lines += self.run_query(*flags, *(["--drain"] if last else [])).stdout.splitlines()
        return [json.loads(line) for line in lines]
