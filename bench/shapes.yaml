# One query over the same bids in many forms, then other keys, batches and data. `rows` and `files` size the input.
json: &summary
  about: JSON lines
  inputs: [bids]
  views: {t: SELECT * FROM bids}
  query:
    sql: >
      SELECT window.start AS start, channel, count(*) AS n, sum(price) AS total, max(bidder) AS newest,
             sum(length(url)) AS letters
      FROM t GROUP BY window(ts, '10 seconds'), channel
  duckdb: >
    SELECT time_bucket(INTERVAL 10 SECOND, ts::TIMESTAMP), channel, count(*), sum(price), max(bidder), sum(length(url))
    FROM t GROUP BY ALL

daemon: {<<: *summary, about: 'JSON lines, through the daemon', daemon: true}
csv: {<<: *summary, about: CSV, inputs: [bids_csv], views: {t: SELECT * FROM bids_csv}}
parquet: {<<: *summary, about: Parquet, inputs: [bids_parquet], views: {t: SELECT * FROM bids_parquet}}

shuffled:
  <<: *summary
  about: JSON, with each row's keys in another order
  inputs: [bids_shuffled]
  views: {t: SELECT * FROM bids_shuffled}

escapes:
  <<: *summary
  about: JSON, with eleven escapes in each URL
  inputs: [bids_escaped]
  views: {t: SELECT * FROM bids_escaped}

nested:
  <<: *summary
  about: JSON, nested four deep
  inputs: [bids_nested]
  views: {t: 'SELECT offer.price, client.who.bidder, client.via.channel, client.via.page.url, ts FROM bids_nested'}

wide:
  <<: *summary
  about: JSON of 200 columns, of which five are read
  inputs: [bids_wide]
  views: {t: SELECT * FROM bids_wide}

wide_copy:
  about: JSON of 200 columns, all copied
  inputs: [bids_wide]
  rows: 1000000
  query: {sql: &copy SELECT * FROM bids_wide}
  duckdb: *copy

uniform: &by_key
  about: A million keys, uniform
  inputs: [uniform]
  views: {t: SELECT * FROM uniform}
  query:
    sql: >
      SELECT window.start AS start, visitor, count(*) AS n, sum(price) AS total FROM t
      GROUP BY window(ts, '1 minute'), visitor
  duckdb: SELECT time_bucket(INTERVAL 1 MINUTE, ts), visitor, count(*), sum(price) FROM t GROUP BY ALL

skewed:
  <<: *by_key
  about: A million keys, of which one has half the rows
  inputs: [skewed]
  views: {t: SELECT * FROM skewed}

small_batches:
  <<: *summary
  about: Batches of a hundred rows
  rows: 3000
  files: 30
  fixed_size: true
  files_a_batch: 1
  query: {sql: 'SELECT auction, bidder, price * 0.908 AS euros, ts FROM t WHERE price > 1000'}
  duckdb: null

one_batch: {<<: *summary, about: One batch of ten million rows, rows: 10000000, files: 100, files_a_batch: 100}

flights:
  about: Flights joined with their airports, by the hour
  inputs: [flights]
  tables: [airports]
  query:
    sql: >
      SELECT window.start AS hour, origin, city, count(*) AS flights, count_if(delay > 15) AS late, max(delay) AS worst
      FROM flights JOIN airports ON origin = iata GROUP BY window(ts, '1 hour'), origin, city
  duckdb: >
    SELECT time_bucket(INTERVAL 1 HOUR, ts), origin, city, count(*), count_if(delay > 15), max(delay)
    FROM flights JOIN airports ON origin = iata GROUP BY ALL
