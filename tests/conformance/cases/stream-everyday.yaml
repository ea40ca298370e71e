# Everyday streaming queries, most of them over the same few steps. Cases named *-rejected must fail.
- name: distinct-window-in-append
  query:
    sources: &events
      events: {schema: "ts TIMESTAMP, k STRING, v INT, tags ARRAY<STRING>", watermark: {column: ts, delay: 5 minutes}}
  sql: SELECT DISTINCT window(ts, '10 minutes') AS w, k FROM events
  steps: &steps
    - events: |
        {"ts": "2024-03-01T10:01:00Z", "k": "a", "v": 1, "tags": ["x", "y"]}
        {"ts": "2024-03-01T10:04:00Z", "k": "b", "v": 2, "tags": []}
        {"ts": "2024-03-01T10:09:00Z", "k": "a", "v": 4}
    - events: |
        {"ts": "2024-03-01T10:21:00Z", "k": "a", "v": 8, "tags": ["x"]}
        {"ts": "2024-03-01T10:03:00Z", "k": null, "v": null}
    - events: |
        {"ts": "2024-03-01T10:02:00Z", "k": "b", "v": 16, "tags": ["y"]}
        {"ts": "2024-03-01T10:50:00Z", "k": "c", "v": 32}
- name: having-and-exploded-keys-in-append
  query: {sources: *events}
  sql: SELECT window.end, tag, sum(v) AS s FROM events LATERAL VIEW OUTER explode(tags) t AS tag GROUP BY window(ts, '10 minutes'), tag HAVING sum(v) > 1
  steps: *steps
- name: group-by-all-with-a-window
  query: {sources: *events}
  sql: SELECT window(ts, '10 minutes') AS w, upper(k) AS k, count(*) AS n FROM events GROUP BY ALL
  steps: *steps
- name: truncated-time-is-not-event-time-rejected
  query: {sources: *events}
  sql: SELECT date_trunc('hour', ts) AS h, count(*) AS n FROM events GROUP BY 1
  steps: *steps
- name: cube-in-update
  query: {sources: *events, output_mode: update}
  sql: SELECT k, v > 2 AS big, grouping_id() AS g, count(*) AS n FROM events GROUP BY CUBE (k, v > 2)
  steps: *steps
- name: unpivot-in-append
  query: {sources: *events}
  sql: SELECT * FROM (SELECT k, v, minute(ts) AS m FROM events) UNPIVOT (x FOR what IN (v, m))
  steps: *steps
- name: top-two-in-complete
  ordered: true
  query: {sources: *events, output_mode: complete}
  sql: SELECT k, sum(v) AS s FROM events GROUP BY k HAVING k IS NOT NULL ORDER BY s DESC LIMIT 2
  steps: *steps
- name: sort-in-update-rejected
  query: {sources: *events, output_mode: update}
  sql: SELECT k, sum(v) AS s FROM events GROUP BY k ORDER BY s
  steps: *steps
- name: limit-in-update-rejected
  query: {sources: *events, output_mode: update}
  sql: SELECT k FROM events LIMIT 2
  steps: *steps
- name: offset-rejected
  query: {sources: *events}
  sql: SELECT k FROM events OFFSET 2
  steps: *steps
- name: two-aggregates-in-complete
  query: {sources: *events, output_mode: complete}
  sql: SELECT n, count(*) AS keys FROM (SELECT k, count(*) AS n FROM events GROUP BY k) GROUP BY n
  steps: *steps
- name: two-windows-in-update
  query: {sources: *events, output_mode: update}
  sql: SELECT window.start, sum(n) AS n FROM (SELECT window AS w, count(*) AS n FROM events GROUP BY window(ts, '5 minutes')) GROUP BY window(w, '10 minutes')
  steps: *steps
- name: three-windows-in-a-row
  query:
    sources: *events
    views:
      one: {sql: "SELECT window AS w, sum(v) AS s FROM events GROUP BY window(ts, '1 minute')"}
      five: {sql: "SELECT window AS w5, max(s) AS s FROM one GROUP BY window(w, '5 minutes')"}
  sql: SELECT window.start, avg(s) AS mean FROM five GROUP BY window(w5, '15 minutes')
  steps: *steps
- name: sketches-and-text-in-update
  query: {sources: *events, output_mode: update}
  sql: SELECT approx_count_distinct(k) AS kinds, percentile_approx(v, array(0.5, 0.9)) AS p, listagg(k, ',') WITHIN GROUP (ORDER BY k) AS ks, mode(k, true) AS m, regr_slope(v, minute(ts)) AS r FROM events
  steps: *steps
