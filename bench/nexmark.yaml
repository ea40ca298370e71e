# Nexmark's queries, by their usual numbers. Each engine has the form that suits it: windowed top-n in place of a
# self-join, and a bound of a second on an auction's length, which lets the streaming engines forget old rows.
x-common: &common
  inputs: [events]
  spark: false
  discard: true
  options: [--drain]  # Flink too closes its windows at the end of the input.
  views:
    people: >
      SELECT person.id, person.name, person.email, person.card, person.city, person.state, person.extra, ts
      FROM events WHERE event_type = 0
    auctions: >
      SELECT auction.id, auction.item, auction.description, auction.initial_bid, auction.reserve, auction.expires,
             auction.seller, auction.category, auction.extra, ts
      FROM events WHERE event_type = 1
    bids: SELECT bid.auction, bid.bidder, bid.price, bid.channel, bid.url, bid.extra, ts FROM events WHERE event_type = 2
    valid_bids: >
      SELECT a.id, a.item, a.description, a.initial_bid, a.reserve, a.ts, a.expires, a.seller, a.category, a.extra,
             b.bidder, b.price, CAST(b.ts AS TIMESTAMP) + INTERVAL '0' SECOND AS bid_time, b.extra AS bid_extra
      FROM auctions a
      JOIN bids b ON a.id = b.auction AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' SECOND AND b.ts <= a.expires

q0:
  <<: *common
  about: Pass through
  query: {sql: &q0 'SELECT auction, bidder, price, ts, extra FROM bids'}
  flink: *q0
  duckdb: *q0

q1:
  <<: *common
  about: Currency conversion
  query: {sql: &q1 'SELECT auction, bidder, 0.908 * price AS price, ts, extra FROM bids'}
  flink: *q1
  duckdb: *q1

q2:
  <<: *common
  about: Selection
  query: {sql: &q2 'SELECT auction, price FROM bids WHERE mod(auction, 123) = 0'}
  flink: *q2
  duckdb: *q2

q3:
  <<: *common
  about: Local item suggestion
  query:
    sql: &q3 >
      SELECT p.name, p.city, p.state, a.id FROM auctions a JOIN people p ON a.seller = p.id
      WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA')
  flink: *q3
  duckdb: *q3

q4:  # weir gives the mean as each auction closes. Flink revises it as the bids come.
  <<: *common
  about: Average price for a category
  query:
    sql: &q4 >
      SELECT category, avg(paid) OVER (PARTITION BY category ORDER BY ts) AS mean
      FROM (SELECT ts, category, max(price) AS paid FROM valid_bids GROUP BY ts, id, category)
  flink: >
    SELECT category, avg(paid) AS mean FROM (SELECT category, max(price) AS paid FROM valid_bids GROUP BY id, category)
    GROUP BY category
  flink_updates: true
  duckdb: *q4

q5:
  <<: *common
  about: Hot items
  query:
    sql: >
      SELECT auction, n FROM (
        SELECT auction, n, rank() OVER (PARTITION BY window ORDER BY n DESC) AS place
        FROM (SELECT window, auction, count(*) AS n FROM bids GROUP BY window(ts, '10 seconds', '2 seconds'), auction))
      WHERE place <= 1
  flink: >
    SELECT auction, n FROM (
      SELECT *, row_number() OVER (PARTITION BY window_start, window_end ORDER BY n DESC) AS place
      FROM (SELECT window_start, window_end, auction, count(*) AS n
            FROM HOP(TABLE bids, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND)
            GROUP BY window_start, window_end, auction))
    WHERE place <= 1
  duckdb: >
    SELECT auction, n FROM (
      SELECT pane - to_seconds(2 * k) AS start, auction, sum(n) AS n
      FROM (SELECT time_bucket(INTERVAL 2 SECOND, ts) AS pane, auction, count(*) AS n FROM bids GROUP BY ALL), range(5) t(k)
      GROUP BY ALL)
    QUALIFY rank() OVER (PARTITION BY start ORDER BY n DESC) = 1

