"""First inputs and dictionaries for the fuzz targets, from the conformance cases and other writers of each format.

The files in tests/fuzz say how each target divides its input.
"""

from __future__ import annotations

import datetime
import decimal
import io
import json
import re
import struct
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import yaml

ROOT = Path(__file__).resolve().parent.parent
Seeds = Iterable[str | bytes]

SCHEMA = "k STRING, v INT, d DECIMAL(9,2), ts TIMESTAMP"


@cache
def cases() -> list[Any]:
    suites = sorted(ROOT.glob("tests/conformance/cases/*.yaml"))
    return [case for suite in suites for case in yaml.load(suite.read_text(), yaml.CSafeLoader)]


def parts(*pieces: str | bytes) -> bytes:
    return b"\0".join(piece if isinstance(piece, bytes) else piece.encode(errors="replace") for piece in pieces)


def inputs_of(case: Any) -> list[Any]:
    query = case.get("query", {})
    return [*query.get("tables", {}).values(), *query.get("sources", {}).values()]


def sql() -> Seeds:
    for case in cases():
        yield case.get("sql", "")
    yield "SELECT k, sum(v) FROM events GROUP BY window(ts, '1 hour', '10 minutes'), k"
    yield "SELECT * FROM events e LEFT JOIN events f ON e.k = f.k AND f.ts BETWEEN e.ts AND e.ts + INTERVAL 1 HOUR"
    yield "SELECT s.x, explode(a), rank() OVER (PARTITION BY k ORDER BY v) FROM t WHERE v IN (SELECT v FROM t)"


def string_arguments(functions: str) -> Iterator[list[str]]:
    for case in cases():
        for call in re.finditer(rf"\b({functions})\(((?:'[^']*'|[^'()])*)\)", case.get("sql", "")):
            yield [call[1], *(text.replace("\\\\", "\\") for text in re.findall(r"'([^']*)'", call[2]))]


def text_files(name: str) -> Seeds:
    for case in cases():
        for table in inputs_of(case):
            if table.get("format") == name:
                options = "\n".join(f"{key}={value}" for key, value in table.get("options", {}).items())
                for text in case.get("files", {}).values():
                    yield parts(options, table.get("schema", ""), str(text))


def parquet() -> Seeds:
    moment = datetime.datetime(2024, 1, 2, 3, 4, 5)
    columns = {
        "int": pa.array([1, None, -3] * 4, pa.int32()),
        "long": pa.array(range(12), pa.uint64()),
        "double": pa.array([1.5, None]),
        "bool": pa.array([True, None, False]),
        "text": pa.array(["ab", "abc", None, ""]),
        "decimal": pa.array([decimal.Decimal("1.25")], pa.decimal128(20, 2)),
        "time": pa.array([moment], pa.timestamp("ms", "UTC")),
        "date": pa.array([moment.date()]),
        "list": pa.array([[[1, None], []], None]),
        "struct": pa.array([{"a": [{"b": "x"}], "c": 1}, None]),
        "map": pa.array([[("k", 1)], []], pa.map_(pa.string(), pa.int8())),
    }
    styles: list[dict[str, Any]] = [{"compression": codec} for codec in ("none", "snappy", "zstd", "lz4", "gzip")]
    plain = {"compression": "none", "use_dictionary": False}
    styles.append(plain | {"data_page_version": "2.0", "row_group_size": 6, "use_deprecated_int96_timestamps": True})
    written = [(name, style) for name in columns for style in styles]
    for name, encoding in [
        ("long", "DELTA_BINARY_PACKED"),
        ("text", "DELTA_BYTE_ARRAY"),
        ("text", "DELTA_LENGTH_BYTE_ARRAY"),
        ("decimal", "DELTA_BYTE_ARRAY"),
        ("double", "BYTE_STREAM_SPLIT"),
    ]:
        written.append((name, plain | {"column_encoding": encoding}))
    for name, style in written:
        out = io.BytesIO()
        pq.write_table(pa.table({"c": columns[name]}), out, store_schema=False, **style)
        yield parts("", "", out.getvalue())


