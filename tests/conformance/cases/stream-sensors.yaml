# Streaming jobs on the readings and alarms of sensors, around the edges of the watermark. Cases named error-* must fail.

- name: minutes-with-no-delay
  query:
    sources: &prompt
      readings: {schema: &reading "ts TIMESTAMP, id STRING, t DOUBLE, at STRUCT<site: STRING, floor: INT>", watermark: {column: ts, delay: 0 seconds}}
  sql: SELECT window.end AS e, count(*) AS n, max(t) AS top FROM readings GROUP BY window(ts, '1 minute')
  steps: &reading-steps
    - readings: &r1 |
        {"ts": "2024-06-01T00:00:10Z", "id": "a", "t": 20.5, "at": {"site": "north", "floor": 1}}
        {"ts": "2024-06-01T00:00:40Z", "id": "b", "t": -0.0, "at": {"site": "south"}}
        {"ts": "2024-06-01T00:01:00Z", "id": "a", "t": 21.5, "at": {"site": "north", "floor": 1}}
    - readings: &r2 |
        {"ts": "2024-06-01T00:00:59.999999Z", "id": "b", "t": 0.0}
        {"ts": "2024-06-01T00:01:00Z", "id": "a", "t": 21.5, "at": {"site": "north", "floor": 1}}
        {"ts": "2024-06-01T00:03:30Z", "id": "c", "t": "NaN", "at": {"site": "north", "floor": 2}}
    - {}
    - readings: &r3 |
        {"ts": "2024-06-01T00:00:05Z", "id": "a", "t": 19}
        {"ts": "2024-06-01T00:02:45Z", "id": "b", "t": 35, "at": {"site": "south"}}
        {"ts": "2024-06-01T00:03:00Z", "t": 30}
        {"id": "d", "t": 1}
    - readings: &r4 |
        {"ts": "2024-06-01T00:09:00Z", "id": "a", "t": 22}
    - readings: &r5 |
        {"ts": "2024-06-01T00:03:40Z", "id": "c", "t": 18}
        {"ts": "2024-06-01T00:20:00Z", "id": "b", "t": 23}

- name: sites-by-a-nested-key
  query:
    sources: &readings
      readings: &marked {schema: *reading, watermark: {column: ts, delay: 30 seconds}}
    output_mode: update
  sql: SELECT at.site, window.start AS s, avg(t) AS mean FROM readings GROUP BY at.site, window(ts, '2 minutes', '2 minutes', '30 seconds')
  steps: *reading-steps

- name: windows-in-complete-keep-late-rows
  query: {sources: *readings, output_mode: complete}
  sql: SELECT window.start AS s, count(*) AS n FROM readings GROUP BY window(ts, '3 minutes', '1 minute')
  steps: *reading-steps

- name: doubles-as-keys
  query: {sources: *readings, output_mode: update}
  sql: SELECT t, count(*) AS n FROM readings GROUP BY t
  steps: *reading-steps

- name: structs-as-keys
  query: {sources: *readings, output_mode: complete}
  sql: SELECT at, count_if(t > 20) AS warm, bool_and(t < 30) AS calm FROM readings GROUP BY at
  steps: *reading-steps

- name: keys-beside-a-watermark-keep-late-rows
  query: {sources: *readings, output_mode: update}
  sql: SELECT id, min(ts) AS since, max(struct(ts, t)).t AS latest FROM readings GROUP BY id
  steps: *reading-steps

- name: window-of-a-shifted-time-in-update
  query: {sources: *readings, output_mode: update}
  sql: SELECT window.start AS s, count(*) AS n FROM readings GROUP BY window(ts + INTERVAL 1 HOUR, '1 minute')
  steps: *reading-steps

- name: window-of-a-renamed-time
  query: {sources: *readings}
  sql: WITH r AS (SELECT ts AS seen, upper(id) AS id FROM readings WHERE id <> 'c') SELECT window.start AS s, sort_array(collect_list(id)) AS ids FROM r GROUP BY window(seen, '2 minutes')
  steps: *reading-steps

- name: filter-that-drops-the-newest-rows
  query: {sources: *readings}
  sql: SELECT window.start AS s, count(*) AS n FROM readings WHERE t > 25 GROUP BY window(ts, '1 minute')
  steps: *reading-steps

- name: filter-on-the-event-time
  query: {sources: *readings}
  sql: SELECT window.start AS s, count(*) AS n FROM readings WHERE ts < '2024-06-01 00:03:10' GROUP BY window(ts, '1 minute')
  steps: *reading-steps

- name: watermark-on-a-computed-column
  query:
    sources: &bare
      readings: {schema: *reading}
    views:
      rounded: {sql: "SELECT date_trunc('minute', ts) AS m, id FROM readings", watermark: {column: m, delay: 1 minute}}
  sql: SELECT m, count(id) AS n FROM rounded GROUP BY m
  steps: *reading-steps

