# Queries as reports and clean-up jobs write them, and their corners. Cases named error-* must fail.

# Numbers
- name: share-of-the-total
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
  sql: SELECT id, round(price * qty / sum(price * qty) OVER () * 100, 2) AS share FROM orders
- name: decimal-average-times-a-double
  query: *shop
  sql: SELECT avg(price) * 1.1D AS a, avg(price) * 1.1 AS b, sum(price) / count(*) AS c, sum(qty) / 7.0 AS d FROM orders
- name: decimal-remainders
  query: *shop
  sql: SELECT price % 0.7 AS a, pmod(-price, 4) AS b, price DIV 0.5 AS c, mod(qty, 2.5) AS d FROM orders
- name: rounding-to-tens
  query: *shop
  sql: SELECT round(price, -1) AS a, bround(price, 0) AS b, floor(price, -1) AS c, ceil(price, 1) AS d, round(qty, -1) AS e FROM orders
- name: widest-decimals
  sql: SELECT CAST(1 AS DECIMAL(38,0)) + CAST(0.5 AS DECIMAL(38,37)) AS a, CAST(10 AS DECIMAL(38,10)) / CAST(3 AS DECIMAL(38,10)) AS b, CAST(1.5 AS DECIMAL(38,20)) * CAST(2.25 AS DECIMAL(38,20)) AS c
- name: small-integers-widen
  sql: SELECT 1Y + 1S AS a, 1Y * 1L AS b, 1S / 2Y AS c, -(-127Y) AS d, 1Y + 1.5F AS e, 1Y + 1.5 AS f
- name: error-tinyint-product
  sql: SELECT a * a AS x FROM VALUES (12Y) AS t(a)
- name: error-absolute-of-the-least-int
  sql: SELECT abs(a) AS x FROM VALUES (-2147483648) AS t(a)
- name: error-price-into-too-few-digits
  query: *shop
  sql: SELECT CAST(price AS DECIMAL(3,2)) AS x FROM orders
- name: lenient-arithmetic
  query: *shop
  sql: SELECT try_divide(price, qty - 1) AS a, try_multiply(2147483647, qty) AS b, try_subtract(-9223372036854775807L, qty) AS c, try_mod(id, qty - 1) AS d FROM orders
- name: logs-at-their-edges
  query: *shop
  sql: SELECT ln(score) AS a, log10(score + 1) AS b, log1p(score) AS c, log(2, score) AS d, sqrt(score) AS e, pow(score, -1) AS f FROM people
- name: not-a-number-in-comparisons
  sql: SELECT x, x = x AS a, x > 1e308 AS b, nanvl(x, 0) AS c, greatest(x, 1) AS d, sign(x) AS e FROM VALUES (double('NaN')), (double('inf')), (-0.0D) AS t(x)
- name: bit-tricks
  query: *shop
  sql: SELECT id, id & 3 | 8 AS a, ~id AS b, id ^ 5 AS c, shiftleft(id, 30) AS d, shiftrightunsigned(-id, 28) AS e, bit_count(-id) AS f, getbit(id, 1) AS g, id << 2 AS h FROM orders
- name: bases-and-hex
  query: *shop
  sql: SELECT conv(id * 100, 10, 36) AS a, conv('-ff', 16, -10) AS b, bin(-id) AS c, hex(id * 255L) AS d, conv('zz9', 10, 2) AS e FROM orders
- name: buckets-of-price
  query: *shop
  sql: SELECT width_bucket(price, 0, 40, 4) AS b, count(*) AS n FROM orders GROUP BY 1
- name: numbers-from-odd-strings
  sql: SELECT s, try_cast(s AS INT) AS i, try_cast(s AS DOUBLE) AS d, try_cast(s AS DECIMAL(6,1)) AS m FROM VALUES (' 12 '), ('+3'), ('1e2'), ('1.'), ('.55'), ('1,000'), ('0x1F'), ('1d'), (''), ('-Infinity') AS t(s)
- name: doubles-as-text
  sql: SELECT string(x) AS s, string(float(x)) AS f FROM VALUES (1e7D), (9999999.9D), (0.001D), (0.00099D), (1.0E-320D), (123456789012D), (-2.5e21D) AS t(x)
- name: money-formats
  query: *shop
  sql: SELECT format_number(price * 1000, 1) AS a, to_char(price, '$990.00') AS b, format_number(price, '#,##0.000') AS c, to_char(-price, '99.99MI') AS d FROM orders
- name: money-parsed
  sql: SELECT try_to_number(s, '$9,999.99') AS a FROM VALUES ('$1,234.50'), ('$12.5'), ('1,234.50'), ('$12,34.50'), (NULL) AS t(s)
- name: string-and-number-compared
  query: *shop
  sql: SELECT id FROM orders WHERE id = '3' OR price > '40' OR qty IN ('10', 2)
- name: error-word-compared-with-a-number
  query: *shop
  sql: SELECT id FROM orders WHERE item > 3
- name: mixed-branches
  query: *shop
  sql: SELECT CASE WHEN id = 1 THEN qty WHEN id = 2 THEN price ELSE 0.125 END AS a, coalesce(qty, 1.5D) AS b, if(id > 3, id, '7') AS c, nvl2(item, 1L, 2.0) AS d FROM orders
- name: null-helpers
  query: *shop
  sql: SELECT nullif(qty, 1) AS a, zeroifnull(price) AS b, nullifzero(qty - 1) AS c, ifnull(item, 'none') AS d, equal_null(item, NULL) AS e, decode(customer, 10, 'ten', NULL, 'nobody', 'other') AS f FROM orders
- name: booleans-from-words
  sql: SELECT s, try_cast(s AS BOOLEAN) AS b FROM VALUES ('Yes'), ('n'), (' TRUE '), ('0'), ('on'), ('t'), ('2') AS t(s)
