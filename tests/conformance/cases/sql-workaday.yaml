# A second round of everyday queries, mostly over tables of their own. Cases named error-* must fail.

# Relations
- name: three-way-outer-join
  sql: SELECT a.k, b.v, c.w FROM VALUES (1), (2), (3) AS a(k) LEFT JOIN VALUES (1, 'x'), (2, 'y') AS b(k, v) ON a.k = b.k RIGHT JOIN VALUES ('y', 5), ('z', 6) AS c(v, w) ON b.v = c.v
- name: full-join-on-null-safe-keys
  sql: SELECT l.k, v, w FROM VALUES (1, 'a'), (NULL, 'b') AS l(k, v) FULL JOIN VALUES (NULL, 'x'), (2, 'y') AS r(k, w) ON l.k <=> r.k
- name: left-join-with-a-term-on-the-left
  query: &shop
    views:
      orders:
        sql: |
          SELECT * FROM VALUES
            (1, 10, 'book', 2, 12.50, TIMESTAMP '2024-01-31 09:15:00', array('gift', 'new')), (2, 10, 'pen', 10, 1.20, TIMESTAMP '2024-02-01 23:59:59', array()),
            (3, 20, 'book', 1, 30.00, TIMESTAMP '2024-02-29 12:00:00', array('new')), (4, 20, 'lamp', NULL, 45.99, TIMESTAMP '2024-03-10 02:30:00', NULL),
            (5, 30, NULL, 3, NULL, NULL, array('sale', NULL)), (6, NULL, 'pen', 1, 1.20, TIMESTAMP '2023-12-31 18:00:00', array('sale', 'gift'))
          AS t(id, customer, item, qty, price, ts, tags)
      people:
        sql: |
          SELECT * FROM VALUES (10, 'Åse Berg', 'no', DATE '1990-02-28', 4.5D), (20, 'bo chen', 'cn', DATE '2000-02-29', NULL),
            (30, 'Cy', NULL, NULL, -1D), (40, 'Di O\'Neil', 'no', DATE '1969-12-31', 0D) AS t(customer, name, country, born, score)
  sql: SELECT id, name FROM orders o LEFT JOIN people p ON o.customer = p.customer AND o.qty > 1
- name: join-using-two-columns
  sql: SELECT * FROM VALUES (1, 'a', 10), (1, 'b', 20) AS l(x, y, v) JOIN VALUES ('b', 1L, 7) AS r(y, x, w) USING (y, x)
- name: as-of-join-by-max
  query: *shop
  sql: SELECT id, max_by(rate, since) AS rate FROM orders LEFT JOIN VALUES (DATE '2024-01-01', 1.1), (DATE '2024-02-15', 1.2) AS r(since, rate) ON since <= ts GROUP BY id
- name: pairs-within-a-group
  query: *shop
  sql: SELECT a.id AS x, b.id AS y FROM orders a JOIN orders b ON a.item = b.item AND a.id < b.id
- name: anti-join-on-two-keys
  sql: SELECT * FROM VALUES (1, 'a'), (1, NULL), (2, 'b') AS l(k, v) LEFT ANTI JOIN VALUES (1, 'a'), (1, NULL) AS r(k, v) USING (k, v)
- name: join-of-aggregates
  query: *shop
  sql: WITH n AS (SELECT customer, count(*) AS n FROM orders GROUP BY 1), s AS (SELECT customer, sum(price) AS s FROM orders WHERE qty > 1 GROUP BY 1) SELECT * FROM n FULL JOIN s USING (customer)
- name: cross-join-with-an-empty-side
  query: *shop
  sql: SELECT count(*) AS n, max(name) AS m FROM people CROSS JOIN (SELECT id FROM orders WHERE false)
- name: cte-with-column-names-used-twice
  query: *shop
  sql: WITH t(a, b) AS (SELECT id, qty FROM orders) SELECT x.a, y.b FROM t x JOIN t y ON x.b = y.a
- name: recursive-paths
  sql: WITH RECURSIVE e(a, b) AS (VALUES (1, 2), (2, 3), (3, 1), (2, 4)), p(node, path) AS (SELECT 1, array(1) UNION ALL SELECT b, array_append(path, b) FROM p JOIN e ON a = node WHERE NOT array_contains(path, b)) SELECT * FROM p
- name: union-takes-the-first-names
  sql: SELECT 1 AS a, NULL AS b UNION ALL SELECT 2.5 AS c, 'x' AS d UNION ALL SELECT NULL, NULL
- name: intersect-all-of-two-columns
  query: *shop
  sql: SELECT item, price FROM orders INTERSECT ALL SELECT * FROM VALUES ('pen', 1.2), ('pen', 1.2), ('pen', 1.2), (NULL, NULL)
- name: except-then-count
  sql: SELECT count(*) AS n FROM (SELECT id % 5 FROM range(20) EXCEPT ALL SELECT id FROM range(3))
- name: union-of-limited-branches
  query: *shop
  sql: (SELECT id FROM orders ORDER BY ts DESC LIMIT 1) UNION ALL (SELECT id FROM orders ORDER BY ts NULLS LAST LIMIT 1)
- name: union-of-arrays-widens
  sql: SELECT array(1, 2) AS a UNION SELECT array(1.0, 2.0) UNION SELECT array(3L)
- name: error-except-column-count
  query: *shop
  sql: SELECT id, qty FROM orders EXCEPT SELECT customer FROM people
- name: error-self-join-ambiguous
  query: *shop
  sql: SELECT item FROM orders a JOIN orders b ON a.id = b.id
- name: error-table-name-hidden-by-alias
  query: *shop
  sql: SELECT orders.id FROM orders o
- name: error-cte-out-of-scope
  sql: SELECT * FROM (WITH t AS (SELECT 1 AS v) SELECT v FROM t) a, t