- name: windows-without-a-watermark-in-update
  query: {sources: *bare, output_mode: update}
  sql: SELECT window.start AS s, sum(t) AS total FROM readings GROUP BY window(ts, '5 minutes')
  steps: *reading-steps

- name: windows-without-groups
  query: {sources: *readings}
  sql: SELECT id, window(ts, '2 minutes', '1 minute').start AS s FROM readings
  steps: *reading-steps

- name: rollup-within-windows
  query: {sources: *readings, output_mode: complete}
  sql: SELECT w.start AS s, id, count(*) AS n FROM (SELECT id, window(ts, '5 minutes') AS w FROM readings) GROUP BY w, ROLLUP (id)
  steps: *reading-steps

- name: sessions-that-just-touch
  query: {sources: *readings}
  sql: SELECT id, session_window.start AS s, session_window.end AS e, count(*) AS n FROM readings GROUP BY id, session_window(ts, '50 seconds')
  steps: *reading-steps

- name: sessions-filtered-by-their-size
  query: {sources: *prompt}
  sql: SELECT at.site, session_window.end AS e, round(stddev_pop(t), 3) AS spread FROM readings GROUP BY at.site, session_window(ts, '3 minutes') HAVING count(*) > 1
  steps: *reading-steps

- name: sessions-in-complete-drop-late-rows
  query: {sources: *prompt, output_mode: complete}
  sql: SELECT id, session_window.start AS s, count(*) AS n FROM readings GROUP BY id, session_window(ts, '20 seconds')
  steps: *reading-steps

- name: sessions-counted-by-window
  query: {sources: *readings}
  sql: SELECT window.start AS s, count(*) AS sessions FROM (SELECT session_window AS w FROM readings GROUP BY id, session_window(ts, '1 minute')) GROUP BY window(window_time(w), '5 minutes')
  steps: *reading-steps

- name: three-levels-of-windows
  query: {sources: *prompt}
  sql: |
    SELECT window.end AS e, sum(n) AS n FROM (
      SELECT window AS w2, sum(n) AS n FROM (SELECT window AS w1, count(*) AS n FROM readings GROUP BY window(ts, '1 minute'))
      GROUP BY window(w1, '2 minutes'))
    GROUP BY window(w2, '4 minutes')
  steps: *reading-steps

- name: error-two-aggregates-in-update
  query: {sources: *readings, output_mode: update}
  sql: SELECT n, count(*) AS ids FROM (SELECT id, count(*) AS n FROM readings GROUP BY id) GROUP BY n
  steps: *reading-steps

- name: whole-rows-deduplicated
  query:
    sources: *readings
    views: {once: {sql: "SELECT ts, id, t FROM readings", drop_duplicates: {columns: [ts, id, t]}}}
    output_mode: update
  sql: SELECT id, count(*) AS n FROM once GROUP BY id
  steps: *reading-steps

- name: deduplicated-then-complete
  query:
    sources: *readings
    views: {once: {sql: SELECT id FROM readings, drop_duplicates: {columns: [id]}}}
    output_mode: complete
  sql: SELECT count(*) AS sensors FROM once
  steps: *reading-steps

- name: once-a-window
  query:
    sources: *readings
    views: {once: {sql: "SELECT id, window(ts, '2 minutes') AS w FROM readings", drop_duplicates: {columns: [id, w]}}}
  sql: SELECT id, w.start AS s FROM once
  steps: *reading-steps

- name: union-that-removes-repeats
  query: {sources: *readings, output_mode: update}
  sql: SELECT id FROM readings UNION SELECT at.site FROM readings
  steps: *reading-steps

- name: union-of-two-aggregates
  query: {sources: *readings}
  sql: |
    SELECT 'short' AS kind, window.end AS e, count(*) AS n FROM readings GROUP BY window(ts, '1 minute')
    UNION ALL SELECT 'long', window.end, count(*) FROM readings GROUP BY window(ts, '4 minutes')
  steps: *reading-steps

- name: error-union-with-a-table
  query: {sources: *readings}
  sql: SELECT id FROM readings UNION ALL SELECT 'z'
  steps: *reading-steps

- name: error-limit-in-update
  query: {sources: *readings, output_mode: update}
  sql: SELECT id, count(*) FROM readings GROUP BY id LIMIT 2
  steps: *reading-steps

- name: error-offset
  query: {sources: *readings}
  sql: SELECT id FROM readings LIMIT 5 OFFSET 1
  steps: *reading-steps