- name: interval-and-time-aggregates
  query: {sources: *events, output_mode: update}
  sql: SELECT k, max(ts) - min(ts) AS span, sum(make_dt_interval(0, 0, v)) AS total, max(tags) AS t, try_sum(v) AS s, bit_or(v) AS b FROM events GROUP BY k
  steps: *steps
- name: session-with-having-and-duration
  query: {sources: *events}
  sql: SELECT k, session_window.end - session_window.start AS length, count(v) AS n FROM events GROUP BY k, session_window(ts, '9 minutes') HAVING count(*) < 3
  steps: *steps
- name: session-without-a-key-rejected
  query: {sources: *events}
  sql: SELECT session_window.start, count(*) AS n FROM events GROUP BY session_window(ts, '9 minutes')
  steps: *steps
- name: session-with-a-gap-by-key
  query: {sources: *events}
  sql: SELECT k, session_window, sum(v) AS s FROM events GROUP BY k, session_window(ts, CASE WHEN k = 'a' THEN '15 minutes' ELSE '1 minute' END)
  steps: *steps
- name: sessions-sorted-in-complete
  ordered: true
  query: {sources: *events, output_mode: complete}
  sql: SELECT k, session_window.start AS s, count(*) AS n FROM events GROUP BY k, session_window(ts, '9 minutes') ORDER BY s, k
  steps: *steps
- name: table-joined-after-a-window
  query: {sources: *events}
  sql: SELECT w.start, name, s FROM (SELECT window AS w, k, sum(v) AS s FROM events GROUP BY window(ts, '10 minutes'), k) LEFT JOIN VALUES ('a', 'Ann') AS p(k, name) USING (k)
  steps: *steps
- name: table-on-the-left-of-a-right-join
  query: {sources: *events}
  sql: SELECT band, v FROM VALUES ('low', 0, 3), ('mid', 3, 20) AS b(band, lo, hi) RIGHT JOIN events ON v >= lo AND v < hi
  steps: *steps
- name: table-crossed-then-counted
  query: {sources: *events, output_mode: update}
  sql: SELECT bar, count_if(v > bar) AS n FROM events CROSS JOIN VALUES (1), (10) AS b(bar) GROUP BY bar
  steps: *steps
- name: full-join-with-a-table-rejected
  query: {sources: *events}
  sql: SELECT v FROM events FULL JOIN VALUES ('a') AS p(k) USING (k)
  steps: *steps
- name: not-in-a-table
  query: {sources: *events}
  sql: SELECT v FROM events WHERE k NOT IN (SELECT * FROM VALUES ('a')) AND v > (SELECT 1)
  steps: *steps
- name: union-with-a-table-rejected
  query: {sources: *events}
  sql: SELECT k FROM events UNION ALL SELECT 'z'
  steps: *steps
- name: cte-and-pipes
  query: {sources: *events}
  sql: WITH big AS (SELECT * FROM events WHERE v > 1) FROM big |> AGGREGATE sum(v) AS s GROUP BY window(ts, '10 minutes') AS w
  steps: *steps
- name: deduplicate-then-sessions
  query:
    sources: *events
    views:
      fresh: {sql: "SELECT ts, k, v FROM events", drop_duplicates: {columns: [k], within_watermark: true}}
  sql: SELECT k, session_window.end, sum(v) AS s FROM fresh GROUP BY k, session_window(ts, '5 minutes')
  steps: *steps
- name: deduplicate-by-window
  query:
    sources: *events
    views:
      fresh: {sql: "SELECT window(ts, '10 minutes') AS w, k FROM events", drop_duplicates: {columns: [w, k]}}
  sql: SELECT w.start, k FROM fresh
  steps: *steps
- name: deduplicate-after-a-window
  query:
    sources: *events
    views:
      seen: {sql: "SELECT window, count(*) > 0 AS any FROM events GROUP BY window(ts, '10 minutes'), k", drop_duplicates: {}}
  sql: SELECT * FROM seen
  steps: *steps
- name: within-watermark-without-one-rejected
  query:
    sources:
      events: {schema: "ts TIMESTAMP, k STRING"}
    views:
      fresh: {sql: SELECT * FROM events, drop_duplicates: {columns: [k], within_watermark: true}}
  sql: SELECT k FROM fresh
  steps: *steps
