# Everyday queries over all of SELECT and its functions. Cases named error-* must fail.

# Default names
- name: names-of-array-functions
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
  sql: SELECT array_sort(tags), sort_array(tags), array_join(tags, ','), array_distinct(tags), slice(tags, 1, 1), array_contains(tags, 'new') FROM orders
- name: names-of-lambdas
  query: *shop
  sql: SELECT transform(tags, x -> upper(x)), filter(tags, x -> x <> 'new'), exists(tags, x -> x = 'gift') FROM orders
- name: names-of-interval-makers
  query: *shop
  sql: SELECT ts + make_interval(0, 1), make_dt_interval(id), make_ym_interval(id), make_dt_interval(1, 2, 3, 4.5) FROM orders
- name: names-of-like-forms
  query: *shop
  sql: SELECT item LIKE ANY ('b%', 'p%'), item NOT LIKE ALL ('b%', 'p%'), item ILIKE 'B%', item NOT LIKE 'b%', item RLIKE 'o+', item LIKE 'b!%' ESCAPE '!' FROM orders
- name: names-of-trims-and-pads
  query: *shop
  sql: SELECT trim(name), ltrim(name), trim(BOTH 'C' FROM name), trim(LEADING 'C' FROM name), btrim(name, 'y'), lpad(name, 3), rpad(name, 3, '.') FROM people
- name: names-of-searches
  query: *shop
  sql: SELECT locate('e', name), position('e' IN name), instr(name, 'e'), substring(name, 2), substr(name, 2, 1), substring_index(name, ' ', 1), overlay(name PLACING 'x' FROM 2) FROM people
- name: names-of-regex-functions
  query: *shop
  sql: SELECT regexp_extract(name, '(e)'), regexp_replace(name, 'e', ''), regexp_extract_all(name, '(e)'), regexp_count(name, 'e'), regexp_instr(name, 'e'), regexp_substr(name, 'e'), split(name, ' ') FROM people
- name: names-of-time-parsers
  query: *shop
  sql: SELECT to_date(ts), to_timestamp(ts), unix_timestamp(ts), from_unixtime(id), date_format(ts, 'y'), to_unix_timestamp(ts), try_to_timestamp('x'), to_date('2024', 'yyyy') FROM orders
- name: names-of-time-arithmetic
  query: *shop
  sql: SELECT ts + INTERVAL 1 DAY, ts - INTERVAL 2 HOURS, date(ts) + 1, date(ts) - 1, ts + INTERVAL 1 MONTH, ts - ts, date_add(ts, 1), datediff(ts, ts), months_between(ts, ts) FROM orders
- name: names-of-time-units
  query: *shop
  sql: SELECT timestampadd(DAY, 1, ts), timestampdiff(HOUR, ts, ts), extract(YEAR FROM ts), date_part('year', ts), date_trunc('day', ts), trunc(ts, 'MM'), year(ts), day(ts) FROM orders
- name: names-of-statistics
  query: *shop
  sql: SELECT stddev(qty), variance(qty), mean(qty), median(qty), percentile(qty, 0.5), percentile_approx(qty, 0.5), approx_count_distinct(qty), corr(qty, id), count_if(qty > 1) FROM orders
- name: names-of-picking-aggregates
  query: *shop
  sql: SELECT first(id), last(id), any_value(id), first(id, true), first_value(id), max_by(item, id), bool_or(id > 1), mode(customer = 10), size(collect_set(id)), size(array_agg(id)) FROM orders WHERE id = 1
- name: names-of-ordered-aggregates
  query: *shop
  sql: SELECT listagg(item, ',') WITHIN GROUP (ORDER BY item), percentile_cont(0.5) WITHIN GROUP (ORDER BY id), percentile_disc(0.5) WITHIN GROUP (ORDER BY id DESC), sum(id) FILTER (WHERE id > 1) FROM orders
- name: names-of-rounding
  query: *shop
  sql: SELECT round(price), bround(price), ceil(price), floor(price, 1), log(price), ln(price), log(2, price), pow(id, 2), mod(id, 2), id DIV 2, positive(id), negative(id), sign(id) FROM orders
- name: names-of-null-functions
  query: *shop
  sql: SELECT nvl(qty, 0), ifnull(qty, 0), nullif(qty, 1), nvl2(qty, 1, 0), if(qty > 1, 1, 0), isnull(qty), qty IS DISTINCT FROM 1, qty BETWEEN 1 AND 2, qty NOT IN (1, 2), qty <> 1, qty != 2 FROM orders
- name: names-of-constructors
  query: *shop
  sql: SELECT array(id), map(id, item), struct(id, item), named_struct('a', id), (id, item), str_to_map(item), sequence(1, id), element_at(array(id), 1), array(id)[0], map('k', id)['k'] FROM orders
- name: names-of-encoders
  query: *shop
  sql: SELECT sha2(item, 256), sha1(item), hex(id), base64(item), encode(item, 'utf-8'), to_binary(item, 'utf-8'), hash(id), xxhash64(id), mask(item), levenshtein(item, 'a'), replace(item, 'o') FROM orders
- name: names-of-literals
  sql: SELECT 1, 1.50, 'a', NULL, true, 1L, 1D, DATE '2024-01-02', TIMESTAMP '2024-01-02 03:04:05', X'AB', INTERVAL '1-2' YEAR TO MONTH, -1, 1e3, 1 + 1
- name: names-of-variant-functions
  sql: |
    SELECT variant_get(parse_json(j), '$.a', 'int'), try_variant_get(parse_json(j), '$.a'), is_variant_null(parse_json(j)), parse_json(j):a::int, schema_of_variant(parse_json(j)) FROM VALUES ('{"a": 1}') AS t(j)
- name: names-of-more-array-functions
  query: *shop
  sql: SELECT array_append(tags, 'x'), array_prepend(tags, 'x'), array_compact(tags), array_insert(tags, 1, 'x'), array_size(tags), get(tags, 0), try_element_at(tags, 1), arrays_zip(tags, tags), array_repeat(id, 1) FROM orders
- name: names-of-try-functions
  query: *shop
  sql: SELECT try_add(id, 1), try_divide(id, 2), try_cast(item AS INT), try_to_number('1', '9'), try_to_binary(item), try_make_timestamp(2024, 1, 1, 0, 0, 0), make_timestamp(2024, 1, 1, 0, 0, 0), try_url_decode(item) FROM orders
- name: names-of-frames
  query: *shop
  sql: SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW), lag(id) OVER (ORDER BY id), ntile(2) OVER (ORDER BY id), nth_value(id, 2) OVER (ORDER BY id), count(*) OVER (PARTITION BY item) FROM orders
- name: names-of-folds
  query: *shop
  sql: SELECT aggregate(array(id), 0, (a, x) -> a + x), zip_with(tags, tags, (a, b) -> a), map_filter(map(1, id), (k, v) -> v > 1), forall(tags, x -> x IS NULL) FROM orders
- name: names-of-concatenation
  query: *shop
  sql: SELECT item || '-' || id, concat_ws('-', item, id), left(item, 1), right(item, 1), split_part(item, 'o', 1), contains(item, 'o'), startswith(item, 'b'), format_string('%d', id), sentences(item) FROM orders

# Subqueries
- name: in-subquery-compared-with-false
  query: *shop
  sql: SELECT id FROM orders WHERE (customer IN (SELECT customer FROM people WHERE country = 'no')) = false
- name: in-subquery-with-nulls-compared-with-false
  query: *shop
  sql: SELECT customer FROM people WHERE (customer IN (SELECT customer FROM orders)) = false
- name: in-subquery-compared-in-other-ways
  query: *shop
  sql: SELECT customer, (customer IN (SELECT customer FROM orders)) = false AS a, (customer IN (SELECT customer FROM orders)) <> true AS b, (customer IN (SELECT customer FROM orders)) <=> false AS c, (customer IN (SELECT customer FROM orders)) IS NULL AS d, (customer IN (SELECT customer FROM orders)) = true AS e FROM people
- name: in-subquery-is-false
  query: *shop
  sql: SELECT customer FROM people WHERE (customer IN (SELECT customer FROM orders)) IS FALSE
- name: in-subquery-is-not-true
  query: *shop
  sql: SELECT customer FROM people WHERE (customer IN (SELECT customer FROM orders)) IS NOT TRUE
- name: not-in-subquery-compared-with-false
  query: *shop
  sql: SELECT customer FROM people WHERE (customer NOT IN (SELECT customer FROM orders)) = false
- name: negated-conjunction-with-in-subquery
  query: *shop
  sql: SELECT customer FROM people WHERE NOT (customer IN (SELECT customer FROM orders) OR country = 'cn')
- name: in-subquery-in-the-select-list
  query: *shop
  sql: SELECT id, customer IN (SELECT customer FROM people WHERE score > 0) AS good, customer NOT IN (SELECT customer FROM people WHERE score > 0) AS other FROM orders
- name: above-the-customers-average
  query: *shop
  sql: SELECT id FROM orders o WHERE price > (SELECT avg(price) FROM orders i WHERE i.customer = o.customer)
