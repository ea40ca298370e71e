"""Scans skip the nested fields that a query does not read, and that must never show in its result."""

import json

import pyarrow as pa
import pyarrow.parquet as pq

from harness import WeirTest

ITEM = pa.struct([("sku", pa.int64()), ("label", pa.string()), ("price", pa.float64())])
GEO = pa.struct([("lat", pa.float64()), ("lon", pa.float64())])
COLUMNS = pa.schema(
    [
        ("id", pa.int64()),
        ("place", pa.struct([("city", pa.string()), ("geo", GEO), ("zip", pa.int64())])),
        ("items", pa.list_(ITEM)),
        ("by_name", pa.map_(pa.string(), ITEM)),
    ]
)
ITEM_SQL = "STRUCT<sku: BIGINT, label: STRING, price: DOUBLE>"
SCHEMA = f"""id BIGINT, place STRUCT<city: STRING, geo: STRUCT<lat: DOUBLE, lon: DOUBLE>, zip: BIGINT>,
items ARRAY<{ITEM_SQL}>, by_name MAP<STRING, {ITEM_SQL}>"""
QUERIES = [
    "SELECT id, place.geo.lon, place.city FROM t",
    "SELECT id, place.geo FROM t WHERE place.zip > 3",
    "SELECT id, place IS NULL AS a, place.geo IS NOT NULL AS b, size(items) AS c, size(by_name) AS d FROM t",
    "SELECT id, items.label, get(items, 1).price AS p, try_element_at(items, -1) AS last FROM t",
    "SELECT id, by_name['a'].label AS a, by_name.b.sku AS b FROM t",
    "SELECT id, item.price FROM t LATERAL VIEW OUTER explode(items) AS item",
    "SELECT id, p, label FROM t LATERAL VIEW posexplode(items) AS p, i LATERAL VIEW inline(items) AS sku, label, price",
    "SELECT id, k, v.label FROM t LATERAL VIEW explode(by_name) AS k, v",
    "SELECT a.place.city, b.place.geo.lat FROM t a JOIN t b ON a.place.zip = b.id",
    "SELECT place.city FROM (SELECT * FROM t ORDER BY place.geo.lat DESC, id LIMIT 5)",
    "SELECT id, place.city, rank() OVER (ORDER BY place.geo.lon) AS r FROM t",
    "SELECT place.geo.lat, max(place.city) AS c FROM t GROUP BY ALL",
    "SELECT place.zip FROM (SELECT DISTINCT place FROM t)",
    "SELECT id, transform(items, i -> i.label) AS labels, coalesce(place, place).city AS c FROM t",
]


def item(n):
    return None if n % 7 == 6 else {"sku": n, "label": f"item {n}", "price": n / 4}


def row(n):
    geo = {"lat": n % 6 / 2, "lon": -n / 8} if n % 3 else None
    return {
        "id": n,
        "place": {"city": f"city {n}", "geo": geo, "zip": n % 9} if n % 5 else None,
        "items": [item(n + i) for i in range(n % 4)] if n % 11 else None,
        "by_name": {key: item(n + i) for i, key in enumerate("abc"[: n % 4])},
    }


class NestedFieldsTest(WeirTest):
    def results(self):
        marked = "; ".join(f"SELECT {i} AS query, * FROM ({sql})" for i, sql in enumerate(QUERIES))
        return sorted(self.weir("sql", "--tables", "tables.yaml", "--format", "jsonl", marked).stdout.splitlines())

    def test_pruned_scans_give_the_rows_of_whole_ones(self):
        rows = [row(n) for n in range(40)]
        self.add(*rows)
        pq.write_table(pa.Table.from_pylist(rows, COLUMNS), self.folder / "rows.parquet")
        # The query has no say in what a function of a whole row decodes.
        whole = f"SELECT inline(array(from_json(value, '{SCHEMA}'))) FROM lines"
        self.write(
            "tables.yaml",
            json.dumps({"tables": {"lines": {"format": "text", "path": "in"}}, "views": {"t": {"sql": whole}}}),
        )
        expected = self.results()
        self.assertEqual({json.loads(line)["query"] for line in expected}, set(range(len(QUERIES))))
        for table in (
            {"format": "json", "path": "in", "schema": SCHEMA},
            {"format": "parquet", "path": "rows.parquet"},
        ):
            with self.subTest(table["format"]):
                self.write("tables.yaml", json.dumps({"tables": {"t": table}}))
                self.assertEqual(self.results(), expected)

    def test_a_json_field_that_is_not_read_must_still_fit(self):
        for place in ({"city": "a", "geo": {"lat": "north"}}, {"city": "a", "zip": 1.5}):
            with self.subTest(place):
                self.write("in/rows.json", json.dumps({"place": place}) + "\n")
                self.query(
                    sources={"t": {"format": "json", "path": "in", "schema": SCHEMA}},
                    sql="SELECT place.city FROM t",
                    sink={"format": "noop"},
                    checkpoint=f"checkpoint-{list(place)[-1]}",
                )
                self.assertIn("does not fit `place.", self.run_query(status=1).stderr)