- name: watermark-on-a-string-rejected
  query:
    sources:
      events: {schema: "ts STRING, k STRING", watermark: {column: ts, delay: 1 minute}}
  sql: SELECT k FROM events
  steps: *steps
- name: raw-rows-joined-with-their-windows-total
  query:
    sources: *events
    views:
      totals: {sql: "SELECT window AS w, sum(v) AS s FROM events GROUP BY window(ts, '10 minutes')"}
      raw: {sql: "SELECT window(ts, '10 minutes') AS w, v FROM events"}
  sql: SELECT v, s FROM raw JOIN totals USING (w)
  steps: *steps
- name: exists-on-a-stream
  query:
    sources: &pair
      asks: {schema: "ats TIMESTAMP, k STRING, a INT", watermark: {column: ats, delay: 1 minute}}
      bids: {schema: "bts TIMESTAMP, k STRING, b INT", watermark: {column: bts, delay: 3 minutes}}
  sql: SELECT a FROM asks WHERE EXISTS (SELECT 1 FROM bids WHERE bids.k = asks.k AND bts BETWEEN ats AND ats + INTERVAL 5 MINUTES)
  steps: &trades
    - asks: |
        {"ats": "2024-03-01T10:00:00Z", "k": "x", "a": 1}
        {"ats": "2024-03-01T10:01:00Z", "k": "y", "a": 2}
      bids: |
        {"bts": "2024-03-01T10:02:00Z", "k": "x", "b": 10}
        {"bts": "2024-03-01T10:00:00Z", "k": "z", "b": 20}
    - asks: |
        {"ats": "2024-03-01T10:20:00Z", "k": "x", "a": 3}
      bids: |
        {"bts": "2024-03-01T10:01:00Z", "k": "y", "b": 1}
        {"bts": "2024-03-01T10:19:00Z", "k": "x", "b": 30}
    - asks: |
        {"ats": "2024-03-01T11:00:00Z", "k": "p", "a": 4}
      bids: |
        {"bts": "2024-03-01T11:00:00Z", "k": "q", "b": 40}
- name: full-join-within-a-symmetric-range
  query: {sources: *pair}
  sql: SELECT a, b FROM asks FULL JOIN bids ON asks.k = bids.k AND bts BETWEEN ats - INTERVAL 2 MINUTES AND ats + INTERVAL 2 MINUTES AND b > a
  steps: *trades
- name: unanswered-asks
  query: {sources: *pair}
  sql: SELECT a FROM asks LEFT JOIN bids ON asks.k = bids.k AND bts > ats AND bts <= ats + INTERVAL '1:30' MINUTE TO SECOND WHERE b IS NULL
  steps: *trades
- name: right-join-on-equal-times
  query: {sources: *pair}
  sql: SELECT a, b FROM asks RIGHT JOIN bids ON ats = bts
  steps: *trades
- name: join-on-computed-keys
  query: {sources: *pair}
  sql: SELECT a, b, bts - ats AS wait FROM asks, bids WHERE upper(asks.k) = upper(bids.k) AND a % 2 = 1
  steps: *trades
- name: anti-join-of-streams-rejected
  query: {sources: *pair}
  sql: SELECT a FROM asks LEFT ANTI JOIN bids ON asks.k = bids.k AND bts BETWEEN ats AND ats + INTERVAL 5 MINUTES
  steps: *trades
- name: join-of-streams-in-update-rejected
  query: {sources: *pair, output_mode: update}
  sql: SELECT a, b FROM asks JOIN bids USING (k)
  steps: *trades
- name: join-then-window-with-both-times
  query: {sources: *pair}
  sql: SELECT window.start, count(*) AS n FROM asks JOIN bids ON asks.k = bids.k AND bts BETWEEN ats AND ats + INTERVAL 5 MINUTES GROUP BY window(bts, '10 minutes')
  steps: *trades
- name: union-then-sessions
  query: {sources: *pair}
  sql: SELECT k, session_window.start, sum(a) AS s FROM (SELECT * FROM asks UNION ALL SELECT * FROM bids) GROUP BY k, session_window(ats, '3 minutes')
  steps: *trades
- name: union-in-append-without-a-watermarked-key
  query: {sources: *pair}
  sql: SELECT k FROM asks UNION SELECT k FROM bids
  steps: *trades
- name: scalar-subquery-of-a-stream-rejected
  query: {sources: *pair}
  sql: SELECT a, (SELECT max(b) FROM bids) AS top FROM asks
  steps: *trades