def avro() -> Seeds:
    values: list[tuple[Any, Any]] = [
        (["null", "long"], 5),
        (["int", "string", "double"], "x"),
        ({"type": "array", "items": {"type": "map", "values": "float"}}, [{"a": 1.5}, {}]),
        ({"type": "array", "items": "null"}, [None]),
        ({"type": "enum", "name": "e", "symbols": ["A", "B"]}, "B"),
        ({"type": "fixed", "name": "f", "size": 2}, b"ab"),
        ({"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}, decimal.Decimal("1.25")),
        ({"type": "long", "logicalType": "timestamp-millis"}, 1),
        (["null", "row"], {"c": None, "d": True}),
    ]
    for kind, value in values:
        fields = [{"name": "c", "type": kind}, {"name": "d", "type": "boolean", "default": False}]
        schema = {"type": "record", "name": "row", "fields": fields}
        evolved = schema | {
            "fields": [fields[1], {"name": "e", "type": {"type": "array", "items": "int"}, "default": [1]}]
        }
        for codec in ("null", "deflate", "bzip2", "xz"):
            out = io.BytesIO()
            fastavro.writer(out, schema, [{"c": value, "d": True}] * 2, codec, sync_marker=b"m" * 16)
            yield parts("recursiveFieldMaxDepth=3", "", out.getvalue())
            if codec == "null":
                yield parts(f"avroSchema={json.dumps(evolved)}", "", out.getvalue())


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields: tuple[int, int | str | bytes]) -> bytes:
    """In Protobuf's encoding, from each field's number and value."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        else:
            encoded += varint(number << 3 | 2) + varint(len(value)) + parts(value)
    return encoded


def protobuf() -> Seeds:
    """A type M with one field of each of descriptor.proto's kinds in turn, and a value in each wire type."""
    enum = message((1, "E"), (2, message((1, "A"), (2, 0))))
    value = message((1, 1), (1, message((1, 1))), (1, "")) + b"\x0d1234\x0912345678\x0b\x08\x01\x0c"
    for kind in range(1, 19):
        named = [(6, ".E" if kind == 14 else ".M")] if kind in (10, 11, 14) else []
        for label, syntax in ((1, "proto2"), (3, "proto3")):
            field = message((1, "f"), (3, 1), (4, label), (5, kind), *named)
            file = message((1, "m.proto"), (4, message((1, "M"), (2, field))), (5, enum), (12, syntax))
            yield parts("recursive.fields.max.depth=3", "M", varint(len(value)) + value + message((1, file)))


def messages() -> Seeds:
    row = {"k": "a", "v": 1, "d": "AQ==", "ts": 1700000000000}
    change = {"op": "u", "before": row, "after": row, "source": {"ts_ms": 1}, "ts_ms": 2}
    yield b"\0" + parts("mode=PERMISSIVE", SCHEMA, json.dumps([row, row]))
    yield b"\1" + parts("sep=;", SCHEMA, 'a;1;"1.5";2024-01-01 00:00:00')
    decimal_field = {"field": "d", "type": "bytes", "name": "org.apache.kafka.connect.data.Decimal"}
    fields = [decimal_field | {"parameters": {"scale": "2"}}, {"field": "ts", "name": "io.debezium.time.Timestamp"}]
    for event in (change, {"schema": {"fields": [{"field": "after", "fields": fields}]}, "payload": change}):
        yield b"\2" + parts("", SCHEMA, json.dumps(event))


def table_logs() -> Seeds:
    yield 'v1\n{"path":"file:///a%20b","size":1,"isDir":false,"modificationTime":2,"action":"add"}'
    schema = {"type": "struct", "fields": [{"name": "a", "type": "long", "nullable": False, "metadata": {}}]}
    table = {"id": "x", "format": {"provider": "parquet"}, "schemaString": json.dumps(schema), "configuration": {}}
    file = {"path": "a=1/b", "partitionValues": {"a": "1"}, "size": 1, "modificationTime": 1, "dataChange": True}
    for action in (
        {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": ["timestampNtz"]}},
        {"metaData": table | {"partitionColumns": ["a"]}},
        {"txn": {"appId": "a", "version": 1}},
        {"add": file},
        {"remove": file},
    ):
        yield json.dumps(action)


def query_files() -> Seeds:
    yield from (path.read_text() for path in ROOT.glob("configs/*.yaml"))
    for page in ROOT.glob("docs/*.md"):
        yield from re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)


def ddl() -> Seeds:
    yield from (table.get("schema", "") for case in cases() for table in inputs_of(case))
    yield '{"type":"map","keyType":"string","valueType":{"type":"struct","fields":[{"name":"a","type":"long"}]}}'


SEEDS: dict[str, Callable[[], Seeds]] = {
    "sql": sql,
    "functions": lambda: (parts(*call) for call in string_arguments(r"\w+")),
    "ddl": ddl,
    "query_file": query_files,
    "date_pattern": lambda: (parts(*call[:0:-1]) for call in string_arguments(r"\w*to_timestamp\w*|\w*date\w*")),
    "regex": lambda: (text for call in string_arguments(r"regexp\w*|split") for text in call[2:3]),
    "csv": lambda: text_files("csv"),
    "json": lambda: text_files("json"),
    "libsvm": lambda: [parts(f"vectorType={kind}", "", "1 1:0.5 3:2\n0 2:1e3\n") for kind in ("sparse", "dense")],
    "parquet": parquet,
    "avro": avro,
    "protobuf": protobuf,
    "messages": messages,
    "snapshot": lambda: [b"\1d\1\1\1" + struct.pack("q", 0) + b"\1a\1b\1" + struct.pack("q", 0)],
    "table_logs": table_logs,
}

# Where the words that each target's parser knows are spelled out.
PARSERS = {
    "sql": ["engine/sql/parser", "engine/functions"],
    "ddl": ["engine/values/type_text.cpp"],
    "query_file": ["server/query_file"],
    "regex": ["engine/functions/strings/regex_char_set.cpp"],
    "csv": ["engine/formats/csv", "engine/formats/records", "engine/values/type_text.cpp"],
    "json": ["engine/formats/json", "engine/formats/records", "engine/values/type_text.cpp"],
    "avro": ["engine/formats/avro"],
    "protobuf": ["engine/formats/protobuf"],
    "messages": ["engine/formats/messages"],
    "table_logs": ["engine/clients/delta", "engine/formats/spark_log"],
}


def seeds(target: str) -> list[bytes]:
    return sorted({parts(seed) for seed in SEEDS.get(target, list)()})


def dictionary(target: str) -> list[str]:
    """The first word of each string in the parser's source, if it is the only one or a function's name."""
    sources = [file for place in PARSERS.get(target, []) for file in (ROOT / place, *(ROOT / place).rglob("*"))]
    text = "".join(source.read_text() for source in sources if source.is_file())
    return sorted(set(re.findall(r'"([\w.-]{2,40})["(|]', text, re.ASCII)))
