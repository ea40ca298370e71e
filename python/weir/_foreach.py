"""Serves the foreach sink."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

from ._values import Row, row_reader

if TYPE_CHECKING:
    from collections.abc import Mapping

    from ._channel import Channel


class Query(NamedTuple):
    """What `open(query)` is given. A batch's id means something only together with the query's `id`."""

    name: str
    id: str
    output_mode: str
    schema: dict[str, Any]


def _functions_of(script: Mapping[str, Any]) -> Mapping[str, Any]:
    """Leaves out an `open` or `close` that was imported for another purpose, such as gzip's."""
    found = {name: script[name] for name in ("process", "process_batch") if callable(script.get(name))}
    homes = {script["__name__"], *(getattr(function, "__module__", "") for function in found.values())}
    hooks = [name for name in ("open", "close") if getattr(script.get(name), "__module__", None) in homes]
    return found | {name: script[name] for name in hooks}


def serve(channel: Channel, start: dict[str, Any], definitions: Mapping[str, Any]) -> None:
    functions = _functions_of(definitions) if "__name__" in definitions else definitions
    process, process_batch = functions.get("process"), functions.get("process_batch")
    if not process and not process_batch:
        sys.exit("the script defines neither process(row) nor process_batch(rows, batch_id)")
    if "open" in functions:
        functions["open"](Query(start["query_name"], start["query_id"], start["output_mode"], start["schema"]))
    convert = row_reader(start["schema"], typed_keys=False)
    rows: list[Row] = []
    for kind, value in channel.messages(exact_fractions='"decimal(' in json.dumps(start["schema"])):
        if kind == "row":
            row = convert(value)
            if process:
                process(row)
            if process_batch:
                rows.append(row)
        elif kind == "commit":
            if process_batch:
                process_batch(rows, value)
            rows = []
            channel.send("ack", value)
    if "close" in functions:
        functions["close"]()
