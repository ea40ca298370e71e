# Replays the flights that train-delays.yaml held back, and shows the model's predictions and its running accuracy.
name: predict-delays
models:
  delays: {path: out/delays.model}
sources:
  flights:
    format: json
    path: out/test-flights
    schema: departure TIMESTAMP, origin STRING, destination STRING, distance INT, hour INT, weekday INT, outcome STRING
    options: {maxFilesPerTrigger: 10, fileOrder: name}
views:
  scored:
    sql: SELECT *, predict('delays', struct(*)) AS p FROM flights
trigger: available_now
outputs:
  predictions:
    sql: |
      SELECT departure, origin, destination, round(p.probability[1], 2) AS chance_late, p.predictedLabel, outcome
      FROM scored
    sink: {format: console, options: {numRows: 3}}
  accuracy:
    sql: SELECT count(*) AS flights, round(count_if(p.predictedLabel = outcome) / count(*), 4) AS accuracy FROM scored
    output_mode: complete