q6:  # Flink's own Nexmark suite does not run this one.
  <<: *common
  about: Average selling price by seller
  query:
    sql: &q6 >
      SELECT seller, avg(paid) OVER (PARTITION BY seller ORDER BY ts ROWS BETWEEN 9 PRECEDING AND CURRENT ROW) AS mean
      FROM (SELECT ts, seller, max(price) AS paid FROM valid_bids GROUP BY ts, id, seller)
  duckdb: *q6

q7:
  <<: *common
  about: Highest bid
  query:
    sql: >
      SELECT auction, price, bidder, ts, extra FROM (
        SELECT *, rank() OVER (PARTITION BY window ORDER BY price DESC) AS place
        FROM (SELECT auction, price, bidder, ts + INTERVAL '0' SECOND AS ts, extra, window(ts, '10 seconds') FROM bids))
      WHERE place <= 1
  flink: >
    SELECT auction, price, bidder, ts, extra FROM (
      SELECT *, row_number() OVER (PARTITION BY window_start, window_end ORDER BY price DESC) AS place
      FROM TUMBLE(TABLE bids, DESCRIPTOR(ts), INTERVAL '10' SECOND))
    WHERE place <= 1
  duckdb: >
    SELECT auction, price, bidder, ts, extra FROM bids
    QUALIFY rank() OVER (PARTITION BY time_bucket(INTERVAL 10 SECOND, ts) ORDER BY price DESC) = 1

q8:
  <<: *common
  about: Monitor new users
  query:
    sql: >
      SELECT id, name, p.window.start AS since
      FROM (SELECT window, id, name FROM people GROUP BY window(ts, '10 seconds'), id, name) p
      JOIN (SELECT window, seller FROM auctions GROUP BY window(ts, '10 seconds'), seller) a
      ON id = seller AND p.window = a.window
  flink: >
    SELECT id, name, p.window_start
    FROM (SELECT window_start, window_end, id, name FROM TUMBLE(TABLE people, DESCRIPTOR(ts), INTERVAL '10' SECOND)
          GROUP BY window_start, window_end, id, name) p
    JOIN (SELECT window_start, window_end, seller FROM TUMBLE(TABLE auctions, DESCRIPTOR(ts), INTERVAL '10' SECOND)
          GROUP BY window_start, window_end, seller) a
    ON id = seller AND p.window_start = a.window_start AND p.window_end = a.window_end
  duckdb: >
    SELECT id, name, since FROM (SELECT DISTINCT time_bucket(INTERVAL 10 SECOND, ts) AS since, id, name FROM people)
    JOIN (SELECT DISTINCT time_bucket(INTERVAL 10 SECOND, ts) AS since, seller AS id FROM auctions) USING (since, id)

q9:  # weir gives each winner once its auction has closed. Flink revises it as the bids come.
  <<: *common
  about: Winning bids
  query:
    sql: >
      SELECT * EXCEPT (window, place) FROM (
        SELECT *, row_number() OVER (PARTITION BY window, id ORDER BY price DESC, bid_time) AS place
        FROM (SELECT * EXCEPT (ts), ts + INTERVAL '0' SECOND AS opened, window(ts, '1 second') FROM valid_bids))
      WHERE place <= 1
  flink: >
    SELECT id, item, description, initial_bid, reserve, expires, seller, category, extra, bidder, price, bid_time,
           bid_extra, ts
    FROM (SELECT *, row_number() OVER (PARTITION BY id ORDER BY price DESC, bid_time) AS place FROM valid_bids)
    WHERE place <= 1
  flink_updates: true
  duckdb: >
    SELECT * EXCLUDE (ts), ts AS opened FROM valid_bids
    QUALIFY row_number() OVER (PARTITION BY id ORDER BY price DESC, bid_time) = 1

q10:
  <<: *common
  about: Log to the file system
  discard: false
  partition_by: [dt, hm]
  query:
    sql: &q10 >
      SELECT auction, bidder, price, ts, extra, date_format(ts, 'yyyy-MM-dd') AS dt, date_format(ts, 'HHmm') AS hm
      FROM bids
  flink: *q10
  duckdb: *q10

