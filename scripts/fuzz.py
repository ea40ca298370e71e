#!/usr/bin/env python3
"""Run the fuzz targets of a sanitizer build. Each keeps its corpus, log and findings in a folder of BUILD/fuzz.

To replay a finding: WEIR_FUZZ_TARGET=NAME BUILD/tests/fuzz/weir_fuzz FILE
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fuzz_seeds

# The longest input, the most seconds for one, and the most memory: what a record of the largest size may take.
BOUNDS = ["-max_len=4096", "-timeout=30", "-rss_limit_mb=4096"]


def prepare(fuzzer: Path, target: str, folder: Path) -> None:
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(fuzz_seeds.seeds(target)):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in [*fuzz_seeds.dictionary(target), r"\x00"]))
    subprocess.run([fuzzer], cwd=folder, env={"WEIR_FUZZ_TARGET": target, "WEIR_FUZZ_SEEDS": "corpus"}, check=True)


def run(fuzzer: Path, target: str, folder: Path, seconds: int) -> bool:
    """Whether it found nothing."""
    command = [str(fuzzer), "corpus", "-dict=words", f"-max_total_time={seconds}", "-print_final_stats=1", *BOUNDS]
    command.append("-detect_leaks=0")  # They are looked for once, at the end, as each look takes many inputs' time.
    command.append("-entropic=0")  # That schedule takes minutes to weigh a thousand seeds of SQL.
    with (folder / "log").open("w") as log:
        status = subprocess.call(command, cwd=folder, env=os.environ | {"WEIR_FUZZ_TARGET": target}, stderr=log)
    inputs = re.findall(r"number_of_executed_units: (\d+)", (folder / "log").read_text(errors="replace"))
    print(f"{target}: {''.join(inputs)} inputs, {f'FAILED: see {folder}/log' if status else 'no finding'}", flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("targets", nargs="*", help="by default, all")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--jobs", type=int, default=1, help="targets to run at once")
    arguments = parser.parse_args()

    build = arguments.build.resolve()
    fuzzer = build / "tests/fuzz/weir_fuzz"
    targets = arguments.targets or subprocess.check_output([fuzzer], env={}, text=True).split()
    for target in targets:
        prepare(fuzzer, target, build / "fuzz" / target)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        clean = list(pool.map(lambda target: run(fuzzer, target, build / "fuzz" / target, arguments.seconds), targets))
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