- name: error-sum-of-booleans
  query: *shop
  sql: SELECT sum(qty > 1) AS n FROM orders
- name: hashes-of-rows
  query: *shop
  sql: SELECT hash(id, item, price, ts, tags) AS a, xxhash64(item, qty, price) AS b, crc32(item) AS c, md5(concat_ws('|', id, item)) AS d, sha2(item, 224) AS e FROM orders
- name: angles
  query: *shop
  sql: SELECT round(degrees(atan2(score, 1)), 6) AS a, round(radians(customer), 6) AS b, round(cbrt(score), 6) AS c, rint(score) AS d, round(expm1(score), 6) AS e, factorial(customer DIV 2) AS f FROM people

# Strings
- name: initials
  query: *shop
  sql: SELECT concat_ws('.', transform(split(name, ' '), w -> upper(left(w, 1)))) AS i, initcap(name) AS c FROM people
- name: lengths-of-wide-letters
  sql: SELECT length(s) AS a, octet_length(s) AS b, bit_length(s) AS c, reverse(s) AS d, substr(s, -2) AS e, lpad(s, 5, 'é✓') AS f, ascii(s) AS g FROM VALUES ('añ😀'), (''), ('日本語のテキスト') AS t(s)
- name: cases-of-special-letters
  sql: SELECT upper(s) AS u, lower(s) AS l, initcap(s) AS i FROM VALUES ('straße'), ('İstanbul'), ('ΟΔΟΣ'), ('ǆungla ﬁn') AS t(s)
- name: substring-corners
  sql: SELECT substring('spark', 0, 2) AS a, substring('spark', -7, 4) AS b, substring('spark', 6) AS c, substring('spark', 2, -1) AS d, right('spark', 0) AS e, left('spark', -1) AS f, substring('spark' FROM 2 FOR 100) AS g
- name: parts-of-paths
  sql: SELECT split_part(p, '/', -1) AS a, split_part(p, '/', 9) AS b, substring_index(p, '/', -2) AS c, split(p, '/', 2) AS d, element_at(split(p, '/'), 1) AS e FROM VALUES ('/var/log/app.log'), ('plain'), ('a//b/') AS t(p)
- name: error-part-zero
  query: *shop
  sql: SELECT split_part(name, ' ', 0) AS x FROM people
- name: splitting-on-nothing
  sql: SELECT split('abc', '') AS a, split('', ',') AS b, split('a,,b,,', ',', 0) AS c, split('a1b22c', '\\d') AS d, split(' a b', '\\s+') AS e, split('a.b', '.') AS f
- name: access-log-fields
  sql: SELECT regexp_extract(l, '^(\\S+) .*?\\[([^\\]]+)\\] "(\\w+) (\\S+)', 4) AS path, int(nullif(regexp_extract(l, '" (\\d{3})'), '')) AS status FROM VALUES ('10.0.0.1 - - [01/Mar/2024:10:00:00 +0000] "GET /a?b=1 HTTP/1.1" 200 12'), ('junk') AS t(l)
- name: camel-to-snake
  sql: SELECT lower(regexp_replace(s, '(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])', '_')) AS x FROM VALUES ('parseHTTPResponse2Code'), ('already_snake') AS t(s)
- name: error-replacement-that-ends-in-a-dollar
  sql: SELECT regexp_replace(s, '(\\d{2})\\d+(\\d{2})', '$1***$2') AS a, regexp_replace(s, '\\d', '\\$') AS b, regexp_replace(s, '\\d', '#', 5) AS c, mask(s) AS d, mask(s, NULL, NULL, '*') AS e FROM VALUES ('Card 12345678 x9') AS t(s)
- name: letter-classes
  query: *shop
  sql: SELECT regexp_extract_all(name, '\\p{Lu}', 0) AS a, name RLIKE '(?i)^å' AS b, name RLIKE '(?iu)^å' AS c, regexp_count(name, '\\w') AS d, regexp_replace(name, '[^\\p{Alpha}]', '') AS e FROM people
- name: error-group-that-is-not-there
  query: *shop
  sql: SELECT regexp_extract(name, '(e)', 2) AS x FROM people
- name: error-unclosed-class
  query: *shop
  sql: SELECT name RLIKE '[a-' AS x FROM people
- name: like-with-wildcards-in-the-data
  sql: SELECT s, s LIKE '%\\%' AS a, s LIKE '_\\_%' AS b, s LIKE '%' AS c, s LIKE '' AS d, s LIKE 'a%b' AS e FROM VALUES ('50%'), ('a_b'), (''), ('a\nb') AS t(s)
- name: translate-and-replace
  query: *shop
  sql: SELECT translate(name, 'eÅ ', 'E') AS a, replace(name, 'e') AS b, replace(name, '', 'x') AS c, overlay(name, '**', 2, 0) AS d, repeat(left(name, 1), customer DIV 10 - 2) AS e FROM people
- name: fuzzy-names
  query: *shop
  sql: SELECT levenshtein(name, 'bo chan') AS a, levenshtein(name, 'Cyd', 2) AS b, soundex(name) AS c, find_in_set(country, 'cn,no') AS d FROM people
- name: printf-in-reports
  query: *shop
  sql: SELECT format_string('%-6s|%05d|%8.2f|%,d|%b|%x', item, qty, double(price), id * 1000000L, item, id * 50) AS x FROM orders
- name: concatenation-of-other-types
  query: *shop
  sql: SELECT id || '-' || price || '-' || date(ts) AS a, concat_ws(',', id, item, tags, NULL) AS b, concat(item, NULL) AS c, elt(1 + id % 2, item, qty) AS d FROM orders
