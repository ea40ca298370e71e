#!/usr/bin/env python3
"""Makes an archive of a checkpoint, its input and its output, which every later build must go on from.

    scripts/make_fixture.py build/weir tests/faults/fixtures/version-2.tar.gz

Add one whenever a stored format gets a new version. Never replace one that a release has read.
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

BATCHES = 204  # A snapshot of the state, then some changelogs, and a snapshot of the source's log.
QUERY = """\
config: {spark.sql.streaming.minBatchesToRetain: 3}
sources:
  events:
    format: json
    path: in
    schema: k STRING, v INT, ts TIMESTAMP
    options: {maxFilesPerTrigger: 1, fileOrder: name}
    watermark: {column: ts, delay: 2 hours}
views:
  firsts: {sql: "SELECT k, v, ts FROM events", drop_duplicates: {columns: [k, v], within_watermark: true}}
  pairs:
    sql: |
      SELECT a.k, a.ts, b.v FROM firsts a LEFT JOIN events b
      ON a.k = b.k AND b.v % 50 = 0 AND b.ts BETWEEN a.ts AND a.ts + INTERVAL 1 HOUR
trigger: available_now
checkpoint: checkpoint
outputs:
  windows:
    sql: |
      SELECT window.start, k, count(*) AS n, count(DISTINCT v) AS kinds, sum(v * 1.5) AS total, avg(v) AS mean,
        max(string(v)) AS top, sort_array(collect_list(v)) AS every, approx_count_distinct(v) AS about,
        percentile_approx(v, 0.5) AS middle
      FROM pairs GROUP BY window(ts, '20 minutes', '10 minutes'), k
    sink: {format: json, path: out/windows}
  sessions:
    sql: |
      SELECT session_window.start, k, sum(v) AS total FROM events WHERE v % 30 > 9
      GROUP BY session_window(ts, '5 minutes'), k
    sink: {format: json, path: out/sessions}
  running:
    sql: SELECT k, ts, sum(v) OVER (PARTITION BY k ORDER BY ts) AS total FROM events WHERE v % 20 = 0
    sink: {format: json, path: out/running}
"""


def write_minute(folder: Path, minute: int) -> None:
    """Each value comes again two minutes later, which the state must know."""
    time = f"2024-06-01T{minute // 60:02}:{minute % 60:02}:00Z"
    rows = [{"k": "ab"[v % 2], "v": v, "ts": time} for v in (minute, minute - 2)]
    (folder / f"{minute:04}.json").write_text("".join(json.dumps(row) + "\n" for row in rows))


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def main(weir: str, archive: str) -> None:
    with tempfile.TemporaryDirectory(prefix="weir-fixture-") as scratch:
        folder = Path(scratch)
        (folder / "query.yaml").write_text(QUERY)
        for name, minutes in ("in", range(BATCHES)), ("later", range(BATCHES, BATCHES + 4)):
            (folder / name).mkdir()
            for minute in minutes:
                write_minute(folder / name, minute)
        subprocess.run([weir, "run", folder / "query.yaml"], check=True)
        # As the next snapshot would, so that a reader cannot do without this one.
        for snapshot in folder.glob("checkpoint/*/state/*.snapshot"):
            for version in range(1, int(snapshot.stem) + 1):
                snapshot.with_name(f"{version}.changes").unlink()
        with tarfile.open(archive, "x:gz") as out:
            for path in sorted(folder.iterdir()):
                out.add(path, path.name, filter=anonymous)


if __name__ == "__main__":
    main(*sys.argv[1:])
