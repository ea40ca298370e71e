"""Runs in a peer's own Python: peer_worker.py ENGINE JAR... Each line of input is a call, and gets a line in reply."""

from __future__ import annotations

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from usage import THREADS, Spec, descendants, measure

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests" / "conformance"))

FLINK_SETTINGS = {
    "parallelism.default": str(THREADS), "pipeline.object-reuse": "true", "table.local-time-zone": "UTC",
    "execution.checkpointing.interval": "10 s", "restart-strategy.type": "none",
    "rest.bind-address": "127.0.0.1", "jobmanager.bind-host": "127.0.0.1", "taskmanager.bind-host": "127.0.0.1",
    "table.exec.mini-batch.allow-latency": "1 s", "table.exec.mini-batch.size": "100000",
    "taskmanager.memory.managed.size": "1g",
}  # fmt: skip


class Jvm:
    """Its figures are those of the JVM and its children, without this Python."""

    jvm: Any

    def __init__(self) -> None:
        self.pids = descendants(os.getpid())

    def shrink(self) -> None:
        """Gives the heap back, so that one case's memory does not count in the next one's peak."""
        for _ in range(2):  # The first sets off the cleaners that free the rest.
            self.jvm.System.gc()
            time.sleep(0.1)


class Spark(Jvm):
    def __init__(self, jars: list[str]) -> None:
        import spark_query

        heap = os.environ["HEAP"]
        os.environ["PYSPARK_SUBMIT_ARGS"] = f"--driver-memory {heap} --jars {','.join(jars)} pyspark-shell"
        self.session = spark_query.start_session(THREADS, heap)
        self.jvm = self.session._jvm
        self.version = self.session.version
        super().__init__()

    def run(self, query: Spec, work: str) -> Spec:
        import spark_query

        frame = spark_query.plan(self.session.newSession(), query, Path(work))
        if "for_each_batch" in query:
            usage = measure(self.pids, lambda: self._record_updates(frame, Path(work)))
        else:
            usage = measure(self.pids, lambda: spark_query.execute(frame, query, Path(work), lambda *_: None))
        self.jvm.org.apache.spark.sql.execution.streaming.state.StateStore.stop()  # Or it keeps the state loaded.
        return usage

    @staticmethod
    def _record_updates(frame: Any, work: Path) -> None:
        def write(rows: Any, batch: int) -> None:
            rows.selectExpr("*", f"{batch} AS batch").write.mode("append").json(str(work / "out"))

        writer = frame.writeStream.outputMode("update").option("checkpointLocation", str(work / "checkpoint"))
        writer.foreachBatch(write).trigger(availableNow=True).start().awaitTermination()

    def start_relay(self, source: Spec, sink: Spec, work: str) -> None:
        rows = self.session.readStream.format("kafka").options(**source).load().select("value")
        self.relay = rows.writeStream.format("kafka").options(**sink, checkpointLocation=work).start()

    def stop_relay(self) -> None:
        self.relay.stop()


class Flink(Jvm):
    def __init__(self, jars: list[str]) -> None:
        from pyflink.java_gateway import get_gateway
        from pyflink.version import __version__

        self.jvm = get_gateway().jvm
        self.version = __version__
        self.jars = {"pipeline.jars": ";".join(f"file://{jar}" for jar in jars)}
        super().__init__()

    def run(self, setup: list[str], sql: str, settings: dict[str, str]) -> Spec:
        from pyflink.common import Configuration
        from pyflink.table import EnvironmentSettings, TableEnvironment

        config = Configuration()
        for key, value in (FLINK_SETTINGS | self.jars | settings).items():
            config.set_string(key, value)
        env = TableEnvironment.create(EnvironmentSettings.new_instance().with_configuration(config).build())
        for statement in setup:
            env.execute_sql(statement)
        # This returns once the query is planned, its cluster has started and the job is handed in.
        finished = env.execute_sql(sql).get_job_client().get_job_execution_result()
        usage = measure(self.pids, finished.result)
        return usage | {"seconds": min(usage["seconds"], finished.result().get_net_runtime() / 1000)}


class DuckDb:
    def __init__(self, _: list[str]) -> None:
        import duckdb

        self.version = duckdb.__version__

    def run(self, setup: list[str], sql: str, answer: str | None, compare: str | None) -> Spec:
        import duckdb

        from checks import digest_result

        db = duckdb.connect(config={"threads": THREADS, "preserve_insertion_order": False})
        for statement in setup:
            db.execute(statement)
        usage = measure([os.getpid()], lambda: db.execute(sql))
        return usage | ({"answer": digest_result(db.execute(answer), compare)} if answer else {})


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # The JVMs print there.
    engine: Any = {"spark": Spark, "flink": Flink, "duckdb": DuckDb}[sys.argv[1]](sys.argv[2:])
    for line in sys.stdin:
        method, arguments = json.loads(line)
        try:
            reply = {"result": getattr(engine, method)(**arguments)}
        except Exception as error:  # One refused query does not cost the warm JVM.
            reply = {"error": "\n".join(line for line in str(error).splitlines() if not line.startswith("\t"))}
        print(json.dumps(reply | {"version": engine.version}), file=replies, flush=True)


if __name__ == "__main__":
    main()