q11:
  <<: *common
  about: User sessions
  query:
    sql: >
      SELECT bidder, count(*) AS n, session_window.start AS since, session_window.end AS till FROM bids
      GROUP BY session_window(ts, '10 seconds'), bidder
  flink: >
    SELECT bidder, count(*) AS n, window_start, window_end
    FROM SESSION(TABLE bids PARTITION BY bidder, DESCRIPTOR(ts), INTERVAL '10' SECOND)
    GROUP BY bidder, window_start, window_end
  duckdb: >
    SELECT bidder, count(*) AS n, min(ts) AS since, max(ts) + INTERVAL 10 SECOND AS till FROM (
      SELECT *, count(*) FILTER (gap > INTERVAL 10 SECOND) OVER (PARTITION BY bidder ORDER BY ts) AS s
      FROM (SELECT bidder, ts, ts - lag(ts) OVER (PARTITION BY bidder ORDER BY ts) AS gap FROM bids))
    GROUP BY bidder, s

q12:  # The windows depend on the clock, so each bidder's total is compared.
  <<: *common
  about: Processing-time windows
  key: [bidder, since]
  compare: SELECT bidder, sum(n) AS n FROM result GROUP BY bidder
  query:
    output_mode: update
    sql: >
      SELECT bidder, count(*) AS n, window.start AS since FROM (SELECT bidder, current_timestamp() AS arrival FROM bids)
      GROUP BY window(arrival, '10 seconds'), bidder
  flink: >
    SELECT bid.bidder, count(*) AS n, window_start FROM TUMBLE(TABLE events, DESCRIPTOR(arrival), INTERVAL '10' SECOND)
    WHERE event_type = 2 GROUP BY bid.bidder, window_start, window_end
  flink_updates: false
  duckdb: SELECT bidder, count(*) AS n, TIMESTAMP '2024-01-01' AS since FROM bids GROUP BY bidder

q13:  # Flink cannot look rows up in a file, so it is spared the join and computes the label.
  <<: *common
  about: Bounded side input join
  tables: [side_input]
  query: {sql: &q13 'SELECT auction, bidder, price, ts, label FROM bids JOIN side_input ON mod(auction, 10000) = id'}
  flink: SELECT auction, bidder, price, ts, CAST(mod(auction, 10000) AS STRING) AS label FROM bids
  duckdb: *q13

q14:
  <<: *common
  about: Calculation
  query:
    sql: &q14 >
      SELECT auction, bidder, 0.908 * price AS price,
             CASE WHEN hour(ts) BETWEEN 8 AND 18 THEN 'day' WHEN hour(ts) <= 6 OR hour(ts) >= 20 THEN 'night'
                  ELSE 'other' END AS part_of_day,
             ts, extra, char_length(extra) - char_length(replace(extra, 'c', '')) AS letters
      FROM bids WHERE 0.908 * bids.price > 1000000 AND 0.908 * bids.price < 50000000
  flink: *q14
  duckdb: *q14