- name: exists-or-plain-term
  query: *shop
  sql: SELECT name FROM people p WHERE score < 0 OR EXISTS (SELECT 1 FROM orders o WHERE o.customer = p.customer AND qty >= 10)
- name: relational-division
  query: *shop
  sql: SELECT customer FROM orders WHERE item IN (SELECT * FROM VALUES ('book'), ('pen')) GROUP BY customer HAVING count(DISTINCT item) = (SELECT count(*) FROM VALUES ('book'), ('pen'))
- name: two-correlated-subqueries
  query: *shop
  sql: SELECT name, (SELECT min(ts) FROM orders o WHERE o.customer = p.customer) AS earliest, (SELECT count(DISTINCT item) FROM orders o WHERE o.customer = p.customer) AS kinds FROM people p
- name: correlated-on-an-expression
  query: *shop
  sql: SELECT id, (SELECT max(name) FROM people p WHERE p.customer = o.id * 10) AS name FROM orders o
- name: scalar-subquery-in-a-division
  query: *shop
  sql: SELECT item, round(sum(qty) / (SELECT sum(qty) FROM orders), 3) AS share FROM orders GROUP BY item
- name: in-subquery-of-a-union
  query: *shop
  sql: SELECT id FROM orders WHERE id IN (SELECT qty FROM orders UNION SELECT 4)
- name: in-subquery-inside-case
  query: *shop
  sql: SELECT name, CASE WHEN customer IN (SELECT customer FROM orders WHERE item = 'book') THEN 'reader' ELSE 'other' END AS kind FROM people
- name: lateral-latest-order
  query: *shop
  sql: SELECT name, o.id FROM people p LEFT JOIN LATERAL (SELECT id FROM orders WHERE customer = p.customer ORDER BY ts DESC LIMIT 1) o
- name: rollup-ordered-by-grouping
  ordered: true
  query: *shop
  sql: SELECT country, count(*) AS n FROM people GROUP BY ROLLUP (country) ORDER BY grouping(country), country NULLS LAST
- name: cube-of-three
  sql: SELECT grouping_id() AS g, count(*) AS n FROM VALUES (1, 1, 1), (1, 2, 1) AS t(a, b, c) GROUP BY CUBE (a, b, c)
- name: grouping-sets-with-distinct-and-avg
  query: *shop
  sql: SELECT item, customer, avg(price) AS p, count(DISTINCT qty) AS q FROM orders GROUP BY GROUPING SETS (item, (item, customer))
- name: group-by-a-struct-field
  sql: SELECT s.k, sum(s.v) AS v FROM VALUES (named_struct('k', 'a', 'v', 1)), (named_struct('k', 'a', 'v', 2)), (NULL) AS t(s) GROUP BY s.k
- name: group-by-a-boolean-and-a-date
  query: *shop
  sql: SELECT qty > 1 AS many, to_date(ts) > '2024-02-01' AS late, count(*) AS n FROM orders GROUP BY 1, 2
- name: function-of-a-grouping-key
  query: *shop
  sql: SELECT upper(item) || '!' AS loud, length(item) + count(*) AS n FROM orders GROUP BY item
- name: having-with-another-aggregate
  query: *shop
  sql: SELECT customer FROM orders GROUP BY customer HAVING max(ts) - min(ts) > INTERVAL 5 DAYS OR bool_and(price IS NULL)
- name: filtered-aggregates-of-several-kinds
  query: *shop
  sql: SELECT max(price) FILTER (WHERE item = 'book') AS a, avg(qty) FILTER (WHERE false) AS b, sort_array(collect_set(customer) FILTER (WHERE qty > 0)) AS c FROM orders
- name: statistics-of-constants
  sql: SELECT stddev(v) AS s, var_pop(v) AS p, skewness(v) AS k, regr_slope(v, v) AS r, covar_samp(v, v) AS c FROM VALUES (3), (3) AS t(v)
- name: percentiles-at-the-ends
  sql: SELECT percentile(v, 0) AS a, percentile(v, 1) AS b, percentile_disc(0.5) WITHIN GROUP (ORDER BY v) AS c, approx_percentile(v, array(0, 1)) AS d FROM VALUES (1.5D), (9D), (4D), (2D) AS t(v)
- name: median-of-intervals
  sql: SELECT median(i) AS m, string(min(i)) AS least FROM VALUES (INTERVAL 1 HOUR), (INTERVAL 2 HOURS) AS t(i)
- name: max-by-a-struct
  query: *shop
  sql: SELECT max_by(id, struct(price, -id)) AS a, min_by(struct(id, item), ts) AS b FROM orders
- name: pivot-with-min-and-max
  query: *shop
  sql: SELECT * FROM (SELECT country, score > 0 AS up, customer FROM people) PIVOT (min(customer) lo, max(customer) hi FOR up IN (true, false))
- name: pivot-on-dates
  query: *shop
  sql: SELECT * FROM (SELECT trunc(ts, 'MM') AS m, qty FROM orders) PIVOT (sum(qty) FOR m IN (DATE '2024-01-01' AS jan, DATE '2024-02-01'))
- name: unpivot-of-strings-with-labels
  sql: SELECT * FROM VALUES (1, 'x', NULL) AS t(id, home, work) UNPIVOT INCLUDE NULLS (phone FOR kind IN (home AS h, work AS w))
- name: error-ungrouped-column-in-an-expression
  query: *shop
  sql: SELECT id + sum(qty) AS x FROM orders GROUP BY customer
- name: error-aggregate-beside-a-column
  query: *shop
  sql: SELECT item, count(*) AS n FROM orders
- name: error-avg-of-dates
  query: *shop
  sql: SELECT avg(born) AS x FROM people
- name: error-aggregate-in-a-join-condition
  query: *shop
  sql: SELECT 1 AS x FROM orders o JOIN people p ON o.customer = max(p.customer)
