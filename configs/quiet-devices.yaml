# Which devices have stopped sending heartbeats, and which have come back?
name: quiet-devices
sources:
  heartbeats:
    format: json
    path: heartbeats
    schema: device STRING, ts TIMESTAMP
    options: {maxFilesPerTrigger: 1, fileOrder: name}
    watermark: {column: ts, delay: 1 minute}
views:
  alerts:
    sql: SELECT device, ts FROM heartbeats
    transform_with_state:
      key: [device]
      schema: device STRING, alert STRING, last_seen TIMESTAMP, heartbeats BIGINT
      time_mode: event_time
      command: [python3, quiet_devices.py]
sql: SELECT * FROM alerts
trigger: available_now
checkpoint: checkpoints/quiet-devices
sink: {format: json, path: out/quiet-devices}
