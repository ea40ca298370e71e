# Queries whose state grows to ten times weir's budget. The keys are long, so they are written as checksums.
x-common: &common {inputs: [visits], files_a_batch: 1, watermark: false}

aggregate:
  <<: *common
  query:
    output_mode: update
    sql: SELECT crc32(page) AS page, count(*) AS n, sum(amount) AS total FROM visits GROUP BY visits.page

join:
  <<: *common
  inputs: [visits, returns]
  query:
    sql: SELECT id, amount FROM visits JOIN returns USING (page)

dedup:
  <<: *common
  query:
    views:
      fresh: {sql: SELECT page FROM visits, drop_duplicates: {columns: [page]}}
    sql: SELECT crc32(page) AS page FROM fresh

sessions:  # The input spans 1,000 seconds, so about a tenth of them close.
  <<: *common
  watermark: true
  query:
    sql: >
      SELECT crc32(page) AS page, session_window.start AS start, count(*) AS n FROM visits
      GROUP BY session_window(ts, '900 seconds'), visits.page
