"""What each generated stream and table holds. data.py writes them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

CONFIGS = Path(__file__).resolve().parent.parent / "configs"


@dataclass(frozen=True)
class Input:
    schema: str
    columns: str  # DuckDB expressions over the row number i; r(i, k) is the k-th random number of that row
    every: int = 1  # one row for this many of the main stream
    format: str = "json"
    table_rows: int = 0  # of a static table, which is one file
    verbatim: bool = False  # `columns` is the text of a whole line
    setup: str = ""  # statements that `columns` needs
    joined: str = ""  # follows the FROM clause


BIDS = Input(
    "id BIGINT, auction BIGINT, bidder BIGINT, visitor STRING, price BIGINT, channel STRING, url STRING, ts TIMESTAMP",
    """hash(CASE WHEN i % 10 = 9 THEN i - 1 - r(i, 7) % 9 ELSE i END) >> 12, greatest(0, i // 15 - r(i, 1) % 100),
    i // 46 + r(i, 2) % 1000, 'visitor-' || r(i, 3) % (total() // 5), 100 + r(i, 4) % 10000,
    ['web', 'ios', 'android', 'partner'][1 + r(i, 5) % 4],
    'https://shop.example/view?item=' || r(i, 6) % 1000000 || '&ref=home', stamp(i)""",
)

WORKLOADS = {
    "ads": Input(
        "user_id STRING, page_id STRING, ad_id STRING, ad_type STRING, event_type STRING, ts TIMESTAMP, ip STRING",
        """token(r(i, 1)), token(r(i, 2)), token(r(i, 3) % 1000),
        ['banner', 'modal', 'sponsored-search', 'mail', 'mobile'][1 + r(i, 4) % 5],
        ['view', 'click', 'purchase'][1 + r(i, 5) % 3], stamp(i), '192.0.2.' || r(i, 6) % 256""",
    ),
    "bids": BIDS,
    "auctions": Input(
        "id BIGINT, seller BIGINT, reserve BIGINT, ts TIMESTAMP",
        "i // 15, r(i, 8) % 100000, 5000 + r(i, 9) % 5000, stamp(i)",
        every=15,
    ),
    "lines": Input(
        "value STRING",
        "array_to_string([to_base(floor(pow(100000, r(i, k) % 10000 / 10000))::INT * 7919, 36) "
        "FOR k IN range(10)], ' ')",
        every=2,
        format="text",
    ),
    "campaigns": Input("ad_id STRING, campaign_id STRING", "token(i), token(1000 + i // 10)", table_rows=1000),
}

# Of every fifty events, one is a person, three are auctions and 46 are bids: 10,000 a second, in order. Half the bids
# are for the hot auction, and three in four come from the hot bidder; those and the hot seller change with every
# hundredth id. Other ids are drawn from the newest thousand people and hundred auctions, and the next ten.
NEXMARK_MACROS = """
    CREATE MACRO is_auction(i) AS i % 50 IN (10, 20, 30);
    CREATE MACRO newest_auction(i) AS greatest(0, i // 50 * 3 + least(i % 50 // 10, 3) - 1);
    CREATE MACRO recent(newest, among, n) AS newest + 10 - n % (least(newest + 1, among) + 10);
    CREATE MACRO money(n) AS round(100 * pow(10, n % 1000003 / 1000003 * 6))::BIGINT;
    CREATE MACRO filler(n, size) AS left(repeat(md5(n::VARCHAR), size // 26 + 1), size * (80 + n % 40) // 100);
    CREATE MACRO channel(i) AS CASE WHEN r(i, 6) % 2 = 0 THEN r(i, 7) % 4 ELSE 4 + r(i, 7) % 10000 END;
    CREATE MACRO folder(n, k) AS to_base(r(n, k) % 60000000, 36) || '/';
"""
NEXMARK = {
    "events": Input(
        """event_type INT,
        person STRUCT<id BIGINT, name STRING, email STRING, card STRING, city STRING, state STRING, extra STRING>,
        auction STRUCT<id BIGINT, item STRING, description STRING, initial_bid BIGINT, reserve BIGINT,
                       expires TIMESTAMP, seller BIGINT, category BIGINT, extra STRING>,
        bid STRUCT<auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, extra STRING>,
        ts TIMESTAMP""",
        """CASE WHEN i % 50 = 0 THEN 0 WHEN is_auction(i) THEN 1 ELSE 2 END,
        CASE WHEN i % 50 = 0 THEN {
          id: 1000 + i // 50, name: 'First' || r(i, 1) % 11 || ' Last' || r(i, 2) % 9,
          email: filler(r(i, 3), 7) || '@mail.example', card: filler(r(i, 4), 19), city: 'City ' || r(i, 5) % 10,
          state: ['AZ', 'CA', 'ID', 'OR', 'WA', 'WY'][1 + r(i, 6) % 6], extra: filler(r(i, 7), 130)} END,
        CASE WHEN is_auction(i) THEN {
          id: 1000 + newest_auction(i), item: filler(r(i, 1), 12), description: filler(r(i, 2), 50),
          initial_bid: money(r(i, 3)), reserve: money(r(i, 3)) + money(r(i, 4)),
          expires: instant(i // 10 + 1 + r(i, 5) % 333),
          seller: 1000 + CASE WHEN r(i, 6) % 4 > 0 THEN i // 5000 * 100 ELSE recent(i // 50, 1000, r(i, 7)) END,
          category: 10 + r(i, 8) % 5, extra: filler(r(i, 9), 390)} END,
        CASE WHEN i % 50 > 0 AND NOT is_auction(i) THEN {
          auction: 1000 + CASE WHEN r(i, 1) % 2 > 0 THEN newest_auction(i) // 100 * 100
                               ELSE recent(newest_auction(i), 100, r(i, 2)) END,
          bidder: 1000 + CASE WHEN r(i, 3) % 4 > 0 THEN i // 5000 * 100 + 1 ELSE recent(i // 50, 1000, r(i, 4)) END,
          price: money(r(i, 5)),
          channel: coalesce(['Apple', 'Google', 'Facebook', 'Baidu'][1 + channel(i)], 'channel-' || channel(i)),
          url: 'https://auction.example/' || folder(channel(i), 1) || folder(channel(i), 2) || folder(channel(i), 3)
               || 'item.htm?query=1'
               || CASE WHEN channel(i) > 3 AND channel(i) % 10 > 0 THEN '&channel_id=' || channel(i) * 7919 ELSE '' END,
          extra: filler(r(i, 8), 68)} END,
        instant(i // 10)""",
        setup=NEXMARK_MACROS,
    ),
    "side_input": Input("id BIGINT, label STRING", "i, i::VARCHAR", table_rows=10_000),
}

_BID_NAMES = [column.split()[0] for column in BIDS.schema.split(", ")]
_BID_MEMBERS = ", ".join(f"""'"{name}":' || to_json(bid.{name})""" for name in _BID_NAMES)
_BID = f", LATERAL (SELECT {BIDS.columns}) bid({', '.join(_BID_NAMES)})"
_MORE_COLUMNS = [
    [("BIGINT", f"r(i + {n}, 8) % 100000"), ("DOUBLE", f"r(i + {n}, 9) % 100000 / 100"),
     ("STRING", f"'tag-' || r(i + {n}, 10) % 1000"), ("BOOLEAN", f"r(i + {n}, 11) % 2 = 0")][n % 4]
    for n in range(200 - len(_BID_NAMES))
]  # fmt: skip
_KEYED = "visitor STRING, price BIGINT, ts TIMESTAMP"

SHAPES = {
    "bids_csv": replace(BIDS, format="csv"),
    "bids_parquet": replace(BIDS, format="parquet", columns=BIDS.columns + "::TIMESTAMPTZ"),
    "bids_shuffled": replace(
        BIDS,
        columns=f"""'{{' || array_to_string(list_select([{_BID_MEMBERS}],
            list_grade_up([r(i + k, 12) FOR k IN range({len(_BID_NAMES)})])), ',') || '}}'""",
        verbatim=True,
        joined=_BID,
    ),
    "bids_escaped": replace(
        BIDS,
        columns=r"""replace(replace(to_json(bid), '/', '\/'), '=home', '=\"caf\u00e9\"\n\t\\ \ud83d\ude00')""",
        verbatim=True,
        joined=_BID,
    ),
    "bids_nested": Input(
        """id BIGINT, offer STRUCT<auction BIGINT, price BIGINT, tags ARRAY<STRING>>,
        client STRUCT<who STRUCT<bidder BIGINT, visitor STRING>, via STRUCT<channel STRING, page STRUCT<url STRING>>>,
        ts TIMESTAMP""",
        """id, {auction: auction, price: price, tags: ['tag-' || r(i + n, 8) % 50 FOR n IN range(i % 4)]},
        {who: {bidder: bidder, visitor: visitor}, via: {channel: channel, page: {url: url}}}, ts""",
        joined=_BID,
    ),
    "bids_wide": Input(
        ", ".join([BIDS.schema, *(f"c{n} {kind}" for n, (kind, _) in enumerate(_MORE_COLUMNS))]),
        ", ".join([BIDS.columns, *(sql for _, sql in _MORE_COLUMNS)]),
        every=10,
    ),
    "uniform": Input(_KEYED, "'visitor-' || r(i, 1) % 1000000, r(i, 2) % 10000, stamp(i)"),
    # One key has half the rows, and the rest follow Zipf's law.
    "skewed": Input(
        _KEYED,
        "'visitor-' || r(i, 3) % 2 * floor(pow(1000000, r(i, 1) % 1000003 / 1000003))::INT, r(i, 2) % 10000, stamp(i)",
    ),
    # The week of flights in configs/, week after week.
    "flights": Input(
        "ts TIMESTAMP, origin STRING, destination STRING, delay INT, distance INT",
        """strftime(departure + to_weeks(i // flights_a_week()), '%Y-%m-%dT%H:%M:%SZ'),
        origin, destination, delay, distance""",
        setup=f"""
            CREATE TABLE week AS SELECT row_number() OVER (ORDER BY departure, origin, destination, delay) - 1 AS n, *
            FROM '{CONFIGS}/flights/*.json.gz';
            CREATE MACRO flights_a_week() AS (SELECT count(*) FROM week);""",
        joined=", week WHERE n = i % flights_a_week() ORDER BY i",
    ),
    "airports": Input(
        "iata STRING, city STRING",
        "iata, city",
        table_rows=1,
        joined=f", '{CONFIGS}/airports.csv'",
    ),
}

_LONG_KEY = "CREATE MACRO long_key(n) AS " + " || ".join(f"sha256((n * 8 + {k})::VARCHAR)" for k in range(6))
STATE = {
    # Keys of 384 bytes. One row in ten goes back to any earlier key. The rows span 1,000 seconds, however many.
    "visits": Input(
        "page STRING, amount BIGINT, ts TIMESTAMP",
        """long_key(CASE WHEN i % 10 = 9 THEN r(i, 1) % i ELSE i END), r(i, 2) % 1000,
        instant(i * 1000000 // total())""",
        setup=_LONG_KEY,
    ),
    "returns": Input("page STRING, id BIGINT", "long_key(r(i, 3) % (i + 1)), i", every=10, setup=_LONG_KEY),
    "ids": Input("id BIGINT", "i * 2654435761 % 1000000007"),
}

INPUTS = WORKLOADS | NEXMARK | SHAPES | STATE
