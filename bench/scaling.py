"""The sections that time weir against itself: on more threads, and on more rows."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import engines
from data import Dataset
from suite import Files, Items, Suite, attempt
from usage import Spec


def _side_by_side(suite: Suite, query: Spec) -> Spec:
    """Two processes of one thread, which each read all the rows. They show what the machine can give."""
    with suite.workspace() as first, suite.workspace() as second, ThreadPoolExecutor(2) as pool:
        both = pool.map(partial(engines.run_weir, suite.weir, query, threads=1), [first, second])
        return max(both, key=lambda usage: usage["seconds"])


def _threads(suite: Suite, case: Spec, data: Dataset) -> Spec:
    query = Files().query("weir", case, data)
    ways = {
        "one thread": partial(suite.run_weir, case, query, threads=1),
        "two threads": partial(suite.run_weir, case, query, threads=2),
        "two processes": partial(_side_by_side, suite, query),
    }
    runs = {name: attempt(partial(suite.median, way)) for name, way in ways.items() if not suite.preparing}
    return {"rows": data.rows_of(case["inputs"]), "runs": runs}


def threads(suite: Suite, rows: int) -> Items:
    for name, case in engines.load_cases("workloads").items():
        yield name, partial(_threads, suite, case, suite.dataset(rows))


def _growth(suite: Suite, case: Spec, large: Dataset) -> Spec:
    """The batches are of one size, so there are ten times as many."""
    runs = {}
    for name, data in {"small": replace(large, rows=large.rows // 10, files=large.files // 10), "large": large}.items():
        query = Files().query("weir", case, data)
        if not suite.preparing:
            runs[name] = attempt(partial(suite.median, partial(suite.run_weir, case, query)))
    return {"rows": large.rows_of(case["inputs"]), "runs": runs}


def growth(suite: Suite, rows: int) -> Items:
    for name, case in engines.load_cases("workloads").items():
        yield name, partial(_growth, suite, case, suite.dataset(rows, files=100))
