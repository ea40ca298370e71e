"""Sets out the cases of handler_cases.yaml as query files."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

import yaml

HERE = Path(__file__).resolve().parent
CASES = yaml.safe_load((HERE / "handler_cases.yaml").read_text())
EXPECTED = HERE / "handler_cases.expected.json"
HANDLER = HERE / "probe_handler.py"


def set_out(case: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Writes the input, and returns the query."""
    (folder / "in").mkdir(parents=True, exist_ok=True)
    for index, rows in enumerate(case["batches"]):
        lines = [json.dumps({"k": k, "ts": f"2024-06-01T10:{minute:02}:00Z", "v": v}) for k, minute, v in rows]
        file = folder / "in" / f"{index}.json"
        file.write_text("\n".join(lines) + "\n")
        os.utime(file, (index + 1, index + 1))
    events = {"format": "json", "path": "in", "schema": "k STRING, ts TIMESTAMP, v INT"}
    timed = events | {"options": {"maxFilesPerTrigger": 1}, "watermark": {"column": "ts", "delay": "1 minute"}}
    transform = {"key": ["k"], "schema": "k STRING, at TIMESTAMP, text STRING", "command": ["python3", str(HANDLER)]}
    stream = {"sources": {"events": timed}, "trigger": "available_now", "checkpoint": "checkpoint"}
    return ({"tables": {"events": events}} if case.get("static") else stream) | {
        "views": {"probed": {"sql": "SELECT * FROM events", "transform_with_state": transform | case["transform"]}},
        "sql": case.get("sql", "SELECT * FROM probed"),
        "sink": {"format": "console", "options": {"style": "jsonl"}},
    }