- name: moving-average-by-group
  query: *shop
  sql: SELECT id, avg(price) OVER (PARTITION BY customer ORDER BY ts ROWS 1 PRECEDING) AS m FROM orders
- name: dense-rank-on-two-keys
  query: *shop
  sql: SELECT id, dense_rank() OVER (ORDER BY item DESC NULLS FIRST, price) AS r, cume_dist() OVER (PARTITION BY item ORDER BY price) AS c FROM orders
- name: forward-and-backward-fill
  query: *shop
  sql: SELECT id, last(qty) IGNORE NULLS OVER (ORDER BY id) AS back, first(price, true) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS ahead FROM orders
- name: lead-ignoring-nulls-by-two
  query: *shop
  sql: SELECT id, lead(qty, 2) IGNORE NULLS OVER (ORDER BY id) AS a, lag(item, 1, '-') RESPECT NULLS OVER (ORDER BY id) AS b FROM orders
- name: range-of-a-week
  query: *shop
  sql: SELECT id, sum(qty) OVER (ORDER BY ts RANGE BETWEEN INTERVAL 7 DAYS PRECEDING AND INTERVAL 1 DAY FOLLOWING) AS s, count(*) OVER (ORDER BY unix_timestamp(ts) RANGE 86400 PRECEDING) AS n FROM orders
- name: empty-frames
  query: *shop
  sql: SELECT id, sum(id) OVER w AS s, count(*) OVER w AS n, collect_list(id) OVER w AS l, first(id) OVER w AS f FROM orders WINDOW w AS (ORDER BY id ROWS BETWEEN 3 FOLLOWING AND 4 FOLLOWING)
- name: z-scores
  query: *shop
  sql: SELECT id, round((qty - avg(qty) OVER ()) / stddev_pop(qty) OVER (), 4) AS z FROM orders
- name: count-of-changes
  query: *shop
  sql: SELECT sum(CAST(changed AS INT)) AS n FROM (SELECT NOT (customer <=> lag(customer) OVER (ORDER BY id)) AS changed FROM orders)
- name: window-over-a-join-with-limit
  ordered: true
  query: *shop
  sql: SELECT name, id, row_number() OVER (PARTITION BY name ORDER BY id DESC) AS n FROM orders JOIN people USING (customer) ORDER BY n, id LIMIT 3
- name: error-window-in-group-by
  query: *shop
  sql: SELECT count(*) AS n FROM orders GROUP BY rank() OVER (ORDER BY id)
- name: error-lag-by-a-column
  query: *shop
  sql: SELECT lag(id, qty) OVER (ORDER BY id) AS x FROM orders
- name: distinct-with-order-and-limit
  ordered: true
  query: *shop
  sql: SELECT DISTINCT item FROM orders ORDER BY item DESC NULLS FIRST LIMIT 3
- name: order-by-case
  ordered: true
  query: *shop
  sql: SELECT id FROM orders ORDER BY CASE item WHEN 'pen' THEN 0 WHEN 'book' THEN 1 END NULLS LAST, id DESC
- name: star-of-a-struct-with-except
  sql: SELECT s.* EXCEPT (b), 1 AS one FROM VALUES (named_struct('a', 1, 'b', 2, 'c', 3)) AS t(s)
- name: derived-table-with-column-aliases
  query: *shop
  sql: SELECT t.n, m FROM (SELECT count(*), max(id) FROM orders) AS t(n, m)
- name: range-with-a-step-and-partitions
  sql: SELECT sum(id) AS s, count(*) AS n FROM range(1, 100, 7, 3)
- name: pipe-window-and-where
  query: *shop
  sql: FROM orders |> EXTEND rank() OVER (PARTITION BY item ORDER BY id) AS r |> WHERE r = 1 |> SELECT id, item
- name: pipe-aggregate-with-order
  ordered: true
  query: *shop
  sql: FROM orders |> AGGREGATE count(*) AS n DESC GROUP BY item ASC NULLS LAST
- name: default-names-of-a-report
  query: *shop
  sql: SELECT item, count(1), min(ts), sum(qty * price), avg(price + 1), max(length(item)), count(*) > 1 FROM orders GROUP BY item

# Numbers
- name: percent-change
  sql: SELECT (b - a) / a * 100 AS pct, round(try_divide(b - a, a), 3) AS r FROM VALUES (80.00, 100.50), (3.00, 1.00) AS t(a, b)
- name: small-integers-overflow-to-null
  sql: SELECT try_add(a, a) AS s, try_multiply(b, b) AS p, try_subtract(-a, a) AS d FROM VALUES (100Y, 200S), (1Y, 2S) AS t(a, b)
- name: sum-of-wide-decimals
  sql: SELECT sum(x) AS s, avg(x) AS a, try_sum(x * 10) AS t FROM (SELECT CAST(v AS DECIMAL(36, 4)) AS x FROM VALUES ('1234567890123456789012345678.1234'), ('1') AS t(v))
- name: decimal-remainders-and-signs
  sql: SELECT a % b AS r, pmod(a, b) AS p, abs(a) * sign(b) AS s FROM VALUES (-7.5, -2.00), (7.5, -2.00), (0.1, 0.03) AS t(a, b)
- name: half-even-doubles
  sql: SELECT bround(x) AS a, round(x) AS b, rint(x) AS c, CAST(x AS INT) AS d FROM VALUES (0.5D), (1.5D), (-2.5D), (2.4999999D) AS t(x)
- name: floats-compared-with-doubles
  sql: SELECT f = d AS a, f = 0.1 AS b, f = CAST(d AS FLOAT) AS c, CAST(f AS DECIMAL(12, 10)) AS e FROM VALUES (0.1F, 0.1D), (0.5F, 0.5D) AS t(f, d)
- name: infinities-in-arithmetic
  sql: SELECT x * 0 AS a, x - x AS b, 1 / x AS c, sign(x) AS d, round(x, 1) AS e, sqrt(x) AS f FROM VALUES (double('Infinity')), (double('-Infinity')) AS t(x)
