"""A handler's state variables, with PySpark's methods, and the JSON that weir stores for them.

A key's state is {"NAME": {"value" | "list" | "map": [ITEM, ...], "expires": [MILLISECONDS, ...]}}, where `expires` is
there for a variable with a time to live. A variable without items is left out.
"""

from __future__ import annotations

import binascii
import collections
import datetime
import decimal
from typing import TYPE_CHECKING, Any

from ._values import Row

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

_PLAIN = frozenset((type(None), bool, int, float, str))


def _pack_all(values: Iterable[Any]) -> list[Any]:
    items = list(values)
    return items if _PLAIN.issuperset(map(type, items)) else list(map(pack, items))


def _unpack_all(items: Any) -> Any:
    return items if _PLAIN.issuperset(map(type, items)) else map(unpack, items)


def _collection(make: Any) -> tuple[Any, Callable[[Any], Any], Callable[[Any], Any]]:
    if issubclass(make, dict):
        return make, lambda value: _pack_all(value.items()), lambda items: make(dict(_unpack_all(items)))
    return make, _pack_all, lambda items: make(_unpack_all(items))


# A tuple is a JSON array, and each of these an object of one member.
_TAGGED: dict[str, tuple[Any, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "list": _collection(list),
    "set": _collection(set),
    "dict": _collection(dict),
    "counter": _collection(collections.Counter),
    "row": _collection(Row),
    "datetime": (datetime.datetime, datetime.datetime.isoformat, datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.isoformat, datetime.date.fromisoformat),
    "timedelta": (
        datetime.timedelta,
        lambda value: value // datetime.timedelta.resolution,
        lambda micros: datetime.timedelta(microseconds=micros),
    ),
    "decimal": (decimal.Decimal, str, decimal.Decimal),
    "bytes": (bytes, lambda value: binascii.b2a_base64(value, newline=False).decode(), binascii.a2b_base64),
}
_TAGS = {kind: tag for tag, (kind, _, _) in _TAGGED.items()}


def pack(value: Any) -> Any:
    """As JSON that shares nothing mutable with `value`."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, tuple):
        return _pack_all(value)
    if tag := "row" if isinstance(value, Row) else _TAGS.get(type(value)):
        return {tag: _TAGGED[tag][1](value)}
    if hasattr(value, "tolist"):
        return pack(value.tolist())
    raise TypeError(f"state cannot hold a {type(value).__name__}: use numbers, strings, tuple, {', '.join(_TAGGED)}")


def unpack(value: Any) -> Any:
    if type(value) is list:
        return tuple(_unpack_all(value))
    if type(value) is dict:
        ((tag, body),) = value.items()
        return _TAGGED[tag][2](body)
    return value


class Current:
    """The key that is being handled."""

    __slots__ = ("now", "state", "timers")

    now: int
    state: dict[str, Any]
    timers: set[int]

    def __getattr__(self, name: str) -> Any:
        raise RuntimeError("state and timers belong to a key: use them in handleInputRows or handleExpiredTimer")


def drop_expired(state: dict[str, Any], now: int) -> None:
    for name, variable in list(state.items()):
        times = variable.get("expires")
        if times and min(times) <= now:
            state[name] = {
                part: [item for item, time in zip(items, times) if time > now] for part, items in variable.items()
            }
            if not state[name]["expires"]:
                del state[name]


def first_expiry(state: dict[str, Any]) -> int | None:
    return min((min(variable["expires"]) for variable in state.values() if "expires" in variable), default=None)


class _Variable:
    KIND = ""

    def __init__(self, current: Current, name: str, ttl: int | None) -> None:
        self._current, self._name, self._ttl = current, name, ttl

    def exists(self) -> bool:
        return self._name in self._current.state

    def clear(self) -> None:
        self._current.state.pop(self._name, None)

    def _items(self) -> list[Any]:
        variable = self._current.state.get(self._name)
        if variable is None:
            return []
        if self.KIND not in variable:
            raise TypeError(f"`{self._name}` is stored as {next(iter(variable))} state: give this one another name")
        items: list[Any] = variable[self.KIND]
        return items

    def _put(self, items: list[Any]) -> None:
        if not items:
            self.clear()
        elif self._ttl is None:
            self._current.state[self._name] = {self.KIND: items}
        else:
            self._current.state[self._name] = {
                self.KIND: items,
                "expires": [self._current.now + self._ttl] * len(items),
            }

    def _splice(self, start: int, end: int, new: list[Any]) -> None:
        """Replaces some of the items, and leaves the others' lives as they are."""
        items = self._items()
        items[start:end] = new
        variable = self._current.state.get(self._name)
        if items and self._ttl is not None and variable and "expires" in variable:
            variable["expires"][start:end] = [self._current.now + self._ttl] * len(new)
        else:
            self._put(items)


class ValueState(_Variable):
    KIND = "value"

    def get(self) -> Any:
        items = self._items()
        return unpack(items[0]) if items else None

    def update(self, newValue: Any) -> None:
        self._put([pack(newValue)])


class ListState(_Variable):
    KIND = "list"

    def get(self) -> Iterator[Any]:
        return map(unpack, self._items()[:])

    def put(self, newState: Iterable[Any]) -> None:
        self._put(_pack_all(newState))

    def appendValue(self, newState: Any) -> None:
        self.appendList((newState,))

    def appendList(self, newState: Iterable[Any]) -> None:
        end = len(self._items())
        self._splice(end, end, _pack_all(newState))


class MapState(_Variable):
    KIND = "map"

    def __init__(self, current: Current, name: str, ttl: int | None) -> None:
        super().__init__(current, name, ttl)
        self._indexed: list[Any] | None = None
        self._places: dict[Any, int] = {}

    def _index(self) -> dict[Any, int]:
        items = self._items()
        if items is not self._indexed:
            self._indexed, self._places = items, {unpack(item[0]): place for place, item in enumerate(items)}
        return self._places

    def containsKey(self, key: Any) -> bool:
        return key in self._index()

    def getValue(self, key: Any) -> Any:
        place = self._index().get(key)
        return None if place is None else unpack(self._items()[place][1])

    def updateValue(self, key: Any, value: Any) -> None:
        entry, places = [pack(key), pack(value)], self._index()
        place = places.setdefault(key, len(places))
        self._splice(place, place + 1, [entry])

    def removeKey(self, key: Any) -> None:
        places = self._index()
        if key not in places:
            return
        # The last entry takes its place.
        places[unpack(self._items()[-1][0])] = place = places[key]
        del places[key]
        for items in self._current.state[self._name].values():
            items[place] = items[-1]
            items.pop()
        if not places:
            self.clear()

    def iterator(self) -> Iterator[tuple[Any, Any]]:
        return ((unpack(key), unpack(value)) for key, value in self._items()[:])

    def keys(self) -> Iterator[Any]:
        return (unpack(key) for key, _ in self._items()[:])

    def values(self) -> Iterator[Any]:
        return (unpack(value) for _, value in self._items()[:])
