#!/usr/bin/env python3
"""Time the training of pipelines, and their scoring of a stream, in weir and in Spark. Prints a JSON line for each.

Both score with the pipeline that Spark trained, and it exits 1 if their predictions differ. Run it with Spark's Python.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import yaml

from engines import THREADS

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests" / "conformance"))

from spark_models import fit
from spark_query import start_session

Spec = dict[str, Any]
Times = tuple[float, float]  # Seconds of the clock, and of CPU.

SCHEMA = "origin STRING, destination STRING, distance INT, hour INT, weekday INT, label INT"
FILES = 4
WARM_UP_SHARE = 0.1
AIRPORTS = {
    "StringIndexer": {"inputCols": ["origin", "destination"], "outputCols": ["from", "to"], "handleInvalid": "keep"}
}
INDEXED = {"VectorAssembler": {"inputCols": ["from", "to", "distance", "hour", "weekday"], "outputCol": "features"}}
PIPELINES: dict[str, list[Spec]] = {
    "logistic": [
        AIRPORTS,
        {
            "OneHotEncoder": {
                "inputCols": ["from", "to", "hour"],
                "outputCols": ["a", "b", "c"],
                "handleInvalid": "keep",
            }
        },
        {"VectorAssembler": {"inputCols": ["a", "b", "c", "distance", "weekday"], "outputCol": "features"}},
        {"LogisticRegression": {}},
    ],
    "forest": [AIRPORTS, INDEXED, {"RandomForestClassifier": {"maxBins": 256, "seed": 1}}],
    "boosted": [AIRPORTS, INDEXED, {"GBTClassifier": {"maxBins": 256, "seed": 1}}],
}


def write_data(flights: Path, work: Path, training_rows: int, stream_rows: int) -> None:
    """Parquet to train on and JSON lines to score, each also as a smaller copy for the warm-up."""
    db = duckdb.connect(config={"threads": 1})
    db.execute(f"""CREATE TABLE flights AS SELECT origin, destination, distance::INT AS distance,
        hour(date)::INT AS hour, dayofweek(date)::INT AS weekday, (delay > 15)::INT AS label FROM '{flights}'""")
    for name, rows, kind in [("training", training_rows, "parquet"), ("stream", stream_rows, "json")]:
        for folder, count in [(work / name, rows), (work / f"{name}-small", int(rows * WARM_UP_SHARE))]:
            folder.mkdir()
            for part in range(FILES):
                chosen = f"FROM flights WHERE rowid % {FILES} = {part} LIMIT {count // FILES}"
                db.execute(f"COPY ({chosen}) TO '{folder}/{part}.{kind}' (FORMAT {kind})")


def measure(work: Callable[[], object], cpu_seconds: Callable[[], float]) -> Times:
    start, cpu = time.perf_counter(), cpu_seconds()
    work()
    return time.perf_counter() - start, cpu_seconds() - cpu


class Weir:
    def __init__(self, binary: str, work: Path) -> None:
        self.binary = binary
        self.work = work

    def run(self, command: str, spec: Spec) -> Times:
        (self.work / "weir.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
        line = [self.binary, command, str(self.work / "weir.yaml"), "--threads", str(THREADS)]
        return measure(
            lambda: subprocess.run(line, check=True, capture_output=True),
            lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]),
        )

    def train(self, name: str, data: str) -> Times:
        tables = {"flights": {"format": "parquet", "path": data}}
        spec = {
            "sql": "SELECT * FROM flights",
            "split": {"test": 0},
            "pipeline": PIPELINES[name],
            "model": "weir.model",
        }
        return self.run("train", {"tables": tables} | spec)

    def score(self, name: str, data: str, out: Path) -> Times:
        source = {"format": "json", "path": data, "schema": SCHEMA, "options": {"maxFilesPerTrigger": THREADS}}
        spec = {
            "models": {"m": {"path": name}},
            "sources": {"flights": source},
            "sql": "SELECT origin, p.prediction, p.probability[1] AS chance "
            "FROM (SELECT *, predict('m', struct(*)) AS p FROM flights)",
            "trigger": "available_now",
            "checkpoint": str(out / "checkpoint"),
            "sink": {"format": "json", "path": str(out / "rows")},
        }
        return self.run("run", spec)


class Spark:
    def __init__(self, work: Path) -> None:
        self.session = start_session(THREADS, "4g")
        self.work = work
        self.model: Any = None

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.session.sparkContext._gateway.proc.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def train(self, name: str, data: str) -> Times:
        def work() -> None:
            self.model = fit(PIPELINES[name], self.session.read.parquet(str(self.work / data)))

        return measure(work, self.cpu_seconds)

    def score(self, _name: str, data: str, out: Path) -> Times:
        from pyspark.ml.functions import vector_to_array

        rows = self.session.readStream.schema(SCHEMA).option("maxFilesPerTrigger", THREADS).json(str(self.work / data))
        chance = vector_to_array("probability")[1].alias("chance")
        writer = self.model.transform(rows).select("origin", "prediction", chance).writeStream.format("json")
        writer = writer.option("checkpointLocation", str(out / "checkpoint")).trigger(availableNow=True)
        return measure(lambda: writer.start(str(out / "rows")).awaitTermination(), self.cpu_seconds)


def summary(out: Path) -> tuple[float, ...]:
    columns = "{prediction: DOUBLE, chance: DOUBLE}"
    rows = f"read_ndjson('{out}/rows/*.json', columns = {columns})"
    return tuple(duckdb.sql(f"SELECT count(*), sum(prediction), fsum(chance) FROM {rows}").fetchall()[0])


def report(workload: str, rows: int, weir: Times, spark: Times) -> None:
    figures = {"weir_s": weir[0], "spark_s": spark[0], "ratio": spark[0] / weir[0]}
    figures |= {"weir_cpu_s": weir[1], "spark_cpu_s": spark[1], "cpu_ratio": spark[1] / weir[1]}
    print(json.dumps({"workload": workload, "rows": rows} | {k: round(v, 2) for k, v in figures.items()}), flush=True)


def compare(name: str, weir: Weir, spark: Spark, arguments: argparse.Namespace) -> bool:
    training, scoring = [], []
    for engine in weir, spark:
        engine.train(name, "training-small")
        training.append(engine.train(name, "training"))
    report(f"train-{name}", arguments.training_rows, *training)
    spark.model.save(str(spark.work / name))
    summaries = []
    for engine in weir, spark:
        out = engine.work / "out"
        for data in "stream-small", "stream":
            shutil.rmtree(out, ignore_errors=True)
            times = engine.score(name, data, out)
        scoring.append(times)
        summaries.append(summary(out))
    report(f"score-{name}", int(summaries[0][0]), *scoring)
    return all(abs(ours - theirs) <= 1e-9 * theirs for ours, theirs in zip(*summaries, strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", type=Path, required=True)
    parser.add_argument("--flights", type=Path, required=True, help="flights-3m.parquet, of the vega-datasets project")
    parser.add_argument("--only", nargs="+", choices=list(PIPELINES), default=["logistic", "forest"])
    parser.add_argument("--training-rows", type=int, default=1_000_000)
    parser.add_argument("--stream-rows", type=int, default=2_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="weir-models-") as folder:
        work = Path(folder)
        write_data(arguments.flights, work, arguments.training_rows, arguments.stream_rows)
        weir, spark = Weir(str(arguments.weir.resolve()), work), Spark(work)
        differing = [name for name in arguments.only if not compare(name, weir, spark, arguments)]
    if differing:
        print("weir's predictions differ from Spark's for", *differing, file=sys.stderr)
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