- name: powers-of-integers
  sql: SELECT pow(2, 62) AS a, CAST(pow(10, 15) AS BIGINT) AS b, pow(-8, 1 / 3) AS c, log(10, 1000) AS d, log(1, 5) AS e, exp(ln(7)) AS f
- name: bit-flags
  sql: SELECT n & 4 <> 0 AS a, n | shiftleft(1, 4) AS b, n ^ n AS c, bit_count(n) AS d, lpad(bin(n), 8, '0') AS e FROM VALUES (5), (0), (255) AS t(n)
- name: hexadecimal-ids
  sql: SELECT CAST(conv(substr(md5(s), 1, 8), 16, 10) AS BIGINT) % 100 AS bucket, abs(xxhash64(s, 1)) % 7 AS other, crc32(s) & 255 AS low FROM VALUES ('u1'), ('u2') AS t(s)
- name: strings-with-signs-to-integers
  sql: SELECT try_cast(s AS INT) AS i, try_cast(s AS DECIMAL(4, 1)) AS d, try_cast(s AS DOUBLE) AS x FROM VALUES ('+5'), ('-0'), ('.5'), ('5.'), ('0x10'), ('1_000') AS t(s)
- name: numbers-as-text
  sql: SELECT string(1.0) AS a, string(100D) AS b, string(1e-5) AS c, string(-0.50) AS d, string(12345678F) AS e, string(1e21) AS f
- name: case-widens-numbers
  query: *shop
  sql: SELECT CASE WHEN id = 1 THEN 1Y WHEN id = 2 THEN 5000000000 ELSE 0.25 END AS a, coalesce(qty, 1.5F) AS b, IF(id > 1, NULL, 1S) AS c FROM orders
- name: in-list-of-mixed-numbers
  query: *shop
  sql: SELECT id, price IN (1.2, 30) AS a, qty IN (1.0, 2D) AS b, id IN ('1', '02') AS c FROM orders
- name: clamping
  query: *shop
  sql: SELECT least(greatest(score, 0), 1) AS a, width_bucket(score, -1, 5, 3) AS b, ceil(score / 2) * 2 AS c FROM people
- name: typeof-of-arithmetic
  sql: SELECT typeof(1 + 1L) AS a, typeof(1 / 1) AS b, typeof(1.0 * 1F) AS c, typeof(1 DIV 1) AS d, typeof(-1.50) AS e, typeof(1.5 % 2) AS f, typeof(NULL + NULL) AS g
- name: error-smallint-overflow
  sql: SELECT a * a AS x FROM VALUES (200S) AS t(a)
- name: error-double-to-int-overflow
  sql: SELECT CAST(x AS INT) AS i FROM VALUES (3e9) AS t(x)
- name: error-text-to-decimal
  sql: SELECT CAST(s AS DECIMAL(5, 2)) AS d FROM VALUES ('1.2.3') AS t(s)
- name: error-div-by-zero
  sql: SELECT 5 DIV n AS x FROM VALUES (0) AS t(n)
- name: error-sum-of-decimals-overflows
  sql: SELECT sum(x) AS s FROM VALUES (99999999999999999999999999999999999999), (1) AS t(x)
- name: error-text-to-boolean
  sql: SELECT CAST(s AS BOOLEAN) AS b FROM VALUES ('maybe') AS t(s)

# Strings
- name: mail-addresses
  sql: SELECT substring_index(s, '@', -1) AS domain, split_part(s, '@', 1) AS who, regexp_like(s, '^[\\w.+-]+@[\\w-]+(\\.[\\w-]+)+$') AS valid FROM VALUES ('a.b+c@mail.example.org'), ('nobody'), ('x@y') AS t(s)
- name: slugs
  sql: SELECT trim(BOTH '-' FROM regexp_replace(lower(s), '[^\\p{L}\\p{N}]+', '-')) AS slug FROM VALUES ('  Hello, Wörld! 2024 '), ('***') AS t(s)
- name: card-numbers-masked
  sql: SELECT concat(repeat('*', length(s) - 4), right(s, 4)) AS a, overlay(s, 'XXXX', 5) AS b, mask(s, digitChar => '#') AS c FROM VALUES ('4111222233334444'), ('12') AS t(s)
- name: addresses-to-numbers
  sql: SELECT aggregate(split(ip, '\\.'), 0L, (a, x) -> a * 256 + CAST(x AS BIGINT)) AS n FROM VALUES ('10.0.0.1'), ('255.255.255.255') AS t(ip)
- name: key-value-log
  sql: SELECT map_from_arrays(regexp_extract_all(s, '(\\w+)=("[^"]*"|\\S+)', 1), regexp_extract_all(s, '(\\w+)=("[^"]*"|\\S+)', 2)) AS m FROM VALUES ('level=info msg="a b" n=3') AS t(s)
- name: word-boundaries-and-alternation
  sql: SELECT regexp_replace(s, '\\b(the|a|an)\\b ?', '') AS a, regexp_count(s, '\\B.') AS b, regexp_instr(s, 'an?\\b') AS c FROM VALUES ('the banana and a pear') AS t(s)
- name: regex-posix-and-hex-escapes
  sql: SELECT regexp_replace(s, '\\p{Space}+', ' ') AS a, regexp_replace(s, '\\x41|\\u00e9', '.') AS b, s RLIKE '\\p{XDigit}{2}' AS c, regexp_replace(s, '\\p{Cntrl}', '') AS d FROM VALUES ('Aé\t\n0f') AS t(s)
- name: regex-atomic-and-counted
  sql: SELECT s RLIKE '^(?>a+)ab' AS a, regexp_extract(s, 'a{2,}?', 0) AS b, regexp_extract(s, '(a)|(b)', 2) AS c, regexp_substr(s, '[^a]+$') AS d FROM VALUES ('aaab'), ('b') AS t(s)