- name: urls-taken-apart
  sql: SELECT parse_url(u, 'HOST') AS h, parse_url(u, 'PATH') AS p, parse_url(u, 'QUERY', 'q') AS q, parse_url(u, 'REF') AS r, parse_url(u, 'USERINFO') AS i, parse_url(u, 'FILE') AS f FROM VALUES ('https://me@ex.org:8080/a/b.html?x=1&q=a%20b#top'), ('ex.org/a'), ('http://[::1]/') AS t(u)
- name: url-codes
  query: *shop
  sql: SELECT url_encode(name) AS a, url_decode(url_encode(name)) AS b, try_url_decode('%zz') AS c, url_encode('a*b~c+d') AS d FROM people
- name: bytes-and-text
  query: *shop
  sql: SELECT base64(encode(name, 'UTF-16')) AS a, string(unbase64('w4VzZQ')) AS b, hex(to_binary(name, 'utf-8')) AS c, hex(unhex('abc')) AS d, try_to_binary('xyz', 'hex') AS e FROM people
- name: settings-from-text
  sql: SELECT str_to_map(s, ';', '=') AS m, str_to_map(s, ';', '=')['b'] AS b FROM VALUES ('a=1;b=2=3;c'), ('') AS t(s)
- name: error-setting-given-twice
  sql: SELECT str_to_map('a:1,a:2') AS m
- name: escapes-in-literals
  sql: SELECT 'it''s' AS a, "say \"hi\"" AS b, r'\d\n' AS c, '\u00e9\101\q' AS d, 'a' 'b' AS e, length('\0') AS f
- name: trimming-only-spaces
  sql: SELECT concat('[', trim(s), ']') AS a, concat('[', rtrim('x\t', s), ']') AS b, concat('[', trim(TRAILING FROM s), ']') AS c FROM VALUES (' \ta '), ('xax\t') AS t(s)
- name: checks-of-text
  query: *shop
  sql: SELECT luhn_check('79927398713') AS a, is_valid_utf8(string(X'C328')) AS b, startswith(name, '') AS c, contains(name, 'E') AS d, chr(customer + 255) AS e, quote(name) AS f, space(2) AS g FROM people
- name: strings-sort-by-bytes
  ordered: true
  sql: SELECT s FROM VALUES ('b'), ('B'), ('é'), ('z'), (''), (NULL), ('10'), ('9'), ('😀'), ('￮') AS t(s) ORDER BY s DESC NULLS FIRST

# Time
- name: calendar-columns
  query: *shop
  sql: SELECT year(ts) AS y, quarter(ts) AS q, weekofyear(ts) AS w, dayofweek(ts) AS d, weekday(ts) AS e, dayofyear(ts) AS n, monthname(ts) AS m, dayname(ts) AS f, extract(YEAROFWEEK FROM ts) AS g FROM orders
- name: month-ends
  query: *shop
  sql: SELECT add_months(ts, 1) AS a, last_day(ts) AS b, ts + INTERVAL 1 MONTH AS c, date(ts) - INTERVAL '1-1' YEAR TO MONTH AS d, next_day(ts, 'thu') AS e FROM orders
- name: ages
  query: *shop
  sql: SELECT floor(months_between(DATE '2024-02-28', born) / 12) AS a, timestampdiff(YEAR, born, TIMESTAMP '2024-02-28 12:00:00') AS b, datediff('2024-02-28', born) AS c, string(DATE '2024-02-28' - born) AS d FROM people
- name: gaps-between-orders
  query: *shop
  sql: SELECT id, ts - lag(ts) OVER (ORDER BY ts) AS gap, bigint(ts) - bigint(lag(ts) OVER (ORDER BY ts)) AS s FROM orders WHERE ts IS NOT NULL
- name: truncations
  query: *shop
  sql: SELECT date_trunc('week', ts) AS a, date_trunc('QUARTER', ts) AS b, trunc(ts, 'MM') AS c, date_trunc('hour', ts) AS d, trunc(ts, 'day') AS e, date_trunc('nonsense', ts) AS f FROM orders
- name: the-night-clocks-go-forward
  query: {config: {spark.sql.session.timeZone: "America/New_York"}}
  sql: SELECT t, string(t + INTERVAL 1 DAY) AS a, string(t + INTERVAL 24 HOURS) AS b, string(timestampadd(HOUR, 24, t)) AS c, unix_timestamp(t) AS d FROM VALUES (TIMESTAMP '2024-03-09 02:30:00'), (TIMESTAMP '2024-03-10 02:30:00') AS v(t)
- name: the-hour-that-comes-twice
  query: {config: {spark.sql.session.timeZone: "Europe/Berlin"}}
  sql: SELECT date_format(timestamp_seconds(s), 'HH:mm XXX z') AS a, bigint(date_trunc('hour', timestamp_seconds(s))) AS b, bigint(date_trunc('day', timestamp_seconds(s))) AS c FROM VALUES (1729989000), (1729992600) AS v(s)
- name: half-hour-zone
  query: {config: {spark.sql.session.timeZone: "Asia/Kolkata"}}
  sql: SELECT string(timestamp_millis(0)) AS a, hour('2024-01-01T00:00:00Z') AS b, to_date(TIMESTAMP '2024-01-01 20:00:00 UTC') AS c, current_timezone() AS d, string(timestamp(DATE '2024-01-01')) AS e
- name: local-times-of-shops
  query: *shop
  sql: SELECT from_utc_timestamp(ts, 'Australia/Lord_Howe') AS a, to_utc_timestamp(ts, 'PST') AS b, convert_timezone('UTC', '+05:45', CAST(ts AS TIMESTAMP_NTZ)) AS c FROM orders
- name: error-unknown-zone
  query: *shop
  sql: SELECT from_utc_timestamp(ts, 'Mars/Olympus') AS x FROM orders
- name: report-formats
  query: *shop
  sql: SELECT date_format(ts, "EEEE, d MMMM ''yy 'at' h:mm a") AS a, date_format(ts, 'yyyy-DDD QQQ G') AS b, date_format(ts, 'kk K SSSSSS') AS c, date_format(ts, 'LLL F') AS d FROM orders
