"""What a run cost: its time, the CPU and peak memory of a tree of processes, and the time of each batch."""

from __future__ import annotations

import contextlib
import os
import re
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

Spec = dict[str, Any]
THREADS = 2


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _stat(pid: int | str) -> list[str]:
    """The fields after the command's name."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def descendants(root: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):  # It has just ended.
            children.setdefault(int(_stat(name)[1]), []).append(int(name))
    found = list(children.get(root, []))
    for pid in found:
        found += children.get(pid, [])
    return found


def cpu_seconds(pid: int) -> float:
    """With that of its children that have ended."""
    return sum(map(int, _stat(pid)[11:15])) / os.sysconf("SC_CLK_TCK")


def status_field(pid: int, name: str) -> int:
    return int(re.findall(rf"{name}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def megabytes(kibibytes: int) -> int:
    return round(kibibytes * 1024 / 1e6)


def measure(pids: list[int], work: Callable[[], object]) -> Spec:
    """For processes that outlive the work. Their earlier peaks are forgotten."""
    for pid in pids:
        Path(f"/proc/{pid}/clear_refs").write_text("5")
    cpu_before, began = sum(map(cpu_seconds, pids)), time.time()
    seconds = timed(work)
    return {
        "began": began,
        "seconds": seconds,
        "cpu_seconds": round(sum(map(cpu_seconds, pids)) - cpu_before, 2),
        "peak_mb": megabytes(sum(status_field(pid, "VmHWM") for pid in pids)),
    }


def batch_millis(checkpoint: Path, began: float) -> list[float]:
    """From `began` to the first commit after it, then from each to the next. weir and Spark keep the last hundred."""
    commits = sorted(entry.stat().st_mtime for entry in (checkpoint / "commits").glob("[0-9]*"))
    times = [began, *(commit for commit in commits if commit > began)]
    return [round(1000 * (later - earlier), 1) for earlier, later in pairwise(times)]