- name: split-on-white-space
  sql: SELECT split(s, '\\s+') AS a, size(split(trim(s), ' +')) AS b, split(s, ' ', 3) AS c FROM VALUES (' a  b c '), ('') AS t(s)
- name: substrings-of-numbers-and-dates
  sql: SELECT substr(12345, 2, 2) AS a, left(DATE '2024-05-06', 7) AS b, length(1.50) AS c, lpad(7, 3, 0) AS d, reverse(120) AS e
- name: case-of-digraphs
  sql: SELECT upper(s) AS u, lower(s) AS l, initcap(s) AS i FROM VALUES ('ǆungla ǅ'), ('ŉ ÿ'), ('ÀÉ\tÎ') AS t(s)
- name: positions-past-the-end
  sql: SELECT locate('a', s, 10) AS a, position('a', s, 2) AS b, substr(s, 10) AS c, instr(s, '') AS d, substring(s FROM -2 FOR 1) AS e FROM VALUES ('banana') AS t(s)
- name: translate-and-replace-with-emoji
  sql: SELECT translate(s, '😀b', 'x😀') AS a, replace(s, '😀', '') AS b, lpad(s, 5, '😀') AS c, levenshtein(s, 'ab') AS d FROM VALUES ('a😀b') AS t(s)
- name: format-string-widths
  sql: SELECT format_string('%-5d|%05.1f|%5s|%S', 42, 3.14159D, 'ab', 'up') AS a, format_string('%08X %#x', 255, 255L) AS b, printf('%s %s', true, NULL) AS c
- name: to-char-with-zeros
  sql: SELECT to_char(n, '000') AS a, to_char(n, '999') AS b, to_char(n, 'S999.0') AS c, to_char(n, '$0,000') AS d FROM VALUES (7), (-45), (0) AS t(n)
- name: to-number-with-spaces
  sql: SELECT try_to_number(s, '999,999.99') AS a, try_to_number(s, '9999S') AS b FROM VALUES (' 1,000.5'), ('12-'), ('1000'), ('.5') AS t(s)
- name: digests-of-binary
  sql: SELECT md5(b) AS a, sha(b) AS s, base64(unhex(sha2(b, 256))) AS c, crc32(b) AS d FROM VALUES (X'00FF') AS t(b)
- name: base64-of-utf16
  sql: SELECT decode(unbase64(base64(encode(s, 'UTF-16BE'))), 'UTF-16BE') AS a, octet_length(encode(s, 'UTF-16')) AS b FROM VALUES ('a😀') AS t(s)
- name: url-paths-split
  sql: SELECT filter(split(parse_url(u, 'PATH'), '/'), x -> x <> '') AS p, str_to_map(parse_url(u, 'QUERY'), '&', '=') AS q, url_decode(parse_url(u, 'QUERY', 'to')) AS t FROM VALUES ('https://example.com/a/b/?to=%2Fhome&x=') AS t(u)
- name: like-any-in-where
  query: *shop
  sql: SELECT name FROM people WHERE name LIKE ANY ('%Berg', 'C_') AND name NOT ILIKE '%BO%'
- name: concat-of-binary-and-arrays
  sql: SELECT X'01' || X'02' AS a, array(1) || array(2L) AS b, 1 || 2 AS c, 'a' || X'62' AS d
- name: sounds-alike
  sql: SELECT soundex(s) AS a, ascii(upper(s)) - 64 AS b, chr(ascii(s) + 1) AS c FROM VALUES ('Tymczak'), ('ashcraft'), ('Lloyd') AS t(s)
- name: error-regex-unclosed-class
  sql: SELECT s RLIKE '[a-' AS x FROM VALUES ('a') AS t(s)
- name: error-like-with-a-long-escape
  sql: SELECT 'a' LIKE 'a' ESCAPE '!!' AS x
- name: error-substring-without-a-position
  sql: SELECT substring('abc') AS x
- name: error-decode-malformed
  sql: SELECT decode(b, 'UTF-8') AS x FROM VALUES (X'C3') AS t(b)
- name: error-to-binary-format
  sql: SELECT to_binary('a', 'octal') AS x

# Time
- name: week-numbers-and-starts
  sql: SELECT extract(WEEK FROM d) AS w, extract(DOW FROM d) AS dow, date_part('DOY', d) AS doy, date_trunc('week', d) AS s, next_day(d, 'sunday') AS n FROM VALUES (DATE '2026-01-01'), (DATE '2027-01-03') AS t(d)
- name: working-days-between
  sql: SELECT size(filter(sequence(a, b), d -> weekday(d) < 5)) AS n FROM VALUES (DATE '2024-02-26', DATE '2024-03-10') AS t(a, b)
- name: month-ends
  sql: SELECT d + INTERVAL '1' MONTH AS a, d - INTERVAL '1-1' YEAR TO MONTH AS b, months_between(last_day(d), DATE '2023-11-30') AS c, timestampadd(QUARTER, 1, d) AS e FROM VALUES (DATE '2024-03-31'), (DATE '2024-01-30') AS t(d)
- name: durations-formatted
  sql: SELECT format_string('%02d:%02d', s DIV 3600, s % 3600 DIV 60) AS a, make_dt_interval(0, 0, 0, s) AS b, date_format(timestamp_seconds(s), 'HH:mm:ss') AS c FROM VALUES (3725), (90061) AS t(s)
- name: epoch-milliseconds-as-text
  sql: SELECT to_timestamp(CAST(s AS BIGINT) / 1000) AS a, from_unixtime(CAST(s AS BIGINT) DIV 1000, 'yyyy-MM-dd') AS b, CAST(CAST(s AS DOUBLE) / 1e3 AS TIMESTAMP) AS c FROM VALUES ('1709251199500') AS t(s)