- name: latest-order-by-not-exists
  query: *shop
  sql: SELECT id FROM orders o WHERE NOT EXISTS (SELECT 1 FROM orders n WHERE n.customer = o.customer AND n.ts > o.ts)
- name: correlated-collect
  query: *shop
  sql: SELECT name, (SELECT sort_array(collect_list(item)) FROM orders o WHERE o.customer = p.customer) AS items FROM people p
- name: correlated-coalesced-sum
  query: *shop
  sql: SELECT name, (SELECT coalesce(sum(qty), 0) + 1 FROM orders o WHERE o.customer = p.customer) AS n FROM people p
- name: correlated-rank-by-count
  query: *shop
  sql: SELECT id, (SELECT count(*) FROM orders b WHERE b.price > a.price) + 1 AS place FROM orders a
- name: correlated-in-with-distinct
  query: *shop
  sql: SELECT name FROM people p WHERE 'book' IN (SELECT DISTINCT item FROM orders o WHERE o.customer = p.customer)
- name: exists-with-having
  query: *shop
  sql: SELECT name FROM people p WHERE EXISTS (SELECT customer FROM orders o WHERE o.customer = p.customer GROUP BY customer HAVING count(*) > 1)
- name: uncorrelated-exists
  query: *shop
  sql: SELECT name, EXISTS (SELECT 1 FROM orders WHERE qty > 99) AS a, NOT EXISTS (SELECT 1 FROM orders WHERE qty > 9) AS b FROM people
- name: subquery-in-between
  query: *shop
  sql: SELECT id FROM orders WHERE id BETWEEN (SELECT min(qty) FROM orders) + 1 AND (SELECT count(*) FROM people)
- name: subquery-giving-an-array
  query: *shop
  sql: SELECT name, array_contains((SELECT collect_set(customer) FROM orders), customer) AS bought FROM people
- name: subquery-giving-a-struct
  query: *shop
  sql: SELECT name, (SELECT max(struct(ts, item)) FROM orders o WHERE o.customer = p.customer).item AS latest FROM people p
- name: subquery-in-order-by
  ordered: true
  query: *shop
  sql: SELECT id FROM orders ORDER BY abs(id - (SELECT max(qty) / 3 FROM orders)), id
- name: subquery-with-its-own-cte
  query: *shop
  sql: SELECT name, (WITH mine AS (SELECT * FROM orders) SELECT count(*) FROM mine WHERE mine.customer = p.customer) AS n FROM people p
- name: in-subquery-with-limit
  query: *shop
  sql: SELECT name FROM people WHERE customer IN (SELECT customer FROM orders ORDER BY price DESC LIMIT 2)
- name: lateral-with-explode-and-filter
  query: *shop
  sql: SELECT id, t.tag FROM orders, LATERAL (SELECT tag FROM explode(tags) AS e(tag) WHERE tag <> 'new') t
- name: lateral-computed-columns
  query: *shop
  sql: SELECT id, gross, net FROM orders, LATERAL (SELECT qty * price AS gross), LATERAL (SELECT gross * 0.8 AS net)
- name: left-lateral-explode
  query: *shop
  sql: SELECT id, tag FROM orders LEFT JOIN LATERAL explode(tags) AS e(tag) ON true
- name: error-outer-column-in-an-aggregate
  query: *shop
  sql: SELECT (SELECT sum(o.qty + p.score) FROM orders o) AS x FROM people p
- name: error-correlated-subquery-in-order-by
  query: *shop
  sql: SELECT name FROM people p ORDER BY (SELECT count(*) FROM orders o WHERE o.customer = p.customer)
- name: error-subquery-in-a-lambda
  query: *shop
  sql: SELECT transform(tags, x -> (SELECT max(name) FROM people)) AS x FROM orders
- name: error-any-subquery
  query: *shop
  sql: SELECT id FROM orders WHERE customer = ANY (SELECT customer FROM people)
- name: error-outer-column-without-lateral
  query: *shop
  sql: SELECT * FROM people p, (SELECT * FROM orders o WHERE o.customer = p.customer)

# Joins and sets
- name: full-join-then-aggregate
  query: *shop
  sql: SELECT coalesce(country, '?') AS c, count(id) AS n, count(name) AS named FROM orders FULL JOIN people USING (customer) GROUP BY 1
- name: right-join-using-star
  query: *shop
  sql: SELECT * FROM (SELECT id, customer FROM orders) RIGHT JOIN (SELECT name, customer FROM people) USING (customer)
- name: qualified-stars-after-using
  query: *shop
  sql: SELECT p.*, o.id FROM orders o JOIN people p USING (customer)
- name: join-without-a-condition
  query: *shop
  sql: SELECT count(*) AS n FROM orders JOIN people
- name: left-join-on-false
  query: *shop
  sql: SELECT name, id FROM people LEFT JOIN orders ON 1 = 0
- name: full-join-on-an-inequality
  query: *shop
  sql: SELECT name, id FROM people FULL JOIN orders ON score > id * 2
- name: anti-join-with-a-range
  query: *shop
  sql: SELECT name FROM people p LEFT ANTI JOIN orders o ON p.customer = o.customer AND o.price > 20
- name: semi-join-using
  query: *shop
  sql: SELECT * FROM people LEFT SEMI JOIN orders USING (customer)
- name: join-on-array-membership
  query: *shop
  sql: SELECT id, tag FROM orders JOIN VALUES ('gift'), ('sale') AS t(tag) ON array_contains(tags, tag)
- name: join-on-like
  query: *shop
  sql: SELECT id, p FROM orders JOIN VALUES ('b%'), ('%p%') AS t(p) ON item LIKE p
- name: join-date-with-timestamp
  sql: SELECT a, b FROM VALUES (DATE '2024-01-01'), (DATE '2024-01-02') AS l(a) JOIN VALUES (TIMESTAMP '2024-01-01 00:00:00'), (TIMESTAMP '2024-01-02 01:00:00') AS r(b) ON a = b
- name: natural-full-join
  query: *shop
  sql: SELECT * FROM (SELECT customer, country FROM people) NATURAL FULL JOIN (SELECT id, customer FROM orders)
- name: natural-join-without-common-columns
  sql: SELECT * FROM VALUES (1), (2) AS a(x) NATURAL JOIN VALUES (3) AS b(y)
- name: calendar-spine
  ordered: true
  query: *shop
  sql: SELECT m, count(id) AS n FROM (SELECT explode(sequence(DATE '2023-12-01', DATE '2024-04-01', INTERVAL 1 MONTH)) AS m) LEFT JOIN orders ON trunc(ts, 'MM') = m GROUP BY m ORDER BY m
- name: union-of-dates-and-timestamps
  query: *shop
  sql: SELECT born AS at FROM people UNION ALL SELECT ts FROM orders
- name: union-of-decimals-and-doubles
  query: *shop
  sql: SELECT price FROM orders UNION SELECT score FROM people
- name: union-of-strings-and-integers
  query: *shop
  sql: SELECT id FROM orders UNION SELECT '7'
- name: except-of-arrays
  query: *shop
  sql: SELECT tags FROM orders EXCEPT SELECT array('new')
- name: chained-set-operations
  query: *shop
  sql: SELECT customer FROM people EXCEPT SELECT customer FROM orders UNION ALL SELECT 1 EXCEPT ALL SELECT 2
- name: union-ordered-by-position
  ordered: true
  query: *shop
  sql: SELECT name, score FROM people UNION ALL SELECT item, price FROM orders ORDER BY 2 DESC NULLS LAST, 1 LIMIT 4
- name: error-using-an-unknown-column
  query: *shop
  sql: SELECT * FROM orders JOIN people USING (id)
- name: error-union-of-array-and-number
  query: *shop
  sql: SELECT tags FROM orders UNION ALL SELECT id FROM orders
- name: error-join-condition-not-boolean
  query: *shop
  sql: SELECT * FROM orders o JOIN people p ON o.customer
- name: error-right-side-of-a-semi-join
  query: *shop
  sql: SELECT id FROM people p SEMI JOIN orders o ON p.customer = o.customer
- name: error-cte-defined-twice
  sql: WITH a AS (SELECT 1), a AS (SELECT 2) SELECT * FROM a
- name: error-too-few-column-aliases
  sql: SELECT * FROM VALUES (1, 2) AS t(a)
- name: error-ragged-values
  sql: SELECT * FROM VALUES (1, 2), (3) AS t(a, b)
- name: error-intersect-of-maps
  sql: SELECT map(1, 2) AS m INTERSECT SELECT map(1, 2)

# Grouping
- name: rollup-of-expressions
  query: *shop
  sql: SELECT year(ts) AS y, month(ts) AS m, sum(qty * price) AS total, grouping_id(year(ts), month(ts)) AS level FROM orders GROUP BY ROLLUP (year(ts), month(ts))
- name: cube-with-labels
  query: *shop
  sql: SELECT CASE WHEN grouping(item) = 1 THEN 'all' ELSE item END AS label, customer, count(*) AS n FROM orders GROUP BY CUBE (item, customer) HAVING count(*) > 1