- name: dates-in-many-spellings
  sql: SELECT s, coalesce(try_to_timestamp(s, 'dd/MM/yyyy'), try_to_timestamp(s, 'MMM d, yyyy'), try_to_timestamp(s, 'yyyyMMdd'), try_to_timestamp(s)) AS t FROM VALUES ('29/02/2024'), ('MAR 5, 2024'), ('20240301'), ('2024-3-1 1:2'), ('soon') AS v(s)
- name: optional-parts-of-a-pattern
  sql: SELECT to_timestamp(s, "yyyy-MM-dd['T'HH:mm[:ss][.SSS]][XXX]") AS t FROM VALUES ('2024-03-01'), ('2024-03-01T10:15'), ('2024-03-01T10:15:30.5+02:00') AS v(s)
- name: error-thirtieth-of-february
  sql: SELECT to_date('30/02/2024', 'dd/MM/yyyy') AS d
- name: error-week-based-pattern
  query: *shop
  sql: SELECT date_format(ts, 'YYYY-ww') AS x FROM orders
- name: error-month-thirteen
  query: *shop
  sql: SELECT make_date(2024, id + 10, 1) AS d FROM orders
- name: casts-of-date-strings
  sql: SELECT s, try_cast(s AS DATE) AS d, try_cast(s AS TIMESTAMP) AS t FROM VALUES ('2024'), ('2024-02'), ('2024-02-29 junk'), ('2024-02-29T'), ('24-02-29'), ('2024-02-29 24:00:00'), ('2024-02-29 10:00:00.1234567 Europe/Paris'), ('+12024-01-01') AS v(s)
- name: epochs
  query: *shop
  sql: SELECT timestamp_seconds(-1.5) AS a, unix_millis(TIMESTAMP '1969-12-31 23:59:59.9995') AS b, from_unixtime(-1) AS c, unix_date(born) AS d, date_from_unix_date(customer) AS e, double(timestamp(born)) AS f, timestamp(customer) AS g FROM people
- name: times-from-parts
  sql: SELECT make_timestamp(2024, 2, 29, 23, 59, 60) AS a, make_timestamp(2024, 7, 1, 12, 0, 1.25, 'CET') AS b, try_make_timestamp(2023, 2, 29, 0, 0, 0) AS c, make_timestamp_ntz(2024, 3, 10, 2, 30, 0) AS d
- name: interval-arithmetic
  query: *shop
  sql: SELECT INTERVAL 90 MINUTES * qty AS a, INTERVAL 1 YEAR / id AS b, -INTERVAL '1 02:03:04.5' DAY TO SECOND AS c, extract(HOUR FROM INTERVAL 50 HOURS) AS d FROM orders
- name: intervals-as-text-and-numbers
  sql: SELECT string(INTERVAL 36 HOURS) AS a, string(INTERVAL -14 MONTHS) AS b, CAST(INTERVAL '1:30' MINUTE TO SECOND AS INT) AS c, string(CAST('1 2' AS INTERVAL DAY TO HOUR)) AS d, string(CAST(90 AS INTERVAL MINUTE)) AS e, string(make_interval(1, 2, 1, 1, 0, 0, 1.5)) AS f
- name: average-wait
  query: *shop
  sql: SELECT avg(ts - TIMESTAMP '2024-01-01 00:00:00') AS a, sum(make_ym_interval(0, id)) AS b, max(ts) - min(ts) AS c FROM orders
- name: error-months-and-days-in-one-literal
  sql: SELECT INTERVAL 1 MONTH 2 DAYS AS x
- name: date-spine
  query: *shop
  sql: SELECT d, count(id) AS n FROM (SELECT explode(sequence(DATE '2023-12-01', DATE '2024-04-01', INTERVAL 1 MONTH)) AS d) LEFT JOIN orders ON trunc(ts, 'month') = d GROUP BY d
- name: dates-against-strings
  query: *shop
  sql: SELECT id FROM orders WHERE ts BETWEEN '2024-02-01' AND '2024-02-29' OR date(ts) = '2023-12-31' OR ts >= DATE '2024-03-10'
- name: batch-windows-with-an-offset
  query: *shop
  sql: SELECT window.start AS s, window.end AS e, count(*) AS n FROM orders GROUP BY window(ts, '4 weeks', '2 weeks', '4 days')
- name: batch-sessions
  query: *shop
  sql: SELECT session_window, collect_list(id)[0] IS NOT NULL AS any, count(*) AS n FROM orders GROUP BY session_window(ts, '15 days')
- name: before-the-calendar-changed
  sql: SELECT string(date_add(DATE '1582-10-04', 1)) AS a, dayofweek(DATE '0001-01-01') AS b, date_format(DATE '0099-05-05', 'y/yy/yyyy') AS c, string(DATE '0001-01-01' - 1) AS d
- name: parts-by-name
  query: *shop
  sql: SELECT date_part('SECONDS', TIMESTAMP '2024-03-01 10:00:07.25') AS a, extract(DOW_ISO FROM born) AS b, datepart('mon', born) AS c, date_diff(WEEK, born, DATE '2001-01-01') AS d, dateadd(QUARTER, 1, born) AS e FROM people

# Arrays, maps, structs, JSON and VARIANT
- name: tags-counted
  query: *shop
  sql: SELECT tag, count(*) AS n FROM orders LATERAL VIEW OUTER explode(tags) t AS tag GROUP BY tag
- name: tags-with-places
  query: *shop
  sql: SELECT id, posexplode_outer(tags) AS (place, tag) FROM orders
