#!/usr/bin/env python3
"""Record what Spark's transformWithState gives for tests/models/handler_cases.yaml (needs pyspark 4.1 and protobuf)."""

from __future__ import annotations

import json
import re
import runpy
import tempfile
from pathlib import Path
from typing import Any

from pyspark.sql import Row

TESTS = Path(__file__).resolve().parent.parent / "tests"
cases = runpy.run_path(str(TESTS / "models" / "handler_cases.py"))
spark_query = runpy.run_path(str(TESTS / "conformance" / "spark_query.py"))
Probe: Any = runpy.run_path(str(cases["HANDLER"]))["Probe"]
Output = Row("k", "at", "text")


class ProbeOfRows(Probe):  # type: ignore[misc]
    """Spark takes no plain tuples."""

    def handleInputRows(self, *args: Any, **named: Any) -> Any:
        return (Output(*row) for row in super().handleInputRows(*args, **named))

    def handleExpiredTimer(self, *args: Any, **named: Any) -> Any:
        return (Output(*row) for row in super().handleExpiredTimer(*args, **named))


def record(spark: Any, case: dict[str, Any], folder: Path) -> list[str] | str:
    """The console's lines, or an error's class."""
    query = cases["set_out"](case, folder)
    view = query.pop("views")["probed"]
    spec = view["transform_with_state"]
    grouped = spark_query["plan"](spark, query | {"sql": view["sql"]}, folder).groupBy(*spec["key"])
    lines: list[str] = []
    try:
        mode, column = spec["time_mode"].replace("_", ""), spec.get("event_time_column", "")
        probed = grouped.transformWithState(ProbeOfRows(), spec["schema"], "append", mode, eventTimeColumnName=column)
        probed.createOrReplaceTempView("probed")
        spark_query["execute"](
            spark.sql(query["sql"]),
            query,
            folder,
            lambda batch, rows: lines.extend(f'{{"batch":{batch},"row":{row}}}' for row in rows),
        )
    except Exception as error:
        classes: list[str] = re.findall(r"\[([A-Z_.]{8,})\]", str(error))
        return classes[-1] if classes else str(error)
    return sorted(lines)


def main() -> None:
    spark = spark_query["start_session"](1)
    provider = "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider"
    spark.conf.set("spark.sql.streaming.stateStore.providerClass", provider)
    results = {}
    for name, case in cases["CASES"].items():
        with tempfile.TemporaryDirectory() as folder:
            results[name] = record(spark, case, Path(folder))
    cases["EXPECTED"].write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
