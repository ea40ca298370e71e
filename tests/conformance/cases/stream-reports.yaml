# Streaming jobs on clicks and purchases, with late, repeated and null rows. Cases named error-* must fail.

- name: hourly-revenue
  query:
    sources: &buys
      buys: &buy {schema: "ts TIMESTAMP, user STRING, amount DECIMAL(8,2), tags ARRAY<STRING>", watermark: {column: ts, delay: 10 minutes}}
  sql: SELECT window.start AS hour, sum(amount) AS total, avg(amount) AS mean, count(user) AS n FROM buys GROUP BY window(ts, '1 hour')
  steps: &buying
    - buys: &b1 |
        {"ts": "2024-05-01T09:05:00Z", "user": "a", "amount": 10.10, "tags": ["x", "y"]}
        {"ts": "2024-05-01T09:59:59.999Z", "user": "b", "amount": 0.05, "tags": []}
        {"ts": "2024-05-01T09:20:00Z", "user": "a", "amount": 10.10}
    - buys: &b2 |
        {"ts": "2024-05-01T10:10:00Z", "user": null, "amount": 7, "tags": ["x"]}
        {"ts": "2024-05-01T09:20:00Z", "user": "a", "amount": 3.33, "tags": ["y"]}
    - buys: &b3 |
        {"ts": "2024-05-01T09:55:00Z", "user": "b", "amount": 1}
        {"ts": "2024-05-01T10:25:00Z", "user": "a"}
    - buys: &b4 |
        {"ts": "2024-05-01T08:00:00Z", "user": "c", "amount": 99, "tags": ["x"]}
        {"ts": "2024-05-01T12:00:00Z", "user": "b", "amount": 2, "tags": [null]}
    - buys: &b5 |
        {"ts": "2024-05-01T15:00:00Z", "user": "c", "amount": 4}

- name: sliding-revenue-by-tag
  query: {sources: *buys, output_mode: update}
  sql: SELECT window.end AS e, tag, sum(amount) AS total FROM buys LATERAL VIEW explode(tags) t AS tag GROUP BY window(ts, '1 hour', '25 minutes'), tag
  steps: *buying

- name: leaderboard
  ordered: true
  query: {sources: *buys, output_mode: complete}
  sql: SELECT user, sum(amount) AS total FROM buys GROUP BY user ORDER BY total DESC, user LIMIT 2
  steps: *buying

- name: big-spenders-as-they-change
  query: {sources: *buys, output_mode: update}
  sql: SELECT user, max_by(amount, ts) AS latest, sort_array(collect_set(amount)) AS seen FROM buys WHERE ts <> '2024-05-01 09:20:00' GROUP BY user HAVING sum(amount) > 1
  steps: *buying

- name: subtotals-in-complete
  query: {sources: *buys, output_mode: complete}
  sql: SELECT user, hour(ts) AS h, count(*) AS n, grouping_id() AS g FROM buys GROUP BY ROLLUP (user, hour(ts))
  steps: *buying

- name: one-row-of-statistics
  query: {sources: *buys, output_mode: update}
  sql: SELECT count(*) AS n, stddev(amount) AS s, percentile_approx(amount, 0.5) AS m, approx_count_distinct(user) AS u, min(ts) AS since FROM buys
  steps: *buying

- name: days-in-another-zone
  query: {sources: *buys, output_mode: update, config: {spark.sql.session.timeZone: Pacific/Kiritimati}}
  sql: SELECT date(ts) AS d, count(*) AS n FROM buys GROUP BY 1
  steps: *buying

- name: grouped-by-the-event-time-itself
  query: {sources: *buys}
  sql: SELECT ts, count(*) AS n FROM buys GROUP BY ts
  steps: *buying

- name: error-truncated-time-has-no-watermark
  query: {sources: *buys}
  sql: SELECT date_trunc('hour', ts) AS h, count(*) AS n FROM buys GROUP BY 1
  steps: *buying

- name: visits
  query: {sources: *buys}
  sql: SELECT user, session_window.start AS s, session_window.end AS e, sum(amount) AS total FROM buys GROUP BY user, session_window(ts, '15 minutes')
  steps: *buying

- name: visits-whose-gap-follows-the-amount
  query: {sources: *buys, output_mode: complete}
  sql: SELECT user, session_window AS w, count(*) AS n FROM buys GROUP BY user, session_window(ts, CASE WHEN amount > 5 THEN '1 hour' WHEN amount > 0.5 THEN '5 minutes' ELSE '0 seconds' END)
  steps: *buying

- name: busiest-quarter-of-each-hour
  query: {sources: *buys}
  sql: SELECT window.start AS h, max(n) AS most FROM (SELECT window AS q, count(*) AS n FROM buys GROUP BY window(ts, '15 minutes')) GROUP BY window(q, '1 hour')
  steps: *buying

- name: buyers-of-each-hour
  query: {sources: *buys}
  sql: SELECT window.start AS h, count(*) AS buyers FROM (SELECT window, user FROM buys GROUP BY window(ts, '1 hour'), user) GROUP BY window
  steps: *buying

- name: repeats-dropped-then-counted
  query:
    sources: *buys
    views: {once: {sql: SELECT * FROM buys, drop_duplicates: {columns: [user, amount], within_watermark: true}}}
  sql: SELECT window.start AS h, count(*) AS n FROM once GROUP BY window(ts, '1 hour')
  steps: *buying

- name: first-three-rows-over-five
  query: {sources: *buys}
  sql: SELECT user, amount FROM buys WHERE amount > 5 LIMIT 3
  steps: *buying

