#!/usr/bin/env python3
"""Evaluate random SQL expressions in weir and in Apache Spark, and print where they differ.

Needs pyspark 4 and Java 17. The same seed gives the same expressions; differential.yaml holds their grammar.
"""

from __future__ import annotations

import argparse
import functools
import json
import logging
import random
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import yaml

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "conformance"))

from case import QueryError
from run import parse, run_query, same
from spark_query import start_session

EXPRESSIONS_PER_TABLE = 50
ROWS = 4
COLUMNS_PER_KIND = 2
NULL_SHARE = 0.1
TOLERANCE = Decimal("1e-9")
FORMS_OF_ANY_KIND = ["IF($boolean, $same, $same)", "coalesce($same, $same)"]

Row = dict[str, Any]
Engine = Callable[[str], list[Row]]  # Raises QueryError.


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.kinds = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8"))

    def value(self, kind: str) -> str:
        sql_type = self.kinds[kind]["type"]
        text = self.random.choice(self.kinds[kind]["values"])
        literal = text if "<" in sql_type else f"'{text}'"
        return f"CAST({'NULL' if self.random.random() < NULL_SHARE else literal} AS {sql_type})"

    def table(self) -> Table:
        columns = [(f"{kind}{i}", kind) for kind in self.kinds for i in range(COLUMNS_PER_KIND)]
        return Table({name: [self.value(kind) for _ in range(ROWS)] for name, kind in columns})

    def work(self, count: int, depth: int) -> Iterator[tuple[Table, list[str]]]:
        """Tables, each with expressions over it. One that is drawn twice for a table counts once."""
        while count > 0:
            table = self.table()
            drawn = [self.expression("any", depth) for _ in range(min(EXPRESSIONS_PER_TABLE, count))]
            count -= len(set(drawn))
            yield table, drawn

    def expression(self, kind: str, depth: int) -> str:
        if kind == "any":
            kind = self.random.choice(list(self.kinds))
        if depth <= 0:
            constant = self.random.random() < 0.15
            return self.value(kind) if constant else f"{kind}{self.random.randrange(COLUMNS_PER_KIND)}"
        forms = FORMS_OF_ANY_KIND if self.random.random() < 0.05 else self.kinds[kind]["forms"].split("; ")

        def fill(hole: re.Match[str]) -> str:
            if hole[1] == "$":
                return "$"
            return self.expression(kind if hole[1] == "same" else hole[1], self.random.randrange(depth))

        return "(" + re.sub(r"\$(\$|[a-z]+)", fill, self.random.choice(forms)) + ")"


@dataclass
class Table:
    columns: dict[str, list[str]]

    def query(self, expressions: list[str]) -> str:
        """Selects the value and the type of each expression, over only the columns that they use."""
        words = set(re.findall(r"\w+", " ".join(expressions)))
        used = {"id": [str(row) for row in range(ROWS)]} | {k: v for k, v in self.columns.items() if k in words}
        rows = ", ".join(f"({', '.join(row)})" for row in zip(*used.values(), strict=True))
        values = ", ".join(f"{expression} AS v{i}" for i, expression in enumerate(expressions))
        types = ", ".join(f"typeof(v{i}) AS t{i}" for i in range(len(expressions)))
        return f"SELECT *, {types} FROM (SELECT {values} FROM VALUES {rows} AS t({', '.join(used)}))"


@dataclass
class Outcome:
    error: str | None = None
    type: str = ""
    values: list[Any] | None = None

    def agrees_with(self, other: Outcome) -> bool:
        if self.error or other.error:
            return bool(self.error and other.error)
        tolerance = TOLERANCE if self.type in ("double", "float") else Decimal(0)
        return self.type == other.type and same(self.values, other.values, tolerance)

    def __str__(self) -> str:
        return self.error or f"{self.type} {json.dumps(self.values, default=str, ensure_ascii=False)}"


def evaluate(engine: Engine, table: Table, expressions: list[str]) -> list[Outcome]:
    """Asks for all at once, and halves the list until each failure stands alone."""
    if not expressions:
        return []
    try:
        rows = engine(table.query(expressions))
    except QueryError as error:
        if len(expressions) == 1:
            return [Outcome(error=" ".join(str(error).split())[:200])]
        half = len(expressions) // 2
        return evaluate(engine, table, expressions[:half]) + evaluate(engine, table, expressions[half:])
    return [Outcome(type=rows[0][f"t{i}"], values=[row.get(f"v{i}") for row in rows]) for i in range(len(expressions))]