- name: tag-sets
  query: *shop
  sql: SELECT array_union(tags, array('new', NULL)) AS a, array_except(tags, array(NULL)) AS b, array_intersect(tags, array('gift', 'sale')) AS c, arrays_overlap(tags, array('x')) AS d, array_contains(tags, 'x') AS e FROM orders
- name: tags-edited
  query: *shop
  sql: SELECT array_append(tags, item) AS a, array_prepend(tags, 'x') AS b, array_remove(tags, 'new') AS c, array_compact(tags) AS d, array_insert(tags, -4, 'y') AS e, size(tags) AS f FROM orders
- name: error-first-tag-of-none
  query: *shop
  sql: SELECT tags[0] AS x FROM orders
- name: error-element-zero
  query: *shop
  sql: SELECT try_element_at(tags, 0) AS x FROM orders
- name: safe-elements
  query: *shop
  sql: SELECT get(tags, 1) AS a, try_element_at(tags, -1) AS b, slice(tags, -1, 5) AS c, array_join(tags, '+', '?') AS d, array_max(tags) AS e FROM orders
- name: folds
  query: *shop
  sql: SELECT aggregate(sequence(1, id), 0L, (a, x) -> a + x * x) AS a, reduce(tags, '', (a, x) -> a || nvl(x, '_'), a -> length(a)) AS b, forall(tags, x -> length(x) > 3) AS c FROM orders
- name: error-fold-that-changes-type
  sql: SELECT aggregate(array(1.5D), 0, (a, x) -> a + x) AS x
- name: sorted-by-a-comparator
  sql: SELECT array_sort(array('ccc', 'a', 'bb', 'b'), (l, r) -> length(r) - length(l)) AS a, sort_array(array(2, NULL, 1), false) AS b, array_sort(array(struct(2, 'a'), struct(1, 'b'), NULL)) AS c
- name: lambdas-inside-lambdas
  query: *shop
  sql: SELECT flatten(transform(sequence(1, 2), (i, n) -> filter(transform(tags, t -> t || i || n || id), t -> t LIKE '%t%'))) AS x FROM orders
- name: zips
  query: *shop
  sql: SELECT arrays_zip(tags, array(id)) AS a, zip_with(tags, array(1, 2, 3), (t, n) -> concat(t, n)) AS b FROM orders
- name: history-in-order
  query: *shop
  sql: SELECT customer, transform(array_sort(collect_list(struct(ts, item))), s -> s.item) AS items FROM orders GROUP BY customer
- name: maps-from-groups
  query: *shop
  sql: SELECT customer, map_from_entries(sort_array(collect_list(struct(item, qty)))) AS m FROM orders WHERE item IS NOT NULL GROUP BY customer
- name: maps-reshaped
  query: *shop
  sql: SELECT transform_keys(m, (k, v) -> upper(k)) AS a, map_filter(m, (k, v) -> v > 1) AS b, map_zip_with(m, map('b', 5, 'c', 6), (k, x, y) -> nvl(x, 0) + nvl(y, 0)) AS c, m['z'] AS d, map_contains_key(m, 'a') AS e, map_entries(m) AS f FROM (SELECT map('a', id, 'b', qty) AS m FROM orders)
- name: error-null-map-key
  query: *shop
  sql: SELECT map(item, id) AS m FROM orders
- name: error-maps-compared
  sql: SELECT map(1, 2) = map(1, 2) AS x
- name: last-key-wins
  query: {config: {spark.sql.mapKeyDedupPolicy: "LAST_WIN"}}
  sql: SELECT map_concat(map('a', 1, 'b', 2), map('a', 3)) AS a, map_from_arrays(array(1, 1), array('x', 'y')) AS b
- name: structs-compared
  query: *shop
  sql: SELECT id, (item, qty) = ('pen', 1) AS a, (customer, id) > (20, 3) AS b, (item, qty) IN (('book', 2), ('lamp', 1)) AS c FROM orders
- name: nested-values-as-text
  query: *shop
  sql: SELECT string(struct(id, tags, map('p', price), ts)) AS s FROM orders
- name: nested-casts
  query: *shop
  sql: |
    SELECT CAST(struct(id, array(price)) AS STRUCT<a: STRING, b: ARRAY<INT>>) AS a, try_cast(array('1', 'x') AS ARRAY<INT>) AS b, CAST(map(id, qty) AS MAP<STRING, DOUBLE>) AS c FROM orders
- name: fields-through-arrays
  sql: SELECT a.p.q AS x, a[1].p AS y, inline(a) FROM (SELECT array(named_struct('p', named_struct('q', 1), 'r', 'u'), named_struct('p', NULL, 'r', 'v')) AS a)
- name: stacked
  query: *shop
  sql: SELECT id, stack(2, 'qty', qty, 'customer') AS (k, v) FROM orders
- name: two-generators
  query: *shop
  sql: SELECT id, explode(tags) AS t, explode(array(1, 2)) AS n FROM orders
- name: rows-as-json
  query: *shop
  sql: SELECT to_json(struct(*)) AS a, to_json(named_struct('i', item, 'd', date(ts)), map('ignoreNullFields', 'false', 'dateFormat', 'd.M.yy')) AS b FROM orders
- name: json-with-wrong-types
  sql: |
    SELECT from_json(j, 'a INT, b ARRAY<STRING>, c STRUCT<d: DOUBLE>') AS x FROM VALUES ('{"a":"1","b":[1,{"k":2},null],"c":{"d":"NaN"}}'), ('{"a":1.5,"c":{}}'), ('[]'), (''), ('{"a":1'), ('null') AS t(j)
- name: json-as-a-map
  sql: SELECT explode(from_json('{"a":{"x":1},"b":[1, 2],"c":null,"d":1.50}', 'MAP<STRING, STRING>'))
- name: error-strict-json
  sql: SELECT from_json('{"a":"x"}', 'a INT', map('mode', 'FAILFAST')) AS x
