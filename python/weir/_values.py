"""Values and columns between weir's JSON and Python. A `kind` is a type in Spark's JSON form."""

from __future__ import annotations

import array
import binascii
import datetime
import decimal
import operator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    Convert = Callable[[Any], Any]


class Row(dict):  # type: ignore[type-arg]
    """A dictionary whose keys are also attributes, and whose values also have positions."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"the row has no column {name!r}") from None

    def __missing__(self, key: Any) -> Any:
        if not isinstance(key, int):
            raise KeyError(key)
        return list(self.values())[key]

    def __reduce__(self) -> Any:
        return Row, (dict(self),)

    def asDict(self) -> dict[str, Any]:
        return dict(self)


def names_of(schema: Any) -> list[str]:
    return [field["name"] for field in schema["fields"]]


def row_class(schema: Any) -> type[Row]:
    """A Row whose attributes are several times as quick."""
    getters = {name: property(operator.itemgetter(name)) for name in names_of(schema) if not hasattr(Row, name)}
    return type("Row", (Row,), {**getters, "__slots__": ()})


def _each(convert: Convert, values: Any) -> list[Any]:
    return [None if value is None else convert(value) for value in values]


def _same(value: Any) -> Any:
    return value


def _map_converter(key: Convert | None, value: Convert | None) -> Convert | None:
    if key is None and value is None:
        return None
    return lambda items: dict(zip(map(key or _same, items), _each(value or _same, items.values())))


def _name(kind: Any) -> str:
    return str(kind.partition("(")[0] if isinstance(kind, str) else kind["type"])


# From weir.


def _timestamp(text: str) -> datetime.datetime:
    return datetime.datetime.fromisoformat(text.replace("Z", "+00:00"))


def _plain(value: Any) -> Any:
    """A variant's fractions as floats, however they were parsed."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return float(value) if isinstance(value, decimal.Decimal) else value


_CODES = {"byte": "b", "short": "h", "integer": "i", "long": "q", "float": "f", "double": "d"}
_INTEGERS = ("byte", "short", "integer", "long")
_READERS: dict[str, Convert] = {
    "binary": binascii.a2b_base64,
    "date": datetime.date.fromisoformat,
    "decimal": decimal.Decimal,
    "double": float,
    "float": float,
    "timestamp": _timestamp,
    "timestamp_ntz": _timestamp,
    "variant": _plain,
}
_KEY_READERS: dict[str, Convert] = {
    **{name: _READERS[name] for name in ("date", "decimal", "double", "float")},
    **dict.fromkeys(_INTEGERS, int),
    "boolean": "true".__eq__,
}


def reader(kind: Any, typed_keys: bool = True) -> Convert | None:
    """None where there is nothing to do."""
    name = _name(kind)
    if name == "struct":
        return row_reader(kind, typed_keys)
    if name == "map":
        key = _KEY_READERS.get(_name(kind["keyType"])) if typed_keys else None
        return _map_converter(key, reader(kind["valueType"], typed_keys))
    if name != "array":
        return _READERS.get(name)
    inner = reader(kind["elementType"], typed_keys)
    return None if inner is None else lambda items: _each(inner, items)


def row_reader(schema: Any, typed_keys: bool = True) -> Convert:
    steps = [(field["name"], step) for field in schema["fields"] if (step := reader(field["type"], typed_keys))]
    make = row_class(schema)

    def convert(fields: dict[str, Any]) -> Row:
        for name, step in steps:
            if fields[name] is not None:
                fields[name] = step(fields[name])
        return make(fields)

    return convert


def columns_reader(schema: Any) -> Callable[[list[Any]], list[list[Any]]]:
    steps = [(_CODES.get(_name(field["type"]), ""), reader(field["type"])) for field in schema["fields"]]

    def read(column: Any, code: str, convert: Convert | None) -> Any:
        if isinstance(column, str):
            return array.array(code, binascii.a2b_base64(column)).tolist()
        return _each(convert, column) if convert else column

    return lambda columns: [read(column, *step) for column, step in zip(columns, steps)]


# To weir, which checks that each value fits its type.


def _base64(value: Any) -> str:
    return binascii.b2a_base64(value.encode() if isinstance(value, str) else value, newline=False).decode()


_WRITERS: dict[str, Convert] = {
    "binary": _base64,
    **dict.fromkeys(_INTEGERS, lambda value: int(value) if isinstance(value, bool) else value),
    **dict.fromkeys(("float", "double"), lambda value: float(value) if hasattr(value, "__float__") else value),
}


def row_arranger(schema: Any) -> Callable[[Any], tuple[Any, ...]]:
    """Gives the values of a row that is a tuple, a list, a dictionary, or for one column the value alone."""
    names = names_of(schema)
    known = set(names)

    def arrange(row: Any) -> tuple[Any, ...]:
        if hasattr(type(row), "asDict") and isinstance(row, tuple) and hasattr(row, "__fields__"):
            row = row.asDict()  # type: ignore[attr-defined]
        if isinstance(row, dict):
            if not known.issuperset(row):
                raise ValueError(
                    f"a row has {next(key for key in row if key not in known)!r}, but the columns are {names}"
                )
            return tuple(map(row.get, names))
        values = tuple(row) if isinstance(row, (tuple, list)) else (row,)
        if len(values) != len(names):
            raise ValueError(f"a row must have a value for each of {names}, but is {row!r:.200}")
        return values

    return arrange


def writer(kind: Any) -> Convert | None:
    name = _name(kind)
    if name == "struct":
        names, arrange = names_of(kind), row_arranger(kind)
        steps = [writer(field["type"]) or _same for field in kind["fields"]]
        return lambda row: {
            name: None if value is None else step(value) for name, step, value in zip(names, steps, arrange(row))
        }
    if name == "map":
        return _map_converter(None if kind["keyType"] == "string" else str, writer(kind["valueType"]))
    if name != "array":
        return _WRITERS.get(name)
    inner = writer(kind["elementType"]) or _same
    return lambda items: (
        items if isinstance(items, (str, dict)) or not hasattr(items, "__iter__") else _each(inner, items)
    )


def column_writer(kind: Any) -> Callable[[Sequence[Any]], Any]:
    code, convert = _CODES.get(_name(kind)), writer(kind)

    def write(values: Sequence[Any]) -> Any:
        if code:
            try:
                return _base64(array.array(code, values))
            except (TypeError, OverflowError):
                pass  # There is a null, or a value that weir will refuse.
        return _each(convert, values) if convert else values

    return write


def collect_rows(rows: Any, arrange: Convert, width: int, add: Callable[[Any], None]) -> None:
    """Adds each of the rows that a user's function returned or yields, as a tuple."""
    if isinstance(rows, (dict, str)):
        raise TypeError(f"expected a list of rows, or a generator, but got {rows!r:.200}")
    for row in () if rows is None else rows:
        if type(row) is not tuple or len(row) != width:
            try:
                row = arrange(row)
            except ValueError as error:
                if hasattr(rows, "throw"):
                    rows.throw(error)  # So that it names the line of the `yield`.
                raise
        add(row)