def weir_engine(binary: str, scratch: Path) -> Engine:
    def ask(sql: str) -> list[Row]:
        path = scratch / f"{threading.get_ident()}.yaml"
        query = {"sql": sql, "sink": {"format": "console", "options": {"style": "jsonl"}}}
        path.write_text(json.dumps(query, ensure_ascii=False), "utf-8")
        try:
            return [parse(line)["row"] for batch in run_query(binary, path) for line in batch]
        except subprocess.SubprocessError as error:
            sys.exit(f"weir crashed or hung ({error}) on: {sql}")

    return ask


class Spark:
    """Keeps its answers in a file, if given one, and starts the JVM only for a query that is not there."""

    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._lock = threading.Lock()
        lines = file.read_text("utf-8").splitlines() if file and file.exists() else []
        self._answers = {answer["sql"]: answer for answer in map(json.loads, lines)}

    def __call__(self, sql: str) -> list[Row]:
        answer = self._answers.get(sql) or self._ask(sql)
        if "error" in answer:
            raise QueryError(answer["error"])
        return [parse(row) for row in answer["rows"]]

    @functools.cached_property
    def _session(self) -> Any:
        logging.disable()  # pyspark logs every failure, with its stack.
        session = start_session(threads=1, memory="1g")
        session.conf.set("spark.sql.codegen.wholeStage", "false")
        session.conf.set("spark.sql.codegen.factoryMode", "NO_CODEGEN")
        return session

    def _ask(self, sql: str) -> dict[str, Any]:
        with self._lock:
            session = self._session
        answer: dict[str, Any] = {"sql": sql}
        try:
            # Unlike toJSON(), this is answered by the optimizer, without a job.
            answer["rows"] = [row[0] for row in session.sql(f"SELECT to_json(struct(*)) FROM ({sql})").collect()]
        except Exception as error:  # Spark's failures reach Python under many unrelated classes.
            answer["error"] = str(error)[:500]
        if self._file:
            with self._lock, self._file.open("a", encoding="utf-8") as file:
                print(json.dumps(answer), file=file)
        return answer


def compare(
    weir: Engine, spark: Engine, table: Table, expressions: list[str]
) -> Iterator[tuple[str, Outcome, Outcome]]:
    """Spark is slow to ask, so it gets one query for all that weir answers, and one for each that weir refuses."""
    ours = dict(zip(expressions, evaluate(weir, table, expressions), strict=True))
    answered = [expression for expression, outcome in ours.items() if not outcome.error]
    theirs = dict(zip(answered, evaluate(spark, table, answered), strict=True))
    for expression, outcome in ours.items():
        yield expression, outcome, theirs.get(expression) or evaluate(spark, table, [expression])[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weir", help="the binary")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=1000, help="how many expressions")
    parser.add_argument("--depth", type=int, default=3, help="how deeply they nest")
    parser.add_argument("--jobs", type=int, default=2, help="how many queries run at once")
    parser.add_argument("--answers", type=Path, metavar="FILE", help="keep Spark's answers here, and reuse them")
    args = parser.parse_args()
    work = list(Generator(args.seed).work(args.count, args.depth))
    total = differing = both_failed = 0
    with tempfile.TemporaryDirectory(prefix="weir-differential-") as scratch, ThreadPoolExecutor(args.jobs) as pool:
        weir, spark = weir_engine(args.weir, Path(scratch)), Spark(args.answers)
        results = pool.map(lambda part: list(compare(weir, spark, *part)), work)
        for (table, _), outcomes in zip(work, results, strict=True):
            for expression, ours, theirs in outcomes:
                total += 1
                both_failed += bool(ours.error and theirs.error)
                if not ours.agrees_with(theirs):
                    differing += 1
                    print(f"{table.query([expression])}\n    weir:  {ours}\n    Spark: {theirs}", flush=True)
    print(f"{total} expressions: {differing} differ, {both_failed} fail in both")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