- name: json-paths
  sql: SELECT get_json_object(j, '$.a[*].b') AS a, get_json_object(j, '$.a[1]') AS b, get_json_object(j, "$['x y']") AS c, get_json_object(j, '$.n') AS d, get_json_object(j, 'a') AS e, json_object_keys(j) AS f, json_array_length(get_json_object(j, '$.a')) AS g FROM VALUES ('{"a":[{"b":1},{"b":"t"},{}],"x y":1e2,"n":null}') AS t(j)
- name: json-tuples
  sql: SELECT t.* FROM VALUES ('{"a":1,"b":{"c":[true]}}'), ('oops') AS v(j) LATERAL VIEW json_tuple(j, 'a', 'b', 'z') t AS a, b, z
- name: inferred-json-schemas
  sql: SELECT schema_of_json('{"b":[1,2.5],"a":{"x":null},"c":[],"big":12345678901234567890}') AS a, from_json('{"n":3}', schema_of_json('{"n":1}')) AS b, schema_of_csv('1,x,2024-01-01,1.5') AS c
- name: csv-in-a-column
  sql: SELECT from_csv(s, 'a INT, b STRING, c DATE', map('sep', ';')) AS a FROM VALUES ('1;"x;y";2024-01-01'), ('x;;'), ('1'), ('1;a;2024-01-01;extra') AS t(s)
- name: rows-as-csv
  query: *shop
  sql: SELECT to_csv(struct(name, country, born, score, 'a,"b"' AS q, '' AS e)) AS x FROM people
- name: variant-paths
  sql: SELECT v:user.name::string AS a, v:items[1].n::int AS b, try_variant_get(v, '$.user', 'int') AS c, is_variant_null(v:gone) AS d, schema_of_variant(v) AS e, to_json(v:items) AS f FROM (SELECT parse_json('{"user":{"name":"Cy"},"items":[{"n":1},{"n":2.50}],"gone":null}') AS v)
- name: variant-exploded
  sql: SELECT pos, key, string(value) AS v FROM variant_explode(parse_json('{"b":[1],"a":"x"}'))
- name: variant-to-a-struct
  sql: |
    SELECT CAST(try_parse_json(j) AS STRUCT<a: INT, b: ARRAY<STRING>>) AS x FROM VALUES ('{"a":"7","b":[1,true]}'), ('{'), ('{}') AS t(j)
- name: error-grouping-by-a-variant
  query: *shop
  sql: SELECT parse_json('1') AS v, count(*) FROM orders GROUP BY 1

# Aggregates and windows
- name: summary-of-prices
  query: *shop
  sql: SELECT count(price), count(DISTINCT price), sum(DISTINCT price), min(item), median(price), stddev(price), var_pop(qty), count_if(qty > 1), bool_or(qty > 5) FROM orders
- name: summary-of-nothing
  query: *shop
  sql: SELECT count(*) AS a, sum(qty) AS b, collect_list(item) AS c, max_by(item, qty) AS d, percentile(qty, 0.5) AS e, bool_and(true) AS f, approx_count_distinct(id) AS g, array_agg(id) AS h FROM orders WHERE id < 0
- name: spread-of-one-row
  query: *shop
  sql: SELECT id, stddev_samp(qty) AS a, var_pop(qty) AS b, skewness(qty) AS c, covar_samp(qty, id) AS d, regr_slope(qty, id) AS e FROM orders GROUP BY id
- name: percentiles
  query: *shop
  sql: SELECT percentile(price, array(0, 0.25, 1)) AS a, percentile_approx(qty, 0.5) AS b, percentile_cont(0.3) WITHIN GROUP (ORDER BY qty DESC) AS c, percentile_disc(0.5) WITHIN GROUP (ORDER BY price) AS d, percentile(id, 0.5, nvl(qty, 0)) AS e FROM orders
- name: error-percentile-above-one
  query: *shop
  sql: SELECT percentile(qty, 50) AS x FROM orders
- name: line-of-best-fit
  query: *shop
  sql: SELECT corr(qty, price) AS a, regr_intercept(price, qty) AS b, regr_r2(price, qty) AS c, regr_count(price, qty) AS d, regr_avgx(price, qty) AS e, kurtosis(price) AS f FROM orders
- name: lists-as-text
  query: *shop
  sql: SELECT customer, listagg(item, ', ') WITHIN GROUP (ORDER BY id DESC) AS a, string_agg(DISTINCT item) WITHIN GROUP (ORDER BY item) AS b FROM orders GROUP BY customer
- name: filtered-aggregates
  query: *shop
  sql: SELECT item, sum(qty) FILTER (WHERE price < 20) AS a, count(DISTINCT customer) FILTER (WHERE id > 1) AS b, count(DISTINCT customer, qty) AS c, min_by(id, ts) AS d FROM orders GROUP BY item
- name: subtotals
  ordered: true
  query: *shop
  sql: SELECT if(grouping(customer) = 1, 'all', string(customer)) AS c, item, sum(qty) AS n, grouping_id() AS g FROM orders GROUP BY ROLLUP (customer, item) ORDER BY g, c, item
- name: cube-with-having
  query: *shop
  sql: SELECT country, score > 0 AS good, count(*) AS n FROM people GROUP BY country, score > 0 WITH CUBE HAVING grouping(country) = 0 OR n > 1
- name: sets-beside-a-plain-key
  query: *shop
  sql: SELECT customer, item, year(ts) AS y, count(*) AS n FROM orders GROUP BY customer, GROUPING SETS ((item), (year(ts)), ())
- name: having-on-what-is-not-selected
  query: *shop
  sql: SELECT item FROM orders GROUP BY item HAVING max(price) > 10 AND count(qty) > 0
- name: having-without-groups
  query: *shop
  sql: SELECT count(*) AS n FROM orders HAVING min(id) > 1