- name: tiers-from-a-table
  query:
    sources: *buys
    output_mode: update
    views: &tiers
      tiers: {sql: "SELECT * FROM VALUES ('a', 'gold'), ('b', 'tin'), ('b', 'new') AS t(user, tier)"}
  sql: SELECT nvl(tier, 'none') AS tier, count(*) AS n FROM buys LEFT JOIN tiers USING (user) GROUP BY 1
  steps: *buying

- name: strangers
  query: {sources: *buys, views: *tiers}
  sql: SELECT user, amount, (SELECT count(*) FROM tiers) AS known FROM buys b WHERE NOT EXISTS (SELECT 1 FROM tiers t WHERE t.user = b.user)
  steps: *buying

- name: error-table-kept-whole-beside-a-stream
  query: {sources: *buys, views: *tiers}
  sql: SELECT * FROM tiers LEFT JOIN buys USING (user)
  steps: *buying

- name: error-sorted-in-append
  query: {sources: *buys}
  sql: SELECT * FROM buys ORDER BY ts
  steps: *buying

- name: error-complete-without-groups
  query: {sources: *buys, output_mode: complete}
  sql: SELECT user FROM buys
  steps: *buying

- name: error-table-less-a-stream
  query: {sources: *buys, views: *tiers}
  sql: SELECT user FROM tiers EXCEPT SELECT user FROM buys
  steps: *buying

- name: clicks-that-led-to-a-purchase
  query:
    sources: &both
      buys: *buy
      clicks: {schema: "at TIMESTAMP, user STRING, ad INT", watermark: {column: at, delay: 2 minutes}}
  sql: SELECT ad, ts, amount FROM clicks c JOIN buys b ON c.user = b.user AND ts BETWEEN at AND at + INTERVAL 30 MINUTES
  steps: &clicking
    - buys: *b1
      clicks: '{"at": "2024-05-01T09:00:00Z", "user": "a", "ad": 1}'
    - buys: *b2
      clicks: |
        {"at": "2024-05-01T09:29:59.999Z", "user": "b", "ad": 2}
        {"at": "2024-05-01T10:00:00Z", "user": null, "ad": 3}
    - buys: *b3
    - buys: *b4
      clicks: |
        {"at": "2024-05-01T09:01:00Z", "user": "a", "ad": 4}
        {"at": "2024-05-01T11:45:00Z", "user": "b", "ad": 5}
        {"at": "2024-05-01T11:50:00Z", "user": "z", "ad": 6}
    - buys: *b5
      clicks: '{"at": "2024-05-01T16:00:00Z", "user": "c", "ad": 7}'

- name: clicks-that-led-to-nothing
  query: {sources: *both}
  sql: SELECT ad FROM clicks c LEFT JOIN buys b ON c.user = b.user AND ts > at AND ts < at + INTERVAL 30 MINUTES WHERE ts IS NULL
  steps: *clicking

- name: everything-in-the-same-hour
  query: {sources: *both}
  sql: SELECT ad, amount FROM (SELECT *, window(at, '1 hour') AS w FROM clicks) c FULL JOIN (SELECT *, window(ts, '1 hour') AS w FROM buys) b ON c.w = b.w AND nvl(c.user, 'x') = nvl(b.user, 'y') AND amount > 1
  steps: *clicking

- name: purchases-after-some-click
  query: {sources: *both}
  sql: SELECT ts, amount FROM buys b LEFT SEMI JOIN clicks c ON c.user = b.user AND at >= ts - INTERVAL 1 HOUR AND at <= ts
  steps: *clicking

- name: revenue-of-each-ad
  query: {sources: *both}
  sql: SELECT window.start AS h, ad, sum(amount) AS total FROM (SELECT ad, ts, amount FROM clicks c JOIN buys b ON c.user = b.user AND ts BETWEEN at AND at + INTERVAL 30 MINUTES) GROUP BY window(ts, '1 hour'), ad
  steps: *clicking

- name: hourly-counts-side-by-side
  query: {sources: *both}
  sql: SELECT c.window.start AS h, clicks, buys FROM (SELECT window, count(*) AS clicks FROM clicks GROUP BY window(at, '1 hour')) c JOIN (SELECT window, count(*) AS buys FROM buys GROUP BY window(ts, '1 hour')) b ON c.window = b.window
  steps: *clicking

- name: activity-of-both-kinds
  query: {sources: *both, config: {spark.sql.streaming.multipleWatermarkPolicy: max}}
  sql: SELECT window.start AS h, kind, count(*) AS n FROM (SELECT ts, 'buy' AS kind FROM buys UNION ALL SELECT at, 'click' FROM clicks) GROUP BY window(ts, '1 hour'), kind
  steps: *clicking

- name: purchases-soon-after-another
  query: {sources: *buys}
  sql: SELECT a.user, a.ts AS one, b.ts AS other FROM buys a JOIN buys b ON a.user = b.user AND b.ts > a.ts AND b.ts <= a.ts + INTERVAL 20 MINUTES
  steps: *buying

- name: error-outer-join-without-a-bound
  query: {sources: *both}
  sql: SELECT ad, amount FROM clicks c LEFT JOIN buys b ON c.user = b.user
  steps: *clicking

- name: error-join-of-streams-in-update
  query: {sources: *both, output_mode: update}
  sql: SELECT ad, amount FROM clicks c JOIN buys b ON c.user = b.user
  steps: *clicking