- name: rollup-by-position-and-alias
  query: *shop
  sql: SELECT upper(item) AS i, customer, max(price) AS top FROM orders GROUP BY ROLLUP (i, 2)
- name: rollup-with-a-composite
  query: *shop
  sql: SELECT customer, item, qty, count(*) AS n FROM orders GROUP BY ROLLUP (customer, (item, qty))
- name: repeated-grouping-sets
  query: *shop
  sql: SELECT item, count(*) AS n FROM orders GROUP BY GROUPING SETS ((item), (item), ())
- name: rank-within-a-rollup
  query: *shop
  sql: SELECT item, sum(qty) AS n, rank() OVER (PARTITION BY grouping(item) ORDER BY sum(qty) DESC) AS place FROM orders GROUP BY item WITH ROLLUP
- name: group-by-a-case
  query: *shop
  sql: SELECT CASE WHEN price < 10 THEN 'low' ELSE 'high' END AS band, avg(price) AS mean, avg(qty) AS q FROM orders GROUP BY CASE WHEN price < 10 THEN 'low' ELSE 'high' END
- name: group-by-a-constant
  query: *shop
  sql: SELECT 'all' AS k, count(*) AS n FROM orders WHERE id > 99 GROUP BY k
- name: group-by-commuted-expression
  query: *shop
  sql: SELECT qty + id AS k, count(*) AS n FROM orders GROUP BY id + qty
- name: group-by-all-with-only-aggregates
  query: *shop
  sql: SELECT count(*) AS n, 1 AS one FROM orders WHERE id > 99 GROUP BY ALL
- name: distinct-over-aggregates
  query: *shop
  sql: SELECT DISTINCT count(*) AS n FROM orders GROUP BY item
- name: distinct-aggregates-of-several-kinds
  query: *shop
  sql: SELECT avg(DISTINCT price) AS a, sum(DISTINCT qty) AS s, sort_array(collect_list(DISTINCT item)) AS c, max(DISTINCT id) AS m, stddev(DISTINCT qty) AS d, count(DISTINCT tags) AS t FROM orders
- name: count-of-several-arguments
  query: *shop
  sql: SELECT count(item, qty) AS a, count(NULL) AS b, count(1) AS c, count(DISTINCT customer, item) AS d, count(ALL qty) AS e FROM orders
- name: regression-family
  query: *shop
  sql: SELECT regr_avgx(qty, id) AS ax, regr_avgy(qty, id) AS ay, regr_r2(qty, id) AS r2, regr_sxx(qty, id) AS xx, regr_sxy(qty, id) AS xy, regr_syy(qty, id) AS yy, covar_pop(qty, id) AS c FROM orders
- name: percentiles-of-decimals
  query: *shop
  sql: SELECT median(price) AS m, percentile(price, 0.3) AS p, percentile_approx(price, array(0.25, 0.75)) AS a, percentile(id, 0.5, customer) AS weighted FROM orders WHERE customer IS NOT NULL
- name: approximate-percentiles-of-times
  query: *shop
  sql: SELECT percentile_approx(ts, 0.5) AS t, percentile_approx(date(ts), 0.9) AS d FROM orders
- name: mode-within-group
  query: *shop
  sql: SELECT mode() WITHIN GROUP (ORDER BY customer) AS a, mode() WITHIN GROUP (ORDER BY customer DESC) AS b, mode(price) AS c, mode(item, true) AS d FROM orders
- name: extremes-of-other-types
  query: *shop
  sql: SELECT min(tags) AS a, max(tags) AS b, min(item) AS c, max(qty > 2) AS d, min(ts) AS e, max(CAST(item AS BINARY)) AS f FROM orders
- name: map-from-collected-entries
  query: *shop
  sql: SELECT customer, map_from_entries(array_sort(collect_list(struct(id, item)))) AS m, array_distinct(sort_array(flatten(collect_list(tags)))) AS t FROM orders GROUP BY customer
- name: histogram-of-numbers
  query: *shop
  sql: SELECT histogram_numeric(id, 3) AS h FROM orders
- name: sums-of-other-types
  query: *shop
  sql: SELECT sum(CAST(id AS FLOAT)) AS f, sum(CAST(id AS TINYINT)) AS y, sum(NULL) AS n, avg(CAST(id AS STRING)) AS s, sum(price * qty) / sum(qty) AS w, try_avg(price) AS t FROM orders
- name: listagg-of-numbers
  query: *shop
  sql: SELECT customer, listagg(id, '/') WITHIN GROUP (ORDER BY ts DESC NULLS LAST, id) AS ids, listagg(item) WITHIN GROUP (ORDER BY item) AS glued FROM orders GROUP BY customer
- name: having-on-an-alias-and-a-hidden-key
  query: *shop
  sql: SELECT sum(qty) AS n FROM orders GROUP BY item HAVING n > 2 AND item LIKE '%e%'
- name: aggregate-alias-reused
  query: *shop
  sql: SELECT item, sum(qty) AS n, n * 2 AS twice, round(n / count(*), 1) AS mean FROM orders GROUP BY item
- name: pivot-with-counts
  query: *shop
  sql: SELECT * FROM (SELECT customer, item FROM orders) PIVOT (count(*) FOR item IN ('book', 'pen', NULL))
- name: pivot-of-strings
  query: *shop
  sql: SELECT * FROM (SELECT customer, item, id FROM orders) PIVOT (max(item) FOR id IN (1 AS a, 3 AS b, 9 AS c))
- name: pivot-without-groups
  query: *shop
  sql: SELECT * FROM (SELECT item, price FROM orders) PIVOT (sum(price) FOR item IN ('book', 'desk'))
- name: pivot-of-an-expression
  query: *shop
  sql: SELECT * FROM (SELECT year(ts) AS y, item, qty, price FROM orders) PIVOT (round(sum(qty * price), 1) FOR y IN (2023, 2024)) WHERE item IS NOT NULL
- name: pivot-of-lists
  query: *shop
  sql: SELECT * FROM (SELECT customer, item, id FROM orders) PIVOT (collect_list(id) FOR item IN ('book', 'lamp'))
- name: unpivot-then-group
  query: *shop
  sql: SELECT measure, sum(v) AS total FROM (SELECT id, qty, price FROM orders) UNPIVOT (v FOR measure IN (qty, price)) GROUP BY measure
- name: unpivot-with-an-alias
  query: *shop
  sql: SELECT u.customer, u.k, u.v FROM people UNPIVOT EXCLUDE NULLS (v FOR k IN (name, country AS `land`)) AS u
- name: error-grouping-without-rollup
  query: *shop
  sql: SELECT grouping(item) AS g FROM orders GROUP BY item
- name: error-aggregate-in-group-by
  query: *shop
  sql: SELECT count(*) AS n FROM orders GROUP BY 1
- name: error-having-on-an-ungrouped-column
  query: *shop
  sql: SELECT item FROM orders GROUP BY item HAVING qty > 1
- name: error-star-with-group-by
  query: *shop
  sql: SELECT * FROM orders GROUP BY id
- name: error-sum-of-booleans
  query: *shop
  sql: SELECT sum(qty > 1) AS n FROM orders
- name: error-percentile-out-of-range
  query: *shop
  sql: SELECT percentile(id, 1.5) AS p FROM orders
- name: error-percentile-from-a-column
  query: *shop
  sql: SELECT percentile_approx(id, id / 10) AS p FROM orders
- name: error-max-of-a-map
  query: *shop
  sql: SELECT max(map(id, 1)) AS m FROM orders
- name: error-pivot-without-an-aggregate
  query: *shop
  sql: SELECT * FROM orders PIVOT (qty FOR item IN ('pen'))
- name: error-unpivot-of-mixed-types
  query: *shop
  sql: SELECT * FROM people UNPIVOT (v FOR k IN (born, score))
- name: error-listagg-distinct-in-another-order
  query: *shop
  sql: SELECT listagg(DISTINCT item) WITHIN GROUP (ORDER BY id) AS l FROM orders
- name: error-random-inside-an-aggregate
  query: *shop
  sql: SELECT sum(rand()) AS r FROM orders
- name: error-alias-inside-an-aggregate
  query: *shop
  sql: SELECT id + 1 AS next, sum(next) AS s FROM orders GROUP BY id
- name: error-count-of-nothing
  query: *shop
  sql: SELECT count() AS n FROM orders
- name: error-count-of-a-qualified-star
  query: *shop
  sql: SELECT count(o.*) AS n FROM orders o

# Windows over rows
- name: running-totals-of-decimals
  query: *shop
  sql: SELECT id, sum(price) OVER w AS s, avg(price) OVER w AS a, min(item) OVER w AS m, count(qty) OVER w AS n FROM orders WINDOW w AS (ORDER BY id)
- name: share-of-the-partition
  query: *shop
  sql: SELECT id, round(100 * price / sum(price) OVER (PARTITION BY customer), 2) AS share FROM orders
- name: collect-over-frames
  query: *shop
  sql: SELECT id, collect_list(item) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS near, size(collect_set(item) OVER (PARTITION BY customer)) AS kinds FROM orders