- name: group-by-all-with-a-constant
  query: *shop
  sql: SELECT 'x' AS c, upper(item) AS i, sum(qty) + 1 AS n FROM orders GROUP BY ALL
- name: grouped-by-arrays-and-structs
  query: *shop
  sql: SELECT slice(tags, 1, 1) AS t, struct(customer > 10 AS late) AS s, count(*) AS n FROM orders GROUP BY t, s
- name: error-column-outside-the-groups
  query: *shop
  sql: SELECT item, price FROM orders GROUP BY item
- name: error-aggregate-of-an-aggregate
  query: *shop
  sql: SELECT max(count(*)) FROM orders GROUP BY item
- name: error-aggregate-in-where
  query: *shop
  sql: SELECT item FROM orders WHERE sum(qty) > 1 GROUP BY item
- name: error-position-past-the-list
  query: *shop
  sql: SELECT item, count(*) FROM orders GROUP BY 3
- name: pivot-of-two-measures
  query: *shop
  sql: SELECT * FROM (SELECT customer, item, qty, price FROM orders) PIVOT (sum(qty) AS q, max(price) AS p FOR item IN ('book', 'pen' AS pens, NULL))
- name: pivot-by-two-columns
  query: *shop
  sql: SELECT * FROM (SELECT item, customer, year(ts) AS y FROM orders) PIVOT (count(1) FOR (customer, y) IN ((10, 2024) AS a, (20, 2024)))
- name: unpivot-with-nulls
  query: *shop
  sql: SELECT id, what, n FROM orders UNPIVOT INCLUDE NULLS (n FOR what IN (qty AS `how many`, price))
- name: forward-fill
  query: *shop
  sql: SELECT id, last(qty, true) OVER (ORDER BY id) AS a, first_value(item) IGNORE NULLS OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS b, lead(price, 1, 0) IGNORE NULLS OVER (ORDER BY id) AS c FROM orders
- name: thirty-day-totals
  query: *shop
  sql: SELECT id, sum(price) OVER (ORDER BY ts RANGE BETWEEN INTERVAL 30 DAYS PRECEDING AND CURRENT ROW) AS a, count(*) OVER (ORDER BY price DESC RANGE BETWEEN 1 FOLLOWING AND 20 FOLLOWING) AS b FROM orders
- name: islands
  sql: SELECT min(n) AS lo, max(n) AS hi FROM (SELECT n, n - row_number() OVER (ORDER BY n) AS g FROM VALUES (1), (2), (4), (7), (8), (9) AS t(n)) GROUP BY g
- name: named-window-for-many
  query: *shop
  sql: SELECT id, ntile(4) OVER w AS a, percent_rank() OVER w AS b, cume_dist() OVER w AS c, nth_value(item, 2) OVER w AS d, collect_list(id) OVER w AS e FROM orders WINDOW w AS (ORDER BY id DESC)
- name: ranks-of-totals
  ordered: true
  query: *shop
  sql: SELECT item, sum(qty) AS n, rank() OVER (ORDER BY sum(qty) DESC NULLS LAST) AS r, sum(sum(qty)) OVER () AS total FROM orders GROUP BY item ORDER BY r, item
- name: error-rank-without-order
  query: *shop
  sql: SELECT rank() OVER (PARTITION BY item) FROM orders
- name: error-distinct-over-a-window
  query: *shop
  sql: SELECT count(DISTINCT item) OVER () FROM orders
- name: error-frame-backwards
  query: *shop
  sql: SELECT sum(id) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 1 PRECEDING) FROM orders

# Relations
- name: full-join-using
  query: *shop
  sql: SELECT * FROM people FULL JOIN (SELECT customer, count(*) AS n FROM orders GROUP BY 1) USING (customer)
- name: both-sides-of-using
  query: *shop
  sql: SELECT customer, p.customer AS a, o.customer AS b FROM people p RIGHT JOIN orders o USING (customer)
- name: null-safe-join
  query: *shop
  sql: SELECT a.id, b.id AS other FROM orders a JOIN orders b ON a.item <=> b.item AND a.id <= b.id
- name: filter-in-on-or-in-where
  query: *shop
  sql: SELECT name, id FROM people p LEFT JOIN orders o ON p.customer = o.customer AND o.qty > 1 AND p.country = 'no' WHERE id IS NULL OR id < 2
- name: price-bands
  query: *shop
  sql: SELECT id, band FROM orders LEFT JOIN VALUES ('low', 0, 10), ('mid', 10, 40) AS b(band, lo, hi) ON price >= lo AND price < hi
- name: join-on-either
  query: *shop
  sql: SELECT name, id FROM people p FULL JOIN orders o ON p.customer = o.customer OR o.id * 10 = p.customer
- name: join-of-text-to-numbers
  query: *shop
  sql: SELECT id, k FROM orders JOIN VALUES ('01'), ('2'), (' 3') AS t(k) ON id = k
- name: people-without-orders
  query: *shop
  sql: SELECT name FROM people ANTI JOIN orders ON people.customer = orders.customer AND qty > 1
- name: error-ambiguous-key
  query: *shop
  sql: SELECT customer FROM people p JOIN orders o ON p.customer = o.customer
- name: error-right-side-of-a-semi-join
  query: *shop
  sql: SELECT id FROM people p LEFT SEMI JOIN orders o ON p.customer = o.customer
- name: dearest-order-of-each
  query: *shop
  sql: SELECT name, id FROM people p LEFT JOIN LATERAL (SELECT id FROM orders o WHERE o.customer = p.customer ORDER BY price DESC LIMIT 1)
- name: counts-by-subquery
  query: *shop
  sql: SELECT name, (SELECT count(*) FROM orders o WHERE o.customer = p.customer) AS n, (SELECT max(price) + 1 FROM orders o WHERE o.customer < p.customer) AS m FROM people p
