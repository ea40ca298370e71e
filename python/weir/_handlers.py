"""Serves a state handler, which has the methods of PySpark's StatefulProcessor."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

from ._state import Current, ListState, MapState, ValueState, drop_expired, first_expiry
from ._values import Row, collect_rows, column_writer, columns_reader, names_of, row_arranger, row_class

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ._channel import Channel

_ROWS_IN_MESSAGE = 4096


class TimerValues:
    def __init__(self, processing_time: int, watermark: int) -> None:
        self._processing_time, self._watermark = processing_time, watermark

    def getCurrentProcessingTimeInMs(self) -> int:
        return self._processing_time

    def getCurrentWatermarkInMs(self) -> int:
        return self._watermark


class ExpiredTimerInfo:
    def __init__(self, time: int) -> None:
        self._time = time

    def getExpiryTimeInMs(self) -> int:
        return self._time


class Handle:
    """What `init` is given. The schemas that PySpark needs are accepted, and not used."""

    def __init__(self, current: Current, time_mode: str) -> None:
        self._current, self._time_mode = current, time_mode
        self.deleted: set[str] = set()

    def getValueState(self, stateName: str, schema: Any = None, ttlDurationMs: int | None = None) -> ValueState:
        return ValueState(self._current, stateName, self._checked(ttlDurationMs))

    def getListState(self, stateName: str, schema: Any = None, ttlDurationMs: int | None = None) -> ListState:
        return ListState(self._current, stateName, self._checked(ttlDurationMs))

    def getMapState(
        self, stateName: str, userKeySchema: Any = None, valueSchema: Any = None, ttlDurationMs: int | None = None
    ) -> MapState:
        return MapState(self._current, stateName, self._checked(ttlDurationMs))

    def deleteIfExists(self, stateName: str) -> None:
        self.deleted.add(stateName)

    def registerTimer(self, expiryTimestampMs: int) -> None:
        self._timers().add(int(expiryTimestampMs))

    def deleteTimer(self, expiryTimestampMs: int) -> None:
        self._timers().discard(int(expiryTimestampMs))

    def listTimers(self) -> Iterator[int]:
        return iter(sorted(self._timers()))

    def _timers(self) -> set[int]:
        if self._time_mode == "none":
            raise RuntimeError("timers need `time_mode: event_time` or `time_mode: processing_time`")
        return self._current.timers

    def _checked(self, ttl: int | None) -> int | None:
        if not ttl:
            return None
        if ttl < 0 or self._time_mode != "processing_time":
            raise ValueError("a time to live must be positive, and needs `time_mode: processing_time`")
        return int(ttl)


class Rows:
    """An iterator over one key's rows, which are made only if they are asked for."""

    __slots__ = ("_columns", "_make", "_part", "_rows")

    def __init__(self, columns: dict[str, list[Any]], part: slice, make: type[Row]) -> None:
        self._columns, self._part, self._make = columns, part, make
        self._rows: Iterator[Row] | None = None

    def __iter__(self) -> Iterator[Row]:
        if self._rows is None:
            part = self._part
            values = zip(*[column[part] for column in self._columns.values()])
            self._rows = map(self._make, map(zip, itertools.repeat(self._columns), values))
        return self._rows

    def __next__(self) -> Row:
        return next(iter(self))

    def __len__(self) -> int:
        return int(self._part.stop - self._part.start)

    def column(self, name: str) -> list[Any]:
        return self._columns[name][self._part]


class _Output:
    def __init__(self, channel: Channel, schema: Any) -> None:
        self._channel = channel
        self._arrange = row_arranger(schema)
        self._writers = [column_writer(field["type"]) for field in schema["fields"]]
        self._rows: list[Any] = []

    def take(self, rows: Any) -> None:
        collect_rows(rows, self._arrange, len(self._writers), self._add)

    def _add(self, row: Any) -> None:
        self._rows.append(row)
        if len(self._rows) == _ROWS_IN_MESSAGE:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            self._channel.send("rows", [write(values) for write, values in zip(self._writers, zip(*self._rows))])
            self._rows = []


class _Server:
    def __init__(self, channel: Channel, start: dict[str, Any], processor: Any) -> None:
        self._processor = processor
        self._current = Current()
        self._handle = Handle(self._current, start["time_mode"])
        self._expires = start["time_mode"] == "processing_time"
        self._read_keys, self._read_rows = columns_reader(start["key"]), columns_reader(start["schema"])
        self._names, self._row_class = names_of(start["schema"]), row_class(start["schema"])
        self._output = _Output(channel, start["returns"])
        if hasattr(processor, "init"):
            processor.init(self._handle)

    def handle(self, work: dict[str, Any]) -> dict[str, Any]:
        current, take, on_rows = self._current, self._output.take, self._processor.handleInputRows
        now = current.now = work["processing_time"]
        until, times = work["fire_until"], TimerValues(now, work["watermark"])
        keys = zip(*self._read_keys(work["keys"])) if work["keys"] else itertools.repeat(())
        columns = dict(zip(self._names, self._read_rows(work["rows"])))
        states, timers, end = [], [], 0
        for key, state, stored_timers, count in zip(keys, work["states"], work["timers"], work["counts"]):
            current.state = state = state or {}
            current.timers = pending = set(stored_timers)
            for name in self._handle.deleted:
                state.pop(name, None)
            if self._expires:
                drop_expired(state, now)
            if count:
                end += count
                take(on_rows(key, Rows(columns, slice(end - count, end), self._row_class), times))
            if pending and until is not None and min(pending) <= until:
                self._fire(key, until, times)
            states.append(state or None)
            timers.append(list(pending))
        self._output.flush()
        done: dict[str, Any] = {"states": states, "timers": timers}
        if self._expires:
            done["expires"] = [first_expiry(state) if state else None for state in states]
        return done

    def _fire(self, key: Any, until: int, times: TimerValues) -> None:
        """Those that these timers set wait for a later batch, even if they are due."""
        pending = self._current.timers
        for time in sorted(time for time in pending if time <= until):
            if time in pending and hasattr(self._processor, "handleExpiredTimer"):
                self._output.take(self._processor.handleExpiredTimer(key, times, ExpiredTimerInfo(time)))
            pending.discard(time)


def serve_handler(channel: Channel, start: dict[str, Any], processor: Any) -> None:
    server = _Server(channel, start, processor)
    channel.send("ready", {"packed": True})
    for _, work in channel.messages():
        channel.send("done", server.handle(work))
    if hasattr(processor, "close"):
        processor.close()