- name: iso-texts-round-trip
  sql: SELECT date_format(to_timestamp(s), "yyyy-MM-dd'T'HH:mm:ss.SSSXXX") AS a, to_date(s) AS d FROM VALUES ('2024-02-29T23:30:00.5-01:00'), ('2024-02-29T00:00:00Z') AS t(s)
- name: two-digit-years-and-noon
  sql: SELECT to_timestamp(s, 'dd-MMM-yy hh.mm a') AS t FROM VALUES ('01-Jan-70 12.00 PM'), ('31-DEC-05 12.01 am') AS t(s)
- name: parse-without-a-year
  sql: SELECT try_to_timestamp(s, 'MMM d HH:mm:ss') AS t FROM VALUES ('Oct 11 22:14:15'), ('Feb 29 00:00:00'), ('Oct  1 22:14:15') AS t(s)
- name: parse-offsets-in-three-forms
  sql: SELECT to_timestamp('2024-01-01 10:00 +02', 'yyyy-MM-dd HH:mm X') AS a, to_timestamp('2024-01-01 10:00 -02:30', 'yyyy-MM-dd HH:mm xxx') AS b, unix_timestamp('2024-01-01 10:00 GMT+1', 'yyyy-MM-dd HH:mm O') AS c
- name: local-hours-by-zone
  sql: SELECT z, hour(from_utc_timestamp(TIMESTAMP '2024-03-31 01:30:00', z)) AS h, to_date(from_utc_timestamp(TIMESTAMP '2024-03-31 12:30:00', z)) AS d FROM VALUES ('Europe/Oslo'), ('Pacific/Kiritimati'), ('America/Caracas'), ('UTC-3') AS t(z)
- name: days-in-a-zone-with-clock-changes
  query: {config: {spark.sql.session.timeZone: "Europe/London"}}
  sql: SELECT timestampdiff(HOUR, a, b) AS h, datediff(b, a) AS d, b - a AS i, months_between(b, a) AS m, date_trunc('month', b) AS t FROM VALUES (TIMESTAMP '2024-03-30 12:00:00', TIMESTAMP '2024-04-01 12:00:00') AS t(a, b)
- name: dates-in-a-western-zone
  query: {config: {spark.sql.session.timeZone: "Pacific/Honolulu"}}
  sql: SELECT unix_timestamp(d) AS a, CAST(d AS TIMESTAMP) AS b, year(timestamp_seconds(0)) AS c, to_json(struct(d)) AS j FROM VALUES (DATE '2024-01-01') AS t(d)
- name: ntz-beside-instants
  query: {config: {spark.sql.session.timeZone: "Asia/Dubai"}}
  sql: SELECT n = t AS a, coalesce(n, t) AS b, t - n AS c, unix_micros(CAST(n AS TIMESTAMP)) AS d FROM VALUES (TIMESTAMP_NTZ '2024-01-01 04:00:00', TIMESTAMP '2024-01-01 00:00:00Z') AS t(n, t)
- name: year-month-intervals
  sql: SELECT i * 2.5 AS a, i / 4 AS b, extract(YEAR FROM i) AS y, extract(MONTH FROM i) AS m, i > INTERVAL 1 YEAR AS big FROM VALUES (INTERVAL '1-3' YEAR TO MONTH), (INTERVAL '-0-5' YEAR TO MONTH) AS t(i)
- name: intervals-grouped-and-ordered
  ordered: true
  sql: SELECT b - a AS span, count(*) AS n FROM VALUES (TIMESTAMP '2024-01-01 00:00:00', TIMESTAMP '2024-01-01 00:01:00'), (TIMESTAMP '2024-01-02 00:00:00', TIMESTAMP '2024-01-02 00:01:00'), (TIMESTAMP '2024-01-03 00:00:00', TIMESTAMP '2024-01-02 00:00:00') AS t(a, b) GROUP BY 1 ORDER BY 1
- name: dates-from-parts-of-a-number
  sql: SELECT make_date(n DIV 10000, n DIV 100 % 100, n % 100) AS a, to_date(string(n), 'yyyyMMdd') AS b, int(date_format(DATE '2024-07-04', 'yyyyMMdd')) - n AS c FROM VALUES (20240229), (19991231) AS t(n)
- name: seconds-with-fractions
  sql: SELECT second(t) AS a, date_part('SECONDS', t) AS b, unix_millis(t) % 1000 AS c, string(date_trunc('MILLISECOND', t)) AS d, CAST(t AS BIGINT) AS e FROM VALUES (TIMESTAMP '1969-12-31 23:59:59.123456') AS t(t)
- name: sliding-window-with-an-average
  query: *shop
  sql: SELECT window.start AS s, round(avg(price), 1) AS p FROM orders GROUP BY window(ts, '60 days', '30 days', '1 day') HAVING count(*) > 1
- name: sessions-with-collected-items
  query: *shop
  sql: SELECT customer, session_window.end AS e, sort_array(collect_list(item)) AS items FROM orders GROUP BY customer, session_window(ts, '2 days')
- name: top-item-per-window
  query: *shop
  sql: SELECT s, item FROM (SELECT window.start AS s, item, rank() OVER (PARTITION BY window ORDER BY sum(qty) DESC) AS r FROM orders GROUP BY window(ts, '90 days'), item) WHERE r = 1
- name: error-month-thirteen
  sql: SELECT to_date(s, 'yyyy-MM-dd') AS d FROM VALUES ('2024-13-01') AS t(s)
- name: error-text-to-timestamp
  sql: SELECT CAST(s AS TIMESTAMP) AS t FROM VALUES ('yesterday noon') AS t(s)
- name: error-unknown-pattern-letter
  query: *shop
  sql: SELECT date_format(ts, 'yyyy-MM-ddTHH') AS x FROM orders
- name: error-sum-of-two-dates
  query: *shop
  sql: SELECT born + born AS x FROM people
- name: error-unknown-unit
  query: *shop
  sql: SELECT timestampadd(FORTNIGHT, 1, ts) AS x FROM orders
