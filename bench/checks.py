"""Digests of results, which are the same for the same rows in any order and any files."""

from __future__ import annotations

from pathlib import Path

import duckdb

from usage import Spec


def _files(folder: Path) -> list[str]:
    return [str(file) for file in folder.rglob("*.json") if file.stat().st_size]


def digest_lines(folder: Path) -> list[int]:
    """Of the very text of JSON lines. The first number is how many there are."""
    files = _files(folder)
    rows = f"read_csv({files}, columns = {{'line': 'VARCHAR'}}, delim = '\x01', quote = '', auto_detect = false)"
    return list(duckdb.sql(f"SELECT count(*), sum(hash(line)) FROM {rows}").fetchall()[0]) if files else [0, 0]


def digest_result(db: duckdb.DuckDBPyConnection, compare: str | None) -> Spec:
    """Of the values in `result`, or in a query of it. Doubles are rounded, as their sums depend on the order."""
    types = {row[0]: row[1] for row in db.sql("DESCRIBE result").fetchall()}
    rows = compare or "FROM result"
    columns = db.sql(f"DESCRIBE {rows}").fetchall()
    values = ", ".join(f'"{name}"' + ("::FLOAT" if kind == "DOUBLE" else "") for name, kind, *_ in columns)
    return {"types": types, "digest": list(db.sql(f"SELECT count(*), sum(hash({values})) FROM ({rows})").fetchall()[0])}


def is_answer(folder: Path, case: Spec, answer: Spec, batch_column: str) -> bool:
    """Whether a stream's JSON files come to what `digest_result` found in DuckDB."""
    if not (files := _files(folder)):
        return bool(answer["digest"][0] == 0)
    rows = f"read_ndjson({files}, columns = {answer['types'] | {batch_column: 'BIGINT'}}, hive_partitioning = false)"
    last = (
        f"QUALIFY rank() OVER (PARTITION BY {', '.join(case['key'])} ORDER BY {batch_column} DESC) = 1"
        if "key" in case
        else ""
    )
    db = duckdb.connect()
    db.execute(f"CREATE VIEW result AS SELECT * EXCLUDE ({batch_column}) FROM {rows} {last}")
    return bool(digest_result(db, case.get("compare"))["digest"] == answer["digest"])
