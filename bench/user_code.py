#!/usr/bin/env python3
"""Time a Python function and a Python state handler beside PySpark's pandas equivalents, and compare the rows.

weir runs plain Python, a row at a time; Spark runs vectorised pandas. It needs pyspark, pandas, pyarrow and protobuf.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import engines
from checks import digest_lines
from data import Dataset, cached
from usage import THREADS, Spec, timed

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests" / "conformance"))
import spark_query

RATES = {"web": 0.03, "ios": 0.15, "android": 0.12, "partner": 0.07}
ROWS_PER_KEY = 4000
TOTALS = "shop BIGINT, bids BIGINT, total BIGINT, top BIGINT"
STATE = "bids BIGINT, total BIGINT, top BIGINT"
FEES = "SELECT id, fee(price, channel) AS fee FROM bids"

SCRIPT = f"""
RATES = {RATES}

def fee(price, channel):
    return price * RATES[channel] + 30

class Totals:
    def init(self, handle):
        self.totals = handle.getValueState("totals")

    def handleInputRows(self, key, rows, timerValues):
        bids, total, top = self.totals.get() or (0, 0, 0)
        for row in rows:
            bids += 1
            total += row.price
            top = max(top, row.price)
        self.totals.update((bids, total, top))
        yield key[0], bids, total, top
"""


def keyed(data: Dataset) -> str:
    return f"SELECT id % {max(1, data.rows // ROWS_PER_KEY)} AS shop, price FROM bids"


def base_query(data: Dataset) -> Spec:
    return engines.query_file({"query": {}, "inputs": ["bids"], "watermark": False}, data)


def run_weir(binary: str, workload: str, data: Dataset, work: Path) -> float:
    (work / "code.py").write_text(SCRIPT)
    command = [sys.executable, "code.py"]
    own: Spec
    if workload == "function":
        fee = {"args": "price BIGINT, channel STRING", "returns": "DOUBLE", "command": command}
        own = {"functions": {"fee": fee}, "sql": FEES}
    else:
        transform = {"key": "shop", "schema": TOTALS, "command": command}
        own = {
            "views": {"totals": {"sql": keyed(data), "transform_with_state": transform}},
            "sql": "SELECT * FROM totals",
        }
    return float(engines.run_weir(binary, base_query(data) | own, work)["seconds"])


def add_up(totals: tuple[int, int, int], key: Any, frames: Iterator[Any]) -> tuple[tuple[int, int, int], Any]:
    import pandas

    bids, total, top = totals
    for frame in frames:
        prices = frame["price"].to_numpy()
        bids, total, top = bids + len(prices), total + int(prices.sum()), max(top, int(prices.max()))
    return (bids, total, top), pandas.DataFrame({"shop": [key[0]], "bids": [bids], "total": [total], "top": [top]})


class PandasTotals:
    def init(self, handle: Any) -> None:
        self.totals = handle.getValueState("totals", STATE)

    def handleInputRows(self, key: Any, rows: Iterator[Any], timerValues: Any) -> Iterator[Any]:
        totals, output = add_up(self.totals.get() or (0, 0, 0), key, rows)
        self.totals.update(totals)
        yield output

    def close(self) -> None:
        pass


def pandas_totals(key: Any, frames: Iterator[Any], state: Any) -> Iterator[Any]:
    totals, output = add_up(state.get if state.exists else (0, 0, 0), key, frames)
    state.update(totals)
    yield output


def run_spark(session: Any, api: str, data: Dataset, work: Path) -> float:
    from pyspark.sql.functions import pandas_udf

    spark, query = session.newSession(), base_query(data)
    if api == "pandas_udf":
        spark.udf.register("fee", pandas_udf(lambda price, channel: price * channel.map(RATES) + 30, "double"))
        frame = spark_query.plan(spark, query | {"sql": FEES}, work)
    elif api == "applyInPandasWithState":
        groups = spark_query.plan(spark, query | {"sql": keyed(data)}, work).groupBy("shop")
        frame = groups.applyInPandasWithState(pandas_totals, TOTALS, STATE, "append", "NoTimeout")
    else:
        provider = "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider"
        spark.conf.set("spark.sql.streaming.stateStore.providerClass", provider)
        groups = spark_query.plan(spark, query | {"sql": keyed(data)}, work).groupBy("shop")
        frame = groups.transformWithStateInPandas(PandasTotals(), TOTALS, "append", "none")
    return timed(lambda: spark_query.execute(frame, query, work, lambda *_: None))


def measure(run: Callable[[Dataset, Path], float], full: Dataset) -> tuple[float, list[int]]:
    """The seconds, after a warm-up on a tenth of the rows, and a digest of the output."""
    for data in (full.tenth(), full):
        cached(data.folder("bids"))
        with tempfile.TemporaryDirectory(dir=data.root) as work:
            result = run(data, Path(work)), digest_lines(Path(work) / "out")
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", required=True, help="the binary")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir()) / "weir-bench")
    parser.add_argument(
        "--handler-api",
        choices=["applyInPandasWithState", "transformWithStateInPandas"],
        default="transformWithStateInPandas",
        help="Spark's side of the handler; in PySpark 4.1, the first fails with pyarrow 27",
    )
    args = parser.parse_args()
    args.data.mkdir(parents=True, exist_ok=True)
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    data = Dataset(args.data.resolve(), args.rows, args.seed)
    apis = {"function": "pandas_udf", "handler": args.handler_api}
    ours = {workload: measure(partial(run_weir, args.weir, workload), data) for workload in apis}
    session = spark_query.start_session(THREADS, "4g")
    wrong = False
    for workload, api in apis.items():
        (weir, our_rows), (spark, their_rows) = ours[workload], measure(partial(run_spark, session, api), data)
        wrong |= our_rows != their_rows
        rates = {"weir": round(args.rows / weir / 1e6, 3), api: round(args.rows / spark / 1e6, 3)}
        line = {"workload": workload, "million_rows_a_second": rates, "times_faster": round(spark / weir, 2)}
        print(json.dumps(line | {"same_rows_as_spark": our_rows == their_rows}), flush=True)
    return int(wrong)


if __name__ == "__main__":
    sys.exit(main())
