"""Installs Spark and Flink, and keeps each peer in a process of its own, which runs peer_worker.py."""

from __future__ import annotations

import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from engines import EngineError
from test_services.base import cached, install_java, maven_install, run

PEERS = ["spark", "flink", "duckdb"]
PACKAGES = {"spark": ["pyspark==4.1.2", "PyYAML==6.0.5"], "flink": ["apache-flink==2.3.0"]}
KAFKA_CONNECTORS = {
    "spark": "org.apache.spark:spark-sql-kafka-0-10_2.13:4.1.1",
    "flink": "org.apache.flink:flink-sql-connector-kafka:4.0.1-2.0",
}
# Of what Maven brings, those that the engine does not have already.
KAFKA_JARS = {
    "spark": ["spark-sql-kafka", "spark-token-provider-kafka", "kafka-clients", "commons-pool2"],
    "flink": ["flink-sql-connector"],
}
HEAP = "8g"


def install(name: str) -> list[str]:
    """Returns the command of its worker. Spark and Flink pin different versions of packages that both need."""
    worker = [str(Path(__file__).with_name("peer_worker.py")), name]
    if name == "duckdb":
        return [sys.executable, *worker]

    def fill(folder: Path) -> None:
        run("/usr/bin/python3", "-m", "venv", folder)
        run(folder / "bin" / "pip", "install", "--quiet", "--no-compile", *PACKAGES[name])

    install_java()
    python = os.environ.get(f"{name.upper()}_PYTHON") or cached(name, PACKAGES[name], fill) / "bin" / "python"
    folder = maven_install(f"{name}-kafka", KAFKA_CONNECTORS[name])
    return [str(python), *worker, *(str(jar) for start in KAFKA_JARS[name] for jar in folder.glob(f"{start}-*.jar"))]


class Peer:
    """Starts at the first call, and again at the first after `stop`, a crash or too long a wait."""

    def __init__(self, name: str, log: Path, patience: float) -> None:
        self.command = install(name)
        self.log = log
        self.patience = patience
        self.process: subprocess.Popen[str] | None = None
        self.version = ""

    def _start(self) -> subprocess.Popen[str]:
        variables = {"JVM_ARGS": f"-Xmx{HEAP}", "HEAP": HEAP, "SPARK_LOCAL_IP": "127.0.0.1", "TZ": "UTC"}
        pipe, environment = subprocess.PIPE, os.environ | variables | {"PYSPARK_PYTHON": self.command[0]}
        with self.log.open("w") as log:
            return subprocess.Popen(
                self.command, stdin=pipe, stdout=pipe, stderr=log, text=True, env=environment, process_group=0
            )

    def call(self, method: str, **arguments: object) -> Any:
        process = self.process = self.process or self._start()
        assert process.stdin and process.stdout
        print(json.dumps([method, arguments], default=str), file=process.stdin, flush=True)
        if not select.select([process.stdout], [], [], self.patience)[0]:
            self.stop()
            raise EngineError(f"it had not finished after {self.patience:.0f} seconds")
        if not (line := process.stdout.readline()):
            self.stop()
            raise EngineError(self.log.read_text()[-6000:])
        reply = json.loads(line)
        self.version = reply["version"]
        if "error" in reply:
            raise EngineError(reply["error"])
        return reply["result"]

    def stop(self) -> None:
        if self.process:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.communicate()
            self.process = None
