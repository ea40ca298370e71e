"""The results as Markdown tables."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from usage import Spec

NAMES = {"weir": "weir", "spark": "Spark", "flink": "Flink", "duckdb": "DuckDB", "kafka": "Kafka"}
Section = dict[str, Spec]
Cell = Callable[[Spec], object]


def faults(result: Spec) -> list[str]:
    failed = [f"{name} FAILED: {run['error']}" for name, run in result["runs"].items() if "error" in run]
    return failed + [f"ROWS DIFFER from {name}'s" for name, same in result.get("same_rows", {}).items() if not same]


def one_line(result: Spec) -> str:
    def describe(run: Spec) -> str:
        units = {"seconds": "s", "cpu_seconds": "CPU s", "peak_mb": "MB", "p50": "ms p50", "p99": "ms p99"}
        return ", ".join(f"{figure(run[key])} {unit}" for key, unit in units.items() if key in run)

    runs = [f"{name} {describe(run)}" for name, run in result["runs"].items() if "error" not in run]
    return "; ".join(runs + faults(result))


def figure(value: object) -> str:
    if not isinstance(value, float):
        return f"{value:,}" if isinstance(value, int) else str(value)
    return (
        f"{value:,.0f}"
        if value >= 100
        else f"{value:.1f}"
        if value >= 10
        else f"{value:.2f}"
        if value >= 0.1
        else f"{value:.2g}"
    )


def _cell(cell: Cell, result: Spec) -> str:
    try:
        return figure(cell(result))
    except (KeyError, ValueError):  # That engine did not run, or failed.
        return ""


def table(heading: str, rows: Mapping[str, Spec], columns: Mapping[str, Cell]) -> str:
    """Leaves out the columns that are empty."""
    cells = {title: [_cell(cell, result) for result in rows.values()] for title, cell in columns.items()}
    kept = {heading: list(rows)} | {title: column for title, column in cells.items() if any(column)}
    lines = ["| " + " | ".join(line) + " |" for line in [tuple(kept), *zip(*kept.values(), strict=True)]]
    return "\n".join([lines[0], "|---" * len(kept) + "|", *lines[1:]])


def _quoted(section: Section) -> Section:
    return {f"`{name}`": result for name, result in section.items()}


def rate(engine: str, result: Spec) -> float:
    """Million rows a second."""
    return float(result["rows"] / result["runs"][engine]["seconds"] / 1e6)


def _ratio(above: str, below: str, result: Spec, of: str = "seconds") -> float:
    return float(result["runs"][above][of] / result["runs"][below][of])


def _of(engine: str, key: str, result: Spec) -> object:
    return result["runs"][engine][key]


def _batch_times(engine: str, result: Spec) -> str:
    times = result["runs"][engine]["batch_ms"]
    return f"{statistics.median(times):,.0f} / {max(times):,.0f}"


def _checked(result: Spec) -> str:
    return ", ".join(f"{'' if same else 'NOT '}{NAMES.get(name, name)}'s" for name, same in result["same_rows"].items())


def _each(title: str, engines: Iterable[str], cell: Callable[[str, Spec], object]) -> dict[str, Cell]:
    return {title.format(NAMES[engine]): partial(cell, engine) for engine in engines}


PEERS = ["spark", "flink", "duckdb"]
SPEED: dict[str, Cell] = {
    "weir, million rows a second": partial(rate, "weir"),
    **_each("Times {}", PEERS, lambda peer, result: _ratio(peer, "weir", result)),
}
COST: dict[str, Cell] = {
    "weir, CPU seconds": partial(_of, "weir", "cpu_seconds"),
    "weir, peak MB": partial(_of, "weir", "peak_mb"),
    "weir, median / slowest batch, ms": partial(_batch_times, "weir"),
}
CHECKED: dict[str, Cell] = {"The rows are": _checked}


def _share_of_leaner_jvm(result: Spec) -> str:
    runs = result["runs"]
    leaner = min(runs[jvm]["peak_mb"] for jvm in ("spark", "flink") if jvm in runs)
    return f"{runs['weir']['peak_mb'] / leaner:.0%}"


def _workloads(section: Section) -> list[str]:
    engines, rows = ["weir", *PEERS], _quoted(section)
    cpu = _each("{}, CPU seconds", engines, lambda engine, result: _of(engine, "cpu_seconds", result))
    memory = _each("{}, peak MB", engines, lambda engine, result: _of(engine, "peak_mb", result))
    batches = _each("{}, median / slowest batch, ms", ["weir", "spark"], _batch_times)
    return [
        table("Workload", rows, {"Rows": lambda result: result["rows"]} | SPEED | CHECKED),
        table("Workload", rows, memory | {"weir's share of the leaner JVM's": _share_of_leaner_jvm}),
        table("Workload", rows, cpu | batches),
    ]


def _nexmark(section: Section) -> list[str]:
    blocks = [table("Query", {f"{name}: {r['about']}": r for name, r in section.items()}, SPEED | COST | CHECKED)]
    for peer in PEERS:
        timed = {
            name: r for name, r in section.items() if all("seconds" in r["runs"].get(e, {}) for e in (peer, "weir"))
        }
        if ratios := {name: _ratio(peer, "weir", result) for name, result in timed.items()}:
            worst = min(ratios, key=ratios.__getitem__)
            mean = statistics.geometric_mean(ratios.values())
            blocks.append(
                f"Over {len(ratios)} queries, the geometric mean is {figure(mean)} times {NAMES[peer]}, "
                f"and the least is {figure(ratios[worst])}, in {worst}."
            )
    return blocks


def _shapes(section: Section) -> list[str]:
    rows = {result["about"]: result for result in section.values()}
    return [table("Input", rows, {"Rows": lambda result: result["rows"]} | SPEED | COST | CHECKED)]


def _kafka(section: Section) -> list[str]:
    rows = {name: result for name, result in section.items() if name != "latency"}
    if "from_json" in rows and "ysb" in rows:  # It is the same job for the peers.
        rows["from_json"] = rows["from_json"] | {"runs": rows["ysb"]["runs"] | rows["from_json"]["runs"]}
    bare: dict[str, Cell] = {"Share of a bare consumer's rate": lambda r: f"{_ratio('bare', 'weir', r):.0%}"}
    blocks = [table("Workload", _quoted(rows), SPEED | bare | COST | CHECKED)] if rows else []
    if "latency" in section:
        titles = {
            "bare": "A bare consume-and-produce loop",
            "continuous": "weir, continuous trigger",
            "default": "weir, default trigger, exactly once",
            "spark": "Spark, default trigger, at least once",
        }
        relays = {titles[name]: run for name, run in section["latency"]["runs"].items()}
        blocks.append(
            table("Relay", relays, {"Median, ms": lambda r: r["p50"], "99th percentile, ms": lambda r: r["p99"]})
        )
    return blocks


def _threads(section: Section) -> list[str]:
    columns: dict[str, Cell] = {
        "One thread, million rows a second": partial(rate, "one thread"),
        "Two threads, times that": partial(_ratio, "one thread", "two threads"),
        "Two processes, times that": lambda result: 2 * _ratio("one thread", "two processes", result),
    }
    return [table("Workload", _quoted(section), columns)]


def _growth(section: Section) -> list[str]:
    columns: dict[str, Cell] = {
        "Rows": lambda result: result["rows"],
        "Times the time of a tenth": partial(_ratio, "large", "small"),
        "Peak MB": partial(_of, "large", "peak_mb"),
        "Peak MB of a tenth": partial(_of, "small", "peak_mb"),
    }
    return [table("Workload", _quoted(section), columns)]


def _spill(section: Section) -> list[str]:
    def over_budget(run: str, result: Spec) -> float:
        return float(result["runs"][run]["peak_mb"] / result["budget_mb"])

    columns: dict[str, Cell] = {
        "Budget, MB": lambda result: result["budget_mb"],
        "Peak memory, times the budget": partial(over_budget, "weir"),
        "The same, when all may stay in memory": partial(over_budget, "in memory"),
        **SPEED,
        "Spark, peak MB": partial(_of, "spark", "peak_mb"),
    }
    return [table("State", _quoted(section), columns | CHECKED)]


def _batches(section: Section) -> list[str]:
    def pace(engine: str, result: Spec) -> float:
        return statistics.fmean(result["runs"][engine]["batch_ms"][1:])

    def first(engine: str, result: Spec) -> float:
        return float(result["runs"][engine]["batch_ms"][0])

    def in_new_jvm(result: Spec) -> float:
        return float(result["runs"]["spark"]["first_batch_in_new_jvm_ms"])

    titles = {"fresh": "In a new query", "keys": "With {keys:,} keys in state", "old": "At batch {batches:,}"}
    rows = {title.format(**section[name]): section[name] for name, title in titles.items() if name in section}
    columns = _each("{}, ms", ["weir", "spark"], pace) | {"Times Spark": lambda r: pace("spark", r) / pace("weir", r)}
    recovery: dict[str, Cell] = {
        "weir, ms": partial(first, "weir"),
        "Spark in a warm JVM, ms": partial(first, "spark"),
        "Times sooner": lambda result: first("spark", result) / first("weir", result),
        "Spark in a new JVM, ms": in_new_jvm,
        "Times sooner than that": lambda result: in_new_jvm(result) / first("weir", result),
    }
    recovered = {title: result for title, result in rows.items() if "keys" in result}
    blocks = [table("A batch of a hundred rows", rows, columns | CHECKED)]
    return blocks + ([table("From a restart to the first commit", recovered, recovery)] if recovered else [])


SECTIONS: dict[str, tuple[str, Callable[[Section], list[str]]]] = {
    "workloads": ("The eight workloads", _workloads),
    "nexmark": ("Nexmark", _nexmark),
    "shapes": ("Shapes of input", _shapes),
    "kafka": ("Kafka", _kafka),
    "threads": ("Two threads against one", _threads),
    "growth": ("Ten times the rows", _growth),
    "spill": ("More state than memory", _spill),
    "batches": ("Small batches and recovery", _batches),
}


def markdown(results: Spec) -> str:
    versions = ", ".join(
        f"{title} {results['versions'][name]}" for name, title in NAMES.items() if name in results["versions"]
    )
    blocks = [f"{results['machine']}; {versions}."]
    for name, (title, tables) in SECTIONS.items():
        if section := results["sections"].get(name):
            blocks += [f"## {title}", *tables(section)]
            failed = [
                f"`{item}`: {fault.splitlines()[0]}" for item, result in section.items() for fault in faults(result)
            ]
            blocks += failed
    return "\n\n".join(blocks)
