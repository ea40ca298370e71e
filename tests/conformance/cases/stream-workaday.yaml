# A second round of everyday streaming queries. Cases named *-rejected must fail.
- name: sliding-maximum-by-key
  query:
    sources: &readings
      readings: {schema: "ts TIMESTAMP, id INT, x DOUBLE, at STRUCT<site: STRING>", watermark: {column: ts, delay: 10 seconds}}
  sql: SELECT window.end, at.site, max(x) AS top, min_by(id, x) AS low FROM readings GROUP BY window(ts, '30 seconds', '20 seconds'), at.site
  steps: &steps
    - readings: |
        {"ts": "2024-03-01T10:00:05Z", "id": 1, "x": 1.5, "at": {"site": "n"}}
        {"ts": "2024-03-01T10:00:25Z", "id": 2, "x": -2, "at": {"site": "n"}}
        {"ts": "2024-03-01T10:00:41Z", "id": 1, "x": 7}
    - readings: |
        {"ts": "2024-03-01T10:00:05Z", "id": 1, "x": 1.5, "at": {"site": "n"}}
        {"ts": "2024-03-01T10:02:00Z", "id": 3, "x": null, "at": {"site": "s"}}
- name: distinct-rows-then-a-total
  query:
    sources: *readings
    views:
      fresh: {sql: SELECT * FROM readings, drop_duplicates: {}}
    output_mode: update
  sql: SELECT id, sum(x) AS s FROM fresh GROUP BY id
  steps: *steps
- name: deduplicate-by-a-struct
  query:
    sources: *readings
    views:
      fresh: {sql: "SELECT ts, at FROM readings WHERE id <> 2", drop_duplicates: {columns: [at], within_watermark: true}}
  sql: SELECT * FROM fresh
  steps: *steps
- name: grouping-sets-in-complete
  query: {sources: *readings, output_mode: complete}
  sql: SELECT id, at.site, count(x) AS n FROM readings GROUP BY GROUPING SETS ((id), (at.site), ())
  steps: *steps
- name: window-totals-as-json
  query: {sources: *readings}
  sql: SELECT to_json(struct(window, n)) AS value FROM (SELECT window, count(*) AS n FROM readings GROUP BY window(ts, '1 minute', '1 minute', '10 seconds')) WHERE n > 0
  steps: *steps
- name: windows-of-two-sizes-united
  query: {sources: *readings}
  sql: SELECT 'short' AS size, window.end, count(*) AS n FROM readings GROUP BY window(ts, '20 seconds') UNION ALL SELECT 'long', window.end, count(*) FROM readings GROUP BY window(ts, '1 minute')
  steps: *steps
- name: table-semi-join-then-window-in-update
  query: {sources: *readings, output_mode: update}
  sql: SELECT window.start, var_samp(x) AS v FROM readings r SEMI JOIN VALUES (1), (3) AS t(id) ON r.id = t.id GROUP BY window(ts, '1 minute')
  steps: *steps
- name: limit-then-explode
  query: {sources: *readings}
  sql: SELECT explode(array(one, two)) AS n FROM (SELECT 1 AS one, 2 AS two FROM readings LIMIT 4)
  steps: *steps
- name: unfollowed-readings
  query:
    sources: *readings
    views:
      later: {sql: "SELECT ts AS next_ts, id AS next_id FROM readings"}
  sql: SELECT id, ts, next_ts FROM readings LEFT JOIN later ON id = next_id AND next_ts > ts AND next_ts < ts + INTERVAL 45 SECONDS
  steps: *steps
- name: semi-join-with-itself-by-a-lower-bound
  query:
    sources: *readings
    views:
      highs: {sql: "SELECT ts AS high_ts, id AS high_id FROM readings WHERE x > 5"}
  sql: SELECT id, x FROM readings LEFT SEMI JOIN highs ON id = high_id AND high_ts BETWEEN ts - INTERVAL 1 SECOND AND ts + INTERVAL 1 MINUTE
  steps: *steps
- name: distinct-in-complete
  query: {sources: *readings, output_mode: complete}
  sql: SELECT DISTINCT at.site, x > 0 AS up FROM readings
  steps: *steps
- name: global-count-in-append-rejected
  query: {sources: *readings}
  sql: SELECT count(*) AS n FROM readings
  steps: *steps
- name: rank-over-the-whole-stream-rejected
  query: {sources: *readings}
  sql: SELECT id, rank() OVER (ORDER BY x) AS r FROM readings
  steps: *steps
- name: table-minus-stream-rejected
  query: {sources: *readings, output_mode: update}
  sql: SELECT 1 AS id EXCEPT SELECT id FROM readings
  steps: *steps