- name: statistics-over-frames
  query: *shop
  sql: SELECT id, stddev(qty) OVER w AS sd, max_by(id, qty) OVER w AS top, percentile_approx(qty, 0.5) OVER w AS mid, bool_or(qty > 5) OVER w AS big FROM orders WINDOW w AS (ORDER BY id ROWS 2 PRECEDING)
- name: median-over-a-partition
  query: *shop
  sql: SELECT id, median(price) OVER (PARTITION BY customer) AS m, percentile_cont(0.25) WITHIN GROUP (ORDER BY id) OVER (PARTITION BY item) AS p FROM orders
- name: time-between-rows
  query: *shop
  sql: SELECT id, ts - lag(ts) OVER (ORDER BY id) AS gap, datediff(lead(ts) OVER (ORDER BY id), ts) AS days FROM orders
- name: lag-with-odd-offsets
  query: *shop
  sql: SELECT id, lag(id, 0) OVER w AS same, lag(id, -1) OVER w AS ahead, lead(item, 9, 'none') OVER w AS far, lag(qty, 1, id) OVER w AS own, lead(tags) OVER w AS t FROM orders WINDOW w AS (ORDER BY id)
- name: range-over-dates
  query: *shop
  sql: SELECT id, count(*) OVER (ORDER BY date(ts) RANGE BETWEEN 30 PRECEDING AND CURRENT ROW) AS a, count(*) OVER (ORDER BY date(ts) RANGE BETWEEN INTERVAL 1 MONTH PRECEDING AND INTERVAL 1 MONTH FOLLOWING) AS b FROM orders
- name: range-with-nulls-last
  query: *shop
  sql: SELECT id, sum(id) OVER (ORDER BY qty NULLS LAST RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS a, sum(id) OVER (ORDER BY qty DESC RANGE BETWEEN 1 FOLLOWING AND 8 FOLLOWING) AS b FROM orders
- name: whole-partition-values
  query: *shop
  sql: SELECT id, first(item) IGNORE NULLS OVER w AS a, last_value(price) IGNORE NULLS OVER w AS b, nth_value(id, 9) OVER w AS c FROM orders WINDOW w AS (ORDER BY id DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
- name: more-tiles-than-rows
  query: *shop
  sql: SELECT id, ntile(10) OVER (ORDER BY id) AS a, ntile(4) OVER (ORDER BY id) AS b, percent_rank() OVER (PARTITION BY id ORDER BY id) AS c FROM orders
- name: window-function-in-order-by
  ordered: true
  query: *shop
  sql: SELECT id FROM orders ORDER BY count(*) OVER (PARTITION BY item) DESC, id
- name: window-then-distinct
  query: *shop
  sql: SELECT DISTINCT customer, first_value(item) OVER (PARTITION BY customer ORDER BY id DESC) AS latest FROM orders
- name: window-after-having
  query: *shop
  sql: SELECT item, count(*) AS n, sum(count(*)) OVER (ORDER BY item) AS running FROM orders GROUP BY item HAVING item IS NOT NULL
- name: alias-of-a-window-reused
  query: *shop
  sql: SELECT id, sum(qty) OVER (ORDER BY id) AS running, running - qty AS before FROM orders
- name: filter-in-a-window
  query: *shop
  sql: SELECT id, sum(qty) FILTER (WHERE item = 'pen') OVER (ORDER BY id) AS pens FROM orders
- name: partition-by-an-array
  query: *shop
  sql: SELECT id, count(*) OVER (PARTITION BY size(tags) > 1, array(customer)) AS n FROM orders
- name: listagg-over-a-partition
  query: *shop
  sql: SELECT id, listagg(item, '+') OVER (PARTITION BY customer ORDER BY id) AS path FROM orders
- name: error-window-without-over
  query: *shop
  sql: SELECT row_number() AS n FROM orders
- name: error-frame-for-lag
  query: *shop
  sql: SELECT lag(id) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW) AS x FROM orders
- name: error-range-over-two-keys
  query: *shop
  sql: SELECT sum(id) OVER (ORDER BY id, qty RANGE 1 PRECEDING) AS x FROM orders
- name: error-range-over-strings
  query: *shop
  sql: SELECT sum(id) OVER (ORDER BY item RANGE 1 PRECEDING) AS x FROM orders
- name: error-frame-backwards
  query: *shop
  sql: SELECT sum(id) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 1 PRECEDING) AS x FROM orders
- name: error-unknown-window
  query: *shop
  sql: SELECT sum(id) OVER w AS x FROM orders
- name: error-scalar-function-over-a-window
  query: *shop
  sql: SELECT upper(item) OVER () AS x FROM orders
- name: error-window-inside-an-aggregate
  query: *shop
  sql: SELECT max(row_number() OVER (ORDER BY id)) AS x FROM orders
- name: error-window-in-having
  query: *shop
  sql: SELECT item FROM orders GROUP BY item HAVING rank() OVER (ORDER BY item) = 1
- name: error-qualify
  query: *shop
  sql: SELECT id FROM orders QUALIFY row_number() OVER (ORDER BY id) = 1
- name: error-zero-tiles
  query: *shop
  sql: SELECT ntile(0) OVER (ORDER BY id) AS x FROM orders
- name: error-alias-inside-a-window
  query: *shop
  sql: SELECT id + 1 AS next, sum(next) OVER () AS s FROM orders
- name: error-median-over-an-ordered-window
  query: *shop
  sql: SELECT median(id) OVER (ORDER BY id) AS m FROM orders

# Syntax
- name: order-by-alias-shadows-column
  ordered: true
  query: *shop
  sql: SELECT -id AS id FROM orders ORDER BY id LIMIT 2
- name: order-by-expression-of-alias
  ordered: true
  query: *shop
  sql: SELECT id, qty AS n FROM orders ORDER BY n % 2 DESC NULLS LAST, price ASC NULLS FIRST, id
- name: limit-all-and-expressions
  ordered: true
  query: *shop
  sql: SELECT * FROM (SELECT id FROM orders ORDER BY id LIMIT ALL OFFSET 1) ORDER BY id LIMIT 1 + 2
- name: limit-zero
  query: *shop
  sql: SELECT id, tags FROM orders LIMIT 0
- name: select-without-from-with-where
  sql: SELECT 1 AS a WHERE 1 = 0 UNION ALL SELECT 2 WHERE true
- name: values-without-aliases
  sql: VALUES (1, 'a', array(1)), (2, NULL, NULL)
- name: recursive-dates
  sql: WITH RECURSIVE d(day) AS (SELECT DATE '2024-02-27' UNION ALL SELECT day + 1 FROM d WHERE day < DATE '2024-03-01') SELECT day, dayname(day) AS name FROM d
- name: pipe-join-and-set
  query: *shop
  sql: FROM orders |> AS o |> JOIN people p USING (customer) |> SET qty = coalesce(qty, 0) |> SELECT id, name, qty |> DROP name |> WHERE qty > 0
- name: pipe-union-and-limit
  ordered: true
  query: *shop
  sql: FROM people |> SELECT customer |> UNION ALL SELECT 5 |> ORDER BY customer |> LIMIT 2 OFFSET 1
- name: table-sample-of-rows
  query: *shop
  sql: SELECT count(*) AS n FROM orders TABLESAMPLE (3 ROWS)
- name: double-quoted-strings
  query: *shop
  sql: SELECT "it's" AS a, "say \"hi\"" AS b, item = "pen" AS c FROM orders
- name: keywords-as-aliases
  query: *shop
  sql: SELECT id AS order, qty AS limit, item AS table, ts AS date, price end FROM orders
- name: not-and-bang
  query: *shop
  sql: SELECT id, !(qty > 1) AS a, NOT qty IN (1, 2) AS b, qty NOT BETWEEN 2 AND 3 AS c, qty == 1 AS d, item IS NOT DISTINCT FROM NULL AS e FROM orders
- name: case-sensitive-names
  query: {config: {spark.sql.caseSensitive: "true"}}
  sql: SELECT a, A FROM VALUES (1, 2) AS t(a, A)
- name: duplicate-column-names
  query: *shop
  sql: SELECT count(*) AS n FROM (SELECT id, id FROM orders)
- name: error-trailing-comma
  query: *shop
  sql: SELECT id, FROM orders
- name: error-unclosed-string
  query: *shop
  sql: SELECT 'abc FROM orders
- name: error-alias-in-where
  query: *shop
  sql: SELECT id + 1 AS next FROM orders WHERE next > 2
- name: error-order-by-position-out-of-range
  query: *shop
  sql: SELECT id FROM orders ORDER BY 2
- name: error-order-by-a-map
  query: *shop
  sql: SELECT id FROM orders ORDER BY map(id, 1)
- name: error-limit-from-a-column
  query: *shop
  sql: SELECT id FROM orders LIMIT id
- name: error-unknown-type
  query: *shop
  sql: SELECT CAST(id AS NUMBER) AS n FROM orders
- name: error-field-of-a-string
  query: *shop
  sql: SELECT item.x FROM orders