- name: error-window-offset-past-the-slide
  query: *shop
  sql: SELECT count(*) AS n FROM orders GROUP BY window(ts, '1 hour', '10 minutes', '20 minutes')

# Nested values
- name: bigrams
  sql: SELECT transform(slice(w, 1, size(w) - 1), (x, i) -> concat_ws(' ', x, w[i + 1])) AS b FROM (SELECT split(s, ' ') AS w FROM VALUES ('a b c'), ('a') AS t(s))
- name: jaccard
  sql: SELECT size(array_intersect(a, b)) / size(array_union(a, b)) AS j, size(array_except(a, b)) = 0 AS subset FROM VALUES (array('x', 'y'), array('y', 'z', 'x')), (array('p'), array('q')) AS t(a, b)
- name: dot-product
  sql: SELECT aggregate(zip_with(a, b, (x, y) -> x * y), 0D, (s, x) -> s + x, s -> round(s, 2)) AS d FROM VALUES (array(1.5D, 2D), array(2, 4)) AS t(a, b)
- name: transposed-matrix
  sql: SELECT transform(sequence(0, size(m[0]) - 1), j -> transform(m, r -> r[j])) AS t, array_max(flatten(m)) AS top FROM VALUES (array(array(1, 2, 3), array(4, 5, 6))) AS t(m)
- name: sets-of-special-doubles
  sql: SELECT array_distinct(a) AS d, sort_array(a) AS s, array_position(a, double('NaN')) AS p, array_remove(a, double('NaN')) AS r FROM VALUES (array(double('NaN'), 1D, double('NaN'), NULL)) AS t(a)
- name: arrays-of-times
  sql: SELECT array_join(array(d, d + 1), '/') AS j, array_contains(array(d), TIMESTAMP '2024-01-01 00:00:00') AS c, reverse(sequence(d, d + 14, INTERVAL 1 WEEK)) AS w FROM VALUES (DATE '2024-01-01') AS t(d)
- name: key-of-the-greatest-value
  sql: SELECT array_max(transform(map_entries(m), e -> struct(e.value, e.key))).key AS k, aggregate(map_values(m), 0, (a, v) -> a + v) AS s FROM VALUES (map('a', 1, 'b', 5, 'c', 2)), (map()) AS t(m)
- name: maps-of-arrays
  sql: SELECT transform_values(m, (k, v) -> size(v)) AS n, flatten(map_values(m)) AS f, try_element_at(m['a'], 3) AS e FROM VALUES (map('a', array(1, 2), 'b', array())) AS t(m)
- name: map-keys-exploded-and-counted
  sql: SELECT key, sum(value) AS s FROM (SELECT explode(m) FROM VALUES (map('a', 1, 'b', 2)), (map('a', 3)) AS t(m)) GROUP BY key
- name: structs-in-case-and-coalesce
  sql: SELECT coalesce(s, named_struct('a', 0, 'b', 'none')).b AS b, CASE WHEN s.a > 0 THEN s END AS c FROM VALUES (named_struct('a', 1, 'b', 'x')), (NULL) AS t(s)
- name: structs-filtered-in-an-array
  sql: SELECT filter(items, i -> i.qty > 1).sku AS big, exists(items, i -> i.sku IS NULL) AS gap, array_sort(items) AS sorted FROM VALUES (array(named_struct('sku', 'b', 'qty', 2), named_struct('sku', NULL, 'qty', 1))) AS t(items)
- name: explode-twice
  sql: SELECT i, j, x FROM VALUES (array(array('a', 'b'), array(), array('c'))) AS t(m) LATERAL VIEW posexplode(m) r AS i, row LATERAL VIEW posexplode(row) c AS j, x
- name: rows-repeated-by-a-count
  query: *shop
  sql: SELECT id, explode(sequence(1, qty)) AS n FROM orders WHERE qty BETWEEN 2 AND 3
- name: inline-with-aliases
  sql: SELECT inline_outer(a) AS (k, v) FROM VALUES (array(struct(1, 'a'))), (NULL) AS t(a)
- name: stack-in-a-lateral-view
  query: *shop
  sql: SELECT name, k, v FROM people LATERAL VIEW stack(2, 'land', country, 'born', string(born)) s AS k, v WHERE v IS NOT NULL
- name: regrouped-after-explode
  query: *shop
  sql: SELECT id, array_join(sort_array(collect_list(upper(tag))), '+') AS t FROM orders LATERAL VIEW OUTER explode(tags) e AS tag GROUP BY id
- name: json-of-a-group
  query: *shop
  sql: SELECT customer, to_json(sort_array(collect_list(named_struct('id', id, 'price', price)))) AS j FROM orders GROUP BY customer
- name: json-inside-json
  sql: |
    SELECT from_json(from_json(j, 'body STRING').body, 'n INT').n AS a, get_json_object(get_json_object(j, '$.body'), '$.n') AS b FROM VALUES ('{"body": "{\\"n\\": 3}"}'), ('{"body": {"n": 4}}') AS t(j)
- name: json-maps-of-structs
  sql: |
    SELECT from_json(j, 'MAP<STRING, STRUCT<a: ARRAY<INT>>>') AS m FROM VALUES ('{"x": {"a": [1, null]}, "y": null}') AS t(j)
- name: json-small-types
  sql: |
    SELECT from_json(j, 'y TINYINT, f FLOAT, b BOOLEAN, n TIMESTAMP_NTZ') AS r FROM VALUES ('{"y": 127, "f": 0.1, "b": false, "n": "2024-01-02T03:04:05"}') AS t(j)
- name: json-paths-into-nested-arrays
  sql: |
    SELECT get_json_object(j, '$.a[0][1]') AS a, get_json_object(j, '$.a[*][0]') AS b, get_json_object(j, '$.a[5]') AS c, json_array_length(get_json_object(j, '$.a')) AS n FROM VALUES ('{"a": [[1, 2], [3]]}') AS t(j)
