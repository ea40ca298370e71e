# Queries over probe_handler.py. scripts/record-handlers.py writes what Spark gives to handler_cases.expected.json.
# A row is its key, its minute and its `v`; the watermark trails by a minute.
timers:
  transform: {time_mode: event_time}
  batches:
    - [[a, 1, 9], [a, 2, 10], [b, 3, 12], [again, 3, 5], [null, 10, 9]]
    - [[a, 4, null], [b, 20, -12], [b, 20, 25]]
    - [[a, 9, null], [a, 10, 3], [c, 5, 30]]
    - [[b, 19, null], [c, 40, null]]
late rows without a time mode:
  transform: {time_mode: none}
  batches: [[[a, 10, null]], [[a, 20, null]], [[a, 1, null], [b, 2, null]]]
event time goes on to a window:
  transform: {time_mode: event_time, event_time_column: at}
  sql: SELECT window.start, count(*) AS n FROM probed GROUP BY window(at, '10 minutes')
  batches: [[[a, 1, 12], [b, 2, null]], [[a, 15, 21]], [[b, 25, null]], [[b, 45, null]]]
output behind the watermark:
  transform: {time_mode: event_time, event_time_column: at}
  batches: [[[a, 10, null]], [[a, 20, null]], [[a, 21, 9]]]
a batch query in event time:
  static: true
  transform: {time_mode: event_time}
  batches: [[[a, 1, 9], [b, 3, null]], [[a, 20, null]]]
a batch query in processing time:
  static: true
  transform: {time_mode: processing_time}
  batches: [[[a, 1, 9], [b, 3, null]], [[a, 20, null]]]
