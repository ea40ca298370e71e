# Learns which flights will leave late:
#   weir train configs/train-delays.yaml --test-out configs/out/test-flights
# predict-delays.yaml then applies the model to those test rows, as a stream.
tables:
  flights:
    format: json
    path: flights
    schema: departure TIMESTAMP, origin STRING, destination STRING, delay INT, distance INT
sql: |
  SELECT departure, origin, destination, distance, hour(departure) AS hour, weekday(departure) AS weekday,
         IF(delay > 15, 'late', 'on time') AS outcome
  FROM flights
split: {test: 0.2, seed: 1}
pipeline:
  - StringIndexer: {inputCol: outcome, outputCol: label}
  - StringIndexer: {inputCols: [origin, destination], outputCols: [from, to], handleInvalid: keep}
  - VectorAssembler: {inputCols: [from, to, distance, hour, weekday], outputCol: features}
  - GBTClassifier: {maxIter: 30}
model: out/delays.model