- name: error-case-with-mixed-results
  query: *shop
  sql: SELECT CASE WHEN id > 1 THEN tags ELSE id END AS x FROM orders
- name: error-and-of-integers
  query: *shop
  sql: SELECT id AND qty AS x FROM orders
- name: error-in-list-of-other-types
  query: *shop
  sql: SELECT ts IN (1, 2) AS x FROM orders
- name: error-raise-error
  query: *shop
  sql: SELECT IF(id > 5, raise_error('too big'), id) AS x FROM orders

# Numbers
- name: money-arithmetic
  query: *shop
  sql: SELECT id, qty * price AS gross, price / qty AS each, price * 1.19 AS taxed, price - 0.005 AS less, price % 1 AS cents, -price AS refund FROM orders
- name: decimal-division-chains
  query: *shop
  sql: SELECT price / 3 / 7 AS a, 1 / price AS b, price / price * 100 AS c, CAST(price AS DECIMAL(38, 10)) / 7 AS d FROM orders
- name: decimal-with-floats-and-strings
  query: *shop
  sql: SELECT price + 1F AS a, price + '1.5' AS b, price > '12.5' AS c, coalesce(price, 0D) AS d, greatest(price, id) AS e FROM orders
- name: decimals-in-math
  query: *shop
  sql: SELECT sqrt(price) AS a, pow(price, 2) AS b, exp(price / 100) AS c, abs(-price) AS d, signum(price) AS e, rint(price) AS f FROM orders
- name: round-to-more-digits
  query: *shop
  sql: SELECT round(price, 4) AS a, round(price, -2) AS b, bround(price, 0) AS c, ceil(price, 5) AS d, floor(price, -3) AS e, round(price, NULL) AS f FROM orders
- name: floor-with-scale-of-doubles
  sql: SELECT floor(x, 1) AS a, ceil(x, 2) AS b, round(CAST(x AS FLOAT), 1) AS c, round(x, -2) AS d FROM VALUES (1.25D), (-155.555D), (0D) AS t(x)
- name: tiny-decimals-as-text
  sql: SELECT CAST(x AS STRING) AS a, concat(x, '') AS b, to_json(struct(x)) AS c, format_string('%s', x) AS d FROM VALUES (0.00000001), (0.00000000), (1.00000000) AS t(x)
- name: scientific-literals
  sql: SELECT 1e2 AS a, 1.5E-3 AS b, 1e2BD AS c, 12.e1 AS d, 0.10 AS e, 100BD AS f, 1e-2F AS g, 00012 AS h
- name: integer-division-of-small-types
  sql: SELECT 7Y / 2Y AS a, 7Y DIV 2Y AS b, 7S % 2Y AS c, 7L / 2 AS d, 7F / 2F AS e, 7F % 2 AS f, -7 DIV 2.0 AS g
- name: hyperbolic-inverses
  sql: SELECT asinh(x) AS a, acosh(x) AS b, atanh(x) AS c, sinh(x) AS d, cot(x) AS e, sec(x) AS f, csc(x) AS g FROM VALUES (0D), (0.5D), (1D), (-2D), (NULL) AS t(x)
- name: trigonometry-of-large-angles
  sql: SELECT sin(x) AS s, cos(x) AS c, tan(x) AS t FROM VALUES (1e6), (1e22), (-123456.789D), (double('Infinity')), (1e-310), (pi() / 2) AS t(x)
- name: haversine
  sql: SELECT round(2 * 6371 * asin(sqrt(pow(sin(radians(b - a) / 2), 2) + cos(radians(a)) * cos(radians(b)) * pow(sin(radians(d) / 2), 2))), 3) AS km FROM VALUES (59.91, 41.15, 19.36), (0.0, 0.0, 180.0) AS t(a, b, d)
- name: bits-of-small-types
  sql: SELECT bit_count(-1Y) AS a, bit_count(true) AS b, ~1Y AS c, shiftleft(1Y, 9) AS d, 5S & 3Y AS e, hex(-1Y) AS f, bin(-1) AS g, 8 >> 1 AS h
- name: conv-between-bases
  sql: SELECT conv('101', 2, 10) AS a, conv(-10, 10, 2) AS b, conv('zz', 36, 16) AS c, conv(' 7 ', 10, 37) AS d, conv('-ff', 16, -2) AS e
- name: buckets-of-decimals-and-intervals
  query: *shop
  sql: SELECT width_bucket(price, 0, 50, 5) AS a, width_bucket(price, 5, 5, 2) AS b, width_bucket(make_dt_interval(id), INTERVAL 0 DAYS, INTERVAL 10 DAYS, 5) AS c FROM orders
- name: zero-and-null-helpers
  query: *shop
  sql: SELECT nullifzero(score) AS a, zeroifnull(score) AS b, equal_null(score, NULL) AS c, 1 / nullif(score, 0) AS d, isnan(score) AS e, nanvl(score, 0) AS f FROM people
- name: casts-between-numbers-and-times
  query: *shop
  sql: SELECT CAST(ts AS INT) AS a, CAST(ts AS DOUBLE) AS b, CAST(id AS TIMESTAMP) AS c, CAST(id AS BOOLEAN) AS d, CAST(id > 1 AS DECIMAL(3, 1)) AS e, CAST(price AS BIGINT) AS f FROM orders
- name: strings-to-booleans
  sql: SELECT s, try_cast(s AS BOOLEAN) AS b FROM VALUES ('Y'), ('no'), (' TRUE '), ('0'), ('on'), ('t'), ('') AS t(s)
- name: hashes-of-intervals-and-floats
  sql: SELECT hash(1.5F) AS a, hash(INTERVAL 1 DAY) AS b, hash(INTERVAL 2 MONTHS) AS c, xxhash64(1Y, 2S) AS d, hash(X'0102') AS e, hash(NULL) AS f, xxhash64(TIMESTAMP_NTZ '2024-01-01 00:00:00') AS g
- name: least-and-greatest-of-others
  query: *shop
  sql: SELECT least(item, 'c') AS a, greatest(tags, array('h')) AS b, least(ts, DATE '2024-02-01') AS c, greatest(qty, price, 2.5D) AS d FROM orders
- name: error-decimal-overflow-in-a-product
  sql: SELECT x * x AS y FROM VALUES (99999999999999999999BD) AS t(x)
- name: error-remainder-by-zero
  query: *shop
  sql: SELECT id % (id - 1) AS x FROM orders
- name: error-decimal-division-by-zero
  query: *shop
  sql: SELECT price / (id - 1) AS x FROM orders
- name: error-smallest-bigint-div-minus-one
  sql: SELECT n DIV -1 AS x FROM VALUES (-9223372036854775808L) AS t(n)
- name: error-string-in-arithmetic
  query: *shop
  sql: SELECT item + 1 AS x FROM orders
- name: error-fraction-string-compared-with-integer
  sql: SELECT s = 1 AS x FROM VALUES ('1.5') AS t(s)
- name: error-tinyint-literal
  sql: SELECT 128Y AS x
- name: error-precision-too-great
  sql: SELECT CAST(1 AS DECIMAL(39, 0)) AS x
- name: error-bitwise-of-doubles
  query: *shop
  sql: SELECT score & 1 AS x FROM people
- name: error-div-of-doubles
  query: *shop
  sql: SELECT score DIV 2 AS x FROM people
- name: error-round-by-a-column
  query: *shop
  sql: SELECT round(price, id) AS x FROM orders
- name: error-bit-position
  query: *shop
  sql: SELECT bit_get(id, 32) AS x FROM orders
- name: error-integer-cast-to-binary
  query: *shop
  sql: SELECT CAST(id AS BINARY) AS x FROM orders
- name: error-conv-overflow
  sql: SELECT conv('FFFFFFFFFFFFFFFFF', 16, 10) AS x
- name: error-hash-of-a-map
  query: *shop
  sql: SELECT hash(map(id, 1)) AS x FROM orders

# Strings
- name: names-cleaned
  query: *shop
  sql: SELECT initcap(name) AS a, upper(left(name, 1)) || lower(substr(name, 2)) AS b, split(name, ' ')[0] AS c, translate(name, 'Å\'', 'A') AS d, reverse(name) AS e FROM people
- name: trims-with-two-arguments
  sql: SELECT ltrim('x', s) AS a, rtrim('x', s) AS b, trim('x' FROM s) AS c, trim(TRAILING FROM s) AS d, trim('x', s) AS e FROM VALUES ('xxaxx'), (' b ') AS t(s)
- name: padding-of-binary
  sql: SELECT hex(lpad(X'0102', 5, X'FF')) AS a, hex(rpad(X'0102', 3)) AS b, hex(overlay(X'010203' PLACING X'FF' FROM 2)) AS c, hex(left(X'0102', 1)) AS d, contains(X'0102', X'02') AS e
- name: regex-anchors-and-flags
  sql: SELECT regexp_replace(s, '(?m)^', '>') AS a, regexp_replace(s, '\\R', '|') AS b, regexp_extract(s, '(?x) (\\w+) \\s* \\z') AS c, regexp_replace(s, '\\h+', '_') AS d FROM VALUES ('a b\r\nc\td'), ('x\n') AS t(s)
