# Collations, refusals and column names that the everyday suites led to. Cases named error-* must fail.
- name: collated-tests
  sql: SELECT s, s COLLATE unicode_ci IN ('É', 'b') AS a, s COLLATE UTF8_BINARY_RTRIM = 'e  ' AS b, s COLLATE UTF8_LCASE LIKE 'E%' AS c, 'E' = s COLLATE UNICODE_AI AS d, s COLLATE sv < 'z' AS e, s COLLATE UTF8_LCASE <> 'ΟΣ' AS f FROM VALUES ('é'), ('e'), ('É'), ('ö'), ('ος'), (NULL) AS t(s)
- name: ranked-by-a-collation
  sql: SELECT s, dense_rank() OVER (ORDER BY s COLLATE UTF8_LCASE DESC) AS r FROM VALUES ('a'), ('B'), ('A'), ('c') AS t(s)
- name: error-two-collations
  sql: SELECT 'a' COLLATE UTF8_LCASE = 'a' COLLATE UNICODE AS x
- name: error-unknown-collation
  sql: SELECT 'a' COLLATE KLINGON = 'a' AS x
- name: error-collated-number
  sql: SELECT 1 COLLATE UTF8_LCASE = 1 AS x
- name: error-column-two-queries-out
  sql: SELECT (SELECT (SELECT max(c) FROM VALUES (1) AS v(c) WHERE c = a) FROM VALUES (1) AS u(b)) AS x FROM VALUES (1), (2) AS t(a)
- name: error-bigint-count-of-copies
  sql: SELECT array_repeat(1, 2L) AS x
- name: error-bigint-place-to-insert
  sql: SELECT array_insert(array(1), 1L, 2) AS x
- name: format-string-of-rarer-conversions
  sql: SELECT format_string('%tb %<te %<tr|%<tc|%<TA %<tj', 1700000000123L) AS a, format_string('%h %h %h %A', 1.5D, true, -5L, -0.1D) AS b
- name: names-with-defaults-filled-in
  sql: SELECT to_json(struct(n), map('pretty', 'false')), to_char(d, 'y'), hex(lpad(X '01', 2)), length(aes_encrypt('a', '0123456789abcdef')), assert_true(n > 0), s ILIKE ANY ('a', 'b') FROM VALUES (1, DATE '2024-01-01', 'A') AS t(n, d, s)
- name: three-valued-logic-over-many-rows
  sql: SELECT sum(hash(id, a < 3 AND b > 1 AND 9 DIV a > 2, a = 0 OR b IS NULL OR a > b, a BETWEEN 1 AND b, CASE WHEN a = 1 THEN 7 WHEN b = 2 THEN a WHEN a > 3 THEN NULL ELSE 0 END)) AS h FROM (SELECT id, nullif(id % 7, 6) AS a, nullif(id % 5, 4) AS b FROM range(5000)) WHERE a IS NULL OR a <> 0
- name: long-arrays-searched
  sql: SELECT sum(hash(id, array_min(a), array_max(a), array_position(a, 3), array_contains(a, 11), get(a, 9), array_max(transform(a, x -> x / 2)))) AS h FROM (SELECT id, slice(transform(sequence(1, 20), i -> int(pmod(hash(id, i), 23))), 1, int(id % 21)) AS a FROM range(3000))
- name: latin-bytes
  sql: SELECT decode(b, 'ISO-8859-1') AS s, hex(encode(decode(b, 'ISO-8859-1'), 'ISO-8859-1')) AS back FROM VALUES (X'41'), (X'80FF7F00'), (X'') AS t(b)
- name: failures-inside-lenient-time-arithmetic
  sql: SELECT n, try_add(DATE '2024-01-01', int(6 DIV n)) AS d, try_divide(INTERVAL 1 DAY, 6 / n) AS i, try_add('1', 6 DIV n) AS s FROM VALUES (1), (0), (2), (NULL), (0) AS t(n)