- name: json-with-a-date-format
  query: *shop
  sql: |
    SELECT to_json(struct(born), map('dateFormat', 'dd/MM/yyyy')) AS j, from_json('{"d": "01/02/2024"}', 'd DATE', map('dateFormat', 'dd/MM/yyyy')).d AS d FROM people
- name: schemas-of-mixed-json
  sql: |
    SELECT schema_of_json('[{"a": 1}, {"a": "x", "b": null}]') AS a, schema_of_json('{"n": 12345678901234567890, "e": [], "a b": 1.0}') AS b
- name: csv-with-tabs-and-times
  sql: SELECT from_csv('7\t2024-01-02 03:04\ttrue', 'n BIGINT, t TIMESTAMP, b BOOLEAN', map('delimiter', '\t', 'timestampFormat', 'yyyy-MM-dd HH:mm')) AS r, to_csv(struct(1.50, DATE '2024-01-02', true)) AS c
- name: variant-arrays-of-objects
  sql: |
    SELECT e.value:sku::string AS sku, e.value:n::int AS n FROM (SELECT parse_json('{"items": [{"sku": "a", "n": 1}, {"sku": "b"}]}') AS v), LATERAL variant_explode(v:items) e
- name: variant-lenient-casts
  sql: SELECT try_variant_get(v, '$', 'boolean') AS b, try_variant_get(v, '$', 'tinyint') AS y, try_variant_get(v, '$', 'decimal(3,1)') AS d, variant_get(v, '$', 'string') AS s FROM (SELECT parse_json(j) AS v FROM VALUES ('1'), ('300'), ('"true"'), ('2.75'), ('[1]') AS t(j))
- name: variant-in-where-and-case
  sql: |
    SELECT CASE WHEN v:kind::string = 'a' THEN v:n::double END AS n FROM (SELECT parse_json(j) AS v FROM VALUES ('{"kind": "a", "n": 1}'), ('{"kind": "b"}'), ('{}') AS t(j)) WHERE v:kind IS NOT NULL
- name: variant-from-scalars
  sql: SELECT to_json(CAST(DATE '2024-01-02' AS VARIANT)) AS a, schema_of_variant(1.5F::variant) AS b, array(1, NULL)::variant AS c, to_variant_object(map('k', true)) AS d
- name: error-negative-subscript
  sql: SELECT a[-1] AS x FROM VALUES (array(1)) AS t(a)
- name: error-map-concat-duplicate
  sql: SELECT map_concat(m, m) AS x FROM VALUES (map(1, 2)) AS t(m)
- name: error-lambda-with-too-many-parameters
  sql: SELECT transform(array(1), (a, b, c) -> a) AS x
- name: error-flatten-of-a-flat-array
  sql: SELECT flatten(array(1)) AS x
- name: error-array-cast-with-bad-text
  sql: SELECT CAST(a AS ARRAY<INT>) AS x FROM VALUES (array('1', 'x')) AS t(a)
- name: error-bad-json-schema
  sql: SELECT from_json('{}', 'a INTEGRAL') AS x
- name: error-variant-compared
  sql: SELECT parse_json('1') = parse_json('1') AS x
- name: error-stack-of-mixed-types
  sql: SELECT stack(2, 1, 'a')

# Whole reports
- name: funnel
  query: *shop
  sql: SELECT count_if(seen) AS seen, count_if(seen AND bought > seen_at) AS bought FROM (SELECT customer, bool_or(item = 'book') AS seen, min(ts) FILTER (WHERE item = 'book') AS seen_at, max(ts) FILTER (WHERE item <> 'book') AS bought FROM orders GROUP BY customer)
- name: cohorts
  query: *shop
  sql: SELECT trunc(first_at, 'MM') AS cohort, int(months_between(trunc(ts, 'MM'), trunc(first_at, 'MM'))) AS age, count(DISTINCT customer) AS n FROM (SELECT *, min(ts) OVER (PARTITION BY customer) AS first_at FROM orders) GROUP BY ALL
- name: histogram-of-prices
  ordered: true
  query: *shop
  sql: SELECT floor(price / 10) * 10 AS bin, repeat('#', int(count(*))) AS bar FROM orders GROUP BY bin ORDER BY bin
- name: validity-ranges
  query: *shop
  sql: SELECT customer, ts AS since, coalesce(lead(ts) OVER (PARTITION BY customer ORDER BY ts) - INTERVAL 1 SECOND, TIMESTAMP '9999-12-31') AS until FROM orders WHERE ts IS NOT NULL
- name: tags-that-occur-together
  query: *shop
  sql: SELECT a, b, count(*) AS n FROM orders LATERAL VIEW explode(tags) x AS a LATERAL VIEW explode(tags) y AS b WHERE a < b GROUP BY a, b
- name: missing-ids
  query: *shop
  sql: SELECT id FROM range(1, 9) EXCEPT SELECT qty FROM orders
- name: share-of-nulls
  query: *shop
  sql: SELECT avg(CAST(qty IS NULL AS INT)) AS a, 1 - count(price) / count(*) AS b, sum(IF(tags IS NULL, 1.0, 0)) / count(1) AS c FROM orders
- name: compound-growth
  query: *shop
  sql: SELECT id, exp(sum(ln(1 + qty / 100)) OVER (ORDER BY id)) AS f FROM orders
- name: greetings
  query: *shop
  sql: SELECT concat_ws(' ', 'Dear', nullif(split(name, ' ')[0], 'Cy'), '(' || upper(country) || ')', date_format(born, 'MMMM d')) AS line FROM people
- name: quartile-labels
  query: *shop
  sql: SELECT id, element_at(array('low', 'mid', 'high'), ntile(3) OVER (ORDER BY price NULLS FIRST, id)) AS band FROM orders