q15:
  <<: *common
  about: Bidding statistics
  key: [dt]
  query:
    output_mode: update
    sql: &q15 >
      SELECT CAST(ts AS DATE) AS dt,
             count(*) AS n, count(*) FILTER (WHERE price < 10000) AS n1,
             count(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS n2,
             count(*) FILTER (WHERE price >= 1000000) AS n3,
             count(DISTINCT bidder) AS bidders, count(DISTINCT bidder) FILTER (WHERE price < 10000) AS bidders1,
             count(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) AS bidders2,
             count(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS bidders3,
             count(DISTINCT auction) AS auctions, count(DISTINCT auction) FILTER (WHERE price < 10000) AS auctions1,
             count(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) AS auctions2,
             count(DISTINCT auction) FILTER (WHERE price >= 1000000) AS auctions3
      FROM bids GROUP BY CAST(ts AS DATE)
  flink: *q15
  duckdb: *q15

q16:
  <<: *common
  about: Channel statistics
  key: [channel, dt]
  query:
    output_mode: update
    sql: &q16 >
      SELECT channel, CAST(ts AS DATE) AS dt, max(date_format(ts, 'HH:mm')) AS hm,
             count(*) AS n, count(*) FILTER (WHERE price < 10000) AS n1,
             count(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS n2,
             count(*) FILTER (WHERE price >= 1000000) AS n3,
             count(DISTINCT bidder) AS bidders, count(DISTINCT bidder) FILTER (WHERE price < 10000) AS bidders1,
             count(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) AS bidders2,
             count(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS bidders3,
             count(DISTINCT auction) AS auctions, count(DISTINCT auction) FILTER (WHERE price < 10000) AS auctions1,
             count(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) AS auctions2,
             count(DISTINCT auction) FILTER (WHERE price >= 1000000) AS auctions3
      FROM bids GROUP BY channel, CAST(ts AS DATE)
  flink: *q16
  duckdb: *q16

q17:
  <<: *common
  about: Auction statistics
  key: [auction, dt]
  query:
    output_mode: update
    sql: &q17 >
      SELECT auction, CAST(ts AS DATE) AS dt, count(*) AS n, count(*) FILTER (WHERE price < 10000) AS n1,
             count(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS n2,
             count(*) FILTER (WHERE price >= 1000000) AS n3,
             min(price) AS lowest, max(price) AS highest, avg(price) AS mean, sum(price) AS total
      FROM bids GROUP BY auction, CAST(ts AS DATE)
  flink: *q17
  duckdb: *q17

q18:  # The further sort keys settle ties, so that the rows can be compared. Flink is quicker without.
  <<: *common
  about: Find the last bid
  key: [bidder, auction]
  query:
    output_mode: update
    sql: &q18 >
      SELECT auction, bidder, price, channel, url, ts, extra
      FROM (SELECT *, row_number() OVER (PARTITION BY bidder, auction ORDER BY ts DESC, price, extra) AS place FROM bids)
      WHERE place <= 1
  flink: >
    SELECT auction, bidder, price, channel, url, ts, extra
    FROM (SELECT *, row_number() OVER (PARTITION BY bidder, auction ORDER BY ts DESC) AS place FROM bids)
    WHERE place <= 1
  duckdb: *q18

q19:
  <<: *common
  about: An auction's top ten prices
  key: [auction, place]
  query:
    output_mode: update
    sql: &q19 >
      SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY auction ORDER BY price DESC, extra) AS place FROM bids)
      WHERE place <= 10
  flink: *q19
  duckdb: *q19

q20:
  <<: *common
  about: Expand a bid with its auction
  query:
    sql: &q20 >
      SELECT auction, bidder, price, channel, url, b.ts, b.extra, item, description, initial_bid, reserve,
             a.ts + INTERVAL '0' SECOND AS opened, expires, seller, category, a.extra AS auction_extra
      FROM bids b JOIN auctions a ON b.auction = a.id WHERE a.category = 10
  flink: *q20
  duckdb: *q20

q21:
  <<: *common
  about: Add the channel's id
  query:
    sql: &q21 >
      SELECT auction, bidder, price, channel,
             CASE lower(channel) WHEN 'apple' THEN '0' WHEN 'google' THEN '1' WHEN 'facebook' THEN '2'
                  WHEN 'baidu' THEN '3' ELSE regexp_extract(url, '(&|^)channel_id=([^&]*)', 2) END AS channel_id
      FROM bids
      WHERE regexp_extract(url, '(&|^)channel_id=([^&]*)', 2) <> ''
         OR lower(channel) IN ('apple', 'google', 'facebook', 'baidu')
  flink: *q21
  duckdb: *q21

q22:
  <<: *common
  about: Get the URL's directories
  query:
    sql: &q22 >
      SELECT auction, bidder, price, channel, split_part(url, '/', 4) AS dir1, split_part(url, '/', 5) AS dir2,
             split_part(url, '/', 6) AS dir3
      FROM bids
  flink: >
    SELECT auction, bidder, price, channel, split_index(url, '/', 3) AS dir1, split_index(url, '/', 4) AS dir2,
           split_index(url, '/', 5) AS dir3
    FROM bids
  duckdb: *q22

q23:
  <<: *common
  about: Expand a bid with its bidder and their auctions
  query:
    sql: &q23 >
      SELECT bidder, price, channel, url, b.extra AS bid_extra, name, email, card, city, state, p.extra AS person_extra,
             item, description, initial_bid, reserve, a.ts, expires, category, a.extra AS auction_extra
      FROM bids b JOIN people p ON p.id = b.bidder JOIN auctions a ON a.seller = b.bidder
  flink: *q23
  duckdb: *q23