- name: regex-continuing-anchor
  sql: SELECT regexp_replace(s, '\\G.', '*') AS a, regexp_extract_all(s, '\\G(\\p{L})') AS b, regexp_replace(s, '\\Gé', 'e') AS c, regexp_count(s, '\\G\\p{L}') AS d, split(s, '(?<=\\G..)') AS e FROM VALUES ('ééa é'), ('ab1c'), ('日本語です') AS t(s)
- name: regex-scripts-and-categories
  sql: SELECT regexp_replace(s, '\\p{IsCyrillic}', 'c') AS a, regexp_replace(s, '\\p{Lu}', 'U') AS b, regexp_replace(s, '\\P{Alnum}', '') AS c, regexp_replace(s, '\\p{InGreek}', 'g') AS d, regexp_replace(s, '(?U)\\w', 'w') AS e FROM VALUES ('Да αβ Z9_') AS t(s)
- name: camel-case-to-snake-case
  sql: SELECT lower(regexp_replace(s, '(?<=[a-z0-9])(?=[A-Z])', '_')) AS a, regexp_replace(s, '(\\d)(?=(\\d{3})+$)', '$1,') AS b FROM VALUES ('userIdV2'), ('1234567') AS t(s)
- name: split-outside-quotes
  sql: SELECT split(s, ',(?=(?:[^"]*"[^"]*")*[^"]*$)') AS a, split(s, ',', 1) AS b, split(s, '(,)', -5) AS c FROM VALUES ('a,"b,c",d'), (',') AS t(s)
- name: format-string-of-times
  query: *shop
  sql: SELECT format_string('%h|%h|%h', item, id, NULL) AS h, format_string('%tY', unix_millis(ts)) AS y, format_string('%1$tF %1$tT.%1$tL', unix_millis(ts)) AS f FROM orders
- name: format-string-of-decimals
  query: *shop
  sql: SELECT format_string('%s', price) AS a, format_string('%8.1f|%b|%c|%o|%X', double(price), qty, 65, id, 255) AS b, format_string('%(,.2f', -1234.5D) AS c FROM orders
- name: format-string-of-hex-floats
  sql: SELECT format_string('%a', x) AS a, format_string('%g', x) AS g, format_string('%10S|%n', 'a') AS s FROM VALUES (1.5D), (1234567.8D), (0D) AS t(x)
- name: format-number-of-other-types
  query: *shop
  sql: SELECT format_number(id * 100000, 0) AS a, format_number(price, 1) AS b, format_number(price, '000.000') AS c, format_number(price, -1) AS d, format_number(price / 100, '#.#%') AS e FROM orders
- name: number-pictures
  sql: SELECT to_char(-12.5, '99.9PR') AS a, to_char(1234, '9G999D00') AS b, to_char(0.5, '0.99') AS c, to_number('<12>', '99PR') AS d, to_number('1,234-', '9,999MI') AS e, to_char(5, 'MI99') AS f
- name: strings-to-maps-with-patterns
  sql: SELECT str_to_map(s, '[;,] ?', '[=:]') AS m, str_to_map(s, ';')['a=1'] AS v FROM VALUES ('a=1; b:2,c') AS t(s)
- name: urls-with-odd-parts
  sql: SELECT parse_url(u, 'HOST') AS h, parse_url(u, 'PATH') AS p, parse_url(u, 'QUERY', 'a') AS q, parse_url(u, 'host') AS lower, parse_url(u, 'PROTOCOL') AS s FROM VALUES ('mailto:x@example.com'), ('file:///tmp/x'), ('//example.com/p?a&a=2'), ('ftp://10.0.0.1:21') AS t(u)
- name: decode-as-a-switch
  query: *shop
  sql: SELECT decode(customer, 10, 'ten', 20, 'twenty') AS a, decode(item, 'pen', 1, NULL, 2, 0.5) AS b FROM orders
- name: other-charsets
  sql: SELECT hex(encode('aé', 'UTF-16BE')) AS a, hex(encode('a', 'UTF-32')) AS b, decode(X'E9FF41', 'ISO-8859-1') AS c, decode(X'FFFE6100', 'UTF-16') AS d, decode(X'41', 'US-ASCII') AS e
- name: concat-of-nothing-and-others
  query: *shop
  sql: SELECT concat() AS a, concat_ws('-') AS b, concat(1, 2) AS c, concat_ws(',', id, price, ts) AS d, 'n' || NULL AS e FROM orders
- name: strings-compared-with-spaces
  sql: SELECT 'a' = 'a ' AS a, 'a' < 'B' AS b, '' IS NULL AS c, '10' < '9' AS d, '10' < 9 AS e, 'b' BETWEEN 'a' AND 'ba' AS f
- name: like-as-functions
  query: *shop
  sql: SELECT like(item, 'b%') AS a, ilike(item, 'P_N') AS b, rlike(item, '^l') AS c, regexp(item, 'k$') AS d, item NOT RLIKE 'o' AS e, item ILIKE ANY ('B%', NULL) AS f FROM orders
- name: like-across-lines
  sql: SELECT s LIKE 'a%b' AS a, s LIKE 'a_b' AS b, s LIKE '%\\\\%' AS c, s LIKE '%\\%%' AS d FROM VALUES ('a\nb'), ('a\\b'), ('a%b') AS t(s)
- name: collated-comparison
  query: *shop
  sql: SELECT name COLLATE UTF8_LCASE = 'BO CHEN' AS a, collate(name, 'UNICODE_CI_AI') = 'ase berg' AS b, contains(name COLLATE UTF8_LCASE, 'CY') AS c FROM people
- name: binary-collation
  query: *shop
  sql: SELECT collation(name) AS a, name COLLATE UTF8_BINARY AS b FROM people
- name: ordered-by-a-collation
  ordered: true
  query: *shop
  sql: SELECT name FROM people ORDER BY name COLLATE UNICODE
- name: xpath-values
  sql: SELECT xpath(x, '/a/b/@id') AS a, xpath_string(x, '//b[2]') AS b, xpath_int(x, 'sum(/a/b)') AS c, xpath_boolean(x, '/a/c') AS d FROM VALUES ('<a><b id="x">1</b><b id="y">2</b></a>') AS t(x)
- name: error-unmappable-character
  query: *shop
  sql: SELECT encode(name, 'US-ASCII') AS x FROM people
- name: error-bad-base64
  sql: SELECT to_binary(s, 'base64') AS x FROM VALUES ('a!') AS t(s)
- name: error-bad-url-escape
  sql: SELECT url_decode(s) AS x FROM VALUES ('%zz') AS t(s)
- name: error-format-string-mismatch
  query: *shop
  sql: SELECT format_string('%d', item) AS x FROM orders
- name: error-bad-number-picture
  query: *shop
  sql: SELECT to_char(price, '9x9') AS x FROM orders
- name: error-upper-of-an-array
  query: *shop
  sql: SELECT upper(tags) AS x FROM orders
- name: error-invalid-utf8
  sql: SELECT validate_utf8(CAST(X'FF' AS STRING)) AS x
- name: error-replacement-names-no-group
  query: *shop
  sql: SELECT regexp_replace(item, 'o', '$1') AS x FROM orders

# Time
- name: ages
  query: *shop
  sql: SELECT floor(months_between(DATE '2024-02-28', born) / 12) AS a, timestampdiff(YEAR, born, DATE '2024-02-28') AS b, datediff(DATE '2024-02-28', born) DIV 365 AS c, date_diff(MONTH, born, DATE '2024-02-28') AS d FROM people
- name: period-bounds
  query: *shop
  sql: SELECT date_trunc('month', ts) + INTERVAL 1 MONTH - INTERVAL 1 SECOND AS a, date_sub(ts, weekday(ts)) AS b, last_day(ts) AS c, add_months(trunc(ts, 'year'), 12) - 1 AS d FROM orders
- name: five-minute-buckets
  query: *shop
  sql: SELECT timestamp_seconds(floor(unix_timestamp(ts) / 300) * 300) AS a, from_unixtime(unix_timestamp(ts) DIV 3600 * 3600) AS b, CAST(CAST(ts AS LONG) - CAST(ts AS LONG) % 60 AS TIMESTAMP) AS c FROM orders
- name: multi-unit-intervals
  query: *shop
  sql: SELECT ts + INTERVAL 1 DAY 2 HOURS 3 MINUTES AS a, ts + INTERVAL '1 year 2 months' AS b, ts - INTERVAL '1.5 seconds' AS c, ts + INTERVAL '10:30' HOUR TO MINUTE AS d, ts + INTERVAL -'1' DAY AS e, ts + INTERVAL 5 MILLISECONDS AS f FROM orders
- name: interval-types-widen
  sql: SELECT typeof(INTERVAL 1 DAY + INTERVAL 1 MINUTE) AS a, typeof(INTERVAL 1 YEAR + INTERVAL 1 MONTH) AS b, typeof(INTERVAL 1 HOUR * 2) AS c, typeof(coalesce(INTERVAL 1 HOUR, INTERVAL 1 SECOND)) AS d, INTERVAL 1 DAY DIV INTERVAL 5 HOURS AS e