- name: thresholds-from-a-table
  query:
    sources: *readings
    views: &levels
      levels: {sql: "SELECT * FROM VALUES ('warm', 20, 30), ('hot', 30, 99) AS t(level, lo, hi)"}
  sql: SELECT id, level FROM levels RIGHT JOIN readings ON t >= lo AND t < hi
  steps: *reading-steps

- name: aggregate-then-a-table
  query: {sources: *readings, views: *levels}
  sql: SELECT s, level FROM (SELECT window.start AS s, max(t) AS top FROM readings GROUP BY window(ts, '1 minute')) JOIN levels ON top BETWEEN lo AND hi
  steps: *reading-steps

- name: in-a-subquery-of-a-table
  query: {sources: *readings, views: *levels, output_mode: complete}
  sql: SELECT count(*) AS n FROM readings WHERE int(nanvl(t, 0)) IN (SELECT lo FROM levels) OR t > (SELECT max(lo) FROM levels)
  steps: *reading-steps

- name: alarms-with-the-readings-before
  query:
    sources: &both
      readings: *marked
      alarms: {schema: "raised TIMESTAMP, id STRING, code INT", watermark: {column: raised, delay: 1 minute}}
  sql: SELECT code, ts FROM readings r RIGHT JOIN alarms a ON r.id = a.id AND ts >= raised - INTERVAL 1 MINUTE AND ts <= raised
  steps: &alarm-steps
    - readings: *r1
    - readings: *r2
      alarms: |
        {"raised": "2024-06-01T00:01:00Z", "id": "a", "code": 1}
        {"raised": "2024-06-01T00:03:00Z", "id": "b", "code": 2}
        {"raised": "2024-06-01T00:02:00Z", "id": "x", "code": 3}
    - readings: *r3
    - readings: *r4
      alarms: '{"raised": "2024-06-01T00:09:30Z", "id": "a", "code": 4}'
    - alarms: '{"raised": "2024-06-01T00:00:30Z", "id": "a", "code": 5}'
    - readings: *r5
      alarms: '{"raised": "2024-06-01T00:30:00Z", "id": "b", "code": 6}'

- name: alarms-at-the-very-time
  query: {sources: *both}
  sql: SELECT code, t FROM alarms a LEFT JOIN readings r ON r.id = a.id AND ts = raised
  steps: *alarm-steps

- name: join-with-no-bound
  query: {sources: *both}
  sql: SELECT code, count FROM alarms JOIN (SELECT id, ts, 1 AS count FROM readings WHERE t > 21) USING (id)
  steps: *alarm-steps

- name: bound-in-where
  query: {sources: *both}
  sql: SELECT code, ts FROM alarms a, readings r WHERE a.id = r.id AND ts > raised - INTERVAL 30 SECONDS AND ts < raised + INTERVAL 30 SECONDS
  steps: *alarm-steps

- name: deduplicated-then-joined
  query:
    sources: *both
    views: {once: {sql: SELECT * FROM readings, drop_duplicates: {columns: [id, ts]}}}
  sql: SELECT code, ts FROM alarms a LEFT JOIN once r ON r.id = a.id AND ts BETWEEN raised - INTERVAL 2 MINUTES AND raised
  steps: *alarm-steps

- name: alarms-beside-their-minute
  query: {sources: *both}
  sql: SELECT code, n FROM (SELECT code, window(raised, '1 minute') AS w FROM alarms) a LEFT JOIN (SELECT window AS w, count(*) AS n FROM readings GROUP BY window(ts, '1 minute')) r ON a.w = r.w
  steps: *alarm-steps

- name: two-streams-and-a-table
  query: {sources: *both, views: *levels}
  sql: SELECT code, level FROM alarms a JOIN readings r ON r.id = a.id AND ts BETWEEN raised - INTERVAL 1 MINUTE AND raised LEFT JOIN levels ON t >= lo AND t < hi
  steps: *alarm-steps

- name: slower-stream-holds-the-windows
  query: {sources: *both, output_mode: update}
  sql: SELECT window.start AS s, count(*) AS n FROM (SELECT ts FROM readings UNION ALL SELECT raised FROM alarms) GROUP BY window(ts, '1 minute')
  steps: *alarm-steps

- name: error-anti-join-of-streams
  query: {sources: *both}
  sql: SELECT code FROM alarms a LEFT ANTI JOIN readings r ON r.id = a.id AND ts = raised
  steps: *alarm-steps

- name: error-join-of-streams-without-a-key
  query: {sources: *both}
  sql: SELECT code FROM alarms JOIN readings ON ts BETWEEN raised AND raised + INTERVAL 1 MINUTE
  steps: *alarm-steps

- name: error-intersection-of-streams
  query: {sources: *both}
  sql: SELECT id FROM alarms INTERSECT SELECT id FROM readings
  steps: *alarm-steps
