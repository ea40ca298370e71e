"""Serves scalar, table and aggregate functions."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

from ._state import pack, unpack
from ._values import collect_rows, column_writer, columns_reader, row_arranger

if TYPE_CHECKING:
    from collections.abc import Callable

    from ._channel import Channel


def _listing(function: Any, schema: Any) -> Callable[..., list[Any]]:
    arrange, width = row_arranger(schema), len(schema["fields"])

    def rows_of(*args: Any) -> list[Any]:
        rows: list[Any] = []
        collect_rows(function(*args), arrange, width, rows.append)
        return rows

    return rows_of


def serve_function(channel: Channel, start: dict[str, Any], function: Any) -> None:
    returns = start["returns"]
    if start["role"] == "table_function":
        function, returns = _listing(function, returns), {"type": "array", "elementType": returns}
    read, write = columns_reader(start["args"]), column_writer(returns)
    channel.send("ready", {"packed": True})
    for _, call in channel.messages():
        columns = read(call["args"])
        if hasattr(function, "weir_vectorized"):
            results = function(*columns)
            results = results.tolist() if hasattr(results, "tolist") else list(results)
        elif columns:
            results = list(map(function, *columns))
        else:
            results = [function() for _ in range(call["count"])]
        channel.send("result", write(results))


def _merged(aggregate: Any, buffers: list[Any]) -> Any:
    if not buffers:
        return aggregate.zero()
    buffer = unpack(buffers[0])
    for later in buffers[1:]:
        buffer = aggregate.merge(buffer, unpack(later))
    return buffer


def serve_aggregate(channel: Channel, start: dict[str, Any], aggregate: Any) -> None:
    read, write = columns_reader(start["args"]), column_writer(start["returns"])
    reduce, finish = aggregate.reduce, getattr(aggregate, "finish", lambda buffer: buffer)
    channel.send("ready", {"packed": True})
    for kind, request in channel.messages():
        columns = read(request["args"])
        rows = zip(*columns) if columns else itertools.repeat(())
        results = []
        for buffers, count in zip(request["buffers"], request["counts"]):
            buffer = _merged(aggregate, buffers)
            for row in itertools.islice(rows, count):
                buffer = reduce(buffer, *row)
            results.append(finish(buffer) if kind == "finish" else pack(buffer))
        if kind == "finish":
            channel.send("result", write(results))
        else:
            channel.send("buffers", results)