- name: calendar-intervals-as-text
  query: *shop
  sql: SELECT string(make_interval(1, 14, 1, 2, 25, 61, 1.5)) AS a, string(make_interval()) AS b, string(-make_interval(0, id) * 1.5) AS c, string(try_make_interval(2147483647, id)) AS d, extract(MONTH FROM make_interval(1, id)) AS e FROM orders
- name: intervals-from-strings
  sql: SELECT string(CAST('1-6' AS INTERVAL YEAR TO MONTH)) AS a, string(CAST('2 03' AS INTERVAL DAY TO HOUR)) AS b, string(try_cast('x' AS INTERVAL DAY)) AS c, string(CAST(90 AS INTERVAL MINUTE)) AS d, CAST(INTERVAL '1-1' YEAR TO MONTH AS INT) AS e
- name: interval-signs
  query: *shop
  sql: SELECT sign(ts - TIMESTAMP '2024-02-01 00:00:00') AS a, greatest(ts - ts, INTERVAL 1 HOUR) AS b, (ts - TIMESTAMP '2024-01-01 00:00:00') / 7 AS c, date(ts) - ts AS d FROM orders
- name: more-format-patterns
  query: *shop
  sql: SELECT date_format(ts, 'G yy L LLL LLLL') AS a, date_format(ts, 'QQQQ q F') AS b, date_format(ts, 'E hh:mm:ss.SSSSSSSSS a') AS c, date_format(ts, 'X xx ZZZZ ZZZZZ z') AS d, date_format(ts, "'week of' d''M") AS e FROM orders
- name: zone-names
  query: {config: {spark.sql.session.timeZone: "America/Los_Angeles"}}
  sql: SELECT date_format(ts, 'z|zzzz|OOOO') AS a, to_json(struct(ts)) AS b, to_csv(struct(ts)) AS c FROM VALUES (TIMESTAMP '2024-01-15 12:00:00'), (TIMESTAMP '2024-07-15 12:00:00') AS t(ts)
- name: parse-with-zone-names
  sql: SELECT to_timestamp('2024-07-01 12:00 PST', 'yyyy-MM-dd HH:mm z') AS a, to_timestamp('2024-07-01 12:00 Asia/Tokyo', 'yyyy-MM-dd HH:mm VV') AS b, to_timestamp('2024-07-01T12:00:00.123+0200', "yyyy-MM-dd'T'HH:mm:ss.SSSZ") AS c, to_timestamp('20240701120000123', 'yyyyMMddHHmmssSSS') AS d
- name: parse-with-fallbacks
  sql: SELECT coalesce(try_to_timestamp(s, 'yyyy-MM-dd'), try_to_timestamp(s, 'dd/MM/yyyy'), try_to_timestamp(s, 'MMM d, yyyy')) AS ts FROM VALUES ('2024-03-04'), ('04/03/2024'), ('Mar 4, 2024'), ('n/a') AS t(s)
- name: try-to-date
  sql: SELECT try_to_date(s) AS a, try_to_date(s, 'yyyyMMdd') AS b FROM VALUES ('2024-03-04'), ('20240304'), ('20241304') AS t(s)
- name: timestamps-from-dates
  query: *shop
  sql: SELECT make_timestamp(born) AS a, to_timestamp(born) AS b, to_timestamp_ntz(born) AS c, unix_timestamp(born) AS d, CAST(born AS TIMESTAMP_NTZ) AS e FROM people
- name: ntz-arithmetic
  query: {config: {spark.sql.session.timeZone: "Europe/Berlin"}}
  sql: SELECT n + INTERVAL 1 MONTH AS a, date_trunc('day', n) AS b, timestampadd(HOUR, 1, n) AS c, n - DATE '2024-03-30' AS d, unix_timestamp(n) AS e, date_format(n, 'HH:mm') AS f FROM VALUES (TIMESTAMP_NTZ '2024-03-31 01:30:00') AS t(n)
- name: sequences-across-a-clock-change
  query: {config: {spark.sql.session.timeZone: "Europe/Berlin"}}
  sql: SELECT sequence(a, a + INTERVAL 2 DAYS, INTERVAL 1 DAY) AS d, sequence(a, a + INTERVAL 1 DAY, INTERVAL 12 HOURS) AS h, sequence(date(a) + 1, date(a)) AS back FROM VALUES (TIMESTAMP '2024-03-30 12:00:00') AS t(a)
- name: times-compared-with-strings
  query: *shop
  sql: SELECT id, ts >= '2024-02-01' AS a, ts BETWEEN '2024-01-31' AND '2024-02-01' AS b, date(ts) IN ('2024-02-29', '2024-01-31') AS c, date(ts) = '2024-02-29 12:00:00' AS d, ts LIKE '2024-02%' AS e FROM orders
- name: clock-functions-agree
  sql: SELECT current_date = to_date(now()) AS a, current_timestamp() = now() AS b, typeof(localtimestamp()) AS c, curdate() > DATE '2020-01-01' AS d, unix_timestamp() > 0 AS e
- name: window-over-dates
  query: *shop
  sql: SELECT window.start AS s, count(*) AS n FROM people GROUP BY window(born, '365 days')
- name: window-over-strings
  sql: SELECT window, count(*) AS n FROM VALUES ('2024-01-01 10:01:00'), ('2024-01-01 10:31:00') AS t(s) GROUP BY window(s, '1 hour', '30 minutes')
- name: window-with-interval-arguments
  query: *shop
  sql: SELECT window.end AS e, count(*) AS n FROM orders GROUP BY window(ts, INTERVAL 30 DAYS)
- name: window-repeated-in-the-select-list
  query: *shop
  sql: SELECT window(ts, '30 days').start AS s, sum(qty) AS n FROM orders GROUP BY window(ts, '30 days')
- name: global-session
  query: *shop
  sql: SELECT session_window.start AS s, count(*) AS n FROM orders GROUP BY session_window(ts, '30 days')
- name: error-two-windows
  query: *shop
  sql: SELECT count(*) AS n FROM orders GROUP BY window(ts, '1 day'), window(ts, '2 days')
- name: error-window-of-no-length
  query: *shop
  sql: SELECT count(*) AS n FROM orders GROUP BY window(ts, '0 seconds')
- name: error-timestamp-plus-integer
  query: *shop
  sql: SELECT ts + 1 AS x FROM orders
- name: error-invalid-date-literal
  sql: SELECT DATE '2024-02-30' AS x
- name: error-unknown-extract-field
  query: *shop
  sql: SELECT extract(CENTURY FROM ts) AS x FROM orders
- name: error-epoch-field
  query: *shop
  sql: SELECT extract(EPOCH FROM ts) AS x FROM orders
- name: error-day-name-in-a-parse-pattern
  sql: SELECT to_date('Mon 2024-01-01', 'EEE yyyy-MM-dd') AS x
- name: error-trailing-text-in-a-date
  sql: SELECT to_date(s, 'yyyy-MM-dd') AS x FROM VALUES ('2024-01-01 10:00') AS t(s)
- name: error-single-digits-for-a-padded-pattern
  sql: SELECT try_to_timestamp(s, 'yyyy-MM-dd') AS x FROM VALUES ('2024-1-1') AS t(s)
- name: error-hour-out-of-range
  query: *shop
  sql: SELECT make_timestamp(2024, 1, 1, id + 20, 0, 0) AS x FROM orders
- name: error-interval-divided-by-zero
  query: *shop
  sql: SELECT INTERVAL 1 DAY / (id - 1) AS x FROM orders
- name: error-months-compared-with-days
  sql: SELECT INTERVAL 1 MONTH > INTERVAL 30 DAYS AS x
- name: error-timestamp-overflow
  sql: SELECT timestamp_seconds(n) AS x FROM VALUES (9223372036854775807L) AS t(n)
- name: error-year-of-a-number
  query: *shop
  sql: SELECT year(id) AS x FROM orders

# Nested values
- name: error-bigint-position
  sql: SELECT element_at(array(1, 2), 1L) AS x
- name: array-insert-from-the-end
  sql: SELECT array_insert(array(1, 2), -1, 9) AS a, array_insert(array(1, 2), -5, 9) AS b, array_insert(array(1), 1, NULL) AS c
- name: sort-structs-by-a-field
  query: *shop
  sql: SELECT array_sort(collect_list(struct(price, id)), (a, b) -> CASE WHEN a.id < b.id THEN 1 WHEN a.id > b.id THEN -1 ELSE 0 END).id AS ids FROM orders
- name: extremes-of-nested-elements
  query: *shop
  sql: SELECT array_max(tags) AS a, array_min(tags) AS b, array_max(array(struct(qty, id), struct(2 AS qty, 0 AS id))) AS c, array_min(array(ts, NULL)) AS d, array_max(array(price, 2)) AS e FROM orders