- name: above-the-average-of-its-kind
  query: *shop
  sql: SELECT id FROM orders a WHERE price >= (SELECT avg(price) FROM orders b WHERE b.item = a.item)
- name: not-in-with-a-null
  query: *shop
  sql: SELECT name, customer NOT IN (SELECT customer FROM orders WHERE id < 6) AS a FROM people WHERE customer NOT IN (SELECT customer FROM orders) OR score > 0
- name: exists-under-or
  query: *shop
  sql: SELECT name FROM people p WHERE country IS NULL OR NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer = p.customer AND EXISTS (SELECT 1 FROM people q WHERE q.customer = o.id * 10))
- name: pairs-in-a-subquery
  query: *shop
  sql: SELECT id FROM orders WHERE (item, price) IN (SELECT item, max(price) FROM orders GROUP BY item)
- name: subquery-in-having-and-order
  ordered: true
  query: *shop
  sql: SELECT item, count(*) AS n FROM orders GROUP BY item HAVING count(*) >= (SELECT count(*) / 4 FROM people) ORDER BY (SELECT max(id) FROM orders) - n, item
- name: error-subquery-of-many-rows
  query: *shop
  sql: SELECT (SELECT id FROM orders o WHERE o.customer = p.customer) AS x FROM people p
- name: error-subquery-of-two-columns
  sql: SELECT (SELECT 1, 2) AS x
- name: unions-widen
  query: *shop
  sql: SELECT id AS x, ts AS t FROM orders UNION SELECT score, born FROM people UNION ALL SELECT NULL, NULL
- name: intersect-binds-first
  query: *shop
  sql: SELECT customer FROM people EXCEPT ALL SELECT customer FROM orders INTERSECT ALL SELECT 10 UNION ALL SELECT 10
- name: error-union-of-other-widths
  query: *shop
  sql: SELECT id, item FROM orders UNION SELECT customer FROM people
- name: error-union-of-other-kinds
  query: *shop
  sql: SELECT tags FROM orders UNION ALL SELECT born FROM people
- name: limits-inside-a-union
  query: *shop
  sql: (SELECT id FROM orders ORDER BY price DESC LIMIT 2) UNION ALL (SELECT id FROM orders ORDER BY id LIMIT 1 OFFSET 4)
- name: with-shadows-a-table
  query: *shop
  sql: WITH orders AS (SELECT id + 1 AS id FROM orders), b(n) AS (WITH c AS (SELECT max(id) FROM orders) SELECT * FROM c) SELECT * FROM b
- name: chain-of-managers
  sql: WITH RECURSIVE e(id, boss) AS (VALUES (1, NULL), (2, 1), (3, 2), (4, 2)), up(id, path) AS (SELECT id, array(id) FROM e WHERE boss IS NULL UNION ALL SELECT e.id, path || array(e.id) FROM e JOIN up ON e.boss = up.id) SELECT * FROM up
- name: order-by-what-is-not-selected
  ordered: true
  query: *shop
  sql: SELECT upper(item) AS item FROM orders ORDER BY orders.price DESC, id LIMIT 2 + 2
- name: error-distinct-ordered-by-another
  query: *shop
  sql: SELECT DISTINCT item FROM orders ORDER BY price
- name: error-negative-limit
  query: *shop
  sql: SELECT id FROM orders LIMIT -1
- name: aliases-build-on-aliases
  query: *shop
  sql: SELECT price * qty AS net, net * 0.25 AS vat, net + vat AS gross FROM orders
- name: error-alias-in-where
  query: *shop
  sql: SELECT qty * 2 AS twice FROM orders WHERE twice > 2
- name: piped-report
  ordered: true
  query: *shop
  sql: FROM orders |> WHERE qty IS NOT NULL |> EXTEND qty * price AS net |> SET item = upper(item) |> AGGREGATE sum(net) AS total GROUP BY item |> ORDER BY total DESC, item |> LIMIT 2
- name: unnamed-columns
  query: *shop
  sql: SELECT -qty, qty + 1.0, NOT qty > 1, item IS NULL, CAST(id AS STRING), id IN (1, 2), tags[id - id + 0] IS NULL OR true, CASE id WHEN 1 THEN 'a' END, 'text', DATE '2024-01-01' FROM orders WHERE id = 1
- name: types-by-name
  query: *shop
  sql: SELECT typeof(1 / 2) AS a, typeof(price * price) AS b, typeof(NULL) AS c, typeof(array()) AS d, typeof(ts - ts) AS e, typeof(1e0) AS f, typeof(3000000000) AS g, typeof(map()) AS h FROM orders WHERE id = 1
- name: error-raised-by-a-check
  query: *shop
  sql: SELECT CASE WHEN qty > 5 THEN raise_error('too many in ' || id) ELSE qty END AS q FROM orders
- name: error-unknown-function
  query: *shop
  sql: SELECT to_upper(item) FROM orders
- name: error-too-many-arguments
  query: *shop
  sql: SELECT upper(item, 1) FROM orders
- name: error-unknown-field
  query: *shop
  sql: SELECT struct(id).idd FROM orders
- name: error-trailing-comma
  query: *shop
  sql: SELECT id, FROM orders WHERE

# Paths that only many rows take
- name: distinct-values-that-share-their-low-bytes
  sql: |
    SELECT count(DISTINCT id % 50 + shiftleft(id % 3, 32)) AS a, count(DISTINCT int(id % 70) - 9) AS b,
           count(DISTINCT id % 40 = 0, smallint(id % 40)) AS c, size(collect_set(lpad(id % 90, int(4 + id % 2 * 4), '0'))) AS d,
           min_by(id, double(id % 1000 - 500) * (id % 7 - 3) + id / 1e6) AS e, sum(CASE WHEN id < 4000 THEN 1 ELSE 2.5 END) AS f
    FROM range(5000)