- name: running-sums-in-an-array
  sql: SELECT transform(a, (x, i) -> aggregate(slice(a, 1, i + 1), 0, (s, y) -> s + y)) AS sums, aggregate(a, array(0), (s, x) -> array_append(s, element_at(s, -1) + x)) AS scan FROM VALUES (array(1, 2, 3)), (array()) AS t(a)
- name: fold-into-a-map
  sql: SELECT aggregate(split(s, ''), CAST(map() AS MAP<STRING, INT>), (m, c) -> map_concat(map_filter(m, (k, v) -> k <> c), map(c, coalesce(m[c], 0) + 1))) AS counts FROM VALUES ('abca') AS t(s)
- name: fold-of-decimals
  query: *shop
  sql: SELECT aggregate(array(price, price), CAST(0 AS DECIMAL(10, 2)), (s, x) -> CAST(s + x AS DECIMAL(10, 2))) AS total FROM orders
- name: nested-field-paths
  sql: SELECT s.a[0].m['k'][1] AS deep, s.a.m AS maps, s['n'] AS n FROM VALUES (named_struct('n', 1, 'a', array(named_struct('m', map('k', array(1, 2)))))) AS t(s)
- name: maps-widen
  sql: SELECT map(1, 1, 2L, 2.5) AS a, map_concat(map(1, 1), map(2L, 2.5D)) AS b, map(1, 'a')[1L] AS c, map_contains_key(map(1, 2), 1.0) AS d, coalesce(NULL, map('a', 1)) AS e
- name: explode-a-map-in-a-lateral-view
  query: *shop
  sql: SELECT id, k, v FROM orders LATERAL VIEW explode(map('qty', qty, 'id', id)) m AS k, v WHERE v > 2
- name: explode-zipped-arrays
  sql: SELECT z.* FROM (SELECT explode(arrays_zip(a, b)) AS z FROM VALUES (array(1, 2), array('x')) AS t(a, b))
- name: explode-with-default-names
  query: *shop
  sql: SELECT id, pos, col FROM orders LATERAL VIEW OUTER posexplode(tags) t
- name: explode-then-order
  ordered: true
  query: *shop
  sql: SELECT explode(tags) AS tag, id FROM orders ORDER BY tag NULLS LAST, price DESC
- name: explode-with-distinct
  query: *shop
  sql: SELECT DISTINCT explode(tags) AS tag FROM orders
- name: stack-as-a-table
  sql: SELECT * FROM stack(2, 1, 'a', 2, NULL)
- name: json-tuple-in-the-select-list
  sql: |
    SELECT json_tuple('{"a": 1.50, "b": true, "c": "x"}', 'a', 'b', 'z')
- name: struct-casts-and-text
  query: *shop
  sql: |
    SELECT CAST(struct(id, tags) AS STRING) AS a, CAST(array(struct(id)) AS ARRAY<STRUCT<n: STRING>>) AS b, CAST(array(price) AS ARRAY<INT>) AS c, typeof(struct(id, ts)) AS d FROM orders
- name: json-round-trip
  query: *shop
  sql: SELECT from_json(to_json(struct(*)), 'id INT, price DECIMAL(4,2), ts TIMESTAMP, tags ARRAY<STRING>') AS r FROM orders
- name: json-array-exploded
  sql: |
    SELECT inline(from_json(j, 'ARRAY<STRUCT<k: STRING, v: DOUBLE>>')) FROM VALUES ('[{"k": "a", "v": 1}, {"k": "b", "v": "NaN"}]'), ('oops') AS t(j)
- name: json-scalars-as-text
  sql: |
    SELECT get_json_object(j, '$') AS a, get_json_object(j, '$.n') AS b, get_json_object(j, '$[0]') AS c, get_json_object(j, 'n') AS d, get_json_object(j, '$.*') AS e FROM VALUES ('{"n": 1.0e2}'), ('[ 1 , 2 ]'), ('"s"'), ('{"n": "1", "n": 2}') AS t(j)
- name: json-pretty
  sql: SELECT to_json(named_struct('a', array(1, 2), 'b', map('k', NULL)), map('pretty', 'true')) AS j
- name: json-of-odd-keys
  sql: SELECT to_json(map(DATE '2024-01-01', 1)) AS a, to_json(map(1.5, true)) AS b, to_json(array(map('a', array()))) AS c, to_json(named_struct('f', 0.1F, 'i', INTERVAL 1 DAY)) AS d
- name: json-field-case
  sql: |
    SELECT from_json('{"A": 1, "b": 2}', 'a INT, B INT, b2 INT') AS r
- name: json-to-variant
  sql: |
    SELECT from_json('{"a": {"x": [1]}, "b": 2}', 'a VARIANT, b INT') AS r, from_json('[1]', 'VARIANT') AS v
- name: csv-schema-and-quotes
  sql: SELECT schema_of_csv('1,a,2.5,2024-01-01,true') AS a, from_csv("'a;b';2", 's STRING, n INT', map('sep', ';', 'quote', "'")) AS b, to_csv(named_struct('a', ' x ', 'b', 1.5), map('quoteAll', 'true')) AS c
- name: variant-casts-to-structs
  sql: |
    SELECT CAST(v AS STRUCT<a: INT, b: ARRAY<STRING>>) AS s, try_cast(v AS MAP<STRING, STRING>) AS m, CAST(v AS STRING) AS t FROM (SELECT parse_json('{"a": 1, "b": ["x", 2.50]}') AS v)
- name: variant-to-times
  sql: SELECT try_cast(parse_json(j) AS TIMESTAMP) AS t, try_cast(parse_json(j) AS DATE) AS d FROM VALUES ('"2024-01-02 03:04:05"'), ('1700000000'), ('9223372036854775807'), ('1e30'), ('99999999999999.5'), ('true') AS t(j)
- name: variant-number-types
  sql: SELECT schema_of_variant(parse_json(j)) AS s, to_json(parse_json(j)) AS j FROM VALUES ('1'), ('1.10'), ('1e2'), ('12345678901234567890'), ('[1, "a"]'), ('[1, 2.5]'), ('{}'), ('[]') AS t(j)
- name: variant-objects-from-structs
  query: *shop
  sql: SELECT to_variant_object(struct(id, price, ts, tags)) AS v, schema_of_variant(CAST(price AS VARIANT)) AS s FROM orders
- name: variant-fields-grouped
  sql: |
    SELECT v:k::string AS k, sum(v:n::decimal(5, 1)) AS n FROM (SELECT parse_json(j) AS v FROM VALUES ('{"k": "a", "n": 1.25}'), ('{"k": "a", "n": "2"}'), ('{"n": 3}') AS t(j)) GROUP BY 1
- name: variant-explode-outer
  sql: |
    SELECT j, e.* FROM VALUES ('[]'), ('{"a": null}'), (NULL) AS t(j), LATERAL variant_explode_outer(parse_json(j)) e
- name: error-variant-overflows-a-timestamp
  sql: SELECT CAST(parse_json(j) AS TIMESTAMP) AS t FROM VALUES ('9223372036854775807') AS t(j)
- name: error-malformed-variant
  sql: |
    SELECT parse_json(j) AS v FROM VALUES ('{"a": 1, "a": 2}') AS t(j)
- name: error-bad-variant-path
  sql: SELECT variant_get(parse_json('1'), 'a', 'int') AS v
- name: error-struct-cast-to-variant
  query: *shop
  sql: SELECT CAST(struct(id) AS VARIANT) AS v FROM orders
- name: error-colon-path-on-a-string
  sql: |
    SELECT j:a FROM VALUES ('{"a": 1}') AS t(j)
- name: error-map-of-uneven-arrays
  query: *shop
  sql: SELECT map_from_arrays(array(1, 2), array(id)) AS m FROM orders
- name: error-odd-named-struct
  sql: SELECT named_struct('a', 1, 'b') AS s
- name: error-fold-changes-type
  sql: SELECT aggregate(array(1.5), 0, (s, x) -> s + x) AS s
- name: error-filter-not-boolean
  query: *shop
  sql: SELECT filter(tags, x -> length(x)) AS s FROM orders
- name: error-explode-of-a-string
  query: *shop
  sql: SELECT explode(item) FROM orders
- name: error-generator-in-where
  query: *shop
  sql: SELECT id FROM orders WHERE explode(tags) = 'new'
- name: error-wrong-number-of-generator-aliases
  query: *shop
  sql: SELECT posexplode(tags) AS x FROM orders
- name: error-element-at-past-the-end
  query: *shop
  sql: SELECT element_at(tags, 2) AS x FROM orders
- name: error-array-contains-another-type
  query: *shop
  sql: SELECT array_contains(tags, 1) AS x FROM orders
- name: error-json-schema-from-a-column
  query: *shop
  sql: SELECT from_json('{}', item) AS x FROM orders
- name: error-to-json-of-a-string
  query: *shop
  sql: SELECT to_json(item) AS x FROM orders
- name: error-size-of-a-string
  query: *shop
  sql: SELECT size(item) AS x FROM orders
- name: error-comparator-gives-null
  sql: SELECT array_sort(array(1, NULL), (a, b) -> a - b) AS x
